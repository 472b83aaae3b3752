/* nir-reduce BEFORE AFTER. */
#include "tools/reduce/pair.h"

#include <inttypes.h>
#include <stdio.h>

#include "parser/fragment.h"
#include "tools/common/cleanup.h"
#include "tools/common/files.h"
#include "tools/common/testcase.h"
#include "triage/reduce/pair.h"
#include "triage/reduce/reduce.h"

static nt_status reduce(nt_tool *tool, nt_shader *before, nt_shader *after, const char *folder,
                        uint64_t seed) {
    nt_pair_options options = {
        .check = {.seed = seed}, .guess_origin = true, .interrupted = nt_interrupted};
    nt_reduced_pair pair;
    nt_survive_interrupt();
    nt_verdict verdict = nt_reduce_pair(before, after, &options, &pair);
    if (verdict != NT_VERDICT_DIFFERS)
        return nt_tool_error(tool, "the two are not interesting: nir-check says '%s'",
                             nt_verdict_name(verdict));
    nt_buf paths = {0};
    bool saved =
        nt_save_in(tool, folder, "before.nir", nt_buf_span(&pair.texts[NT_BEFORE]), &paths) &&
        nt_save_in(tool, folder, "after.nir", nt_buf_span(&pair.texts[NT_AFTER]), &paths) &&
        nt_save_in(tool, folder, "input.test", nt_buf_span(&pair.input), &paths);
    if (saved)
        fprintf(stderr,
                "nir-reduce: %sfrom %" PRIu32 " and %" PRIu32 " to %" PRIu32 " and %" PRIu32
                " instructions; %" PRIu64 " tried\n",
                nt_interrupted() ? "interrupted; " : "", nt_count_instrs(before),
                nt_count_instrs(after), pair.num_instrs[NT_BEFORE], pair.num_instrs[NT_AFTER],
                pair.num_tried);
    nt_buf_free(&paths);
    nt_reduced_pair_free(&pair);
    return !saved ? NT_BAD_INPUT : nt_interrupted() ? NT_INCONCLUSIVE : NT_OK;
}

nt_status nt_reduce_files(nt_tool *tool, const char *folder, uint64_t seed) {
    if (!folder)
        return nt_tool_error(tool, "two shaders need a folder for the result: -o DIR");
    nt_shader *before = nt_load_shader(tool, tool->operands.items[NT_BEFORE]);
    nt_shader *after = before ? nt_load_shader(tool, tool->operands.items[NT_AFTER]) : NULL;
    bool loaded = after && nt_pair_fragments(before, after, &tool->diags);
    nt_tool_report(tool);
    nt_status status = loaded ? reduce(tool, before, after, folder, seed) : NT_BAD_INPUT;
    nt_shader_free(before);
    nt_shader_free(after);
    return status;
}
