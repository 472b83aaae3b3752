#include "parser/lines.h"

#include "utils/span.h"

enum { BLOCK = 32 << 10 };

static void convert_utf16(nt_lines *lines, size_t from) {
    nt_buf *wide = &lines->wide, *text = &lines->text;
    nt_buf_add(wide, text->data + from, text->length - from);
    text->length = from;
    size_t left = wide->length, room = 2 * left;
    char *in = wide->data, *out = nt_buf_reserve(text, room);
    iconv(lines->from_utf16, &in, &left, &out, &room);
    text->length = (size_t)(out - text->data);
    /* More than half a surrogate pair is left only by bytes that are not UTF-16. */
    lines->ended |= left > 3;
    memmove(wide->data, in, wide->length = left);
}

static void unify_newlines(nt_lines *lines, size_t from) {
    nt_buf *text = &lines->text;
    if (!lines->after_return && !memchr(text->data + from, '\r', text->length - from))
        return;
    size_t kept = from;
    for (size_t i = from; i < text->length; i++) {
        char c = text->data[i];
        if (c != '\n' || !lines->after_return)
            text->data[kept++] = (char)(c == '\r' ? '\n' : c);
        lines->after_return = c == '\r';
    }
    text->length = kept;
}

static bool refill(nt_lines *lines) {
    nt_buf *text = &lines->text;
    if (lines->start)
        memmove(text->data, text->data + lines->start, text->length -= lines->start);
    lines->start = 0;
    size_t from = text->length;
    ptrdiff_t count = lines->read(lines->stream, nt_buf_reserve(text, BLOCK), BLOCK);
    if (count < 0)
        return false;
    text->length += (size_t)count;
    lines->ended = !count;
    /* PowerShell redirects to UTF-16, with a byte-order mark. */
    nt_span head = {text->data, text->length};
    if (!lines->began && (nt_span_starts(head, "\xff\xfe") || nt_span_starts(head, "\xfe\xff"))) {
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        lines->from_utf16 = converter == (iconv_t)-1 ? NULL : converter;
    }
    lines->began = true;
    if (lines->from_utf16)
        convert_utf16(lines, from);
    unify_newlines(lines, from);
    lines->decorated = memchr(text->data, '\xa0', text->length) ||
                       memchr(text->data, '\xbf', text->length) ||
                       memchr(text->data, '\x1b', text->length);
    return true;
}

/* Of the terminal's control sequence at the start of `text`, such as a colour; else 0. */
static size_t control_length(nt_span text) {
    /* `tput sgr0` also selects a character set. */
    if (nt_span_starts(text, "\x1b("))
        return NT_MIN(3, text.length);
    if (!nt_span_starts(text, "\x1b["))
        return nt_span_starts(text, "\x1b");
    size_t length = 2;
    while (length < text.length && (nt_is_digit(text.text[length]) || text.text[length] == ';'))
        length++;
    return NT_MIN(length + 1, text.length);
}

/* Web pages turn runs of spaces into no-break spaces, the logs of CI jobs keep colours, and a file
 * that was joined or quoted has its byte-order mark in mid-text. We look at the end of what is
 * kept, so that removing one of these cannot make another. */
static nt_span undecorated(char *line, size_t length) {
    size_t kept = 0;
    for (nt_span rest = {line, length}; rest.length;) {
        size_t skipped = control_length(rest);
        if (!skipped)
            line[kept++] = rest.text[skipped++];
        rest = nt_span_after(rest, skipped);
        if (nt_span_ends((nt_span){line, kept}, NT_BOM))
            kept -= strlen(NT_BOM);
        else if (nt_span_ends((nt_span){line, kept}, "\xc2\xa0"))
            line[--kept - 1] = ' ';
    }
    return (nt_span){line, kept};
}

/* GitLab starts each line of a job's log with a time and a stream. After them comes a blank, or a
 * `+` if the runner had to cut the line before. */
static const char gitlab_stamp[] = "0000-00-00T00:00:00.000000Z 00";
enum { STAMP_LENGTH = sizeof gitlab_stamp + 1, MAX_JOINED = 1 << 16 };

static bool has_gitlab_stamp(const char *line, size_t length) {
    if (length < STAMP_LENGTH)
        return false;
    for (const char *stamp = gitlab_stamp; *stamp; stamp++, line++) {
        if (*stamp == '0' ? !nt_is_digit(*line) : *line != *stamp)
            return false;
    }
    return true;
}

/* Moves the `length` bytes of the first line up against the text of the second, if that is the rest
 * of it. */
static bool join_continued(nt_lines *lines, size_t length) {
    char *start = lines->text.data + lines->start, *next = start + length + 1;
    if (!has_gitlab_stamp(next, lines->text.length - lines->start - length - 1) ||
        next[STAMP_LENGTH - 1] != '+')
        return false;
    memmove(start + STAMP_LENGTH + 1, start, length);
    lines->start += STAMP_LENGTH + 1;
    lines->number++;
    return true;
}

nt_line_result nt_lines_next(nt_lines *lines, nt_span *line) {
    for (size_t searched = 0;;) {
        size_t left = lines->text.length - lines->start;
        char *start = left ? lines->text.data + lines->start : NULL;
        char *newline = left ? memchr(start + searched, '\n', left - searched) : NULL;
        size_t length = newline ? (size_t)(newline - start) : left;
        bool may_continue = newline && length < MAX_JOINED && has_gitlab_stamp(start, length);
        if (may_continue && join_continued(lines, length)) {
            searched = length;
            continue;
        }
        bool undecided = may_continue && left <= length + STAMP_LENGTH;
        if ((newline && !undecided) || (lines->ended && left)) {
            lines->start += length + (newline != NULL);
            lines->number++;
            *line = lines->decorated ? undecorated(start, length) : (nt_span){start, length};
            return NT_LINE;
        }
        if (lines->ended || left > NT_MAX_LINE_BYTES)
            return lines->ended ? NT_LINES_ENDED : NT_LINE_TOO_LONG;
        searched = length;
        if (!refill(lines))
            return NT_LINES_FAILED;
    }
}

void nt_lines_free(nt_lines *lines) {
    if (lines->from_utf16)
        iconv_close(lines->from_utf16);
    nt_buf_free(&lines->text);
    nt_buf_free(&lines->wide);
}

ptrdiff_t nt_read_memory(void *stream, char *bytes, size_t capacity) {
    nt_span *memory = stream;
    size_t count = NT_MIN(capacity, memory->length);
    if (count) {
        memcpy(bytes, memory->text, count);
        *memory = nt_span_after(*memory, count);
    }
    return (ptrdiff_t)count;
}
