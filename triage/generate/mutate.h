/* Mutants of real shaders. */
#pragma once

#include "triage/generate/generate.h"

/* One of the request's shaders, with a few random changes. It is as valid and as defined as the
 * original, and ends if that does. */
nt_shader *nt_mutate(const nt_gen_request *request);

/* A larger shader costs more than it finds. */
enum { NT_CORPUS_MAX_SIZE = 2000 };

/* Adds the shaders of a file. Those that are invalid or too large are passed over. */
void nt_add_to_corpus(nt_gen_material *material, const char *path, nt_span text, nt_arena *arena);
