/* nir-fuzz: runs passes on random shaders. */
#include "tools/fuzz/fuzz.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "triage/generate/generate.h"
#include "utils/json.h"
#include "utils/span.h"

enum { DEFAULT_COUNT = 1000 };

typedef struct flags {
    nt_oracle_flags oracle;
    int64_t count, seconds, size, max_findings;
    const char *shard, *folder;
    bool reduce, json;
} flags;

static const nt_command command = {
    .name = "nir-fuzz",
    .summary = "Run passes on random shaders, and save what fails as small tests",
    .usage = "[-pass=PIPELINE] [-count=N | -seconds=S] [-seed=N] [-j N] [-shard=K/N] [-o DIR]",
    .description =
        "Generates shaders as nir-gen does, runs the pipeline on each, verifies after every pass "
        "and compares the result with the original. Without -pass, each shader gets a random "
        "pipeline of the built-in passes, with random options.\n\n"
        "A failure is bisected to its pass and rule. The first of each kind is reduced and saved "
        "as a lit test. The status is 0 without findings, 2 for invalid IR, a crash or a hang, 3 "
        "if behaviour differs, and 4 if passes changed shaders but none could be compared.",
    .examples = "Fuzz one pass for a minute\n"
                "nir-fuzz -pass='licm<speculate=safe>' -seconds=60\n"
                "Fuzz a plugin's pass, up to its first finding\n"
                "nir-fuzz -load-pass-plugin=./mine.so -pass=mine -max-findings=1 -o found\n"
                "Take the second of eight parts of a campaign\n"
                "nir-fuzz -count=100000 -shard=2/8 -json",
    .options = NT_OPTIONS(
        flags,
        NT_INT(flags, count, "count", 0, "Shaders in all shards together; without -seconds, 1000"),
        NT_INT(flags, seconds, "seconds", 0, "Start no shader after this long"),
        NT_INT(flags, max_findings, "max-findings", 0, "Stop after this many findings"),
        NT_INT(flags, size, "size", 0, "About how many instructions; 0 for 40 to 300"),
        NT_TEXT(flags, shard, "shard", "K/N", "Take part K of N; count from 0 or from 1"),
        NT_TEXT(flags, folder, "o", "DIR", "Save the tests here, not in fuzz-findings"),
        NT_FLAG(flags, reduce, "reduce", true, "Reduce findings"),
        NT_FLAG(flags, json, "json", false, "Print the result as JSON"),
        NT_ORACLE_FLAGS(flags, "In place of the checker: a pass fails if it changes whether SCRIPT "
                               "FILE succeeds")),
    .takes = NT_TAKES_PASSES | NT_TAKES_JOBS,
};

static bool read_shard(const char *text, nt_campaign *c) {
    nt_span rest = nt_span_of(text);
    int64_t part, parts;
    if (!nt_span_to_int(nt_span_cut(&rest, '/'), &part) || !nt_span_to_int(rest, &parts) ||
        parts < 1 || part < 0 || part > parts)
        return false;
    c->shard = (uint64_t)(part % parts);
    c->num_shards = (uint64_t)parts;
    return true;
}

static uint64_t count_cases(const nt_campaign *c, nt_outcome from) {
    uint64_t sum = 0;
    for (unsigned outcome = from; outcome < NT_NUM_OUTCOMES; outcome++)
        sum += c->outcomes[outcome];
    return sum;
}

static void print_totals(const nt_campaign *c, nt_buf *out) {
    nt_buf_printf(out,
                  "%" PRIu64 " shader%s: %" PRIu64 " same, %" PRIu64 " unchanged, %" PRIu64
                  " not checked, %" PRIu64 " failed; %" PRIu64 " finding%s\n",
                  count_cases(c, 0), nt_plural(count_cases(c, 0)), c->outcomes[NT_OUTCOME_SAME],
                  c->outcomes[NT_OUTCOME_UNCHANGED], c->outcomes[NT_OUTCOME_UNCHECKED],
                  count_cases(c, NT_OUTCOME_DIFFERS), c->num_distinct, nt_plural(c->num_distinct));
}

static void print_finding(const nt_finding *finding, nt_buf *out) {
    const nt_failure *failure = &finding->reduced;
    nt_json_new_line(out);
    nt_json_begin_object(out, NULL);
    nt_json_uint(out, "cases", finding->num_cases);
    nt_json_uint(out, "instructions", finding->num_instrs);
    nt_json_uint(out, "seed", finding->from.seed);
    nt_json_uint(out, "size", finding->from.size);
    nt_json_text(out, "pipeline", finding->pipeline);
    nt_json_text(out, "file", finding->file);
    nt_json_text(out, "pass", failure->pass);
    nt_json_text(out, "verdict", nt_outcome_name(failure->outcome));
    nt_json_text(out, "code", failure->code);
    nt_json_text(out, "reason", failure->reason);
    nt_json_text(out, "rule", failure->change ? failure->what : NULL);
    nt_json_end_object(out);
}

static void print_json(const nt_campaign *c, nt_buf *out) {
    nt_json_begin_object(out, NULL);
    nt_tool_json_status(c->tool, c->status, out);
    nt_json_uint(out, "seed", c->seed);
    nt_json_uint(out, "shaders", count_cases(c, 0));
    nt_json_uint(out, "same", c->outcomes[NT_OUTCOME_SAME]);
    nt_json_uint(out, "unchanged", c->outcomes[NT_OUTCOME_UNCHANGED]);
    nt_json_uint(out, "unchecked", c->outcomes[NT_OUTCOME_UNCHECKED]);
    nt_json_uint(out, "failed", count_cases(c, NT_OUTCOME_DIFFERS));
    nt_json_new_line(out);
    nt_json_begin_array(out, "findings");
    nt_foreach_item(at, &c->findings) {
        if (!(*at)->same_as)
            print_finding(*at, out);
    }
    nt_json_end_array(out);
    nt_json_end_object(out);
    nt_buf_putc(out, '\n');
}

static nt_status plan(nt_tool *tool, const flags *given, nt_campaign *c) {
    *c = (nt_campaign){
        .tool = tool,
        .folder = given->folder ?: "fuzz-findings",
        .seed = (uint64_t)given->oracle.seed,
        .count = (uint64_t)(given->count
                                ?: given->seconds ? INT64_MAX
                                                  : DEFAULT_COUNT),
        .max_findings = (uint64_t)(given->max_findings ?: INT64_MAX),
        .num_shards = 1,
        .size = (uint32_t)given->size,
        .deadline = given->seconds ? nt_now() + (double)given->seconds : INFINITY,
        .reduce = given->reduce,
        .json = given->json,
        .progress = nt_progress_start(),
    };
    if (tool->operands.count)
        return nt_tool_error(tool, "unexpected argument '%s'", tool->operands.items[0]);
    if (given->size > NT_GENERATE_MAX_SIZE)
        return nt_tool_error(tool, "-size must be at most %d", NT_GENERATE_MAX_SIZE);
    if (given->shard && !read_shard(given->shard, c))
        return nt_tool_error(tool, "-shard must be K/N with K at most N, not '%s'", given->shard);
    return NT_OK;
}

static nt_status fuzz(nt_tool *tool, const flags *given) {
    nt_campaign c;
    nt_script script;
    if (plan(tool, given, &c) || nt_oracle_start(tool, &given->oracle, &script, &c.box))
        return NT_BAD_INPUT;
    /* Hangs come in numbers, and the shaders are small. */
    if (!tool->timeout)
        c.box.seconds = 1 + (double)given->size * 1e-3;
    nt_campaign_run(&c);
    if (c.status == NT_OK && c.outcomes[NT_OUTCOME_UNCHECKED] && !c.outcomes[NT_OUTCOME_SAME])
        c.status = NT_INCONCLUSIVE;
    nt_buf out = {0};
    (given->json ? print_json : print_totals)(&c, &out);
    fputs(nt_buf_text(&out), stdout);
    nt_buf_free(&out);
    return c.status;
}

int main(int argc, char **argv) {
    flags given;
    nt_tool tool;
    nt_tool_start(&tool, &command, &given, argc, argv);
    return nt_tool_finish(&tool, fuzz(&tool, &given));
}
