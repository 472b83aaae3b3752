/* nir-prove's command line: it gathers the claims, has them judged, and counts the verdicts. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "prove/prove.h"
#include "rules/load.h"
#include "tools/common/files.h"
#include "tools/common/jobs.h"
#include "tools/common/progress.h"
#include "tools/common/solver.h"

enum { MAX_TESTS = 1 << 24, MAX_SECONDS = 1 << 20 };

typedef struct {
    nt_texts only;
    const char *z3;
    int64_t seconds, tests, seed;
    bool float_modes, quiet, json;
} flags;

static const nt_command command = {
    .name = "nir-prove",
    .summary = "Prove or refute algebraic rules",
    .usage = "[FLAG]... [RULES]...",
    .description =
        "Tests each rule at each bit size and in each float mode through the evaluator, then asks "
        "z3 for a proof. A file may hold rules in our spelling, or pasted from Mesa's "
        "nir_opt_algebraic.py; `-` is standard input. With no file it takes the built-in rules, "
        "and also tests the range analysis and the solver's definitions of the opcodes.\n\n"
        "A rule is proved; refuted, with the inputs and both results; tested, if it passed every "
        "test but has no proof; or unknown, if it cannot be judged. An exact rule must hold bit "
        "for bit, apart from NaN payloads, and one marked `~` over the reals. The status is 3 if "
        "anything is refuted.",
    .examples = "Is my new rule right?\n"
                "echo \"(('ishl', ('ushr', a, 4), 4), ('iand', a, 0xfffffff0)),\" | nir-prove -\n"
                "Test the built-in rules quickly, without proofs\n"
                "nir-prove -time-limit=0 -quiet\n"
                "Give some hard rules more time\n"
                "nir-prove -only='mul-*' -time-limit=60",
    .takes = NT_TAKES_JOBS,
    .options = NT_OPTIONS(
        flags, NT_LIST(flags, only, "only", "GLOB", "Judge only what has such a name"),
        NT_INT(flags, seconds, "time-limit", 5, "Seconds for each question to z3; 0 to ask none"),
        NT_INT(flags, tests, "tests", 4096, "Inputs to try at each size and in each float mode"),
        NT_INT(flags, seed, "seed", 0, "Chooses the random inputs"),
        NT_FLAG(flags, float_modes, "float-modes", true,
                "Also judge with denormals flushed and with rounding toward zero"),
        NT_TEXT(flags, z3, "z3", "PROGRAM", "The solver to run, in place of z3 from PATH"),
        NT_FLAG(flags, quiet, "quiet|q", false, "List only what is refuted or unknown"),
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
    for (const nt_rule *rule = set->rules; rule != set->rules + set->num_rules; rule++)
        add_task(d, (task){RULE, nt_rule_string(set, rule->name), set, rule});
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

/* Stops one block past the limit, which is enough for the parser to refuse the file. */
static nt_source read_rules(nt_tool *tool, const char *path) {
    enum { BLOCK = 1 << 16 };
    nt_buf text = {0};
    nt_input *input = nt_input_open(path, &tool->diags);
    for (ptrdiff_t got = 1; input && got > 0 && text.length <= NT_RULE_MAX_FILE_SIZE;) {
        got = nt_input_read(input, nt_buf_reserve(&text, BLOCK), BLOCK);
        text.length += (size_t)NT_MAX(got, 0);
    }
    if (input)
        nt_input_close(input);
    nt_source file = {
        nt_input_name(path), {nt_arena_text(&tool->arena, nt_buf_span(&text)), text.length}, 1};
    nt_buf_free(&text);
    return file;
}

static void add_files(docket *d) {
    nt_tool *tool = d->tool;
    nt_source *files = nt_new_array(&tool->arena, nt_source, tool->operands.count);
    for (uint32_t i = 0; i < tool->operands.count; i++)
        files[i] = read_rules(tool, tool->operands.items[i]);
    nt_parse_rules(files, tool->operands.count, &tool->arena, &tool->diags, &d->sets[0]);
    add_rules(d, &d->sets[0]);
}

/* A solver that was asked for by name must work; without the usual one, the tests still run. */
static bool find_solver(docket *d) {
    const char *program = d->flags->z3 ? d->flags->z3 : "z3";
    nt_buf reply = {0};
    d->settings.solver.seconds = d->flags->seconds;
    bool works = nt_open_solver(&d->settings.solver, program, &reply);
    if (!works)
        nt_report(&d->tool->diags, d->flags->z3 ? NT_ERROR : NT_WARNING, NT_NOWHERE, "no-solver",
                  "'%s' %s%s", program, nt_buf_text(&reply),
                  d->flags->z3 ? "" : "; without it, rules are only tested");
    nt_buf_free(&reply);
    return works || !d->flags->z3;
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
    if (!d->flags->quiet || c->verdict >= REFUTED) {
        (d->flags->json ? describe_claim_json : describe_claim)(c, &text);
        nt_progress_clear(&d->progress);
    }
    bool written = fputs(nt_buf_text(&text), stdout) >= 0 && fflush(stdout) == 0;
    d->done++;
    nt_progress_show(&d->progress, (double)d->done / d->tasks.count, "%u of %u", d->done,
                     d->tasks.count);
    nt_buf_free(&text);
    nt_buf_free(&c->detail);
    free(c);
    return written;
}

static void check_all(docket *d) {
    nt_jobs *jobs = nt_jobs_new(d->tool->jobs, check_claim, take_verdict, d);
    nt_foreach_item(t, &d->tasks) {
        claim *c = nt_realloc(NULL, sizeof *c);
        *c = (claim){t->subject, t->name, t->set, t->rule, t->op};
        if (!nt_jobs_add(jobs, c))
            break;
    }
    nt_jobs_end(jobs);
    nt_progress_clear(&d->progress);
}

/* Returns whether anything was refuted. */
static bool sum_up(const docket *d) {
    static const char *const subjects[NUM_SUBJECTS] = {"rule", "range fact", "definition"};
    bool refuted = false;
    for (subject kind = 0; kind < NUM_SUBJECTS; kind++) {
        const unsigned *counts = d->counts[kind];
        unsigned total = counts[PROVED] + counts[TESTED] + counts[REFUTED] + counts[UNKNOWN];
        refuted |= counts[REFUTED] != 0;
        if (!total || d->flags->json)
            continue;
        printf("%u %s%s:", total, subjects[kind], total == 1 ? "" : "s");
        for (verdict v = kind == RULE ? PROVED : TESTED; v < NUM_VERDICTS; v++)
            printf(" %u %s%s", counts[v], verdict_names[v], v + 1 < NUM_VERDICTS ? "," : "\n");
    }
    return refuted;
}

static nt_status work(nt_tool *tool, const flags *f) {
    if (f->tests < 1 || f->tests > MAX_TESTS || f->seconds > MAX_SECONDS)
        return nt_tool_error(tool, "-tests must be from 1 to %d, and -time-limit at most %d",
                             MAX_TESTS, MAX_SECONDS);
    docket d = {
        tool, f, {.tests = f->tests, f->seed, f->float_modes}, .progress = nt_progress_start()};
    if (f->seconds && !find_solver(&d))
        return NT_BAD_INPUT;
    if (tool->operands.count)
        add_files(&d);
    else
        add_built_in(&d);
    nt_status status = tool->diags.errors ? NT_BAD_INPUT : NT_OK;
    nt_tool_report(tool);
    if (!d.tasks.count && status == NT_OK)
        status =
            nt_tool_error(tool, f->only.count ? "no name matches -only" : "there are no rules");
    check_all(&d);
    nt_close_solver(&d.settings.solver);
    return sum_up(&d) ? NT_DIFFERS : status;
}

int main(int argc, char **argv) {
    flags f;
    nt_tool tool;
    nt_tool_start(&tool, &command, &f, argc, argv);
    return nt_tool_finish(&tool, work(&tool, &f));
}
