/* A pass may rewrite hundreds of lines and get one wrong, so the diff that a report shows is that
 * of the first wrong value: its own line on each side, and the changed lines that it is made from.
 */
#include "triage/bisect/report.h"

enum { MAX_FOCUS_ROWS = 12 };

static const nt_instr *instr_on(const nt_diff_row *row, unsigned side) {
    return side == NT_BEFORE ? row->before.instr : row->after.instr;
}

static void mark_sources(const nt_diff *diff, unsigned side, const nt_instr *wrong, bool *shown,
                         nt_arena *arena) {
    nt_map row_by_instr = {0};
    nt_foreach_item(row, &diff->rows)
        *nt_map_slot(arena, &row_by_instr, (uintptr_t)instr_on(row, side)) = row;
    NT_VEC(const nt_instr *) queue = {0};
    nt_push(arena, &queue, wrong);
    for (uint32_t next = 0, marked = 0; next < queue.count && marked < MAX_FOCUS_ROWS; next++) {
        const nt_instr *instr = queue.items[next];
        void **slot = nt_map_slot(arena, &row_by_instr, (uintptr_t)instr);
        const nt_diff_row *row = *slot;
        *slot = NULL;
        if (!row || (next && (row->kind == NT_DIFF_SAME || nt_is_const(instr))))
            continue;
        shown[row - diff->rows.items] = true;
        marked++;
        nt_foreach_operand(use, instr)
            nt_push(arena, &queue, use->def);
    }
}

bool nt_print_wrong_value_diff(const nt_diff *diff, const nt_transition *step, nt_diff_style style,
                               nt_buf *out) {
    const nt_wrong_value *first = nt_first_wrong_value(step->check.explanation);
    if (!first)
        return false;
    nt_arena arena = {0};
    bool *shown = nt_new_array(&arena, bool, diff->rows.count), found = false;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const nt_instr *wrong =
            nt_find_instr(side == NT_BEFORE ? step->before : step->after, first->instrs[side]);
        if (wrong)
            mark_sources(diff, side, wrong, shown, &arena);
        found |= wrong != NULL;
    }
    style.shown = shown;
    if (found)
        nt_diff_print(diff, style, out);
    nt_arena_free(&arena);
    return found;
}
