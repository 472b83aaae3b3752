/* Rewrite rules, parsed and with their sizes inferred. docs/rules.md describes the language.
 *
 *     shl-shl: ishl(ishl(a, #b), #c) => ishl(a, iadd(b, c))  when ult(umax(b, c), 4)  if some_flag
 *              pattern                  replacement          guard                    condition
 *
 * A rule claims that, at each assignment of its sizes and in each float mode that it does not
 * exclude, for all values of its variables that pass its predicates and its guard, the replacement
 * gives what the pattern gives: over the reals if it is `inexact`, else bit for bit, apart from NaN
 * payloads and from what the marks of its nodes allow. Where the pattern is undefined, anything
 * goes. The condition says for which targets the rule is wanted, and may exclude float modes.
 *
 * Rules and nodes hold no pointers, so the built-in sets are constant data. */
#pragma once

#include "rules/predicates.h"

enum {
    NT_RULE_MAX_NODES = 1024, /* in pattern, replacement, guard and condition together */
    NT_RULE_MAX_FILE_SIZE = 16 << 20,
    NT_RULE_MAX_VARS = 24,
    NT_RULE_MAX_CLASSES = 32,
    NT_RULE_MAX_COMMUTATIVE = 8,
    NT_NODE_MAX_PREDICATES = 4,
    /* Sets of bit sizes. */
    NT_ALL_SIZES = 1 | 8 | 16 | 32 | 64,
    NT_BOOLEAN_SIZES = 1 | 32,
};

typedef enum nt_node_kind {
    NT_NODE_OP,
    NT_NODE_VAR,
    /* Literals, the same in all channels. nt_node_literal gives the bits of each. */
    NT_NODE_INT,   /* true is -1 */
    NT_NODE_FLOAT, /* `value` holds a binary64 */
    NT_NODE_SIZE,  /* `bits(a)`: the size of the class `value`, which is that of the variable */
    /* Only in conditions, beside NT_NODE_INT and the operations inot, iand and ior. `value` is the
     * offset of its name in the set's strings. */
    NT_NODE_FLAG,
    NT_NODE_MODE, /* likewise: whether the shader has one of the nt_float_controls bits `value` */
} nt_node_kind;

/* nt_node.rule_flags of an operation.
 *
 * In a pattern, an NT_FP_FLAGS bit says that the instruction must lack that flag:
 *   NT_PRESERVE_SZ  (`nsz`)   a zero that it reads or gives may be taken to have either sign
 *   NT_PRESERVE_INF (`ninf`)  its result is undefined if that or an operand is infinite
 *   NT_PRESERVE_NAN (`nnan`)  likewise for NaN
 *   any of NT_EXACT (`contract`, `reassoc`, `transform`)  the rule is inexact
 * The two bits below exclude float modes, for the sizes of the node's float operands and result.
 * `~` puts all of these but NT_RULE_NO_RTZ on every operation of the pattern; in a tuple of 26.1 it
 * puts only NT_EXACT, and only on its own operation and those below. `approximate` makes the rule
 * inexact without any.
 *
 * In a replacement, NT_FP_FLAGS bits are flags that the new instruction gets. */
enum {
    NT_RULE_NO_FTZ = 1 << 6, /* `nftz`: denormals are not flushed */
    NT_RULE_NO_RTZ = 1 << 7, /* `nrtz`: rounding is to nearest even */
};

typedef struct nt_node {
    uint8_t kind; /* nt_node_kind */
    uint8_t num_srcs;
    /* nt_op. Of a generic conversion such as `i2f`, its 32-bit form: use nt_node_op. */
    uint16_t op;
    uint16_t first_src; /* the operands lie side by side, this many nodes further on */
    uint8_t size_class; /* of the node's value */
    /* How many channels its user reads; of a root, how many the instruction has. 0 stands for the
     * width of the root where the rule takes any; channels are then independent, and a proof may
     * read 0 as 1. A per-component operation is computed at this width. */
    uint8_t width;
    uint8_t var;
    uint8_t rule_flags;
    bool generic : 1;
    bool constant : 1; /* `#a` in a pattern; elsewhere, no variable below but those */
    bool swaps : 1;    /* in a pattern: the first two operands are worth trying both ways */
    bool ignores_exact : 1;
    /* No node before it in the rule has its variable; its size class. */
    bool first_of_var : 1, first_of_class : 1;
    uint8_t reads; /* the base type (NT_TYPE_float...) as which its user reads it, or 0 */
    /* Rows of nt_predicates, up to the first 0. Only in patterns. */
    uint8_t predicates[NT_NODE_MAX_PREDICATES];
    union {
        uint64_t value;
        /* Of a variable or an operation: which of its components the user's channels are. Always
         * the identity on a per-component operation, and on a variable in a pattern. */
        nt_swizzle swizzle;
    };
} nt_node;

typedef struct nt_rule_var {
    uint32_t name; /* in the set's strings, like all names */
    uint8_t size_class;
    uint8_t width; /* as nt_node.width */
    /* The base type as which the pattern reads it, for showing a value: NT_TYPE_float if any
     * operand does. */
    uint8_t type;
    bool constant;
} nt_rule_var;

enum {
    NT_RULE_LACKS_PREDICATE = 1 << 0,
    NT_RULE_LACKS_CONDITION =
        1 << 1, /* it may ask about float modes in a way that we cannot read */
};

typedef struct nt_rule {
    uint32_t name;           /* a rule that has none is called `FILE:LINE`, without FILE's folder */
    uint32_t file;           /* as given to the parser, or by `%line` */
    uint32_t text;           /* as written, from the pattern on */
    uint32_t line;           /* from 1 */
    uint32_t source, offset; /* which file given to the parser, and where it starts there */
    uint32_t pass;           /* the name of the AlgebraicPass that a script gave it to, or 0 */
    /* 0, or why it cannot be used. Then nothing below `refused` is set, unless `partial` is. */
    uint32_t unknown;
    uint8_t release; /* of a tuple, the nt_release that gives its meaning; 0 in our spelling */
    bool refused;    /* it has an error, which was reported */
    bool xfail;      /* Mesa marks it as known to fail */
    /* NT_RULE_LACKS_ bits. What is proved without that part holds with it too. */
    uint8_t partial;
    /* Roots, in the set's nodes. Guard and condition are 0 when absent. The guard is a 1-bit
     * expression of constants, which must be true in every channel. */
    uint32_t pattern, replacement, guard, condition;
    uint32_t end;  /* each tree fills the nodes up to the next root, or up to here */
    uint32_t vars; /* the first, in the set's vars */
    uint8_t num_vars;
    uint8_t num_classes;
    uint8_t num_pattern_classes; /* they come first; each of the others has one size */
    bool inexact;
    bool approximate; /* inexact even where its instructions are exact */
    bool asks_mode;   /* its condition has an NT_NODE_MODE */
    /* Only of tuples that take a root of any width. Mesa builds the replacement whether or not it
     * fits the match. */
    bool repeats_channel; /* it reads the first channel of a variable for all */
    bool gives_scalar;    /* it has a part of one component where the root's width is needed */
    uint8_t unfit_sizes;  /* of any tuple: sizes that the pattern takes and the replacement lacks */
    bool has_predicates, makes_derivative;
    nt_releases releases; /* those that have every opcode of the replacement, whatever the sizes */
    /* Nodes of one class have one size. Each entry is the OR of the sizes that the class may have,
     * and any combination of those is legal. */
    uint8_t class_sizes[NT_RULE_MAX_CLASSES];
} nt_rule;

/* A view of rules that live elsewhere: in an arena, or in the program. */
typedef struct nt_rule_set {
    const nt_rule *rules;
    const nt_node *nodes;
    const nt_rule_var *vars;
    const char *strings;
    uint32_t num_rules, num_nodes, num_vars, strings_length;
} nt_rule_set;

/* Reads the files in order into one set, which lives in `arena` and does not refer to them. Every
 * rule is in the set. One with an error is reported and `refused`, and the result is then
 * NT_BAD_INPUT; other unknown rules are not reported. */
nt_status nt_parse_rules(const nt_source *files, unsigned num_files, nt_arena *arena,
                         nt_diags *diags, nt_rule_set *set);

/* Likewise, with the meaning of that release for the tuples of files that name none. */
nt_status nt_parse_rules_of(nt_release release, const nt_source *files, unsigned num_files,
                            nt_arena *arena, nt_diags *diags, nt_rule_set *set);

/* The release whose meaning a tuple has, unless its file names another. */
#define NT_TUPLE_RELEASE NT_RELEASE_26_1

/* Whether the rule is a tuple of a release that has the NT_FEATURE_; of one that lacks it. */
static inline bool nt_tuple_has(const nt_rule *rule, nt_releases feature) {
    return rule->release && nt_release_has(rule->release, feature);
}

static inline bool nt_tuple_lacks(const nt_rule *rule, nt_releases feature) {
    return rule->release && !nt_release_has(rule->release, feature);
}

/* ---- identity.c */

/* The same for two rules that match and build the same under the same condition, however they are
 * written and wherever they stand. */
uint64_t nt_hash_rule(const nt_rule_set *set, const nt_rule *rule);

/* ---- condition.c */

/* `and` is the least of two, and `or` the greatest. */
typedef enum nt_truth { NT_NO, NT_MAYBE, NT_YES } nt_truth;

/* What is known of the target and the shader. */
typedef struct nt_rule_setting {
    const bool *flags; /* by node of the set, for each NT_NODE_FLAG; NULL if any may be set */
    uint32_t controls, open_controls; /* nt_float_controls that are set, and that may be */
} nt_rule_setting;

nt_truth nt_condition_truth(const nt_rule_set *set, const nt_rule *rule, nt_rule_setting setting);

/* ---- Nodes */

static inline const char *nt_rule_string(const nt_rule_set *set, uint32_t offset) {
    return set->strings + offset;
}

static inline uint32_t nt_replacement_end(const nt_rule *rule) {
    return rule->guard ? rule->guard : rule->condition ? rule->condition : rule->end;
}

static inline const nt_node *nt_node_src(const nt_node *node, unsigned i) {
    assert(i < node->num_srcs);
    return node + node->first_src + i;
}

/* ---- Bit sizes (sizes.c):
 *     nt_rule_sizes sizes = {0};
 *     while (nt_next_sizes(rule, &sizes)) ... */

typedef struct nt_rule_sizes {
    uint8_t of_class[NT_RULE_MAX_CLASSES];
} nt_rule_sizes;

/* Steps from zeroed through every legal assignment, small sizes first. */
bool nt_next_sizes(const nt_rule *rule, nt_rule_sizes *sizes);

static inline unsigned nt_node_size(const nt_node *node, const nt_rule_sizes *sizes) {
    return sizes->of_class[node->size_class];
}

/* The opcode of an NT_NODE_OP. */
nt_op nt_node_op(const nt_node *node, const nt_rule_sizes *sizes);
/* The size of its unsized operands, as nt_alu_call wants it; 0 if it has none. */
unsigned nt_node_operand_size(const nt_node *node, const nt_rule_sizes *sizes);
/* The bits of a literal: an integer is cut to the size, a float rounded to it. */
uint64_t nt_node_literal(const nt_node *node, const nt_rule_sizes *sizes);
/* Likewise, of an integer or a float. */
uint64_t nt_literal_bits(const nt_node *node, unsigned bit_size);

/* A generic conversion stands for a family of opcodes, and is named by its 32-bit member. */

/* The family called `i2f` or the like, or 0. */
nt_op nt_find_conversion(nt_span name);
/* The family of a conversion; any other opcode itself. */
nt_op nt_generic_op(nt_op op);
/* The sizes to which the family converts. */
unsigned nt_conversion_sizes(nt_op op);
