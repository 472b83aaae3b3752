/* Decides whether two shaders meet the outside in the same way.
 *
 * If they do not, equal results still count, but a difference proves nothing: the environment gives
 * `ssbo.items[3]` and byte 48 of that buffer values of their own, for no dump tells that they are
 * one; machine/bridge.h has the second attempt. A driver also knows things that no dump shows, such
 * as what the next stage reads, so between its dumps something that is gone is as much a change as
 * something that is new. */
#include "check/checker.h"

/* A lowering may move memory from any of these memory spaces to any other. */
enum {
    BUFFERS = 1 << NT_SPACE_UBO | 1 << NT_SPACE_SSBO | 1 << NT_SPACE_PUSH | 1 << NT_SPACE_UNIFORM |
              1 << NT_SPACE_CONSTANT | 1 << NT_SPACE_GLOBAL | 1 << NT_SPACE_MEMORY,
};

static const nt_interface_use *counterpart(const nt_program *other, const nt_interface_use *use) {
    return nt_map_get(&other->interface_use_by_key, use->key);
}

static bool has_kind(const nt_program *program, nt_interface_use_kind kind) {
    nt_foreach_item(use, &program->interface_uses) {
        if ((*use)->kind == kind)
            return true;
    }
    return false;
}

static bool matters_when_new(const nt_checker *c, const nt_interface_use *use) {
    /* A store to another slot is a fault of a pass, unless slots have only now been assigned. */
    if (use->kind == NT_INTERFACE_SLOT)
        return c->options.from_driver || !has_kind(&c->programs[0], NT_INTERFACE_SLOT);
    return use->kind != NT_INTERFACE_SAMPLING;
}

static bool matters_when_gone(const nt_interface_use *use) {
    if (use->kind == NT_INTERFACE_NAMING)
        return use->space == NT_SPACE_UNIFORM || use->space == NT_SPACE_PUSH ||
               use->space == NT_SPACE_CONSTANT;
    return use->kind != NT_INTERFACE_SAMPLING;
}

static void note_interface_change(nt_checker *c, const nt_interface_use *use, bool is_new) {
    if (!c->interface_change) {
        c->interface_change = use;
        c->interface_change_is_new = is_new;
    }
}

static void match_use(nt_checker *c, unsigned side, const nt_interface_use *use) {
    const nt_interface_use *other = counterpart(&c->programs[!side], use);
    if (use->kind == NT_INTERFACE_SUBGROUP) {
        c->uses_subgroups = true;
        c->rewrites_subgroups |= !other;
        return;
    }
    if (use->kind == NT_INTERFACE_SIZE) {
        if (side && (!other || (c->options.from_driver && use->count > other->count)))
            note_interface_change(c, use, true);
        return;
    }
    bool recounted = other && use->counted && use->count != other->count;
    if (use->kind == NT_INTERFACE_SAMPLING && (!other || recounted))
        c->env.ignores_lod = true;
    if (use->kind == NT_INTERFACE_POINTER || (side && !other && matters_when_new(c, use)))
        note_interface_change(c, use, true);
    if (!side && c->options.from_driver && (!other || recounted) && matters_when_gone(use))
        note_interface_change(c, use, false);
    if (side && !other && use->kind == NT_INTERFACE_NAMING) {
        c->env.renamed |= 1U << use->space;
        c->bridge.spaces |= BUFFERS >> use->space & 1 ? BUFFERS : 0;
    }
    if (!side && !other && use->kind == NT_INTERFACE_BLOCK) {
        note_interface_change(c, use, false);
        c->bridge.spaces |= 1U << use->space;
    }
}

/* A way to reach buffers that `side` takes more often than the other; or NULL. */
static const nt_interface_use *used_more(const nt_checker *c, unsigned side, bool only_there) {
    nt_foreach_item(each, &c->programs[side].interface_uses) {
        const nt_interface_use *use = *each, *other = counterpart(&c->programs[!side], use);
        if (use->kind == NT_INTERFACE_NAMING && BUFFERS >> use->space & 1 &&
            (!other || (!only_there && use->count > other->count)))
            return use;
    }
    return NULL;
}

/* Accesses may have been lowered to a form that the shader had already. */
static void match_moved(nt_checker *c) {
    const nt_interface_use *lowered = used_more(c, 0, !c->options.from_driver);
    if (lowered && used_more(c, 1, false)) {
        note_interface_change(c, lowered, false);
        c->bridge.spaces |= BUFFERS;
    }
}

static const nt_interface_use *output_at(const nt_program *program, unsigned location) {
    nt_foreach_item(use, &program->interface_uses) {
        if ((*use)->kind == NT_INTERFACE_SLOT && (*use)->space == NT_SPACE_OUTPUT &&
            (*use)->location == location)
            return *use;
    }
    return NULL;
}

/* One colour for all targets may have become one for each. */
static void match_colours(nt_checker *c) {
    const nt_interface_use *colour = output_at(&c->programs[0], NT_FRAG_RESULT_COLOR);
    if (c->programs[0].shader->info.stage != NT_STAGE_FRAGMENT || !colour ||
        output_at(&c->programs[1], NT_FRAG_RESULT_COLOR))
        return;
    for (unsigned i = 0; NT_FRAG_RESULT_DATA0 + i <= NT_FRAG_RESULT_DATA7; i++) {
        if (output_at(&c->programs[1], NT_FRAG_RESULT_DATA0 + i)) {
            c->bridge.colour_targets |= 1U << i;
            note_interface_change(c, colour, false);
        }
    }
}

void nt_match_interfaces(nt_checker *c) {
    for (unsigned side = 2; side--;) {
        nt_foreach_item(use, &c->programs[side].interface_uses)
            match_use(c, side, *use);
    }
    match_moved(c);
    match_colours(c);
    c->machines[0].whole_subgroups = c->machines[1].whole_subgroups =
        c->programs[0].crosses_lanes || c->programs[1].crosses_lanes;
}

void nt_describe_interface_change(const nt_checker *c, nt_buf *out) {
    const nt_interface_use *use = c->interface_change;
    if (c->bridge.misplaced) {
        nt_buf_puts(out, "the layout is not printed, and the new place of ");
        nt_spell_address(&c->env, c->programs[0].shader->info.stage, c->bridge.culprit, out);
        nt_buf_puts(out, " fits none of the usual ones");
        return;
    }
    if (use->kind == NT_INTERFACE_POINTER)
        nt_buf_printf(out, "%s depends on a layout that is not printed", use->what);
    else if (use->kind == NT_INTERFACE_NAMING && c->interface_change_is_new)
        nt_buf_printf(out, "the interface changed: %s memory is now reached by other %s",
                      nt_space_name(use->space), use->what);
    else if (use->kind == NT_INTERFACE_NAMING)
        nt_buf_printf(out, "the interface changed: %s memory is no longer read as it was",
                      nt_space_name(use->space));
    else
        nt_buf_printf(out, "the interface changed: %s is %s", use->what,
                      c->interface_change_is_new ? "new" : "gone or rewritten");
}
