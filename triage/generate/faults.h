/* Tells the faults that a campaign meets apart.
 *
 * A failure has a kind: its pass, its verdict, and the rule or the assertion if there is one.
 * Mesa's passes name no rules, so wrong code of one kind is divided further by its cause, which is
 * the set of operations that its reduced test needs. */
#pragma once

#include "triage/generate/causes.h"
#include "triage/harness/failure.h"

typedef struct nt_fault {
    const char *kind; /* as nt_fault_kind gives it */
    nt_op_set cause;  /* empty where the kind says all */
    bool is_known;    /* from the folder of known findings */
    uint64_t num_explained;
    uint64_t num_doubted, next_doubt; /* see nt_faults_explain */
    uint64_t num_cases;               /* the caller's to count */
    /* The kind that the same cases have once they are reduced, if that is another; or NULL. */
    struct nt_fault *same_as;
} nt_fault;

/* Zeroed is empty; free its arena. */
typedef struct nt_faults {
    nt_arena arena;
    NT_VEC(nt_fault *) all;
} nt_faults;

/* Appends a text that is fit for a file's name. */
void nt_fault_kind(const nt_failure *failure, nt_buf *out);
/* Whether failures of this kind are divided by their causes. */
bool nt_fault_has_cause(const nt_failure *failure);

/* What is known of a failing case before it is reduced. */
typedef struct nt_suspects {
    nt_op_set all;    /* the operations of the guilty pass's input */
    nt_op_set likely; /* those behind the wrong value, or else all */
    bool is_narrowed; /* the former */
} nt_suspects;

/* The fault to count a failing case under, if that needs no reducing; else NULL. `number` is the
 * case's. A case whose suspects include some cause most likely has that fault. But it may have
 * another, so such cases are still reduced, ever more seldom. */
nt_fault *nt_faults_explain(nt_faults *faults, const nt_failure *failure,
                            const nt_suspects *suspects, uint64_t number);
/* The fault of a case that failed as `first` and, once reduced, as `failure`. It is added if it is
 * new. */
nt_fault *nt_faults_add(nt_faults *faults, const nt_failure *first, const nt_failure *failure,
                        const nt_op_set *cause);

/* Appends the name of its test, without an extension. Shards that meet one fault agree on it. */
void nt_fault_name(const nt_fault *fault, nt_buf *out);
/* Appends the comment by which nt_faults_add_known recognises a test. */
void nt_fault_comment(const nt_fault *fault, nt_buf *out);
/* From a test that a campaign saved. One without that comment goes by its file's name. */
void nt_faults_add_known(nt_faults *faults, const char *path, nt_span text);
