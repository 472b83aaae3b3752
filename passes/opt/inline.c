/* Lowers every return, inlines every call, and removes the functions that are then unused.
 *
 * Callers are taken before their callees, and calls that arrive with copied code are inlined in
 * turn. So only functions that stay are ever filled, and the work is linear in what comes out. */
#include "passes/opt/inline_call.h"
#include "passes/opt/jumps.h"
#include "passes/pass.h"

enum { MAX_GROWTH = 1 << 22 }; /* instructions; a few dozen functions can ask for 2^50 */

typedef struct {
    nt_instr_list calls;
    uint32_t num_callers; /* calls to it, as each stage counts them */
    uint64_t size;        /* with everything inlined; saturates */
    bool was_called, is_preamble;
} facts;

typedef struct {
    nt_pass_ctx *ctx;
    nt_shader *shader;
    facts *facts;                /* by nt_function.id */
    NT_VEC(nt_function *) order; /* callers first */
} call_graph;

static facts *callee_facts(const call_graph *g, const nt_instr *call) {
    return &g->facts[nt_as_call(call)->callee->id];
}

/* ---- The call graph */

static void survey(call_graph *g, const nt_function *fn) {
    facts *own = &g->facts[fn->id];
    own->calls.count = 0;
    own->size = 0;
    nt_foreach_block(block, fn) {
        nt_foreach_instr_and_jump(instr, block) {
            own->size++;
            if (instr->kind == NT_KIND_CALL)
                nt_push(g->ctx->scratch, &own->calls, instr);
        }
    }
}

/* Returns a function that is in a cycle of calls or is called from one, or NULL. */
static nt_function *sort(call_graph *g) {
    nt_foreach_function(fn, g->shader) {
        survey(g, fn);
        if (fn->preamble)
            g->facts[fn->preamble->id].is_preamble = true;
        nt_foreach_item(call, &g->facts[fn->id].calls) {
            callee_facts(g, *call)->num_callers++;
            callee_facts(g, *call)->was_called = true;
        }
    }
    nt_foreach_function(fn, g->shader) {
        if (!g->facts[fn->id].num_callers)
            nt_push(g->ctx->scratch, &g->order, fn);
    }
    for (uint32_t i = 0; i < g->order.count; i++) {
        nt_foreach_item(call, &g->facts[g->order.items[i]->id].calls) {
            if (!--callee_facts(g, *call)->num_callers)
                nt_push(g->ctx->scratch, &g->order, nt_as_call(*call)->callee);
        }
    }
    nt_foreach_body(fn, g->shader) {
        if (g->facts[fn->id].num_callers)
            return fn;
    }
    return NULL;
}

/* Returns a function that would grow too large, or NULL. */
static nt_function *measure(call_graph *g) {
    for (uint32_t i = g->order.count; i--;) {
        facts *own = &g->facts[g->order.items[i]->id];
        uint64_t growth = 0;
        nt_foreach_item(call, &own->calls)
            growth += callee_facts(g, *call)->size;
        if (growth > MAX_GROWTH)
            return g->order.items[i];
        own->size += growth;
    }
    return NULL;
}

/* ---- The changes */

static void lower_returns(nt_pass_ctx *ctx, nt_function *fn) {
    unsigned returns = fn->unstructured ? 0 : nt_count_jumps(&fn->body, NT_JUMP_return);
    if (!returns)
        return;
    const nt_instr *at = nt_last_block(&fn->body)->last;
    if (!nt_has_room_to_lower(&fn->body, returns)) {
        nt_missed(ctx, at, "returns not lowered: the code could be nested too deeply");
    } else if (nt_should_rewrite(ctx, at, "returns-lowered")) {
        nt_instr_list regs = {0};
        nt_lower_jumps(ctx->scratch, &fn->body, NT_JUMP_return, &regs);
        nt_restore_ssa(ctx->scratch, fn, &regs);
    }
}

static void inline_into(call_graph *g, nt_inliner *inliner, const nt_function *fn) {
    survey(g, fn);
    inliner->calls = g->facts[fn->id].calls;
    for (uint32_t i = 0; i < inliner->calls.count; i++) {
        nt_instr *call = inliner->calls.items[i];
        const char *why = nt_why_not_inline(call);
        if (why)
            nt_missed(g->ctx, call, "not inlined: %s", why);
        if (!why && nt_should_rewrite(g->ctx, call, "inlined"))
            nt_inline_call(inliner, call);
        else
            callee_facts(g, call)->num_callers++;
    }
}

/* Where no entry point is known, any function that nobody called may be one. */
static bool is_used_from_outside(const call_graph *g, const nt_function *fn,
                                 const nt_function *entry) {
    const facts *own = &g->facts[fn->id];
    if (fn->is_entrypoint || own->is_preamble ||
        (fn->attributes && strstr(fn->attributes, "(exported)")))
        return true;
    return entry->is_entrypoint ? false : fn == entry || !own->was_called;
}

static nt_status run(nt_pass_ctx *ctx, nt_shader *shader) {
    call_graph g = {ctx, shader, nt_new_array(ctx->scratch, facts, shader->num_function_ids)};
    const nt_function *entry = nt_entrypoint(shader), *culprit;
    if (!entry)
        return NT_OK;
    if ((culprit = sort(&g)))
        return nt_refuse(ctx, culprit, "it is reached by a recursive call");
    if ((culprit = measure(&g)))
        return nt_refuse(ctx, culprit, "it would grow by more than 4,194,304 instructions");
    nt_foreach_body(fn, shader)
        lower_returns(ctx, fn);
    nt_inliner inliner = {ctx->scratch};
    bool *dead = nt_new_array(ctx->scratch, bool, shader->num_function_ids);
    nt_foreach_item(item, &g.order) {
        nt_function *fn = *item;
        if (!fn->body.first)
            continue;
        if (g.facts[fn->id].num_callers || is_used_from_outside(&g, fn, entry) ||
            !nt_should_rewrite(ctx, nt_first_block(&fn->body)->first, "function-removed"))
            inline_into(&g, &inliner, fn);
        else
            dead[fn->id] = true;
    }
    nt_functions_remove(shader, dead);
    return NT_OK;
}

const nt_pass nt_pass_inline = {
    .name = "inline",
    .summary = "Lower returns, inline calls and remove unused functions",
    .alias = "nir_inline_functions",
    .run_shader = run,
};
