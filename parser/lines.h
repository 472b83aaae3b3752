/* Turns a stream of bytes into lines, however they were saved. */
#pragma once

#include <iconv.h>

#include "parser/parser.h"

typedef struct nt_lines {
    nt_read_fn read;
    void *stream;
    nt_buf text; /* UTF-8 with plain newlines, not yet handed out from `start` on */
    size_t start;
    nt_buf wide; /* UTF-16 that is not yet converted */
    iconv_t from_utf16;
    bool began, ended, after_return;
    bool decorated;  /* `text` may hold more than plain text */
    uint64_t number; /* of the last line handed out */
} nt_lines;

typedef enum { NT_LINE, NT_LINES_ENDED, NT_LINES_FAILED, NT_LINE_TOO_LONG } nt_line_result;

/* The line is good until the next call, and has no newline. */
nt_line_result nt_lines_next(nt_lines *lines, nt_span *line);
void nt_lines_free(nt_lines *lines);

/* An nt_read_fn whose stream is an nt_span. */
ptrdiff_t nt_read_memory(void *stream, char *bytes, size_t capacity);
