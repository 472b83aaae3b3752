/* There are two kinds of mutation. One changes what a value is, and so is only made to values that
 * are mere data: they reach no address, index, divisor or branch, and no operation that promises
 * something of its operands. The other keeps every value, and wraps a computation in control flow
 * or a variable that some pass must then see through. */
#include "triage/generate/mutate.h"

#include "ir/builder.h"
#include "ir/query.h"
#include "parser/parser.h"
#include "printer/printer.h"
#include "triage/generate/generator.h"
#include "verifier/verifier.h"

enum { MAX_MUTATIONS = 6, MAX_TRIES = 64, NEARBY = 12 };

typedef struct mutator {
    nt_rng rng;
    nt_arena arena;
    nt_function *fn;
    NT_VEC(nt_instr *) alus;
    bool *steers; /* by id, for the instructions of the original */
} mutator;

/* Each row has opcodes with one signature, which are defined on all operands. */
static const nt_op families[][8] = {
    {NT_ALU_iadd, NT_ALU_imul, NT_ALU_iand, NT_ALU_ior, NT_ALU_ixor, NT_ALU_imin, NT_ALU_umax,
     NT_ALU_umin},
    {NT_ALU_ishl, NT_ALU_ishr, NT_ALU_ushr},
    {NT_ALU_ilt, NT_ALU_ige, NT_ALU_ult, NT_ALU_uge, NT_ALU_ieq, NT_ALU_ine},
    {NT_ALU_ineg, NT_ALU_iabs, NT_ALU_inot},
    {NT_ALU_fadd, NT_ALU_fmul, NT_ALU_fmin, NT_ALU_fmax},
    {NT_ALU_flt, NT_ALU_fge, NT_ALU_feq, NT_ALU_fneu},
    {NT_ALU_fneg, NT_ALU_fabs, NT_ALU_fsat, NT_ALU_ffloor, NT_ALU_ftrunc, NT_ALU_ffract,
     NT_ALU_fsign},
    {NT_ALU_ffma, NT_ALU_flrp},
};

static const nt_op *family_of(nt_op op) {
    for (unsigned row = 0; row < NT_COUNT(families); row++) {
        for (unsigned i = 0; i < NT_COUNT(families[row]) && families[row][i]; i++) {
            if (families[row][i] == op)
                return families[row];
        }
    }
    return NULL;
}

static bool is_total(const nt_instr *alu) {
    bool on_floats =
        nt_type_base(nt_info(alu)->dest_type) == NT_TYPE_float && alu->op != NT_ALU_ldexp;
    return !(alu->flags & (NT_NSW | NT_NUW)) &&
           (on_floats || family_of(alu->op) || nt_is_vec_or_mov(alu) || alu->op == NT_ALU_bcsel);
}

/* Whether any value will do there. What is stored to memory may be loaded again, and then steer. */
static bool takes_any_value(const nt_use *use, bool memory_steers) {
    const nt_instr *user = use->user;
    unsigned i = (unsigned)(use - user->srcs);
    if (nt_is_alu(user) || nt_is_phi(user))
        return nt_is_phi(user) || is_total(user);
    switch (user->op) {
    case NT_INTR_store_deref: return i == 1 && !memory_steers;
    case NT_INTR_store_output:
    case NT_INTR_store_ssbo:
    case NT_INTR_store_shared:
    case NT_INTR_store_global: return i == 0 && !memory_steers;
    default: return false;
    }
}

static bool reads_writable_memory(const nt_instr *instr) {
    return instr->kind == NT_KIND_CALL ||
           (instr->kind == NT_KIND_INTRINSIC && instr->num_srcs && !nt_can_reorder(instr));
}

/* True if a load of writable memory steers. */
static bool mark_steering(mutator *m, bool memory_steers) {
    NT_VEC(nt_instr *) work = {0};
    nt_foreach_block(block, m->fn) {
        nt_foreach_instr_and_jump(instr, block) {
            nt_foreach_operand(use, instr) {
                if (!takes_any_value(use, memory_steers))
                    nt_push(&m->arena, &work, use->def);
            }
        }
    }
    bool found = false;
    while (work.count) {
        nt_instr *instr = nt_pop(&work);
        if (m->steers[instr->id])
            continue;
        m->steers[instr->id] = true;
        found |= reads_writable_memory(instr);
        nt_foreach_operand(use, instr)
            nt_push(&m->arena, &work, use->def);
    }
    return found;
}

/* ---- Mutations of data */

static void change_opcode(mutator *m, nt_instr *alu) {
    const nt_op *family = family_of(alu->op);
    nt_op op = family ? family[nt_rng_below(&m->rng, NT_COUNT(families[0]))] : 0;
    unsigned bits = nt_alu_bit_size(alu);
    if (op && nt_op_infos[op].bit_sizes & bits && nt_gen_is_made_at(&nt_op_infos[op], bits)) {
        alu->op = op;
        alu->flags &= nt_op_infos[op].fp_flags | ~NT_FP_FLAGS;
    }
}

static void make_constant(mutator *m, nt_instr *alu) {
    static const double values[] = {0, 1, -1, 2, 0.5, 255, 16, -0.0};
    unsigned i = nt_rng_below(&m->rng, alu->num_srcs), bits = nt_src(alu, i)->bit_size;
    double value = values[nt_rng_below(&m->rng, NT_COUNT(values))];
    nt_builder b = nt_builder_before(alu);
    unsigned base = nt_type_base(nt_info(alu)->src_types[i]);
    if (base == NT_TYPE_bool && bits > 1)
        return;
    alu->srcs[i].swizzle = nt_splat(0);
    nt_set_src(alu, i,
               base == NT_TYPE_float ? nt_build_float(&b, value, bits)
                                     : nt_build_int(&b, (int64_t)value, bits));
}

/* Another operand of a nearby instruction that reads it as the same type. Rules need equal ones. */
static void share_operand(mutator *m, nt_instr *alu) {
    unsigned i = nt_rng_below(&m->rng, alu->num_srcs);
    nt_instr *other = alu;
    for (unsigned steps = nt_rng_below(&m->rng, NEARBY); steps && other->prev; steps--)
        other = other->prev;
    if (!nt_is_alu(other) || !family_of(other->op) || !family_of(alu->op))
        return;
    unsigned j = nt_rng_below(&m->rng, other->num_srcs);
    if (nt_info(other)->src_types[j] != nt_info(alu)->src_types[i] ||
        nt_src(other, j)->bit_size != nt_src(alu, i)->bit_size)
        return;
    alu->srcs[i].swizzle = nt_splat(nt_swizzle_at(other->srcs[j].swizzle, 0));
    nt_set_src(alu, i, nt_src(other, j));
}

/* ---- Mutations that keep every value */

static void make_exact(mutator *m, nt_instr *alu) {
    alu->flags |= nt_has(m->fn->shader, NT_FEATURE_fp_math_ctrl)
                      ? nt_info(alu)->fp_flags
                      : nt_info(alu)->fp_flags & NT_EXACT;
}

static nt_instr *copy_before(nt_instr *alu, nt_instr *at) {
    nt_instr *copy = nt_instr_copy(alu->block->fn, alu);
    for (unsigned i = 0; i < alu->num_srcs; i++)
        nt_set_src(copy, i, nt_src(alu, i));
    nt_insert_before(at, copy);
    return copy;
}

/* Both arms of an if compute it. The condition is that of another if, or else a constant. */
static void duplicate_in_arms(mutator *m, nt_instr *alu) {
    nt_builder b = nt_builder_before(alu);
    const nt_cf *previous = alu->block->cf.prev;
    nt_instr *condition = previous && previous->kind == NT_CF_IF
                              ? nt_if_condition(nt_as_if(previous))->def
                              : nt_build_int(&b, nt_rng_below(&m->rng, 2), 1);
    nt_if *nif = nt_insert_if(alu, condition);
    nt_instr *phi = nt_build_phi(alu->block, 2, alu->bit_size, alu->num_components);
    nt_instr *edges[] = {nt_first_block(&nif->then_list)->last,
                         nt_first_block(&nif->else_list)->last};
    for (unsigned i = 0; i < NT_COUNT(edges); i++)
        nt_phi_add(m->fn, phi, edges[i], copy_before(alu, edges[i]));
    nt_replace(alu, phi);
}

/* A loop computes it again on each of a few trips. */
static void repeat_in_loop(mutator *m, nt_instr *alu) {
    nt_builder b = nt_builder_before(alu);
    nt_instr *zero = nt_build_int(&b, 0, 32),
             *trips = nt_build_int(&b, 1 + nt_rng_below(&m->rng, 3), 32);
    nt_loop *loop = nt_insert_loop(alu);
    nt_instr *back = nt_first_block(&loop->body)->last;
    nt_instr *count = nt_build_phi(back->block, 2, 32, 1), *copy = copy_before(alu, back);
    b = nt_builder_before(back);
    nt_instr *next = nt_build2(&b, NT_ALU_iadd, count, nt_build_int(&b, 1, 32));
    nt_if *exit = nt_insert_if(back, nt_build2(&b, NT_ALU_uge, next, trips));
    nt_set_jump(nt_first_block(&exit->then_list), NT_JUMP_break);
    nt_phi_add(m->fn, count, nt_block_before(&loop->cf)->last, zero);
    nt_phi_add(m->fn, count, back, next);
    nt_replace(alu, copy);
}

static void pass_through_variable(mutator *m, nt_instr *alu) {
    nt_shader *shader = m->fn->shader;
    if (alu->num_components > 4 || shader->info.stage == NT_STAGE_KERNEL)
        return;
    const nt_type *type = nt_vector_type(shader, NT_TYPE_uint | alu->bit_size, alu->num_components);
    nt_var *var =
        nt_var_new(shader, m->fn, "detour", nt_array_type(shader, type, 2), NT_MODE_function_temp);
    nt_builder b = nt_builder_before(alu);
    nt_instr *index = nt_build_int(&b, nt_rng_below(&m->rng, 2), 32);
    nt_instr *element = nt_build_deref_array(&b, nt_build_deref_var(&b, var), index);
    nt_build_store_deref(&b, element, copy_before(alu, alu));
    nt_replace(alu, nt_build_load_deref(&b, element));
}

static const struct {
    void (*apply)(mutator *m, nt_instr *alu);
    bool changes_value;
} mutations[] = {
    {change_opcode, true},   {change_opcode, true},
    {make_constant, true},   {make_constant, true},
    {share_operand, true},   {share_operand, true},
    {make_exact, false},     {duplicate_in_arms, false},
    {repeat_in_loop, false}, {pass_through_variable, false},
};

/* Some intrinsics need a source to be a plain constant or computation, so a value that one reads is
 * left where it is. */
static bool only_feeds_arithmetic(const nt_instr *alu) {
    nt_foreach_use(use, alu) {
        if (!nt_is_alu(use->user) && !nt_is_phi(use->user) && !takes_any_value(use, false))
            return false;
    }
    return true;
}

static void mutate(mutator *m) {
    nt_foreach_block(block, m->fn) {
        nt_foreach_instr(instr, block) {
            if (nt_is_alu(instr) && !(nt_info(instr)->flags & NT_DERIVATIVE))
                nt_push(&m->arena, &m->alus, instr);
        }
    }
    m->steers = nt_new_array(&m->arena, bool, m->fn->num_ids);
    if (mark_steering(m, false) || m->fn->shader->functions != m->fn->shader->last_function)
        mark_steering(m, true);
    unsigned left = 1 + nt_rng_below(&m->rng, MAX_MUTATIONS);
    for (unsigned tries = 0; m->alus.count && left && tries < MAX_TRIES; tries++) {
        nt_instr *alu = m->alus.items[nt_rng_below(&m->rng, m->alus.count)];
        unsigned kind = nt_rng_below(&m->rng, NT_COUNT(mutations));
        if (!alu->block || (mutations[kind].changes_value ? m->steers[alu->id] || !is_total(alu)
                                                          : !only_feeds_arithmetic(alu)))
            continue;
        mutations[kind].apply(m, alu);
        left--;
    }
}

nt_shader *nt_mutate(const nt_gen_request *request) {
    mutator m = {.rng = {nt_mix(request->seed)}};
    const nt_gen_material *material = request->material;
    nt_diags ignored = {0};
    nt_span text = material->shaders.items[nt_rng_below(&m.rng, material->shaders.count)];
    nt_shader *shader = nt_parse("<corpus>", text, NULL, &ignored);
    nt_diags_clear(&ignored);
    m.fn = nt_entrypoint(shader);
    if (m.fn && !m.fn->unstructured) {
        /* The marks of divergence would be out of date. */
        m.fn->divergence_info = NT_DIVERGENCE_NONE;
        mutate(&m);
        nt_touch(m.fn);
    }
    nt_renumber(shader);
    nt_arena_free(&m.arena);
    return shader;
}

static bool is_fit(nt_shader *shader, nt_diags *diags) {
    const nt_function *entry = shader ? nt_entrypoint(shader) : NULL;
    return entry && entry->num_ids <= NT_CORPUS_MAX_SIZE && nt_verify(shader, diags);
}

/* Texts are kept, not shaders: those share a pool with their clones, and so stay on one thread. */
void nt_add_to_corpus(nt_gen_material *material, const char *path, nt_span text, nt_arena *arena) {
    nt_diags ignored = {0};
    nt_reader *reader = nt_reader_from_text(path, text, NULL, &ignored);
    for (nt_chunk chunk; nt_reader_next(reader, &chunk); nt_diags_clear(&ignored)) {
        nt_shader *shader = nt_parse_chunk(&chunk, NULL, &ignored);
        nt_buf printed = {0};
        if (is_fit(shader, &ignored)) {
            nt_print_shader(shader, &printed);
            nt_push(arena, &material->shaders,
                    (nt_span){nt_arena_text(arena, nt_buf_span(&printed)), printed.length});
        }
        nt_buf_free(&printed);
        nt_shader_free(shader);
    }
    nt_reader_free(reader);
    nt_diags_clear(&ignored);
}
