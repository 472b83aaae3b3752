/* Splits vector ALU instructions, phis and constants into one for each component:
 *     32x2 %3 = fadd %1, %2        becomes       32   %4 = fadd %1.x, %2.x
 *                                                32   %5 = fadd %1.y, %2.y
 *                                                32x2 %6 = vec2 %4, %5
 * The vecN keeps the users valid; copy-prop then lets scalar users read past it. Dot products and
 * the other reductions become chains. Packing opcodes and loads keep their vectors. */
#include "passes/pass.h"

typedef struct {
    bool alu, phis, consts;
} options;

static nt_alu_src scalar(nt_instr *def) {
    return (nt_alu_src){def, 0};
}

static nt_alu_src channel(const nt_instr *alu, unsigned src, unsigned i) {
    return (nt_alu_src){nt_src(alu, src), nt_swizzle_at(alu->srcs[src].swizzle, i)};
}

static void replace_by_parts(nt_builder *b, nt_instr *instr, const nt_alu_src *parts) {
    nt_replace(instr, nt_build_vec(b, parts, instr->num_components));
}

static void split_alu(nt_instr *alu) {
    nt_builder b = nt_builder_before(alu);
    nt_alu_src parts[NT_MAX_COMPONENTS];
    for (unsigned c = 0; c < alu->num_components; c++) {
        if (alu->op == NT_ALU_mov) {
            parts[c] = channel(alu, 0, c);
            continue;
        }
        nt_instr *part = nt_instr_copy(b.fn, alu);
        part->num_components = 1;
        for (unsigned i = 0; i < alu->num_srcs; i++) {
            nt_set_src(part, i, nt_src(alu, i));
            part->srcs[i].swizzle = channel(alu, i, c).swizzle;
        }
        parts[c] = scalar(nt_build(&b, part));
    }
    replace_by_parts(&b, alu, parts);
}

static void split_const(nt_instr *instr) {
    nt_builder b = nt_builder_before(instr);
    nt_alu_src parts[NT_MAX_COMPONENTS];
    for (unsigned c = 0; c < instr->num_components; c++)
        parts[c] = scalar(nt_build_const(&b, &nt_const_values(instr)[c], instr->bit_size, 1));
    replace_by_parts(&b, instr, parts);
}

/* Returns the vecN, which goes before `after_phis`. It is made first, for in a loop of one block
 * the back edge reads it. */
static nt_instr *split_phi(nt_instr *phi, nt_instr *after_phis) {
    nt_builder b = nt_builder_before(phi);
    nt_alu_src parts[NT_MAX_COMPONENTS];
    for (unsigned c = 0; c < phi->num_components; c++) {
        parts[c] = scalar(nt_build(&b, nt_instr_copy(b.fn, phi)));
        parts[c].def->num_components = 1;
    }
    b.before = after_phis;
    nt_instr *vec = nt_build_vec(&b, parts, phi->num_components);
    for (unsigned i = 0; i < phi->num_srcs; i++) {
        b = nt_builder_before(phi->srcs[i].edge);
        for (unsigned c = 0; c < phi->num_components; c++)
            nt_set_src(parts[c].def, i, nt_build_swizzle(&b, (nt_alu_src){nt_src(phi, i), c}, 1));
    }
    nt_replace(phi, vec);
    return vec;
}

/* ---- Reductions */

typedef struct {
    nt_op step; /* on a channel of each operand; mov takes that of the only operand as it is */
    nt_op join;
    bool last_first; /* the order in which the opcode adds, which decides its rounding */
} reduction;

#define EACH_WIDTH(name)                                                                           \
    case NT_ALU_##name##2:                                                                         \
    case NT_ALU_##name##3:                                                                         \
    case NT_ALU_##name##4:                                                                         \
    case NT_ALU_##name##5:                                                                         \
    case NT_ALU_##name##8:                                                                         \
    case NT_ALU_##name##16

static bool find_reduction(nt_op op, reduction *r) {
    /* clang-format off */
    switch (op) {
    EACH_WIDTH(fdot): *r = (reduction){NT_ALU_fmul, NT_ALU_fadd, true}; break;
    EACH_WIDTH(ball_iequal): *r = (reduction){NT_ALU_ieq, NT_ALU_iand}; break;
    EACH_WIDTH(ball_fequal): *r = (reduction){NT_ALU_feq, NT_ALU_iand}; break;
    EACH_WIDTH(bany_inequal): *r = (reduction){NT_ALU_ine, NT_ALU_ior}; break;
    EACH_WIDTH(bany_fnequal): *r = (reduction){NT_ALU_fneu, NT_ALU_ior}; break;
    EACH_WIDTH(b32all_iequal): *r = (reduction){NT_ALU_ieq32, NT_ALU_iand}; break;
    EACH_WIDTH(b32all_fequal): *r = (reduction){NT_ALU_feq32, NT_ALU_iand}; break;
    EACH_WIDTH(b32any_inequal): *r = (reduction){NT_ALU_ine32, NT_ALU_ior}; break;
    EACH_WIDTH(b32any_fnequal): *r = (reduction){NT_ALU_fneu32, NT_ALU_ior}; break;
    case NT_ALU_fdph: *r = (reduction){NT_ALU_fmul, NT_ALU_fadd}; break;
    case NT_ALU_fsum2: case NT_ALU_fsum3: case NT_ALU_fsum4:
        *r = (reduction){NT_ALU_mov, NT_ALU_fadd}; break;
    default: return false;
    }
    /* clang-format on */
    return true;
}

/* A whole sum rounds its steps in binary32 at 16 bits, and pays no heed to float controls there. */
static bool steps_round_alike(const nt_shader *shader, const nt_instr *alu, const reduction *r) {
    unsigned size = alu->bit_size;
    return r->join != NT_ALU_fadd || !(alu->flags & NT_EXACT) ||
           (size != 16 && !nt_flushes_denorms(shader, size) && !nt_rounds_to_zero(shader, size));
}

static nt_alu_src build_pair(nt_builder *b, nt_op op, nt_alu_src x, nt_alu_src y) {
    return scalar(nt_build_alu(b, op, (nt_alu_src[]){x, y}, 1));
}

static void split_reduction(nt_instr *alu, const reduction *r) {
    nt_builder b = nt_builder_before(alu);
    b.fp_flags = alu->flags & NT_FP_FLAGS;
    nt_alu_src total = {0};
    for (unsigned i = 0, count = nt_alu_channels(alu, 0); i < count; i++) {
        unsigned c = r->last_first ? count - 1 - i : i;
        nt_alu_src term = channel(alu, 0, c);
        if (r->step != NT_ALU_mov)
            term = build_pair(&b, r->step, term, channel(alu, 1, c));
        total = i ? build_pair(&b, r->join, total, term) : term;
    }
    if (alu->op == NT_ALU_fdph)
        total = build_pair(&b, NT_ALU_fadd, total, channel(alu, 1, 3));
    nt_replace(alu, total.def);
}

/* ---- The pass */

static bool is_per_component(const nt_instr *alu) {
    const nt_op_info *info = nt_info(alu);
    for (unsigned i = 0; i < alu->num_srcs; i++) {
        if (info->src_components[i])
            return false;
    }
    return !info->dest_components;
}

static void visit_alu(nt_pass_ctx *ctx, nt_instr *alu) {
    reduction r;
    if (alu->num_components > 1) {
        if (is_per_component(alu) && nt_should_rewrite(ctx, alu, "alu"))
            split_alu(alu);
    } else if (find_reduction(alu->op, &r)) {
        if (!steps_round_alike(alu->block->fn->shader, alu, &r))
            nt_missed(ctx, alu, "not split: it is exact, and its steps would round differently");
        else if (nt_should_rewrite(ctx, alu, "reduction"))
            split_reduction(alu, &r);
    }
}

static void visit_phis(nt_pass_ctx *ctx, const nt_block *block) {
    nt_instr *after_phis = nt_after_phis(block);
    for (nt_instr *phi = after_phis->prev, *prev; phi; phi = prev) {
        prev = phi->prev;
        if (phi->num_components > 1 && nt_should_rewrite(ctx, phi, "phi"))
            after_phis = split_phi(phi, after_phis);
    }
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    const options *opts = nt_pass_options(ctx);
    nt_foreach_block(block, fn) {
        if (opts->phis)
            visit_phis(ctx, block);
        nt_foreach_instr(instr, block) {
            if (nt_is_alu(instr) && opts->alu)
                visit_alu(ctx, instr);
            else if (nt_is_const(instr) && opts->consts && instr->num_components > 1 &&
                     nt_should_rewrite(ctx, instr, "const"))
                split_const(instr);
        }
    }
    return NT_OK;
}

const nt_pass nt_pass_scalarize = {
    .name = "scalarize",
    .summary = "Split vector ALU instructions, phis and constants into scalar ones",
    .alias = "nir_lower_alu_to_scalar",
    .options = NT_OPTIONS(options, NT_FLAG(options, alu, "alu", true, "Split ALU instructions"),
                          NT_FLAG(options, phis, "phis", true, "Split phis"),
                          NT_FLAG(options, consts, "consts", true, "Split constants")),
    .run_function = run,
};
