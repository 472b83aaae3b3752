/* Decides a predicate for a matched value: from its bits, its range, its maker or its users. */
#include "ir/query.h"
#include "passes/algebraic/match.h"

/* How far a question follows operands or users, and how many users it looks at in all. Beyond that
 * the answer is no, so that a value with very many users costs a bounded time at each of them. */
enum { MAX_DEPTH = 4, MAX_USERS = 64 };

static unsigned operand_index(const nt_use *use) {
    return (unsigned)(use - use->user->srcs);
}

static bool some_channel_passes(const nt_value_test *test, nt_alu_src value, unsigned width) {
    for (unsigned i = 0; i < width; i++) {
        const nt_instr *def = value.def;
        unsigned component = nt_swizzle_at(value.swizzle, i);
        if (nt_is_vec_or_mov(def) && def->op != NT_ALU_mov) {
            const nt_use *source = &def->srcs[component];
            def = source->def;
            component = nt_swizzle_at(source->swizzle, 0);
        }
        if (nt_tests_channel(test, i) && nt_is_const(def) &&
            nt_value_passes(test, nt_const_values(def)[component], def->bit_size))
            return true;
    }
    return false;
}

static bool value_passes(nt_match *m, const nt_predicate *predicate, nt_alu_src value,
                         unsigned width) {
    bool constant = nt_is_const(value.def);
    if (!constant && predicate->kind != NT_PREDICATE_RANGE)
        return false;
    nt_value_test test = nt_predicate_test(predicate, value.def->bit_size);
    if (test.channels)
        return some_channel_passes(&test, value, width);
    if (!constant)
        return nt_range_passes(&test, nt_range_of(&m->ranges, value.def, value.swizzle, width));
    for (unsigned i = 0; i < width; i++) {
        uint64_t bits = nt_const_values(value.def)[nt_swizzle_at(value.swizzle, i)];
        if (!nt_value_passes(&test, bits, value.def->bit_size))
            return false;
    }
    return true;
}

static bool has_zero(const nt_node *node, nt_alu_src value, unsigned width) {
    uint64_t mask = nt_bit_mask(value.def->bit_size - (node->reads == NT_TYPE_float));
    for (unsigned i = 0; i < width; i++) {
        if (!(nt_const_values(value.def)[nt_swizzle_at(value.swizzle, i)] & mask))
            return true;
    }
    return false;
}

/* ---- Makers */

static unsigned made_type(const nt_instr *def) {
    return nt_is_alu(def) ? nt_type_base(nt_op_infos[def->op].dest_type) : 0;
}

static bool is_boolean(const nt_instr *def, unsigned depth) {
    if (def->bit_size == 1 || made_type(def) == NT_TYPE_bool)
        return true;
    switch (def->op) {
    case NT_INTR_load_front_face:
    case NT_INTR_load_helper_invocation: return true;
    case NT_ALU_iand:
    case NT_ALU_ior:
    case NT_ALU_ixor:
    case NT_ALU_inot:
        nt_foreach_operand(use, def) {
            if (depth == 2 * MAX_DEPTH || !is_boolean(use->def, depth + 1))
                return false;
        }
        return true;
    default: return false;
    }
}

static bool is_made_by(const nt_instr *def, nt_op op) {
    for (unsigned depth = 0; def->op == NT_ALU_fneg && depth < MAX_DEPTH; depth++)
        def = nt_src(def, 0);
    return def->op == op;
}

/* ---- Users */

typedef struct user_walk {
    const nt_shader *shader;
    const nt_predicate *predicate;
    unsigned budget;
} user_walk;

static bool all_users_fit(user_walk *walk, const nt_instr *def, unsigned depth);

static bool is_if_condition(const nt_use *use) {
    return use->user->kind == NT_KIND_JUMP;
}

static bool reads_float(const user_walk *walk, const nt_use *use) {
    const nt_op_info *info = &nt_op_infos[use->user->op];
    /* A selection passes bits on, and so do some of the vendors' opcodes. */
    if (nt_type_base(info->src_types[operand_index(use)]) != NT_TYPE_float ||
        (info->flags & (NT_SELECTION | NT_VENDOR)))
        return false;
    return walk->predicate->kind == NT_PREDICATE_USED_AS_FLOAT ||
           !(nt_fp_flags(walk->shader, use->user) & NT_PRESERVE_SZ);
}

static bool reads_low_bits(const nt_use *use, unsigned bits) {
    const nt_instr *user = use->user;
    switch (user->op) {
    case NT_ALU_u2u8:
    case NT_ALU_i2i8:
    case NT_ALU_u2u16:
    case NT_ALU_i2i16: return user->bit_size <= bits;
    case NT_ALU_ishl:
    case NT_ALU_ishr:
    case NT_ALU_ushr: return operand_index(use) == 1;
    case NT_ALU_iand: break;
    default: return false;
    }
    const nt_instr *mask = nt_src(user, 1 - operand_index(use));
    for (unsigned i = 0; nt_is_const(mask) && i < mask->num_components; i++) {
        if (nt_const_values(mask)[i] >> bits)
            return false;
    }
    return nt_is_const(mask);
}

static bool reads_components(const nt_use *use, unsigned mask) {
    int fixed = nt_op_infos[use->user->op].src_components[operand_index(use)];
    for (int i = 0; i < (fixed ? fixed : use->user->num_components); i++) {
        if (mask >> nt_swizzle_at(use->swizzle, (unsigned)i) & 1)
            return true;
    }
    return false;
}

static bool user_fits(user_walk *walk, const nt_use *use, unsigned depth) {
    const nt_instr *user = use->user;
    if (walk->predicate->kind == NT_PREDICATE_ONLY_USED_BY_IF)
        return is_if_condition(use);
    if (walk->predicate->kind == NT_PREDICATE_USED_BY_IF)
        return !is_if_condition(use);
    if (!nt_is_alu(user))
        return walk->predicate->kind == NT_PREDICATE_ONLY_USED_BY &&
               user->op == walk->predicate->argument;
    if (walk->predicate->kind == NT_PREDICATE_LOW_BITS_USED)
        return reads_low_bits(use, walk->predicate->argument);
    if (walk->predicate->kind == NT_PREDICATE_CHANNELS_UNUSED)
        return !reads_components(use, walk->predicate->argument);
    if (walk->predicate->kind != NT_PREDICATE_ONLY_USED_BY)
        return reads_float(walk, use);
    if (user->op == NT_ALU_fneg || user->op == NT_ALU_fabs)
        return depth < MAX_DEPTH && all_users_fit(walk, user, depth + 1);
    return user->op == walk->predicate->argument;
}

static bool all_users_fit(user_walk *walk, const nt_instr *def, unsigned depth) {
    nt_foreach_use(use, def) {
        if (!walk->budget || (walk->budget--, !user_fits(walk, use, depth)))
            return false;
    }
    return true;
}

static bool decide(nt_match *m, const nt_predicate *predicate, const nt_node *node,
                   nt_alu_src value) {
    const nt_instr *def = value.def;
    user_walk walk = {m->shader, predicate, MAX_USERS};
    switch ((nt_predicate_kind)predicate->kind) {
    case NT_PREDICATE_CONSTANT:
    case NT_PREDICATE_RANGE: return value_passes(m, predicate, value, nt_match_width(m, node));
    case NT_PREDICATE_BOOLEAN: return is_boolean(def, 0);
    case NT_PREDICATE_NO_SIGNED_WRAP: return nt_is_alu(def) && (def->flags & NT_NSW);
    case NT_PREDICATE_NO_UNSIGNED_WRAP: return nt_is_alu(def) && (def->flags & NT_NUW);
    case NT_PREDICATE_MAY_BE_SPLIT: return !nt_may_have(m->shader, NT_FEATURE_strict_ffma);
    case NT_PREDICATE_USED_ONCE: return def->uses && !def->uses->next;
    case NT_PREDICATE_USED_BY_IF: return !all_users_fit(&walk, def, 0);
    case NT_PREDICATE_IS_CONSTANT: return nt_is_const(def);
    case NT_PREDICATE_IS_ZERO:
        return nt_is_const(def) && has_zero(node, value, nt_match_width(m, node));
    case NT_PREDICATE_MADE_BY: return is_made_by(def, predicate->argument);
    case NT_PREDICATE_MADE_BY_OR_CONST:
        return nt_is_const(def) || is_made_by(def, predicate->argument);
    case NT_PREDICATE_TYPED: return made_type(def) == predicate->argument;
    case NT_PREDICATE_UNDEF: return def->kind == NT_KIND_UNDEF;
    case NT_PREDICATE_SOLE_FLOAT:
        return made_type(def) == NT_TYPE_float && def->uses && !def->uses->next;
    case NT_PREDICATE_SCALAR: return nt_match_width(m, node) == 1;
    default: return all_users_fit(&walk, def, 0);
    }
}

bool nt_predicate_holds(nt_match *match, const nt_predicate *predicate, const nt_node *node,
                        nt_alu_src value) {
    return decide(match, predicate, node, value) != predicate->negated;
}
