/* Chooses the next input, and the invocations that run on it. */
#include "check/checker.h"

enum { SLICE = 16 };

void nt_keep_generated(nt_checker *c) {
    c->givens.count = 0;
    nt_foreach_item(cell, &c->env.cells) {
        if (cell->generated && (cell->initial || c->env.profile != NT_PROFILE_ZERO))
            nt_push(&c->env.arena, &c->givens, (nt_given){cell->at, cell->initial, cell->hint});
    }
}

void nt_give_kept(nt_checker *c, nt_input_profile profile) {
    nt_env_restart(&c->env, c->env.seed, profile);
    nt_foreach_item(given, &c->givens)
        nt_env_give(&c->env, given);
}

static uint32_t pick_subgroup_size(uint32_t sizes, nt_rng *rng) {
    for (uint32_t skipped = nt_rng_below(rng, (uint32_t)__builtin_popcount(sizes)); skipped;
         skipped--)
        sizes &= sizes - 1;
    return sizes & -sizes;
}

/* Invocations that cannot work together are run a few at a time, for the sake of more trials. Some
 * runs have only one, because several that write one word may hide what each of them does. */
static nt_launch choose_launch(const nt_checker *c, uint32_t number, nt_rng *rng) {
    nt_launch launch = c->whole;
    const nt_program *programs = c->programs;
    if (number && !nt_is_pow2(c->sizes))
        launch.subgroup_size = pick_subgroup_size(c->sizes, rng);
    uint32_t slice = NT_MAX(SLICE, c->machines->whole_subgroups ? launch.subgroup_size : 0);
    if (c->may_run_alone && c->census[NT_BEFORE].buffer_stores && number % 8 == 2)
        slice = 1;
    else if (programs[NT_BEFORE].has_barrier || programs[NT_AFTER].has_barrier)
        return launch;
    if (launch.count <= slice)
        return launch;
    if (number % 2 || (slice == 1 && number % 16 > 8 && !c->machines->whole_subgroups))
        launch.first = slice * nt_rng_below(rng, (launch.count + slice - 1) / slice);
    launch.count = NT_MIN(slice, launch.count - launch.first);
    return launch;
}

void nt_choose_input(nt_checker *c, uint32_t number, nt_rng *rng, bool steer) {
    static const uint8_t profiles[] = {NT_PROFILE_TAME,   NT_PROFILE_SMOOTH, NT_PROFILE_MIXED,
                                       NT_PROFILE_EDGY,   NT_PROFILE_MIXED,  NT_PROFILE_ALIKE,
                                       NT_PROFILE_SMOOTH, NT_PROFILE_SPARSE, NT_PROFILE_MIXED,
                                       NT_PROFILE_EDGY,   NT_PROFILE_TAME};
    nt_launch launch = c->trial.launch;
    if (!steer || !nt_steer_input(c, rng)) {
        nt_input_profile profile =
            number == 7 ? NT_PROFILE_ZERO : profiles[number % NT_COUNT(profiles)];
        nt_env_restart(&c->env, nt_rng_next(rng) >> 48 | 1, profile);
        launch = choose_launch(c, number, rng);
        c->env.buffers_alias = c->may_alias && (number % 16 == 2 || number % 16 == 5);
    }
    /* In lockstep an access that has crossed a barrier would still find the right value. */
    launch.serial = c->programs[NT_BEFORE].has_barrier && number % 8 < 2;
    static const uint32_t undef_fills[] = {0x7badc0de, 0xc0ffee21, 3, UINT32_MAX};
    c->trial = (nt_scenario){launch, undef_fills[nt_rng_below(rng, NT_COUNT(undef_fills))]};
}
