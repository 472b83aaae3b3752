#include "exec/env/quick_alu.h"

#define DEFINE(op, sizes, expression)                                                              \
    static uint32_t quick_##op(uint32_t a, uint32_t b, uint32_t c, uint32_t all) {                 \
        (void)b, (void)c, (void)all;                                                               \
        return (expression);                                                                       \
    }
NT_QUICK_OPCODES(DEFINE)

bool nt_quick_fits(const nt_alu_form *form, unsigned sizes) {
    enum { CONTROLS = NT_FLOAT_CONTROLS_denorm_flush32 | NT_FLOAT_CONTROLS_round_zero32 };
    const nt_op_info *info = form->call.info;
    bool rounds = sizes & NT_QUICK_ROUNDS;
    /* One selection takes floats, and so flushes them. */
    if (!rounds && nt_type_base(info->src_types[info->num_srcs - 1]) == NT_TYPE_float)
        return false;
    if (rounds && form->call.float_controls & CONTROLS)
        return false;
    /* A family also has the conversions to other sizes, and only a truncation is a mask. */
    bool converts_floats =
        nt_type_base(info->dest_type) == NT_TYPE_float ||
        (info->flags & NT_CONVERSION && nt_type_base(info->src_types[0]) == NT_TYPE_float);
    return form->src_bits[0] & sizes && form->dest_bits & (converts_floats ? 32 : NT_QUICK_NARROW);
}

nt_quick_fn *nt_find_quick(const nt_alu_form *form) {
#define CASE(op, sizes, expression)                                                                \
    case NT_ALU_##op:                                                                              \
        return !((sizes)&NT_QUICK_PARTIAL) && nt_quick_fits(form, sizes) ? quick_##op : NULL;
    switch (nt_eval_family(form->call.info->op)) {
        NT_QUICK_OPCODES(CASE)
    default: return NULL;
    }
}
