/* Lowerings of inputs and outputs that the other rows could not undo, such as those of geometry and
 * tessellation shaders. To the checker they look like lost stores, so it must be told to doubt. */
#include "check/bridge/pair.h"

/* Whether it is a way to hand a value to the hardware or to the next stage. */
static bool may_export(const nt_instr *instr) {
    return nt_is_effect(instr) &&
           (nt_access_of(instr) || nt_info(instr)->flags & (NT_VENDOR | NT_OPAQUE));
}

static bool has_no_location(const nt_instr *instr) {
    return instr->op == NT_INTR_load_input && nt_is_driver_read(instr);
}

static int64_t growth_of(const nt_pair *pair, bool (*counts)(const nt_instr *)) {
    int64_t growth = 0;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_live(instr, pair, side) growth += !counts(instr) ? 0 : side == NT_AFTER ? 1 : -1;
    }
    return growth;
}

static bool is_sysval(const nt_instr *instr) {
    return nt_read_kind_of(instr) == NT_READ_SYSVAL;
}

bool nt_slots_were_lowered(nt_pair *pair) {
    return (growth_of(pair, nt_is_output_store) < 0 && growth_of(pair, may_export) > 0) ||
           (growth_of(pair, is_sysval) < 0 && growth_of(pair, has_no_location) > 0);
}

void nt_doubt_slots(nt_pair *pair) {
    pair->doubt =
        "inputs or outputs now go through the hardware, in a way that could not be followed";
}
