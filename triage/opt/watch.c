/* Dumps, remarks and the lists for bisecting by hand. All go to standard error, as LLVM's do. */
#include <inttypes.h>

#include "printer/diff.h"
#include "printer/printer.h"
#include "triage/opt/job.h"

enum { DIFF_CONTEXT = 3 };

/* A named pipeline stands for every pass in it. */
static bool is_among(const pass_set *set, const nt_step *step) {
    for (; step; step = step->parent) {
        nt_foreach_item(pass, set) {
            if (*pass == step->pass)
                return true;
        }
    }
    return false;
}

static void dump(nt_opt_job *job, const char *when, const char *what, nt_shader *shader,
                 bool diff) {
    nt_buf *log = nt_opt_job_log(job);
    nt_buf_printf(log, "*** IR Dump %s %s ***\n", when, what);
    if (diff) {
        nt_diff changes = nt_diff_shaders(job->checked.transition.before, shader);
        nt_diff_style style = {DIFF_CONTEXT, .colour = job->settings->colour};
        nt_diff_print(&changes, style, log);
        nt_diff_free(&changes);
    } else {
        nt_print_shader(shader, log);
    }
    nt_opt_forget_analyses(job, shader);
}

/* With it, nir-bisect can judge the first pass too. */
void nt_opt_show_start(nt_opt_job *job, nt_shader *shader) {
    const nt_opt_flags *flags = &job->settings->flags;
    if (flags->print_changed == CHANGED_YES || (flags->print_after_all && !flags->print_before_all))
        dump(job, "At", "Start", shader, false);
}

void nt_opt_show_before(nt_opt_job *job, const nt_step *step, nt_shader *shader) {
    if (job->settings->flags.print_before_all || is_among(&job->settings->print_before, step))
        dump(job, "Before", step->pass->name, shader, false);
}

void nt_opt_show_after(nt_opt_job *job, const nt_step *step, nt_shader *shader, bool changed) {
    const nt_opt_flags *flags = &job->settings->flags;
    if (flags->print_after_all || is_among(&job->settings->print_after, step) ||
        (changed && flags->print_changed == CHANGED_YES))
        dump(job, "After", step->pass->name, shader, false);
    if (changed && flags->print_changed == CHANGED_DIFF)
        dump(job, "After", step->pass->name, shader, true);
}

static bool is_disabled(void *data, const nt_step *step) {
    const nt_opt_job *job = data;
    return is_among(&job->settings->disabled, step);
}

static void list_pass_run(void *data, const nt_pass_run *run) {
    nt_buf_printf(nt_opt_job_log(data), "BISECT: %srunning pass (%" PRIu64 ") %s on %s\n",
                  run->allowed ? "" : "NOT ", run->number, run->step->pass->name,
                  run->fn ? run->fn->name : "the shader");
}

static nt_loc place_of(const nt_instr *at) {
    return at && at->block ? nt_instr_loc(at) : NT_NOWHERE;
}

static void remark(void *data, const nt_pass *pass, bool missed, const nt_instr *at,
                   const char *text) {
    nt_opt_job *job = data;
    const regex_t *filter = job->settings->remarks[missed];
    if (filter && regexec(filter, pass->name, 0, NULL, 0) == 0)
        nt_report(&job->diags, NT_REMARK, place_of(at), pass->name, "%s", text);
}

static void list_rewrite(nt_buf *log, const nt_rewrite *rewrite) {
    nt_buf_printf(log, "BISECT: making change (%" PRIu64 ") %s: %s", rewrite->number,
                  rewrite->pass_run->step->pass->name, rewrite->what);
    uint64_t line = nt_loc_line(place_of(rewrite->at));
    if (line)
        nt_buf_printf(log, " (line %" PRIu64 ")", line);
    nt_buf_putc(log, '\n');
}

static void on_rewrite(void *data, const nt_rewrite *rewrite) {
    nt_opt_job *job = data;
    if (job->settings->flags.rewrite_limit == LIST_ALL)
        list_rewrite(nt_opt_job_log(job), rewrite);
    if (rewrite->allowed)
        remark(job, rewrite->pass_run->step->pass, false, rewrite->at, rewrite->what);
}

static uint64_t limit_of(int64_t flag) {
    return flag < 0 ? NT_NO_LIMIT : (uint64_t)flag;
}

/* A hook that nobody wants stays NULL, which lets the passes run unwatched. */
void nt_opt_watch_run(nt_opt_job *job) {
    const nt_opt_settings *s = job->settings;
    nt_run *run = &job->run;
    run->pass_limit = limit_of(s->flags.pass_limit);
    run->rewrite_limit = limit_of(s->flags.rewrite_limit);
    if (s->flags.stats)
        run->stats = &job->stats;
    if (s->disabled.count)
        run->hooks.disabled = is_disabled;
    if (s->flags.pass_limit != NOT_GIVEN)
        run->hooks.on_pass_run = list_pass_run;
    if (s->remarks[false] || s->flags.rewrite_limit == LIST_ALL)
        run->hooks.on_rewrite = on_rewrite;
    if (s->remarks[false] || s->remarks[true])
        run->hooks.on_remark = remark;
}
