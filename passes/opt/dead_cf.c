/* Removes control flow that decides nothing, in two walks of the tree.
 *
 * The first goes from the outside in. An if on a constant becomes the arm that is taken, and what
 * cannot be reached goes: code after a jump, after an if whose arms both jump, and after a loop
 * that no break leaves.
 *
 * The second goes from the inside out, and finds the ifs and loops that have no effect and yield no
 * value. As in Mesa, such a loop is assumed to end unless it reads what others may write. */
#include "ir/reshape.h"
#include "passes/opt/values.h"

typedef struct {
    bool evaluate;
} options;

/* ---- Constant conditions and unreachable code */

enum { FALLS = 1, BREAKS = 2, CONTINUES = 4 }; /* the ways in which a list is really left */

typedef struct {
    nt_pass_ctx *ctx;
    /* Dissolving an if turns its phis into values, and that may decide the next if. Waiting for
     * const-fold to show it would take a round of the whole pipeline for each link of such a chain.
     * So from the first dissolved if on, conditions are evaluated here. */
    bool evaluating;
    nt_map values; /* by id: the components, or `values` itself if they are not known */
} simplifier;

enum { DEEPEST_EVALUATION = 32 };

static const uint64_t *value_of(simplifier *s, const nt_instr *def, unsigned depth) {
    if (!nt_is_alu(def) || !s->evaluating || depth == DEEPEST_EVALUATION)
        return nt_is_const(def) ? nt_const_values(def) : NULL;
    void *known = nt_map_get(&s->values, def->id);
    if (!known) {
        const uint64_t *srcs[NT_MAX_SRCS];
        unsigned count = 0;
        while (count < def->num_srcs && (srcs[count] = value_of(s, nt_src(def, count), depth + 1)))
            count++;
        known = &s->values;
        if (count == def->num_srcs && nt_can_fold(def->block->fn->shader, def->op)) {
            known = nt_raw_array(s->ctx->scratch, uint64_t, def->num_components);
            nt_fold_alu(def->block->fn->shader, def, srcs, known);
        }
        *nt_map_slot(s->ctx->scratch, &s->values, def->id) = known;
    }
    return known == &s->values ? NULL : known;
}

static nt_cf_list *taken_arm(simplifier *s, nt_if *nif) {
    const nt_instr *condition = nt_if_condition(nif)->def;
    const uint64_t *value = value_of(s, condition, 0);
    if (value && *value)
        return &nif->then_list;
    return value || nt_is_undef(condition) ? &nif->else_list : NULL;
}

/* Leaves one empty block from `block` on, for a list must end in one. */
static void clear_from(nt_pass_ctx *ctx, nt_block *block) {
    nt_instr *end = nt_last_block(block->cf.list)->last;
    if (block->first != end && nt_should_rewrite(ctx, block->first, "unreachable"))
        nt_clear_from(block);
}

static unsigned simplify(simplifier *s, nt_cf_list *list);

static unsigned simplify_loop(simplifier *s, nt_loop *loop) {
    unsigned ways = simplify(s, &loop->body);
    if (loop->continue_list.first && ways & (FALLS | CONTINUES))
        ways |= simplify(s, &loop->continue_list);
    else if (loop->continue_list.first)
        clear_from(s->ctx, nt_first_block(&loop->continue_list));
    return ways & BREAKS ? FALLS : 0;
}

static unsigned simplify(simplifier *s, nt_cf_list *list) {
    nt_pass_ctx *ctx = s->ctx;
    unsigned ways = 0;
    nt_block *block = nt_first_block(list);
    while (block->cf.next && !nt_block_jumps(block)) {
        nt_cf *node = block->cf.next;
        if (node->kind == NT_CF_LOOP) {
            ways |= simplify_loop(s, nt_as_loop(node));
        } else {
            nt_cf_list *taken = taken_arm(s, nt_as_if(node));
            if (taken && nt_should_rewrite(ctx, block->last, "constant-condition")) {
                block = nt_dissolve(taken);
                s->evaluating = ((const options *)nt_pass_options(ctx))->evaluate;
                continue;
            }
            ways |= simplify(s, nt_first_list(node));
            ways |= simplify(s, nt_second_list(node));
        }
        block = nt_block_after(node);
        if (!(ways & FALLS)) {
            clear_from(ctx, block);
            return ways;
        }
        ways &= ~FALLS;
    }
    if (block->cf.next && nt_should_rewrite(ctx, block->last, "unreachable"))
        nt_cut_after(block);
    nt_op jump = block->last->op;
    return ways | (jump == NT_JUMP_fall       ? FALLS
                   : jump == NT_JUMP_break    ? BREAKS
                   : jump == NT_JUMP_continue ? CONTINUES
                                              : 0);
}

/* ---- Ifs and loops with no effect */

enum { HAS_EFFECT = 1, READS_SHARED = 2, HAS_BREAK = 4, HAS_CONTINUE = 8 };

typedef struct {
    unsigned traits;
    uint32_t last_use; /* the latest block that uses a value defined here */
} summary;

/* What the constructs around some code need to know about it. */
typedef enum { ASK_NOTHING, ASK_TRAITS, ASK_USES } question;

typedef struct {
    nt_arena *scratch;
    NT_VEC(nt_cf *) dead;
} finder;

/* A loop may be waiting for another invocation to write what this reads. */
static bool reads_shared(const nt_instr *instr) {
    if (nt_can_reorder(instr) || nt_info(instr)->flags & (NT_SUBGROUP | NT_QUADGROUP))
        return false;
    if (instr->op == NT_INTR_load_deref)
        return nt_as_deref(nt_src(instr, 0))->modes &
               ~(NT_MODE_function_temp | NT_MODE_shader_temp);
    return instr->op != NT_INTR_load_reg && instr->op != NT_INTR_load_reg_indirect &&
           instr->op != NT_INTR_load_scratch && instr->op != NT_INTR_load_param;
}

static void summarise_block(const nt_block *block, question asked, summary *sum) {
    switch (block->last->op) {
    case NT_JUMP_fall: break;
    case NT_JUMP_break: sum->traits |= HAS_BREAK; break;
    case NT_JUMP_continue: sum->traits |= HAS_CONTINUE; break;
    default: sum->traits |= HAS_EFFECT; return;
    }
    nt_foreach_instr(instr, block) {
        if (instr->kind == NT_KIND_INTRINSIC || instr->kind == NT_KIND_CALL) {
            if (!nt_can_eliminate(instr)) {
                sum->traits |= HAS_EFFECT;
                return;
            }
            if (reads_shared(instr))
                sum->traits |= READS_SHARED;
        }
        if (asked == ASK_USES) {
            nt_foreach_use(use, instr)
                sum->last_use = NT_MAX(sum->last_use, nt_use_site(use)->block->index);
        }
    }
}

static void summarise(finder *f, const nt_cf_list *list, question asked, summary *sum);

/* No value leaves an if that has no jump, except through a phi. One may leave a loop directly. */
static void summarise_construct(finder *f, nt_cf *node, question asked, summary *outer) {
    const nt_block *after = nt_block_after(node);
    bool is_loop = node->kind == NT_CF_LOOP;
    bool hopeful = !nt_is_phi(after->first) && !nt_block_jumps(nt_block_before(node));
    if (hopeful)
        asked = is_loop ? ASK_USES : NT_MAX(asked, ASK_TRAITS);
    uint32_t found_before = f->dead.count;
    summary sum = {0};
    summarise(f, nt_first_list(node), asked, &sum);
    summarise(f, nt_second_list(node), asked, &sum);
    bool dead = !(sum.traits & ~READS_SHARED);
    if (is_loop) {
        /* One that never ends has that for its effect. */
        if (!(sum.traits & HAS_BREAK) || sum.traits & READS_SHARED)
            sum.traits |= HAS_EFFECT;
        sum.traits &= HAS_EFFECT;
        dead = !sum.traits && sum.last_use < after->index;
    }
    if (hopeful && dead) {
        f->dead.count = found_before;
        nt_push(f->scratch, &f->dead, node);
        return;
    }
    outer->traits |= sum.traits;
    outer->last_use = NT_MAX(outer->last_use, sum.last_use);
}

static void summarise(finder *f, const nt_cf_list *list, question asked, summary *sum) {
    nt_foreach_cf(node, list) {
        if (sum->traits & HAS_EFFECT)
            asked = ASK_NOTHING;
        if (node->kind != NT_CF_BLOCK)
            summarise_construct(f, node, asked, sum);
        else if (asked != ASK_NOTHING)
            summarise_block(nt_as_block(node), asked, sum);
    }
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    simplify(&(simplifier){ctx}, &fn->body);
    /* The numbers are those of nt_cfg, without the cost of the graph. */
    uint32_t index = 0;
    nt_foreach_block(block, fn)
        block->index = index++;
    finder f = {ctx->scratch};
    summarise(&f, &fn->body, ASK_NOTHING, &(summary){0});
    nt_foreach_item(node, &f.dead) {
        const char *what = (*node)->kind == NT_CF_IF ? "dead-if" : "dead-loop";
        if (nt_should_rewrite(ctx, nt_block_before(*node)->last, what))
            nt_delete_cf(*node);
    }
    return NT_OK;
}

const nt_pass nt_pass_dead_cf = {
    .name = "dead-cf",
    .summary = "Remove constant branches, unreachable code, and ifs and loops with no effect",
    .alias = "nir_opt_dead_cf",
    .options =
        NT_OPTIONS(options, NT_FLAG(options, evaluate, "evaluate", false,
                                    "Also decide the ifs that removing another makes constant")),
    .needs_structure = true,
    .run_function = run,
};
