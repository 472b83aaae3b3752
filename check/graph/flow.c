/* Walks control flow, and turns it into paths, selects and carried values. */
#include "check/graph/builder.h"

enum { MAX_CALL_DEPTH = 64 };

static void walk_list(nt_graph_builder *b, const nt_cf_list *list);

static uint32_t frame_slot(nt_graph_builder *b, uint64_t key) {
    return nt_slot_for(b, nt_hash_combine(b->frame->serial, key), key != UINT64_MAX);
}

static uint32_t phi_slot(nt_graph_builder *b, const nt_instr *phi, unsigned c) {
    return frame_slot(b, (uint64_t)phi->id * NT_MAX_COMPONENTS + c);
}

/* Whether the function has returned from inside a loop. */
static uint32_t return_slot(nt_graph_builder *b) {
    return frame_slot(b, UINT64_MAX);
}

static void write_all(nt_graph_builder *b, nt_slot_values values) {
    nt_foreach_item(each, &values)
        nt_slot_write(b, each->slot, each->node);
}

static uint32_t guard(nt_graph_builder *b, const nt_instr *branch, uint32_t path,
                      uint32_t condition, bool side) {
    nt_graph_node node = {.kind = NT_NODE_GUARD, .what = side, .instr = branch, .component = side};
    return nt_add_pair(b, node, path, condition);
}

static uint32_t either(nt_graph_builder *b, uint32_t first, uint32_t second) {
    if (first == NT_NO_PATH || second == NT_NO_PATH)
        return first == NT_NO_PATH ? second : first;
    return nt_add_pair(b, (nt_graph_node){.kind = NT_NODE_EITHER}, first, second);
}

/* ---- Jumps */

static void take_edge(nt_graph_builder *b, nt_edges *edges, uint32_t mark, const nt_instr *jump) {
    if (b->path == NT_NO_PATH)
        return;
    nt_edge edge = {.condition = b->path,
                    .path = b->path,
                    .may_be_dead = true,
                    .jump = jump,
                    .changes = nt_changes_since(b, mark)};
    nt_push(&b->scratch, edges, edge);
    b->path = NT_NO_PATH;
    b->jumps++;
}

static uint32_t any_edge(nt_graph_builder *b, const nt_edges *edges) {
    uint32_t path = NT_NO_PATH;
    nt_foreach_item(edge, edges)
        path = either(b, path, edge->condition);
    return path;
}

/* A return leaves the loops around it one by one, as nir_lower_returns has it. */
static void take_return(nt_graph_builder *b, const nt_instr *jump) {
    if (b->loop == b->frame->loop) {
        take_edge(b, &b->frame->returns, b->frame->mark, jump);
        return;
    }
    nt_slot_write(b, return_slot(b), NT_NODE_TRUE);
    take_edge(b, &b->loop->breaks, b->loop->mark, jump);
    b->loop->returns = nt_last(&b->loop->breaks).returns = true;
}

static void feed_phis(nt_graph_builder *b, const nt_block *from, const nt_block *to) {
    nt_foreach_phi(phi, to) {
        nt_foreach_operand(use, phi) {
            for (unsigned c = 0; use->edge == from->last && c < phi->num_components; c++)
                nt_slot_write(b, phi_slot(b, phi, c), nt_nodes_of(b, b->frame, use->def)[c]);
        }
    }
}

static void leave_block(nt_graph_builder *b, const nt_block *block) {
    const nt_instr *jump = block->last;
    nt_block *next[2];
    for (unsigned i = nt_block_successors(block, next); i--;) {
        if (next[i] != block->fn->end)
            feed_phis(b, block, next[i]);
    }
    bool in_loop = b->loop != b->frame->loop;
    if (jump->op == NT_JUMP_break && in_loop) {
        take_edge(b, &b->loop->breaks, b->loop->mark, jump);
    } else if (jump->op == NT_JUMP_continue && in_loop) {
        take_edge(b, &b->loop->continues, b->loop->mark, jump);
    } else if (jump->op != NT_JUMP_fall) {
        /* What the caller goes on to do after a halt is told apart by the halt before it. */
        if (jump->op != NT_JUMP_return && (b->frame->caller || jump->op != NT_JUMP_halt))
            nt_build_effect(b, jump, jump->op, NULL, 0);
        take_return(b, jump);
    }
}

/* ---- Calls */

static void walk_function(nt_graph_builder *b, const nt_function *fn, const nt_instr *call) {
    nt_graph_frame *caller = b->frame;
    nt_graph_frame frame = {.fn = fn,
                            .caller = caller,
                            .call = call,
                            .loop = b->loop,
                            .serial = ++b->num_frames,
                            .depth = caller ? caller->depth + 1 : 0};
    b->work += fn->num_ids;
    b->gave_up |= fn->unstructured || frame.depth > MAX_CALL_DEPTH;
    for (const nt_graph_frame *each = caller; each; each = each->caller)
        b->gave_up |= each->fn == fn;
    if (b->gave_up)
        return;
    uint32_t path = b->path, jumps = b->jumps;
    frame.values = nt_new_array(&b->scratch, nt_graph_value, fn->num_ids);
    b->frame = &frame;
    nt_slot_write(b, return_slot(b), NT_NODE_FALSE);
    frame.mark = b->log.count;
    walk_list(b, &fn->body);
    if (frame.returns.count) {
        take_return(b, nt_last_block(&fn->body)->last);
        nt_undo_to(b, frame.mark);
        write_all(b, nt_join_edges(b, &frame.returns, NULL));
    }
    b->path = path;
    b->jumps = jumps;
    b->frame = caller;
}

/* ---- Blocks, ifs and loops */

static void walk_block(nt_graph_builder *b, const nt_block *block) {
    nt_foreach_instr(instr, block) {
        if (nt_is_phi(instr)) {
            uint32_t *nodes = nt_define_nodes(b, instr);
            for (unsigned c = 0; c < instr->num_components; c++) {
                /* Once read, the slot is cleared, so that no later join selects it. */
                nodes[c] = nt_slot_read(b, phi_slot(b, instr, c));
                nt_slot_write(b, phi_slot(b, instr, c), NT_NODE_UNDEF);
            }
        } else if (instr->op == NT_OP_call && !nt_as_call(instr)->indirect &&
                   nt_as_call(instr)->callee->body.first) {
            walk_function(b, nt_as_call(instr)->callee, instr);
        } else {
            nt_build_instr(b, instr);
        }
    }
    leave_block(b, block);
}

static void walk_if(nt_graph_builder *b, const nt_if *nif) {
    const nt_use *use = nt_if_condition(nif);
    const nt_cf_list *lists[2] = {&nif->then_list, &nif->else_list};
    uint32_t condition = nt_nodes_of(b, b->frame, use->def)[0];
    uint32_t entry = b->path, mark = b->log.count, jumps = b->jumps, path = NT_NO_PATH;
    nt_edges edges = {0};
    for (unsigned i = 0; i < 2; i++) {
        b->path = entry;
        b->path = guard(b, use->user, entry, condition, i == 0);
        walk_list(b, lists[i]);
        if (b->path != NT_NO_PATH) {
            nt_edge edge = {.condition = condition,
                            .path = b->path,
                            .may_be_dead = b->jumps != jumps,
                            .jump = nt_last_block(lists[i])->last,
                            .changes = nt_changes_since(b, mark)};
            nt_push(&b->scratch, &edges, edge);
        }
        path = b->jumps == jumps ? b->path : either(b, path, b->path);
        nt_undo_to(b, mark);
    }
    b->path = b->jumps == jumps ? entry : path;
    write_all(b, nt_join_edges(b, &edges, use->user));
}

static void set_back_edge(nt_graph_builder *b, uint32_t carried, uint32_t value) {
    b->graph->operands.items[nt_node_at(b->graph, carried)->first + 1] = value;
}

/* Walks one iteration, and returns what the back edge changes. */
static nt_slot_values walk_iteration(nt_graph_builder *b, const nt_loop *source,
                                     nt_graph_loop *loop) {
    walk_list(b, &source->body);
    if (loop->continues.count) {
        take_edge(b, &loop->continues, loop->mark, nt_last_block(&source->body)->last);
        nt_undo_to(b, loop->mark);
        write_all(b, nt_join_edges(b, &loop->continues, NULL));
        b->path = any_edge(b, &loop->continues);
    }
    walk_list(b, &source->continue_list);
    return b->path == NT_NO_PATH ? (nt_slot_values){0} : nt_changes_since(b, loop->mark);
}

static void walk_loop(nt_graph_builder *b, const nt_loop *source) {
    nt_graph_loop *loop = nt_new(&b->scratch, nt_graph_loop);
    *loop = (nt_graph_loop){
        .outer = b->loop, .depth = b->loop ? b->loop->depth + 1 : 1, .mark = b->log.count};
    b->gave_up |= loop->depth > NT_MAX_NESTING;
    uint32_t entry = b->path, jumps = b->jumps, running = nt_add_carried(b, loop, entry);
    b->loop = loop;
    b->path = running;
    nt_slot_values back = walk_iteration(b, source, loop);
    set_back_edge(b, running, b->path == NT_NO_PATH ? NT_NODE_FALSE : b->path);

    /* The join may read slots, and so carry more of them, before the back edges are tied. */
    b->path = entry;
    nt_undo_to(b, loop->mark);
    nt_slot_values out = nt_join_edges(b, &loop->breaks, NULL);
    nt_foreach_item(each, &back) {
        /* What no way out has written is left as the iteration before wrote it. */
        if (b->slots.items[each->slot].stamp != b->stamp)
            nt_push(&b->scratch, &out, (nt_slot_value){each->slot, nt_slot_read(b, each->slot)});
        uint32_t carried = (uint32_t)(uintptr_t)nt_map_get(&loop->carried_by_slot, each->slot);
        if (carried)
            set_back_edge(b, carried, each->node);
    }
    loop->exit = loop->breaks.count ? any_edge(b, &loop->breaks) : NT_NODE_FALSE;
    loop->is_closed = true;
    b->loop = loop->outer;
    nt_graph_node ends = {.kind = NT_NODE_LOOP, .instr = nt_block_before(&source->cf)->last};
    uint32_t id = nt_add_pair(b, ends, running, loop->exit);
    nt_push(b->arena, &b->graph->hazards, id);
    nt_foreach_item(each, &out)
        nt_slot_write(b, each->slot, nt_add_exit(b, loop, each->node));

    b->jumps = jumps + !loop->breaks.count;
    b->path = loop->breaks.count ? entry : NT_NO_PATH;
    if (loop->returns) {
        uint32_t returned = nt_slot_read(b, return_slot(b));
        b->path = guard(b, NULL, entry, returned, true);
        uint32_t mark = b->log.count;
        take_return(b, NULL);
        nt_undo_to(b, mark);
        b->path = guard(b, NULL, entry, returned, false);
    }
}

static void walk_list(nt_graph_builder *b, const nt_cf_list *list) {
    nt_foreach_cf(node, list) {
        if (b->path == NT_NO_PATH || b->gave_up)
            return;
        if (node->kind == NT_CF_BLOCK)
            walk_block(b, nt_as_block(node));
        else if (node->kind == NT_CF_IF)
            walk_if(b, nt_as_if(node));
        else
            walk_loop(b, nt_as_loop(node));
    }
}

/* ---- Whole shaders */

static void start(nt_graph_builder *b) {
    b->graph->nodes.count = b->graph->operands.count = 0;
    b->graph->carried.count = b->graph->hazards.count = b->slots.count = 0;
    b->path = NT_NODE_TRUE;
    for (unsigned id = NT_NODE_UNDEF; id <= NT_NODE_START; id++)
        nt_add_node(b, (nt_graph_node){.kind = NT_NODE_PLAIN, .what = id}, NULL, 0);
    for (unsigned bits = 0; bits < 2; bits++)
        nt_add_node(b, (nt_graph_node){.kind = NT_NODE_CONSTANT, .what = 1, .bits = bits}, NULL, 0);
    while (b->slots.count < NT_FIRST_FREE_SLOT)
        nt_push(&b->scratch, &b->slots, (nt_slot){NT_NODE_START});
}

static uint64_t text_of(const nt_shader *shader, const nt_instr *instr) {
    uint64_t hash = nt_hash_combine(nt_instr_identity(shader, instr), instr->id);
    nt_foreach_operand(use, instr) {
        hash = nt_hash_combine(hash, use->def->id);
        if (nt_is_phi(instr))
            hash = nt_hash_combine(hash, use->edge->id);
        else if (nt_is_alu(instr))
            hash = nt_hash_combine(hash, use->swizzle);
    }
    nt_block *next[2];
    for (unsigned i = instr->next ? 0 : nt_block_successors(instr->block, next); i--;)
        hash = nt_hash_combine(hash, next[i] == next[i]->fn->end ? UINT64_MAX : next[i]->last->id);
    return hash;
}

static void build_flat(nt_graph_builder *b) {
    const nt_shader *shader = b->graph->shader;
    start(b);
    b->graph->is_flat = true;
    const nt_function *entry = nt_entrypoint(shader);
    nt_foreach_body(fn, shader) {
        nt_build_effect(b, NULL, nt_hash_text(fn->name) + (fn == entry), NULL, 0);
        nt_foreach_block(block, fn) {
            nt_foreach_instr_and_jump(instr, block)
                nt_build_effect(b, instr, text_of(shader, instr), NULL, 0);
        }
    }
}

void nt_graph_build(nt_graph *graph, const nt_shader *shader, const nt_graph_options *options,
                    nt_arena *arena) {
    *graph = (nt_graph){.shader = shader};
    nt_graph_builder b = {.graph = graph, .options = options, .arena = arena};
    const nt_function *entry = nt_entrypoint(shader);
    start(&b);
    nt_classify_variables(&b);
    b.in_preamble = true;
    if (entry && entry->preamble && entry->preamble->body.first)
        walk_function(&b, entry->preamble, NULL);
    b.in_preamble = false;
    if (entry)
        walk_function(&b, entry, NULL);
    if (b.gave_up)
        build_flat(&b);
    graph->memory = nt_slot_read(&b, NT_SLOT_MEMORY);
    nt_arena_free(&b.scratch);
}
