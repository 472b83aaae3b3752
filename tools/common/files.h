/* Files as users hand them over: `-` is a standard stream, and gzip, xz and zstd are recognised by
 * their first bytes. Failures are errors in `diags`. */
#pragma once

#include <sys/stat.h>

#include "tools/common/cleanup.h"
#include "tools/common/tool.h"

/* ---- Reading (input.c) */

typedef struct nt_input nt_input;

/* NULL after an error. `diags` also takes the errors of later reads. */
nt_input *nt_input_open(const char *path, nt_diags *diags);
/* An nt_read_fn over an nt_input. */
ptrdiff_t nt_input_read(void *stream, char *bytes, size_t capacity);
/* How much has been read, from 0 to 1; negative when there is no telling. */
double nt_input_fraction(const nt_input *input);
/* Known once something has been read. */
bool nt_input_is_compressed(const nt_input *input);
void nt_input_close(nt_input *input);
/* The name for diagnostics: the path, or `<stdin>`. */
const char *nt_input_name(const char *path);

enum { NT_MAX_WHOLE_FILE = 1 << 30 };
/* Appends the whole file, of at most NT_MAX_WHOLE_FILE bytes. */
bool nt_read_file(const char *path, nt_buf *out, nt_diags *diags);

/* ---- The shaders in files (shaders.c). Errors go to tool->diags. */

typedef struct nt_inputs {
    nt_tool *tool;
    const char *const *paths;
    uint32_t count, opened;
    nt_input *input;
    nt_reader *reader;
} nt_inputs;

/* No paths means standard input. */
nt_inputs nt_inputs_of(nt_tool *tool, const nt_texts *paths);
/* The next shader's text, minding -shader; false after the last. */
bool nt_inputs_next(nt_inputs *in, nt_chunk *chunk);
/* As nt_input_fraction, over all the files. */
double nt_inputs_fraction(const nt_inputs *in);
/* Needed only when stopping before the end. */
void nt_inputs_close(nt_inputs *in);
/* Says that -shader asks for more than the `count` that the file has. */
void nt_refuse_missing_shader(nt_tool *tool, const char *file, uint64_t count);
/* The file's one shader, or the one that -shader picks; parsed and verified. NULL after an error,
 * which is in tool->diags. */
nt_shader *nt_load_shader(nt_tool *tool, const char *path);
/* The same, but not verified. */
nt_shader *nt_read_shader(nt_tool *tool, const char *path);

/* ---- Writing (output.c). A regular file appears whole, on commit, or not at all. */

typedef struct nt_output nt_output;

/* NULL and `-` mean standard output. Returns NULL after an error. */
nt_output *nt_output_open(const char *path, nt_diags *diags);
/* False once writing has failed; the commit reports it. */
bool nt_output_write(nt_output *output, nt_span text);
/* These two close it. */
bool nt_output_commit(nt_output *output, nt_diags *diags);
void nt_output_abandon(nt_output *output);
/* Open, write and commit. */
bool nt_write_file(const char *path, nt_span text, nt_diags *diags);
/* With any parents that are missing. */
bool nt_make_directory(const char *path, nt_diags *diags);
/* Whether one of those gave this error. Once it is reported, the tool's status is 1. */
bool nt_is_lost_output(const nt_diag *diag);
/* Whether the path names a descriptor, a pipe or a device, which cannot be written anew. */
bool nt_is_stream(const char *path);
/* These two are safe in a signal handler. The second returns errno, or 0. */
bool nt_write_all(int fd, nt_span text);
int nt_write_parts(const char *path, const nt_span *parts, size_t count);

static inline bool nt_is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A .nir file in $TMPDIR, which an interrupt removes too. Zeroed is none. */
typedef struct nt_temporary {
    nt_buf name;
    nt_leftover leftover;
} nt_temporary;

/* False, with errno set, if it cannot be written; it must be removed even so. */
bool nt_temporary_make(nt_temporary *file, nt_span text);
void nt_temporary_remove(nt_temporary *file);
