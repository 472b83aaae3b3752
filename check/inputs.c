/* Chooses the next input: a fresh one, or the last one bent toward a comparison. */
#include "check/checker.h"

enum { SLICE = 16, NEAREST_COMPARISONS = 3 };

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

/* Half the time, one of the last few before a branch that has only gone one way. */
static const nt_comparison *pick_comparison(const nt_machine *m, nt_rng *rng) {
    const nt_program *program = m->program;
    const nt_flat_block *blocks = program->blocks.items;
    uint32_t end = program->comparisons.count, span = end, found = 0;
    bool aimed = nt_rng_below(rng, 2);
    for (uint32_t i = 0; aimed && i < program->blocks.count; i++) {
        if (blocks[i].exit != NT_EXIT_BRANCH || !blocks[i].comparisons)
            continue;
        uint32_t a = blocks[blocks[i].targets[0]].cover, b = blocks[blocks[i].targets[1]].cover;
        if (a != NT_NO_COVER && b != NT_NO_COVER && m->covered[a] != m->covered[b] &&
            !nt_rng_below(rng, ++found)) {
            end = blocks[i].comparisons;
            span = NT_MIN(end, NEAREST_COMPARISONS);
        }
    }
    return &program->comparisons.items[end - 1 - nt_rng_below(rng, span)];
}

/* An input that equals one side of the comparison is likely its source, and is set to the other
 * side, or next to it. If none does, one is moved by the distance between the sides. */
static void bend(nt_checker *c, const nt_machine *m, nt_rng *rng) {
    const nt_comparison *comparison = pick_comparison(m, rng);
    uint32_t index = nt_rng_below(rng, m->launch.count), side = nt_rng_below(rng, 2);
    if (m->program->vregs.items[comparison->vregs[side]].is_constant)
        side = !side;
    const uint32_t *lane = m->waves.items[index / m->width].vregs + index % m->width;
    uint32_t from = lane[(size_t)comparison->vregs[side] * m->width];
    uint32_t to = lane[(size_t)comparison->vregs[!side] * m->width];
    to += nt_rng_below(rng, 2) ? 0 : nt_rng_below(rng, 2) ? 1 : UINT32_MAX;
    nt_given *chosen = NULL;
    uint32_t matches = 0;
    nt_foreach_item(given, &c->givens) {
        bool foreign = given->at.owner && given->at.owner != m->launch.first + index + 1;
        if (given->bits == from && !foreign && !nt_rng_below(rng, ++matches))
            chosen = given;
    }
    if (!chosen)
        chosen = &c->givens.items[nt_rng_below(rng, c->givens.count)];
    if (matches || !(chosen->hint.uses & NT_USE_FLOAT))
        chosen->bits += to - from;
}

static bool steered(nt_checker *c, nt_rng *rng) {
    const nt_machine *m = &c->machines[nt_rng_below(rng, 2)];
    if (!m->program->comparisons.count || !m->launch.count)
        return false;
    nt_keep_generated(c);
    if (!c->givens.count)
        return false;
    for (unsigned bends = 1 + nt_rng_below(rng, 3); bends; bends--)
        bend(c, m, rng);
    nt_give_kept(c, c->env.profile);
    return true;
}

/* Invocations that cannot work together are run a few at a time, for the sake of more trials. */
static nt_launch choose_launch(const nt_checker *c, uint32_t number, nt_rng *rng) {
    nt_launch launch = c->whole;
    const nt_program *programs = c->programs;
    uint32_t slice = NT_MAX(SLICE, c->machines->whole_subgroups ? launch.subgroup_size : 0);
    if (programs[0].has_barrier || programs[1].has_barrier || launch.count <= slice)
        return launch;
    if (number % 2)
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
    if (!steer || !steered(c, rng)) {
        nt_input_profile profile =
            number == 7 ? NT_PROFILE_ZERO : profiles[number % NT_COUNT(profiles)];
        nt_env_restart(&c->env, nt_rng_next(rng) >> 48 | 1, profile);
        launch = choose_launch(c, number, rng);
    }
    /* In lockstep an access that has crossed a barrier would still find the right value. */
    launch.serial = c->programs[0].has_barrier && number % 8 < 2;
    static const uint32_t undef_fills[] = {0x7badc0de, 0xc0ffee21, 3, UINT32_MAX};
    c->trial = (nt_scenario){launch, undef_fills[nt_rng_below(rng, NT_COUNT(undef_fills))]};
}
