/* Reads NIR text: one source file, or a log with any number of shaders in it. */
#pragma once

#include "ir/ir.h"

/* Past any of these, or NT_MAX_NESTING, the input is refused. A log may be of any length. */
enum {
    NT_MAX_SHADER_BYTES = 512 << 20,
    NT_MAX_LINE_BYTES = 16 << 20,
    NT_MAX_NUMBER = 999999999, /* of a value, a block or a register */
    NT_MAX_NAME = 1024,        /* bytes in the name of a type or a function */
    NT_MAX_PARAMS = 4096,
};

typedef enum nt_input_kind { NT_INPUT_AUTO, NT_INPUT_NIR, NT_INPUT_LOG } nt_input_kind;

/* Zeroed gives the defaults. */
typedef struct nt_parse_options {
    nt_input_kind input;
    bool strict;                   /* unknown operations are errors */
    const nt_extra_ops *extra_ops; /* or NULL */
    nt_releases releases;          /* what printed it, where the text cannot tell; or 0 */
    uint64_t first_line;           /* of the text within its file, if that is not 1 */
    bool has_run_line;             /* the text is part of a test whose RUN line is elsewhere */
} nt_parse_options;

/* Stands for the pass above the dump with which our -print-after-all starts each shader. */
#define NT_BEFORE_ANY_PASS "(start)"

/* Passes nest: a pass may run others, which print dumps of its unfinished work. */
typedef enum nt_pass_nesting { NT_PASS_PLAIN, NT_PASS_INNER, NT_PASS_OUTER } nt_pass_nesting;

/* Harm to a dump that the log itself shows. The text may parse all the same. */
typedef enum nt_damage { NT_UNDAMAGED, NT_DAMAGE_LOST_LINES, NT_DAMAGE_TWO_WRITERS } nt_damage;

/* What the log around a dump says of it. */
typedef struct nt_dump_context {
    nt_pass_nesting nesting;
    nt_damage damage;
    uint32_t passes_run; /* how many were named since the dump above */
    bool after_loss;     /* lines were lost since that dump, so whole dumps may be missing */
    bool rejected;       /* it is the report of Mesa's validator */
} nt_dump_context;

/* One shader's text, cut out but not yet parsed. Line prefixes and foreign lines are blanked, so
 * lines and columns are those of the file. */
typedef struct nt_chunk {
    nt_buf text;
    const char *file;
    uint64_t first_line;
    uint64_t ordinal;  /* among the shaders of the input, from 1 */
    bool in_log;       /* it was found among other text */
    bool cut_off;      /* it ends inside a function */
    bool in_test;      /* a RUN line came before it */
    bool has_function; /* without one, its instructions are a fragment */
    /* The pass that made it, as Mesa's NIR_DEBUG=print, its validator or our -print-after-all names
     * it just before; else empty. */
    char pass[128];
    nt_dump_context context;
} nt_chunk;

/* Fills `bytes` and returns how many it gave: 0 at the end, -1 on an error that it has reported. */
typedef ptrdiff_t (*nt_read_fn)(void *stream, char *bytes, size_t capacity);

/* Streams its input, holding one shader at a time. `file` must outlive it and its chunks; `text`
 * and `options` must outlive it. `options` may be NULL. */
typedef struct nt_reader nt_reader;

nt_reader *nt_reader_new(const char *file, nt_read_fn read, void *stream,
                         const nt_parse_options *options, nt_diags *diags);
nt_reader *nt_reader_from_text(const char *file, nt_span text, const nt_parse_options *options,
                               nt_diags *diags);
void nt_reader_free(nt_reader *reader);
/* False at the end. An input without a shader, or past a limit, is an error in the reader's
 * `diags`. The chunk is the caller's: parse it, or free its text. */
bool nt_reader_next(nt_reader *reader, nt_chunk *chunk);

/* Takes the chunk's text. NULL after an error. The shader is not verified. Chunks of one reader may
 * be parsed on different threads. */
nt_shader *nt_parse_chunk(nt_chunk *chunk, const nt_parse_options *options, nt_diags *diags);
/* For a text that must hold exactly one shader. */
nt_shader *nt_parse(const char *file, nt_span text, const nt_parse_options *options,
                    nt_diags *diags);
