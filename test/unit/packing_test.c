/* opt-preamble's packing: no layout overlaps or leaves the store, and the exact one is as good as
 * the best that trying every order finds. */
#include "passes/preamble/plan.h"
#include "test/unit/shaders.h"

enum { MOST_CANDIDATES = 6 };

static float best_by_search(const nt_candidates *all, unsigned used, uint32_t next, uint32_t end) {
    float best = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        const nt_candidate *c = &all->items[i];
        uint32_t after = (next + c->align - 1) / c->align * c->align + c->size;
        if (used >> i & 1 || after > end)
            continue;
        float benefit = c->benefit + best_by_search(all, used | 1U << i, after, end);
        best = NT_MAX(best, benefit);
    }
    return best;
}

static float benefit_of_layout(const nt_candidates *all, uint32_t start, uint32_t end) {
    uint64_t taken = 0;
    float benefit = 0;
    nt_foreach_item(c, all) {
        assert_int_equal(c->position, c - all->items);
        if (!c->chosen)
            continue;
        assert_in_range(c->offset, start, end);
        assert_in_range(c->offset + c->size, start, end);
        assert_int_equal(c->offset % c->align, 0);
        uint64_t slots = nt_bit_mask(c->size) << c->offset;
        assert_false(taken & slots);
        taken |= slots;
        benefit += c->benefit;
    }
    return benefit;
}

static nt_candidates random_candidates(nt_arena *arena, nt_rng *rng) {
    nt_candidates all = {0};
    for (uint32_t i = 0, count = 1 + nt_rng_below(rng, MOST_CANDIDATES); i < count; i++) {
        nt_candidate c = {.position = i, .align = 1U << nt_rng_below(rng, 3)};
        c.size = c.align * (1 + nt_rng_below(rng, 4));
        c.benefit = (float)(1 + nt_rng_below(rng, 20));
        c.worth = c.benefit + (float)nt_rng_below(rng, 3);
        nt_push(arena, &all, c);
    }
    return all;
}

static void the_exact_layout_is_the_best(void **state) {
    (void)state;
    nt_rng rng = {1};
    unsigned better_than_greedy = 0;
    for (int trial = 0; trial < 20000; trial++) {
        nt_arena arena = {0};
        nt_candidates all = random_candidates(&arena, &rng);
        uint32_t start = nt_rng_below(&rng, 8), end = start + nt_rng_below(&rng, 32);
        assert_true(nt_pack_candidates(&arena, &all, start, end, false));
        float greedy = benefit_of_layout(&all, start, end);
        assert_true(nt_pack_candidates(&arena, &all, start, end, true));
        float exact = benefit_of_layout(&all, start, end);
        assert_float_equal(exact, best_by_search(&all, 0, start, end), 0);
        better_than_greedy += exact > greedy;
        nt_arena_free(&arena);
    }
    assert_true(better_than_greedy > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_exact_layout_is_the_best)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
