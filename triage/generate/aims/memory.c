/* Aims at the passes that move, merge and split memory accesses: loads, stores and atomics that are
 * adjacent or overlap, with offsets in the forms that those passes take apart.
 *
 * Each invocation has a cell of each memory to itself. At a barrier the cells change hands, so
 * there is no race, and yet an access that crosses the barrier reads the wrong data. */
#include <stdio.h>

#include "triage/generate/aims/aims.h"

enum { CELL = 32, MAX_STRIDE = 8 };

typedef enum space { SSBO, SHARED, GLOBAL, SCRATCH, UBO, PUSH, NUM_SPACES } space;

static const struct {
    nt_op load, store, atomic, swap;
    unsigned mode;
} ops[NUM_SPACES] = {
    [SSBO] = {.load = NT_INTR_load_ssbo,
              .store = NT_INTR_store_ssbo,
              .atomic = NT_INTR_ssbo_atomic,
              .swap = NT_INTR_ssbo_atomic_swap,
              .mode = NT_MODE_ssbo},
    [SHARED] = {.load = NT_INTR_load_shared,
                .store = NT_INTR_store_shared,
                .atomic = NT_INTR_shared_atomic,
                .swap = NT_INTR_shared_atomic_swap,
                .mode = NT_MODE_shared},
    [GLOBAL] = {.load = NT_INTR_load_global,
                .store = NT_INTR_store_global,
                .atomic = NT_INTR_global_atomic,
                .swap = NT_INTR_global_atomic_swap,
                .mode = NT_MODE_global},
    [SCRATCH] = {.load = NT_INTR_load_scratch, .store = NT_INTR_store_scratch},
    [UBO] = {.load = NT_INTR_load_ubo},
    [PUSH] = {.load = NT_INTR_load_push_constant},
};

/* cell + index * stride + offset */
typedef struct address {
    space space;
    unsigned binding; /* in state.bindings */
    nt_instr *index;  /* 0 or 1; or NULL */
    unsigned stride, offset;
    unsigned bits, width;
} address;

typedef struct state {
    space spaces[2];
    nt_instr *owner; /* whose cells this invocation has now */
    nt_instr *cells[NUM_SPACES];
    nt_instr *bindings[2], *indices[2];
    bool trades;
    address last;
} state;

static void find_cells(nt_generator *g, state *st) {
    nt_instr *local = nt_gen_with_int(g, NT_ALU_iand, st->owner, g->aim->lanes - 1);
    st->cells[SSBO] = nt_gen_write_int(g, "{imul(x,32)|ishl(x,5)}", st->owner);
    st->cells[SHARED] = nt_gen_with_int(g, NT_ALU_imul, local, CELL);
    st->cells[GLOBAL] = nt_gen_with_int(
        g, NT_ALU_iadd, nt_build1(&g->b, NT_ALU_u2u64, st->cells[SSBO]), INT64_C(1) << 32);
    st->cells[SCRATCH] = nt_gen_number(g, 0);
    st->cells[UBO] = st->cells[PUSH] = nt_gen_write_int(g, "{0|imul(iand(u,1),32)}", NULL);
}

static nt_instr *add(nt_generator *g, nt_instr *x, int64_t constant) {
    nt_instr *sum = nt_gen_with_int(g, NT_ALU_iadd, x, constant);
    sum->flags |= nt_gen_one_in(g, 3) ? NT_NUW : 0;
    return sum;
}

static nt_instr *offset_of(nt_generator *g, const address *at, unsigned offset) {
    nt_instr *sum = ((state *)g->aim_state)->cells[at->space];
    if (at->index) {
        /* Part of the constant may be inside the product. */
        unsigned inner = nt_gen_one_in(g, 3) ? offset / at->stride : 0;
        offset -= inner * at->stride;
        nt_instr *term = inner ? add(g, at->index, inner) : at->index;
        term = nt_gen_one_in(g, 2)
                   ? nt_gen_with_int(g, NT_ALU_imul, term, at->stride)
                   : nt_gen_with_int(g, NT_ALU_ishl, term, __builtin_ctz(at->stride));
        sum = nt_build2(&g->b, NT_ALU_iadd, sum,
                        sum->bit_size == 64 ? nt_build1(&g->b, NT_ALU_u2u64, term) : term);
    } else if (nt_is_const(sum)) {
        return nt_gen_number(g, offset);
    }
    switch (nt_gen_below(g, 10)) {
    /* For the first cell, this passes below zero and comes back. */
    case 0:
        return nt_gen_with_int(g, NT_ALU_iadd,
                               nt_gen_with_int(g, nt_gen_one_in(g, 2) ? NT_ALU_iadd : NT_ALU_isub,
                                               nt_gen_with_int(g, NT_ALU_iadd, sum, -8), 0),
                               offset + 8);
    case 1: return add(g, add(g, sum, offset / 2), offset - offset / 2);
    default: return offset ? add(g, sum, offset) : sum;
    }
}

static void set_if_present(nt_instr *instr, nt_index_key key, unsigned value) {
    if (nt_find_index(instr, key))
        nt_set_index(instr, key, (int32_t)value);
}

/* `data` has the stored value, or the operands of an atomic. */
static nt_instr *write_access(nt_generator *g, const address *at, nt_op op, nt_instr *const *data,
                              unsigned num_data) {
    state *st = g->aim_state;
    bool is_store = op == ops[at->space].store, has_base = at->space == SHARED || at->space == PUSH;
    unsigned base = has_base && nt_gen_one_in(g, 3) ? at->offset : 0, count = 0;
    nt_instr *srcs[4];
    if (is_store)
        srcs[count++] = data[0];
    if (at->space == SSBO || at->space == UBO)
        srcs[count++] = at->space == UBO ? nt_gen_number(g, 1) : st->bindings[at->binding];
    srcs[count++] = offset_of(g, at, at->offset - base);
    for (unsigned i = is_store; i < num_data; i++)
        srcs[count++] = data[i];
    nt_instr *instr =
        nt_build_intrinsic(&g->b, op, srcs, is_store ? 0 : at->bits, is_store ? 0 : at->width);
    unsigned align = NT_MAX((at->index ? at->stride : CELL) >> nt_gen_below(g, 3), at->bits / 8);
    set_if_present(instr, NT_IDX_base, base);
    set_if_present(instr, NT_IDX_align_mul, align);
    set_if_present(instr, NT_IDX_align_offset, at->offset % align);
    if (at->space == PUSH)
        nt_set_index(instr, NT_IDX_range, (int32_t)(2 * CELL - base));
    if (at->space == SSBO || at->space == GLOBAL)
        set_if_present(instr, NT_IDX_access,
                       (st->trades ? NT_ACCESS_coherent : 0) |
                           (nt_gen_one_in(g, 32) ? NT_ACCESS_volatile : 0));
    return instr;
}

/* Most accesses come right after the last one, right before it or on top of it. */
static address any_address(nt_generator *g, bool is_scalar) {
    state *st = g->aim_state;
    address at = st->last;
    bool is_near = at.bits && !nt_gen_one_in(g, 4);
    if (!is_near || nt_gen_one_in(g, 8)) {
        at.space = nt_gen_pick(g, st->spaces);
        at.binding = nt_gen_one_in(g, 4);
        at.index = nt_gen_one_in(g, 3) ? nt_gen_pick(g, st->indices) : NULL;
        at.stride = 4 << nt_gen_below(g, 2);
    }
    if (!is_near || nt_gen_one_in(g, 4))
        at.bits = nt_gen_any_shape(g, false).type.bits;
    at.bits = is_scalar ? NT_MAX(at.bits, 32) : at.bits;
    unsigned bytes = at.bits / 8, room = CELL - (at.index ? MAX_STRIDE : 0);
    at.stride = NT_MAX(at.stride, bytes);
    at.width = is_scalar || nt_gen_one_in(g, 2) ? 1 : 1 + nt_gen_below(g, NT_MIN(room / bytes, 4));
    unsigned size = bytes * at.width, kind = is_near ? nt_gen_below(g, 5) : 0;
    at.offset = kind == 0   ? nt_gen_below(g, CELL)
                : kind == 1 ? at.offset - NT_MIN(at.offset, size)
                : kind == 2 ? at.offset + nt_gen_below(g, 2) * bytes
                            : at.offset + st->last.bits / 8 * st->last.width;
    at.offset = at.offset % (room - size + 1) / bytes * bytes;
    return st->last = at;
}

static void load(nt_generator *g) {
    address at = any_address(g, false);
    nt_instr *value = write_access(g, &at, ops[at.space].load, NULL, 0);
    if (nt_gen_one_in(g, 6))
        value = nt_build_swizzle(&g->b, (nt_alu_src){value, nt_splat(at.width - 1)}, 1);
    nt_gen_keep(g, (nt_gen_value){value});
}

static void store_at(nt_generator *g, address at) {
    if (!ops[at.space].store)
        return;
    nt_gen_shape shape = {.type = {false, (uint8_t)at.bits}, .width = at.width};
    nt_instr *value = nt_gen_write_typed(g, &shape, "{a|K|ixor(a,K)}");
    nt_instr *instr = write_access(g, &at, ops[at.space].store, &value, 1);
    if (nt_gen_one_in(g, 3))
        nt_set_index(instr, NT_IDX_write_mask,
                     1 + (int32_t)nt_gen_below(g, (unsigned)nt_bit_mask(at.width)));
}

static void store(nt_generator *g) {
    store_at(g, any_address(g, false));
}

/* The load is used only after a store to the same place. */
static void exchange(nt_generator *g) {
    address at = any_address(g, false);
    nt_gen_defer(g, (nt_gen_value){write_access(g, &at, ops[at.space].load, NULL, 0)});
    store_at(g, at);
}

/* Some operands turn an atomic into a load or an exchange. */
static void atomic(nt_generator *g) {
    static const nt_atomic_op kinds[] = {
        NT_ATOMIC_iadd, NT_ATOMIC_imin, NT_ATOMIC_umin, NT_ATOMIC_imax, NT_ATOMIC_umax,
        NT_ATOMIC_iand, NT_ATOMIC_ior,  NT_ATOMIC_ixor, NT_ATOMIC_xchg, NT_ATOMIC_cmpxchg};
    address at = any_address(g, true);
    if (!ops[at.space].atomic)
        return;
    nt_gen_shape shape = {.type = {false, (uint8_t)at.bits}, .width = 1};
    nt_atomic_op kind = nt_gen_pick(g, kinds);
    bool swaps = kind == NT_ATOMIC_cmpxchg;
    nt_instr *data[2];
    for (unsigned i = 0; i < 2; i++)
        data[i] = nt_gen_write_typed(g, &shape, "{a|a|ineg(a)|0|-1|2147483647|-2147483648}");
    nt_instr *old =
        write_access(g, &at, swaps ? ops[at.space].swap : ops[at.space].atomic, data, 1 + swaps);
    nt_set_index(old, NT_IDX_atomic_op, kind);
    if (nt_gen_one_in(g, 2))
        nt_gen_keep(g, (nt_gen_value){old});
}

static void trade(nt_generator *g) {
    state *st = g->aim_state;
    if (!st->trades || !nt_gen_all_are_here(g))
        return;
    unsigned modes = ops[st->spaces[0]].mode | ops[st->spaces[1]].mode;
    modes |= nt_gen_one_in(g, 3) || !modes ? NT_MODE_shared | NT_MODE_ssbo | NT_MODE_image : 0;
    /* A barrier may also come as its two halves. */
    if (nt_gen_one_in(g, 3)) {
        nt_instr *release = nt_gen_barrier(g, modes);
        nt_set_index(release, NT_IDX_execution_scope, NT_SCOPE_NONE);
        nt_set_index(release, NT_IDX_memory_semantics, NT_MEM_SEMANTICS_REL);
    }
    nt_instr *barrier = nt_gen_barrier(g, modes);
    if (nt_gen_one_in(g, 2))
        nt_set_index(barrier, NT_IDX_memory_semantics,
                     NT_MEM_SEMANTICS_ACQ | NT_MEM_SEMANTICS_REL | NT_MEM_SEMANTICS_AVAILABLE |
                         NT_MEM_SEMANTICS_VISIBLE);
    st->owner = nt_gen_with_int(g, NT_ALU_ixor, st->owner, nt_gen_below(g, g->aim->lanes));
    find_cells(g, st);
}

/* Shared memory and scratch start out undefined, and nobody looks at them in the end. */
static void visit_hidden_memory(nt_generator *g, bool fills) {
    state *st = g->aim_state;
    for (space s = SHARED; s <= SCRATCH; s += SCRATCH - SHARED) {
        for (unsigned offset = 0; offset < CELL && (s == st->spaces[0] || s == st->spaces[1]);
             offset += 16) {
            address at = {.space = s, .offset = offset, .bits = 32, .width = 4};
            nt_instr *value = fills ? nt_gen_input(g, NT_GEN_INT, 4) : NULL;
            if (fills)
                write_access(g, &at, ops[s].store, &value, 1);
            else
                nt_gen_observe(g, (nt_gen_value){write_access(g, &at, ops[s].load, NULL, 0)});
        }
    }
}

static void begin(nt_generator *g) {
    static const space likely[] = {SSBO,   SSBO,   SSBO,   SSBO,    SHARED, SHARED,
                                   SHARED, GLOBAL, GLOBAL, SCRATCH, UBO,    PUSH};
    state *st = g->aim_state = nt_new(&g->arena, state);
    st->spaces[0] = nt_gen_pick(g, likely);
    st->spaces[1] = nt_gen_one_in(g, 3) ? nt_gen_pick(g, likely) : st->spaces[0];
    st->trades = nt_gen_one_in(g, 2);
    st->owner = g->lane;
    /* The second binding is the first one on some draws. */
    st->bindings[0] = nt_gen_number(g, NT_GEN_FREE_BINDING);
    st->bindings[1] = nt_gen_write_int(g, "iadd(x,{1|iand(u,1)})", st->bindings[0]);
    for (unsigned i = 0; i < 2; i++) {
        st->indices[i] = nt_gen_write_int(g, "{iand(a,1)|b2i32(p)|ushr(a,31)}", NULL);
        char size[16];
        snprintf(size, sizeof size, "%u", st->spaces[i] == SHARED ? CELL * g->aim->lanes : CELL);
        if (st->spaces[i] == SHARED || st->spaces[i] == SCRATCH)
            nt_header_set(g->shader, st->spaces[i] == SHARED ? "shared_size" : "scratch", size);
    }
    find_cells(g, st);
    visit_hidden_memory(g, true);
}

static void end(nt_generator *g) {
    visit_hidden_memory(g, false);
}

const nt_gen_aim nt_aim_memory = {
    .statements = (const nt_gen_statement[]){{load, 16},
                                             {store, 16},
                                             {exchange, 6},
                                             {atomic, 4},
                                             {trade, 6},
                                             {nt_gen_use_pending, 1},
                                             {nt_gen_use_pending_in_if, 1},
                                             {0}},
    .begin = begin,
    .end = end,
    .nesting = 14,
    .lanes = 8,
    .size = 90,
    .stage = NT_STAGE_COMPUTE,
};
