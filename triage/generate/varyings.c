/* Inputs and outputs, as variables or as the intrinsics that nir_lower_io makes of them. Input 0
 * holds integers and input 1 floats; the first outputs take floats, and the others integers. */
#include <stdio.h>

#include "triage/generate/generator.h"

typedef struct slot {
    int32_t location;
    char name[32];
} slot;

static slot slot_of(const nt_generator *g, bool is_output, unsigned i) {
    bool is_colour = is_output && nt_gen_is_fragment(g);
    bool is_attribute = !is_output && g->shader->info.stage == NT_STAGE_VERTEX;
    slot found = {(int32_t)i + (is_colour      ? NT_FRAG_RESULT_DATA0
                                : is_attribute ? NT_VERT_ATTRIB_GENERIC0
                                               : NT_VARYING_SLOT_VAR0)};
    snprintf(found.name, sizeof found.name, "%s%u",
             is_colour      ? "FRAG_RESULT_DATA"
             : is_attribute ? "VERT_ATTRIB_GENERIC"
                            : "VARYING_SLOT_VAR",
             i);
    return found;
}

/* A geometry shader reads one vertex. */
static bool is_arrayed(const nt_generator *g, bool is_output) {
    return !is_output && g->shader->info.stage == NT_STAGE_GEOMETRY;
}

static nt_var *declare(nt_generator *g, bool is_output, unsigned i, bool is_float) {
    char name[16], place[64];
    slot at = slot_of(g, is_output, i);
    snprintf(name, sizeof name, "%s%u", is_output ? "out" : "in", i);
    snprintf(place, sizeof place, "%s.xyzw, 0, 0", at.name);
    const nt_type *type = nt_vector_type(g->shader, is_float ? NT_TYPE_float32 : NT_TYPE_uint32, 4);
    if (is_arrayed(g, is_output))
        type = nt_array_type(g->shader, type, 1);
    nt_var *var =
        nt_var_new(g->shader, NULL, name, type, is_output ? NT_MODE_shader_out : NT_MODE_shader_in);
    var->place = nt_intern(g->shader, nt_span_of(place));
    var->location = at.location;
    return var;
}

void nt_gen_declare_varyings(nt_generator *g) {
    if (g->lowered_io) {
        nt_header_set(g->shader, "io_lowered", "true");
        return;
    }
    for (unsigned i = 0; i < NT_COUNT(g->inputs); i++)
        g->inputs[i] = declare(g, false, i, i == 1);
    for (unsigned i = 0; i < NT_GEN_OUTPUTS; i++)
        g->outputs[i] = declare(g, true, i, i < NT_GEN_FLOAT_OUTPUTS);
}

static nt_instr *place_access(nt_generator *g, nt_instr *access, unsigned i, unsigned component,
                              bool is_float) {
    bool is_output = !nt_has_def(access);
    slot at = slot_of(g, is_output, i);
    char text[64];
    snprintf(text, sizeof text, "io location=%s slots=1", at.name);
    nt_set_index(access, NT_IDX_base, (int32_t)i);
    nt_set_index(access, NT_IDX_component, (int32_t)component);
    nt_set_index(access, is_output ? NT_IDX_src_type : NT_IDX_dest_type,
                 is_float ? NT_TYPE_float32 : NT_TYPE_uint32);
    if (nt_find_index(access, NT_IDX_range))
        nt_set_index(access, NT_IDX_range, 1);
    nt_index *io = nt_find_index(access, NT_IDX_io_semantics);
    io->value = nt_io_pack((unsigned)at.location, 1, 0);
    io->text = nt_intern(g->shader, nt_span_of(text));
    return access;
}

nt_instr *nt_gen_read_varying(nt_generator *g, bool is_float, unsigned width) {
    if (!g->lowered_io) {
        nt_instr *deref = nt_build_deref_var(&g->b, g->inputs[is_float]);
        if (is_arrayed(g, false))
            deref = nt_build_deref_array(&g->b, deref, nt_gen_number(g, 0));
        return nt_build_load_deref(&g->b, deref);
    }
    nt_op op = is_arrayed(g, false) ? NT_INTR_load_per_vertex_input : NT_INTR_load_input;
    nt_instr *zero = nt_gen_number(g, 0), *srcs[] = {zero, zero};
    if (is_float && nt_gen_is_fragment(g)) {
        op = NT_INTR_load_interpolated_input;
        srcs[0] = nt_build_intrinsic(&g->b, NT_INTR_load_barycentric_pixel, NULL, 32, 2);
        nt_set_index(srcs[0], NT_IDX_interp_mode, NT_INTERP_SMOOTH);
    }
    width = nt_gen_one_in(g, 4) ? 4 : width;
    nt_instr *load = nt_build_intrinsic(&g->b, op, srcs, 32, width);
    return place_access(g, load, is_float, nt_gen_below(g, 5 - width), is_float);
}

void nt_gen_write_varying(nt_generator *g, nt_gen_value value, unsigned first) {
    /* The passes that merge stores need several to one slot. */
    unsigned turn = g->aim && nt_gen_one_in(g, 2) ? g->num_stores : g->num_stores++;
    unsigned count = NT_MIN(value.def->num_components - first, 4);
    unsigned ints = NT_GEN_OUTPUTS - NT_GEN_FLOAT_OUTPUTS;
    unsigned output =
        value.is_float ? turn % NT_GEN_FLOAT_OUTPUTS : NT_GEN_FLOAT_OUTPUTS + turn % ints;
    unsigned at = nt_gen_below(g, 5 - count);
    /* An intrinsic may start at any component; a variable is stored whole, under a mask. */
    unsigned component = g->lowered_io ? nt_gen_below(g, at + 1) : 0;
    at -= component;
    nt_swizzle swizzle = nt_splat(first);
    for (unsigned i = 0; i < count; i++)
        swizzle = nt_swizzle_with(swizzle, at + i, first + i);
    nt_op op = value.def->bit_size == 32 ? NT_ALU_mov
               : value.is_float          ? NT_ALU_f2f32
                                         : NT_ALU_u2u32;
    nt_instr *wide =
        nt_build_alu(&g->b, op, &(nt_alu_src){value.def, swizzle}, g->lowered_io ? at + count : 4);
    nt_instr *store;
    if (g->lowered_io) {
        store = nt_build_intrinsic(&g->b, NT_INTR_store_output,
                                   (nt_instr *[]){wide, nt_gen_number(g, 0)}, 0, 0);
        place_access(g, store, output, component, value.is_float);
    } else {
        store = nt_build_store_deref(&g->b, nt_build_deref_var(&g->b, g->outputs[output]), wide);
    }
    nt_set_index(store, NT_IDX_write_mask, (int32_t)(nt_bit_mask(count) << at));
}
