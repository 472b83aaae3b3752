/* From the files on a command line to their shaders. */
#include <inttypes.h>

#include "tools/common/files.h"
#include "tools/common/mesa.h"
#include "verifier/verifier.h"

nt_inputs nt_inputs_of(nt_tool *tool, const nt_texts *paths) {
    static const char *const standard_input[] = {"-"};
    if (!paths->count)
        return (nt_inputs){tool, standard_input, 1};
    return (nt_inputs){tool, paths->items, paths->count};
}

void nt_inputs_close(nt_inputs *in) {
    if (in->reader)
        nt_reader_free(in->reader);
    nt_input_close(in->input);
    in->reader = NULL;
    in->input = NULL;
}

void nt_refuse_missing_shader(nt_tool *tool, const char *file, uint64_t count) {
    nt_source source = {file};
    nt_error(&tool->diags, ((nt_loc){&source, NT_NO_OFFSET}), "no-shader",
             "there is no shader %" PRId64 ": the last is %" PRIu64, tool->shader, count);
}

static bool next_in_file(nt_inputs *in, nt_chunk *chunk) {
    uint64_t wanted = (uint64_t)in->tool->shader, seen = 0;
    while (nt_reader_next(in->reader, chunk)) {
        seen = chunk->ordinal;
        if (seen == wanted)
            nt_inputs_close(in);
        if (seen == wanted || !wanted)
            return true;
        nt_buf_free(&chunk->text);
    }
    if (!seen && in->input && nt_is_shader_source(in->paths[in->opened - 1]))
        nt_note(&in->tool->diags, NT_NOWHERE, "GLSL and SPIR-V are read only with -mesa");
    if (seen)
        nt_refuse_missing_shader(in->tool, nt_input_name(in->paths[in->opened - 1]), seen);
    nt_inputs_close(in);
    return false;
}

bool nt_inputs_next(nt_inputs *in, nt_chunk *chunk) {
    nt_diags *diags = &in->tool->diags;
    while (!in->reader || !next_in_file(in, chunk)) {
        if (in->opened == in->count)
            return false;
        const char *path = in->paths[in->opened++];
        if (in->tool->mesa && nt_is_shader_source(path)) {
            nt_span text = nt_read_shader_source(in->tool, path);
            in->reader =
                text.text ? nt_reader_from_text(path, text, &in->tool->parse, diags) : NULL;
        } else if ((in->input = nt_input_open(path, diags))) {
            in->reader = nt_reader_new(nt_input_name(path), nt_input_read, in->input,
                                       &in->tool->parse, diags);
        }
    }
    return true;
}

double nt_inputs_fraction(const nt_inputs *in) {
    double within = in->input ? nt_input_fraction(in->input) : 1;
    return within < 0 && in->count == 1 ? -1 : (in->opened - 1 + NT_MAX(within, 0)) / in->count;
}

static void refuse_second(nt_chunk *second, nt_diags *diags) {
    nt_source source = {second->file, nt_buf_span(&second->text), second->first_line};
    nt_error(diags, ((nt_loc){&source, 0}), "several-shaders",
             "a second shader starts here; pick one with -shader=N");
    nt_buf_free(&second->text);
}

nt_shader *nt_read_shader(nt_tool *tool, const char *path) {
    unsigned errors = tool->diags.errors;
    nt_inputs in = {tool, &path, 1};
    nt_chunk chunk, second;
    if (!nt_inputs_next(&in, &chunk))
        return NULL;
    if (nt_inputs_next(&in, &second))
        refuse_second(&second, &tool->diags);
    nt_inputs_close(&in);
    if (tool->diags.errors != errors) {
        nt_buf_free(&chunk.text);
        return NULL;
    }
    return nt_parse_chunk(&chunk, &tool->parse, &tool->diags);
}

nt_shader *nt_load_shader(nt_tool *tool, const char *path) {
    nt_shader *shader = nt_read_shader(tool, path);
    if (!shader || nt_verify(shader, &tool->diags))
        return shader;
    nt_shader_free(shader);
    return NULL;
}
