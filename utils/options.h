/* Typed option tables, for passes and for command lines: parsing, defaults, help and printing all
 * come from one row per option. A row names a field of the caller's struct.
 *
 *     .options = NT_OPTIONS(options,
 *         NT_FLAG(options, ignore_undef, "ignore-undef", false, "An undef stands for anything"),
 *         NT_INT(options, limit, "limit", 8, "The most instructions to move"))
 *
 * A name may list other spellings after the main one: "pass|passes|p". In a pipeline, a list that
 * is also spelt `*` takes the bare names that no other row has. */
#pragma once

#include "utils/diag.h"
#include "utils/suggest.h"

typedef enum nt_option_kind {
    NT_OPTION_FLAG,   /* bool: `name` or `no-name` */
    NT_OPTION_INT,    /* int64_t: `name=N`; the word in `words`, if any, stands for INT64_MAX */
    NT_OPTION_CHOICE, /* int: the position of the value among `words`, which are parted by `|`;
                         if one of them is `yes`, the bare name means that */
    NT_OPTION_TEXT,   /* const char *, NULL when not given */
    NT_OPTION_LIST,   /* nt_texts: each value that was given */
    NT_OPTION_FLOAT,  /* double, which is finite; `initial` holds its bits */
} nt_option_kind;

typedef NT_VEC(const char *) nt_texts;

typedef struct nt_option {
    const char *name;
    nt_option_kind kind;
    size_t offset;
    int64_t initial;
    const char *words; /* for NT_OPTION_TEXT, what help calls the value: "FILE" */
    const char *help;
} nt_option;

typedef struct nt_options {
    const nt_option *rows; /* ends with a row that has no name; NULL for no options */
    size_t size;           /* of the struct */
} nt_options;

#define NT_OPTIONS(T, ...)                                                                         \
    { (const nt_option[]){__VA_ARGS__, {0}}, sizeof(T) }
#define NT_FLAG(T, field, name, initial, help)                                                     \
    { name, NT_OPTION_FLAG, offsetof(T, field), initial, NULL, help }
#define NT_INT(T, field, name, initial, help)                                                      \
    { name, NT_OPTION_INT, offsetof(T, field), initial, NULL, help }
#define NT_INT_OR_ALL(T, field, name, initial, help)                                               \
    { name, NT_OPTION_INT, offsetof(T, field), initial, "all", help }
#define NT_CHOICE(T, field, name, words, initial, help)                                            \
    { name, NT_OPTION_CHOICE, offsetof(T, field), initial, words, help }
#define NT_TEXT(T, field, name, what, help)                                                        \
    { name, NT_OPTION_TEXT, offsetof(T, field), 0, what, help }
#define NT_LIST(T, field, name, what, help)                                                        \
    { name, NT_OPTION_LIST, offsetof(T, field), 0, what, help }

#define nt_foreach_option(row, options)                                                            \
    for (const nt_option *row = (options)->rows; row && row->name; row++)

/* Word `n` of `a|b|c`; it has no text past the last. */
nt_span nt_choice_word(const char *words, int n);
/* The main spelling. */
nt_span nt_option_name(const nt_option *row);
/* Sets every field that has a row. */
void nt_options_init(const nt_options *options, void *values);
/* NULL if there is none. `negated` tells whether it is a flag spelt `no-name`. */
const nt_option *nt_options_find(const nt_options *options, nt_span name, bool *negated);
/* Offers each name of the table. */
void nt_options_suggest(const nt_options *options, nt_arena *arena, nt_suggestion *suggestion);
/* Whether the bare name means nothing. */
bool nt_option_needs_value(const nt_option *row);
/* `value.text` is NULL for the bare name. Texts are copied to `arena`. A number may be negative
 * only if the row's default is. Returns NULL, or what is wrong, also in `arena`. */
const char *nt_option_set(const nt_option *row, void *values, bool negated, nt_span value,
                          nt_arena *arena);
/* Appends `name=value`, `name` or `no-name`; nothing for a text that is not set. */
void nt_option_print(const nt_option *row, const void *values, nt_buf *out);
bool nt_option_is_default(const nt_option *row, const void *values);
/* Value `i` of a text or a list; NULL past the last, and for other kinds. */
const char *nt_option_text_at(const nt_option *row, const void *values, uint32_t i);
/* Whether help calls its value something that is, or may be, the name of a file. */
bool nt_option_names_file(const nt_option *row);
/* Appends the form that help shows: `limit=N|all`, `speculate=none|alu|safe`. */
void nt_option_usage(const nt_option *row, nt_buf *out);
/* Appends the default, `on`, `off`, `8`; nothing for a text, or for a negative number, which stands
 * for "not given". */
void nt_option_default(const nt_option *row, nt_buf *out);
