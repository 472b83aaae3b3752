/* The libFuzzer target for the reader, the verifier and the printer. Any bytes may be refused, but
 * only with an error; and a shader that verifies must print as text that parses, verifies and
 * prints the same again. */
#include <stdio.h>
#include <stdlib.h>

#include "parser/parser.h"
#include "printer/diff.h"
#include "printer/dot.h"
#include "printer/printer.h"
#include "verifier/verifier.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void require(bool holds, const char *promise, nt_buf *text, const nt_diags *diags) {
    if (holds)
        return;
    nt_foreach_item(diag, &diags->list)
        nt_diag_render(diag, false, text);
    fprintf(stderr, "%s\nbroken promise: %s\n", nt_buf_text(text), promise);
    abort();
}

static void round_trip(nt_shader *shader, nt_buf *text) {
    nt_diags diags = {0};
    /* Only a test may have no body, and printing has dropped the RUN line that made it one. */
    nt_parse_options options = {.input = NT_INPUT_NIR, .has_run_line = !nt_entrypoint(shader)};
    nt_shader *again = nt_parse("printed", nt_buf_span(text), &options, &diags);
    require(again, "what is printed parses", text, &diags);
    require(nt_verify(again, &diags), "what is printed verifies", text, &diags);

    size_t length = text->length;
    nt_print_shader(again, text);
    require(text->length == 2 * length && memcmp(text->data, text->data + length, length) == 0,
            "printing is a fixed point", text, &diags);

    nt_diff diff = nt_diff_shaders(shader, again);
    nt_diff_print(&diff, (nt_diff_style){.context = 1}, text);
    nt_diff_free(&diff);
    nt_print_dot_cfg(again, text);
    nt_shader_free(again);
    nt_diags_clear(&diags);
}

static void try_chunk(nt_chunk *chunk) {
    nt_diags diags = {0};
    nt_buf text = {0};
    nt_shader *shader = nt_parse_chunk(chunk, NULL, &diags);
    bool valid = shader && nt_verify(shader, &diags);
    require(valid == !diags.errors, "a shader is refused exactly when there is an error", &text,
            &diags);
    if (shader) {
        nt_print_shader(shader, &text);
        if (valid)
            round_trip(shader, &text);
        nt_shader_free(shader);
    }
    nt_foreach_item(diag, &diags.list)
        nt_diag_render(diag, false, &text);
    nt_buf_free(&text);
    nt_diags_clear(&diags);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    nt_diags diags = {0};
    nt_reader *reader =
        nt_reader_from_text("input", (nt_span){(const char *)bytes, length}, NULL, &diags);
    for (nt_chunk chunk; nt_reader_next(reader, &chunk);)
        try_chunk(&chunk);
    nt_reader_free(reader);
    nt_diags_clear(&diags);
    return 0;
}
