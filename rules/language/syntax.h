/* The stages that take one rule from text to nodes, and what they share:
 *
 *     lexer.re, grammar.y   text to a syntax tree
 *     mesa.c                a Python tuple's tree to the tree of our own spelling
 *     terms.c, conditions.c the tree to nt_nodes
 *     widths.c, infer.c     channels and bit sizes
 *
 * One expression grammar reads our rules, Python's tuples, and the C inside their strings. */
#pragma once

#include "rules/rules.h"
#include "utils/span.h"

typedef enum nt_syntax_kind {
    NT_SYNTAX_NAME,
    NT_SYNTAX_NUMBER,
    NT_SYNTAX_STRING,    /* `text` is what stands between the quotes */
    NT_SYNTAX_TUPLE,     /* (right, ...) */
    NT_SYNTAX_CALL,      /* left(right, ...) */
    NT_SYNTAX_PREFIX,    /* text left */
    NT_SYNTAX_BINARY,    /* left text right */
    NT_SYNTAX_SIZE,      /* left@text */
    NT_SYNTAX_PREDICATE, /* left:text */
    NT_SYNTAX_MEMBER,    /* left.text, left->text */
} nt_syntax_kind;

typedef struct nt_syntax {
    nt_syntax_kind kind;
    nt_span text; /* inside the file's text, which makes it the location too */
    struct nt_syntax *left, *right;
    struct nt_syntax *next; /* in a list of elements or arguments */
} nt_syntax;

typedef struct nt_rule_syntax {
    nt_span name, text;
    nt_syntax *pattern; /* the whole tuple, in Mesa's spelling */
    nt_syntax *replacement, *guard, *condition;
} nt_rule_syntax;

typedef struct nt_rule_lexer {
    const char *cursor, *end; /* a zero byte stands at `end` */
    const char *last;         /* where the last token ended */
    int first_token;          /* chooses the start symbol; 0 once it has been given */
    int previous;
    unsigned depth, indent, count;
    bool python, done;
} nt_rule_lexer;

/* The rule being read. */
typedef struct nt_rule_reader {
    nt_arena *scratch; /* emptied after each rule */
    nt_diags *diags;
    const nt_source *source;
    const char *text; /* a terminated copy of the source's */
    nt_rule_lexer lexer;
    bool quiet; /* a syntax error is not reported */
    bool mesa;
    bool failed;
    const char *unknown;

    nt_rule rule; /* its roots count from the start of `nodes` */
    nt_node nodes[NT_RULE_MAX_NODES];
    nt_span places[NT_RULE_MAX_NODES];
    uint8_t stated_sizes[NT_RULE_MAX_NODES]; /* 0 for any */
    uint8_t letters[NT_RULE_MAX_NODES];      /* of the swizzle, if one is written */
    unsigned num_nodes;
    unsigned pattern_end, terms_end; /* the condition's nodes come last */
    nt_rule_var vars[NT_RULE_MAX_VARS];
    nt_span var_names[NT_RULE_MAX_VARS];
} nt_rule_reader;

/* ---- parse.c. The first three return false; only a rule's first complaint counts. */

bool nt_rule_error(nt_rule_reader *r, nt_span at, const char *code, const char *format, ...)
    NT_PRINTF(4, 5);
bool nt_rule_unknown(nt_rule_reader *r, const char *format, ...) NT_PRINTF(2, 3);
/* For what Mesa may accept though we do not: unknown in its spelling, an error in ours. */
#define nt_rule_unsupported(r, at, code, ...)                                                      \
    ((r)->mesa ? nt_rule_unknown(r, __VA_ARGS__) : nt_rule_error(r, at, code, __VA_ARGS__))
nt_loc nt_rule_loc(const nt_rule_reader *r, nt_span at);
nt_syntax *nt_new_syntax(nt_rule_reader *r, nt_syntax_kind kind, nt_span text, nt_syntax *left,
                         nt_syntax *right);
/* Adds `count` zeroed nodes; NULL, after an error, if the rule is too large. */
nt_node *nt_new_nodes(nt_rule_reader *r, unsigned count, nt_span at);

/* ---- lexer.re, grammar.y */

/* Moves past blank lines and comments; false at the end of the file. */
bool nt_rule_lexer_seek(nt_rule_lexer *lexer);
/* Gives 0 at the end of the rule. */
int nt_rule_lexer_next(nt_rule_lexer *lexer, nt_span *token);
/* Reads to the end of the rule, even after an error. */
bool nt_parse_rule_syntax(nt_rule_reader *r, nt_rule_syntax *syntax);
/* The expression inside a string; NULL, unreported, if it is none. */
nt_syntax *nt_parse_string_syntax(nt_rule_reader *r, nt_span text);

/* ---- numbers.c */

typedef struct nt_number {
    bool is_float;
    bool is_bits;  /* written in hexadecimal or binary, so not to be converted to a float */
    uint64_t bits; /* of an integer, modulo 2^64 */
    double real;
} nt_number;

/* Whether the tree is arithmetic on numbers alone. */
bool nt_evaluate_number(const nt_syntax *syntax, nt_number *number);

/* ---- The later stages, each false after a complaint. */

bool nt_convert_mesa_rule(nt_rule_reader *r, nt_rule_syntax *syntax);
bool nt_read_terms(nt_rule_reader *r, const nt_rule_syntax *syntax);
bool nt_read_condition(nt_rule_reader *r, const nt_syntax *condition);
bool nt_infer_widths(nt_rule_reader *r);
bool nt_infer_sizes(nt_rule_reader *r);
