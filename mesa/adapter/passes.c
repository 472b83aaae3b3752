/* Runs the passes one after the other on the same shader, as a driver would, and reports after
 * each. What Mesa does not print, such as metadata and layouts, thus lasts from one to the next. */
#include <sys/time.h>

#include "adapter.h"
#include "util/memstream.h"

/* ---- Printing */

/* Until divergence became metadata, it was a flag of the shader. */
static bool swap_marks(nir_function_impl *impl, bool shown) {
#if HAS_nir_metadata_divergence
    bool were_shown = impl->valid_metadata & nir_metadata_divergence;
    impl->valid_metadata &= ~nir_metadata_divergence;
    impl->valid_metadata |= shown ? nir_metadata_divergence : 0;
#else
    bool were_shown = impl->function->shader->info.divergence_analysis_run;
    impl->function->shader->info.divergence_analysis_run = shown;
#endif
    return were_shown;
}

char *nt_print(nir_shader *shader) {
    nir_foreach_function_impl(impl, shader)
        nir_index_ssa_defs(impl);
    return nir_shader_as_str(shader, NULL);
}

/* With or without `con` and `div`, whatever the metadata says. */
static char *print_with_marks(nir_shader *shader, bool shown) {
    struct util_dynarray saved = {0};
    nir_foreach_function_impl(impl, shader)
        nt_append(&saved, bool, swap_marks(impl, shown));
    char *text = nt_print(shader);
    foreach_list_typed_reverse(nir_function, function, node, &shader->functions) {
        if (function->impl)
            swap_marks(function->impl, util_dynarray_pop(&saved, bool));
    }
    return text;
}

static bool has_marks(nir_shader *shader) {
    bool found = false;
    nir_foreach_function_impl(impl, shader) {
        bool shown = swap_marks(impl, false);
        swap_marks(impl, shown);
        found |= shown;
    }
    return found;
}

/* ---- Which value was which. Mesa has no names for values, and renumbers them, so they are known
 * by their address. A new instruction may get the address of a deleted one, which at worst lends it
 * the name of a like instruction. */

typedef struct origin {
    unsigned position, operation;
} origin;

static unsigned operation_of(nir_instr *instr) {
    unsigned op = instr->type == nir_instr_type_alu ? nir_instr_as_alu(instr)->op
                  : instr->type == nir_instr_type_intrinsic
                      ? nir_instr_as_intrinsic(instr)->intrinsic
                      : 0;
    return op << 8 | instr->type;
}

/* For each value in print order, its position among those of the last call, from 1, or else 0. */
static char *trace_values(nir_shader *shader, struct hash_table **known) {
    struct hash_table *now = _mesa_pointer_hash_table_create(NULL);
    linear_ctx *memory = linear_context(now);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    nir_foreach_function_impl(impl, shader) {
        nir_foreach_block_unstructured(block, impl) {
            nir_foreach_instr(instr, block) {
                if (!nir_instr_def(instr))
                    continue;
                origin *is = linear_alloc(memory, origin);
                *is = (origin){now->entries + 1, operation_of(instr)};
                _mesa_hash_table_insert(now, instr, is);
                struct hash_entry *entry = *known ? _mesa_hash_table_search(*known, instr) : NULL;
                const origin *was = entry ? entry->data : NULL;
                fprintf(out, "%u ", was && was->operation == is->operation ? was->position : 0);
            }
        }
    }
    fclose(out);
    ralloc_free(*known);
    *known = now;
    return text;
}

/* ---- Running */

/* NIR_PASS validates, checks that metadata was taken care of, and minds NIR_DEBUG. It calls its
 * pass by name, so it gets one that stands for any. */
static bool the_pass(nir_shader *shader, const nt_call *call) {
    return call->pass->run(shader, call->values);
}

bool nt_run_pass(nir_shader *shader, const nt_call *call, int64_t milliseconds) {
    /* In CPU time, so that a busy machine makes no hang. The signal ends the program. */
    struct itimerval limit = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
    setitimer(ITIMER_PROF, &limit, NULL);
    bool progress = false;
    if (call->pass->returns_progress)
        NIR_PASS(progress, shader, the_pass, call);
    else
        the_pass(shader, call);
    if (!progress)
        nir_validate_shader(shader, call->pass->name);
    return progress;
}

static const char *body_of(const char *text) {
    const char *body = strstr(text, "\ndecl_");
    return body ? body : "";
}

bool nt_run_passes(nir_shader *shader) {
    int64_t milliseconds = nt_number();
    bool input_has_marks = nt_number();
    struct hash_table *values = NULL;
    free(trace_values(shader, &values));
    /* Mesa adds lines of its own to a header, which the client must tell from a pass's doing. */
    char *last = print_with_marks(shader, false);
    nt_reply("print");
    nt_reply(last);
    bool has_changed = false;
    for (bool is_first = true; nt_accept("pass"); is_first = false) {
        nt_call call = nt_read_call();
        nt_flush_reply();
        bool progress = nt_run_pass(shader, &call, milliseconds);
        char *plain = print_with_marks(shader, false);
        bool marked = has_marks(shader);
        /* This one is the way to see what Mesa makes of the input. */
        bool is_validation = nt_is(call.pass->name, "nir_validate_shader");
        bool only_analyses = !call.pass->returns_progress && (marked || is_validation);
        if (progress || only_analyses || !nt_is(plain, last)) {
            bool is_honest =
                progress || !call.pass->returns_progress || nt_is(body_of(plain), body_of(last));
            marked |= is_validation && is_first && input_has_marks;
            has_changed = true;
            nt_reply(is_honest ? "changed" : "changed silently");
            nt_reply(marked ? print_with_marks(shader, true) : plain);
            nt_reply(trace_values(shader, &values));
        } else {
            nt_reply("unchanged");
        }
        ralloc_free(last);
        last = plain;
    }
    ralloc_free(last);
    ralloc_free(values);
    return has_changed;
}
