/* What the commands of a script share. */
#pragma once

#include "exec/run.h"
#include "exec/script/scenario.h"
#include "exec/script/values.h"

/* What silent runs of the script have found out; see run.c. */
typedef struct nt_rehearsal {
    nt_arena arena;
    nt_map failures;          /* by the number of the probe */
    bool makes_up;            /* the shader samples, or has an operation that is not modelled */
    uint32_t guesses;         /* runs in which those gave other values */
    uint32_t failed_dispatch; /* the last before the first probe that failed, from 1; or 0 */
    nt_address failed_at;     /* what that probe read; only an owner, for an invocation's fate */
    uint32_t culprit_group;   /* that last wrote there, counted from 1 over all dispatches; or 0 */
    uint32_t culprit;         /* and the invocation */
} nt_rehearsal;

typedef struct nt_runner {
    nt_shader *shader;
    nt_exec_options options;
    nt_exec_result result;
    nt_environment env;
    nt_layouts layouts;
    nt_program program;
    nt_machine machine;
    nt_scenario trial;
    nt_rehearsal *rehearsal;
    bool is_rehearsal;
    bool is_replay;              /* the line is the checker's, which knows what is made up */
    uint32_t dispatches, groups; /* so far */
    bool starts_dispatch, has_traced, has_strayed;
    double tolerance;
    bool relative;

    const nt_source *script;
    nt_span line; /* what is left of the current one */
    nt_status status;
    nt_buf *out;
    nt_diags *diags;
} nt_runner;

/* Runs it all, and frees its environment. */
void nt_runner_run(nt_runner *r);
/* Lets the words of large buffers take less room, unless runs are tracked. */
void nt_runner_page_out(nt_runner *r);

/* ---- Reading the line (words.c). Each is false after it has reported an error. */

nt_loc nt_runner_loc(const nt_runner *r, nt_span word);
bool nt_script_error(nt_runner *r, nt_span word, const char *expected);
bool nt_take_keyword(nt_runner *r, const char *keyword);
bool nt_take_count(nt_runner *r, uint64_t low, uint64_t high, const char *what, uint64_t *count);
bool nt_take_type(nt_runner *r, nt_script_type *type);
bool nt_take_scalar(nt_runner *r, nt_script_type type, uint64_t *bits);
/* `BINDING` or `SET:BINDING` */
bool nt_take_buffer(nt_runner *r, nt_mem_space space, uint32_t *place);
/* Gives the slot's first byte. */
bool nt_take_location(nt_runner *r, uint64_t *byte);
/* A slot of the invocation that `invoke` runs. */
nt_address nt_runner_slots(nt_runner *r, nt_mem_space space);

/* ---- Commands, without their first word (inputs.c, probes.c) */

bool nt_script_ssbo(nt_runner *r);
bool nt_script_ubo(nt_runner *r);
bool nt_script_push(nt_runner *r);
bool nt_script_uniform(nt_runner *r);
bool nt_script_input(nt_runner *r);
bool nt_script_sysval(nt_runner *r);
/* Gives uniforms their initialisers. */
void nt_initialise_uniforms(nt_runner *r);

bool nt_script_tolerance(nt_runner *r);
bool nt_script_probe(nt_runner *r);
/* Frees `message`. `at` is what the probe read. (failures.c) */
void nt_fail_probe(nt_runner *r, nt_span word, nt_buf *message, nt_address at);

/* ---- Printing (report.c) */

/* Before and after each workgroup. */
void nt_start_trace(nt_runner *r, const nt_scenario *trial);
void nt_note_culprit(nt_runner *r);
void nt_print_outputs(nt_runner *r);
