/* Finds where two shaders meet the outside in different ways, and so what may excuse a difference.
 *
 * The environment gives `ssbo.items[3]` and byte 48 of that buffer values of their own, for no dump
 * tells that they are one; machine/bridge.h has the second attempt. So whatever is new in the
 * second shader excuses the effects that it reaches. What is gone excuses nothing, for to delete
 * live code is a fault, unless it was never modelled, or a driver may have known its value. */
#include "check/bridge/pair.h"
#include "check/checker.h"
#include "ir/query.h"

/* A lowering may move memory from any of these memory spaces to any other. */
enum {
    BUFFERS = 1 << NT_SPACE_UBO | 1 << NT_SPACE_SSBO | 1 << NT_SPACE_PUSH | 1 << NT_SPACE_UNIFORM |
              1 << NT_SPACE_CONSTANT | 1 << NT_SPACE_GLOBAL | 1 << NT_SPACE_MEMORY,
};

static const nt_interface_use *counterpart(const nt_program *other, const nt_interface_use *use) {
    return nt_map_get(&other->interface_use_by_key, use->key);
}

static bool is_live(const nt_checker *c, unsigned side, const nt_interface_use *use) {
    for (uint32_t i = 0; use && i < use->instrs.count; i++) {
        if (nt_is_live(&c->graphs[side], use->instrs.items[i]))
            return true;
    }
    return false;
}

static bool has_kind(const nt_program *program, nt_interface_use_kind kind) {
    nt_foreach_item(use, &program->interface_uses) {
        if ((*use)->kind == kind)
            return true;
    }
    return false;
}

static void excuse_instr(nt_checker *c, unsigned side, const nt_instr *instr) {
    *nt_map_slot(&c->env.arena, &c->excused[side].sources, nt_live_key(instr)) = c;
}

static void excuse(nt_checker *c, unsigned side, const nt_interface_use *use) {
    if (!is_live(c, side, use))
        return;
    nt_foreach_item(instr, &use->instrs)
        excuse_instr(c, side, *instr);
    if (!c->interface_change) {
        c->interface_change = use;
        c->interface_change_is_new = side == NT_AFTER;
    }
}

static bool is_io(unsigned space) {
    return space == NT_SPACE_INPUT || space == NT_SPACE_OUTPUT;
}

/* The machine interpolates by them, so another one gives another value. But it does not know which
 * offsets and samples are the pixel's own, so those that take an operand may be rewritten. */
static bool is_barycentric(const nt_checker *c, const nt_interface_use *use) {
    return !c->options.from_driver && c->env.interpolates && strstr(use->what, "barycentric");
}

/* The machine runs a wider subgroup than it has as if only its lower lanes were launched. That
 * shows in the numbers of subgroups and in what reaches upward, but not in what counts from below.
 */
static bool needs_more_lanes(const nt_checker *c, unsigned side, const nt_interface_use *use) {
    bool counts_from_below = strstr(use->what, "ballot") || strstr(use->what, "_invocation") ||
                             strstr(use->what, "lt_mask") || strstr(use->what, "le_mask");
    return c->programs[side].shader->info.api_subgroup_size > NT_MAX_LANES && !counts_from_below;
}

static void match_new(nt_checker *c, const nt_interface_use *use, const nt_interface_use *old) {
    bool is_new = !is_live(c, NT_BEFORE, old), matters = is_new;
    bool has_more = c->options.from_driver && old && use->instrs.count > old->instrs.count;
    switch ((nt_interface_use_kind)use->kind) {
    case NT_INTERFACE_SLOT:
        /* Another slot is a fault of a pass, unless slots have only now been assigned. */
        matters = !old && !has_kind(&c->programs[NT_BEFORE], NT_INTERFACE_SLOT);
        break;
    case NT_INTERFACE_NAMING:
        /* A variable and an intrinsic reach the same slot. */
        matters = !old && (!is_io(use->space) || strcmp(use->what, "slots") != 0);
        c->env.renamed |= (uint32_t)!old << use->space;
        c->bridge.spaces |= !old && BUFFERS >> use->space & 1 ? BUFFERS : 0;
        break;
    case NT_INTERFACE_SUBGROUP: matters = is_new && needs_more_lanes(c, NT_AFTER, use); break;
    case NT_INTERFACE_SIZE: matters |= has_more; break;
    case NT_INTERFACE_POINTER: matters = true; break;
    case NT_INTERFACE_FIXED: matters = false; break;
    case NT_INTERFACE_SYSVAL:
    case NT_INTERFACE_OPAQUE: matters &= !is_barycentric(c, use); /* fall through */
    case NT_INTERFACE_OPERATION: matters |= use->counted && has_more; break;
    case NT_INTERFACE_BLOCK: break;
    }
    if (matters)
        excuse(c, NT_AFTER, use);
}

/* Whether it is an effect that leaves a value behind, which no driver would know to be needless. */
static bool is_store(const nt_interface_use *use) {
    return strstr(use->what, "store") || strstr(use->what, "export") || strstr(use->what, "atomic");
}

/* Whether the header gives the value, so that the machine knows all that the driver does. */
static bool header_fixes(const nt_checker *c, const nt_interface_use *use) {
    const nt_shader_info *info = &c->programs[NT_AFTER].shader->info;
    if (!strcmp(use->what, "load_workgroup_size"))
        return info->has_workgroup_size;
    return !strcmp(use->what, "load_subgroup_size") && info->api_subgroup_size == c->sizes;
}

static void match_gone(nt_checker *c, const nt_interface_use *use, const nt_interface_use *kept) {
    bool from_driver = c->options.from_driver, matters = false;
    /* A lowering may leave the old instruction behind, dead, but then it has added another. */
    bool is_gone = !kept || (!is_live(c, NT_AFTER, kept) && c->excused[NT_AFTER].sources.count);
    bool has_fewer = kept && kept->instrs.count < use->instrs.count;
    switch ((nt_interface_use_kind)use->kind) {
    case NT_INTERFACE_OPAQUE:
        if (use->instrs.count && nt_has_def(use->instrs.items[0]) && !is_store(use))
            matters = (is_gone || (from_driver && use->counted && has_fewer)) &&
                      (!is_barycentric(c, use) || strstr(use->what, "_at_"));
        else
            matters = from_driver && (is_gone || has_fewer) && !is_store(use);
        break;
    case NT_INTERFACE_SYSVAL: matters = from_driver && is_gone; break;
    case NT_INTERFACE_FIXED: matters = from_driver && is_gone && !header_fixes(c, use); break;
    case NT_INTERFACE_OPERATION:
        matters = from_driver && use->counted && (!kept || has_fewer);
        break;
    case NT_INTERFACE_NAMING:
        /* Mesa does not print constant data, so a load from it may be folded unseen. */
        matters = use->space == NT_SPACE_CONSTANT && (!kept || has_fewer);
        break;
    case NT_INTERFACE_BLOCK:
        matters = !kept;
        c->bridge.spaces |= (uint32_t)!kept << use->space;
        break;
    case NT_INTERFACE_SUBGROUP: matters = is_gone && needs_more_lanes(c, NT_BEFORE, use); break;
    case NT_INTERFACE_POINTER: matters = true; break;
    case NT_INTERFACE_SLOT:
    case NT_INTERFACE_SIZE: break;
    }
    if (matters)
        excuse(c, NT_BEFORE, use);
}

/* A way to reach buffers that `side` takes more often than the other; or NULL. */
static const nt_interface_use *used_more(const nt_checker *c, unsigned side, bool only_there) {
    nt_foreach_item(each, &c->programs[side].interface_uses) {
        const nt_interface_use *use = *each, *other = counterpart(&c->programs[!side], use);
        if (use->kind == NT_INTERFACE_NAMING && BUFFERS >> use->space & 1 &&
            (!other || (!only_there && use->instrs.count > other->instrs.count)))
            return use;
    }
    return NULL;
}

/* Accesses may have been lowered to a form that the shader had already. */
static void match_moved(nt_checker *c) {
    if (!used_more(c, NT_BEFORE, !c->options.from_driver) || !used_more(c, NT_AFTER, false))
        return;
    c->bridge.spaces |= BUFFERS;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_item(each, &c->programs[side].interface_uses) {
            const nt_interface_use *use = *each, *other = counterpart(&c->programs[!side], use);
            if (use->kind == NT_INTERFACE_NAMING && BUFFERS >> use->space & 1 &&
                (!other || use->instrs.count > other->instrs.count))
                excuse(c, side, use);
        }
    }
}

/* 0 if it declares no input or output. */
static uint64_t hash_of_variables(const nt_shader *shader) {
    uint64_t hash = 0;
    nt_foreach_var(var, shader) {
        if (var->mode & (NT_MODE_shader_in | NT_MODE_shader_out))
            hash += nt_hash_combine(var->mode + nt_hash_text(var->type->name),
                                    4 * (uint64_t)var->location + var->component);
    }
    return hash;
}

/* Passes that lower inputs and outputs, or undo that, take all their variables away or bring all
 * back, which is no linking. */
static bool shows_linking(const nt_shader *before, const nt_shader *after) {
    uint64_t old = hash_of_variables(before), new = hash_of_variables(after);
    return (old && new &&old != new) || nt_header_shows_linking(before, after, false) ||
           nt_header_shows_linking(before, after, true);
}

/* Linking moves, packs and drops slots, and takes uniforms and arithmetic from stage to stage. So
 * it excuses the reads and the outputs that have changed. */
static void match_linked(nt_checker *c) {
    static const nt_interface_use linked = {.what = "an input or output",
                                            .kind = NT_INTERFACE_SLOT};
    c->is_linked = c->options.linked ||
                   (c->options.from_driver &&
                    shows_linking(c->programs[NT_BEFORE].shader, c->programs[NT_AFTER].shader));
    for (unsigned side = NT_BEFORE; c->is_linked && side <= NT_AFTER; side++) {
        nt_foreach_item(node, &c->graphs[side].nodes) {
            const nt_instr *instr = node->instr;
            if (!node->live || node->matched || !instr || node->is_private ||
                node->kind == NT_NODE_STORED)
                continue;
            bool is_slot =
                instr->op == NT_OP_deref_var
                    ? nt_as_deref(instr)->modes & (NT_MODE_shader_in | NT_MODE_shader_out)
                    : nt_stores_output(instr);
            bool is_read =
                instr->kind == NT_KIND_INTRINSIC && nt_has_def(instr) && nt_can_reorder(instr);
            if (!node->changed || !(is_slot || is_read))
                continue;
            excuse_instr(c, side, instr);
            c->interface_change = c->interface_change ? c->interface_change : &linked;
        }
    }
}

void nt_match_interfaces(nt_checker *c) {
    for (unsigned side = 2; side--;) {
        nt_foreach_item(use, &c->programs[side].interface_uses) {
            const nt_interface_use *other = counterpart(&c->programs[!side], *use);
            c->uses_subgroups |= (*use)->kind == NT_INTERFACE_SUBGROUP;
            c->rewrites_subgroups |= (*use)->kind == NT_INTERFACE_SUBGROUP && !other;
            (side == NT_AFTER ? match_new : match_gone)(c, *use, other);
        }
    }
    match_moved(c);
    match_linked(c);
    c->may_alias &= !c->env.renamed && !c->interface_change;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        nt_spread_excuses(c, side);
}

void nt_describe_interface_change(const nt_checker *c, nt_buf *out) {
    const nt_interface_use *use = c->interface_change;
    if (c->bridge.misplaced) {
        nt_buf_puts(out, c->bridge.contradicts
                             ? "the new offset of "
                             : "the layout is not printed, and the new place of ");
        nt_spell_address(&c->env, c->programs[NT_BEFORE].shader->info.stage, c->bridge.culprit,
                         out);
        nt_buf_puts(out, c->bridge.contradicts ? " contradicts the declarations"
                                               : " fits none of the usual ones");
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
