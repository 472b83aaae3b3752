/* One exchange with the adapter. */
#pragma once

#include "mesa/client/wire.h"

/* A word of the reply, and the words that belong to it. Beside those of wire.h there are "died",
 * "died importing" and "died validating", each with the two numbers of the ending and what the
 * adapter wrote to standard error. */
typedef struct nt_record {
    const char *kind;
    const char *words[3];
    nt_span whole;
} nt_record;

static inline bool nt_record_is(const nt_record *record, const char *kind) {
    return strcmp(record->kind, kind) == 0;
}

/* Writes the shader to e->out, which must be empty; or the SPIR-V that it was read from. */
bool nt_put_input(const nt_mesa *mesa, nt_export *e);
void nt_put_spirv(nt_buf *out, nt_span module);
/* The step and the steps of Mesa's that follow it directly. Returns whether one of them may treat
 * local variables as memory. `shader` may be NULL. */
bool nt_put_passes(const nt_mesa *mesa, const nt_shader *shader, const nt_step *step, nt_buf *job);

/* Appends whole records: "print" unless the input is bad, then one for each pass that was begun. */
void nt_ask_adapter(const nt_mesa *mesa, nt_span input, nt_span job, nt_buf *records);
/* False at the end. */
bool nt_take_record(nt_span *reply, nt_record *record);
nt_mesa_ending nt_ending_of(const nt_record *death);

/* Reports a record that says that no pass is to blame; false for any other. */
bool nt_report_bad_input(const nt_record *record, nt_loc loc, nt_diags *diags);
/* Reports a death that was the doing of Mesa's validator; false for any other. */
bool nt_report_validation(const nt_record *death, nt_loc loc, const char *code, const char *what,
                          nt_diags *diags);
