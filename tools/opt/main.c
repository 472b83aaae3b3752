/* opt-run's command line. */
#include <stdio.h>

#include "parser/directives.h"
#include "parser/format.h"
#include "tools/common/flags.h"
#include "tools/opt/opt.h"

#define FLAG(field, name, help) NT_FLAG(nt_opt_flags, field, name, false, help)

enum { LIST_NO, LIST_TEXT, LIST_MARKDOWN };

static bool prints_shaders(const void *given) {
    const nt_opt_flags *flags = given;
    return !flags->disable_output && !flags->dot_cfg && !flags->dot_dom && !flags->emits_gtest;
}

static const nt_command command = {
    .name = "opt-run",
    .summary = "Verify NIR text, run passes on it and print it",
    .usage = "[-pass=PIPELINE]... [FLAG]... [FILE]...",
    .description =
        "Parses each shader, verifies it, runs each pass, verifies after each, and prints the "
        "result. With no pass it only verifies the shader and prints it as Mesa would, without its "
        "comments.\n\n"
        "A file may be a dump from Mesa, a hand-written test, or a driver's log with any number "
        "of shaders in it, and may be compressed with gzip, xz or zstd. With no file, or with -, "
        "it reads standard input.",
    .examples = "Take a shader out of SSA:\n"
                "opt-run -pass=from-ssa shader.nir\n"
                "See what each pass changes, and check that it keeps the shader's behaviour:\n"
                "opt-run -pass='licm<speculate=safe>,opt-loop' -print-changed=diff -check a.nir\n"
                "Cut the third shader out of a log:\n"
                "opt-run -shader=3 driver.log.xz -o third.nir\n"
                "Ask why nothing was hoisted:\n"
                "opt-run -pass=licm -pass-remarks-missed=licm -disable-output shader.nir",
    .outputs = "o|reproducer",
    .rewrites_input = prints_shaders,
    .takes = NT_TAKES_NIR | NT_TAKES_PASSES | NT_TAKES_PROOFS | NT_TAKES_JOBS,
    .options = NT_OPTIONS(
        nt_opt_flags,
        NT_TEXT(nt_opt_flags, output, "o", "FILE", "Write the result here, whole or not at all"),
        FLAG(disable_output, "disable-output", "Do not print the result"),
        FLAG(text, "S", "Does nothing: the output is always text"),
        FLAG(format, "format", "Only lay one file out, keeping its comments and its short form"),
        FLAG(lint_checks, "lint-checks", "Only look for misspelt FileCheck directives in one test"),
        FLAG(renumber, "renumber", "Number the values of the result from 0"),
        NT_CHOICE(nt_opt_flags, emits_gtest, "emit", "nir|gtest", 0,
                  "Print the result, or with -mesa the input and the passes as a test for Mesa"),
        FLAG(dot_cfg, "dot-cfg", "Print the result's control-flow graph, for Graphviz"),
        FLAG(dot_dom, "dot-dom", "Print the result's dominator tree, for Graphviz"),
        NT_FLAG(nt_opt_flags, verify_each, "verify-each", true,
                "Verify after each pass; with -no-verify-each, only after the last"),
        FLAG(disable_verify, "disable-verify", "Verify nothing, not even the input"),
        FLAG(verify_roundtrip, "verify-roundtrip",
             "Check that the IR, printed and read again, prints the same"),
        FLAG(split, "split-input-file", "Take each part between `// -----` lines on its own"),
        FLAG(verify_diagnostics, "verify-diagnostics",
             "Succeed if the diagnostics are those of the `// expected-error {{text}}` comments"),
        FLAG(expect_progress, "expect-progress", "Fail on a shader that no pass changes"),
        FLAG(expect_no_progress, "expect-no-progress", "Fail if a pass changes anything"),
        FLAG(check, "check", "Run the shader before and after each pass, and compare"),
        FLAG(check_divergence, "check-divergence", "Run the shader, and test its `con` marks"),
        NT_INT(nt_opt_flags, trials, "trials", 0,
               "The runs of each check; 0 lets the checker choose"),
        NT_INT(nt_opt_flags, seed, "seed", 0, "The seed of the checks' inputs"),
        FLAG(json, "json", "Print each check's result as a line of JSON, and no IR unless to -o"),
        NT_TEXT(nt_opt_flags, reproducer, "reproducer", "FILE",
                "If a pass breaks a shader, write its input here as a test"),
        NT_LIST(nt_opt_flags, print_before, "print-before", "PASSES", "Dump the IR before these"),
        NT_LIST(nt_opt_flags, print_after, "print-after", "PASSES", "Dump the IR after these"),
        FLAG(print_before_all, "print-before-all", "Dump the IR before each pass"),
        FLAG(print_after_all, "print-after-all", "Dump the IR at the start and after each pass"),
        NT_CHOICE(nt_opt_flags, print_changed, "print-changed", "no|yes|diff", CHANGED_NO,
                  "Dump the IR, or its difference, after each pass that changes it"),
        NT_CHOICE(nt_opt_flags, print_passes, "print-passes", "no|yes|markdown", LIST_NO,
                  "List the passes and their options, and stop"),
        FLAG(print_pipeline, "print-pipeline-passes", "Spell the pipeline out in full, and stop"),
        FLAG(stats, "stats", "Count the changes of each pass, by kind"),
        NT_TEXT(nt_opt_flags, remarks[0], "pass-remarks", "REGEX",
                "Report each change made by the passes whose names match"),
        NT_TEXT(nt_opt_flags, remarks[1], "pass-remarks-missed", "REGEX",
                "Report what those passes left alone, and why"),
        FLAG(time_passes, "time-passes", "Report CPU time, as `time NAME NANOSECONDS` lines"),
        NT_INT(nt_opt_flags, repeat, "repeat", 1, "Time the least of this many runs"),
        NT_INT(nt_opt_flags, pass_limit, "opt-bisect-limit", NOT_GIVEN,
               "List the pass runs, and make only the first N on each shader; -1 for all"),
        NT_INT(nt_opt_flags, rewrite_limit, "rewrite-limit", NOT_GIVEN,
               "Make only the first N single changes to each shader; -1 lists them"),
        NT_LIST(nt_opt_flags, disable, "opt-disable", "PASSES", "Leave these passes out")),
};

static bool find_passes(nt_tool *tool, const nt_texts *lists, pass_set *set) {
    nt_foreach_item(list, lists) {
        for (nt_span rest = nt_span_of(*list); rest.length;) {
            nt_span name = nt_span_cut(&rest, ',');
            const nt_pass *pass = nt_registry_find(&tool->registry, name);
            if (!pass) {
                nt_tool_error(tool, "unknown pass '%.*s'; -print-passes lists them",
                              NT_SPAN_ARGS(name));
                return false;
            }
            nt_push(&tool->arena, set, pass);
        }
    }
    return true;
}

static bool compile_filter(nt_tool *tool, const char *pattern, regex_t **filter) {
    if (!pattern)
        return true;
    regex_t *compiled = nt_new(&tool->arena, regex_t);
    int error = regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB);
    if (error) {
        char why[100];
        regerror(error, compiled, why, sizeof why);
        nt_tool_error(tool, "'%s' is not a regular expression: %s", pattern, why);
        return false;
    }
    *filter = compiled;
    return true;
}

static bool is_limit(int64_t number) {
    return number == NOT_GIVEN || number >= LIST_ALL;
}

static const char *fault_in(const nt_opt_flags *flags) {
    if (!is_limit(flags->pass_limit) || !is_limit(flags->rewrite_limit))
        return "a limit is -1, or a whole number from 0 up";
    if (flags->repeat < 1)
        return "-repeat needs a whole number from 1 up";
    if (flags->trials > UINT32_MAX)
        return "-trials needs a number below 2^32";
    if (flags->expect_progress && flags->expect_no_progress)
        return "-expect-progress and -expect-no-progress exclude each other";
    if ((flags->check || flags->check_divergence) && (flags->disable_verify || !flags->verify_each))
        return "only verified IR can be run: a check needs -verify-each";
    if (flags->json && !flags->check && !flags->check_divergence)
        return "-json needs -check or -check-divergence";
    return NULL;
}

static bool settle(nt_tool *tool, nt_opt_settings *s) {
    s->pipeline = tool->pipeline;
    s->prover = tool->prover.is_demanded ? &tool->prover : NULL;
    s->mesa = tool->mesa;
    s->colour = tool->colour_errors;
    s->flags.check |= tool->prover.is_demanded;
    const char *fault =
        s->flags.emits_gtest && !tool->mesa ? "-emit=gtest needs -mesa" : fault_in(&s->flags);
    if (fault)
        nt_tool_error(tool, "%s", fault);
    s->flags.disable_output |= s->flags.json && !s->flags.output;
    s->clock_cost = s->flags.time_passes ? nt_opt_cost_of_clock() : 0;
    return !fault && find_passes(tool, &s->flags.print_before, &s->print_before) &&
           find_passes(tool, &s->flags.print_after, &s->print_after) &&
           find_passes(tool, &s->flags.disable, &s->disabled) &&
           compile_filter(tool, s->flags.remarks[0], &s->remarks[0]) &&
           compile_filter(tool, s->flags.remarks[1], &s->remarks[1]);
}

static nt_status list_passes(nt_tool *tool, const nt_opt_settings *s) {
    nt_buf text = {0};
    if (s->flags.print_passes) {
        nt_describe_passes(&tool->registry, s->flags.print_passes == LIST_MARKDOWN, &text);
    } else {
        nt_pipeline_print(tool->pipeline, &text);
        nt_buf_putc(&text, '\n');
    }
    fputs(nt_buf_text(&text), stdout);
    nt_buf_free(&text);
    return NT_OK;
}

/* -format and -lint-checks work on the text of one file. */
static nt_status work_on_text(nt_tool *tool, const nt_opt_settings *s) {
    if (tool->operands.count > 1 || tool->pipeline->first || tool->shader)
        return nt_tool_error(tool, "-format and -lint-checks take one whole file, and no pass");
    const char *path = tool->operands.count ? tool->operands.items[0] : "-";
    nt_buf text = {0}, laid_out = {0};
    if (nt_read_file(path, &text, &tool->diags)) {
        nt_source source = {
            .name = nt_input_name(path), .text = nt_buf_span(&text), .first_line = 1};
        if (s->flags.lint_checks)
            nt_check_test_directives(&source, &tool->diags);
        if (s->flags.format && nt_format_text(&source, &tool->parse, &laid_out, &tool->diags))
            nt_write_file(s->flags.output, nt_buf_span(&laid_out), &tool->diags);
    }
    nt_buf_free(&text);
    nt_buf_free(&laid_out);
    return tool->diags.errors ? NT_BAD_INPUT : NT_OK;
}

static nt_status work(nt_tool *tool, const nt_opt_settings *settings) {
    if (settings->flags.format || settings->flags.lint_checks)
        return work_on_text(tool, settings);
    if (settings->flags.print_passes || settings->flags.print_pipeline)
        return list_passes(tool, settings);
    opt_results results;
    if (!open_results(&results, settings))
        return NT_BAD_INPUT;
    run_inputs(&results);
    return close_results(&results);
}

int main(int argc, char **argv) {
    nt_tool tool;
    nt_opt_settings settings = {
        .around_pass = guard_pass, .write_run_line = write_run_line, .owner = &tool};
    nt_tool_start(&tool, &command, &settings.flags, argc, argv);
    nt_status status = settle(&tool, &settings) ? work(&tool, &settings) : NT_BAD_INPUT;
    for (unsigned i = 0; i < NT_COUNT(settings.remarks); i++) {
        if (settings.remarks[i])
            regfree(settings.remarks[i]);
    }
    return nt_tool_finish(&tool, status);
}
