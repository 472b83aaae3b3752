/* Random pipelines are made from the passes' descriptors, so a new pass or option is fuzzed as soon
 * as it is registered. */
#include "triage/generate/cases.h"

#include <inttypes.h>

enum { MIN_SIZE = 40, MAX_SIZE = 300, MAX_STEPS = 6, MAX_OPTIONS_SET = 3 };

nt_fuzz_case nt_fuzz_case_at(uint64_t campaign, uint64_t number, uint32_t size) {
    nt_rng rng = {nt_hash_combine(campaign, number)};
    uint64_t seed = nt_rng_next(&rng) >> 16;
    return (nt_fuzz_case){seed, size ? size : MIN_SIZE + nt_rng_below(&rng, MAX_SIZE - MIN_SIZE)};
}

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
static bool can_draw(const nt_option *option) {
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
        if (can_draw(&rows[i]) &&
            nt_rng_below(rng, NT_MAX(count, 2U * MAX_OPTIONS_SET)) < MAX_OPTIONS_SET) {
            nt_buf_putc(out, separator);
            separator = ';';
            add_option(rng, &rows[i], out);
        }
    }
    if (separator != '<')
        nt_buf_putc(out, '>');
}

void nt_fuzz_pipeline(uint64_t seed, nt_buf *out) {
    nt_rng rng = {~seed};
    unsigned num_passes = 0;
    while (nt_registry_at(NULL, num_passes))
        num_passes++;
    for (unsigned left = 1 + nt_rng_below(&rng, MAX_STEPS); left;) {
        const nt_pass *pass = nt_registry_at(NULL, nt_rng_below(&rng, num_passes));
        if (nt_span_starts(nt_span_of(pass->name), "print-"))
            continue;
        add_step(&rng, pass, out);
        if (--left)
            nt_buf_putc(out, ',');
    }
}
