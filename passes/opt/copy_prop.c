/* Lets the users of a mov or a vecN read its sources directly, and removes it once unused:
 *     %2 = vec2 %1.y, %1.x
 *     %3 = fneg %2.yy          becomes    %3 = fneg %1.xx
 * Only ALU operands have a swizzle, so other users see through a copy only if it changes nothing.
 * Copies are taken in source order: by its turn, each already reads past the copies before it. */
#include "passes/opt/values.h"

/* Where one component of a copy comes from, in channel 0 of the result. */
static nt_alu_src origin(const nt_instr *copy, unsigned component) {
    if (copy->op == NT_ALU_mov)
        return (nt_alu_src){nt_src(copy, 0), nt_swizzle_at(copy->srcs[0].swizzle, component)};
    return (nt_alu_src){nt_src(copy, component), nt_swizzle_at(copy->srcs[component].swizzle, 0)};
}

/* The same channels of the value behind the copy; with no `def` if they come from several. */
static nt_alu_src see_through(const nt_instr *copy, nt_swizzle swizzle, unsigned channels) {
    nt_alu_src seen = origin(copy, nt_swizzle_at(swizzle, 0));
    for (unsigned i = 1; i < channels; i++) {
        nt_alu_src next = origin(copy, nt_swizzle_at(swizzle, i));
        if (next.def != seen.def)
            return (nt_alu_src){0};
        seen.swizzle |= next.swizzle << 4 * i;
    }
    return seen;
}

/* The value that the copy equals, or NULL. */
static nt_instr *whole_source(const nt_instr *copy) {
    unsigned width = copy->num_components;
    if (nt_src(copy, 0)->num_components != width)
        return NULL;
    nt_alu_src seen = see_through(copy, NT_IDENTITY, width);
    return nt_swizzles_equal(seen.swizzle, NT_IDENTITY, width) ? seen.def : NULL;
}

/* What `use` could read in place of the copy, which equals `whole`; with no `def` if nothing. */
static nt_alu_src bypass(const nt_use *use, nt_instr *whole) {
    const nt_instr *user = use->user;
    if (nt_is_alu(user))
        return see_through(use->def, use->swizzle, nt_alu_channels(user, use - user->srcs));
    if (whole && nt_is_deref(whole) && !nt_may_read_deref(use, whole))
        return (nt_alu_src){0};
    return (nt_alu_src){whole, 0};
}

/* A mov that gathers components of several values through a vecN becomes a vecN of those. */
static void regather(nt_instr *mov) {
    nt_alu_src parts[NT_MAX_COMPONENTS];
    for (unsigned i = 0; i < mov->num_components; i++)
        parts[i] = origin(nt_src(mov, 0), nt_swizzle_at(mov->srcs[0].swizzle, i));
    nt_builder b = nt_builder_before(mov);
    nt_replace(mov, nt_build_vec(&b, parts, mov->num_components));
}

/* Returns the instruction after the copy, which may be a new one. */
static nt_instr *propagate(nt_pass_ctx *ctx, nt_instr *copy) {
    nt_instr *whole = whole_source(copy);
    bool announced = false;
    nt_foreach_use(use, copy) {
        nt_alu_src src = bypass(use, whole);
        if (!src.def && use->user->op != NT_ALU_mov)
            continue;
        if (!announced && !(announced = nt_should_rewrite(ctx, copy, "propagated")))
            break;
        if (!src.def) {
            regather(use->user);
            continue;
        }
        nt_set_use(use, src.def);
        if (nt_is_alu(use->user))
            use->swizzle = src.swizzle;
    }
    nt_instr *next = copy->next;
    if (announced && !copy->uses)
        nt_remove(copy);
    return next;
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    nt_foreach_block(block, fn) {
        for (nt_instr *instr = block->first; instr;)
            instr = nt_is_vec_or_mov(instr) ? propagate(ctx, instr) : instr->next;
    }
    return NT_OK;
}

const nt_pass nt_pass_copy_prop = {
    .name = "copy-prop",
    .summary = "Let the users of mov and vecN read their sources",
    .alias = "nir_opt_copy_prop",
    .run_function = run,
};
