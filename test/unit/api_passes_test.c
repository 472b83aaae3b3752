#include <stdio.h>

#include "api.h"

static void a_pipeline_says_whether_it_changed_anything(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    bool changed;
    expect_ok(*state, run_passes(*state, "dce,print-loops", shader, &changed));
    assert_false(changed);
    expect_within(nt_context_get_output(*state), "b1");
    expect_ok(*state, run_passes(*state, "from-ssa", shader, &changed));
    assert_true(changed);
    assert_null(find(shader, "phi"));
    assert_null(nt_pipeline_create(*state, "licm<speculate=always>"));
    expect_within(nt_context_get_messages(*state), "always");
    nt_shader_destroy(shader);
}

static nt_result set_factor(nt_pass_ctx *pass, nt_function *fn, void *op) {
    nt_instr *instr = find(nt_function_get_shader(fn), op);
    int64_t factor = nt_pass_get_option(pass, "factor");
    if (factor == 0)
        return nt_pass_fail(pass, instr, "the factor is 0");
    if (factor == 1)
        nt_pass_missed(pass, instr, "nothing to do");
    else if (nt_pass_should_rewrite(pass, instr, "factor"))
        nt_instr_set_operand(instr, 1,
                             nt_emit_int(instr, factor, nt_pass_get_option(pass, "bits")));
    return NT_RESULT_OK;
}

static void a_pass_of_ones_own(void **state) {
    nt_context *context = *state;
    expect_ok(context, nt_context_add_pass(context, "scale", "Scale", set_factor, "imul"));
    expect_ok(context, nt_context_add_pass_option(context, "scale", "factor", 1, "By this"));
    expect_ok(context, nt_context_add_pass_option(context, "scale", "bits", 32, "Of this size"));
    assert_int_equal(nt_context_add_pass(context, "dce", "", set_factor, 0), NT_RESULT_BAD_INPUT);
    assert_int_equal(nt_context_add_pass_option(context, "dce", "a", 0, ""), NT_RESULT_BAD_INPUT);
    assert_int_equal(nt_context_add_pass_option(context, "scale", "bits", 0, ""),
                     NT_RESULT_BAD_INPUT);

    nt_shader *shader = parse(context, sum_loop);
    bool changed;
    expect_ok(context, run_passes(context, "scale", shader, &changed));
    assert_false(changed);
    expect_ok(context, run_passes(context, "scale<factor=5>", shader, &changed));
    assert_true(changed);
    expect_prints(shader, "(0x5)\n");
    assert_int_equal(run_passes(context, "scale<factor=0>", shader, NULL), NT_RESULT_BAD_INPUT);
    expect_within(nt_context_get_messages(context), "scale: the factor is 0");
    assert_int_equal(run_passes(context, "scale<factor=2;bits=16>", shader, NULL),
                     NT_RESULT_INVALID_IR);
    expect_within(nt_context_get_messages(context), "invalid after scale");
    nt_shader_destroy(shader);
}

static bool may_hoist(const nt_instr *instr, const nt_loop *loop, bool dominates_exit, void *op) {
    assert_ptr_equal(nt_block_get_loop(nt_instr_get_block(instr)), loop);
    assert_false(dominates_exit);
    return strcmp(nt_instr_get_op(instr), op) == 0;
}

static void licm_asks_its_callback(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    bool changed;
    expect_ok(*state, nt_shader_licm(*state, shader, may_hoist, "fmul", &changed));
    assert_false(changed);
    expect_ok(*state, nt_shader_licm(*state, shader, may_hoist, "imul", &changed));
    assert_ptr_equal(nt_instr_get_block(find(shader, "imul")), first_block(shader));
    nt_shader_destroy(shader);
}

static float instr_cost(const nt_instr *instr, void *data) {
    (void)data;
    return nt_instr_get_type(instr) == NT_INSTR_ALU ? 10 : 0;
}

static float load_cost(const nt_instr *value, void *data) {
    (void)value, (void)data;
    return 1;
}

static void size_in_bytes(const nt_instr *value, unsigned *size, unsigned *align, void *data) {
    (void)data;
    *size = *align = nt_instr_get_bit_size(value) / 8;
}

static bool avoid(const nt_instr *value, void *op) {
    return strcmp(nt_instr_get_op(value), op) == 0;
}

static void opt_preamble_asks_its_costs(void **state) {
    const nt_preamble_costs costs = {instr_cost, load_cost, size_in_bytes, avoid};
    nt_shader *shader = parse(*state, "impl main {\n"
                                      "    32 %0 = load_const (0)\n"
                                      "    32 %1 = @load_push_constant (%0) (range=4)\n"
                                      "    32 %2 = imul %1, %1\n"
                                      "    @store_shared (%2, %0)\n"
                                      "}\n");
    uint32_t end;
    expect_ok(*state, nt_shader_opt_preamble(*state, shader, "start=6", &costs, "imul", &end));
    assert_int_equal(end, 6);
    expect_ok(*state, nt_shader_opt_preamble(*state, shader, "start=6", &costs, "", &end));
    assert_int_equal(end, 12);
    expect_prints(shader, "@load_preamble (base=8)");
    assert_int_equal(nt_shader_opt_preamble(*state, shader, "sise=1", &costs, "", NULL),
                     NT_RESULT_BAD_INPUT);
    nt_shader_destroy(shader);
}

static nt_result echo_options(nt_pass_ctx *pass, nt_shader *shader, void *data) {
    (void)data;
    char line[80];
    snprintf(line, sizeof line, "%d %d %g %s\n", (int)nt_pass_get_option(pass, "eager"),
             (int)nt_pass_get_option(pass, "mode"), nt_pass_get_float(pass, "weight"),
             nt_pass_get_text(pass, "op", 1) ? nt_pass_get_text(pass, "op", 1) : "-");
    nt_pass_print(pass, line);
    return nt_pass_run_pipeline(pass, shader, "licm<speculate=alu>");
}

static void a_whole_shader_pass_with_options_of_each_type(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    expect_ok(*state, nt_context_add_shader_pass(*state, "echo", "Echoes", echo_options, NULL));
    expect_ok(*state, nt_context_add_pass_flag(*state, "echo", "eager", true, "A flag"));
    expect_ok(*state, nt_context_add_pass_choice(*state, "echo", "mode", "a|b|c", "A choice"));
    expect_ok(*state, nt_context_add_pass_float(*state, "echo", "weight", 0.5, "A float"));
    expect_ok(*state, nt_context_add_pass_text(*state, "echo", "op", "Texts"));
    bool changed;
    expect_ok(*state, run_passes(*state, "echo,echo<no-eager;mode=c;weight=-2.5;op=x;op=y>", shader,
                                 &changed));
    assert_string_equal(nt_context_get_output(*state), "1 0 0.5 -\n0 2 -2.5 y\n");
    assert_true(changed);
    assert_null(nt_block_get_loop(nt_instr_get_block(find(shader, "imul"))));
    assert_int_equal(run_passes(*state, "echo<weight=heavy>", shader, NULL), NT_RESULT_BAD_INPUT);
    nt_shader_destroy(shader);
}

static nt_result misspell(nt_pass_ctx *pass, nt_function *fn, void *data) {
    (void)pass, (void)data;
    nt_instr *at = find(nt_function_get_shader(fn), "imul");
    nt_instr_replace_uses(at, nt_emit_alu(at, "isubb", OPERANDS(at, at)));
    return NT_RESULT_OK;
}

static void a_refused_request_warns_and_fails_when_strict(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    expect_ok(*state, nt_context_add_pass(*state, "slip", "Misspells", misspell, NULL));
    expect_ok(*state, run_passes(*state, "slip", shader, NULL));
    expect_within(nt_context_get_messages(*state), "warning: slip: nt_emit_alu is refused");
    nt_context_set_strict(*state, true);
    assert_int_equal(run_passes(*state, "slip", shader, NULL), NT_RESULT_BAD_INPUT);
    expect_within(nt_context_get_messages(*state), "error: slip: nt_emit_alu is refused");
    nt_shader_destroy(shader);
}

static bool only_products(const nt_instr *instr, const nt_loop *loop, bool sure, void *data) {
    (void)loop, (void)sure, (void)data;
    return strcmp(nt_instr_get_op(instr), "imul") == 0;
}

static void constants_leave_a_loop_without_the_filter(void **state) {
    nt_shader *shader = parse(*state, "impl main {\n"
                                      "32 %x = @load_local_invocation_index\n"
                                      "loop {\n"
                                      "32 %k = load_const (3)\n"
                                      "32 %y = imul %x, %k\n"
                                      "32 %v = @load_ssbo (%y, %y)\n"
                                      "1 %c = ieq %v, %x\n"
                                      "if %c {\nbreak\n}\n}\n}\n");
    expect_ok(*state, nt_shader_licm(*state, shader, only_products, NULL, NULL));
    assert_null(nt_block_get_loop(nt_instr_get_block(find(shader, "imul"))));
    nt_shader_destroy(shader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(a_pipeline_says_whether_it_changed_anything),
        API_TEST(a_pass_of_ones_own),
        API_TEST(licm_asks_its_callback),
        API_TEST(opt_preamble_asks_its_costs),
        API_TEST(a_whole_shader_pass_with_options_of_each_type),
        API_TEST(a_refused_request_warns_and_fails_when_strict),
        API_TEST(constants_leave_a_loop_without_the_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
