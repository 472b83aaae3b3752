/* Invariant instructions leave their loop. */
#include "test/triage/planted/planted.h"

static bool is_invariant(const nt_instr *instr, const nt_loop *loop) {
    nt_foreach_operand(use, instr) {
        if (use->def->block->index > nt_block_before(&loop->cf)->index)
            return false;
    }
    return true;
}

static bool is_pure(const nt_instr *instr) {
    return instr->kind == NT_KIND_ALU || instr->kind == NT_KIND_CONST ||
           instr->kind == NT_KIND_DEREF;
}

/* Pure instructions move, and so does the intrinsic `also`. */
static nt_status hoist(nt_pass_ctx *ctx, nt_function *fn, nt_op also, bool past_outer) {
    const nt_dom *dom = nt_dominance(fn);
    nt_foreach_block(block, fn) {
        nt_loop *loop = nt_enclosing_loop(&block->cf);
        if (!loop || !nt_is_reachable(dom, block))
            continue;
        nt_loop *left = past_outer ? nt_enclosing_loop(&loop->cf) ?: loop : loop;
        nt_foreach_instr(instr, block) {
            if ((is_pure(instr) || instr->op == also) && is_invariant(instr, loop) &&
                nt_should_rewrite(ctx, instr, "hoisted"))
                nt_move_before(nt_block_before(&left->cf)->last, instr);
        }
    }
    return NT_OK;
}

nt_status plant_zero_trips(nt_pass_ctx *ctx, nt_function *fn) {
    return hoist(ctx, fn, NT_INTR_load_global_constant, false);
}

nt_status plant_written_memory(nt_pass_ctx *ctx, nt_function *fn) {
    return hoist(ctx, fn, NT_INTR_load_reg, false);
}

nt_status plant_cross_lane(nt_pass_ctx *ctx, nt_function *fn) {
    return hoist(ctx, fn, NT_INTR_read_first_invocation, false);
}

nt_status plant_both_loops(nt_pass_ctx *ctx, nt_function *fn) {
    return hoist(ctx, fn, NT_ALU_mov, true);
}
