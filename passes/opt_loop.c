/* The clean-up loop that drivers run between their lowerings. */
#include "passes/pass.h"

const nt_pass nt_pass_opt_loop = {
    .name = "opt-loop",
    .summary = "Run the clean-up passes until nothing changes; not Mesa's nir_opt_loop",
    .pipeline = "fixpoint(copy-prop,remove-phis,dce,dead-cf<evaluate>,cse,peephole-select,"
                "algebraic,const-fold)",
};
