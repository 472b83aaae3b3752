/* The worklist. One walk gives every value its state and stacks the instructions that have rules to
 * try, so the last comes off first and large patterns win. A rewrite relabels upward from the users
 * of the old value, as far as states change, and stacks what it relabels. */
#include "passes/algebraic/engine.h"

#include "passes/algebraic/match.h"
#include "passes/opt/values.h"
#include "passes/ssa/ssa.h"

enum {
    /* A rewrite whose whole pattern was made by rewrites, and so on this deep, is in a cycle. So is
     * one of very many for the size of the function: a cycle may keep matching one old value. */
    MAX_GENERATION = 200,
    REWRITES_PER_INSTR = 64,
    SPARE_REWRITES = 4096,
    REMEMBERED = 16,
    MANY_USES = 8,
    MANY_REWRITES = 8,
};

typedef struct history {
    uint8_t generation;
    uint8_t rewrites; /* that have led from an old root to this instruction, up to MANY_REWRITES */
    bool queued;
} history;

typedef struct rewriter {
    nt_pass_ctx *ctx;
    nt_function *fn;
    const nt_automaton *automaton;
    const nt_screen *screens;
    const bool *enabled;
    nt_match match;
    /* By id, with room for `capacity`. */
    uint16_t *states;
    history *histories;
    uint32_t capacity;
    nt_instr_list work, relabelled;
    const nt_instr *awaited; /* see defer */
    uint64_t rewrites, max_rewrites;
    const nt_rule *recent[REMEMBERED];
} rewriter;

static void *widened(rewriter *r, const void *items, size_t item_size, uint32_t count) {
    void *wider = nt_arena_zeroed(r->ctx->scratch, count * item_size);
    return r->capacity ? memcpy(wider, items, r->capacity * item_size) : wider;
}

static void make_room(rewriter *r) {
    if (r->fn->num_ids <= r->capacity)
        return;
    uint32_t count = r->fn->num_ids + r->fn->num_ids / 2 + 16;
    r->states = widened(r, r->states, sizeof *r->states, count);
    r->histories = widened(r, r->histories, sizeof *r->histories, count);
    r->capacity = count;
}

static inline void label(rewriter *r, nt_instr *instr) {
    if (nt_is_const(instr))
        r->states[instr->id] = (uint16_t)nt_constant_state(r->automaton, instr);
    if (!nt_is_alu(instr))
        return;
    unsigned state = nt_alu_state(r->automaton, instr, r->states);
    r->states[instr->id] = (uint16_t)state;
    if (r->automaton->states[state].candidates && !r->histories[instr->id].queued) {
        r->histories[instr->id].queued = true;
        nt_push(r->ctx->scratch, &r->work, instr);
    }
}

static void note_users(rewriter *r, const nt_instr *def) {
    nt_foreach_use(use, def) {
        if (nt_is_alu(use->user))
            nt_push(r->ctx->scratch, &r->relabelled, use->user);
    }
}

static void relabel_users(rewriter *r) {
    while (r->relabelled.count) {
        nt_instr *user = nt_pop(&r->relabelled);
        unsigned was = r->states[user->id];
        label(r, user);
        if (r->automaton->states[was].filters != r->automaton->states[r->states[user->id]].filters)
            note_users(r, user);
    }
}

/* ---- One rewrite */

static nt_builder place_for(const rewriter *r, nt_instr *root) {
    bool is_modifier =
        root->op == NT_ALU_inot || (nt_is_move_like(root) && !nt_is_vec_or_mov(root));
    if (!is_modifier || !nt_is_alu(nt_src(root, 0)) || r->match.rule->makes_derivative)
        return nt_builder_before(root);
    /* All that the pattern matched is at or above the operand, so it is available there. */
    nt_builder b = nt_builder_after(nt_src(root, 0));
    b.offset = root->offset;
    return b;
}

static nt_instr *behind_move_if_needed(nt_builder *b, const nt_instr *root, nt_instr *value) {
    if (!nt_is_deref(value))
        return value;
    nt_foreach_use(use, root) {
        if (!nt_may_read_deref(use, value))
            return nt_build1(b, NT_ALU_mov, value);
    }
    return value;
}

static unsigned next_generation(const rewriter *r) {
    unsigned least = MAX_GENERATION;
    for (unsigned i = 0; i < r->match.num_nodes; i++) {
        if (r->match.pattern[i].kind == NT_NODE_OP)
            least = NT_MIN(least, r->histories[r->match.values[i].def->id].generation);
    }
    return least + 1;
}

/* What died with the root goes now, so that `is_used_once` sees the truth. Users come first. */
static void remove_matched(const rewriter *r) {
    for (unsigned i = 0; i < r->match.num_nodes; i++) {
        nt_instr *def = r->match.values[i].def;
        if (r->match.pattern[i].kind == NT_NODE_OP && def->block && !def->uses)
            nt_remove(def);
    }
}

static void rewrite(rewriter *r, nt_instr *root, unsigned generation) {
    nt_builder b = place_for(r, root);
    nt_instr *above = b.before->prev;
    nt_instr *value = behind_move_if_needed(&b, root, nt_build_replacement(&r->match, &b));
    make_room(r);
    history origin = {(uint8_t)generation,
                      NT_MIN(r->histories[root->id].rewrites + 1, MANY_REWRITES)};
    for (nt_instr *made = above ? above->next : b.before->block->first; made != b.before;
         made = made->next) {
        r->histories[made->id] = origin;
        label(r, made);
    }
    nt_ranges_forget(&r->match.ranges, root);
    note_users(r, root);
    nt_replace_uses(root, value);
    remove_matched(r);
    relabel_users(r);
}

static nt_status report_cycle(const rewriter *r, const nt_instr *root) {
    nt_buf names = {0};
    const nt_rule_set *set = r->match.set;
    for (const nt_rule *rule = set->rules; rule != set->rules + set->num_rules; rule++) {
        unsigned i = 0;
        while (i < REMEMBERED && r->recent[i] != rule)
            i++;
        if (i < REMEMBERED)
            nt_buf_printf(&names, "%s'%s'", names.length ? ", " : "",
                          nt_rule_string(set, rule->name));
    }
    nt_error(r->ctx->diags, nt_instr_loc(root), "rule-cycle", "these rules never come to rest: %s",
             nt_buf_text(&names));
    nt_buf_free(&names);
    return NT_BAD_INPUT;
}

/* ---- Chains. Going last first is quadratic on two kinds. Once either shows, the link above goes
 * first, and so on up the chain. */

/* Links that each give way to their operand would hand a growing list of uses along. */
static nt_instr *heir_of_many_uses(const rewriter *r, const nt_instr *root) {
    const nt_node *replacement = &r->match.set->nodes[r->match.rule->replacement];
    if (replacement->kind != NT_NODE_VAR)
        return NULL;
    unsigned uses = 0;
    for (const nt_use *use = root->uses; use && uses < MANY_USES; use = use->next)
        uses++;
    return uses == MANY_USES || root == r->awaited ? r->match.vars[replacement->var].def : NULL;
}

/* Links that each absorb the one above, which other users keep alive, would each climb it all. */
static nt_instr *shared_link(const rewriter *r, const nt_instr *root) {
    if (r->histories[root->id].rewrites < MANY_REWRITES && root != r->awaited)
        return NULL;
    for (unsigned i = 1; i < r->match.num_nodes; i++) {
        nt_instr *def = r->match.values[i].def;
        if (r->match.pattern[i].kind == NT_NODE_OP && def->uses->next &&
            r->histories[def->id].queued)
            return def;
    }
    return NULL;
}

static bool defer(rewriter *r, nt_instr *root) {
    nt_instr *operand = heir_of_many_uses(r, root);
    if (!(operand && r->histories[operand->id].queued) && !(operand = shared_link(r, root)))
        return false;
    r->awaited = operand;
    r->histories[root->id].queued = true;
    nt_push(r->ctx->scratch, &r->work, root);
    nt_push(r->ctx->scratch, &r->work, operand);
    return true;
}

/* ---- The worklist */

static bool find_rule(rewriter *r, nt_instr *root) {
    const nt_rule_set *set = r->match.set;
    const uint16_t *number =
        r->automaton->candidates + r->automaton->states[r->states[root->id]].candidates;
    nt_screened screened = {root, &r->match.ranges};
    for (; *number != NT_NO_RULE; number++) {
        if (!r->enabled[*number] || !nt_passes_screen(&r->screens[*number], &screened))
            continue;
        if (nt_match_rule(&r->match, &set->rules[*number], root))
            return true;
        if (r->match.forbidden_by) {
            nt_missed(r->ctx, root, "not rewritten by %s: the float flags of %s forbid it",
                      nt_rule_string(set, set->rules[*number].name),
                      nt_name(r->match.forbidden_by).text);
            r->match.forbidden_by = NULL;
        }
    }
    return false;
}

static nt_status drain(rewriter *r) {
    while (r->work.count) {
        nt_instr *root = nt_pop(&r->work);
        if (!r->histories[root->id].queued)
            continue;
        r->histories[root->id].queued = false;
        if (!root->block || !find_rule(r, root) || defer(r, root))
            continue;
        const nt_rule *rule = r->match.rule;
        unsigned generation = next_generation(r);
        if (generation > MAX_GENERATION || r->rewrites > r->max_rewrites)
            return report_cycle(r, root);
        if (!nt_should_rewrite(r->ctx, root, nt_rule_string(r->match.set, rule->name)))
            break;
        r->recent[r->rewrites++ % REMEMBERED] = rule;
        nt_remark(r->ctx, root, "%s:%u: %s", nt_rule_string(r->match.set, rule->file), rule->line,
                  nt_rule_string(r->match.set, rule->text));
        rewrite(r, root, generation);
    }
    return NT_OK;
}

nt_status nt_apply_rules(nt_pass_ctx *ctx, nt_function *fn, const nt_rule_engine *engine) {
    nt_alu_src values[NT_RULE_MAX_NODES];
    rewriter r = {ctx,
                  fn,
                  &engine->rules.automaton,
                  engine->rules.screens,
                  engine->enabled,
                  .match = {&engine->rules.set, fn->shader, values, {ctx->scratch}, engine->flags},
                  .max_rewrites = (uint64_t)fn->num_ids * REWRITES_PER_INSTR + SPARE_REWRITES};
    make_room(&r);
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block)
            label(&r, instr);
    }
    return drain(&r);
}
