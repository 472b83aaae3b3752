/* What the tests of the public API share. Each runs with a context of its own. */
#pragma once

#include <nirtext/nirtext.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static inline int open_context(void **state) {
    *state = nt_context_create();
    return 0;
}

static inline int close_context(void **state) {
    nt_context_destroy(*state);
    return 0;
}

#define API_TEST(name) cmocka_unit_test_setup_teardown(name, open_context, close_context)

#define OPERANDS(...)                                                                              \
    (nt_instr *[]){__VA_ARGS__}, sizeof((nt_instr *[]){__VA_ARGS__}) / sizeof(nt_instr *)

static inline void expect_ok(nt_context *context, nt_result result) {
    if (result != NT_RESULT_OK)
        fail_msg("%d: %s%s", result, nt_context_get_messages(context),
                 nt_context_get_output(context));
}

static inline void expect_within(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("'%s' is not in:\n%s", part, text);
}

static inline nt_shader *parse(nt_context *context, const char *text) {
    nt_shader *shader = nt_shader_parse(context, "test.nir", text, strlen(text));
    expect_ok(context, shader ? nt_shader_verify(context, shader) : NT_RESULT_BAD_INPUT);
    return shader;
}

static inline nt_block *first_block(const nt_shader *shader) {
    return nt_function_get_first_block(nt_shader_get_first_function(shader));
}

/* The first instruction with that operation, or NULL. */
static inline nt_instr *find(const nt_shader *shader, const char *op) {
    for (nt_block *b = first_block(shader); b; b = nt_block_get_next(b)) {
        for (nt_instr *i = nt_block_get_first_instr(b); i; i = nt_instr_get_next(i)) {
            if (strcmp(nt_instr_get_op(i), op) == 0)
                return i;
        }
    }
    return NULL;
}

static inline void expect_prints(nt_shader *shader, const char *part) {
    char *text = nt_shader_print(shader);
    expect_within(text, part);
    free(text);
}

static inline nt_result run_passes(nt_context *context, const char *text, nt_shader *shader,
                                   bool *changed) {
    nt_pipeline *pipeline = nt_pipeline_create(context, text);
    if (!pipeline)
        return NT_RESULT_BAD_INPUT;
    nt_result result = nt_pipeline_run(context, pipeline, shader, changed);
    nt_pipeline_destroy(pipeline);
    return result;
}

/* Stores the sum of n * n over n trips, where n is read from a uniform buffer. */
static const char sum_loop[] = "shader: MESA_SHADER_COMPUTE\n"
                               "workgroup_size: 1, 1, 1\n"
                               "decl_var shared INTERP_MODE_NONE none uint[4] table\n"
                               "impl main {\n"
                               "    block b0:\n"
                               "    32 %zero = load_const (0)\n"
                               "    32x2 %steps = load_const (7, 1)\n"
                               "    32 %n = @load_ubo (%zero, %zero) (align_mul=4, range=4)\n"
                               "    loop {\n"
                               "        block b1:\n"
                               "        32 %i = phi b0: %zero, b4: %next\n"
                               "        32 %sum = phi b0: %zero, b4: %more\n"
                               "        1 %done = uge %i, %n\n"
                               "        if %done {\n"
                               "            break\n"
                               "        }\n"
                               "        block b4:\n"
                               "        32 %square = imul %n, %n\n"
                               "        32 %next = iadd %i, %steps.y\n"
                               "        32 %more = iadd %sum, %square\n"
                               "    }\n"
                               "    32 %out = load_const (1)\n"
                               "    @store_ssbo (%sum, %out, %zero) (align_mul=4)\n"
                               "}\n";
