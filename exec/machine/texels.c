/* A float texel is a seeded sine wave over the final coordinate, so that a pass which computes the
 * coordinate in another way, or divides by the projector itself, gets nearly the same texel. */
#include "exec/machine/texels.h"

#include <math.h>

#include "utils/floats.h"

/* A point of a texture as one angle, and how far that may be off. */
typedef struct angle {
    double value, error;
    uint64_t exact; /* the hash of the operands' bits, for a texel that is an integer */
    nt_exec_value taint, blur;
} angle;

static double unit_of(uint64_t hash) {
    return (double)(int64_t)(nt_mix(hash) >> 11) * 0x1p-53;
}

typedef struct axis {
    double pitch; /* how far the angle turns for each unit */
    uint64_t hash;
} axis;

static axis axis_of(const nt_surface *on, nt_tex_src kind, unsigned c) {
    uint64_t key = on->seed + 16 * (uint64_t)kind + c;
    return (axis){0.5 + 2 * unit_of(key), nt_mix(key)};
}

static inline void move_along(angle *at, axis along, double value) {
    at->value += along.pitch * value;
    at->exact += along.hash * (uint64_t)(int64_t)(fabs(value) < 0x1p48 ? value * 4096 : 0);
}

/* Returns the error of an operand that is read as a float of that size, or else as an integer. */
static double doubt_of(nt_exec_value number, unsigned float_size, angle *at) {
    nt_add_taint(&at->blur, number);
    if (!float_size || number.float_size != float_size)
        number = nt_error_to_bits(number);
    at->taint.unknown |= number.unknown;
    at->taint.flags |= number.flags;
    return number.error;
}

static bool is_float_operand(const nt_call_uop *call, nt_tex_src kind) {
    return call->floats >> kind & 1 && call->srcs[kind].bits >= 16;
}

static NT_ALWAYS_INLINE double operand_value(const nt_machine *m, const nt_call_uop *call,
                                             nt_tex_src kind, unsigned c, unsigned lane, angle *at,
                                             double *error) {
    unsigned bits = call->srcs[kind].bits;
    bool is_float = is_float_operand(call, kind);
    nt_exec_value number = nt_component(m, call->srcs[kind], c, lane);
    *error = m->tracking ? doubt_of(number, is_float ? bits : 0, at) : 0;
    return is_float ? nt_float_value(number.bits, bits) : (double)nt_sign_extend(number.bits, bits);
}

/* A cube is looked up by direction alone. */
static double major_axis(const nt_machine *m, const nt_call_uop *call, unsigned lane, angle *at,
                         double *error) {
    double major = 0, own;
    for (unsigned c = 0; c < 3; c++) {
        double length = fabs(operand_value(m, call, NT_TEX_SRC_coord, c, lane, at, &own));
        major = NT_MAX(length, major);
        *error = NT_MAX(own, *error);
    }
    return major;
}

/* The nearest one; drivers break a tie in either way. But where the hardware truncates, a driver
 * adds a half, and from then on every layer is a tie. */
static double layer_at(const nt_machine *m, double value, bool is_rounded, double *error,
                       angle *at) {
    double layer = rint(value);
    if ((is_rounded || m->env->rounds_layers) &&
        0.5 - fabs(value - layer) <= NT_SAFETY * *error + fabs(value) * 0x1p-22)
        at->taint.unknown = 1;
    *error = 0;
    return layer < 0 ? 0 : layer;
}

/* What an operand is divided by, and the relative error that this brings. */
typedef struct divisor {
    double value, slack;
} divisor;

static divisor divisor_of(const nt_machine *m, const nt_call_uop *call, bool is_direction,
                          unsigned lane, angle *at) {
    double error = 0;
    double value = is_direction ? major_axis(m, call, lane, at, &error)
                                : operand_value(m, call, NT_TEX_SRC_projector, 0, lane, at, &error);
    at->blur.unknown = 1;
    return (divisor){value, 2 * error / fabs(value) + 0x1p-21};
}

static void add_operand(const nt_machine *m, const nt_call_uop *call, nt_tex_src kind,
                        nt_surface *on, angle *angles) {
    const nt_vregs *srcs = call->srcs;
    bool projected = (kind == NT_TEX_SRC_coord || kind == NT_TEX_SRC_comparator) &&
                     srcs[NT_TEX_SRC_projector].count;
    bool at_floats = call->floats >> NT_TEX_SRC_coord & 1;
    bool is_point = kind == NT_TEX_SRC_coord && at_floats;
    bool is_direction = is_point && on->dim == NT_DIM_Cube && srcs[kind].count >= 3;
    bool divides = projected || is_direction;
    divisor divisors[NT_MAX_LANES];
    nt_foreach_lane(lane, divides ? on->lanes : 0)
        divisors[lane] = divisor_of(m, call, is_direction, lane, &angles[lane]);
    on->has_floats |= is_float_operand(call, kind) || projected;
    /* A fetch's offset is added to its coordinate. */
    bool is_shift = kind == NT_TEX_SRC_offset && !at_floats;
    for (unsigned c = 0; c < srcs[kind].count; c++) {
        axis along = axis_of(on, is_shift ? NT_TEX_SRC_coord : kind, c);
        bool is_layer =
            is_point && on->dim != NT_DIM_UNKNOWN && c >= (is_direction ? 3 : nt_axes_of(on->dim));
        nt_foreach_lane(lane, on->lanes) {
            angle *at = &angles[lane];
            divisor by = divides ? divisors[lane] : (divisor){1, 0};
            double error, value = operand_value(m, call, kind, c, lane, at, &error);
            if (is_layer)
                value = layer_at(m, value,
                                 nt_component(m, srcs[kind], c, lane).flags & NT_SHADOW_ROUNDED,
                                 &error, at);
            else if (divides)
                value /= by.value;
            if (!isfinite(value) || by.slack > 0.25) {
                at->taint.unknown = 1;
                continue;
            }
            move_along(at, along, value);
            if (m->tracking)
                at->error +=
                    along.pitch * (error / fabs(by.value) + fabs(value) * (by.slack + 0x1p-50));
        }
    }
}

/* An integer texel is the same along a stretch of the angle. Returns the number of that. */
static inline uint64_t stretch_of(const nt_surface *on, const angle *at, nt_exec_value *doubt) {
    *doubt = at->blur;
    if (!on->has_floats)
        return at->exact;
    double stretch = at->value * 16 + 0.37, nearest = fabs(stretch - rint(stretch));
    *doubt = (nt_exec_value){.unknown = !(nearest > 16 * NT_SAFETY * at->error)};
    return (uint64_t)(int64_t)floor(fabs(stretch) < 0x1p60 ? stretch : fmod(stretch, 0x1p60));
}

static void set_integer_texels(nt_machine *m, const nt_call_uop *call, const nt_surface *on,
                               const angle *angles, unsigned c, unsigned channel) {
    nt_foreach_lane(lane, on->lanes) {
        nt_exec_value doubt;
        uint64_t texel =
            nt_mix(on->seed + 8 * stretch_of(on, &angles[lane], &doubt) + channel) & 0x3f;
        if (!m->tracking && call->result.bits == 32)
            nt_vreg(m, call->result.vregs[c])[lane] = (uint32_t)texel;
        else
            nt_set_result(m, call, c, lane, nt_tainted(nt_known(texel), call->result.bits, doubt),
                          angles[lane].taint);
    }
}

static void set_float_texels(nt_machine *m, const nt_call_uop *call, const nt_surface *on,
                             const angle *angles, unsigned c, unsigned channel) {
    double amplitude = on->is_wide ? 2 : 0.5, phase = 6.3 * unit_of(on->seed - 1 - channel);
    unsigned bits = call->result.bits;
    double waves[NT_MAX_LANES];
    memset(waves + m->low, 0, (m->high - m->low) * sizeof *waves);
    nt_foreach_lane(lane, on->lanes)
        waves[lane] = angles[lane].value + phase;
    nt_take_sines(waves + m->low, m->high - m->low);
    if (!m->tracking && bits == 32) {
        uint32_t *texels = nt_vreg(m, call->result.vregs[c]);
        nt_foreach_lane(lane, on->lanes)
            texels[lane] = (uint32_t)nt_float_bits(0.5 + amplitude * waves[lane], 32);
        return;
    }
    nt_foreach_lane(lane, on->lanes) {
        const angle *at = &angles[lane];
        nt_exec_value number = nt_known(nt_float_bits(0.5 + amplitude * waves[lane], bits));
        if (at->blur.unknown || at->error > 0x1p-40 || bits == 16) {
            number.error = (float)(amplitude * (at->error + (bits == 16 ? 0x1p-10 : 0x1p-23)));
            number.flags = NT_SHADOW_ROUNDED;
            number.float_size = (uint8_t)bits;
        }
        nt_set_result(m, call, c, lane, number, at->taint);
    }
}

static void set_texels(nt_machine *m, const nt_uop *uop, const nt_surface *on, const angle *angles,
                       unsigned c) {
    const nt_call_uop *call = uop->call;
    const nt_tex *tex = nt_as_tex(uop->instr);
    /* The residency code comes last, however many components stand before it. */
    bool is_code = tex->sparse && c + 1 == call->result.count;
    unsigned channel = is_code ? 4 : c, bits = call->result.bits;
    /* With four offsets, each component is the last of a gather at an offset of its own. */
    angle moved[NT_MAX_LANES];
    if (tex->has_offsets && channel < 4) {
        nt_foreach_lane(lane, on->lanes) {
            moved[lane] = angles[lane];
            for (unsigned i = 0; i < 2; i++)
                move_along(&moved[lane], axis_of(on, NT_TEX_SRC_offset, i), tex->offsets[c][i]);
        }
        angles = moved;
        channel = 3;
    }
    bool is_float = !is_code && nt_type_base(tex->dest_type) == NT_TYPE_float && bits >= 16;
    (is_float ? set_float_texels : set_integer_texels)(m, call, on, angles, c, channel);
}

void nt_sample_surface(nt_machine *m, const nt_uop *uop, nt_surface on, uint64_t undefined) {
    const nt_call_uop *call = uop->call;
    angle angles[NT_MAX_LANES];
    nt_foreach_lane(lane, on.lanes)
        angles[lane] = (angle){.taint = on.taint};
    nt_foreach_lane(kind, call->axes[!m->env->ignores_lod])
        add_operand(m, call, (nt_tex_src)kind, &on, angles);
    /* A level that the derivatives give is not level 0, but the same for the whole texture. */
    axis level = axis_of(&on, NT_TEX_SRC_lod, 0);
    nt_foreach_lane(lane, call->takes_derivatives && !m->env->ignores_lod ? on.lanes : 0)
        move_along(&angles[lane], level, 0.7);
    for (unsigned c = 0; c < call->result.count; c++)
        set_texels(m, uop, &on, angles, c);
    nt_foreach_lane(lane, undefined) {
        for (unsigned c = 0; c < call->result.count; c++)
            nt_set_result(m, call, c, lane, nt_undefined_number(m, call->result.bits),
                          angles[lane].taint);
    }
}
