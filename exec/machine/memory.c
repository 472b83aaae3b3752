/* Reads and writes memory word by word, and, in a tracked run, minds who raced with whom.
 *
 * Strands run one after the other from barrier to barrier, and that order is the same for both
 * shaders of a check, so what one strand leaves is known to the next. What is not known is the
 * order of two lanes of one strand, and whether a buffer is read again after a barrier that does
 * not order buffers. */
#include "exec/machine/bridge.h"

enum { WORD_COST = 4 };

static nt_history *history_of(nt_machine *m, const nt_cell *cell) {
    size_t index = (size_t)(cell - m->env->cells.items);
    while (m->history.count <= index)
        nt_push(&m->env->arena, &m->history, (nt_history){0});
    return &m->history.items[index];
}

const nt_history *nt_cell_history(nt_machine *m, const nt_cell *cell) {
    return history_of(m, cell);
}

void nt_note_write(nt_machine *m, uint64_t lanes, bool shared) {
    uint64_t *wrote = m->wave->wrote;
    wrote[NT_ANY_FENCE] |= lanes;
    for (unsigned fence = shared ? NT_RELEASE_SHARED : NT_RELEASE_BUFFERS;
         fence <= (shared ? NT_ACQUIRE_SHARED : NT_RELEASE_TO_DEVICE); fence++)
        wrote[fence] |= lanes;
}

static uint16_t visitor(const nt_machine *m, const nt_visit *visit) {
    return (uint16_t)(m->wave->first + visit->lane + 1);
}

/* The second shader is held to what lock-step gives, for that is one way in which it may run. */
static bool races(const nt_machine *m, uint16_t other, uint32_t tick, const nt_visit *visit) {
    return m->side == 0 && other && other != visitor(m, visit) && tick == m->tick;
}

static nt_exec_value remembered(nt_machine *m, nt_history *history, nt_exec_value word,
                                const nt_visit *visit, bool in_buffer) {
    bool foreign = history->writer && history->writer != visitor(m, visit);
    bool unfenced = in_buffer && foreign && history->write_tick < m->phase_tick &&
                    history->write_tick > m->fence_tick;
    bool commutes = visit->blind_atomic && visit->blind_atomic == history->atomic;
    if (unfenced || (!commutes && races(m, history->writer, history->write_tick, visit)))
        word = (nt_exec_value){word.bits, UINT32_MAX};
    if (visit->frozen && history->writer)
        nt_exclude(m, visitor(m, visit) - 1U, NT_EXCLUDED_UNDEFINED);
    if (visit->frozen)
        history->frozen_by = visitor(m, visit);
    if (!visit->blind_atomic && !races(m, history->reader, history->read_tick, visit)) {
        history->reader = visitor(m, visit);
        history->read_tick = m->tick;
    }
    return word;
}

static void remember(nt_machine *m, nt_history *history, nt_exec_value word,
                     const nt_visit *visit) {
    if (history->frozen_by)
        nt_exclude(m, history->frozen_by - 1U, NT_EXCLUDED_UNDEFINED);
    if (races(m, history->reader, history->read_tick, visit))
        nt_exclude(m, history->reader - 1U, NT_EXCLUDED_UNSTABLE);
    history->epoch = nt_invocation_at(m, visit->lane)->epoch;
    history->shadow = nt_shadow_of(word);
    history->writer = visitor(m, visit);
    history->write_tick = m->tick;
    history->atomic = visit->blind_atomic;
}

static bool is_inside(const nt_machine *m, const nt_spot *spot, uint64_t word) {
    const nt_program *program = m->program;
    if (spot->tag == NT_POINTER_PRIVATE)
        return word < program->vregs.count && program->vregs.items[word].is_memory;
    if (spot->tag == NT_POINTER_SHARED)
        return word < program->shared_bytes / 4;
    return spot->tag == NT_POINTER_PLACE;
}

static bool starts_empty(const nt_machine *m, const nt_cell *cell) {
    return nt_space_starts_empty(nt_place_at(m->env, cell->at.place)->space);
}

static uint32_t final_bits(nt_machine *m, nt_cell *cell) {
    const nt_word_access *access = &cell->accesses[m->side];
    return starts_empty(m, cell)
               ? (access->bits & access->written) | (m->undef_fill & ~access->written)
               : nt_cell_value(m->env, cell, m->side, (nt_input_hint){.bits = 32});
}

nt_exec_value nt_final_word(nt_machine *m, nt_cell *cell) {
    const nt_word_access *access = &cell->accesses[m->side];
    nt_exec_value word = nt_with_shadow(final_bits(m, cell),
                                        m->tracking ? history_of(m, cell)->shadow : (nt_shadow){0});
    if (access->written != UINT32_MAX && starts_empty(m, cell)) {
        word.unknown |= m->side ? 0 : ~access->written;
        word.flags |= access->written ? 0 : NT_SHADOW_UNDEFINED;
    }
    return word;
}

bool nt_is_observed(const nt_machine *m, const nt_cell *cell) {
    uint32_t index = cell->at.owner - 1 - m->launch.first;
    if (nt_place_at(m->env, cell->at.place)->space != NT_SPACE_OUTPUT ||
        index >= m->invocations.count)
        return true;
    const nt_invocation *owner = &m->invocations.items[index];
    return !owner->killed && (m->program->shader->info.stage != NT_STAGE_GEOMETRY ||
                              4 * cell->at.word / NT_VERTEX_BYTES < owner->vertices);
}

static nt_exec_value shared_word(nt_machine *m, uint64_t word) {
    m->shared_dirty = NT_MAX(m->shared_dirty, (uint32_t)word + 1);
    if (!m->tracking)
        return nt_known(m->shared[word]);
    const nt_history *history = &m->shared_history[word];
    return history->writer || history->is_initialised
               ? nt_with_shadow(m->shared[word], history->shadow)
               : nt_undefined_number(m, 32);
}

static inline nt_cell *cell_of(nt_machine *m, const nt_spot *spot, uint64_t word) {
    m->work += WORD_COST;
    return nt_cell_at(m->env, (nt_address){word, spot->place, spot->owner});
}

/* Whether a read finds an input there, and not what the shader wrote or left undefined. */
static inline bool holds_input(const nt_machine *m, const nt_cell *cell, unsigned space) {
    bool fetches = space == NT_SPACE_OUTPUT && m->program->reads_framebuffer;
    return !cell->accesses[m->side].written && (fetches || !nt_space_starts_empty(space));
}

static inline uint32_t read_cell_bits(nt_machine *m, nt_cell *cell, const nt_visit *visit,
                                      unsigned half) {
    nt_word_access *access = &cell->accesses[m->side];
    unsigned space = nt_place_at(m->env, cell->at.place)->space;
    if (visit->risky && !access->risky && !access->written)
        access->by = visit->instr;
    access->read = true;
    access->risky |= visit->risky;
    if (!holds_input(m, cell, space))
        return final_bits(m, cell);
    if (cell->generated && cell->hint.bits)
        return cell->initial;
    nt_input_hint hint = {visit->hint.uses, visit->hint.bits, half, visit->hint.vreg};
    if (cell->at.place == m->slots[0] && m->program->shader->info.stage == NT_STAGE_FRAGMENT &&
        cell->at.word / 2 == 2 * (uint64_t)NT_VARYING_SLOT_POS)
        hint.uses |= NT_USE_PIXEL;
    return nt_cell_initial(m->env, cell, hint);
}

static nt_exec_value read_cell(nt_machine *m, nt_cell *cell, const nt_visit *visit, unsigned half) {
    nt_exec_value word = nt_known(read_cell_bits(m, cell, visit, half));
    unsigned space = nt_place_at(m->env, cell->at.place)->space;
    bool is_input = holds_input(m, cell, space);
    if (!is_input)
        word = nt_final_word(m, cell);
    if (!m->tracking || (is_input && cell->at.owner))
        return word;
    return remembered(m, history_of(m, cell), word, visit, !is_input && space != NT_SPACE_OUTPUT);
}

static nt_exec_value read_word(nt_machine *m, const nt_spot *spot, uint64_t word,
                               const nt_visit *visit, unsigned half) {
    if (!is_inside(m, spot, word))
        return nt_undefined_number(m, 32);
    if (spot->tag == NT_POINTER_PRIVATE)
        return nt_lane_get_word(m, (uint32_t)word, visit->lane);
    if (spot->tag == NT_POINTER_SHARED) {
        nt_exec_value found = shared_word(m, word);
        return m->tracking ? remembered(m, &m->shared_history[word], found, visit, false) : found;
    }
    return read_cell(m, cell_of(m, spot, word), visit, half);
}

/* A 16-bit float keeps its error while it is the low half of a word. */
static nt_exec_value part_of(nt_exec_value word, unsigned shift, unsigned bits) {
    if (shift || bits != word.float_size)
        word = nt_error_to_bits(word);
    word.bits = word.bits >> shift & nt_bit_mask(bits);
    word.unknown = word.unknown >> shift & nt_bit_mask(bits);
    return word;
}

static nt_exec_value with_part(nt_exec_value word, nt_exec_value part, unsigned shift,
                               unsigned bits) {
    if (bits == 32)
        return part;
    uint64_t mask = nt_bit_mask(bits) << shift;
    nt_exec_value keeper = !shift && bits == 16                   ? part
                           : word.float_size == 16 && shift >= 16 ? word
                                                                  : (nt_exec_value){0};
    if (word.float_size != 16 || shift == 8 || (!shift && bits == 8))
        word = nt_error_to_bits(word);
    if (shift || bits != 16)
        part = nt_error_to_bits(part);
    keeper.bits = (word.bits & ~mask) | (part.bits << shift & mask);
    keeper.unknown = (word.unknown & ~mask) | (part.unknown << shift & mask);
    keeper.flags |= part.flags & NT_SHADOW_UNDEFINED;
    return keeper;
}

/* A value that straddles two words is rare, and is taken byte by byte. */
static bool straddles(uint64_t offset, unsigned bits) {
    return offset % 4 && (bits > 16 || offset % 2) && bits != 8;
}

static nt_exec_value read_bits(nt_machine *m, const nt_spot *spot, uint64_t at,
                               const nt_visit *visit, unsigned bits) {
    if (straddles(at, bits)) {
        nt_exec_value whole = {0};
        for (unsigned i = 0; i < bits / 8; i++) {
            nt_exec_value byte = read_bits(m, spot, at + i, visit, 8);
            whole.bits |= byte.bits << 8 * i;
            whole.unknown |= byte.unknown << 8 * i;
        }
        return whole;
    }
    nt_exec_value word = read_word(m, spot, at / 4, visit, 0);
    if (bits == 64)
        return nt_join_halves(word, read_word(m, spot, at / 4 + 1, visit, 1));
    return bits == 32 ? word : part_of(word, 8 * (at % 4), bits);
}

static nt_spot bridged(nt_machine *m, nt_spot spot, uint64_t offset, const nt_visit *visit,
                       bool writes) {
    spot.offset += offset;
    return nt_bridge_access(m, spot, visit, writes);
}

static nt_exec_value read_scalar(nt_machine *m, const nt_spot *spot, uint64_t offset,
                                 const nt_visit *visit) {
    unsigned bits = visit->hint.bits;
    nt_exec_value value = read_bits(m, spot, spot->offset + offset, visit, bits == 1 ? 32 : bits);
    if (bits == 1 && spot->tag == NT_POINTER_PLACE)
        value = (nt_exec_value){value.bits != 0, value.unknown != 0, .flags = value.flags};
    else if (bits == 1)
        value = part_of(value, 0, 1);
    m->unsure_addresses |= spot->taint.unknown != 0;
    return nt_tainted(value, bits, spot->taint);
}

nt_exec_value nt_mem_read(nt_machine *m, const nt_spot *spot, uint64_t offset,
                          const nt_visit *visit) {
    if (!m->bridge)
        return read_scalar(m, spot, offset, visit);
    nt_spot real = bridged(m, *spot, offset, visit, false);
    return read_scalar(m, &real, 0, visit);
}

/* Nearly every access is of this kind, and needs neither shadows nor parts of words. */
static inline bool is_plain_word(const nt_machine *m, const nt_spot *spot, uint64_t offset,
                                 const nt_visit *visit) {
    return !m->tracking && !m->bridge && visit->hint.bits == 32 && spot->tag == NT_POINTER_PLACE &&
           (spot->offset + offset) % 4 == 0 && !spot->taint.unknown;
}

void nt_mem_load(nt_machine *m, const nt_spot *spot, uint64_t offset, const nt_visit *visit) {
    uint32_t vreg = visit->hint.vreg;
    if (is_plain_word(m, spot, offset, visit))
        nt_vreg(m, vreg)[visit->lane] =
            read_cell_bits(m, cell_of(m, spot, (spot->offset + offset) / 4), visit, 0);
    else
        nt_lane_set(m, vreg, visit->hint.bits, visit->lane, nt_mem_read(m, spot, offset, visit));
}

/* Of two lanes of one strand that write different values, either may come last. */
static nt_exec_value contested(const nt_machine *m, const nt_history *history, nt_exec_value old,
                               nt_exec_value word, const nt_visit *visit) {
    if (!visit->blind_atomic && races(m, history->writer, history->write_tick, visit) &&
        (old.bits != word.bits || old.unknown))
        return (nt_exec_value){word.bits, UINT32_MAX, .flags = word.flags & NT_SHADOW_UNDEFINED};
    return word;
}

/* Atomics need no fence to be seen, and no mode of a barrier is modelled for outputs. */
static inline void note_for_fences(nt_machine *m, const nt_spot *spot, const nt_visit *visit) {
    if (spot->owner)
        return;
    bool in_place = spot->tag == NT_POINTER_PLACE;
    if (visit->is_atomic ||
        (in_place && nt_place_at(m->env, spot->place)->space == NT_SPACE_OUTPUT))
        m->wave->wrote[NT_ANY_FENCE] |= UINT64_C(1) << visit->lane;
    else
        nt_note_write(m, UINT64_C(1) << visit->lane, !in_place || spot->place == m->outside_shared);
}

static inline void write_cell(nt_word_access *access, const nt_visit *visit, uint32_t word,
                              uint32_t mask) {
    access->bits = word;
    access->written |= mask;
    access->by = visit->instr;
    access->component = visit->component;
    access->is_float = visit->hint.uses & NT_USE_FLOAT && mask == UINT32_MAX;
}

static void write_part(nt_machine *m, const nt_spot *spot, uint64_t at, const nt_visit *visit,
                       nt_exec_value part, unsigned bits) {
    uint64_t index = at / 4;
    unsigned shift = 8 * (at % 4), lane = visit->lane;
    if (!is_inside(m, spot, index)) {
        if (!m->out_of_bounds.instr)
            m->out_of_bounds = (nt_sighting){visit->instr, nt_lane_index(m, lane)};
        if (m->tracking && m->side == 0)
            nt_exclude(m, m->wave->first + lane, NT_EXCLUDED_UNDEFINED);
        return;
    }
    if (spot->tag == NT_POINTER_PRIVATE) {
        nt_lane_set_word(m, (uint32_t)index, lane,
                         with_part(nt_lane_get_word(m, (uint32_t)index, lane), part, shift, bits));
        return;
    }
    nt_cell *cell = spot->tag == NT_POINTER_PLACE ? cell_of(m, spot, index) : NULL;
    nt_history *history = !m->tracking ? NULL
                          : cell       ? history_of(m, cell)
                                       : &m->shared_history[index];
    nt_word_access *access = cell ? &cell->accesses[m->side] : NULL;
    nt_exec_value old =
        !cell ? shared_word(m, index)
              : nt_with_shadow(access->bits, history ? history->shadow : (nt_shadow){0});
    nt_exec_value word = with_part(old, part, shift, bits);
    bool is_shared = !cell || spot->place == m->outside_shared;
    if (history && !is_shared && !spot->owner) {
        nt_invocation *writer = nt_invocation_at(m, lane);
        writer->epoch += writer->has_released;
        writer->has_released = false;
    }
    if (history)
        remember(m, history, bits == 32 ? contested(m, history, old, word, visit) : word, visit);
    note_for_fences(m, spot, visit);
    if (cell)
        write_cell(access, visit, (uint32_t)word.bits, (uint32_t)(nt_bit_mask(bits) << shift));
    else
        m->shared[index] = (uint32_t)word.bits;
}

static void write_scalar(nt_machine *m, const nt_spot *spot, uint64_t offset, const nt_visit *visit,
                         nt_exec_value value) {
    unsigned bits = visit->hint.bits;
    uint64_t at = spot->offset + offset;
    if (spot->tag == NT_POINTER_PLACE && m->wave->demoted >> visit->lane & 1)
        return;
    nt_exclude_if_tainted(m, visit->lane, spot->taint);
    if (bits == 1) {
        value =
            (nt_exec_value){(uint32_t)-value.bits, (uint32_t)-value.unknown, .flags = value.flags};
        bits = 32;
    }
    if (straddles(at, bits)) {
        for (unsigned i = 0; i < bits / 8; i++)
            write_part(m, spot, at + i, visit, part_of(nt_error_to_bits(value), 8 * i, 8), 8);
    } else if (bits == 64) {
        write_part(m, spot, at, visit, nt_half_of(value, 0), 32);
        write_part(m, spot, at + 4, visit, nt_half_of(value, 1), 32);
    } else {
        write_part(m, spot, at, visit, value, bits);
    }
}

void nt_mem_write(nt_machine *m, const nt_spot *spot, uint64_t offset, const nt_visit *visit,
                  nt_exec_value value) {
    if (!m->bridge) {
        write_scalar(m, spot, offset, visit, value);
        return;
    }
    nt_spot real = bridged(m, *spot, offset, visit, true);
    write_scalar(m, &real, 0, visit, value);
}

void nt_mem_store(nt_machine *m, const nt_spot *spot, uint64_t offset, const nt_visit *visit) {
    uint32_t vreg = visit->hint.vreg;
    if (!is_plain_word(m, spot, offset, visit) || m->wave->demoted >> visit->lane & 1) {
        nt_mem_write(m, spot, offset, visit, nt_lane_get(m, vreg, visit->hint.bits, visit->lane));
        return;
    }
    note_for_fences(m, spot, visit);
    write_cell(&cell_of(m, spot, (spot->offset + offset) / 4)->accesses[m->side], visit,
               nt_vreg(m, vreg)[visit->lane], UINT32_MAX);
}
