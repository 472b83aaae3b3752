/* Moves work that is the same for a whole draw into a function that runs once, and leaves its
 * results in a small store:
 *     %2 = frcp %uniform; %3 = fmul %2, %lane        @preamble: @store_preamble (frcp %uniform)
 *                                                    main: %3 = fmul @load_preamble, %lane
 * A candidate is a movable value with a user that stays. Its worth is the work that would leave the
 * entry point with it. */
#include "passes/preamble/plan.h"

typedef enum role { ROLE_STAYS, ROLE_FOLLOWS_USERS, ROLE_CANDIDATE } role;

typedef struct value_state {
    role role;
    uint32_t users; /* that move */
    float share;    /* of its worth, for each of those */
} value_state;

typedef struct planner {
    nt_pass_ctx *ctx;
    nt_function *fn;
    const nt_preamble_model *model;
    value_state *states; /* by id */
    nt_candidates candidates;
} planner;

/* ---- Worth */

static bool may_store(const planner *p, const nt_instr *value) {
    return !nt_is_deref(value) && value->op != NT_INTR_load_preamble &&
           !p->model->avoid(value, p->model->data);
}

/* The offset of a one-slot input or output must stay a constant or a phi. */
static bool must_see_value(const nt_use *use) {
    const nt_instr *user = use->user;
    return user->kind == NT_KIND_INTRINSIC && use == &user->srcs[user->num_srcs - 1] &&
           nt_io_slots(nt_index_value(user, NT_IDX_io_semantics)) == 1;
}

static void find_role(const planner *p, const nt_instr *value) {
    value_state *state = &p->states[value->id];
    bool has_staying_user = false, is_pinned = false;
    nt_foreach_use(use, value) {
        bool stays = p->states[use->user->id].role == ROLE_STAYS;
        state->users += !stays;
        has_staying_user |= stays;
        is_pinned |= stays && must_see_value(use);
    }
    state->role = !has_staying_user                   ? ROLE_FOLLOWS_USERS
                  : !is_pinned && may_store(p, value) ? ROLE_CANDIDATE
                                                      : ROLE_STAYS;
}

static void find_roles(const planner *p, const bool *movable) {
    nt_foreach_block_reverse(block, p->fn) {
        nt_foreach_instr_reverse(value, block) {
            if (movable[value->id])
                find_role(p, value);
        }
    }
}

static nt_candidate sized(const planner *p, nt_instr *value) {
    unsigned size = 1, align = 1;
    p->model->size(value, &size, &align, p->model->data);
    return (nt_candidate){.value = value, .size = NT_MAX(size, 1), .align = NT_MAX(align, 1)};
}

static void weigh(planner *p, nt_instr *value) {
    value_state *state = &p->states[value->id];
    bool is_free = nt_is_const(value) || nt_is_undef(value);
    float worth = is_free ? 0 : p->model->instr_cost(value, p->model->data);
    nt_foreach_operand(use, value)
        worth += p->states[use->def->id].share;
    if (state->role == ROLE_FOLLOWS_USERS) {
        state->share = state->users ? worth / (float)state->users : 0;
        return;
    }
    float benefit = is_free ? 0 : worth - p->model->load_cost(value, p->model->data);
    if (benefit > 0) {
        nt_candidate candidate = sized(p, value);
        candidate.worth = worth;
        candidate.benefit = benefit;
        candidate.position = p->candidates.count;
        nt_push(p->ctx->scratch, &p->candidates, candidate);
    } else if (!is_free) {
        nt_missed(p->ctx, value, "not stored: worth %g, which is no more than its load costs",
                  worth);
    }
}

static void find_candidates(planner *p) {
    nt_foreach_block(block, p->fn) {
        nt_foreach_instr(value, block) {
            if (p->states[value->id].role != ROLE_STAYS)
                weigh(p, value);
        }
    }
}

/* ---- The store */

/* Past `start`, and past all that the shader uses already. */
static uint64_t first_free_offset(const planner *p, uint64_t start) {
    nt_foreach_body(fn, p->fn->shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (instr->op != NT_INTR_load_preamble && instr->op != NT_INTR_store_preamble)
                    continue;
                uint64_t end = (uint64_t)(uint32_t)nt_index_value(instr, NT_IDX_base) +
                               sized(p, nt_has_def(instr) ? instr : nt_src(instr, 0)).size;
                start = NT_MAX(start, end);
            }
        }
    }
    return start;
}

/* Returns the first offset that is still free. */
static uint32_t announce_choices(const planner *p, uint32_t first_free) {
    nt_foreach_item(c, &p->candidates) {
        if (!c->chosen)
            nt_missed(p->ctx, c->value, "not stored: no room for %u slots worth %g", c->size,
                      c->worth);
        c->chosen = c->chosen && nt_should_rewrite(p->ctx, c->value, "stored");
        if (c->chosen) {
            nt_remark(p->ctx, c->value, "at offset %u, worth %g", c->offset, c->worth);
            first_free = NT_MAX(first_free, c->offset + c->size);
        }
    }
    return first_free;
}

/* ---- The pass */

static bool has_op(const nt_function *fn, nt_op op) {
    nt_foreach_block(block, fn) {
        nt_foreach_instr_and_jump(instr, block) {
            if (instr->op == op)
                return true;
        }
    }
    return false;
}

static const char *why_refused(const nt_function *fn) {
    const nt_function *old = fn->preamble;
    if (fn->unstructured)
        return "its control flow is unstructured";
    if (!fn->is_entrypoint && !nt_is_hand_written(fn->shader) &&
        nt_may_have(fn->shader, NT_FEATURE_preamble_validation))
        return "it is no entry point";
    if (has_op(fn, NT_INTR_store_preamble) || has_op(fn, NT_INTR_store_preamble_dynamic))
        return "it writes the preamble's store itself";
    if (old && (!old->body.first || old->unstructured || has_op(old, NT_JUMP_return) ||
                has_op(old, NT_JUMP_halt) || nt_block_jumps(nt_last_block(&old->body))))
        return "its preamble does not always run to the end";
    return NULL;
}

/* Returns the first offset that is still free. */
static uint32_t optimise(planner *p, const nt_preamble_options *options, uint32_t start) {
    nt_pass_ctx *ctx = p->ctx;
    const nt_instr *top = nt_first_block(&p->fn->body)->last;
    p->states = nt_new_array(ctx->scratch, value_state, p->fn->num_ids);
    find_roles(p, nt_find_movable(ctx, p->fn, options));
    find_candidates(p);
    uint32_t end = (uint32_t)NT_MAX(NT_MIN(options->size, INT32_MAX), start);
    if (!nt_pack_candidates(ctx->scratch, &p->candidates, start, end, options->exact_knapsack))
        nt_missed(ctx, top, "not packed exactly: too many candidates for so large a store");
    uint32_t first_free = announce_choices(p, start);
    nt_remark(ctx, top, "the first free offset is %u", first_free);
    nt_count(ctx, "first-free-offset", first_free);
    nt_count(ctx, "instructions-removed", nt_move_to_preamble(ctx->scratch, p->fn, &p->candidates));
    return first_free;
}

nt_status nt_opt_preamble(nt_pass_ctx *ctx, nt_shader *shader, const nt_preamble_options *options,
                          const nt_preamble_model *model, uint32_t *first_free) {
    planner p = {.ctx = ctx,
                 .fn = nt_entrypoint(shader),
                 .model = model ? model : nt_builtin_preamble_model(options->model)};
    uint64_t start = (uint64_t)NT_MAX(options->start, 0);
    start = p.fn ? first_free_offset(&p, start) : start;
    uint32_t offset = (uint32_t)NT_MIN(start, INT32_MAX);
    const char *why = p.fn ? why_refused(p.fn) : NULL;
    if (p.fn && !why)
        offset = optimise(&p, options, offset);
    if (first_free)
        *first_free = offset;
    return why ? nt_refuse(ctx, p.fn, why) : NT_OK;
}

static nt_status run(nt_pass_ctx *ctx, nt_shader *shader) {
    return nt_opt_preamble(ctx, shader, nt_pass_options(ctx), NULL, NULL);
}

typedef nt_preamble_options options;

const nt_pass nt_pass_opt_preamble = {
    .name = "opt-preamble",
    .summary = "Move work that is the same for a whole draw into a preamble",
    .alias = "nir_opt_preamble",
    .options = NT_OPTIONS(
        options, NT_INT(options, size, "size", 1024, "The store's capacity, in the model's units"),
        NT_INT(options, start, "start", 0, "The store's first free offset"),
        NT_CHOICE(options, model, "model", "unit|adreno|apple", 0, "Costs, sizes and alignments"),
        NT_FLAG(options, drawid_uniform, "drawid-uniform", false,
                "Draw id, base instance, base vertex and first vertex can move"),
        NT_FLAG(options, subgroup_size_uniform, "subgroup-size-uniform", false,
                "The size and the number of subgroups can move"),
        NT_FLAG(options, workgroup_size, "workgroup-size", false, "The workgroup size can move"),
        NT_FLAG(options, exact_knapsack, "exact-knapsack", false,
                "Fill a store that is too small optimally, not greedily")),
    .run_shader = run,
};
