/* Finds a home for each variable: vregs, shared memory, slots, or a place known by its name. */
#include <stdlib.h>

#include "exec/decode/decoder.h"
#include "utils/span.h"

enum {
    PRIVATE_MODES = NT_LOCAL_MODES | NT_MODE_system,
    IO_MODES = NT_MODE_shader_in | NT_MODE_shader_out,
    NUM_SLOTS = NT_VERTEX_BYTES / NT_SLOT_BYTES,
};

nt_mem_space nt_space_of(uint32_t modes, const nt_type *type) {
    nt_type_class cls = nt_type_without_arrays(type)->cls;
    if (cls == NT_CLASS_IMAGE)
        return NT_SPACE_IMAGE;
    if (cls == NT_CLASS_SAMPLER || cls == NT_CLASS_TEXTURE)
        return NT_SPACE_TEXTURE;
    switch (modes) {
    case NT_MODE_ubo: return NT_SPACE_UBO;
    case NT_MODE_ssbo: return NT_SPACE_SSBO;
    case NT_MODE_push_const: return NT_SPACE_PUSH;
    case NT_MODE_uniform: return NT_SPACE_UNIFORM;
    case NT_MODE_constant: return NT_SPACE_CONSTANT;
    case NT_MODE_shader_in: return NT_SPACE_INPUT;
    case NT_MODE_shader_out: return NT_SPACE_OUTPUT;
    case NT_MODE_shader_call_data:
    case NT_MODE_ray_hit_attrib:
    case NT_MODE_pixel_local_in:
    case NT_MODE_pixel_local_out:
    case NT_MODE_pixel_local: return NT_SPACE_PAYLOAD;
    default: return modes & NT_MODE_global ? NT_SPACE_GLOBAL : NT_SPACE_MEMORY;
    }
}

/* Mesa numbers the names that clash anew in every dump, so the number is left out. */
static nt_span stable_name(const char *name) {
    return (nt_span){name, strcspn(name, "#@")};
}

uint32_t nt_variable_place(nt_environment *env, const nt_var *var) {
    nt_mem_space space = nt_space_of(var->mode, var->type);
    nt_span name = stable_name(var->name);
    if (!name.length)
        name = stable_name(nt_type_without_arrays(var->type)->bare->name);
    /* A resource may have no name, or that of another. */
    nt_buf label = {0};
    nt_buf_add(&label, name.text, name.length);
    if (nt_space_has_descriptors(space) && var->binding)
        nt_buf_printf(&label, "_%u", var->binding);
    uint32_t place = nt_place_by_name(env, space, nt_buf_span(&label));
    nt_buf_free(&label);
    return place;
}

/* ---- Inputs and outputs */

/* Whether the outermost array counts vertices or primitives. */
static bool is_arrayed(unsigned stage, const nt_var *var) {
    if (var->type->cls != NT_CLASS_ARRAY || var->qualifiers & NT_QUALIFIER_patch)
        return false;
    if (var->qualifiers & (NT_QUALIFIER_per_view | NT_QUALIFIER_per_vertex))
        return true;
    if (var->mode == NT_MODE_shader_out)
        return stage == NT_STAGE_TESS_CTRL || stage == NT_STAGE_MESH;
    return stage == NT_STAGE_TESS_CTRL || stage == NT_STAGE_TESS_EVAL || stage == NT_STAGE_GEOMETRY;
}

static uint64_t slots_of(const nt_type *type) {
    if (type->cls == NT_CLASS_VECTOR)
        return nt_type_size(type->scalar) == 64 && type->components > 2 ? 2 : 1;
    if (!type->element || type->cls == NT_CLASS_COOPMAT)
        return NUM_SLOTS;
    uint64_t slots = type->length * slots_of(type->element);
    return type->length ? NT_MIN(slots, NUM_SLOTS) : NUM_SLOTS;
}

static bool is_builtin_block(const nt_type *type) {
    return type->cls == NT_CLASS_STRUCT && nt_span_starts(nt_span_of(type->name), "gl_");
}

bool nt_builtin_offset(const nt_type *block, const char *member, uint32_t *offset) {
    static const struct {
        char name[28];
        uint8_t slot;
    } builtins[] = {
        {"gl_Position", NT_VARYING_SLOT_POS},
        {"gl_PointSize", NT_VARYING_SLOT_PSIZ},
        {"gl_ClipDistance", NT_VARYING_SLOT_CLIP_DIST0},
        {"gl_CullDistance", NT_VARYING_SLOT_CULL_DIST0},
        {"gl_PrimitiveID", NT_VARYING_SLOT_PRIMITIVE_ID},
        {"gl_Layer", NT_VARYING_SLOT_LAYER},
        {"gl_ViewportIndex", NT_VARYING_SLOT_VIEWPORT},
        {"gl_PrimitiveShadingRateEXT", NT_VARYING_SLOT_PRIMITIVE_SHADING_RATE},
        {"gl_CullPrimitiveEXT", NT_VARYING_SLOT_CULL_PRIMITIVE},
    };
    for (unsigned i = 0; i < NT_COUNT(builtins) && is_builtin_block(block); i++) {
        if (!strcmp(member, builtins[i].name)) {
            *offset = builtins[i].slot * NT_SLOT_BYTES;
            return true;
        }
    }
    return false;
}

/* Whether it is such a block, and every member that is used has a slot of its own. */
static bool has_builtin_slots(nt_decoder *d, const nt_var *var) {
    const nt_type *block = is_arrayed(d->shader->info.stage, var) ? var->type->element : var->type;
    uint32_t offset;
    if (!is_builtin_block(block))
        return false;
    nt_foreach_item(member, &nt_struct_of(d->layouts, block)->members) {
        if (!nt_builtin_offset(block, member->name, &offset))
            return false;
    }
    return true;
}

uint32_t nt_slot_stride(const nt_decoder *d, const nt_instr *array, const nt_type *type) {
    const nt_var *var = nt_deref_var(array);
    if (type->cls == NT_CLASS_VECTOR)
        return nt_type_size(type->scalar) == 64 ? 8 : 4;
    if (var && type == var->type && is_arrayed(d->shader->info.stage, var))
        return NT_VERTEX_BYTES;
    bool compact = var && (var->compact || is_builtin_block(nt_type_without_arrays(var->type)));
    return compact ? 4 : (uint32_t)slots_of(type->element) * NT_SLOT_BYTES;
}

/* The words that a variable takes of the first vertex; none if they are not known. */
typedef struct span_of_slots {
    uint64_t first, end;
    unsigned components; /* of each slot, as bits */
} span_of_slots;

static span_of_slots slots_taken(unsigned stage, const nt_var *var) {
    const nt_type *type = is_arrayed(stage, var) ? var->type->element : var->type;
    const nt_type *leaf = nt_type_without_arrays(type);
    uint64_t count = var->compact ? (var->component + type->length + 3) / 4 : slots_of(type);
    if (var->location < 0 || var->location + count >= NUM_SLOTS)
        return (span_of_slots){0};
    unsigned width = leaf->components * nt_vregs_for(nt_type_size(leaf->scalar));
    if (var->compact)
        width = type->length;
    return (span_of_slots){var->location, var->location + count,
                           (unsigned)nt_bit_mask(NT_MIN(width, 4)) << (var->component & 3)};
}

/* Two outputs seem to overlap when what parts them is not printed, as for dual-source blending. */
static bool has_slots(const nt_shader *shader, const nt_var *var) {
    span_of_slots own = slots_taken(shader->info.stage, var);
    for (const nt_var *other = shader->vars; other && other != var; other = other->next) {
        if (var->mode != NT_MODE_shader_out || other->mode != var->mode)
            continue;
        span_of_slots taken = slots_taken(shader->info.stage, other);
        if (taken.first < own.end && own.first < taken.end && taken.components & own.components)
            return false;
    }
    return own.end != 0;
}

void nt_note_slot(nt_decoder *d, nt_mem_space space, unsigned location, unsigned component) {
    nt_interface_use *use = nt_note_interface_use(
        d, NT_INTERFACE_SLOT, space == NT_SPACE_INPUT ? "an input" : "an output",
        4 * (uint64_t)location + component);
    use->space = space;
    use->location = location;
}

/* ---- Memory */

uint32_t nt_new_memory(nt_decoder *d, uint64_t bytes) {
    uint32_t first = nt_new_vregs(d, NT_MAX((bytes + 3) / 4, 1)), end = d->program->vregs.count;
    for (uint32_t vreg = first; vreg < end; vreg++)
        d->program->vregs.items[vreg].is_memory = true;
    nt_uop *uop = nt_add_uop(d, nt_uop_undefine);
    uop->dest = first;
    uop->imm = end - first;
    return first;
}

static void store_at(nt_decoder *d, uint64_t byte, nt_vregs value) {
    nt_vregs pointer = nt_constant_value(d, nt_pointer(NT_POINTER_PRIVATE, byte), 32);
    nt_add_store(d, nt_pointer_access(pointer, 0, value.count, value.bits), value);
}

static void initialise(nt_decoder *d, const nt_var *var, uint32_t vreg) {
    uint64_t count = nt_type_scalars(var->type);
    if (!count || d->program->refusal)
        return;
    uint64_t *scalars = nt_new_array(&d->scratch, uint64_t, count);
    if (nt_var_read_init(var, scalars) != NT_INIT_OK)
        return;
    unsigned type = nt_type_without_arrays(var->type)->scalar, bits = nt_type_size(type);
    for (uint64_t i = 0; i < count; i++) {
        /* A boolean may be loaded at either size. */
        nt_vregs value = bits == 1 ? nt_constant_value(d, scalars[i] ? UINT32_MAX : 0, 32)
                                   : nt_constant_value(d, scalars[i], bits);
        if (nt_type_base(type) == NT_TYPE_float) {
            uint32_t printed = value.vregs[0];
            value = nt_new_value(d, 1, bits);
            nt_add_copy(d, value.vregs[0], printed, bits);
            nt_uop *blur = nt_add_uop(d, nt_uop_mark_printed_float);
            blur->dest = value.vregs[0];
            blur->imm = bits;
        }
        store_at(d, 4 * (uint64_t)vreg + i * nt_scalar_bytes(bits), value);
    }
}

/* A system value is read once, into memory of its own, since a deref may index it. */
static void load_system_value(nt_decoder *d, const nt_var *var, uint32_t vreg) {
    uint64_t count = nt_type_scalars(var->type);
    if (!count || count > NT_MAX_COMPONENTS)
        return;
    nt_op op = var->location == NT_SYSTEM_VALUE_INSTANCE_INDEX
                   ? NT_SYSVAL_INSTANCE_INDEX
                   : nt_system_value_intrinsic(var->location);
    const char *name = nt_spelling(NT_NAMES_system_value, (uint32_t)var->location);
    unsigned bits = nt_type_size(nt_type_without_arrays(var->type)->scalar);
    nt_vregs value = nt_add_sysval(d, op, name ? name : var->name, (unsigned)count, bits);
    store_at(d, 4 * (uint64_t)vreg, value);
}

static uint32_t new_shared(nt_decoder *d, const nt_var *var) {
    uint32_t first = d->program->shared_bytes;
    uint64_t end = first + ((nt_size_of(d->layouts, var->type) + 7) & ~UINT64_C(7));
    if (end > NT_MAX_SHARED_BYTES)
        nt_cannot_run(d, "it needs too much shared memory");
    else
        d->program->shared_bytes = (uint32_t)end;
    if (var->init && !strcmp(var->init, "null") && end <= NT_MAX_SHARED_BYTES)
        nt_push(d->arena, &d->program->zeroed_shared,
                (nt_word_range){first / 4, (uint32_t)end / 4});
    return nt_pointer(NT_POINTER_SHARED, first);
}

/* The descriptor set is not printed, so two textures without names may seem to be one. */
static unsigned rank_of(nt_decoder *d, const nt_var *var, uint32_t place) {
    unsigned rank = 0;
    for (const nt_var *other = d->shader->vars; other && other != var; other = other->next)
        rank += other->mode == var->mode && other->binding == var->binding &&
                other->type == var->type && nt_variable_place(d->env, other) == place;
    return rank;
}

static uint32_t new_home(nt_decoder *d, const nt_var *var) {
    if (var->mode & PRIVATE_MODES || (var->mode == NT_MODE_constant && var->init)) {
        uint32_t vreg = nt_new_memory(d, nt_size_of(d->layouts, var->type));
        if (var->mode == NT_MODE_system)
            load_system_value(d, var, vreg);
        else if (var->init)
            initialise(d, var, vreg);
        return nt_pointer(NT_POINTER_PRIVATE, 4 * (uint64_t)vreg);
    }
    if (var->mode == NT_MODE_shared)
        return new_shared(d, var);
    d->program->reads_framebuffer |= (var->qualifiers & NT_QUALIFIER_fb_fetch_output) != 0;
    nt_mem_space space = nt_space_of(var->mode, var->type);
    nt_pointer_tag slots = var->mode == NT_MODE_shader_in ? NT_POINTER_INPUT : NT_POINTER_OUTPUT;
    if (var->mode & IO_MODES && has_builtin_slots(d, var)) {
        nt_note_slot(d, space, NT_VARYING_SLOT_POS, 0);
        return nt_pointer(slots, 0);
    }
    if (var->mode & IO_MODES && has_slots(d->shader, var)) {
        nt_note_slot(d, space, (unsigned)var->location, var->component);
        return nt_pointer(slots,
                          (uint64_t)var->location * NT_SLOT_BYTES + 4 * (uint64_t)var->component);
    }
    uint32_t place = nt_variable_place(d->env, var);
    unsigned rank =
        space == NT_SPACE_TEXTURE || space == NT_SPACE_IMAGE ? rank_of(d, var, place) : 0;
    if (rank)
        place = nt_place_element(d->env, nt_place_member(d->env, place, nt_span_of("set")), rank);
    uint64_t hash = nt_place_at(d->env, place)->hash;
    if (var->mode & IO_MODES)
        nt_note_interface_use(d, NT_INTERFACE_BLOCK, "an input or output without slots", hash)
            ->space = space;
    nt_note_naming(d, space, "variables", hash);
    return nt_pointer(NT_POINTER_PLACE, place);
}

static void settle_variable(nt_decoder *d, const nt_var *var) {
    nt_map *homes = var->fn ? &d->frame->locals : &d->globals;
    if (nt_map_get(homes, var->id))
        return;
    uint32_t *pointer = nt_new(&d->scratch, uint32_t);
    *pointer = new_home(d, var);
    *nt_map_slot(&d->scratch, homes, var->id) = pointer;
}

static void settle_used(nt_decoder *d, const nt_function *fn, bool locals) {
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            d->instr = instr;
            if (instr->op == NT_OP_deref_var && locals == (nt_as_deref(instr)->var->fn != NULL) &&
                !d->program->refusal)
                settle_variable(d, nt_as_deref(instr)->var);
        }
    }
}

void nt_decode_variables(nt_decoder *d, nt_function *fn) {
    if (fn) {
        settle_used(d, fn, true);
        return;
    }
    nt_foreach_body(each, d->shader)
        settle_used(d, each, false);
    /* An output that is still declared has not been linked away, whether or not it is written. */
    d->instr = NULL;
    nt_foreach_var(var, d->shader) {
        if (var->mode & IO_MODES)
            settle_variable(d, var);
    }
}

uint32_t nt_variable_pointer(nt_decoder *d, const nt_var *var) {
    const uint32_t *pointer = nt_map_get(var->fn ? &d->frame->locals : &d->globals, var->id);
    return *pointer;
}
