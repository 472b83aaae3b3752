/* Small changes of convention, each of which is undone by one edit. */
#include "check/bridge/pair.h"
#include "utils/floats.h"

/* ---- nir_lower_uniforms_to_ubo takes block 0 for the loose uniforms */

static bool has_default_ubo(const nt_pair *pair, unsigned side) {
    const char *value = nt_header_get(pair->sides[side].shader, "first_ubo_is_default_ubo");
    return value && strcmp(value, "false") != 0;
}

bool nt_ubos_were_renumbered(nt_pair *pair) {
    return !has_default_ubo(pair, NT_BEFORE) && has_default_ubo(pair, NT_AFTER) &&
           pair->sides[NT_BEFORE].counts[NT_INTR_load_ubo];
}

void nt_renumber_ubos(nt_pair *pair) {
    nt_foreach_live(load, pair, NT_BEFORE) {
        if (load->op != NT_INTR_load_ubo)
            continue;
        nt_builder b = nt_builder_before(load);
        nt_instr *block = nt_src(load, 0);
        nt_set_src(load, 0,
                   nt_build2(&b, NT_ALU_iadd, block, nt_build_int(&b, 1, block->bit_size)));
    }
}

/* Their offsets count words or vec4s, for the whole shader. The ranges, which the pass scales to
 * bytes, tell which. */
static unsigned uniform_unit(const nt_pair *pair) {
    int32_t widest[2] = {0, 0};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_live(load, pair, side) {
            uint64_t block;
            if (side == NT_BEFORE
                    ? load->op == NT_INTR_load_uniform
                    : load->op == NT_INTR_load_ubo &&
                          nt_channel_is_const(nt_operand_channel(load, 0, 0), &block) && !block)
                widest[side] = NT_MAX(widest[side], nt_index_value(load, NT_IDX_range));
        }
    }
    if (nt_became_commoner(pair, NT_INTR_load_ubo_vec4))
        return 16;
    int64_t units = widest[NT_BEFORE], bytes = widest[NT_AFTER];
    return !units ? 0 : bytes == 4 * units ? 4 : bytes == 16 * units ? 16 : 0;
}

bool nt_uniforms_became_ubo(nt_pair *pair) {
    return nt_became_rarer(pair, NT_INTR_load_uniform) &&
           !pair->sides[NT_AFTER].counts[NT_INTR_load_uniform] && has_default_ubo(pair, NT_AFTER) &&
           uniform_unit(pair);
}

void nt_read_uniforms_as_ubo(nt_pair *pair) {
    unsigned unit = uniform_unit(pair);
    nt_foreach_live(load, pair, NT_BEFORE) {
        if (load->op != NT_INTR_load_uniform)
            continue;
        nt_builder b = nt_builder_before(load);
        unsigned size = nt_src(load, 0)->bit_size;
        nt_instr *base = nt_build_int(&b, nt_index_value(load, NT_IDX_base), size);
        nt_instr *units = nt_build2(&b, NT_ALU_iadd, nt_src(load, 0), base);
        nt_instr *bytes = nt_build2(&b, NT_ALU_imul, units, nt_build_int(&b, unit, size));
        nt_instr *srcs[] = {nt_build_int(&b, 0, 32), bytes};
        nt_replace(load, nt_build_intrinsic(&b, NT_INTR_load_ubo, srcs, load->bit_size,
                                            load->num_components));
    }
}

/* ---- A part of a UBO is copied to Adreno's constant file */

static bool has_dynamic_range(const nt_instr *load) {
    return load->op == NT_INTR_load_ubo && nt_index_value(load, NT_IDX_range) > 0 &&
           !nt_is_const(nt_operand_channel(load, 1, 0).def);
}

bool nt_ubos_were_copied(nt_pair *pair) {
    if (pair->growth[NT_INTR_copy_ubo_to_uniform_ir3] <= 0)
        return false;
    nt_foreach_live(load, pair, NT_BEFORE) {
        if (has_dynamic_range(load))
            return true;
    }
    return false;
}

/* Only the range that a load declares is copied, and to leave it was undefined all along. An
 * undefined offset makes the checker leave that value out. */
void nt_bound_ubo_loads(nt_pair *pair) {
    nt_foreach_live(load, pair, NT_BEFORE) {
        if (!has_dynamic_range(load))
            continue;
        nt_builder b = nt_builder_before(load);
        nt_instr *offset = nt_src(load, 1);
        int64_t room =
            nt_index_value(load, NT_IDX_range) - load->num_components * load->bit_size / 8;
        nt_instr *first =
            nt_build_int(&b, nt_index_value(load, NT_IDX_range_base), offset->bit_size);
        nt_instr *distance = nt_build2(&b, NT_ALU_isub, offset, first);
        nt_instr *inside =
            nt_build2(&b, NT_ALU_uge, nt_build_int(&b, room, offset->bit_size), distance);
        nt_set_src(
            load, 1,
            nt_build3(&b, NT_ALU_bcsel, inside, offset, nt_build_undef(&b, offset->bit_size, 1)));
    }
}

/* ---- The constant file gets its push constants from the preamble, and no longer from the driver
 */

bool nt_push_copy_was_added(nt_pair *pair) {
    return !pair->sides[NT_BEFORE].counts[NT_INTR_copy_push_const_to_uniform_ir3] &&
           pair->sides[NT_AFTER].counts[NT_INTR_copy_push_const_to_uniform_ir3];
}

void nt_drop_push_copy(nt_pair *pair) {
    nt_foreach_live(instr, pair, NT_AFTER) {
        if (instr->op == NT_INTR_copy_push_const_to_uniform_ir3)
            nt_remove(instr);
    }
}

/* ---- With the option instance_id_includes_base_index, gl_InstanceIndex is load_instance_id */

static nt_var *instance_index(const nt_pair *pair, unsigned side) {
    nt_foreach_live(instr, pair, side) {
        nt_var *var = instr->op == NT_OP_deref_var ? nt_as_deref(instr)->var : NULL;
        if (var && var->mode == NT_MODE_system && var->location == NT_SYSTEM_VALUE_INSTANCE_INDEX)
            return var;
    }
    return NULL;
}

bool nt_instance_includes_base(nt_pair *pair) {
    return pair->options->from_driver && instance_index(pair, NT_BEFORE) &&
           !instance_index(pair, NT_AFTER) && nt_became_commoner(pair, NT_INTR_load_instance_id) &&
           !nt_became_commoner(pair, NT_INTR_load_base_instance);
}

void nt_drop_instance_base(nt_pair *pair) {
    instance_index(pair, NT_BEFORE)->location = NT_SYSTEM_VALUE_INSTANCE_ID;
}

/* ---- amul, a product that only makes an offset, becomes a product of 24 bits */

bool nt_products_were_narrowed(nt_pair *pair) {
    return nt_became_rarer(pair, NT_ALU_amul) && nt_became_commoner(pair, NT_ALU_imul24);
}

static nt_instr *fits_24_bits(nt_builder *b, nt_instr *product, unsigned i) {
    nt_alu_src src = {nt_src(product, i), product->srcs[i].swizzle};
    nt_instr *value = nt_build_swizzle(b, src, product->num_components);
    nt_instr *narrow = nt_build2(b, NT_ALU_imul24, value, nt_build_int(b, 1, 32));
    return nt_build2(b, NT_ALU_ieq, value, narrow);
}

/* The pass knows that the buffer is small, so a larger factor was out of bounds all along. */
void nt_bound_products(nt_pair *pair) {
    nt_foreach_live(product, pair, NT_BEFORE) {
        if (product->op != NT_ALU_amul || product->bit_size != 32)
            continue;
        nt_builder b = nt_builder_after(product);
        nt_instr *first_fits = fits_24_bits(&b, product, 0);
        nt_instr *fits = nt_build2(&b, NT_ALU_iand, first_fits, fits_24_bits(&b, product, 1));
        nt_instr *bounded = nt_build3(&b, NT_ALU_bcsel, fits, product, nt_build_undef(&b, 32, 1));
        nt_replace_uses(product, bounded);
        nt_set_src(bounded, 1, product);
    }
}

/* ---- The position becomes that of the pixel, whose centre may be at whole numbers */

/* Whether it adds a half to a pixel's coordinate, as exec/models/pixel.nir does. */
static bool centres_pixel(const nt_instr *add) {
    uint64_t half;
    if (add->op != NT_ALU_fadd || add->num_components != 1 || add->bit_size != 32 ||
        !nt_channel_is_const(nt_operand_channel(add, 1, 0), &half) ||
        half != nt_float_bits(0.5, 32))
        return false;
    nt_channel corner = nt_operand_channel(add, 0, 0);
    /* All of one model has the source position of its intrinsic. */
    return corner.def->op == NT_ALU_u2f32 && corner.def->offset == add->offset &&
           nt_operand_channel(corner.def, 0, corner.index).def->op == NT_ALU_f2u16;
}

/* nir_lower_frag_coord_to_pixel_coord expects the half to have been taken out before. Where a pass
 * keeps it, AFTER has more sums than BEFORE has of its own. */
bool nt_centre_was_dropped(nt_pair *pair) {
    return pair->growth[NT_INTR_load_pixel_coord] > 0 && pair->growth[NT_ALU_u2f32] > 0 &&
           pair->growth[NT_ALU_fadd] <= 0;
}

void nt_drop_centre(nt_pair *pair) {
    nt_foreach_live(add, pair, NT_BEFORE) {
        if (centres_pixel(add))
            nt_replace(add, nt_src(add, 0));
    }
}
