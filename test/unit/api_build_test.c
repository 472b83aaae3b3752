#include "api.h"

/* The loop is right if unrolling and folding it leave its last count. */
static void a_loop_from_nothing(void **state) {
    nt_shader *shader = nt_shader_create(*state, "MESA_SHADER_COMPUTE");
    nt_instr *end = nt_block_get_terminator(first_block(shader));
    nt_instr *zero = nt_emit_int(end, 0, 32);
    nt_loop *loop = nt_emit_loop(end);
    nt_instr *back = nt_block_get_terminator(nt_loop_get_header(loop));
    nt_instr *count = nt_block_add_phi(nt_loop_get_header(loop), 32, 1);
    nt_instr *done = nt_emit_alu(back, "uge", OPERANDS(count, nt_emit_int(back, 10, 32)));
    assert_true(nt_block_set_jump(nt_if_get_then(nt_emit_if(back, done)), "break"));
    nt_instr *next = nt_emit_alu(back, "iadd", OPERANDS(count, nt_emit_int(back, 3, 32)));
    assert_true(nt_instr_set_phi_operand(count, nt_loop_get_preheader(loop), count));
    assert_true(nt_instr_set_phi_operand(count, nt_loop_get_preheader(loop), zero));
    assert_true(nt_instr_set_phi_operand(count, nt_instr_get_block(back), next));
    nt_instr *store = nt_emit_intrinsic(end, "store_shared", OPERANDS(count, zero), 0, 0);
    assert_true(nt_instr_set_index(store, "base", 16));

    expect_ok(*state, run_passes(*state, "loop-unroll,opt-loop", shader, NULL));
    uint64_t stored;
    assert_true(
        nt_instr_get_constant(nt_instr_get_operand(find(shader, "store_shared"), 0), 0, &stored));
    assert_int_equal(stored, 12);
    expect_prints(shader, "(base=16, ");
    nt_shader_destroy(shader);
}

static void variables_vectors_and_floats(void **state) {
    nt_shader *shader = nt_shader_create(*state, "MESA_SHADER_FRAGMENT");
    nt_function *fn = nt_shader_get_entry_point(shader);
    nt_instr *end = nt_block_get_terminator(first_block(shader));
    nt_var *var = nt_function_add_var(fn, "pairs", "vec2[3]", "function_temp");
    nt_instr *element =
        nt_emit_deref_array(end, nt_emit_deref_var(end, var), nt_emit_int(end, 2, 32));
    nt_instr *pair = nt_emit_intrinsic(end, "load_deref", OPERANDS(element), 32, 2);
    nt_instr *turned = nt_emit_swizzle(end, pair, (unsigned[]){1, 0}, 2);
    nt_instr *half = nt_emit_alu(end, "fmul", OPERANDS(turned, nt_emit_float(end, 0.5, 32)));
    assert_true(nt_instr_set_exact(half, true));
    assert_true(nt_instr_is_exact(nt_emit_copy(end, half)));
    assert_int_equal(nt_instr_get_type(nt_emit_undef(end, 16, 4)), NT_INSTR_UNDEF);

    expect_ok(*state, nt_shader_verify(*state, shader));
    assert_ptr_equal(nt_function_get_first_var(fn), var);
    assert_ptr_equal(nt_instr_get_var(element), var);
    assert_int_equal(nt_instr_get_num_components(half), 2);
    expect_prints(shader, "pairs[2]");
    expect_prints(shader, ".yx\n");
    expect_prints(shader, "(0.500000).xx");
    nt_shader_destroy(shader);
}

static void edits(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    nt_instr *square = find(shader, "imul"), *n = find(shader, "load_ubo");
    assert_true(nt_instr_move(square, nt_block_get_terminator(first_block(shader))));
    assert_ptr_equal(nt_instr_get_next(n), square);
    assert_true(nt_instr_set_swizzle(find(shader, "iadd"), 1, 0, 0));
    assert_false(nt_instr_remove(square));
    assert_true(nt_instr_replace_uses(square, n));
    assert_true(nt_instr_remove(square));
    assert_null(nt_instr_get_block(square));
    expect_ok(*state, nt_shader_verify(*state, shader));
    expect_prints(shader, "iadd %sum, %n\n");
    expect_prints(shader, "(0x7, 0x1).x\n");
    nt_shader_destroy(shader);
}

static void a_senseless_request_changes_nothing(void **state) {
    nt_shader *shader = parse(*state, sum_loop), *other = nt_shader_copy(shader);
    nt_function *fn = nt_shader_get_entry_point(shader);
    nt_instr *at = find(shader, "imul"), *n = find(shader, "load_ubo"), *phi = find(shader, "phi");
    nt_instr *store = find(shader, "store_ssbo");
    const void *made[] = {
        nt_emit_int(NULL, 1, 32),
        nt_emit_int(phi, 1, 32),
        nt_emit_int(at, 1, 24),
        nt_emit_float(at, 1, 8),
        nt_emit_undef(at, 32, 7),
        nt_emit_alu(at, "iad", OPERANDS(n, n)),
        nt_emit_alu(at, "iadd", OPERANDS(n)),
        nt_emit_alu(at, "ineg", OPERANDS(NULL)),
        nt_emit_alu(at, "ineg", OPERANDS(store)),
        nt_emit_alu(at, "ineg", OPERANDS(find(other, "load_ubo"))),
        nt_emit_swizzle(at, n, (unsigned[]){1}, 1),
        nt_emit_intrinsic(at, "store_shared", OPERANDS(n, n), 32, 1),
        nt_emit_copy(at, phi),
        nt_emit_deref_var(at, NULL),
        nt_emit_deref_array(at, n, n),
        nt_emit_if(at, store),
        nt_emit_loop(phi),
        nt_block_add_phi(nt_instr_get_block(phi), 3, 1),
        nt_function_add_var(fn, "x", "uint", "nowhere"),
    };
    for (size_t i = 0; i < sizeof made / sizeof *made; i++) {
        if (made[i])
            fail_msg("request %zu was granted", i);
    }
    assert_false(nt_block_set_jump(first_block(shader), "break"));
    assert_false(nt_instr_set_phi_operand(at, first_block(shader), n));
    assert_false(nt_instr_set_operand(at, 2, n));
    assert_false(nt_instr_set_swizzle(store, 0, 0, 0));
    assert_false(nt_instr_set_index(at, "base", 1));
    assert_false(nt_instr_set_exact(at, true));
    assert_false(nt_instr_move(phi, at));
    assert_false(nt_instr_replace_uses(n, NULL));
    assert_false(nt_instr_remove(find(shader, "break")));

    char *found = nt_shader_print(shader), *expected = nt_shader_print(other);
    assert_string_equal(found, expected);
    free(found);
    free(expected);
    nt_shader_destroy(shader);
    nt_shader_destroy(other);
}

static void a_refusal_names_the_call_and_the_reason(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    nt_instr *at = find(shader, "imul"), *n = find(shader, "load_ubo");
    assert_false(nt_instr_replace_uses(at, nt_emit_alu(at, "isubb", OPERANDS(n, n))));
    expect_within(nt_context_get_messages(*state),
                  "test.nir:18:9: error: nt_emit_alu is refused: unknown opcode 'isubb'; did you "
                  "mean 'isub'? [refused-request]");
    assert_null(nt_context_get_diag(*state, 1));

    nt_instr *gone = nt_emit_int(at, 1, 32);
    assert_true(nt_instr_remove(gone));
    assert_null(nt_emit_int(gone, 1, 32));
    expect_within(nt_context_get_messages(*state),
                  "nt_emit_int is refused: the place has been removed");
    nt_shader_destroy(shader);
}

static void textures_structs_and_casts(void **state) {
    nt_shader *shader = nt_shader_create(*state, "MESA_SHADER_FRAGMENT");
    nt_instr *end = nt_block_get_terminator(first_block(shader));
    nt_instr *uv = nt_emit_undef(end, 32, 2), *zero = nt_emit_int(end, 0, 32);
    nt_instr *tex = nt_emit_tex(end, "txl", (nt_instr *[]){uv, zero},
                                (const char *[]){"coord", "lod"}, 2, "float32", 4);
    assert_true(nt_instr_set_field(tex, "sampler_dim", "2D"));
    nt_instr *block = nt_emit_deref_cast(end, nt_emit_int(end, 64, 64), "Light", "global");
    assert_true(nt_instr_set_index(block, "ptr_stride", 32));
    nt_instr *second = nt_emit_deref_ptr_as_array(end, block, nt_emit_int(end, 1, 64));
    assert_non_null(
        nt_emit_deref_array_wildcard(end, nt_emit_deref_struct(end, second, "w", "float[2]")));
    expect_ok(*state, nt_shader_verify(*state, shader));
    expect_prints(shader, "(lod), 0 (texture), 0 (sampler), 2D");
    expect_prints(shader, "[1].w[*]");
    nt_shader_destroy(shader);
}

static void functions_and_removals(void **state) {
    nt_shader *shader = parse(*state, sum_loop);
    nt_function *helper = nt_shader_add_function(shader, "helper");
    assert_true(nt_function_add_param(helper, 32, 1));
    nt_instr *store = find(shader, "store_ssbo");
    nt_instr *call = nt_emit_call(store, helper, OPERANDS(find(shader, "load_ubo")));
    assert_ptr_equal(nt_instr_get_callee(call), helper);
    expect_ok(*state, nt_shader_verify(*state, shader));
    assert_false(nt_shader_remove_function(shader, helper));
    assert_true(nt_instr_remove(call));
    assert_true(nt_shader_remove_function(shader, helper));
    assert_true(nt_shader_remove_var(shader, nt_shader_get_first_var(shader)));
    nt_loop *loop = nt_block_get_next_loop(first_block(shader));
    assert_true(nt_loop_remove(loop));
    assert_false(nt_loop_remove(loop));
    expect_ok(*state, nt_shader_verify(*state, shader));
    assert_null(nt_shader_get_first_var(shader));
    assert_int_equal(nt_instr_get_type(nt_instr_get_operand(store, 0)), NT_INSTR_UNDEF);
    nt_shader_destroy(shader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(a_loop_from_nothing),
        API_TEST(variables_vectors_and_floats),
        API_TEST(edits),
        API_TEST(a_senseless_request_changes_nothing),
        API_TEST(a_refusal_names_the_call_and_the_reason),
        API_TEST(textures_structs_and_casts),
        API_TEST(functions_and_removals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
