/* Decides whether two shaders meet the outside in the same way.
 *
 * If they do not, equal results still count, but a difference proves nothing: the world gives
 * `ssbo.items[3]` and byte 48 of that buffer values of their own, for no dump tells that they are
 * one; machine/bridge.h has the second attempt. A driver also knows things that no dump shows, such
 * as what the next stage reads, so between its dumps something that is gone is as much a change as
 * something that is new. */
#include "check/checker.h"

/* A lowering may move memory from any of these realms to any other. */
enum {
    BUFFERS = 1 << NT_REALM_UBO | 1 << NT_REALM_SSBO | 1 << NT_REALM_PUSH | 1 << NT_REALM_UNIFORM |
              1 << NT_REALM_CONSTANT | 1 << NT_REALM_GLOBAL | 1 << NT_REALM_MEMORY,
};

static const nt_trait *counterpart(const nt_program *other, const nt_trait *trait) {
    return nt_map_get(&other->trait_by_key, trait->key);
}

static bool has_kind(const nt_program *program, nt_trait_kind kind) {
    nt_foreach_item(trait, &program->traits) {
        if ((*trait)->kind == kind)
            return true;
    }
    return false;
}

static bool excuses_when_new(const nt_checker *c, const nt_trait *trait) {
    /* A store to another slot is a fault of a pass, unless slots have only now been assigned. */
    if (trait->kind == NT_TRAIT_SLOT)
        return c->options.from_driver || !has_kind(&c->programs[0], NT_TRAIT_SLOT);
    return trait->kind != NT_TRAIT_SAMPLING;
}

static bool excuses_when_gone(const nt_trait *trait) {
    if (trait->kind == NT_TRAIT_NAMING)
        return trait->realm == NT_REALM_UNIFORM || trait->realm == NT_REALM_PUSH ||
               trait->realm == NT_REALM_CONSTANT;
    return trait->kind != NT_TRAIT_SAMPLING;
}

static void excuse_by(nt_checker *c, const nt_trait *trait, bool is_new) {
    if (!c->excuse) {
        c->excuse = trait;
        c->excuse_is_new = is_new;
    }
}

static void match_trait(nt_checker *c, unsigned side, const nt_trait *trait) {
    const nt_trait *other = counterpart(&c->programs[!side], trait);
    if (trait->kind == NT_TRAIT_SUBGROUP) {
        c->uses_subgroups = true;
        c->rewrites_subgroups |= !other;
        return;
    }
    if (trait->kind == NT_TRAIT_SIZE) {
        if (side && (!other || (c->options.from_driver && trait->count > other->count)))
            excuse_by(c, trait, true);
        return;
    }
    bool recounted = other && trait->counted && trait->count != other->count;
    if (trait->kind == NT_TRAIT_SAMPLING && (!other || recounted))
        c->world.ignores_lod = true;
    if (trait->kind == NT_TRAIT_POINTER || (side && !other && excuses_when_new(c, trait)))
        excuse_by(c, trait, true);
    if (!side && c->options.from_driver && (!other || recounted) && excuses_when_gone(trait))
        excuse_by(c, trait, false);
    if (side && !other && trait->kind == NT_TRAIT_NAMING) {
        c->world.renamed |= 1U << trait->realm;
        c->bridge.realms |= BUFFERS >> trait->realm & 1 ? BUFFERS : 0;
    }
    if (!side && !other && trait->kind == NT_TRAIT_BLOCK) {
        excuse_by(c, trait, false);
        c->bridge.realms |= 1U << trait->realm;
    }
}

/* A way to reach buffers that `side` takes more often than the other; or NULL. */
static const nt_trait *used_more(const nt_checker *c, unsigned side, bool only_there) {
    nt_foreach_item(each, &c->programs[side].traits) {
        const nt_trait *trait = *each, *other = counterpart(&c->programs[!side], trait);
        if (trait->kind == NT_TRAIT_NAMING && BUFFERS >> trait->realm & 1 &&
            (!other || (!only_there && trait->count > other->count)))
            return trait;
    }
    return NULL;
}

/* Accesses may have been lowered to a form that the shader had already. */
static void match_moved(nt_checker *c) {
    const nt_trait *lowered = used_more(c, 0, !c->options.from_driver);
    if (lowered && used_more(c, 1, false)) {
        excuse_by(c, lowered, false);
        c->bridge.realms |= BUFFERS;
    }
}

static const nt_trait *output_at(const nt_program *program, unsigned location) {
    nt_foreach_item(trait, &program->traits) {
        if ((*trait)->kind == NT_TRAIT_SLOT && (*trait)->realm == NT_REALM_OUTPUT &&
            (*trait)->location == location)
            return *trait;
    }
    return NULL;
}

/* One colour for all targets may have become one for each. */
static void match_colours(nt_checker *c) {
    const nt_trait *colour = output_at(&c->programs[0], NT_FRAG_RESULT_COLOR);
    if (c->programs[0].shader->stage != NT_STAGE_FRAGMENT || !colour ||
        output_at(&c->programs[1], NT_FRAG_RESULT_COLOR))
        return;
    for (unsigned i = 0; NT_FRAG_RESULT_DATA0 + i <= NT_FRAG_RESULT_DATA7; i++) {
        if (output_at(&c->programs[1], NT_FRAG_RESULT_DATA0 + i)) {
            c->bridge.colour_targets |= 1U << i;
            excuse_by(c, colour, false);
        }
    }
}

void nt_match_interfaces(nt_checker *c) {
    for (unsigned side = 2; side--;) {
        nt_foreach_item(trait, &c->programs[side].traits)
            match_trait(c, side, *trait);
    }
    match_moved(c);
    match_colours(c);
    c->machines[0].keeps_company = c->machines[1].keeps_company =
        c->programs[0].crosses_lanes || c->programs[1].crosses_lanes;
}

void nt_describe_excuse(const nt_checker *c, nt_buf *out) {
    const nt_trait *trait = c->excuse;
    if (c->bridge.misplaced) {
        nt_buf_puts(out, "the layout is not printed, and the new place of ");
        nt_spell_address(&c->world, c->programs[0].shader->stage, c->bridge.culprit, out);
        nt_buf_puts(out, " fits none of the usual ones");
        return;
    }
    if (trait->kind == NT_TRAIT_POINTER)
        nt_buf_printf(out, "%s depends on a layout that is not printed", trait->what);
    else if (trait->kind == NT_TRAIT_NAMING && c->excuse_is_new)
        nt_buf_printf(out, "the interface changed: %s memory is now reached by other %s",
                      nt_realm_name(trait->realm), trait->what);
    else if (trait->kind == NT_TRAIT_NAMING)
        nt_buf_printf(out, "the interface changed: %s memory is no longer read as it was",
                      nt_realm_name(trait->realm));
    else
        nt_buf_printf(out, "the interface changed: %s is %s", trait->what,
                      c->excuse_is_new ? "new" : "gone or rewritten");
}
