/* One input of the checker, as the lines of a script:
 *
 *     seed 0x1f3a                              of textures
 *     undefined 0xdeadbeef                     what undefined values hold
 *     others zero                              whatever is not set is 0, not generated
 *     lod ignored                              all levels of a texture are alike
 *     inputs interpolated                      an input depends on its barycentrics
 *     buffers alias                            all storage buffers are buffer 0
 *     set ssbo 0:1 byte 16 = 0x3f800000
 *     skip 9                                   an invocation that is not to run
 *     run first 8 count 1 subgroup 8 serial    these invocations of one workgroup
 *     expect ssbo 0:2 byte 0 = 0x5 mask 0xff
 *     expect invocation 8 discarded            or `kept`
 */
#pragma once

#include "exec/env/address.h"
#include "exec/machine/uops.h"

typedef enum nt_expected { NT_EXPECT_WORD, NT_EXPECT_DISCARDED, NT_EXPECT_KEPT } nt_expected;

typedef struct nt_expectation {
    nt_expected kind;
    nt_address at; /* only its owner, unless a word is expected */
    uint32_t bits, mask;
} nt_expectation;

/* What a script says beside the contents of the environment. */
typedef struct nt_scenario {
    nt_launch launch; /* a reader starts it as nt_default_launch */
    uint32_t undef_fill;
    nt_expectation expectation;                /* of the last `expect` */
    uint64_t skipped[NT_MAX_INVOCATIONS / 64]; /* by local invocation index */
} nt_scenario;

static inline bool nt_scenario_skips(const nt_scenario *trial, uint32_t index) {
    return trial->skipped[index / 64] >> index % 64 & 1;
}

static inline void nt_scenario_skip(nt_scenario *trial, uint32_t index) {
    trial->skipped[index / 64] |= UINT64_C(1) << index % 64;
}

void nt_scenario_prepare(const nt_scenario *trial, nt_machine *m, bool tracking);

typedef enum nt_scenario_line {
    NT_LINE_UNKNOWN, /* not one of these commands */
    NT_LINE_MALFORMED,
    NT_LINE_TAKEN,
    NT_LINE_RUN,    /* run `launch` now */
    NT_LINE_EXPECT, /* test `expectation` now */
} nt_scenario_line;

/* `seed`, `others`, `lod` and `set` act on `env` at once. */
nt_scenario_line nt_scenario_read_line(nt_scenario *trial, nt_environment *env, nt_span line);

/* Appends everything up to `run`, for the cells of `env` that were generated and are not zero. */
void nt_scenario_write(const nt_scenario *trial, const nt_environment *env, unsigned stage,
                       nt_buf *out);
void nt_expectation_write(const nt_expectation *expectation, const nt_environment *env,
                          unsigned stage, nt_buf *out);
/* Whether the last run of `m` met it. If not, appends `expected ..., found ...`. */
bool nt_expectation_holds(const nt_expectation *expectation, nt_machine *m, nt_buf *out);
