/* What a rule claims, in the terms that the tests and the proofs share. */
#pragma once

#include "prove/smt/sizes.h"
#include "rules/rules.h"

enum { MAX_INSTANCES = 4096, MAX_SIGN_CHOICES = 4 };

/* A rule at one assignment of its sizes and in one float mode. */
typedef struct instance {
    const nt_rule_set *set;
    const nt_rule *rule;
    nt_rule_sizes sizes;
    uint32_t controls; /* nt_float_controls bits */
} instance;

typedef NT_VEC(instance) instance_list;

/* A value for each channel of each variable. */
typedef struct inputs {
    uint64_t of[NT_RULE_MAX_VARS][NT_MAX_COMPONENTS];
} inputs;

/* The default mode comes first, and small sizes within a mode. False if there are too many. */
bool list_instances(const nt_rule_set *set, const nt_rule *rule, bool all_modes, nt_arena *arena,
                    instance_list *list);

/* Channels are independent where a rule takes any width, so one stands for all. */
static inline unsigned channels_of(const nt_node *node) {
    return NT_MAX(node->width, 1);
}

static inline const nt_rule_var *var_of(const instance *in, unsigned var) {
    return &in->set->vars[in->rule->vars + var];
}

static inline unsigned var_size(const instance *in, unsigned var) {
    return in->sizes.of_class[var_of(in, var)->size_class];
}

static inline unsigned var_channels(const instance *in, unsigned var) {
    return NT_MAX(var_of(in, var)->width, 1);
}

/* Pattern, replacement and guard fill the nodes up to here. */
static inline uint32_t terms_end(const nt_rule *rule) {
    return rule->condition ? rule->condition : rule->end;
}

static inline bool in_pattern(const instance *in, const nt_node *node) {
    return node < in->set->nodes + in->rule->replacement;
}

#define foreach_predicate(predicate, node)                                                         \
    for (const nt_predicate *predicate = nt_predicates; predicate; predicate = NULL)               \
        for (unsigned predicate##_at = 0;                                                          \
             predicate##_at < NT_NODE_MAX_PREDICATES && (node)->predicates[predicate##_at] &&      \
             (predicate = &nt_predicates[(node)->predicates[predicate##_at]]);                     \
             predicate##_at++)

nt_alu_call call_of(const instance *in, const nt_node *node);

/* The remainder of the most negative number by -1 is unspecified, so a pattern promises nothing for
 * it. But it has just one sensible value, 0, and a replacement may count on that. */
bool trusts_remainder(const instance *in, const nt_node *node);

/* Whether the variable's values are best generated and shown as floats. */
bool holds_floats(const instance *in, unsigned var);
bool packs_half(nt_op op);
/* Whether a float opcode may have made the value, so that a NaN in it has no fixed payload. */
bool is_computed_float(const nt_node *node);
/* The NT_FLOAT_ classes of operand `i`, and of the result, for which a node of the pattern promises
 * nothing: those that its marks rule out, and a computed NaN whose bits it would show. */
unsigned void_operand_classes(const nt_node *node, unsigned i);
unsigned void_result_classes(const nt_node *node);

/* `nsz` lets the pattern take a zero to have either sign. A choice has a bit for each place where
 * that can matter, apart from the root's result, and says whether zeros change their sign there. */
unsigned num_sign_choices(const instance *in);
bool flips_operands(const instance *in, const nt_node *node, unsigned choice);
bool flips_result(const instance *in, const nt_node *node, unsigned choice);

/* What the root's users can tell apart. */
typedef struct view {
    uint64_t mask;
    bool is_float; /* all NaNs are alike */
    bool flushed, zeros_alike;
} view;

view view_of(const instance *in);

/* Appends what a value of the pattern is known to pass. Returns how many. */
enum { MAX_VALUE_TESTS = NT_NODE_MAX_PREDICATES + 1 };
unsigned value_tests(const instance *in, const nt_node *node, nt_value_test *tests);
/* Whether the predicate says that the node's exact result fits its size. */
bool forbids_wrap(const nt_predicate *predicate, const nt_node *node);
