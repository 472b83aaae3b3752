/* Whole shaders: from text, to text, and whether they are valid. */
#pragma once

#include <nirtext/types.h>

NT_BEGIN_DECLARATIONS

/* Reads a text that holds one shader, in the print of any supported Mesa release or in the short
 * hand-written form. `name` is for diagnostics. NULL after an error. It does not verify. */
NT_API nt_shader *nt_shader_parse(nt_context *context, const char *name, const char *text,
                                  size_t length);
/* A shader whose entry point, `main`, is one empty block. `stage` is spelt as in the header:
 * "MESA_SHADER_COMPUTE". NULL if there is no such stage. */
NT_API nt_shader *nt_shader_create(nt_context *context, const char *stage);
/* The copy belongs to the same context. Either may be destroyed first. */
NT_API nt_shader *nt_shader_copy(const nt_shader *shader);
NT_API void nt_shader_destroy(nt_shader *shader);

/* NT_RESULT_BAD_INPUT, with an error for each fault, if it is not valid. */
NT_API nt_result nt_shader_verify(nt_context *context, nt_shader *shader);
/* In Mesa 26.2's format. Release the text with free(). */
NT_API char *nt_shader_print(nt_shader *shader);

/* The value of a header line, such as "workgroup_size"; NULL if there is none. */
NT_API const char *nt_shader_get_header(const nt_shader *shader, const char *key);
/* Replaces the line or adds it. A NULL value removes it. */
NT_API void nt_shader_set_header(nt_shader *shader, const char *key, const char *value);

/* ---- Texts with any number of shaders and other lines between them, as drivers write */

typedef struct nt_log_reader nt_log_reader;

/* `text` is not copied: it must outlive the reader. */
NT_API nt_log_reader *nt_log_reader_create(nt_context *context, const char *name, const char *text,
                                           size_t length);
NT_API void nt_log_reader_destroy(nt_log_reader *reader);
/* Reads on to the next shader, which is then yours. At the end it gives NT_RESULT_OK and NULL. A
 * damaged shader gives NT_RESULT_BAD_INPUT and NULL, and the next call goes on after it. */
NT_API nt_result nt_log_reader_next(nt_log_reader *reader, nt_shader **shader);
/* The pass that the log names as the maker of the shader just read; empty if it names none. */
NT_API const char *nt_log_reader_get_pass(const nt_log_reader *reader);

NT_END_DECLARATIONS
