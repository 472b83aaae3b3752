/* Our own passes get random options from their descriptors, so a new pass or option is fuzzed as
 * soon as it is registered. Mesa's headers do not say which arguments make sense, or what a pass
 * assumes, so those are in a table. */
#include "triage/generate/pass_table.h"

#include <inttypes.h>

#include "triage/generate/choices.h"
#include "triage/generate/mesa_passes.h"
#include "utils/span.h"

enum { MAX_OPTIONS_SET = 3, MAX_WEIGHT = 1000 };

static void add_choice(nt_rng *rng, const char *words, nt_buf *out) {
    unsigned count = 1;
    for (const char *at = words; *at; at++)
        count += *at == '|';
    for (unsigned skip = nt_rng_below(rng, count); skip; skip--)
        words = strchr(words, '|') + 1;
    nt_buf_add(out, words, strcspn(words, "|"));
}

static void add_option(nt_rng *rng, const nt_option *option, nt_buf *out) {
    static const int64_t numbers[] = {0, 1, 2, 3, 4, 8, 16, 64};
    if (option->kind == NT_OPTION_FLAG) {
        nt_buf_printf(out, "%s%s", option->initial ? "no-" : "", option->name);
        return;
    }
    nt_buf_printf(out, "%s=", option->name);
    if (option->kind == NT_OPTION_CHOICE || (option->words && nt_rng_below(rng, 3) == 0))
        add_choice(rng, option->words, out);
    else
        nt_buf_printf(out, "%" PRId64, numbers[nt_rng_below(rng, NT_COUNT(numbers))]);
}

/* A number that is negative by default names something in the shader, such as a block. */
static bool can_choose(const nt_option *option) {
    return option->kind == NT_OPTION_FLAG || option->kind == NT_OPTION_CHOICE ||
           (option->kind == NT_OPTION_INT && option->initial >= 0);
}

static void add_step(nt_rng *rng, const nt_pass *pass, nt_buf *out) {
    const nt_option *rows = pass->options.rows;
    unsigned count = 0;
    while (rows && rows[count].name)
        count++;
    nt_buf_puts(out, pass->name);
    char separator = '<';
    for (unsigned i = 0; i < count; i++) {
        if (can_choose(&rows[i]) &&
            nt_rng_below(rng, NT_MAX(count, 2U * MAX_OPTIONS_SET)) < MAX_OPTIONS_SET) {
            nt_buf_putc(out, separator);
            separator = ';';
            add_option(rng, &rows[i], out);
        }
    }
    if (separator != '<')
        nt_buf_putc(out, '>');
}

void nt_write_fuzz_pass(nt_rng *rng, const nt_fuzz_pass *pass, nt_buf *out) {
    if (pass->own) {
        add_step(rng, pass->own, out);
        return;
    }
    nt_buf text = {0};
    nt_expand_choices(rng, pass->pipeline, &text);
    /* Optional arguments leave a `;` at the end of the list, or an empty list. */
    for (size_t i = 0; i < text.length; i++) {
        bool closes = text.data[i] == '>' && i;
        out->length -= closes && text.data[i - 1] == ';';
        if (closes && out->data[out->length - 1] == '<')
            out->length--;
        else
            nt_buf_putc(out, text.data[i]);
    }
    nt_buf_free(&text);
}

void nt_add_own_passes(nt_arena *arena, nt_fuzz_passes *passes) {
    const nt_pass *pass;
    for (unsigned i = 0; (pass = nt_registry_at(NULL, i)); i++) {
        if (!nt_span_starts(nt_span_of(pass->name), "print-"))
            nt_push(arena, passes, (nt_fuzz_pass){.name = pass->name, .own = pass, .weight = 1});
    }
}

nt_source nt_mesa_pass_table(void) {
    return (nt_source){.name = "mesa-passes.tsv", .text = nt_span_of((const char *)mesa_passes)};
}

bool nt_read_aims(nt_span names, uint32_t *aims) {
    while (names.length && !nt_span_is(names, "-")) {
        nt_span name = nt_span_cut(&names, ',');
        int aim = 0;
        while (aim < NT_NUM_AIMS && !nt_spans_equal(name, nt_choice_word(NT_AIM_NAMES, aim)))
            aim++;
        if (aim == NT_NUM_AIMS)
            return false;
        *aims |= 1U << aim;
    }
    return true;
}

/* Returns what is wrong, or NULL. Columns at the end may be left out. */
static const char *read_row(nt_span line, nt_fuzz_pass *pass, nt_releases *releases) {
    int64_t weight = 1;
    pass->pipeline = nt_span_word(&line);
    nt_span word = nt_span_word(&line);
    if (word.length && (!nt_span_to_int(word, &weight) || weight < 0 || weight > MAX_WEIGHT))
        return "the weight must be from 0 to 1000";
    pass->weight = (uint32_t)weight;
    if (!nt_read_aims(nt_span_word(&line), &pass->aims))
        return "the aims must be among " NT_AIM_NAMES;
    nt_traits *traits[] = {&pass->assumes_no, &pass->removes, &pass->adds};
    for (unsigned i = 0; i < NT_COUNT(traits); i++) {
        if (!nt_traits_parse(nt_span_word(&line), traits[i]))
            return "a trait is unknown";
    }
    pass->allows = nt_span_word(&line);
    word = nt_span_word(&line);
    pass->options = nt_span_is(word, "-") ? (nt_span){0} : word;
    word = nt_span_word(&line);
    *releases = word.length && !nt_span_is(word, "-") ? nt_read_releases(word) : NT_ALL_RELEASES;
    return !*releases    ? "the releases are unknown"
           : line.length ? "there are too many columns"
                         : NULL;
}

nt_status nt_read_pass_table(const nt_source *table, nt_releases releases, nt_arena *arena,
                             nt_diags *diags, nt_fuzz_passes *passes) {
    for (nt_span rest = nt_span_without_bom(table->text); rest.length;) {
        nt_span line = nt_span_cut(&rest, '\n'), first = line;
        if (!line.length || *line.text == '#' || nt_span_is(nt_span_word(&first), "pipeline"))
            continue;
        nt_fuzz_pass pass = {0};
        nt_releases wanted = 0;
        const char *wrong = passes->count == NT_FUZZ_MAX_PASSES ? "there are too many passes"
                                                                : read_row(line, &pass, &wanted);
        if (wrong) {
            nt_loc at = {.source = table, .offset = (uint32_t)(line.text - table->text.text)};
            nt_error(diags, at, "pass-table", "%s", wrong);
            return NT_BAD_INPUT;
        }
        nt_span steps = pass.pipeline, step = nt_span_cut(&steps, ',');
        pass.name = nt_arena_text(arena, nt_span_cut(&step, '<'));
        if (wanted & nt_release_bit(nt_newest_release(releases)))
            nt_push(arena, passes, pass);
    }
    return NT_OK;
}
