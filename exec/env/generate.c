/* Makes up inputs.
 *
 * Faults hide at small numbers, at the edges of a type, beside the shader's own constants and where
 * two inputs are equal, so those are what is generated. A whole trial shares one profile: one wild
 * value among a hundred is enough to overflow a sum or to keep a loop from ending. */
#include <math.h>

#include "exec/env/environment.h"
#include "utils/floats.h"

typedef enum flavour { SMALL, MIDDLING, ANY, EDGE, CONSTANT, ZERO } flavour;

static inline flavour pick_flavour(nt_rng *rng, nt_input_profile profile) {
    /* Each digit is the number of a flavour, and all sixteen are equally likely. */
    static const uint64_t odds[] = {
        [NT_PROFILE_MIXED] = 0x4444332211110000,   [NT_PROFILE_TAME] = 0x4400000000000000,
        [NT_PROFILE_SMOOTH] = 0x1111111111111110,  [NT_PROFILE_EDGY] = 0x4444433333322100,
        [NT_PROFILE_ALIKE] = 0x4443321110000000,   [NT_PROFILE_SPARSE] = 0x5555555555410000,
        [NT_PROFILE_SPECIAL] = 0x5333333311110000, [NT_PROFILE_ZERO] = 0x5555555555555555,
    };
    return (flavour)(odds[profile] >> 4 * nt_rng_below(rng, 16) & 15);
}

static uint64_t edge_integer(nt_rng *rng, unsigned bits) {
    uint64_t top = UINT64_C(1) << (bits - 1), power = UINT64_C(1) << nt_rng_below(rng, bits);
    const uint64_t edges[] = {
        top,        top,        top - 1, top + 1,
        UINT64_MAX, UINT64_MAX, power,   power,
        power - 1,  power + 1,  -power,  power * nt_rng_below(rng, 16),
        bits,       64,         32,      -(uint64_t)nt_rng_below(rng, 10),
    };
    return edges[nt_rng_below(rng, NT_COUNT(edges))];
}

static uint64_t generate_integer(const nt_environment *env, nt_rng *rng, flavour kind,
                                 unsigned bits) {
    uint64_t random = nt_rng_next(rng);
    if (kind == CONSTANT && env->constants.integers.count) {
        uint64_t constant =
            env->constants.integers.items[nt_rng_below(rng, env->constants.integers.count)];
        const uint64_t near[] = {constant,     constant,     constant,  constant,
                                 constant + 1, constant - 1, -constant, constant * (random >> 61)};
        return near[random & 7];
    }
    switch (kind) {
    case SMALL: return random & 16 ? random & 3 : (random >> 8) % 9;
    case MIDDLING: return random & 3 ? random >> 8 & (random & 4 ? 15 : 255) : (random >> 58) - 32;
    case ANY: return random >> (random & 1 ? 0 : 64 - bits + nt_rng_below(rng, bits));
    default: return edge_integer(rng, bits);
    }
}

static uint64_t edge_float(nt_rng *rng, unsigned bits) {
    uint64_t infinity = nt_float_bits(INFINITY, bits), one = nt_float_bits(1, bits);
    uint64_t normal = infinity & -infinity, nan = infinity | normal >> 1;
    const uint64_t edges[] = {0,
                              0,
                              one,
                              one,
                              one - 1,
                              one + 1,
                              infinity,
                              infinity,
                              nan,
                              nan,
                              infinity - 1,
                              normal >> 1,
                              normal,
                              one - normal,
                              nt_float_bits(0x1p31, bits)};
    return edges[nt_rng_below(rng, NT_COUNT(edges))] | (nt_rng_next(rng) & 1) << (bits - 1);
}

static uint64_t generate_float(const nt_environment *env, nt_rng *rng, flavour kind,
                               unsigned bits) {
    uint64_t random = nt_rng_next(rng);
    double unit = (double)(random >> 11) * 0x1p-53, sign = random & 3 ? 1 : -1;
    if (kind == CONSTANT && env->constants.floats.count) {
        double constant =
            env->constants.floats.items[nt_rng_below(rng, env->constants.floats.count)];
        uint64_t exact = nt_float_bits(constant, bits);
        switch (random & 7) {
        case 0: return exact + 1;
        case 1: return exact - (constant != 0);
        case 2: return nt_float_bits(-constant, bits);
        case 3:
        case 4: return nt_float_bits(constant * (0.5 + unit), bits);
        default: return exact;
        }
    }
    switch (kind) {
    case SMALL:
        return nt_float_bits(sign * floor(unit * 9) * (random & 4 ? 0.125 : 0.5) + 0.0, bits);
    case ANY: return nt_float_bits(sign * ldexp(1 + unit, (int)(random >> 2 & 31) - 12), bits);
    case EDGE: return edge_float(rng, bits);
    default: return nt_float_bits(sign * unit * (random & 12 ? 1 : 8), bits);
    }
}

/* Drivers pack counts, indices and flags into one argument, and each must be small but not zero
 * for the code that it guards to run. */
static uint64_t generate_fields(nt_rng *rng) {
    uint64_t low = nt_rng_below(rng, 16), high = nt_rng_below(rng, 16);
    switch (nt_rng_below(rng, 8)) {
    case 0: return low;
    case 1:
    case 2: return (low & 3) | (high & 3) << 16;
    case 3: return low | high << nt_rng_below(rng, 29);
    case 4: return low | high << 8;
    default: return low | high << 8 | (1 + (low & high & 1)) << 28;
    }
}

static uint64_t generate_value(const nt_environment *env, nt_rng *rng, unsigned uses,
                               unsigned bits) {
    flavour kind = pick_flavour(rng, env->profile);
    if ((uses & NT_USE_FIELDS) == NT_USE_FIELDS)
        return kind == ZERO ? 0 : generate_fields(rng);
    if (uses & NT_USE_PIXEL)
        return nt_float_bits(nt_rng_below(rng, kind == SMALL ? 4 : 256) + 0.5, bits);
    if (kind == ZERO)
        return 0;
    if (uses & NT_USE_BOOL)
        return nt_rng_below(rng, 2) ? UINT64_MAX : 0;
    if (uses & NT_USE_ADDRESS && bits == 64)
        return nt_rng_below(rng, 6) ? (uint64_t)(1 + nt_rng_below(rng, 255)) << 36 : 0;
    /* A run with a misaligned address proves nothing. Pointers are also kept well apart. */
    if (uses & NT_USE_ALIGNED && !(uses & (NT_USE_FLOAT | NT_USE_COUNT)) && env->seed % 16 != 1)
        return uses & NT_USE_ADDRESS && !(uses & NT_USE_TAME) && env->seed & 16
                   ? (uint64_t)(1 + nt_rng_below(rng, 255)) << 20
                   : generate_value(env, rng, uses & ~NT_USE_ALIGNED, bits) * NT_SLOT_BYTES;
    if (uses & NT_USE_FLOAT && bits >= 16 && kind == EDGE && env->profile == NT_PROFILE_SPECIAL) {
        const double special[] = {NAN, NAN, INFINITY, -INFINITY, 0.0, -0.0, -0.0};
        return nt_float_bits(special[nt_rng_below(rng, NT_COUNT(special))], bits);
    }
    /* A float may reach its use through memory or a pack, and a small integer is a denormal. */
    if ((uses & NT_USE_FLOAT || (!uses && env->seed % 8 == 3)) && bits >= 16)
        return generate_float(env, rng, uses & NT_USE_COUNT && kind == EDGE ? SMALL : kind, bits);
    if (uses & NT_USE_TAME)
        return nt_rng_below(rng, 4);
    if (uses & (NT_USE_COUNT | NT_USE_INDEX) && kind != SMALL) {
        unsigned roll = nt_rng_below(rng, env->profile == NT_PROFILE_EDGY ? 4 : 32);
        if (roll > 1)
            return nt_rng_below(rng, roll & 3 ? 6 : 20);
    }
    return generate_integer(env, rng, kind, bits);
}

uint32_t nt_env_generate(const nt_environment *env, uint64_t key, nt_input_hint hint) {
    if (env->profile == NT_PROFILE_ZERO)
        return 0;
    key = nt_mix(key ^ env->seed);
    if (env->profile == NT_PROFILE_ALIKE || (key & 0xf00) == 0)
        key = nt_mix(env->seed + key % 3);
    nt_rng rng = {key};
    if (hint.bits != 8 && hint.bits != 16)
        return (uint32_t)(generate_value(env, &rng, hint.uses, NT_MAX(hint.bits, 32)) >>
                          32 * hint.half);
    uint32_t word = 0;
    for (unsigned at = 0; at < 32; at += hint.bits)
        word |= (uint32_t)(generate_value(env, &rng, hint.uses, hint.bits) & nt_bit_mask(hint.bits))
                << at;
    return word;
}

typedef void (*constant_visitor)(nt_environment *env, nt_map *known, uint64_t bits,
                                 const nt_use *use);

static void each_constant(nt_environment *env, const nt_shader *shader, nt_map *known,
                          constant_visitor visit) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                for (unsigned i = 0; nt_is_alu(instr) && i < instr->num_srcs; i++) {
                    const nt_use *use = &instr->srcs[i];
                    if (!nt_is_const(use->def) || use->def->bit_size == 1)
                        continue;
                    for (unsigned c = 0; c < nt_alu_channels(instr, i); c++)
                        visit(env, known, nt_const_values(use->def)[nt_swizzle_at(use->swizzle, c)],
                              use);
                }
            }
        }
    }
}

static void note_constant(nt_environment *env, nt_map *known, uint64_t bits, const nt_use *use) {
    *nt_map_slot(&env->arena, known, bits) = use->def;
}

static void add_constant(nt_environment *env, nt_map *known, uint64_t bits, const nt_use *use) {
    const nt_op_info *info = nt_info(use->user);
    unsigned size = use->def->bit_size;
    bool is_float = nt_type_base(info->src_types[use - use->user->srcs]) == NT_TYPE_float;
    unsigned weight = nt_type_base(info->dest_type) == NT_TYPE_bool ? 3 : 1;
    /* Small integers are generated often enough as it is. */
    if (!is_float && bits <= 8)
        return;
    for (weight *= known && !nt_map_get(known, bits) ? 4 : 1; weight; weight--) {
        if (is_float)
            nt_push(&env->arena, &env->constants.floats, nt_float_value(bits, size));
        else
            nt_push(&env->arena, &env->constants.integers, (uint64_t)nt_sign_extend(bits, size));
    }
}

void nt_env_learn_constants(nt_environment *env, const nt_shader *shader, const nt_shader *other) {
    nt_map known = {0};
    if (other)
        each_constant(env, other, &known, note_constant);
    each_constant(env, shader, other ? &known : NULL, add_constant);
}
