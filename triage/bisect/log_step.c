/* A false alarm costs a user more than a miss, so whatever casts doubt on a pair of dumps makes the
 * step "not checked", with the reason. */
#include "triage/bisect/log_step.h"

#include "printer/diff.h"
#include "verifier/verifier.h"

static nt_shader *parse_copy(const nt_chunk *dump, const nt_parse_options *options,
                             nt_diags *diags) {
    nt_chunk copy = *dump;
    copy.text = (nt_buf){0};
    nt_buf_add(&copy.text, dump->text.data, dump->text.length);
    return nt_parse_chunk(&copy, options, diags);
}

/* The parser itself finds some faults of the IR. They show in text that is whole and well formed,
 * where any other error means damage to the log. */
static bool only_ir_is_at_fault(nt_diags *diags) {
    static const char codes[][24] = {"undefined-value", "duplicate-value",  "undefined-register",
                                     "unknown-block",   "unknown-variable", "alu-swizzle"};
    unsigned faults = 0;
    nt_foreach_item(diag, &diags->list) {
        for (unsigned i = 0; i < NT_COUNT(codes); i++)
            faults += diag->severity == NT_ERROR && strcmp(diag->code, codes[i]) == 0;
    }
    return faults && faults == NT_MIN(diags->errors, (unsigned)NT_MAX_ERRORS);
}

static void reject(nt_transition *step) {
    if (only_ir_is_at_fault(&step->diags)) {
        nt_transition_blame_error(step, NT_OUTCOME_INVALID);
        return;
    }
    nt_transition_blame_error(step, NT_OUTCOME_UNCHECKED);
    nt_buf reason = {0};
    nt_buf_printf(&reason, "the dump cannot be read: %s", step->reason);
    nt_transition_decide(step, NT_OUTCOME_UNCHECKED, "unreadable", nt_buf_text(&reason));
    nt_buf_free(&reason);
}

void nt_log_step_pair(nt_log_step *paired, nt_shader_histories *histories, nt_chunk *dump,
                      const nt_parse_options *options) {
    *paired = (nt_log_step){{.number = dump->ordinal, .line = dump->first_line}};
    nt_transition *step = &paired->transition;
    step->pass = nt_arena_text(&step->arena, nt_span_of(*dump->pass ? dump->pass : "(unnamed)"));
    if ((step->history = nt_histories_repeat(histories, dump))) {
        step->outcome = NT_OUTCOME_UNCHANGED;
    } else if ((step->after = parse_copy(dump, options, &step->diags))) {
        paired->match = nt_histories_follow(histories, dump, step->after);
        step->history = paired->match.history;
    } else {
        reject(step);
    }
    nt_buf_free(&dump->text);
}

static bool differ_in_text(const nt_transition *step) {
    nt_diff diff = nt_diff_shaders(step->before, step->after);
    bool differ = diff.num_changes != 0;
    nt_diff_free(&diff);
    return differ;
}

static void compare(nt_transition *step, const nt_dump_match *match, nt_oracle oracle) {
    if (!differ_in_text(step)) {
        step->outcome = NT_OUTCOME_UNCHANGED;
        return;
    }
    oracle.options.from_driver = match->from_driver;
    nt_transition_compare(step, &oracle);
    if (step->outcome == NT_OUTCOME_DIFFERS && match->confidence == NT_MATCH_UNSURE) {
        nt_transition_decide(step, NT_OUTCOME_UNCHECKED, "other-shader",
                             "it differs from the dump before, but looks like another shader or "
                             "variant");
    }
}

static void check_pair(nt_transition *step, nt_dump_match *match, const nt_oracle *oracle,
                       const nt_parse_options *options) {
    nt_diags seen_before = {0};
    if (match->confidence >= NT_MATCH_UNSURE)
        step->before = nt_parse_chunk(&match->previous, options, &seen_before);
    if (step->before && !nt_verify(step->before, &seen_before))
        nt_transition_decide(step, NT_OUTCOME_UNCHECKED, "invalid", "the dump before is invalid");
    else if (!nt_transition_verify(step))
        ;
    else if (step->before)
        compare(step, match, *oracle);
    else if (match->confidence == NT_MATCH_RESTART)
        nt_transition_decide(step, NT_OUTCOME_UNCHECKED, "other-shader",
                             "the shader is compiled anew from here");
    nt_diags_clear(&seen_before);
}

void nt_log_step_check(nt_log_step *step, const nt_oracle *oracle,
                       const nt_parse_options *options) {
    if (oracle && step->transition.after)
        check_pair(&step->transition, &step->match, oracle, options);
    nt_buf_free(&step->match.previous.text);
}
