/* The pass `exec`: prints the shader, pipes the text through a command, and reads the result back.
 * It is the tools' own, since the library neither starts processes nor lets passes see text. */
#include "printer/printer.h"
#include "tools/common/child_pass.h"
#include "tools/common/flags.h"

enum { USUAL_SECONDS = 60 };

typedef struct {
    const char *cmd, *name;
    int64_t seconds;
} options;

typedef struct {
    nt_pass pass; /* first, so that a pointer to it leads here */
    const nt_tool *tool;
} exec_pass;

static nt_status prepare(const void *values, nt_arena *arena, nt_diags *diags, void **prepared) {
    (void)arena;
    (void)prepared;
    if (((const options *)values)->cmd)
        return NT_OK;
    nt_error(diags, NT_NOWHERE, "pipeline", "exec needs a command: exec<cmd=PROGRAM>");
    return NT_BAD_INPUT;
}

static nt_status take_result(nt_pass_ctx *ctx, nt_shader *shader, nt_span before, nt_span text) {
    nt_parse_options parse = ((const exec_pass *)ctx->pass)->tool->parse;
    parse.input = NT_INPUT_AUTO;
    nt_shader *result = nt_parse("<exec output>", text, &parse, ctx->diags);
    if (!result)
        return NT_INVALID_IR;
    /* A change of layout or of comments is no progress. */
    nt_buf after = {0};
    nt_print_shader(result, &after);
    nt_function *entry = nt_entrypoint(shader);
    if (!nt_span_is(before, nt_buf_text(&after)) &&
        (!entry || nt_should_rewrite(ctx, nt_first_block(&entry->body)->first, "replaced")))
        nt_shader_replace(shader, result);
    else
        nt_shader_free(result);
    nt_buf_free(&after);
    return NT_OK;
}

static nt_status run(nt_pass_ctx *ctx, nt_shader *shader) {
    const options *opts = nt_pass_options(ctx);
    int64_t timeout = ((const exec_pass *)ctx->pass)->tool->timeout;
    nt_buf before = {0}, after = {0}, errors = {0}, who = {0};
    nt_print_shader(shader, &before);
    nt_buf_printf(&who, "the command '%s'", opts->cmd);
    nt_process_io io = {
        .input = nt_buf_span(&before),
        .output = &after,
        .errors = &errors,
        .seconds = (double)(timeout && opts->seconds == USUAL_SECONDS ? timeout : opts->seconds),
        .echoes_errors = true,
    };
    nt_process_result result = nt_process_shell(opts->cmd, &io);
    nt_status status = result.ending == NT_EXITED && result.code == 0
                           ? take_result(ctx, shader, io.input, nt_buf_span(&after))
                           : nt_child_pass_failed(ctx, shader, "exec-failed", nt_buf_text(&who),
                                                  result, nt_buf_span(&errors));
    nt_buf_free(&before);
    nt_buf_free(&after);
    nt_buf_free(&errors);
    nt_buf_free(&who);
    return status;
}

static const nt_pass descriptor = {
    .name = "exec",
    .summary = "Pipe the shader's text through a shell command",
    .options = NT_OPTIONS(
        options,
        NT_TEXT(options, cmd, "cmd", "COMMAND", "The command; put it in \"\" if it holds ; or >"),
        NT_TEXT(options, name, "name", "NAME", "What reports and findings call this step"),
        NT_INT(options, seconds, "seconds", USUAL_SECONDS,
               "Stop the command after this long; 0 for never")),
    .keeps_marks = true,
    .prepare = prepare,
    .run_shader = run,
};

const nt_pass *nt_exec_pass(nt_tool *tool) {
    exec_pass *pass = nt_new(&tool->arena, exec_pass);
    *pass = (exec_pass){descriptor, tool};
    return &pass->pass;
}
