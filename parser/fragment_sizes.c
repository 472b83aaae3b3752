/* A fragment says nothing of the sizes of its inputs, so each is guessed from what its users need.
 * An input's bit_size is 0 until something tells it. */
#include "parser/hand_written.h"

static unsigned alu_bit_size(const nt_instr *alu, unsigned i) {
    const nt_op_info *info = nt_info(alu);
    unsigned size = nt_type_size(info->src_types[i]);
    if (!size && !nt_type_size(info->dest_type))
        size = alu->bit_size;
    for (unsigned other = 0; !size && other < alu->num_srcs; other++)
        size = nt_type_size(info->src_types[other]) ? 0 : nt_src(alu, other)->bit_size;
    return size;
}

/* Of the value of a store_deref, if its deref is in the fragment. */
static const nt_type *stored_type(const nt_use *use) {
    const nt_instr *store = use->user;
    bool known =
        store->op == NT_INTR_store_deref && use != store->srcs && nt_is_deref(nt_src(store, 0));
    return known ? nt_as_deref(nt_src(store, 0))->type : NULL;
}

static unsigned needed_bit_size(const nt_use *use) {
    const nt_instr *user = use->user;
    int i = (int)(use - user->srcs);
    switch (user->kind) {
    case NT_KIND_ALU: return alu_bit_size(user, (unsigned)i);
    case NT_KIND_JUMP: return 1;
    case NT_KIND_PHI:
    case NT_KIND_DEREF: return user->bit_size;
    case NT_KIND_INTRINSIC:
        if (nt_span_ends(nt_span_of(nt_info(user)->name), "_if") || user->op == NT_INTR_ballot ||
            user->op == NT_INTR_vote_any || user->op == NT_INTR_vote_all)
            return 1;
        if (stored_type(use))
            return nt_type_size(stored_type(use)->scalar);
        if (i == nt_info(user)->dest_size_src)
            return user->bit_size;
        if (i == nt_info(user)->num_srcs - 1 && strstr(nt_info(user)->name, "_global"))
            return 64;
        return nt_info(user)->src_components[i]
                   ? 0
                   : nt_type_size(nt_index_value(user, NT_IDX_src_type));
    default: return 0;
    }
}

unsigned nt_coordinate_count(const nt_instr *tex) {
    unsigned dim = nt_as_tex(tex)->dim;
    return dim == NT_DIM_1D || dim == NT_DIM_Buf    ? 1
           : dim == NT_DIM_3D || dim == NT_DIM_Cube ? 3
                                                    : 2;
}

static unsigned needed_components(const nt_use *use) {
    const nt_instr *user = use->user;
    unsigned i = (unsigned)(use - user->srcs), count = 1;
    if (nt_is_alu(user)) {
        for (unsigned c = 0; c < nt_alu_channels(user, i); c++)
            count = NT_MAX(count, nt_swizzle_at(use->swizzle, c) + 1);
    } else if (stored_type(use)) {
        count = NT_MAX(stored_type(use)->components, 1);
    } else if (user->kind == NT_KIND_TEX) {
        int fixed = nt_tex_src_infos[use->tex_src].components;
        count = fixed ? (unsigned)NT_MAX(fixed, 1) : nt_coordinate_count(user);
    } else if (user->kind == NT_KIND_INTRINSIC && nt_info(user)->src_components[i]) {
        count = (unsigned)NT_MAX(nt_info(user)->src_components[i], 1);
    } else if (user->kind == NT_KIND_INTRINSIC && !nt_has_def(user)) {
        count = 32 - (unsigned)__builtin_clz((uint32_t)nt_index_value(user, NT_IDX_write_mask) | 1);
    } else if (!nt_is_deref(user) || !i) {
        count = NT_MAX(user->num_components, 1);
    }
    return count <= 5 ? count : count <= 8 ? 8 : 16;
}

static void find_size(nt_instr *input) {
    nt_foreach_use(use, input) {
        input->bit_size = input->bit_size ? input->bit_size : (uint8_t)needed_bit_size(use);
        input->num_components = (uint8_t)NT_MAX(input->num_components, needed_components(use));
    }
}

void nt_parse_size_inputs(nt_parser *p) {
    nt_foreach_item(name, &p->forward) {
        nt_instr *input = nt_parse_use(p, name);
        input->bit_size = is_stand_in(input) ? 0 : input->bit_size;
    }
    /* The second round passes sizes on between the operands of a comparison. */
    for (unsigned round = 0; round < 2; round++) {
        nt_foreach_item(name, &p->forward) {
            if (is_stand_in(nt_parse_use(p, name)))
                find_size(nt_parse_use(p, name));
        }
    }
}
