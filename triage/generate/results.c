#include "triage/generate/results.h"

#include <inttypes.h>

#include "utils/json.h"

static uint64_t count_from(const nt_fuzz_results *results, nt_outcome first) {
    uint64_t sum = 0;
    for (unsigned outcome = first; outcome < NT_NUM_OUTCOMES; outcome++)
        sum += results->outcomes[outcome];
    return sum;
}

void nt_results_count_passing(nt_fuzz_results *results, const nt_failure *ending) {
    results->outcomes[ending->outcome]++;
    if (ending->outcome == NT_OUTCOME_UNCHECKED && *ending->reason)
        results->unchecked = *ending;
}

bool nt_results_count(nt_fuzz_results *results, nt_fault *fault, nt_outcome outcome) {
    if (fault)
        fault->num_cases++;
    if (fault && fault->is_known)
        results->num_known++;
    else
        results->outcomes[fault ? outcome : NT_OUTCOME_UNCHECKED]++;
    return fault && !fault->is_known;
}

uint64_t nt_results_cases(const nt_fuzz_results *results) {
    return count_from(results, 0) + results->num_known;
}

bool nt_results_are_empty(const nt_fuzz_results *results) {
    return !results->outcomes[NT_OUTCOME_SAME] && !count_from(results, NT_OUTCOME_DIFFERS) &&
           !results->num_known;
}

void nt_results_warn(const nt_fuzz_results *results, nt_buf *out) {
    if (10 * results->outcomes[NT_OUTCOME_UNCHECKED] > nt_results_cases(results) &&
        *results->unchecked.reason)
        nt_buf_printf(out, "many shaders were not checked, one of them because %s\n",
                      results->unchecked.reason);
}

void nt_results_describe(const nt_fuzz_results *results, nt_buf *out) {
    uint64_t cases = nt_results_cases(results);
    nt_buf_printf(out,
                  "%" PRIu64 " shader%s: %" PRIu64 " same, %" PRIu64 " unchanged, %" PRIu64
                  " not checked, ",
                  cases, nt_plural(cases), results->outcomes[NT_OUTCOME_SAME],
                  results->outcomes[NT_OUTCOME_UNCHANGED], results->outcomes[NT_OUTCOME_UNCHECKED]);
    if (results->num_known)
        nt_buf_printf(out, "%" PRIu64 " known, ", results->num_known);
    nt_buf_printf(out, "%" PRIu64 " failed; %" PRIu32 " finding%s\n",
                  count_from(results, NT_OUTCOME_DIFFERS), results->findings.count,
                  nt_plural(results->findings.count));
}

static void finding_json(const nt_finding *finding, nt_buf *out) {
    const nt_failure *failure = &finding->failure;
    nt_buf cause = {0};
    nt_op_set_print(&finding->fault->cause, &cause);
    nt_json_new_line(out);
    nt_json_begin_object(out, NULL);
    nt_json_uint(out, "cases", finding->fault->num_cases);
    nt_json_uint(out, "instructions", finding->num_instrs);
    nt_json_uint(out, "seed", finding->from.seed);
    nt_json_uint(out, "size", finding->from.size);
    nt_json_span(out, "aim", nt_choice_word(NT_AIM_NAMES, finding->from.aim));
    nt_json_text(out, "pipeline", finding->pipeline);
    nt_json_text(out, "file", finding->file);
    nt_json_text(out, "pass", failure->pass);
    nt_json_text(out, "verdict", nt_outcome_name(failure->outcome));
    nt_json_text(out, "code", failure->code);
    nt_json_text(out, "reason", failure->reason);
    nt_json_text(out, "rule", failure->change ? failure->what : NULL);
    nt_json_span(out, "cause", nt_buf_span(&cause));
    nt_json_end_object(out);
    nt_buf_free(&cause);
}

void nt_results_json(const nt_fuzz_results *results, nt_buf *out) {
    nt_json_uint(out, "shaders", nt_results_cases(results));
    nt_json_uint(out, "same", results->outcomes[NT_OUTCOME_SAME]);
    nt_json_uint(out, "unchanged", results->outcomes[NT_OUTCOME_UNCHANGED]);
    nt_json_uint(out, "unchecked", results->outcomes[NT_OUTCOME_UNCHECKED]);
    nt_json_uint(out, "known", results->num_known);
    nt_json_uint(out, "failed", count_from(results, NT_OUTCOME_DIFFERS));
    nt_json_new_line(out);
    nt_json_begin_array(out, "findings");
    nt_foreach_item(finding, &results->findings)
        finding_json(finding, out);
    nt_json_end_array(out);
}

void nt_finding_describe(const nt_finding *finding, nt_buf *out) {
    nt_failure_describe(&finding->failure, out);
    nt_buf_printf(out, "; %" PRIu32 " instructions: %s\n", finding->num_instrs,
                  finding->file ?: "not saved");
}

void nt_finding_comment(const nt_finding *finding, nt_buf *out) {
    const nt_gen_request *from = &finding->from;
    nt_fault_comment(finding->fault, out);
    nt_buf_printf(out, "// From nir-gen -seed=%" PRIu64 " -size=%" PRIu32 " -aim=%.*s", from->seed,
                  from->size, NT_SPAN_ARGS(nt_choice_word(NT_AIM_NAMES, from->aim)));
    if (from->avoid) {
        nt_buf_puts(out, " -avoid=");
        nt_traits_print(from->avoid, out);
    }
    if (from->releases)
        nt_buf_printf(out, " -release=%s", nt_release_name(nt_newest_release(from->releases)));
    nt_buf_putc(out, '\n');
}
