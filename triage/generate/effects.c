/* All that a random shader reads and writes.
 *
 * In a compute shader, buffer 0 takes the results and buffer 1 is read and written, each in one
 * region per invocation, so there is no race; buffer 2 is only read, and buffer 3 holds a sum that
 * all add to and none reads. The other stages write their outputs (varyings.c). */
#include <stdio.h>

#include "triage/generate/generator.h"

enum { WORKGROUP_SIZE = 8, CELL = 32, CELLS = 64, TABLE_LENGTH = 8, ARRAY_LENGTH = 4 };

static nt_instr *intrinsic(nt_generator *g, nt_op op, nt_instr *x, unsigned bits, unsigned width) {
    return nt_build_intrinsic(&g->b, op, &x, bits, width);
}

static nt_instr *channel(nt_generator *g, nt_instr *def, unsigned component) {
    return nt_build_swizzle(&g->b, (nt_alu_src){def, nt_splat(component)}, 1);
}

static void offer_int(nt_generator *g, nt_instr *def) {
    nt_gen_offer(g, (nt_gen_value){def});
}

static nt_instr *any_int(nt_generator *g, unsigned width) {
    return nt_gen_expr(g, NT_GEN_INT, width, nt_gen_below(g, 2));
}

/* Below `bound`, a power of two. */
static nt_instr *any_index(nt_generator *g, unsigned bound) {
    return nt_gen_one_in(g, 3) ? nt_gen_with_int(g, NT_ALU_iand, any_int(g, 1), bound - 1)
                               : nt_gen_number(g, nt_gen_below(g, bound));
}

static unsigned workgroup_size(const nt_generator *g) {
    return g->aim ? g->aim->lanes : WORKGROUP_SIZE;
}

void nt_gen_declare_interface(nt_generator *g) {
    if (!g->aim) {
        const nt_type *word = nt_vector_type(g->shader, NT_TYPE_uint32, 1);
        g->table = nt_var_new(g->shader, NULL, "table",
                              nt_array_type(g->shader, word, TABLE_LENGTH), NT_MODE_uniform);
        g->table->place = "0, 0, 0";
        g->table->location = 0;
    }
    if (!nt_gen_is_compute(g)) {
        nt_gen_declare_varyings(g);
        return;
    }
    char size[24];
    snprintf(size, sizeof size, "%u, 1, 1", workgroup_size(g));
    nt_header_set(g->shader, "workgroup_size", size);
    _Static_assert(WORKGROUP_SIZE == 8, "the header spells out a word for each invocation");
    if (!g->aim)
        nt_header_set(g->shader, "shared_size", "32");
}

static nt_instr *load_buffer(nt_generator *g, nt_op op, unsigned buffer, nt_instr *offset,
                             unsigned bits, unsigned width, unsigned access) {
    nt_instr *srcs[] = {nt_gen_number(g, buffer), offset};
    nt_instr *load = nt_build_intrinsic(&g->b, op, srcs, bits, width);
    nt_set_index(load, NT_IDX_access, access);
    return load;
}

static nt_instr *store_buffer(nt_generator *g, unsigned buffer, nt_instr *offset, nt_instr *value) {
    nt_instr *srcs[] = {value, nt_gen_number(g, buffer), offset};
    return nt_build_intrinsic(&g->b, NT_INTR_store_ssbo, srcs, 0, 0);
}

static nt_instr *own_offset(nt_generator *g, unsigned offset) {
    return nt_gen_with_int(g, NT_ALU_iadd, g->region, offset);
}

/* Each type has a part of the input buffers to itself, which the checker can fill to suit it. */
static unsigned input_offset(nt_generator *g, nt_gen_type type) {
    unsigned part = type.is_float * 4 + __builtin_ctz(type.bits / 8);
    return (part * 4 + nt_gen_below(g, 4)) * CELL;
}

static nt_instr *draw_wide_input(nt_generator *g, nt_gen_type type, unsigned width) {
    unsigned speculatable = nt_gen_one_in(g, 2) ? NT_ACCESS_speculatable : 0;
    unsigned offset = input_offset(g, type);
    switch (nt_gen_below(g, 6)) {
    case 0:
        return intrinsic(g, NT_INTR_load_push_constant, nt_gen_number(g, offset), type.bits, width);
    case 1:
        return load_buffer(g, NT_INTR_load_ssbo, NT_GEN_READ_ONLY, nt_gen_number(g, offset),
                           type.bits, width,
                           NT_ACCESS_readonly | NT_ACCESS_reorderable | speculatable);
    default:
        return load_buffer(g, NT_INTR_load_ubo, 0, nt_gen_number(g, offset), type.bits, width,
                           speculatable);
    }
}

nt_instr *nt_gen_input(nt_generator *g, nt_gen_type type, unsigned width) {
    if (g->draw_wide || nt_gen_one_in(g, g->aim ? 6 : 3))
        return draw_wide_input(g, type, width);
    if (!nt_gen_is_compute(g) && type.bits == 32)
        return nt_gen_read_varying(g, type.is_float, width);
    nt_instr *offset = nt_gen_with_int(g, NT_ALU_iadd, g->region, input_offset(g, type));
    return load_buffer(g, NT_INTR_load_ssbo, NT_GEN_READ_ONLY, offset, type.bits, width,
                       NT_ACCESS_readonly);
}

void nt_gen_observe(nt_generator *g, nt_gen_value value) {
    if (value.def->bit_size == 1)
        value.def = nt_build1(&g->b, NT_ALU_b2i32, value.def);
    if (!nt_gen_is_compute(g)) {
        for (unsigned first = 0; first < value.def->num_components; first += 4)
            nt_gen_write_varying(g, value, first);
        return;
    }
    unsigned cells = (value.def->num_components * value.def->bit_size / 8 + CELL - 1) / CELL;
    unsigned cell = g->num_stores % (CELLS - cells + 1);
    g->num_stores += cells;
    store_buffer(g, NT_GEN_RESULTS, own_offset(g, cell * CELL), value.def);
}

static nt_instr *own_shared_word(nt_generator *g, unsigned partner) {
    nt_instr *index = nt_gen_with_int(g, NT_ALU_iand, g->lane, WORKGROUP_SIZE - 1);
    if (partner)
        index = nt_gen_with_int(g, NT_ALU_ixor, index, partner);
    return nt_gen_with_int(g, NT_ALU_imul, index, 4);
}

static void add_local(nt_generator *g) {
    bool is_array = nt_gen_one_in(g, 2);
    unsigned width = is_array ? 1 : 1 + nt_gen_below(g, 4);
    const nt_type *type = nt_vector_type(g->shader, NT_TYPE_uint32, width);
    nt_var *var = nt_var_new(g->shader, g->b.fn, "local",
                             is_array ? nt_array_type(g->shader, type, ARRAY_LENGTH) : type,
                             NT_MODE_function_temp);
    nt_instr *whole = nt_build_deref_var(&g->b, var);
    for (unsigned i = 0; i < (is_array ? ARRAY_LENGTH : 1); i++) {
        nt_instr *part = is_array ? nt_build_deref_array(&g->b, whole, nt_gen_number(g, i)) : whole;
        nt_build_store_deref(&g->b, part, nt_gen_expr(g, NT_GEN_INT, width, 0));
    }
    nt_push(&g->arena, &g->locals, var);
}

void nt_gen_prologue(nt_generator *g) {
    bool has_register = nt_gen_one_in(g, 8) && !g->aim && !nt_gen_avoids(g, NT_TRAIT_REGISTERS);
    g->reg = has_register ? nt_build_decl_reg(&g->b, 32, 2, 0, true) : NULL;
    if (!nt_gen_is_compute(g)) {
        nt_instr *input = nt_gen_read_varying(g, false, 1);
        g->lane = nt_gen_with_int(g, NT_ALU_iand, channel(g, input, 0), 7);
    } else {
        g->lane = intrinsic(g, NT_INTR_load_global_invocation_index, NULL, 32, 1);
    }
    g->region = nt_gen_with_int(g, NT_ALU_imul, g->lane, CELL * CELLS);
    nt_push(&g->arena, &g->values, (nt_gen_value){g->lane});
    if (g->reg)
        nt_build_store_reg(&g->b, nt_gen_expr(g, NT_GEN_INT, 2, 0), g->reg);
    g->locals.count = 0;
    while (!g->aim && g->locals.count < 2 && nt_gen_one_in(g, 3))
        add_local(g);
}

nt_instr *nt_gen_unchecked_address(nt_generator *g, nt_instr **guard) {
    g->draw_wide = nt_gen_one_in(g, 2);
    nt_instr *index = nt_gen_expr(g, NT_GEN_INT, 1, 0);
    g->draw_wide = false;
    if (nt_gen_one_in(g, 2)) {
        *guard = nt_gen_with_int(g, NT_ALU_ult, index, TABLE_LENGTH);
        return index;
    }
    nt_instr *pointer =
        nt_gen_with_int(g, NT_ALU_imul, nt_build1(&g->b, NT_ALU_u2u64, index), 4096);
    *guard = nt_gen_with_int(g, NT_ALU_ine, pointer, 0);
    return pointer;
}

nt_instr *nt_gen_guarded_load(nt_generator *g, nt_instr *address) {
    if (address->bit_size == 64)
        return intrinsic(g, NT_INTR_load_global_constant, address, 32, 1);
    nt_instr *table = nt_build_deref_var(&g->b, g->table);
    return nt_build_load_deref(&g->b, nt_build_deref_array(&g->b, table, address));
}

static nt_instr *atomic(nt_generator *g, unsigned buffer, nt_instr *offset, nt_atomic_op op) {
    nt_instr *data = any_int(g, 1);
    nt_instr *srcs[] = {nt_gen_number(g, buffer), offset, data};
    nt_instr *old = nt_build_intrinsic(&g->b, NT_INTR_ssbo_atomic, srcs, 32, 1);
    nt_set_index(old, NT_IDX_atomic_op, op);
    return old;
}

/* The old value is used only after the store, so the load must not follow its use. */
static void exchange(nt_generator *g, nt_instr *offset) {
    nt_instr *old = load_buffer(g, NT_INTR_load_ssbo, NT_GEN_WORKING, offset, 32, 1, 0);
    store_buffer(g, NT_GEN_WORKING, offset, any_int(g, 1));
    nt_gen_observe(g, (nt_gen_value){old});
}

void nt_gen_access_buffer(nt_generator *g) {
    static const nt_atomic_op ops[] = {NT_ATOMIC_iadd, NT_ATOMIC_umax, NT_ATOMIC_ixor,
                                       NT_ATOMIC_xchg};
    if (nt_gen_is_fragment(g))
        return;
    unsigned kind = nt_gen_below(g, 8);
    if (kind == 0) {
        atomic(g, NT_GEN_TOTAL, nt_gen_number(g, 0), NT_ATOMIC_iadd);
        return;
    }
    nt_instr *offset = nt_gen_one_in(g, 2) ? g->region : own_offset(g, 4);
    if (kind == 1)
        offer_int(g, atomic(g, NT_GEN_WORKING, offset, nt_gen_pick(g, ops)));
    else if (kind < 5)
        store_buffer(g, NT_GEN_WORKING, offset, any_int(g, 1 + nt_gen_below(g, 2)));
    else if (kind == 5)
        offer_int(g, load_buffer(g, NT_INTR_load_ssbo, NT_GEN_WORKING, offset, 32, 1, 0));
    else
        exchange(g, offset);
}

static void mask_at_random(nt_generator *g, nt_instr *store, unsigned width) {
    nt_set_index(store, NT_IDX_write_mask, 1 + nt_gen_below(g, nt_bit_mask(width)));
}

void nt_gen_access_local(nt_generator *g) {
    if (!g->locals.count)
        return;
    nt_var *var = g->locals.items[nt_gen_below(g, g->locals.count)];
    nt_instr *deref = nt_build_deref_var(&g->b, var);
    if (var->type->cls == NT_CLASS_ARRAY)
        deref = nt_build_deref_array(&g->b, deref, any_index(g, ARRAY_LENGTH));
    unsigned width = nt_as_deref(deref)->type->components;
    if (nt_gen_one_in(g, 2))
        mask_at_random(g, nt_build_store_deref(&g->b, deref, any_int(g, width)), width);
    else
        offer_int(g, nt_build_load_deref(&g->b, deref));
}

void nt_gen_access_register(nt_generator *g) {
    if (g->reg && nt_gen_one_in(g, 2))
        mask_at_random(g, nt_build_store_reg(&g->b, any_int(g, 2), g->reg), 2);
    else if (g->reg)
        offer_int(g, nt_build_load_reg(&g->b, g->reg));
}

nt_instr *nt_gen_barrier(nt_generator *g, unsigned modes) {
    nt_instr *instr = intrinsic(g, NT_INTR_barrier, NULL, 0, 0);
    nt_set_index(instr, NT_IDX_execution_scope, NT_SCOPE_WORKGROUP);
    nt_set_index(instr, NT_IDX_memory_scope, NT_SCOPE_WORKGROUP);
    nt_set_index(instr, NT_IDX_memory_semantics, NT_MEM_SEMANTICS_ACQ | NT_MEM_SEMANTICS_REL);
    nt_set_index(instr, NT_IDX_memory_modes, (int32_t)modes);
    return instr;
}

/* Where all invocations arrive they trade values; elsewhere each reads back its own. */
void nt_gen_access_shared(nt_generator *g) {
    if (nt_gen_is_fragment(g))
        return;
    unsigned partner = nt_gen_all_are_here(g) ? nt_gen_below(g, WORKGROUP_SIZE) : 0;
    nt_instr *value = any_int(g, 1);
    nt_instr *srcs[] = {value, own_shared_word(g, 0)};
    nt_build_intrinsic(&g->b, NT_INTR_store_shared, srcs, 0, 0);
    if (partner)
        nt_gen_barrier(g, NT_MODE_shared);
    nt_instr *from = partner ? own_shared_word(g, partner) : srcs[1];
    offer_int(g, intrinsic(g, NT_INTR_load_shared, from, 32, 1));
    if (partner)
        nt_gen_barrier(g, NT_MODE_shared);
}

static nt_instr *subgroup_operation(nt_generator *g) {
    static const nt_op reductions[] = {NT_ALU_iadd, NT_ALU_umax, NT_ALU_ixor};
    unsigned kind = nt_gen_below(g, 5);
    nt_instr *value = nt_gen_expr(g, kind < 2 ? NT_GEN_BOOL : NT_GEN_INT, 1, 0);
    switch (kind) {
    case 0: return intrinsic(g, NT_INTR_vote_any, value, 1, 1);
    case 1: return channel(g, intrinsic(g, NT_INTR_ballot, value, 32, 4), 0);
    case 2: return intrinsic(g, NT_INTR_read_first_invocation, value, 32, 1);
    default:
        value = intrinsic(g, kind == 3 ? NT_INTR_reduce : NT_INTR_inclusive_scan, value, 32, 1);
        nt_set_index(value, NT_IDX_reduction_op, nt_gen_pick(g, reductions));
        return value;
    }
}

void nt_gen_cross_lanes(nt_generator *g) {
    if (!nt_gen_is_fragment(g)) {
        offer_int(g, subgroup_operation(g));
    } else if (nt_gen_all_are_here(g)) {
        nt_instr *value = nt_gen_compute(g, NT_GEN_FLOAT, 1, nt_gen_one_in(g, 3)).def;
        nt_op op = nt_gen_one_in(g, 2) ? NT_INTR_ddx : NT_INTR_ddy;
        nt_gen_observe(g, (nt_gen_value){intrinsic(g, op, value, 32, 1), true});
    }
}

/* A texel is inexact, so it is stored and steers nothing. */
void nt_gen_sample(nt_generator *g) {
    bool implicit = nt_gen_is_fragment(g) && nt_gen_all_are_here(g);
    nt_instr *anywhere = nt_gen_compute(g, NT_GEN_FLOAT, 2, nt_gen_one_in(g, 2)).def;
    nt_instr *coord = nt_build1(&g->b, NT_ALU_fsat, anywhere);
    nt_instr *tex = nt_instr_new(g->b.fn, implicit ? NT_TEX_tex : NT_TEX_txl, 2 - implicit, 32, 4);
    *nt_as_tex(tex) = (nt_tex){.dest_type = NT_TYPE_float32, .dim = NT_DIM_2D};
    tex->srcs[0].tex_src = NT_TEX_SRC_coord;
    nt_set_src(tex, 0, coord);
    if (!implicit) {
        tex->srcs[1].tex_src = NT_TEX_SRC_lod;
        nt_set_src(tex, 1, nt_build_float(&g->b, 0, 32));
    }
    nt_gen_observe(g, (nt_gen_value){nt_build(&g->b, tex), true});
}

void nt_gen_discard(nt_generator *g) {
    if (!nt_gen_is_fragment(g) || g->num_exits > 2 || g->in_continue)
        return;
    g->num_exits++;
    nt_header_set(g->shader, "uses_discard", "true");
    g->partial = true;
    bool demote = nt_gen_one_in(g, 3);
    if (g->depth > g->loop_depth && nt_gen_one_in(g, 2)) {
        intrinsic(g, demote ? NT_INTR_demote : NT_INTR_terminate, NULL, 0, 0);
        return;
    }
    nt_instr *rarely = nt_gen_with_int(g, NT_ALU_iand, any_int(g, 1), 7);
    intrinsic(g, demote ? NT_INTR_demote_if : NT_INTR_terminate_if,
              nt_gen_with_int(g, NT_ALU_ieq, rarely, 5), 0, 0);
}
