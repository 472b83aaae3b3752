/* Properties of reading and printing, on generated shaders and random bits. */
#include <math.h>
#include <stdio.h>

#include "printer/diff.h"
#include "test/unit/shaders.h"
#include "triage/generate/generate.h"
#include "utils/floats.h"

static nt_shader *reread(nt_shader *shader) {
    nt_buf text = {0};
    nt_print_shader(shader, &text);
    nt_shader *again = valid_shader(nt_buf_text(&text));
    nt_buf_free(&text);
    return again;
}

static void printing_is_a_fixed_point(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        nt_shader *shader = nt_generate(seed, 300), *once = reread(shader), *twice = reread(once);
        expect_same_text(once, twice);
        nt_shader_free(shader);
        nt_shader_free(once);
        nt_shader_free(twice);
    }
}

static void a_diff_is_blind_to_numbers(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        nt_shader *shader = nt_generate(seed, 300), *clone = nt_shader_clone(shader);
        nt_foreach_block(block, nt_entrypoint(clone)) {
            nt_foreach_instr(instr, block)
                instr->number = 100000 - instr->number;
        }
        nt_diff diff = nt_diff_shaders(shader, clone);
        assert_int_equal(diff.num_changes, 0);
        nt_diff_free(&diff);
        nt_shader_free(shader);
        nt_shader_free(clone);
    }
}

/* The printer has a formatter of its own, for speed. */
static void floats_print_as_printf_does(void **state) {
    (void)state;
    nt_shader *shader = valid_shader("impl main {\n32 %x = load_const (0)\n%y = fneg %x\n}");
    nt_instr *x = value_named(shader, "x"), *y = value_named(shader, "y");
    nt_rng rng = {1};
    nt_buf found = {0};
    for (int i = 0; i < 50000; i++) {
        /* Half of them have few bits, which makes ties. */
        uint64_t bits = nt_rng_next(&rng) & (i % 2 ? 0xffffffff : 0xffff0000);
        double value = nt_float_value(nt_const_values(x)[0] = bits, 32);
        char expected[64];
        snprintf(expected, sizeof expected, fabs(value) < 1e6 ? "(%f)" : "(%e)", value);
        found.length = 0;
        nt_print_instr(y, &found);
        assert_string_equal(strchr(nt_buf_text(&found), '('), expected);
    }
    nt_buf_free(&found);
    nt_shader_free(shader);
}

static void halves_round_to_nearest_even(void **state) {
    (void)state;
    for (uint64_t bits = 0; bits < 0x7bff; bits++) {
        double low = nt_float_value(bits, 16), middle = (low + nt_float_value(bits + 1, 16)) / 2;
        assert_int_equal(nt_float_bits(-low, 16), bits | 0x8000);
        assert_int_equal(nt_float_bits(middle, 16), (bits + 1) & ~UINT64_C(1));
        assert_int_equal(nt_float_bits(nextafter(middle, INFINITY), 16), bits + 1);
    }
    assert_int_equal(nt_float_bits(65520, 16), 0x7c00);
}

static ptrdiff_t read_one_byte(void *stream, char *bytes, size_t capacity) {
    const char **at = stream;
    (void)capacity;
    return **at && (*bytes = *(*at)++);
}

/* A pipe may part a carriage return from its line feed. */
static void input_may_come_a_byte_at_a_time(void **state) {
    (void)state;
    const char *at = "\xef\xbb\xbfimpl main {\r\n\r\n32 %a = undefined\r\n}";
    nt_diags diags = {0};
    nt_reader *reader = nt_reader_new("pipe", read_one_byte, (void *)&at, NULL, &diags);
    nt_chunk chunk;
    assert_true(nt_reader_next(reader, &chunk));
    nt_shader *shader = nt_parse_chunk(&chunk, NULL, &diags);
    expect_no_errors(&diags);
    assert_int_equal(nt_loc_line(nt_instr_loc(value_named(shader, "a"))), 3);
    nt_shader_free(shader);
    nt_reader_free(reader);
}

static void a_type_is_what_its_name_tells(void **state) {
    (void)state;
    nt_shader *shader = nt_shader_new();
    const nt_type *array = nt_type_named(shader, nt_span_of("mat3x2[4][5]#7"));
    assert_int_equal(array->length, 4);
    assert_string_equal(array->bare->name, "mat3x2[4][5]");
    assert_string_equal(array->element->bare->name, "mat3x2[5]");
    assert_ptr_equal(nt_type_without_arrays(array)->element,
                     nt_vector_type(shader, NT_TYPE_float32, 2));
    assert_int_equal(nt_type_scalars(array), 120);
    const nt_type *sampler = nt_type_named(shader, nt_span_of("usampler2DArray"));
    assert_true(sampler->cls == NT_CLASS_SAMPLER && sampler->arrayed && !sampler->shadow);
    assert_int_equal(sampler->scalar, NT_TYPE_uint32);
    assert_int_equal(nt_type_named(shader, nt_span_of("vec4s"))->cls, NT_CLASS_STRUCT);
    nt_shader_free(shader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printing_is_a_fixed_point),
        cmocka_unit_test(a_diff_is_blind_to_numbers),
        cmocka_unit_test(floats_print_as_printf_does),
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(input_may_come_a_byte_at_a_time),
        cmocka_unit_test(a_type_is_what_its_name_tells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
