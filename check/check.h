/* Runs two shaders on the same generated inputs and compares what they do.
 *
 * Both must have passed the verifier. They need not share a pool, and are not edited; their cached
 * analyses and block indices may be refreshed, so two threads must not check the same shader.
 * Nothing else is shared between calls. Work is bounded whatever the shaders do, and equal
 * arguments give equal results. */
#pragma once

#include "check/explain/explanation.h"

typedef enum nt_verdict {
    NT_VERDICT_SAME = NT_OK,
    NT_VERDICT_DIFFERS = NT_DIFFERS,
    NT_VERDICT_INCONCLUSIVE = NT_INCONCLUSIVE,
} nt_verdict;

/* Zeroed gives the defaults. */
typedef struct nt_check_options {
    uint64_t seed;
    /* Runs to try. One run is a whole workgroup, or a subgroup of vertices or fragments, each with
     * inputs of its own. With 0 there are a few hundred inputs, and fewer for a costly shader. */
    uint32_t trials;
    /* No run starts once this much `work` is done; 0 leaves that to the checker. */
    uint64_t max_work;
    /* If it has text, only this input is tried: the `script` of an earlier result. */
    nt_span input;
    /* Only the verdict and the reason are wanted: stop at the first difference, without looking
     * for a smaller input or for the instructions behind it. `script` is still filled. */
    bool verdict_only;
    bool explains; /* the result has an explanation even with `verdict_only` */
    /* The shaders are dumps of a driver, which knows more than their text: it may have linked the
     * stage to its neighbours, renumbered descriptors or put a constant for a system value. A
     * difference that such a step would explain is then "inconclusive". */
    bool from_driver;
    /* The step links stages or forks a variant, so outputs that "after" never writes are not
     * compared. */
    bool may_drop_outputs;
    /* The step links stages, inlines uniforms or forks a variant, so a read that is gone may have
     * become a constant. What it reached is then not blamed. */
    bool linked;
    const char *pass; /* the name above the second dump, or NULL */
    /* Track every input, and not only those on which the bits differ. It is slower, and only makes
     * the result's counts of undefined behaviour complete. */
    bool always_track;
} nt_check_options;

typedef enum nt_check_cause {
    NT_CAUSE_NONE,
    /* With NT_VERDICT_DIFFERS */
    NT_CAUSE_VALUE,         /* an output, a place in memory or a side effect changed */
    NT_CAUSE_UNDEFINED,     /* "after" is undefined where "before" was not */
    NT_CAUSE_OUT_OF_BOUNDS, /* a new access that may fault */
    NT_CAUSE_ENDLESS,       /* "after" does not end */
    NT_CAUSE_BARRIER,       /* a barrier was lost */
    NT_CAUSE_EXACT,         /* an exact mark was lost */
    NT_CAUSE_LAYOUT,        /* a new offset is one that the declarations rule out */
    NT_CAUSE_DIVERGENCE,    /* from nt_check_divergence */
    /* With NT_VERDICT_INCONCLUSIVE */
    NT_CAUSE_BEFORE_UNDEFINED, /* "before" has undefined behaviour on every input tried */
    NT_CAUSE_UNSTABLE,         /* on every input, rounding decides what "before" does */
    NT_CAUSE_BUDGET,           /* no run of "before" ended within the step budget */
    NT_CAUSE_INTERFACE,        /* the two reach the outside in ways that cannot be matched */
    NT_CAUSE_UNSUPPORTED,      /* an operation that cannot be run, or no entry point */
    NT_CAUSE_UNREACHED,        /* no input that counted reached an instruction that changed */
    NT_CAUSE_UNMODELLED,       /* the two differ in something that the interpreter does not see */
    NT_CAUSE_UNPROVED,         /* no input tells them apart, but a proof was demanded */
    /* All agrees, given new offsets or handles that no dump shows to be right. */
    NT_CAUSE_TRUSTED,
} nt_check_cause;

enum { NT_BEFORE, NT_AFTER };

/* Indexed by NT_BEFORE and NT_AFTER. Texts are never NULL, and live in `arena`. */
typedef struct nt_check_result {
    nt_verdict verdict;
    nt_check_cause cause;
    const char *reason; /* one line without a full stop; empty for "same" */

    uint32_t trials;            /* that were run */
    uint32_t compared;          /* of them, those that were not dropped */
    uint32_t undefined;         /* of them, those in which "before" had undefined behaviour */
    uint32_t undefined_outputs; /* or let undefined bits out */
    uint64_t inputs;            /* invocations compared, over all trials */
    uint64_t work;              /* steps of the interpreter, over all trials */
    uint32_t blocks[2], blocks_reached[2];
    /* The two compute the same, value for value, so nothing had to be run. */
    bool settled;
    const char *warning; /* about a "same" that says little; or empty */
    /* Set by whoever asks a prover too: whether it found a proof, and a line on that, or NULL. */
    bool proved;
    const char *proof;

    /* The rest is set for "differs". */
    const char *script;    /* the smallest input found, for nt_exec_script and `input` above */
    const char *output;    /* what changed: "ssbo 0:1, byte 16"; may be empty */
    const char *values[2]; /* "0x3f800000 (1.0)", "undefined", "not written" */
    /* The instructions that wrote it, or that are at fault; either may be NULL. They point into the
     * shaders. */
    const nt_instr *writers[2];
    nt_explanation *explanation; /* or NULL */

    nt_arena arena;
} nt_check_result;

/* `options` may be NULL. Fills `result`, which the caller frees, and returns its verdict. */
nt_verdict nt_check(nt_shader *before, nt_shader *after, const nt_check_options *options,
                    nt_check_result *result);

/* "differs" if, in a function that carries divergence marks, a `con` value or a convergent register
 * differs between the active lanes of a subgroup; writers[NT_AFTER] is the instruction. A shader
 * without marks is "same" without being run. */
nt_verdict nt_check_divergence(nt_shader *shader, const nt_check_options *options,
                               nt_check_result *result);

void nt_check_result_free(nt_check_result *result);

/* "same", "differs" or "inconclusive". */
const char *nt_verdict_name(nt_verdict verdict);
/* A stable word, such as "lost-barrier", for JSON and for grouping. */
const char *nt_check_cause_name(nt_check_cause cause);

/* Appends whole lines for people: coverage and, for "differs", the reason, both values, their
 * writers and the script. The verdict's own line is left to the caller. The shaders must still be
 * alive. */
void nt_check_describe(const nt_check_result *result, nt_buf *out);
/* Appends the same as one JSON object, with the verdict; `key` is as in utils/json.h. */
void nt_check_json(const nt_check_result *result, const char *key, nt_buf *out);
