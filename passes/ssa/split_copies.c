/* Turns a copy_deref into a load and a store for each scalar or vector that it moves.
 *
 * The text does not list a struct's members, so we know only those that some deref names. Copying
 * just these is enough when the others can never be seen: when all the variables that are tied
 * together by copies of structs are private, and none escapes. */
#include "passes/ssa/places.h"

/* Of the derefs that one copy may become. */
enum { MAX_PARTS = 4096 };

typedef struct member {
    struct member *next;
    const nt_instr *model; /* a deref_struct that names it */
} member;

/* Of variables, by the ids of their roots: a union-find set. */
typedef struct family {
    struct family *leader; /* NULL in the leader itself */
    bool is_open;          /* members that have no name here may be seen */
} family;

typedef struct splitter {
    nt_arena *arena;
    const nt_places *places;
    family *families;
    nt_map members; /* from a struct's name to a list */
    nt_map known;   /* from a struct's name and a member's to that entry */
    nt_builder b;
    const nt_instr *copy;
} splitter;

/* ---- What is known of structs */

static uint64_t hash_text(const char *text) {
    return nt_hash_bytes(text, strlen(text));
}

static family *family_of(const splitter *s, const nt_instr *deref) {
    const nt_place *place = s->places->of[deref->id];
    family *own = place ? &s->families[place->root->id] : NULL;
    for (; own && own->leader; own = own->leader) {
        if (own->leader->leader)
            own->leader = own->leader->leader;
    }
    return own;
}

static void note_member(splitter *s, const nt_instr *step) {
    const nt_deref *deref = nt_as_deref(step);
    uint64_t owner = hash_text(nt_as_deref(nt_src(step, 0))->type->bare->name);
    member **entry = (member **)nt_map_slot(s->arena, &s->known,
                                            nt_hash_combine(owner, hash_text(deref->member)));
    if (!*entry) {
        member **list = (member **)nt_map_slot(s->arena, &s->members, owner);
        *entry = nt_new(s->arena, member);
        **entry = (member){*list, step};
        *list = *entry;
    }
    /* Older releases print different structs alike. */
    if (nt_as_deref((*entry)->model)->type->bare != deref->type->bare)
        family_of(s, step)->is_open = true;
}

static bool holds_struct(const nt_instr *deref) {
    return nt_type_without_arrays(nt_as_deref(deref)->type)->cls == NT_CLASS_STRUCT;
}

static bool is_closed(const splitter *s, const nt_instr *deref) {
    return family_of(s, deref) && !family_of(s, deref)->is_open &&
           !s->places->of[deref->id]->root->escapes;
}

static void tie(const splitter *s, const nt_instr *to, const nt_instr *from) {
    bool is_open = !is_closed(s, to) || !is_closed(s, from) ||
                   nt_as_deref(to)->type->bare != nt_as_deref(from)->type->bare;
    family *a = family_of(s, to), *b = family_of(s, from);
    if (a && b && a != b)
        b->leader = a;
    if (a || b)
        (a ? a : b)->is_open = is_open;
}

static void study_structs(splitter *s, const nt_function *fn) {
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (instr->op == NT_OP_deref_struct && s->places->of[instr->id])
                note_member(s, instr);
            else if (instr->op == NT_INTR_copy_deref && holds_struct(nt_src(instr, 0)))
                tie(s, nt_src(instr, 0), nt_src(instr, 1));
        }
    }
}

static const member *members_of(const splitter *s, const nt_type *type) {
    return nt_map_get(&s->members, hash_text(type->bare->name));
}

/* ---- Whether a copy can be split */

/* Takes the parts of `copies` such values from `*room`. False if they do not fit, or are opaque. */
static bool fits(const splitter *s, const nt_type *type, uint64_t copies, uint64_t *room) {
    if (!copies || copies > *room)
        return false;
    *room -= copies;
    if (type->cls == NT_CLASS_ARRAY || type->cls == NT_CLASS_MATRIX)
        return fits(s, type->element, copies * type->length, room);
    if (type->cls != NT_CLASS_STRUCT)
        return type->cls == NT_CLASS_VECTOR;
    for (const member *m = members_of(s, type); m; m = m->next) {
        if (!fits(s, nt_as_deref(m->model)->type, copies, room))
            return false;
    }
    return true;
}

static bool has_parent_deref(const nt_instr *deref) {
    return deref->op != NT_OP_deref_var && deref->op != NT_OP_deref_cast;
}

/* The last wildcard in the chain, or NULL. In a chain too long to rebuild, some other step. */
static nt_instr *last_wildcard(nt_instr *deref) {
    for (unsigned steps = 0; has_parent_deref(deref); deref = nt_src(deref, 0)) {
        if (deref->op == NT_OP_deref_array_wildcard || ++steps == MAX_PARTS)
            return deref;
    }
    return NULL;
}

static uint32_t wildcard_length(const nt_instr *wildcard) {
    return wildcard && wildcard->op == NT_OP_deref_array_wildcard
               ? nt_as_deref(nt_src(wildcard, 0))->type->length
               : 0;
}

/* How many values the wildcards stand for; 0 if the two sides disagree, or it is far too many. */
static uint64_t count_matches(nt_instr *to, nt_instr *from) {
    uint64_t count = 1;
    for (unsigned steps = 0; steps < MAX_PARTS && count <= MAX_PARTS; steps++) {
        to = last_wildcard(to);
        from = last_wildcard(from);
        if (!to && !from)
            return count;
        if (!wildcard_length(to) || wildcard_length(to) != wildcard_length(from))
            break;
        count *= wildcard_length(to);
        to = nt_src(to, 0);
        from = nt_src(from, 0);
    }
    return 0;
}

static bool is_free(const splitter *s, const nt_instr *deref) {
    return s->places->of[deref->id] && !nt_why_pinned(s->places->of[deref->id]);
}

static bool can_split(const splitter *s, nt_instr *to, nt_instr *from) {
    uint64_t room = MAX_PARTS;
    return (is_free(s, to) || is_free(s, from)) && (!holds_struct(to) || is_closed(s, to)) &&
           fits(s, nt_as_deref(to)->type, count_matches(to, from), &room);
}

/* ---- Splitting */

static nt_instr *element(splitter *s, nt_instr *array, uint32_t index) {
    return nt_build_deref_array(&s->b, array, nt_build_int(&s->b, index, array->bit_size));
}

/* The step `model`, taken from another parent. */
static nt_instr *step_like(splitter *s, const nt_instr *model, nt_instr *parent) {
    nt_instr *step = nt_instr_copy(s->b.fn, model);
    nt_as_deref(step)->modes = nt_as_deref(parent)->modes;
    step->bit_size = parent->bit_size;
    step->num_components = parent->num_components;
    for (unsigned i = 0; i < step->num_srcs; i++)
        nt_set_src(step, i, i ? nt_src(model, i) : parent);
    return nt_build(&s->b, step);
}

static nt_instr *with_index(splitter *s, nt_instr *deref, uint32_t index) {
    if (deref->op == NT_OP_deref_array_wildcard)
        return element(s, nt_src(deref, 0), index);
    return step_like(s, deref, with_index(s, nt_src(deref, 0), index));
}

static void copy_value(splitter *s, nt_instr *to, nt_instr *from) {
    const nt_type *type = nt_as_deref(to)->type;
    if (type->cls == NT_CLASS_VECTOR) {
        nt_instr *load = nt_build_load_deref(&s->b, from);
        nt_set_index(load, NT_IDX_access, nt_index_value(s->copy, NT_IDX_src_access));
        nt_set_index(nt_build_store_deref(&s->b, to, load), NT_IDX_access,
                     nt_index_value(s->copy, NT_IDX_dst_access));
    } else if (type->cls == NT_CLASS_STRUCT) {
        for (const member *m = members_of(s, type); m; m = m->next) {
            nt_instr *part = step_like(s, m->model, to);
            copy_value(s, part, step_like(s, m->model, from));
        }
    } else {
        for (uint32_t i = 0; i < type->length; i++) {
            nt_instr *part = element(s, to, i);
            copy_value(s, part, element(s, from, i));
        }
    }
}

static void copy_matches(splitter *s, nt_instr *to, nt_instr *from) {
    uint32_t length = wildcard_length(last_wildcard(to));
    if (!length)
        copy_value(s, to, from);
    for (uint32_t i = 0; i < length; i++) {
        nt_instr *part = with_index(s, to, i);
        copy_matches(s, part, with_index(s, from, i));
    }
}

void nt_split_copies(nt_pass_ctx *ctx, nt_function *fn, const nt_places *places) {
    splitter s = {.arena = ctx->scratch,
                  .places = places,
                  .families = nt_new_array(ctx->scratch, family, places->count)};
    study_structs(&s, fn);
    nt_foreach_item(item, &places->copies) {
        nt_instr *copy = *item, *to = nt_src(copy, 0), *from = nt_src(copy, 1);
        if (!can_split(&s, to, from) || !nt_should_rewrite(ctx, copy, "split-copy"))
            continue;
        s.b = nt_builder_before(copy);
        s.copy = copy;
        copy_matches(&s, to, from);
        nt_remove(copy);
    }
}
