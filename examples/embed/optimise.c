/* Embeds the library: reads a shader, optimises a copy, and prints it if it behaves the same.
 *
 *     cc optimise.c $(pkg-config --cflags --libs nirtext) -o optimise
 *     ./optimise from-ssa < ../swap.nir */
#include <nirtext/nirtext.h>
#include <stdio.h>
#include <stdlib.h>

static nt_result optimise(nt_context *context, const nt_pipeline *pipeline, nt_shader *before) {
    nt_shader *after = nt_shader_copy(before);
    nt_result result = nt_pipeline_run(context, pipeline, after, NULL);
    if (result == NT_RESULT_OK)
        result = nt_shader_compare(context, before, after);
    if (result == NT_RESULT_OK) {
        char *text = nt_shader_print(after);
        fputs(text, stdout);
        free(text);
    }
    nt_shader_destroy(after);
    return result;
}

int main(int argc, char **argv) {
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = argc == 2 ? getdelim(&text, &capacity, '\0', stdin) : -1;
    if (length < 0) {
        fputs("usage: optimise PIPELINE < SHADER\n", stderr);
        free(text);
        return NT_RESULT_BAD_INPUT;
    }
    nt_context *context = nt_context_create();
    nt_pipeline *pipeline = nt_pipeline_create(context, argv[1]);
    nt_shader *shader = pipeline ? nt_shader_parse(context, "<stdin>", text, (size_t)length) : NULL;
    nt_result result = shader ? optimise(context, pipeline, shader) : NT_RESULT_BAD_INPUT;

    /* The context has what the last call had to say: its errors, or the verdict. */
    fputs(nt_context_get_messages(context), stderr);
    fputs(nt_context_get_output(context), stderr);
    nt_shader_destroy(shader);
    nt_pipeline_destroy(pipeline);
    nt_context_destroy(context);
    free(text);
    return (int)result;
}
