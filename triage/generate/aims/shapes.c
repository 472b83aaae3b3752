/* Writes expressions from texts such as `ior(iand(a,K),iand(b,inot(K)))`, so that what a pass looks
 * for takes one line to describe. choices.h adds `{ior|ixor}`.
 *
 *     a to f   any value                     K, L, M   any constant
 *     p, q     a condition                   N         a shift count
 *     r, s, t  a value with a known range    P         a power of two
 *     u, v     a uniform value               B         a mask of low bits
 *     x, y, z  bound by the caller           D         a divisor
 *
 * A letter that is repeated is the same value. `op:16(...)` gives the size of the operands, and
 * `@name.reduction:32x4(...)` is an intrinsic and the size of its result. An operation that does
 * not exist at the size that is wanted is converted, and one of constants is folded. */
#include <ctype.h>
#include <stdlib.h>

#include "triage/generate/aims/aims.h"
#include "triage/generate/choices.h"
#include "utils/floats.h"

typedef struct reader {
    nt_generator *g;
    nt_gen_shape *shape;
    const char *at;
    bool made_float; /* the last term was */
} reader;

nt_gen_shape nt_gen_any_shape(nt_generator *g, bool is_float) {
    static const uint8_t sizes[] = {8, 8, 16, 16, 32, 32, 32, 64};
    for (;;) {
        uint8_t bits = nt_gen_pick(g, sizes);
        if (bits & g->sizes && !(is_float && bits == 8))
            return (nt_gen_shape){.type = {is_float, bits}, .width = 1};
    }
}

nt_instr *nt_gen_alu(nt_generator *g, nt_op op, const nt_alu_src *srcs, unsigned width) {
    nt_builder b = g->b;
    b.fp_flags =
        (uint16_t)(g->fp_flags == NT_GEN_MIXED_FLAGS ? nt_gen_any_fp_flags(g) : g->fp_flags);
    return nt_build_alu(&b, op, srcs, width);
}

static bool take(reader *r, char c) {
    return *r->at == c && r->at++;
}

static unsigned take_number(reader *r, char prefix) {
    char *end = NULL;
    unsigned number = take(r, prefix) ? (unsigned)strtoul(r->at, &end, 10) : 0;
    r->at = end ?: r->at;
    return number;
}

static nt_span take_name(reader *r) {
    const char *start = r->at;
    while (isalnum((unsigned char)*r->at) || *r->at == '_')
        r->at++;
    return (nt_span){start, (size_t)(r->at - start)};
}

static nt_op op_named(nt_names names, nt_span name) {
    const nt_word *word = nt_lookup(names, name);
    assert(word);
    return (nt_op)word->value;
}

static nt_alu_src seen_as(nt_generator *g, nt_instr *def, unsigned width) {
    return def->num_components == width ? (nt_alu_src){def, NT_IDENTITY}
                                        : nt_gen_swizzled(g, def, width);
}

static nt_alu_src converted(reader *r, nt_alu_src src, nt_gen_type to, unsigned width) {
    static const nt_op ops[2][2][4] = {
        {{NT_ALU_u2u8, NT_ALU_u2u16, NT_ALU_u2u32, NT_ALU_u2u64},
         {0, NT_ALU_f2f16, NT_ALU_f2f32, NT_ALU_f2f64}},
        {{NT_ALU_b2i8, NT_ALU_b2i16, NT_ALU_b2i32, NT_ALU_b2i64},
         {0, NT_ALU_b2f16, NT_ALU_b2f32, NT_ALU_b2f64}},
    };
    unsigned from = src.def->bit_size;
    if (from == to.bits)
        return src;
    nt_alu_src srcs[] = {src, {nt_build_int(&r->g->b, 0, from)}};
    bool as_float = to.is_float && to.bits > 8 && from != 8;
    nt_op op = to.bits == 1 ? NT_ALU_ine : ops[from == 1][as_float][__builtin_ctz(to.bits / 8)];
    r->made_float = as_float;
    return (nt_alu_src){nt_gen_alu(r->g, op, srcs, width), NT_IDENTITY};
}

static nt_alu_src term(reader *r, nt_gen_type type, unsigned width);

static nt_alu_src operand(reader *r, nt_gen_type type, unsigned width) {
    take(r, ',');
    return converted(r, term(r, type, width), type, width);
}

static nt_instr *folded(nt_generator *g, nt_instr *alu) {
    uint64_t values[NT_MAX_COMPONENTS];
    for (unsigned i = 0; i < alu->num_srcs; i++) {
        if (!nt_is_const(nt_src(alu, i)) || nt_info(alu)->src_components[i] ||
            nt_info(alu)->fp_flags)
            return alu;
    }
    for (unsigned i = 0; i < alu->num_components; i++)
        values[i] = nt_gen_evaluate(alu, i, &(nt_gen_sample_point){0});
    return nt_build_const(&g->b, values, alu->bit_size, alu->num_components);
}

/* Moves and selections have integer types in the table, whatever they carry. */
static bool carries_any_type(const nt_op_info *info) {
    return info->op == NT_ALU_bcsel || info->op == NT_ALU_mov || !strncmp(info->name, "vec", 3);
}

static nt_instr *alu(reader *r, const nt_op_info *info, nt_gen_type type, unsigned width) {
    unsigned bits = take_number(r, ':')
                        ?: nt_type_size(info->dest_type) ? r->shape->type.bits
                                                         : type.bits;
    if (info->bit_sizes && !(info->bit_sizes & bits))
        bits = info->bit_sizes & 32 ? 32 : info->bit_sizes & -info->bit_sizes;
    if (!nt_gen_is_made_at(info, bits))
        bits = bits == 32 ? 16 : 32;
    nt_alu_src srcs[NT_MAX_SRCS];
    take(r, '(');
    for (unsigned i = 0; i < info->num_srcs; i++) {
        unsigned base = nt_type_base(info->src_types[i]);
        nt_gen_type wanted = {carries_any_type(info) ? type.is_float : base == NT_TYPE_float,
                              (uint8_t)(nt_type_size(info->src_types[i])
                                            ?: base == NT_TYPE_bool ? 1
                                                                    : bits)};
        wanted.is_float &= wanted.bits > 8;
        srcs[i] =
            operand(r, wanted, info->src_components[i] ? (unsigned)info->src_components[i] : width);
    }
    take(r, ')');
    r->made_float =
        carries_any_type(info) ? type.is_float : nt_type_base(info->dest_type) == NT_TYPE_float;
    return folded(r->g, nt_gen_alu(r->g, info->op, srcs, width));
}

/* A source of open width is the data; the others are indices, masks or conditions. */
static nt_instr *intrinsic(reader *r, nt_gen_type type, unsigned width) {
    const nt_op_info *info = &nt_op_infos[op_named(NT_NAMES_intrinsic, take_name(r))];
    nt_op reduction = take(r, '.') ? op_named(NT_NAMES_alu, take_name(r)) : 0;
    unsigned bits = take_number(r, ':'), components = take_number(r, 'x');
    nt_gen_type data = bits ? r->shape->type : type;
    nt_instr *srcs[NT_MAX_SRCS];
    take(r, '(');
    for (unsigned i = 0; i < info->num_srcs; i++) {
        take(r, ',');
        unsigned fixed = (unsigned)info->src_components[i];
        nt_alu_src src = fixed ? term(r, NT_GEN_INT, fixed) : operand(r, data, width);
        srcs[i] = nt_build_swizzle(&r->g->b, src, fixed ?: width);
    }
    take(r, ')');
    bool moves_data = !bits && info->num_srcs && !info->src_components[0];
    nt_instr *instr = nt_build_intrinsic(&r->g->b, info->op, srcs, moves_data ? data.bits : bits ?: 32,
                                         info->dest_components ?: components ?: width);
    if (reduction)
        nt_set_index(instr, NT_IDX_reduction_op, reduction);
    r->made_float = moves_data && data.is_float;
    return instr;
}

static nt_alu_src literal(reader *r, nt_gen_type type) {
    char *end;
    uint64_t bits = type.is_float ? nt_float_bits(strtod(r->at, &end), type.bits)
                                  : (uint64_t)strtoll(r->at, &end, 0);
    r->at = end;
    return (nt_alu_src){nt_build_const(&r->g->b, &bits, type.bits, 1)};
}

static nt_alu_src term(reader *r, nt_gen_type type, unsigned width) {
    r->made_float = type.is_float;
    if (take(r, '@'))
        return seen_as(r->g, intrinsic(r, type, width), width);
    if (!isalpha((unsigned char)*r->at))
        return literal(r, type);
    nt_span name = take_name(r);
    if (name.length > 1)
        return seen_as(r->g, alu(r, &nt_op_infos[op_named(NT_NAMES_alu, name)], type, width),
                       width);
    nt_alu_src *bound = &r->shape->letters[name.text[0] - 'A'];
    if (!bound->def)
        *bound = nt_gen_operand(r->g, name.text[0], type, NT_MAX(width, r->shape->width),
                                r->shape->depth);
    /* A letter that was bound at a smaller width repeats its components. */
    nt_alu_src src = *bound;
    for (unsigned i = 0; i < width; i++)
        src.swizzle = nt_swizzle_with(src.swizzle, i,
                                      nt_swizzle_at(src.swizzle, i) % src.def->num_components);
    return src;
}

static nt_gen_value write(nt_generator *g, nt_gen_shape *shape, const char *text, bool typed) {
    nt_buf chosen = {0};
    nt_expand_choices(&g->rng, nt_span_of(text), &chosen);
    reader r = {.g = g, .shape = shape, .at = nt_buf_text(&chosen)};
    nt_alu_src src = (typed ? operand : term)(&r, shape->type, shape->width);
    assert(!*r.at);
    nt_buf_free(&chosen);
    return (nt_gen_value){nt_build_swizzle(&g->b, src, shape->width), r.made_float};
}

nt_gen_value nt_gen_write(nt_generator *g, nt_gen_shape *shape, const char *text) {
    return write(g, shape, text, false);
}

nt_instr *nt_gen_write_typed(nt_generator *g, nt_gen_shape *shape, const char *text) {
    return write(g, shape, text, true).def;
}

nt_instr *nt_gen_write_int(nt_generator *g, const char *text, nt_instr *x) {
    nt_gen_shape shape = {.type = NT_GEN_INT, .width = 1};
    if (x)
        nt_gen_bind(&shape, 'x', x);
    return nt_gen_write(g, &shape, text).def;
}

void nt_gen_observe_shape(nt_generator *g, nt_gen_shape *shape, const char *text) {
    nt_gen_observe(g, nt_gen_write(g, shape, text));
}

nt_gen_shape nt_gen_sometimes_wide(nt_generator *g, bool is_float) {
    nt_gen_shape shape = nt_gen_any_shape(g, is_float);
    shape.width = nt_gen_one_in(g, 6) ? 2 + nt_gen_below(g, 3) : 1;
    return shape;
}
