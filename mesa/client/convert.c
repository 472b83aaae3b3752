/* SPIR-V in, and gtests out. */
#include "mesa/client/request.h"

/* The record of that kind; false after an error. */
static bool find_answer(nt_span records, const char *kind, nt_loc loc, nt_record *record,
                        nt_diags *diags) {
    while (nt_take_record(&records, record)) {
        if (nt_record_is(record, kind))
            return true;
        if (nt_report_bad_input(record, loc, diags))
            return false;
    }
    nt_error(diags, loc, "mesa-import", "the adapter ended without an answer");
    return false;
}

/* Notes the module under the request that its print would give. */
static void remember_module(nt_mesa *mesa, const char *file, nt_span print, nt_span module) {
    nt_diags ignored = {0}; /* whoever reads the print will have them again */
    nt_buf request = {0};
    nt_export e = {.target = mesa->releases, .out = &request, .diags = &ignored};
    if ((e.shader = nt_parse(file, print, mesa->host.parse, &ignored))) {
        nt_export_shader(&e);
        nt_span *copy = nt_new(&mesa->arena, nt_span);
        *copy = (nt_span){nt_arena_text(&mesa->arena, module), module.length};
        *nt_map_slot(&mesa->arena, &mesa->modules, nt_hash_bytes(request.data, request.length)) =
            copy;
        nt_shader_free(e.shader);
    }
    nt_buf_free(&request);
    nt_diags_clear(&ignored);
}

bool nt_mesa_read_spirv(nt_mesa *mesa, const char *file, nt_span module, nt_buf *text,
                        nt_diags *diags) {
    nt_buf input = {0}, job = {0}, records = {0};
    nt_put_spirv(&input, module);
    nt_put_passes(mesa, NULL, NULL, &job);
    nt_ask_adapter(mesa, nt_buf_span(&input), nt_buf_span(&job), &records);
    nt_record print;
    nt_loc loc = {&(nt_source){.name = file}, NT_NO_OFFSET};
    bool is_read = find_answer(nt_buf_span(&records), "print", loc, &print, diags);
    if (is_read) {
        nt_buf_puts(text, print.words[0]);
        remember_module(mesa, file, nt_span_of(print.words[0]), module);
    }
    nt_buf_free(&input);
    nt_buf_free(&job);
    nt_buf_free(&records);
    return is_read;
}

static bool is_exportable(const nt_pipeline *pipeline, nt_diags *diags) {
    for (const nt_step *step = pipeline->first; step; step = step->next) {
        if (!nt_is_mesa_pass(step->pass)) {
            nt_error(diags, NT_NOWHERE, "mesa-argument",
                     "a gtest can call only Mesa's passes, and '%s' is ours", step->pass->name);
            return false;
        }
    }
    return nt_mesa_check_pipeline(pipeline, diags);
}

static void put_gtest(const nt_mesa_gtest *test, const nt_export *e, nt_buf *job) {
    nt_put_text(job, "gtest");
    /* All of Mesa's tests are one program, in which no two fixtures may have one name. */
    nt_buf_printf(job, "%s_%06x", test->name,
                  (unsigned)nt_hash_bytes(e->out->data, e->out->length) >> 8);
    nt_put_text(job, "");
    nt_buf_printf(job, "%s%s", test->comment ?: "", test->comment ? "\n\n" : "");
    if (e->guesses)
        nt_buf_puts(
            job,
            "The offsets and strides of its types are made up, because NIR's text has none.\n\n");
    nt_put_text(job, "Exported by nirtext. To run it, put this file in src/compiler/nir/tests, and "
                     "add it to the\nfiles of nir_tests in src/compiler/nir/meson.build.");
    nt_put_number(job, test->is_wrong);
}

nt_status nt_mesa_write_gtest(const nt_mesa *mesa, nt_shader *shader, const nt_pipeline *pipeline,
                              const nt_mesa_gtest *test, nt_buf *out, nt_diags *diags) {
    nt_buf input = {0}, job = {0}, records = {0};
    nt_export e = {.shader = shader, .out = &input, .diags = diags};
    nt_record start, end = {0};
    bool is_written = is_exportable(pipeline, diags) && nt_put_input(mesa, &e);
    if (is_written) {
        put_gtest(test, &e, &job);
        nt_put_passes(mesa, shader, pipeline->first, &job);
        nt_ask_adapter(mesa, nt_buf_span(&input), nt_buf_span(&job), &records);
        is_written = find_answer(nt_buf_span(&records), "print",
                                 nt_shader_loc(shader, NT_NO_OFFSET), &start, diags);
    }
    if (is_written) {
        nt_span rest = nt_span_between(nt_span_end(start.whole), records.data + records.length);
        bool has_ended = nt_take_record(&rest, &end) && nt_record_is(&end, "expectation");
        nt_buf_printf(out, "%s%s}\n", start.words[0],
                      has_ended ? end.words[0] : "\n   /* It is enough to get this far. */\n");
    }
    nt_buf_free(&input);
    nt_buf_free(&job);
    nt_buf_free(&records);
    return is_written ? NT_OK : NT_BAD_INPUT;
}
