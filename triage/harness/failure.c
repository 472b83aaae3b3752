#include "triage/harness/failure.h"

#include <ctype.h>
#include <stdio.h>

#include "utils/span.h"

void nt_set_text(char *field, size_t size, const char *text) {
    snprintf(field, size, "%s", text ? text : "");
}

static const char *text_option(const nt_step *step, const char *name) {
    bool negated;
    const nt_option *row = nt_options_find(&step->pass->options, nt_span_of(name), &negated);
    return row ? nt_option_text_at(row, step->options, 0) : NULL;
}

const char *nt_step_label(const nt_step *step) {
    const char *name = text_option(step, "cmd") ? text_option(step, "name") : NULL;
    return name ? name : step->pass->name;
}

void nt_failure_set_pass(nt_failure *failure, const nt_step *step) {
    const char *command = text_option(step, "cmd");
    NT_SET_TEXT(failure->pass, nt_step_label(step));
    failure->command = command ? nt_hash_bytes(command, strlen(command)) : 0;
}

nt_outcome nt_failure_set_verdict(nt_failure *failure, const nt_transition *step) {
    NT_SET_TEXT(failure->code, step->code);
    NT_SET_TEXT(failure->reason, step->reason);
    failure->work = step->check.work;
    return failure->outcome = step->outcome;
}

bool nt_failures_match(const nt_failure *a, const nt_failure *b) {
    /* Other reasons quote the shader, which a reducer changes. These quote an assertion, or give a
     * command's exit status. */
    bool by_reason =
        a->outcome == NT_OUTCOME_CRASH || (a->outcome == NT_OUTCOME_ERROR && a->command);
    return a->outcome == b->outcome && a->command == b->command && !strcmp(a->pass, b->pass) &&
           !strcmp(a->code, b->code) && (!by_reason || !strcmp(a->reason, b->reason));
}

void nt_failure_describe(const nt_failure *failure, nt_buf *out) {
    nt_buf_printf(out, "%s: %s", *failure->pass ? failure->pass : "the pipeline",
                  nt_outcome_name(failure->outcome));
    if (*failure->code)
        nt_buf_printf(out, " [%s]", failure->code);
    if (failure->change)
        nt_buf_printf(out, " at %s", failure->what);
}

/* C's assert, the sanitizers, and Rust's panics, for NVK's compiler is in Rust. */
static bool is_assertion(nt_span line) {
    static const char *const signs[] = {"Assertion",   "assertion",       "UNREACHABLE",
                                        "panicked at", "runtime error: ", "SUMMARY: "};
    for (unsigned i = 0; i < NT_COUNT(signs); i++) {
        if (nt_span_find(line, signs[i]))
            return true;
    }
    return false;
}

/* glibc writes `PROGRAM: FILE:LINE: FUNCTION: Assertion ...`. The program is whichever tool loaded
 * the pass, and must not make one crash two. */
static nt_span without_program(nt_span line) {
    const char *first = nt_span_find(line, ": "), *assertion = nt_span_find(line, ": Assertion ");
    bool has_place = first && memchr(line.text, ':', (size_t)(first - line.text));
    return assertion && first != assertion && !has_place
               ? nt_span_between(first + 2, nt_span_end(line))
               : line;
}

/* Addresses always vary. In a free-form message any number may be a value's or a process's, while
 * in an assertion it is a line, and worth keeping. */
static void add_masked(nt_span line, bool all_numbers, nt_buf *out) {
    while (line.length) {
        bool is_address = nt_span_take(&line, "0x");
        if (!is_address && !(all_numbers && nt_is_digit(*line.text))) {
            nt_buf_putc(out, *line.text);
            line = nt_span_after(line, 1);
            continue;
        }
        while (line.length &&
               (is_address ? isxdigit((unsigned char)*line.text) : nt_is_digit(*line.text)))
            line = nt_span_after(line, 1);
        nt_buf_putc(out, 'N');
    }
}

bool nt_find_assertion(nt_span errors, bool aborted, nt_buf *out) {
    nt_span assertion = {0}, last = {0};
    while (errors.length) {
        nt_span line = nt_span_trim(nt_span_cut(&errors, '\n'));
        if (is_assertion(line))
            assertion = without_program(line);
        /* A shell adds this word when its command aborts. */
        if (line.length && !nt_span_find(line, "Aborted"))
            last = line;
    }
    /* A program that aborts has most often just said why. Before any other signal, its last line is
     * whatever it happened to print. */
    if (assertion.length)
        add_masked(assertion, false, out);
    else if (aborted)
        add_masked(last, true, out);
    return assertion.length || (aborted && last.length);
}
