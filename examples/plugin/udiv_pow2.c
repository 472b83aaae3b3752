/* A pass plugin: an unsigned division by a power of two becomes a shift.
 *
 *     cc -shared -fPIC udiv_pow2.c $(pkg-config --cflags nirtext) -o udiv-pow2.so
 *     opt-run -load-pass-plugin=./udiv-pow2.so -pass=udiv-pow2 -check udiv-pow2.nir */
#include <nirtext/nirtext.h>
#include <string.h>

/* By how much to shift instead, or -1 if this is not such a division. */
static int shift_for(const nt_instr *instr) {
    uint64_t divisor;
    if (strcmp(nt_instr_get_op(instr), "udiv") != 0 || nt_instr_get_num_components(instr) != 1 ||
        !nt_instr_get_constant(nt_instr_get_operand(instr, 1), nt_instr_get_swizzle(instr, 1, 0),
                               &divisor))
        return -1;
    return __builtin_popcountll(divisor) == 1 ? __builtin_ctzll(divisor) : -1;
}

static nt_result run(nt_pass_ctx *pass, nt_function *fn, void *data) {
    (void)data;
    for (nt_block *b = nt_function_get_first_block(fn); b; b = nt_block_get_next(b)) {
        for (nt_instr *instr = nt_block_get_first_instr(b), *next; instr; instr = next) {
            next = nt_instr_get_next(instr);
            int shift = shift_for(instr);
            /* Asking first lets -stats count the change, and nir-bisect single it out. */
            if (shift < 0 || !nt_pass_should_rewrite(pass, instr, "shift"))
                continue;
            unsigned channel = nt_instr_get_swizzle(instr, 0, 0);
            nt_instr *dividend =
                nt_emit_swizzle(instr, nt_instr_get_operand(instr, 0), &channel, 1);
            nt_instr *operands[] = {dividend, nt_emit_int(instr, shift, 32)};
            nt_instr_replace_uses(instr, nt_emit_alu(instr, "ushr", operands, 2));
            nt_instr_remove(instr);
        }
    }
    return NT_RESULT_OK;
}

nt_result nt_plugin_init(nt_context *context) {
    return nt_context_add_pass(context, "udiv-pow2", "Divide by shifting", run, NULL);
}
