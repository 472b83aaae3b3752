/* Follows each deref of a private variable down through its users. */
#include "passes/ssa/places.h"

enum { MAX_INITIAL_SCALARS = 1 << 20 };

typedef struct visit {
    const nt_instr *deref;
    bool exact; /* it names its place, not some part of it */
} visit;

typedef struct finder {
    nt_arena *arena;
    nt_places places;
    nt_map roots, parts;
    NT_VEC(visit) work;
} finder;

const char *nt_why_pinned(const nt_place *place) {
    while (!place->pinned && place->parent)
        place = place->parent;
    return place->pinned;
}

static void escape(const nt_place *place, const char *why) {
    place->root->escapes = true;
    place->root->pinned = why;
}

static nt_place *new_place(finder *f, nt_place model) {
    nt_place *place = nt_raw_array(f->arena, nt_place, 1);
    *place = model;
    place->id = f->places.count++;
    return place;
}

static nt_place *root_of(finder *f, nt_var *var) {
    nt_place **root = (nt_place **)nt_map_slot(f->arena, &f->roots, var->id);
    if (!*root) {
        *root = new_place(f, (nt_place){.var = var, .type = var->type});
        (*root)->root = *root;
        if (var->init && (nt_type_scalars(var->type) > MAX_INITIAL_SCALARS ||
                          nt_var_read_init(var, NULL) != NT_INIT_OK))
            escape(*root, "its initialiser is opaque or too large");
    }
    return *root;
}

/* `key` is an index, or the hash of a member's name. */
static nt_place *part_of(finder *f, nt_place *whole, uint64_t key, const nt_type *type) {
    nt_place **part = (nt_place **)nt_map_slot(f->arena, &f->parts, nt_mix(key) + whole->id);
    if (!*part) {
        bool outside = whole->type->cls != NT_CLASS_STRUCT && key >= whole->type->length;
        uint64_t first = whole->first_scalar + key * nt_type_scalars(type);
        *part = new_place(f, (nt_place){.parent = whole,
                                        .root = whole->root,
                                        .var = whole->var,
                                        .type = type,
                                        .first_scalar = first,
                                        .out_of_bounds = whole->out_of_bounds || outside});
    }
    if ((*part)->type->bare != type->bare)
        escape(whole, "one member has two types");
    return *part;
}

static void queue(finder *f, const nt_instr *deref, nt_place *place, bool exact) {
    f->places.of[deref->id] = place;
    nt_push(f->arena, &f->work, (visit){deref, exact});
}

static void step_down(finder *f, const nt_instr *step, nt_place *place, bool exact) {
    const nt_deref *deref = nt_as_deref(step);
    if (!exact || step->op == NT_OP_deref_array_wildcard || nt_is_component_deref(step)) {
        /* Under a wildcard, the loads and stores that a copy becomes are what pins. */
        exact = false;
    } else if (step->op == NT_OP_deref_struct) {
        if (!deref->member[0])
            escape(place, "its members have no names");
        place = part_of(f, place, nt_hash_bytes(deref->member, strlen(deref->member)), deref->type);
    } else if (nt_is_const(nt_src(step, 1))) {
        place = part_of(f, place, nt_const_values(nt_src(step, 1))[0], deref->type);
    } else {
        place->pinned = "an index is not constant";
        exact = false;
    }
    queue(f, step, place, exact);
}

static bool is_volatile(const nt_instr *access) {
    return (nt_index_value(access, NT_IDX_access) | nt_index_value(access, NT_IDX_src_access) |
            nt_index_value(access, NT_IDX_dst_access)) &
           NT_ACCESS_volatile;
}

static bool is_plain_access(const nt_use *use) {
    const nt_instr *user = use->user;
    if (user->op == NT_INTR_copy_deref)
        return !is_volatile(user);
    if ((user->op != NT_INTR_load_deref && user->op != NT_INTR_store_deref) || use != user->srcs)
        return false;
    const nt_type *type = nt_as_deref(use->def)->type;
    const nt_instr *value = nt_has_def(user) ? user : nt_src(user, 1);
    return type->cls == NT_CLASS_VECTOR && value->bit_size == nt_type_size(type->scalar) &&
           !is_volatile(user);
}

static bool is_step(const nt_use *use) {
    nt_op op = use->user->op;
    return use == use->user->srcs && (op == NT_OP_deref_array || op == NT_OP_deref_struct ||
                                      op == NT_OP_deref_array_wildcard);
}

static void follow(finder *f, const nt_instr *root) {
    queue(f, root, root_of(f, nt_as_deref(root)->var), true);
    while (f->work.count) {
        visit at = nt_pop(&f->work);
        nt_place *place = f->places.of[at.deref->id];
        nt_foreach_use(use, at.deref) {
            if (is_step(use))
                step_down(f, use->user, place, at.exact);
            else if (!is_plain_access(use))
                escape(place, "it is used by more than plain loads, stores and copies");
        }
    }
}

nt_places nt_find_places(nt_arena *arena, nt_function *fn, const bool *is_private) {
    finder f = {.arena = arena, .places.of = nt_new_array(arena, nt_place *, fn->num_ids)};
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (instr->op == NT_OP_deref_var && is_private[nt_as_deref(instr)->var->id])
                follow(&f, instr);
            else if (instr->op == NT_INTR_copy_deref)
                nt_push(arena, &f.places.copies, instr);
        }
    }
    return f.places;
}
