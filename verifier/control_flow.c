/* Where each kind of jump may stand, what a condition may be, and the shape of the graph. */
#include "verifier/internal.h"

typedef struct context {
    const nt_loop *loop; /* the innermost */
    bool in_continue;    /* in that loop's continue construct */
} context;

static bool is_goto(const nt_instr *jump) {
    return jump->op == NT_JUMP_goto || jump->op == NT_JUMP_goto_if;
}

/* `offset` is that of the `if` or the `goto`. */
static void check_condition(nt_verifier *v, const nt_instr *jump, uint32_t offset) {
    const nt_instr *value = nt_src(jump, 0);
    if (value->num_components != 1)
        nt_reject_at(v, offset, "condition-width", "a condition is a scalar, but %s is %s",
                     nt_name(value).text, nt_sizes_of(value).text);
    else if (nt_is_deref(value) && jump->op != NT_JUMP_goto_if)
        nt_reject_at(v, offset, "condition-deref", "the deref %s cannot be a condition",
                     nt_name(value).text);
    else
        return;
    nt_point_at_def(v, value);
}

static void check_terminator(nt_verifier *v, const nt_block *block) {
    const nt_instr *jump = block->last;
    bool before_if = block->cf.next && block->cf.next->kind == NT_CF_IF;
    bool branches = before_if || jump->op == NT_JUMP_goto_if;
    if (jump->num_srcs != branches)
        nt_reject(v, jump, "ir-condition", "the terminator of a block %s",
                  branches ? "that branches has no condition" : "has a stray operand");
    else if (branches)
        check_condition(v, jump, before_if ? block->cf.next->offset : jump->offset);
}

/* ---- Structured functions */

static void check_structured_jump(nt_verifier *v, const nt_instr *jump, context in) {
    const char *name = nt_info(jump)->name;
    if (is_goto(jump)) {
        nt_reject(v, jump, "goto-mixed", "`goto` cannot be mixed with ifs and loops");
    } else if (!in.loop && (jump->op == NT_JUMP_break || jump->op == NT_JUMP_continue)) {
        nt_reject(v, jump, "jump-outside-loop", "`%s` is not inside a loop", name);
    } else if (in.in_continue && jump->op != NT_JUMP_break) {
        nt_reject(v, jump, "jump-in-continue", "`%s` cannot stand in a continue construct", name);
    } else if (jump->op == NT_JUMP_continue && !in.loop->continue_list.first &&
               nt_enforces(v, NT_FEATURE_continue_constructs)) {
        nt_reject(v, jump, "continue-without-construct",
                  "since Mesa 26.1, `continue` needs a loop with a `continue { }` construct");
        nt_point_at(v, in.loop->cf.offset, "the loop starts here");
    }
}

/* Each `continue` that could give a loop's first block a third predecessor is rejected, so Mesa's
 * limit of two needs no check of its own. */
static void check_structured(nt_verifier *v, const nt_cf_list *list, context in) {
    nt_foreach_cf(node, list) {
        if (node->kind == NT_CF_BLOCK) {
            check_terminator(v, nt_as_block(node));
            if (nt_block_jumps(nt_as_block(node)))
                check_structured_jump(v, nt_as_block(node)->last, in);
        } else if (node->kind == NT_CF_IF) {
            check_structured(v, &nt_as_if(node)->then_list, in);
            check_structured(v, &nt_as_if(node)->else_list, in);
        } else {
            const nt_loop *loop = nt_as_loop(node);
            check_structured(v, &loop->body, (context){loop, false});
            check_structured(v, &loop->continue_list, (context){loop, true});
        }
    }
}

/* ---- Functions with gotos */

static bool check_target(nt_verifier *v, const nt_instr *jump, const nt_block *target) {
    if (target == v->fn->end)
        return true;
    if (!target || target->fn != v->fn || !target->last || target->last->block != target ||
        !v->position[target->last->id])
        return nt_reject(v, jump, "ir-target", "the target is not a block of this function");
    if (!target->cf.prev)
        return nt_reject(v, jump, "entry-predecessor", "nothing may jump to the first block");
    return true;
}

static void check_unstructured_jump(nt_verifier *v, const nt_block *block) {
    const nt_instr *jump = block->last;
    if (jump->op == NT_JUMP_fall)
        nt_reject(v, jump, "goto-missing", "in a function with gotos, every block ends in a jump");
    else if (jump->op == NT_JUMP_break || jump->op == NT_JUMP_continue)
        nt_reject(v, jump, "goto-mixed", "`%s` cannot be mixed with gotos", nt_info(jump)->name);
    else if (is_goto(jump) && check_target(v, jump, block->targets[0]) &&
             jump->op == NT_JUMP_goto_if && check_target(v, jump, block->targets[1]) &&
             block->targets[0] == block->targets[1])
        nt_reject(v, jump, "goto-same-targets", "the two targets of a `goto` must differ");
}

static void check_unstructured(nt_verifier *v) {
    nt_foreach_cf(node, &v->fn->body) {
        if (node->kind != NT_CF_BLOCK) {
            nt_reject_at(v, node->offset, "goto-mixed", "`%s` cannot be mixed with gotos",
                         node->kind == NT_CF_IF ? "if" : "loop");
            return;
        }
    }
    nt_foreach_block(block, v->fn) {
        check_terminator(v, block);
        check_unstructured_jump(v, block);
    }
}

/* Mesa asks for reverse postorder, yet its SPIR-V reader lists blocks in the order in which it
 * finds them. What both orders share is checked: a block that can be reached has a predecessor
 * above. */
static void check_block_order(nt_verifier *v) {
    const nt_graph *graph = nt_cfg(v->fn);
    const nt_dom *dom = nt_dominance(v->fn);
    nt_foreach_block(block, v->fn) {
        const nt_cfg_node *node = &graph->nodes[block->index];
        if (node->num_preds && node->preds[0]->index >= block->index &&
            nt_is_reachable(dom, block)) {
            nt_reject_at(v, block->cf.offset, "goto-order",
                         "blocks must be in reverse postorder, but nothing above leads here");
            nt_point_at(v, node->preds[node->num_preds - 1]->cf.offset, "this block leads to it");
            return;
        }
    }
}

bool nt_check_control_flow(nt_verifier *v) {
    unsigned faults = v->faults;
    if (v->fn->unstructured)
        check_unstructured(v);
    else
        check_structured(v, &v->fn->body, (context){0});
    if (v->faults != faults)
        return false;
    if (v->fn->unstructured && nt_enforces(v, NT_FEATURE_ordered_gotos))
        check_block_order(v);
    return true;
}
