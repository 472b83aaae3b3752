/* The operands of shapes: constants at the edges, and values of which a range analysis knows
 * something. Those are made by the opcodes that Mesa's nir_range_analysis.c looks through. */
#include "ir/eval/eval.h"
#include "ir/query.h"
#include "triage/generate/aims/aims.h"

enum { MAX_RANGED_DEPTH = 3, MAX_EVALUATED_DEPTH = 12 };

static const char *const ranged_ints[] = {
    "{iand|umin}(a,{K|B})",
    "{iand|ior|ixor|umin|umax|imin|imax|iadd}({r,K|K,r|r,s})",
    "imul({r,K|K,r|r,s})",
    "{ishl|ushr|ishr}(r,{N|N|s})",
    "{{ishl|ushr|ishr}(a,N)|{imul|udiv|umod}(a,D)}",
    "{udiv|umod}(r,{D|D|ior(s,1)})",
    "bcsel(p,r,{s|K})",
    "{u2u8|u2u16|u2u32|i2i32|i2i16}:{8|16|32|64}(r)",
    "{extract_u8|extract_i8}(r,0)",
    "{extract_u8|extract_i8|extract_u16|extract_i16}:32(r,{0|1})",
    "{ubfe|ibfe}(r,{N|s},{iand(t,15)|1|8|16|31})",
    "bfm({N|r},{0|8|s})",
    "{bfi|bitfield_select|msad_4x8}({K|r},s,{t|L})",
    "{bit_count|find_lsb|ufind_msb|ineg|inot|iabs}(r)",
    "{b2i32(p)|ineg(b2i32(p))}",
    "{f2u32|f2i32}:32({fmul|fmulz}(fsat(a),{1|255|0.5|2.5|65535|fsat(b)}))",
    ("{@load_local_invocation_index|@load_subgroup_invocation|@load_local_invocation_id|@load_"
     "subgroup_id|@load_num_subgroups}"),
    "@{reduce|inclusive_scan|exclusive_scan}.{iadd|umin|umax|imin|imax|iand|ior|ixor}(r)",
};

/* The last of those need a workgroup. */
enum { COMPUTE_ONLY = 2 };

static const char *const ranged_floats[] = {
    "{fabs|fsat}(a)",
    "{fabs|fsat|fneg|fneg|fsign}(r)",
    "{ffloor|fceil|ftrunc|fround_even|ffract}(r)",
    "{fadd|fsub|fmul|fmulz}({r,s|r,K|r,r|r,fneg(r)})",
    "{fmin|fmax}(r,{s|K|K})",
    "{ffma|ffmaz|flrp}(r,{s|r|K},{t|L})",
    "{fexp2|flog2|frcp|fsqrt|frsq|fsin|fcos}(r)",
    "fpow(r,{s|K})",
    "bcsel(p,{r|K},{s|L})",
    "{b2f32(p)|b2f16(p)}",
    "{i2f32|u2f32|i2f16|u2f16}:{8|16|32}({a|r})",
    "{f2f16|f2f16_rtz|f2f16_rtne|f2f32|f2f64}:{16|32|64}(r)",
    "{fdot2|fdot3}({r,r|r,fneg(r)|r,s})",
};

/* What is not exact may be rewritten by the rules of real numbers, and Mesa takes that to outrank
 * the `preserve` flags: x - x becomes 0. So those come only with `exact`. */
unsigned nt_gen_any_fp_flags(nt_generator *g) {
    unsigned kind = nt_gen_below(g, nt_gen_avoids(g, NT_TRAIT_FLOAT_FLAGS) ? 4 : 6);
    if (kind < 4)
        return kind < 2 ? NT_FP_FLAGS : 0;
    return NT_EXACT | (nt_gen_below(g, 64) & NT_PRESERVE_ALL);
}

static uint64_t special_constant(nt_generator *g, char letter, unsigned bits) {
    switch (letter) {
    case 'N': return nt_gen_below(g, nt_gen_one_in(g, 8) ? 70 : bits);
    case 'P': return UINT64_C(1) << nt_gen_below(g, bits);
    case 'B': return nt_bit_mask(1 + nt_gen_below(g, bits));
    default: break;
    }
    /* Large divisors and factors reach other code than small ones. */
    uint64_t value = nt_rng_next(&g->rng) & nt_bit_mask(bits);
    value >>= nt_gen_one_in(g, 2) ? 0 : nt_gen_below(g, bits);
    value = (nt_gen_one_in(g, 4) ? -value : value) & nt_bit_mask(bits);
    return letter == 'D' && (!value || value == nt_bit_mask(bits)) ? 3 : value;
}

static nt_instr *constant(nt_generator *g, char letter, nt_gen_type type, unsigned width) {
    if (type.is_float || (strchr("KLM", letter) && !nt_gen_one_in(g, 3)))
        return nt_gen_constant(g, type, width);
    uint64_t values[NT_MAX_COMPONENTS];
    for (unsigned i = 0; i < width; i++)
        values[i] = special_constant(g, letter, type.bits);
    return nt_build_const(&g->b, values, type.bits, width);
}

static nt_instr *ranged(nt_generator *g, nt_gen_type type, unsigned width, unsigned depth) {
    nt_gen_shape shape = {.type = type, .width = width, .depth = depth + 1};
    if (type.is_float)
        return nt_gen_write_typed(g, &shape, nt_gen_pick(g, ranged_floats));
    unsigned count = NT_COUNT(ranged_ints) - (nt_gen_is_compute(g) ? 0 : COMPUTE_ONLY);
    return nt_gen_write_typed(g, &shape, ranged_ints[nt_gen_below(g, count)]);
}

nt_instr *nt_gen_likely_condition(nt_generator *g) {
    for (unsigned tries = 0; tries < 3; tries++) {
        nt_instr *old = g->values.items[nt_gen_below(g, g->values.count)].def;
        if (old->bit_size == 1 && old->num_components == 1)
            return old;
    }
    nt_instr *def = nt_gen_write_int(
        g, "{{ine|ieq}(iand({a|a|u},{1|1|2|4}),0)|{ult|ilt|ige}({a,b|a,b|u,v})}", NULL);
    nt_push(&g->arena, &g->values, (nt_gen_value){def});
    return def;
}

nt_alu_src nt_gen_operand(nt_generator *g, char letter, nt_gen_type type, unsigned width,
                          unsigned depth) {
    nt_instr *def;
    if (letter <= 'Z') {
        def = constant(g, letter, type, nt_gen_one_in(g, 2) ? 1 : width);
    } else if (letter == 'p' || letter == 'q' || type.bits == 1) {
        nt_gen_shape lanes = {.type = NT_GEN_INT, .width = width};
        def = width > 1 && nt_gen_one_in(g, 2) ? nt_gen_write(g, &lanes, "ilt(a,b)").def
                                               : nt_gen_likely_condition(g);
    } else if (strchr("rst", letter) && nt_gen_below(g, MAX_RANGED_DEPTH) >= depth) {
        def = ranged(g, type, width, depth);
    } else if (letter == 'u' || letter == 'v') {
        g->draw_wide = true;
        def = nt_gen_input(g, type, NT_MIN(width, 4));
        g->draw_wide = false;
    } else if (nt_gen_one_in(g, 2)) {
        def = nt_gen_expr(g, type, width, 0);
    } else {
        def = nt_gen_input(g, type, NT_MIN(width, 4));
        nt_push(&g->arena, &g->values, (nt_gen_value){def, type.is_float});
    }
    return nt_gen_swizzled(g, def, width);
}

/* All ones and small numbers are as likely as the rest, because bounds are reached there. */
static uint64_t unknown_value(const nt_instr *def, uint64_t seed) {
    uint64_t hash = nt_hash_combine(seed, def->id);
    uint64_t value = hash % 4 == 0   ? UINT64_MAX - (hash >> 62)
                     : hash % 4 == 1 ? hash >> 60
                                     : hash >> 2;
    return value & nt_bit_mask(def->bit_size);
}

static uint64_t evaluate(const nt_instr *def, unsigned component, const nt_gen_sample_point *at,
                         unsigned depth) {
    for (unsigned i = 0; i < NT_COUNT(at->defs); i++) {
        if (def == at->defs[i])
            return at->values[i][component];
    }
    if (nt_is_const(def))
        return nt_const_values(def)[component];
    if (depth < MAX_EVALUATED_DEPTH && nt_is_phi(def) && def->num_srcs)
        return evaluate(nt_src(def, nt_hash_combine(at->seed, depth) % def->num_srcs), component,
                        at, depth + 1);
    if (depth >= MAX_EVALUATED_DEPTH || !nt_is_alu(def) || nt_info(def)->dest_components)
        return unknown_value(def, at->seed);
    uint64_t values[NT_MAX_SRCS], result;
    const uint64_t *srcs[NT_MAX_SRCS];
    for (unsigned i = 0; i < def->num_srcs; i++) {
        values[i] =
            evaluate(nt_src(def, i), nt_swizzle_at(def->srcs[i].swizzle, component), at, depth + 1);
        srcs[i] = &values[i];
    }
    nt_alu_call call = {
        .info = nt_info(def), .bit_size = (uint8_t)nt_alu_bit_size(def), .num_components = 1};
    nt_eval_alu(&call, srcs, &result);
    return result;
}

uint64_t nt_gen_evaluate(const nt_instr *def, unsigned component, const nt_gen_sample_point *at) {
    return evaluate(def, component, at, 0);
}
