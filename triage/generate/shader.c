/* Lays out a random shader: its stage, what it leaves out, its callees and its entry point. */
#include "triage/generate/generate.h"

#include <stdio.h>

#include "triage/generate/generator.h"

enum { MAX_CALLEE_SIZE = 60 };

static void choose_features(nt_generator *g) {
    g->omitted = nt_rng_next(&g->rng);
    g->omitted &= nt_rng_next(&g->rng);
    g->sizes = 32 | (nt_gen_one_in(g, 3) ? 0 : nt_gen_below(g, 128) & (8 | 16 | 64));
    g->num_slots = 3 + nt_gen_below(g, NT_GEN_SLOTS - 2);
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

nt_shader *nt_generate(uint64_t seed, uint32_t size) {
    nt_generator g = {.rng = {nt_mix(seed)}, .shader = nt_shader_new()};
    choose_features(&g);
    nt_header_set(g.shader, "shader",
                  nt_gen_one_in(&g, 4) ? "MESA_SHADER_FRAGMENT" : "MESA_SHADER_COMPUTE");
    nt_gen_declare_interface(&g);
    nt_function *entry = nt_function_new(g.shader, "main");
    entry->is_entrypoint = true;
    for (unsigned n = size >= 100 && nt_gen_one_in(&g, 4) ? 1 + nt_gen_below(&g, 2) : 0; n; n--) {
        uint32_t part = NT_MIN(size / 3, MAX_CALLEE_SIZE);
        add_callee(&g, part);
        size -= part;
    }
    nt_gen_function(&g, entry, size);
    nt_renumber(g.shader);
    nt_arena_free(&g.arena);
    return g.shader;
}
