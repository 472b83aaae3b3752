/* The header is kept as text, because Mesa does not recompute it either. Each line is also read
 * into shader->info as it is set. */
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

static void decode(nt_shader *shader, const char *key, const char *value) {
    uint32_t controls = shader->info.printed_float_controls;
    nt_info_read_line(&shader->info, key, value);
    if (shader->info.printed_float_controls != controls)
        nt_info_read_float_controls(&shader->info, shader->releases);
    shader->epoch++;
}

void nt_set_releases(nt_shader *shader, nt_releases releases) {
    shader->releases = releases;
    nt_info_read_float_controls(&shader->info, releases);
}

void nt_state_releases(nt_shader *shader, nt_releases releases) {
    nt_buf text = {0};
    nt_spell_releases(releases, &text);
    nt_header_set(shader, "nir_release",
                  releases & NT_RELEASES_ASSUMED ? NULL : nt_buf_text(&text));
    nt_set_releases(shader, releases);
    nt_buf_free(&text);
}

void nt_header_add(nt_shader *shader, nt_span key, const char *value, uint32_t offset) {
    nt_header_line line = {
        .key = nt_arena_text(&shader->pool->arena, key), .value = value, .offset = offset};
    nt_push(&shader->arena, &shader->header, line);
    decode(shader, line.key, value);
}

void nt_header_set(nt_shader *shader, const char *key, const char *value) {
    nt_header_line *line = find(shader, key);
    value = value ? nt_intern(shader, nt_span_of(value)) : NULL;
    if (value && strcmp(key, "nir_release") == 0 && nt_read_releases(nt_span_of(value)))
        nt_set_releases(shader, nt_read_releases(nt_span_of(value)));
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
