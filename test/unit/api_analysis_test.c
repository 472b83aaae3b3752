#include "api.h"

static void what_may_move(void **state) {
    nt_shader *shader = parse(*state, "shader: MESA_SHADER_FRAGMENT\n"
                                      "impl main {\n"
                                      "    32 %z = load_const (0)\n"
                                      "    32 %a = @load_ubo (%z, %z)\n"
                                      "    32 %b = @load_ssbo (%z, %z)\n"
                                      "    32 %c = @ddx (%a)\n"
                                      "    32 %d = fadd %a, %b\n"
                                      "    32x4 %e = (float32)tex %a (coord), 1D\n"
                                      "    32x4 %f = (float32)txl %a (coord), %z (lod), 1D\n"
                                      "}\n");
    const struct {
        const char *op;
        bool reorders, speculates, reads_lanes;
    } rows[] = {
        {.op = "load_ubo", .reorders = true},
        {.op = "load_ssbo"},
        {.op = "ddx", .reads_lanes = true},
        {.op = "fadd", .reorders = true, .speculates = true},
        {.op = "tex", .reads_lanes = true},
        {.op = "txl", .reorders = true},
        {.op = "fall"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const nt_instr *instr = find(shader, rows[i].op);
        if (nt_instr_can_reorder(instr) != rows[i].reorders ||
            nt_instr_can_speculate(instr) != rows[i].speculates ||
            nt_instr_reads_other_lanes(instr) != rows[i].reads_lanes)
            fail_msg("wrong about %s", rows[i].op);
    }
    nt_shader_destroy(shader);
}

static void divergence_follows_edits_and_is_none_itself(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    nt_instr *square = find(shader, "imul"), *n = find(shader, "load_ubo");
    nt_loop *loop = nt_block_get_next_loop(first_block(shader));
    assert_false(nt_instr_is_divergent(square));
    assert_false(nt_loop_is_divergent(loop));
    expect_prints(shader, "\n    32 ");
    nt_instr_replace_uses(n, nt_emit_intrinsic(n, "load_subgroup_invocation", NULL, 0, 32, 1));
    assert_true(nt_instr_is_divergent(square));
    assert_true(nt_loop_is_divergent(loop));
    assert_true(nt_block_is_divergent(nt_instr_get_block(square)));
    assert_false(nt_block_is_divergent(nt_loop_get_exit(loop)));
    nt_shader_destroy(shader);
}

static void dominance_and_loops(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    nt_instr *square = find(shader, "imul"), *n = find(shader, "load_ubo");
    nt_block *latch = nt_instr_get_block(square), *exit = nt_instr_get_block(find(shader, "break"));
    nt_loop *loop = nt_block_get_loop(latch);
    assert_ptr_equal(nt_block_get_common_dominator(latch, exit), nt_loop_get_header(loop));
    assert_ptr_equal(nt_block_get_immediate_dominator(nt_loop_get_exit(loop)), exit);
    assert_ptr_equal(nt_if_get_condition(nt_block_get_if(exit)), find(shader, "uge"));
    assert_true(nt_instr_dominates(square, find(shader, "iadd")));
    assert_false(nt_instr_dominates(square, square));
    assert_false(nt_instr_dominates(square, find(shader, "store_ssbo")));
    assert_true(nt_loop_contains(loop, exit));
    assert_false(nt_loop_contains(loop, nt_loop_get_exit(loop)));
    assert_int_equal(nt_loop_get_depth(loop), 1);

    uint32_t trips;
    assert_false(nt_loop_get_max_trips(loop, 100, &trips));
    nt_instr_replace_uses(n, nt_emit_int(n, 6, 32));
    assert_false(nt_loop_get_max_trips(loop, 5, &trips));
    assert_true(nt_loop_get_max_trips(loop, 100, &trips));
    assert_int_equal(trips, 6);
    assert_false(nt_loop_set_hint(loop, "flatten"));
    assert_true(nt_loop_set_hint(loop, "don't unroll"));
    assert_string_equal(nt_loop_get_hint(loop), "don't unroll");
    nt_shader_destroy(shader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(what_may_move),
        API_TEST(divergence_follows_edits_and_is_none_itself),
        API_TEST(dominance_and_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
