/* Builds the tree automaton (Chase, "An improvement to bottom-up tree pattern matching", 1987).
 *
 * An item is a subtree of some pattern with its variables forgotten. A state is a set of items of
 * one opcode: those that a value matches. Starting from the constants, each round filters the known
 * states for each operand of each opcode and fills that opcode's table, which may yield new states.
 * Patterns are finite, so a few rounds yield them all. */
#include "rules/automaton.h"

#include <stdlib.h>

enum {
    /* Constants are treated as one more opcode, without operands. */
    CONSTANTS = 0,
    NUM_OPS = NT_LAST_ALU + 1,
    /* Literals past this many share one item, since tables grow with the square of the number. */
    MAX_LITERAL_ITEMS = 64,
    MAX_DEPTH = 8,
    MAX_ENTRIES = 4 << 20, /* in `tables`, and in `filters` */
    MAX_WORDS = 64 << 20,  /* of sets, combined while filling tables */
};

/* {0, 0} matches anything. */
typedef struct item_ref {
    uint16_t op, number; /* from 1, among the items of `op` */
} item_ref;

typedef struct item {
    item_ref srcs[NT_AUTOMATON_SRCS];
    bool inner; /* it is an operand of another item */
    NT_VEC(uint16_t) rules;
} item;

/* Distinct bit sets of one length, numbered in order of arrival. */
typedef struct set_list {
    NT_VEC(const uint64_t *) sets;
    nt_map numbers;
} set_list;

typedef struct op_builder {
    NT_VEC(item) items;
    unsigned words; /* in a set of its items */
    unsigned num_srcs;
    bool commutes;
    set_list states, views;
    NT_VEC(uint16_t) state_ids;
    NT_VEC(uint32_t) view_ids;
    /* For each operand, the items that accept it there; then those that do once it is swapped. */
    set_list filtered[NT_AUTOMATON_SRCS];
    NT_VEC(uint16_t) filter_of_view[NT_AUTOMATON_SRCS];
    uint16_t *table;
    uint32_t table_size;
} op_builder;

/* A state, or a view: a state less the items that no user asks about. */
typedef struct item_set {
    uint16_t op;
    uint32_t view; /* of a state */
    const uint64_t *items;
} item_set;

typedef struct builder {
    const nt_rule_set *set;
    nt_arena arena;
    unsigned depth;
    op_builder *ops;
    nt_map items;
    NT_VEC(const nt_node *) literals; /* each once; item 1 is any constant, and theirs follow */
    NT_VEC(item_set) states, views;
    uint64_t words_combined, table_entries, columns;
} builder;

static bool has(const uint64_t *set, unsigned i) {
    return set[i / 64] >> i % 64 & 1;
}

static void put(uint64_t *set, unsigned i) {
    set[i / 64] |= UINT64_C(1) << i % 64;
}

/* Appends a copy if the set is new. */
static uint32_t number_of(builder *b, set_list *list, const uint64_t *set, unsigned words) {
    size_t size = words * sizeof *set;
    for (uint64_t key = nt_hash_bytes(set, size);; key++) {
        void **slot = nt_map_slot(&b->arena, &list->numbers, key);
        if (!*slot) {
            nt_push(&b->arena, &list->sets, memcpy(nt_arena_raw(&b->arena, size), set, size));
            *slot = (void *)(uintptr_t)list->sets.count;
        }
        uint32_t number = (uint32_t)(uintptr_t)*slot - 1;
        if (memcmp(list->sets.items[number], set, size) == 0)
            return number;
    }
}

/* ---- Items */

static item_ref literal_item(builder *b, const nt_node *node) {
    void **slot = nt_map_slot(&b->arena, &b->items, nt_hash_combine(node->kind, node->value));
    if (!*slot) {
        nt_push(&b->arena, &b->literals, node);
        *slot = (void *)(uintptr_t)b->literals.count;
    }
    return (item_ref){CONSTANTS, (uint16_t)(1 + NT_MIN((uintptr_t)*slot, MAX_LITERAL_ITEMS))};
}

static item *item_at(const builder *b, item_ref ref) {
    return &b->ops[ref.op].items.items[ref.number - 1];
}

static item_ref item_for(builder *b, const nt_node *node, unsigned depth) {
    if (depth == b->depth || node->kind == NT_NODE_VAR)
        return (item_ref){CONSTANTS, depth < b->depth && node->constant};
    if (node->kind != NT_NODE_OP)
        return literal_item(b, node);
    item fresh = {0};
    for (unsigned i = 0; i < NT_MIN(node->num_srcs, NT_AUTOMATON_SRCS); i++) {
        fresh.srcs[i] = item_for(b, nt_node_src(node, i), depth + 1);
        if (fresh.srcs[i].number)
            item_at(b, fresh.srcs[i])->inner = true;
    }
    uint16_t op = nt_generic_op(node->op);
    void **slot = nt_map_slot(&b->arena, &b->items,
                              nt_hash_combine(nt_hash_bytes(fresh.srcs, sizeof fresh.srcs), op));
    if (!*slot) {
        nt_push(&b->arena, &b->ops[op].items, fresh);
        *slot = (void *)(uintptr_t)b->ops[op].items.count;
    }
    return (item_ref){op, (uint16_t)(uintptr_t)*slot};
}

static bool collect_items(builder *b) {
    for (unsigned i = 0; i < 1 + MAX_LITERAL_ITEMS; i++)
        nt_push(&b->arena, &b->ops[CONSTANTS].items, (item){0});
    for (uint32_t i = 0; i < b->set->num_rules; i++) {
        const nt_rule *rule = &b->set->rules[i];
        if (rule->unknown)
            continue;
        item_ref root = item_for(b, &b->set->nodes[rule->pattern], 0);
        if (!root.number || b->items.count > UINT16_MAX / 2)
            return false;
        nt_push(&b->arena, &item_at(b, root)->rules, (uint16_t)i);
    }
    for (unsigned op = 0; op < NUM_OPS; op++) {
        op_builder *o = &b->ops[op];
        o->words = (o->items.count + 63) / 64;
        o->commutes = nt_op_infos[op].flags & NT_COMMUTATIVE;
        nt_foreach_item(it, &o->items) {
            for (unsigned i = 0; i < NT_AUTOMATON_SRCS; i++)
                o->num_srcs = it->srcs[i].number ? NT_MAX(o->num_srcs, i + 1) : o->num_srcs;
        }
        o->num_srcs += o->commutes && o->num_srcs == 1;
        b->columns += o->num_srcs;
    }
    return true;
}

/* ---- States */

static bool is_empty(const uint64_t *set, unsigned words) {
    while (words && !set[words - 1])
        words--;
    return !words;
}

static uint32_t view_for(builder *b, uint16_t op, const uint64_t *items) {
    op_builder *o = &b->ops[op];
    uint64_t *inner = nt_new_array(&b->arena, uint64_t, o->words);
    for (unsigned i = 0; i < o->items.count; i++) {
        if (has(items, i) && o->items.items[i].inner)
            put(inner, i);
    }
    if (is_empty(inner, o->words))
        return 0;
    uint32_t number = number_of(b, &o->views, inner, o->words);
    if (number == o->view_ids.count) {
        nt_push(&b->arena, &o->view_ids, b->views.count);
        nt_push(&b->arena, &b->views, (item_set){op, 0, inner});
    }
    return o->view_ids.items[number];
}

static uint16_t state_for(builder *b, uint16_t op, const uint64_t *items) {
    op_builder *o = &b->ops[op];
    if (is_empty(items, o->words))
        return 0;
    uint32_t number = number_of(b, &o->states, items, o->words);
    if (number == o->state_ids.count) {
        item_set state = {op, view_for(b, op, items), o->states.sets.items[number]};
        nt_push(&b->arena, &o->state_ids, (uint16_t)b->states.count);
        nt_push(&b->arena, &b->states, state);
    }
    return o->state_ids.items[number];
}

/* A constant may equal several literals: 0 and 0.0, or 255 and -1 at 8 bits. */
static void add_constant_states(builder *b, nt_automaton *out, nt_arena *arena) {
    typedef uint64_t constant_set[(1 + MAX_LITERAL_ITEMS + 63) / 64];
    state_for(b, CONSTANTS, (constant_set){1});
    state_for(b, CONSTANTS, (constant_set){UINT64_MAX, 1});
    uint32_t count = 16;
    while (count < 10 * b->literals.count)
        count *= 2;
    nt_literal_state *table = nt_new_array(arena, nt_literal_state, count);
    constant_set *sets = nt_new_array(&b->arena, constant_set, count);
    for (uint32_t i = 0; i < b->literals.count; i++) {
        const nt_node *node = b->literals.items[i];
        for (unsigned size = node->kind == NT_NODE_FLOAT ? 16 : 1; size <= 64;
             size = NT_MAX(2 * size, 8)) {
            uint64_t bits = nt_literal_bits(node, size);
            uint32_t slot = nt_literal_slot(table, count, bits, size);
            table[slot] = (nt_literal_state){bits, size};
            put(sets[slot], NT_MIN(i + 1, MAX_LITERAL_ITEMS));
        }
    }
    for (uint32_t slot = 0; slot < count; slot++) {
        put(sets[slot], 0);
        table[slot].state = state_for(b, CONSTANTS, sets[slot]);
    }
    out->literals = table;
    out->num_literals = count;
}

/* ---- Tables */

static bool accepts(item_ref wanted, const item_set *view) {
    return !wanted.number ||
           (view->items && wanted.op == view->op && has(view->items, wanted.number - 1U));
}

static void filter_new_views(builder *b, op_builder *o, unsigned src) {
    unsigned other = o->commutes && src < 2 ? 1 - src : src;
    uint64_t *set = nt_raw_array(&b->arena, uint64_t, 2 * o->words);
    for (uint32_t v = o->filter_of_view[src].count; v < b->views.count; v++) {
        memset(set, 0, 2 * o->words * sizeof *set);
        for (unsigned i = 0; i < o->items.count; i++) {
            if (accepts(o->items.items[i].srcs[src], &b->views.items[v]))
                put(set, i);
            if (accepts(o->items.items[i].srcs[other], &b->views.items[v]))
                put(set + o->words, i);
        }
        b->words_combined += o->items.count;
        uint32_t number = number_of(b, &o->filtered[src], set, 2 * o->words);
        nt_push(&b->arena, &o->filter_of_view[src], (uint16_t)number);
    }
}

static uint16_t transition(builder *b, uint16_t op, uint32_t index, uint64_t *result) {
    const op_builder *o = &b->ops[op];
    const uint64_t *srcs[NT_AUTOMATON_SRCS];
    for (unsigned i = o->num_srcs; i-- > 0; index /= o->filtered[i].sets.count)
        srcs[i] = o->filtered[i].sets.items[index % o->filtered[i].sets.count];
    for (unsigned word = 0; word < o->words; word++) {
        uint64_t straight = nt_bit_mask(o->items.count - 64 * word), swapped = straight;
        for (unsigned i = 0; i < o->num_srcs; i++) {
            straight &= srcs[i][word];
            swapped &= srcs[i][o->words + word];
        }
        result[word] = straight | swapped;
    }
    return state_for(b, op, result);
}

/* False when a limit is passed. */
static bool update_table(builder *b, uint16_t op) {
    op_builder *o = &b->ops[op];
    uint64_t size = 1;
    if (b->views.count * (b->columns + o->items.count / 16) > MAX_ENTRIES)
        return false;
    for (unsigned i = 0; i < o->num_srcs; i++) {
        filter_new_views(b, o, i);
        size = NT_MIN(size * o->filtered[i].sets.count, MAX_ENTRIES + 1);
    }
    if (size == o->table_size)
        return true;
    b->table_entries += size - o->table_size;
    b->words_combined += size * o->words;
    if (b->table_entries > MAX_ENTRIES || b->words_combined > MAX_WORDS)
        return false;
    o->table = nt_raw_array(&b->arena, uint16_t, size);
    o->table_size = (uint32_t)size;
    uint64_t *scratch = nt_raw_array(&b->arena, uint64_t, o->words);
    for (uint32_t i = 0; i < size && b->states.count < UINT16_MAX; i++)
        o->table[i] = transition(b, op, i, scratch);
    return b->states.count < UINT16_MAX;
}

static bool find_all_states(builder *b) {
    for (uint32_t views = 0; views != b->views.count;) {
        views = b->views.count;
        for (unsigned op = NT_FIRST_ALU; op < NUM_OPS; op++) {
            if (b->ops[op].items.count && !update_table(b, (uint16_t)op))
                return false;
        }
    }
    return true;
}

/* ---- The flat form */

static void write_tables(const builder *b, nt_automaton *out, nt_arena *arena) {
    out->num_ops = NUM_OPS - NT_FIRST_ALU;
    out->num_filters = (uint32_t)NT_MAX(b->views.count * b->columns, 1);
    nt_transitions *ops = nt_new_array(arena, nt_transitions, out->num_ops);
    uint16_t *filters = nt_new_array(arena, uint16_t, out->num_filters);
    uint16_t *tables = nt_new_array(arena, uint16_t, 1 + b->table_entries);
    out->num_tables = 1; /* for the opcodes that are in no pattern */
    for (unsigned op = NT_FIRST_ALU, column = 0; op < NUM_OPS; op++) {
        const op_builder *o = &b->ops[op];
        if (!o->items.count)
            continue;
        nt_transitions *row = &ops[op - NT_FIRST_ALU];
        *row = (nt_transitions){out->num_tables, (uint16_t)column, (uint16_t)o->num_srcs};
        memcpy(tables + row->table, o->table, o->table_size * sizeof *tables);
        out->num_tables += o->table_size;
        for (unsigned i = 0; i < o->num_srcs; i++, column++) {
            row->counts[i] = (uint16_t)o->filtered[i].sets.count;
            for (uint32_t view = 0; view < b->views.count; view++)
                filters[view * b->columns + column] = o->filter_of_view[i].items[view];
        }
    }
    for (unsigned op = NT_FIRST_ALU; op < NUM_OPS; op++)
        ops[op - NT_FIRST_ALU] = ops[nt_generic_op(op) - NT_FIRST_ALU];
    out->ops = ops;
    out->filters = filters;
    out->tables = tables;
}

static int by_number(const void *a, const void *b) {
    return *(const uint16_t *)a - *(const uint16_t *)b;
}

static bool write_states(builder *b, nt_automaton *out, nt_arena *arena) {
    nt_state *states = nt_new_array(arena, nt_state, b->states.count);
    NT_VEC(uint16_t) rules = {0};
    nt_push(&b->arena, &rules, NT_NO_RULE);
    for (uint32_t id = 1; id < b->states.count && rules.count < MAX_ENTRIES; id++) {
        const item_set *state = &b->states.items[id];
        uint32_t first = rules.count;
        for (unsigned i = 0; i < b->ops[state->op].items.count; i++) {
            if (!has(state->items, i))
                continue;
            nt_foreach_item(rule, &b->ops[state->op].items.items[i].rules)
                nt_push(&b->arena, &rules, *rule);
        }
        states[id].filters = (uint32_t)(state->view * b->columns);
        if (rules.count == first)
            continue;
        qsort(rules.items + first, rules.count - first, sizeof *rules.items, by_number);
        states[id].candidates = first;
        nt_push(&b->arena, &rules, NT_NO_RULE);
    }
    size_t size = rules.count * sizeof *rules.items;
    out->candidates = memcpy(nt_arena_raw(arena, size), rules.items, size);
    out->num_candidates = rules.count;
    out->states = states;
    out->num_states = b->states.count;
    return rules.count < MAX_ENTRIES;
}

static bool build(builder *b, nt_automaton *out, nt_arena *arena) {
    b->ops = nt_new_array(&b->arena, op_builder, NUM_OPS);
    nt_push(&b->arena, &b->states, (item_set){0});
    nt_push(&b->arena, &b->views, (item_set){0});
    if (!collect_items(b))
        return false;
    add_constant_states(b, out, arena);
    if (!find_all_states(b) || !write_states(b, out, arena))
        return false;
    write_tables(b, out, arena);
    return true;
}

nt_automaton nt_build_automaton(const nt_rule_set *set, nt_arena *arena) {
    nt_automaton automaton = {0};
    /* At depth 1 each opcode has one item and one state, which is within every limit. */
    for (unsigned depth = MAX_DEPTH;; depth = depth > 4 ? 4 : depth - 1) {
        builder b = {.set = set, .depth = depth};
        bool built = build(&b, &automaton, arena);
        nt_arena_free(&b.arena);
        if (built)
            return automaton;
    }
}
