/* Interpreting and comparing, and all of the library on two threads at once. */
#include <pthread.h>

#include "api.h"

static void a_script_is_run_and_its_probes_are_tested(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
#define CUBE_OF_3 "[test]\nubo 0 subdata uint 0 3\nssbo 1 4\ncompute 1 1 1\nprobe ssbo uint 1 0 == "
    expect_ok(*state, nt_shader_interpret(*state, shader, CUBE_OF_3 "27\n"));
    assert_int_equal(nt_shader_interpret(*state, shader, CUBE_OF_3 "28\n"), NT_RESULT_DIFFERS);
    assert_int_equal(nt_shader_interpret(*state, shader, "[test]\nprod\n"), NT_RESULT_BAD_INPUT);
    expect_within(nt_context_get_messages(*state), "<script>:2:");
    nt_shader_destroy(shader);
}

static void a_difference_comes_with_an_input_that_shows_it(void **state) {
    nt_shader *before = parse(*state, sum_loop), *after = nt_shader_copy(before);
    nt_context_set_seed(*state, 7);
    nt_context_set_trials(*state, 32);
    expect_ok(*state, run_passes(*state, "licm<speculate=safe>,from-ssa", after, NULL));
    expect_ok(*state, nt_shader_compare(*state, before, after));
    assert_string_equal(nt_context_get_counterexample(*state), "");

    nt_instr *square = find(after, "imul");
    nt_instr_set_operand(square, 1, nt_emit_int(square, 1, 32));
    assert_int_equal(nt_shader_compare(*state, before, after), NT_RESULT_DIFFERS);
    char *input = strdup(nt_context_get_counterexample(*state));
    expect_ok(*state, nt_shader_interpret(*state, before, input));
    assert_int_equal(nt_shader_interpret(*state, after, input), NT_RESULT_DIFFERS);
    free(input);
    nt_shader_destroy(before);
    nt_shader_destroy(after);
}

/* Returns the print of the result, or NULL. cmocka's assertions are for the main thread only. */
static void *use_everything(void *unused) {
    (void)unused;
    nt_context *context = nt_context_create();
    nt_shader *before = nt_shader_parse(context, "a.nir", sum_loop, strlen(sum_loop));
    nt_shader *after = nt_shader_copy(before);
    const char *passes = "inline,vars-to-ssa,opt-loop,licm<speculate=safe>,loop-unroll,scalarize,"
                         "opt-preamble,algebraic<late>,from-ssa<consider-divergence>";
    bool same = run_passes(context, passes, after, NULL) == NT_RESULT_OK &&
                nt_shader_compare(context, before, after) == NT_RESULT_OK &&
                run_passes(context, "no-such-pass", after, NULL) == NT_RESULT_BAD_INPUT;
    char *text = same ? nt_shader_print(after) : NULL;
    nt_shader_destroy(before);
    nt_shader_destroy(after);
    nt_context_destroy(context);
    return text;
}

static void two_contexts_work_on_two_threads(void **state) {
    (void)state;
    pthread_t other;
    void *theirs;
    assert_int_equal(pthread_create(&other, NULL, use_everything, NULL), 0);
    char *ours = use_everything(NULL);
    pthread_join(other, &theirs);
    assert_non_null(ours);
    assert_non_null(theirs);
    assert_string_equal(ours, theirs);
    free(ours);
    free(theirs);
}

int main(void) {
    /* The threads come first, so that they meet anything that is set up on first use. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_contexts_work_on_two_threads),
        API_TEST(a_script_is_run_and_its_probes_are_tested),
        API_TEST(a_difference_comes_with_an_input_that_shows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
