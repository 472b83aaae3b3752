#include "api.h"

static void functions_and_variables(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    nt_function *fn = nt_shader_get_entry_point(shader);
    assert_string_equal(nt_function_get_name(fn), "main");
    assert_ptr_equal(nt_function_get_shader(fn), shader);
    assert_ptr_equal(nt_block_get_function(first_block(shader)), fn);
    assert_null(nt_function_get_next(fn));
    assert_null(nt_function_get_first_var(fn));
    nt_var *var = nt_shader_get_first_var(shader);
    assert_string_equal(nt_var_get_name(var), "table");
    assert_string_equal(nt_var_get_type(var), "uint[4]");
    assert_string_equal(nt_var_get_mode(var), "shared");
    assert_null(nt_var_get_next(var));
    nt_shader_destroy(shader);
}

static void control_flow(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    nt_block *entry = first_block(shader), *header = nt_block_get_next(entry);
    nt_loop *loop = nt_block_get_loop(header);
    nt_if *test = nt_block_get_next_if(header);
    nt_block *latch = nt_if_get_merge(test), *after = nt_loop_get_exit(loop);
    assert_null(nt_block_get_loop(entry));
    assert_null(nt_block_get_next_if(entry));
    assert_null(nt_loop_get_parent(loop));
    assert_ptr_equal(nt_loop_get_preheader(loop), entry);
    assert_ptr_equal(nt_loop_get_header(loop), header);
    assert_ptr_equal(nt_block_get_successor(header, 1), nt_if_get_else(test));
    assert_ptr_equal(nt_block_get_successor(nt_if_get_then(test), 0), after);
    assert_null(nt_block_get_successor(after, 0));
    assert_null(nt_block_get_next(after));
    assert_ptr_equal(nt_block_get_predecessor(header, 1), latch);
    assert_null(nt_block_get_predecessor(header, 2));
    assert_true(nt_block_dominates(header, after));
    assert_false(nt_block_dominates(latch, after));
    assert_ptr_equal(nt_instr_get_operand(nt_block_get_terminator(header), 0), find(shader, "uge"));
    assert_ptr_equal(nt_instr_get_phi_source(find(shader, "phi"), 1), latch);
    nt_shader_destroy(shader);
}

static void instructions(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    nt_instr *next = find(shader, "iadd"), *steps = nt_instr_get_operand(next, 1);
    assert_int_equal(nt_instr_get_type(next), NT_INSTR_ALU);
    assert_int_equal(nt_instr_get_type(find(shader, "break")), NT_INSTR_JUMP);
    assert_int_equal(nt_instr_get_line(next), 19);
    assert_int_equal(nt_instr_get_num_operands(next), 2);
    assert_null(nt_instr_get_operand(next, 2));
    assert_int_equal(nt_instr_get_swizzle(next, 1, 0), 1);
    assert_int_equal(nt_instr_get_bit_size(steps), 32);
    assert_int_equal(nt_instr_get_num_components(steps), 2);
    assert_int_not_equal(nt_instr_get_id(next), nt_instr_get_id(steps));
    assert_ptr_equal(nt_instr_get_previous(next), find(shader, "imul"));
    assert_false(nt_instr_can_eliminate(find(shader, "store_ssbo")));

    uint64_t bits;
    assert_true(nt_instr_get_constant(steps, 0, &bits));
    assert_int_equal(bits, 7);
    assert_false(nt_instr_get_constant(steps, 2, &bits));
    assert_false(nt_instr_get_constant(next, 0, &bits));
    int32_t index;
    assert_true(nt_instr_get_index(find(shader, "load_ubo"), "range", &index));
    assert_int_equal(index, 4);
    assert_false(nt_instr_get_index(find(shader, "load_ubo"), "base", &index));

    nt_use *use = nt_instr_get_first_use(steps);
    assert_ptr_equal(nt_use_get_user(use), next);
    assert_int_equal(nt_use_get_operand_index(use), 1);
    assert_null(nt_use_get_next(use));
    nt_shader_destroy(shader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(functions_and_variables),
        API_TEST(control_flow),
        API_TEST(instructions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
