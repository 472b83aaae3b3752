/* Finds which texture and sampler each lane names, and what the other operands are for. */
#include "exec/machine/texels.h"
#include "ir/query.h"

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

/* 0 for the sampler that comes with the texture. Where a step names textures anew, it names
 * samplers anew too, and nothing tells which is which. */
static uint64_t sampler_of(const nt_machine *m, const nt_uop *uop, unsigned lane, nt_surface *on) {
    static const uint8_t kinds[] = {NT_TEX_SRC_sampler_handle, NT_TEX_SRC_sampler_heap_offset,
                                    NT_TEX_SRC_sampler_offset};
    const nt_call_uop *call = uop->call;
    if (!(nt_info(uop->instr)->flags & NT_NEEDS_SAMPLER) || m->env->renamed & 1 << NT_SPACE_TEXTURE)
        return 0;
    if (call->srcs[NT_TEX_SRC_sampler_deref].count) {
        uint32_t pointer =
            (uint32_t)nt_integer(m, call->srcs[NT_TEX_SRC_sampler_deref], 0, lane, &on->taint);
        bool is_own =
            pointer == (uint32_t)nt_integer(m, call->resource.handle, 0, lane, &on->taint);
        return is_own || nt_pointer_tag_of(pointer) != NT_POINTER_PLACE ||
                       nt_pointer_offset(pointer) >= m->env->places.count
                   ? 0
                   : nt_place_at(m->env, nt_pointer_offset(pointer))->hash;
    }
    uint64_t sampler = call->resource.handle.count ? 0 : nt_as_tex(uop->instr)->sampler_index;
    for (unsigned i = 0; i < NT_COUNT(kinds); i++) {
        for (unsigned c = 0; c < call->srcs[kinds[i]].count; c++)
            sampler += nt_integer(m, call->srcs[kinds[i]], c, lane, &on->taint) * (1 + nt_mix(c));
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

static nt_surface surface_of(nt_machine *m, const nt_uop *uop, uint64_t lanes) {
    const nt_call_uop *call = uop->call;
    const nt_instr *instr = uop->instr;
    unsigned lane = nt_first_lane(lanes);
    nt_surface on = {.lanes = lanes};
    on.texture = nt_resolve_resource(m, &call->resource, lane, &on.taint);
    /* Older releases tell it only by the type of a deref, which the other shader may have lost. */
    nt_mem_place *place = nt_place_at(m->env, on.texture);
    if (call->resource.dim != NT_DIM_UNKNOWN)
        place->dim = call->resource.dim + 1;
    on.dim = place->dim ? place->dim - 1U : NT_DIM_UNKNOWN;
    unsigned kind_of_read =
        nt_tex_samples(instr->op) ? 0 : 4U * instr->op + nt_as_tex(instr)->gather_component;
    on.seed = nt_hash_combine(place->hash + kind_of_read + nt_mix(sampler_of(m, uop, lane, &on)),
                              m->env->seed + m->env->guess);
    on.is_wide = m->env->seed && nt_mix(place->hash + m->env->seed) & 1 &&
                 !call->srcs[NT_TEX_SRC_comparator].count;
    return on;
}

/* Of `lanes`, those that name the texture and the sampler as the first does. */
static uint64_t lanes_on_one_surface(const nt_machine *m, const nt_call_uop *call, uint64_t lanes) {
    unsigned first = nt_first_lane(lanes);
    nt_foreach_lane(kind, call->names) {
        nt_vregs name = call->srcs[kind];
        if (nt_vregs_are_uniform(m, name))
            continue;
        for (unsigned i = 0, words = nt_vregs_for(name.bits); i < name.count * words; i++) {
            nt_foreach_lane(lane, lanes)
                lanes ^=
                    (uint64_t)!nt_lanes_are_alike(m, name.vregs[i / words] + i % words, first, lane)
                    << lane;
        }
    }
    return lanes;
}

void nt_uop_texture(nt_machine *m, const nt_uop *uop) {
    m->work += NT_TEXTURE_COST * (uint64_t)__builtin_popcountll(m->active);
    for (uint64_t left = m->active, lanes; left; left &= ~lanes) {
        lanes = lanes_on_one_surface(m, uop->call, left);
        nt_surface on = surface_of(m, uop, lanes);
        uint64_t undefined = 0;
        nt_foreach_lane(lane, uop->call->takes_derivatives ? lanes : 0)
            undefined |= (uint64_t)lacks_derivatives(m, nt_as_tex(uop->instr), lane, on.texture)
                         << lane;
        nt_sample_surface(m, uop, on, undefined);
    }
}
