/* rules/expand_script.py does the running of scripts. */
#include "tools/common/rules.h"

#include "rules/rules.h"
#include "tools/common/files.h"
#include "tools/common/process.h"
#include "utils/span.h"

enum { SCRIPT_SECONDS = 300 };

extern const char nt_expand_script[];

/* Stops one block past the limit, which is enough for the parser to refuse the file. */
static void read_text(nt_tool *tool, const char *path, nt_buf *text) {
    enum { BLOCK = 1 << 16 };
    nt_input *input = nt_input_open(path, &tool->diags);
    for (ptrdiff_t got = 1; input && got > 0 && text->length <= NT_RULE_MAX_FILE_SIZE;) {
        got = nt_input_read(input, nt_buf_reserve(text, BLOCK), BLOCK);
        text->length += (size_t)NT_MAX(got, 0);
    }
    if (input)
        nt_input_close(input);
}

static void expand(nt_tool *tool, const char *path, const char *current, const char *release,
                   nt_buf *text) {
    nt_buf rules = {0}, errors = {0};
    nt_process_io io = {
        .input = nt_buf_span(text), .output = &rules, .errors = &errors, .seconds = SCRIPT_SECONDS};
    const char *argv[] = {
        "python3", "-I", "-B", "-c", nt_expand_script, path, current, release ? release : "", NULL};
    nt_process_result ending = nt_process_program(argv, &io);
    if (ending.ending != NT_EXITED || ending.code) {
        if (ending.ending != NT_EXITED || !errors.length) {
            nt_buf_puts(&errors, "python3 ");
            nt_describe_ending(ending, &errors);
        }
        errors.length -= errors.data[errors.length - 1] == '\n';
        nt_error(&tool->diags, NT_NOWHERE, "rule-script", "cannot run '%s': %s", path,
                 nt_buf_text(&errors));
        rules.length = 0;
    }
    nt_buf_free(text);
    nt_buf_free(&errors);
    *text = rules;
}

/* Only a name can make us execute a file. A `.py` that holds nothing but tuples is a rule file. */
nt_source nt_read_older_rules(nt_tool *tool, const char *path, const char *current,
                              const char *release) {
    nt_buf text = {0};
    read_text(tool, path, &text);
    bool is_python =
        nt_span_ends(nt_span_of(path), ".py") || nt_span_ends(nt_span_of(current), ".py");
    if (is_python && nt_span_find(nt_buf_span(&text), "import ") &&
        nt_span_find(nt_buf_span(&text), "nir_algebraic"))
        expand(tool, path, current, release, &text);
    nt_source file = {.name = nt_input_name(path),
                      .text = {nt_arena_text(&tool->arena, nt_buf_span(&text)), text.length},
                      .first_line = 1};
    nt_buf_free(&text);
    return file;
}

nt_source nt_read_rules(nt_tool *tool, const char *path, const char *release) {
    return nt_read_older_rules(tool, path, path, release);
}
