/* Which shaders of a log a user asks for, and the list to choose them from. */
#pragma once

#include "triage/bisect/dump.h"
#include "utils/options.h"

/* Zeroed selects all. A shader must meet each of the three that is given. */
typedef struct nt_selection {
    uint32_t stages; /* bits, by nt_stage */
    nt_texts words;  /* names, or the first digits of hashes; any will do */
    uint64_t number;
} nt_selection;

/* Reads stages separated by commas, each as `fs`, `frag` or `fragment`; 0 if one is unknown. */
uint32_t nt_read_stages(nt_span text);
/* `identity` is that of one of the shader's dumps. */
bool nt_is_selected(const nt_selection *selection, uint64_t number, const nt_identity *identity);

typedef struct nt_listed_shader {
    nt_identity identity;
    uint64_t dumps, first_dump, last_dump;
    bool selected;
} nt_listed_shader;

/* Shader N is at N - 1. */
typedef NT_VEC(nt_listed_shader) nt_shader_list;

bool nt_any_is_selected(const nt_shader_list *list);
/* These two leave out the shaders that are not selected. */
void nt_shader_list_text(const nt_shader_list *list, nt_buf *out);
void nt_shader_list_json(const nt_shader_list *list, nt_buf *out);
/* "fs"; "?" if it is not known. */
const char *nt_short_stage_name(unsigned stage);
