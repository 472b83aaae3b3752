/* See jumps.h. Each jump sets a flag and falls through. Then, from the back of each list, the code
 * after an if that may have jumped moves into its other arm, or if both arms may go on, under a
 * test of the flag. A flag that is never tested is taken out again. */
#include "passes/opt/jumps.h"

#include "ir/reshape.h"

/* How control may reach the end of a list, once its jumps fall through. */
enum { NORMALLY = 1, BY_JUMP = 2 };

/* An if or a loop that may have jumped. */
typedef struct {
    nt_cf *node;
    nt_cf_list *quiet_arm; /* the arm that alone goes on normally, and never jumps; or NULL */
} jumper;

typedef struct {
    nt_arena *scratch;
    nt_op jump;
    nt_cf_list *root;
    nt_instr *flag;
    bool flag_tested;
    NT_VEC(jumper) jumpers;
} lowering;

unsigned nt_count_jumps(const nt_cf_list *list, nt_op jump) {
    unsigned count = 0;
    nt_foreach_cf(node, list) {
        if (node->kind == NT_CF_BLOCK)
            count += nt_as_block(node)->last->op == jump;
        else if (node->kind == NT_CF_IF || jump == NT_JUMP_return)
            count += nt_count_jumps(nt_first_list(node), jump) +
                     nt_count_jumps(nt_second_list(node), jump);
    }
    return count;
}

bool nt_has_room_to_lower(const nt_cf_list *list, unsigned jumps) {
    return nt_nesting_around(list->first) + nt_nesting_in(list) + jumps <= NT_MAX_NESTING;
}

/* ---- The flag */

static void set_flag(const lowering *l, nt_instr *before, bool value) {
    nt_builder b = nt_builder_before(before);
    nt_build_store_reg(&b, nt_build_int(&b, value, 1), l->flag);
}

static nt_if *test_flag_after(lowering *l, const nt_cf *node) {
    nt_builder b = nt_builder_before(nt_after_phis(nt_block_after(node)));
    l->flag_tested = true;
    return nt_insert_if(b.before, nt_build_load_reg(&b, l->flag));
}

static void remove_flag(nt_instr *flag) {
    nt_foreach_use(use, flag) {
        nt_instr *value = nt_src(use->user, 0);
        nt_remove(use->user);
        nt_remove(value);
    }
    nt_remove(flag);
}

/* ---- Returns from inside loops, which break out of one loop after another */

static bool returns_to_breaks(lowering *l, nt_cf_list *list);

static bool construct_returns(lowering *l, const nt_cf *node) {
    bool first = returns_to_breaks(l, nt_first_list(node));
    return returns_to_breaks(l, nt_second_list(node)) || first;
}

static bool returns_to_breaks(lowering *l, nt_cf_list *list) {
    bool found = false;
    nt_foreach_cf(node, list) {
        if (node->kind != NT_CF_BLOCK && construct_returns(l, node)) {
            found = true;
            if (node->kind == NT_CF_LOOP)
                nt_set_jump(nt_first_block(&test_flag_after(l, node)->then_list), NT_JUMP_break);
        } else if (node->kind == NT_CF_BLOCK && nt_as_block(node)->last->op == NT_JUMP_return) {
            found = true;
            set_flag(l, nt_as_block(node)->last, true);
            nt_set_jump(nt_as_block(node), NT_JUMP_break);
        }
    }
    return found;
}

/* ---- Skipping the rest of a list */

/* `to` falls into a block that has no phis. */
static void move_jump(nt_block *from, nt_block *to) {
    nt_block *targets[2];
    nt_block_successors(from, targets);
    nt_foreach_phi(phi, targets[0])
        nt_phi_operand(phi, from->last)->edge = to->last;
    to->last->op = from->last->op;
    nt_set_jump(from, NT_JUMP_fall);
}

static void skip_rest(lowering *l, jumper j) {
    nt_instr *first = nt_after_phis(nt_block_after(j.node));
    nt_instr *end = nt_last_block(j.node->list)->last;
    if (first == end && end->op == NT_JUMP_fall)
        return;
    nt_cf_list *arm = j.quiet_arm;
    if (arm)
        nt_resolve_phis(first->block, nt_last_block(arm)->last);
    else
        arm = &test_flag_after(l, j.node)->else_list;
    if (first != end)
        nt_insert_code(nt_last_block(arm)->last, nt_extract(first, end));
    if (end->op != NT_JUMP_fall)
        move_jump(end->block, nt_last_block(arm));
}

static unsigned lower_list(lowering *l, nt_cf_list *list);

static unsigned lower_construct(lowering *l, nt_cf *node) {
    jumper j = {node};
    unsigned ways = NORMALLY;
    if (node->kind == NT_CF_IF) {
        unsigned first = lower_list(l, nt_first_list(node));
        unsigned second = lower_list(l, nt_second_list(node));
        if (first == NORMALLY && second == BY_JUMP)
            j.quiet_arm = nt_first_list(node);
        else if (first == BY_JUMP && second == NORMALLY)
            j.quiet_arm = nt_second_list(node);
        ways = first | second;
    } else if (l->jump == NT_JUMP_return && construct_returns(l, node)) {
        ways |= BY_JUMP;
    }
    if (ways == (NORMALLY | BY_JUMP))
        nt_push(l->scratch, &l->jumpers, j);
    return ways;
}

static unsigned lower_last_block(lowering *l, nt_block *block) {
    if (block->cf.next)
        nt_cut_after(block);
    if (block->last->op != l->jump)
        return nt_block_jumps(block) ? 0 : NORMALLY;
    if (block->cf.list != l->root)
        set_flag(l, block->last, true);
    nt_set_jump(block, NT_JUMP_fall);
    return BY_JUMP;
}

/* Lowers the nodes of the list in turn, and returns how the last that can be reached is left. */
static unsigned lower_nodes(lowering *l, nt_cf_list *list) {
    nt_block *block = nt_first_block(list);
    while (block->cf.next && !nt_block_jumps(block)) {
        nt_cf *node = block->cf.next;
        unsigned ways = lower_construct(l, node);
        block = nt_block_after(node);
        if (!(ways & NORMALLY)) {
            nt_clear_from(block);
            nt_set_jump(nt_last_block(list), NT_JUMP_fall);
            return ways;
        }
    }
    return lower_last_block(l, block);
}

static unsigned lower_list(lowering *l, nt_cf_list *list) {
    uint32_t outer = l->jumpers.count;
    unsigned ways = lower_nodes(l, list);
    while (l->jumpers.count > outer) {
        ways |= BY_JUMP;
        skip_rest(l, nt_pop(&l->jumpers));
    }
    return ways;
}

void nt_lower_jumps(nt_arena *scratch, nt_cf_list *list, nt_op jump, nt_instr_list *regs) {
    nt_instr *start = nt_after_phis(nt_first_block(list));
    nt_builder b = nt_builder_before(nt_first_block(&start->block->fn->body)->first);
    lowering l = {scratch, jump, list, nt_build_decl_reg(&b, 1, 1, 0, false)};
    set_flag(&l, start, false);
    lower_list(&l, list);
    if (l.flag_tested)
        nt_push(scratch, regs, l.flag);
    else
        remove_flag(l.flag);
}

void nt_restore_ssa(nt_arena *scratch, nt_function *fn, const nt_instr_list *regs) {
    nt_repair_ssa(scratch, fn);
    nt_regs_to_ssa(scratch, fn, regs);
}
