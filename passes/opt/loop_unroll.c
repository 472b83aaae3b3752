/* Replaces a loop whose trip count is known, or has a small bound, by that many copies of its body.
 *
 * The copies go in front of the body, each without the test that is known to fail in it. The body
 * itself serves as the last, partial trip, and keeps its names. Any other break becomes an if
 * around what follows it, after which the loop is no longer needed. Where only a bound on the
 * trips is known, the copies keep their test, which counts as another break.
 *
 * All loops are chosen, inner ones first, before any is changed, so that the analyses which SSA
 * repair needs are computed once. */
#include "ir/reshape.h"
#include "passes/opt/jumps.h"
#include "passes/opt/trip_count.h"

/* For a loop marked `unroll`, and the most that the options can ask for. */
enum { HINTED_INSTRS = 1 << 16, MOST_INSTRS = 1 << 22 };

typedef struct {
    int64_t max_trips, max_instrs;
} options;

typedef struct {
    nt_loop *loop;
    nt_trips trips;
} plan;

typedef struct {
    nt_pass_ctx *ctx;
    const uint64_t **values;
    NT_VEC(plan) plans;
    nt_instr_list regs;
    nt_clone_map map;
    uint32_t map_size;
} unroller;

/* ---- Choosing */

/* Of some code, once the loops chosen in it are unrolled. */
typedef struct {
    uint64_t instrs, nesting, breaks;
    bool continues, ends; /* it holds a continue; a return or a halt */
} extent;

static uint32_t most_trips(const unroller *u, const nt_loop *loop, const extent *body) {
    const options *opts = nt_pass_options(u->ctx);
    int64_t instrs = NT_MIN(opts->max_instrs, MOST_INSTRS);
    if (loop->hint == NT_HINT_UNROLL)
        return NT_MAX(instrs, HINTED_INSTRS) / body->instrs;
    return NT_MIN(opts->max_trips, instrs / (int64_t)body->instrs);
}

static const char *why_not(unroller *u, const nt_loop *loop, const extent *body, nt_trips *trips) {
    if (loop->hint == NT_HINT_DONT_UNROLL)
        return "it is marked dont_unroll";
    if (loop->continue_list.first)
        return "it has a continue construct; run lower-continue first";
    if (body->continues)
        return "it holds a continue";
    if (body->ends && nt_in_continue_construct(&loop->cf))
        return "its return or halt may not stand in a continue construct; run lower-continue first";
    if (!u->values) {
        uint32_t num_ids = nt_first_block(&loop->body)->fn->num_ids;
        u->values = nt_new_array(u->ctx->scratch, const uint64_t *, num_ids);
    }
    switch (nt_count_trips(loop, most_trips(u, loop, body), u->values, trips)) {
    case NT_TRIPS_UNKNOWN: return "its trip count is not known";
    case NT_TRIPS_TOO_MANY: return "it would pass max-trips or max-instrs";
    default: return NULL;
    }
}

/* Turns the extent of the body into that of the whole loop. `depth` constructs are around it. */
static void choose_loop(unroller *u, nt_loop *loop, unsigned depth, extent *e) {
    const nt_instr *at = nt_block_before(&loop->cf)->last;
    plan p = {loop};
    const char *why = why_not(u, loop, e, &p.trips);
    uint64_t copies = p.trips.count + 1;
    uint64_t nesting = e->nesting + (e->breaks - !p.trips.is_bound) * copies;
    if (!why && depth + 1 + nesting > NT_MAX_NESTING)
        why = "its other breaks could nest the code too deeply";
    if (why) {
        nt_missed(u->ctx, at, "not unrolled: %s", why);
    } else if (nt_should_rewrite(u->ctx, at, "unrolled")) {
        nt_push(u->ctx->scratch, &u->plans, p);
        e->instrs *= copies;
        e->nesting = nesting;
    }
    e->breaks = 0;
    e->continues = false;
}

static void measure_block(const nt_block *block, extent *e) {
    nt_foreach_instr_and_jump(instr, block)
        e->instrs++;
    e->breaks += block->last->op == NT_JUMP_break;
    e->continues |= block->last->op == NT_JUMP_continue;
    e->ends |= nt_leaves_function(block);
}

static void choose(unroller *u, const nt_cf_list *list, unsigned depth, extent *e) {
    nt_foreach_cf(node, list) {
        if (node->kind == NT_CF_BLOCK) {
            measure_block(nt_as_block(node), e);
            continue;
        }
        extent inner = {0};
        choose(u, nt_first_list(node), depth + 1, &inner);
        choose(u, nt_second_list(node), depth + 1, &inner);
        if (node->kind == NT_CF_LOOP)
            choose_loop(u, nt_as_loop(node), depth, &inner);
        *e = (extent){e->instrs + inner.instrs, NT_MAX(e->nesting, inner.nesting + 1),
                      e->breaks + inner.breaks, e->continues || inner.continues,
                      e->ends || inner.ends};
    }
}

/* ---- Unrolling */

typedef struct {
    nt_cf_list *code;
    nt_instr *test; /* the terminator before its copy of the exit's if */
} trip;

/* Maps each phi of the header to the value that arrives from `from`. They read together. */
static void enter_header(unroller *u, const nt_block *header, const nt_block *from) {
    nt_instr **map = u->map.instrs;
    nt_instr_list incoming = {0};
    nt_foreach_phi(phi, header) {
        nt_instr *value = nt_phi_operand(phi, from->last)->def;
        nt_push(u->ctx->scratch, &incoming, map[value->id] ? map[value->id] : value);
    }
    uint32_t i = 0;
    nt_foreach_phi(phi, header)
        map[phi->id] = incoming.items[i++];
}

/* Returns the full trips, not yet inserted, and makes the body follow on from the last of them. */
static trip *copy_trips(unroller *u, const plan *p) {
    nt_block *header = nt_first_block(&p->loop->body), *latch = nt_last_block(&p->loop->body);
    if (header->fn->num_ids > u->map_size) {
        u->map_size = 2 * header->fn->num_ids;
        u->map.instrs = nt_new_array(u->ctx->scratch, nt_instr *, u->map_size);
    }
    trip *trips = nt_raw_array(u->ctx->scratch, trip, p->trips.count);
    enter_header(u, header, nt_block_before(&p->loop->cf));
    for (uint32_t t = 0; t < p->trips.count; t++) {
        trips[t].code = nt_clone_code(header->fn, nt_after_phis(header), latch->last, &u->map);
        trips[t].test = u->map.instrs[nt_block_before(p->trips.exit_arm->owner)->last->id];
        enter_header(u, header, latch);
    }
    nt_foreach_phi(phi, header)
        nt_replace(phi, u->map.instrs[phi->id]);
    nt_foreach_block_in(block, &p->loop->cf) {
        nt_foreach_instr(instr, block)
            u->map.instrs[instr->id] = NULL;
    }
    return trips;
}

static void unroll(unroller *u, const plan *p) {
    nt_cf_list *body = &p->loop->body, *exit_arm = p->trips.exit_arm;
    nt_phis_to_regs(u->ctx->scratch, nt_block_after(&p->loop->cf), &u->regs);
    const trip *trips = copy_trips(u, p);
    nt_instr *last_trip = nt_first_block(body)->first;
    for (uint32_t t = 0; t < p->trips.count; t++) {
        bool exits_by_then = exit_arm == nt_first_list(exit_arm->owner);
        nt_insert_code(last_trip, trips[t].code);
        const nt_cf *test = trips[t].test->block->cf.next;
        if (!p->trips.is_bound)
            nt_dissolve(exits_by_then ? nt_second_list(test) : nt_first_list(test));
    }
    if (exit_arm)
        nt_dissolve(exit_arm);
    nt_lower_jumps(u->ctx->scratch, body, NT_JUMP_break, &u->regs);
    nt_dissolve(body);
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    unroller u = {ctx};
    choose(&u, &fn->body, 0, &(extent){0});
    if (!u.plans.count)
        return NT_OK;
    nt_foreach_item(p, &u.plans)
        nt_loop_to_lcssa(ctx->scratch, p->loop);
    nt_foreach_item(p, &u.plans)
        unroll(&u, p);
    nt_restore_ssa(ctx->scratch, fn, &u.regs);
    return NT_OK;
}

const nt_pass nt_pass_loop_unroll = {
    .name = "loop-unroll",
    .summary = "Unroll loops whose trip count is known or bounded",
    .alias = "nir_opt_loop_unroll",
    .options = NT_OPTIONS(
        options,
        NT_INT(options, max_trips, "max-trips", 32, "The most times that a loop may go round"),
        NT_INT(options, max_instrs, "max-instrs", 1024,
               "The most instructions that unrolling one loop may add")),
    .needs_structure = true,
    .run_function = run,
};
