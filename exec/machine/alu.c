/* Arithmetic that has no kernel, and all tracked arithmetic, through the evaluator. */
#include "exec/machine/machine.h"

static void run_by_lane(nt_machine *m, const nt_uop *uop) {
    nt_alu_form own = uop->alu->form;
    const nt_alu_form *form = &own;
    own.flags |= m->added_flags;
    if (m->removed_flags && !nt_map_get(&m->keeps_flags, (uintptr_t)uop->instr))
        own.flags &= ~m->removed_flags;
    unsigned spacing = nt_vregs_for(form->dest_bits);
    nt_foreach_lane(lane, m->active) {
        nt_alu_sources srcs;
        for (unsigned i = 0; i < form->call.info->num_srcs; i++) {
            for (unsigned c = 0; c < form->channels[i]; c++)
                srcs.at[i][c] = nt_lane_get(m, uop->alu->vregs[i][c], form->src_bits[i], lane);
        }
        nt_exec_value results[NT_MAX_COMPONENTS];
        uint64_t bits[NT_MAX_COMPONENTS];
        if (m->tracking)
            nt_alu_track(form, m->side == 0 || m->tracks_freedom, &srcs, results);
        else
            nt_alu_evaluate(form, &srcs, bits);
        for (unsigned c = 0; c < form->outputs; c++)
            nt_lane_set(m, uop->dest + c * spacing, form->dest_bits, lane,
                        m->tracking ? results[c] : nt_known(bits[c]));
    }
}

void nt_track_alu(nt_machine *m, const nt_uop *uop) {
    run_by_lane(m, uop);
}

/* The lanes pass for the components of one wide instruction. */
void nt_uop_alu(nt_machine *m, const nt_uop *uop) {
    const nt_alu_form *form = &uop->alu->form;
    nt_alu_call call = form->call;
    if (call.info->dest_components) {
        run_by_lane(m, uop);
        return;
    }
    uint64_t values[NT_ALU_SRCS][NT_MAX_LANES], results[NT_MAX_LANES];
    const uint64_t *srcs[NT_ALU_SRCS];
    for (unsigned i = 0; i < call.info->num_srcs; i++) {
        if (call.info->src_components[i]) {
            run_by_lane(m, uop);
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

nt_exec_value nt_combine(const nt_machine *m, nt_op op, unsigned bits, nt_exec_value a,
                         nt_exec_value b) {
    const nt_shader *shader = m->program->shader;
    nt_alu_form form = nt_alu_form_of(op, bits, nt_newest_release(shader->releases),
                                      shader->info.float_controls, 0);
    nt_alu_sources srcs;
    srcs.at[0][0] = a;
    srcs.at[1][0] = b;
    nt_exec_value result = {0};
    if (m->tracking)
        nt_alu_track(&form, m->side == 0, &srcs, &result);
    else
        nt_alu_evaluate(&form, &srcs, &result.bits);
    return result;
}
