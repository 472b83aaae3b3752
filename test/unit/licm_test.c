/* licm's filter, which no command line can reach: what it is asked, and what its answers do. */
#include "passes/opt/licm.h"

#include "passes/manager.h"
#include "test/unit/shaders.h"

static const char nest[] = "impl main {\n"
                           "    32 %u = @load_subgroup_id\n"
                           "    1 %c = @elect\n"
                           "    loop {\n"
                           "        loop {\n"
                           "            32 %sure = ineg %u\n"
                           "            32 %mask = @ballot (%c)\n"
                           "            32 %varying = iadd %mask, %u\n"
                           "            if %c {\n"
                           "                break\n"
                           "            }\n"
                           "            32 %guarded = @load_ubo (%u, %u)\n"
                           "        }\n"
                           "        if %c {\n"
                           "            break\n"
                           "        }\n"
                           "    }\n"
                           "}\n";

typedef struct {
    unsigned least_depth; /* of the loops that may be left */
    nt_buf questions;
} policy;

static unsigned depth_of(const nt_cf *cf) {
    const nt_loop *loop = nt_enclosing_loop(cf);
    return loop ? 1 + depth_of(&loop->cf) : 0;
}

static bool filter(const nt_instr *instr, const nt_loop *loop, bool dominates_exit, void *data) {
    policy *p = data;
    unsigned depth = 1 + depth_of(&loop->cf);
    nt_buf_printf(&p->questions, "%s %u %s;", nt_name(instr).text, depth,
                  dominates_exit ? "sure" : "maybe");
    return depth >= p->least_depth;
}

static void expect_outcome(unsigned least_depth, const char *questions) {
    nt_diags diags = {0};
    nt_shader *shader = valid_shader(nest);
    policy p = {least_depth};
    nt_step step = {&nt_pass_licm, &(nt_licm_options){.filter = filter, .filter_data = &p}};
    nt_run run = nt_run_defaults(&diags);
    assert_int_equal(nt_run_step(&run, &step, shader), NT_OK);
    expect_valid(shader);
    assert_string_equal(nt_buf_text(&p.questions), questions);
    assert_int_equal(depth_of(&value_named(shader, "sure")->block->cf), least_depth - 1);
    assert_int_equal(depth_of(&value_named(shader, "guarded")->block->cf), least_depth - 1);
    assert_int_equal(depth_of(&value_named(shader, "varying")->block->cf), 2);
    nt_buf_free(&p.questions);
    nt_run_free(&run);
    nt_shader_free(shader);
}

static void the_filter_may_speculate_anything_invariant(void **state) {
    (void)state;
    expect_outcome(1, "%sure 2 sure;%sure 1 sure;%guarded 2 maybe;%guarded 1 maybe;");
}

static void an_instruction_stops_before_the_last_loop_allowed(void **state) {
    (void)state;
    expect_outcome(2, "%sure 2 sure;%sure 1 sure;%guarded 2 maybe;%guarded 1 maybe;");
}

static void a_refusal_keeps_even_what_is_sure_to_run(void **state) {
    (void)state;
    expect_outcome(3, "%sure 2 sure;%guarded 2 maybe;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_filter_may_speculate_anything_invariant),
        cmocka_unit_test(an_instruction_stops_before_the_last_loop_allowed),
        cmocka_unit_test(a_refusal_keeps_even_what_is_sure_to_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
