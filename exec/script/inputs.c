/* The commands of a script that set inputs. */
#include "exec/script/runner.h"
#include "utils/span.h"

#define MAX_BUFFER_BYTES UINT32_MAX

/* Takes the rest of the line, and moves `byte` past it. */
static bool take_values(nt_runner *r, nt_script_type type, unsigned stride, nt_address at,
                        uint64_t *byte) {
    do {
        uint64_t bits;
        if (!nt_take_scalar(r, type, &bits))
            return false;
        nt_poke(&r->env, at, *byte, type.bits, bits);
        *byte += NT_MAX(stride, type.bits / 8U);
    } while (r->line.length);
    return true;
}

static bool take_data(nt_runner *r, uint32_t id) {
    nt_script_type type;
    uint64_t byte;
    nt_runner_page_out(r);
    nt_place_at(&r->env, id)->sized = true;
    if (!nt_take_type(r, &type) || !nt_take_count(r, 0, MAX_BUFFER_BYTES, "an offset", &byte) ||
        !take_values(r, type, 0, (nt_address){.place = id}, &byte))
        return false;
    nt_mem_place *place = nt_place_at(&r->env, id);
    place->size = (uint32_t)NT_MAX(place->size, NT_MIN(byte, MAX_BUFFER_BYTES));
    return true;
}

static bool take_buffer_command(nt_runner *r, nt_mem_space space) {
    uint32_t id;
    uint64_t size;
    if (!nt_take_buffer(r, space, &id))
        return false;
    if (nt_span_starts(r->line, "sub"))
        return nt_take_keyword(r, "subdata") && take_data(r, id);
    if (!nt_take_count(r, 0, MAX_BUFFER_BYTES, "a size or subdata", &size))
        return false;
    nt_mem_place *place = nt_place_at(&r->env, id);
    place->sized = true;
    place->size = (uint32_t)size;
    return true;
}

bool nt_script_ssbo(nt_runner *r) {
    return take_buffer_command(r, NT_SPACE_SSBO);
}

bool nt_script_ubo(nt_runner *r) {
    return take_buffer_command(r, NT_SPACE_UBO);
}

bool nt_script_push(nt_runner *r) {
    return take_data(r, nt_place_by_handle(&r->env, NT_SPACE_PUSH, 0));
}

static bool take_uniform(nt_runner *r, uint32_t *place) {
    nt_span word = nt_span_word(&r->line), rest = word;
    nt_span name = {word.text, 0};
    while (name.length < word.length && !strchr("[.", word.text[name.length]))
        name.length++;
    /* Some front ends put a dot in the variable's own name. */
    nt_span whole = nt_span_cut(&rest, '[');
    nt_foreach_var(var, r->shader) {
        if (nt_span_is(whole, var->name))
            name = whole;
    }
    *place = nt_place_by_name(&r->env, NT_SPACE_UNIFORM, name);
    return (name.length && nt_read_links(&r->env, nt_span_after(word, name.length), place)) ||
           nt_script_error(r, word, "the name of a uniform");
}

bool nt_script_uniform(nt_runner *r) {
    nt_script_type type;
    uint32_t place;
    if (!nt_take_type(r, &type) || !take_uniform(r, &place))
        return false;
    for (unsigned column = 0; column < type.columns; column++) {
        nt_address at = {0, type.columns > 1 ? nt_place_element(&r->env, place, column) : place};
        for (unsigned vreg = 0; vreg < type.vregs; vreg++) {
            uint64_t bits;
            if (!nt_take_scalar(r, type, &bits))
                return false;
            nt_poke(&r->env, at, vreg * type.bits / 8, type.bits, bits);
        }
    }
    return true;
}

static bool take_slot_values(nt_runner *r, uint64_t byte) {
    nt_script_type type;
    return nt_take_type(r, &type) &&
           take_values(r, type, 4, nt_runner_slots(r, NT_SPACE_INPUT), &byte);
}

bool nt_script_input(nt_runner *r) {
    uint64_t byte;
    return nt_take_location(r, &byte) && take_slot_values(r, byte);
}

bool nt_script_sysval(nt_runner *r) {
    nt_span name = nt_span_word(&r->line);
    if (nt_span_is(name, "frag_coord"))
        return take_slot_values(r, (uint64_t)NT_VARYING_SLOT_POS * NT_SLOT_BYTES);
    /* `invoke` starts at the first vertex. */
    if (nt_span_is(name, "vertex_id"))
        name = nt_span_of("first_vertex");
    nt_script_type type;
    if (!nt_take_type(r, &type))
        return false;
    /* Whether invocations share it depends on the value. */
    nt_span values = r->line;
    nt_address at = {0, nt_place_by_name(&r->env, NT_SPACE_SYSVAL, name)};
    for (; at.owner < 2; at.owner++) {
        uint64_t byte = 0;
        r->line = values;
        if (!take_values(r, type, 4, at, &byte))
            return false;
    }
    return true;
}

static const uint64_t *initialise(nt_environment *env, uint32_t place, const nt_type *type,
                                  const uint64_t *scalars) {
    if (type->cls != NT_CLASS_VECTOR) {
        for (uint32_t i = 0; i < type->length; i++)
            scalars = initialise(env, nt_place_element(env, place, i), type->element, scalars);
        return scalars;
    }
    unsigned bits = nt_type_size(type->scalar) == 1 ? 32 : nt_type_size(type->scalar);
    for (unsigned c = 0; c < type->components; c++)
        nt_poke(env, (nt_address){.place = place}, c * bits / 8, bits, *scalars++);
    return scalars;
}

void nt_initialise_uniforms(nt_runner *r) {
    nt_foreach_var(var, r->shader) {
        uint64_t count = nt_type_scalars(var->type);
        /* Each scalar takes some text, which bounds the memory. */
        if (var->mode != NT_MODE_uniform || !var->init || !count || count > strlen(var->init))
            continue;
        uint64_t *scalars = nt_new_array(&r->env.arena, uint64_t, count);
        if (nt_var_read_init(var, scalars) == NT_INIT_OK)
            initialise(&r->env, nt_variable_place(&r->env, var), var->type, scalars);
    }
}
