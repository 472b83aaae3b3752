#include "utils/options.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FIELD(T, row, values) (*(T *)((char *)(values) + (row)->offset))

nt_span nt_choice_word(const char *words, int n) {
    for (; n > 0; n--) {
        words = strchr(words, '|');
        if (!words++)
            return (nt_span){0};
    }
    return (nt_span){words, strcspn(words, "|")};
}

static int find_word(const char *words, nt_span wanted) {
    for (int n = 0;; n++) {
        size_t length = strcspn(words, "|");
        if (length == wanted.length && memcmp(words, wanted.text, length) == 0)
            return n;
        if (!words[length])
            return -1;
        words += length + 1;
    }
}

nt_span nt_option_name(const nt_option *row) {
    return nt_choice_word(row->name, 0);
}

static double initial_float(const nt_option *row) {
    double value;
    memcpy(&value, &row->initial, sizeof value);
    return value;
}

void nt_options_init(const nt_options *options, void *values) {
    nt_foreach_option(row, options) {
        switch (row->kind) {
        case NT_OPTION_FLAG: FIELD(bool, row, values) = row->initial; break;
        case NT_OPTION_INT: FIELD(int64_t, row, values) = row->initial; break;
        case NT_OPTION_CHOICE: FIELD(int, row, values) = (int)row->initial; break;
        case NT_OPTION_TEXT: FIELD(const char *, row, values) = NULL; break;
        case NT_OPTION_LIST: FIELD(nt_texts, row, values) = (nt_texts){0}; break;
        case NT_OPTION_FLOAT: FIELD(double, row, values) = initial_float(row); break;
        }
    }
}

static const nt_option *find_row(const nt_options *options, nt_span name) {
    nt_foreach_option(row, options) {
        if (find_word(row->name, name) >= 0)
            return row;
    }
    return NULL;
}

const nt_option *nt_options_find(const nt_options *options, nt_span name, bool *negated) {
    const nt_option *row = find_row(options, name);
    *negated = !row && nt_span_starts(name, "no-");
    if (!*negated)
        return row;
    row = find_row(options, (nt_span){name.text + 3, name.length - 3});
    return row && row->kind == NT_OPTION_FLAG ? row : NULL;
}

void nt_options_suggest(const nt_options *options, nt_arena *arena, nt_suggestion *suggestion) {
    nt_foreach_option(row, options)
        nt_suggest(suggestion, nt_arena_text(arena, nt_option_name(row)));
}

bool nt_option_needs_value(const nt_option *row) {
    if (row->kind == NT_OPTION_CHOICE)
        return find_word(row->words, nt_span_of("yes")) < 0;
    return row->kind != NT_OPTION_FLAG;
}

static bool set_flag(const nt_option *row, void *values, bool negated, nt_span value) {
    int word = value.text ? find_word("0|1|false|true|off|on|no|yes", value) : 1;
    FIELD(bool, row, values) = (word & 1) != negated;
    return word >= 0;
}

static bool set_int(const nt_option *row, void *values, const char *text) {
    if (row->words && strcmp(text, row->words) == 0) {
        FIELD(int64_t, row, values) = INT64_MAX;
        return true;
    }
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, nt_span_starts(nt_span_of(text), "0x") ? 16 : 10);
    FIELD(int64_t, row, values) = number;
    return end != text && !*end && !errno && (number >= 0 || row->initial < 0);
}

static bool set_float(const nt_option *row, void *values, const char *text) {
    char *end;
    double number = FIELD(double, row, values) = strtod(text, &end);
    return end != text && !*end && isfinite(number);
}

static bool set_choice(const nt_option *row, void *values, nt_span value) {
    return (FIELD(int, row, values) = find_word(row->words, value)) >= 0;
}

static const char *complain(const nt_option *row, nt_span value, nt_arena *arena) {
    nt_buf text = {0};
    nt_buf_printf(&text, "'%.*s' needs ", NT_SPAN_ARGS(nt_option_name(row)));
    switch (row->kind) {
    case NT_OPTION_FLAG: nt_buf_puts(&text, "no value, or true or false"); break;
    case NT_OPTION_INT:
        nt_buf_puts(&text, row->initial < 0 ? "a whole number" : "a whole number from 0 up");
        if (row->words)
            nt_buf_printf(&text, " or '%s'", row->words);
        break;
    case NT_OPTION_CHOICE: nt_buf_printf(&text, "one of %s", row->words); break;
    case NT_OPTION_FLOAT: nt_buf_puts(&text, "a number"); break;
    default: nt_buf_puts(&text, "a value"); break;
    }
    if (value.text)
        nt_buf_printf(&text, ", not '%.*s'", NT_SPAN_ARGS(value));
    const char *message = nt_arena_text(arena, nt_buf_span(&text));
    nt_buf_free(&text);
    return message;
}

static bool set_value(const nt_option *row, void *values, bool negated, nt_span value,
                      nt_arena *arena) {
    if (!value.text && nt_option_needs_value(row))
        return false;
    switch (row->kind) {
    case NT_OPTION_FLAG: return set_flag(row, values, negated, value);
    case NT_OPTION_INT: return set_int(row, values, nt_arena_text(arena, value));
    case NT_OPTION_FLOAT: return set_float(row, values, nt_arena_text(arena, value));
    case NT_OPTION_CHOICE: return set_choice(row, values, value.text ? value : nt_span_of("yes"));
    case NT_OPTION_TEXT: FIELD(const char *, row, values) = nt_arena_text(arena, value); break;
    case NT_OPTION_LIST:
        nt_push(arena, &FIELD(nt_texts, row, values), nt_arena_text(arena, value));
        break;
    }
    return true;
}

const char *nt_option_set(const nt_option *row, void *values, bool negated, nt_span value,
                          nt_arena *arena) {
    return set_value(row, values, negated, value, arena) ? NULL : complain(row, value, arena);
}

static void print_int(const nt_option *row, int64_t number, nt_buf *out) {
    if (row->words && number == INT64_MAX)
        nt_buf_puts(out, row->words);
    else
        nt_buf_printf(out, "%" PRId64, number);
}

/* Short if that reads back as the same number. */
static void print_float(double number, nt_buf *out) {
    char text[32];
    snprintf(text, sizeof text, "%g", number);
    nt_buf_printf(out, strtod(text, NULL) == number ? "%g" : "%.17g", number);
}

/* Quoted, with its quotes doubled, if the reader of pipelines would stop inside it. */
static void print_text(nt_span name, const char *text, nt_buf *out) {
    const char *quote = !*text || strpbrk(text, ";<>\" \t") ? "\"" : "";
    nt_buf_printf(out, "%.*s=%s", NT_SPAN_ARGS(name), quote);
    for (; *text; text++) {
        if (*text == '"')
            nt_buf_putc(out, '"');
        nt_buf_putc(out, *text);
    }
    nt_buf_puts(out, quote);
}

void nt_option_print(const nt_option *row, const void *values, nt_buf *out) {
    nt_span name = nt_option_name(row);
    switch (row->kind) {
    case NT_OPTION_FLAG:
        nt_buf_printf(out, "%s%.*s", FIELD(bool, row, values) ? "" : "no-", NT_SPAN_ARGS(name));
        break;
    case NT_OPTION_INT:
        nt_buf_printf(out, "%.*s=", NT_SPAN_ARGS(name));
        print_int(row, FIELD(int64_t, row, values), out);
        break;
    case NT_OPTION_FLOAT:
        nt_buf_printf(out, "%.*s=", NT_SPAN_ARGS(name));
        print_float(FIELD(double, row, values), out);
        break;
    case NT_OPTION_CHOICE:
        nt_buf_printf(out, "%.*s=%.*s", NT_SPAN_ARGS(name),
                      NT_SPAN_ARGS(nt_choice_word(row->words, FIELD(int, row, values))));
        break;
    case NT_OPTION_TEXT:
        if (FIELD(const char *, row, values))
            print_text(name, FIELD(const char *, row, values), out);
        break;
    case NT_OPTION_LIST:
        for (uint32_t i = 0; i < FIELD(nt_texts, row, values).count; i++) {
            nt_buf_puts(out, i ? ";" : "");
            print_text(name, FIELD(nt_texts, row, values).items[i], out);
        }
        break;
    }
}

bool nt_option_is_default(const nt_option *row, const void *values) {
    switch (row->kind) {
    case NT_OPTION_FLAG: return FIELD(bool, row, values) == (bool)row->initial;
    case NT_OPTION_INT: return FIELD(int64_t, row, values) == row->initial;
    case NT_OPTION_CHOICE: return FIELD(int, row, values) == row->initial;
    case NT_OPTION_FLOAT: return FIELD(double, row, values) == initial_float(row);
    case NT_OPTION_TEXT: return !FIELD(const char *, row, values);
    case NT_OPTION_LIST: return !FIELD(nt_texts, row, values).count;
    }
    return true;
}

const char *nt_option_text_at(const nt_option *row, const void *values, uint32_t i) {
    if (row->kind == NT_OPTION_TEXT)
        return i ? NULL : FIELD(const char *, row, values);
    bool has_it = row->kind == NT_OPTION_LIST && i < FIELD(nt_texts, row, values).count;
    return has_it ? FIELD(nt_texts, row, values).items[i] : NULL;
}

bool nt_option_names_file(const nt_option *row) {
    static const char kinds[][8] = {"FILE", "DIR", "LIB", "SCRIPT", "PROGRAM", "COMMAND", "OLD"};
    bool is_text = row->kind == NT_OPTION_TEXT || row->kind == NT_OPTION_LIST;
    for (unsigned i = 0; is_text && row->words && i < NT_COUNT(kinds); i++) {
        if (strstr(row->words, kinds[i]))
            return true;
    }
    return false;
}

void nt_option_usage(const nt_option *row, nt_buf *out) {
    nt_span name = nt_option_name(row);
    nt_buf_add(out, name.text, name.length);
    if (row->kind == NT_OPTION_INT || row->kind == NT_OPTION_FLOAT)
        nt_buf_printf(out, "=N%s%s", row->words ? "|" : "", row->words ? row->words : "");
    else if (row->kind != NT_OPTION_FLAG)
        nt_buf_printf(out, nt_option_needs_value(row) ? "=%s" : "[=%s]", row->words);
}

void nt_option_default(const nt_option *row, nt_buf *out) {
    if (row->kind == NT_OPTION_FLAG)
        nt_buf_puts(out, row->initial ? "on" : "off");
    else if (row->kind == NT_OPTION_INT && row->initial >= 0)
        print_int(row, row->initial, out);
    else if (row->kind == NT_OPTION_FLOAT)
        print_float(initial_float(row), out);
    else if (row->kind == NT_OPTION_CHOICE)
        nt_buf_printf(out, "%.*s", NT_SPAN_ARGS(nt_choice_word(row->words, (int)row->initial)));
}
