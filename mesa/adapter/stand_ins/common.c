/* Stand-ins for the callbacks that a driver would supply. ROLE__NAME is spelt NAME, and serves
 * the callbacks of its type that are called ROLE, or all of them if ROLE starts with `any_`. The
 * first that fits is the default; see nirtext_mesa/passes.py.
 *
 * An exported gtest gets a copy of those it uses, so they are C++ too. A stand-in must ask only for
 * what a pass can do, or the pass is blamed for it. */

bool any_instr__all(const nir_instr *instr, const void *data) {
    return true;
}

bool any_intrinsic__all(const nir_intrinsic_instr *intrinsic, const void *data) {
    return true;
}

bool should_lower__all(nir_intrinsic_instr *intrinsic) {
    return true;
}

bool any_variable__all(nir_variable *var) {
    return true;
}

bool any_write__all(const nir_instr *instr, unsigned write_mask, const void *data) {
    return true;
}

/* ---- The widest vector that an instruction may be, for vectorising and for splitting */

uint8_t any_width__scalar(const nir_instr *instr, const void *data) {
    return 1;
}

uint8_t any_width__vec2(const nir_instr *instr, const void *data) {
    return 2;
}

uint8_t any_width__vec4(const nir_instr *instr, const void *data) {
    return 4;
}

/* The default of nir_opt_vectorize, whose parameter is called `filter`. */
uint8_t filter__vec4(const nir_instr *instr, const void *data) {
    return 4;
}

/* As hardware with packed 16-bit arithmetic has it. */
uint8_t any_width__packed16(const nir_instr *instr, const void *data) {
    return nir_instr_def((nir_instr *)instr)->bit_size == 16 ? 2 : 1;
}

/* ---- nir_lower_bit_size */

/* Only arithmetic that means the same when it is widened: a rotate, for one, does not. */
static unsigned widen(const nir_instr *instr, unsigned bits) {
    if (instr->type != nir_instr_type_alu)
        return 0;
    const nir_alu_instr *alu = nir_instr_as_alu((nir_instr *)instr);
    switch (alu->op) {
    case nir_op_iadd:
    case nir_op_isub:
    case nir_op_imul:
    case nir_op_ineg:
    case nir_op_iabs:
    case nir_op_isign:
    case nir_op_iand:
    case nir_op_ior:
    case nir_op_ixor:
    case nir_op_inot:
    case nir_op_imin:
    case nir_op_imax:
    case nir_op_umin:
    case nir_op_umax:
    case nir_op_ishl:
    case nir_op_ishr:
    case nir_op_ushr:
    case nir_op_idiv:
    case nir_op_udiv:
    case nir_op_imod:
    case nir_op_umod:
    case nir_op_irem:
    case nir_op_imul_high:
    case nir_op_umul_high:
    case nir_op_iadd_sat:
    case nir_op_isub_sat:
    case nir_op_uadd_sat:
    case nir_op_usub_sat:
    case nir_op_uadd_carry:
    case nir_op_bit_count:
    case nir_op_find_lsb:
    case nir_op_ufind_msb:
    case nir_op_ieq:
    case nir_op_ine:
    case nir_op_ilt:
    case nir_op_ige:
    case nir_op_ult:
    case nir_op_uge: break;
    default: return 0;
    }
    unsigned size = alu->src[0].src.ssa->bit_size;
    return size > 1 && size < bits ? bits : 0;
}

unsigned callback__to32(const nir_instr *instr, void *data) {
    return widen(instr, 32);
}

unsigned callback__to16(const nir_instr *instr, void *data) {
    return widen(instr, 16);
}

/* ---- Sizes of variables */

int type_size__vec4_slots(const struct glsl_type *type, bool bindless) {
    return glsl_count_vec4_slots(type, false, bindless);
}

int type_size__dwords(const struct glsl_type *type, bool bindless) {
    return glsl_count_dword_slots(type, bindless);
}

void any_size__natural(const struct glsl_type *type, unsigned *size, unsigned *align) {
    glsl_get_natural_size_align_bytes(type, size, align);
}

/* ---- Memory accesses */

/* Up to a vec4 of 128 bits, without holes, aligned to its components. */
bool callback__adjacent(unsigned align_mul, unsigned align_offset, unsigned bit_size,
                        unsigned num_components, int64_t hole_size, nir_intrinsic_instr *low,
                        nir_intrinsic_instr *high, void *data) {
    return hole_size <= 0 && num_components <= 4 && bit_size * num_components <= 128 &&
           nir_combined_align(align_mul, align_offset) >= bit_size / 8;
}

/* Up to four aligned dwords; what is smaller or less aligned goes one piece at a time. */
nir_mem_access_size_align callback__dwords(nir_intrinsic_op op, uint8_t bytes, uint8_t bit_size,
                                           uint32_t align_mul, uint32_t align_offset,
                                           bool offset_is_const, enum gl_access_qualifier access,
                                           const void *data) {
    unsigned align = nir_combined_align(align_mul, align_offset);
    unsigned piece = align >= 4 && bytes >= 4 ? 4 : align >= 2 && bytes >= 2 ? 2 : 1;
    nir_mem_access_size_align result = {};
    result.num_components = piece == 4 ? MIN2(bytes / 4, 4) : 1;
    result.bit_size = 8 * piece;
    result.align = piece;
    result.shift = nir_mem_access_shift_method_scalar;
    return result;
}

/* Single aligned dwords only, so that loads are widened and shifted. Narrow stores then need
 * may_lower_unaligned_stores_to_atomics. */
nir_mem_access_size_align callback__one_dword(nir_intrinsic_op op, uint8_t bytes, uint8_t bit_size,
                                              uint32_t align_mul, uint32_t align_offset,
                                              bool offset_is_const, enum gl_access_qualifier access,
                                              const void *data) {
    nir_mem_access_size_align result = {};
    result.num_components = 1;
    result.bit_size = 32;
    result.align = 4;
    result.shift = nir_mem_access_shift_method_scalar;
    return result;
}

/* ---- nir_opt_combine_barriers: one barrier that does the work of both */

bool combine_cb__merge(nir_intrinsic_instr *a, nir_intrinsic_instr *b, void *data) {
    nir_intrinsic_set_memory_modes(
        a, (nir_variable_mode)(nir_intrinsic_memory_modes(a) | nir_intrinsic_memory_modes(b)));
    nir_intrinsic_set_memory_semantics(a,
                                       (nir_memory_semantics)(nir_intrinsic_memory_semantics(a) |
                                                              nir_intrinsic_memory_semantics(b)));
    nir_intrinsic_set_memory_scope(
        a, MAX2(nir_intrinsic_memory_scope(a), nir_intrinsic_memory_scope(b)));
    nir_intrinsic_set_execution_scope(
        a, MAX2(nir_intrinsic_execution_scope(a), nir_intrinsic_execution_scope(b)));
    return true;
}
