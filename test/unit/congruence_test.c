/* from-ssa's fast interference test against one that tries all pairs, with liveness found by
 * searching the graph. */
#include "passes/ssa/congruence.h"

#include "passes/ssa/ssa.h"
#include "test/unit/shaders.h"
#include "triage/generate/generate.h"

/* Whether a path from `from`, itself included, reads `value` before defining it again. */
static bool reaches_use(const nt_instr *value, const nt_instr *from, bool *seen) {
    for (const nt_instr *instr = from; instr; instr = instr->next) {
        if (instr == value)
            return false;
        nt_foreach_use(use, value) {
            if (nt_use_site(use) == instr)
                return true;
        }
    }
    nt_block *successors[2];
    for (unsigned i = nt_block_successors(from->block, successors); i--;) {
        if (seen[successors[i]->index])
            continue;
        seen[successors[i]->index] = true;
        if (reaches_use(value, successors[i]->first, seen))
            return true;
    }
    return false;
}

static bool is_live_after(nt_arena *arena, const nt_instr *value, const nt_instr *at) {
    return reaches_use(value, at->next,
                       nt_new_array(arena, bool, nt_cfg(at->block->fn)->num_blocks));
}

static bool any_pair_overlaps(nt_arena *arena, const nt_instr_list *values, nt_member **members,
                              const nt_member *a, const nt_member *b) {
    for (uint32_t i = 0; i < values->count; i++) {
        for (uint32_t j = 0; members[i]->leader == a->leader && j < values->count; j++) {
            const nt_instr *x = values->items[i], *y = values->items[j];
            if (members[j]->leader == b->leader &&
                (is_live_after(arena, x, y) || is_live_after(arena, y, x)))
                return true;
        }
    }
    return false;
}

static nt_instr_list plain_values(nt_arena *arena, nt_function *fn) {
    nt_instr_list values = {0};
    const nt_dom *dom = nt_dominance(fn);
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (nt_has_def(instr) && !nt_is_phi(instr) && nt_is_reachable(dom, block))
                nt_push(arena, &values, instr);
        }
    }
    return values;
}

/* Merges random classes, and counts the answers. */
static void check_function(nt_function *fn, nt_rng *rng, unsigned answers[2]) {
    nt_arena arena = {0};
    nt_instr_list values = plain_values(&arena, fn);
    nt_classes classes = nt_classes_new(&arena, fn);
    nt_member **members = nt_new_array(&arena, nt_member *, values.count);
    for (uint32_t i = 0; i < values.count; i++)
        members[i] = nt_class_of_value(&classes, values.items[i]);
    for (uint32_t trial = 0; trial < 3 * values.count; trial++) {
        nt_member *a = members[nt_rng_below(rng, values.count)];
        nt_member *b = members[nt_rng_below(rng, values.count)];
        if (a->leader == b->leader)
            continue;
        bool interfere = nt_classes_interfere(&classes, a, b);
        assert_int_equal(interfere, any_pair_overlaps(&arena, &values, members, a, b));
        answers[interfere]++;
        if (!interfere)
            nt_merge_classes(a, b);
    }
    nt_arena_free(&arena);
}

static void random_functions(void **state) {
    (void)state;
    nt_rng rng = {1};
    unsigned answers[2] = {0};
    for (uint64_t seed = 0; seed < 40; seed++) {
        nt_shader *shader = nt_generate(seed, 150);
        nt_foreach_body(fn, shader)
            check_function(fn, &rng, answers);
        nt_shader_free(shader);
    }
    assert_true(answers[false] > 1000 && answers[true] > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_functions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
