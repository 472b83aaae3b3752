/* The public API refuses a place among phis, so this one fault has to reach under it. */
#include "ir/edit.h"
#include "planted.h"

void force_after(nt_instr *at, nt_instr *instr) {
    if (at->next != instr)
        nt_move_before(at->next, instr);
}
