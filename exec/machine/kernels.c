/* Loops over whole vregs for the common opcodes, written so that the compiler vectorises them. They
 * ignore the mask, as nt_machine allows. */
#include "exec/env/quick_alu.h"
#include "exec/machine/uops.h"

#define DEFINE_LOOP(name, attributes, expression)                                                  \
    attributes static inline void name##_group(uint32_t *restrict dest, const uint32_t *as,        \
                                               const uint32_t *bs, const uint32_t *cs,             \
                                               uint32_t all) {                                     \
        for (unsigned i = 0; i < NT_LANE_GROUP; i++) {                                             \
            uint32_t a = as[i], b = bs[i], c = cs[i];                                              \
            (void)b, (void)c, (void)all;                                                           \
            dest[i] = (expression);                                                                \
        }                                                                                          \
    }                                                                                              \
    attributes static void name(nt_machine *m, const nt_uop *uop) {                                \
        uint32_t *dest = nt_vreg(m, uop->dest);                                                    \
        const uint32_t *a = nt_vreg(m, uop->src[0]), *b = nt_vreg(m, uop->src[1]);                 \
        const uint32_t *c = nt_vreg(m, uop->src[2]), all = uop->imm;                               \
        for (size_t i = m->low, end = m->high; i < end; i += NT_LANE_GROUP)                        \
            name##_group(dest + i, a + i, b + i, c + i, all);                                      \
    }

/* The baseline of x86-64 has neither a fused multiply-add nor shifts by lane. */
#ifdef __x86_64__
#define WIDE __attribute__((target("avx2,fma")))
#define HAS_WIDE (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define WIDE
#define HAS_WIDE false
#endif

#define DEFINE(op, sizes, expression)                                                              \
    DEFINE_LOOP(plain_##op, , expression)                                                          \
    DEFINE_LOOP(wide_##op, WIDE, expression)
NT_QUICK_OPCODES(DEFINE)

/* In the evaluator's order. */
static void run_dot(nt_machine *m, const nt_uop *uop) {
    const nt_alu_uop *alu = uop->alu;
    for (size_t first = m->low; first < m->high; first += NT_LANE_GROUP) {
        float sums[NT_LANE_GROUP];
        for (unsigned i = 0; i < NT_LANE_GROUP; i++)
            sums[i] = -0.0F;
        for (unsigned c = alu->form.channels[0]; c--;) {
            const uint32_t *a = nt_vreg(m, alu->vregs[0][c]) + first,
                           *b = nt_vreg(m, alu->vregs[1][c]) + first;
            for (unsigned i = 0; i < NT_LANE_GROUP; i++)
                sums[i] += nt_as_float(a[i]) * nt_as_float(b[i]);
        }
        memcpy(nt_vreg(m, uop->dest) + first, sums, sizeof sums);
    }
}

nt_uop_fn *nt_find_kernel(const nt_alu_form *form) {
#define CASE(op, sizes, expression)                                                                \
    case NT_ALU_##op:                                                                              \
        return !nt_quick_fits(form, sizes) ? nt_uop_alu : HAS_WIDE ? wide_##op : plain_##op;
    switch (nt_eval_family(form->call.info->op)) {
        NT_QUICK_OPCODES(CASE)
    case NT_ALU_fdot2:
        return form->outputs == 1 && nt_quick_fits(form, NT_QUICK_FLOAT) ? run_dot : nt_uop_alu;
    default: return nt_uop_alu;
    }
}

static NT_ALWAYS_INLINE void take_sines(double *values, size_t count) {
    for (size_t first = 0; first < count; first += NT_LANE_GROUP) {
        for (unsigned i = 0; i < NT_LANE_GROUP; i++) {
            double turns = values[first + i] * (0.5 * M_1_PI);
            turns -= rint(turns);
            /* The angle of the same sine in the quarter turn around 0, and its Taylor series. */
            double x = 2 * M_PI * copysign(0.25 - fabs(0.25 - fabs(turns)), turns), s = x * x;
            double tail = 1.0 / 362880 -
                          s * (1.0 / 39916800 - s * (1.0 / 6227020800 - s * (1.0 / 1307674368000)));
            values[first + i] =
                x * (1 - s * (1.0 / 6 - s * (1.0 / 120 - s * (1.0 / 5040 - s * tail))));
        }
    }
}

WIDE static void take_wide_sines(double *values, size_t count) {
    take_sines(values, count);
}

void nt_take_sines(double *values, size_t count) {
    if (HAS_WIDE)
        take_wide_sines(values, count);
    else
        take_sines(values, count);
}

uint64_t nt_true_lanes(const nt_machine *m, uint32_t vreg) {
    static const uint32_t bits[NT_LANE_GROUP] = {1, 2, 4, 8, 16, 32, 64, 128};
    const uint32_t *words = nt_vreg(m, vreg);
    uint64_t lanes = 0;
    for (size_t first = m->low; first < m->high; first += NT_LANE_GROUP) {
        uint32_t group = 0;
        for (unsigned i = 0; i < NT_LANE_GROUP; i++)
            group |= bits[i] & -(uint32_t)(words[first + i] != 0);
        lanes |= (uint64_t)group << first;
    }
    return lanes & m->active;
}

bool nt_vreg_is_uniform(const nt_machine *m, uint32_t vreg) {
    if (m->program->vregs.items[vreg].is_constant)
        return true;
    unsigned first = nt_first_lane(m->active);
    const uint32_t *words = nt_vreg(m, vreg);
    if (m->dense && !m->tracking)
        return memcmp(words + first, words + first + 1, (m->high - first - 1) * sizeof *words) == 0;
    nt_foreach_lane(lane, m->active & (m->active - 1)) {
        if (!nt_lanes_are_alike(m, vreg, first, lane))
            return false;
    }
    return true;
}

static void fill_vreg(nt_machine *m, uint32_t vreg, nt_exec_value word) {
    if (m->tracking || !m->dense) {
        nt_foreach_lane(lane, m->active)
            nt_lane_set_word(m, vreg, lane, word);
        return;
    }
    uint32_t *words = nt_vreg(m, vreg);
    for (size_t first = m->low, end = m->high; first < end; first += NT_LANE_GROUP) {
        for (unsigned i = 0; i < NT_LANE_GROUP; i++)
            words[first + i] = (uint32_t)word.bits;
    }
}

void nt_broadcast_vreg(nt_machine *m, uint32_t vreg, unsigned lane) {
    fill_vreg(m, vreg, nt_lane_get_word(m, vreg, lane));
}

bool nt_call_is_uniform(const nt_machine *m, const nt_call_uop *call) {
    for (unsigned i = 0; i < call->num_srcs; i++) {
        if (!nt_vregs_are_uniform(m, call->srcs[i]))
            return false;
    }
    return true;
}

void nt_broadcast_result(nt_machine *m, const nt_call_uop *call) {
    for (unsigned c = 0; c < call->result.count; c++) {
        for (unsigned i = 0; i < nt_vregs_for(call->result.bits); i++)
            nt_broadcast_vreg(m, call->result.vregs[c] + i, nt_first_lane(m->active));
    }
}

void nt_uop_undefine(nt_machine *m, const nt_uop *uop) {
    m->work += (uint64_t)uop->imm * (m->high - m->low) / NT_LANE_GROUP;
    for (uint32_t vreg = uop->dest; vreg < uop->dest + uop->imm; vreg++)
        fill_vreg(m, vreg, nt_undefined_number(m, 32));
}

void nt_uop_copy(nt_machine *m, const nt_uop *uop) {
    uint32_t *dest = nt_vreg(m, uop->dest), mask = uop->imm;
    const uint32_t *src = nt_vreg(m, uop->src[0]);
    if (m->dense && mask == UINT32_MAX) {
        memmove(dest + m->low, src + m->low, (m->high - m->low) * sizeof *dest);
        return;
    }
    nt_foreach_lane(lane, m->active)
        dest[lane] = src[lane] & mask;
}
