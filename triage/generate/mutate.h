/* Mutants of real shaders. */
#pragma once

#include "triage/generate/generate.h"

/* One of the request's shaders, with a few random changes. It is as valid and as defined as the
 * original, and ends if that does. */
nt_shader *nt_mutate(const nt_gen_request *request);
