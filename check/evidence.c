/* Keeps track of which changed values the runs have put to the test.
 *
 * A run tests a node if some lane computed it, and then a chain of its uses as far as a side
 * effect. That is worked out afterwards, from the lanes that ran each block. The run counts only if
 * it was tracked, so that lanes with undefined behaviour were left out and stores of unknown bits
 * are known. Nodes with one number are one computation, so any of them stands for all. */
#include "check/checker.h"

/* A node is no longer looked for once it has been reached in so many runs. */
enum { ENOUGH_RUNS = 6 };
#define EVERYWHERE (NT_NO_COVER - 1)

static uint32_t cover_of(const nt_program *program, const nt_graph_node *node) {
    if (!node->instr)
        return EVERYWHERE;
    return (uint32_t)(uintptr_t)nt_map_get(&program->cover_by_block,
                                           (uintptr_t)node->instr->block) -
           1;
}

static void want(nt_checker *c, unsigned side, uint32_t id) {
    nt_push(&c->env.arena, &c->evidence.wanted[side], nt_node_at(&c->graphs[side], id)->leader);
}

/* Any value may take the place of an undefined one, so to store one is a test passed. */
static void note_undefined(nt_checker *c, unsigned side, const nt_graph_node *node,
                           nt_witness *own) {
    const nt_graph *graph = &c->graphs[side];
    if (node->kind == NT_NODE_EFFECT && !node->is_private)
        return;
    for (uint32_t i = 0; i < node->count; i++)
        own->may_be_undefined |=
            c->evidence.witnesses[side][nt_node_operand(graph, node, i)].may_be_undefined;
    if (side == NT_BEFORE && node->kind == NT_NODE_STORED && own->may_be_undefined)
        *nt_map_slot(&c->env.arena, &c->evidence.undefined_stores, (uintptr_t)node->instr) = own;
}

/* By path, the node from which on all its lanes have been discarded, or 0. */
static uint32_t *find_discards(nt_checker *c, const nt_graph *graph) {
    uint32_t *discards = nt_new_array(&c->env.arena, uint32_t, graph->nodes.count);
    for (uint32_t id = NT_FIRST_FREE_NODE; id < graph->nodes.count && !graph->is_flat; id++) {
        const nt_graph_node *node = nt_node_at(graph, id);
        if (node->kind == NT_NODE_GUARD || node->is_path)
            discards[id] = discards[graph->operands.items[node->first]] ? id : 0;
        else if (node->instr && nt_is_kill(node->instr) && !node->instr->num_srcs &&
                 !discards[node->path])
            discards[node->path] = id;
    }
    return discards;
}

static void start_side(nt_checker *c, unsigned side) {
    const nt_graph *graph = &c->graphs[side];
    nt_witness *witnesses = nt_new_array(&c->env.arena, nt_witness, graph->nodes.count);
    c->evidence.witnesses[side] = witnesses;
    c->evidence.lanes[side] = nt_raw_array(&c->env.arena, uint64_t, 2 * (size_t)graph->nodes.count);
    const uint32_t *discards = find_discards(c, graph);
    witnesses[NT_NODE_UNDEF].may_be_undefined = true;
    for (uint32_t id = 0; id < graph->nodes.count; id++) {
        const nt_graph_node *node = nt_node_at(graph, id);
        if (!node->live)
            continue;
        witnesses[id].cover = cover_of(&c->programs[side], node);
        note_undefined(c, side, node, &witnesses[id]);
        /* A flat graph also has the blocks that nothing leads to. */
        if (node->matched || node->leader != id || witnesses[id].cover == NT_NO_COVER)
            continue;
        if (discards[node->path] && id > discards[node->path] && !c->machines[side].whole_subgroups)
            continue;
        /* What is computed from a changed value is looked for too, but is not insisted on. */
        want(c, side, id);
        witnesses[id].is_required = node->changed && node->kind != NT_NODE_ACCESS;
        for (uint32_t i = 1; node->kind == NT_NODE_SELECT && i < node->count; i++) {
            if (nt_node_at(graph, nt_node_operand(graph, node, i))->matched)
                want(c, side, nt_node_operand(graph, node, i));
        }
    }
}

void nt_evidence_start(nt_checker *c) {
    c->evidence = (nt_evidence){0};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        start_side(c, side);
}

static uint64_t store_key(const nt_instr *store, unsigned component) {
    return (uintptr_t)store * NT_MAX_COMPONENTS + component;
}

void nt_evidence_doubt(nt_checker *c, const nt_cell *cell, bool is_undefined) {
    nt_evidence *e = &c->evidence;
    if (is_undefined && nt_map_get(&e->undefined_stores, (uintptr_t)cell->accesses[NT_BEFORE].by))
        return;
    /* Of several lanes that stored to one word, the earlier ones left nothing to compare either. */
    nt_history history = *nt_cell_history(&c->machines[NT_BEFORE], cell);
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const nt_word_access *access = &cell->accesses[side];
        if (!access->written)
            continue;
        uint64_t **lanes = (uint64_t **)nt_map_slot(&c->env.arena, &e->unsure,
                                                    store_key(access->by, access->component));
        *lanes = *lanes ? *lanes : nt_new(&c->env.arena, uint64_t);
        **lanes |= history.visitor == UINT16_MAX
                       ? UINT64_MAX
                       : UINT64_C(1) << (history.writer - 1U) % c->machines[side].width;
    }
}

/* Of the lanes that need the node, those in which it was computed to some effect. */
static uint64_t lanes_of(const nt_checker *c, unsigned side, uint32_t id, uint64_t needed,
                         uint64_t killed) {
    const nt_graph_node *node = nt_node_at(&c->graphs[side], id);
    uint32_t cover = c->evidence.witnesses[side][id].cover;
    uint64_t lanes = cover == EVERYWHERE    ? needed
                     : cover == NT_NO_COVER ? 0
                                            : needed & c->machines[side].ran[cover];
    if (node->kind != NT_NODE_STORED || !lanes)
        return lanes;
    const uint64_t *unsure =
        nt_map_get(&c->evidence.unsure, store_key(node->instr, node->component));
    return lanes & ~(unsure ? *unsure : 0) &
           ~(killed && nt_stores_output(node->instr) ? killed : 0);
}

/* Walks back from the effects. Returns, by node, the lanes that tested it. */
static const uint64_t *trace_back(nt_checker *c, unsigned side) {
    const nt_graph *graph = &c->graphs[side];
    const nt_machine *m = &c->machines[side];
    uint64_t *needed = c->evidence.lanes[side], *tested = needed + graph->nodes.count;
    uint64_t killed = 0;
    memset(needed, 0, 2 * sizeof *needed * graph->nodes.count);
    for (uint32_t i = 0; i < m->invocations.count; i++)
        killed |= (uint64_t)m->invocations.items[i].killed << i % m->width;
    needed[nt_node_at(graph, graph->memory)->same] = UINT64_MAX;
    nt_foreach_item(hazard, &graph->hazards)
        needed[*hazard] = UINT64_MAX;
    /* Each pass crosses one more back edge. */
    for (bool again = true; again; c->spent += graph->nodes.count) {
        again = false;
        for (uint32_t id = graph->nodes.count; id-- > NT_FIRST_FREE_NODE;) {
            const nt_graph_node *node = nt_node_at(graph, id);
            /* A lane that is discarded after an effect never gets to the end. */
            needed[id] |= node->kind == NT_NODE_EFFECT && !node->is_private ? UINT64_MAX : 0;
            if (!needed[id] || !node->live)
                continue;
            tested[id] = lanes_of(c, side, id, needed[id], killed);
            uint64_t lanes = node->kind == NT_NODE_LANES && tested[id] ? UINT64_MAX : tested[id];
            for (uint32_t i = 0; i < node->count; i++) {
                uint32_t src = nt_node_operand(graph, node, i);
                /* Memory passes an effect by in the lanes that do not run it. */
                uint64_t more =
                    (node->kind == NT_NODE_EFFECT && !i ? needed[id] : lanes) & ~needed[src];
                needed[src] |= more;
                again |= more && src > id;
            }
        }
    }
    for (uint32_t id = 0; id < graph->nodes.count; id++) {
        if (tested[id])
            tested[nt_node_at(graph, id)->leader] |= tested[id];
    }
    return tested;
}

static bool is_lacking(const nt_evidence *e, const nt_witness *witness) {
    return witness->is_required && !witness->counted &&
           (!witness->counted_if_forced || witness->misled) &&
           (!witness->counted_if_exact || e->has_forgiven);
}

static bool is_wanted(const nt_evidence *e, const nt_witness *witness) {
    return witness->reached < ENOUGH_RUNS || is_lacking(e, witness);
}

/* Returns whether the run tested a changed node for which none counted yet. */
static bool note_side(nt_checker *c, unsigned side, bool is_tracked) {
    nt_evidence *e = &c->evidence;
    const uint64_t *tested = trace_back(c, side);
    bool is_forced = c->machines[side].forced, is_news = false;
    uint32_t left = 0;
    nt_foreach_item(id, &e->wanted[side]) {
        nt_witness *witness = &e->witnesses[side][*id];
        /* Where flags steer control, many an edge delivers a value that no path goes on to use. */
        bool has_run = nt_node_at(&c->graphs[side], *id)->kind >= NT_NODE_SELECT && !is_forced &&
                       lanes_of(c, side, *id, UINT64_MAX, 0);
        is_news |= has_run && is_lacking(e, witness);
        witness->counted |= has_run && is_tracked;
        if (tested[*id] && !(is_forced && witness->misled)) {
            is_news |= is_lacking(e, witness);
            if (is_lacking(e, witness) && !is_tracked && !is_forced)
                nt_push(&c->env.arena, &e->hopeful, witness);
            witness->reached += witness->reached < UINT8_MAX;
            *(is_forced ? &witness->counted_if_forced : &witness->counted) |= is_tracked;
        }
        if (is_wanted(e, witness))
            e->wanted[side].items[left++] = *id;
    }
    e->wanted[side].count = left;
    return is_news;
}

void nt_evidence_note_exact(nt_checker *c) {
    nt_foreach_item(witness, &c->evidence.hopeful)
        (*witness)->counted_if_exact = true;
    c->evidence.compared_exact_bits = true;
}

void nt_evidence_forgive(nt_checker *c) {
    nt_evidence *e = &c->evidence;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER && !e->has_forgiven; side++) {
        for (uint32_t id = 0; id < c->graphs[side].nodes.count; id++) {
            nt_witness *witness = &e->witnesses[side][id];
            bool was_done = !is_wanted(e, witness);
            witness->counted_if_exact = false;
            if (was_done && is_lacking(e, witness))
                want(c, side, id);
        }
    }
    e->has_forgiven = true;
}

void nt_evidence_distrust(nt_checker *c) {
    c->evidence.unsure = (nt_map){0};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const uint64_t *tested = trace_back(c, side);
        for (uint32_t id = 0; id < c->graphs[side].nodes.count; id++) {
            nt_witness *witness = &c->evidence.witnesses[side][id];
            bool was_done = !is_wanted(&c->evidence, witness);
            witness->misled |= tested[id] != 0;
            if (was_done && is_lacking(&c->evidence, witness))
                want(c, side, id);
        }
    }
}

bool nt_evidence_sample(nt_checker *c) {
    nt_arena arena = {0};
    nt_graph sampled[2];
    bool alike = false;
    bool fits = !c->graphs[NT_BEFORE].is_flat && !c->graphs[NT_AFTER].is_flat &&
                nt_graphs_sample(c->graphs, sampled, &alike, &arena);
    for (unsigned side = NT_BEFORE; fits && side <= NT_AFTER; side++) {
        const nt_graph *graph = &c->graphs[side];
        nt_witness *witnesses = c->evidence.witnesses[side];
        /* For each leader, whether any node of its number is still live, unmatched or changed. */
        uint8_t *worst = nt_new_array(&arena, uint8_t, graph->nodes.count);
        for (uint32_t id = 0; id < graph->nodes.count; id++) {
            const nt_graph_node *node = nt_node_at(&sampled[side], id);
            uint32_t leader = nt_node_at(graph, id)->leader;
            uint8_t own = node->changed ? 3 : !node->live ? 0 : node->matched ? 1 : 2;
            witnesses[id].is_dead = nt_node_at(&sampled[side], node->path)->same == NT_NODE_FALSE;
            worst[leader] =
                nt_node_at(graph, id)->live ? NT_MAX(worst[leader], own) : worst[leader];
        }
        uint32_t left = 0;
        nt_foreach_item(id, &c->evidence.wanted[side]) {
            witnesses[*id].is_required &= worst[*id] == 3;
            if (worst[*id] >= 2)
                c->evidence.wanted[side].items[left++] = *id;
        }
        c->evidence.wanted[side].count = left;
    }
    nt_arena_free(&arena);
    return alike;
}

bool nt_evidence_note(nt_checker *c) {
    nt_evidence *e = &c->evidence;
    bool is_tracked = c->machines[NT_BEFORE].tracking, is_news = false;
    bool is_void = is_tracked && c->compared_undefined && !c->compared_defined;
    if (!is_tracked) {
        e->unsure = (nt_map){0};
        e->hopeful.count = 0;
    }
    for (unsigned side = NT_BEFORE; side <= NT_AFTER && !is_void; side++)
        is_news |= e->wanted[side].count && note_side(c, side, is_tracked);
    is_news |= !nt_has_compared_bits(e) && c->compared_defined;
    e->compared_bits |= is_tracked && c->compared_defined;
    e->fruitless += is_tracked && !is_news;
    return is_news && !is_tracked;
}

const nt_graph_node *nt_evidence_lacking(const nt_checker *c, unsigned side) {
    const nt_graph_node *found = NULL;
    nt_foreach_item(id, &c->evidence.wanted[side]) {
        const nt_graph_node *node = nt_node_at(&c->graphs[side], *id);
        if (!is_lacking(&c->evidence, &c->evidence.witnesses[side][*id]))
            continue;
        /* An instruction tells the user more than the edge of a phi does. */
        if (node->instr && node->instr->kind != NT_KIND_JUMP)
            return node;
        found = found && found->instr ? found : node;
    }
    return found;
}
