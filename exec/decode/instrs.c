/* Sends each instruction to its decoder, and decodes the intrinsics that stand alone. */
#include "exec/decode/decoder.h"
#include "utils/span.h"

static void decode_constant(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    uint32_t *vregs = nt_raw_array(d->arena, uint32_t, instr->num_components);
    for (unsigned c = 0; c < instr->num_components; c++)
        vregs[c] = nt_constant_vreg(d, nt_const_values(instr)[c], instr->bit_size);
    nt_define(d, (nt_vregs){vregs, instr->num_components, instr->bit_size});
}

/* ---- Registers. Each component has a word, or two, whatever its size. */

static uint32_t register_element_bytes(const nt_instr *decl) {
    return 4 * nt_vregs_for((unsigned)nt_index_value(decl, NT_IDX_bit_size)) *
           (uint32_t)nt_index_value(decl, NT_IDX_num_components);
}

static uint64_t register_bytes(const nt_instr *decl) {
    uint64_t elements = (uint32_t)nt_index_value(decl, NT_IDX_num_array_elems);
    return NT_MAX(elements, 1) * register_element_bytes(decl);
}

static void decode_register(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    unsigned handle = !nt_has_def(instr);
    const nt_instr *decl = nt_src(instr, handle);
    uint64_t vreg;
    if (decl->op != NT_INTR_decl_reg || !nt_constant_of(d, nt_operand(d, handle), &vreg)) {
        nt_cannot_run(d, "a register is used that is not declared");
        return;
    }
    const nt_instr *shape = handle ? nt_src(instr, 0) : instr;
    const nt_index *mask = nt_find_index(instr, NT_IDX_write_mask);
    nt_access_uop access = {
        .offset = instr->num_srcs > handle + 1 ? nt_operand(d, handle + 1) : (nt_vregs){0},
        .base = (int64_t)nt_index_value(instr, NT_IDX_base) * register_element_bytes(decl),
        .scale = register_element_bytes(decl),
        .origin = 4 * (uint32_t)vreg,
        .size = (uint32_t)register_bytes(decl),
        .mask = mask ? (uint16_t)mask->value : UINT16_MAX,
        .reach = NT_REACH_PRIVATE,
        .count = shape->num_components,
        .bits = shape->bit_size,
        .stride = 4 * nt_vregs_for(shape->bit_size),
    };
    nt_vregs value = handle ? nt_operand(d, 0) : nt_add_load(d, access);
    if (nt_index_value(instr, NT_IDX_legacy_fabs))
        value = nt_add_alu(d, NT_ALU_fabs, value, value);
    if (nt_index_value(instr, NT_IDX_legacy_fneg))
        value = nt_add_alu(d, NT_ALU_fneg, value, value);
    if (nt_index_value(instr, NT_IDX_legacy_fsat))
        value = nt_add_alu(d, NT_ALU_fsat, value, value);
    if (handle)
        nt_add_store(d, access, value);
    else
        nt_define(d, value);
}

/* ---- The preamble. Every invocation runs it, but may not look at anything of its own. */

/* A value is stored whole, by its base, since drivers choose the unit of that. */
static void decode_preamble_access(nt_decoder *d) {
    const nt_instr *instr = d->instr, *shape = nt_has_def(instr) ? instr : nt_src(instr, 0);
    uint64_t key = (uint64_t)nt_index_value(instr, NT_IDX_preamble_class) << 32 |
                   (uint32_t)nt_index_value(instr, NT_IDX_base);
    nt_vregs **slot = (nt_vregs **)nt_map_slot(&d->scratch, &d->preamble, key);
    if (!*slot && !nt_has_def(instr)) {
        *slot = nt_new(&d->scratch, nt_vregs);
        **slot = nt_new_value(d, shape->num_components, shape->bit_size);
    }
    if (!*slot || (*slot)->count < shape->num_components || (*slot)->bits != shape->bit_size) {
        nt_decode_opaque(d);
        return;
    }
    nt_vregs to = nt_has_def(instr) ? nt_new_result(d) : **slot;
    nt_vregs from = nt_has_def(instr) ? **slot : nt_operand(d, 0);
    for (unsigned c = 0; c < shape->num_components; c++)
        nt_add_copy(d, to.vregs[c], from.vregs[c], shape->bit_size);
}

bool nt_is_invocations_own(const nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_load_input:
    case NT_INTR_load_interpolated_input:
    case NT_INTR_load_per_vertex_input:
    case NT_INTR_load_frag_coord:
    case NT_INTR_load_vertex_id:
    case NT_INTR_load_instance_id:
    case NT_INTR_load_workgroup_id:
    case NT_INTR_load_local_invocation_id:
    case NT_INTR_load_local_invocation_index:
    case NT_INTR_load_global_invocation_id:
    case NT_INTR_load_subgroup_invocation: return true;
    case NT_INTR_load_deref:
        return nt_is_deref(nt_src(instr, 0)) &&
               nt_as_deref(nt_src(instr, 0))->modes == NT_MODE_shader_in;
    default: return false;
    }
}

/* ---- The rest */

static void decode_barrier(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    nt_add_uop(d, nt_uop_fence);
    if (instr->op == NT_INTR_control_barrier ||
        nt_index_value(instr, NT_IDX_execution_scope) >= NT_SCOPE_WORKGROUP) {
        d->program->has_barrier = true;
        nt_split_block(d, NT_EXIT_BARRIER);
    } else if (nt_index_value(instr, NT_IDX_execution_scope) == NT_SCOPE_SUBGROUP) {
        d->program->crosses_lanes = true;
    }
}

static void decode_parameter(nt_decoder *d) {
    uint32_t i = (uint32_t)nt_index_value(d->instr, NT_IDX_param_idx);
    if (i < d->frame->num_arguments)
        nt_define(d, d->frame->arguments[i]);
    else
        nt_decode_opaque(d);
}

static void decode_buffer_size(nt_decoder *d) {
    nt_mem_space space = d->instr->op == NT_INTR_get_ubo_size ? NT_SPACE_UBO : NT_SPACE_SSBO;
    bool is_pointer = d->instr->op == NT_INTR_deref_buffer_array_length;
    nt_resource buffer = {nt_operand(d, 0), .space = space, .is_pointer = is_pointer};
    nt_note_naming(d, space, is_pointer ? "derefs" : "offsets",
                   is_pointer ? 0 : buffer.handle.count);
    nt_note_size_query(d);
    nt_add_call(d, nt_uop_buffer_size)->resource = buffer;
}

static bool decode_lone_intrinsic(nt_decoder *d) {
    switch (d->instr->op) {
    case NT_INTR_nop: break;
    case NT_INTR_decl_reg:
        nt_define(d, nt_constant_value(d, nt_new_memory(d, register_bytes(d->instr)), 32));
        break;
    case NT_INTR_load_reg:
    case NT_INTR_load_reg_indirect:
    case NT_INTR_store_reg:
    case NT_INTR_store_reg_indirect: decode_register(d); break;
    case NT_INTR_load_preamble:
    case NT_INTR_store_preamble: decode_preamble_access(d); break;
    case NT_INTR_load_param: decode_parameter(d); break;
    case NT_INTR_copy_deref: nt_decode_copy(d); break;
    case NT_INTR_memcpy_deref: nt_add_call(d, nt_uop_memcpy); break;
    case NT_INTR_vulkan_resource_index:
    case NT_INTR_vulkan_resource_reindex:
    case NT_INTR_load_vulkan_descriptor:
        nt_note_uses(d, nt_operand(d, d->instr->num_srcs - 1), NT_USE_INDEX);
        nt_add_call(d, nt_uop_descriptor);
        break;
    case NT_INTR_get_ssbo_size:
    case NT_INTR_get_ubo_size:
    case NT_INTR_deref_buffer_array_length: decode_buffer_size(d); break;
    case NT_INTR_terminate:
    case NT_INTR_terminate_if:
    case NT_INTR_demote:
    case NT_INTR_demote_if:
    case NT_INTR_discard:
    case NT_INTR_discard_if:
        d->program->branches = true;
        nt_add_call(d, nt_uop_kill);
        nt_split_block(d, NT_EXIT_JUMP);
        break;
    case NT_INTR_emit_vertex:
    case NT_INTR_emit_vertex_with_counter:
        nt_decode_opaque(d);
        nt_add_uop(d, nt_uop_next_vertex);
        d->program->emits_vertices = true;
        break;
    case NT_INTR_load_helper_invocation:
    case NT_INTR_is_helper_invocation: nt_add_call(d, nt_uop_sysval); break;
    case NT_INTR_barrier:
    case NT_INTR_scoped_barrier:
    case NT_INTR_control_barrier:
    case NT_INTR_group_memory_barrier:
    case NT_INTR_memory_barrier:
    case NT_INTR_memory_barrier_atomic_counter:
    case NT_INTR_memory_barrier_buffer:
    case NT_INTR_memory_barrier_image:
    case NT_INTR_memory_barrier_shared:
    case NT_INTR_memory_barrier_tcs_patch: decode_barrier(d); break;
    default: return false;
    }
    return true;
}

/* The input has been loaded; the operand that says where it is sampled now moves it. */
static void decode_interpolation(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    nt_vregs *srcs = nt_new_array(d->arena, nt_vregs, 2);
    srcs[0] = nt_value_of(d, instr);
    if (instr->op != NT_INTR_interp_deref_at_centroid)
        srcs[1] = nt_operand(d, instr->op != NT_INTR_load_interpolated_input);
    bool is_point =
        instr->op == NT_INTR_load_interpolated_input || instr->op == NT_INTR_interp_deref_at_offset;
    nt_note_uses(d, srcs[1], is_point ? NT_USE_FLOAT : NT_USE_TAME);
    nt_call_uop *call = nt_add_call(d, nt_uop_interpolate);
    call->srcs = srcs;
    call->uses = is_point ? NT_USE_FLOAT : 0;
    for (unsigned c = 0; c < call->result.count; c++)
        nt_note_flow(d, call->result.vregs[c], srcs[0].vregs[c], UINT8_MAX);
}

/* An index of a later release may change anything, unless it has the value that means "off". */
static bool has_unknown_index(const nt_instr *instr) {
    const nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        const nt_index *index = &intrinsic->indices[i];
        nt_span text = nt_span_of(index->text ? index->text : "");
        if (index->key == NT_IDX_unknown && text.length && !nt_span_ends(text, "=0") &&
            !nt_span_ends(text, "=none") && !nt_span_ends(text, "=false"))
            return true;
    }
    return false;
}

static void decode_intrinsic(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    nt_uop_fn *subgroup = nt_find_subgroup_uop(instr->op);
    if (d->in_preamble && nt_is_invocations_own(instr)) {
        nt_define(d, nt_undef_value(d, instr->num_components, instr->bit_size));
    } else if (nt_has_def(instr) && instr->op != NT_INTR_decl_reg && has_unknown_index(instr)) {
        nt_decode_opaque(d);
    } else if (subgroup) {
        nt_add_call(d, subgroup);
        d->program->crosses_lanes = true;
        if (subgroup == nt_uop_derivative)
            nt_note_derivative(d, nt_operand(d, 0));
        else
            nt_note_interface_use(d, NT_INTERFACE_SUBGROUP, nt_info(instr)->name, 0);
    } else if (!decode_lone_intrinsic(d) && !nt_decode_slot_access(d) && !nt_decode_image(d) &&
               !nt_decode_offset_access(d) && !nt_decode_pointer_access(d)) {
        nt_decode_opaque(d);
    } else if (instr->op == NT_INTR_load_interpolated_input ||
               nt_span_starts(nt_span_of(nt_info(instr)->name), "interp_deref_at_")) {
        decode_interpolation(d);
    }
}

/* A value that nothing uses goes to an output of its own name. */
static void keep_value(nt_decoder *d, const char *name) {
    nt_vregs value = nt_value_of(d, d->instr);
    uint32_t place = nt_place_by_name(d->env, NT_SPACE_OUTPUT, nt_span_of(name));
    nt_vregs pointer = nt_constant_value(d, nt_pointer(NT_POINTER_PLACE, place), 32);
    nt_add_store(d, nt_pointer_access(pointer, NT_MODE_shader_out, value.count, value.bits), value);
}

static bool is_marked_convergent(const nt_function *fn, const nt_instr *instr) {
    if (fn->divergence_info == NT_DIVERGENCE_NONE || instr->op == NT_INTR_decl_reg ||
        nt_is_deref(instr))
        return false;
    bool is_load = instr->op == NT_INTR_load_reg;
    if ((is_load || instr->op == NT_INTR_store_reg) &&
        nt_src(instr, !is_load)->op == NT_INTR_decl_reg &&
        !nt_index_value(nt_src(instr, !is_load), NT_IDX_divergent))
        return true;
    return nt_has_def(instr) && !(instr->flags & NT_DIVERGENT);
}

static void watch(nt_decoder *d, nt_uop_fn *run, const nt_instr *def) {
    nt_call_uop *call = nt_new(d->arena, nt_call_uop);
    nt_vregs *srcs = nt_new_array(d->arena, nt_vregs, def->num_srcs);
    for (unsigned i = 0; !nt_has_def(def) && i < def->num_srcs; i++)
        srcs[call->num_srcs++] = nt_value_of(d, nt_src(def, i));
    call->srcs = srcs;
    if (nt_has_def(def))
        call->result = nt_value_of(d, def);
    nt_add_uop(d, run)->call = call;
}

void nt_decode_instr(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    switch ((nt_kind)instr->kind) {
    case NT_KIND_ALU: nt_decode_alu(d); break;
    case NT_KIND_INTRINSIC: decode_intrinsic(d); break;
    case NT_KIND_CONST: decode_constant(d); break;
    case NT_KIND_DEREF: nt_decode_deref(d); break;
    case NT_KIND_TEX: nt_decode_texture(d); break;
    case NT_KIND_CALL: nt_decode_call(d); break;
    case NT_KIND_UNDEF:
    case NT_KIND_PHI:
    case NT_KIND_JUMP: break;
    }
    const char *kept = nt_map_get(&d->env->kept, (uintptr_t)instr);
    if (kept)
        keep_value(d, kept);
    if (d->watches & NT_WATCH_DIVERGENCE && is_marked_convergent(d->frame->fn, instr))
        watch(d, nt_uop_watch_divergence, nt_has_def(instr) ? instr : nt_src(instr, 0));
    if (d->watches & NT_WATCH_TRACE && (nt_has_def(instr) || instr->kind == NT_KIND_INTRINSIC) &&
        !nt_is_deref(instr) && instr->op != NT_INTR_decl_reg)
        watch(d, nt_uop_trace, instr);
}
