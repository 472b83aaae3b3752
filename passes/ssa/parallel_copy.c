/* A register may be overwritten once no waiting copy reads it. When no copy is free to go, those
 * that wait form cycles. A cycle is opened at a register whose value has already been copied to
 * another, or else with a temporary:
 *     a <- b, b <- a        t <- a, a <- b, b <- t
 * Otherwise every copy reads its original, so that a fan-out does not become a chain. */
#include "passes/ssa/parallel_copy.h"

typedef struct nt_copy_state {
    const nt_copy *waiting; /* the copy into this register, until it is made */
    nt_instr *saved_in;     /* a register of the same divergence that has its old value */
    uint32_t readers;
} state;

nt_parallel_copy nt_parallel_copy_new(nt_arena *arena, const nt_function *fn, uint32_t first_id) {
    return (nt_parallel_copy){.arena = arena,
                              .states = nt_new_array(arena, state, fn->num_ids - first_id),
                              .first_id = first_id};
}

static state *state_of(const nt_parallel_copy *parallel, const nt_instr *reg) {
    return &parallel->states[reg->id - parallel->first_id];
}

static void move(nt_builder *b, nt_instr *to, nt_instr *from) {
    nt_build_store_reg(b, nt_read_reg(b, from), to);
}

/* Makes the copy into `reg` if it is free to go, then those that this frees. Reads of `opened` go
 * to where it was saved. */
static void emit_chain(nt_parallel_copy *parallel, nt_builder *b, nt_instr *reg,
                       const nt_instr *opened) {
    for (state *to; (to = state_of(parallel, reg))->waiting && (!to->readers || reg == opened);) {
        const nt_copy *copy = to->waiting;
        to->waiting = NULL;
        if (!copy->from_reg) {
            nt_build_store_reg(b, copy->source, reg);
            return;
        }
        state *from = state_of(parallel, copy->source);
        move(b, reg, copy->source == opened ? from->saved_in : copy->source);
        if (nt_reg_is_divergent(reg) == nt_reg_is_divergent(copy->source))
            from->saved_in = reg;
        from->readers--;
        reg = copy->source;
    }
}

static nt_instr *save(nt_builder *b, nt_builder *decls, nt_instr *reg) {
    nt_instr *temporary =
        nt_declare_reg(decls, nt_index_value(reg, NT_IDX_bit_size),
                       nt_index_value(reg, NT_IDX_num_components), nt_reg_is_divergent(reg));
    move(b, temporary, reg);
    return temporary;
}

static void emit_cycles(nt_parallel_copy *parallel, nt_builder *b, nt_builder *decls,
                        bool may_add_temporaries) {
    nt_foreach_item(copy, &parallel->copies) {
        state *to = state_of(parallel, copy->reg);
        if (to->waiting && !to->saved_in && may_add_temporaries)
            to->saved_in = save(b, decls, copy->reg);
        if (to->waiting && to->saved_in)
            emit_chain(parallel, b, copy->reg, copy->reg);
    }
}

void nt_emit_parallel_copy(nt_parallel_copy *parallel, nt_builder *b, nt_builder *decls) {
    nt_foreach_item(copy, &parallel->copies) {
        state *to = state_of(parallel, copy->reg);
        to->waiting = copy;
        to->saved_in = NULL;
        if (copy->from_reg)
            state_of(parallel, copy->source)->readers++;
    }
    nt_foreach_item(copy, &parallel->copies)
        emit_chain(parallel, b, copy->reg, NULL);
    emit_cycles(parallel, b, decls, false);
    emit_cycles(parallel, b, decls, true);
    parallel->copies.count = 0;
}
