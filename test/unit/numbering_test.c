/* Value numbering calls two shaders alike without running them, so here runs check up on it. */
#include "check/check.h"
#include "check/graph/graph.h"
#include "test/unit/shaders.h"
#include "triage/generate/generate.h"

enum { SHADERS = 120, CHANGES = 12 };

static bool are_alike(const nt_shader *before, const nt_shader *after) {
    nt_arena arena = {0};
    nt_graph graphs[2];
    const nt_graph_options options = {.kept = &(nt_map){0}};
    nt_graph_build(&graphs[NT_BEFORE], before, &options, &arena);
    nt_graph_build(&graphs[NT_AFTER], after, &options, &arena);
    bool alike = nt_graphs_match(graphs, &arena);
    nt_arena_free(&arena);
    return alike;
}

/* Flips a bit of one constant in so many. */
static void change_constants(nt_shader *shader, nt_rng *rng, uint32_t one_in) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                bool is_for_arithmetic = nt_is_const(instr);
                nt_foreach_use(use, instr)
                    is_for_arithmetic &= nt_is_alu(use->user) || nt_is_phi(use->user);
                if (is_for_arithmetic && !nt_rng_below(rng, one_in))
                    nt_const_values(instr)[0] ^= instr->bit_size == 1 ? 1 : 64;
            }
        }
    }
}

/* Changes that numbering overlooks are heaped up, so that one run tests many. */
static void what_is_alike_runs_alike(void **state) {
    (void)state;
    unsigned overlooked = 0, noticed = 0;
    for (uint64_t seed = 0; seed < SHADERS; seed++) {
        nt_shader *shader = nt_generate(seed, 200), *changed = nt_shader_clone(shader);
        nt_rng rng = {seed};
        assert_true(are_alike(shader, changed));
        for (unsigned i = 0; i < CHANGES; i++) {
            nt_shader *further = nt_shader_clone(changed);
            change_constants(further, &rng, 30);
            bool alike = are_alike(shader, further);
            ++*(alike ? &overlooked : &noticed);
            nt_shader_free(alike ? changed : further);
            changed = alike ? further : changed;
        }
        nt_check_result result;
        nt_check_options options = {
            .trials = 2, .max_work = 500000, .always_track = true, .from_driver = true};
        if (nt_check(shader, changed, &options, &result) == NT_VERDICT_DIFFERS)
            fail_msg("seed %u: %s", (unsigned)seed, result.reason);
        nt_check_result_free(&result);
        nt_shader_free(changed);
        nt_shader_free(shader);
    }
    assert_true(overlooked > SHADERS && noticed > SHADERS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_alike_runs_alike)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
