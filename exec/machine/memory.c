/* Reads and writes one scalar of any size and alignment, for one lane. */
#include "exec/machine/bridge.h"
#include "exec/machine/cells.h"

void nt_note_write(nt_machine *m, uint64_t lanes, unsigned fences) {
    nt_foreach_lane(fence, fences | 1 << NT_ANY_FENCE)
        m->wave->wrote[fence] |= lanes;
}

static inline bool is_inside(const nt_machine *m, const nt_spot *spot, uint64_t word) {
    const nt_program *program = m->program;
    if (spot->tag == NT_POINTER_PRIVATE)
        return word < program->vregs.count && program->vregs.items[word].is_memory;
    if (spot->tag == NT_POINTER_SHARED)
        return word < program->shared_bytes / 4;
    return spot->tag == NT_POINTER_PLACE;
}

nt_exec_value nt_final_word(nt_machine *m, nt_cell *cell) {
    const nt_word_access *access = &cell->accesses[m->side];
    nt_exec_value word = nt_with_shadow(
        nt_final_bits(m, cell), m->tracking ? nt_cell_history(m, cell)->shadow : (nt_shadow){0});
    if (access->written != UINT32_MAX && nt_starts_empty(m, cell)) {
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
    m->work += NT_WORD_COST;
    return nt_cell_at(m->env, (nt_address){word, spot->place, spot->owner});
}

nt_exec_value nt_read_cell(nt_machine *m, nt_cell *cell, const nt_visit *visit, unsigned half) {
    unsigned space = nt_place_at(m->env, cell->at.place)->space;
    bool is_input = nt_holds_input(m, cell, space);
    nt_input_hint hint = visit->hint;
    hint.half = (uint8_t)half;
    nt_mark_read(&cell->accesses[m->side], visit);
    nt_exec_value word = is_input ? nt_known(nt_read_input(m, cell, hint)) : nt_final_word(m, cell);
    if (!m->tracking || (is_input && cell->at.owner))
        return word;
    return nt_history_read(m, nt_cell_history(m, cell), word, visit,
                           !is_input && space != NT_SPACE_OUTPUT);
}

static nt_exec_value read_word(nt_machine *m, const nt_spot *spot, uint64_t word,
                               const nt_visit *visit, unsigned half) {
    if (!is_inside(m, spot, word))
        return nt_undefined_number(m, 32);
    if (spot->tag == NT_POINTER_PRIVATE)
        return nt_lane_get_word(m, (uint32_t)word, visit->lane);
    if (spot->tag == NT_POINTER_SHARED) {
        nt_exec_value found = shared_word(m, word);
        return m->tracking ? nt_history_read(m, &m->shared_history[word], found, visit, false)
                           : found;
    }
    return nt_read_cell(m, cell_of(m, spot, word), visit, half);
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

/* Where the access lands in the end. */
static inline nt_spot bridged(nt_machine *m, const nt_spot *spot, uint64_t offset,
                              const nt_visit *visit, bool writes) {
    nt_spot real = *spot;
    real.offset += offset;
    if (m->bridge)
        nt_bridge_access(m, &real, visit, writes);
    return real;
}

/* Such a word needs neither shadows nor parts. */
static inline bool is_plain_word(const nt_machine *m, const nt_spot *spot, const nt_visit *visit) {
    return !m->tracking && visit->hint.bits == 32 && spot->offset % 4 == 0 &&
           !spot->taint.unknown && is_inside(m, spot, spot->offset / 4);
}

static inline uint32_t read_plain_word(nt_machine *m, const nt_spot *spot, const nt_visit *visit) {
    uint64_t word = spot->offset / 4;
    if (spot->tag == NT_POINTER_PRIVATE)
        return nt_vreg(m, (uint32_t)word)[visit->lane];
    if (spot->tag == NT_POINTER_SHARED)
        return m->shared[word];
    nt_cell *cell = cell_of(m, spot, word);
    nt_mark_read(&cell->accesses[m->side], visit);
    return nt_holds_input(m, cell, nt_place_at(m->env, spot->place)->space)
               ? nt_read_input(m, cell, visit->hint)
               : nt_final_bits(m, cell);
}

static nt_exec_value read_scalar(nt_machine *m, const nt_spot *spot, const nt_visit *visit) {
    unsigned bits = visit->hint.bits;
    nt_exec_value value = read_bits(m, spot, spot->offset, visit, bits == 1 ? 32 : bits);
    if (bits == 1 && spot->tag == NT_POINTER_PLACE)
        value = (nt_exec_value){value.bits != 0, value.unknown != 0, .flags = value.flags};
    else if (bits == 1)
        value = part_of(value, 0, 1);
    m->unsure_addresses |= spot->taint.unknown != 0;
    return nt_tainted(value, bits, spot->taint);
}

nt_exec_value nt_mem_read(nt_machine *m, const nt_spot *spot, uint64_t offset,
                          const nt_visit *visit) {
    nt_spot real = bridged(m, spot, offset, visit, false);
    return is_plain_word(m, &real, visit) ? nt_known(read_plain_word(m, &real, visit))
                                          : read_scalar(m, &real, visit);
}

void nt_mem_load(nt_machine *m, const nt_spot *spot, nt_visit *visits, unsigned count,
                 unsigned stride, unsigned lane) {
    for (unsigned c = 0; c < count; c++) {
        nt_visit *visit = &visits[c];
        visit->lane = lane;
        nt_spot real = bridged(m, spot, (uint64_t)c * stride, visit, false);
        if (is_plain_word(m, &real, visit))
            nt_vreg(m, visit->hint.vreg)[lane] = read_plain_word(m, &real, visit);
        else
            nt_lane_set(m, visit->hint.vreg, visit->hint.bits, lane, read_scalar(m, &real, visit));
    }
}

/* Atomics need no fence to be seen, and no mode of a barrier is modelled for outputs. */
void nt_note_place_write(nt_machine *m, uint64_t lanes, uint32_t place, bool is_atomic) {
    unsigned space = nt_place_at(m->env, place)->space;
    nt_note_write(m, lanes,
                  is_atomic || space == NT_SPACE_OUTPUT ? 0
                  : place == m->outside_shared          ? NT_SHARED_FENCES
                  : space == NT_SPACE_IMAGE             ? NT_IMAGE_FENCES
                                                        : NT_BUFFER_FENCES);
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
                          : cell       ? nt_cell_history(m, cell)
                                       : &m->shared_history[index];
    nt_word_access *access = cell ? &cell->accesses[m->side] : NULL;
    nt_exec_value old =
        !cell ? shared_word(m, index)
              : nt_with_shadow(access->bits, history ? history->shadow : (nt_shadow){0});
    nt_exec_value word = with_part(old, part, shift, bits);
    bool is_shared = !cell || spot->place == m->outside_shared;
    if (history && !is_shared && !spot->owner) {
        nt_invocation *writer = nt_invocation_at(m, lane);
        bool is_image = nt_place_at(m->env, spot->place)->space == NT_SPACE_IMAGE;
        history->epoch = writer->epochs[is_image] += writer->has_released[is_image];
        writer->has_released[is_image] = false;
    }
    if (history)
        nt_history_write(m, history, bits == 32 ? nt_contested(m, history, old, word, visit) : word,
                         visit);
    if (!spot->owner)
        nt_note_place_write(m, UINT64_C(1) << lane, cell ? spot->place : m->outside_shared,
                            visit->is_atomic);
    if (cell)
        nt_write_cell(access, visit, (uint32_t)word.bits, (uint32_t)(nt_bit_mask(bits) << shift));
    else
        m->shared[index] = (uint32_t)word.bits;
}

static void write_scalar(nt_machine *m, const nt_spot *spot, const nt_visit *visit,
                         nt_exec_value value) {
    unsigned bits = visit->hint.bits;
    uint64_t at = spot->offset;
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
    nt_spot real = bridged(m, spot, offset, visit, true);
    if (real.tag == NT_POINTER_PLACE && m->wave->demoted >> visit->lane & 1)
        return;
    if (real.tag != NT_POINTER_PLACE || !is_plain_word(m, &real, visit)) {
        write_scalar(m, &real, visit, value);
        return;
    }
    if (!real.owner)
        nt_note_place_write(m, UINT64_C(1) << visit->lane, real.place, visit->is_atomic);
    nt_write_cell(&cell_of(m, &real, real.offset / 4)->accesses[m->side], visit,
                  (uint32_t)value.bits, UINT32_MAX);
}
