#include "triage/harness/proof.h"

typedef struct replayer {
    nt_shader *before, *after;
    nt_check_options options;
    nt_check_result *result; /* replaced if the model holds */
} replayer;

static bool replay(void *data, const nt_model_reads *reads) {
    replayer *r = data;
    nt_buf script = {0};
    nt_write_model_script(r->before, reads, &script);
    r->options.input = nt_buf_span(&script);
    nt_check_result found;
    bool differs = nt_check(r->before, r->after, &r->options, &found) == NT_VERDICT_DIFFERS;
    nt_check_result_free(differs ? r->result : &found);
    if (differs)
        *r->result = found;
    nt_buf_free(&script);
    return differs;
}

static bool headers_are_equal(const nt_shader *a, const nt_shader *b) {
    bool equal = a->header.count == b->header.count;
    for (uint32_t i = 0; equal && i < a->header.count; i++) {
        const nt_header_line *first = &a->header.items[i], *second = &b->header.items[i];
        equal = !strcmp(first->key, second->key) &&
                !strcmp(first->value ? first->value : "", second->value ? second->value : "");
    }
    return equal;
}

/* A proof makes up for inputs that the checker did not find or could not finish. It says nothing of
 * the header, which only the checker's "same" vouches for, nor of anything else that stopped it. */
static bool can_use_proof(const nt_check_result *result, const nt_shader *before,
                          const nt_shader *after) {
    bool lacks_inputs = result->cause == NT_CAUSE_UNREACHED || result->cause == NT_CAUSE_UNSTABLE ||
                        result->cause == NT_CAUSE_BUDGET;
    return result->verdict == NT_VERDICT_SAME || (lacks_inputs && headers_are_equal(before, after));
}

static const char *keep(nt_check_result *result, const char *start, nt_buf *rest) {
    nt_buf text = {0};
    nt_buf_printf(&text, "%s%s", start, nt_buf_text(rest));
    const char *kept = nt_arena_text(&result->arena, nt_buf_span(&text));
    nt_buf_free(&text);
    return kept;
}

nt_verdict nt_check_and_prove(nt_shader *before, nt_shader *after, const nt_check_options *options,
                              const nt_prover *prover, nt_check_result *result) {
    nt_check(before, after, options, result);
    /* With a given input, only that one is in question. */
    if (!prover || options->input.length)
        return result->verdict;
    /* A log counts such a step as good, which it may not where a proof is demanded. */
    if (prover->is_demanded && result->cause == NT_CAUSE_TRUSTED)
        result->cause = NT_CAUSE_UNPROVED;
    if (!can_use_proof(result, before, after))
        return result->verdict;
    replayer r = {.before = before, .after = after, .options = *options, .result = result};
    nt_proof_request request = {
        .before = before, .after = after, .solver = &prover->solver, .replay = replay, .data = &r};
    nt_buf why = {0};
    nt_proof proof = nt_prove_shaders(&request, &why);
    if (proof == NT_PROOF_FOUND) {
        result->verdict = NT_VERDICT_SAME;
        result->cause = NT_CAUSE_NONE;
        result->reason = "";
        result->proved = true;
        result->proof = "proved for every input";
    } else if (proof == NT_PROOF_OPEN && result->verdict == NT_VERDICT_SAME) {
        result->proof = keep(result, "tested, with no proof: ", &why);
        if (prover->is_demanded) {
            result->verdict = NT_VERDICT_INCONCLUSIVE;
            result->cause = NT_CAUSE_UNPROVED;
            result->reason = keep(result, "no proof: ", &why);
            result->proof = NULL;
        }
    }
    nt_buf_free(&why);
    return result->verdict;
}
