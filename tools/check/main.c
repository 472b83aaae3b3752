/* nir-check's command line. */
#include "check/check.h"

#include "parser/fragment.h"
#include "tools/common/files.h"
#include "tools/common/solver.h"

typedef struct {
    int64_t seed, trials;
    const char *script;
    bool driver, json;
} flags;

static const nt_command command = {
    .name = "nir-check",
    .summary = "Tell whether two shaders do the same",
    .usage = "[FLAG]... BEFORE AFTER",
    .description =
        "Runs both on a few hundred generated inputs and compares outputs, memory, discards and "
        "side effects. AFTER may round inexact floats in another way and may be more defined than "
        "BEFORE, but not less. For a difference it prints the smallest input that it found, as a "
        "script for nir-run. If it finds none and z3 is installed, it asks that for a proof, or "
        "for a rare input.\n\n"
        "The last line is `same` (status 0), `differs` (3) or `inconclusive: WHY` (4).",
    .examples = "Did the pass keep the shader's meaning?\n"
                "nir-check before.nir after.nir\n"
                "Keep the input that shows the difference\n"
                "nir-check before.nir after.nir -o input.test",
    .outputs = "o",
    .takes = NT_TAKES_NIR | NT_TAKES_PROOFS,
    .options = NT_OPTIONS(
        flags, NT_INT(flags, seed, "seed", 0, "Picks other inputs"),
        NT_INT(flags, trials, "trials", 0,
               "How many runs to try; 0 leaves it to the shader's cost"),
        NT_FLAG(flags, driver, "driver", false,
                "The dumps are a driver's, which may have linked stages or fixed system values"),
        NT_TEXT(flags, script, "o", "FILE", "Write the script of a difference here too"),
        NT_FLAG(flags, json, "json", false, "Print the result as one JSON object")),
};

static nt_status compare(nt_tool *tool, const flags *f, nt_shader *before, nt_shader *after) {
    nt_check_options options = {(uint64_t)f->seed, (uint32_t)NT_MIN(f->trials, UINT32_MAX),
                                .from_driver = f->driver};
    bool only_tests = tool->solver && !tool->prover.solver.program && !tool->prover.is_demanded;
    nt_check_result result;
    nt_verdict verdict =
        nt_check_and_prove(before, after, &options, only_tests ? NULL : &tool->prover, &result);
    if (f->script && verdict == NT_VERDICT_DIFFERS)
        nt_write_file(f->script, nt_span_of(result.script), &tool->diags);
    nt_buf out = {0};
    if (f->json) {
        nt_check_json(&result, NULL, &out);
        out.length--; /* opens the object again */
        nt_tool_json_status(tool, (nt_status)verdict, &out);
        nt_buf_puts(&out, "}\n");
    } else {
        nt_check_describe(&result, &out);
        nt_buf_puts(&out, nt_verdict_name(verdict));
        if (verdict == NT_VERDICT_INCONCLUSIVE)
            nt_buf_printf(&out, ": %s", result.reason);
        nt_buf_putc(&out, '\n');
    }
    nt_tool_report(tool);
    nt_write_file(NULL, nt_buf_span(&out), &tool->diags);
    nt_buf_free(&out);
    nt_check_result_free(&result);
    return (nt_status)verdict;
}

static nt_status work(nt_tool *tool, const flags *f) {
    if (tool->operands.count != 2)
        return nt_tool_error(tool, "give two shaders, the one before and the one after; see -help");
    nt_shader *before = nt_load_shader(tool, tool->operands.items[0]);
    if (!before)
        return NT_BAD_INPUT;
    nt_shader *after = nt_load_shader(tool, tool->operands.items[1]);
    /* Two dumps that one Mesa can have printed are taken to be of one. */
    if (after && before->releases & after->releases & NT_ALL_RELEASES &&
        !nt_is_hand_written(before) && !nt_is_hand_written(after)) {
        nt_set_releases(before, nt_narrow_releases(before->releases, after->releases));
        nt_set_releases(after, before->releases);
    }
    nt_status status = NT_BAD_INPUT;
    if (after && nt_pair_fragments(before, after, &tool->diags) && nt_start_prover(tool) == NT_OK)
        status = compare(tool, f, before, after);
    nt_shader_free(after);
    nt_shader_free(before);
    return status;
}

int main(int argc, char **argv) {
    flags f = {0};
    nt_tool tool;
    nt_tool_start(&tool, &command, &f, argc, argv);
    return nt_tool_finish(&tool, work(&tool, &f));
}
