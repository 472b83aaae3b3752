/* What a rule claims, in the terms that the tests and the proofs share. */
#pragma once

#include "prove/smt/sizes.h"
#include "rules/rules.h"

enum { MAX_INSTANCES = 4096, MAX_CHOICES = 4 };

/* Why a failure of one of Mesa's rules is what its author meant. */
typedef enum excuse {
    NO_EXCUSE,
    LOWERING,      /* it errs by rounding, or on a NaN, an infinity or the sign of a zero */
    MEDIUMP,       /* likewise, or 16 bits do not hold a value of medium precision */
    OPEN_ROUNDING, /* it errs by rounding, which the shader or an opcode leaves to the driver */
    FSIGN,         /* Mesa promises nothing for fsign of NaN, nor the sign of its zero */
    NAN_BITS,      /* a selection among floats gives one NaN for another */
    NUM_EXCUSES,
} excuse;

/* What a rule claims, whatever its sizes. */
typedef struct reading {
    bool inexact;
    /* It has marks, but changes an operation that they do not reach. So it must hold as if it had
     * none. */
    bool marks_fall_short;
    /* A bit for each float variable that the rule handles anew outside its marks. The reals do not
     * cover it, because its NaN, its infinities and its zeros count. */
    uint32_t exposed;
    /* `contract` allows only a result that is closer to the exact one; this one surely is. */
    bool must_be_closer, is_closer;
    bool ignores_truncation; /* an opcode rounds to nearest in any mode */
    unsigned excuses;        /* a bit for each excuse */
    /* By node, from the pattern's root: the exact operations of an inexact rule, on both sides. */
    bool kept[NT_RULE_MAX_NODES];
} reading;

/* A rule at one assignment of its sizes and in one float mode. */
typedef struct instance {
    const nt_rule_set *set;
    const nt_rule *rule;
    const reading *reading;
    nt_rule_sizes sizes;
    uint32_t controls; /* nt_float_controls bits */
} instance;

typedef NT_VEC(instance) instance_list;

/* A value for each channel of each variable. */
typedef struct inputs {
    uint64_t of[NT_RULE_MAX_VARS][NT_MAX_COMPONENTS];
} inputs;

/* ---- reading.c */

void read_rule(const nt_rule_set *set, const nt_rule *rule, reading *out);
/* Whether the opcode gives a float that may have been rounded. */
bool rounds(nt_op op);
bool is_mediump(nt_op op);

/* ---- instances.c */

/* `first` has no sizes yet. The usual sizes come first, then the other sizes, the other modes, and
 * last what is_one_bit. False if there are too many. */
bool list_instances(const instance *first, bool all_modes, nt_arena *arena, instance_list *list);
/* Whether integers that could be wider have one bit. */
bool is_one_bit(const instance *in);

/* ---- meaning.c, and what is inline */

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

/* Mesa holds an integer of one bit in a byte, which shows in a few opcodes. A tuple is judged as
 * Mesa would run it; call_of has the rest. */
typedef enum one_bit_quirk {
    NO_QUIRK,
    SHIFTS_OUT,    /* the first operand counts as 0 unless the second is a multiple of 8 */
    NEVER_CARRIES, /* the first operand counts as 0 */
    CANNOT_BUILD,  /* `b2i` and the like have no form of one bit in a replacement: Mesa aborts */
} one_bit_quirk;

one_bit_quirk quirk_of(const instance *in, const nt_node *node);

/* The remainder of the most negative number by -1 is unspecified, so a pattern promises nothing for
 * it. But it has just one sensible value, 0, and a replacement may count on that. */
bool trusts_remainder(const instance *in, const nt_node *node);

/* Whether the variable's values are best generated and shown as floats. */
bool holds_floats(const instance *in, unsigned var);
bool packs_half(nt_op op);
/* The bits of each float or normalised integer that the opcode packs in an integer; else 0. */
unsigned packed_bits(nt_op op);
bool is_used_as_float(const nt_node *node);
/* Whether the operation gives operand `i` as it is, if at all. */
bool passes_bits_on(const nt_node *node, unsigned i);
/* Whether the rule looks at the bits of a NaN that it has computed, on either side. */
bool shows_nan_bits(const instance *in);
/* Whether a float opcode may have made the value, so that a NaN in it has no fixed payload. */
bool is_computed_float(const nt_node *node);
/* The NT_FLOAT_ classes of operand `i`, and of the result, for which a node of the pattern promises
 * nothing, because its marks or its operand's predicates rule them out. */
unsigned void_operand_classes(const instance *in, const nt_node *node, unsigned i);
unsigned void_result_classes(const nt_node *node);

/* `nsz` lets the pattern take a zero to have either sign, and `is_undef` lets it take a value to be
 * 0. A choice has a bit for each place where that can matter, apart from the root's result, and
 * says whether the pattern does so there. */
unsigned num_choices(const instance *in);
bool flips_operands(const instance *in, const nt_node *node, unsigned choice);
bool flips_result(const instance *in, const nt_node *node, unsigned choice);
bool zeroes_undef(const instance *in, const nt_node *node, unsigned choice);

/* What the root's users can tell apart. */
typedef struct view {
    uint64_t mask;
    bool is_float;   /* on at least one side */
    bool nans_alike; /* even where no float opcode made the pattern's */
    bool flushed, zeros_alike;
} view;

view view_of(const instance *in);

/* Appends what a value of the pattern is known to pass. Returns how many. */
enum { MAX_VALUE_TESTS = NT_NODE_MAX_PREDICATES + 1 };
unsigned value_tests(const instance *in, const nt_node *node, nt_value_test *tests);
/* Whether the predicate makes the node undefined where its exact result does not fit its size. */
bool forbids_wrap(const nt_predicate *predicate, const nt_node *node);
