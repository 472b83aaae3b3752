/* Loads and stores whole words for all lanes at once. Nearly every access is of this kind. */
#include "exec/machine/cells.h"

void nt_load_words(nt_machine *m, const nt_address *at, uint64_t lanes, nt_visit *visits,
                   unsigned count, unsigned stride) {
    nt_environment *env = m->env;
    unsigned side = m->side;
    bool tracking = m->tracking;
    nt_foreach_lane(lane, lanes) {
        nt_address address = at[lane];
        unsigned space = nt_place_at(env, address.place)->space;
        /* Then a word that has not been written is an input, and has no history. */
        bool is_simple = !nt_space_starts_empty(space) && (!tracking || address.owner);
        m->work += (uint64_t)NT_WORD_COST * count;
        for (nt_visit *visit = visits; visit < visits + count; visit++, address.word += stride) {
            nt_cell *cell = nt_cell_at(env, address);
            if (NT_LIKELY(is_simple && !cell->accesses[side].written)) {
                nt_mark_read(&cell->accesses[side], visit);
                nt_lane_set_word(m, visit->hint.vreg, lane,
                                 nt_known(nt_read_input(m, cell, visit->hint)));
            } else {
                visit->lane = lane;
                nt_lane_set_word(m, visit->hint.vreg, lane, nt_read_cell(m, cell, visit, 0));
            }
        }
    }
}

void nt_store_words(nt_machine *m, const nt_address *at, const nt_visit *visits, unsigned count,
                    unsigned stride) {
    nt_environment *env = m->env;
    unsigned side = m->side;
    nt_foreach_lane(lane, count ? m->active & ~m->wave->demoted : 0) {
        m->work += (uint64_t)NT_WORD_COST * count;
        if (!at[lane].owner)
            nt_note_place_write(m, UINT64_C(1) << lane, at[lane].place, false);
        for (const nt_visit *visit = visits; visit < visits + count; visit++) {
            nt_address address = at[lane];
            address.word += (uint64_t)visit->component * stride;
            nt_write_cell(&nt_cell_at(env, address)->accesses[side], visit,
                          nt_vreg(m, visit->hint.vreg)[lane], UINT32_MAX);
        }
    }
}
