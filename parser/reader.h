/* What the two halves of the reader share. reader.c gathers lines into shaders, and log_reader.c
 * tells which lines of a log are a shader's. */
#pragma once

#include "parser/directives.h"
#include "parser/framing.h"
#include "parser/lines.h"
#include "parser/remarks.h"
#include "parser/skipped.h"

typedef struct {
    nt_chunk chunk;
    uint64_t next_line; /* the line of the file that the chunk's text has reached */
    uint64_t lines;     /* how many of them are NIR */
    unsigned depth;
    nt_line_shape last;
    bool has_stage, has_declaration, has_function, has_body, indented;
    size_t margin;     /* the blanks before its first line */
    bool indents_body; /* its first instruction or block stands to the right of that */
    unsigned strays;   /* lines skipped since the last that was taken */
    uint64_t writer;   /* the ids in the first line's prefix */
    bool had_other_writer;
} nt_shader_text;

struct nt_reader {
    nt_lines lines;
    nt_span memory;
    const char *file;
    nt_diags *diags;
    nt_input_kind kind; /* NT_INPUT_AUTO until the first line that is not a comment */
    bool forced, in_test, finished;
    uint64_t count;
    nt_span line;
    bool line_is_unread; /* it ended the shader before, and is to be looked at again */
    nt_buf prefix, last_noise, first_noise, foreign;
    uint64_t first_noise_line, foreign_line;
    nt_skipped skipped;
    nt_directives directives;
    bool has_run_line;       /* in any kind of comment */
    uint64_t last_looked_at; /* for directives */
    nt_remarks remarks;      /* for the next shader */
    bool announced;          /* they name it, so the shader before is over */
    bool unfinished;         /* some shader has not been printed to its end */
};

typedef enum { NT_FATE_TAKEN, NT_FATE_ENDS_SHADER, NT_FATE_NOT_A_SHADER } nt_line_fate;

/* ---- reader.c */

void nt_reader_keep(nt_buf *buf, nt_span text);
void nt_reader_report(nt_reader *r, nt_severity severity, nt_span line, uint64_t number,
                      const char *code, const char *message);
/* Adds the current line, from `code` on, to the shader. */
nt_line_fate nt_reader_take(nt_reader *r, nt_shader_text *s, nt_span code, nt_line_shape shape);

/* ---- log_reader.c */

/* These read the current line: the first between shaders, and the second inside one. */
nt_line_fate nt_begin_in_log(nt_reader *r, nt_shader_text *s);
nt_line_fate nt_read_log_line(nt_reader *r, nt_shader_text *s);
/* Call it for each shader that has been gathered. */
void nt_note_interruption(nt_reader *r, nt_shader_text *s);
bool nt_take_bare_report(nt_reader *r, nt_shader_text *s);
