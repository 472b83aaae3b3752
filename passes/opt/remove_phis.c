/* Replaces a phi that can only ever hold one value by that value:
 *     %3 = phi b1: %1, b2: %1        uses of %3 become uses of %1
 * An operand that is the phi itself brings nothing new, so loop phis go too. Equal constants count
 * as one value. Removing a phi can make others trivial, so its users are looked at again. */
#include "passes/opt/values.h"
#include "passes/ssa/ssa.h"

typedef struct {
    bool ignore_undef;
} options;

static bool same_value(const nt_instr *a, const nt_instr *b) {
    if (a == b)
        return true;
    if (a->kind != b->kind)
        return false;
    return nt_is_undef(a) || (nt_is_const(a) && memcmp(nt_const_values(a), nt_const_values(b),
                                                       a->num_components * sizeof(uint64_t)) == 0);
}

static nt_instr *sole_value(const nt_instr *phi, const options *opts) {
    nt_instr *value = NULL, *ignored = NULL;
    nt_foreach_operand(use, phi) {
        if (use->def == phi)
            continue;
        if (opts->ignore_undef && nt_is_undef(use->def))
            ignored = use->def;
        else if (!value)
            value = use->def;
        else if (!same_value(value, use->def))
            return NULL;
    }
    return value ? value : ignored;
}

static bool users_accept(const nt_instr *phi, const nt_instr *value) {
    if (nt_is_deref(value)) {
        nt_foreach_use(use, phi) {
            if (!nt_may_read_deref(use, value))
                return false;
        }
    }
    return true;
}

static void try_phi(nt_pass_ctx *ctx, nt_instr *phi, nt_instr_list *again) {
    nt_instr *value = sole_value(phi, nt_pass_options(ctx));
    if (!value || !users_accept(phi, value))
        return;
    const nt_dom *dom = nt_dominance(phi->block->fn);
    if (!nt_is_reachable(dom, phi->block))
        return;
    /* Where an undef was ignored or a twin accepted, some path may never compute the value. One
     * that has no operands can be made again. */
    bool available = nt_strictly_dominates(dom, value->block, phi->block);
    if (!available && !nt_is_const(value) && !nt_is_undef(value)) {
        nt_missed(ctx, phi, "not removed: %s is not computed on every path", nt_name(value).text);
        return;
    }
    if (!nt_should_rewrite(ctx, phi, "single-value"))
        return;
    if (!available) {
        nt_builder b = nt_builder_after(phi);
        value = nt_build(&b, nt_instr_copy(b.fn, value));
    }
    nt_foreach_use(use, phi) {
        if (nt_is_phi(use->user))
            nt_push(ctx->scratch, again, use->user);
    }
    nt_replace(phi, value);
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    nt_instr_list again = {0};
    nt_foreach_block(block, fn) {
        nt_foreach_phi(phi, block)
            try_phi(ctx, phi, &again);
    }
    while (again.count) {
        nt_instr *phi = nt_pop(&again);
        if (phi->block)
            try_phi(ctx, phi, &again);
    }
    return NT_OK;
}

const nt_pass nt_pass_remove_phis = {
    .name = "remove-phis",
    .summary = "Replace phis that hold a single value",
    .alias = "nir_opt_remove_phis",
    .options = NT_OPTIONS(options, NT_FLAG(options, ignore_undef, "ignore-undef", false,
                                           "Let an undef stand for any value")),
    .run_function = run,
};
