/* Values that may be undefined, and the ALU instructions on them. */
#include "prove/shader/symbolic.h"

nt_symbol nt_symbol_of(nt_terms *t, nt_term bits) {
    nt_term no = nt_term_truth(t, false);
    return (nt_symbol){.bits = bits, .undefined = no, .tainted = no};
}

/* All undefined values of one size have the same unknown bits. That proves nothing false, because
 * no opcode is ever evaluated on them: `undef ^ undef` stays an unknown function. */
nt_symbol nt_symbol_undefined(nt_terms *t, unsigned size) {
    nt_term yes = nt_term_truth(t, true);
    nt_term bits = nt_term_apply(t, nt_hash_text("undefined"), size, NULL, 0);
    return (nt_symbol){.bits = bits, .undefined = yes, .tainted = yes};
}

nt_symbol nt_symbol_select(nt_terms *t, nt_symbol condition, nt_symbol yes, nt_symbol no) {
    nt_term c = condition.bits, tainted = nt_term_select(t, c, yes.tainted, no.tainted);
    return (nt_symbol){
        .bits = nt_term_select(t, c, yes.bits, no.bits),
        .undefined = nt_term_select(t, c, yes.undefined, no.undefined),
        .tainted = yes.bits == no.bits ? tainted : nt_term_or(t, tainted, condition.tainted),
    };
}

/* Returns the condition that any is tainted. */
static nt_term take_bits(nt_terms *t, const nt_symbol *args, uint32_t count, nt_term *bits) {
    nt_term tainted = nt_term_truth(t, false);
    for (uint32_t i = 0; i < count; i++) {
        bits[i] = args[i].bits;
        tainted = nt_term_or(t, tainted, args[i].tainted);
    }
    return tainted;
}

nt_symbol nt_symbol_apply(nt_terms *t, uint64_t key, unsigned size, const nt_symbol *args,
                          uint32_t count) {
    nt_term *bits = nt_raw_array(&t->arena, nt_term, count);
    nt_term tainted = take_bits(t, args, count, bits);
    nt_symbol result = nt_symbol_of(t, nt_term_apply(t, key, size, bits, count));
    result.tainted = tainted;
    return result;
}

static nt_symbol compute(nt_terms *t, nt_term_alu alu, const nt_symbol *args, uint32_t count) {
    nt_term bits[NT_MAX_SRCS * NT_MAX_COMPONENTS], invalid;
    nt_term tainted = take_bits(t, args, count, bits);
    nt_term value = nt_term_alu_channel(t, alu, bits, count, &invalid);
    nt_symbol result = {.bits = value,
                        .undefined = nt_term_without(t, invalid, tainted),
                        .tainted = nt_term_or(t, tainted, invalid)};
    /* Conditions keep their logic, so that `if a { if b` and `if a && b` are alike. */
    if (nt_term_is(result.tainted, 0) || (value->size == 1 && alu.call.bit_size == 1))
        return result;
    bool is_plain = value->kind == NT_TERM_ALU;
    uint64_t key = nt_hash_combine(is_plain ? value->key : alu.call.info->op, alu.channel);
    nt_term unknown = nt_term_apply(t, key, value->size, is_plain ? value->args : bits, count);
    result.bits = nt_term_select(t, result.tainted, unknown, value);
    return result;
}

nt_symbol nt_symbol_integer(nt_terms *t, nt_op op, nt_symbol a, nt_symbol b) {
    nt_term_alu alu = {
        .call = {.info = &nt_op_infos[op], .bit_size = a.bits->size, .num_components = 1}};
    return compute(t, alu, (nt_symbol[]){a, b}, nt_op_infos[op].num_srcs);
}

static nt_symbol operand(nt_walk *w, unsigned i, unsigned channel) {
    const nt_use *use = &w->instr->srcs[i];
    return nt_walk_value(w, use->def)[nt_swizzle_at(use->swizzle, channel)];
}

static nt_term_alu form_of(const nt_shader *shader, const nt_instr *instr) {
    nt_release release = nt_newest_release(shader->releases);
    const nt_op_info *info = instr->op == NT_ALU_ffma || instr->op == NT_ALU_ffma_weak
                                 ? &nt_op_infos[NT_ALU_ffma]
                                 : nt_op_row(instr->op, nt_release_bit(release));
    unsigned fused =
        instr->op == NT_ALU_ffma && nt_has(shader, NT_FEATURE_strict_ffma) ? NT_TERM_FUSED : 0;
    bool is_float = nt_term_uses_floats(info);
    return (nt_term_alu){
        .call = {.info = info,
                 .float_controls = is_float ? shader->info.float_controls : 0,
                 .bit_size = (uint8_t)nt_alu_bit_size(instr),
                 .num_components = 1,
                 .release = release},
        .flags = is_float ? nt_fp_flags(shader, instr) | fused : instr->flags & (NT_NSW | NT_NUW),
    };
}

static nt_symbol channel_of(nt_walk *w, nt_term_alu alu, unsigned channel) {
    const nt_instr *instr = w->instr;
    const nt_op_info *info = alu.call.info;
    if (nt_is_vec_or_mov(instr))
        return instr->op == NT_ALU_mov ? operand(w, 0, channel) : operand(w, channel, 0);
    if (instr->op == NT_ALU_bcsel)
        return nt_symbol_select(w->terms, operand(w, 0, channel), operand(w, 1, channel),
                                operand(w, 2, channel));
    nt_symbol args[NT_MAX_SRCS * NT_MAX_COMPONENTS];
    uint32_t count = 0;
    for (unsigned i = 0; i < info->num_srcs; i++) {
        for (unsigned c = 0; c < nt_term_channels(info, i); c++)
            args[count++] = operand(w, i, info->src_components[i] ? c : channel);
    }
    alu.channel = info->dest_components ? channel : 0;
    nt_symbol result = compute(w->terms, alu, args, count);
    if (result.bits->holds_local)
        nt_walk_refuse(w, "arithmetic on a pointer to a local variable");
    return result;
}

void nt_walk_alu(nt_walk *w, nt_symbol *result) {
    nt_term_alu alu = form_of(w->shader, w->instr);
    if (alu.call.info->flags & NT_DERIVATIVE) {
        nt_walk_operation(w, result);
        return;
    }
    for (unsigned c = 0; c < w->instr->num_components; c++)
        result[c] = channel_of(w, alu, c);
}
