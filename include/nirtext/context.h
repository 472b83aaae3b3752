/* A context holds settings, added passes and operations, and what the last call had to say. */
#pragma once

#include <nirtext/types.h>

NT_BEGIN_DECLARATIONS

/* "MAJOR.MINOR.PATCH" of the library that is running. */
NT_API const char *nt_version(void);

NT_API nt_context *nt_context_create(void);
/* Destroy its shaders, logs and pipelines first. */
NT_API void nt_context_destroy(nt_context *context);

/* Makes these errors and not warnings: an unknown operation, a pass that declines a shader, and a
 * request of a pass that the library refuses. Off at first. */
NT_API void nt_context_set_strict(nt_context *context, bool strict);
/* Seeds the inputs that running and comparing make up. 0 at first. */
NT_API void nt_context_set_seed(nt_context *context, uint64_t seed);
/* The runs that one comparison makes. With 0, as at first, the checker chooses. */
NT_API void nt_context_set_trials(nt_context *context, uint32_t trials);
/* Says which Mesa printed the texts that are parsed from now on, as `-release` does: "25.2". It
 * counts where a text cannot tell. */
NT_API nt_result nt_context_set_release(nt_context *context, const char *release);
/* Teaches more operations, from a table as `opt-run -ops` takes it. `name` is for diagnostics. */
NT_API nt_result nt_context_add_ops(nt_context *context, const char *name, const char *table,
                                    size_t length);

/* ---- What the last call left. Every call that can fail and that takes the context, or one of its
 * logs, first forgets all of this, texts and diagnostics included. A refused edit (build.h) adds
 * to the diagnostics. */

/* The diagnostics as the tools print them, each with its source line; empty if there are none. */
NT_API const char *nt_context_get_messages(nt_context *context);
/* The text of printing passes, of nt_shader_interpret or of nt_shader_compare; may be empty. */
NT_API const char *nt_context_get_output(nt_context *context);

typedef struct nt_diag nt_diag;

/* A note belongs to the diagnostic before it. */
typedef enum nt_level { NT_LEVEL_NOTE, NT_LEVEL_REMARK, NT_LEVEL_WARNING, NT_LEVEL_ERROR } nt_level;

/* From 0; NULL past the last. */
NT_API const nt_diag *nt_context_get_diag(const nt_context *context, size_t index);
NT_API nt_level nt_diag_get_level(const nt_diag *diag);
NT_API const char *nt_diag_get_message(const nt_diag *diag);
/* A word that stays the same between releases, such as "ssa-dominance"; NULL on a note. */
NT_API const char *nt_diag_get_code(const nt_diag *diag);
/* NULL if it is about no file. */
NT_API const char *nt_diag_get_file(const nt_diag *diag);
/* Both count from 1, columns in bytes; 0 if it is about no line. */
NT_API uint64_t nt_diag_get_line(const nt_diag *diag);
NT_API uint32_t nt_diag_get_column(const nt_diag *diag);

NT_END_DECLARATIONS
