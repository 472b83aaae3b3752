/* One visit to one word, as memory.c and words.c both make it. */
#pragma once

#include "exec/machine/memory.h"

static inline bool nt_starts_empty(const nt_machine *m, const nt_cell *cell) {
    return nt_space_starts_empty(nt_place_at(m->env, cell->at.place)->space);
}

static inline uint32_t nt_final_bits(nt_machine *m, nt_cell *cell) {
    const nt_word_access *access = &cell->accesses[m->side];
    return nt_starts_empty(m, cell)
               ? (access->bits & access->written) | (m->undef_fill & ~access->written)
               : nt_cell_value(m->env, cell, m->side, (nt_input_hint){.bits = 32});
}

/* Whether a read finds an input there, and not what the shader wrote or left undefined. */
static inline bool nt_holds_input(const nt_machine *m, const nt_cell *cell, unsigned space) {
    bool fetches = space == NT_SPACE_OUTPUT && m->program->reads_framebuffer;
    return !cell->accesses[m->side].written && (fetches || !nt_space_starts_empty(space));
}

static inline void nt_mark_read(nt_word_access *access, const nt_visit *visit) {
    if (visit->risky && !access->risky && !access->written)
        access->by = visit->instr;
    access->read = true;
    access->risky |= visit->risky;
}

static inline uint32_t nt_read_input(nt_machine *m, nt_cell *cell, nt_input_hint hint) {
    if (cell->generated && cell->hint.bits)
        return cell->initial;
    if (cell->at.word / 2 == 2 * (uint64_t)NT_VARYING_SLOT_POS && cell->at.place == m->slots[0] &&
        m->program->shader->info.stage == NT_STAGE_FRAGMENT)
        hint.uses |= NT_USE_PIXEL;
    return nt_cell_initial(m->env, cell, hint);
}

static inline void nt_write_cell(nt_word_access *access, const nt_visit *visit, uint32_t word,
                                 uint32_t mask) {
    access->bits = word;
    access->written |= mask;
    access->by = visit->instr;
    access->component = visit->component;
    access->is_float = visit->hint.uses & NT_USE_FLOAT && mask == UINT32_MAX;
}

/* ---- memory.c */

/* `half` is that of a 64-bit value. */
nt_exec_value nt_read_cell(nt_machine *m, nt_cell *cell, const nt_visit *visit, unsigned half);
/* Notes for the barriers that these lanes wrote to a place that invocations share. */
void nt_note_place_write(nt_machine *m, uint64_t lanes, uint32_t place, bool is_atomic);

/* ---- races.c */

/* `word`, or an unknown one if the read races with a write. */
nt_exec_value nt_history_read(nt_machine *m, nt_history *history, nt_exec_value word,
                              const nt_visit *visit, bool in_buffer);
void nt_history_write(nt_machine *m, nt_history *history, nt_exec_value word,
                      const nt_visit *visit);
/* Of two lanes of one strand that write different values, either may come last. */
nt_exec_value nt_contested(const nt_machine *m, const nt_history *history, nt_exec_value old,
                           nt_exec_value word, const nt_visit *visit);
