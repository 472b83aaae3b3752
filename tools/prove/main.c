/* nir-prove's command line: it gathers the claims, has them judged, and counts the verdicts. */
#include <stdio.h>

#include "prove/docket.h"
#include "tools/common/files.h"
#include "tools/common/jobs.h"
#include "tools/common/progress.h"
#include "tools/common/rules.h"
#include "tools/common/solver.h"

enum { MAX_TESTS = 1 << 24, MAX_SECONDS = 1 << 20, MAX_EFFORT = 4000, MILLION = 1000000 };
/* Only for a question on which z3 stops counting its steps, or a very slow machine. */
enum { DEFAULT_SECONDS = 60 };

typedef struct {
    nt_texts only;
    const char *solver, *base, *accept, *write_accept, *release, *cache_file;
    int64_t seconds, effort, tests, seed;
    bool float_modes, cache, print_rules, quiet, json;
} flags;

static const nt_command command = {
    .name = "nir-prove",
    .summary = "Prove or refute algebraic rules",
    .usage = "[FLAG]... [RULES]...",
    .description =
        "Tests each rule at each bit size and in each float mode through the evaluator, then asks "
        "z3 for a proof. RULES is one of Mesa's scripts, such as nir_opt_algebraic.py, which is "
        "executed; or a file of rules in our spelling or as Mesa's tuples; `-` is standard input. "
        "With no file it takes the built-in rules, and also tests the range analysis and the "
        "solver's definitions of the opcodes.\n\n"
        "A rule is proved; refuted, with the inputs and both results; tested, if it passed every "
        "test but has no proof; or unknown, if it cannot be judged. A failure that needs no "
        "attention is known (Mesa marks it XFAIL), loose (a lowering or medium precision), one-bit "
        "or accepted. The status is 3 if anything is refuted, and 4 if nothing could be judged.",
    .examples = "Is my new rule right?\n"
                "echo \"(('ishl', ('ushr', a, 4), 4), ('iand', a, 0xfffffff0)),\" | nir-prove -\n"
                "Judge what a patch adds to Mesa's rules\n"
                "nir-prove -base=old.py src/compiler/nir/nir_opt_algebraic.py\n"
                "Test the built-in rules quickly, without proofs\n"
                "nir-prove -time-limit=0 -quiet\n"
                "Give some hard rules more time\n"
                "nir-prove -only='mul-*' -time-limit=60",
    .takes = NT_TAKES_JOBS,
    .outputs = "write-accept|cache-file",
    .options = NT_OPTIONS(
        flags, NT_LIST(flags, only, "only", "GLOB", "Judge only what has such a name"),
        NT_TEXT(flags, base, "base", "OLD", "Judge only the rules that this script or file lacks"),
        NT_TEXT(flags, accept, "accept", "FILE", "The rules in this file may fail"),
        NT_TEXT(flags, write_accept, "write-accept", "FILE",
                "Write what is refuted or accepted to such a file"),
        NT_TEXT(flags, release, "release", "VERSION", "The Mesa release whose meaning tuples have"),
        NT_FLAG(flags, print_rules, "print-rules", false,
                "Print a script as a rule file, and judge nothing"),
        NT_INT(flags, effort, "effort", -1,
               "Millions of z3's steps for each question; 4 unless -time-limit is given"),
        NT_INT(flags, seconds, "time-limit", -1,
               "Seconds for each question to the solver; 0 to ask none"),
        NT_INT(flags, tests, "tests", 4096, "Inputs to try at each size"),
        NT_INT(flags, seed, "seed", 0, "Chooses the random inputs"),
        NT_FLAG(flags, float_modes, "float-modes", true,
                "Also judge with denormals flushed and with rounding toward zero"),
        NT_TEXT(flags, solver, "solver|z3", "PROGRAM",
                "z3, cvc5 or another SMT-LIB solver, in place of z3 from PATH"),
        NT_FLAG(flags, cache, "cache", true, "Keep the solver's answers for later runs"),
        NT_TEXT(flags, cache_file, "cache-file", "FILE",
                "Where, in place of ~/.cache/nirtext/answers"),
        NT_FLAG(flags, quiet, "quiet|q", false, "List only what is refuted, unknown or refused"),
        NT_FLAG(flags, json, "json", false, "Print each verdict as a line of JSON")),
};

typedef struct session {
    const flags *flags;
    docket docket;
    nt_progress progress;
} session;

/* False after an error. A mistake in an older script is none of this run's business. */
static bool read_lists(nt_tool *tool, const flags *f, docket *d) {
    const char *current = tool->operands.count ? tool->operands.items[0] : "";
    nt_diags ignored = {0};
    if (f->base)
        note_rules(d, nt_read_older_rules(tool, f->base, current, f->release), &ignored, &d->base);
    nt_diags_clear(&ignored);
    if (f->accept)
        note_rules(d, nt_read_rules(tool, f->accept, f->release), &tool->diags, &d->accepted);
    return !tool->diags.errors;
}

/* A solver that was asked for by name must work; without the usual one, the tests still run. */
static bool find_solver(nt_tool *tool, const flags *f, nt_smt_solver *solver) {
    const char *program = f->solver ? f->solver : "z3";
    solver->seconds = f->seconds < 0 ? DEFAULT_SECONDS + NT_MAX(f->effort, 0) : f->seconds;
    solver->effort = f->effort >= 0 ? f->effort * MILLION : f->seconds < 0 ? DEFAULT_EFFORT : 0;
    nt_buf why = {0};
    bool works = nt_open_solver(solver, program, &why);
    if (!works)
        nt_report(&tool->diags, f->solver ? NT_ERROR : NT_WARNING, NT_NOWHERE, "no-solver",
                  "'%s' %s%s", program, nt_buf_text(&why),
                  f->solver ? "" : "; without it, rules are only tested");
    else if (f->cache)
        nt_cache_answers(solver, f->cache_file);
    nt_buf_free(&why);
    return works || !f->solver;
}

static void check_claim(void *data, void *item) {
    judge_claim(&((const session *)data)->docket, item);
}

static bool take_verdict(void *data, void *item) {
    session *s = data;
    docket *d = &s->docket;
    claim *c = item;
    nt_buf text = {0};
    if (!s->flags->quiet || c->verdict == REFUTED || c->verdict == UNKNOWN ||
        c->verdict == REFUSED) {
        (s->flags->json ? describe_claim_json : describe_claim)(c, &text);
        nt_progress_clear(&s->progress);
    }
    bool written = fputs(nt_buf_text(&text), stdout) >= 0 && fflush(stdout) == 0;
    nt_buf_free(&text);
    close_claim(d, c);
    nt_progress_show(&s->progress, (double)d->done / d->tasks.count, "%u of %u", d->done,
                     d->tasks.count);
    return written;
}

static nt_status judge(nt_tool *tool, const flags *f, session *s, const nt_source *files) {
    docket *d = &s->docket;
    if (tool->operands.count)
        add_rule_files(d, files, tool->operands.count, &tool->diags);
    else
        add_built_in(d);
    bool all_read = !tool->diags.errors;
    nt_tool_report(tool);
    if (!d->tasks.count && !d->unchanged && all_read)
        return nt_tool_error(tool, f->only.count ? "no name matches -only" : "there are no rules");
    nt_jobs *jobs = nt_jobs_new(tool->jobs, check_claim, take_verdict, s);
    for (uint32_t i = 0; i < d->tasks.count && nt_jobs_add(jobs, new_claim(d, &d->tasks.items[i]));)
        i++;
    nt_jobs_end(jobs);
    nt_progress_clear(&s->progress);
    nt_buf text = {0};
    nt_status status = sum_up(d, &text);
    if (f->base)
        nt_buf_printf(&text, "%u rule%s not judged, being in %s\n", d->unchanged,
                      nt_plural(d->unchanged), f->base);
    fputs(f->json ? "" : nt_buf_text(&text), stdout);
    nt_buf_free(&text);
    if (f->write_accept && d->done == d->tasks.count && all_read)
        nt_write_file(f->write_accept, nt_buf_span(&d->failures), &tool->diags);
    return nt_worse_status(status, all_read ? NT_OK : NT_BAD_INPUT);
}

static nt_status work(nt_tool *tool, const flags *f) {
    if (f->tests < 1 || f->tests > MAX_TESTS || f->seconds > MAX_SECONDS || f->effort > MAX_EFFORT)
        return nt_tool_error(
            tool, "-tests must be from 1 to %d, -time-limit at most %d, and -effort at most %d",
            MAX_TESTS, MAX_SECONDS, MAX_EFFORT);
    nt_releases releases =
        f->release ? nt_read_releases(nt_span_of(f->release)) : nt_release_bit(NT_TUPLE_RELEASE);
    if (!releases)
        return nt_tool_error(tool, "-release takes a version of Mesa, such as 25.2");
    if (f->print_rules && !tool->operands.count)
        return nt_tool_error(tool, "-print-rules needs a script");
    session s = {.flags = f, .progress = nt_progress_start()};
    docket *d = &s.docket;
    *d = (docket){.arena = &tool->arena,
                  .settings = {.tests = f->tests, .seed = f->seed, .float_modes = f->float_modes},
                  .release = nt_newest_release(releases),
                  .only = f->only};
    bool ready = (!f->seconds || f->print_rules || find_solver(tool, f, &d->settings.solver)) &&
                 read_lists(tool, f, d);
    nt_source *files = nt_new_array(&tool->arena, nt_source, tool->operands.count);
    for (uint32_t i = 0; ready && i < tool->operands.count; i++) {
        files[i] = nt_read_rules(tool, tool->operands.items[i], f->release);
        if (f->print_rules)
            fwrite(files[i].text.text, 1, files[i].text.length, stdout);
    }
    nt_status status = ready && !f->print_rules ? judge(tool, f, &s, files)
                       : tool->diags.errors     ? NT_BAD_INPUT
                                                : NT_OK;
    nt_close_solver(&d->settings.solver);
    nt_buf_free(&d->failures);
    return status;
}

int main(int argc, char **argv) {
    flags f = {0};
    nt_tool tool;
    nt_tool_start(&tool, &command, &f, argc, argv);
    return nt_tool_finish(&tool, work(&tool, &f));
}
