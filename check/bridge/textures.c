/* Texture instructions whose operands take the form that the hardware wants. */
#include "check/bridge/pair.h"

enum { CUBE_LAYER_STEP = 8 };

static nt_instr *channel(nt_builder *b, nt_instr *value, unsigned c) {
    return nt_build_swizzle(b, (nt_alu_src){value, nt_splat(c)}, 1);
}

/* ---- On AMD a direction becomes a point on a face, though the instruction still says Cube */

bool nt_cubes_were_projected(nt_pair *pair) {
    return nt_became_commoner(pair, NT_ALU_cube_amd) &&
           !pair->sides[NT_BEFORE].counts[NT_ALU_cube_amd];
}

/* cube_amd gives t, s, twice the major axis and the face. Points on a face run from 1 to 2. */
static nt_instr *project(nt_builder *b, nt_instr *direction) {
    nt_alu_src xyz = {direction, NT_IDENTITY}, parts[3] = {0};
    nt_instr *cube = nt_build_alu(b, NT_ALU_cube_amd, &xyz, 4);
    nt_instr *scale = nt_build1(b, NT_ALU_frcp, nt_build1(b, NT_ALU_fabs, channel(b, cube, 2)));
    nt_instr *centre = nt_build_float(b, 1.5, 32);
    parts[0].def = nt_build3(b, NT_ALU_ffma, channel(b, cube, 1), scale, centre);
    parts[1].def = nt_build3(b, NT_ALU_ffma, channel(b, cube, 0), scale, centre);
    parts[2].def = channel(b, cube, 3);
    if (direction->num_components == 4) {
        nt_instr *layer = nt_build1(b, NT_ALU_fround_even, channel(b, direction, 3));
        parts[2].def =
            nt_build3(b, NT_ALU_ffma, layer, nt_build_float(b, CUBE_LAYER_STEP, 32), parts[2].def);
    }
    return nt_build_vec(b, parts, 3);
}

void nt_project_cubes(nt_pair *pair) {
    nt_foreach_live(tex, pair, NT_BEFORE) {
        nt_use *coord = tex->kind == NT_KIND_TEX && nt_as_tex(tex)->dim == NT_DIM_Cube
                            ? nt_tex_operand(tex, NT_TEX_SRC_coord)
                            : NULL;
        if (!coord || coord->def->num_components < 3)
            continue;
        /* Older GPUs also clamp the layer. */
        if (tex->op == NT_TEX_txd || coord->def->bit_size != 32 || coord->def->num_components == 4)
            pair->doubt = "a cube's gradients, layer or 16-bit direction are given in a new way";
        nt_builder b = nt_builder_before(tex);
        if (coord->def->bit_size == 32)
            nt_set_use(coord, project(&b, coord->def));
    }
}

/* ---- Operands are packed into `backend1` and `backend2` */

static bool is_packed(nt_tex_src src) {
    return src == NT_TEX_SRC_backend1 || src == NT_TEX_SRC_backend2;
}

static bool has_packed(const nt_instr *tex) {
    return nt_tex_operand(tex, NT_TEX_SRC_backend1) || nt_tex_operand(tex, NT_TEX_SRC_backend2);
}

static bool was_packed(const nt_handle_pair *textures) {
    return textures->kind == NT_HANDLE_OF_TEXTURE && !has_packed(textures->users[NT_BEFORE]) &&
           has_packed(textures->users[NT_AFTER]);
}

bool nt_tex_operands_were_packed(nt_pair *pair) {
    nt_foreach_item(textures, &pair->handles) {
        if (was_packed(textures))
            return true;
    }
    return false;
}

/* The packed components of an instruction, and which of them have been given a meaning. */
typedef struct packing {
    nt_channel channels[2 * NT_MAX_COMPONENTS];
    unsigned count;
    uint64_t taken;
} packing;

/* An operand is packed whole, so only where it starts is looked for. */
static nt_instr *unpack(nt_pair *pair, packing *packed, nt_builder *b, nt_instr *operand) {
    unsigned width = operand->num_components;
    for (unsigned start = 0; start + width <= packed->count; start++) {
        nt_alu_src parts[NT_MAX_COMPONENTS];
        bool fits = !(packed->taken >> start & nt_bit_mask(width));
        for (unsigned c = 0; c < width && fits; c++) {
            nt_channel found = packed->channels[start + c];
            parts[c] = (nt_alu_src){found.def, nt_splat(found.index)};
            fits = found.def->bit_size == operand->bit_size &&
                   nt_fingerprint_of(pair, NT_AFTER, found).loose ==
                       nt_fingerprint_of(pair, NT_BEFORE, (nt_channel){operand, c}).loose;
        }
        if (fits) {
            packed->taken |= nt_bit_mask(width) << start;
            return nt_build_vec(b, parts, width);
        }
    }
    return NULL;
}

static bool unpack_tex(nt_pair *pair, nt_instr *before, nt_instr *after) {
    packing packed = {0};
    nt_foreach_operand(use, after) {
        for (unsigned c = 0; is_packed(use->tex_src) && c < use->def->num_components; c++)
            packed.channels[packed.count++] = (nt_channel){use->def, c};
    }
    nt_builder b = nt_builder_before(after);
    NT_VEC(nt_use) found = {0};
    nt_foreach_operand(use, before) {
        if (nt_tex_operand(after, use->tex_src) ||
            nt_tex_src_names(use->tex_src, NT_HANDLE_OF_TEXTURE) ||
            nt_tex_src_names(use->tex_src, NT_HANDLE_OF_SAMPLER))
            continue;
        nt_instr *value = unpack(pair, &packed, &b, use->def);
        if (!value)
            return false;
        nt_push(&pair->arena, &found, (nt_use){.def = value, .tex_src = use->tex_src});
    }
    uint64_t dropped = UINT64_C(1) << NT_TEX_SRC_backend1 | UINT64_C(1) << NT_TEX_SRC_backend2;
    nt_instr *copy = nt_copy_tex(nt_latest(pair, after), dropped, found.count);
    for (unsigned i = 0, at = copy->num_srcs - found.count; i < found.count; i++, at++) {
        copy->srcs[at].tex_src = found.items[i].tex_src;
        nt_set_src(copy, at, found.items[i].def);
    }
    nt_replace_later(pair, after, copy);
    return true;
}

void nt_unpack_tex_operands(nt_pair *pair) {
    nt_foreach_item(textures, &pair->handles) {
        if (was_packed(textures) &&
            !unpack_tex(pair, textures->users[NT_BEFORE], textures->users[NT_AFTER]))
            pair->doubt = "the operands of a texture instruction are packed in an unknown way";
    }
}

/* ---- Adreno starts some lookups before the shader does */

bool nt_lookups_were_prefetched(nt_pair *pair) {
    return nt_became_commoner(pair, NT_TEX_tex_pre_dispatchable);
}

void nt_unprefetch_lookups(nt_pair *pair) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_live(tex, pair, side) {
            if (tex->op == NT_TEX_tex_pre_dispatchable)
                tex->op = NT_TEX_tex;
        }
    }
}
