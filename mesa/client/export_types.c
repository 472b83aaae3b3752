/* Types, rebuilt from their names and from how the derefs use them.
 *
 * A struct gets the members that some deref names, in the order in which they are met. Mesa prints
 * `T` and `T#3` for one struct with two layouts: they stay two types, but share their members,
 * since a copy from one to the other needs the same on both sides. */
#include "mesa/client/wire.h"

enum {
    EXPLICIT_MODES =
        NT_MODE_ubo | NT_MODE_ssbo | NT_MODE_push_const | NT_MODE_global | NT_MODE_constant,
    /* These have a layout only from some pass on, and the text does not tell whether that has run.
     */
    LATE_MODES = NT_MODE_shared | NT_MODE_task_payload,
    TEMP_MODES = NT_MODE_function_temp | NT_MODE_shader_temp,
};

typedef struct member {
    const char *name;
    const nt_type *type;
} member;

typedef NT_VEC(member) member_list;

typedef struct usage {
    const nt_type *element; /* of an array, as its derefs show it */
    member_list members;    /* of a struct, likewise */
    uint32_t modes;
    bool is_copied;    /* as a whole, to where others can see it */
    bool is_open;      /* being written */
    uint32_t position; /* from 1, once written */
} usage;

static usage *usage_of(nt_export *e, const nt_type *type) {
    void **slot = nt_map_slot(&e->arena, &e->types, (uintptr_t)type);
    if (!*slot)
        *slot = nt_new(&e->arena, usage);
    return *slot;
}

/* What all the variants of a struct have between them. */
static usage *shared_usage(nt_export *e, const nt_type *type) {
    void **slot = nt_map_slot(&e->arena, &e->members, (uintptr_t)type->bare);
    if (!*slot)
        *slot = nt_new(&e->arena, usage);
    return *slot;
}

static const member *find_member(const member_list *list, const char *name) {
    nt_foreach_item(known, list) {
        if (known->name == name)
            return known;
    }
    return NULL;
}

static const nt_type *element_of(nt_export *e, const nt_type *array) {
    const nt_type *shown = usage_of(e, array)->element;
    return shown ? shown : array->element;
}

static const nt_type *type_of_member(nt_export *e, const nt_type *type, const member *shared) {
    const member *own = find_member(&usage_of(e, type)->members, shared->name);
    return (own ? own : shared)->type;
}

/* ---- Learning */

static void learn_member(nt_export *e, const nt_instr *instr, const nt_type *parent) {
    const nt_deref *deref = nt_as_deref(instr);
    member found = {deref->member, deref->type};
    const member *known = find_member(&usage_of(e, parent)->members, found.name);
    if (known && known->type->bare != found.type->bare)
        nt_cannot_import(e, instr->offset, "two structs are called '%s'", parent->name);
    if (!known)
        nt_push(&e->arena, &usage_of(e, parent)->members, found);
    if (!find_member(&shared_usage(e, parent)->members, found.name))
        nt_push(&e->arena, &shared_usage(e, parent)->members, found);
}

static void learn_step(nt_export *e, const nt_instr *instr) {
    if (!nt_is_deref(instr) || !instr->num_srcs || !nt_is_deref(nt_src(instr, 0)))
        return;
    const nt_type *parent = nt_as_deref(nt_src(instr, 0))->type;
    if (instr->op == NT_OP_deref_struct)
        learn_member(e, instr, parent);
    else if (instr->op == NT_OP_deref_array || instr->op == NT_OP_deref_array_wildcard)
        usage_of(e, parent)->element = nt_as_deref(instr)->type;
}

/* Hands the modes, and being copied, down to all that a type holds. */
static void spread(nt_export *e, const nt_type *type, uint32_t modes, bool is_copied) {
    usage *use = usage_of(e, type);
    if (!(modes & ~use->modes) && is_copied <= use->is_copied)
        return;
    use->modes |= modes;
    use->is_copied |= is_copied;
    if (type->cls == NT_CLASS_ARRAY)
        spread(e, element_of(e, type), modes, is_copied);
    if (type->cls != NT_CLASS_STRUCT)
        return;
    shared_usage(e, type)->is_copied |= is_copied;
    e->guesses |= is_copied;
    nt_foreach_item(shared, &shared_usage(e, type)->members)
        spread(e, type_of_member(e, type, shared), modes, is_copied);
}

uint32_t nt_laid_out_modes(const nt_export *e) {
    return EXPLICIT_MODES | LATE_MODES | (e->lays_out_temp ? TEMP_MODES : 0);
}

static void learn_use(nt_export *e, const nt_instr *instr) {
    bool copies = instr->op == NT_INTR_copy_deref || instr->op == NT_INTR_memcpy_deref;
    if (copies && nt_is_deref(nt_src(instr, 0)) &&
        nt_as_deref(nt_src(instr, 0))->modes & ~TEMP_MODES)
        spread(e, nt_as_deref(nt_src(instr, 0))->type, 0, true);
    e->guesses |= instr->op == NT_INTR_load_constant;
    if (!nt_is_deref(instr))
        return;
    const nt_deref *deref = nt_as_deref(instr);
    spread(e, deref->type, deref->modes, false);
    bool is_placed = instr->op == NT_OP_deref_var ? !(deref->modes & EXPLICIT_MODES)
                                                  : instr->op != NT_OP_deref_cast;
    e->guesses |= is_placed && deref->modes & nt_laid_out_modes(e);
}

/* ---- Writing */

static void write_type(nt_export *e, const nt_type *type, unsigned depth);

static void put_head(nt_export *e, const char *kind, const nt_type *type) {
    nt_put_text(e->out, "type");
    nt_put_text(e->out, kind);
    uint32_t modes = e->other_layout ? nt_laid_out_modes(e) : EXPLICIT_MODES;
    nt_put_number(e->out, (usage_of(e, type)->modes & modes) != 0);
}

static void write_struct(nt_export *e, const nt_type *type, unsigned depth) {
    member_list members = {0};
    nt_foreach_item(shared, &shared_usage(e, type)->members) {
        const nt_type *member_type = type_of_member(e, type, shared);
        write_type(e, member_type, depth + 1);
        /* A struct that seems to hold itself is two of one name, of which this is the inner. */
        if (usage_of(e, member_type)->position)
            nt_push(&e->arena, &members, (member){shared->name, member_type});
    }
    /* A copy also moves the members that no deref names. The other layout has one of those. */
    if (e->other_layout && shared_usage(e, type)->is_copied) {
        member unseen = {"(unseen)", nt_vector_type(e->shader, NT_TYPE_uint32, 1)};
        write_type(e, unseen.type, depth + 1);
        nt_push(&e->arena, &members, unseen);
    }
    put_head(e, "struct", type);
    nt_put_text(e->out, type->bare->name);
    nt_put_number(e->out, members.count);
    nt_foreach_item(one, &members) {
        nt_put_text(e->out, one->name);
        nt_put_type(e, one->type);
    }
}

/* After all that it is made of. One that leads back to itself is left without a position. */
static void write_type(nt_export *e, const nt_type *type, unsigned depth) {
    usage *use = usage_of(e, type);
    if (use->position || use->is_open)
        return;
    if (depth > NT_MAX_NESTING) {
        nt_cannot_import(e, NT_NO_OFFSET, "its types nest more than %d deep", NT_MAX_NESTING);
        return;
    }
    use->is_open = true;
    bool is_whole = true;
    if (type->cls == NT_CLASS_STRUCT) {
        write_struct(e, type, depth);
    } else if (type->cls == NT_CLASS_ARRAY) {
        write_type(e, element_of(e, type), depth + 1);
        if ((is_whole = usage_of(e, element_of(e, type))->position)) {
            put_head(e, "array", type);
            nt_put_type(e, element_of(e, type));
            nt_put_number(e->out, type->length);
        }
    } else {
        nt_put_text(e->out, "type");
        nt_put_text(e->out, type->bare->name);
        nt_put_text(e->out, type->name + strlen(type->bare->name));
    }
    use->is_open = false;
    use->position = is_whole ? ++e->num_types : 0;
}

void nt_put_type(nt_export *e, const nt_type *type) {
    uint32_t position = usage_of(e, type)->position;
    if (!position)
        nt_cannot_import(e, NT_NO_OFFSET, "the type '%s' holds itself", type->name);
    nt_put_number(e->out, position - 1);
}

static void write_cast_type(nt_export *e, const nt_instr *instr) {
    if (instr->op == NT_OP_deref_cast)
        write_type(e, nt_as_deref(instr)->type, 0);
}

static void visit_instrs(nt_export *e, void (*visit)(nt_export *, const nt_instr *)) {
    nt_foreach_body(fn, e->shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block)
                visit(e, instr);
        }
    }
}

void nt_export_types(nt_export *e) {
    visit_instrs(e, learn_step);
    visit_instrs(e, learn_use);
    nt_foreach_var(var, e->shader)
        spread(e, var->type, var->mode, false);
    nt_foreach_var(var, e->shader)
        write_type(e, var->type, 0);
    nt_foreach_body(fn, e->shader) {
        nt_foreach_var(var, fn)
            write_type(e, var->type, 0);
    }
    visit_instrs(e, write_cast_type);
}
