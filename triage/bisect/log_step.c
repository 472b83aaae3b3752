/* A false alarm costs a user more than a miss, so whatever casts doubt on a pair of dumps makes the
 * step "not checked", with the reason. */
#include "triage/bisect/log_step.h"

#include <inttypes.h>

#include "printer/diff.h"
#include "triage/bisect/known_passes.h"
#include "utils/span.h"

void nt_log_step_start(nt_log_step *step, nt_dump *from, nt_dump *dump) {
    *step = (nt_log_step){.dump = dump, .holds_shaders = true};
    step->transition = (nt_transition){.number = dump->chunk.ordinal,
                                       .line = dump->chunk.first_line,
                                       .history = dump->history->number,
                                       .pass = nt_dump_pass(dump)};
    dump->history->references++;
    dump->pins++;
    nt_dump_use(dump);
    for (unsigned i = 0; i < NT_MAX_SPAN && nt_dump_pin(from); i++, from = from->parent)
        step->ancestors[i] = from;
    if (nt_dump_pin(dump->rival))
        step->rival = dump->rival;
    if ((step->before = step->ancestors[0]))
        nt_dump_use(step->before);
}

/* The result may hold copies of the shaders, which share their pools. */
static void forget_evidence(nt_transition *found) {
    nt_check_cause cause = found->check.cause;
    nt_check_result_free(&found->check);
    found->check = (nt_check_result){.cause = cause};
}

void nt_log_step_drop_shaders(nt_log_step *step) {
    if (!step->holds_shaders)
        return;
    if (step->transition.check.reason) {
        nt_dumps_lock(step->before, step->dump);
        forget_evidence(&step->transition);
        nt_dumps_unlock(step->before, step->dump);
    }
    step->transition.before = step->transition.after = NULL;
    step->holds_shaders = false;
    if (step->before)
        nt_dump_leave(step->before);
    nt_dump_leave(step->dump);
}

void nt_log_step_end(nt_log_step *step) {
    nt_log_step_drop_shaders(step);
    nt_transition_free(&step->transition);
    for (unsigned i = 0; i < NT_MAX_SPAN && step->ancestors[i]; i++)
        nt_dump_unpin(step->ancestors[i]);
    if (step->rival)
        nt_dump_unpin(step->rival);
    nt_dump_unpin(step->dump);
    nt_history_release(step->dump->history);
}

void nt_log_step_excuse(nt_log_step *step, const char *code, const char *format, ...) {
    nt_buf reason = {0};
    va_list args;
    va_start(args, format);
    nt_buf_vprintf(&reason, format, args);
    va_end(args);
    nt_transition_decide(&step->transition, NT_OUTCOME_UNCHECKED, code, nt_buf_text(&reason));
    nt_buf_free(&reason);
}

static void set_before(nt_log_step *step, nt_dump *before) {
    if (before)
        nt_dump_use(before);
    if (step->before)
        nt_dump_leave(step->before);
    step->before = before;
    step->transition.before = NULL;
}

static nt_dump_state state_of(nt_dump *dump, const nt_log_rules *rules) {
    nt_dumps_lock(NULL, dump);
    nt_dump_state state = nt_dump_read(dump, rules->parse);
    nt_dumps_unlock(NULL, dump);
    return state;
}

/* Goes back to the last dump that can be read. The step is then the work of all the passes since,
 * and is named after them all. */
static nt_dump_state find_before(nt_log_step *step, const nt_log_rules *rules) {
    nt_transition *found = &step->transition;
    nt_dump_state state = NT_DUMP_UNREADABLE;
    for (unsigned i = 1;
         step->before && (state = state_of(step->before, rules)) == NT_DUMP_UNREADABLE; i++) {
        nt_buf passes = {0};
        nt_buf_printf(&passes, "%s or %s", nt_dump_pass(step->before), found->pass);
        found->pass = nt_arena_text(&found->arena, nt_buf_span(&passes));
        nt_buf_free(&passes);
        set_before(step, i < NT_MAX_SPAN ? step->ancestors[i] : NULL);
    }
    return state;
}

/* ---- With both dumps locked */

static void take_shaders(nt_log_step *step, const nt_log_rules *rules) {
    if (step->before)
        nt_dump_read(step->before, rules->parse);
    step->transition.before = step->before ? step->before->shader : NULL;
    step->transition.after = step->dump->shader;
}

/* A hash that two shaders share if they print alike, and that most steps change. */
static uint64_t outline_of(const nt_shader *shader) {
    uint64_t hash = 0;
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block)
                hash = nt_hash_combine(hash, instr->op + ((uint64_t)instr->num_srcs << 32));
        }
    }
    return hash;
}

static bool differ_in_text(const nt_transition *found) {
    if (outline_of(found->before) != outline_of(found->after))
        return true;
    nt_diff diff = nt_diff_shaders(found->before, found->after);
    bool differ = diff.num_changes != 0;
    nt_diff_free(&diff);
    return differ;
}

/* The first of the step's passes that is meant to change results. */
static nt_known_pass find_intent(const nt_log_step *step, const nt_log_rules *rules) {
    const nt_transition *found = &step->transition;
    for (const nt_dump *dump = step->dump; dump && dump != step->before; dump = dump->parent) {
        nt_known_pass pass = nt_look_up_pass(dump->chunk.pass, rules->ignored_passes);
        if (nt_is_meant_to_change(pass, found->before, found->after))
            return pass;
        if (dump->match == NT_MATCH_FORK || step->before == step->rival)
            break;
    }
    return (nt_known_pass){0};
}

static void run_oracle(nt_log_step *step, const nt_log_rules *rules, bool linked) {
    nt_transition *found = &step->transition;
    nt_oracle oracle = *rules->oracle;
    oracle.options.from_driver = !step->dump->history->marked;
    oracle.options.pass = step->dump->chunk.pass;
    oracle.options.linked = oracle.options.may_drop_outputs = linked;
    nt_releases releases = nt_narrow_releases(step->before->releases, step->dump->releases);
    nt_set_releases(found->before, releases);
    nt_set_releases(found->after, releases);
    forget_evidence(found);
    nt_transition_compare(found, &oracle);
}

/* The linker gets each shader from glsl_to_nir, and does much that it does not print. */
static bool starts_linking(const nt_log_step *step) {
    return strcmp(step->before->chunk.pass, "glsl_to_nir") == 0;
}

static void compare(nt_log_step *step, const nt_log_rules *rules, bool linked) {
    nt_transition *found = &step->transition;
    if (!differ_in_text(found)) {
        nt_transition_decide(found, NT_OUTCOME_UNCHANGED, NULL, NULL);
        return;
    }
    linked |= step->dump->match == NT_MATCH_FORK || starts_linking(step);
    run_oracle(step, rules, linked);
    if (!nt_log_step_is_at_odds(step) || rules->oracle->compare)
        return;
    step->moves_varyings = nt_varyings_moved(found->before, found->after);
    nt_known_pass pass = find_intent(step, rules);
    if (pass.kind == NT_PASS_DROPS && !linked)
        run_oracle(step, rules, true);
    step->explained = pass.kind != NT_PASS_UNLISTED;
    if (step->explained && nt_log_step_is_at_odds(step))
        nt_log_step_excuse(step, "meant-to-change", "the pass is meant to change results: it %.*s",
                           NT_SPAN_ARGS(pass.what));
}

/* Mesa puts a note after each instruction that breaks a rule. */
static void quote_validator(nt_log_step *step) {
    nt_buf reason = {0};
    nt_buf_puts(&reason, "Mesa's validator refused it");
    const nt_chunk *chunk = &step->dump->chunk;
    nt_source source = {chunk->file, {chunk->text.data, chunk->text.length}, chunk->first_line};
    nt_diags *diags = &step->transition.diags;
    nt_span rest = source.text;
    for (const char *note; (note = nt_span_find(rest, "error: "));) {
        rest = nt_span_between(note + strlen("error: "), nt_span_end(rest));
        nt_span rule = nt_span_cut(&rest, '\n');
        if (!diags->errors)
            nt_buf_printf(&reason, ": %.*s", NT_SPAN_ARGS(rule));
        nt_error(diags, ((nt_loc){&source, (uint32_t)(note - source.text.text)}), "mesa-validation",
                 "Mesa's validator: %.*s", NT_SPAN_ARGS(rule));
    }
    nt_transition_decide(&step->transition, NT_OUTCOME_INVALID, "mesa-validation",
                         nt_buf_text(&reason));
    nt_buf_free(&reason);
}

static void report_errors(nt_log_step *step, nt_outcome outcome) {
    nt_transition *found = &step->transition;
    /* They stay the dump's, which outlives the step. */
    found->diags = (nt_diags){.list = step->dump->diags.list, .errors = step->dump->diags.errors};
    nt_transition_blame_error(found, outcome);
}

static void judge_locked(nt_log_step *step, const nt_log_rules *rules, nt_dump_state before) {
    const nt_dump_context *context = &step->dump->chunk.context;
    nt_dump_state state = nt_dump_read(step->dump, rules->parse);
    take_shaders(step, rules);
    if (context->rejected) {
        quote_validator(step);
    } else if (context->damage) {
        nt_log_step_excuse(step, "damaged", "the dump is damaged: %s",
                           context->damage == NT_DAMAGE_LOST_LINES
                               ? "the log says that lines of it were lost"
                               : "it is mixed with the lines of another");
    } else if (state == NT_DUMP_UNREADABLE) {
        report_errors(step, NT_OUTCOME_UNCHECKED);
        nt_log_step_excuse(step, "unreadable", "the dump cannot be read: %s",
                           step->transition.reason);
    } else if (step->before && before == NT_DUMP_INVALID) {
        nt_log_step_excuse(step, "invalid", "the dump before is invalid");
    } else if (state == NT_DUMP_INVALID) {
        report_errors(step, NT_OUTCOME_INVALID);
    } else if (step->before) {
        compare(step, rules, false);
    } else if (step->ancestors[0]) {
        nt_log_step_excuse(step, "unreadable", "no earlier dump of the shader can be read");
    } else if (step->dump->parent) {
        nt_log_step_excuse(step, "other-shader", "it is a variant of a dump from too long ago");
    }
}

/* ---- */

/* A dump that behaves as an earlier dump of its shader does is right, whichever it was made from.
 */
static void try_rival(nt_log_step *step, const nt_log_rules *rules) {
    nt_log_step second = {.dump = step->dump, .rival = step->rival, .holds_shaders = true};
    nt_dump_use(step->dump);
    set_before(&second, step->rival);
    if (state_of(step->rival, rules) == NT_DUMP_VALID) {
        nt_dumps_lock(second.before, second.dump);
        take_shaders(&second, rules);
        run_oracle(&second, rules, false);
        nt_dumps_unlock(second.before, second.dump);
    }
    if (nt_log_step_is_plainly_same(&second)) {
        nt_dumps_lock(step->before, step->dump);
        forget_evidence(&step->transition);
        nt_dumps_unlock(step->before, step->dump);
        step->transition.check.cause = NT_CAUSE_NONE;
        nt_transition_decide(&step->transition, NT_OUTCOME_SAME, NULL, NULL);
        set_before(step, step->rival);
        step->transition.before = second.transition.before;
    }
    nt_log_step_drop_shaders(&second);
    nt_transition_free(&second.transition);
}

static bool spans_loss(const nt_log_step *step) {
    const nt_dump *dump = step->dump;
    while (dump && dump != step->before && !dump->after_loss)
        dump = dump->parent;
    return dump && dump != step->before;
}

static void doubt_the_pair(nt_log_step *step) {
    nt_outcome outcome = step->transition.outcome;
    if (!nt_is_failure(outcome) || !step->before || step->dump->chunk.context.rejected)
        return;
    if (spans_loss(step))
        nt_log_step_excuse(step, "damaged", "it %s, but dumps may be missing above it",
                           outcome == NT_OUTCOME_INVALID ? "is invalid" : "differs");
    else if (outcome != NT_OUTCOME_DIFFERS)
        return;
    else if (step->dump->match == NT_MATCH_FORK)
        nt_log_step_excuse(step, "variant",
                           "it starts a variant of dump %" PRIu64
                           ", which the driver may have specialised",
                           step->before->chunk.ordinal);
    else if (step->dump->match == NT_MATCH_UNSURE)
        nt_log_step_excuse(step, "other-shader",
                           "it differs from the dump before, but looks like another shader");
    else if (starts_linking(step))
        nt_log_step_excuse(step, "linking", "the linker has changed the shader without a dump");
    step->explained |= step->transition.outcome == NT_OUTCOME_UNCHECKED;
}

void nt_log_step_judge(nt_log_step *step, const nt_log_rules *rules) {
    const char *own_pass = step->transition.pass;
    nt_dump_state before = find_before(step, rules);
    nt_dumps_lock(step->before, step->dump);
    judge_locked(step, rules, before);
    /* Mesa's validator knows which pass it ran after. */
    if (step->dump->state == NT_DUMP_UNREADABLE || step->dump->chunk.context.rejected)
        step->transition.pass = own_pass;
    nt_dumps_unlock(step->before, step->dump);
    if (nt_log_step_is_at_odds(step) && step->rival && !rules->oracle->compare)
        try_rival(step, rules);
    doubt_the_pair(step);
}

void nt_log_step_judge_linked(nt_log_step *step, const nt_log_rules *rules) {
    nt_dumps_lock(step->before, step->dump);
    compare(step, rules, true);
    nt_dumps_unlock(step->before, step->dump);
}
