/* Phis against predecessors, and definitions against uses. Marks by block number keep it linear in
 * the number of operands, however many a phi has. */
#include "verifier/internal.h"

typedef struct ssa {
    nt_verifier *v;
    const nt_graph *graph;
    const nt_dom *dom;
    const nt_instr **named_by; /* by block: the last phi that has an operand for it */
} ssa;

/* A phi reads its operand at the end of the predecessor, not where it stands. */
static inline bool reaches(const ssa *s, const nt_instr *def, const nt_instr *site) {
    uint32_t position = s->v->position[def->id];
    return position && (def->block == site->block ? position < s->v->position[site->id]
                                                  : nt_dominates(s->dom, def->block, site->block));
}

static void reject_use(nt_verifier *v, const nt_use *use) {
    const nt_instr *user = use->user, *def = use->def;
    nt_name_text name = nt_name(def);
    if (nt_is_phi(user))
        nt_reject(v, user, "ssa-dominance", "%s is not defined on every path to the end of b%u",
                  name.text, use->edge->block->index);
    else if (user->kind == NT_KIND_JUMP && user->op != NT_JUMP_goto_if)
        nt_reject_at(v, user->block->cf.next->offset, "ssa-dominance",
                     "%s is not defined on every path to this `if`", name.text);
    else if (def->block == user->block)
        nt_reject(v, user, "ssa-order", "%s is used before it is defined", name.text);
    else
        nt_reject(v, user, "ssa-dominance", "%s is not defined on every path to this use",
                  name.text);
    nt_point_at_def(v, def);
}

static bool check_edge(ssa *s, const nt_instr *phi, const nt_instr *edge) {
    nt_verifier *v = s->v;
    if (!edge || !edge->block || edge->block->fn != v->fn || edge->block->last != edge ||
        (edge->block != v->fn->end && !v->position[edge->id]))
        return nt_reject(v, phi, "ir-edge", "an operand is for a block that is gone");
    const nt_block *from = edge->block;
    nt_block *const *succs = s->graph->nodes[from->index].succs;
    if (succs[0] != phi->block && succs[1] != phi->block) {
        nt_reject(v, phi, "phi-extra", "b%u is not a predecessor of b%u", from->index,
                  phi->block->index);
        return nt_point_at(v, from->cf.offset, "b%u is here", from->index);
    }
    if (s->named_by[from->index] == phi)
        return nt_reject(v, phi, "phi-extra", "the phi has two operands for b%u", from->index);
    s->named_by[from->index] = phi;
    return true;
}

static void check_phi_operand(ssa *s, const nt_instr *phi, const nt_use *use) {
    const nt_instr *def = use->def;
    if (!nt_has_sizes(def, phi->bit_size, phi->num_components)) {
        nt_reject(s->v, phi, "phi-size", "the phi is %s, but %s is %s", nt_sizes_of(phi).text,
                  nt_name(def).text, nt_sizes_of(def).text);
        nt_point_at_def(s->v, def);
    } else if (nt_is_deref(def) && nt_as_deref(def)->modes &
                                       (NT_MODE_shader_in | NT_MODE_shader_out | NT_MODE_uniform)) {
        nt_reject(s->v, phi, "phi-deref",
                  "%s points to an input, output or uniform, so it cannot go through a phi",
                  nt_name(def).text);
        nt_point_at_def(s->v, def);
    } else if (!reaches(s, def, use->edge)) {
        reject_use(s->v, use);
    }
}

static void check_phi(ssa *s, const nt_instr *phi) {
    if (phi->prev && !nt_is_phi(phi->prev))
        nt_reject(s->v, phi, "phi-position", "phis must come first in their block");
    nt_foreach_operand(use, phi) {
        if (!check_edge(s, phi, use->edge))
            return;
        check_phi_operand(s, phi, use);
    }
    if (phi->num_srcs == s->graph->nodes[phi->block->index].num_preds)
        return;
    nt_foreach_pred(pred, s->graph, phi->block) {
        if (s->named_by[pred->index] != phi) {
            nt_reject(s->v, phi, "phi-missing", "the phi has no operand for its predecessor b%u",
                      pred->index);
            nt_point_at(s->v, pred->cf.offset, "b%u is here", pred->index);
            return;
        }
    }
}

void nt_check_ssa(nt_verifier *v) {
    ssa s = {.v = v, .graph = nt_cfg(v->fn), .dom = nt_dominance(v->fn)};
    s.named_by = nt_new_array(&v->scratch, const nt_instr *, s.graph->num_blocks);
    nt_foreach_block(block, v->fn) {
        nt_foreach_instr_and_jump(instr, block) {
            if (nt_is_phi(instr)) {
                check_phi(&s, instr);
                continue;
            }
            nt_foreach_operand(use, instr) {
                if (!reaches(&s, use->def, instr)) {
                    reject_use(v, use);
                    break;
                }
            }
        }
    }
}
