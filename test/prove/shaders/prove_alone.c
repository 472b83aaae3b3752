/* prove-alone BEFORE AFTER: the prover without the checker, which would hide a false proof by
 * finding the difference first. The status is 0 for a proof, and else 4. */
#include <stdio.h>

#include "prove/shader/shader.h"
#include "tools/common/files.h"
#include "tools/common/solver.h"

static const nt_command command = {.name = "prove-alone", .takes = NT_TAKES_NIR};

int main(int argc, char **argv) {
    nt_tool tool;
    nt_tool_start(&tool, &command, NULL, argc, argv);
    /* A false proof comes of a wrong formula, and is then easy. A hard question only costs time. */
    nt_smt_solver solver = {.effort = NT_SMT_EFFORT_PER_SECOND / 16, .seconds = 60};
    nt_proof_request request = {.solver = &solver};
    nt_buf why = {0};
    nt_status status = NT_BAD_INPUT;
    if (tool.operands.count == 2 && nt_open_solver(&solver, "z3", &why) &&
        (request.before = nt_load_shader(&tool, tool.operands.items[0])) &&
        (request.after = nt_load_shader(&tool, tool.operands.items[1])))
        status = nt_prove_shaders(&request, &why) == NT_PROOF_FOUND ? NT_OK : NT_INCONCLUSIVE;
    puts(status == NT_OK ? "proved" : nt_buf_text(&why));
    nt_shader_free(request.before);
    nt_shader_free(request.after);
    nt_close_solver(&solver);
    nt_buf_free(&why);
    return nt_tool_finish(&tool, status);
}
