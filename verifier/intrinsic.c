/* Intrinsics against their row, and those with rules of their own: registers, parameters,
 * conversions and barriers. An index that the text left out is never held against it. */
#include "verifier/internal.h"

/* ---- Signatures */

/* `value` is an operand or the result. `*sharing` is the first one whose width is not fixed. */
static inline bool check_width(nt_verifier *v, const nt_instr *instr, const nt_instr *value,
                               int wanted, const nt_instr **sharing) {
    if (!wanted && !*sharing)
        *sharing = value;
    if (wanted < 0 || value->num_components == (wanted ? wanted : (*sharing)->num_components))
        return true;
    const char *name = nt_info(instr)->name;
    if (!wanted) {
        nt_reject(v, instr, "intrinsic-width-mismatch",
                  "@%s works at one width, but %s is %s and %s is %s", name, nt_name(*sharing).text,
                  nt_sizes_of(*sharing).text, nt_name(value).text, nt_sizes_of(value).text);
        return nt_point_at_def(v, value == instr ? *sharing : value);
    }
    if (value == instr)
        return nt_reject(v, instr, "result-width", "the result of @%s is %d wide, not %u", name,
                         wanted, value->num_components);
    nt_reject(v, instr, "operand-width", "@%s needs %s to be %d wide, not %u", name,
              nt_name(value).text, wanted, value->num_components);
    return nt_point_at_def(v, value);
}

static bool check_result_size(nt_verifier *v, const nt_instr *instr, const nt_op_info *row) {
    if (row->dest_size_src >= 0 && row->dest_size_src < row->num_srcs) {
        const nt_instr *model = nt_src(instr, row->dest_size_src);
        if (model->bit_size == instr->bit_size)
            return true;
        nt_reject(v, instr, "result-size", "the result of @%s must be %u-bit like %s, not %u-bit",
                  row->name, model->bit_size, nt_name(model).text, instr->bit_size);
        return nt_point_at_def(v, model);
    }
    /* Drivers that lower booleans to 32 bits widen these results too. */
    unsigned sizes = row->bit_sizes == 1 ? 1 | 32 : row->bit_sizes;
    return !sizes || sizes & instr->bit_size ||
           nt_reject(v, instr, "result-size", "@%s has no %u-bit form", row->name, instr->bit_size);
}

static bool check_write_mask(nt_verifier *v, const nt_instr *instr, const nt_instr *value) {
    if (!((uint32_t)nt_index_value(instr, NT_IDX_write_mask) & ~nt_bit_mask(value->num_components)))
        return true;
    nt_reject(v, instr, "write-mask", "wrmask names a component that %s, which is %s, lacks",
              nt_name(value).text, nt_sizes_of(value).text);
    return nt_point_at_def(v, value);
}

static bool check_signature(nt_verifier *v, const nt_instr *instr, const nt_op_info *row) {
    if (instr->num_srcs != row->num_srcs)
        return nt_reject(v, instr, "operand-count", "@%s takes %u operand%s, not %u", row->name,
                         row->num_srcs, nt_plural(row->num_srcs), instr->num_srcs);
    const nt_instr *sharing = NULL;
    for (unsigned i = 0; i < row->num_srcs; i++) {
        if (!check_width(v, instr, nt_src(instr, i), row->src_components[i], &sharing))
            return false;
    }
    if (!nt_has_def(instr))
        return !sharing || check_write_mask(v, instr, sharing);
    return check_width(v, instr, instr, row->dest_components, &sharing) &&
           check_result_size(v, instr, row);
}

/* ---- Registers */

static void check_decl_reg(nt_verifier *v, const nt_instr *instr) {
    int32_t bits = nt_index_value(instr, NT_IDX_bit_size);
    int32_t width = nt_index_value(instr, NT_IDX_num_components);
    if (instr->block != nt_first_block(&v->fn->body))
        nt_reject(v, instr, "reg-position", "@decl_reg must be in the first block");
    if (!nt_is_legal_bit_size(bits) || !nt_is_legal_width(width) ||
        nt_index_value(instr, NT_IDX_num_array_elems) < 0)
        nt_reject(v, instr, "reg-shape", "no register has this bit size, width and length");
}

static void check_reg_access(nt_verifier *v, const nt_instr *instr) {
    const nt_instr *value = nt_moved_value(instr), *reg = nt_src(instr, value != instr);
    if (reg->op != NT_INTR_decl_reg) {
        nt_reject(v, instr, "reg-handle", "%s must come straight from @decl_reg",
                  nt_name(reg).text);
        nt_point_at_def(v, reg);
        return;
    }
    unsigned bits = nt_index_value(reg, NT_IDX_bit_size);
    unsigned width = nt_index_value(reg, NT_IDX_num_components);
    if (!nt_has_sizes(value, bits, width)) {
        nt_reject(v, instr, "reg-size", "the register %s holds %s, but %s is %s", nt_name(reg).text,
                  nt_sizes(bits, width).text, nt_name(value).text, nt_sizes_of(value).text);
        nt_point_at_def(v, reg);
    }
    const nt_instr *index = nt_src(instr, instr->num_srcs - 1);
    if (index != reg && index->bit_size != 32 && nt_enforces(v, NT_FEATURE_register_operands)) {
        nt_reject(v, instr, "register-index", "a register's index must have 32 bits, but %s is %s",
                  nt_name(index).text, nt_sizes_of(index).text);
        nt_point_at_def(v, index);
    }
}

/* ---- The others */

static void check_load_param(nt_verifier *v, const nt_instr *instr) {
    const nt_function *fn = v->fn;
    uint32_t i = nt_index_value(instr, NT_IDX_param_idx);
    if (i >= fn->num_params)
        nt_reject(v, instr, "param-index", "`%s` has no parameter %d", fn->name, (int32_t)i);
    else if (fn->params[i].bit_size &&
             !nt_has_sizes(instr, fn->params[i].bit_size, fn->params[i].num_components))
        nt_reject(v, instr, "param-size", "parameter %u of `%s` is %s, not %s", i, fn->name,
                  nt_sizes(fn->params[i].bit_size, fn->params[i].num_components).text,
                  nt_sizes_of(instr).text);
    else
        return;
    nt_point_at(v, fn->offset, "`%s` is declared here", fn->name);
}

static void check_conversion_side(nt_verifier *v, const nt_instr *instr, nt_index_key key,
                                  const nt_instr *value) {
    if (nt_type_size(nt_index_value(instr, key)) != value->bit_size)
        nt_reject(v, instr, "convert-type", "%s must be a type of %u bits, like %s",
                  nt_index_infos[key].key, value->bit_size, nt_name(value).text);
}

static void check_barrier(nt_verifier *v, const nt_instr *instr) {
    unsigned semantics = nt_index_value(instr, NT_IDX_memory_semantics);
    bool arrives = semantics & NT_MEM_SEMANTICS_ARRIVE, waits = semantics & NT_MEM_SEMANTICS_WAIT;
    if ((arrives || waits) && nt_index_value(instr, NT_IDX_execution_scope) == NT_SCOPE_NONE)
        nt_reject(v, instr, "barrier-split", "ARRIVE and WAIT need an execution scope");
    else if (waits && !arrives && semantics & NT_MEM_SEMANTICS_REL)
        nt_reject(v, instr, "barrier-split", "a barrier that only waits cannot release");
    else if (arrives && !waits && semantics & NT_MEM_SEMANTICS_ACQ)
        nt_reject(v, instr, "barrier-split", "a barrier that only arrives cannot acquire");
}

static void check_barycentric(nt_verifier *v, const nt_instr *instr) {
    int32_t mode = nt_index_value(instr, NT_IDX_interp_mode);
    if (mode != NT_INTERP_NONE && mode != NT_INTERP_SMOOTH && mode != NT_INTERP_NOPERSPECTIVE)
        nt_reject(v, instr, "barycentric-mode",
                  "interp_mode must be INTERP_MODE_NONE, _SMOOTH or _NOPERSPECTIVE");
}

static void check_own_rules(nt_verifier *v, const nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_decl_reg: check_decl_reg(v, instr); break;
    case NT_INTR_load_reg:
    case NT_INTR_load_reg_indirect:
    case NT_INTR_store_reg:
    case NT_INTR_store_reg_indirect: check_reg_access(v, instr); break;
    case NT_INTR_load_param: check_load_param(v, instr); break;
    case NT_INTR_convert_alu_types:
        check_conversion_side(v, instr, NT_IDX_src_type, nt_src(instr, 0));
        check_conversion_side(v, instr, NT_IDX_dest_type, instr);
        break;
    case NT_INTR_deref_mode_is:
    case NT_INTR_addr_mode_is:
        if (!nt_is_pow2((uint32_t)nt_index_value(instr, NT_IDX_memory_modes)))
            nt_reject(v, instr, "mode-query", "mem_modes must name exactly one mode");
        break;
    case NT_INTR_barrier:
        if (nt_enforces(v, NT_FEATURE_split_barriers))
            check_barrier(v, instr);
        break;
    case NT_INTR_load_barycentric_pixel:
    case NT_INTR_load_barycentric_centroid:
    case NT_INTR_load_barycentric_sample:
    case NT_INTR_load_barycentric_at_offset:
    case NT_INTR_load_barycentric_at_sample:
        if (nt_enforces(v, NT_FEATURE_barycentric_validation))
            check_barycentric(v, instr);
        break;
    default: nt_check_memory_access(v, instr); nt_check_io(v, instr);
    }
}

void nt_check_intrinsic(nt_verifier *v, const nt_instr *instr) {
    const nt_op_info *row = nt_info(instr);
    if (row->flags & NT_OPAQUE)
        return;
    bool is_built_in = instr->op != NT_INTR_unknown;
    bool fits = is_built_in && nt_op_infos[instr->op].older
                    ? nt_check_any_row(v, instr, check_signature)
                    : check_signature(v, instr, row);
    if (fits && is_built_in)
        check_own_rules(v, instr);
}
