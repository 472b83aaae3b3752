/* Tracks the common opcodes on ordinary operands.
 *
 * A kernel gives the bits of all lanes, and the loops here give the shadows that nt_alu_track
 * would; a unit test holds them to it. A lane with any other operand is left to nt_evaluate_lanes.
 */
#include "exec/env/float_site.h"
#include "exec/env/quick_alu.h"
#include "exec/machine/uops.h"

#define SIGN UINT32_C(0x80000000)
/* They are clear in a float of which nt_has_few_digits holds. */
enum { LAST_DIGITS = 0xf };

static inline bool is_exact(nt_shadow shadow) {
    return !shadow.unknown && !(shadow.flags & (NT_SHADOW_ROUNDED | NT_SHADOW_UNDEFINED));
}

static void track_integers(nt_machine *m, const nt_uop *uop) {
    unsigned last = uop->alu->form.call.info->num_srcs - 1U;
    const nt_shadow *a = nt_shadow_vreg(m, uop->src[0]), *b = nt_shadow_vreg(m, uop->src[last > 0]),
                    *c = nt_shadow_vreg(m, uop->src[last]);
    nt_shadow *dest = nt_shadow_vreg(m, uop->dest);
    uint64_t rest = 0;
    uop->run(m, uop);
    nt_foreach_lane(lane, m->active) {
        dest[lane] = (nt_shadow){0};
        if (!is_exact((nt_shadow){.unknown = a[lane].unknown | b[lane].unknown | c[lane].unknown,
                                  .flags = a[lane].flags | b[lane].flags | c[lane].flags}))
            rest |= UINT64_C(1) << lane;
    }
    if (rest)
        nt_evaluate_lanes(m, uop, rest);
}

static void track_selection(nt_machine *m, const nt_uop *uop) {
    const uint32_t *conditions = nt_vreg(m, uop->src[0]);
    nt_shadow *dest = nt_shadow_vreg(m, uop->dest);
    uint64_t rest = 0;
    uop->run(m, uop);
    nt_foreach_lane(lane, m->active) {
        dest[lane] = nt_shadow_vreg(m, uop->src[conditions[lane] ? 1 : 2])[lane];
        rest |= (uint64_t)!is_exact(nt_shadow_vreg(m, uop->src[0])[lane]) << lane;
    }
    if (rest)
        nt_evaluate_lanes(m, uop, rest);
}

/* ---- Floats */

typedef struct operands {
    double values[3], errors[3];
    uint32_t bits, flags, loose_sign; /* of any of them */
} operands;

static inline bool is_normal_or_zero(uint32_t bits) {
    return (bits << 1) - 0x01000000 < 0xfe000000 || !(bits << 1);
}

/* False unless each is a normal number that is known but for its error, or a zero. */
static NT_ALWAYS_INLINE bool read_ordinary(const nt_machine *m, const nt_uop *uop, unsigned count,
                                           unsigned lane, operands *out) {
    *out = (operands){0};
#pragma GCC unroll 3
    for (unsigned i = 0; i < count; i++) {
        uint32_t bits = nt_vreg(m, uop->src[i])[lane];
        nt_shadow shadow = nt_shadow_vreg(m, uop->src[i])[lane];
        if (!is_normal_or_zero(bits) || shadow.float_size & ~32U ||
            (shadow.unknown && (shadow.unknown != SIGN || bits << 1)))
            return false;
        out->values[i] = nt_as_float(bits);
        out->errors[i] = shadow.error;
        out->bits |= bits;
        out->flags |= shadow.flags;
        out->loose_sign |= shadow.unknown;
    }
    return !(out->flags & NT_SHADOW_UNDEFINED);
}

/* For lanes whose operands are not ordinary. Most often one of them is wholly unknown. */
static void track_other_floats(nt_machine *m, const nt_uop *uop, uint64_t lanes) {
    nt_foreach_lane(lane, lanes) {
        nt_shadow result = {0};
        for (unsigned i = 0; i < uop->alu->form.call.info->num_srcs; i++) {
            nt_shadow shadow = nt_shadow_vreg(m, uop->src[i])[lane];
            result.unknown |=
                shadow.unknown == UINT32_MAX && !(shadow.flags & NT_SHADOW_NAN) ? uop->imm : 0;
            result.flags |= shadow.flags & NT_SHADOW_UNDEFINED;
        }
        nt_shadow_vreg(m, uop->dest)[lane] = result;
        lanes ^= (uint64_t)(result.unknown != 0) << lane;
    }
    if (lanes)
        nt_evaluate_lanes(m, uop, lanes);
}

static void track_floats(nt_machine *m, const nt_uop *uop) {
    uop->run(m, uop);
    track_other_floats(m, uop, m->active);
}

static void track_comparison(nt_machine *m, const nt_uop *uop) {
    nt_shadow *dest = nt_shadow_vreg(m, uop->dest);
    uint64_t rest = 0;
    uop->run(m, uop);
    nt_foreach_lane(lane, m->active) {
        operands in;
        dest[lane] = (nt_shadow){0};
        bool is_ordinary = read_ordinary(m, uop, 2, lane, &in);
        double error = in.errors[0] + in.errors[1];
        if (!is_ordinary || (error > 0 && fabs(in.values[0] - in.values[1]) <= NT_SAFETY * error))
            rest |= UINT64_C(1) << lane;
    }
    if (rest)
        track_other_floats(m, uop, rest);
}

static NT_ALWAYS_INLINE nt_estimate estimate(const operands *in, nt_op family) {
    const double *values = in->values, *errors = in->errors;
    nt_estimate product = nt_product_of(values[0], errors[0], values[1], errors[1]);
    switch (family) {
    case NT_ALU_fneg:
    case NT_ALU_fabs: return (nt_estimate){.carried = errors[0]};
    case NT_ALU_fmul: return product;
    case NT_ALU_ffma: return nt_sum_of(product, nt_term_of(values[2], errors[2]));
    default:
        return nt_sum_of(nt_term_of(values[0], errors[0]),
                         nt_term_of(family == NT_ALU_fsub ? -values[1] : values[1], errors[1]));
    }
}

static NT_ALWAYS_INLINE void track_arithmetic(nt_machine *m, const nt_uop *uop, nt_op family,
                                              unsigned count) {
    const nt_alu_form *form = &uop->alu->form;
    unsigned flags = nt_tracked_flags(m, uop);
    bool may_split = count == 3 && (form->may_split || form->call.info->op != NT_ALU_ffma);
    bool is_strict = (flags & NT_EXACT) == NT_EXACT && !may_split;
    uint32_t loose_sign =
        !(flags & NT_PRESERVE_SZ) || (form->loosely_exact && count > 1) ? SIGN : 0;
    const uint32_t *results = nt_vreg(m, uop->dest);
    nt_shadow *dest = nt_shadow_vreg(m, uop->dest);
    uint64_t rest = 0;
    uop->run(m, uop);
    nt_foreach_lane(lane, m->active) {
        operands in;
        uint32_t bits = results[lane];
        bool is_ordinary = read_ordinary(m, uop, count, lane, &in) && is_normal_or_zero(bits);
        nt_estimate e = estimate(&in, family);
        bool is_real = count == 1 || e.real == nt_as_float(bits);
        double error = e.carried + (is_strict && e.carried == 0 ? 0 : e.magnitude * FLT_EPSILON);
        if (!is_ordinary || !(e.magnitude + error <= FLT_MAX / 4) || (!(bits << 1) && !is_real)) {
            rest |= UINT64_C(1) << lane;
            continue;
        }
        bool is_sharp =
            is_real && !(in.flags & NT_SHADOW_ROUNDED) && !((in.bits | bits) & LAST_DIGITS);
        dest[lane] = (nt_shadow){.unknown = bits << 1 ? 0 : loose_sign | in.loose_sign,
                                 .error = error > 0 ? nt_error_as_float(error) : 0,
                                 .flags = error > 0 && !is_sharp ? NT_SHADOW_ROUNDED : 0,
                                 .float_size = 32};
    }
    if (rest)
        track_other_floats(m, uop, rest);
}

#define ARITHMETIC(X) X(fneg, 1) X(fabs, 1) X(fadd, 2) X(fsub, 2) X(fmul, 2) X(ffma, 3)
#define DEFINE(op, count)                                                                          \
    static void track_##op(nt_machine *m, const nt_uop *uop) {                                     \
        track_arithmetic(m, uop, NT_ALU_##op, count);                                              \
    }
ARITHMETIC(DEFINE)

static void track_any(nt_machine *m, const nt_uop *uop) {
    nt_evaluate_lanes(m, uop, m->active);
}

nt_uop_fn *nt_find_tracker(const nt_alu_form *form) {
    const nt_op_info *info = form->call.info;
    if (!form->quick)
        return track_any;
#define CASE(op, count)                                                                            \
    case NT_ALU_##op: return track_##op;
    switch (nt_eval_family(info->op)) {
        ARITHMETIC(CASE)
    case NT_ALU_bcsel: return nt_is_selection(info->op) ? track_selection : track_any;
    default: break;
    }
    if (nt_is_float_type(info->src_types[0]))
        return nt_type_base(info->dest_type) == NT_TYPE_bool ? track_comparison : track_floats;
    return nt_is_float_type(info->dest_type) || form->flags & (NT_NSW | NT_NUW) ? track_any
                                                                                : track_integers;
}
