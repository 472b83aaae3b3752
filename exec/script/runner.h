/* What the commands of a script share. */
#pragma once

#include "exec/run.h"
#include "exec/script/scenario.h"
#include "exec/script/values.h"

typedef struct nt_runner {
    nt_shader *shader;
    nt_exec_options options;
    nt_exec_result result;
    nt_environment env;
    nt_layouts layouts;
    nt_program program;
    nt_machine machine;
    nt_scenario trial;
    bool has_run, has_strayed;
    double tolerance;
    bool relative;

    const nt_source *script;
    nt_span line; /* what is left of the current one */
    nt_status status;
    nt_buf *out;
    nt_diags *diags;
} nt_runner;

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
void nt_fail_probe(nt_runner *r, nt_span word, nt_buf *message);
