#include "utils/json.h"

#include <inttypes.h>

/* The length of the UTF-8 character at the start, or 0. The range of the second byte is what rules
 * out overlong forms, surrogates and all past U+10FFFF (RFC 3629, section 4). */
static size_t character_length(const unsigned char *at, size_t left) {
    if (*at < 0x80)
        return 1;
    size_t length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    if (*at < 0xc2 || *at > 0xf4 || left < length)
        return 0;
    unsigned least = *at == 0xe0 ? 0xa0 : *at == 0xf0 ? 0x90 : 0x80;
    unsigned most = *at == 0xed ? 0x9f : *at == 0xf4 ? 0x8f : 0xbf;
    bool valid = at[1] >= least && at[1] <= most;
    for (size_t i = 2; i < length; i++)
        valid &= (at[i] & 0xc0) == 0x80;
    return valid ? length : 0;
}

static void add_string(nt_buf *out, nt_span text) {
    nt_buf_putc(out, '"');
    for (size_t i = 0; i < text.length;) {
        const unsigned char *at = (const unsigned char *)text.text + i;
        size_t length = character_length(at, text.length - i);
        if (*at == '"' || *at == '\\')
            nt_buf_printf(out, "\\%c", *at);
        else if (*at < ' ' || !length)
            nt_buf_printf(out, "\\u%04x", *at);
        else
            nt_buf_add(out, text.text + i, length);
        i += NT_MAX(length, 1);
    }
    nt_buf_putc(out, '"');
}

static bool needs_comma(const nt_buf *out) {
    return out->length && !strchr("{[\n ", out->data[out->length - 1]);
}

static void start_value(nt_buf *out, const char *key) {
    if (needs_comma(out))
        nt_buf_puts(out, ", ");
    if (key) {
        add_string(out, nt_span_of(key));
        nt_buf_puts(out, ": ");
    }
}

void nt_json_splice(nt_buf *out, const char *key, nt_span json) {
    if (!json.length)
        return;
    start_value(out, key);
    nt_buf_add(out, json.text, json.length);
}

void nt_json_begin_object(nt_buf *out, const char *key) {
    nt_json_splice(out, key, nt_span_of("{"));
}

void nt_json_begin_array(nt_buf *out, const char *key) {
    nt_json_splice(out, key, nt_span_of("["));
}

void nt_json_span(nt_buf *out, const char *key, nt_span text) {
    start_value(out, key);
    add_string(out, text);
}

void nt_json_text(nt_buf *out, const char *key, const char *text) {
    nt_json_span(out, key, nt_span_of(text ? text : ""));
}

void nt_json_int(nt_buf *out, const char *key, int64_t value) {
    start_value(out, key);
    nt_buf_printf(out, "%" PRId64, value);
}

void nt_json_uint(nt_buf *out, const char *key, uint64_t value) {
    start_value(out, key);
    nt_buf_printf(out, "%" PRIu64, value);
}

void nt_json_bool(nt_buf *out, const char *key, bool value) {
    nt_json_splice(out, key, nt_span_of(value ? "true" : "false"));
}

void nt_json_null(nt_buf *out, const char *key) {
    nt_json_splice(out, key, nt_span_of("null"));
}

void nt_json_new_line(nt_buf *out) {
    nt_buf_puts(out, needs_comma(out) ? ",\n " : "\n ");
}
