/* Contexts, diagnostics, and shaders to and from text. */
#include "api.h"

static void a_parse_error_is_located(void **state) {
    const char *text = "impl main {\n    32 %0 = iadd %1, %1\n}\n";
    assert_null(nt_shader_parse(*state, "a.nir", text, strlen(text)));
    const nt_diag *diag = nt_context_get_diag(*state, 0);
    assert_int_equal(nt_diag_get_level(diag), NT_LEVEL_ERROR);
    assert_string_equal(nt_diag_get_file(diag), "a.nir");
    assert_int_equal(nt_diag_get_line(diag), 2);
    assert_int_equal(nt_diag_get_column(diag), 18);
    expect_within(nt_diag_get_message(diag), "%1");
    expect_within(nt_context_get_messages(*state), "a.nir:2:18: error: ");

    nt_shader_destroy(parse(*state, sum_loop));
    assert_null(nt_context_get_diag(*state, 0));
    assert_string_equal(nt_context_get_messages(*state), "");
}

static void verifying_gives_a_code_and_a_note(void **state) {
    const char *text = "impl main {\n 32 %0 = ineg %1\n 32 %1 = undefined\n}\n";
    nt_shader *shader = nt_shader_parse(*state, "a.nir", text, strlen(text));
    assert_int_equal(nt_shader_verify(*state, shader), NT_RESULT_BAD_INPUT);
    assert_string_equal(nt_diag_get_code(nt_context_get_diag(*state, 0)), "ssa-order");
    assert_int_equal(nt_diag_get_level(nt_context_get_diag(*state, 1)), NT_LEVEL_NOTE);
    assert_int_equal(run_passes(*state, "dce", shader, NULL), NT_RESULT_BAD_INPUT);
    nt_shader_destroy(shader);
}

static void a_text_need_not_end_in_nul_nor_outlive_the_shader(void **state) {
    size_t length = sizeof sum_loop - 2;
    char *bytes = memcpy(malloc(length), sum_loop, length), *name = strdup("gone.nir");
    nt_shader *shader = nt_shader_parse(*state, name, bytes, length);
    free(bytes);
    free(name);
    nt_shader *copy = nt_shader_copy(shader);
    nt_shader_destroy(shader);
    nt_instr_set_operand(find(copy, "imul"), 0, find(copy, "uge"));
    assert_int_equal(nt_shader_verify(*state, copy), NT_RESULT_BAD_INPUT);
    nt_shader_destroy(copy);
    expect_within(nt_context_get_messages(*state), "gone.nir:18:");
}

static void header_lines_can_be_set_and_removed(void **state) {
    assert_null(nt_shader_create(*state, "compute"));
    nt_shader *shader = nt_shader_create(*state, "MESA_SHADER_COMPUTE");
    nt_shader_set_header(shader, "workgroup_size", "8, 1, 1");
    assert_string_equal(nt_shader_get_header(shader, "workgroup_size"), "8, 1, 1");
    expect_prints(shader, "workgroup_size: 8, 1, 1\n");
    nt_shader_set_header(shader, "workgroup_size", NULL);
    assert_null(nt_shader_get_header(shader, "workgroup_size"));
    nt_shader_destroy(shader);
}

static void an_unknown_operation_warns_fails_or_is_taught(void **state) {
    const char *text = "shader: MESA_SHADER_COMPUTE\nimpl main {\n 32 %0 = @load_moon\n}\n";
    const char *table = "name\tnum_srcs\thas_dest\tdest_components\tflags\n"
                        "load_moon\t0\t1\t1\tcan_eliminate\n";
    nt_shader_destroy(nt_shader_parse(*state, "a.nir", text, strlen(text)));
    assert_int_equal(nt_diag_get_level(nt_context_get_diag(*state, 0)), NT_LEVEL_WARNING);
    nt_context_set_strict(*state, true);
    assert_null(nt_shader_parse(*state, "a.nir", text, strlen(text)));
    expect_ok(*state, nt_context_add_ops(*state, "new.tsv", table, strlen(table)));
    nt_shader *shader = parse(*state, text);
    assert_true(nt_instr_can_eliminate(find(shader, "load_moon")));
    nt_shader_destroy(shader);
}

static void a_log_is_read_on_past_a_damaged_shader(void **state) {
    const char *text = "compiling\nnir_opt_cse\nshader: MESA_SHADER_VERTEX\nimpl main {\n"
                       " 32 %0 = ineg %9\n}\n"
                       "nir_opt_dce\nshader: MESA_SHADER_COMPUTE\nimpl main {\n}\n";
    nt_log_reader *reader = nt_log_reader_create(*state, "a.log", text, strlen(text));
    nt_shader *shader;
    assert_int_equal(nt_log_reader_next(reader, &shader), NT_RESULT_BAD_INPUT);
    assert_null(shader);
    expect_within(nt_context_get_messages(*state), "a.log:5:");
    expect_ok(*state, nt_log_reader_next(reader, &shader));
    assert_string_equal(nt_log_reader_get_pass(reader), "nir_opt_dce");
    assert_string_equal(nt_shader_get_header(shader, "shader"), "MESA_SHADER_COMPUTE");
    nt_shader_destroy(shader);
    expect_ok(*state, nt_log_reader_next(reader, &shader));
    assert_null(shader);
    nt_log_reader_destroy(reader);
}

static void a_stated_release_is_kept(void **state) {
    assert_int_equal(nt_context_set_release(*state, "newest"), NT_RESULT_BAD_INPUT);
    expect_ok(*state, nt_context_set_release(*state, "25.2"));
    nt_shader *shader = parse(*state, sum_loop);
    assert_string_equal(nt_shader_get_header(shader, "nir_release"), "25.2");
    nt_shader_destroy(shader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(a_parse_error_is_located),
        API_TEST(verifying_gives_a_code_and_a_note),
        API_TEST(a_text_need_not_end_in_nul_nor_outlive_the_shader),
        API_TEST(header_lines_can_be_set_and_removed),
        API_TEST(an_unknown_operation_warns_fails_or_is_taught),
        API_TEST(a_log_is_read_on_past_a_damaged_shader),
        API_TEST(a_stated_release_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
