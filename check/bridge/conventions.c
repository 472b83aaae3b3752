/* Small changes of convention, each of which is undone by one edit. */
#include "check/bridge/pair.h"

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

/* ---- A part of a UBO is copied to Adreno's constant file */

static bool has_dynamic_range(const nt_instr *load) {
    return load->op == NT_INTR_load_ubo && nt_index_value(load, NT_IDX_range) > 0 &&
           !nt_is_const(nt_operand_channel(load, 1, 0).def);
}

bool nt_ubos_were_copied(nt_pair *pair) {
    if (!nt_became_commoner(pair, NT_INTR_load_const_ir3))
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
