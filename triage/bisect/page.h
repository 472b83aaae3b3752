/* The web page of a bisect: page.html, with the steps and their diffs put in as JSON. */
#pragma once

#include "triage/harness/step.h"

typedef struct nt_page_step {
    uint64_t shader;
    nt_buf facts, diffs; /* members of a JSON object */
} nt_page_step;

typedef struct nt_page_shader {
    const char *title;
    uint32_t last_step; /* the latest, from 1 */
    bool is_named;
} nt_page_shader;

/* Zeroed is empty. */
typedef struct nt_page {
    NT_VEC(nt_page_step) steps;
    NT_VEC(nt_page_shader) shaders; /* by number; a pipeline's is 0 */
    size_t diff_bytes, fact_bytes;
    uint64_t steps_left_out;
    bool has_culprit;
    uint32_t culprit; /* the first bad step */
    uint64_t guilty_shader;
    nt_arena arena;
} nt_page;

/* `change` is the single change of a pipeline's bad step, or NULL. */
void nt_page_add_step(nt_page *page, const nt_transition *step, const nt_transition *change,
                      nt_span details);
void nt_page_write(nt_page *page, const char *file, nt_span summary, nt_buf *out);
void nt_page_free(nt_page *page);
