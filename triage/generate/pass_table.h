/* The passes that a campaign runs, with what each assumes of its input. */
#pragma once

#include "passes/manager.h"
#include "triage/generate/generate.h"

enum { NT_FUZZ_MAX_PASSES = 256 };

typedef struct nt_fuzz_pass {
    const char *name;   /* that its runs are counted under */
    const nt_pass *own; /* a built-in pass, whose options are chosen from its descriptor */
    nt_span pipeline;   /* or else this, a pattern for nt_expand_choices */
    nt_span options;    /* likewise, for the compiler options that it looks at */
    uint32_t weight;    /* how often it is the one that a case is made for */
    uint32_t aims;      /* a bit for each that should make it fire; 0 if that is not known */
    nt_traits assumes_no, removes, adds;
    nt_span allows; /* the checker's causes that are by design, separated by commas */
} nt_fuzz_pass;

/* Zeroed is empty. */
typedef NT_VEC(nt_fuzz_pass) nt_fuzz_passes;

/* Sets a bit for each of the names, which are separated by commas; `-` is none. */
bool nt_read_aims(nt_span names, uint32_t *aims);
/* The table in mesa-passes.tsv. */
nt_source nt_mesa_pass_table(void);
/* Adds the rows that are for `releases`. `table` must outlive them. */
nt_status nt_read_pass_table(const nt_source *table, nt_releases releases, nt_arena *arena,
                             nt_diags *diags, nt_fuzz_passes *passes);
/* Adds the built-in passes that change code. */
void nt_add_own_passes(nt_arena *arena, nt_fuzz_passes *passes);
/* Appends the pass with random arguments, as a pipeline. */
void nt_write_fuzz_pass(nt_rng *rng, const nt_fuzz_pass *pass, nt_buf *out);
