/* Fits a model to one intrinsic.
 *
 * A model is written for one shape of data, but must serve all, so sizes are worked out again as it
 * is copied: operands are what the intrinsic really has, ALU results follow their operands, and an
 * intrinsic that gives the shape of the model's data gives that of the real data. */
#include "exec/models/tables.h"
#include "ir/builder.h"
#include "ir/query.h"
#include "utils/span.h"

typedef struct instance {
    nt_builder b;
    nt_instr *instr;
    const nt_instr *declared, *data; /* the model's data and the real one; NULL if there is none */
    const nt_instr *result;          /* of the model, or NULL */
    unsigned component;              /* that a scalar model is standing for */
    unsigned width;                  /* of the data that it stands for */
    nt_instr **values;               /* by the ids of the model */
} instance;

static const char *symbol_of(const nt_instr *value) {
    return nt_notes_of(value->block->fn, value)->symbol ?: "";
}

nt_index_key nt_model_index(const nt_instr *param) {
    const nt_word *word = nt_lookup(NT_NAMES_index, nt_span_of(symbol_of(param)));
    return word ? (nt_index_key)word->value : NT_IDX_unknown;
}

/* These pass from the intrinsic to those of the model that have them too. */
static bool is_inherited(const instance *in, uint32_t key) {
    switch (key) {
    case NT_IDX_base: return nt_find_index(in->instr, NT_IDX_io_semantics);
    case NT_IDX_access:
    case NT_IDX_write_mask:
    case NT_IDX_atomic_op:
    case NT_IDX_io_semantics:
    case NT_IDX_component:
    case NT_IDX_dest_type:
    case NT_IDX_src_type: return true;
    default: return false;
    }
}

/* These only tell a compiler what it may assume. */
static bool is_hint(uint32_t key) {
    return key == NT_IDX_access || key == NT_IDX_align_mul || key == NT_IDX_align_offset ||
           key == NT_IDX_range || key == NT_IDX_range_base || key == NT_IDX_dest_type;
}

/* A model that ignored an index would call two different instructions the same. */
static bool accounts_for(const instance *in, const nt_block *model, const nt_index *index) {
    if (is_hint(index->key) || (!index->value && !index->text))
        return true;
    nt_foreach_instr(each, model) {
        if (each->op == NT_INTR_load_param
                ? index->key != NT_IDX_unknown && nt_model_index(each) == index->key
                : each->kind == NT_KIND_INTRINSIC && is_inherited(in, index->key) &&
                      nt_find_index(each, index->key))
            return true;
    }
    return false;
}

/* Finds the model's result and data, and tells whether it was written for this signature. */
static bool match_signature(instance *in, const nt_block *model) {
    uint32_t operands = 0;
    nt_foreach_instr(each, model) {
        if (!strcmp(symbol_of(each), "result"))
            in->result = each;
        if (each->op != NT_INTR_load_param || nt_model_index(each) != NT_IDX_unknown)
            continue;
        uint32_t number = (uint32_t)nt_index_value(each, NT_IDX_param_idx);
        if (number >= in->instr->num_srcs)
            return false;
        operands++;
        if (number == 0) {
            in->declared = each;
            in->data = nt_src(in->instr, 0);
        }
    }
    if (in->result) {
        in->declared = in->result;
        in->data = in->instr;
    }
    const nt_intrinsic *intrinsic = nt_as_intrinsic(in->instr);
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        if (!accounts_for(in, model, &intrinsic->indices[i]))
            return false;
    }
    return operands == in->instr->num_srcs && !in->result == !nt_has_def(in->instr);
}

static nt_instr *build_param(instance *in, const nt_instr *param) {
    nt_index_key key = nt_model_index(param);
    if (key == NT_IDX_unknown)
        return nt_src(in->instr, (unsigned)nt_index_value(param, NT_IDX_param_idx));
    bool of_data = key == NT_IDX_bit_size && in->data && !nt_find_index(in->instr, key);
    return nt_build_int(&in->b, of_data ? in->data->bit_size : nt_index_value(in->instr, key),
                        param->bit_size);
}

static unsigned real_width(const instance *in, const nt_instr *value) {
    bool follows = in->declared && value->num_components > 1 &&
                   value->num_components == in->declared->num_components;
    return follows ? in->width : value->num_components;
}

static nt_instr *build_alu(instance *in, const nt_instr *alu) {
    const nt_op_info *info = nt_info(alu);
    unsigned width = info->dest_components ?: real_width(in, alu), size = 0;
    nt_alu_src srcs[NT_MAX_SRCS];
    for (unsigned i = 0; i < alu->num_srcs; i++) {
        nt_instr *def = in->values[nt_src(alu, i)->id];
        nt_swizzle swizzle = alu->srcs[i].swizzle;
        if (width != alu->num_components && !info->src_components[i])
            swizzle = nt_swizzle_at(swizzle, 1) == nt_swizzle_at(swizzle, 0)
                          ? nt_splat(nt_swizzle_at(swizzle, 0))
                          : NT_IDENTITY;
        srcs[i] = (nt_alu_src){def, swizzle};
        unsigned channels = info->src_components[i] ? (unsigned)info->src_components[i] : width;
        for (unsigned c = 0; c < channels; c++) {
            if (nt_swizzle_at(swizzle, c) >= def->num_components)
                return NULL;
        }
        unsigned fixed = nt_type_size(info->src_types[i]);
        if (!fixed && !size)
            size = def->bit_size;
        if (def->bit_size != (fixed ?: size))
            return NULL;
    }
    return nt_build_alu(&in->b, alu->op, srcs, width);
}

static void inherit_indices(const instance *in, nt_instr *copy) {
    nt_intrinsic *intrinsic = nt_as_intrinsic(copy);
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        nt_index *index = &intrinsic->indices[i];
        const nt_index *own = nt_find_index(in->instr, index->key);
        if (own && is_inherited(in, index->key))
            *index = *own;
        else if (index->key == NT_IDX_align_mul)
            index->value = 1;
        else if (index->key == NT_IDX_write_mask && in->declared &&
                 index->value == (int32_t)nt_bit_mask(in->declared->num_components))
            index->value = (int32_t)nt_bit_mask(in->width);
        else if (index->text) /* the model's texts die with it */
            index->text = nt_intern(in->b.fn->shader, nt_span_of(index->text));
        if (index->key == NT_IDX_component)
            index->value += (int32_t)in->component;
    }
}

static nt_instr *build_intrinsic(instance *in, const nt_instr *intrinsic) {
    const nt_op_info *info = nt_info(intrinsic);
    nt_instr *copy = nt_instr_copy(in->b.fn, intrinsic);
    for (unsigned i = 0; i < copy->num_srcs; i++)
        nt_set_src(copy, i, in->values[nt_src(intrinsic, i)->id]);
    nt_build(&in->b, copy);
    inherit_indices(in, copy);
    if (nt_has_def(copy) && !info->dest_components)
        copy->num_components = real_width(in, intrinsic);
    if (info->dest_size_src >= 0)
        copy->bit_size = nt_src(copy, (unsigned)info->dest_size_src)->bit_size;
    else if (in->declared && copy->bit_size == in->declared->bit_size && nt_access_of(copy))
        copy->bit_size = in->data->bit_size;
    for (unsigned i = 0; i < NT_MIN(copy->num_srcs, info->num_srcs); i++) {
        int wanted = info->src_components[i] ?: copy->num_components;
        if (wanted > 0 && wanted != nt_src(copy, i)->num_components)
            return NULL;
    }
    return copy;
}

static bool build_body(instance *in, const nt_block *model) {
    nt_foreach_instr(each, model) {
        nt_instr *copy = each->op == NT_INTR_load_param ? build_param(in, each)
                         : nt_is_alu(each)              ? build_alu(in, each)
                         : each->kind == NT_KIND_INTRINSIC
                             ? build_intrinsic(in, each)
                             : nt_build(&in->b, nt_instr_copy(in->b.fn, each));
        if (!(in->values[each->id] = copy))
            return false;
    }
    return !in->result || (in->values[in->result->id]->bit_size == in->instr->bit_size &&
                           in->values[in->result->id]->num_components == in->width);
}

/* A scalar model of an input serves each of its components in turn. */
static bool build_result(instance *in, const nt_block *model, nt_instr **result) {
    bool by_component =
        in->result && in->result->num_components == 1 && nt_find_index(in->instr, NT_IDX_component);
    unsigned count = by_component ? in->instr->num_components : 1;
    nt_alu_src parts[NT_MAX_COMPONENTS];
    in->width = by_component || !in->data ? 1 : in->data->num_components;
    for (in->component = 0; in->component < count; in->component++) {
        if (!build_body(in, model))
            return false;
        *result = in->result ? in->values[in->result->id] : NULL;
        parts[in->component] = (nt_alu_src){*result, 0};
    }
    if (count > 1)
        *result = nt_build_vec(&in->b, parts, count);
    return true;
}

bool nt_instantiate_model(const nt_function *model, nt_instr *instr) {
    const nt_block *body = nt_first_block(&model->body);
    instance in = {.b = nt_builder_before(instr), .instr = instr};
    if (!match_signature(&in, body))
        return false;
    nt_arena scratch = {0};
    nt_instr *previous = instr->prev, *result = NULL;
    in.values = nt_new_array(&scratch, nt_instr *, model->num_ids);
    bool fits = build_result(&in, body, &result);
    nt_arena_free(&scratch);
    while (!fits && instr->prev != previous)
        nt_remove(instr->prev);
    if (!fits)
        return false;
    /* Messages then call the result by the name that it has in the text. */
    if (result && result == instr->prev && result != previous) {
        result->number = instr->number;
        *nt_edit_notes(in.b.fn, result) = *nt_notes_of(in.b.fn, instr);
    }
    if (result)
        nt_replace_uses(instr, result);
    nt_remove(instr);
    return true;
}
