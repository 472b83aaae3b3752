#include "utils/span.h"

nt_span nt_span_cut(nt_span *span, char separator) {
    const char *at = span->length ? memchr(span->text, separator, span->length) : NULL;
    nt_span head = at ? nt_span_between(span->text, at) : *span;
    *span = nt_span_after(*span, head.length + (at != NULL));
    return nt_span_trim(head);
}

nt_span nt_span_line(nt_span *span) {
    nt_span line = {span->text, 0};
    while (line.length < span->length && line.text[line.length] != '\n' &&
           line.text[line.length] != '\r')
        line.length++;
    *span = nt_span_after(*span, line.length);
    nt_span_take(span, "\r");
    nt_span_take(span, "\n");
    return nt_span_trim(line);
}

nt_span nt_span_word(nt_span *span) {
    const char *at = span->text, *end = nt_span_end(*span);
    while (at < end && nt_is_blank(*at))
        at++;
    nt_span word = {at, 0};
    for (; at < end && !nt_is_blank(*at); at++)
        word.length++;
    while (at < end && nt_is_blank(*at))
        at++;
    *span = nt_span_between(at, end);
    return word;
}

bool nt_span_to_int(nt_span span, int64_t *value) {
    bool negative = nt_span_take(&span, "-");
    if (!negative)
        nt_span_take(&span, "+");
    unsigned base = nt_span_take(&span, "0x") || nt_span_take(&span, "0X") ? 16 : 10;
    uint64_t magnitude = 0;
    for (size_t i = 0; i < span.length; i++) {
        char c = span.text[i], lower = (char)(c | 0x20);
        unsigned digit = nt_is_digit(c) ? (unsigned)(c - '0')
                         : lower >= 'a' ? (unsigned)(lower - 'a' + 10)
                                        : 16;
        if (digit >= base || __builtin_mul_overflow(magnitude, base, &magnitude) ||
            __builtin_add_overflow(magnitude, digit, &magnitude))
            return false;
    }
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return span.length && !(negative && magnitude > (UINT64_C(1) << 63));
}
