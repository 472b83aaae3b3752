#include <stdlib.h>

#include "api/api.h"
#include "printer/printer.h"
#include "verifier/verifier.h"

static nt_shader *adopt(nt_context *context, nt_shader *shader) {
    if (shader)
        shader->pool->refusals = &context->refusals;
    return shader;
}

nt_shader *nt_shader_parse(nt_context *context, const char *name, const char *text, size_t length) {
    nt_diags *diags = nt_context_begin(context);
    return adopt(context, nt_parse(name, (nt_span){text, length}, &context->parse, diags));
}

nt_shader *nt_shader_create(nt_context *context, const char *stage) {
    nt_diags *diags = nt_context_begin(context);
    if (!nt_lookup(NT_NAMES_stage, nt_span_of(stage))) {
        nt_error(diags, NT_NOWHERE, "unknown-stage",
                 "'%s' is not a stage such as MESA_SHADER_COMPUTE", stage);
        return NULL;
    }
    nt_shader *shader = adopt(context, nt_shader_new());
    nt_header_set(shader, "shader", stage);
    nt_function *fn = nt_function_new(shader, "main");
    fn->is_entrypoint = true;
    nt_function_add_body(fn);
    return shader;
}

nt_shader *nt_shader_copy(const nt_shader *shader) {
    return nt_shader_clone(shader);
}

void nt_shader_destroy(nt_shader *shader) {
    if (shader)
        nt_shader_free(shader);
}

nt_result nt_shader_verify(nt_context *context, nt_shader *shader) {
    return nt_verify(shader, nt_context_begin(context)) ? NT_RESULT_OK : NT_RESULT_BAD_INPUT;
}

char *nt_shader_print(nt_shader *shader) {
    nt_buf text = {0};
    nt_print_shader(shader, &text);
    nt_buf_putc(&text, '\0');
    return text.data;
}

const char *nt_shader_get_header(const nt_shader *shader, const char *key) {
    return nt_header_get(shader, key);
}

void nt_shader_set_header(nt_shader *shader, const char *key, const char *value) {
    nt_header_set(shader, key, value);
}

struct nt_log_reader {
    nt_context *context;
    nt_reader *reader;
    nt_chunk chunk; /* the last one, without its text */
    char name[];
};

nt_log_reader *nt_log_reader_create(nt_context *context, const char *name, const char *text,
                                    size_t length) {
    nt_log_reader *log = nt_realloc(NULL, sizeof *log + strlen(name) + 1);
    *log = (nt_log_reader){context};
    memcpy(log->name, name, strlen(name) + 1);
    log->reader =
        nt_reader_from_text(log->name, (nt_span){text, length}, &context->parse, &context->diags);
    return log;
}

void nt_log_reader_destroy(nt_log_reader *reader) {
    if (reader)
        nt_reader_free(reader->reader);
    free(reader);
}

nt_result nt_log_reader_next(nt_log_reader *reader, nt_shader **shader) {
    nt_diags *diags = nt_context_begin(reader->context);
    *shader = NULL;
    if (nt_reader_next(reader->reader, &reader->chunk))
        *shader =
            adopt(reader->context, nt_parse_chunk(&reader->chunk, &reader->context->parse, diags));
    return *shader || !diags->errors ? NT_RESULT_OK : NT_RESULT_BAD_INPUT;
}

const char *nt_log_reader_get_pass(const nt_log_reader *reader) {
    return reader->chunk.pass;
}
