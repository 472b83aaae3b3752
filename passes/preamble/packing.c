/* Chooses which candidates get room in the store, and where.
 *
 * The exact choice is a knapsack with alignments. Sizes are multiples of their alignments, so any
 * layout can be rearranged without loss to grow outward from its most aligned value, the pivot,
 * by falling alignment on either side and with no gaps. A layout is then told by its total size and
 * by how much of it, modulo the pivot's alignment, lies left of the pivot. */
#include <stdlib.h>

#include "passes/preamble/plan.h"

/* Of the exact search's table, a byte each. */
#define MAX_CELLS (UINT64_C(1) << 28)
#define NO_LAYOUT (-1.0)

enum { LEFT_OUT, LEFT_OF_PIVOT, RIGHT_OF_PIVOT };

static uint64_t align_up(uint64_t offset, uint32_t align) {
    return (offset + align - 1) / align * align;
}

/* ---- Orders */

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_position(const void *a, const void *b) {
    const nt_candidate *x = a, *y = b;
    return COMPARE(x->position, y->position);
}

static int by_density(const void *a, const void *b) {
    const nt_candidate *x = a, *y = b;
    int order = COMPARE((double)y->worth * x->size, (double)x->worth * y->size);
    return order ? order : by_position(a, b);
}

static int by_shape_then_benefit(const void *a, const void *b) {
    const nt_candidate *x = a, *y = b;
    int order = COMPARE(y->align, x->align);
    order = order ? order : COMPARE(y->size, x->size);
    order = order ? order : COMPARE(y->benefit, x->benefit);
    return order ? order : by_position(a, b);
}

static void sort(nt_candidates *candidates, int (*order)(const void *, const void *)) {
    qsort(candidates->items, candidates->count, sizeof *candidates->items, order);
}

/* ---- Greedy */

/* Up to the first that does not fit. Returns whether all did. */
static bool place_in_turn(nt_candidates *candidates, uint64_t next, uint32_t end) {
    nt_foreach_item(candidate, candidates) {
        uint64_t offset = align_up(next, candidate->align);
        next = offset + candidate->size;
        candidate->chosen = next <= end;
        candidate->offset = (uint32_t)offset;
    }
    return next <= end;
}

/* ---- Exact */

typedef struct knapsack {
    NT_VEC(nt_candidate *) items; /* by falling alignment */
    uint32_t start, room;
    uint32_t align;    /* the largest allowed; once the items are gathered, their largest */
    uint32_t residues; /* 1 if the start can be the pivot, else `align` */
    size_t num_states; /* a state is total * residues + left % residues */
    double *best;      /* by state, the most benefit */
    uint8_t *choices;  /* by item, then by the state that it led to */
} knapsack;

static uint64_t padded_size(const nt_candidate *item) {
    return align_up(item->size, item->align);
}

/* Of candidates of one shape, only the best few can ever be chosen. */
static bool gather_items(nt_arena *scratch, knapsack *k, nt_candidates *candidates) {
    sort(candidates, by_shape_then_benefit);
    uint64_t used = 0;
    nt_foreach_item(item, candidates) {
        bool same = item > candidates->items && item[-1].size == item->size &&
                    item[-1].align == item->align;
        used = (same ? used : 0) + padded_size(item);
        if (!nt_is_pow2(item->align))
            return false;
        if (used <= k->room && item->align <= k->align)
            nt_push(scratch, &k->items, item);
    }
    k->align = k->items.count ? k->items.items[0]->align : 1;
    k->residues = k->start % k->align ? k->align : 1;
    k->num_states = ((size_t)k->room + 1) * k->residues;
    return k->num_states <= MAX_CELLS / (k->items.count + sizeof *k->best);
}

static size_t state_before(const knapsack *k, size_t state, uint64_t size, unsigned side) {
    size_t total = state / k->residues - size, left = state % k->residues;
    return total * k->residues + ((side == LEFT_OF_PIVOT ? left - size : left) & (k->residues - 1));
}

static void add_item(const knapsack *k, const nt_candidate *item, uint8_t *choices) {
    uint64_t size = padded_size(item);
    for (size_t state = k->num_states; state-- > size * k->residues;) {
        for (unsigned side = RIGHT_OF_PIVOT; side != LEFT_OUT; side--) {
            double before = k->best[state_before(k, state, size, side)];
            if (before != NO_LAYOUT && before + item->benefit > k->best[state]) {
                k->best[state] = before + item->benefit;
                choices[state] = (uint8_t)side;
            }
        }
    }
}

/* What is lost before the leftmost item. */
static uint64_t padding(const knapsack *k, size_t state) {
    uint64_t left_end = k->start + state % k->residues;
    return align_up(left_end, k->align) - left_end;
}

static size_t best_state(const knapsack *k) {
    size_t best = 0;
    for (size_t state = 1; state < k->num_states; state++) {
        if (k->best[state] > k->best[best] && padding(k, state) + state / k->residues <= k->room)
            best = state;
    }
    return best;
}

/* The way back through the table meets the items from the outside in. */
static void lay_out(const knapsack *k, size_t state) {
    uint64_t left = k->start + padding(k, state), right = left + state / k->residues;
    for (uint32_t i = k->items.count; i--;) {
        nt_candidate *item = k->items.items[i];
        unsigned side = k->choices[i * k->num_states + state];
        if (side == LEFT_OUT)
            continue;
        uint64_t size = padded_size(item);
        item->chosen = true;
        item->offset = (uint32_t)(side == LEFT_OF_PIVOT ? left : right - size);
        left += side == LEFT_OF_PIVOT ? size : 0;
        right -= side == LEFT_OF_PIVOT ? 0 : size;
        state = state_before(k, state, size, side);
    }
}

/* Replaces the choice that has been made, unless that is as good. It can be better only if sizes
 * had to be padded. */
static bool improve(nt_arena *scratch, nt_candidates *candidates, uint32_t start, uint32_t end,
                    uint32_t align) {
    knapsack k = {.start = start, .room = end - start, .align = align};
    if (!gather_items(scratch, &k, candidates))
        return false;
    k.best = nt_raw_array(scratch, double, k.num_states);
    k.choices = nt_new_array(scratch, uint8_t, k.num_states * k.items.count);
    for (size_t state = 0; state < k.num_states; state++)
        k.best[state] = state ? NO_LAYOUT : 0;
    for (uint32_t i = 0; i < k.items.count; i++)
        add_item(&k, k.items.items[i], k.choices + i * k.num_states);
    size_t state = best_state(&k);
    double greedy = 0;
    nt_foreach_item(candidate, candidates)
        greedy += candidate->chosen ? candidate->benefit : 0;
    if (k.best[state] > greedy) {
        nt_foreach_item(candidate, candidates)
            candidate->chosen = false;
        lay_out(&k, state);
    }
    /* The best layout may have no value so aligned, and lie across every such offset. */
    return k.residues == 1 || improve(scratch, candidates, start, end, k.align / 2);
}

bool nt_pack_candidates(nt_arena *scratch, nt_candidates *candidates, uint32_t start, uint32_t end,
                        bool exact) {
    assert(start <= end);
    if (place_in_turn(candidates, start, end))
        return true;
    sort(candidates, by_density);
    bool done = place_in_turn(candidates, start, end) || !exact ||
                improve(scratch, candidates, start, end, UINT32_MAX);
    sort(candidates, by_position);
    return done;
}
