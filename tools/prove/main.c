/* nir-prove's command line: it gathers the claims, has them judged, and counts the verdicts. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "prove/prove.h"
#include "rules/load.h"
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

typedef struct task {
    subject subject;
    const char *name;
    const nt_rule_set *set;
    const nt_rule *rule;
    nt_op op;
} task;

typedef struct docket {
    nt_tool *tool;
    const flags *flags;
    settings settings;
    nt_rule_set sets[2];
    nt_release release;
    nt_map base, accepted; /* the hashes of the rules in those files */
    unsigned unchanged;
    nt_buf failures; /* for -write-accept */
    NT_VEC(task) tasks;
    nt_progress progress;
    unsigned done, counts[NUM_SUBJECTS][NUM_VERDICTS];
} docket;

/* ---- What to judge */

static void add_task(docket *d, task t) {
    bool wanted = !d->flags->only.count;
    nt_foreach_item(glob, &d->flags->only)
        wanted |= fnmatch(*glob, t.name, 0) == 0;
    if (wanted)
        nt_push(&d->tool->arena, &d->tasks, t);
}

static void add_rules(docket *d, const nt_rule_set *set) {
    for (const nt_rule *rule = set->rules; rule != set->rules + set->num_rules; rule++) {
        task t = {
            .subject = RULE, .name = nt_rule_string(set, rule->name), .set = set, .rule = rule};
        if (nt_map_get(&d->base, nt_hash_rule(set, rule)))
            d->unchanged++;
        else
            add_task(d, t);
    }
}

static void add_facts(docket *d, subject kind, const char *prefix, bool (*applies)(nt_op op)) {
    for (nt_op op = NT_FIRST_ALU; op <= NT_LAST_ALU; op++) {
        char name[sizeof nt_op_infos->name + 16];
        snprintf(name, sizeof name, "%s/%s", prefix, nt_op_infos[op].name);
        if (applies(op))
            add_task(d, (task){kind, nt_arena_text(&d->tool->arena, nt_span_of(name)), .op = op});
    }
}

static void add_built_in(docket *d) {
    d->sets[0] = nt_main_rules().set;
    d->sets[1] = nt_late_rules().set;
    add_rules(d, &d->sets[0]);
    add_rules(d, &d->sets[1]);
    add_facts(d, RANGE_FACT, "range", nt_range_understands);
    if (d->settings.solver.program)
        add_facts(d, DEFINITION, "definition", has_definition);
}

/* A mistake in an older script is none of this run's business. */
static void note_rules(docket *d, nt_source file, nt_diags *diags, nt_map *hashes) {
    nt_rule_set set;
    nt_parse_rules_of(d->release, &file, 1, &d->tool->arena, diags, &set);
    for (uint32_t i = 0; i < set.num_rules; i++)
        *nt_map_slot(&d->tool->arena, hashes, nt_hash_rule(&set, &set.rules[i])) = d;
}

/* False if nothing can be judged. */
static bool read_lists(docket *d) {
    nt_tool *tool = d->tool;
    const flags *f = d->flags;
    const char *current = tool->operands.count ? tool->operands.items[0] : "";
    nt_diags ignored = {0};
    if (f->base)
        note_rules(d, nt_read_older_rules(tool, f->base, current, f->release), &ignored, &d->base);
    nt_diags_clear(&ignored);
    if (f->accept)
        note_rules(d, nt_read_rules(tool, f->accept, f->release), &tool->diags, &d->accepted);
    return !tool->diags.errors;
}

static void add_files(docket *d) {
    nt_tool *tool = d->tool;
    nt_source *files = nt_new_array(&tool->arena, nt_source, tool->operands.count);
    for (uint32_t i = 0; i < tool->operands.count; i++) {
        files[i] = nt_read_rules(tool, tool->operands.items[i], d->flags->release);
        if (d->flags->print_rules)
            fwrite(files[i].text.text, 1, files[i].text.length, stdout);
    }
    if (d->flags->print_rules)
        return;
    nt_parse_rules_of(d->release, files, tool->operands.count, &tool->arena, &tool->diags,
                      &d->sets[0]);
    add_rules(d, &d->sets[0]);
}

/* A solver that was asked for by name must work; without the usual one, the tests still run. */
static bool find_solver(docket *d) {
    const flags *f = d->flags;
    nt_smt_solver *solver = &d->settings.solver;
    const char *program = f->solver ? f->solver : "z3";
    solver->seconds = f->seconds < 0 ? DEFAULT_SECONDS + NT_MAX(f->effort, 0) : f->seconds;
    solver->effort = f->effort >= 0 ? f->effort * MILLION : f->seconds < 0 ? DEFAULT_EFFORT : 0;
    nt_buf why = {0};
    bool works = nt_open_solver(solver, program, &why);
    if (!works)
        nt_report(&d->tool->diags, f->solver ? NT_ERROR : NT_WARNING, NT_NOWHERE, "no-solver",
                  "'%s' %s%s", program, nt_buf_text(&why),
                  f->solver ? "" : "; without it, rules are only tested");
    else if (f->cache)
        nt_cache_answers(solver, f->cache_file);
    nt_buf_free(&why);
    return works || !f->solver;
}

/* ---- Judging */

static void check_claim(void *data, void *item) {
    static void (*const checks[NUM_SUBJECTS])(const settings *, claim *) = {
        prove_rule, check_range_fact, check_definition};
    claim *c = item;
    checks[c->subject](&((const docket *)data)->settings, c);
}

static bool take_verdict(void *data, void *item) {
    docket *d = data;
    claim *c = item;
    nt_buf text = {0};
    d->counts[c->subject][c->verdict]++;
    if (c->has_example && (c->verdict == REFUTED || c->verdict == ACCEPTED))
        describe_accepted(c, &d->failures);
    if (!d->flags->quiet || c->verdict == REFUTED || c->verdict == UNKNOWN ||
        c->verdict == REFUSED) {
        (d->flags->json ? describe_claim_json : describe_claim)(c, &text);
        nt_progress_clear(&d->progress);
    }
    bool written = fputs(nt_buf_text(&text), stdout) >= 0 && fflush(stdout) == 0;
    d->done++;
    nt_progress_show(&d->progress, (double)d->done / d->tasks.count, "%u of %u", d->done,
                     d->tasks.count);
    nt_buf_free(&text);
    free_claim(c);
    free(c);
    return written;
}

static void check_all(docket *d) {
    nt_jobs *jobs = nt_jobs_new(d->tool->jobs, check_claim, take_verdict, d);
    nt_foreach_item(t, &d->tasks) {
        claim *c = nt_realloc(NULL, sizeof *c);
        *c = (claim){
            .subject = t->subject, .name = t->name, .set = t->set, .rule = t->rule, .op = t->op};
        c->is_accepted = t->rule && nt_map_get(&d->accepted, nt_hash_rule(t->set, t->rule));
        if (!nt_jobs_add(jobs, c))
            break;
    }
    nt_jobs_end(jobs);
    nt_progress_clear(&d->progress);
}

static nt_status sum_up(docket *d, nt_status status) {
    nt_buf text = {0};
    unsigned refuted = 0, unknown = 0;
    for (subject kind = 0; kind < NUM_SUBJECTS; kind++) {
        refuted += d->counts[kind][REFUTED];
        unknown += d->counts[kind][UNKNOWN];
        describe_counts(kind, d->counts[kind], &text);
    }
    if (d->flags->base)
        nt_buf_printf(&text, "%u rule%s not judged, being in %s\n", d->unchanged,
                      nt_plural(d->unchanged), d->flags->base);
    if (!d->flags->json)
        fputs(nt_buf_text(&text), stdout);
    nt_buf_free(&text);
    if (d->flags->write_accept && d->done == d->tasks.count && status == NT_OK)
        nt_write_file(d->flags->write_accept, nt_buf_span(&d->failures), &d->tool->diags);
    bool judged_none = unknown && unknown == d->tasks.count;
    return refuted ? NT_DIFFERS : status == NT_OK && judged_none ? NT_INCONCLUSIVE : status;
}

static nt_status judge(docket *d) {
    nt_tool *tool = d->tool;
    const flags *f = d->flags;
    if ((f->seconds && !f->print_rules && !find_solver(d)) || !read_lists(d))
        return NT_BAD_INPUT;
    if (tool->operands.count)
        add_files(d);
    else
        add_built_in(d);
    nt_status status = tool->diags.errors ? NT_BAD_INPUT : NT_OK;
    nt_tool_report(tool);
    if (f->print_rules)
        return status;
    if (!d->tasks.count && !d->unchanged && status == NT_OK)
        return nt_tool_error(tool, f->only.count ? "no name matches -only" : "there are no rules");
    check_all(d);
    return sum_up(d, status);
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
    docket d = {.tool = tool,
                .flags = f,
                .settings = {.tests = f->tests, .seed = f->seed, .float_modes = f->float_modes},
                .release = nt_newest_release(releases),
                .progress = nt_progress_start()};
    nt_status status = judge(&d);
    nt_close_solver(&d.settings.solver);
    nt_buf_free(&d.failures);
    return status;
}

int main(int argc, char **argv) {
    flags f;
    nt_tool tool;
    nt_tool_start(&tool, &command, &f, argc, argv);
    return nt_tool_finish(&tool, work(&tool, &f));
}
