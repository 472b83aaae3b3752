/* The machine takes shortcuts for whole waves: it computes a uniform value once, finds one place
 * for all lanes, and overlaps strands. Invocations that run one by one check up on them. */
#include "check/checker.h"
#include "test/unit/shaders.h"
#include "triage/generate/generate.h"

enum { SHADERS_PER_AIM = 60, INPUTS = 4 };

typedef NT_VEC(nt_exec_value) words;

static bool run(nt_checker *c, bool tracking, bool overlaps) {
    c->trial.launch.serial = tracking;
    c->overlap_credit = overlaps;
    return nt_check_run_side(c, NT_BEFORE, tracking, 8 * NT_FIRST_BUDGET);
}

static bool excludes_any(const nt_machine *m) {
    nt_foreach_item(invocation, &m->invocations) {
        if (invocation->exclusion)
            return true;
    }
    return false;
}

/* By cell; zero for one that was not written. */
static words results_of(nt_checker *c) {
    nt_machine *m = &c->machines[NT_BEFORE];
    words results = {0};
    nt_foreach_item(cell, &c->env.cells) {
        bool counts = cell->accesses[NT_BEFORE].written && nt_is_observed(m, cell);
        nt_push(&c->env.arena, &results, counts ? nt_final_word(m, cell) : nt_known(0));
    }
    return results;
}

static void expect_results(nt_checker *c, words serial, const nt_gen_request *request) {
    words found = results_of(c);
    bool is_tracked = c->machines[NT_BEFORE].tracking;
    for (uint32_t i = 0; i < serial.count; i++) {
        nt_exec_value a = serial.items[i], b = found.items[i];
        if ((a.bits ^ b.bits) & ~a.unknown ||
            (is_tracked && (a.unknown != b.unknown || a.error != b.error || a.flags != b.flags)))
            fail_msg("aim %u, seed %u: cell %u differs in a %s run", request->aim,
                     (unsigned)request->seed, i, is_tracked ? "tracked" : "plain");
    }
}

/* Returns on how many inputs the invocations kept to words of their own, and so were compared. */
static unsigned compare_schedules(const nt_gen_request *request) {
    nt_shader *shader = nt_generate_aimed(request), *const shaders[] = {shader, shader};
    nt_checker c = {0};
    nt_rng rng = {request->seed};
    const char *reason;
    nt_number_shaders(&c, shaders);
    unsigned compared = 0, inputs = nt_prepare_machines(&c, shaders, 2, 0, &reason) ? 0 : INPUTS;
    const nt_machine *m = &c.machines[NT_BEFORE];
    for (unsigned i = 0; i < inputs; i++) {
        nt_choose_input(&c, i, &rng, false);
        if (!run(&c, true, false) || excludes_any(m))
            continue;
        words serial = results_of(&c);
        assert_true(run(&c, true, true));
        if (!m->overlaps)
            continue;
        expect_results(&c, serial, request);
        assert_true(run(&c, false, false));
        expect_results(&c, serial, request);
        compared++;
    }
    nt_env_free(&c.env);
    nt_shader_free(shader);
    return compared;
}

static void whole_waves_give_what_single_invocations_do(void **state) {
    (void)state;
    unsigned compared = 0;
    for (nt_aim aim = 0; aim < NT_AIM_CORPUS; aim++) {
        for (uint64_t seed = 0; seed < SHADERS_PER_AIM; seed++)
            compared += compare_schedules(&(nt_gen_request){.seed = seed, .aim = aim});
    }
    assert_true(compared > NT_AIM_CORPUS * SHADERS_PER_AIM * INPUTS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_waves_give_what_single_invocations_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
