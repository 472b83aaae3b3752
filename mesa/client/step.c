/* One of Mesa's passes as a step of a pipeline.
 *
 * The first of several steps in a row sends them all to one adapter. That is cheaper, and it is how
 * a driver runs them: some faults show only when a pass meets the metadata that another left. The
 * results wait in the run, and each later step takes its own, so that the hooks still see every
 * step. They are used only if the next step and the shader are the ones that were expected. */
#include "ir/edit.h"
#include "mesa/client/request.h"

/* What waits in nt_run.carried, before the calls that are left, Mesa's last header and the records.
 */
typedef struct waiting {
    const nt_shader *shader;
    uint64_t epoch, options_hash;
    size_t calls_length, header_length;
} waiting;

typedef struct results {
    nt_span calls, header, records;
} results;

static uint64_t hash_of_options(const nt_mesa *mesa) {
    return nt_hash_bytes(mesa->options.data ? mesa->options.data : "", mesa->options.length);
}

static void keep_results(nt_run *run, const nt_mesa *mesa, const nt_shader *shader, results left) {
    waiting head = {
        .shader = shader,
        .epoch = nt_shader_epoch(shader),
        .options_hash = hash_of_options(mesa),
        .calls_length = left.calls.length,
        .header_length = left.header.length,
    };
    nt_buf_add(&run->carried, (const char *)&head, sizeof head);
    nt_buf_add(&run->carried, left.calls.text, left.calls.length);
    nt_buf_add(&run->carried, left.header.text, left.header.length);
    nt_buf_add(&run->carried, left.records.text, left.records.length);
}

static bool find_results(nt_buf *carried, const nt_mesa *mesa, const nt_shader *shader,
                         nt_span call, results *found) {
    waiting head;
    if (carried->length < sizeof head)
        return false;
    memcpy(&head, carried->data, sizeof head);
    found->calls = (nt_span){carried->data + sizeof head, head.calls_length};
    found->header = (nt_span){nt_span_end(found->calls), head.header_length};
    found->records = nt_span_between(nt_span_end(found->header), carried->data + carried->length);
    return head.shader == shader && head.epoch == nt_shader_epoch(shader) &&
           head.options_hash == hash_of_options(mesa) && found->records.length &&
           found->calls.length >= call.length && !memcmp(found->calls.text, call.text, call.length);
}

/* ---- What the text lacks; mesa/adapter/types.c has the idea */

/* Two layouts may need more or fewer `#3` to tell their types apart, and the counter is shared. */
static bool equal_but_for_numbers(const char *a, const char *b) {
    for (;; a++, b++) {
        a += *a == '#' ? 1 + strspn(a + 1, "0123456789") : 0;
        b += *b == '#' ? 1 + strspn(b + 1, "0123456789") : 0;
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static bool is_change(const nt_record *record) {
    return nt_span_starts(nt_span_of(record->kind), "changed");
}

/* The first record of that kind; it has no text if there is none. */
static nt_span find_record(nt_span records, const char *kind) {
    nt_record record;
    while (nt_take_record(&records, &record)) {
        if (nt_record_is(&record, kind))
            return record.whole;
    }
    return (nt_span){0};
}

/* Ends `records` at the first pass that did not do the same with the other layout. */
static void cut_at_difference(nt_buf *records, nt_span others) {
    const char *print = "", *other_print = "";
    nt_record record, other;
    for (nt_span rest = nt_buf_span(records); nt_take_record(&rest, &record);) {
        bool has_other = nt_take_record(&others, &other);
        if (is_change(&record) || nt_record_is(&record, "print"))
            print = record.words[0];
        if (has_other && (is_change(&other) || nt_record_is(&other, "print")))
            other_print = other.words[0];
        if (has_other && nt_record_is(&record, "died") == nt_record_is(&other, "died") &&
            equal_but_for_numbers(print, other_print))
            continue;
        records->length = (size_t)(record.whole.text - records->data);
        nt_put_text(records, "depends on layout");
        return;
    }
}

/* Both layouts go in one request. Only if the adapter dies of the first does it take another. */
static void ask_twice(const nt_mesa *mesa, nt_span input, nt_span other_input, nt_span job,
                      nt_buf *records) {
    nt_buf both = {0}, others = {0};
    nt_buf_add(&both, job.text, job.length);
    nt_put_text(&both, "again");
    nt_buf_add(&both, other_input.text, other_input.length);
    nt_buf_add(&both, job.text, job.length);
    nt_ask_adapter(mesa, input, nt_buf_span(&both), records);
    nt_span all = nt_buf_span(records), again = find_record(all, "again");
    if (again.text) {
        nt_buf_add(&others, nt_span_end(again), (size_t)(nt_span_end(all) - nt_span_end(again)));
        records->length = (size_t)(again.text - all.text);
    } else if (find_record(all, "died").text) {
        nt_ask_adapter(mesa, other_input, job, &others);
    }
    if (others.length)
        cut_at_difference(records, nt_buf_span(&others));
    nt_buf_free(&both);
    nt_buf_free(&others);
}

/* False after an error. `job` takes the calls, and `records` their results. */
static bool ask(nt_pass_ctx *ctx, const nt_mesa *mesa, nt_shader *shader, nt_buf *job,
                nt_buf *records) {
    nt_buf input = {0}, other_input = {0};
    nt_export plain = {
        .shader = shader,
        .lays_out_temp = nt_put_passes(mesa, shader, ctx->run->current->step, job),
        .out = &input,
        .diags = ctx->diags,
    };
    nt_export other = plain;
    other.other_layout = true;
    other.out = &other_input;
    bool is_imported = nt_put_input(mesa, &plain) && (!plain.guesses || nt_put_input(mesa, &other));
    if (is_imported && plain.guesses)
        ask_twice(mesa, nt_buf_span(&input), nt_buf_span(&other_input), nt_buf_span(job), records);
    else if (is_imported)
        nt_ask_adapter(mesa, nt_buf_span(&input), nt_buf_span(job), records);
    nt_buf_free(&input);
    nt_buf_free(&other_input);
    return is_imported;
}

/* ---- Taking one result */

static nt_status report_failure(nt_pass_ctx *ctx, const nt_mesa *mesa, nt_shader *shader,
                                const nt_record *record) {
    nt_loc loc = nt_shader_loc(shader, NT_NO_OFFSET);
    if (nt_report_bad_input(record, loc, ctx->diags))
        return NT_BAD_INPUT;
    if (!nt_record_is(record, "died")) {
        nt_error(ctx->diags, loc, "mesa-layout",
                 "what %s does here depends on offsets, strides, unused members or constant data, "
                 "which the text does not give",
                 ctx->pass->name);
        nt_note(ctx->diags, NT_NOWHERE,
                "start from the GLSL or the SPIR-V, and name in a row all of Mesa's passes up to "
                "this one");
        return NT_BAD_INPUT;
    }
    nt_buf what = {0};
    nt_buf_printf(&what, "Mesa's validator fails after %s", ctx->pass->name);
    bool is_invalid =
        nt_report_validation(record, loc, "mesa-invalid", nt_buf_text(&what), ctx->diags);
    nt_buf_free(&what);
    return is_invalid ? NT_INVALID_IR
                      : mesa->host.blame(ctx, shader, "mesa-crash", ctx->pass->name,
                                         nt_ending_of(record), nt_span_of(record->words[2]));
}

/* `left` is cleared if the shader is not to follow Mesa's. */
static nt_status take_change(nt_pass_ctx *ctx, nt_shader *shader, const nt_record *record,
                             results *left) {
    nt_span print = nt_span_of(record->words[0]);
    if (nt_record_is(record, "changed silently"))
        nt_warning(ctx->diags, nt_shader_loc(shader, NT_NO_OFFSET), "mesa-progress",
                   "%s changed the shader, but says that it made no progress", ctx->pass->name);
    nt_function *entry = nt_entrypoint(shader);
    if (entry && !nt_should_rewrite(ctx, nt_first_block(&entry->body)->first, "progress")) {
        left->records.length = 0;
        return NT_OK;
    }
    nt_shader *after = nt_mesa_restore((const nt_mesa_pass *)ctx->pass, shader, left->header, print,
                                       record->words[1], ctx->diags);
    if (!after)
        return NT_INVALID_IR;
    nt_shader_replace(shader, after);
    left->header = nt_header_of_print(print);
    return NT_OK;
}

static nt_status take_result(nt_pass_ctx *ctx, const nt_mesa *mesa, nt_shader *shader,
                             results *left) {
    nt_record record = {.kind = "usage", .words = {"the adapter ended without an answer"}}, next;
    if (nt_take_record(&left->records, &next) && nt_record_is(&next, "print")) {
        left->header = nt_header_of_print(nt_span_of(next.words[0]));
        nt_take_record(&left->records, &next);
    }
    record = next.kind ? next : record;
    if (nt_record_is(&record, "unchanged"))
        return NT_OK;
    return is_change(&record) ? take_change(ctx, shader, &record, left)
                              : report_failure(ctx, mesa, shader, &record);
}

nt_status nt_run_mesa_step(nt_pass_ctx *ctx, nt_shader *shader) {
    const nt_mesa *mesa = ((const nt_mesa_pass *)ctx->pass)->mesa;
    const nt_step *step = ctx->run->current->step;
    nt_buf carried = ctx->run->carried, call = {0}, job = {0}, records = {0};
    ctx->run->carried = (nt_buf){0};
    nt_put_call(&call, step);
    results left;
    nt_status status = nt_check_mesa_step(step, ctx->diags) ? NT_OK : NT_BAD_INPUT;
    if (status == NT_OK && !find_results(&carried, mesa, shader, nt_buf_span(&call), &left)) {
        status = ask(ctx, mesa, shader, &job, &records) ? NT_OK : NT_BAD_INPUT;
        const char *first_call = memmem(job.data, job.length, call.data, call.length);
        left = (results){.calls = nt_span_between(first_call, job.data + job.length),
                         .records = nt_buf_span(&records)};
    }
    if (status == NT_OK)
        status = take_result(ctx, mesa, shader, &left);
    if (status == NT_OK) {
        left.calls = nt_span_after(left.calls, call.length);
        keep_results(ctx->run, mesa, shader, left);
    }
    nt_buf_free(&carried);
    nt_buf_free(&call);
    nt_buf_free(&job);
    nt_buf_free(&records);
    return status;
}
