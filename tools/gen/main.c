/* nir-gen: prints a random shader. */
#include "printer/printer.h"
#include "tools/common/files.h"
#include "triage/generate/generate.h"

typedef struct flags {
    int64_t seed, size;
    const char *output;
} flags;

static const nt_command command = {
    .name = "nir-gen",
    .summary = "Print a random, valid, terminating shader",
    .usage = "-seed=N [-size=N] [-o FILE]",
    .description =
        "Prints a compute or fragment shader with nested control flow, phi cycles, values of all "
        "sizes, memory, variables and calls. It ends, and is free of undefined behaviour, on every "
        "input. Equal seed and size give equal text.",
    .examples = "Run a pass on a random shader\n"
                "nir-gen -seed=7 | opt-run -check -pass=licm\n"
                "Make a shader of a million instructions\n"
                "nir-gen -seed=1 -size=1000000 -o large.nir",
    .outputs = "o",
    .options = NT_OPTIONS(
        flags, NT_INT(flags, seed, "seed", 0, "Which shader"),
        NT_INT(flags, size, "size", NT_GENERATE_DEFAULT_SIZE, "About how many instructions"),
        NT_TEXT(flags, output, "o", "FILE", "Write here, not to standard output")),
};

static nt_status generate(nt_tool *tool, const flags *given) {
    if (tool->operands.count)
        return nt_tool_error(tool, "unexpected argument '%s'", tool->operands.items[0]);
    if (given->size < 1 || given->size > NT_GENERATE_MAX_SIZE)
        return nt_tool_error(tool, "-size must be from 1 to %d", NT_GENERATE_MAX_SIZE);
    nt_shader *shader = nt_generate(given->seed, given->size);
    nt_buf text = {0};
    nt_print_reproducer(shader, &text);
    bool written = nt_write_file(given->output, nt_buf_span(&text), &tool->diags);
    nt_buf_free(&text);
    nt_shader_free(shader);
    return written ? NT_OK : NT_BAD_INPUT;
}

int main(int argc, char **argv) {
    flags given;
    nt_tool tool;
    nt_tool_start(&tool, &command, &given, argc, argv);
    return nt_tool_finish(&tool, generate(&tool, &given));
}
