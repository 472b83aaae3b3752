/* Loops over whole vregs for the common opcodes, written so that the compiler vectorises them.
 *
 * Each gives the evaluator's bits, except for the payload of a NaN; a unit test holds them to it.
 * They ignore the mask, as nt_machine allows. */
#include <math.h>

#include "exec/machine/machine.h"

static inline float as_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t as_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#define FA as_float(a)
#define FB as_float(b)
#define FC as_float(c)
#define SA ((int32_t)a)
#define SB ((int32_t)b)

/* The sizes at which a kernel is right: of the operands that have none of their own. */
enum { AT_32 = 32, NARROW = 1 | 8 | 16 | 32, FLOAT = 32 | 128 };

#define KERNELS(X)                                                                                 \
    X(iadd, AT_32, a + b)                                                                          \
    X(isub, AT_32, a - b)                                                                          \
    X(imul, AT_32, a *b)                                                                           \
    X(ineg, AT_32, 0 - a)                                                                          \
    X(inot, AT_32, ~a)                                                                             \
    X(iand, NARROW, a &b)                                                                          \
    X(ior, NARROW, a | b)                                                                          \
    X(ixor, NARROW, a ^ b)                                                                         \
    X(ishl, AT_32, a << (b & 31))                                                                  \
    X(ushr, AT_32, a >> (b & 31))                                                                  \
    X(ishr, AT_32, (uint32_t)(SA >> (b & 31)))                                                     \
    X(imin, AT_32, SA < SB ? a : b)                                                                \
    X(imax, AT_32, SA > SB ? a : b)                                                                \
    X(umin, NARROW, a < b ? a : b)                                                                 \
    X(umax, NARROW, a > b ? a : b)                                                                 \
    X(ieq, NARROW, a == b)                                                                         \
    X(ine, NARROW, a != b)                                                                         \
    X(ult, NARROW, a < b)                                                                          \
    X(uge, NARROW, a >= b)                                                                         \
    X(ilt, AT_32, SA < SB)                                                                         \
    X(ige, AT_32, SA >= SB)                                                                        \
    X(bcsel, NARROW, a ? b : c)                                                                    \
    X(b32csel, NARROW, a ? b : c)                                                                  \
    X(b2i32, NARROW, a != 0)                                                                       \
    X(b2f32, NARROW, a ? as_bits(1) : 0)                                                           \
    X(u2u32, NARROW, a)                                                                            \
    X(fadd, FLOAT, as_bits(FA + FB))                                                               \
    X(fsub, FLOAT, as_bits(FA - FB))                                                               \
    X(fmul, FLOAT, as_bits((FA) * (FB)))                                                           \
    X(fdiv, FLOAT, as_bits(FA / FB))                                                               \
    X(ffma, FLOAT, as_bits(fmaf(FA, FB, FC)))                                                      \
    X(fneg, FLOAT, a ^ 0x80000000)                                                                 \
    X(fabs, FLOAT, a & 0x7fffffff)                                                                 \
    X(frcp, FLOAT, as_bits(1 / FA))                                                                \
    X(fsqrt, FLOAT, as_bits(sqrtf(FA)))                                                            \
    X(frsq, FLOAT, as_bits((float)(1 / sqrt((double)FA))))                                         \
    X(fexp2, FLOAT, as_bits((float)exp2((double)FA)))                                              \
    X(flog2, FLOAT, as_bits((float)log2((double)FA)))                                              \
    X(flt, FLOAT, FA < FB)                                                                         \
    X(fge, FLOAT, FA >= FB)                                                                        \
    X(feq, FLOAT, FA == FB)                                                                        \
    X(fneu, FLOAT, FA != FB)                                                                       \
    X(i2f32, FLOAT, as_bits((float)SA))                                                            \
    X(u2f32, FLOAT, as_bits((float)a))

#define DEFINE_LOOP(name, attributes, expression)                                                  \
    attributes static inline void name##_group(uint32_t *restrict dest, const uint32_t *as,        \
                                               const uint32_t *bs, const uint32_t *cs) {           \
        for (unsigned i = 0; i < NT_LANE_GROUP; i++) {                                             \
            uint32_t a = as[i], b = bs[i], c = cs[i];                                              \
            (void)b, (void)c;                                                                      \
            dest[i] = (expression);                                                                \
        }                                                                                          \
    }                                                                                              \
    attributes static void name(nt_machine *m, const nt_uop *uop) {                                \
        uint32_t *dest = nt_vreg(m, uop->dest);                                                    \
        const uint32_t *a = nt_vreg(m, uop->src[0]), *b = nt_vreg(m, uop->src[1]);                 \
        const uint32_t *c = nt_vreg(m, uop->src[2]);                                               \
        for (size_t i = m->low, end = m->high; i < end; i += NT_LANE_GROUP)                        \
            name##_group(dest + i, a + i, b + i, c + i);                                           \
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
KERNELS(DEFINE)

static bool fits(const nt_alu_form *form, unsigned sizes) {
    const nt_alu_call *call = &form->call;
    /* Flushing and rounding modes are the evaluator's business. */
    if (sizes == FLOAT && call->float_controls)
        return false;
    return call->bit_size & sizes;
}

nt_uop_fn *nt_find_kernel(const nt_alu_form *form) {
#define CASE(op, sizes, expression)                                                                \
    case NT_ALU_##op: return !fits(form, sizes) ? nt_uop_alu : HAS_WIDE ? wide_##op : plain_##op;
    switch (form->call.info->op) {
        KERNELS(CASE)
    default: return nt_uop_alu;
    }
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

static bool vreg_is_uniform(const nt_machine *m, uint32_t vreg) {
    const uint32_t *words = nt_vreg(m, vreg) + nt_first_lane(m->active);
    size_t count = 63 - (unsigned)__builtin_clzll(m->active) - nt_first_lane(m->active);
    return memcmp(words, words + 1, count * sizeof *words) == 0;
}

bool nt_vregs_are_uniform(const nt_machine *m, nt_vregs value) {
    for (unsigned c = 0; c < value.count; c++) {
        for (uint32_t vreg = value.vregs[c]; vreg < value.vregs[c] + nt_vregs_for(value.bits);
             vreg++) {
            if (!m->program->vregs.items[vreg].is_constant && !vreg_is_uniform(m, vreg))
                return false;
        }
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
    for (unsigned i = 0; i < call->num_srcs && !m->tracking; i++) {
        if (!nt_vregs_are_uniform(m, call->srcs[i]))
            return false;
    }
    return !m->tracking;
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
