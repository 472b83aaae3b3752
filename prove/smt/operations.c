/* Does for every opcode what its signature dictates, as ir/eval/eval.c does. An opcode without a
 * definition becomes an unknown function of its operands: what is proved of that holds of it. */
#include <stdlib.h>

#include "prove/smt/smt.h"

/* ---- Templates */

static const char *rounding(const nt_smt_operation *op, unsigned heeded_sizes) {
    return op->call->float_controls & truncating_controls(op->dest_size & heeded_sizes) ? "RTZ"
                                                                                        : "RNE";
}

static const char *placeholder(const nt_smt_operation *op, char letter) {
    nt_smt_formula *f = op->f;
    unsigned size = op->size;
    const nt_smt_term operands[] = {op->a, op->b, op->c, op->d};
    switch (letter) {
    case 'p':
    case 'q':
    case 'r': return nt_smt_resized(f, operands[letter - 'p' + 1], size, false).text;
    case 'A':
    case 'B': return nt_smt_resized(f, operands[letter - 'A'], 2 * size, true).text;
    case 'X':
    case 'Y': return nt_smt_resized(f, operands[letter - 'X'], 2 * size, false).text;
    case 'L': return nt_smt_text_of(f, "(_ extract %u 0)", size - 1);
    case 'H': return nt_smt_text_of(f, "(_ extract %u %u)", 2 * size - 1, size);
    case 'V': return nt_smt_text_of(f, "(_ extract %u 1)", size);
    case 'k': return nt_smt_expand(op, "(bvand $p (bvsub $n [1]))");
    case 'm': return nt_smt_known_bits(f, sign_bit(size), size).text;
    case 'N': return nt_smt_text_of(f, "%u", size);
    case 'n': return nt_smt_known_bits(f, size, size).text;
    case 'R': return rounding(op, 16 | 32 | 64);
    case 'Q': return rounding(op, 16);
    case 'F': return nt_smt_to_float(f, "to_fp", op->dest_size);
    default: return operands[letter - 'a'].text;
    }
}

const char *nt_smt_expand(const nt_smt_operation *op, const char *template) {
    nt_buf text = {0};
    for (const char *at = template; *at; at++) {
        if (*at == '$') {
            nt_buf_puts(&text, placeholder(op, *++at));
        } else if (*at == '[') {
            long value = strtol(at + 1, (char **)&at, 10);
            nt_buf_puts(&text, op->a.is_number
                                   ? nt_smt_known_number(op->f, (double)value, op->size).text
                                   : nt_smt_known_bits(op->f, (uint64_t)value, op->size).text);
        } else {
            nt_buf_putc(&text, *at);
        }
    }
    const char *name = nt_smt_let(op->f, "%s", nt_buf_text(&text));
    nt_buf_free(&text);
    return name;
}

nt_smt_term nt_smt_truth(const nt_smt_operation *op, const char *condition) {
    nt_smt_formula *f = op->f;
    unsigned size = op->dest_size;
    if (is_float_type(op->call->info->dest_type))
        return nt_smt_choose(f, condition, nt_smt_known_number(f, 1, size),
                             nt_smt_known_number(f, 0, size));
    return nt_smt_choose(f, condition, nt_smt_known_bits(f, UINT64_MAX, size),
                         nt_smt_known_bits(f, 0, size));
}

/* ---- One opcode */

static nt_smt_term fitted(nt_smt_formula *f, const nt_alu_call *call, unsigned type,
                          nt_smt_term value) {
    if (!is_float_type(type))
        return nt_smt_as_bits(f, value);
    return call->float_controls & flush_controls(value.size) ? nt_smt_flushed(f, value)
                                                             : nt_smt_as_number(f, value);
}

static nt_smt_operation operation_of(nt_smt_formula *f, const nt_alu_call *call) {
    const nt_op_info *info = call->info;
    return (nt_smt_operation){.f = f,
                              .call = call,
                              .family = nt_eval_family(info->op),
                              .size = info->bit_sizes ? call->bit_size
                                                      : nt_type_size(info->src_types[0]),
                              .dest_size = size_in_call(call, info->dest_type)};
}

static nt_smt_term unknown_function(nt_smt_operation *op, const nt_smt_term_vector *srcs,
                                    unsigned channel) {
    nt_smt_formula *f = op->f;
    const nt_op_info *info = op->call->info;
    const char *domain = "", *arguments = "";
    for (unsigned i = 0; i < info->num_srcs; i++) {
        for (int c = 0; c < NT_MAX(info->src_components[i], 1); c++) {
            nt_smt_term value = srcs[i].at[info->src_components[i] ? (unsigned)c : channel];
            domain =
                nt_smt_text_of(f, "%s %s", domain, nt_smt_sort_of(f, value.size, value.is_number));
            arguments = nt_smt_text_of(f, "%s %s", arguments, value.text);
        }
    }
    f->opaque = info->name;
    const char *name =
        nt_smt_text_of(f, "%s.%u.%u.%u", info->name, op->size, info->dest_components ? channel : 0,
                       op->call->float_controls & (flush_controls(16) | truncating_controls(16)));
    /* Over the reals, those that are not defined everywhere have definitions. */
    if (!nt_eval_is_approximate(info->op))
        op->undefined = nt_smt_let(
            f, "(%s%s)", nt_smt_declare(f, nt_smt_text_of(f, "%s.void", name), domain, "Bool"),
            arguments);
    bool is_number = is_float_type(info->dest_type);
    nt_smt_declare(f, name, domain, nt_smt_sort_of(f, op->dest_size, is_number));
    const char *value = nt_smt_let(f, "(%s%s)", name, arguments);
    if (!is_number)
        return nt_smt_bits_term(value, op->dest_size);
    f->has_keys |= f->over_keys;
    return nt_smt_number_term(nt_smt_some_float(f, value), op->dest_size);
}

static nt_smt_term define_component(nt_smt_operation *op, const nt_smt_term_vector *srcs,
                                    unsigned channel) {
    nt_smt_term *operands[] = {&op->a, &op->b, &op->c, &op->d};
    for (unsigned i = 0; i < op->call->info->num_srcs; i++) {
        if (op->call->info->src_components[i])
            return (nt_smt_term){0};
        *operands[i] = srcs[i].at[channel];
    }
    nt_smt_term value = !op->a.is_number    ? nt_smt_define_integer(op)
                        : op->f->over_reals ? nt_smt_define_real(op)
                        : op->f->abstracts  ? nt_smt_define_abstract(op)
                                            : (nt_smt_term){0};
    return value.text ? value : nt_smt_define_float(op);
}

/* These pass values on in whatever sort they have. */
static bool encode_move(nt_smt_formula *f, const nt_alu_call *call, const nt_smt_term_vector *srcs,
                        nt_smt_term_vector *dest) {
    nt_op family = nt_eval_family(call->info->op);
    if (family != NT_ALU_mov && family != NT_ALU_vec2 && family != NT_ALU_bcsel)
        return false;
    for (unsigned i = 0; i < result_channels(call); i++) {
        const nt_smt_term_vector *src = family == NT_ALU_vec2 ? &srcs[i] : srcs;
        dest->at[i] = src->at[family == NT_ALU_vec2 ? 0 : i];
        dest->undefined[i] = src->undefined[family == NT_ALU_vec2 ? 0 : i];
        if (family != NT_ALU_bcsel)
            continue;
        if (dest->at[i].is_known && !is_float_type(call->info->src_types[1])) {
            const nt_smt_term_vector *chosen = &srcs[dest->at[i].bits ? 1 : 2];
            dest->at[i] = chosen->at[i];
            dest->undefined[i] = nt_smt_either(f, dest->undefined[i], chosen->undefined[i]);
            continue;
        }
        nt_smt_operation test = {
            .f = f, .size = dest->at[i].size, .a = nt_smt_as_bits(f, dest->at[i])};
        const char *first = nt_smt_expand(&test, "(distinct $a [0])");
        const char *yes = srcs[1].undefined[i], *no = srcs[2].undefined[i];
        dest->at[i] = nt_smt_choose(f, first, srcs[1].at[i], srcs[2].at[i]);
        if (is_float_type(call->info->src_types[1]))
            dest->at[i] = fitted(f, call, call->info->src_types[1], dest->at[i]);
        if (yes || no)
            dest->undefined[i] = nt_smt_either(
                f, dest->undefined[i],
                nt_smt_let(f, "(ite %s %s %s)", first, yes ? yes : "false", no ? no : "false"));
    }
    return true;
}

static unsigned channels_read(const nt_alu_call *call, unsigned src) {
    int fixed = call->info->src_components[src];
    return fixed ? (unsigned)fixed : call->num_components;
}

static const char *inherited(nt_smt_formula *f, const nt_alu_call *call,
                             const nt_smt_term_vector *srcs, unsigned channel) {
    const char *undefined = NULL;
    for (unsigned i = 0; i < call->info->num_srcs; i++) {
        for (unsigned c = 0; c < channels_read(call, i); c++) {
            if (call->info->src_components[i] || c == channel)
                undefined = nt_smt_either(f, undefined, srcs[i].undefined[c]);
        }
    }
    return undefined;
}

static void encode(nt_smt_formula *f, const nt_alu_call *call, const nt_smt_term_vector *srcs,
                   nt_smt_term_vector *dest, bool defined) {
    const nt_op_info *info = call->info;
    nt_smt_term_vector operands[info->num_srcs];
    for (unsigned i = 0; i < info->num_srcs; i++) {
        for (unsigned c = 0; c < channels_read(call, i); c++)
            operands[i].at[c] = fitted(f, call, info->src_types[i], srcs[i].at[c]);
    }
    nt_smt_operation whole = operation_of(f, call);
    nt_smt_term values[NT_MAX_COMPONENTS];
    unsigned computed =
        defined && info->src_components[0] ? nt_smt_define_vector(&whole, operands, values) : 0;
    for (unsigned i = 0; i < result_channels(call); i++) {
        nt_smt_operation op = whole;
        nt_smt_term value = computed  ? values[i < computed ? i : 0]
                            : defined ? define_component(&op, operands, i)
                                      : (nt_smt_term){0};
        if (!value.text)
            value = unknown_function(&op, operands, i);
        if (!defined)
            op.undefined = NULL;
        dest->at[i] = fitted(f, call, info->dest_type, value);
        dest->undefined[i] = nt_smt_either(f, op.undefined, inherited(f, call, srcs, i));
    }
}

void nt_smt_encode_alu(nt_smt_formula *f, const nt_alu_call *call, const nt_smt_term_vector *srcs,
                       nt_smt_term_vector *dest) {
    if (!encode_move(f, call, srcs, dest))
        encode(f, call, srcs, dest, true);
}

void nt_smt_encode_unknown(nt_smt_formula *f, const nt_alu_call *call,
                           const nt_smt_term_vector *srcs, nt_smt_term_vector *dest) {
    encode(f, call, srcs, dest, false);
}

nt_smt_term nt_smt_apply(nt_smt_operation *outer, nt_op op, uint32_t controls, nt_smt_term a,
                         nt_smt_term b) {
    nt_alu_call call = {.info = &nt_op_infos[op],
                        .float_controls = controls,
                        .bit_size = a.size,
                        .num_components = 1};
    nt_smt_term_vector srcs[NT_MAX_SRCS] = {{{a}}, {{b}}}, dest;
    nt_smt_encode_alu(outer->f, &call, srcs, &dest);
    outer->undefined = nt_smt_either(outer->f, outer->undefined, dest.undefined[0]);
    return dest.at[0];
}
