/* Chooses the inputs on which a rule is tried: all of them if they are few, else the combinations
 * of edge values and then random ones. Edges come first, so that a counterexample is easy to read.
 */
#include <math.h>

#include "prove/tester.h"

enum { MAX_SLOTS = NT_RULE_MAX_VARS * NT_MAX_COMPONENTS, MAX_SAMPLES = 64 };

/* One channel of one variable. */
typedef struct slot {
    uint64_t *bits;
    unsigned size;
    bool is_float, is_plain, is_exposed;
    unsigned num_tests;
    nt_value_test tests[MAX_VALUE_TESTS];
} slot;

typedef struct searcher {
    machine *m;
    counterexample *found, latest;
    search_result result;
    nt_rng rng;
    inputs values;
    unsigned num_slots;
    slot slots[MAX_SLOTS];
} searcher;

static void add_slots(searcher *s, unsigned var) {
    const instance *in = &s->m->in;
    slot model = {.size = var_size(in, var), .is_float = holds_floats(in, var)};
    for (const nt_node *node = &in->set->nodes[in->rule->pattern]; in_pattern(in, node); node++) {
        if (node->kind == NT_NODE_VAR && node->var == var && !model.num_tests)
            model.num_tests = value_tests(in, node, model.tests);
    }
    model.is_plain = model.is_float && in->reading->inexact;
    model.is_exposed = model.is_plain && (in->reading->exposed >> var & 1);
    for (unsigned i = 0; i < var_channels(in, var); i++) {
        slot *at = &s->slots[s->num_slots++];
        *at = model;
        at->bits = &s->values.of[var][i];
        /* Where any one channel will do, the first is made to. */
        if (model.num_tests && model.tests[0].channels &&
            (unsigned)__builtin_ctz(model.tests[0].channels) != i)
            at->num_tests = 0;
    }
}

/* False once the rule is refuted. */
static bool try_values(searcher *s) {
    outcome verdict = test_rule(s->m, &s->values, &s->latest);
    s->result.compared += verdict != NOT_COMPARED;
    if (verdict > s->result.worst && verdict >= EXCUSED)
        *s->found = s->latest;
    s->result.worst = NT_MAX(s->result.worst, verdict);
    return verdict != DIFFERS;
}

static void try_all(searcher *s, unsigned bits) {
    for (uint64_t number = 0; number >> bits == 0; number++) {
        uint64_t rest = number;
        for (slot *at = s->slots; at != s->slots + s->num_slots; rest >>= at++->size)
            *at->bits = rest & nt_bit_mask(at->size);
        if (!try_values(s))
            return;
    }
    /* The evaluator gives a NaN just one of the payloads that it may have. */
    s->result.exhaustive = !s->m->shows_nan_bits;
}

/* ---- Edges */

static unsigned edges_at(const slot *at, unsigned most) {
    unsigned count = at->is_plain ? num_plain_floats() : num_edges(at->size, at->is_float);
    return NT_MIN(count, most);
}

static double combinations(const searcher *s, unsigned most) {
    double count = 1;
    for (unsigned i = 0; i < s->num_slots; i++)
        count *= edges_at(&s->slots[i], most);
    return count;
}

/* Takes as many edges for each slot as `budget` allows. Returns how many inputs that makes. */
static uint64_t try_edges(searcher *s, uint64_t budget) {
    unsigned most = 1;
    while (most < UINT8_MAX && combinations(s, most + 1) <= (double)budget)
        most++;
    uint64_t count = (uint64_t)combinations(s, most);
    for (uint64_t number = 0; number < count; number++) {
        uint64_t rest = number;
        for (slot *at = s->slots; at != s->slots + s->num_slots; rest /= edges_at(at++, most)) {
            unsigned index = rest % edges_at(at, most);
            *at->bits = at->is_plain ? plain_float(index, at->size)
                                     : edge_value(index, at->size, at->is_float);
        }
        if (!try_values(s))
            break;
    }
    return count;
}

/* ---- Random values */

/* Guards and comparisons turn on values that are equal, opposite or next to each other. */
static uint64_t akin_to(searcher *s, const slot *at, uint64_t bits) {
    switch (nt_rng_below(&s->rng, at->is_plain ? 2 : 5)) {
    case 0: return bits;
    case 1: return at->is_float ? bits ^ sign_bit(at->size) : -bits;
    case 2: return bits + 1;
    case 3: return bits - 1;
    default: return ~bits;
    }
}

static uint64_t generate(searcher *s, const slot *at) {
    const instance *in = &s->m->in;
    const slot *other = &s->slots[nt_rng_below(&s->rng, s->num_slots)];
    const nt_node *node = &in->set->nodes[in->rule->pattern] +
                          nt_rng_below(&s->rng, terms_end(in->rule) - in->rule->pattern);
    unsigned way = nt_rng_below(&s->rng, 4);
    if (way == 0 && other < at && other->size == at->size)
        return akin_to(s, at, *other->bits);
    if (way == 1 && node->kind > NT_NODE_VAR && nt_node_size(node, &in->sizes) == at->size)
        return akin_to(s, at, nt_node_literal(node, &in->sizes));
    if (way == 3 && at->is_exposed)
        return nt_float_bits((const double[]){NAN, INFINITY, -INFINITY}[nt_rng_below(&s->rng, 3)],
                             at->size);
    /* Large enough to swallow a small addend, which is how a regrouped sum goes wrong. */
    if (way == 2 && at->is_plain && in->reading->must_be_closer && at->size == 32)
        return nt_float_bits(nt_rng_below(&s->rng, 2) ? 0x1p30 : -0x1p30, at->size);
    return at->is_plain ? generate_plain_float(&s->rng, at->size)
                        : generate_value(&s->rng, at->size, at->is_float);
}

static bool is_acceptable(const slot *at) {
    for (unsigned i = 0; i < at->num_tests; i++) {
        if (!nt_value_passes(&at->tests[i], *at->bits, at->size))
            return false;
    }
    return true;
}

static void generate_inputs(searcher *s) {
    for (slot *at = s->slots; at != s->slots + s->num_slots; at++) {
        unsigned draws = 0;
        do
            *at->bits = generate(s, at) & nt_bit_mask(at->size);
        while (++draws < MAX_SAMPLES && !is_acceptable(at));
    }
}

search_result search(machine *m, uint64_t count, unsigned divisor, uint64_t seed,
                     counterexample *found) {
    searcher s = {.m = m, .found = found, .rng = {seed}};
    unsigned bits = 0;
    for (unsigned var = 0; var < m->in.rule->num_vars; var++) {
        add_slots(&s, var);
        bits += var_size(&m->in, var) * var_channels(&m->in, var);
    }
    bool are_few =
        !m->in.reading->inexact && bits < 64 && UINT64_C(1) << bits <= count * EXHAUSTIVE_FACTOR;
    count = NT_MAX(count / divisor, 1);
    uint64_t done = try_edges(&s, count * 3 / 4);
    if (are_few && s.result.worst < EXCUSED) {
        try_all(&s, bits);
        return s.result;
    }
    for (; done < count && s.result.worst != DIFFERS; done++) {
        generate_inputs(&s);
        try_values(&s);
    }
    return s.result;
}
