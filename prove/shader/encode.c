#include "prove/shader/encode.h"

static const char *sort_of(nt_smt_formula *f, unsigned size) {
    return size == 1 ? "Bool" : nt_smt_sort_of(f, size, false);
}

static const nt_smt_term *argument(const nt_encoding *e, nt_term term, unsigned i) {
    return &e->encoded[term->args[i]->id];
}

/* As bits, or as a Bool. */
static const char *text_of(nt_encoding *e, nt_term term, unsigned i) {
    return nt_smt_as_bits(&e->formula, *argument(e, term, i)).text;
}

/* Functions are numbered as they are met, so that equal shaders give equal problems. */
static const char *apply(nt_encoding *e, nt_term term, uint64_t key, nt_term arguments) {
    nt_smt_formula *f = &e->formula;
    nt_buf domain = {0}, call = {0};
    key = nt_hash_combine(key, term->size);
    for (uint32_t i = 0; arguments && i < arguments->count; i++) {
        key = nt_hash_combine(key, arguments->args[i]->size);
        nt_buf_printf(&domain, "%s%s", i ? " " : "", sort_of(f, arguments->args[i]->size));
        nt_buf_printf(&call, " %s", text_of(e, arguments, i));
    }
    const char *name = nt_map_get(&e->functions, key);
    if (!name) {
        name = nt_smt_declare(f, nt_smt_text_of(f, "f%u", e->num_functions++), nt_buf_text(&domain),
                              sort_of(f, term->size));
        *nt_map_slot(&f->arena, &e->functions, key) = (void *)name;
    }
    const char *text = call.length ? nt_smt_let(f, "(%s%s)", name, nt_buf_text(&call)) : name;
    nt_buf_free(&domain);
    nt_buf_free(&call);
    return text;
}

/* ---- Opcodes */

static uint64_t cost_of(const nt_term_alu *alu) {
    const char *name = alu->call.info->name;
    bool divides = strstr(name, "div") || strstr(name, "mod") || strstr(name, "rem") ||
                   strstr(name, "sqrt") || strstr(name, "rcp");
    bool is_float = nt_term_uses_floats(alu->call.info);
    uint64_t cost = divides ? 100 : is_float || strstr(name, "mul") ? 25 : 1;
    return cost * nt_term_channels(alu->call.info, 0) * (alu->call.bit_size == 64 ? 4 : 1);
}

/* An `nsw` or `nuw` of AFTER's is a promise that only the same operation in BEFORE can justify. */
static bool is_defined(const nt_encoding *e, nt_term term) {
    const nt_term_alu *alu = term->about;
    if (nt_term_uses_floats(alu->call.info))
        return e->defines_floats;
    return e->is_for_model || !alu->flags || !(term->makers & NT_MADE_BY_AFTER);
}

static nt_smt_term_vector define(nt_encoding *e, nt_term term) {
    nt_smt_formula *f = &e->formula;
    const nt_term_alu *alu = term->about;
    const nt_op_info *info = alu->call.info;
    nt_smt_term_vector *srcs = nt_new_array(&f->arena, nt_smt_term_vector, info->num_srcs), dest;
    for (unsigned i = 0, next = 0; i < info->num_srcs; i++) {
        for (unsigned c = 0; c < nt_term_channels(info, i); c++) {
            nt_smt_term value = *argument(e, term, next++);
            srcs[i].at[c] = value.size == 1
                                ? nt_smt_bits_term(nt_smt_let(f, "(ite %s #b1 #b0)", value.text), 1)
                                : value;
        }
    }
    nt_smt_encode_alu(f, &alu->call, srcs, &dest);
    return dest;
}

static nt_smt_term encode_alu(nt_encoding *e, nt_term term) {
    const nt_term_alu *alu = term->about;
    if (!is_defined(e, term))
        return nt_smt_bits_term(apply(e, term, ~term->key, term), term->size);
    e->cost += cost_of(alu);
    if (nt_term_uses_floats(alu->call.info)) {
        e->promised |= term->makers & NT_MADE_BY_BEFORE ? alu->flags : 0;
        nt_op op = alu->call.info->op;
        unsigned possible = nt_op_infos[op].fp_flags | (op == NT_ALU_ffma ? NT_TERM_FUSED : 0);
        e->unpromised |= term->makers & NT_MADE_BY_AFTER ? possible & ~alu->flags : 0;
    }
    nt_smt_term value = define(e, term).at[alu->channel];
    if (term->size > 1)
        return value;
    return nt_smt_bits_term(nt_smt_let(&e->formula, "(= %s #b1)", value.text), 1);
}

static bool is_cut(const nt_encoding *e, nt_term term) {
    bool is_logic = term->kind == NT_TERM_AND || term->kind == NT_TERM_NOT ||
                    term->kind == NT_TERM_OFFSET || term->kind == NT_TERM_BYTE ||
                    term->kind == NT_TERM_SELECT;
    return e->cuts && term->count && !is_logic &&
           term->makers == (NT_MADE_BY_BEFORE | NT_MADE_BY_AFTER);
}

static const char *encode_invalid(nt_encoding *e, nt_term term) {
    nt_term alu = term->args[0];
    if (is_cut(e, alu) || !is_defined(e, alu))
        return is_cut(e, alu) ? apply(e, term, alu->id, NULL) : apply(e, term, alu->key + 1, alu);
    const char *undefined = define(e, alu).undefined[((const nt_term_alu *)alu->about)->channel];
    return undefined ? undefined : "false";
}

/* ---- The rest */

static const char *encode_buffer(nt_encoding *e, nt_term term) {
    if (!e->is_for_model || term->args[0]->size != 32)
        return apply(e, term, nt_hash_text("buffer"), term);
    return nt_smt_let(&e->formula, "(concat %s #x00000000)", text_of(e, term, 0));
}

static const char *encode_join(nt_encoding *e, nt_term term) {
    const char *whole = text_of(e, term, 0);
    for (uint32_t i = 1; i < term->count; i++)
        whole = nt_smt_let(&e->formula, "(concat %s %s)", text_of(e, term, i), whole);
    return whole;
}

static const char *encode_plain(nt_encoding *e, nt_term term) {
    nt_smt_formula *f = &e->formula;
    switch ((nt_term_kind)term->kind) {
    case NT_TERM_CONSTANT: return term->key ? "true" : "false";
    case NT_TERM_INVALID: return encode_invalid(e, term);
    case NT_TERM_SELECT:
        return nt_smt_let(f, "(ite %s %s %s)", text_of(e, term, 0), text_of(e, term, 1),
                          text_of(e, term, 2));
    case NT_TERM_NOT: return nt_smt_let(f, "(not %s)", text_of(e, term, 0));
    case NT_TERM_AND:
    case NT_TERM_EQUAL:
        return nt_smt_let(f, "(%s %s %s)", term->kind == NT_TERM_AND ? "and" : "=",
                          text_of(e, term, 0), text_of(e, term, 1));
    case NT_TERM_OFFSET:
        return nt_smt_let(f, "(bvadd %s %s)", text_of(e, term, 0),
                          nt_smt_known_bits(f, term->key, term->size).text);
    case NT_TERM_BYTE:
        return nt_smt_let(f, "((_ extract %u %u) %s)", 8 * (unsigned)term->key + 7,
                          8 * (unsigned)term->key, text_of(e, term, 0));
    case NT_TERM_JOIN: return encode_join(e, term);
    case NT_TERM_BUFFER: return encode_buffer(e, term);
    default: return apply(e, term, term->key, term);
    }
}

static nt_smt_term encode_one(nt_encoding *e, nt_term term) {
    if (is_cut(e, term))
        return nt_smt_bits_term(apply(e, term, term->id, NULL), term->size);
    if (term->kind == NT_TERM_CONSTANT && term->size > 1)
        return nt_smt_known_bits(&e->formula, term->key, term->size);
    if (term->kind == NT_TERM_ALU)
        return encode_alu(e, term);
    return nt_smt_bits_term(encode_plain(e, term), term->size);
}

bool nt_is_encoded(const nt_encoding *e, nt_term term) {
    return e->encoded && e->encoded[term->id].text;
}

/* With a stack of its own, because a term is as deep as the shader is long. */
const char *nt_encode(nt_encoding *e, nt_term root) {
    nt_arena *arena = &e->formula.arena;
    if (!e->encoded)
        e->encoded = nt_new_array(arena, nt_smt_term, e->terms->all.count);
    NT_VEC(nt_term) stack = {0};
    nt_push(arena, &stack, root);
    while (stack.count) {
        nt_term term = nt_last(&stack);
        uint32_t height = stack.count;
        for (uint32_t i = 0; !nt_is_encoded(e, term) && !is_cut(e, term) && i < term->count; i++) {
            if (!nt_is_encoded(e, term->args[i]))
                nt_push(arena, &stack, term->args[i]);
        }
        if (stack.count > height)
            continue;
        if (!nt_is_encoded(e, term))
            e->encoded[term->id] = encode_one(e, term);
        stack.count--;
    }
    return nt_smt_as_bits(&e->formula, e->encoded[root->id]).text;
}
