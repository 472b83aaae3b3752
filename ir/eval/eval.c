/* Does for every opcode what its signature dictates: cuts operands to their sizes, flushes the
 * denormals of float-typed ones, and walks the components. operands.h says where the meanings are.
 */
#include "ir/eval/operands.h"

typedef struct {
    uint64_t mask;
    unsigned flush_size; /* 0 to keep denormals */
} format;

static unsigned size_of(const nt_alu_call *call, unsigned type) {
    return nt_type_size(type) ? nt_type_size(type) : call->bit_size;
}

static inline format format_of(const nt_alu_call *call, unsigned type) {
    unsigned size = size_of(call, type);
    bool flush = type & NT_TYPE_float && nt_eval_flushes(call, size);
    return (format){nt_bit_mask(size), flush ? size : 0};
}

static inline uint64_t fit(format to, uint64_t bits) {
    bits &= to.mask;
    return NT_UNLIKELY(to.flush_size) ? nt_eval_flush(bits, to.flush_size) : bits;
}

static nt_undefined eval_components(nt_operands *in, const uint64_t *const *srcs, uint64_t *dest) {
    const nt_alu_call *call = in->call;
    const nt_op_info *info = call->info;
    uint64_t *operands[] = {&in->a, &in->b, &in->c, &in->d};
    format formats[NT_COUNT(operands)], result = format_of(call, info->dest_type);
    unsigned num_srcs = info->num_srcs;
    assert(num_srcs <= NT_COUNT(operands));
    for (unsigned s = 0; s < num_srcs; s++)
        formats[s] = format_of(call, info->src_types[s]);

    nt_undefined undefined = {0};
    for (unsigned i = 0; i < call->num_components; i++) {
        for (unsigned s = 0; s < num_srcs; s++)
            *operands[s] = fit(formats[s], srcs[s][i]);
        in->poison = in->unspecified = false;
        bool is_float = info->src_types[0] & NT_TYPE_float;
        dest[i] = fit(result, is_float ? nt_eval_float(in) : nt_eval_integer(in));
        undefined.poison |= (uint64_t)in->poison << i;
        undefined.unspecified |= (uint64_t)in->unspecified << i;
    }
    return undefined;
}

/* The one opcode that mixes the two kinds of operand: its position and width serve every component.
 */
static nt_undefined eval_insert_etna(const nt_alu_call *call, const uint64_t *const *srcs,
                                     uint64_t *dest) {
    uint64_t offsets[NT_EVAL_MAX_WIDTH], widths[NT_EVAL_MAX_WIDTH];
    for (unsigned i = 0; i < NT_EVAL_MAX_WIDTH; i++) {
        offsets[i] = srcs[2][0];
        widths[i] = srcs[2][1];
    }
    nt_alu_call plain = *call;
    plain.info = &nt_op_infos[NT_ALU_bitfield_insert];
    return nt_eval_alu(&plain, (const uint64_t *[]){srcs[0], srcs[1], offsets, widths}, dest);
}

static nt_undefined eval_whole(nt_operands *in, const uint64_t *const *srcs, uint64_t *dest) {
    const nt_alu_call *call = in->call;
    const nt_op_info *info = call->info;
    nt_eval_vec fitted[NT_MAX_SRCS], values;
    for (unsigned s = 0; s < info->num_srcs; s++) {
        format source = format_of(call, info->src_types[s]);
        for (int i = 0; i < info->src_components[s]; i++)
            fitted[s][i] = fit(source, srcs[s][i]);
    }
    unsigned computed = nt_eval_vector(in, fitted, values);
    unsigned width = info->dest_components ? info->dest_components : call->num_components;
    format result = format_of(call, info->dest_type);
    /* A _replicated opcode computes one component for all. */
    for (unsigned i = 0; i < width; i++)
        dest[i] = fit(result, values[i < computed ? i : 0]);
    return (nt_undefined){in->poison ? nt_bit_mask(width) : 0,
                          in->unspecified ? nt_bit_mask(width) : 0};
}

nt_undefined nt_eval_alu(const nt_alu_call *call, const uint64_t *const *srcs, uint64_t *dest) {
    const nt_op_info *info = call->info;
    assert(nt_eval_supports(info->op) && call->num_components <= NT_EVAL_MAX_WIDTH);
    if (info->op == NT_ALU_bitfield_insert_etna)
        return eval_insert_etna(call, srcs, dest);
    nt_operands in = {
        .call = call,
        .family = nt_eval_family(info->op),
        .size = info->bit_sizes ? call->bit_size : nt_type_size(info->src_types[0]),
        .dest_size = size_of(call, info->dest_type),
    };
    return info->src_components[0] ? eval_whole(&in, srcs, dest) : eval_components(&in, srcs, dest);
}
