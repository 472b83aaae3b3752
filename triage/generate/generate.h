/* Random shaders for testing passes. Each is valid, ends, and has no undefined behaviour or race on
 * any input, so that whatever a pass changes in its results is the pass's fault. */
#pragma once

#include "ir/ir.h"

enum { NT_GENERATE_DEFAULT_SIZE = 200, NT_GENERATE_MAX_SIZE = 10000000 };

/* About `size` instructions, but no fewer than a few dozen; the same on every machine. */
nt_shader *nt_generate(uint64_t seed, uint32_t size);
