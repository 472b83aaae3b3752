/* Congruence classes: sets of values that are never live together, and so can share a register.
 *
 * Two SSA values overlap only if one is live where the other is defined, and then it is live at
 * every definition between them in the dominator tree. So a newcomer to a class is tested against
 * two kinds of member only: its nearest dominator, and those whose nearest dominator it would
 * become. Each class is a search tree in dominance pre-order that finds both, so a merge visits
 * just the smaller class. */
#pragma once

#include "ir/analysis/liveness.h"
#include "ir/analysis/loops.h"

typedef struct nt_member {
    nt_live_range range;
    nt_point last_live; /* it is dead at all later points */
    nt_point scope_end; /* past everything that it dominates */
    struct nt_member *leader;
    /* A treap, keyed by range.def. */
    struct nt_member *left, *right;
    uint32_t priority;
    nt_point max_scope_end;
    /* Of the class; good in its leader. */
    struct nt_member *root;
    nt_instr *reg;
    uint32_t size;
    bool divergent;
} nt_member;

typedef struct nt_classes {
    nt_arena *arena;
    nt_liveness *live;
    const nt_loop_nest *nest;
    nt_point *loop_ends; /* by the header's index: the highest point in the loop */
    /* By block index, the header of the latest loop that dominates the block but has been left, and
     * of which some part comes later in pre-order; else 0. */
    uint32_t *loops_left;
    nt_map conflicts; /* pairs of large classes that are known to interfere */
    uint32_t num_members;
} nt_classes;

/* The function must be structured, and stay unedited while classes are made and merged. */
nt_classes nt_classes_new(nt_arena *arena, nt_function *fn);

/* Each of these makes a class of one, in a reachable block. */
nt_member *nt_class_of_value(nt_classes *classes, const nt_instr *value);
/* For a value that is not in the IR: written at `moment` of the instruction's row and read at the
 * next. */
nt_member *nt_class_of_copy(nt_classes *classes, const nt_instr *at, unsigned moment);

/* The members must be of different classes. */
bool nt_classes_interfere(nt_classes *classes, const nt_member *a, const nt_member *b);
void nt_merge_classes(nt_member *a, nt_member *b);
