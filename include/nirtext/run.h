/* Runs shaders, as nir-run and nir-check do. Both calls first verify what they are given
 * (NT_RESULT_BAD_INPUT), change no shader, end in bounded time, and give equal results for equal
 * arguments and an equal nt_context_set_seed. */
#pragma once

#include <nirtext/types.h>

NT_BEGIN_DECLARATIONS

/* Runs `script`, a text in the syntax of nir-run, or with NULL one dispatch on seeded inputs. If
 * there is no probe, nt_context_get_output has the outputs.
 * NT_RESULT_DIFFERS: a probe failed. NT_RESULT_INCONCLUSIVE: it cannot be run, or does not end. */
NT_API nt_result nt_shader_interpret(nt_context *context, nt_shader *shader, const char *script);

/* Runs both on the same generated inputs. nt_context_get_output has the findings, for people.
 * NT_RESULT_OK means that no input told them apart: it is a test, not a proof. */
NT_API nt_result nt_shader_compare(nt_context *context, nt_shader *before, nt_shader *after);
/* After a comparison that gave NT_RESULT_DIFFERS, the input that shows it, as a script for
 * nt_shader_interpret; else empty. */
NT_API const char *nt_context_get_counterexample(nt_context *context);

NT_END_DECLARATIONS
