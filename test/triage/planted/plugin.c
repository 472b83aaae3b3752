#include "test/triage/planted/planted.h"

#define DESCRIBE(id, suffix, text)                                                                 \
    &(const nt_pass){"bad-" suffix, text, .needs_structure = true, .run_function = plant_##id},

__attribute__((visibility("default")))
const nt_pass *const nt_plugin_passes[] = {PLANTED_FAULTS(DESCRIBE) NULL};
