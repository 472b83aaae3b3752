#include "triage/generate/faults.h"

#include <ctype.h>

#include "utils/span.h"

#define COMMENT "// Fault: "

static void add_hash(nt_buf *name, const char *text) {
    nt_buf_printf(name, "-%04x", (uint16_t)nt_hash_bytes(text, strlen(text)));
}

/* Rules may differ in their signs alone, so a hash stands for what a name cannot hold. */
static void add_to_name(nt_buf *name, const char *words) {
    enum { LONGEST = 48 };
    size_t length = strlen(words), i = 0;
    bool lossy = length > LONGEST;
    for (bool in_word = false; i < length && i < LONGEST; i++) {
        bool keeps = isalnum((unsigned char)words[i]);
        if (keeps)
            nt_buf_printf(name, "%s%c", in_word || !name->length ? "" : "-", words[i]);
        lossy |= !keeps && !strchr(" -_", words[i]);
        in_word = keeps;
    }
    if (lossy)
        add_hash(name, words);
}

static const char *rule_of(const nt_failure *failure) {
    return failure->change && failure->outcome < NT_OUTCOME_CRASH ? failure->what : "";
}

void nt_fault_kind(const nt_failure *failure, nt_buf *out) {
    add_to_name(out, failure->pass);
    add_to_name(out, nt_outcome_name(failure->outcome));
    add_to_name(out, failure->code);
    add_to_name(out, rule_of(failure));
    if (failure->command)
        nt_buf_printf(out, "-%04x", (uint16_t)failure->command);
    if (failure->outcome == NT_OUTCOME_CRASH || failure->outcome == NT_OUTCOME_ERROR)
        add_hash(out, failure->reason);
}

bool nt_fault_has_cause(const nt_failure *failure) {
    /* A lost flag or barrier is much the same fault whatever else the test has. */
    bool is_wrong_value = !strcmp(failure->code, nt_check_cause_name(NT_CAUSE_VALUE)) ||
                          !strcmp(failure->code, nt_check_cause_name(NT_CAUSE_UNDEFINED));
    return failure->outcome == NT_OUTCOME_DIFFERS && is_wrong_value && !*rule_of(failure);
}

/* Nearly every loop has the operations of a cause such as `ilt loop`, so one of those would hide
 * all other faults of its pass. Reducing a case costs as much as trying a hundred or two; a pause
 * that grows by more than that each time keeps it to a part of the campaign. */
static bool is_doubted(nt_fault *fault, const nt_suspects *suspects, uint64_t number) {
    enum { PAUSE = 400 };
    uint64_t seen = ++fault->num_explained;
    if (suspects->is_narrowed || number < fault->next_doubt)
        return seen > 2 && nt_is_pow2(seen);
    fault->next_doubt = number + PAUSE * ++fault->num_doubted;
    return true;
}

nt_fault *nt_faults_explain(nt_faults *faults, const nt_failure *failure,
                            const nt_suspects *suspects, uint64_t number) {
    nt_buf kind = {0};
    nt_fault_kind(failure, &kind);
    nt_fault *best = NULL;
    nt_foreach_item(at, &faults->all) {
        nt_fault *fault = *at;
        if (strcmp(fault->kind, nt_buf_text(&kind)) != 0 ||
            !nt_op_set_is_within(&fault->cause, &suspects->likely))
            continue;
        if (!best || fault->is_known ||
            (!best->is_known && nt_op_set_is_within(&best->cause, &fault->cause)))
            best = fault;
    }
    nt_buf_free(&kind);
    if (!best)
        return NULL;
    best = best->same_as ?: best;
    bool is_open = !best->is_known && nt_fault_has_cause(failure);
    return is_open && is_doubted(best, suspects, number) ? NULL : best;
}

static nt_fault *add(nt_faults *faults, nt_span kind, const nt_op_set *cause) {
    nt_foreach_item(at, &faults->all) {
        if (nt_span_is(kind, (*at)->kind) && nt_op_set_is_within(&(*at)->cause, cause) &&
            ((*at)->is_known || nt_op_set_is_within(cause, &(*at)->cause)))
            return *at;
    }
    nt_fault *fault = nt_new(&faults->arena, nt_fault);
    *fault = (nt_fault){.kind = nt_arena_text(&faults->arena, kind), .cause = *cause};
    nt_push(&faults->arena, &faults->all, fault);
    return fault;
}

nt_fault *nt_faults_add(nt_faults *faults, const nt_failure *first, const nt_failure *failure,
                        const nt_op_set *cause) {
    nt_buf kind = {0}, first_kind = {0};
    nt_fault_kind(failure, &kind);
    nt_fault_kind(first, &first_kind);
    nt_fault *fault =
        add(faults, nt_buf_span(&kind), nt_fault_has_cause(failure) ? cause : &(nt_op_set){0});
    fault = fault->same_as ?: fault;
    if (strcmp(fault->kind, nt_buf_text(&first_kind)) != 0 && !nt_fault_has_cause(first))
        add(faults, nt_buf_span(&first_kind), &(nt_op_set){0})->same_as = fault;
    nt_buf_free(&kind);
    nt_buf_free(&first_kind);
    return fault;
}

void nt_fault_name(const nt_fault *fault, nt_buf *out) {
    nt_buf cause = {0};
    nt_op_set_print(&fault->cause, &cause);
    nt_buf_puts(out, fault->kind);
    add_to_name(out, nt_buf_text(&cause));
    nt_buf_free(&cause);
}

void nt_fault_comment(const nt_fault *fault, nt_buf *out) {
    nt_buf_printf(out, COMMENT "%s ", fault->kind);
    nt_op_set_print(&fault->cause, out);
    out->length -= out->data[out->length - 1] == ' ';
    nt_buf_putc(out, '\n');
}

void nt_faults_add_known(nt_faults *faults, const char *path, nt_span text) {
    const char *comment = nt_span_find(text, COMMENT), *slash = strrchr(path, '/');
    nt_span kind = nt_span_of(slash ? slash + 1 : path);
    kind = nt_span_cut(&kind, '.');
    nt_op_set cause = {0};
    if (comment) {
        nt_span rest = nt_span_between(comment + strlen(COMMENT), nt_span_end(text));
        nt_span line = nt_span_cut(&rest, '\n');
        kind = nt_span_word(&line);
        cause = nt_op_set_parse(line);
    }
    add(faults, kind, &cause)->is_known = true;
}
