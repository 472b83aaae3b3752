#include "triage/generate/choices.h"

#include "utils/span.h"

enum { MAX_ALTERNATIVES = 64 };

typedef struct group {
    nt_span alternatives[MAX_ALTERNATIVES];
    unsigned count;
} group;

/* Reads up to and past the bracket that closes the group, or to the end of the text. */
static group read_group(nt_span *text) {
    group found = {0};
    const char *start = text->text, *at = start, *end = nt_span_end(*text);
    for (int depth = 0; at < end && depth >= 0; at++) {
        depth += (strchr("{[(", *at) != NULL) - (strchr("}])", *at) != NULL);
        if ((depth < 0 || (*at == '|' && !depth)) && found.count < MAX_ALTERNATIVES) {
            found.alternatives[found.count++] = nt_span_between(start, at);
            start = at + 1;
        }
    }
    *text = nt_span_between(at, end);
    return found;
}

/* How much is taken varies too, so that small and large subsets are both common. */
static void add_subset(nt_rng *rng, const group *from, bool is_mask, nt_buf *out) {
    unsigned sure = is_mask ? nt_rng_below(rng, from->count) : from->count;
    unsigned quarters = 1 + nt_rng_below(rng, 3);
    size_t start = out->length;
    for (unsigned i = 0; i < from->count; i++) {
        if (i != sure && nt_rng_below(rng, 4) >= quarters)
            continue;
        if (is_mask && out->length > start)
            nt_buf_putc(out, '|');
        nt_expand_choices(rng, from->alternatives[i], out);
        if (!is_mask)
            nt_buf_putc(out, ';');
    }
}

void nt_expand_choices(nt_rng *rng, nt_span pattern, nt_buf *out) {
    size_t last_start = 0, last_end = 0;
    while (pattern.length) {
        bool is_mask = nt_span_take(&pattern, "[");
        if (is_mask || nt_span_take(&pattern, "(?")) {
            group from = read_group(&pattern);
            add_subset(rng, &from, is_mask, out);
        } else if (nt_span_take(&pattern, "{")) {
            group from = read_group(&pattern);
            last_start = out->length;
            nt_expand_choices(rng, from.alternatives[nt_rng_below(rng, from.count)], out);
            last_end = out->length;
        } else if (nt_span_take(&pattern, "$")) {
            for (size_t i = last_start; i < last_end; i++)
                nt_buf_putc(out, out->data[i]);
        } else {
            nt_buf_putc(out, pattern.text[0]);
            pattern = nt_span_after(pattern, 1);
        }
    }
}

unsigned nt_choose_weighted(nt_rng *rng, const uint32_t *weights, unsigned count) {
    uint64_t sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += weights[i];
    uint64_t left = sum ? nt_rng_next(rng) % sum : 0;
    unsigned i = 0;
    while (i < count && left >= weights[i])
        left -= weights[i++];
    return i;
}
