/* What the client and the adapter say to each other. Both ways it is words that each end in a NUL,
 * so no text needs quoting. A list ends with an empty word. The adapter is always built from the
 * source that came with the client, so the format has no version.
 *
 *     request  = LENGTH options (spirv | shader) (run ["again" shader run] | gtest)
 *     options  = {FIELD VALUE} ""
 *     spirv    = "spirv" LENGTH BYTES
 *     shader   = OTHER-LAYOUT STAGE header {type} {variable} {function} {body} "end"
 *     run      = MILLISECONDS HAS-MARKS {"pass" NAME {ARGUMENT VALUE} ""}
 *     gtest    = "gtest" NAME COMMENT IS-WRONG run
 *
 *     reply    = "imported" "print" PRINT ({result} | "expectation" CODE) ["again" reply]
 *     result   = "unchanged" | ("changed" | "changed silently") PRINT ORIGINS
 *
 * export.c and its neighbours write the parts of a shader, and the adapter's files of like names
 * read them. Things refer to each other by their position among those of their kind, and values by
 * our ids. Mesa's words go as words, never as our numbers. An instruction's flags are letters:
 *
 *     c r t   no-contract, no-reassoc, no-transform      s u   nsw, nuw
 *     z i n   preserve signed zero, infinity, NaN        b k   in bounds, marked `con`
 *
 * The part after "again" has the other layout, and is run only if the first changed something.
 * For a gtest, PRINT is the test up to its last pass, and CODE the rest.
 * "refused" MESSAGE or "usage" MESSAGE may end a reply at any point. If the adapter dies, the reply
 * just stops, which tells what it was doing. Otherwise "end of reply" follows, and the adapter
 * waits for another request. The LENGTH of one is that of its other words, in bytes. */
#pragma once

#include "mesa/client/mesa.h"
#include "utils/span.h"

typedef struct nt_mesa_pass {
    nt_pass pass; /* first, so that a pointer to it leads here */
    const nt_mesa *mesa;
    nt_mesa_arguments arguments;
} nt_mesa_pass;

/* A step's options are one of these for each argument. */
typedef union nt_mesa_value {
    bool flag;
    const char *text; /* or NULL */
} nt_mesa_value;

struct nt_mesa {
    nt_mesa_host host;
    const char *version, *source;
    nt_releases releases;
    NT_VEC(nt_mesa_pass *) passes;
    nt_mesa_arguments option_fields;
    nt_buf options; /* as in the request, without the empty word */
    nt_map modules; /* nt_span of SPIR-V, by the hash of the request for the shader that it gives */
    nt_arena arena;
};

static inline void nt_put_span(nt_buf *out, nt_span word) {
    nt_buf_add(out, word.text, word.length);
    nt_buf_putc(out, '\0');
}

/* NULL is the empty word. */
static inline void nt_put_text(nt_buf *out, const char *word) {
    nt_put_span(out, nt_span_of(word ? word : ""));
}

void nt_put_number(nt_buf *out, uint64_t number);

/* NULL if there is no whole word left. */
static inline const char *nt_take_word(nt_span *words) {
    const char *word = words->text, *end = words->length ? memchr(word, 0, words->length) : NULL;
    if (end)
        *words = nt_span_after(*words, (size_t)(end - word) + 1);
    return end ? word : NULL;
}

/* ---- Writing a shader (export.c, export_types.c, export_instr.c) */

typedef struct nt_export {
    nt_shader *shader;
    nt_releases target;
    bool other_layout;  /* see mesa/adapter/types.c */
    bool lays_out_temp; /* a pass may treat local variables as memory */
    nt_buf *out;
    nt_diags *diags;

    bool failed;
    bool guesses; /* the two layouts differ for this shader */
    nt_arena arena;
    nt_map types, members;           /* export_types.c's */
    uint32_t num_types;              /* written so far */
    uint32_t *variables, *functions; /* positions, by id */
    uint32_t num_variables;
} nt_export;

/* Takes the first six fields. False after an error. */
bool nt_export_shader(nt_export *e);
void nt_cannot_import(nt_export *e, uint32_t offset, const char *format, ...) NT_PRINTF(3, 4);
void nt_put_bits(nt_buf *out, nt_names names, uint32_t bits);
void nt_export_types(nt_export *e);
void nt_put_type(nt_export *e, const nt_type *type);
/* The modes whose variables get a made-up layout. */
uint32_t nt_laid_out_modes(const nt_export *e);
void nt_export_instr(nt_export *e, const nt_instr *instr);
/* Without the `#3` by which Mesa's printer tells things of one name apart. */
nt_span nt_without_number(const char *name);

/* ---- Steps */

nt_status nt_run_mesa_step(nt_pass_ctx *ctx, nt_shader *shader); /* step.c */
void nt_put_call(nt_buf *out, const nt_step *step);              /* arguments.c */
bool nt_check_mesa_step(const nt_step *step, nt_diags *diags);

/* Mesa's print as a shader, with the header and the names of the one that it was made from.
 * `baseline` is Mesa's print of `before`. NULL after an error (restore.c). */
nt_shader *nt_mesa_restore(const nt_mesa_pass *pass, nt_shader *before, nt_span baseline,
                           nt_span print, const char *origins, nt_diags *diags);
/* The lines above the first declaration. */
nt_span nt_header_of_print(nt_span print);
