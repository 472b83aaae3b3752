/* A bottom-up tree automaton over all the patterns of a set. It gives each value a state, from its
 * opcode and its operands' states, and the state lists the rules whose patterns have that shape. It
 * sees opcodes, constants and literals; variables, sizes and predicates are left to the matcher.
 *
 * State 0 is that of a value about which no pattern asks anything. */
#pragma once

#include "rules/rules.h"

/* Operands after these are left to the matcher. */
enum { NT_AUTOMATON_SRCS = 4 };

typedef struct nt_state {
    uint32_t candidates; /* where its rules start in `candidates`; 0 if it has none */
    /* States that differ only in their candidates look alike to a user, and share a row of
     * `filters`. This is where that row starts. */
    uint32_t filters;
} nt_state;

/* Of one opcode. Each operand's state is filtered down to what the opcode's patterns can tell
 * apart, and the filtered states index the opcode's table. */
typedef struct nt_transitions {
    uint32_t table;  /* where it starts in `tables` */
    uint16_t column; /* of the first operand in a row of `filters` */
    uint16_t num_srcs;
    uint16_t counts[NT_AUTOMATON_SRCS]; /* of filtered states */
} nt_transitions;

typedef struct nt_literal_state {
    uint64_t bits;
    uint32_t bit_size; /* 0 in an empty slot */
    uint32_t state;
} nt_literal_state;

/* The states of constants that no literal equals, and of those whose components differ. */
enum { NT_STATE_CONSTANT = 1, NT_STATE_MIXED_CONSTANT = 2 };

typedef struct nt_automaton {
    const nt_transitions *ops; /* by opcode, from NT_FIRST_ALU */
    const nt_state *states;
    const uint16_t *filters, *tables;
    const uint16_t *candidates;       /* lists of rules in file order, each ended by NT_NO_RULE */
    const nt_literal_state *literals; /* a hash table, whose size is a power of two */
    uint32_t num_ops, num_states, num_filters, num_tables, num_candidates, num_literals;
} nt_automaton;

enum { NT_NO_RULE = UINT16_MAX };

/* Never fails: where the tables would grow too large, they look less deep into the patterns. */
nt_automaton nt_build_automaton(const nt_rule_set *set, nt_arena *arena);

/* The slot that holds the literal, or the empty one where it would go. */
static inline uint32_t nt_literal_slot(const nt_literal_state *literals, uint32_t count,
                                       uint64_t bits, unsigned bit_size) {
    uint32_t slot = (uint32_t)((bits + bit_size) * UINT64_C(0x9e3779b97f4a7c15) >> 40);
    for (;; slot++) {
        const nt_literal_state *entry = &literals[slot &= count - 1];
        if (!entry->bit_size || (entry->bits == bits && entry->bit_size == bit_size))
            return slot;
    }
}

static inline unsigned nt_constant_state(const nt_automaton *automaton, const nt_instr *constant) {
    const uint64_t *values = nt_const_values(constant);
    for (unsigned i = 1; i < constant->num_components; i++) {
        if (values[i] != values[0])
            return NT_STATE_MIXED_CONSTANT;
    }
    const nt_literal_state *literals = automaton->literals;
    return literals[nt_literal_slot(literals, automaton->num_literals, *values, constant->bit_size)]
        .state;
}

/* `states` is indexed by instruction id. */
static inline unsigned nt_alu_state(const nt_automaton *automaton, const nt_instr *alu,
                                    const uint16_t *states) {
    const nt_transitions *op = &automaton->ops[alu->op - NT_FIRST_ALU];
    const uint16_t *column = automaton->filters + op->column;
    unsigned index = 0;
    for (unsigned i = 0; i < op->num_srcs; i++) {
        const nt_state *state = &automaton->states[states[alu->srcs[i].def->id]];
        index = index * op->counts[i] + column[state->filters + i];
    }
    return automaton->tables[op->table + index];
}
