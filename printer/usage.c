/* Whether a constant is used as an integer or as a float, which decides how Mesa shows it.
 *
 * Typed operands and results mark their values. Copies (mov, vecN, phis, the data of a select) link
 * their operands with their result, and marks spread both ways over a link, but never out of a
 * constant or an undef. So linked values form groups that share their marks, and a constant has the
 * marks of its typed uses and of the groups that it feeds. Only constants need an answer, so only
 * those groups are visited, each once. */
#include "printer/internal.h"

enum { SEEN = 4, MARKS = NT_USED_AS_INT | NT_USED_AS_FLOAT };

static unsigned pointee_type(const nt_instr *pointer) {
    if (!pointer || !nt_is_deref(pointer))
        return 0;
    const nt_type *type = nt_as_deref(pointer)->type;
    return type->cls == NT_CLASS_VECTOR ? type->scalar : 0;
}

static unsigned intrinsic_operand_type(const nt_instr *instr, ptrdiff_t i) {
    if (instr->op == NT_INTR_store_deref && i == 1)
        return pointee_type(nt_src(instr, 0));
    if (instr->op == NT_INTR_store_output && i == 0)
        return nt_index_value(instr, NT_IDX_src_type);
    const nt_op_info *info = nt_as_intrinsic(instr)->info;
    if (info->kind == NT_KIND_ALU)
        return i < NT_MAX_SRCS ? info->src_types[i] : 0;
    return !(info->flags & NT_OPAQUE) && info->int_src == i ? NT_TYPE_int : 0;
}

unsigned nt_expected_type(const nt_use *use) {
    const nt_instr *user = use->user;
    switch (user->kind) {
    case NT_KIND_ALU: return nt_op_infos[user->op].src_types[use - user->srcs];
    case NT_KIND_INTRINSIC: return intrinsic_operand_type(user, use - user->srcs);
    case NT_KIND_TEX: {
        unsigned type = nt_tex_src_infos[use->tex_src].type;
        return type ? type : nt_op_infos[user->op].src_types[use->tex_src == NT_TEX_SRC_lod];
    }
    default: return 0;
    }
}

static unsigned result_type(const nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_load_deref: return instr->num_srcs ? pointee_type(nt_src(instr, 0)) : 0;
    case NT_INTR_load_input:
    case NT_INTR_load_per_primitive_input:
    case NT_INTR_load_uniform: return nt_index_value(instr, NT_IDX_dest_type);
    default:
        return instr->kind == NT_KIND_TEX ? nt_as_tex(instr)->dest_type : nt_info(instr)->dest_type;
    }
}

static unsigned usage_of(unsigned type) {
    if (!type)
        return 0;
    return nt_type_base(type) == NT_TYPE_float ? NT_USED_AS_FLOAT : NT_USED_AS_INT;
}

/* This operand and all later ones are linked with the result; num_srcs if none is. */
static uint32_t first_link(const nt_instr *instr) {
    switch (instr->op) {
    case NT_OP_phi:
    case NT_ALU_mov:
    case NT_ALU_vec2:
    case NT_ALU_vec3:
    case NT_ALU_vec4:
    case NT_ALU_vec5:
    case NT_ALU_vec8:
    case NT_ALU_vec16: return 0;
    case NT_ALU_bcsel:
    case NT_ALU_b32csel: return 1;
    default: return instr->num_srcs;
    }
}

static bool is_link(const nt_use *use) {
    return use - use->user->srcs >= first_link(use->user);
}

static void join_group(nt_printer *p, const nt_instr *value) {
    if (!value || !value->block || nt_is_const(value) || nt_is_undef(value) ||
        value->block->fn != p->fn || p->usage[value->id])
        return;
    p->usage[value->id] = SEEN;
    nt_push(&p->scratch, &p->linked, value);
}

/* The marks that a member brings to its group. Its neighbours join. */
static unsigned visit_member(nt_printer *p, const nt_instr *value) {
    uint32_t first = first_link(value);
    unsigned usage_bits = first == value->num_srcs ? usage_of(result_type(value)) : 0;
    for (uint32_t i = first; i < value->num_srcs; i++)
        join_group(p, nt_src(value, i));
    nt_foreach_use(use, value) {
        if (is_link(use))
            join_group(p, use->user);
        else if (use->user->block)
            usage_bits |= usage_of(nt_expected_type(use));
    }
    return usage_bits;
}

static unsigned group_usage(nt_printer *p, const nt_instr *member) {
    p->linked.count = 0;
    join_group(p, member);
    unsigned usage_bits = SEEN;
    for (uint32_t i = 0; i < p->linked.count; i++)
        usage_bits |= visit_member(p, p->linked.items[i]);
    nt_foreach_item(value, &p->linked)
        p->usage[(*value)->id] = usage_bits;
    return p->usage[member->id];
}

unsigned nt_constant_usage(nt_printer *p, const nt_instr *constant) {
    if (!p->usage || !constant->block || constant->block->fn != p->fn)
        return 0;
    if (!p->usage[constant->id]) {
        unsigned usage_bits = SEEN;
        nt_foreach_use(use, constant) {
            if (use->user->block && use->user->block->fn == p->fn)
                usage_bits |=
                    is_link(use) ? group_usage(p, use->user) : usage_of(nt_expected_type(use));
        }
        p->usage[constant->id] = usage_bits;
    }
    return p->usage[constant->id] & MARKS;
}
