/* Patience alignment, from the most telling key down. Keys that occur once on each side are paired,
 * the longest run of such pairs that does not cross is kept, and the gaps between them are aligned
 * in turn. A small gap is solved exactly. A large one in which nothing is unique pairs the
 * occurrences of each key in order. */
#include "printer/align.h"

#include "utils/map.h"

enum {
    MAX_EXACT_CELLS = 1 << 14,
    MAX_DEPTH = 16, /* each item takes part in this many rounds at most */
    LAST_LEVEL = NT_ALIGN_LEVELS - 1,
};

typedef struct aligner {
    nt_align_item *a, *b;
    nt_arena scratch; /* nothing in it is needed across a call of align */
} aligner;

typedef struct gap {
    uint32_t a, a_end, b, b_end;
} gap;

static void pair(aligner *al, uint32_t a, uint32_t b) {
    al->a[a].partner = b;
    al->b[b].partner = a;
}

/* ---- Small gaps */

static unsigned likeness(const nt_align_item *a, const nt_align_item *b) {
    if (a->keys[LAST_LEVEL] != b->keys[LAST_LEVEL])
        return 0;
    unsigned score = 1;
    for (unsigned level = 0; level < NT_ALIGN_LEVELS; level++)
        score += a->keys[level] == b->keys[level];
    return score;
}

static void align_exactly(aligner *al, gap g) {
    size_t rows = g.a_end - g.a, columns = g.b_end - g.b, stride = columns + 1;
    /* The best score of the two tails that start at each pair of positions. */
    uint16_t *best = nt_new_array(&al->scratch, uint16_t, (rows + 1) * stride);
    for (size_t i = rows; i--;) {
        for (size_t j = columns; j--;) {
            uint16_t *cell = &best[i * stride + j];
            unsigned paired = cell[stride + 1] + likeness(&al->a[g.a + i], &al->b[g.b + j]);
            *cell = NT_MAX(paired, NT_MAX(cell[1], cell[stride]));
        }
    }
    for (size_t i = 0, j = 0; i < rows && j < columns;) {
        const uint16_t *cell = &best[i * stride + j];
        unsigned score = likeness(&al->a[g.a + i], &al->b[g.b + j]);
        if (score && *cell == cell[stride + 1] + score)
            pair(al, g.a + i++, g.b + j++);
        else if (*cell == cell[stride])
            i++;
        else
            j++;
    }
}

/* ---- Large gaps */

typedef struct occurrences {
    uint32_t in_a, in_b;
    uint32_t first_b; /* the first that is not yet proposed */
} occurrences;

static occurrences *occurrences_of(aligner *al, nt_map *keys, uint64_t key) {
    void **slot = nt_map_slot(&al->scratch, keys, key);
    if (!*slot)
        *slot = nt_new(&al->scratch, occurrences);
    return *slot;
}

/* For each item of `a` in the gap, the item of `b` that it might be paired with. */
static uint32_t *propose(aligner *al, gap g, unsigned level, bool unique_only) {
    nt_map keys = {0};
    uint32_t *next_b = nt_raw_array(&al->scratch, uint32_t, g.b_end - g.b);
    for (uint32_t j = g.b_end; j-- > g.b;) {
        occurrences *of = occurrences_of(al, &keys, al->b[j].keys[level]);
        next_b[j - g.b] = of->in_b++ ? of->first_b : NT_NO_PARTNER;
        of->first_b = j;
    }
    for (uint32_t i = g.a; i < g.a_end; i++)
        occurrences_of(al, &keys, al->a[i].keys[level])->in_a++;
    uint32_t *proposed = nt_raw_array(&al->scratch, uint32_t, g.a_end - g.a);
    for (uint32_t i = g.a; i < g.a_end; i++) {
        occurrences *of = nt_map_get(&keys, al->a[i].keys[level]);
        bool usable = unique_only ? of->in_a == 1 && of->in_b == 1 : of->in_b != 0;
        proposed[i - g.a] = usable ? of->first_b : NT_NO_PARTNER;
        if (proposed[i - g.a] != NT_NO_PARTNER)
            of->first_b = next_b[of->first_b - g.b];
    }
    return proposed;
}

/* Pairs the longest rising subsequence of the proposals. False if there are none. */
static bool pair_longest_run(aligner *al, gap g, const uint32_t *proposed) {
    uint32_t count = g.a_end - g.a, longest = 0;
    uint32_t *ends = nt_raw_array(&al->scratch, uint32_t, count); /* of the runs, by length */
    uint32_t *before = nt_raw_array(&al->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        if (proposed[i] == NT_NO_PARTNER)
            continue;
        uint32_t low = 0, high = longest;
        while (low < high) {
            uint32_t middle = (low + high) / 2;
            if (proposed[ends[middle]] < proposed[i])
                low = middle + 1;
            else
                high = middle;
        }
        before[i] = low ? ends[low - 1] : NT_NO_PARTNER;
        ends[low] = i;
        longest += low == longest;
    }
    for (uint32_t i = longest ? ends[longest - 1] : NT_NO_PARTNER; i != NT_NO_PARTNER;
         i = before[i])
        pair(al, g.a + i, proposed[i]);
    return longest;
}

static bool is_empty(gap g) {
    return g.a == g.a_end || g.b == g.b_end;
}

static gap pair_ends(aligner *al, gap g, unsigned level) {
    while (!is_empty(g) && al->a[g.a].keys[level] == al->b[g.b].keys[level])
        pair(al, g.a++, g.b++);
    while (!is_empty(g) && al->a[g.a_end - 1].keys[level] == al->b[g.b_end - 1].keys[level])
        pair(al, --g.a_end, --g.b_end);
    return g;
}

/* Narrows the gap, and returns whether pairs were made inside what is left of it. */
static bool pair_anchors(aligner *al, gap *g, bool last_round) {
    for (unsigned level = 0; level < NT_ALIGN_LEVELS && !last_round; level++) {
        if (pair_longest_run(al, *g, propose(al, *g, level, true)))
            return true;
    }
    for (unsigned level = 1; level < NT_ALIGN_LEVELS; level++)
        *g = pair_ends(al, *g, level);
    return pair_longest_run(al, *g, propose(al, *g, LAST_LEVEL, false));
}

static void align(aligner *al, gap g, unsigned depth) {
    g = pair_ends(al, g, 0);
    if (is_empty(g))
        return;
    nt_arena_reset(&al->scratch);
    if ((uint64_t)(g.a_end - g.a) * (g.b_end - g.b) <= MAX_EXACT_CELLS) {
        align_exactly(al, g);
        return;
    }
    if (depth == MAX_DEPTH || !pair_anchors(al, &g, depth == MAX_DEPTH - 1))
        return;
    gap between = g;
    for (uint32_t i = g.a; i < g.a_end; i++) {
        uint32_t partner = al->a[i].partner;
        if (partner != NT_NO_PARTNER) {
            align(al, (gap){.a = between.a, .a_end = i, .b = between.b, .b_end = partner},
                  depth + 1);
            between.a = i + 1;
            between.b = partner + 1;
        }
    }
    align(al, between, depth + 1);
}

void nt_align(nt_align_item *a, uint32_t a_count, nt_align_item *b, uint32_t b_count) {
    for (uint32_t i = 0; i < a_count; i++)
        a[i].partner = NT_NO_PARTNER;
    for (uint32_t j = 0; j < b_count; j++)
        b[j].partner = NT_NO_PARTNER;
    aligner al = {a, b};
    align(&al, (gap){.a_end = a_count, .b_end = b_count}, 0);
    nt_arena_free(&al.scratch);
}
