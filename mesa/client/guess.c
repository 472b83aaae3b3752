/* A log names each pass but none of its arguments. It does show what the pass made, though, so a
 * guess can be scored: run it, and count how far the result is from the next dump. The search
 * changes one argument at a time, to a few simple values, and keeps each change that comes closer.
 * It starts twice, from all off and from all on, since some arguments only work together. */
#include "mesa/client/guess.h"

#include <stdlib.h>

#include "mesa/client/wire.h"
#include "printer/printer.h"

/* A run takes a few milliseconds. A pass with many arguments is not searched to the end. */
enum { MAX_RUNS = 1500, MAX_ROUNDS = 3 };
#define FAR UINT64_MAX

/* ---- Scoring */

static void print_code(const nt_shader *shader, nt_buf *out) {
    nt_shader *copy = nt_shader_clone(shader);
    copy->header.count = 0;
    nt_foreach_function(fn, copy)
        fn->divergence_info = NT_DIVERGENCE_NONE;
    nt_renumber(copy);
    nt_print_shader(copy, out);
    nt_shader_free(copy);
}

/* Instructions that are alike, wherever they stand, fall in one bucket. */
static void count_instrs(const nt_shader *shader, int step, int *buckets, size_t num_buckets) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr_and_jump(instr, block) {
                uint64_t kind =
                    (uint64_t)instr->op << 16 | instr->bit_size << 8 | instr->num_components;
                /* The one before it tells a pass that only moves code what it has achieved. */
                buckets[nt_mix(kind) % num_buckets] += 2 * step;
                buckets[nt_hash_combine(kind, instr->prev ? instr->prev->op : 0) % num_buckets] +=
                    step;
            }
        }
    }
}

static uint64_t distance_to_log(nt_guessing *s, const nt_shader *result) {
    int buckets[4096] = {0};
    count_instrs(result, 1, buckets, NT_COUNT(buckets));
    count_instrs(s->replay->after, -1, buckets, NT_COUNT(buckets));
    nt_buf code = {0};
    print_code(result, &code);
    uint64_t distance = !nt_spans_equal(nt_buf_span(&code), nt_buf_span(&s->wanted));
    nt_buf_free(&code);
    for (size_t i = 0; i < NT_COUNT(buckets); i++)
        distance += (uint64_t)abs(buckets[i]);
    return distance;
}

nt_pipeline *nt_pipeline_of_guess(nt_guessing *s, const nt_guess *g) {
    nt_buf text = {0};
    nt_buf_printf(&text, "%s<", s->replay->pass);
    for (uint32_t i = 0; i < s->arguments->count; i++) {
        if (g->values[i])
            nt_buf_printf(&text, "%s=%s;", s->arguments->items[i].name, g->values[i]);
    }
    nt_buf_putc(&text, '>');
    nt_diags diags = {0};
    nt_pipeline *pipeline = nt_pipeline_parse(s->replay->registry, nt_buf_text(&text), &diags);
    assert(pipeline);
    nt_diags_clear(&diags);
    nt_buf_free(&text);
    if (s->replay->num_option_sets)
        s->replay->use_options(s->replay->data, g->option_set);
    return pipeline;
}

static void score(nt_guessing *s, nt_guess *g) {
    nt_pipeline *pipeline = nt_pipeline_of_guess(s, g);
    nt_shader *shader = nt_shader_clone(s->replay->before);
    nt_diags diags = {0};
    nt_run run = nt_run_defaults(&diags);
    uint64_t epoch = nt_shader_epoch(shader);
    nt_status status = nt_run_pipeline(&run, pipeline, shader);
    /* A wrong guess may well trip an assertion, but it is the validator that a log dies of. */
    bool is_invalid = status == NT_INVALID_IR && !*run.death.reason;
    if (s->replay->after)
        g->distance = status == NT_OK ? distance_to_log(s, shader) : FAR;
    else
        g->distance = is_invalid ? 0 : FAR;
    if (is_invalid || (status == NT_OK && nt_shader_epoch(shader) != epoch))
        nt_push(&s->arena, &s->tried, *g);
    if (status != NT_OK && !is_invalid && !s->obstacle)
        s->obstacle = nt_arena_text(&s->arena, nt_span_of(diags.list.items[0].message));
    /* Each further hang would cost the whole limit again. */
    s->runs += run.death.hung && *run.death.reason ? MAX_RUNS / 3 : 1;
    nt_run_free(&run);
    nt_diags_clear(&diags);
    nt_shader_free(shader);
    nt_pipeline_free(pipeline);
}

/* ---- Guessing */

static bool is_over(const nt_guessing *s, const nt_guess *best) {
    return !best->distance || s->runs >= MAX_RUNS;
}

static void try_value(nt_guessing *s, nt_guess *best, uint32_t argument, const char *value) {
    const char *now = best->values[argument];
    if (is_over(s, best) || (now && value ? strcmp(now, value) == 0 : now == value))
        return;
    nt_guess next = *best;
    size_t size = s->arguments->count * sizeof *next.values;
    next.values = memcpy(nt_arena_raw(&s->arena, size), best->values, size);
    next.values[argument] = value;
    score(s, &next);
    if (next.distance < best->distance)
        *best = next;
}

/* The enumerators of `set`, with `word` added or taken away; NULL for none. */
static const char *toggled(nt_guessing *s, const char *set, nt_span word) {
    nt_buf text = {0};
    bool had_it = false;
    for (nt_span rest = nt_span_of(set ?: ""); rest.length;) {
        nt_span one = nt_span_cut(&rest, '|');
        had_it |= nt_spans_equal(one, word);
        if (!nt_spans_equal(one, word))
            nt_buf_printf(&text, "|%.*s", NT_SPAN_ARGS(one));
    }
    if (!had_it)
        nt_buf_printf(&text, "|%.*s", NT_SPAN_ARGS(word));
    const char *copy = text.length ? nt_arena_text(&s->arena, nt_buf_span(&text)) + 1 : NULL;
    nt_buf_free(&text);
    return copy;
}

static void vary(nt_guessing *s, nt_guess *best, uint32_t i) {
    static const char numbers[][12] = {"1", "2", "4", "8", "16", "32", "64", "1024", "0xffffffff"};
    const nt_mesa_argument *argument = &s->arguments->items[i];
    if (argument->is_list)
        return;
    if (!argument->is_required)
        try_value(s, best, i, NULL);
    if (argument->kind == NT_MESA_FLAG || argument->kind == NT_MESA_REAL)
        try_value(s, best, i, "1");
    for (size_t n = 0; argument->kind == NT_MESA_NUMBER && n < NT_COUNT(numbers); n++)
        try_value(s, best, i, numbers[n]);
    for (nt_span rest = nt_span_of(argument->words); rest.length;) {
        nt_span word = nt_span_cut(&rest, '|');
        try_value(s, best, i,
                  argument->kind == NT_MESA_ENUM ? toggled(s, best->values[i], word)
                                                 : nt_arena_text(&s->arena, word));
    }
}

static const char *all_on(const nt_mesa_argument *argument) {
    /* Only a few enums are no sets of bits, and their words make no sense together. */
    bool is_set = strstr(argument->type, "options") || strstr(argument->type, "flags") ||
                  strcmp(argument->type, "nir_variable_mode") == 0;
    return argument->is_list                          ? NULL
           : argument->kind == NT_MESA_FLAG           ? "1"
           : argument->kind == NT_MESA_NUMBER         ? "8"
           : argument->kind == NT_MESA_ENUM && is_set ? argument->words
                                                      : NULL;
}

static nt_guess descend(nt_guessing *s, bool from_all_on) {
    nt_guess best = {.values = nt_new_array(&s->arena, const char *, s->arguments->count)};
    for (uint32_t i = 0; from_all_on && i < s->arguments->count; i++)
        best.values[i] = all_on(&s->arguments->items[i]);
    score(s, &best);
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        uint64_t at_start = best.distance;
        for (unsigned set = 0; set < s->replay->num_option_sets && !is_over(s, &best); set++) {
            nt_guess next = {.values = best.values, .option_set = set};
            score(s, &next);
            best = next.distance < best.distance ? next : best;
        }
        for (uint32_t i = 0; i < s->arguments->count; i++)
            vary(s, &best, i);
        if (best.distance == at_start)
            break;
    }
    return best;
}

/* Takes away each enumerator and each argument that the log's result does not need. */
static void simplify(nt_guessing *s, nt_guess *best) {
    for (uint32_t i = 0; i < s->arguments->count; i++) {
        const char *whole = best->values[i];
        best->distance = 1;
        if (!s->arguments->items[i].is_required)
            try_value(s, best, i, NULL);
        for (nt_span rest = nt_span_of(best->values[i] && strchr(whole, '|') ? whole : "");
             rest.length;) {
            best->distance = 1;
            try_value(s, best, i, toggled(s, best->values[i], nt_span_cut(&rest, '|')));
        }
    }
    best->distance = 0;
}

nt_guess nt_guess_arguments(nt_guessing *s) {
    if (s->replay->after)
        print_code(s->replay->after, &s->wanted);
    nt_guess best = descend(s, false);
    if (!is_over(s, &best) && s->arguments->count)
        best = descend(s, true);
    if (!best.distance)
        simplify(s, &best);
    nt_buf_free(&s->wanted);
    return best;
}
