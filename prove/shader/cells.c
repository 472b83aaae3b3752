/* What only this invocation can reach is kept in cells, one for each component: registers, local
 * variables, and the outputs of the stages that write each once for the invocation. An index that
 * is not constant selects among all the cells that it may name. */
#include "prove/shader/symbolic.h"

enum { MAX_TARGETS = 1024, FORM_VARIABLES = 1, FORM_SLOTS = 2 };

uint32_t nt_cell_for(nt_walk *w, nt_state_cell model) {
    void **slot = nt_map_slot(&w->terms->arena, &w->cell_by_key, model.key);
    if (!*slot) {
        nt_push(&w->terms->arena, &w->cells, model);
        *slot = (void *)(uintptr_t)w->cells.count;
    }
    uint32_t cell = (uint32_t)(uintptr_t)*slot - 1;
    if (w->cells.items[cell].first.bits->size == model.first.bits->size)
        return cell;
    nt_walk_refuse(w, "a place that is accessed at two sizes");
    model.key = nt_mix(model.key + 1);
    return nt_cell_for(w, model);
}

nt_symbol nt_path_get(const nt_walk *w, const nt_path *path, uint32_t cell) {
    bool is_set = cell < path->cells.count && path->cells.items[cell].bits;
    return is_set ? path->cells.items[cell] : w->cells.items[cell].first;
}

void nt_path_set(nt_walk *w, nt_path *path, uint32_t cell, nt_symbol value) {
    while (path->cells.count <= cell)
        nt_push(&w->terms->arena, &path->cells, (nt_symbol){0});
    path->cells.items[cell] = value;
}

/* ---- Pointers */

static bool has_output_cells(const nt_shader *shader) {
    unsigned stage = shader->info.stage;
    return stage != NT_STAGE_GEOMETRY && stage != NT_STAGE_TESS_CTRL && stage != NT_STAGE_MESH;
}

/* A variable that the outside sees is the same one in both shaders only if all of it is. */
static uint64_t key_of_variable(const nt_walk *w, const nt_var *var) {
    if (var->mode & (NT_MODE_function_temp | NT_MODE_shader_temp))
        return nt_hash_combine(var->fn ? w->frame->key : 0, (uintptr_t)var);
    const char *texts[] = {var->name, var->type->name, var->format, var->place, var->init};
    uint64_t key =
        nt_hash_combine((uint64_t)var->mode << 32 | var->access,
                        (uint32_t)var->qualifiers << 16 | var->interp << 8 | var->precision);
    for (unsigned i = 0; i < NT_COUNT(texts); i++)
        key = nt_hash_combine(key, nt_hash_text(texts[i]));
    return key;
}

static nt_term_node link_of(nt_walk *w, const nt_instr *instr) {
    const nt_deref *deref = nt_as_deref(instr);
    nt_term_node link = {.kind = NT_TERM_APPLY, .size = instr->bit_size};
    link.key =
        nt_hash_combine(nt_hash_text(deref->type->name), (uint64_t)deref->modes << 32 | instr->op);
    if (instr->op == NT_OP_deref_var) {
        uint32_t mode = deref->var->mode;
        link.role = NT_ROLE_VARIABLE;
        link.about = deref->var;
        link.key = key_of_variable(w, deref->var);
        link.holds_local = mode & (NT_MODE_function_temp | NT_MODE_shader_temp) ||
                           (mode == NT_MODE_shader_out && has_output_cells(w->shader));
    } else if (instr->op == NT_OP_deref_struct) {
        link.role = NT_ROLE_MEMBER;
        link.about = deref->type;
        link.key = nt_hash_combine(link.key, nt_hash_text(deref->member));
    } else if (instr->op == NT_OP_deref_array && nt_is_deref(nt_src(instr, 0))) {
        const nt_type *array = nt_as_deref(nt_src(instr, 0))->type;
        link.role = NT_ROLE_ELEMENT;
        link.about = array;
        link.key =
            nt_hash_combine(link.key, nt_hash_text(array->name) + (instr->flags & NT_IN_BOUNDS));
    } else {
        link.key = nt_hash_combine(nt_hash_combine(link.key, deref->ptr_stride),
                                   (uint64_t)deref->align_mul << 32 | deref->align_offset);
    }
    return link;
}

/* The type that a pointer into a variable has, or NULL if it is not known. */
static const nt_type *pointee(nt_term pointer) {
    if (pointer->role == NT_ROLE_VARIABLE)
        return ((const nt_var *)pointer->about)->type;
    return pointer->role == NT_ROLE_ELEMENT  ? ((const nt_type *)pointer->about)->element
           : pointer->role == NT_ROLE_MEMBER ? pointer->about
                                             : NULL;
}

void nt_walk_deref(nt_walk *w, nt_symbol *result) {
    nt_terms *t = w->terms;
    const nt_instr *instr = w->instr;
    nt_term args[2 * NT_MAX_COMPONENTS];
    nt_term_node link = link_of(w, instr);
    link.args = args;
    result[0] = nt_symbol_of(t, NULL);
    nt_foreach_operand(use, instr) {
        /* A deref's first component stands for all of it. */
        for (unsigned c = 0; c < (nt_is_deref(use->def) ? 1 : use->def->num_components); c++) {
            nt_symbol part = nt_walk_value(w, use->def)[c];
            args[link.count++] = part.bits;
            result[0].tainted = nt_term_or(t, result[0].tainted, part.tainted);
        }
    }
    /* A callee casts its parameter back to what it was. */
    const nt_type *old =
        instr->op == NT_OP_deref_cast && args[0]->holds_local ? pointee(args[0]) : NULL;
    bool is_same = old && !strcmp(old->name, nt_as_deref(instr)->type->name);
    result[0].bits = is_same ? args[0] : nt_term_make(t, link);
    for (unsigned c = 1; c < instr->num_components; c++)
        result[c] = nt_symbol_apply(t, nt_hash_text("pointer") + c, instr->bit_size, result, 1);
}

/* ---- The cells that an access may reach */

typedef struct target {
    uint64_t key;
    uint64_t scalar; /* its place among the variable's scalars, if it is in no struct */
    const nt_var *var;
    nt_term condition;
} target;

typedef NT_VEC(target) targets;

static targets elements_of(nt_walk *w, targets arrays, nt_term index, uint64_t length,
                           uint64_t scalars) {
    nt_terms *t = w->terms;
    targets found = {0};
    bool is_constant = index->kind == NT_TERM_CONSTANT;
    if (!is_constant && length * arrays.count > MAX_TARGETS)
        nt_walk_refuse(w, "a large array with an index that is not constant");
    length = NT_MIN(length - 1, nt_bit_mask(index->size)) + 1;
    uint64_t first = is_constant ? index->key : 0, end = is_constant ? first + 1 : length;
    nt_foreach_item(array, &arrays) {
        for (uint64_t i = first; i < NT_MIN(end, length) && !w->refusal; i++) {
            nt_term matches = nt_term_equal(t, index, nt_term_constant(t, i, index->size));
            nt_push(&t->arena, &found,
                    (target){.key = nt_hash_combine(array->key, i),
                             .scalar = array->scalar + i * scalars,
                             .var = array->var,
                             .condition = nt_term_and(t, array->condition, matches)});
        }
    }
    w->work += found.count;
    return found;
}

static targets one_target(nt_walk *w, uint64_t key, const nt_var *var) {
    targets one = {0};
    nt_push(&w->terms->arena, &one,
            (target){.key = key, .var = var, .condition = nt_term_truth(w->terms, true)});
    return one;
}

static uint64_t length_of(const nt_type *type) {
    return type->cls == NT_CLASS_VECTOR ? type->components : type->length;
}

static targets resolve(nt_walk *w, nt_term pointer) {
    if (pointer->role == NT_ROLE_VARIABLE)
        return one_target(w, pointer->key, pointer->about);
    const nt_type *array = pointer->role == NT_ROLE_ELEMENT ? pointer->about : NULL;
    if (pointer->role != NT_ROLE_MEMBER && !(array && array->element && length_of(array))) {
        nt_walk_refuse(w, "a cast or a choice of pointers to local variables");
        return (targets){0};
    }
    targets outer = resolve(w, pointer->args[0]);
    if (array)
        return elements_of(w, outer, pointer->args[1], length_of(array),
                           nt_type_scalars(array->element));
    nt_foreach_item(each, &outer)
        each->key = nt_hash_combine(each->key, pointer->key);
    return outer;
}

/* An output starts with unknown bits, which a read may see, and which BEFORE and AFTER must both
 * leave alone or both replace. */
static nt_state_cell output_cell(nt_terms *t, uint64_t key, unsigned size) {
    return (nt_state_cell){.key = key,
                           .first = nt_symbol_of(t, nt_term_apply(t, key, size, NULL, 0)),
                           .is_output = true};
}

static nt_symbol initial_value(nt_walk *w, const nt_var *var, uint64_t scalar, unsigned size) {
    uint64_t count = nt_type_scalars(var->type);
    uint64_t *scalars = nt_raw_array(&w->terms->arena, uint64_t, NT_MIN(count, 16 * MAX_TARGETS));
    w->work += count;
    if (count > 16 * MAX_TARGETS || scalar >= count ||
        nt_var_read_init(var, scalars) != NT_INIT_OK) {
        nt_walk_refuse(w, "an initialiser that is large, or is not printed in full");
        return nt_symbol_undefined(w->terms, size);
    }
    return nt_symbol_of(w->terms, nt_term_constant(w->terms, scalars[scalar], size));
}

/* A scalar has the key of its target; a component, that of an element of its vector. */
static uint32_t cell_at(nt_walk *w, const target *at, const nt_instr *shape, unsigned c) {
    uint64_t key = shape->num_components > 1 || !at->var ? nt_hash_combine(at->key, c) : at->key;
    nt_state_cell cell = {key, nt_symbol_undefined(w->terms, shape->bit_size)};
    if (at->var && at->var->mode == NT_MODE_shader_out) {
        cell = output_cell(w->terms, key, shape->bit_size);
        w->output_forms |= FORM_VARIABLES;
        if (at->var->init)
            nt_walk_refuse(w, "an output with an initialiser");
    } else if (at->var && at->var->init && !nt_map_get(&w->cell_by_key, key)) {
        cell.first = initial_value(w, at->var, at->scalar + c, shape->bit_size);
    }
    return nt_cell_for(w, cell);
}

static uint32_t mask_of(const nt_instr *store) {
    const nt_index *mask = nt_find_index(store, NT_IDX_write_mask);
    return mask ? (uint32_t)mask->value : UINT32_MAX;
}

/* A load if `stored` is NULL. Past the end of an array, a load is undefined. */
static void access(nt_walk *w, targets all, nt_term tainted, const nt_instr *stored,
                   nt_symbol *result) {
    nt_terms *t = w->terms;
    const nt_instr *shape = stored ? stored : w->instr;
    nt_term missed = w->path.guard;
    for (unsigned c = 0; !stored && c < shape->num_components; c++)
        result[c] = nt_symbol_undefined(t, shape->bit_size);
    nt_foreach_item(at, &all) {
        nt_symbol hits = {.bits = at->condition, .tainted = tainted};
        missed = nt_term_without(t, missed, at->condition);
        for (unsigned c = 0; c < shape->num_components; c++) {
            uint32_t cell = cell_at(w, at, shape, c);
            nt_symbol old = nt_path_get(w, &w->path, cell);
            if (!stored)
                result[c] = nt_symbol_select(t, hits, old, result[c]);
            else if (mask_of(w->instr) >> c & 1)
                nt_path_set(w, &w->path, cell,
                            nt_symbol_select(t, hits, nt_walk_value(w, stored)[c], old));
        }
    }
    if (stored)
        w->out_of_bounds = nt_term_or(t, w->out_of_bounds, missed);
}

static void access_register(nt_walk *w, nt_symbol *result) {
    const nt_instr *instr = w->instr, *stored = nt_has_def(instr) ? NULL : nt_src(instr, 0);
    unsigned handle = stored != NULL;
    const nt_instr *decl = nt_src(instr, handle);
    if (decl->op != NT_INTR_decl_reg || nt_index_value(instr, NT_IDX_legacy_fabs) ||
        nt_index_value(instr, NT_IDX_legacy_fneg) || nt_index_value(instr, NT_IDX_legacy_fsat)) {
        nt_walk_refuse(w, "a register with modifiers");
        return;
    }
    nt_symbol index = instr->num_srcs > handle + 1
                          ? *nt_walk_value(w, nt_src(instr, handle + 1))
                          : nt_symbol_of(w->terms, nt_term_constant(w->terms, 0, 32));
    index.bits = nt_term_offset(w->terms, index.bits, (uint64_t)nt_index_value(instr, NT_IDX_base));
    uint64_t length = NT_MAX((uint32_t)nt_index_value(decl, NT_IDX_num_array_elems), 1);
    targets whole = one_target(w, nt_hash_combine(~w->frame->key, decl->id), NULL);
    access(w, elements_of(w, whole, index.bits, length, 0), index.tainted, stored, result);
}

/* The key is the very word of the slot, so that two spellings of it are one cell. All else that the
 * store says goes into a cell of its own, to be compared like a value. */
static void store_slot(nt_walk *w) {
    nt_terms *t = w->terms;
    const nt_instr *instr = w->instr, *value = nt_src(instr, 0);
    const nt_index *io = nt_find_index(instr, NT_IDX_io_semantics);
    nt_term offset = nt_walk_value(w, nt_src(instr, 1))->bits;
    unsigned flags = io ? nt_io_flags(io->value) : 0;
    bool has_location = io && nt_io_location(io->value) != NT_IO_UNKNOWN_LOCATION;
    if (offset->kind != NT_TERM_CONSTANT || value->bit_size == 64) {
        nt_walk_refuse(w, "an output of 64 bits, or with an offset that is not constant");
        return;
    }
    uint64_t slot =
        offset->key + (has_location ? nt_io_location(io->value)
                                    : 256 + (uint32_t)nt_index_value(instr, NT_IDX_base));
    uint64_t half =
        nt_hash_combine(nt_hash_text("slot"), flags & (NT_IO_dualsrc | NT_IO_high_16bits));
    uint64_t rest = nt_hash_indices(instr, NT_IDX_write_mask, NT_IDX_component);
    for (unsigned c = 0; c < value->num_components; c++) {
        uint64_t key =
            nt_hash_combine(half, 4 * slot + c + (uint32_t)nt_index_value(instr, NT_IDX_component));
        if (!(mask_of(instr) >> c & 1))
            continue;
        nt_path_set(w, &w->path, nt_cell_for(w, output_cell(t, key, value->bit_size)),
                    nt_walk_value(w, value)[c]);
        nt_path_set(w, &w->path, nt_cell_for(w, output_cell(t, ~key, 64)),
                    nt_symbol_of(t, nt_term_constant(t, rest, 64)));
    }
    w->output_forms |= FORM_SLOTS;
}

static bool access_variable(nt_walk *w, nt_symbol *result) {
    nt_symbol pointer = *nt_walk_value(w, nt_src(w->instr, 0));
    if (!pointer.bits->holds_local)
        return false;
    const nt_instr *stored = nt_has_def(w->instr) ? NULL : nt_src(w->instr, 1);
    const nt_type *type = pointee(pointer.bits);
    if (!type || type->cls != NT_CLASS_VECTOR ||
        nt_index_value(w->instr, NT_IDX_access) & NT_ACCESS_volatile)
        nt_walk_refuse(w, "a local variable that is volatile, or is not of a plain type");
    else
        access(w, resolve(w, pointer.bits), pointer.tainted, stored, result);
    return true;
}

bool nt_walk_cell_access(nt_walk *w, nt_symbol *result) {
    switch (w->instr->op) {
    case NT_INTR_decl_reg: *result = nt_symbol_undefined(w->terms, w->instr->bit_size); break;
    case NT_INTR_load_reg:
    case NT_INTR_load_reg_indirect:
    case NT_INTR_store_reg:
    case NT_INTR_store_reg_indirect: access_register(w, result); break;
    case NT_INTR_load_deref:
    case NT_INTR_store_deref:
        if (!access_variable(w, result))
            return false;
        break;
    case NT_INTR_store_output:
        if (!has_output_cells(w->shader))
            return false;
        store_slot(w);
        break;
    default: {
        const char *name = nt_info(w->instr)->name;
        if (has_output_cells(w->shader) && (strstr(name, "output") || strstr(name, "emit_")))
            nt_walk_refuse(w, "an operation that sees the outputs before the end");
        return false;
    }
    }
    if (w->output_forms == (FORM_VARIABLES | FORM_SLOTS))
        nt_walk_refuse(w, "outputs that are both variables and slots");
    return true;
}
