/* Taking text apart without copying it. */
#pragma once

#include "utils/base.h"

static inline bool nt_is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static inline bool nt_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline const char *nt_span_end(nt_span span) {
    return span.text + span.length;
}

static inline nt_span nt_span_between(const char *start, const char *end) {
    return (nt_span){start, (size_t)(end - start)};
}

static inline nt_span nt_span_after(nt_span span, size_t count) {
    return (nt_span){span.text + count, span.length - count};
}

static inline bool nt_spans_equal(nt_span a, nt_span b) {
    return a.length == b.length && (!a.length || memcmp(a.text, b.text, a.length) == 0);
}

static inline bool nt_span_ends(nt_span span, const char *suffix) {
    return span.length >= strlen(suffix) &&
           nt_span_is(nt_span_after(span, span.length - strlen(suffix)), suffix);
}

/* Removes `prefix` if the text starts with it. */
static inline bool nt_span_take(nt_span *span, const char *prefix) {
    if (!nt_span_starts(*span, prefix))
        return false;
    *span = nt_span_after(*span, strlen(prefix));
    return true;
}

static inline nt_span nt_span_trim(nt_span span) {
    while (span.length && nt_is_blank(span.text[0]))
        span = nt_span_after(span, 1);
    while (span.length && nt_is_blank(span.text[span.length - 1]))
        span.length--;
    return span;
}

#define NT_BOM "\xef\xbb\xbf"

static inline nt_span nt_span_without_bom(nt_span span) {
    nt_span_take(&span, NT_BOM);
    return span;
}

/* Where `needle` first occurs, or NULL. */
static inline const char *nt_span_find(nt_span span, const char *needle) {
    return span.length ? memmem(span.text, span.length, needle, strlen(needle)) : NULL;
}

/* Removes and returns, trimmed, what stands before the first `separator`, or all there is. */
nt_span nt_span_cut(nt_span *span, char separator);
/* Removes and returns, trimmed, the first line. It may end in LF, CR or both. */
nt_span nt_span_line(nt_span *span);
/* Removes and returns the first run of non-blanks, and the blanks on both sides of it. */
nt_span nt_span_word(nt_span *span);
/* The whole text as a decimal or 0x number with an optional sign. Up to 2^64 - 1, which wraps. */
bool nt_span_to_int(nt_span span, int64_t *value);
