/* Lays out a random shader: its stage, what it leaves out, its callees and its entry point. */
#include <stdio.h>

#include "ir/query.h"
#include "triage/generate/aims/aims.h"
#include "triage/generate/mutate.h"
#include "triage/generate/templates.h"

enum { MAX_CALLEE_SIZE = 60, MIN_GENERAL_SIZE = 40, MAX_GENERAL_SIZE = 300 };

static const nt_gen_aim *const aims[NT_NUM_AIMS] = {
    [NT_AIM_RANGES] = &nt_aim_ranges,     [NT_AIM_FLOATS] = &nt_aim_floats,
    [NT_AIM_OPCODES] = &nt_aim_opcodes,   [NT_AIM_VECTORS] = &nt_aim_vectors,
    [NT_AIM_RULES] = &nt_aim_rules,       [NT_AIM_LOOPS] = &nt_aim_loops,
    [NT_AIM_BRANCHES] = &nt_aim_branches, [NT_AIM_VARIABLES] = &nt_aim_variables,
    [NT_AIM_MEMORY] = &nt_aim_memory,     [NT_AIM_SUBGROUPS] = &nt_aim_subgroups,
    [NT_AIM_FRAGMENT] = &nt_aim_fragment, [NT_AIM_VERTEX] = &nt_aim_vertex,
};

static void choose_features(nt_generator *g) {
    g->omitted = nt_rng_next(&g->rng);
    g->omitted &= nt_rng_next(&g->rng);
    g->sizes = 32 | (nt_gen_one_in(g, 3) ? 0 : nt_gen_below(g, 128) & (8 | 16 | 64));
    g->num_slots = g->aim ? 1 + nt_gen_below(g, 3) : 3 + nt_gen_below(g, NT_GEN_SLOTS - 2);
    if (g->aim) {
        g->fp_flags = nt_gen_one_in(g, 4) ? NT_GEN_MIXED_FLAGS : nt_gen_any_fp_flags(g);
        g->lowered_io = !nt_gen_one_in(g, 3);
    }
}

static nt_stage choose_stage(nt_generator *g) {
    if (!g->aim)
        return nt_gen_one_in(g, 4) ? NT_STAGE_FRAGMENT : NT_STAGE_COMPUTE;
    return g->aim->stage == NT_STAGE_VERTEX && nt_gen_one_in(g, 3) ? NT_STAGE_GEOMETRY
                                                                   : g->aim->stage;
}

/* It takes a pointer to its result, then two integers. */
static void add_callee(nt_generator *g, uint32_t size) {
    char name[24];
    snprintf(name, sizeof name, "helper%u", g->callees.count);
    nt_function *fn = nt_function_new(g->shader, name);
    fn->num_params = 3;
    fn->params = nt_new_array(&g->shader->arena, nt_param, fn->num_params);
    for (unsigned i = 0; i < fn->num_params; i++)
        fn->params[i] = (nt_param){.bit_size = 32, .num_components = 1, .is_return = i == 0};
    nt_gen_function(g, fn, size);
    nt_push(&g->arena, &g->callees, fn);
}

/* Shapes leave the constants that they folded behind, and loops the exits that they gave up. */
static void remove_unused(nt_function *fn) {
    nt_foreach_block_reverse(block, fn) {
        nt_foreach_instr_reverse(instr, block) {
            if (nt_has_def(instr) && !instr->uses && nt_can_eliminate(instr))
                nt_remove(instr);
        }
    }
}

static uint32_t choose_size(nt_generator *g) {
    return g->aim ? g->aim->size / 2 + nt_gen_below(g, g->aim->size)
                  : MIN_GENERAL_SIZE + nt_gen_below(g, MAX_GENERAL_SIZE - MIN_GENERAL_SIZE);
}

nt_shader *nt_generate_aimed(const nt_gen_request *request) {
    if (request->aim == NT_AIM_CORPUS)
        return nt_mutate(request);
    if (request->aim >= NT_FIRST_TEMPLATE_AIM)
        return nt_generate_from_templates(request);
    nt_generator g = {.request = request,
                      .aim = aims[request->aim],
                      .rng = {nt_mix(request->seed)},
                      .shader = nt_shader_new()};
    uint32_t size = request->size ?: choose_size(&g);
    if (request->releases)
        nt_set_releases(g.shader, request->releases | NT_RELEASES_ASSUMED);
    choose_features(&g);
    nt_header_set(g.shader, "shader", nt_spelling(NT_NAMES_stage, choose_stage(&g)));
    nt_gen_declare_interface(&g);
    nt_function *entry = nt_function_new(g.shader, "main");
    entry->is_entrypoint = true;
    bool has_calls =
        size >= 100 && !g.aim && !nt_gen_avoids(&g, NT_TRAIT_CALLS) && nt_gen_one_in(&g, 4);
    for (unsigned n = has_calls ? 1 + nt_gen_below(&g, 2) : 0; n; n--) {
        uint32_t part = NT_MIN(size / 3, MAX_CALLEE_SIZE);
        add_callee(&g, part);
        size -= part;
    }
    nt_gen_function(&g, entry, size);
    if (g.aim)
        remove_unused(entry);
    nt_renumber(g.shader);
    nt_arena_free(&g.arena);
    return g.shader;
}

nt_shader *nt_generate(uint64_t seed, uint32_t size) {
    return nt_generate_aimed(&(nt_gen_request){.seed = seed, .size = size});
}
