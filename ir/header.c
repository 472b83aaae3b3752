/* The header is kept as text, for Mesa does not recompute it either. The few fields that decide
 * what the code means are read out of it as they are set. */
#include <stdlib.h>

#include "ir/ir.h"

static nt_header_line *find(const nt_shader *shader, const char *key) {
    nt_foreach_item(line, &shader->header) {
        if (strcmp(line->key, key) == 0)
            return line;
    }
    return NULL;
}

const char *nt_header_get(const nt_shader *shader, const char *key) {
    const nt_header_line *line = find(shader, key);
    return line ? line->value : NULL;
}

uint32_t nt_header_number(const nt_shader *shader, const char *key, const char *older_key) {
    const char *value = nt_header_get(shader, key);
    value = value ? value : nt_header_get(shader, older_key);
    return value ? (uint32_t)strtoul(value, NULL, 0) : 0;
}

static uint32_t read_float_controls(const nt_shader *shader, uint32_t printed) {
    /* The bits moved when the preserve bits left, at about the time `subgroup_size` did. */
    if (shader->release != NT_RELEASE_24_0 && !find(shader, "subgroup_size"))
        return printed & (NT_FLOAT_CONTROLS_signed_zero_preserve16 - 1);
    unsigned count;
    const nt_word *words = nt_words(NT_NAMES_float_controls, &count);
    uint32_t controls = 0;
    for (unsigned i = 0; i < count; i++)
        controls |= printed & (uint32_t)words[i].value_24_0 ? words[i].value : 0;
    return controls;
}

static void decode(nt_shader *shader, const char *key, const char *value) {
    value = value ? value : "";
    if (strcmp(key, "shader") == 0) {
        const nt_word *stage = nt_lookup(NT_NAMES_stage, nt_span_of(value));
        shader->stage = stage ? (uint8_t)stage->value : NT_STAGE_UNKNOWN;
    } else if (strcmp(key, "workgroup_size") == 0 || strcmp(key, "workgroup-size") == 0) {
        for (unsigned i = 0; i < 3; i++) {
            char *end;
            uint32_t size = (uint32_t)strtoul(value, &end, 10);
            shader->workgroup_size[i] = NT_MAX(size, 1);
            value = end + (*end == ',');
        }
    } else if (strcmp(key, "float_controls_execution_mode") == 0) {
        shader->float_controls = read_float_controls(shader, (uint32_t)strtoul(value, NULL, 0));
    }
    shader->epoch++;
}

void nt_header_add(nt_shader *shader, nt_span key, const char *value, uint32_t offset) {
    nt_header_line line = {nt_arena_text(&shader->pool->arena, key), value, offset};
    nt_push(&shader->arena, &shader->header, line);
    decode(shader, line.key, value);
}

void nt_header_set(nt_shader *shader, const char *key, const char *value) {
    nt_header_line *line = find(shader, key);
    value = value ? nt_intern(shader, nt_span_of(value)) : NULL;
    if (!line) {
        if (value)
            nt_header_add(shader, nt_span_of(key), value, NT_NO_OFFSET);
        return;
    }
    line->value = value;
    if (!value)
        memmove(line, line + 1,
                (size_t)(&shader->header.items[--shader->header.count] - line) * sizeof *line);
    decode(shader, key, value);
}
