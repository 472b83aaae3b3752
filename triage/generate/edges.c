/* Blocks, jumps, and the phis that join the slots where edges meet. */
#include "triage/generate/flow.h"

void nt_gen_start_block(nt_generator *g, nt_cf_list *list) {
    g->b.before = nt_append_block(g->b.fn, list)->last;
}

void nt_gen_add_edge(nt_generator *g, nt_gen_edges *edges) {
    nt_push(&g->arena, edges, (nt_gen_edge){g->b.before, g->slots});
}

void nt_gen_fall_into(nt_generator *g, nt_gen_edges *edges) {
    if (!nt_block_jumps(nt_gen_here(g)))
        nt_gen_add_edge(g, edges);
}

void nt_gen_jump(nt_generator *g, nt_op op) {
    if (op == NT_JUMP_break || op == NT_JUMP_continue)
        nt_gen_add_edge(g, op == NT_JUMP_break ? &g->loop->breaks : &g->loop->continues);
    g->b.before->op = op;
}

void nt_gen_add_operands(nt_generator *g, nt_instr *phi, const nt_gen_edges *edges, unsigned slot) {
    unsigned first = nt_gen_below(g, edges->count);
    for (unsigned i = 0; i < edges->count; i++) {
        const nt_gen_edge *edge = &edges->items[(first + i) % edges->count];
        nt_phi_add(g->b.fn, phi, edge->jump, edge->slots.at[slot].def);
    }
}

nt_instr *nt_gen_new_phi(nt_generator *g, const nt_instr *like) {
    return nt_build_phi(nt_gen_here(g), 2, like->bit_size, like->num_components);
}

void nt_gen_merge(nt_generator *g, const nt_gen_edges *edges, bool draw_wide) {
    for (unsigned slot = 0; edges->count && slot < g->num_slots; slot++) {
        nt_gen_value value = edges->items[0].slots.at[slot];
        bool differs = false;
        nt_foreach_item(edge, edges) {
            differs |= edge->slots.at[slot].def != value.def;
            value.draw_wide &= edge->slots.at[slot].draw_wide;
        }
        if (differs || nt_gen_one_in(g, 24)) {
            value.def = nt_gen_new_phi(g, value.def);
            value.draw_wide &= draw_wide;
            nt_gen_add_operands(g, value.def, edges, slot);
        }
        g->slots.at[slot] = value;
    }
}
