/* Adds the passes that RADV and radeonsi share, and one of their callbacks:
 *
 *     opt-run -mesa=BUILD -mesa-extend=amd.c -mesa-extend=BUILD/src/amd/common/libamd_common.a \
 *         -pass='nir_opt_load_store_vectorize<callback=navi21;modes=nir_var_mem_global>' \
 *         -pass=ac_nir_lower_global_access t.nir
 *
 * Each function of the header that takes a shader first becomes a pass. */
#include "nir/ac_nir.h"

/* The driver's callback needs to know the GPU. */
bool navi21(unsigned align_mul, unsigned align_offset, unsigned bit_size, unsigned num_components,
            int64_t hole_size, nir_intrinsic_instr *low, nir_intrinsic_instr *high, void *data) {
    struct ac_nir_config config = {.gfx_level = GFX10_3, .uses_aco = true};
    return ac_nir_mem_vectorize_callback(align_mul, align_offset, bit_size, num_components,
                                         hole_size, low, high, &config);
}
