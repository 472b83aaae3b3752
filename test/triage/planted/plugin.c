#include "planted.h"

typedef struct {
    const char *name, *summary;
    nt_result (*on_function)(nt_pass_ctx *pass, nt_function *fn);
    nt_result (*on_shader)(nt_pass_ctx *pass, nt_shader *shader);
} fault;

#define FOR_FUNCTIONS(id, suffix, text)                                                            \
    {.name = "bad-" suffix, .summary = text, .on_function = plant_##id},
#define FOR_SHADERS(id, suffix, text)                                                              \
    {.name = "bad-" suffix, .summary = text, .on_shader = plant_##id},

static const fault faults[] = {PLANTED_FAULTS(FOR_FUNCTIONS) PLANTED_SHADER_FAULTS(FOR_SHADERS)};

static nt_result run_on_function(nt_pass_ctx *pass, nt_function *fn, void *data) {
    const fault *planted = data;
    return nt_function_is_structured(fn) ? planted->on_function(pass, fn) : NT_RESULT_OK;
}

static nt_result run_on_shader(nt_pass_ctx *pass, nt_shader *shader, void *data) {
    const fault *planted = data;
    return planted->on_shader(pass, shader);
}

nt_result nt_plugin_init(nt_context *context) {
    nt_result result = NT_RESULT_OK;
    for (size_t i = 0; i < sizeof faults / sizeof *faults && result == NT_RESULT_OK; i++) {
        const fault *f = &faults[i];
        result =
            f->on_shader
                ? nt_context_add_shader_pass(context, f->name, f->summary, run_on_shader, (void *)f)
                : nt_context_add_pass(context, f->name, f->summary, run_on_function, (void *)f);
    }
    return result;
}
