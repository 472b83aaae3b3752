/* nir-fuzz: runs passes on random shaders. */
#include "tools/fuzz/fuzz.h"

#include <math.h>
#include <stdio.h>

#include "rules/load.h"
#include "tools/common/files.h"
#include "tools/common/material.h"
#include "tools/common/mesa.h"
#include "utils/json.h"
#include "utils/span.h"

enum { DEFAULT_COUNT = 1000 };

typedef struct flags {
    nt_oracle_flags oracle;
    int64_t count, seconds, size, max_findings;
    nt_material_flags material;
    const char *shard, *folder, *known, *aims, *table;
    bool reduce, json;
} flags;

static const nt_command command = {
    .name = "nir-fuzz",
    .summary = "Run passes on random shaders, and save what fails as small tests",
    .usage = "[-pass=PIPELINE] [-count=N | -seconds=S] [-seed=N] [-j N] [-shard=K/N] [-o DIR]",
    .description =
        "Generates shaders as nir-gen does, runs the pipeline on each, verifies after every pass "
        "and compares the result with the original. Without -pass, each shader gets a random "
        "pipeline of the built-in passes or, with -mesa, of Mesa's, with random options.\n\n"
        "A failure is bisected to its pass and rule. The first of each cause is reduced and saved "
        "as a lit test. The status is 0 without findings, 2 for invalid IR, a crash or a hang, 3 "
        "if behaviour differs, and 4 if no pass fired or no change could be compared.",
    .examples = "Fuzz one pass for a minute\n"
                "nir-fuzz -pass='licm<speculate=safe>' -seconds=60\n"
                "Fuzz a plugin's pass, up to its first finding\n"
                "nir-fuzz -load-pass-plugin=./mine.so -pass=mine -max-findings=1 -o found\n"
                "Look for new faults in Mesa's passes\n"
                "nir-fuzz -mesa=$HOME/mesa/build -seconds=600 -known=known-faults\n"
                "Take the second of eight parts of a campaign\n"
                "nir-fuzz -count=100000 -shard=2/8 -json",
    .options = NT_OPTIONS(
        flags,
        NT_INT(flags, count, "count", 0, "Shaders in all shards together; without -seconds, 1000"),
        NT_INT(flags, seconds, "seconds", 0, "Start no shader after this long"),
        NT_INT(flags, max_findings, "max-findings", 0, "Stop after this many findings"),
        NT_INT(flags, size, "size", 0, "About how many instructions; 0 for what suits the aim"),
        NT_TEXT(flags, aims, "aim", "NAMES", "Use only these generators; nir-gen -help lists them"),
        NT_MATERIAL_FLAGS(flags),
        NT_TEXT(flags, table, "pass-table", "FILE",
                "The passes to draw from, and what they assume"),
        NT_TEXT(flags, known, "known", "DIR", "Set aside the faults whose tests are in DIR"),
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

static void print_results(const nt_campaign *c) {
    nt_buf out = {0};
    if (c->json) {
        nt_json_begin_object(&out, NULL);
        nt_tool_json_status(c->tool, c->status, &out);
        nt_json_uint(&out, "seed", c->plan.seed);
        nt_results_json(&c->results, &out);
        nt_json_new_line(&out);
        nt_plan_json(&c->plan, &out);
        nt_buf_puts(&out, "}\n");
    } else {
        nt_plan_describe(&c->plan, &out);
        nt_results_warn(&c->results, &out);
        fputs(nt_buf_text(&out), stderr);
        out.length = 0;
        nt_results_describe(&c->results, &out);
    }
    fputs(nt_buf_text(&out), stdout);
    nt_buf_free(&out);
}

static bool add_known(nt_tool *tool, const char *path, void *faults) {
    nt_buf text = {0};
    bool was_read = nt_read_file(path, &text, &tool->diags);
    nt_faults_add_known(faults, path, nt_buf_span(&text));
    nt_buf_free(&text);
    return was_read;
}

static nt_status choose_passes(nt_tool *tool, const flags *given, nt_fuzz_plan *plan) {
    nt_source table = nt_mesa_pass_table();
    nt_releases releases = tool->mesa ? nt_mesa_releases(tool->mesa) : NT_DEFAULT_RELEASES;
    if (given->table && nt_read_rule_file(given->table, &tool->arena, &tool->diags, &table))
        return NT_BAD_INPUT;
    if ((tool->mesa || given->table) &&
        nt_read_pass_table(&table, releases, &tool->arena, &tool->diags, &plan->passes))
        return NT_BAD_INPUT;
    if (!tool->mesa && !given->table && !tool->pipeline_text)
        nt_add_own_passes(&tool->arena, &plan->passes);
    if (tool->mesa) {
        plan->shaders.releases = releases;
        plan->drivers = nt_span_of(tool->mesa_options ? "" : "{radv|lavapipe|turnip|anv|panvk}");
    }
    nt_plan_start(plan, tool->pipeline, &tool->arena);
    return NT_OK;
}

static nt_status plan(nt_tool *tool, const flags *given, nt_campaign *c) {
    *c = (nt_campaign){
        .tool = tool,
        .folder = given->folder ?: "fuzz-findings",
        .plan = {.seed = (uint64_t)given->oracle.seed,
                 .shaders.size = (uint32_t)given->size,
                 .registry = &tool->registry,
                 .pipeline = tool->pipeline_text},
        .count = (uint64_t)(given->count
                                ?: given->seconds ? INT64_MAX
                                                  : DEFAULT_COUNT),
        .max_findings = (uint64_t)(given->max_findings ?: INT64_MAX),
        .num_shards = 1,
        .deadline = given->seconds ? nt_now() + (double)given->seconds : INFINITY,
        .reduce = given->reduce,
        .json = given->json,
        .mesa_fields = tool->mesa_fields,
        .progress = nt_progress_start(),
    };
    if (tool->operands.count)
        return nt_tool_error(tool, "unexpected argument '%s'", tool->operands.items[0]);
    if (given->size > NT_GENERATE_MAX_SIZE)
        return nt_tool_error(tool, "-size must be at most %d", NT_GENERATE_MAX_SIZE);
    if (given->shard && !read_shard(given->shard, c))
        return nt_tool_error(tool, "-shard must be K/N with K at most N, not '%s'", given->shard);
    if (!nt_read_aims(nt_span_of(given->aims ?: "-"), &c->plan.aims))
        return nt_tool_error(tool, "-aim takes some of %s, separated by commas", NT_AIM_NAMES);
    nt_material_flags material = given->material;
    nt_buf script = {0};
    if (tool->mesa && !material.rules && (!c->plan.aims || c->plan.aims & 1U << NT_AIM_RULES)) {
        nt_buf_printf(&script, "%s/src/compiler/nir/nir_opt_algebraic.py",
                      nt_mesa_source(tool->mesa));
        material.rules = nt_buf_text(&script);
        material.are_mesas_rules = true;
    }
    c->plan.shaders.material = nt_load_material(tool, &material);
    nt_buf_free(&script);
    if (!c->plan.shaders.material ||
        (given->known && !nt_visit_shader_files(tool, given->known, add_known, &c->results.faults)))
        return NT_BAD_INPUT;
    if (c->plan.aims & 1U << NT_AIM_CORPUS && !given->material.corpus)
        return nt_tool_error(tool, "-aim=corpus needs -corpus=DIR");
    return choose_passes(tool, given, &c->plan);
}

static nt_status fuzz(nt_tool *tool, const flags *given) {
    nt_campaign c;
    nt_script script;
    if (plan(tool, given, &c) || nt_oracle_start(tool, &given->oracle, &script, &c.box)) {
        nt_arena_free(&c.results.faults.arena);
        return NT_BAD_INPUT;
    }
    /* Hangs come in numbers, and the shaders are small. */
    if (!tool->timeout)
        c.box.seconds = (tool->mesa ? 0.25 : 1) + (double)given->size * 1e-3;
    nt_campaign_run(&c);
    if (nt_results_are_empty(&c.results))
        c.status = NT_INCONCLUSIVE;
    print_results(&c);
    nt_arena_free(&c.results.faults.arena);
    return c.status;
}

int main(int argc, char **argv) {
    flags given = {0};
    nt_tool tool;
    nt_tool_start(&tool, &command, &given, argc, argv);
    return nt_tool_finish(&tool, fuzz(&tool, &given));
}
