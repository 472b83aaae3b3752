/* The claims of one run of nir-prove: which to judge, and what came of them. */
#pragma once

#include "prove/prove.h"
#include "utils/options.h"

typedef struct task {
    subject subject;
    const char *name;
    const nt_rule_set *set;
    const nt_rule *rule;
    nt_op op;
} task;

typedef struct docket {
    /* Set these four; the rest starts zeroed. */
    nt_arena *arena;
    settings settings;
    nt_release release; /* of tuples */
    nt_texts only;      /* globs of names */

    nt_map base, accepted; /* the hashes of rules: fill them before adding any */
    NT_VEC(task) tasks;
    unsigned unchanged; /* rules that `base` has, and that are no task */

    unsigned done, counts[NUM_SUBJECTS][NUM_VERDICTS];
    nt_buf failures; /* a rule file of what is refuted or accepted */
} docket;

/* Adds the file's rules to `base` or to `accepted`. */
void note_rules(docket *d, nt_source file, nt_diags *diags, nt_map *hashes);
void add_rule_files(docket *d, const nt_source *files, unsigned count, nt_diags *diags);
/* The built-in rules, and what proofs rest on. */
void add_built_in(docket *d);

/* On the heap. */
claim *new_claim(const docket *d, const task *t);
/* Safe on any thread. */
void judge_claim(const docket *d, claim *c);
/* Counts the verdict, and frees the claim. */
void close_claim(docket *d, claim *c);
/* Appends a line for each subject. Returns NT_DIFFERS if anything is refuted, and NT_INCONCLUSIVE
 * if everything is unknown. */
nt_status sum_up(const docket *d, nt_buf *out);
