/* The simplifications here are those that make common rewrites vanish: a phi, a register and a
 * bcsel all become the same selection, and a loop with a constant count folds as it is unrolled. */
#include "prove/shader/term.h"

#include "prove/smt/smt.h"

static bool is_like(nt_term a, nt_term b) {
    return a->kind == b->kind && a->size == b->size && a->key == b->key && a->count == b->count &&
           (!a->count || memcmp(a->args, b->args, a->count * sizeof(nt_term)) == 0);
}

nt_term nt_term_make(nt_terms *t, nt_term_node model) {
    uint64_t hash = nt_hash_combine(model.key, model.kind | model.size << 8);
    for (uint32_t i = 0; i < model.count; i++) {
        hash = nt_hash_combine(hash, model.args[i]->id);
        model.holds_local |= model.args[i]->holds_local;
    }
    nt_term_node **slot;
    while (*(slot = (nt_term_node **)nt_map_slot(&t->arena, &t->by_hash, hash++))) {
        if (is_like(*slot, &model)) {
            (*slot)->makers |= t->maker;
            return *slot;
        }
    }
    nt_term *args = nt_raw_array(&t->arena, nt_term, model.count);
    for (uint32_t i = 0; i < model.count; i++)
        args[i] = model.args[i];
    model.args = args;
    model.id = t->all.count;
    model.makers = t->maker;
    nt_term_node *made = nt_new(&t->arena, nt_term_node);
    *made = model;
    nt_push(&t->arena, &t->all, *slot = made);
    return made;
}

static nt_term make(nt_terms *t, nt_term_kind kind, unsigned size, uint64_t key,
                    const nt_term *args, uint32_t count) {
    return nt_term_make(
        t, (nt_term_node){.kind = kind, .size = size, .key = key, .args = args, .count = count});
}

nt_term nt_term_constant(nt_terms *t, uint64_t bits, unsigned size) {
    return make(t, NT_TERM_CONSTANT, size, bits & nt_bit_mask(size), NULL, 0);
}

nt_term nt_term_apply(nt_terms *t, uint64_t key, unsigned size, const nt_term *args,
                      uint32_t count) {
    return make(t, NT_TERM_APPLY, size, key, args, count);
}

/* ---- Conditions */

nt_term nt_term_not(nt_terms *t, nt_term a) {
    if (a->kind == NT_TERM_CONSTANT)
        return nt_term_truth(t, !a->key);
    return a->kind == NT_TERM_NOT ? a->args[0] : make(t, NT_TERM_NOT, 1, 0, &a, 1);
}

static bool is_opposite(nt_term a, nt_term b) {
    return (a->kind == NT_TERM_NOT && a->args[0] == b) ||
           (b->kind == NT_TERM_NOT && b->args[0] == a);
}

static nt_term make_symmetric(nt_terms *t, nt_term_kind kind, nt_term a, nt_term b) {
    return make(t, kind, 1, 0, a->id < b->id ? (nt_term[]){a, b} : (nt_term[]){b, a}, 2);
}

nt_term nt_term_and(nt_terms *t, nt_term a, nt_term b) {
    if (nt_term_is(a, 0) || nt_term_is(b, 0) || is_opposite(a, b))
        return nt_term_truth(t, false);
    if (nt_term_is(a, 1) || a == b)
        return b;
    return nt_term_is(b, 1) ? a : make_symmetric(t, NT_TERM_AND, a, b);
}

nt_term nt_term_or(nt_terms *t, nt_term a, nt_term b) {
    if (nt_term_is(a, 0) || nt_term_is(b, 0))
        return nt_term_is(a, 0) ? b : a;
    return nt_term_not(t, nt_term_and(t, nt_term_not(t, a), nt_term_not(t, b)));
}

static nt_term base_of(nt_term term, uint64_t *offset) {
    bool has_offset = term->kind == NT_TERM_OFFSET || term->kind == NT_TERM_CONSTANT;
    *offset = has_offset ? term->key : 0;
    return !has_offset ? term : term->count ? term->args[0] : NULL;
}

nt_term nt_term_equal(nt_terms *t, nt_term a, nt_term b) {
    uint64_t first, second;
    if (base_of(a, &first) == base_of(b, &second))
        return nt_term_truth(t, first == second);
    return a->size == 1 ? nt_term_select(t, a, b, nt_term_not(t, b))
                        : make_symmetric(t, NT_TERM_EQUAL, a, b);
}

nt_term nt_term_select(nt_terms *t, nt_term condition, nt_term yes, nt_term no) {
    if (condition->kind == NT_TERM_CONSTANT)
        return condition->key ? yes : no;
    if (condition->kind == NT_TERM_NOT)
        return nt_term_select(t, condition->args[0], no, yes);
    yes = yes->kind == NT_TERM_SELECT && yes->args[0] == condition ? yes->args[1] : yes;
    no = no->kind == NT_TERM_SELECT && no->args[0] == condition ? no->args[2] : no;
    if (yes == no)
        return yes;
    if (yes->size == 1 && yes->kind == NT_TERM_CONSTANT)
        return yes->key ? nt_term_or(t, condition, no) : nt_term_without(t, no, condition);
    if (no->size == 1 && no->kind == NT_TERM_CONSTANT)
        return no->key ? nt_term_or(t, nt_term_not(t, condition), yes)
                       : nt_term_and(t, condition, yes);
    return make(t, NT_TERM_SELECT, yes->size, 0, (nt_term[]){condition, yes, no}, 3);
}

/* ---- Addresses and bytes */

nt_term nt_term_offset(nt_terms *t, nt_term base, uint64_t offset) {
    uint64_t own;
    nt_term root = base_of(base, &own);
    offset = (offset + own) & nt_bit_mask(base->size);
    if (!root)
        return nt_term_constant(t, offset, base->size);
    return offset ? make(t, NT_TERM_OFFSET, base->size, offset, &root, 1) : root;
}

nt_term nt_term_byte(nt_terms *t, nt_term value, unsigned index) {
    if (value->kind == NT_TERM_CONSTANT)
        return nt_term_constant(t, value->key >> 8 * index, 8);
    if (value->kind == NT_TERM_JOIN)
        return value->args[index];
    return value->size == 8 ? value : make(t, NT_TERM_BYTE, 8, index, &value, 1);
}

nt_term nt_term_join(nt_terms *t, const nt_term *bytes, uint32_t count) {
    nt_term whole = bytes[0]->kind == NT_TERM_BYTE ? bytes[0]->args[0] : NULL;
    bool is_whole = whole && whole->size == 8 * count, is_constant = true;
    uint64_t bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        nt_term byte = bytes[i];
        is_whole =
            is_whole && byte->kind == NT_TERM_BYTE && byte->args[0] == whole && byte->key == i;
        is_constant &= byte->kind == NT_TERM_CONSTANT;
        bits |= (byte->key & 0xff) << 8 * i;
    }
    if (is_constant)
        return nt_term_constant(t, bits, 8 * count);
    return count == 1 ? bytes[0]
           : is_whole ? whole
                      : make(t, NT_TERM_JOIN, 8 * count, 0, bytes, count);
}

/* ---- Opcodes */

static bool fold(nt_terms *t, const nt_term_alu *alu, const nt_term *args, nt_term *value,
                 nt_term *invalid) {
    const nt_op_info *info = alu->call.info;
    uint64_t bits[NT_MAX_SRCS][NT_MAX_COMPONENTS], result[NT_MAX_COMPONENTS];
    const uint64_t *srcs[NT_MAX_SRCS];
    for (unsigned i = 0; i < info->num_srcs; i++) {
        for (unsigned c = 0; c < nt_term_channels(info, i); c++, args++) {
            if ((*args)->kind != NT_TERM_CONSTANT)
                return false;
            bits[i][c] = (*args)->key;
        }
        srcs[i] = bits[i];
    }
    nt_undefined undefined = nt_eval_alu(&alu->call, srcs, result);
    *value = nt_term_constant(t, result[alu->channel], size_in_call(&alu->call, info->dest_type));
    *invalid = nt_term_truth(t, (undefined.poison | undefined.unspecified) >> alu->channel & 1);
    return true;
}

/* Asks the opcode's definition whether it has any case without a result. */
static bool can_be_invalid(const nt_term_alu *alu) {
    const nt_op_info *info = alu->call.info;
    nt_smt_formula scratch = {0};
    nt_smt_term_vector *srcs = nt_new_array(&scratch.arena, nt_smt_term_vector, info->num_srcs),
                       dest;
    for (unsigned i = 0; i < info->num_srcs; i++) {
        for (unsigned c = 0; c < nt_term_channels(info, i); c++)
            srcs[i].at[c] = nt_smt_bits_term("x", size_in_call(&alu->call, info->src_types[i]));
    }
    nt_smt_encode_alu(&scratch, &alu->call, srcs, &dest);
    bool can = dest.undefined[alu->channel];
    nt_smt_free_formula(&scratch);
    return can;
}

typedef struct known_alu {
    nt_term_alu alu;
    bool can_be_invalid;
} known_alu;

static const known_alu *intern(nt_terms *t, const nt_term_alu *alu, uint64_t key) {
    known_alu **slot = (known_alu **)nt_map_slot(&t->arena, &t->alu_forms, key);
    if (!*slot) {
        *slot = nt_new(&t->arena, known_alu);
        **slot = (known_alu){*alu, can_be_invalid(alu)};
    }
    return *slot;
}

/* One-bit logic becomes conditions, as the branches of an `if` are. */
static nt_term as_condition(nt_terms *t, nt_op op, const nt_term *args) {
    switch ((unsigned)op) {
    case NT_ALU_inot: return nt_term_not(t, args[0]);
    case NT_ALU_iand: return nt_term_and(t, args[0], args[1]);
    case NT_ALU_ior: return nt_term_or(t, args[0], args[1]);
    default: return NULL;
    }
}

nt_term nt_term_alu_channel(nt_terms *t, nt_term_alu alu, const nt_term *args, uint32_t count,
                            nt_term *invalid) {
    const nt_op_info *info = alu.call.info;
    nt_term value = alu.call.bit_size == 1 ? as_condition(t, info->op, args) : NULL;
    *invalid = nt_term_truth(t, false);
    /* An overflow that a flag rules out must stay in sight. */
    if (value || (!(alu.flags & (NT_NSW | NT_NUW)) && fold(t, &alu, args, &value, invalid)))
        return value;
    nt_term ordered[NT_MAX_SRCS * NT_MAX_COMPONENTS];
    unsigned width = nt_term_channels(info, 0);
    bool swaps = info->flags & NT_COMMUTATIVE && args[0]->id > args[width]->id;
    for (uint32_t i = 0; i < count; i++)
        ordered[i] = args[swaps && i < 2 * width ? (i + width) % (2 * width) : i];
    uint64_t key =
        nt_hash_combine((uint64_t)(info - nt_op_infos) << 32 | alu.call.float_controls,
                        (uint64_t)alu.flags << 16 | alu.call.bit_size << 8 | alu.channel);
    const known_alu *known = intern(t, &alu, key);
    value = nt_term_make(t, (nt_term_node){.kind = NT_TERM_ALU,
                                           .size = size_in_call(&alu.call, info->dest_type),
                                           .key = key,
                                           .about = &known->alu,
                                           .args = ordered,
                                           .count = count});
    if (known->can_be_invalid)
        *invalid = make(t, NT_TERM_INVALID, 1, 0, &value, 1);
    return value;
}
