/* Invariant instructions leave their loop. */
#include "planted.h"

static bool is_invariant(const nt_instr *instr, const nt_loop *loop) {
    for (unsigned i = 0; i < nt_instr_get_num_operands(instr); i++) {
        if (nt_loop_contains(loop, nt_instr_get_block(nt_instr_get_operand(instr, i))))
            return false;
    }
    return true;
}

static bool is_pure(const nt_instr *instr) {
    nt_instr_type type = nt_instr_get_type(instr);
    return type == NT_INSTR_ALU || type == NT_INSTR_CONST || type == NT_INSTR_DEREF;
}

/* Pure instructions move, and so does the intrinsic `also`. */
static nt_result hoist(nt_pass_ctx *pass, nt_function *fn, const char *also, bool past_outer) {
    EACH_BLOCK(block, fn) {
        nt_loop *loop = nt_block_get_loop(block);
        if (!loop || !nt_block_is_reachable(block))
            continue;
        nt_loop *left = past_outer && nt_loop_get_parent(loop) ? nt_loop_get_parent(loop) : loop;
        EACH_INSTR(instr, block) {
            if ((is_pure(instr) || is_op(instr, also)) && is_invariant(instr, loop) &&
                nt_pass_should_rewrite(pass, instr, "hoisted"))
                nt_instr_move(instr, nt_block_get_terminator(nt_loop_get_preheader(left)));
        }
    }
    return NT_RESULT_OK;
}

nt_result plant_zero_trips(nt_pass_ctx *pass, nt_function *fn) {
    return hoist(pass, fn, "load_global_constant", false);
}

nt_result plant_written_memory(nt_pass_ctx *pass, nt_function *fn) {
    return hoist(pass, fn, "load_reg", false);
}

nt_result plant_cross_lane(nt_pass_ctx *pass, nt_function *fn) {
    return hoist(pass, fn, "read_first_invocation", false);
}

nt_result plant_both_loops(nt_pass_ctx *pass, nt_function *fn) {
    return hoist(pass, fn, "", true);
}
