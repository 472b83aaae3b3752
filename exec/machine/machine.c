/* Sets waves up and schedules their blocks. */
#include "exec/machine/uops.h"

enum { MAX_WORDS = 1 << 25, MIN_COSTED_LANES = 4 };

static size_t words_of_wave(const nt_machine *m) {
    return (size_t)m->program->vregs.count * m->width;
}

static size_t awaited_words(const nt_machine *m) {
    return m->program->blocks.count / 64 + 1;
}

static void add_wave(nt_machine *m) {
    nt_arena *arena = &m->env->arena;
    nt_wave wave = {nt_new_array(arena, uint32_t, words_of_wave(m)),
                    .waiting = nt_new_array(arena, uint64_t, m->program->blocks.count),
                    .awaited = nt_new_array(arena, uint64_t, awaited_words(m)),
                    .forced = nt_new_array(arena, uint64_t, m->program->blocks.count),
                    .first = m->waves.count * m->width};
    for (uint32_t vreg = 0; vreg < m->program->vregs.count; vreg++) {
        uint32_t bits = m->program->vregs.items[vreg].bits;
        for (uint32_t lane = 0; bits && lane < m->width; lane++)
            wave.vregs[(size_t)vreg * m->width + lane] = bits;
    }
    nt_push(arena, &m->waves, wave);
}

bool nt_machine_init(nt_machine *m, const nt_program *program, nt_environment *env, unsigned side,
                     uint32_t lanes) {
    *m = (nt_machine){.program = program, .env = env, .side = side};
    for (m->width = NT_LANE_GROUP; m->width < NT_MIN(lanes, NT_MAX_LANES);)
        m->width *= 2;
    if ((uint64_t)program->vregs.count * NT_MAX(lanes, m->width) > MAX_WORDS)
        return false;
    while (m->waves.count * m->width < lanes)
        add_wave(m);
    m->invocations.items =
        nt_new_array(&env->arena, nt_invocation, (size_t)m->waves.count * m->width);
    m->shared = nt_new_array(&env->arena, uint32_t, program->shared_bytes / 4);
    m->covered = nt_new_array(&env->arena, uint8_t, program->num_covers);
    m->ran = nt_new_array(&env->arena, uint64_t, program->num_covers);
    m->whole_quads = program->has_derivatives && program->branches;
    m->outside_shared = nt_place_by_name(env, NT_SPACE_MEMORY, nt_span_of("shared"));
    m->slots[0] = nt_place_by_handle(env, NT_SPACE_INPUT, 0);
    m->slots[1] = nt_place_by_handle(env, NT_SPACE_OUTPUT, 0);
    return true;
}

static void enter_wave(nt_machine *m, nt_wave *wave) {
    m->wave = wave;
    m->vregs = wave->vregs;
    m->shadows = wave->shadows;
}

static void prepare_wave(nt_machine *m, nt_wave *wave) {
    static const uint8_t undef_fill_bits[NT_FIRST_FREE_VREG] = {32, 32, 16, 8, 1};
    uint32_t left = m->launch.count - NT_MIN(wave->first, m->launch.count);
    wave->launched = nt_bit_mask(NT_MIN(left, m->width));
    wave->stopped = wave->demoted = 0;
    memset(wave->wrote, 0, sizeof wave->wrote);
    if (!left)
        return;
    if (m->tracking && !wave->shadows)
        wave->shadows = nt_new_array(&m->env->arena, nt_shadow, words_of_wave(m));
    memset(wave->waiting, 0, m->program->blocks.count * sizeof *wave->waiting);
    memset(wave->awaited, 0, awaited_words(m) * sizeof *wave->awaited);
    if (m->forced)
        memset(wave->forced, 0, m->program->blocks.count * sizeof *wave->forced);
    enter_wave(m, wave);
    for (uint32_t vreg = 0; vreg < NT_FIRST_FREE_VREG; vreg++) {
        nt_exec_value undef_fill = nt_undefined_number(m, undef_fill_bits[vreg]);
        uint32_t *words = nt_vreg(m, vreg);
        for (size_t lane = 0, width = m->width; lane < width; lane++)
            words[lane] = (uint32_t)undef_fill.bits;
        for (unsigned lane = 0; m->tracking && lane < m->width; lane++)
            nt_shadow_vreg(m, vreg)[lane] = nt_shadow_of(undef_fill);
    }
}

static void prepare_shared(nt_machine *m) {
    uint32_t words = m->program->shared_bytes / 4;
    if (m->shared_history)
        memset(m->shared_history, 0, m->shared_dirty * sizeof *m->shared_history);
    else if (m->tracking)
        m->shared_history = nt_new_array(&m->env->arena, nt_history, words);
    for (uint32_t i = 0, end = m->undef_fill == m->shared_fill ? m->shared_dirty : words; i < end;
         i++)
        m->shared[i] = m->undef_fill;
    m->shared_fill = m->undef_fill;
    m->shared_dirty = 0;
    nt_foreach_item(range, &m->program->zeroed_shared) {
        for (uint32_t i = range->first; i < range->end; i++) {
            m->shared[i] = 0;
            if (m->shared_history)
                m->shared_history[i].is_initialised = true;
        }
        m->shared_dirty = range->end;
    }
}

void nt_machine_prepare(nt_machine *m, const nt_launch *launch, bool tracking) {
    m->launch = *launch;
    m->launch.count = NT_MIN(launch->count, m->waves.count * m->width);
    m->tracking = tracking;
    m->history.count = 0;
    m->invocations.count = m->launch.count;
    memset(m->invocations.items, 0, m->launch.count * sizeof *m->invocations.items);
    nt_foreach_item(wave, &m->waves)
        prepare_wave(m, wave);
    prepare_shared(m);
    m->work = m->instructions = 0;
    memset(m->fences, 0, sizeof m->fences);
    memset(m->useful_fences, 0, sizeof m->useful_fences);
    memset(m->ran, 0, m->program->num_covers * sizeof *m->ran);
    m->tick = m->phase_tick = m->fence_tick = 0;
    m->fence_pending = m->unsure_addresses = m->collided = false;
    m->out_of_bounds = m->diverged = (nt_sighting){0};
}

void nt_stop_invocation(nt_machine *m, uint32_t invocation) {
    m->waves.items[invocation / m->width].stopped |= UINT64_C(1) << invocation % m->width;
}

void nt_exclude(nt_machine *m, uint32_t invocation, nt_exclusion exclusion) {
    if (m->never_excludes || m->invocations.items[invocation].exclusion)
        return;
    m->invocations.items[invocation].exclusion = exclusion;
    nt_stop_invocation(m, invocation);
}

static inline void send(nt_strand *strand, uint32_t block, uint64_t lanes) {
    if (!lanes)
        return;
    strand->wave->waiting[block] |= lanes;
    strand->wave->awaited[block / 64] |= UINT64_C(1) << block % 64;
    strand->cursor = NT_MIN(strand->cursor, block);
}

/* Moves the cursor to the strand's next block, and takes the lanes that wait there. */
static inline uint64_t take_next(const nt_machine *m, nt_strand *strand) {
    nt_wave *wave = strand->wave;
    uint64_t skipped = ~UINT64_C(0) << strand->cursor % 64;
    for (size_t word = strand->cursor / 64; word < awaited_words(m); word++, skipped = UINT64_MAX) {
        nt_foreach_lane(bit, wave->awaited[word] & skipped) {
            uint64_t *waiting = &wave->waiting[64 * word + bit], lanes = *waiting & strand->lanes;
            *waiting &= ~lanes;
            if (!*waiting)
                wave->awaited[word] &= ~(UINT64_C(1) << bit);
            strand->cursor = (uint32_t)(64 * word + bit);
            if (lanes & ~wave->stopped)
                return lanes & ~wave->stopped;
        }
    }
    return 0;
}

/* What the strands would cost one by one, so that a budget means the same if they overlap. */
static uint64_t costed_lanes(const nt_machine *m, uint64_t lanes) {
    if (m->strand_size == 1)
        return MIN_COSTED_LANES * (uint64_t)__builtin_popcountll(lanes);
    uint64_t count = 0;
    for (uint64_t own; lanes; lanes &= ~own) {
        own = lanes & nt_lanes_around(nt_first_lane(lanes), m->strand_size);
        count += (unsigned)NT_MAX(__builtin_popcountll(own), MIN_COSTED_LANES);
    }
    return count;
}

static inline void run_block(nt_machine *m, const nt_flat_block *block, uint64_t lanes) {
    uint64_t count = (uint64_t)__builtin_popcountll(lanes);
    m->active = lanes;
    m->low = nt_first_lane(lanes) & -NT_LANE_GROUP;
    m->high = (63 - (unsigned)__builtin_clzll(lanes) + NT_LANE_GROUP) & -NT_LANE_GROUP;
    m->dense = count == m->high - m->low;
    m->instructions += count * block->instructions;
    m->work += (m->overlaps ? costed_lanes(m, lanes) : NT_MAX(count, MIN_COSTED_LANES)) *
               (block->end - block->first + 1);
    if (block->cover != NT_NO_COVER) {
        m->ran[block->cover] |= lanes;
        if (!m->forced && !m->covered[block->cover]) {
            m->covered[block->cover] = true;
            m->num_covered++;
        }
    }
    const nt_uop *uops = m->program->uops.items;
    if (m->tracking) {
        for (uint32_t i = block->first; i < block->end; i++)
            uops[i].track(m, &uops[i]);
    } else {
        for (uint32_t i = block->first; i < block->end; i++)
            uops[i].run(m, &uops[i]);
    }
}

static uint64_t taken_lanes(nt_machine *m, uint32_t number) {
    uint32_t condition = m->program->blocks.items[number].condition;
    uint64_t forced = 0;
    if (m->forced && m->forced[number]) {
        forced = m->active & ~m->wave->forced[number];
        m->wave->forced[number] |= forced;
    }
    if (m->tracking) {
        nt_foreach_lane(lane, m->active & ~forced)
            nt_exclude_if_tainted(m, lane, nt_error_to_bits(nt_lane_get_word(m, condition, lane)));
    }
    return (nt_true_lanes(m, condition) & ~forced) | (forced && m->forced[number] > 1 ? forced : 0);
}

/* As far as its next barrier. False if the budget ran out. */
static bool run_strand(nt_machine *m, nt_strand *strand) {
    enter_wave(m, strand->wave);
    m->tick++;
    for (uint64_t lanes; (lanes = take_next(m, strand));) {
        const nt_flat_block *block = &m->program->blocks.items[strand->cursor];
        run_block(m, block, lanes);
        m->out_of_words = m->env->cells.count > NT_MAX_CELLS || m->env->places.count > NT_MAX_CELLS;
        if (m->work > m->budget || m->out_of_words || m->collided)
            return false;
        if (block->exit == NT_EXIT_END)
            continue;
        uint64_t taken = block->exit == NT_EXIT_BRANCH ? taken_lanes(m, strand->cursor) : 0;
        if (m->trace && block->exit == NT_EXIT_BRANCH)
            nt_trace_branch(m, block, taken);
        send(strand, block->targets[0], lanes & ~taken);
        send(strand, block->targets[1], taken);
        if (block->exit == NT_EXIT_BARRIER)
            return true;
    }
    strand->done = true;
    return true;
}

static void make_strands(nt_machine *m) {
    bool together = m->program->crosses_lanes || m->whole_subgroups;
    uint32_t subgroup = NT_MIN(NT_MAX(m->launch.subgroup_size, 4), m->width);
    m->strand_size = !m->launch.serial ? m->width
                     : together        ? subgroup
                     : m->whole_quads  ? NT_QUAD
                                       : 1;
    m->strands.count = 0;
    uint32_t size = m->overlaps ? m->width : m->strand_size;
    for (uint32_t first = 0; first < m->launch.count; first += size) {
        nt_wave *wave = &m->waves.items[first / m->width];
        nt_strand strand = {wave, wave->launched & nt_lanes_around(first % m->width, size)};
        send(&strand, 0, strand.lanes);
        nt_push(&m->env->arena, &m->strands, strand);
    }
}

bool nt_machine_run(nt_machine *m) {
    make_strands(m);
    for (bool waiting = true; waiting;) {
        waiting = false;
        nt_foreach_item(strand, &m->strands) {
            if (!strand->done && !run_strand(m, strand))
                return false;
            waiting |= !strand->done;
        }
        m->phase_tick = ++m->tick;
        if (m->fence_pending)
            m->fence_tick = m->tick;
        m->fence_pending = false;
    }
    return true;
}
