/* The text and JSON of a bisect. */
#include "triage/bisect/report.h"

#include <inttypes.h>

#include "printer/diff.h"
#include "utils/json.h"

/* Past these a report would no longer be read, and would grow with the log. */
enum { MAX_DIFF_LINES = 40, MAX_DIAGS = 6, MAX_NOTE_BYTES = 32 << 20 };

static void add_span(nt_buf *out, nt_span text) {
    nt_buf_add(out, text.text, text.length);
}

static void failure_json(const nt_failure *failure, nt_buf *out) {
    nt_json_uint(out, "pass_run", failure->pass_run);
    nt_json_uint(out, "change", failure->change);
    nt_json_uint(out, "source_line", failure->line);
    nt_json_text(out, "function", failure->function);
    nt_json_text(out, "rule", failure->change ? failure->what : NULL);
    nt_json_text(out, "instruction", failure->instr);
}

static void name_step(const nt_bisect_report *report, const nt_transition *step, nt_buf *out) {
    if (report->of_log)
        nt_buf_printf(out, "%" PRIu64 " after %s (line %" PRIu64 ")", step->number, step->pass,
                      step->line);
    else
        nt_buf_printf(out, "%" PRIu64 " %s", step->number, step->pass);
}

static void step_json(const nt_bisect_report *report, const nt_transition *step, nt_buf *out) {
    nt_json_uint(out, report->of_log ? "dump" : "step", step->number);
    if (report->of_log)
        nt_json_uint(out, "line", step->line);
    nt_json_text(out, "pass", step->pass);
    nt_json_text(out, "verdict", nt_outcome_name(step->outcome));
    nt_json_text(out, "code", step->code);
    nt_json_text(out, "reason", step->reason);
    if (step->hint)
        nt_json_text(out, "hint", step->hint);
}

static void add_note(nt_bisect_report *report, const nt_transition *step) {
    if (report->notes.length > MAX_NOTE_BYTES)
        return;
    nt_buf_printf(&report->notes, "%s: %s ",
                  nt_is_failure(step->outcome) ? "also bad" : "not checked",
                  report->of_log ? "dump" : "step");
    name_step(report, step, &report->notes);
    nt_buf_printf(&report->notes, ": %s\n", step->reason);
    if (report->notes.length > MAX_NOTE_BYTES)
        nt_buf_puts(&report->notes, "(the list is cut short here)\n");
    if (report->wants_json) {
        nt_json_new_line(&report->json_notes);
        nt_json_begin_object(&report->json_notes, NULL);
        step_json(report, step, &report->json_notes);
        nt_json_end_object(&report->json_notes);
    }
}

static void add_diff(const nt_transition *step, bool colour, nt_buf *out) {
    if (!step->before || !step->after)
        return;
    nt_diff diff = nt_diff_shaders(step->before, step->after);
    nt_diff_style style = {.context = 2, .max_lines = MAX_DIFF_LINES, .colour = colour};
    if (!nt_print_wrong_value_diff(&diff, step, style, out))
        nt_diff_print(&diff, style, out);
    nt_diff_free(&diff);
}

static void add_place(const nt_bisect_report *report, const nt_transition *step,
                      const nt_failure *failure, nt_buf *out) {
    nt_buf_printf(out, "pass run %" PRIu64 ": %s%s%s\n", failure->pass_run, step->pass,
                  *failure->function ? " on " : "", failure->function);
    if (!failure->change) {
        nt_buf_puts(out, "none of the changes that it announces is to blame\n");
        return;
    }
    nt_buf_printf(out, "%schange %" PRIu64 ": %s\n",
                  step->outcome >= NT_OUTCOME_CRASH ? "last announced " : "", failure->change,
                  failure->what);
    if (failure->line)
        nt_buf_printf(out, "  %s:%" PRIu64 ": %s\n", report->file, failure->line, failure->instr);
    else if (*failure->instr)
        nt_buf_printf(out, "  made by an earlier pass: %s\n", failure->instr);
}

static void add_evidence(const nt_transition *step, bool colour, nt_buf *out) {
    if (step->outcome == NT_OUTCOME_DIFFERS && step->check.reason) {
        nt_check_describe(&step->check, out);
    } else if (step->outcome == NT_OUTCOME_INVALID || step->outcome == NT_OUTCOME_ERROR) {
        unsigned shown = 0;
        nt_foreach_item(diag, &step->diags.list) {
            if (diag->severity != NT_WARNING && shown++ < MAX_DIAGS)
                nt_diag_render(diag, colour, out);
        }
    } else if (step->reason && *step->reason) {
        nt_buf_printf(out, "%s\n", step->reason);
    }
}

static void set_verdict(nt_bisect_report *report, const nt_transition *step,
                        const nt_failure *failure) {
    nt_buf *out = &report->verdict;
    if (failure && failure->change) {
        nt_buf_printf(out, "first bad change: %" PRIu64 " in %s, %s", failure->change, step->pass,
                      failure->what);
        if (failure->line)
            nt_buf_printf(out, " (line %" PRIu64 ")", failure->line);
    } else if (failure) {
        nt_buf_printf(out, "first bad pass run: %" PRIu64 " %s", failure->pass_run, step->pass);
    } else {
        nt_buf_puts(out, "first bad dump: ");
        name_step(report, step, out);
    }
    nt_buf_printf(out, ": %s", nt_outcome_name(step->outcome));
    report->status = nt_outcome_status(step->outcome);
}

static void culprit_json(nt_bisect_report *report, const nt_transition *step,
                         const nt_failure *failure) {
    nt_buf *out = &report->json_culprit;
    nt_json_begin_object(out, NULL);
    step_json(report, step, out);
    if (failure)
        failure_json(failure, out);
    if (step->check.reason)
        nt_check_json(&step->check, "check", out);
    nt_json_end_object(out);
}

static void add_culprit(nt_bisect_report *report, const nt_transition *step,
                        const nt_failure *failure, const nt_transition *change) {
    nt_buf *out = &report->culprit;
    if (failure) {
        add_place(report, step, failure, out);
    } else {
        nt_buf_puts(out, "dump ");
        name_step(report, step, out);
        nt_buf_printf(out, " %s\n",
                      step->outcome == NT_OUTCOME_INVALID ? "is invalid"
                      : strstr(step->pass, " or ") ? "differs from the last dump that can be read"
                                                   : "differs from the dump before");
    }
    add_diff(change ? change : step, report->colour, out);
    add_evidence(step, report->colour, out);
    if (step->hint)
        nt_buf_printf(out, "%s\n", step->hint);
    set_verdict(report, step, failure);
    if (report->wants_json)
        culprit_json(report, step, failure);
}

void nt_bisect_report_add(nt_bisect_report *report, const nt_transition *step,
                          const nt_failure *failure, const nt_transition *change) {
    bool is_bad = nt_is_failure(step->outcome);
    report->num_steps++;
    report->num_shaders += step->history > report->last_shader;
    report->last_shader = NT_MAX(report->last_shader, step->history);
    report->num_unchanged += step->outcome == NT_OUTCOME_UNCHANGED;
    report->num_unchecked += step->outcome == NT_OUTCOME_UNCHECKED;
    report->num_trusted += nt_is_trusted(step);
    report->num_checked += (step->outcome == NT_OUTCOME_SAME && !nt_is_trusted(step)) || is_bad;
    if (is_bad && !report->num_bad++)
        add_culprit(report, step, failure, change);
    else if (is_bad || step->outcome == NT_OUTCOME_UNCHECKED)
        add_note(report, step);
    else if (nt_is_trusted(step) && report->wants_json)
        nt_json_uint(&report->json_trusted, NULL, step->number);
    if (report->wants_html) {
        nt_buf details = {0};
        if (failure)
            add_place(report, step, failure, &details);
        if (step->hint)
            nt_buf_printf(&details, "%s\n", step->hint);
        add_evidence(step, false, &details);
        nt_page_add_step(&report->page, step, change, nt_buf_span(&details));
        nt_buf_free(&details);
    }
}

nt_status nt_bisect_report_status(const nt_bisect_report *report) {
    if (report->cannot_save || (report->error && !report->num_bad))
        return NT_BAD_INPUT;
    if (report->num_bad)
        return report->status;
    bool all_unchanged = !report->num_unchecked && (report->num_unchanged || !report->of_log);
    return report->num_checked || report->num_trusted || all_unchanged ? NT_OK : NT_INCONCLUSIVE;
}

void nt_bisect_report_last_line(const nt_bisect_report *report, nt_buf *out) {
    if (report->num_bad) {
        nt_buf_add(out, report->verdict.data, report->verdict.length);
        return;
    }
    nt_buf_printf(out, "no bad %s: %" PRIu64 " of %" PRIu64 " steps checked",
                  report->of_log ? "dump" : "pass", report->num_checked,
                  report->num_checked + report->num_trusted + report->num_unchecked);
    if (report->num_trusted)
        nt_buf_printf(out, ", %" PRIu64 " more on trust", report->num_trusted);
}

void nt_bisect_report_text(nt_bisect_report *report, nt_span saved, nt_buf *out) {
    add_span(out, nt_buf_span(&report->notes));
    if (report->of_log)
        nt_buf_printf(out, "read %" PRIu64 " dump%s of %" PRIu64 " shader%s", report->num_steps,
                      nt_plural(report->num_steps), report->num_shaders,
                      nt_plural(report->num_shaders));
    else
        nt_buf_printf(out, "ran %" PRIu64 " step%s", report->num_steps,
                      nt_plural(report->num_steps));
    nt_buf_printf(out, "; %" PRIu64 " changed nothing\n", report->num_unchanged);
    if (report->input.undefined_behaviour)
        nt_buf_puts(out, "the input itself has undefined behaviour; where it does, a pass may do "
                         "anything\n");
    else if (report->input.undefined_result)
        nt_buf_puts(out, "the input itself writes undefined values, which a pass may change\n");
    if (report->of_log && report->num_steps == report->num_shaders && !report->num_bad &&
        !report->one_step)
        nt_buf_puts(out, "no shader is dumped twice; NIR_DEBUG=print dumps after every pass\n");
    if (report->num_bad)
        nt_buf_printf(out, "\n%s\n", nt_buf_text(&report->culprit));
    add_span(out, saved);
    nt_bisect_report_last_line(report, out);
    nt_buf_putc(out, '\n');
}

void nt_bisect_report_json(nt_bisect_report *report, nt_buf *out) {
    nt_buf line = {0};
    nt_bisect_report_last_line(report, &line);
    nt_json_begin_object(out, NULL);
    nt_json_int(out, "status", nt_bisect_report_status(report));
    nt_json_text(out, "file", report->file);
    nt_json_span(out, "summary", nt_buf_span(&line));
    if (report->error)
        nt_json_text(out, "error", report->error);
    if (report->of_log) {
        nt_json_uint(out, "dumps", report->num_steps);
        nt_json_uint(out, "shaders", report->num_shaders);
    } else {
        nt_json_bool(out, "input_undefined",
                     report->input.undefined_behaviour || report->input.undefined_result);
    }
    nt_json_uint(out, "unchanged", report->num_unchanged);
    nt_json_uint(out, "checked", report->num_checked);
    nt_json_uint(out, "unchecked", report->num_unchecked);
    nt_json_uint(out, "trusted", report->num_trusted);
    nt_json_new_line(out);
    nt_json_splice(out, "first_bad",
                   report->num_bad ? nt_buf_span(&report->json_culprit) : nt_span_of("null"));
    nt_json_new_line(out);
    nt_json_begin_array(out, "listed");
    nt_json_splice(out, NULL, nt_buf_span(&report->json_notes));
    nt_json_end_array(out);
    nt_json_new_line(out);
    nt_json_begin_array(out, "on_trust");
    nt_json_splice(out, NULL, nt_buf_span(&report->json_trusted));
    nt_json_end_array(out);
    nt_json_end_object(out);
    nt_buf_putc(out, '\n');
    nt_buf_free(&line);
}

void nt_bisect_report_html(nt_bisect_report *report, nt_buf *out) {
    nt_buf summary = {0};
    nt_bisect_report_last_line(report, &summary);
    nt_page_write(&report->page, report->file, nt_buf_span(&summary), out);
    nt_buf_free(&summary);
}

void nt_bisect_report_free(nt_bisect_report *report) {
    nt_page_free(&report->page);
    nt_buf *texts[] = {&report->verdict,    &report->notes,        &report->culprit,
                       &report->json_notes, &report->json_culprit, &report->json_trusted};
    for (unsigned i = 0; i < NT_COUNT(texts); i++)
        nt_buf_free(texts[i]);
}
