/* Holds the reader of -ops to the meaning that generate.py gives the built-in tables, and checks
 * the arithmetic of sets of releases. */
#include <stdio.h>

#include "test/unit/shaders.h"
#include "utils/span.h"

/* With `suffix` after the name of each operation. */
static nt_extra_ops load_built_in(const char *file, const char *suffix) {
    char line[512];
    snprintf(line, sizeof line, "%s/ir/ops/%s", getenv("NT_SOURCE_ROOT"), file);
    FILE *stream = fopen(line, "r");
    assert_non_null(stream);
    nt_buf text = {0};
    while (fgets(line, sizeof line, stream)) {
        int name = (int)strcspn(line, "\t");
        nt_buf_printf(&text, "%.*s%s%s", name, line, text.length ? suffix : "", line + name);
    }
    fclose(stream);
    nt_extra_ops ops = {0};
    nt_diags diags = {0};
    nt_extra_ops_load(&ops, &(nt_source){.name = file, .text = nt_buf_span(&text)}, true, &diags);
    expect_no_errors(&diags);
    nt_buf_free(&text);
    return ops;
}

#define SAME(field) (memcmp(&a->field, &b->field, sizeof a->field) == 0)

static bool mean_the_same(const nt_op_info *a, const nt_op_info *b) {
    /* A taught opcode is held as an intrinsic, and so needs this flag to be a derivative. */
    unsigned ignored = a->kind == NT_KIND_ALU ? NT_QUADGROUP : 0;
    bool common = !((a->flags ^ b->flags) & ~ignored) && SAME(kind) && SAME(releases) &&
                  SAME(num_srcs) && SAME(src_components) && SAME(has_dest) &&
                  SAME(dest_components) && SAME(bit_sizes);
    if (a->kind == NT_KIND_ALU)
        return common && SAME(dest_type) && SAME(src_types) && SAME(fp_flags);
    return common && SAME(dest_size_src) && SAME(int_src) && SAME(uniformity) &&
           SAME(uniform_srcs) && SAME(uniform_marked_srcs) && SAME(num_indices) && SAME(indices);
}

static void compare_table(const char *file, nt_names names) {
    nt_extra_ops ops = load_built_in(file, "_");
    unsigned count;
    nt_words(names, &count);
    assert_true(ops.rows.count > count);
    nt_foreach_item(row, &ops.rows) {
        const nt_word *word = nt_lookup(names, (nt_span){row->name, row->name_length - 1U});
        assert_non_null(word);
        if (!mean_the_same(row, nt_op_row(word->value, row->releases)))
            fail_msg("%s is read differently", row->name);
    }
    nt_arena_free(&ops.arena);

    /* Under their own names, the rows teach nothing. */
    ops = load_built_in(file, "");
    assert_int_equal(ops.rows.count, 0);
    nt_arena_free(&ops.arena);
}

static void both_readers_agree(void **state) {
    (void)state;
    compare_table("alu-ops.tsv", NT_NAMES_alu);
    compare_table("intrinsics.tsv", NT_NAMES_intrinsic);
}

static void expect_narrowed(const char *a, const char *b, const char *expected) {
    nt_releases x = nt_read_releases(nt_span_of(a)), y = nt_read_releases(nt_span_of(b));
    nt_releases both = nt_narrow_releases(x, y);
    assert_int_equal(both, nt_narrow_releases(y, x));
    assert_int_equal(both, nt_narrow_releases(NT_DEFAULT_RELEASES, both));
    assert_int_equal(both, nt_read_releases(nt_span_of(expected)));
    nt_buf text = {0};
    nt_spell_releases(both, &text);
    assert_string_equal(nt_buf_text(&text), expected);
    nt_buf_free(&text);
}

static void sets_narrow(void **state) {
    (void)state;
    expect_narrowed("25.0..26.1", "25.2..", "25.2..26.1");
    expect_narrowed("26.1..26.2", "26.1.6", "26.1");
    expect_narrowed("near 26.1..26.2", "26.2", "near 26.2");
    expect_narrowed("..25.2", "26.1..", "between 25.2 and 26.1");
    expect_narrowed("25.3", "26.1..", "between 25.2 and 26.1");
    expect_narrowed("25.1", "26.1", "between 25.0 and 26.1");
    static const char *const slips[] = {"", "25", "25.x", "26.2..25.0", "between 25.0", "near"};
    for (size_t i = 0; i < NT_COUNT(slips); i++)
        assert_int_equal(nt_read_releases(nt_span_of(slips[i])), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_readers_agree),
        cmocka_unit_test(sets_narrow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
