/* What one line of a log is, judged by its look alone. */
#pragma once

#include "utils/span.h"

typedef enum nt_line_shape {
    NT_SHAPE_BLANK,
    NT_SHAPE_COMMENT,
    NT_SHAPE_STAGE, /* `shader: MESA_SHADER_…` */
    NT_SHAPE_DECL_VAR,
    NT_SHAPE_DECL_FUNCTION,
    NT_SHAPE_IMPL,
    NT_SHAPE_OPEN,  /* an if or a loop */
    NT_SHAPE_CLOSE, /* a brace that opens nothing new */
    NT_SHAPE_OTHER,
} nt_line_shape;

/* `line` is trimmed. */
nt_line_shape nt_shape_of(nt_span line);
/* Whether a line of NT_SHAPE_OTHER is a header line, or could stand in a function's body. */
bool nt_looks_like_header(nt_span line);
bool nt_looks_like_code(nt_span line);
/* Likewise for a line of any shape, jumps and braces included. */
bool nt_looks_like_statement(nt_span line);
/* Where in the line a shader, or a lone function, starts; else NULL. */
const char *nt_find_start(nt_span line);
/* Takes off a prefix like `prefix`: the same but for its numbers and the lengths of its blanks. */
bool nt_take_prefix(nt_span *line, nt_span prefix);
/* The pass that a line between shaders names; else empty. */
nt_span nt_pass_named(nt_span line);
