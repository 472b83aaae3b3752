/* Makes a shader of Mesa's print, and gives it back what the trip took from it.
 *
 * Mesa adds lines to a short header, renumbers the values, and has no names for them. Left like
 * that, every pass would seem to change a hand-written test from top to bottom, and its FileCheck
 * lines could name nothing. */
#include <stdlib.h>

#include "mesa/client/wire.h"

typedef struct line {
    nt_span key, text;
} line;

typedef NT_VEC(line) lines;

nt_span nt_header_of_print(nt_span print) {
    const char *body = nt_span_find(print, "\ndecl_");
    return body ? nt_span_between(print.text, body + 1) : print;
}

static lines split_header(nt_arena *arena, nt_span header) {
    lines all = {0};
    while (header.length) {
        nt_span text = nt_span_cut(&header, '\n'), rest = text;
        nt_push(arena, &all, (line){nt_span_cut(&rest, ':'), text});
    }
    return all;
}

static line *find_line(const lines *all, nt_span key) {
    nt_foreach_item(one, all) {
        if (nt_spans_equal(one->key, key))
            return one;
    }
    return NULL;
}

static lines header_lines(nt_arena *arena, const nt_shader *shader) {
    lines all = {0};
    nt_buf text = {0};
    nt_foreach_item(own, &shader->header) {
        text.length = 0;
        nt_buf_printf(&text, "%s%s%s", own->key, own->value ? ": " : "",
                      own->value ? own->value : "");
        nt_push(arena, &all,
                (line){nt_span_of(own->key), nt_span_of(nt_arena_text(arena, nt_buf_span(&text)))});
    }
    nt_buf_free(&text);
    return all;
}

static void insert_line(nt_arena *arena, lines *all, uint32_t at, line added) {
    nt_push(arena, all, added);
    memmove(&all->items[at + 1], &all->items[at], (all->count - 1 - at) * sizeof added);
    all->items[at] = added;
}

/* Does to `own` what the pass did to Mesa's header. A new line goes where Mesa has it. */
static void apply_changes(nt_arena *arena, lines *own, const lines *was, const lines *now) {
    uint32_t after_last = 0;
    nt_foreach_item(current, now) {
        const line *old = find_line(was, current->key);
        /* What its bits mean goes with the release, which is now Mesa's. */
        bool is_new = !old || !nt_spans_equal(old->text, current->text) ||
                      nt_span_is(current->key, "float_controls_execution_mode");
        line *mine = find_line(own, current->key);
        if (mine && is_new)
            mine->text = current->text;
        if (mine)
            after_last = (uint32_t)(mine - own->items) + 1;
        else if (is_new)
            insert_line(arena, own, after_last++, *current);
    }
    nt_foreach_item(mine, own) {
        bool is_gone =
            find_line(was, mine->key) || nt_span_is(mine->key, "float_controls_execution_mode");
        if (is_gone && !find_line(now, mine->key))
            mine->text.length = 0;
    }
}

/* ---- Values, variables and functions */

static void restore_value(const nt_instr *old, nt_instr *value, bool keeps_numbers) {
    nt_function *fn = value->block->fn;
    const nt_notes *notes = nt_notes_of(old->block->fn, old);
    if (keeps_numbers)
        value->number = old->number;
    if (!notes->symbol && !notes->debug_name && !notes->position)
        return;
    nt_notes *copy = nt_edit_notes(fn, value);
    copy->symbol = notes->symbol ? nt_intern(fn->shader, nt_span_of(notes->symbol)) : NULL;
    copy->debug_name =
        notes->debug_name ? nt_intern(fn->shader, nt_span_of(notes->debug_name)) : NULL;
    copy->position = notes->position ? nt_intern(fn->shader, nt_span_of(notes->position)) : NULL;
}

/* `origins` has, for each value of `after`, its position in `before` from 1, or 0 for a new one. */
static void restore_values(nt_arena *arena, const nt_shader *before, nt_shader *after,
                           const char *origins, bool keeps_numbers) {
    NT_VEC(const nt_instr *) values = {0};
    nt_foreach_body(fn, before) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (nt_has_def(instr))
                    nt_push(arena, &values, instr);
            }
        }
    }
    nt_foreach_body(fn, after) {
        const nt_function *old_fn = nt_function_named(before, fn->name);
        if (keeps_numbers)
            fn->next_number = old_fn ? old_fn->next_number : 0;
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (!nt_has_def(instr))
                    continue;
                unsigned long position = strtoul(origins, (char **)&origins, 10);
                const nt_instr *old =
                    position - 1 < values.count ? values.items[position - 1] : NULL;
                /* Names and numbers are a function's own. */
                if (old && old->block->fn == old_fn)
                    restore_value(old, instr, keeps_numbers);
                else if (keeps_numbers)
                    instr->number = fn->next_number++;
            }
        }
    }
}

/* A short test gives its variables no place. Mesa prints a blank one for most, and leaves out the
 * declaration of such an input or output. */
static void restore_variables(const nt_shader *before, nt_shader *after) {
    nt_foreach_var(old, before) {
        nt_var *var = old->place ? NULL : after->vars;
        while (var && (var->mode != old->mode || strcmp(var->name, old->name) != 0))
            var = var->next;
        if (!var || var->location != NT_NO_LOCATION || var->driver_location || var->binding)
            continue;
        var->place = NULL;
        if (var->undeclared) {
            var->qualifiers = old->qualifiers;
            var->interp = old->interp;
            var->access = old->access;
        }
        var->undeclared = old->undeclared;
    }
}

/* What diagnostics call the result: `<t.nir after nir_opt_if>`. */
static void name_result(const nt_shader *before, const char *pass, nt_buf *out) {
    nt_span file = nt_span_of(before->pool->source.name ?: "the shader");
    const char *earlier = nt_span_find(file, " after ");
    if (earlier && nt_span_take(&file, "<"))
        file = nt_span_between(file.text, earlier);
    nt_buf_printf(out, "<%.*s after %s>", NT_SPAN_ARGS(file), pass);
}

static nt_shader *parse(const nt_mesa *mesa, const char *name, const lines *header, nt_span body,
                        nt_diags *diags) {
    nt_buf text = {0};
    nt_foreach_item(one, header) {
        if (one->text.length)
            nt_buf_printf(&text, "%.*s\n", NT_SPAN_ARGS(one->text));
    }
    nt_buf_add(&text, body.text, body.length);
    nt_parse_options options = *mesa->host.parse;
    options.input = NT_INPUT_NIR;
    options.first_line = 0;
    options.has_run_line = false;
    nt_shader *shader = nt_parse(name, nt_buf_span(&text), &options, diags);
    nt_buf_free(&text);
    return shader;
}

nt_shader *nt_mesa_restore(const nt_mesa_pass *pass, nt_shader *before, nt_span baseline,
                           nt_span print, const char *origins, nt_diags *diags) {
    const nt_mesa *mesa = pass->mesa;
    nt_arena arena = {0};
    nt_span header = nt_header_of_print(print);
    lines own = header_lines(&arena, before), now = split_header(&arena, header);
    lines was = split_header(&arena, nt_header_of_print(baseline));
    /* A whole dump stays as Mesa would print it, to be compared with the next in its log. */
    bool is_short = false;
    nt_foreach_item(printed, &was)
        is_short |= !find_line(&own, printed->key);
    apply_changes(&arena, &own, &was, &now);

    /* The instructions are now this Mesa's, whichever printed the input. */
    if (!nt_is_hand_written(before) && !(before->releases & mesa->releases & NT_ALL_RELEASES)) {
        nt_buf stated = {0};
        nt_buf_puts(&stated, "nir_release: ");
        nt_spell_releases(mesa->releases, &stated);
        line release = {nt_span_of("nir_release"),
                        nt_span_of(nt_arena_text(&arena, nt_buf_span(&stated)))};
        line *old = find_line(&own, release.key);
        old ? (void)(*old = release) : nt_push(&arena, &own, release);
        nt_buf_free(&stated);
    }
    nt_buf name = {0};
    name_result(before, pass->pass.name, &name);
    nt_shader *after =
        parse(mesa, nt_buf_text(&name), &own, nt_span_after(print, header.length), diags);
    if (after) {
        nt_set_releases(after, mesa->releases | (before->releases & NT_RELEASES_ASSUMED));
        restore_values(&arena, before, after, origins, is_short);
        restore_variables(before, after);
    }
    nt_buf_free(&name);
    nt_arena_free(&arena);
    return after;
}
