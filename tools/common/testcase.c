#include "tools/common/testcase.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/common/files.h"
#include "tools/common/flags.h"
#include "tools/common/script.h"
#include "utils/span.h"

/* lit runs a test in a folder of its own, so paths must be whole. */
static void add_flag(const nt_tool *tool, const nt_option *row, nt_buf *out) {
    const char *text;
    if (row->kind != NT_OPTION_TEXT && row->kind != NT_OPTION_LIST) {
        nt_buf_puts(out, " -");
        nt_option_print(row, tool, out);
    }
    for (uint32_t i = 0; (text = nt_option_text_at(row, tool, i)); i++) {
        char *whole = nt_option_names_file(row) ? realpath(text, NULL) : NULL;
        bool is_bare = text == tool->mesa_folder && !*text;
        nt_buf_printf(out, " -%.*s%s", NT_SPAN_ARGS(nt_option_name(row)), is_bare ? "" : "=");
        if (!is_bare)
            nt_shell_quote(out, whole ?: text);
        free(whole);
    }
}

/* All shared flags but those that pick the passes, the shader and the threads. */
static void add_shared_flags(const nt_tool *tool, nt_buf *out) {
    const void *left_out[] = {&tool->passes, &tool->shader, &tool->input, &tool->jobs};
    nt_flag_tables all = nt_flag_tables_of(tool->command);
    for (unsigned i = 1; i < all.count; i++) {
        nt_foreach_option(row, all.tables[i]) {
            bool wanted = !nt_option_is_default(row, tool);
            for (unsigned k = 0; k < NT_COUNT(left_out); k++)
                wanted &= (const char *)tool + row->offset != left_out[k];
            if (wanted)
                add_flag(tool, row, out);
        }
    }
}

/* Whether a step that `pipeline` names has a command, or a file with a relative path. */
static bool needs_folder(const nt_step *step, const char *pipeline) {
    for (; step; step = step->next) {
        nt_foreach_option(row, &step->pass->options) {
            const char *text = nt_option_text_at(row, step->options, 0);
            if (text && nt_option_names_file(row) && (*text != '/' || strchr(text, ' ')) &&
                (step->parent || strstr(pipeline, step->pass->name) ||
                 (step->pass->alias && strstr(pipeline, step->pass->alias))))
                return true;
        }
        if (needs_folder(step->body, pipeline))
            return true;
    }
    return false;
}

void nt_tool_run_line(const nt_tool *tool, nt_test_command command, nt_buf *out) {
    nt_buf flags = {0};
    add_shared_flags(tool, &flags);
    nt_buf_puts(&flags, command.flags ?: "");
    bool is_relative = command.script || needs_folder(tool->pipeline->first, command.pipeline);
    char *folder = is_relative ? getcwd(NULL, 0) : NULL;
    command.flags = nt_buf_text(&flags);
    command.folder = folder;
    if (tool->mesa_folder && !*tool->mesa_folder)
        nt_buf_puts(out, "// REQUIRES: mesa\n");
    nt_write_run_line(&command, out);
    free(folder);
    nt_buf_free(&flags);
}

void nt_test_heading(const nt_tool *tool, const char *pipeline, const nt_sandbox *box,
                     const nt_failure *failure, nt_buf *out) {
    const nt_oracle *oracle = &box->search.oracle;
    nt_buf flags = {0};
    if (failure->outcome == NT_OUTCOME_HANG && !tool->timeout)
        nt_buf_printf(&flags, " -timeout=%.0f", ceil(box->seconds));
    bool compares = failure->outcome == NT_OUTCOME_DIFFERS;
    nt_test_command command = {
        .pipeline = pipeline,
        .flags = nt_buf_text(&flags),
        .script = oracle->compare && compares ? ((const nt_script *)oracle->data)->command : NULL,
        .check = compares ? &oracle->options : NULL,
    };
    nt_tool_run_line(tool, command, out);
    nt_write_failure_comment(failure, out);
    nt_buf_free(&flags);
}

/* `test.nir` is also what people call their own. */
static bool is_users_test(const char *path) {
    nt_buf text = {0};
    nt_diags ignored = {0};
    bool is_theirs = nt_span_ends(nt_span_of(path), "/test.nir") && !nt_is_stream(path) &&
                     nt_read_file(path, &text, &ignored) && nt_is_users_test(nt_buf_span(&text));
    nt_diags_clear(&ignored);
    nt_buf_free(&text);
    return is_theirs;
}

void nt_clear_folder(nt_tool *tool, const char *folder) {
    const char *names = tool->has_cleared_folder ? NULL : tool->command->folder_files;
    tool->has_cleared_folder = true;
    nt_buf path = {0};
    for (int i = 0; names && nt_choice_word(names, i).text; i++) {
        path.length = 0;
        nt_buf_printf(&path, "%s/%.*s", folder, NT_SPAN_ARGS(nt_choice_word(names, i)));
        if (!is_users_test(nt_buf_text(&path)))
            unlink(nt_buf_text(&path));
    }
    nt_buf_free(&path);
}

bool nt_save_in(nt_tool *tool, const char *folder, const char *name, nt_span text, nt_buf *path) {
    size_t start = path->length;
    nt_buf_printf(path, "%s/%s", folder, name);
    const char *file = nt_buf_text(path) + start;
    nt_clear_folder(tool, folder);
    if (is_users_test(file)) {
        nt_error(&tool->diags, NT_NOWHERE, "file", "'%s' is a test of yours, and is kept", file);
        return false;
    }
    return nt_make_directory(folder, &tool->diags) && nt_write_file(file, text, &tool->diags);
}
