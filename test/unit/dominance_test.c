/* Dominance against its definition: A dominates B if B cannot be reached without A. */
#include "ir/analysis/cfg.h"
#include "test/unit/shaders.h"
#include "triage/generate/generate.h"

static void reach(const nt_graph *graph, const nt_block *block, const nt_block *avoided,
                  bool *seen) {
    if (!block || block == avoided || seen[block->index])
        return;
    seen[block->index] = true;
    for (int i = 0; i < 2; i++)
        reach(graph, graph->nodes[block->index].succs[i], avoided, seen);
}

static void check_function(nt_function *fn) {
    const nt_graph *graph = nt_cfg(fn);
    const nt_dom *dom = nt_dominance(fn);
    nt_arena arena = {0};
    nt_foreach_block(a, fn) {
        bool *seen = nt_new_array(&arena, bool, graph->num_blocks);
        reach(graph, nt_first_block(&fn->body), a, seen);
        nt_foreach_block(b, fn) {
            if (!nt_is_reachable(dom, b)) {
                assert_false(seen[b->index]);
            } else if (nt_is_reachable(dom, a)) {
                assert_int_equal(nt_dominates(dom, a, b), !seen[b->index]);
                const nt_block *common = nt_common_dominator(dom, a, b);
                assert_true(nt_dominates(dom, common, a) && nt_dominates(dom, common, b));
                assert_int_equal(common == a, !seen[b->index]);
            }
        }
    }
    nt_arena_free(&arena);
}

static void structured_functions(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        nt_shader *shader = nt_generate(seed, 200);
        nt_foreach_body(fn, shader)
            check_function(fn);
        nt_shader_free(shader);
    }
}

/* These graphs have irreducible loops and unreachable blocks. */
static void functions_with_gotos(void **state) {
    (void)state;
    nt_rng rng = {1};
    for (int trial = 0; trial < 300; trial++) {
        uint32_t blocks = 2 + nt_rng_below(&rng, 12);
        nt_buf text = {0};
        nt_buf_puts(&text, "impl main {\nblock b0:\n1 %c = undefined\n");
        for (uint32_t i = 1; i <= blocks; i++) {
            uint32_t a = 1 + nt_rng_below(&rng, blocks), b = 1 + nt_rng_below(&rng, blocks);
            nt_buf_printf(&text, "goto b%u", a);
            if (a != b)
                nt_buf_printf(&text, " if %%c else b%u", b);
            nt_buf_printf(&text, "\nblock b%u:\n", i);
        }
        nt_buf_puts(&text, "}\n");
        nt_shader *shader = valid_shader(nt_buf_text(&text));
        check_function(nt_entrypoint(shader));
        nt_shader_free(shader);
        nt_buf_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structured_functions),
        cmocka_unit_test(functions_with_gotos),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
