/* Random expressions. Their leaves repeat recent values and favour the constants that rules look
 * for; operands that could make an operation undefined are narrowed first. */
#include <math.h>

#include "triage/generate/generator.h"
#include "utils/floats.h"

/* How far down the stack of values an operand is looked for. */
enum { WINDOW = 24 };

#define OP(name) NT_ALU_##name

static unsigned any_size(nt_generator *g, unsigned allowed) {
    static const uint8_t sizes[] = {8, 16, 32, 32, 32, 64};
    unsigned wanted = allowed & g->sizes ? allowed & g->sizes : allowed;
    for (;;) {
        unsigned size = nt_gen_pick(g, sizes);
        if (size & wanted)
            return size;
    }
}

nt_gen_type nt_gen_any_type(nt_generator *g) {
    switch (nt_gen_below(g, 8)) {
    case 0: return NT_GEN_BOOL;
    case 1:
    case 2: return (nt_gen_type){true, any_size(g, 16 | 32 | 64)};
    default: return (nt_gen_type){false, any_size(g, 8 | 16 | 32 | 64)};
    }
}

unsigned nt_gen_any_width(nt_generator *g) {
    static const uint8_t widths[] = {2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 4, 5, 8, 16};
    unsigned width = nt_gen_one_in(g, 4) ? nt_gen_pick(g, widths) : 1;
    return nt_gen_avoids(g, NT_TRAIT_WIDE_VECTORS) ? NT_MIN(width, 4) : width;
}

static uint64_t any_int(nt_generator *g, unsigned bits) {
    static const int64_t common[] = {0, 0, 1, 1, -1, -1, 2, 3, 4, 7, 8, 16, 24, 31, 32, 255, -4};
    switch (nt_gen_below(g, 10)) {
    case 0: return UINT64_C(1) << nt_gen_below(g, bits);
    case 1: return nt_bit_mask(1 + nt_gen_below(g, bits));
    case 2: return -(UINT64_C(1) << nt_gen_below(g, bits));
    case 3: return nt_gen_one_in(g, 2) ? nt_rng_next(&g->rng) : nt_gen_below(g, 70);
    default: return nt_gen_pick(g, common);
    }
}

static uint64_t any_float(nt_generator *g, unsigned bits) {
    static const double common[] = {0.0, 0.0, 0.0, -0.0, 1, 1,   1,  -1,
                                    0.5, 2,   -2,  0.25, 3, 0.1, 255};
    static const double edges[] = {INFINITY, -INFINITY, NAN, 65504, 0x1p-24, 0x1p-140};
    /* A tiny constant is lost when inexact code regroups it, which the checker does not allow for.
     */
    enum { NUM_TINY = 2 };
    unsigned num_edges = NT_COUNT(edges) - (g->aim && !(g->fp_flags & NT_EXACT) ? NUM_TINY : 0);
    double value = !g->loose && nt_gen_one_in(g, 16) ? edges[nt_gen_below(g, num_edges)]
                                                     : nt_gen_pick(g, common);
    return nt_float_bits(value, bits);
}

nt_instr *nt_gen_constant(nt_generator *g, nt_gen_type type, unsigned width) {
    uint64_t values[NT_MAX_COMPONENTS];
    for (unsigned i = 0; i < width; i++)
        values[i] = type.is_float ? any_float(g, type.bits) : any_int(g, type.bits);
    return nt_build_const(&g->b, values, type.bits, width);
}

static bool fits(const nt_generator *g, nt_gen_value value, nt_gen_type type) {
    return value.def && value.is_float == type.is_float && value.def->bit_size == type.bits &&
           (value.draw_wide || !g->draw_wide);
}

static nt_instr *existing(nt_generator *g, nt_gen_type type) {
    for (unsigned tries = 0; tries < 12 && g->values.count; tries++) {
        nt_gen_value value;
        if (nt_gen_one_in(g, 3)) {
            value = g->slots.at[nt_gen_below(g, g->num_slots)];
        } else {
            unsigned reach = nt_gen_one_in(g, 2) ? 4 : WINDOW;
            unsigned back = nt_gen_below(g, NT_MIN(g->values.count, reach));
            value = g->values.items[g->values.count - 1 - back];
        }
        if (fits(g, value, type))
            return value.def;
    }
    return NULL;
}

static nt_instr *remember(nt_generator *g, nt_instr *def, nt_gen_type type) {
    if (!g->loose)
        nt_push(&g->arena, &g->values, (nt_gen_value){def, type.is_float, g->draw_wide});
    return def;
}

nt_alu_src nt_gen_swizzled(nt_generator *g, nt_instr *def, unsigned channels) {
    if (def->num_components == 1)
        return (nt_alu_src){def, nt_splat(0)};
    nt_swizzle swizzle = NT_IDENTITY;
    if (def->num_components < channels || nt_gen_one_in(g, 2)) {
        for (unsigned i = 0; i < channels; i++)
            swizzle = nt_swizzle_with(swizzle, i, nt_gen_below(g, def->num_components));
    }
    return (nt_alu_src){def, swizzle};
}

static nt_instr *operation(nt_generator *g, nt_gen_type type, unsigned width, unsigned depth);

/* Of any width. */
static nt_instr *tree(nt_generator *g, nt_gen_type type, unsigned width, unsigned depth) {
    if (depth)
        return operation(g, type, width, depth - 1);
    nt_instr *def = existing(g, type);
    if (def)
        return def;
    if (type.bits == 1)
        return operation(g, type, 1, 0);
    return remember(g, nt_gen_input(g, type, NT_MIN(width, 4)), type);
}

static nt_alu_src operand(nt_generator *g, nt_gen_type type, unsigned channels, unsigned depth,
                          unsigned position) {
    nt_instr *def;
    if (nt_gen_one_in(g, type.bits == 1 ? 24 : position ? 3 : 10))
        def = nt_gen_constant(g, type, nt_gen_one_in(g, 2) ? 1 : channels);
    else
        def = tree(g, type, channels, nt_gen_below(g, depth + 1));
    return nt_gen_swizzled(g, def, channels);
}

static nt_alu_src with_constant(nt_generator *g, nt_op op, nt_alu_src src, unsigned width,
                                uint64_t bits) {
    nt_alu_src srcs[] = {src, {nt_build_const(&g->b, &bits, src.def->bit_size, 1), nt_splat(0)}};
    return (nt_alu_src){nt_build_alu(&g->b, op, srcs, width), NT_IDENTITY};
}

/* Neither zero nor -1. */
static nt_alu_src divisor(nt_generator *g, nt_gen_type type, unsigned width, unsigned depth) {
    static const int8_t constants[] = {1, 2, 3, 4, 4, 7, 8, 16, -2, -4, -4, -8, -128};
    if (!nt_gen_one_in(g, 3))
        return (nt_alu_src){nt_build_int(&g->b, nt_gen_pick(g, constants), type.bits), nt_splat(0)};
    nt_alu_src low = with_constant(g, OP(iand), operand(g, type, width, depth, 0), width, 0x7e);
    return with_constant(g, OP(ior), low, width, 1);
}

/* Within the range of every integer type that it is converted to. */
static nt_alu_src clamped(nt_generator *g, nt_alu_src src, unsigned width, double low) {
    unsigned bits = src.def->bit_size;
    src = with_constant(g, OP(fmax), src, width, nt_float_bits(low, bits));
    return with_constant(g, OP(fmin), src, width, nt_float_bits(30000, bits));
}

static nt_alu_src defined_operand(nt_generator *g, nt_op op, unsigned i, nt_gen_type type,
                                  unsigned width, unsigned depth) {
    switch (op) {
    case OP(idiv):
    case OP(udiv):
    case OP(imod):
    case OP(irem):
    case OP(umod): return i ? divisor(g, type, width, depth) : operand(g, type, width, depth, i);
    case OP(extract_u8):
    case OP(extract_i8):
    case OP(extract_u16):
    case OP(extract_i16): {
        unsigned parts = type.bits / (op == OP(extract_u8) || op == OP(extract_i8) ? 8 : 16);
        return i ? (nt_alu_src){nt_build_int(&g->b, nt_gen_below(g, parts), type.bits), nt_splat(0)}
                 : operand(g, type, width, depth, i);
    }
    case OP(f2i16):
    case OP(f2i32):
    case OP(f2i64): return clamped(g, operand(g, type, width, depth, i), width, -30000);
    case OP(f2u32): return clamped(g, operand(g, type, width, depth, i), width, 0);
    default: return operand(g, type, width, depth, i);
    }
}

/* Moves and selections have integer types in the table, whatever they carry. */
static nt_gen_type operand_type(const nt_op_info *info, unsigned i, nt_gen_type result,
                                unsigned unsized) {
    unsigned fixed = nt_type_size(info->src_types[i]);
    if (!fixed && !nt_type_size(info->dest_type))
        return result;
    return (nt_gen_type){nt_type_base(info->src_types[i]) == NT_TYPE_float,
                         fixed ? fixed : unsized};
}

static nt_instr *operation(nt_generator *g, nt_gen_type type, unsigned width, unsigned depth) {
    /* What is compared or converted to an integer is exact, even under a loose expression. */
    bool was_loose = g->loose;
    g->loose &= type.is_float;
    const nt_op_info *info = nt_gen_choose_op(g, type);
    unsigned unsized = info->bit_sizes ? any_size(g, info->bit_sizes) : 0;
    if (info->flags & NT_CONVERSION && unsized && !nt_gen_is_made_at(info, unsized))
        unsized = unsized == 32 ? 16 : 32;
    if (width > 1 && !info->dest_components && nt_gen_one_in(g, 6))
        width = 1;
    nt_alu_src srcs[4];
    for (unsigned i = 0; i < info->num_srcs; i++) {
        unsigned channels = info->src_components[i] ? (unsigned)info->src_components[i] : width;
        srcs[i] =
            defined_operand(g, info->op, i, operand_type(info, i, type, unsized), channels, depth);
    }
    g->b.fp_flags = g->loose ? 0 : NT_FP_FLAGS;
    nt_instr *def = remember(g, nt_build_alu(&g->b, info->op, srcs, width), type);
    g->b.fp_flags = NT_FP_FLAGS;
    g->loose = was_loose;
    return def;
}

nt_instr *nt_gen_expr(nt_generator *g, nt_gen_type type, unsigned width, unsigned depth) {
    nt_instr *def = tree(g, type, width, depth);
    return def->num_components == width
               ? def
               : nt_build_swizzle(&g->b, nt_gen_swizzled(g, def, width), width);
}

nt_gen_value nt_gen_compute(nt_generator *g, nt_gen_type type, unsigned width, bool draw_wide) {
    g->draw_wide = draw_wide;
    nt_instr *def = nt_gen_one_in(g, 16)
                        ? nt_gen_constant(g, type, width)
                        : nt_gen_expr(g, type, width, 1 + nt_gen_below(g, g->aim ? 1 : 3));
    g->draw_wide = false;
    return (nt_gen_value){def, type.is_float, draw_wide};
}

void nt_gen_offer(nt_generator *g, nt_gen_value value) {
    nt_push(&g->arena, &g->values, value);
    unsigned start = nt_gen_below(g, g->num_slots);
    for (unsigned i = 0; i < g->num_slots; i++) {
        nt_gen_value *slot = &g->slots.at[(start + i) % g->num_slots];
        if (fits(g, *slot, nt_gen_type_of(value)) &&
            slot->def->num_components == value.def->num_components) {
            *slot = value;
            return;
        }
    }
}
