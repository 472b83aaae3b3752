/* Bends the last input so that a branch may go its other way. */
#include "check/checker.h"

enum { NEAREST_COMPARISONS = 3, MAX_SLICE = 256 };

typedef struct aim {
    const nt_machine *m;
    const nt_comparison *comparison;
    const nt_graph_node *node; /* of the comparison, or NULL */
    nt_map sources; /* the loads that it depends on, by address; empty if they are not known */
} aim;

/* Half the time, one of the last few before a branch that has only gone one way. */
static const nt_comparison *pick_comparison(const nt_machine *m, nt_rng *rng) {
    const nt_program *program = m->program;
    const nt_flat_block *blocks = program->blocks.items;
    uint32_t end = program->comparisons.count, span = end, found = 0;
    bool aimed = nt_rng_below(rng, 2);
    for (uint32_t i = 0; aimed && i < program->blocks.count; i++) {
        if (blocks[i].exit != NT_EXIT_BRANCH || !blocks[i].comparisons)
            continue;
        uint32_t a = blocks[blocks[i].targets[0]].cover, b = blocks[blocks[i].targets[1]].cover;
        if (a != NT_NO_COVER && b != NT_NO_COVER && m->covered[a] != m->covered[b] &&
            !nt_rng_below(rng, ++found)) {
            end = blocks[i].comparisons;
            span = NT_MIN(end, NEAREST_COMPARISONS);
        }
    }
    return &program->comparisons.items[end - 1 - nt_rng_below(rng, span)];
}

static const nt_comparison *comparison_of(const nt_program *program, const nt_graph_node *node) {
    for (uint32_t i = 0; node->kind == NT_NODE_ALU && i < program->comparisons.count; i++) {
        if (program->comparisons.items[i].instr == node->instr)
            return &program->comparisons.items[i];
    }
    return NULL;
}

static void find_sources(const nt_graph *graph, uint32_t from, nt_map *sources, nt_arena *arena) {
    uint32_t pending[MAX_SLICE] = {from}, count = 1;
    nt_map seen = {0};
    for (uint32_t at = 0; at < count; at++) {
        const nt_graph_node *node = nt_node_at(graph, pending[at]);
        if (node->instr && node->instr->kind == NT_KIND_INTRINSIC) {
            *nt_map_slot(arena, sources, (uintptr_t)node->instr) = sources;
            continue;
        }
        for (uint32_t i = 0; i < node->count && count < MAX_SLICE; i++) {
            void **visited = nt_map_slot(arena, &seen, nt_node_operand(graph, node, i));
            if (!*visited)
                pending[count++] = nt_node_operand(graph, node, i);
            *visited = sources;
        }
    }
}

static bool was_passed(const nt_machine *m, const nt_graph_node *guard) {
    const nt_if *nif = nt_as_if(guard->instr->block->cf.next);
    const nt_block *arm = nt_first_block(guard->component ? &nif->then_list : &nif->else_list);
    uintptr_t cover = (uintptr_t)nt_map_get(&m->program->cover_by_block, (uintptr_t)arm);
    return cover && m->ran[cover - 1];
}

/* Aims at the outermost branch that kept the last run from some node that is wanted. */
static bool aim_at_wanted(nt_checker *c, nt_rng *rng, aim *at, nt_arena *arena) {
    unsigned side = NT_BEFORE;
    nt_guards guards = nt_guards_to_wanted(c, rng, &side, arena);
    const nt_graph *graph = &c->graphs[side];
    at->m = &c->machines[side];
    while (guards.count && was_passed(at->m, nt_last(&guards)))
        guards.count--;
    if (!guards.count)
        return false;
    /* Down through the logic of the condition, to one of its comparisons. */
    uint32_t id = nt_node_operand(graph, nt_last(&guards), 1);
    /* Inputs are known by their first readers, so the first shader's condition serves better. */
    uint64_t number = nt_node_at(graph, id)->number;
    for (uint32_t i = 0; graph != c->graphs && i < c->graphs[NT_BEFORE].nodes.count; i++) {
        const nt_graph_node *twin = nt_node_at(&c->graphs[NT_BEFORE], i);
        if (twin->same == i && twin->number == number) {
            graph = &c->graphs[NT_BEFORE];
            at->m = &c->machines[NT_BEFORE];
            id = i;
        }
    }
    for (unsigned depth = 0; depth < 8; depth++) {
        const nt_graph_node *node = nt_node_at(graph, id);
        if ((at->comparison = comparison_of(at->m->program, node)) || !node->count ||
            node->kind == NT_NODE_PLAIN)
            break;
        id = nt_node_operand(graph, node, nt_rng_below(rng, node->count));
    }
    at->node = at->comparison ? nt_node_at(graph, id) : NULL;
    find_sources(graph, id, &at->sources, arena);
    return true;
}

static bool is_source(const nt_checker *c, const aim *at, const nt_given *given) {
    /* The vreg is that of the first reader, which is most often the first shader. */
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const nt_program *program = &c->programs[side];
        if (given->hint.vreg < program->vregs.count &&
            nt_map_get(&at->sources, (uintptr_t)program->vregs.items[given->hint.vreg].def))
            return true;
    }
    return false;
}

static uint32_t word_of(const nt_machine *m, uint32_t vreg, uint32_t index) {
    return m->waves.items[index / m->width].vregs[(size_t)vreg * m->width + index % m->width];
}

/* Gives `value` to the inputs that operand `i` of the comparison follows from. */
static bool solve(nt_checker *c, const aim *at, unsigned i, uint32_t value) {
    const nt_graph *graph = &c->graphs[at->m->side];
    const nt_graph_node *load =
        nt_invert(graph, nt_node_at(graph, nt_node_operand(graph, at->node, i)), &value);
    const nt_program *program = at->m->program;
    bool found = false;
    nt_foreach_item(given, &c->givens) {
        uint32_t vreg = given->hint.vreg, first = load ? vreg - load->component : 0;
        /* The vregs of a load's components follow each other. */
        if (first && first <= vreg && vreg < program->vregs.count &&
            program->vregs.items[first].def == load->instr &&
            program->vregs.items[first - 1].def != load->instr) {
            given->bits = value;
            found = true;
        }
    }
    return found;
}

/* An input that equals one side of the comparison is likely its source, and is set to the other
 * side, or next to it. If none does, one that it depends on is moved by the distance between the
 * sides, or by a multiple of that in case it was shifted down, or is generated anew. */
static void bend(nt_checker *c, const aim *at, nt_rng *rng) {
    const nt_machine *m = at->m;
    uint32_t index = nt_rng_below(rng, m->launch.count), side = nt_rng_below(rng, 2);
    uint32_t from = 0, to = 0;
    if (at->comparison) {
        side ^= m->program->vregs.items[at->comparison->vregs[side]].is_constant;
        from = word_of(m, at->comparison->vregs[side], index);
        to = word_of(m, at->comparison->vregs[!side], index);
        to += nt_rng_below(rng, 2) ? 0 : nt_rng_below(rng, 2) ? 1 : UINT32_MAX;
    }
    if (at->node && nt_rng_below(rng, 2) && solve(c, at, side, to))
        return;
    nt_given *chosen = NULL;
    uint32_t best = 0, ties = 0;
    nt_foreach_item(given, &c->givens) {
        if (given->at.owner && given->at.owner != m->launch.first + index + 1)
            continue;
        uint32_t score = 2 * is_source(c, at, given) + (at->comparison && given->bits == from);
        ties = score > best ? 0 : ties;
        best = NT_MAX(best, score);
        if (score == best && !nt_rng_below(rng, ++ties))
            chosen = given;
    }
    if (!chosen)
        return;
    unsigned roll = nt_rng_below(rng, 4);
    if (best & 1 ||
        (at->comparison && !(chosen->hint.uses & NT_USE_FLOAT) && (roll < 2 || !best))) {
        chosen->bits += (to - from) << (best == 2 && roll ? nt_rng_below(rng, 8) : 0);
    } else if (best) {
        nt_input_profile profile = c->env.profile;
        c->env.profile = roll & 1 ? NT_PROFILE_EDGY : NT_PROFILE_MIXED;
        chosen->bits = nt_env_generate(&c->env, nt_rng_next(rng), chosen->hint);
        c->env.profile = profile;
    }
}

bool nt_steer_input(nt_checker *c, nt_rng *rng) {
    nt_arena arena = {0};
    aim at = {0};
    bool is_aimed = nt_rng_below(rng, 4) && aim_at_wanted(c, rng, &at, &arena);
    if (!is_aimed)
        at.m = &c->machines[nt_rng_below(rng, 2)];
    bool can_steer = at.m->launch.count && (is_aimed || at.m->program->comparisons.count);
    if (can_steer)
        nt_keep_generated(c);
    can_steer = can_steer && c->givens.count;
    for (unsigned bends = can_steer ? 1 + nt_rng_below(rng, 3) : 0; bends; bends--) {
        if (!is_aimed)
            at.comparison = pick_comparison(at.m, rng);
        bend(c, &at, rng);
    }
    if (can_steer)
        nt_give_kept(c, c->env.profile);
    nt_arena_free(&arena);
    return can_steer;
}
