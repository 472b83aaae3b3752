/* What the tests of the library share: cmocka, and shaders to and from text. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "parser/parser.h"
#include "printer/printer.h"
#include "verifier/verifier.h"

static inline void expect_no_errors(nt_diags *diags) {
    nt_buf text = {0};
    nt_foreach_item(diag, &diags->list)
        nt_diag_render(diag, false, &text);
    if (diags->errors)
        fail_msg("%s", nt_buf_text(&text));
    nt_buf_free(&text);
    nt_diags_clear(diags);
}

static inline void expect_valid(nt_shader *shader) {
    nt_diags diags = {0};
    nt_verify(shader, &diags);
    expect_no_errors(&diags);
}

static inline nt_shader *valid_shader(const char *text) {
    nt_diags diags = {0};
    nt_shader *shader = nt_parse("test.nir", nt_span_of(text), NULL, &diags);
    expect_no_errors(&diags);
    expect_valid(shader);
    return shader;
}

/* The value that the text called `%symbol`. */
static inline nt_instr *value_named(const nt_shader *shader, const char *symbol) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                const char *own = nt_notes_of(fn, instr)->symbol;
                if (own && strcmp(own, symbol) == 0)
                    return instr;
            }
        }
    }
    fail_msg("there is no %%%s", symbol);
    abort();
}

static inline void expect_same_text(nt_shader *found, nt_shader *expected) {
    nt_buf a = {0}, b = {0};
    nt_print_shader(found, &a);
    nt_print_shader(expected, &b);
    assert_string_equal(nt_buf_text(&a), nt_buf_text(&b));
    nt_buf_free(&a);
    nt_buf_free(&b);
}

/* Frees the shader, which must be valid and, numbers apart, what `text` says. */
static inline void expect_becomes(nt_shader *shader, const char *text) {
    nt_shader *expected = valid_shader(text);
    expect_valid(shader);
    nt_renumber(shader);
    nt_renumber(expected);
    expect_same_text(shader, expected);
    nt_shader_free(expected);
    nt_shader_free(shader);
}
