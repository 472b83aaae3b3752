/* The stages that take one rule from text to nodes, and what they share:
 *
 *     directives.c          the lines between rules that start with `%`
 *     lexer.re, grammar.y   text to a syntax tree
 *     mesa.c                a Python tuple's tree to the tree of our own spelling
 *     terms.c, marks.c,     the tree to nt_nodes
 *     conditions.c
 *     widths.c, infer.c     channels and bit sizes
 *
 * One expression grammar reads our rules, Python's tuples, and the C inside their strings. */
#pragma once

#include "rules/rules.h"
#include "utils/span.h"

typedef enum nt_syntax_kind {
    NT_SYNTAX_NAME,
    NT_SYNTAX_VARIABLE, /* a name in one of Mesa's strings, even `pi` or `true` */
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
    bool python, in_string, done;
} nt_rule_lexer;

/* The rule being read. */
typedef struct nt_rule_reader {
    nt_arena *scratch; /* emptied after each rule */
    nt_diags *diags;
    const nt_source *source;
    const char *text; /* a terminated copy of the source's */
    /* After `%line`: the rule's own text, under the name and at the line that it came from. */
    const nt_source *moved;
    nt_rule_lexer lexer;
    bool quiet; /* a syntax error is not reported */
    bool failed;
    const char *unknown; /* why; after an error, its message */
    const char *lacking; /* what rule.partial stands for */

    bool tilde;   /* the pattern has a `~` that reaches all of it */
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

/* Where in a rule a node stands. */
typedef enum nt_rule_part { NT_IN_PATTERN, NT_IN_REPLACEMENT, NT_IN_GUARD } nt_rule_part;

/* What the directives so far have said of the rules that follow. */
typedef struct nt_rule_context {
    nt_release release;
    nt_span pass, file;
    uint32_t line; /* 0 for the rule's own */
} nt_rule_context;

/* ---- parse.c. The first three return false; only a rule's first complaint counts. */

bool nt_rule_error(nt_rule_reader *r, nt_span at, const char *code, const char *format, ...)
    NT_PRINTF(4, 5);
bool nt_rule_unknown(nt_rule_reader *r, const char *format, ...) NT_PRINTF(2, 3);
/* Notes that a part is left out, and that reading goes on. `what` is an NT_RULE_LACKS_ bit. */
void nt_rule_lacks(nt_rule_reader *r, unsigned what, const char *format, ...) NT_PRINTF(3, 4);
/* For what Mesa may accept though we do not: unknown in its spelling, an error in ours. */
#define nt_rule_unsupported(r, at, code, ...)                                                      \
    ((r)->rule.release ? nt_rule_unknown(r, __VA_ARGS__) : nt_rule_error(r, at, code, __VA_ARGS__))
nt_loc nt_rule_loc(const nt_rule_reader *r, nt_span at);
nt_syntax *nt_new_syntax(nt_rule_reader *r, nt_syntax_kind kind, nt_span text, nt_syntax *left,
                         nt_syntax *right);
/* Adds `count` zeroed nodes; NULL, after an error, if the rule is too large. */
nt_node *nt_new_nodes(nt_rule_reader *r, unsigned count, nt_span at);

/* ---- directives.c */

/* Takes the line at the lexer's cursor if it is a directive. */
bool nt_read_directive(nt_rule_reader *r, nt_rule_context *context);

/* ---- marks.c */

/* Reads all that is written around `core`, from `outer` inward: sizes, marks, predicates, `~`. */
bool nt_decorate_node(nt_rule_reader *r, nt_rule_part part, nt_node *node, const nt_syntax *outer,
                      const nt_syntax *core);
bool nt_add_predicate(nt_rule_reader *r, nt_node *node, nt_span name);
/* Once the pattern is read, gives `~` and `contract` the reach that they have in its spelling. */
void nt_spread_marks(nt_rule_reader *r);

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

bool nt_convert_mesa_rule(nt_rule_reader *r, nt_rule_syntax *syntax, nt_release release);
bool nt_read_terms(nt_rule_reader *r, const nt_rule_syntax *syntax);
bool nt_read_condition(nt_rule_reader *r, const nt_syntax *condition);
bool nt_infer_widths(nt_rule_reader *r);
bool nt_infer_sizes(nt_rule_reader *r);
/* After the sizes: turns a condition that no instruction preserves NaN, or the like, into marks. */
void nt_mark_from_condition(nt_rule_reader *r);
void nt_choose_swaps(nt_rule_reader *r);
