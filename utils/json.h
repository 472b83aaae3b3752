/* The one writer of JSON. What it writes is always valid UTF-8, whatever bytes a name holds.
 *
 *     nt_json_begin_object(out, NULL);
 *     nt_json_text(out, "pass", name);
 *     nt_json_begin_array(out, "lines");
 *     nt_json_uint(out, NULL, 7);
 *     nt_json_end_array(out);
 *     nt_json_end_object(out);
 *
 * `key` is NULL for an element of an array, and for the outermost value. There is no state but the
 * buffer, whose last byte tells whether a comma is due: none is at its start or after a newline. So
 * members can be gathered in a buffer of their own, and put in place later with nt_json_splice. */
#pragma once

#include "utils/buf.h"

void nt_json_begin_object(nt_buf *out, const char *key);
void nt_json_begin_array(nt_buf *out, const char *key);

static inline void nt_json_end_object(nt_buf *out) {
    nt_buf_putc(out, '}');
}

static inline void nt_json_end_array(nt_buf *out) {
    nt_buf_putc(out, ']');
}

/* NULL is the empty text. A byte that is no part of a UTF-8 character is read as Latin-1. */
void nt_json_text(nt_buf *out, const char *key, const char *text);
void nt_json_span(nt_buf *out, const char *key, nt_span text);
void nt_json_int(nt_buf *out, const char *key, int64_t value);
void nt_json_uint(nt_buf *out, const char *key, uint64_t value);
void nt_json_bool(nt_buf *out, const char *key, bool value);
void nt_json_null(nt_buf *out, const char *key);
/* Appends what this writer made in another buffer: one value, or, with no key, any number of
 * members or elements. */
void nt_json_splice(nt_buf *out, const char *key, nt_span json);
/* Starts the next member or element, which must follow, on a new line. */
void nt_json_new_line(nt_buf *out);
