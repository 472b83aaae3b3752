/* Sorts instructions by the part that they play in a shader's interface. */
#include "check/bridge/pair.h"
#include "utils/span.h"

/* `load` of `image_deref_load`, `bindless_image_load` and the like; empty for other intrinsics. */
static nt_span image_operation(const nt_instr *instr) {
    nt_span name = nt_span_of(nt_info(instr)->name);
    nt_span_take(&name, "bindless_");
    if (instr->kind != NT_KIND_INTRINSIC || !instr->num_srcs || !nt_span_take(&name, "image_"))
        return (nt_span){0};
    if (!nt_span_take(&name, "deref_"))
        nt_span_take(&name, "heap_");
    return name;
}

bool nt_is_image_intrinsic(const nt_instr *instr) {
    return image_operation(instr).length;
}

static bool is_image_query(const nt_instr *instr) {
    nt_span operation = image_operation(instr);
    return operation.length &&
           (nt_span_is(operation, "size") || nt_span_is(operation, "samples") ||
            nt_span_is(operation, "levels") || nt_span_is(operation, "descriptor_amd"));
}

static bool is_read_only(const nt_access_info *access) {
    return access->memory == NT_MEMORY_UBO || access->memory == NT_MEMORY_PUSH ||
           access->memory == NT_MEMORY_UNIFORM || access->memory == NT_MEMORY_CONSTANT;
}

nt_read_kind nt_read_kind_of(const nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_load_input:
    case NT_INTR_load_interpolated_input:
    case NT_INTR_load_per_vertex_input:
    case NT_INTR_load_per_primitive_input: return NT_READ_INPUT;
    case NT_TEX_descriptor_amd:
    case NT_TEX_sampler_descriptor_amd:
    case NT_INTR_ssbo_descriptor_amd:
    case NT_TEX_txs:
    case NT_TEX_query_levels:
    case NT_TEX_texture_samples:
    case NT_INTR_get_ssbo_size:
    case NT_INTR_get_ubo_size:
    case NT_INTR_deref_buffer_array_length: return NT_READ_SIZE;
    case NT_INTR_vulkan_resource_index:
    case NT_INTR_vulkan_resource_reindex:
    case NT_INTR_load_vulkan_descriptor: return NT_READ_DESCRIPTOR;
    case NT_INTR_load_param:
    case NT_INTR_load_preamble:
    case NT_INTR_decl_reg: return NT_READ_NONE;
    default: break;
    }
    if (instr->kind != NT_KIND_INTRINSIC || !nt_has_def(instr))
        return NT_READ_NONE;
    const nt_access_info *access = nt_access_of(instr);
    if (access)
        return is_read_only(access) ? NT_READ_MEMORY : NT_READ_NONE;
    if (is_image_query(instr))
        return NT_READ_SIZE;
    bool is_load = nt_span_starts(nt_span_of(nt_info(instr)->name), "load_");
    return is_load && !instr->num_srcs && instr->op != NT_INTR_unknown ? NT_READ_SYSVAL
                                                                       : NT_READ_NONE;
}

bool nt_is_effect(const nt_instr *instr) {
    /* Mesa's table gives some system values no flags at all. */
    return instr->kind == NT_KIND_CALL ||
           (instr->kind == NT_KIND_INTRINSIC && !nt_can_eliminate(instr) &&
            nt_read_kind_of(instr) != NT_READ_SYSVAL);
}

bool nt_is_driver_read(const nt_instr *instr) {
    if (instr->op == NT_INTR_load_tess_coord_xy)
        return true;
    /* Intel's drivers fetch system values as attributes that have no location. */
    if (instr->op == NT_INTR_load_input)
        return nt_io_location(nt_index_value(instr, NT_IDX_io_semantics)) == NT_IO_UNKNOWN_LOCATION;
    if (instr->kind == NT_KIND_TEX)
        return strstr(nt_info(instr)->name, "descriptor") ||
               strstr(nt_info(instr)->name, "resinfo");
    if (instr->kind != NT_KIND_INTRINSIC || !nt_has_def(instr) || nt_is_effect(instr))
        return false;
    const nt_access_info *access = nt_access_of(instr);
    if (access)
        return is_read_only(access) || nt_can_reorder(instr);
    return nt_info(instr)->flags & (NT_VENDOR | NT_OPAQUE);
}

static uint64_t access_family(unsigned kind, unsigned memory, unsigned apart) {
    return nt_hash_combine(NT_NUM_OPS + 16 * kind + memory, apart);
}

static uint64_t deref_access_family(const nt_instr *instr) {
    const nt_instr *deref = nt_src(instr, 0);
    uint32_t modes = nt_is_deref(deref) ? nt_as_deref(deref)->modes : 0;
    unsigned kind = instr->op == NT_INTR_load_deref    ? NT_ACCESS_KIND_LOAD
                    : instr->op == NT_INTR_store_deref ? NT_ACCESS_KIND_STORE
                                                       : NT_ACCESS_KIND_ATOMIC;
    if (modes == NT_MODE_ubo || modes == NT_MODE_ssbo)
        return access_family(kind, modes == NT_MODE_ubo ? NT_MEMORY_UBO : NT_MEMORY_SSBO, 0);
    return nt_hash_combine(instr->op, modes);
}

static bool is_deref_access(const nt_instr *instr) {
    return instr->op == NT_INTR_load_deref || instr->op == NT_INTR_store_deref ||
           instr->op == NT_INTR_deref_atomic || instr->op == NT_INTR_deref_atomic_swap;
}

bool nt_reaches_buffer(const nt_instr *instr) {
    enum {
        MODES = NT_MODE_ubo | NT_MODE_ssbo | NT_MODE_push_const | NT_MODE_uniform |
                NT_MODE_constant | NT_MODE_global
    };
    const nt_access_info *access = nt_access_of(instr);
    if (access)
        return access->memory != NT_MEMORY_SHARED && access->memory != NT_MEMORY_SCRATCH;
    return is_deref_access(instr) && nt_is_deref(nt_src(instr, 0)) &&
           nt_as_deref(nt_src(instr, 0))->modes & MODES;
}

bool nt_is_output_store(const nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_store_output:
    case NT_INTR_store_per_vertex_output:
    case NT_INTR_store_per_primitive_output:
    case NT_INTR_store_per_view_output: return true;
    case NT_INTR_store_deref:
        return nt_is_deref(nt_src(instr, 0)) &&
               nt_as_deref(nt_src(instr, 0))->modes == NT_MODE_shader_out;
    default: return false;
    }
}

uint64_t nt_family_of(const nt_instr *instr) {
    const nt_access_info *access = nt_access_of(instr);
    if (access)
        return access_family(access->kind, access->memory, access->is_apart ? instr->op : 0);
    if (is_deref_access(instr))
        return deref_access_family(instr);
    nt_span name = image_operation(instr);
    if (instr->op == NT_INTR_unknown)
        name = nt_span_of(nt_info(instr)->name);
    return name.length ? nt_hash_bytes(name.text, name.length) : nt_mix(instr->op);
}

bool nt_tex_src_names(nt_tex_src src, nt_handle_kind kind) {
    return src < NT_NUM_TEX_SRCS &&
           nt_span_starts(nt_span_of(nt_tex_src_infos[src].name),
                          kind == NT_HANDLE_OF_TEXTURE ? "texture_" : "sampler_");
}

nt_use *nt_buffer_operand(const nt_instr *instr) {
    const nt_access_info *access = nt_access_of(instr);
    if (access)
        return access->handle_src == NT_NO_SRC ? NULL : &instr->srcs[access->handle_src];
    if (instr->op == NT_INTR_get_ssbo_size || instr->op == NT_INTR_get_ubo_size)
        return instr->srcs;
    if (!is_deref_access(instr) && instr->op != NT_INTR_deref_buffer_array_length)
        return NULL;
    while (instr->num_srcs && nt_is_deref(nt_src(instr, 0)))
        instr = nt_src(instr, 0);
    bool is_buffer = instr->op == NT_OP_deref_cast && (nt_as_deref(instr)->modes == NT_MODE_ubo ||
                                                       nt_as_deref(instr)->modes == NT_MODE_ssbo);
    return is_buffer ? instr->srcs : NULL;
}

bool nt_is_drivers_pass(const nt_pair *pair) {
    if (!pair->options->pass || !pair->options->from_driver)
        return false;
    /* The helpers that walk a shader for a callback lend their names to drivers' passes. */
    nt_span name = nt_span_of(pair->options->pass);
    return !nt_span_starts(name, "nir_") || nt_span_starts(name, "nir_shader_");
}

/* A list of slots that only appears had not been gathered before, which shows nothing. */
static bool line_changed(const nt_shader *before, const nt_shader *after, const char *key,
                         bool may_be_new) {
    const char *old = nt_header_get(before, key), *new = nt_header_get(after, key);
    return old ? !new || strcmp(old, new) != 0 : new &&may_be_new;
}

bool nt_header_shows_linking(const nt_shader *before, const nt_shader *after, bool outputs) {
    return line_changed(before, after, outputs ? "next_stage" : "prev_stage", true) ||
           line_changed(before, after, outputs ? "outputs_written" : "inputs_read", false) ||
           line_changed(before, after, outputs ? "patch_outputs_written" : "patch_inputs_read",
                        false);
}

bool nt_is_linking(const nt_pair *pair, bool outputs) {
    return pair->options->linked ||
           (pair->options->from_driver &&
            nt_header_shows_linking(pair->sides[NT_BEFORE].shader, pair->sides[NT_AFTER].shader,
                                    outputs));
}
