#include "api.h"

static const char text[] =
    "shader: MESA_SHADER_FRAGMENT\n"
    "decl_var shader_out INTERP_MODE_NONE none vec2 colour (FRAG_RESULT_DATA0.zw, 3, 0)\n"
    "decl_var ssbo INTERP_MODE_NONE restrict readonly Data data (~0, 0, 7)\n"
    "impl main {\n"
    "    32 %zero = load_const (0)\n"
    "    32x2 %uv = @load_ssbo (%zero, %zero) (access=readonly|restrict, align_mul=8)\n"
    "    32 %old = @ssbo_atomic (%zero, %zero, %zero) (atomic_op=umax)\n"
    "    32 %sum = iadd.nuw %old, %old\n"
    "    32 %half = fmul %old, %old // preserve:nan\n"
    "    32x4 %texel = (float32)txl %uv (coord), %zero (lod), 2 (texture), 5 (sampler), 2D\n"
    "    32 %data = deref_var &data\n"
    "    32 %weights = deref_struct &%data->weights (ssbo float[4])\n"
    "    @store_output (%uv, %zero) (wrmask=y, io location=FRAG_RESULT_DATA0 slots=1 mediump)\n"
    "}\n";

static void indices_go_by_their_printed_words(void **state) {
    nt_shader *shader = parse(*state, text);
    nt_instr *load = find(shader, "load_ssbo"), *store = find(shader, "store_output");
    assert_string_equal(nt_instr_get_field_name(load, 0), "access");
    assert_true(nt_instr_field_has(load, "access", "readonly"));
    assert_false(nt_instr_field_has(load, "access", "read"));
    assert_string_equal(nt_instr_get_field(find(shader, "ssbo_atomic"), "atomic_op"), "umax");
    assert_string_equal(nt_instr_get_field(store, "wrmask"), "y");
    assert_string_equal(nt_instr_get_field(store, "src_type"), "float32");
    assert_string_equal(nt_instr_get_field(store, "location"), "FRAG_RESULT_DATA0");
    assert_null(nt_instr_get_field(store, "access"));

    assert_false(nt_instr_can_reorder(load));
    assert_true(nt_instr_set_field(load, "access", "readonly|reorderable"));
    assert_true(nt_instr_can_reorder(load));
    assert_true(nt_instr_set_field(store, "location", "FRAG_RESULT_DATA2"));
    assert_true(nt_instr_set_index(store, "wrmask", 3));
    expect_prints(shader, "wrmask=xy, ");
    expect_prints(shader, "io location=FRAG_RESULT_DATA2 slots=1 mediump");

    assert_false(nt_instr_set_field(store, "location", "FRAG_RESULT_DAAT0"));
    assert_false(nt_instr_set_field(load, "access", "sometimes"));
    assert_false(nt_instr_set_index(load, "base", 1));
    expect_within(nt_context_get_messages(*state), "no field 'base'; it has access, align_mul");
    nt_shader_destroy(shader);
}

/* Whatever a field reads as, it can be set to, and nothing changes. */
static void each_field_takes_its_own_text(void **state) {
    nt_shader *shader = parse(*state, text);
    char *before = nt_shader_print(shader);
    const char *name;
    for (nt_instr *i = nt_block_get_first_instr(first_block(shader)); i; i = nt_instr_get_next(i)) {
        for (unsigned n = 0; (name = nt_instr_get_field_name(i, n)); n++) {
            if (!nt_instr_set_field(i, name, nt_instr_get_field(i, name)))
                fail_msg("%s", nt_context_get_messages(*state));
        }
    }
    char *after = nt_shader_print(shader);
    assert_string_equal(before, after);
    free(before);
    free(after);
    nt_shader_destroy(shader);
}

static void textures_derefs_and_flags(void **state) {
    nt_shader *shader = parse(*state, text);
    nt_instr *tex = find(shader, "txl"), *member = find(shader, "deref_struct");
    int32_t sampler;
    assert_true(nt_instr_get_index(tex, "sampler_index", &sampler));
    assert_int_equal(sampler, 5);
    assert_string_equal(nt_instr_get_field(tex, "sampler_dim"), "2D");
    assert_string_equal(nt_instr_get_operand_role(tex, 1), "lod");
    assert_ptr_equal(nt_instr_find_operand(tex, "coord"), find(shader, "load_ssbo"));
    assert_null(nt_instr_find_operand(tex, "bias"));
    assert_string_equal(nt_instr_get_field(member, "member"), "weights");
    assert_string_equal(nt_instr_get_field(member, "type"), "float[4]");
    assert_null(nt_instr_get_field(member, "ptr_stride"));

    nt_instr *sum = find(shader, "iadd"), *half = find(shader, "fmul");
    assert_true(nt_instr_has_flag(sum, "nuw"));
    assert_false(nt_instr_has_flag(sum, "nsw"));
    assert_true(nt_instr_has_flag(half, "preserve:nan"));
    assert_string_equal(nt_instr_get_operand_type(half, 1), "float");
    assert_true(nt_instr_set_flag(half, "no-contract", true));
    assert_false(nt_instr_set_flag(half, "nsw", true));
    expect_prints(shader, "// no-contract, preserve:nan");
    nt_shader_destroy(shader);
}

static void variables(void **state) {
    nt_shader *shader = parse(*state, text);
    nt_var *colour = nt_shader_get_first_var(shader), *data = nt_var_get_next(colour);
    int64_t number;
    assert_string_equal(nt_var_get_field(shader, colour, "location"), "FRAG_RESULT_DATA0");
    assert_string_equal(nt_var_get_field(shader, colour, "component"), "2");
    assert_string_equal(nt_var_get_field(shader, data, "access"), "restrict|readonly");
    assert_true(nt_var_get_number(data, "binding", &number));
    assert_int_equal(number, 7);
    assert_false(nt_var_get_number(data, "location", &number));

    assert_true(nt_var_set_field(shader, colour, "location", "FRAG_RESULT_DATA1.xy"));
    assert_true(nt_var_set_field(shader, data, "binding", "9"));
    assert_true(nt_var_set_field(shader, data, "access", "coherent"));
    assert_false(nt_var_set_field(shader, data, "binding", "nine"));
    expect_prints(shader, "colour (FRAG_RESULT_DATA1.xy, 3, 0)");
    expect_prints(shader, "coherent Data data (~0, 0, 9)");
    nt_shader_destroy(shader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(indices_go_by_their_printed_words),
        API_TEST(each_field_takes_its_own_text),
        API_TEST(textures_derefs_and_flags),
        API_TEST(variables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
