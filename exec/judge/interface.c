/* Decides whether two shaders meet the outside in the same way.
 *
 * If they do not, equal results still count, but a difference proves nothing: the world gives
 * `ssbo.items[3]` and byte 48 of that buffer values of their own, for no dump tells that they are
 * one. A driver also knows things that no dump shows, such as what the next stage reads, so between
 * its dumps something that is gone is as much a change as something that is new. */
#include "exec/judge/judge.h"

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
    bool recounted = other && trait->counted && trait->count != other->count;
    if (trait->kind == NT_TRAIT_SAMPLING && (!other || recounted))
        c->world.ignores_lod = true;
    if (trait->kind == NT_TRAIT_POINTER || (side && !other && excuses_when_new(c, trait)))
        excuse_by(c, trait, true);
    if (!side && c->options.from_driver && (!other || recounted) && excuses_when_gone(trait))
        excuse_by(c, trait, false);
    if (side && !other && trait->kind == NT_TRAIT_NAMING)
        c->world.renamed |= 1U << trait->realm;
}

void nt_match_interfaces(nt_checker *c) {
    for (unsigned side = 2; side--;) {
        nt_foreach_item(trait, &c->programs[side].traits)
            match_trait(c, side, *trait);
    }
    c->machines[0].keeps_company = c->machines[1].keeps_company =
        c->programs[0].crosses_lanes || c->programs[1].crosses_lanes;
}

void nt_describe_excuse(const nt_checker *c, nt_buf *out) {
    const nt_trait *trait = c->excuse;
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
