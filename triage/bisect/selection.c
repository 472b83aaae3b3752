#include "triage/bisect/selection.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "utils/json.h"
#include "utils/span.h"

/* First as in NIR_DEBUG=print_fs, then as other switches and file names have it. */
static const char stage_names[][4][16] = {
    [NT_STAGE_VERTEX] = {"vs", "vert", "vertex"},
    [NT_STAGE_TESS_CTRL] = {"tcs", "tesc", "tess_ctrl", "hs"},
    [NT_STAGE_TESS_EVAL] = {"tes", "tese", "tess_eval", "ds"},
    [NT_STAGE_GEOMETRY] = {"gs", "geom", "geometry"},
    [NT_STAGE_FRAGMENT] = {"fs", "frag", "fragment", "ps"},
    [NT_STAGE_COMPUTE] = {"cs", "comp", "compute"},
    [NT_STAGE_TASK] = {"ts", "task"},
    [NT_STAGE_MESH] = {"ms", "mesh"},
    [NT_STAGE_RAYGEN] = {"rgs", "rgen", "raygen"},
    [NT_STAGE_ANY_HIT] = {"ahs", "rahit", "any_hit"},
    [NT_STAGE_CLOSEST_HIT] = {"chs", "rchit", "closest_hit"},
    [NT_STAGE_MISS] = {"mhs", "rmiss", "miss"},
    [NT_STAGE_INTERSECTION] = {"is", "rint", "intersection"},
    [NT_STAGE_CALLABLE] = {"cbs", "rcall", "callable"},
    [NT_STAGE_KERNEL] = {"ks", "kernel"},
};

const char *nt_short_stage_name(unsigned stage) {
    return stage < NT_COUNT(stage_names) ? stage_names[stage][0] : "?";
}

static uint32_t stage_bit(nt_span word) {
    nt_span_take(&word, "MESA_SHADER_");
    for (unsigned stage = 0; stage < NT_COUNT(stage_names); stage++) {
        for (unsigned i = 0; i < NT_COUNT(*stage_names) && word.length; i++) {
            const char *name = stage_names[stage][i];
            if (strlen(name) == word.length && strncasecmp(name, word.text, word.length) == 0)
                return 1U << stage;
        }
    }
    return 0;
}

uint32_t nt_read_stages(nt_span text) {
    uint32_t stages = 0;
    while (text.length) {
        uint32_t bit = stage_bit(nt_span_cut(&text, ','));
        if (!bit)
            return 0;
        stages |= bit;
    }
    return stages;
}

/* A hash may be pasted from the header, with its braces, commas and 0x. Mesa also prints hashes
 * byte by byte, in the names of dumped shaders, which reverses each word. */
static bool starts_hash(const char *word, const char *hash) {
    enum { MIN_DIGITS = 4 };
    bool as_words = *hash, as_bytes = *hash;
    unsigned digits = 0;
    for (; *word && digits < NT_HASH_DIGITS; word++) {
        if (word[0] == '0' && word[1] == 'x') {
            word++;
        } else if (!strchr("{}, ", *word)) {
            as_words = as_words && tolower((unsigned char)*word) == hash[digits];
            as_bytes = as_bytes && tolower((unsigned char)*word) == hash[digits ^ 6];
            digits++;
        }
    }
    return digits >= MIN_DIGITS && (as_words || as_bytes);
}

bool nt_is_selected(const nt_selection *selection, uint64_t number, const nt_identity *identity) {
    if ((selection->number && selection->number != number) ||
        (selection->stages &&
         (identity->stage >= 32 || !(selection->stages >> identity->stage & 1))))
        return false;
    nt_foreach_item(word, &selection->words) {
        if (starts_hash(*word, identity->hash) ||
            (**word && strncmp(*word, identity->name, sizeof identity->name - 1) == 0))
            return true;
    }
    return !selection->words.count;
}

bool nt_any_is_selected(const nt_shader_list *list) {
    nt_foreach_item(shader, list) {
        if (shader->selected)
            return true;
    }
    return false;
}

void nt_shader_list_text(const nt_shader_list *list, nt_buf *out) {
    int width = 1;
    nt_foreach_item(shader, list)
        width = NT_MAX(width, (int)strlen(shader->identity.name));
    nt_foreach_item(shader, list) {
        const nt_identity *id = &shader->identity;
        if (shader->selected)
            nt_buf_printf(out,
                          "%-4td %-3s  %-*s  %-16.16s  %" PRIu64 " dump%s, from %" PRIu64
                          " to %" PRIu64 "\n",
                          shader - list->items + 1, nt_short_stage_name(id->stage), width,
                          *id->name ? id->name : "-", *id->hash ? id->hash : "-", shader->dumps,
                          nt_plural(shader->dumps), shader->first_dump, shader->last_dump);
    }
}

void nt_shader_list_json(const nt_shader_list *list, nt_buf *out) {
    nt_json_begin_object(out, NULL);
    nt_json_int(out, "status", NT_OK);
    nt_json_begin_array(out, "shaders");
    nt_foreach_item(shader, list) {
        if (!shader->selected)
            continue;
        nt_json_new_line(out);
        nt_json_begin_object(out, NULL);
        nt_json_int(out, "number", shader - list->items + 1);
        nt_json_text(out, "stage", nt_short_stage_name(shader->identity.stage));
        nt_json_text(out, "name", shader->identity.name);
        nt_json_text(out, "hash", shader->identity.hash);
        nt_json_uint(out, "dumps", shader->dumps);
        nt_json_uint(out, "first_dump", shader->first_dump);
        nt_json_uint(out, "last_dump", shader->last_dump);
        nt_json_end_object(out);
    }
    nt_json_end_array(out);
    nt_json_end_object(out);
    nt_buf_putc(out, '\n');
}
