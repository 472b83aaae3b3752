/* Arithmetic that has no kernel, plain or tracked, one lane at a time. */
#include "exec/machine/uops.h"

static bool has_same_operands(const nt_machine *m, const nt_alu_uop *alu, unsigned lane,
                              unsigned other) {
    for (unsigned i = 0; i < alu->form.call.info->num_srcs; i++) {
        for (unsigned c = 0; c < alu->form.channels[i]; c++) {
            uint32_t vreg = alu->vregs[i][c];
            if (!nt_lanes_are_alike(m, vreg, lane, other) ||
                (alu->form.src_bits[i] == 64 && !nt_lanes_are_alike(m, vreg + 1, lane, other)))
                return false;
        }
    }
    return true;
}

static inline void evaluate_lane(const nt_machine *m, const nt_uop *uop, const nt_alu_form *form,
                                 unsigned lane, nt_exec_value *results) {
    nt_alu_sources srcs;
    for (unsigned i = 0; i < form->call.info->num_srcs; i++) {
        for (unsigned c = 0; c < form->channels[i]; c++)
            srcs.at[i][c] = nt_lane_get(m, uop->alu->vregs[i][c], form->src_bits[i], lane);
    }
    if (m->tracking) {
        nt_alu_track(form, m->side == 0 || m->tracks_freedom, &srcs, results);
        return;
    }
    uint64_t bits[NT_MAX_COMPONENTS];
    nt_alu_evaluate(form, &srcs, bits);
    for (unsigned c = 0; c < form->outputs; c++)
        results[c] = nt_known(bits[c]);
}

void nt_evaluate_lanes(nt_machine *m, const nt_uop *uop, uint64_t lanes) {
    nt_alu_form form = uop->alu->form;
    form.flags = (uint16_t)nt_tracked_flags(m, uop);
    unsigned spacing = nt_vregs_for(form.dest_bits), last = NT_MAX_LANES;
    nt_exec_value results[NT_MAX_COMPONENTS];
    nt_foreach_lane(lane, lanes) {
        if (last == NT_MAX_LANES || !has_same_operands(m, uop->alu, lane, last))
            evaluate_lane(m, uop, &form, last = lane, results);
        for (unsigned c = 0; c < form.outputs; c++)
            nt_lane_set(m, uop->dest + c * spacing, form.dest_bits, lane, results[c]);
    }
}

/* The lanes pass for the components of one wide instruction. */
void nt_uop_alu(nt_machine *m, const nt_uop *uop) {
    const nt_alu_form *form = &uop->alu->form;
    nt_alu_call call = form->call;
    if (call.info->dest_components) {
        nt_evaluate_lanes(m, uop, m->active);
        return;
    }
    uint64_t values[NT_ALU_SRCS][NT_MAX_LANES], results[NT_MAX_LANES];
    const uint64_t *srcs[NT_ALU_SRCS];
    for (unsigned i = 0; i < call.info->num_srcs; i++) {
        if (call.info->src_components[i]) {
            nt_evaluate_lanes(m, uop, m->active);
            return;
        }
        const uint32_t *low = nt_vreg(m, uop->alu->vregs[i][0]);
        uint64_t *value = values[i];
        srcs[i] = value;
        nt_foreach_lane(lane, m->active)
            *value++ = form->src_bits[i] == 64 ? (uint64_t)low[m->width + lane] << 32 | low[lane]
                                               : low[lane];
    }
    call.num_components = (uint8_t)__builtin_popcountll(m->active);
    nt_eval_alu(&call, srcs, results);
    uint32_t *dest = nt_vreg(m, uop->dest);
    const uint64_t *result = results;
    nt_foreach_lane(lane, m->active) {
        if (form->dest_bits == 64)
            dest[m->width + lane] = (uint32_t)(*result >> 32);
        dest[lane] = (uint32_t)*result++;
    }
}

void nt_track_copy(nt_machine *m, const nt_uop *uop) {
    nt_foreach_lane(lane, m->active) {
        nt_exec_value word = nt_lane_get_word(m, uop->src[0], lane);
        word.bits &= uop->imm;
        word.unknown &= uop->imm;
        nt_lane_set_word(m, uop->dest, lane, word);
    }
}

void nt_uop_mark_printed_float(nt_machine *m, const nt_uop *uop) {
    if (!m->tracking)
        return;
    nt_foreach_lane(lane, m->active) {
        nt_exec_value number = nt_lane_get(m, uop->dest, uop->imm, lane);
        number.error = 5e-7F;
        number.flags = NT_SHADOW_ROUNDED;
        number.float_size = (uint8_t)uop->imm;
        nt_lane_set(m, uop->dest, uop->imm, lane, number);
    }
}

nt_alu_form nt_binary_form(const nt_machine *m, nt_op op, unsigned bits) {
    const nt_shader *shader = m->program->shader;
    return nt_alu_form_of(op, bits, nt_newest_release(shader->releases),
                          shader->info.float_controls, 0);
}

nt_exec_value nt_combine(const nt_machine *m, const nt_alu_form *form, nt_exec_value a,
                         nt_exec_value b) {
    nt_alu_sources srcs;
    srcs.at[0][0] = a;
    srcs.at[1][0] = b;
    nt_exec_value result = {0};
    if (m->tracking)
        nt_alu_track(form, m->side == 0, &srcs, &result);
    else
        nt_alu_evaluate(form, &srcs, &result.bits);
    return result;
}
