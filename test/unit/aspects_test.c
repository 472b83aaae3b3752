/* Every index, texture field, qualifier, flag and header line that the tables know has a declared
 * role. */
#include "check/aspects.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void every_index_is_declared(void **state) {
    (void)state;
    for (nt_index_key key = 0; key < NT_NUM_INDEX_KEYS; key++) {
        if (key != NT_IDX_unknown && nt_index_role(NULL, key) == NT_UNDECLARED)
            fail_msg("check/aspects.c lacks the index %s", nt_index_infos[key].name);
    }
}

static void check_words(nt_names names, nt_aspect_kind kind) {
    unsigned count;
    const nt_word *words = nt_words(names, &count);
    assert_true(count > 0);
    for (unsigned i = 0; i < count; i++) {
        if (nt_aspect_role_of(kind, nt_word_text(&words[i])) == NT_UNDECLARED)
            fail_msg("check/aspects.c lacks the word %s", nt_word_text(&words[i]));
    }
}

static void every_word_is_declared(void **state) {
    (void)state;
    check_words(NT_NAMES_var_qualifier, NT_ASPECT_QUALIFIER);
    check_words(NT_NAMES_access, NT_ASPECT_ACCESS);
    check_words(NT_NAMES_io_flag, NT_ASPECT_IO_FLAG);
    check_words(NT_NAMES_header_key, NT_ASPECT_HEADER);
}

/* The fields follow each other with no more than the padding that their sizes need. */
static void every_texture_field_is_declared(void **state) {
    (void)state;
    unsigned count;
    const nt_tex_field *fields = nt_tex_fields(&count);
    size_t end = 0;
    for (unsigned i = 0; i < count; i++) {
        size_t alignment = fields[i].size == sizeof(uint32_t) ? sizeof(uint32_t) : 1;
        assert_int_equal(fields[i].offset, (end + alignment - 1) / alignment * alignment);
        assert_int_not_equal(fields[i].role, NT_UNDECLARED);
        end = fields[i].offset + fields[i].size;
    }
    assert_int_equal(end, sizeof(nt_tex));
}

static void what_is_unknown_is_unmodelled(void **state) {
    (void)state;
    assert_true(nt_is_unmodelled(nt_index_role(NULL, NT_IDX_unknown)));
    assert_true(nt_is_unmodelled(nt_aspect_role_of(NT_ASPECT_HEADER, "uses_tomorrow")));
    assert_true(nt_is_unmodelled(nt_aspect_role_of(NT_ASPECT_HEADER, "size")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_index_is_declared),
        cmocka_unit_test(every_word_is_declared),
        cmocka_unit_test(every_texture_field_is_declared),
        cmocka_unit_test(what_is_unknown_is_unmodelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
