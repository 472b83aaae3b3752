/* Located diagnostics. The library collects them; the tools print them. */
#pragma once

#include "utils/buf.h"
#include "utils/vec.h"

/* A text, or one shader cut from a longer one. */
typedef struct nt_source {
    const char *name;
    nt_span text;
    uint64_t first_line; /* the line of the file on which `text` starts, from 1 */
} nt_source;

#define NT_NO_OFFSET UINT32_MAX

/* With no source it is nowhere; with NT_NO_OFFSET it is the file as a whole. */
typedef struct nt_loc {
    const nt_source *source;
    uint32_t offset;
} nt_loc;

#define NT_NOWHERE ((nt_loc){NULL, NT_NO_OFFSET})

typedef enum nt_severity { NT_NOTE, NT_REMARK, NT_WARNING, NT_ERROR } nt_severity;

/* Holds copies, so it outlives its source. A note belongs to the diagnostic before it. */
typedef struct nt_diag {
    nt_severity severity;
    const char *code; /* stable, such as "ssa-dominance"; NULL on notes */
    const char *message;
    const char *file;      /* or NULL */
    const char *line_text; /* or NULL; a long line is cut to what surrounds the caret */
    uint64_t line;         /* from 1, or 0 */
    uint32_t column;       /* from 1, in bytes */
    uint32_t caret;        /* offset into line_text */
} nt_diag;

/* Zeroed is empty. Errors past NT_MAX_ERRORS are counted, but not kept. */
enum { NT_MAX_ERRORS = 50 };

typedef struct nt_diags {
    NT_VEC(nt_diag) list;
    unsigned errors;
    bool dropping;
    nt_arena arena;
} nt_diags;

void nt_vreport(nt_diags *diags, nt_severity severity, nt_loc loc, const char *code,
                const char *format, va_list args) NT_PRINTF(5, 0);
void nt_report(nt_diags *diags, nt_severity severity, nt_loc loc, const char *code,
               const char *format, ...) NT_PRINTF(5, 6);

#define nt_error(diags, loc, code, ...) nt_report(diags, NT_ERROR, loc, code, __VA_ARGS__)
#define nt_warning(diags, loc, code, ...) nt_report(diags, NT_WARNING, loc, code, __VA_ARGS__)
#define nt_note(diags, loc, ...) nt_report(diags, NT_NOTE, loc, NULL, __VA_ARGS__)

/* `file:line:col: error: what [code]`, then the line and a caret. */
void nt_diag_render(const nt_diag *diag, bool colour, nt_buf *out);
/* Frees everything; the list can be used again. */
void nt_diags_clear(nt_diags *diags);
/* The line of the file, from 1, or 0. Takes time in proportion to the offset. */
uint64_t nt_loc_line(nt_loc loc);
