/* Takes the words of a script line. */
#include "exec/script/runner.h"
#include "utils/span.h"

nt_loc nt_runner_loc(const nt_runner *r, nt_span word) {
    if (!r->script)
        return nt_shader_loc(r->shader, NT_NO_OFFSET);
    return (nt_loc){r->script, (uint32_t)(word.text - r->script->text.text)};
}

bool nt_script_error(nt_runner *r, nt_span word, const char *expected) {
    word.length = NT_MIN(word.length, 40);
    if (word.length)
        nt_error(r->diags, nt_runner_loc(r, word), "script", "expected %s, found '%.*s'", expected,
                 NT_SPAN_ARGS(word));
    else
        nt_error(r->diags, nt_runner_loc(r, word), "script",
                 "expected %s before the end of the line", expected);
    r->status = NT_BAD_INPUT;
    return false;
}

bool nt_take_keyword(nt_runner *r, const char *keyword) {
    nt_span word = nt_span_word(&r->line);
    return nt_span_is(word, keyword) || nt_script_error(r, word, keyword);
}

bool nt_take_count(nt_runner *r, uint64_t low, uint64_t high, const char *what, uint64_t *count) {
    nt_span word = nt_span_word(&r->line);
    int64_t number = 0;
    bool read = nt_span_to_int(word, &number);
    *count = (uint64_t)number;
    return (read && *count >= low && *count <= high) || nt_script_error(r, word, what);
}

bool nt_take_type(nt_runner *r, nt_script_type *type) {
    nt_span word = nt_span_word(&r->line);
    return nt_read_script_type(word, type) ||
           nt_script_error(r, word, "a type, such as uint or vec4");
}

bool nt_take_scalar(nt_runner *r, nt_script_type type, uint64_t *bits) {
    nt_span word = nt_span_word(&r->line);
    return nt_read_scalar(word, type, bits) || nt_script_error(r, word, "a value of that type");
}

bool nt_take_buffer(nt_runner *r, nt_mem_space space, uint32_t *place) {
    nt_span word = nt_span_word(&r->line), last = word, first = nt_span_cut(&last, ':');
    int64_t set = 0, binding = 0;
    bool read = last.length ? nt_span_to_int(first, &set) && nt_span_to_int(last, &binding)
                            : nt_span_to_int(word, &binding);
    if (!read || (uint64_t)set > UINT8_MAX || (uint64_t)binding > UINT32_MAX)
        return nt_script_error(r, word, "a binding");
    *place = nt_place_by_handle(&r->env, space,
                                (uint64_t)set << NT_HANDLE_SET_SHIFT | (uint64_t)binding);
    return true;
}

bool nt_take_location(nt_runner *r, uint64_t *byte) {
    nt_span word = nt_span_word(&r->line);
    const nt_word *slot = nt_find_slot(word);
    *byte = slot ? (uint64_t)slot->value * NT_SLOT_BYTES : 0;
    return slot || nt_script_error(r, word, "a location, such as VARYING_SLOT_VAR0");
}

nt_address nt_runner_slots(nt_runner *r, nt_mem_space space) {
    return (nt_address){0, nt_place_by_handle(&r->env, space, 0),
                        nt_is_per_invocation(r->shader->info.stage, space)};
}
