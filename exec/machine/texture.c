/* Textures, and the sizes of resources.
 *
 * A float texel is a seeded sine wave over the final coordinate, so that a pass which computes the
 * coordinate in another way, or divides by the projector itself, gets nearly the same texel. */
#include <math.h>

#include "exec/machine/machine.h"
#include "ir/query.h"
#include "utils/floats.h"

enum { COST = 16, CUBE_FACES = 6, MAX_LEVELS = 16 };

nt_texel_role nt_texel_role_of(const nt_instr *tex, nt_tex_src kind) {
    switch (kind) {
    case NT_TEX_SRC_lod: return nt_tex_samples(tex->op) ? NT_TEXEL_LEVEL : NT_TEXEL_NOTHING;
    case NT_TEX_SRC_bias:
    case NT_TEX_SRC_min_lod:
    case NT_TEX_SRC_ddx:
    case NT_TEX_SRC_ddy: return NT_TEXEL_LEVEL;
    case NT_TEX_SRC_projector: return NT_TEXEL_NOTHING;
    default: {
        const char *name = nt_tex_src_infos[kind].name;
        return strstr(name, "texture") || strstr(name, "sampler") ? NT_TEXEL_NOTHING
                                                                  : NT_TEXEL_AXIS;
    }
    }
}

bool nt_tex_src_is_float(const nt_instr *tex, nt_tex_src kind) {
    unsigned type = nt_tex_src_infos[kind].type;
    if (kind == NT_TEX_SRC_coord || kind == NT_TEX_SRC_lod)
        type = nt_info(tex)->src_types[kind == NT_TEX_SRC_lod];
    return nt_type_base(type) == NT_TYPE_float;
}

bool nt_tex_samples(nt_op op) {
    return op == NT_TEX_tex || op == NT_TEX_txb || op == NT_TEX_txl || op == NT_TEX_txd;
}

bool nt_takes_derivatives(const nt_shader *shader, const nt_instr *tex) {
    return nt_tex_has_implicit_derivative(tex) &&
           (shader->info.stage == NT_STAGE_FRAGMENT || shader->info.derivative_group);
}

static uint32_t generated_size(nt_machine *m, uint32_t resource, const char *what, unsigned c) {
    uint32_t place = nt_place_member(m->env, resource, nt_span_of(what));
    nt_cell *cell = nt_cell_at(m->env, (nt_address){c, place});
    return nt_cell_initial(m->env, cell, (nt_input_hint){NT_USE_COUNT, 32}) & 0xfff;
}

static void answer_count(nt_machine *m, const nt_call_uop *call, const char *what, unsigned lane) {
    nt_exec_value taint = {0};
    uint32_t resource = nt_resolve_resource(m, &call->resource, lane, &taint);
    nt_set_result(m, call, 0, lane, nt_known(1 + generated_size(m, resource, what, 0)), taint);
}

static unsigned axes_of(unsigned dim) {
    return dim == NT_DIM_1D || dim == NT_DIM_Buf ? 1 : dim == NT_DIM_3D ? 3 : 2;
}

/* Layers do not shrink with the level, and six of them make a cube. Where the dimension is not
 * printed, the last of several components may be either, and a third may count cubes. */
static nt_exec_value extent_of(uint32_t size, unsigned dim, unsigned c, unsigned count,
                               uint64_t level) {
    if (dim == NT_DIM_UNKNOWN && (c == 2 || (c == 1 && count == 2 && level)))
        return (nt_exec_value){size, UINT32_MAX};
    if (c >= axes_of(dim))
        return nt_known(dim == NT_DIM_Cube ? size / CUBE_FACES : size);
    return nt_known(NT_MAX(size >> (level & 31), 1));
}

static void answer_size(nt_machine *m, const nt_call_uop *call, unsigned dim, nt_vregs lod,
                        unsigned lane) {
    nt_exec_value taint = {0};
    uint32_t resource = nt_resolve_resource(m, &call->resource, lane, &taint);
    uint64_t level = nt_integer(m, lod, 0, lane, &taint);
    bool has_levels = dim <= NT_DIM_Cube || dim == NT_DIM_UNKNOWN;
    if (level >= (has_levels ? MAX_LEVELS : 1))
        nt_add_taint(&taint, nt_undefined_number(m, 32));
    for (unsigned c = 0; c < call->result.count; c++) {
        uint32_t size = 1 + generated_size(m, resource, "size", c);
        nt_set_result(m, call, c, lane, extent_of(size, dim, c, call->result.count, level), taint);
    }
}

void nt_uop_image_size(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    const char *what = strrchr(nt_info(uop->instr)->name, '_') + 1;
    nt_foreach_lane(lane, m->active) {
        if (strcmp(what, "size") != 0)
            answer_count(m, call, what, lane);
        else
            answer_size(m, call, (unsigned)nt_index_value(uop->instr, NT_IDX_image_dim),
                        call->num_srcs > 1 ? call->srcs[1] : (nt_vregs){0}, lane);
    }
}

void nt_uop_buffer_size(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    nt_foreach_lane(lane, m->active) {
        nt_exec_value taint = {0};
        uint32_t buffer = nt_resolve_resource(m, &call->resource, lane, &taint);
        nt_mem_place place = *nt_place_at(m->env, buffer);
        uint32_t size = place.sized ? place.size
                        : call->resource.is_pointer
                            ? generated_size(m, buffer, "(length)", 0)
                            : 256 + 16 * generated_size(m, buffer, "(size)", 0);
        nt_set_result(m, call, 0, lane, nt_known(size), taint);
    }
}

/* A point of the texture as one angle, and how far that may be off. */
typedef struct angle {
    double value, error;
    uint64_t seed, exact; /* the hash of the operands' bits, for a texel that is an integer */
    nt_exec_value taint, blur;
    uint32_t texture;
    unsigned dim;
    bool has_floats;
    bool is_wide; /* its format holds values outside [0, 1] */
} angle;

static double unit_of(uint64_t hash) {
    return (double)(nt_mix(hash) >> 11) * 0x1p-53;
}

/* Returns how far the angle turns for each unit of that axis. */
static double move_along(angle *at, uint64_t axis, double value) {
    double pitch = 0.5 + 2 * unit_of(axis);
    at->value += pitch * value;
    at->exact += nt_mix(axis) * (uint64_t)(int64_t)(fabs(value) < 0x1p48 ? value * 4096 : 0);
    return pitch;
}

/* Returns the error of an operand that is read as a float of that size, or else as an integer. */
static double doubt_of(nt_exec_value number, unsigned float_size, angle *at) {
    if (!float_size || number.float_size != float_size)
        number = nt_error_to_bits(number);
    at->taint.unknown |= number.unknown;
    at->taint.flags |= number.flags;
    return number.error;
}

static inline double operand_value(const nt_machine *m, const nt_uop *uop, nt_tex_src kind,
                                   unsigned c, unsigned lane, angle *at, double *error) {
    nt_vregs value = uop->call->srcs[kind];
    uint64_t bits = nt_integer(m, value, c, lane, &at->blur);
    bool is_float = uop->call->floats >> kind & 1 && value.bits >= 16;
    at->has_floats |= is_float;
    *error =
        m->tracking ? doubt_of(nt_component(m, value, c, lane), is_float ? value.bits : 0, at) : 0;
    return is_float ? nt_float_value(bits, value.bits) : (double)nt_sign_extend(bits, value.bits);
}

/* A cube is looked up by direction alone. */
static double major_axis(const nt_machine *m, const nt_uop *uop, unsigned lane, angle *at,
                         double *error) {
    double major = 0, own;
    for (unsigned c = 0; c < 3; c++) {
        major = fmax(major, fabs(operand_value(m, uop, NT_TEX_SRC_coord, c, lane, at, &own)));
        *error = fmax(*error, own);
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

static void add_operand(const nt_machine *m, const nt_uop *uop, nt_tex_src kind, unsigned lane,
                        angle *at) {
    const nt_vregs *srcs = uop->call->srcs;
    bool projected = (kind == NT_TEX_SRC_coord || kind == NT_TEX_SRC_comparator) &&
                     srcs[NT_TEX_SRC_projector].count;
    double divisor = 1, slack = 0;
    bool at_floats = uop->call->floats >> NT_TEX_SRC_coord & 1;
    bool is_point = kind == NT_TEX_SRC_coord && at_floats;
    bool is_direction = is_point && at->dim == NT_DIM_Cube && srcs[kind].count >= 3;
    if (projected || is_direction) {
        divisor = is_direction ? major_axis(m, uop, lane, at, &slack)
                               : operand_value(m, uop, NT_TEX_SRC_projector, 0, lane, at, &slack);
        slack = 2 * slack / fabs(divisor) + 0x1p-21;
        at->blur.unknown = 1;
    }
    /* A fetch's offset is added to its coordinate. */
    bool is_shift = kind == NT_TEX_SRC_offset && !at_floats;
    for (unsigned c = 0; c < srcs[kind].count; c++) {
        uint64_t axis = at->seed + 16 * (uint64_t)(is_shift ? NT_TEX_SRC_coord : kind) + c;
        double error, value = operand_value(m, uop, kind, c, lane, at, &error);
        bool is_layer =
            is_point && at->dim != NT_DIM_UNKNOWN && c >= (is_direction ? 3 : axes_of(at->dim));
        bool is_rounded =
            is_layer && nt_component(m, srcs[kind], c, lane).flags & NT_SHADOW_ROUNDED;
        value = is_layer ? layer_at(m, value, is_rounded, &error, at) : value / divisor;
        if (!isfinite(value) || slack > 0.25) {
            at->taint.unknown = 1;
            continue;
        }
        at->error +=
            move_along(at, axis, value) * (error / fabs(divisor) + fabs(value) * (slack + 0x1p-50));
    }
}

static inline nt_exec_value texel(const angle *at, unsigned c, unsigned bits, bool is_float) {
    if (!is_float) {
        /* An integer texel is the same along a stretch of the angle. */
        double stretch = at->value * 16 + 0.37, nearest = fabs(stretch - rint(stretch));
        nt_exec_value doubt = {.unknown = !(nearest > 16 * NT_SAFETY * at->error)};
        uint64_t where =
            at->has_floats ? (uint64_t)(int64_t)floor(fmod(stretch, 0x1p60)) : at->exact;
        return nt_tainted(nt_known(nt_mix(at->seed + 8 * where + c) & 0x3f), bits,
                          at->has_floats ? doubt : at->blur);
    }
    double amplitude = at->is_wide ? 2 : 0.5;
    double value = 0.5 + amplitude * sin(at->value + 6.3 * unit_of(at->seed - 1 - c));
    nt_exec_value number = nt_known(nt_float_bits(value, bits));
    if (at->blur.unknown || at->error > 0x1p-40 || bits == 16) {
        number.error = (float)(amplitude * (at->error + (bits == 16 ? 0x1p-10 : 0x1p-23)));
        number.flags = NT_SHADOW_ROUNDED;
        number.float_size = (uint8_t)bits;
    }
    return number;
}

/* 0 for the sampler that comes with the texture. Where a step names textures anew, it names
 * samplers anew too, and nothing tells which is which. */
static uint64_t sampler_of(const nt_machine *m, const nt_uop *uop, unsigned lane, angle *at) {
    static const uint8_t kinds[] = {NT_TEX_SRC_sampler_handle, NT_TEX_SRC_sampler_heap_offset,
                                    NT_TEX_SRC_sampler_offset};
    const nt_call_uop *call = uop->call;
    if (!(nt_info(uop->instr)->flags & NT_NEEDS_SAMPLER) || m->env->renamed & 1 << NT_SPACE_TEXTURE)
        return 0;
    if (call->srcs[NT_TEX_SRC_sampler_deref].count) {
        uint32_t pointer =
            (uint32_t)nt_integer(m, call->srcs[NT_TEX_SRC_sampler_deref], 0, lane, &at->taint);
        bool is_own =
            pointer == (uint32_t)nt_integer(m, call->resource.handle, 0, lane, &at->taint);
        return is_own || nt_pointer_tag_of(pointer) != NT_POINTER_PLACE ||
                       nt_pointer_offset(pointer) >= m->env->places.count
                   ? 0
                   : nt_place_at(m->env, nt_pointer_offset(pointer))->hash;
    }
    uint64_t sampler = call->resource.handle.count ? 0 : nt_as_tex(uop->instr)->sampler_index;
    for (unsigned i = 0; i < NT_COUNT(kinds); i++) {
        for (unsigned c = 0; c < call->srcs[kinds[i]].count; c++)
            sampler += nt_integer(m, call->srcs[kinds[i]], c, lane, &at->taint) * (1 + nt_mix(c));
    }
    return sampler;
}

/* A derivative is undefined unless the whole quad takes it. Real shaders do sample under branches
 * that real quads take together, and random inputs part those quads. So the first shader is not
 * held to the rule, and the second only for the textures on which the first kept it. A texture that
 * is not uniform is sampled one by one in the end, which parts the quad too. */
static bool lacks_derivatives(const nt_machine *m, const nt_tex *tex, unsigned lane,
                              uint32_t texture) {
    uint64_t bit = UINT64_C(1) << (texture & 63);
    if (tex->texture_non_uniform || tex->sampler_non_uniform)
        nt_invocation_at(m, lane)->lone_textures |= bit;
    if (!m->whole_quads || !(nt_lanes_around(lane, 4) & m->wave->launched & ~m->active))
        return false;
    nt_invocation_at(m, lane)->lone_textures |= bit;
    if (!m->reference)
        return m->never_excludes;
    return !(m->reference->invocations.items[m->wave->first + lane].lone_textures & bit);
}

/* With four offsets, each component is the last of a gather at an offset of its own. */
static nt_exec_value gathered(angle at, const nt_tex *tex, unsigned c, unsigned bits,
                              bool is_float) {
    for (unsigned axis = 0; axis < 2; axis++)
        move_along(&at, at.seed + 16 * (uint64_t)NT_TEX_SRC_offset + axis, tex->offsets[c][axis]);
    return texel(&at, 3, bits, is_float);
}

/* The origin of the texture that a lane samples. */
static angle origin_of(nt_machine *m, const nt_uop *uop, unsigned lane) {
    const nt_call_uop *call = uop->call;
    const nt_instr *instr = uop->instr;
    const nt_tex *tex = nt_as_tex(instr);
    angle at = {0};
    at.texture = nt_resolve_resource(m, &call->resource, lane, &at.taint);
    /* Older releases tell it only by the type of a deref, which the other shader may have lost. */
    nt_mem_place *place = nt_place_at(m->env, at.texture);
    if (call->resource.dim != NT_DIM_UNKNOWN)
        place->dim = call->resource.dim + 1;
    at.dim = place->dim ? place->dim - 1U : NT_DIM_UNKNOWN;
    unsigned kind_of_read = nt_tex_samples(instr->op) ? 0 : 4U * instr->op + tex->gather_component;
    at.seed = nt_hash_combine(place->hash + kind_of_read + nt_mix(sampler_of(m, uop, lane, &at)),
                              m->env->seed + m->env->guess);
    at.is_wide = m->env->seed && nt_mix(place->hash + m->env->seed) & 1 &&
                 !call->srcs[NT_TEX_SRC_comparator].count;
    return at;
}

static bool names_one_texture(const nt_machine *m, const nt_call_uop *call) {
    nt_foreach_lane(kind, call->names) {
        if (!nt_vregs_are_uniform(m, call->srcs[kind]))
            return false;
    }
    return !m->tracking;
}

static void sample(nt_machine *m, const nt_uop *uop, unsigned lane, angle at) {
    const nt_call_uop *call = uop->call;
    const nt_tex *tex = nt_as_tex(uop->instr);
    nt_foreach_lane(kind, call->axes[!m->env->ignores_lod])
        add_operand(m, uop, (nt_tex_src)kind, lane, &at);
    /* A level that the derivatives give is not level 0, but the same for the whole texture. */
    if (call->takes_derivatives && !m->env->ignores_lod)
        move_along(&at, at.seed + 16 * (uint64_t)NT_TEX_SRC_lod, 0.7);
    bool is_undefined = call->takes_derivatives && lacks_derivatives(m, tex, lane, at.texture);
    bool is_float = nt_type_base(tex->dest_type) == NT_TYPE_float && call->result.bits >= 16;
    for (unsigned c = 0, bits = call->result.bits; c < call->result.count; c++) {
        /* The residency code comes last, however many components stand before it. */
        bool is_code = tex->sparse && c + 1 == call->result.count;
        nt_exec_value number = is_undefined                ? nt_undefined_number(m, bits)
                               : is_code                   ? texel(&at, 4, bits, false)
                               : tex->has_offsets && c < 4 ? gathered(at, tex, c, bits, is_float)
                                                           : texel(&at, c, bits, is_float);
        nt_set_result(m, call, c, lane, number, at.taint);
    }
}

static void sample_lanes(nt_machine *m, const nt_uop *uop) {
    bool is_uniform = names_one_texture(m, uop->call);
    unsigned first = nt_first_lane(m->active);
    angle origin = origin_of(m, uop, first);
    nt_foreach_lane(lane, m->active) {
        if (!is_uniform && lane != first)
            origin = origin_of(m, uop, lane);
        sample(m, uop, lane, origin);
    }
}

void nt_uop_texture(nt_machine *m, const nt_uop *uop) {
    nt_op op = uop->instr->op;
    m->work += COST * (uint64_t)__builtin_popcountll(m->active);
    if (op != NT_TEX_txs && op != NT_TEX_query_levels && op != NT_TEX_texture_samples) {
        sample_lanes(m, uop);
        return;
    }
    nt_foreach_lane(lane, m->active) {
        if (op == NT_TEX_txs)
            answer_size(m, uop->call, nt_as_tex(uop->instr)->dim, uop->call->srcs[NT_TEX_SRC_lod],
                        lane);
        else
            answer_count(m, uop->call, nt_info(uop->instr)->name, lane);
    }
}
