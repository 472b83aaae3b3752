/* See trip_count.h. The header's phis start at their constants, and each trip evaluates the ALU
 * instructions of the body whose operands are known. That takes in any kind of step
 * (sums, products, shifts, floats, several variables) and wraps exactly as the shader would. */
#include "passes/opt/trip_count.h"

#include "ir/reshape.h"
#include "passes/opt/values.h"

typedef struct {
    const nt_loop *loop;
    const uint64_t **values; /* by id; NULL when not known */
    nt_arena arena;
    NT_VEC(nt_cf_list *) exits; /* the arms whose condition has been known on every trip */
} simulation;

static const uint64_t *value_of(const simulation *s, const nt_instr *def) {
    return nt_is_const(def) ? nt_const_values(def) : s->values[def->id];
}

static const uint64_t *evaluate(simulation *s, const nt_instr *alu) {
    if (!nt_can_fold(alu->block->fn->shader, alu->op))
        return NULL;
    const uint64_t *srcs[NT_MAX_SRCS];
    for (unsigned i = 0; i < alu->num_srcs; i++) {
        if (!(srcs[i] = value_of(s, nt_src(alu, i))))
            return NULL;
    }
    uint64_t *result = nt_raw_array(&s->arena, uint64_t, alu->num_components);
    nt_fold_alu(alu->block->fn->shader, alu, srcs, result);
    return result;
}

/* The phis read their operands together. */
static void enter_header(simulation *s, const nt_block *from) {
    const nt_block *header = nt_first_block(&s->loop->body);
    NT_VEC(const uint64_t *) incoming = {0};
    nt_foreach_phi(phi, header)
        nt_push(&s->arena, &incoming, value_of(s, nt_phi_operand(phi, from->last)->def));
    uint32_t i = 0;
    nt_foreach_phi(phi, header)
        s->values[phi->id] = incoming.items[i++];
}

/* Of a phi after an if: the operand from the arm that is taken, or from the only one that ends. */
static const uint64_t *choose(const simulation *s, const nt_instr *phi, const nt_if *nif) {
    if (phi->num_srcs == 1)
        return value_of(s, nt_src(phi, 0));
    const uint64_t *condition = value_of(s, nt_if_condition(nif)->def);
    if (!condition || !phi->num_srcs)
        return NULL;
    const nt_block *from = nt_last_block(*condition ? &nif->then_list : &nif->else_list);
    return value_of(s, nt_phi_operand(phi, from->last)->def);
}

static void run_block(simulation *s, const nt_block *block) {
    const nt_cf *before = block->cf.prev;
    nt_foreach_instr(instr, block) {
        if (nt_is_alu(instr))
            s->values[instr->id] = evaluate(s, instr);
        else if (nt_is_phi(instr) && before && before->kind == NT_CF_IF)
            s->values[instr->id] = choose(s, instr, nt_as_if(before));
    }
}

static void forget_block(simulation *s, const nt_block *block) {
    nt_foreach_instr(instr, block)
        s->values[instr->id] = NULL;
}

/* Takes both arms of each if, which does no harm to pure values, and leaves inner loops out. */
static void walk(simulation *s, const nt_cf_list *list,
                 void (*visit)(simulation *, const nt_block *)) {
    nt_foreach_cf(node, list) {
        if (node->kind == NT_CF_BLOCK) {
            visit(s, nt_as_block(node));
        } else if (node->kind == NT_CF_IF) {
            walk(s, nt_first_list(node), visit);
            walk(s, nt_second_list(node), visit);
        }
    }
}

static void find_exits(simulation *s) {
    nt_foreach_construct(node, &s->loop->body) {
        if (node->kind != NT_CF_IF)
            continue;
        nt_op then_jump = nt_last_block(nt_first_list(node))->last->op;
        nt_op else_jump = nt_last_block(nt_second_list(node))->last->op;
        if (then_jump == NT_JUMP_break && else_jump == NT_JUMP_fall)
            nt_push(&s->arena, &s->exits, nt_first_list(node));
        else if (then_jump == NT_JUMP_fall && else_jump == NT_JUMP_break)
            nt_push(&s->arena, &s->exits, nt_second_list(node));
    }
}

/* Returns the first exit that this trip takes, or NULL; drops those that cannot be decided. */
static nt_cf_list *taken_exit(simulation *s) {
    uint32_t kept = 0;
    nt_foreach_item(arm, &s->exits) {
        const nt_if *nif = nt_as_if((*arm)->owner);
        const uint64_t *condition = value_of(s, nt_if_condition(nif)->def);
        if (!condition)
            continue;
        if (*arm == (*condition ? &nif->then_list : &nif->else_list))
            return *arm;
        s->exits.items[kept++] = *arm;
    }
    s->exits.count = kept;
    return NULL;
}

static nt_trips_result simulate(simulation *s, uint32_t most, nt_trips *trips) {
    const nt_block *from = nt_block_before(&s->loop->cf);
    for (trips->count = 0; s->exits.count; trips->count++) {
        if (trips->count > most)
            return NT_TRIPS_TOO_MANY;
        enter_header(s, from);
        walk(s, &s->loop->body, run_block);
        if ((trips->exit_arm = taken_exit(s)))
            return NT_TRIPS_FOUND;
        from = nt_last_block(&s->loop->body);
    }
    return NT_TRIPS_UNKNOWN;
}

/* Takes the exit with the lowest bound. */
static bool find_bound(simulation *s, uint32_t most, nt_trips *trips) {
    s->exits.count = 0;
    find_exits(s);
    *trips = (nt_trips){.count = most, .is_bound = true};
    nt_foreach_item(arm, &s->exits) {
        uint64_t count;
        if (nt_bound_trips(s->loop, *arm, &count) && count <= trips->count) {
            trips->count = (uint32_t)count;
            trips->exit_arm = *arm;
        }
    }
    return trips->exit_arm;
}

nt_trips_result nt_count_trips(const nt_loop *loop, uint32_t most, const uint64_t **values,
                               nt_trips *trips) {
    if (nt_block_jumps(nt_block_before(&loop->cf)))
        return NT_TRIPS_UNKNOWN;
    nt_foreach_construct(node, &loop->body) {
        if (nt_block_jumps(nt_block_before(node)))
            return NT_TRIPS_UNKNOWN;
    }
    *trips = (nt_trips){0};
    const nt_block *last = nt_last_block(&loop->body);
    if (nt_block_jumps(last))
        return last->last->op == NT_JUMP_break ? NT_TRIPS_FOUND : NT_TRIPS_UNKNOWN;
    simulation s = {loop, values};
    find_exits(&s);
    nt_trips_result result = simulate(&s, most, trips);
    walk(&s, &loop->body, forget_block);
    if (result != NT_TRIPS_FOUND && find_bound(&s, most, trips))
        result = NT_TRIPS_FOUND;
    nt_arena_free(&s.arena);
    return result;
}
