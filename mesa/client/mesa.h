/* Mesa's own passes as steps of our pipelines.
 *
 * nirtext links no Mesa. The passes run in the adapter, a program that nir-mesa has compiled
 * against the user's checkout. This side knows it by its catalog, turns a shader into a request,
 * and makes a shader of the reply. Starting the program is left to the caller.
 *
 * A step that fails reports an error with one of these codes:
 *
 *     mesa-import    NT_BAD_INPUT    this Mesa cannot hold the shader
 *     mesa-rejects   NT_BAD_INPUT    Mesa's validator rejects the input
 *     mesa-layout    NT_BAD_INPUT    the result would depend on something that the text lacks
 *     mesa-argument  NT_BAD_INPUT
 *     mesa-invalid   NT_INVALID_IR   Mesa's validator rejects what the pass made
 *     mesa-crash     NT_INVALID_IR   the pass crashed or hung */
#pragma once

#include "parser/parser.h"
#include "passes/manager.h"

typedef struct nt_mesa nt_mesa;

/* How the adapter ended, in the host's own numbers; zeroed is "well". */
typedef struct nt_mesa_ending {
    int how, code;
} nt_mesa_ending;

/* The last word, with its NUL, of an adapter that is ready for another request. */
#define NT_MESA_END_OF_REPLY "end of reply"

typedef struct nt_mesa_host {
    void *data;
    /* Has the adapter answer one request. It is called on any thread. */
    nt_mesa_ending (*run)(void *data, nt_span request, nt_buf *reply, nt_buf *errors);
    /* Reports, as the error `code`, that the adapter died while `who` was at work. */
    nt_status (*blame)(nt_pass_ctx *ctx, const nt_shader *shader, const char *code, const char *who,
                       nt_mesa_ending ending, nt_span errors);
    const nt_parse_options *parse; /* for what Mesa prints */
    /* The CPU time that a pass may take: what the function says for the running step, or if that
     * is 0, the number. */
    double (*step_seconds)(void);
    double pass_seconds;
} nt_mesa_host;

/* `catalog` is the text of the adapter's catalog.tsv. */
nt_mesa *nt_mesa_new(const nt_mesa_host *host, nt_span catalog);
void nt_mesa_free(nt_mesa *mesa);
/* To change the limit of time. */
nt_mesa_host *nt_mesa_host_of(nt_mesa *mesa);
/* "26.1.6" */
const char *nt_mesa_version(const nt_mesa *mesa);
/* The top of its source tree. */
const char *nt_mesa_source(const nt_mesa *mesa);
/* A shader that is made for this Mesa should be given these. */
nt_releases nt_mesa_releases(const nt_mesa *mesa);

/* Adds Mesa's passes, and turns off the aliases by which ours go under Mesa's names. */
void nt_mesa_register(nt_mesa *mesa, nt_registry *registry);
bool nt_is_mesa_pass(const nt_pass *pass);
/* The parser of pipelines checks the names of arguments; this checks their values. */
bool nt_mesa_check_pipeline(const nt_pipeline *pipeline, nt_diags *diags);

/* ---- Arguments, for those who choose them by program */

typedef enum nt_mesa_kind {
    NT_MESA_FLAG,
    NT_MESA_NUMBER,
    NT_MESA_REAL,
    NT_MESA_ENUM,     /* words or numbers, joined by `|` */
    NT_MESA_CALLBACK, /* one word, or NULL */
} nt_mesa_kind;

typedef struct nt_mesa_argument {
    const char *name;
    nt_mesa_kind kind;
    bool is_list;      /* it takes values separated by commas */
    bool is_required;  /* a callback for which there is no default */
    const char *type;  /* of an enum; else empty */
    const char *words; /* the enumerators or the callbacks, joined by `|`; else empty */
} nt_mesa_argument;

typedef NT_VEC(nt_mesa_argument) nt_mesa_arguments;

/* Of a pass of Mesa's, in the order of its rows of options. */
const nt_mesa_arguments *nt_mesa_arguments_of(const nt_pass *pass);

/* ---- The driver's nir_shader_compiler_options. Do not change them while passes run. */

void nt_mesa_clear_options(nt_mesa *mesa);
/* Adds `field=value` lines, of which later ones win. A field or an enumerator that this Mesa lacks
 * is left out with a warning if `lenient`, and is an error otherwise. */
bool nt_mesa_add_options(nt_mesa *mesa, const nt_source *lines, bool lenient, nt_diags *diags);
/* Those that are set, each as `field=value`. */
nt_texts nt_mesa_list_options(const nt_mesa *mesa, nt_arena *arena);
bool nt_mesa_has_option(const nt_mesa *mesa, const char *field);

/* ---- Other things that the adapter does */

/* Appends Mesa's print of the module's first entry point. Passes that are later run on that very
 * text start from the module, and so have its layouts. */
bool nt_mesa_read_spirv(nt_mesa *mesa, const char *file, nt_span module, nt_buf *text,
                        nt_diags *diags);

typedef struct nt_mesa_gtest {
    const char *name;    /* of the test; made an identifier */
    const char *comment; /* or NULL */
    /* What the passes do now is wrong, so the test asserts that they do not, in place of expecting
     * it. */
    bool is_wrong;
} nt_mesa_gtest;

/* Appends a test for Mesa's src/compiler/nir/tests that builds the shader and runs `pipeline`,
 * which must hold only Mesa's passes. */
nt_status nt_mesa_write_gtest(const nt_mesa *mesa, nt_shader *shader, const nt_pipeline *pipeline,
                              const nt_mesa_gtest *test, nt_buf *out, nt_diags *diags);
