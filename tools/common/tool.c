/* The start and the end of every command. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/api.h"
#include "exec/models/models.h"
#include "tools/common/files.h"
#include "tools/common/flags.h"
#include "tools/common/mesa.h"
#include "tools/common/process.h"
#include "tools/common/solver.h"
#include "utils/json.h"
#include "utils/span.h"

bool nt_use_colour(int fd) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0) && isatty(fd);
}

void nt_render_diag(const nt_tool *tool, const nt_diag *diag, nt_buf *out) {
    if (!diag->file)
        nt_buf_printf(out, "%s: ", tool->command->name);
    nt_diag_render(diag, tool->colour_errors, out);
}

void nt_render_dropped(const nt_tool *tool, const nt_diags *diags, nt_buf *out) {
    if (diags->errors > NT_MAX_ERRORS)
        nt_buf_printf(out, "%s: %u more errors are not shown\n", tool->command->name,
                      diags->errors - NT_MAX_ERRORS);
}

void nt_render_diags(const nt_tool *tool, nt_diags *diags, nt_buf *out) {
    nt_foreach_item(diag, &diags->list)
        nt_render_diag(tool, diag, out);
    nt_render_dropped(tool, diags, out);
    nt_diags_clear(diags);
}

void nt_tool_note_error(nt_tool *tool, const nt_diag *diag) {
    tool->lost_output |= nt_is_lost_output(diag);
    if (diag->severity != NT_ERROR || tool->first_error)
        return;
    nt_buf text = {0};
    nt_buf_printf(&text, "%s%s%s", diag->file ?: "", diag->file ? ": " : "", diag->message);
    tool->first_error = nt_arena_text(&tool->arena, nt_buf_span(&text));
    nt_buf_free(&text);
}

static void report(nt_tool *tool, nt_diags *diags) {
    nt_foreach_item(diag, &diags->list)
        nt_tool_note_error(tool, diag);
    nt_buf text = {0};
    nt_render_diags(tool, diags, &text);
    if (text.length)
        fwrite(text.data, 1, text.length, stderr);
    nt_buf_free(&text);
}

void nt_tool_report(nt_tool *tool) {
    report(tool, &tool->diags);
}

bool nt_tool_warned_before(nt_tool *tool, const nt_diag *diag) {
    if (diag->severity != NT_WARNING)
        return false;
    uint64_t hash = nt_hash_combine(nt_hash_bytes(diag->code, strlen(diag->code)),
                                    nt_hash_bytes(diag->message, strlen(diag->message)));
    void **seen = nt_map_slot(&tool->arena, &tool->warned, hash);
    bool repeated = *seen;
    *seen = tool;
    return repeated;
}

void nt_tool_report_new(nt_tool *tool, nt_diags *diags) {
    uint32_t kept = 0;
    bool repeated = false;
    nt_foreach_item(diag, &diags->list) {
        if (diag->severity != NT_NOTE)
            repeated = nt_tool_warned_before(tool, diag);
        if (!repeated)
            diags->list.items[kept++] = *diag;
    }
    diags->list.count = kept;
    report(tool, diags);
}

nt_status nt_tool_error(nt_tool *tool, const char *format, ...) {
    va_list args;
    va_start(args, format);
    nt_vreport(&tool->diags, NT_ERROR, NT_NOWHERE, NULL, format, args);
    va_end(args);
    nt_tool_report(tool);
    return NT_BAD_INPUT;
}

nt_status nt_load_op_table(nt_tool *tool, const char *path) {
    nt_buf text = {0};
    nt_status status = NT_BAD_INPUT;
    if (nt_read_file(path, &text, &tool->diags)) {
        nt_source table = {nt_input_name(path), nt_buf_span(&text), 1};
        status =
            nt_span_ends(nt_span_of(path), ".nir")
                ? nt_add_models(&tool->extra_ops, &table, &tool->diags)
                : nt_extra_ops_load(&tool->extra_ops, &table, tool->parse.strict, &tool->diags);
    }
    nt_buf_free(&text);
    tool->parse.extra_ops = &tool->extra_ops;
    return status;
}

static nt_status read_pipeline(nt_tool *tool) {
    nt_buf text = {0};
    nt_foreach_item(part, &tool->passes)
        nt_buf_printf(&text, "%s%s", text.length && **part ? "," : "", *part);
    if (tool->passes.count)
        tool->pipeline_text = nt_arena_text(&tool->arena, nt_buf_span(&text));
    tool->pipeline = nt_pipeline_parse(&tool->registry, nt_buf_text(&text), &tool->diags);
    nt_buf_free(&text);
    bool is_good = tool->pipeline && nt_mesa_check_pipeline(tool->pipeline, &tool->diags);
    return is_good ? NT_OK : NT_BAD_INPUT;
}

static nt_status load(nt_tool *tool) {
    tool->parse.input = (nt_input_kind)tool->input;
    if (tool->release && !(tool->parse.releases = nt_read_releases(nt_span_of(tool->release))))
        return nt_tool_error(tool, "-release takes a version of Mesa, such as 25.2, not '%s'",
                             tool->release);
    nt_foreach_item(path, &tool->op_tables) {
        if (nt_load_op_table(tool, *path) != NT_OK)
            return NT_BAD_INPUT;
    }
    if (!(tool->command->takes & NT_TAKES_PASSES))
        return NT_OK;
    nt_registry_add(&tool->registry, nt_exec_pass(tool), &tool->diags);
    nt_foreach_item(path, &tool->plugins) {
        if (nt_load_plugin(tool, *path) != NT_OK)
            return NT_BAD_INPUT;
    }
    return nt_load_mesa(tool) == NT_OK ? read_pipeline(tool) : NT_BAD_INPUT;
}

static void introduce(nt_tool *tool) {
    nt_buf text = {0};
    if (tool->help)
        nt_write_help(tool, (nt_help)tool->help, &text);
    else
        nt_buf_printf(&text, "%s (nirtext) %s\n", tool->command->name, nt_version());
    fputs(nt_buf_text(&text), stdout);
    nt_buf_free(&text);
}

void nt_tool_start(nt_tool *tool, const nt_command *command, void *flags, int argc, char **argv) {
    *tool = (nt_tool){command, .colour_errors = nt_use_colour(STDERR_FILENO)};
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    nt_status status = nt_parse_flags(tool, flags, argc, argv);
    bool negated;
    const nt_option *json = nt_options_find(&command->options, nt_span_of("json"), &negated);
    tool->wants_json = json && !nt_option_is_default(json, flags);
    nt_memory_limit_mib = tool->memory_limit ?: NT_DEFAULT_MEMORY_MIB;
    if (status != NT_OK || load(tool) != NT_OK || nt_refuse_clashes(tool, flags) != NT_OK ||
        (tool->prover.is_demanded && nt_start_prover(tool) != NT_OK))
        exit(nt_tool_finish(tool, NT_BAD_INPUT));
    if (tool->help || tool->version) {
        introduce(tool);
        exit(nt_tool_finish(tool, NT_OK));
    }
    nt_tool_report(tool);
}

static void add_status(nt_status status, const char *error, nt_buf *out) {
    nt_json_int(out, "status", status);
    if (error)
        nt_json_text(out, "error", error);
}

void nt_tool_json_status(nt_tool *tool, nt_status status, nt_buf *out) {
    nt_tool_report(tool);
    tool->json_has_status = true;
    add_status(tool->lost_output ? NT_BAD_INPUT : status, tool->first_error, out);
}

void nt_tool_json_error(const nt_tool *tool, nt_status status, const char *error, nt_buf *out) {
    if (!tool->wants_json)
        return;
    nt_json_begin_object(out, NULL);
    add_status(status, error, out);
    nt_json_end_object(out);
    nt_buf_putc(out, '\n');
}

/* A reader that has had enough, as `head` has, is not worth a message, or a verdict's status. */
static nt_status flush_output(nt_tool *tool, nt_status status) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    struct pollfd reader = {STDOUT_FILENO};
    if (poll(&reader, 1, 0) == 1 && reader.revents & (POLLERR | POLLHUP))
        return status ?: NT_BAD_INPUT;
    return nt_tool_error(tool, "cannot write to standard output");
}

int nt_tool_finish(nt_tool *tool, nt_status status) {
    nt_tool_report(tool);
    status = tool->lost_output ? NT_BAD_INPUT : status;
    nt_buf json = {0};
    if (tool->first_error && status != NT_OK && !tool->json_has_status)
        nt_tool_json_error(tool, status, tool->first_error, &json);
    fputs(nt_buf_text(&json), stdout);
    nt_buf_free(&json);
    status = flush_output(tool, status);
    nt_close_solver(&tool->prover.solver);
    nt_pipeline_free(tool->pipeline);
    nt_context_destroy(tool->plugin_context);
    nt_foreach_item(mesa, &tool->opened_mesas)
        nt_mesa_free(*mesa);
    nt_arena_free(&tool->registry.arena);
    nt_arena_free(&tool->extra_ops.arena);
    nt_arena_free(&tool->arena);
    return (int)status;
}
