/* A game's log has far more diffs than a browser can open, and which shader is guilty is not known
 * until its bad step comes. So all diffs are taken, and when they outgrow the page, those of the
 * shaders that have been quiet the longest go. The guilty shader's go last.
 *
 * The page shows all that it is given as text, so the only escaping needed is what keeps the JSON
 * inside its element. */
#include "triage/bisect/page.h"

#include <stdlib.h>

#include "printer/diff.h"
#include "triage/bisect/dump.h"
#include "triage/bisect/page_html.h"
#include "triage/bisect/selection.h"
#include "utils/json.h"
#include "utils/span.h"

enum { MAX_DIFF_BYTES = 16 << 20, MAX_FACT_BYTES = 8 << 20 };

static const nt_diff_line *line_on(const nt_diff_row *row, unsigned side) {
    return side == NT_BEFORE ? &row->before : &row->after;
}

/* A row is [kind, before, after]; `after` is left out where it is the same text. */
static void add_rows(const nt_diff *diff, nt_buf *out) {
    nt_json_begin_array(out, "rows");
    nt_foreach_item(row, &diff->rows) {
        nt_json_begin_array(out, NULL);
        nt_json_int(out, NULL, row->kind);
        nt_json_span(out, NULL, row->before.text);
        if (!nt_spans_equal(row->before.text, row->after.text))
            nt_json_span(out, NULL, row->after.text);
        nt_json_end_array(out);
    }
    nt_json_end_array(out);
}

/* For one side: the row of the first wrong value, and [row, text] for each value of the run. */
static void add_run(const nt_diff *diff, const nt_transition *step, unsigned side, nt_buf *out) {
    const nt_explanation *explanation = step->check.explanation;
    const nt_wrong_value *first = nt_first_wrong_value(explanation);
    const nt_instr *wrong =
        first ? nt_find_instr(side == NT_BEFORE ? step->before : step->after, first->instrs[side])
              : step->check.writers[side];
    nt_arena arena = {0};
    nt_map values = {0};
    nt_foreach_item(value, &explanation->values[side])
        *nt_map_slot(&arena, &values, (uint64_t)value->instr.function << 32 | value->instr.id) =
            value;
    int64_t wrong_row = -1;
    nt_json_begin_object(out, NULL);
    nt_json_begin_array(out, "values");
    nt_foreach_item(row, &diff->rows) {
        const nt_diff_line *line = line_on(row, side);
        if (!line->instr)
            continue;
        wrong_row = line->instr == wrong ? row - diff->rows.items : wrong_row;
        const nt_traced_value *value =
            nt_map_get(&values, (uint64_t)line->fn->id << 32 | line->instr->id);
        if (!value || !value->text || nt_is_const(line->instr) ||
            !nt_is_instr(line->instr, value->instr))
            continue;
        nt_json_begin_array(out, NULL);
        nt_json_int(out, NULL, row - diff->rows.items);
        nt_json_text(out, NULL, value->text);
        nt_json_end_array(out);
    }
    nt_json_end_array(out);
    nt_json_int(out, "wrong", wrong_row);
    nt_json_end_object(out);
    nt_arena_free(&arena);
}

static void add_diff(nt_buf *out, const char *key, const nt_transition *step) {
    if (!step->before && !step->after)
        return;
    nt_diff diff = nt_diff_shaders(step->before ? step->before : step->after,
                                   step->after ? step->after : step->before);
    nt_json_begin_object(out, key);
    add_rows(&diff, out);
    if (step->outcome == NT_OUTCOME_DIFFERS && step->check.explanation) {
        nt_json_begin_array(out, "run");
        add_run(&diff, step, NT_BEFORE, out);
        add_run(&diff, step, NT_AFTER, out);
        nt_json_end_array(out);
    }
    nt_json_end_object(out);
    nt_diff_free(&diff);
}

static void add_facts(const nt_transition *step, nt_span details, nt_buf *out) {
    nt_json_uint(out, "number", step->number);
    nt_json_uint(out, "line", step->line);
    nt_json_uint(out, "shader", step->history);
    nt_json_text(out, "pass", step->pass);
    nt_json_text(out, "verdict", nt_is_trusted(step) ? "trusted" : nt_outcome_name(step->outcome));
    if (details.length)
        nt_json_span(out, "details", details);
}

/* A shader may get its name late. */
static void set_title(nt_page *page, nt_page_shader *listed, const nt_shader *shader) {
    nt_identity identity;
    nt_sketch unused;
    if (!shader || (listed->title && !shader->info.name) || listed->is_named)
        return;
    nt_sketch_dump(shader->pool->source.text, &identity, &unused);
    nt_buf title = {0};
    nt_buf_printf(&title, "%s %s %.16s", nt_short_stage_name(shader->info.stage), identity.name,
                  identity.hash);
    listed->title = nt_arena_text(&page->arena, nt_span_trim(nt_buf_span(&title)));
    listed->is_named = shader->info.name;
    nt_buf_free(&title);
}

static int compare_steps(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Frees a quarter of the budget at a time, so that the sorting is rare. */
static void make_room(nt_page *page) {
    uint64_t *order = nt_realloc(NULL, page->steps.count * sizeof *order);
    uint32_t count = 0;
    for (uint32_t i = 0; i < page->steps.count; i++) {
        const nt_page_step *step = &page->steps.items[i];
        bool is_guilty = page->has_culprit && step->shader == page->guilty_shader;
        /* Of the guilty shader, the steps that follow the bad one matter least. */
        uint64_t rank = !is_guilty ? page->shaders.items[step->shader].last_step
                                   : UINT32_MAX - (i > page->culprit ? i : 0);
        if (step->diffs.length && !(is_guilty && i == page->culprit))
            order[count++] = rank << 32 | i;
    }
    qsort(order, count, sizeof *order, compare_steps);
    for (uint32_t i = 0; i < count && page->diff_bytes > MAX_DIFF_BYTES / 4 * 3; i++) {
        nt_buf *diffs = &page->steps.items[(uint32_t)order[i]].diffs;
        page->diff_bytes -= diffs->length;
        nt_buf_free(diffs);
        *diffs = (nt_buf){0};
    }
    free(order);
}

void nt_page_add_step(nt_page *page, const nt_transition *step, const nt_transition *change,
                      nt_span details) {
    if (nt_is_failure(step->outcome) && !page->has_culprit) {
        page->has_culprit = true;
        page->culprit = page->steps.count;
        page->guilty_shader = step->history;
    }
    while (page->shaders.count <= step->history)
        nt_push(&page->arena, &page->shaders, (nt_page_shader){0});
    nt_page_shader *shader = &page->shaders.items[step->history];
    set_title(page, shader, step->after);
    if (page->fact_bytes > MAX_FACT_BYTES &&
        !(page->has_culprit && step->history == page->guilty_shader)) {
        page->steps_left_out++;
        return;
    }
    nt_page_step added = {.shader = step->history};
    add_facts(step, details, &added.facts);
    if (step->outcome != NT_OUTCOME_UNCHANGED)
        add_diff(&added.diffs, "diff", step);
    if (change)
        add_diff(&added.diffs, "change", change);
    nt_buf_shrink(&added.facts);
    nt_buf_shrink(&added.diffs);
    page->fact_bytes += added.facts.length;
    page->diff_bytes += added.diffs.length;
    nt_push(&page->arena, &page->steps, added);
    shader->last_step = page->steps.count;
    if (page->diff_bytes > MAX_DIFF_BYTES)
        make_room(page);
}

/* In JSON a `<` stands only in strings, where it may be spelt as an escape. */
static void add_inside_script(nt_buf *out, nt_buf *json) {
    for (size_t i = 0; i < json->length; i++) {
        if (json->data[i] == '<')
            nt_buf_puts(out, "\\u003c");
        else
            nt_buf_putc(out, json->data[i]);
    }
    json->length = 0;
}

void nt_page_write(nt_page *page, const char *file, nt_span summary, nt_buf *out) {
    static const char marker[] = "@REPORT@";
    const char *html = (const char *)page_html, *gap = strstr(html, marker);
    nt_buf_add(out, html, gap - html);
    nt_buf json = {0};
    nt_json_begin_object(&json, NULL);
    nt_json_text(&json, "file", file);
    nt_json_span(&json, "summary", summary);
    nt_json_uint(&json, "steps_left_out", page->steps_left_out);
    nt_json_begin_array(&json, "shaders");
    nt_foreach_item(shader, &page->shaders)
        nt_json_text(&json, NULL, shader->title);
    nt_json_end_array(&json);
    nt_json_begin_array(&json, "steps");
    nt_foreach_item(step, &page->steps) {
        nt_buf_puts(&json, step == page->steps.items ? "\n" : ",\n");
        nt_json_begin_object(&json, NULL);
        nt_json_splice(&json, NULL, nt_buf_span(&step->facts));
        if (step->diffs.length)
            nt_json_splice(&json, NULL, nt_buf_span(&step->diffs));
        nt_json_end_object(&json);
        add_inside_script(out, &json);
    }
    add_inside_script(out, &json);
    nt_buf_printf(out, "]}%s", gap + strlen(marker));
    nt_buf_free(&json);
}

void nt_page_free(nt_page *page) {
    nt_foreach_item(step, &page->steps) {
        nt_buf_free(&step->facts);
        nt_buf_free(&step->diffs);
    }
    nt_arena_free(&page->arena);
}
