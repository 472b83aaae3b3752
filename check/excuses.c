/* Follows a changed input, uniform or operation to the effects that depend on it. A difference in
 * those proves nothing. A difference anywhere else still does. */
#include "check/checker.h"
#include "exec/models/accesses.h"

static bool is_source(const nt_excused *excused, const nt_graph_node *node) {
    return node->instr && node->kind != NT_NODE_STORED &&
           nt_map_get(&excused->sources, nt_live_key(node->instr));
}

/* Outputs are read back only where a workgroup shares them, or as the framebuffer. */
static bool is_write_only(const nt_graph *graph, const nt_graph_node *node) {
    unsigned stage = graph->shader->info.stage;
    return node->kind == NT_NODE_EFFECT && node->instr && nt_stores_output(node->instr) &&
           node->instr->op != NT_INTR_store_deref && node->instr->op != NT_INTR_copy_deref &&
           stage != NT_STAGE_TESS_CTRL && stage != NT_STAGE_MESH;
}

static void spread(const nt_graph *graph, const nt_excused *excused, bool *reached) {
    for (bool again = true; again;) {
        again = false;
        for (uint32_t id = 0; id < graph->nodes.count; id++) {
            const nt_graph_node *node = nt_node_at(graph, id);
            if (reached[id] || node->same != id || node->is_constant)
                continue;
            bool passes_by = is_write_only(graph, node);
            reached[id] = !passes_by && is_source(excused, node);
            for (uint32_t i = 0; i < (passes_by ? 1 : node->count); i++)
                reached[id] |= reached[nt_node_operand(graph, node, i)];
        }
        nt_foreach_item(id, &graph->carried) {
            const nt_graph_node *node = nt_node_at(graph, *id);
            again |= node->same == *id && !reached[*id] && reached[nt_node_operand(graph, node, 1)];
        }
    }
}

static bool is_opaque(const nt_instr *instr) {
    return nt_info(instr)->flags & (NT_VENDOR | NT_OPAQUE) && !nt_access_of(instr);
}

static void note_effect(nt_checker *c, unsigned side, const nt_graph_node *node,
                        const bool *reached) {
    const nt_graph *graph = &c->graphs[side];
    nt_excused *excused = &c->excused[side];
    const nt_instr *instr = node->instr;
    bool is_store = nt_stored_operand(instr) >= 0;
    bool is_unsure = is_source(excused, node) || reached[nt_node_at(graph, node->path)->same];
    uintptr_t components = 0;
    for (uint32_t i = 1; i < node->count; i++) {
        uint32_t id = nt_node_operand(graph, node, i);
        const nt_graph_node *operand = nt_node_at(graph, id);
        if (!reached[id])
            continue;
        /* The machine numbers the words of an operation that it does not model in its own way. */
        if (operand->kind == NT_NODE_STORED)
            components |= is_opaque(instr) ? UINT16_MAX : 1U << operand->component;
        else
            is_unsure = true;
    }
    if (components)
        *nt_map_slot(&c->env.arena, &excused->stores, (uintptr_t)instr) =
            (void *)(components | (uintptr_t)nt_map_get(&excused->stores, (uintptr_t)instr));
    if (!is_unsure)
        return;
    /* A discard, an emitted vertex or a vendor's export has a say in the outputs too. */
    bool is_plain = (is_store || strstr(nt_info(instr)->name, "atomic")) && !is_opaque(instr);
    bool is_moved = side == NT_AFTER && is_source(excused, node);
    excused->outputs |= nt_stores_output(instr) || !is_plain || is_moved;
    excused->memory |= !nt_stores_output(instr);
    excused->fates |= nt_is_kill(instr) || (!is_plain && is_source(excused, node));
}

void nt_spread_excuses(nt_checker *c, unsigned side) {
    const nt_graph *graph = &c->graphs[side];
    nt_excused *excused = &c->excused[side];
    if (!excused->sources.count)
        return;
    if (graph->is_flat) {
        excused->outputs = excused->memory = excused->fates = true;
        return;
    }
    bool *reached = nt_new_array(&c->env.arena, bool, graph->nodes.count);
    spread(graph, excused, reached);
    nt_foreach_item(node, &graph->nodes) {
        /* An effect that is not live may be the twin of one that is, in the other arm of an if. */
        if (node->kind == NT_NODE_EFFECT && !node->is_private && node->instr &&
            nt_node_at(graph, node->path)->same != NT_NODE_FALSE)
            note_effect(c, side, node, reached);
        /* Whether a loop ends, and so whether anything is compared at all. */
        if (node->kind == NT_NODE_LOOP && reached[node->same])
            excused->loops = true;
    }
}

static bool is_excused_by(const nt_checker *c, unsigned side, const nt_cell *cell) {
    const nt_excused *excused = &c->excused[side];
    const nt_word_access *access = &cell->accesses[side];
    unsigned space = nt_place_at(&c->env, cell->at.place)->space;
    if (space == NT_SPACE_OUTPUT ? excused->outputs : excused->memory)
        return true;
    /* Whatever the value, it does not explain a store that is gone. */
    return access->written && cell->accesses[!side].written &&
           (uintptr_t)nt_map_get(&excused->stores, (uintptr_t)access->by) >> access->component & 1;
}

/* One pass replaces one thing by another, so the change must reach the cell in both shaders. A
 * driver's step often makes several changes, of which some only add and some only take away. */
bool nt_is_excused(const nt_checker *c, const nt_cell *cell) {
    bool before = is_excused_by(c, NT_BEFORE, cell), after = is_excused_by(c, NT_AFTER, cell);
    bool is_replacement = c->excused[NT_BEFORE].stores.count && c->excused[NT_AFTER].stores.count;
    return is_replacement && !c->options.from_driver ? before && after : before || after;
}
