/* A growing text buffer on the heap. Zeroed is empty. */
#pragma once

#include <stdarg.h>

#include "utils/base.h"

typedef struct nt_buf {
    char *data; /* terminated only by nt_buf_text */
    size_t length, capacity;
} nt_buf;

void nt_buf_grow(nt_buf *buf, size_t room);
void nt_buf_free(nt_buf *buf);
/* The contents, terminated; good until the next change. */
const char *nt_buf_text(nt_buf *buf);
void nt_buf_printf(nt_buf *buf, const char *format, ...) NT_PRINTF(2, 3);
void nt_buf_vprintf(nt_buf *buf, const char *format, va_list args) NT_PRINTF(2, 0);
static inline const char *nt_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* Where at least `room` bytes may be written; the caller then advances `length`. */
static inline char *nt_buf_reserve(nt_buf *buf, size_t room) {
    if (NT_UNLIKELY(buf->capacity - buf->length <= room))
        nt_buf_grow(buf, room);
    return buf->data + buf->length;
}

static inline void nt_buf_add(nt_buf *buf, const char *text, size_t length) {
    if (length)
        memcpy(nt_buf_reserve(buf, length), text, length);
    buf->length += length;
}

static inline void nt_buf_puts(nt_buf *buf, const char *text) {
    nt_buf_add(buf, text, strlen(text));
}

static inline void nt_buf_putc(nt_buf *buf, char c) {
    *nt_buf_reserve(buf, 1) = c;
    buf->length++;
}

static inline nt_span nt_buf_span(nt_buf *buf) {
    return (nt_span){nt_buf_text(buf), buf->length};
}
