/* Asks the adapter, and tidies its reply into one record for each pass. */
#include "mesa/client/request.h"

#include <stdlib.h>

/* ---- Mesa's validator */

/* It prints the whole shader, with each complaint on the lines below its instruction:
 *     32 %3 = iadd %1, %2
 *     error: src->ssa->bit_size & bit_sizes (../src/compiler/nir/nir_validate.c:208) */
static bool find_validation_error(nt_span errors, nt_buf *message, nt_buf *instruction) {
    const char *start = nt_span_find(errors, "NIR validation failed");
    nt_span rest = start ? nt_span_between(start, nt_span_end(errors)) : (nt_span){0};
    for (nt_span above = {0}; rest.length;) {
        nt_span line = nt_span_cut(&rest, '\n');
        const char *error = nt_span_find(line, "error: ");
        if (!error) {
            above = line.length ? line : above;
            continue;
        }
        nt_span code = error > line.text ? nt_span_between(line.text, error) : above;
        nt_span said = nt_span_between(error + strlen("error: "), nt_span_end(line));
        /* The folder differs from one build to the next, and the message is a finding's identity.
         */
        const char *path = memrchr(said.text, '(', said.length);
        const char *file = memrchr(said.text, '/', said.length);
        if (path && file > path) {
            nt_buf_add(message, said.text, (size_t)(path + 1 - said.text));
            said = nt_span_between(file + 1, nt_span_end(said));
        }
        nt_buf_add(message, said.text, said.length);
        if (!nt_span_ends(code, "errors:"))
            nt_buf_printf(instruction, "%.*s", NT_SPAN_ARGS(nt_span_trim(code)));
        return true;
    }
    return false;
}

/* ---- Records */

static unsigned words_after(const char *kind) {
    nt_span word = nt_span_of(kind);
    if (nt_span_starts(word, "changed"))
        return 2;
    if (nt_span_starts(word, "died"))
        return 3;
    return nt_span_is(word, "refused") || nt_span_is(word, "usage") || nt_span_is(word, "print") ||
           nt_span_is(word, "expectation");
}

bool nt_take_record(nt_span *reply, nt_record *record) {
    nt_span rest = *reply;
    *record = (nt_record){.kind = nt_take_word(&rest)};
    for (unsigned i = 0; record->kind && i < words_after(record->kind); i++) {
        if (!(record->words[i] = nt_take_word(&rest)))
            return false;
    }
    record->whole = nt_span_between(reply->text, rest.text);
    *reply = rest;
    return record->kind;
}

nt_mesa_ending nt_ending_of(const nt_record *death) {
    return (nt_mesa_ending){.how = (int)strtol(death->words[0], NULL, 10),
                            .code = (int)strtol(death->words[1], NULL, 10)};
}

void nt_ask_adapter(const nt_mesa *mesa, nt_span input, nt_span job, nt_buf *records) {
    nt_buf request = {0}, reply = {0}, errors = {0};
    nt_put_number(&request, mesa->options.length + 1 + input.length + job.length);
    nt_buf_add(&request, mesa->options.data, mesa->options.length);
    nt_put_text(&request, "");
    nt_buf_add(&request, input.text, input.length);
    nt_buf_add(&request, job.text, job.length);
    nt_mesa_ending ending = mesa->host.run(mesa->host.data, nt_buf_span(&request), &reply, &errors);

    const char *death = "died importing";
    nt_record record;
    for (nt_span rest = nt_buf_span(&reply); nt_take_record(&rest, &record);) {
        if (nt_record_is(&record, "again"))
            death = "died importing";
        else if (nt_record_is(&record, "imported"))
            death = "died validating";
        else if (nt_record_is(&record, "print"))
            death = "died";
        if (!nt_record_is(&record, "imported") && !nt_record_is(&record, NT_MESA_END_OF_REPLY))
            nt_buf_add(records, record.whole.text, record.whole.length);
    }
    if (ending.how || ending.code) {
        nt_put_text(records, death);
        nt_put_number(records, (uint64_t)ending.how);
        nt_put_number(records, (uint64_t)ending.code);
        nt_put_text(records, nt_buf_text(&errors));
    }
    nt_buf_free(&request);
    nt_buf_free(&reply);
    nt_buf_free(&errors);
}

/* The last line, which is where an assertion is. */
static nt_span last_words(const char *errors) {
    nt_span last = nt_span_of("it crashed");
    for (nt_span rest = nt_span_of(errors); rest.length;) {
        nt_span line = nt_span_cut(&rest, '\n');
        last = line.length ? line : last;
    }
    return last;
}

bool nt_report_bad_input(const nt_record *record, nt_loc loc, nt_diags *diags) {
    if (nt_record_is(record, "refused") || nt_record_is(record, "died importing")) {
        nt_span why =
            record->words[2] ? last_words(record->words[2]) : nt_span_of(record->words[0]);
        nt_error(diags, loc, "mesa-import", "cannot import the shader into Mesa: %.*s",
                 NT_SPAN_ARGS(why));
    } else if (nt_record_is(record, "usage")) {
        nt_error(diags, NT_NOWHERE, "mesa-argument", "%s", record->words[0]);
    } else if (nt_record_is(record, "died validating")) {
        if (!nt_report_validation(record, loc, "mesa-rejects", "Mesa rejects the input", diags))
            nt_error(diags, loc, "mesa-rejects", "Mesa rejects the input: %.*s",
                     NT_SPAN_ARGS(last_words(record->words[2])));
    } else {
        return false;
    }
    return true;
}

bool nt_report_validation(const nt_record *death, nt_loc loc, const char *code, const char *what,
                          nt_diags *diags) {
    nt_buf message = {0}, instruction = {0};
    bool found = find_validation_error(nt_span_of(death->words[2]), &message, &instruction);
    if (found)
        nt_error(diags, loc, code, "%s: %s", what, nt_buf_text(&message));
    if (instruction.length)
        nt_note(diags, NT_NOWHERE, "in Mesa's numbering, at: %s", nt_buf_text(&instruction));
    nt_buf_free(&message);
    nt_buf_free(&instruction);
    return found;
}

/* ---- The two parts of a request */

static bool takes_modes(const nt_step *step) {
    nt_foreach_item(argument, nt_mesa_arguments_of(step->pass)) {
        if (strcmp(argument->type, "nir_variable_mode") == 0)
            return true;
    }
    return false;
}

bool nt_put_passes(const nt_mesa *mesa, const nt_shader *shader, const nt_step *step, nt_buf *job) {
    bool has_marks = false, lays_out_temp = false;
    if (shader) {
        nt_foreach_body(fn, shader)
            has_marks |= fn->divergence_info != NT_DIVERGENCE_NONE;
    }
    nt_put_number(job,
                  (uint64_t)((mesa->host.step_seconds() ?: mesa->host.pass_seconds) * 1000) + 1);
    nt_put_number(job, has_marks);
    for (; step && nt_is_mesa_pass(step->pass); step = step->next) {
        nt_put_call(job, step);
        lays_out_temp |= takes_modes(step);
    }
    return lays_out_temp;
}

bool nt_put_input(const nt_mesa *mesa, nt_export *e) {
    e->target = mesa->releases;
    if (!nt_export_shader(e))
        return false;
    const nt_span *module = nt_map_get(&mesa->modules, nt_hash_bytes(e->out->data, e->out->length));
    if (module) {
        e->guesses = false;
        e->out->length = 0;
        nt_put_spirv(e->out, *module);
    }
    return true;
}

void nt_put_spirv(nt_buf *out, nt_span module) {
    nt_put_text(out, "spirv");
    nt_put_number(out, module.length);
    nt_buf_add(out, module.text, module.length);
}
