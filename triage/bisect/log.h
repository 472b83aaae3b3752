/* Bisects a log as it streams by. Each step goes through three stages:
 *
 *     nt_log_add       in order     finds the dump's shader and its parent, from the text
 *     nt_log_judge     any thread   parses, verifies and compares
 *     nt_log_finish    in order     weighs the verdict against the other steps, and reports it
 *
 * The result does not depend on the number of threads, and memory does not grow with the log. */
#pragma once

#include "triage/bisect/log_step.h"
#include "triage/bisect/selection.h"

typedef struct nt_log_options {
    nt_log_rules rules;
    nt_selection selection;
    uint64_t only_dump; /* or 0 */
    bool only_list;     /* judge nothing */
    bool keep_shaders;  /* on_step needs them for good steps too */
    /* Told of each selected step, and returns whether it wants more. */
    bool (*on_step)(void *data, const nt_transition *step);
    void *data;
} nt_log_options;

typedef struct nt_log nt_log;
/* Steps that follow each other share a dump, so a thread takes several at a time. */
typedef struct nt_log_batch nt_log_batch;

nt_log *nt_log_new(const nt_log_options *options);
/* Takes the chunk's text; a NULL chunk is the end. Returns a batch when one is full, else NULL. */
nt_log_batch *nt_log_add(nt_log *log, nt_chunk *chunk);
/* These take the log, as `data`, and a batch. nt_log_finish frees it, and returns whether more are
 * wanted. */
void nt_log_judge(void *data, void *batch);
bool nt_log_finish(void *data, void *batch);
/* Reports the steps that were waiting for later dumps. */
void nt_log_end(nt_log *log);
const nt_shader_list *nt_log_shaders(const nt_log *log);
/* How far the reader ran ahead of the last step that was wanted depends on the threads, so this
 * drops what it said of the lines there. */
void nt_log_drop_unread(const nt_log *log, nt_diags *diags);
void nt_log_free(nt_log *log);
