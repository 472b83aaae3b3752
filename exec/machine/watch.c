/* Spells values, and tests divergence marks on them as they are made. */
#include <inttypes.h>

#include "exec/machine/uops.h"
#include "utils/floats.h"

void nt_describe_number(nt_exec_value number, unsigned bits, bool is_float, nt_buf *out) {
    if (number.flags & NT_SHADOW_UNDEFINED &&
        (number.unknown == nt_bit_mask(bits) || !number.unknown))
        nt_buf_puts(out, "undefined");
    else if (bits == 1)
        nt_buf_puts(out, number.bits ? "true" : "false");
    else if (is_float && bits >= 16)
        nt_buf_printf(out, "0x%0*" PRIx64 " (%.*g)", (int)bits / 4, number.bits,
                      bits == 64 ? 17 : 9, nt_float_value(number.bits, bits));
    else
        nt_buf_printf(out, "0x%0*" PRIx64 " (%" PRId64 ")", (int)bits / 4, number.bits,
                      nt_sign_extend(number.bits, bits));
}

/* Whether the mark rests on a promise of the shader or the driver, which made-up inputs break. */
static bool is_promised(const nt_instr *instr, unsigned stage) {
    const nt_op_info *info = nt_info(instr);
    if (instr->kind == NT_KIND_TEX)
        return false;
    if (instr->kind != NT_KIND_INTRINSIC || nt_find_subgroup_uop(instr->op) ||
        instr->op == NT_INTR_load_reg || instr->op == NT_INTR_store_reg)
        return false;
    bool is_attribute = instr->op == NT_INTR_load_input && stage == NT_STAGE_VERTEX;
    return info->flags & (NT_VENDOR | NT_OPAQUE) || info->uniformity == NT_UNIFORM_ALWAYS ||
           (info->uniformity == NT_UNIFORM_SPECIAL && !is_attribute);
}

/* Whether it names its resource by an operand that it promises to be uniform, and that is not. */
static bool breaks_promise(const nt_instr *instr) {
    unsigned promised = instr->kind == NT_KIND_INTRINSIC ? nt_info(instr)->uniform_marked_srcs : 0;
    for (unsigned i = 0; i < instr->num_srcs && i < 16; i++) {
        nt_tex_src kind = instr->kind == NT_KIND_TEX ? instr->srcs[i].tex_src : NT_NUM_TEX_SRCS;
        bool names = promised >> i & 1 || (kind < NT_NUM_TEX_SRCS && kind != NT_TEX_SRC_lod &&
                                           nt_texel_role_of(instr, kind) == NT_TEXEL_NOTHING);
        if (names && nt_src(instr, i)->flags & NT_DIVERGENT)
            return true;
    }
    return false;
}

static void compare_lanes(nt_machine *m, const nt_uop *uop, unsigned c, uint64_t peers) {
    nt_vregs value = uop->call->result;
    nt_exec_value model = nt_component(m, value, c, nt_first_lane(peers));
    bool trusted =
        is_promised(uop->instr, m->program->shader->info.stage) || breaks_promise(uop->instr);
    nt_foreach_lane(lane, peers) {
        nt_exec_value own = nt_component(m, value, c, lane);
        if (trusted && !m->program->vregs.items[value.vregs[c]].is_constant)
            nt_lane_set(m, value.vregs[c], value.bits, lane, model);
        else if (!m->diverged.instr && !nt_words_agree(model, own))
            m->diverged = (nt_sighting){uop->instr, nt_lane_index(m, lane), {model.bits, own.bits}};
    }
}

void nt_uop_watch_divergence(nt_machine *m, const nt_uop *uop) {
    unsigned size = NT_MIN(m->launch.subgroup_size, m->width);
    for (uint64_t left = m->active & ~m->wave->stopped, peers; left; left &= ~peers) {
        peers = left & nt_lanes_around(nt_first_lane(left), size);
        for (unsigned c = 0; c < uop->call->result.count; c++)
            compare_lanes(m, uop, c, peers);
    }
}
