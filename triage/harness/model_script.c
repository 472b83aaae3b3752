/* Turns the solver's model into an input for the interpreter. A model gives what each load returns,
 * and a script gives what memory holds, so this finds each load's address. A mistake here can only
 * lose a counterexample, because the verdict on the input is the checker's. */
#include <inttypes.h>

#include "exec/decode/decoder.h"
#include "exec/env/address.h"
#include "triage/harness/proof.h"
#include "utils/span.h"

typedef struct script {
    const nt_shader *shader;
    nt_environment env;
    uint64_t local_id[3], invocation;
    const nt_model_read *read; /* that is being placed */
} script;

/* Where the first component of a load is. */
typedef struct location {
    uint32_t place;
    uint64_t byte;
    bool is_per_invocation, in_slots;
} location;

static uint64_t value_of(const script *s, const nt_instr *user, unsigned i) {
    for (uint32_t k = 0; k < s->read->num_operands; k++) {
        if (s->read->operands[k] == nt_src(user, i))
            return s->read->operand_values[k];
    }
    return 0;
}

static uint32_t buffer_of(script *s, nt_mem_space space, const nt_instr *user) {
    const nt_instr *handle = nt_src(user, 0);
    handle = handle->op == NT_INTR_load_vulkan_descriptor ? nt_src(handle, 0) : handle;
    if (handle->op != NT_INTR_vulkan_resource_index)
        return nt_place_by_handle(&s->env, space, value_of(s, user, 0));
    return nt_place_by_handle(
        &s->env, space,
        (value_of(s, handle, 0) << NT_HANDLE_ELEMENT_SHIFT) +
            ((uint64_t)nt_index_value(handle, NT_IDX_desc_set) << NT_HANDLE_SET_SHIFT) +
            (uint32_t)nt_index_value(handle, NT_IDX_binding));
}

static location in_slot(script *s, uint64_t slot, uint64_t component) {
    return (location){.place = nt_place_by_handle(&s->env, NT_SPACE_INPUT, 0),
                      .byte = slot * NT_SLOT_BYTES + 4 * component,
                      .is_per_invocation = true,
                      .in_slots = true};
}

static bool follow(script *s, const nt_instr *link, location *at) {
    if (!nt_is_deref(link))
        return false;
    const nt_deref *deref = nt_as_deref(link);
    if (link->op == NT_OP_deref_var) {
        const nt_var *var = deref->var;
        bool has_slot = var->mode == NT_MODE_shader_in && var->location != NT_NO_LOCATION;
        *at = has_slot ? in_slot(s, (uint64_t)var->location, var->component)
                       : (location){nt_variable_place(&s->env, var)};
        at->is_per_invocation = var->mode == NT_MODE_shader_in;
        return true;
    }
    if (link->op == NT_OP_deref_cast) {
        *at = (location){buffer_of(s, nt_space_of(deref->modes, deref->type), link)};
        return true;
    }
    if (!follow(s, nt_src(link, 0), at))
        return false;
    if (link->op == NT_OP_deref_struct) {
        at->place = nt_place_member(&s->env, at->place, nt_span_of(deref->member));
        return !at->in_slots;
    }
    if (link->op != NT_OP_deref_array)
        return false;
    uint64_t index = value_of(s, link, 1);
    if (nt_as_deref(nt_src(link, 0))->type->cls == NT_CLASS_VECTOR)
        at->byte += index * nt_scalar_bytes(s->read->instr->bit_size);
    else if (at->in_slots)
        at->byte += index * NT_SLOT_BYTES;
    else
        at->place = nt_place_element(&s->env, at->place, index);
    return true;
}

static bool locate(script *s, const nt_instr *load, location *at) {
    uint64_t last = load->num_srcs ? value_of(s, load, load->num_srcs - 1) : 0;
    uint64_t base = (uint32_t)nt_index_value(load, NT_IDX_base);
    nt_span name = nt_span_of(nt_info(load)->name);
    switch (load->op) {
    case NT_INTR_load_deref: return follow(s, nt_src(load, 0), at);
    case NT_INTR_load_ssbo: *at = (location){buffer_of(s, NT_SPACE_SSBO, load), last}; return true;
    case NT_INTR_load_ubo: *at = (location){buffer_of(s, NT_SPACE_UBO, load), last}; return true;
    case NT_INTR_load_push_constant:
        *at = (location){nt_place_by_handle(&s->env, NT_SPACE_PUSH, 0), base + last};
        return true;
    case NT_INTR_load_global:
    case NT_INTR_load_global_constant:
        *at = (location){nt_place_by_handle(&s->env, NT_SPACE_GLOBAL, 0), last};
        return true;
    case NT_INTR_load_frag_coord: *at = in_slot(s, NT_VARYING_SLOT_POS, 0); return true;
    case NT_INTR_load_input:
    case NT_INTR_load_interpolated_input: {
        const nt_index *io = nt_find_index(load, NT_IDX_io_semantics);
        unsigned slot = io ? nt_io_location(io->value) : NT_IO_UNKNOWN_LOCATION;
        *at = in_slot(s, (slot == NT_IO_UNKNOWN_LOCATION ? base : slot) + last,
                      (uint32_t)nt_index_value(load, NT_IDX_component));
        return true;
    }
    default:
        if (load->num_srcs || !nt_span_take(&name, "load_"))
            return false;
        *at = (location){.place = nt_place_by_name(&s->env, NT_SPACE_SYSVAL, name),
                         .is_per_invocation = nt_info(load)->uniformity != NT_UNIFORM_ALWAYS};
        return true;
    }
}

/* The first load of a byte gives its value: a later one may only be seeing a store. */
static void give(script *s, nt_address at, unsigned shift, uint8_t byte) {
    nt_word_access *given = &nt_cell_at(&s->env, at)->accesses[NT_BEFORE];
    given->bits |= ((uint32_t)byte << shift) & ~given->written;
    given->written |= UINT32_C(0xff) << shift;
}

static void place_read(script *s, const nt_model_read *read) {
    location at;
    s->read = read;
    if (!locate(s, read->instr, &at))
        return;
    unsigned size = nt_scalar_bytes(read->instr->bit_size),
             stride = NT_MAX(size, at.in_slots ? 4 : 1);
    for (unsigned c = 0; c < read->instr->num_components; c++) {
        for (unsigned i = 0; read->mask >> c & 1 && i < size; i++) {
            uint64_t byte = at.byte + (uint64_t)c * stride + i;
            nt_address word = {.word = byte / 4,
                               .place = at.place,
                               .owner = at.is_per_invocation ? s->invocation + 1 : 0};
            give(s, word, byte % 4 * 8, (uint8_t)(read->values[c] >> 8 * i));
        }
    }
}

/* Ids are no inputs: they follow from which invocation runs, and in which workgroup. */
static bool take_id(script *s, const nt_model_read *read) {
    nt_op op = read->instr->op;
    const uint32_t *size = s->shader->info.workgroup_size;
    bool is_global = op == NT_INTR_load_global_invocation_id;
    if (op == NT_INTR_load_local_invocation_index) {
        s->invocation = read->values[0] % NT_MAX_INVOCATIONS;
        return true;
    }
    if (!is_global && op != NT_INTR_load_local_invocation_id)
        return false;
    uint32_t groups = nt_place_by_name(&s->env, NT_SPACE_SYSVAL, nt_span_of("workgroup_id"));
    for (unsigned c = 0; c < 3; c++) {
        if (!(read->mask >> c & 1))
            continue;
        s->local_id[c] = is_global ? read->values[c] % size[c] : read->values[c];
        for (unsigned i = 0; is_global && i < 4; i++)
            give(s, (nt_address){c, groups}, 8 * i, (uint8_t)(read->values[c] / size[c] >> 8 * i));
    }
    s->invocation = (s->local_id[0] + size[0] * (s->local_id[1] + size[1] * s->local_id[2])) %
                    NT_MAX_INVOCATIONS;
    return true;
}

void nt_write_model_script(const nt_shader *shader, const nt_model_reads *reads, nt_buf *out) {
    script s = {shader};
    bool *is_id = nt_new_array(&s.env.arena, bool, reads->count);
    for (uint32_t i = 0; i < reads->count; i++)
        is_id[i] = take_id(&s, &reads->items[i]);
    for (uint32_t i = 0; i < reads->count; i++) {
        if (!is_id[i])
            place_read(&s, &reads->items[i]);
    }
    nt_buf_puts(out, "[test]\nothers zero\n");
    nt_foreach_item(cell, &s.env.cells) {
        nt_buf_puts(out, "set ");
        nt_spell_address(&s.env, shader->info.stage, cell->at, out);
        nt_buf_printf(out, " = 0x%08" PRIx32 "\n", cell->accesses[NT_BEFORE].bits);
    }
    nt_buf_printf(out, "run first %" PRIu64 " count 1\n", s.invocation);
    nt_env_free(&s.env);
}
