#include "utils/buf.h"

#include <stdio.h>
#include <stdlib.h>

#include "utils/arena.h"

void nt_buf_grow(nt_buf *buf, size_t room) {
    buf->capacity = NT_MAX(buf->capacity * 2, buf->length + room + 256);
    buf->data = nt_realloc(buf->data, buf->capacity);
}

void nt_buf_free(nt_buf *buf) {
    free(buf->data);
    *buf = (nt_buf){0};
}

const char *nt_buf_text(nt_buf *buf) {
    *nt_buf_reserve(buf, 0) = '\0';
    return buf->data;
}

void nt_buf_vprintf(nt_buf *buf, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    char *at = nt_buf_reserve(buf, 64);
    size_t room = buf->capacity - buf->length;
    size_t length = (size_t)vsnprintf(at, room, format, args);
    if (length >= room)
        vsnprintf(nt_buf_reserve(buf, length), length + 1, format, again);
    va_end(again);
    buf->length += length;
}

void nt_buf_printf(nt_buf *buf, const char *format, ...) {
    va_list args;
    va_start(args, format);
    nt_buf_vprintf(buf, format, args);
    va_end(args);
}
