/* A pass plugin: each value moves down into the one arm of an `if` that needs it.
 *
 *     cc -shared -fPIC sink.c $(pkg-config --cflags nirtext) -o sink.so
 *     nir-fuzz -load-pass-plugin=./sink.so -pass=sink
 *
 * Three things make that safe:
 * - Only what can be reordered moves. That rules out loads that a store may overtake, and
 *   derivatives and subgroup operations, which need the lanes that skip the `if`.
 * - The new block dominates all the uses, and the old block dominates it, so nothing is speculated.
 * - The value stays in its own loop. In an inner one it would be computed again on each trip, and
 *   after its own, a uniform operand could have become divergent. */
#include <nirtext/nirtext.h>

/* The deepest block of the value's own loop that dominates all of its uses. */
static nt_block *deepest_block(const nt_instr *value) {
    nt_block *home = nt_instr_get_block(value), *block = NULL;
    for (nt_use *use = nt_instr_get_first_use(value); use; use = nt_use_get_next(use)) {
        nt_block *user = nt_instr_get_block(nt_use_get_place(use));
        if (!nt_block_is_reachable(user))
            return home;
        block = nt_block_get_common_dominator(block, user);
    }
    while (block && nt_block_get_loop(block) != nt_block_get_loop(home))
        block = nt_block_get_immediate_dominator(block);
    return block ? block : home;
}

static nt_instr *after_phis(const nt_block *block) {
    nt_instr *instr = nt_block_get_first_instr(block);
    while (nt_instr_get_type(instr) == NT_INSTR_PHI)
        instr = nt_instr_get_next(instr);
    return instr;
}

static void sink(nt_pass_ctx *pass, nt_instr *value) {
    nt_block *target = deepest_block(value);
    if (nt_block_get_if(target) == nt_block_get_if(nt_instr_get_block(value)))
        return;
    if (!nt_instr_can_reorder(value))
        nt_pass_missed(pass, value, "not sunk: it may not be reordered");
    else if (nt_instr_get_type(value) != NT_INSTR_ALU && !nt_pass_get_option(pass, "loads"))
        nt_pass_missed(pass, value, "not sunk: it is not arithmetic");
    else if (nt_pass_should_rewrite(pass, value, "sunk"))
        nt_instr_move(value, after_phis(target));
}

/* Backwards, so that a value follows its users down. */
static nt_result run(nt_pass_ctx *pass, nt_function *fn, void *data) {
    (void)data;
    for (nt_block *b = nt_function_get_last_block(fn); b; b = nt_block_get_previous(b)) {
        for (nt_instr *instr = nt_block_get_terminator(b), *previous; instr; instr = previous) {
            previous = nt_instr_get_previous(instr);
            sink(pass, instr);
        }
    }
    return NT_RESULT_OK;
}

nt_result nt_plugin_init(nt_context *context) {
    nt_result result =
        nt_context_add_pass(context, "sink", "Move values into the ifs that use them", run, NULL);
    if (result != NT_RESULT_OK)
        return result;
    return nt_context_add_pass_flag(context, "sink", "loads", true,
                                    "Also move constants, loads and texture reads");
}
