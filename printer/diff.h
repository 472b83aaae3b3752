/* The difference between two shaders, line by line, blind to the numbers of values and blocks, to
 * padding and to the views in which constants are shown. An instruction is unchanged when it is the
 * same operation on corresponding operands. */
#pragma once

#include "ir/ir.h"

typedef enum nt_diff_kind {
    NT_DIFF_SAME,
    NT_DIFF_CHANGED, /* `before` gave way to `after` */
    NT_DIFF_REMOVED, /* `after` is empty */
    NT_DIFF_ADDED,   /* `before` is empty */
} nt_diff_kind;

typedef struct nt_diff_line {
    nt_span text;          /* as nt_print_shader gives it, without the newline */
    uint32_t number;       /* in that text, from 1; 0 where the row has no line on this side */
    const nt_function *fn; /* or NULL; these two point into the shader */
    const nt_instr *instr; /* or NULL */
} nt_diff_line;

/* One row of a side-by-side view. The rows hold every line of both shaders, in order. */
typedef struct nt_diff_row {
    nt_diff_kind kind;
    nt_diff_line before, after;
} nt_diff_row;

typedef struct nt_diff {
    NT_VEC(nt_diff_row) rows;
    uint32_t num_changes; /* rows that are not NT_DIFF_SAME */
    nt_arena arena;
} nt_diff;

/* The shaders need not be related. Takes near-linear time. */
nt_diff nt_diff_shaders(nt_shader *before, nt_shader *after);
void nt_diff_free(nt_diff *diff);

typedef struct nt_diff_style {
    uint32_t context;   /* unchanged lines around each change; UINT32_MAX for all */
    uint32_t max_lines; /* then one line counts the changes left out; 0 for no limit */
    bool colour;
    const bool *shown; /* by row, the lines to show with their context; NULL for all changes */
} nt_diff_style;

/* Appends hunks of ` `, `-` and `+` lines, each under `@@ -1,4 +1,5 @@ function`; nothing if there
 * is no change. Unchanged lines have the numbers of `after`. */
void nt_diff_print(const nt_diff *diff, nt_diff_style style, nt_buf *out);
