/* Refuses a command line on which an output would replace an input or another output. Files are
 * compared by device and inode, so it does not matter how a path is spelt. The inputs are found in
 * the option tables, so a new flag that names a file is protected without a word here. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/common/files.h"
#include "tools/common/flags.h"
#include "utils/span.h"

typedef struct file {
    const char *path;
    struct stat info; /* of its folder, if it does not exist */
    const char *name; /* in that folder, or else empty */
    bool is_operand;
} file;

typedef struct files {
    nt_tool *tool;
    NT_VEC(file) list;
} files;

/* False if it is nothing that writing could destroy, as a pipe or /dev/null is. */
static bool identify(nt_tool *tool, const char *path, file *f) {
    *f = (file){.path = path, .name = ""};
    if (stat(path, &f->info) == 0)
        return S_ISREG(f->info.st_mode);
    const char *slash = strrchr(path, '/');
    f->name = slash ? slash + 1 : path;
    return stat(slash ? nt_arena_text(&tool->arena, nt_span_between(path, f->name)) : ".",
                &f->info) == 0;
}

static void add_input(files *all, nt_span path, bool is_operand) {
    file f;
    const char *name = nt_arena_text(&all->tool->arena, path);
    if (identify(all->tool, strcmp(name, "-") == 0 ? "/dev/stdin" : name, &f) && !*f.name) {
        f.is_operand = is_operand;
        nt_push(&all->tool->arena, &all->list, f);
    }
}

static bool is_among(const char *words, nt_span word) {
    for (int i = 0; words && nt_choice_word(words, i).text; i++) {
        if (nt_spans_equal(nt_choice_word(words, i), word))
            return true;
    }
    return false;
}

static void add_options(files *all, const nt_options *options, const void *values,
                        const char *outputs) {
    nt_foreach_option(row, options) {
        if (!nt_option_names_file(row) || is_among(outputs, nt_option_name(row)))
            continue;
        const char *text;
        for (uint32_t i = 0; (text = nt_option_text_at(row, values, i)); i++) {
            /* A command is a file, or starts with one. */
            nt_span rest = nt_span_of(text);
            add_input(all, rest, false);
            add_input(all, nt_span_cut(&rest, ' '), false);
        }
    }
}

static void add_steps(files *all, const nt_step *step) {
    for (; step; step = step->next) {
        add_options(all, &step->pass->options, step->options, NULL);
        add_steps(all, step->body);
    }
}

/* Whether the file is plain text that holds shaders and no log, so that shaders may replace it. */
static bool holds_only_shaders(nt_tool *tool, const char *path) {
    nt_diags ignored = {0};
    nt_input *input = nt_input_open(path, &ignored);
    nt_reader *reader =
        input ? nt_reader_new(path, nt_input_read, input, &tool->parse, &ignored) : NULL;
    bool plain = reader;
    for (nt_chunk chunk; plain && nt_reader_next(reader, &chunk); nt_buf_free(&chunk.text))
        plain = !chunk.in_log && !nt_input_is_compressed(input);
    nt_reader_free(reader);
    nt_input_close(input);
    nt_diags_clear(&ignored);
    return plain;
}

static nt_status add_output(files *all, const char *path, bool in_place) {
    nt_tool *tool = all->tool;
    file f;
    if (nt_is_stream(path) || !identify(tool, path, &f))
        return NT_OK;
    nt_foreach_item(other, &all->list) {
        if (!nt_is_same_file(&f.info, &other->info) || strcmp(f.name, other->name) != 0)
            continue;
        if (!(in_place && other->is_operand && holds_only_shaders(tool, path)))
            return nt_tool_error(tool,
                                 "writing '%s' would replace '%s', which this command also %s",
                                 path, other->path, *f.name ? "writes" : "uses");
    }
    nt_push(&tool->arena, &all->list, f);
    return NT_OK;
}

static nt_status add_folder(files *all, const char *folder, const char *names) {
    nt_status status = NT_OK;
    nt_buf path = {0};
    for (int i = 0; status == NT_OK && names && nt_choice_word(names, i).text; i++) {
        path.length = 0;
        nt_buf_printf(&path, "%s/%.*s", folder, NT_SPAN_ARGS(nt_choice_word(names, i)));
        status = add_output(all, nt_arena_text(&all->tool->arena, nt_buf_span(&path)), false);
    }
    nt_buf_free(&path);
    return status;
}

static void add_inputs(files *all, const void *flags) {
    nt_tool *tool = all->tool;
    nt_foreach_item(path, &tool->operands)
        add_input(all, nt_span_of(*path), true);
    if (!tool->operands.count && tool->command->takes & NT_TAKES_NIR)
        add_input(all, nt_span_of("-"), true);
    nt_flag_tables tables = nt_flag_tables_of(tool->command);
    for (unsigned i = 0; i < tables.count; i++)
        add_options(all, tables.tables[i], i ? tool : flags, tool->command->outputs);
    add_steps(all, tool->pipeline ? tool->pipeline->first : NULL);
}

nt_status nt_refuse_clashes(nt_tool *tool, const void *flags) {
    const nt_command *command = tool->command;
    files all = {tool};
    nt_status status = NT_OK;
    nt_foreach_option(row, &command->options) {
        const char *path = is_among(command->outputs, nt_option_name(row))
                               ? nt_option_text_at(row, flags, 0)
                               : NULL;
        if (!path || status != NT_OK)
            continue;
        if (!all.list.count)
            add_inputs(&all, flags);
        bool is_main = nt_span_is(nt_option_name(row), "o");
        bool in_place = is_main && command->rewrites_input && command->rewrites_input(flags) &&
                        tool->operands.count <= 1 && !tool->shader;
        status = add_output(&all, path, in_place);
        if (status == NT_OK && is_main)
            status = add_folder(&all, path, command->folder_files);
    }
    return status;
}
