/* The invariants of the data structure, which no text can break but a pass can:
 *   - lists of control flow and of instructions are doubly linked and name their owners;
 *   - blocks alternate with ifs and loops, and each ends in its only jump;
 *   - every operand has a value of this function, and the use lists hold exactly the operands.
 * Each back link is checked before the walk goes on, so it ends on a cycle too. It stops at the
 * first fault, after which nothing can be trusted. */
#include "verifier/internal.h"

typedef struct walk {
    nt_verifier *v;
    uint32_t instrs;
    uint64_t operands, listed_uses;
} walk;

static bool claims_function(const nt_instr *instr, const nt_function *fn) {
    return instr->block && instr->block->fn == fn && instr->id < fn->num_ids;
}

static bool reject_lost_operand(nt_verifier *v, const nt_use *use) {
    nt_reject(v, use->user, "ir-operand", "%s is used, but is no longer in this function",
              nt_name(use->def).text);
    return nt_point_at_def(v, use->def);
}

static bool reject_lost_user(nt_verifier *v, const nt_use *use) {
    return nt_reject(v, use->def, "ir-uses", "%s is still used by a `%s` outside the function",
                     nt_name(use->def).text, nt_info(use->user)->name);
}

static bool check_operands(walk *w, const nt_instr *instr) {
    w->operands += instr->num_srcs;
    nt_foreach_operand(use, instr) {
        if (!use->def)
            return nt_reject(w->v, instr, "ir-operand", "operand %td has no value",
                             use - instr->srcs);
        if (use->user != instr || !use->link || *use->link != use)
            return nt_reject(w->v, instr, "ir-uses", "operand %td is not among the uses of %s",
                             use - instr->srcs, nt_name(use->def).text);
        if (!claims_function(use->def, w->v->fn))
            return reject_lost_operand(w->v, use);
        if (!nt_has_def(use->def))
            return nt_reject(w->v, instr, "ir-operand",
                             "operand %td is a `%s`, which has no result", use - instr->srcs,
                             nt_info(use->def)->name);
    }
    return true;
}

static bool check_uses(walk *w, const nt_instr *instr) {
    for (nt_use *const *link = &instr->uses; *link; link = &(*link)->next) {
        const nt_use *use = *link;
        w->listed_uses++;
        if (use->link != link || use->def != instr)
            return nt_reject(w->v, instr, "ir-uses", "the list of the uses of %s is broken",
                             nt_name(instr).text);
        if (!claims_function(use->user, w->v->fn))
            return reject_lost_user(w->v, use);
    }
    return true;
}

static bool check_block(walk *w, const nt_block *block) {
    nt_verifier *v = w->v;
    if (block->fn != v->fn || !block->first || !block->last)
        return nt_reject_at(v, block->cf.offset, "ir-links", "a block of `%s` is not set up",
                            v->fn->name);
    const nt_instr *previous = NULL;
    for (const nt_instr *instr = block->first; instr; previous = instr, instr = instr->next) {
        if (instr->prev != previous || instr->block != block || instr->id >= v->fn->num_ids ||
            v->position[instr->id])
            return nt_reject(v, instr, "ir-links", "the instruction is not linked into its block");
        v->position[instr->id] = ++w->instrs;
        if (instr->kind == NT_KIND_JUMP && instr->next)
            return nt_reject(v, instr->next, "code-after-jump", "a jump must end its block");
        if (!check_operands(w, instr) || !check_uses(w, instr))
            return false;
    }
    if (previous != block->last || previous->kind != NT_KIND_JUMP)
        return nt_reject(v, previous, "ir-links", "the block does not end in its terminator");
    return true;
}

static bool check_list(walk *w, const nt_cf_list *list, const nt_cf *owner, unsigned depth);

static bool check_node(walk *w, const nt_cf *node, unsigned depth) {
    if (node->kind == NT_CF_BLOCK)
        return check_block(w, nt_as_block(node));
    if (depth == NT_MAX_NESTING)
        return nt_reject_at(w->v, node->offset, "nesting-limit",
                            "control flow is nested more than %d deep", NT_MAX_NESTING);
    if (node->kind == NT_CF_IF)
        return check_list(w, &nt_as_if(node)->then_list, node, depth + 1) &&
               check_list(w, &nt_as_if(node)->else_list, node, depth + 1);
    const nt_loop *loop = nt_as_loop(node);
    return check_list(w, &loop->body, node, depth + 1) &&
           (!loop->continue_list.first || check_list(w, &loop->continue_list, node, depth + 1));
}

static bool may_follow(const nt_function *fn, const nt_cf *previous, const nt_cf *node) {
    bool after_block = previous && previous->kind == NT_CF_BLOCK;
    return node->kind == NT_CF_BLOCK ? !after_block || fn->unstructured : after_block;
}

static bool check_list(walk *w, const nt_cf_list *list, const nt_cf *owner, unsigned depth) {
    const nt_cf *previous = NULL;
    for (const nt_cf *node = list->first; node; previous = node, node = node->next) {
        if (node->prev != previous || node->list != list || list->owner != owner ||
            (!node->next && node != list->last))
            return nt_reject_at(w->v, node->offset, "ir-links",
                                "a block, if or loop of `%s` is not linked into its list",
                                w->v->fn->name);
        if (!may_follow(w->v->fn, previous, node))
            return nt_reject_at(w->v, node->offset, "cf-shape",
                                "blocks must alternate with ifs and loops");
        if (!check_node(w, node, depth))
            return false;
    }
    if (!previous || previous->kind != NT_CF_BLOCK)
        return nt_reject_at(w->v, owner ? owner->offset : w->v->fn->offset, "cf-shape",
                            "a list of control flow must end with a block");
    return true;
}

/* Code that was cut out and then forgotten still names the function, so the walk missed it. */
static bool reject_forgotten_code(nt_verifier *v) {
    nt_foreach_block(block, v->fn) {
        nt_foreach_instr_and_jump(instr, block) {
            nt_foreach_operand(use, instr) {
                if (!v->position[use->def->id])
                    return reject_lost_operand(v, use);
            }
            nt_foreach_use(use, instr) {
                if (!v->position[use->user->id])
                    return reject_lost_user(v, use);
            }
        }
    }
    return nt_reject_at(v, v->fn->offset, "ir-uses",
                        "the use lists of `%s` do not match its operands", v->fn->name);
}

bool nt_check_links(nt_verifier *v) {
    walk w = {v};
    v->position = nt_new_array(&v->scratch, uint32_t, v->fn->num_ids);
    if (!check_list(&w, &v->fn->body, NULL, 0))
        return false;
    const nt_block *end = v->fn->end;
    if (!end || end->first != end->last)
        return nt_reject_at(v, v->fn->offset, "end-block", "`%s` needs an empty end block",
                            v->fn->name);
    return w.operands == w.listed_uses || reject_forgotten_code(v);
}
