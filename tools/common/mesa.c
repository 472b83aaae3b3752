#include "tools/common/mesa.h"

#include <fcntl.h>
#include <nirtext/nirtext.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/common/child_pass.h"
#include "tools/common/files.h"
#include "tools/common/guard.h"
#include "utils/span.h"

/* The adapter times each pass itself, in CPU time. This limit is for one that sleeps. */
enum { ADAPTER_SECONDS = 600 };

/* ---- The host. Its data is the adapter's folder. */

static bool keeps_adapter;

void nt_keep_adapter(bool keep) {
    nt_process_dismiss();
    keeps_adapter = keep;
}

static nt_mesa_ending run_adapter(void *folder, nt_span request, nt_buf *reply, nt_buf *errors) {
    nt_buf path = {0};
    nt_buf_printf(&path, "%s/adapter", (char *)folder);
    nt_process_io io = {.input = request, .output = reply, .errors = errors};
    io.seconds = ADAPTER_SECONDS;
    io.echoes_errors = getenv("NIR_DEBUG");
    const char *argv[] = {nt_buf_text(&path), NULL};
    nt_span end = {NT_MESA_END_OF_REPLY, sizeof NT_MESA_END_OF_REPLY};
    nt_process_result result =
        keeps_adapter ? nt_process_ask(argv, &io, end) : nt_process_program(argv, &io);
    nt_buf_free(&path);
    if (result.ending == NT_SIGNALLED && result.code == SIGPROF)
        return (nt_mesa_ending){NT_TIMED_OUT, 0};
    if (result.ending == NT_NOT_STARTED)
        nt_describe_ending(result, errors);
    return (nt_mesa_ending){(int)result.ending, result.code};
}

static nt_status blame(nt_pass_ctx *ctx, const nt_shader *shader, const char *code, const char *who,
                       nt_mesa_ending ending, nt_span errors) {
    nt_process_result result = {(nt_ending)ending.how, ending.code};
    /* Mesa never exits by design, so that is a crash like any other. */
    if (result.ending == NT_EXITED)
        result = (nt_process_result){NT_SIGNALLED, SIGABRT};
    return nt_child_pass_failed(ctx, shader, code, who, result, errors);
}

/* ---- Opening */

static const char *path_in(nt_tool *tool, nt_span folder, const char *name, const char *suffix) {
    nt_buf path = {0};
    nt_buf_printf(&path, "%.*s/%s%s", NT_SPAN_ARGS(folder), name, suffix);
    const char *copy = nt_arena_text(&tool->arena, nt_buf_span(&path));
    nt_buf_free(&path);
    return copy;
}

static const char *adapter_file(nt_tool *tool, nt_mesa *mesa, const char *name,
                                const char *suffix) {
    return path_in(tool, nt_span_of(nt_mesa_host_of(mesa)->data), name, suffix);
}

/* Runs nir-mesa, which is beside this program. It writes its result, or else its error. */
static bool ask_nir_mesa(nt_tool *tool, const char *request, const char *operand,
                         const nt_texts *more, nt_buf *out) {
    char *self = realpath("/proc/self/exe", NULL);
    nt_span bin = self ? nt_span_between(self, strrchr(self, '/')) : nt_span_of(".");
    const char **argv = nt_new_array(&tool->arena, const char *, more->count + 4);
    argv[0] = path_in(tool, bin, "nir-mesa", "");
    argv[1] = request;
    argv[2] = operand;
    for (uint32_t i = 0; i < more->count; i++)
        argv[3 + i] = more->items[i];
    free(self);
    nt_process_result result = nt_process_program(argv, &(nt_process_io){.output = out});
    if (result.ending == NT_EXITED && !result.code)
        return true;
    if (result.ending != NT_EXITED || !out->length) {
        nt_buf_printf(out, "%s ", argv[0]);
        nt_describe_ending(result, out);
    }
    nt_error(&tool->diags, NT_NOWHERE, NULL, "%s", nt_buf_text(out));
    return false;
}

bool nt_set_mesa_options(nt_tool *tool, nt_mesa *mesa, const char *set, const nt_texts *fields) {
    nt_mesa_clear_options(mesa);
    nt_buf text = {0};
    bool is_good = true;
    if (set) {
        const char *shipped = adapter_file(tool, mesa, set, ".opts");
        bool is_shipped = access(shipped, F_OK) == 0;
        /* The shipped sets are of one release, and the user cannot help what another lacks. */
        nt_diags unheard = {0};
        is_good = nt_read_file(is_shipped ? shipped : set, &text, &tool->diags) &&
                  nt_mesa_add_options(mesa, &(nt_source){set, nt_buf_span(&text), 1}, true,
                                      is_shipped ? &unheard : &tool->diags);
        if (!is_good && !text.length)
            nt_note(&tool->diags, NT_NOWHERE, "the shipped sets are " NT_MESA_OPTION_SETS);
        nt_diags_clear(&unheard);
    }
    nt_foreach_item(field, fields) {
        nt_source source = {"<-mesa-option>", nt_span_of(*field), 1};
        is_good = is_good && nt_mesa_add_options(mesa, &source, false, &tool->diags);
    }
    nt_buf_free(&text);
    return is_good;
}

nt_mesa *nt_open_mesa(nt_tool *tool, const char *folder) {
    folder = *folder ? folder : getenv("NIRTEXT_MESA");
    if (!folder || !*folder) {
        nt_tool_error(tool, "-mesa needs a folder: give -mesa=DIR, or set NIRTEXT_MESA");
        return NULL;
    }
    nt_buf answer = {0}, catalog = {0};
    bool is_fresh = ask_nir_mesa(tool, "--for-tool=build", folder, &tool->mesa_extensions, &answer);
    nt_mesa_host host = {
        .data = nt_arena_text(&tool->arena, nt_buf_span(&answer)),
        .run = run_adapter,
        .blame = blame,
        .step_seconds = nt_guard_seconds,
        .parse = &tool->parse,
        .pass_seconds = (double)(tool->timeout ?: NT_DEFAULT_PASS_SECONDS),
    };
    nt_mesa *mesa = NULL;
    if (is_fresh && nt_read_file(path_in(tool, nt_buf_span(&answer), "catalog", ".tsv"), &catalog,
                                 &tool->diags)) {
        mesa = nt_mesa_new(&host, nt_buf_span(&catalog));
        nt_push(&tool->arena, &tool->opened_mesas, mesa);
    }
    nt_buf_free(&answer);
    nt_buf_free(&catalog);
    return mesa && nt_set_mesa_options(tool, mesa, tool->mesa_options, &tool->mesa_fields) ? mesa
                                                                                           : NULL;
}

nt_status nt_load_mesa(nt_tool *tool) {
    if (!tool->mesa_folder) {
        bool needs_it =
            tool->mesa_options || tool->mesa_fields.count || tool->mesa_extensions.count;
        return needs_it ? nt_tool_error(tool, "the other -mesa flags need -mesa itself") : NT_OK;
    }
    if (!(tool->mesa = nt_open_mesa(tool, tool->mesa_folder)))
        return NT_BAD_INPUT;
    nt_mesa_register(tool->mesa, &tool->registry);
    if (!tool->parse.releases)
        tool->parse.releases = nt_mesa_releases(tool->mesa) | NT_RELEASES_ASSUMED;
    /* Reading its table takes longer than a pass. An empty file notes that it has nothing new. */
    const char *note = adapter_file(tool, tool->mesa, nt_version(), ".builtin");
    if (access(note, F_OK) == 0)
        return NT_OK;
    nt_status status = nt_load_op_table(tool, adapter_file(tool, tool->mesa, "ops", ".tsv"));
    if (status == NT_OK && !tool->extra_ops.rows.count && !tool->extra_ops.indices.count)
        close(creat(note, 0666));
    return status;
}

/* ---- GLSL and SPIR-V */

bool nt_is_shader_source(const char *path) {
    static const char suffixes[] = "spv|vert|tesc|tese|geom|frag|comp|task|mesh|rgen|rint|rahit|"
                                   "rchit|rmiss|rcall|glsl";
    const char *dot = strrchr(path, '.');
    for (int i = 0; dot && nt_choice_word(suffixes, i).text; i++) {
        if (nt_span_is(nt_choice_word(suffixes, i), dot + 1))
            return true;
    }
    return false;
}

nt_span nt_read_shader_source(nt_tool *tool, const char *path) {
    nt_buf module = {0}, text = {0};
    bool is_read = nt_span_ends(nt_span_of(path), ".spv")
                       ? nt_read_file(path, &module, &tool->diags)
                       : ask_nir_mesa(tool, "--for-tool=glsl", path, &(nt_texts){0}, &module);
    is_read =
        is_read && nt_mesa_read_spirv(tool->mesa, path, nt_buf_span(&module), &text, &tool->diags);
    nt_span copy = {is_read ? nt_arena_text(&tool->arena, nt_buf_span(&text)) : NULL, text.length};
    nt_buf_free(&module);
    nt_buf_free(&text);
    return copy;
}
