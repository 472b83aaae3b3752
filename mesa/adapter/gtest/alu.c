/* ALU instructions and constants of an exported test. */
#include <inttypes.h>
#include <math.h>

#include "gtest.h"

static void write_fp_flags(nt_gtest *g, const char *owner, unsigned flags) {
#if HAS_nir_alu_instr__fp_fast_math
    nt_line(g, "%s->fp_fast_math = %s;", owner,
            nt_enum(NT_ENUM(float_controls), "unsigned", flags));
#else
    nt_line(g, "%s->fp_math_ctrl = %s;", owner,
            nt_enum(NT_ENUM(nir_fp_math_control), "unsigned", flags));
#endif
}

void nt_gtest_builder_flags(nt_gtest *g, unsigned flags, unsigned heeded, bool exact) {
    if ((g->fp_flags & heeded) != flags)
        write_fp_flags(g, "b", g->fp_flags = flags);
    if (g->exact != exact)
        nt_line(g, "b->exact = %s;", (g->exact = exact) ? "true" : "false");
}

static bool has_plain_builder(const nir_alu_instr *alu) {
    const nir_op_info *info = &nir_op_infos[alu->op];
    /* That of a conversion to the same type builds nothing. */
    bool is_plain = !alu->no_signed_wrap && !alu->no_unsigned_wrap &&
                    !strstr(info->name, "replicated") &&
                    !(info->is_conversion && alu->src[0].src.ssa->bit_size == alu->def.bit_size &&
                      nir_alu_type_get_base_type(info->output_type) == info->input_types[0]);
    for (unsigned i = 0; i < info->num_inputs; i++) {
        unsigned channels = nir_ssa_alu_instr_src_components(alu, i);
        is_plain &= channels == alu->src[i].src.ssa->num_components;
        for (unsigned c = 0; c < channels; c++)
            is_plain &= alu->src[i].swizzle[c] == c;
    }
    return is_plain;
}

static const char *swizzled_operand(const nir_alu_instr *alu, unsigned i) {
    char letters[NIR_MAX_VEC_COMPONENTS + 1] = {0};
    const nir_def *def = alu->src[i].src.ssa;
    for (unsigned c = 0; c < nir_ssa_alu_instr_src_components(alu, i); c++)
        letters[c] =
            (def->num_components > 4 ? "abcdefghijklmnop" : "xyzw")[alu->src[i].swizzle[c]];
    return nt_format("{%s, \"%s\"}", nt_gtest_value(def), letters);
}

void nt_gtest_alu(nt_gtest *g, nir_alu_instr *alu) {
    const nir_op_info *info = &nir_op_infos[alu->op];
    unsigned heeded = ~0U;
    bool exact = false, is_plain = has_plain_builder(alu);
#if HAS_nir_alu_instr__fp_fast_math
    unsigned flags = alu->fp_fast_math;
#else
    unsigned flags = alu->fp_math_ctrl;
#endif
#if HAS_nir_alu_instr__exact
    exact = alu->exact;
#endif
#if HAS_nir_op_info__valid_fp_math_ctrl
    heeded = info->valid_fp_math_ctrl;
#endif
    char *operands = ralloc_strdup(NULL, "");
    for (unsigned i = 0; i < info->num_inputs; i++)
        ralloc_asprintf_append(&operands, "%s%s", i ? ", " : "",
                               is_plain ? nt_gtest_value(alu->src[i].src.ssa)
                                        : swizzled_operand(alu, i));
    if (is_plain) {
        nt_gtest_builder_flags(g, flags, heeded, exact);
        nt_gtest_define(g, &alu->def, nt_format("nir_%s(b, %s)", info->name, operands));
        return;
    }
    g->uses[NT_HELPER_ALU] = true;
    const char *name = nt_format("alu%u", alu->def.index);
    const char *call = nt_format("alu(b, nir_op_%s, %u, %u, {%s})", info->name,
                                 alu->def.num_components, alu->def.bit_size, operands);
    bool has_flags = flags || exact || alu->no_signed_wrap || alu->no_unsigned_wrap;
    if (has_flags)
        nt_line(g, "nir_alu_instr *%s = %s;", name, call);
    if (flags)
        write_fp_flags(g, name, flags);
    if (exact)
        nt_line(g, "%s->exact = true;", name);
    if (alu->no_signed_wrap)
        nt_line(g, "%s->no_signed_wrap = true;", name);
    if (alu->no_unsigned_wrap)
        nt_line(g, "%s->no_unsigned_wrap = true;", name);
    if (!nir_def_is_unused(&alu->def))
        nt_gtest_define(g, &alu->def, nt_format("&%s->def", has_flags ? name : call));
    else if (!has_flags)
        nt_gtest_define(g, NULL, call);
}

static bool is_used_as_float(nir_def *def) {
    nir_foreach_use_including_if(use, def) {
        nir_instr *user = nir_src_is_if(use) ? NULL : nir_src_parent_instr(use);
        if (user && user->type == nir_instr_type_alu &&
            nir_op_infos[nir_instr_as_alu(user)->op].input_types[0] == nir_type_float)
            return true;
    }
    return false;
}

const char *nt_gtest_constant(nt_gtest *g, nir_load_const_instr *load) {
    unsigned bits = load->def.bit_size;
    nir_const_value first = load->value[0];
    if (load->def.num_components == 1 && bits == 1)
        return first.b ? "nir_imm_true(b)" : "nir_imm_false(b)";
    /* Nine digits give any float back. */
    if (load->def.num_components == 1 && bits == 32 && isnormal(first.f32) &&
        is_used_as_float(&load->def))
        return nt_format("nir_imm_float(b, %.9g)", first.f32);
    if (load->def.num_components == 1 && bits == 32)
        return nt_format(first.u32 + 1000 < 2000 ? "nir_imm_int(b, %d)" : "nir_imm_int(b, 0x%x)",
                         first.i32);
    char *values = ralloc_strdup(NULL, "");
    for (unsigned i = 0; i < load->def.num_components; i++)
        ralloc_asprintf_append(&values, "%s0x%" PRIx64, i ? ", " : "",
                               nir_const_value_as_uint(load->value[i], bits));
    if (load->def.num_components == 1)
        return nt_format("nir_imm_intN_t(b, %s, %u)", values, bits);
    g->uses[NT_HELPER_IMM] = true;
    return nt_format("imm(b, %u, {%s})", bits, values);
}
