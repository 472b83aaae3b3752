/* Removes what no side effect and no branch depends on, cycles through loop phis included.
 *
 * One backward walk marks the operands of whatever is live. It meets users before definitions
 * except across back edges, so only a value that it has already passed over needs a worklist. */
#include "passes/pass.h"
#include "passes/ssa/ssa.h"

enum { UNSEEN, LIVE, PASSED_OVER };

typedef struct {
    nt_arena *scratch;
    uint8_t *states; /* by id */
    nt_instr_list work;
} marker;

static inline void mark_operands(marker *m, uint8_t *states, const nt_instr *instr) {
    nt_foreach_operand(use, instr) {
        uint8_t *state = &states[use->def->id];
        if (NT_UNLIKELY(*state == PASSED_OVER))
            nt_push(m->scratch, &m->work, use->def);
        *state = LIVE;
    }
}

/* Returns, last first, what was not known to be live when the walk came by. */
static nt_instr_list mark(marker *m, nt_function *fn) {
    nt_instr_list doubtful = {0};
    uint8_t *states = m->states;
    nt_foreach_block_reverse(block, fn) {
        mark_operands(m, states, block->last);
        for (nt_instr *instr = block->last->prev; instr; instr = instr->prev) {
            if (states[instr->id] == LIVE || !nt_can_eliminate(instr)) {
                mark_operands(m, states, instr);
            } else {
                states[instr->id] = PASSED_OVER;
                nt_push(m->scratch, &doubtful, instr);
            }
        }
    }
    while (m->work.count)
        mark_operands(m, states, nt_pop(&m->work));
    return doubtful;
}

/* The users of a dead value are dead too. Taking them along makes a cycle one change. */
static void remove_with_users(marker *m, nt_instr *dead) {
    nt_push(m->scratch, &m->work, dead);
    while (m->work.count) {
        nt_instr *instr = nt_pop(&m->work);
        if (!instr->block)
            continue;
        nt_foreach_use(use, instr)
            nt_push(m->scratch, &m->work, use->user);
        nt_remove(instr);
    }
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    marker m = {ctx->scratch, nt_new_array(ctx->scratch, uint8_t, fn->num_ids)};
    nt_instr_list doubtful = mark(&m, fn);
    nt_foreach_item(item, &doubtful) {
        nt_instr *instr = *item;
        if (m.states[instr->id] == LIVE || !instr->block)
            continue;
        if (nt_should_rewrite(ctx, instr, instr->uses ? "dead-cycle" : "unused"))
            remove_with_users(&m, instr);
    }
    return NT_OK;
}

const nt_pass nt_pass_dce = {
    .name = "dce",
    .summary = "Remove unused instructions and dead cycles of phis",
    .alias = "nir_opt_dce",
    .run_function = run,
};
