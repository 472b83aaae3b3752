/* Reads the columns of accesses.tsv for one instruction. */
#include "exec/models/tables.h"
#include "utils/span.h"

bool nt_read_atomic_op(const nt_instr *instr, uint8_t *op) {
    static const struct {
        char suffix[12];
        uint8_t op;
    } older[] = {{"add", NT_ATOMIC_iadd},
                 {"and", NT_ATOMIC_iand},
                 {"or", NT_ATOMIC_ior},
                 {"xor", NT_ATOMIC_ixor},
                 {"exchange", NT_ATOMIC_xchg},
                 {"comp_swap", NT_ATOMIC_cmpxchg},
                 {"fcomp_swap", NT_ATOMIC_fcmpxchg}};
    if (nt_find_index(instr, NT_IDX_atomic_op)) {
        *op = (uint8_t)nt_index_value(instr, NT_IDX_atomic_op);
        return true;
    }
    /* Release 22.3 has the operation in the name. */
    const char *suffix = strstr(nt_info(instr)->name, "atomic_");
    if (!suffix)
        return false;
    suffix += strlen("atomic_");
    const nt_word *word = nt_lookup(NT_NAMES_atomic_op, nt_span_of(suffix));
    for (unsigned i = 0; !word && i < NT_COUNT(older); i++) {
        *op = older[i].op;
        if (!strcmp(suffix, older[i].suffix))
            return true;
    }
    *op = word ? (uint8_t)word->value : 0;
    return word != NULL;
}

/* `ssbo_atomic_add` takes the row of `ssbo_atomic`. */
static nt_op without_atomic_suffix(const nt_instr *instr) {
    const char *name = nt_info(instr)->name, *suffix = strstr(name, "_atomic_");
    uint8_t atomic;
    if (!suffix || nt_find_index(instr, NT_IDX_atomic_op) || !nt_read_atomic_op(instr, &atomic))
        return instr->op;
    const nt_word *word =
        nt_lookup(NT_NAMES_intrinsic, nt_span_between(name, suffix + strlen("_atomic")));
    return word ? (nt_op)word->value : instr->op;
}

/* Whether the bytes in memory are those of the value: nothing is converted or interleaved. */
static bool is_raw(const nt_instr *instr, unsigned bit_size) {
    if (nt_index_value(instr, NT_IDX_access) &
        (NT_ACCESS_is_swizzled_amd | NT_ACCESS_uses_format_amd))
        return false;
    const nt_index *format = nt_find_index(instr, NT_IDX_format);
    if (!format)
        return true;
    const char *name = format->text ?: nt_spelling(NT_NAMES_format, (uint32_t)format->value);
    const char *plain = bit_size == 8 ? "r8_uint" : bit_size == 16 ? "r16_uint" : "r32_uint";
    return name && bit_size <= 32 && !strcmp(name, plain);
}

const nt_access_info *nt_access_of(const nt_instr *instr) {
    if (instr->kind != NT_KIND_INTRINSIC)
        return NULL;
    const nt_access_info *info = &nt_access_infos[instr->op];
    if (!info->kind && instr->op != NT_INTR_unknown)
        info = &nt_access_infos[without_atomic_suffix(instr)];
    /* Another release may have fewer operands under the same name. */
    int last = NT_MAX(info->offset_src, info->extra_src + (info->is_indexed || info->is_bounded));
    if (!info->kind || NT_MAX(last, info->value_src) >= (int)instr->num_srcs)
        return NULL;
    return is_raw(instr, nt_accessed_value(instr, info)->bit_size) ? info : NULL;
}

static uint32_t bytes_of(unsigned unit, unsigned element) {
    return unit == NT_UNIT_ELEMENT ? element : unit;
}

nt_address_formula nt_address_formula_of(const nt_instr *instr, const nt_access_info *info) {
    unsigned bit_size = nt_accessed_value(instr, info)->bit_size;
    unsigned element = bit_size == 1 ? 4 : bit_size / 8;
    int64_t base = nt_index_value(instr, NT_IDX_base);
    uint32_t base_unit = bytes_of(info->base_unit, element);
    nt_address_formula formula = {
        .offset_scale = bytes_of(info->offset_unit, element),
        .extra_scale = bytes_of(info->extra_unit, element),
        .extra_is_signed = info->is_signed || nt_index_value(instr, NT_IDX_sign_extend),
    };
    if (nt_find_index(instr, NT_IDX_offset_shift)) {
        base_unit = 1U << (nt_index_value(instr, NT_IDX_offset_shift) & 31);
        /* Beside a whole address, it is the second offset that is shifted. */
        bool has_address = info->memory == NT_MEMORY_GLOBAL && info->extra_src != NT_NO_SRC;
        *(has_address ? &formula.extra_scale : &formula.offset_scale) = base_unit;
    }
    formula.offset_scale <<= nt_index_value(instr, NT_IDX_offset_shift_nv) & 31;
    if (info->base_unit == NT_UNIT_SHIFT)
        formula.extra_scale <<= base & 31;
    else
        formula.base = base * base_unit;
    formula.base += (int64_t)nt_index_value(instr, NT_IDX_component) * element;
    return formula;
}
