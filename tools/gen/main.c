/* nir-gen: prints a random shader. */
#include "printer/printer.h"
#include "tools/common/files.h"
#include "tools/common/material.h"

typedef struct flags {
    int64_t seed, size;
    int aim;
    nt_material_flags material;
    const char *output, *avoid, *release;
} flags;

static const nt_command command = {
    .name = "nir-gen",
    .summary = "Print a random, valid, terminating shader",
    .usage = "-seed=N [-size=N] [-aim=NAME] [-o FILE]",
    .description =
        "Prints a compute or fragment shader with nested control flow, phi cycles, values of all "
        "sizes, memory, variables and calls. It ends, and is free of undefined behaviour, on every "
        "input. With -aim it prints a smaller one, of the shapes that one family of passes looks "
        "for. Equal flags give equal text.",
    .examples = "Run a pass on a random shader\n"
                "nir-gen -seed=7 | opt-run -check -pass=licm\n"
                "Make a shader of a million instructions\n"
                "nir-gen -seed=1 -size=1000000 -o large.nir",
    .outputs = "o",
    .options = NT_OPTIONS(
        flags, NT_INT(flags, seed, "seed", 0, "Which shader"),
        NT_INT(flags, size, "size", -1,
               "About how many instructions: 200, or with 0 or -aim a number that suits the aim"),
        NT_CHOICE(flags, aim, "aim", NT_AIM_NAMES, NT_AIM_GENERAL, "What to make"),
        NT_TEXT(flags, avoid, "avoid", "TRAITS", "Leave these out, such as calls,copies"),
        NT_TEXT(flags, release, "release", "VERSION", "Make only what this Mesa can hold"),
        NT_MATERIAL_FLAGS(flags),
        NT_TEXT(flags, output, "o", "FILE", "Write here, not to standard output")),
};

static nt_status generate(nt_tool *tool, const flags *given) {
    if (tool->operands.count)
        return nt_tool_error(tool, "unexpected argument '%s'", tool->operands.items[0]);
    if (given->size < -1 || given->size > NT_GENERATE_MAX_SIZE)
        return nt_tool_error(tool, "-size must be at most %d", NT_GENERATE_MAX_SIZE);
    nt_gen_request request = {
        .seed = (uint64_t)given->seed,
        .size = given->size >= 0 ? (uint32_t)given->size
                : given->aim     ? 0
                                 : NT_GENERATE_DEFAULT_SIZE,
        .aim = given->aim,
        .material = nt_load_material(tool, &given->material),
    };
    if (!request.material)
        return NT_BAD_INPUT;
    if (given->aim == NT_AIM_CORPUS && !given->material.corpus)
        return nt_tool_error(tool, "-aim=corpus needs -corpus=DIR");
    if (!nt_traits_parse(nt_span_of(given->avoid ?: "-"), &request.avoid))
        return nt_tool_error(tool, "-avoid has an unknown trait: '%s'", given->avoid);
    if (given->release && !(request.releases = nt_read_releases(nt_span_of(given->release))))
        return nt_tool_error(tool, "-release takes a version of Mesa, not '%s'", given->release);
    nt_shader *shader = nt_generate_aimed(&request);
    nt_buf text = {0};
    nt_print_reproducer(shader, &text);
    bool written = nt_write_file(given->output, nt_buf_span(&text), &tool->diags);
    nt_buf_free(&text);
    nt_shader_free(shader);
    return written ? NT_OK : NT_BAD_INPUT;
}

int main(int argc, char **argv) {
    flags given = {0};
    nt_tool tool;
    nt_tool_start(&tool, &command, &given, argc, argv);
    return nt_tool_finish(&tool, generate(&tool, &given));
}
