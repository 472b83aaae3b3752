/* Typed option tables, for passes and for command lines: parsing, defaults, help and printing all
 * come from one row per option. A row names a field of the caller's struct.
 *
 *     .options = NT_OPTIONS(options,
 *         NT_FLAG(options, ignore_undef, "ignore-undef", false, "Let an undef stand for any
 * value"), NT_INT(options, limit, "limit", 8, "The most instructions to move")) */
#pragma once

#include "utils/base.h"

typedef enum nt_option_kind {
    NT_OPTION_FLAG,   /* bool: `name` or `no-name` */
    NT_OPTION_INT,    /* int64_t: `name=N`; the word in `words`, if any, stands for INT64_MAX */
    NT_OPTION_CHOICE, /* int: the position of the value among `words`, which are parted by `|` */
    NT_OPTION_TEXT,   /* const char *, NULL when not given */
} nt_option_kind;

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
