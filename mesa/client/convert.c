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
