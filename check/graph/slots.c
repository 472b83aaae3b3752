/* Makes nodes, and keeps what each slot holds. */
#include "check/graph/builder.h"

enum { MAX_NODES = 1 << 22, MAX_WORK = 1 << 26 };

static void spend(nt_graph_builder *b, uint64_t work) {
    b->work += work;
    b->gave_up |= b->work > MAX_WORK || b->graph->nodes.count > MAX_NODES;
}

static uint32_t depth_of(const nt_graph_loop *loop) {
    return loop ? loop->depth : 0;
}

uint32_t nt_add_node(nt_graph_builder *b, nt_graph_node node, const uint32_t *operands,
                     uint32_t count) {
    nt_graph *graph = b->graph;
    node.first = graph->operands.count;
    node.count = count;
    node.same = graph->nodes.count;
    node.path = b->path == NT_NO_PATH ? NT_NODE_TRUE : b->path;
    for (uint32_t i = 0; i < count; i++)
        nt_push(b->arena, &graph->operands, operands[i]);
    nt_push(b->arena, &graph->nodes, node);
    spend(b, count);
    return node.same;
}

uint32_t nt_add_pair(nt_graph_builder *b, nt_graph_node node, uint32_t first, uint32_t second) {
    return nt_add_node(b, node, (uint32_t[]){first, second}, 2);
}

uint32_t nt_add_select(nt_graph_builder *b, const nt_instr *instr, const uint32_t operands[3],
                       const nt_instr *const arms[2]) {
    uint32_t parts[3] = {operands[0]};
    for (unsigned i = 0; i < 2; i++) {
        nt_graph_node arm = {.kind = NT_NODE_ARM, .what = i, .instr = arms[i]};
        parts[1 + i] = nt_add_node(b, arm, &operands[1 + i], 1);
    }
    return nt_add_node(b, (nt_graph_node){.kind = NT_NODE_SELECT, .instr = instr}, parts, 3);
}

/* Until its loop is closed, it carries itself around. The first is the path through the loop. */
uint32_t nt_add_carried(nt_graph_builder *b, nt_graph_loop *loop, uint32_t on_entry) {
    nt_graph_node carried = {.kind = NT_NODE_CARRIED, .is_path = !loop->running};
    uint32_t id = nt_add_pair(b, carried, on_entry, b->graph->nodes.count);
    loop->running = loop->running ? loop->running : id;
    nt_node_at(b->graph, id)->path = loop->running;
    nt_push(b->arena, &b->graph->carried, id);
    return id;
}

uint32_t nt_add_exit(nt_graph_builder *b, const nt_graph_loop *loop, uint32_t value) {
    if (value < NT_FIRST_FREE_NODE)
        return value;
    uint32_t id = nt_add_pair(b, (nt_graph_node){.kind = NT_NODE_EXIT}, loop->exit, value);
    nt_node_at(b->graph, id)->path = loop->running;
    return id;
}

uint32_t *nt_define_nodes(nt_graph_builder *b, const nt_instr *def) {
    nt_graph_value *value = &b->frame->values[def->id];
    value->loop = b->loop;
    return value->nodes = nt_new_array(&b->scratch, uint32_t, def->num_components);
}

const uint32_t *nt_nodes_of(nt_graph_builder *b, const nt_graph_frame *frame, const nt_instr *def) {
    static const uint32_t undefined[NT_MAX_COMPONENTS] = {NT_NODE_UNDEF};
    nt_graph_value *value = &frame->values[def->id];
    if (!value->nodes)
        return undefined;
    /* All later uses are past that loop too, so the exit values can take the nodes' place. */
    for (; value->loop && value->loop->is_closed; value->loop = value->loop->outer) {
        for (unsigned c = 0; c < def->num_components; c++)
            value->nodes[c] = nt_add_exit(b, value->loop, value->nodes[c]);
    }
    return value->nodes;
}

uint32_t nt_slot_for(nt_graph_builder *b, uint64_t key, bool is_local) {
    void **known = nt_map_slot(&b->scratch, &b->slot_by_key, key);
    if (!*known) {
        *known = (void *)(uintptr_t)b->slots.count;
        nt_push(&b->scratch, &b->slots,
                (nt_slot){.node = NT_NODE_UNDEF, .frame = is_local ? b->frame->serial : 0});
    }
    return (uint32_t)(uintptr_t)*known;
}

/* The rest of a loop may yet write the slot, so what was written outside is carried in. */
static uint32_t read_within(nt_graph_builder *b, nt_graph_loop *loop, uint32_t slot) {
    if (depth_of(loop) <= b->slots.items[slot].depth)
        return b->slots.items[slot].node;
    uint32_t carried = (uint32_t)(uintptr_t)nt_map_get(&loop->carried_by_slot, slot);
    if (carried)
        return carried;
    carried = nt_add_carried(b, loop, read_within(b, loop->outer, slot));
    *nt_map_slot(&b->scratch, &loop->carried_by_slot, slot) = (void *)(uintptr_t)carried;
    nt_push(&b->scratch, &loop->carried, (nt_slot_value){slot, carried});
    return carried;
}

uint32_t nt_slot_read(nt_graph_builder *b, uint32_t slot) {
    return read_within(b, b->loop, slot);
}

void nt_slot_write(nt_graph_builder *b, uint32_t slot, uint32_t node) {
    nt_slot *own = &b->slots.items[slot];
    nt_push(&b->scratch, &b->log,
            (nt_slot_value){.slot = slot, .node = own->node, .depth = own->depth});
    own->node = node;
    own->depth = depth_of(b->loop);
}

/* Adds the slot to `list`, unless it is there since b->stamp was last raised. */
static void list_once(nt_graph_builder *b, nt_slot_values *list, uint32_t slot) {
    nt_slot *own = &b->slots.items[slot];
    if (own->stamp != b->stamp)
        nt_push(&b->scratch, list, (nt_slot_value){slot, own->node});
    own->stamp = b->stamp;
}

nt_slot_values nt_changes_since(nt_graph_builder *b, uint32_t mark) {
    nt_slot_values changes = {0};
    b->stamp++;
    for (uint32_t i = mark; i < b->log.count; i++)
        list_once(b, &changes, b->log.items[i].slot);
    spend(b, b->log.count - mark + 8 * (uint64_t)changes.count);
    return changes;
}

void nt_undo_to(nt_graph_builder *b, uint32_t mark) {
    while (b->log.count > mark) {
        nt_slot_value old = b->log.items[--b->log.count];
        b->slots.items[old.slot].node = old.node;
        b->slots.items[old.slot].depth = old.depth;
    }
}

/* Sets `held` of each slot in `slots` to what the edge delivers. */
static void hold(nt_graph_builder *b, const nt_slot_values *slots, const nt_edge *edge) {
    nt_foreach_item(each, slots)
        b->slots.items[each->slot].held = NT_NO_PATH;
    nt_foreach_item(change, &edge->changes)
        b->slots.items[change->slot].held = change->node;
    nt_foreach_item(each, slots) {
        nt_slot *own = &b->slots.items[each->slot];
        if (edge->returns && own->frame == b->frame->serial)
            own->held = NT_NODE_NEVER;
        else if (own->held == NT_NO_PATH)
            own->held = nt_slot_read(b, each->slot);
    }
    spend(b, slots->count);
}

/* Lists the slots that some edge changes. One that all edges agree on gets that node, and any other
 * NT_NO_PATH. */
static nt_slot_values list_changed(nt_graph_builder *b, const nt_edges *edges) {
    nt_slot_values slots = {0};
    b->stamp++;
    nt_foreach_item(edge, edges) {
        nt_foreach_item(change, &edge->changes)
            list_once(b, &slots, change->slot);
    }
    for (uint32_t i = 0; i < edges->count && !b->gave_up; i++) {
        hold(b, &slots, &edges->items[i]);
        nt_foreach_item(each, &slots) {
            uint32_t own = b->slots.items[each->slot].held;
            if (!i || each->node == NT_NODE_NEVER)
                each->node = own;
            else if (own != each->node && own != NT_NODE_NEVER)
                each->node = NT_NO_PATH;
        }
    }
    return slots;
}

nt_slot_values nt_join_edges(nt_graph_builder *b, const nt_edges *edges, const nt_instr *branch) {
    nt_slot_values joined = list_changed(b, edges), selected = {0};
    nt_foreach_item(each, &joined) {
        if (each->node == NT_NO_PATH)
            nt_push(&b->scratch, &selected, (nt_slot_value){each->slot, NT_NODE_NEVER});
    }
    /* From the last edge back, each value is selected over what the later edges deliver. */
    for (uint32_t i = edges->count; i-- && selected.count && !b->gave_up;) {
        const nt_edge *edge = &edges->items[i], *later = i + 2 == edges->count ? edge + 1 : NULL;
        hold(b, &selected, edge);
        nt_foreach_item(each, &selected) {
            uint32_t own = b->slots.items[each->slot].held;
            if (edge->may_be_dead)
                own = nt_add_pair(b, (nt_graph_node){.kind = NT_NODE_GATE}, edge->path, own);
            if (i + 1 < edges->count) {
                own = nt_add_select(b, branch, (uint32_t[]){edge->condition, own, each->node},
                                    (const nt_instr *[]){edge->jump, later ? later->jump : NULL});
                nt_node_at(b->graph, own - 2)->path = edge->path;
                nt_node_at(b->graph, own - 1)->path = later ? later->path : NT_NODE_TRUE;
            }
            each->node = own;
        }
    }
    const nt_slot_value *next = selected.items;
    nt_foreach_item(each, &joined) {
        if (each->node == NT_NO_PATH)
            each->node = next++->node;
    }
    return joined;
}
