/* Turns derefs into pointers, folded where they are constant, and copies into loads and stores. */
#include "exec/decode/decoder.h"

enum { MAX_WILDCARDS = 16, MAX_COPY_DEPTH = 64 };

static bool is_io(uint32_t modes) {
    return modes == NT_MODE_shader_in || modes == NT_MODE_shader_out;
}

/* A pointer has two vregs, so that it can be read at 64 bits. */
static uint32_t constant_pointer(nt_decoder *d, uint32_t pointer) {
    return nt_constant_vreg(d, (uint64_t)NT_POINTER_MARK << 32 | pointer, 64);
}

static uint32_t emit_link(nt_decoder *d, nt_uop_fn *run, uint32_t parent, nt_link link) {
    uint32_t vreg = nt_new_vregs(d, 2);
    d->program->vregs.items[vreg + 1] =
        (nt_vreg_info){.bits = NT_POINTER_MARK, .is_constant = true};
    nt_link *kept = nt_new(d->arena, nt_link);
    *kept = link;
    nt_uop *uop = nt_add_uop(d, run);
    uop->dest = vreg;
    uop->src[0] = parent;
    uop->link = kept;
    return vreg;
}

static uint32_t follow(nt_decoder *d, uint32_t parent, nt_link link) {
    nt_vreg_info from = d->program->vregs.items[parent];
    uint64_t index;
    if (!from.is_constant || !nt_constant_of(d, link.operand, &index)) {
        nt_note_uses(d, link.operand, NT_USE_INDEX);
        return emit_link(d, nt_uop_link, parent, link);
    }
    int64_t signed_index = link.operand.count ? nt_sign_extend(index, link.operand.bits) : 0;
    return constant_pointer(d, nt_follow_link(d->env, &link, from.bits, signed_index));
}

/* `array` is the deref of `type`, or of something that holds it. */
static nt_link element_link(nt_decoder *d, const nt_instr *array, const nt_type *type,
                            nt_vregs index) {
    nt_link link = {.operand = index, .in_vector = type->cls == NT_CLASS_VECTOR};
    link.length = link.in_vector ? type->components : type->length;
    if (!type->element)
        return link;
    link.stride = is_io(nt_as_deref(array)->modes)
                      ? nt_slot_stride(d, array, type)
                      : (uint32_t)nt_size_of(d->layouts, type->element);
    return link;
}

static nt_link member_link(nt_decoder *d, const nt_instr *holder, const nt_type *type,
                           const char *name, const nt_type *member_type) {
    nt_link link = {name};
    if (!is_io(nt_as_deref(holder)->modes) || !nt_builtin_offset(type, name, &link.stride))
        link.stride = (uint32_t)nt_member_offset(d->layouts, type, name, member_type);
    return link;
}

static nt_link link_of(nt_decoder *d, const nt_instr *instr, nt_vregs wildcard) {
    const nt_instr *parent = nt_src(instr, 0);
    const nt_deref *deref = nt_as_deref(instr), *above = nt_as_deref(parent);
    if (instr->op == NT_OP_deref_struct)
        return member_link(d, parent, above->type, deref->member, deref->type);
    nt_vregs index = instr->num_srcs > 1 ? nt_value_of(d, nt_src(instr, 1)) : wildcard;
    if (instr->op != NT_OP_deref_ptr_as_array)
        return element_link(d, parent, above->type, index);
    bool given = parent->op == NT_OP_deref_cast && above->ptr_stride &&
                 nt_type_without_arrays(deref->type)->cls != NT_CLASS_STRUCT;
    return (nt_link){.stride =
                         given ? above->ptr_stride : (uint32_t)nt_size_of(d->layouts, deref->type),
                     .is_sibling = true,
                     .operand = index};
}

static uint32_t cast(nt_decoder *d) {
    const nt_deref *deref = nt_as_deref(d->instr);
    const nt_instr *from = nt_src(d->instr, 0);
    nt_vregs source = nt_operand(d, 0);
    if (nt_is_deref(from) && nt_as_deref(from)->type->bare != deref->type->bare)
        nt_note_interface_use(d, NT_INTERFACE_OPERATION, "a cast to another type", 0)->counted =
            true;
    bool is_local = !(deref->modes & ~NT_LOCAL_MODES);
    nt_vreg_info vreg = d->program->vregs.items[source.vregs[0]];
    if (vreg.is_constant && (nt_is_deref(from) || is_local))
        return constant_pointer(d, vreg.bits);
    nt_mem_space space = nt_space_of(deref->modes, deref->type);
    if (!is_local && !nt_is_deref(from))
        nt_note_naming(d, space, "derefs", 0);
    nt_note_uses(d, source, NT_USE_ADDRESS);
    if (is_local || nt_is_deref(from))
        return emit_link(d, nt_uop_link, source.vregs[0], (nt_link){.is_sibling = true});
    return emit_link(d, nt_uop_cast, 0, (nt_link){.space = space, .operand = source});
}

void nt_decode_deref(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    uint32_t vreg;
    if (instr->op == NT_OP_deref_var) {
        vreg = constant_pointer(d, nt_variable_pointer(d, nt_as_deref(instr)->var));
    } else if (instr->op == NT_OP_deref_cast) {
        vreg = cast(d);
    } else if (nt_is_deref(nt_src(instr, 0))) {
        vreg = follow(d, nt_operand(d, 0).vregs[0], link_of(d, instr, nt_constant_value(d, 0, 32)));
    } else {
        nt_cannot_run(d, "a deref has a parent whose type is not known");
        return;
    }
    uint32_t *vregs = nt_raw_array(d->arena, uint32_t, instr->num_components);
    for (unsigned c = 0; c < instr->num_components; c++)
        vregs[c] = c ? nt_constant_vreg(d, NT_POINTER_MARK, instr->bit_size) : vreg;
    nt_define(d, (nt_vregs){vregs, instr->num_components, instr->bit_size});
}

/* ---- copy_deref. Side 0 is the destination. */

static void copy_leaf(nt_decoder *d, const nt_instr *const ends[2], const uint32_t pointers[2],
                      const nt_type *type) {
    bool is_vector = type->cls == NT_CLASS_VECTOR;
    nt_access_uop sides[2];
    for (unsigned i = 0; i < 2; i++) {
        sides[i] = nt_pointer_access(nt_scalar_value(d, pointers[i], 32),
                                     nt_as_deref(ends[i])->modes, is_vector ? type->components : 2,
                                     is_vector ? nt_type_size(type->scalar) : 32);
        sides[i].uses = is_vector && nt_type_base(type->scalar) == NT_TYPE_float ? NT_USE_FLOAT : 0;
    }
    nt_add_store(d, sides[0], nt_add_load(d, sides[1]));
}

static void copy_whole(nt_decoder *d, const nt_instr *const ends[2], const uint32_t pointers[2],
                       const nt_type *const types[2], unsigned depth) {
    uint32_t parts[2];
    const nt_type *type = types[0];
    if (depth > MAX_COPY_DEPTH) {
        nt_cannot_run(d, "it copies a type that is nested too deep");
    } else if (type->cls == NT_CLASS_STRUCT) {
        nt_foreach_item(member, &nt_struct_of(d->layouts, type)->members) {
            for (unsigned i = 0; i < 2; i++)
                parts[i] = follow(d, pointers[i],
                                  member_link(d, ends[i], type, member->name, member->type));
            if (!d->program->refusal)
                copy_whole(d, ends, parts, (const nt_type *[]){member->type, member->type},
                           depth + 1);
        }
    } else if (type->cls == NT_CLASS_ARRAY || type->cls == NT_CLASS_MATRIX) {
        for (uint32_t n = 0; n < type->length && types[1]->element && !d->program->refusal; n++) {
            nt_vregs index = nt_constant_value(d, n, 32);
            for (unsigned i = 0; i < 2; i++)
                parts[i] = follow(d, pointers[i], element_link(d, ends[i], types[i], index));
            copy_whole(d, ends, parts, (const nt_type *[]){type->element, types[1]->element},
                       depth + 1);
        }
    } else {
        copy_leaf(d, ends, pointers, type);
    }
}

static bool has_parent(const nt_instr *deref) {
    return deref->op != NT_OP_deref_var && deref->op != NT_OP_deref_cast;
}

/* The lengths of the chain's wildcards, innermost first; returns how many there are. */
static unsigned wildcards_of(const nt_instr *deref, uint32_t lengths[MAX_WILDCARDS]) {
    unsigned count = 0;
    for (; has_parent(deref) && count < MAX_WILDCARDS; deref = nt_src(deref, 0)) {
        if (deref->op == NT_OP_deref_array_wildcard)
            lengths[count++] = nt_as_deref(nt_src(deref, 0))->type->length;
    }
    return count;
}

static uint32_t pointer_with(nt_decoder *d, const nt_instr *deref, const uint32_t *indices,
                             unsigned count) {
    if (!count || !has_parent(deref))
        return nt_value_of(d, deref).vregs[0];
    bool wild = deref->op == NT_OP_deref_array_wildcard;
    uint32_t parent = pointer_with(d, nt_src(deref, 0), indices + wild, count - wild);
    return follow(d, parent, link_of(d, deref, nt_constant_value(d, indices[0], 32)));
}

void nt_decode_copy(nt_decoder *d) {
    const nt_instr *ends[2] = {nt_src(d->instr, 0), nt_src(d->instr, 1)};
    if (!nt_is_deref(ends[0]) || !nt_is_deref(ends[1])) {
        nt_cannot_run(d, "it copies between pointers whose type is not known");
        return;
    }
    const nt_type *types[2] = {nt_as_deref(ends[0])->type, nt_as_deref(ends[1])->type};
    uint32_t lengths[MAX_WILDCARDS], indices[MAX_WILDCARDS] = {0};
    unsigned count = wildcards_of(ends[0], lengths), carried = 0;
    do {
        uint32_t pointers[2] = {pointer_with(d, ends[0], indices, count),
                                pointer_with(d, ends[1], indices, count)};
        copy_whole(d, ends, pointers, types, 0);
        for (carried = 0; carried < count && ++indices[carried] >= lengths[carried]; carried++)
            indices[carried] = 0;
    } while (carried < count && !d->program->refusal);
}

void nt_copy_pointee(nt_decoder *d, const nt_instr *deref, uint32_t to, uint32_t from) {
    const nt_type *type = nt_as_deref(deref)->type;
    copy_whole(d, (const nt_instr *[]){deref, deref}, (uint32_t[]){to, from},
               (const nt_type *[]){type, type}, 0);
}
