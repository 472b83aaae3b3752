/* Matching one rule against one instruction, and building its replacement. */
#pragma once

#include "ir/builder.h"
#include "rules/rules.h"

typedef struct nt_match {
    /* Set these three, and `ranges.arena`, once for a function. */
    const nt_rule_set *set;
    const nt_shader *shader;
    nt_alu_src *values; /* room for NT_RULE_MAX_NODES; what each node of the pattern matched */
    nt_ranges ranges;
    const bool *flags; /* as in nt_rule_setting */

    /* Of the last match. */
    const nt_rule *rule;
    const nt_node *pattern;
    unsigned num_nodes; /* of the pattern */
    unsigned width;     /* of the root */
    nt_rule_sizes sizes;
    nt_alu_src vars[NT_RULE_MAX_VARS];
    /* When all but this was right: the instruction whose flags or float mode forbade the rule. */
    const nt_instr *forbidden_by;
} nt_match;

static inline unsigned nt_match_width(const nt_match *match, const nt_node *node) {
    return node->width ? node->width : match->width;
}

/* ---- match.c */

bool nt_match_rule(nt_match *match, const nt_rule *rule, nt_instr *root);

/* ---- match_predicate.c */

bool nt_predicate_holds(nt_match *match, const nt_predicate *predicate, const nt_node *node,
                        nt_alu_src value);

/* ---- replace.c */

/* Computes the channels of a node that is `constant`. False if one is undefined. */
bool nt_fold_node(const nt_match *match, const nt_node *node, uint64_t *channels);
/* Whether the shader's release has every opcode of the replacement, at its size. */
bool nt_releases_have_replacement(const nt_match *match);
/* Inserts the replacement at the builder and returns its value, which may be an old one. */
nt_instr *nt_build_replacement(const nt_match *match, nt_builder *b);
