/* Takes a function out of SSA, after Boissinot, Darte, Rastello, de Dinechin and Guillon,
 * "Revisiting Out-of-SSA Translation for Correctness, Code Quality, and Efficiency" (CGO 2009).
 *
 * Each phi is isolated by copies, so that it and its operands can always share a register:
 *     x = phi b1: a, b2: b        b1: a' = a     b2: b' = b     x' = phi a', b'; x = x'
 * A copy disappears when the classes of its two ends can be merged. The copies exist only in this
 * pass's tables; the IR is edited once, when every class is settled. */
#include "ir/analysis/divergence.h"
#include "passes/ssa/congruence.h"
#include "passes/ssa/parallel_copy.h"

typedef struct {
    bool phi_webs_only, consider_divergence;
} options;

/* One copy of the isolation: into a phi's class at the end of a predecessor, or out of it. */
typedef struct isolating_copy {
    struct isolating_copy *next;
    nt_instr *value; /* the operand, or the phi */
    nt_member *web;  /* in the phi's class */
} isolating_copy;

typedef struct block_copies {
    isolating_copy *at_entry, *at_exit;
} block_copies;

typedef struct converter {
    nt_pass_ctx *ctx;
    const options *opts;
    nt_function *fn;
    const nt_dom *dom;
    nt_classes classes;
    block_copies *copies; /* by block index */
    /* By id. A value has a member once a copy might coalesce it, and a register at the end. */
    nt_member **members;
    nt_instr **regs;
    nt_builder decls;
    nt_parallel_copy parallel;
} converter;

/* Backends want constants as immediates, and derefs as chains that they can read. */
static bool stays_ssa(const nt_instr *value) {
    return nt_is_const(value) || nt_is_undef(value) || nt_is_deref(value) ||
           value->op == NT_INTR_decl_reg;
}

static bool needs_own_reg(const options *opts, const nt_instr *instr) {
    return nt_is_phi(instr) ||
           (!opts->phi_webs_only && nt_has_def(instr) && !stays_ssa(instr) &&
            instr->op != NT_INTR_load_reg && instr->op != NT_INTR_load_reg_indirect);
}

static bool has_work(const options *opts, const nt_function *fn) {
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (needs_own_reg(opts, instr))
                return true;
            if (opts->phi_webs_only)
                break;
        }
    }
    return false;
}

/* ---- Divergence */

static bool is_divergent(const converter *c, const nt_instr *value) {
    return c->opts->consider_divergence && (value->flags & NT_DIVERGENT);
}

static bool may_get_reg(const options *opts, const nt_instr *value) {
    nt_foreach_use(use, value) {
        if (nt_is_phi(use->user) && !stays_ssa(value))
            return true;
    }
    return needs_own_reg(opts, value);
}

/* Lanes leave a divergent loop on different trips, so a value that is convergent inside it need not
 * be so afterwards. It leaves through a phi, which gets a divergent register of its own. */
static void mark_divergence(converter *c) {
    nt_mark_divergence(c->ctx->scratch, c->fn);
    const nt_loop_nest *nest = nt_loops(c->fn);
    uint64_t epoch = c->fn->epoch;
    /* By the index of a loop's header, the innermost divergent loop at or around it. */
    const nt_loop_info **divergent =
        nt_raw_array(c->ctx->scratch, const nt_loop_info *, nt_cfg(c->fn)->num_blocks);
    nt_foreach_block(block, c->fn) {
        const nt_loop_info *loop = nest->innermost[block->index];
        if (loop && loop->first == block->index)
            divergent[loop->first] = loop->loop->divergent ? loop
                                     : loop->parent        ? divergent[loop->parent->first]
                                                           : NULL;
        loop = loop ? divergent[loop->first] : NULL;
        if (!loop)
            continue;
        nt_foreach_instr(value, block) {
            if (!is_divergent(c, value) && may_get_reg(c->opts, value))
                nt_close_value(value, loop);
        }
    }
    if (c->fn->epoch != epoch)
        nt_mark_divergence(c->ctx->scratch, c->fn);
}

/* ---- Isolating and coalescing */

static void add_copy(converter *c, isolating_copy **list, nt_instr *value, nt_member *web) {
    isolating_copy *copy = nt_raw_array(c->ctx->scratch, isolating_copy, 1);
    *copy = (isolating_copy){*list, value, web};
    *list = copy;
}

static void isolate_phi(converter *c, nt_instr *phi) {
    nt_member *web = nt_class_of_copy(&c->classes, phi, NT_AT_ENTRY);
    web->divergent = is_divergent(c, phi);
    add_copy(c, &c->copies[phi->block->index].at_entry, phi, web);
    /* Nothing is copied out of a phi that nobody reads. */
    if (!phi->uses)
        c->members[phi->id] = web;
    nt_foreach_operand(use, phi) {
        if (nt_is_undef(use->def) || !nt_is_reachable(c->dom, use->edge->block))
            continue;
        nt_member *incoming = nt_class_of_copy(&c->classes, use->edge, NT_AT_WRITE);
        nt_merge_classes(incoming, web);
        add_copy(c, &c->copies[use->edge->block->index].at_exit, use->def, web);
    }
}

/* Backwards, so that each list ends up in the order of the phis. */
static void isolate_phis(converter *c) {
    for (uint32_t i = c->classes.live->frontiers.num_reachable; i-- > 0;) {
        const nt_block *block = c->classes.live->frontiers.preorder[i];
        for (nt_instr *phi = nt_after_phis(block)->prev; phi; phi = phi->prev)
            isolate_phi(c, phi);
    }
}

static void coalesce(converter *c, const isolating_copy *copy) {
    nt_instr *value = copy->value;
    if (stays_ssa(value))
        return;
    nt_member **member = &c->members[value->id];
    if (!*member) {
        *member = nt_class_of_value(&c->classes, value);
        (*member)->divergent = is_divergent(c, value);
    }
    if ((*member)->leader == copy->web->leader)
        return;
    if ((*member)->leader->divergent != copy->web->leader->divergent)
        nt_missed(c->ctx, value, "not coalesced: convergent, but the phi is divergent");
    else if (nt_classes_interfere(&c->classes, *member, copy->web))
        nt_missed(c->ctx, value, "not coalesced: live together with a value of the phi's web");
    else if (nt_should_rewrite(c->ctx, value, "coalesced"))
        nt_merge_classes(*member, copy->web);
}

static void coalesce_list(converter *c, const isolating_copy *list) {
    for (; list; list = list->next)
        coalesce(c, list);
}

/* Last block first: a copy on the edge that closes a loop runs on every trip, and so has the first
 * choice. */
static void coalesce_copies(converter *c) {
    uint32_t num_blocks = nt_cfg(c->fn)->num_blocks;
    for (uint32_t i = num_blocks; i--;)
        coalesce_list(c, c->copies[i].at_entry);
    for (uint32_t i = num_blocks; i--;)
        coalesce_list(c, c->copies[i].at_exit);
}

/* ---- Rewriting */

static nt_instr *declare(converter *c, const nt_instr *value, bool divergent) {
    c->decls.offset = value->offset;
    return nt_declare_reg(&c->decls, value->bit_size, value->num_components, divergent);
}

static nt_instr *class_reg(converter *c, const nt_member *member, const nt_instr *value) {
    nt_member *leader = member->leader;
    if (!leader->reg)
        leader->reg = declare(c, value, leader->divergent);
    return leader->reg;
}

/* A value that is no phi and coalesced with nothing is stored straight from SSA by its edges. */
static void assign_regs(converter *c, const nt_block *block) {
    for (isolating_copy *copy = c->copies[block->index].at_entry; copy; copy = copy->next)
        class_reg(c, copy->web, copy->value);
    nt_foreach_instr(instr, block) {
        const nt_member *member = c->members[instr->id];
        if (member && (member->leader->size > 1 || member->leader->reg))
            c->regs[instr->id] = class_reg(c, member, instr);
        else if (needs_own_reg(c->opts, instr))
            c->regs[instr->id] = declare(c, instr, is_divergent(c, instr));
    }
}

static void emit_copies(converter *c, const isolating_copy *list, nt_instr *before, bool at_entry) {
    for (const isolating_copy *copy = list; copy; copy = copy->next) {
        nt_instr *web = copy->web->leader->reg, *own = c->regs[copy->value->id];
        if (web == own)
            continue;
        nt_push(c->ctx->scratch, &c->parallel.copies,
                at_entry ? (nt_copy){own, web, true}
                         : (nt_copy){web, own ? own : copy->value, own != NULL});
    }
    if (c->parallel.copies.count) {
        nt_builder b = nt_builder_before(before);
        nt_emit_parallel_copy(&c->parallel, &b, &c->decls);
    }
}

static void load_operands(const converter *c, nt_instr *instr) {
    nt_foreach_operand(use, instr) {
        if (use->def->id < c->parallel.first_id && c->regs[use->def->id])
            nt_read_operand_from(use, c->regs[use->def->id]);
    }
}

/* `first` is the block's first instruction from before the pass, phis apart. */
static void rewrite_block(converter *c, nt_block *block, nt_instr *first) {
    emit_copies(c, c->copies[block->index].at_entry, first, true);
    for (nt_instr *instr = first, *next; (next = instr->next); instr = next) {
        load_operands(c, instr);
        if (c->regs[instr->id]) {
            nt_builder b = nt_builder_after(instr);
            nt_build_store_reg(&b, instr, c->regs[instr->id]);
        }
    }
    emit_copies(c, c->copies[block->index].at_exit, block->last, false);
    load_operands(c, block->last);
    nt_foreach_phi(phi, block)
        nt_remove(phi);
}

static void rewrite(converter *c) {
    uint32_t first_id = c->fn->num_ids;
    c->regs = nt_new_array(c->ctx->scratch, nt_instr *, first_id);
    c->decls = nt_builder_for_decls(c->fn);
    nt_instr *start = c->decls.before;
    nt_foreach_block(block, c->fn)
        assign_regs(c, block);
    /* Temporaries are declared later, and must stay ahead of what is put before `start`. */
    c->decls.before = nt_after_phis(start->block);
    c->parallel = nt_parallel_copy_new(c->ctx->scratch, c->fn, first_id);
    nt_foreach_block(block, c->fn)
        rewrite_block(c, block, block == start->block ? start : nt_after_phis(block));
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    converter c = {.ctx = ctx, .opts = nt_pass_options(ctx), .fn = fn};
    if (!has_work(c.opts, fn))
        return NT_OK;
    if (c.opts->consider_divergence)
        mark_divergence(&c);
    else
        fn->divergence_info = NT_DIVERGENCE_NONE;
    c.classes = nt_classes_new(ctx->scratch, fn);
    c.dom = c.classes.live->dom;
    c.copies = nt_new_array(ctx->scratch, block_copies, nt_cfg(fn)->num_blocks);
    c.members = nt_new_array(ctx->scratch, nt_member *, fn->num_ids);
    isolate_phis(&c);
    coalesce_copies(&c);
    rewrite(&c);
    return NT_OK;
}

const nt_pass nt_pass_from_ssa = {
    .name = "from-ssa",
    .summary = "Replace phis by registers, with few copies",
    .alias = "nir_convert_from_ssa",
    .options = NT_OPTIONS(options,
                          NT_FLAG(options, phi_webs_only, "phi-webs-only", true,
                                  "Give registers only to the values that are tied to phis"),
                          NT_FLAG(options, consider_divergence, "consider-divergence", false,
                                  "Keep convergent and divergent values in separate registers")),
    .needs_structure = true,
    .keeps_marks = true,
    .run_function = run,
};
