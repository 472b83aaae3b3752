#include "triage/bisect/varyings.h"

#include "ir/query.h"

unsigned nt_stage_rank(unsigned stage) {
    switch (stage) {
    case NT_STAGE_VERTEX:
    case NT_STAGE_TASK: return 1;
    case NT_STAGE_TESS_CTRL: return 2;
    case NT_STAGE_TESS_EVAL: return 3;
    case NT_STAGE_GEOMETRY:
    case NT_STAGE_MESH: return 4;
    case NT_STAGE_FRAGMENT: return 5;
    default: return 0;
    }
}

/* Vertex attributes and colour targets face the application, not another stage. */
static bool faces_a_stage(unsigned stage, nt_direction direction) {
    return nt_stage_rank(stage) &&
           (direction == NT_INPUTS ? nt_stage_rank(stage) > 1 : stage != NT_STAGE_FRAGMENT);
}

static void add_components(nt_varying_set *set, uint64_t slot, uint64_t mask) {
    if (slot / 16 < NT_VARYING_WORDS)
        set->components[slot / 16] |= (mask & 15) << slot % 16 * 4;
}

static uint64_t accessed_components(const nt_instr *access) {
    return nt_has_def(access) ? nt_bit_mask(access->num_components)
                              : (uint32_t)nt_index_value(access, NT_IDX_write_mask);
}

static void add_lowered(const nt_instr *access, const nt_index *io, nt_varyings *varyings) {
    bool is_output = strstr(nt_info(access)->name, "output");
    nt_varying_set *set = &varyings->sets[is_output ? NT_OUTPUTS : NT_INPUTS];
    set->lowered = true;
    const nt_instr *offset = access->num_srcs ? nt_src(access, access->num_srcs - 1) : NULL;
    if (offset && nt_is_const(offset) && (nt_has_def(access) ? access->uses && !is_output : true))
        add_components(set, nt_io_location(io->value) + nt_const_values(offset)[0],
                       accessed_components(access)
                           << (nt_index_value(access, NT_IDX_component) & 3));
}

static bool is_varying(const nt_var *var) {
    return var && var->mode & (NT_MODE_shader_in | NT_MODE_shader_out);
}

static nt_direction direction_of(const nt_var *var) {
    return var->mode & NT_MODE_shader_out ? NT_OUTPUTS : NT_INPUTS;
}

static void add_variable(const nt_instr *deref, nt_varyings *varyings) {
    const nt_var *var = nt_as_deref(deref)->var;
    if (!is_varying(var) || !deref->uses)
        return;
    nt_varying_set *set = &varyings->sets[direction_of(var)];
    /* One bit each, so that it does not matter how often a variable is reached. */
    uint64_t place = (uint64_t)(uint32_t)var->location << 8 | var->component;
    uint64_t hash = nt_hash_combine(nt_hash_bytes(var->name, strlen(var->name)), place);
    set->variables |= UINT64_C(1) << hash % 64 | UINT64_C(1) << hash / 64 % 64;
    if (var->type->cls == NT_CLASS_VECTOR && var->location >= 0)
        add_components(set, (uint64_t)var->location,
                       nt_bit_mask(var->type->components) << (var->component & 3));
}

void nt_find_varyings(const nt_shader *shader, nt_varyings *varyings) {
    *varyings = (nt_varyings){
        .names_stage = {nt_header_get(shader, "prev_stage"), nt_header_get(shader, "next_stage")}};
    if (!nt_stage_rank(shader->info.stage))
        return;
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                const nt_index *io = instr->kind == NT_KIND_INTRINSIC
                                         ? nt_find_index(instr, NT_IDX_io_semantics)
                                         : NULL;
                if (io)
                    add_lowered(instr, io, varyings);
                else if (instr->op == NT_OP_deref_var)
                    add_variable(instr, varyings);
            }
        }
    }
    for (nt_direction direction = NT_INPUTS; direction <= NT_OUTPUTS; direction++) {
        if (!faces_a_stage(shader->info.stage, direction))
            varyings->sets[direction] = (nt_varying_set){0};
    }
}

bool nt_varyings_differ(const nt_varying_set *before, const nt_varying_set *after) {
    if (nt_has_varyings(before) && nt_has_varyings(after) && before->lowered != after->lowered)
        return false;
    return before->variables != after->variables ||
           memcmp(before->components, after->components, sizeof after->components) != 0;
}

bool nt_varyings_moved(const nt_shader *before, const nt_shader *after) {
    nt_foreach_var(old, before) {
        if (!is_varying(old) || !faces_a_stage(before->info.stage, direction_of(old)))
            continue;
        nt_foreach_var(var, after) {
            if (var->mode == old->mode && *old->name && strcmp(var->name, old->name) == 0 &&
                (var->location != old->location || var->component != old->component))
                return true;
        }
    }
    return false;
}

nt_varying_set nt_varyings_minus(const nt_varying_set *a, const nt_varying_set *b) {
    nt_varying_set rest = {0};
    for (unsigned i = 0; i < NT_VARYING_WORDS; i++)
        rest.components[i] = a->components[i] & ~b->components[i];
    return rest;
}

bool nt_varyings_are_empty(const nt_varying_set *set) {
    uint64_t any = 0;
    for (unsigned i = 0; i < NT_VARYING_WORDS; i++)
        any |= set->components[i];
    return !any;
}

/* The point size, the layer and the clip distances are left out: a driver drops them when the state
 * of the pipeline makes them useless. */
void nt_add_fixed_function_varyings(nt_varying_set *set, unsigned stage, unsigned next_stage) {
    if (next_stage == NT_STAGE_FRAGMENT && stage != NT_STAGE_TESS_CTRL)
        add_components(set, NT_VARYING_SLOT_POS, 15);
}
