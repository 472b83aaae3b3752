/* Minds, in a tracked run, who raced with whom.
 *
 * Strands run one after the other from barrier to barrier, and that order is the same for both
 * shaders of a check, so what one strand leaves is known to the next. What is not known is the
 * order of two lanes of one strand, and whether a buffer is read again after a barrier that does
 * not order buffers. */
#include "exec/machine/cells.h"

nt_history *nt_cell_history(nt_machine *m, const nt_cell *cell) {
    size_t index = (size_t)(cell - m->env->cells.items);
    while (m->history.count <= index)
        nt_push(&m->env->arena, &m->history, (nt_history){0});
    return &m->history.items[index];
}

static uint16_t visitor(const nt_machine *m, const nt_visit *visit) {
    return (uint16_t)(m->wave->first + visit->lane + 1);
}

/* The second shader is held to what lock-step gives, for that is one way in which it may run. */
static bool races(const nt_machine *m, uint16_t other, uint32_t tick, const nt_visit *visit) {
    return m->side == 0 && other && other != visitor(m, visit) && tick == m->tick;
}

/* Until one invocation writes a word that another visits, the schedule cannot matter. */
static void note_visit(nt_machine *m, nt_history *history, const nt_visit *visit, bool writes) {
    bool is_alone = !history->visitor || history->visitor == visitor(m, visit);
    history->visitor = is_alone ? visitor(m, visit) : UINT16_MAX;
    m->collided |= m->overlaps && !is_alone && (writes || history->writer);
}

nt_exec_value nt_history_read(nt_machine *m, nt_history *history, nt_exec_value word,
                              const nt_visit *visit, bool in_buffer) {
    note_visit(m, history, visit, false);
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

void nt_history_write(nt_machine *m, nt_history *history, nt_exec_value word,
                      const nt_visit *visit) {
    note_visit(m, history, visit, true);
    if (history->frozen_by)
        nt_exclude(m, history->frozen_by - 1U, NT_EXCLUDED_UNDEFINED);
    if (races(m, history->reader, history->read_tick, visit))
        nt_exclude(m, history->reader - 1U, NT_EXCLUDED_UNSTABLE);
    history->shadow = nt_shadow_of(word);
    history->writer = visitor(m, visit);
    history->write_tick = m->tick;
    history->atomic = visit->blind_atomic;
}

nt_exec_value nt_contested(const nt_machine *m, const nt_history *history, nt_exec_value old,
                           nt_exec_value word, const nt_visit *visit) {
    if (visit->blind_atomic || !races(m, history->writer, history->write_tick, visit))
        return word;
    if (old.bits != word.bits || (old.unknown && old.float_size != word.float_size))
        return (nt_exec_value){word.bits, UINT32_MAX, .flags = word.flags & NT_SHADOW_UNDEFINED};
    /* They write the same, as far as either is known. */
    word.unknown |= old.unknown;
    word.flags &= old.flags | ~NT_SHADOW_NAN;
    return word;
}
