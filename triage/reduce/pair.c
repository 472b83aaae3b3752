/* The search is that of search.c: each kind of cut at all its sites, then at halves, and so on.
 * What is new is the test. Two shaders that have been cut about will nearly always differ somehow,
 * so a candidate must also keep the first wrong value of the pair that it came from. */
#include "triage/reduce/pair.h"

#include "printer/printer.h"
#include "triage/reduce/pair_cut.h"
#include "triage/reduce/reduce.h"
#include "verifier/verifier.h"

/* A candidate that no longer differs costs a whole check, so those are rationed. The work is that
 * of the interpreter: some seconds. */
enum { MAX_TRIES = 1500 };
#define MAX_WORK UINT64_C(1500000000)

typedef struct strategy {
    void (*cut)(nt_pair_cut *pair);
    unsigned variants;
    bool one_site; /* its sites exclude each other */
    /* It may leave one shader with a zero for a value that the other computes, so the first wrong
     * value must not move to an earlier one. */
    bool is_rough;
} strategy;

static const strategy strategies[] = {
    {.cut = nt_pair_cut_to_wrong_value, .variants = 4, .one_site = true},
    {.cut = nt_pair_cut_effects, .variants = 1},
    {.cut = nt_pair_cut_values, .variants = 2},
    {.cut = nt_pair_cut_by_pass, .variants = 1},
    {.cut = nt_pair_cut_constructs, .variants = 3, .is_rough = true},
    {.cut = nt_pair_cut_effects, .variants = 2},
    {.cut = nt_pair_cut_functions, .variants = 1, .is_rough = true},
    {.cut = nt_pair_cut_variables, .variants = 1},
};

typedef struct candidate {
    nt_shader *shaders[2];
    nt_check_result result;
    uint64_t cost;
} candidate;

typedef struct search {
    const nt_pair_options *options;
    nt_check_options check;
    candidate best;
    nt_explanation original; /* only its path */
    nt_instr_ref anchors[2];
    uint64_t tried, work;
    nt_map refused; /* by the hash of both texts */
    nt_arena arena, scratch;
} search;

static void discard(candidate *c) {
    nt_check_result_free(&c->result);
    nt_shader_free(c->shaders[NT_BEFORE]);
    nt_shader_free(c->shaders[NT_AFTER]);
}

static candidate clone_pair(nt_shader *before, nt_shader *after) {
    return (candidate){.shaders = {nt_shader_clone(before), nt_shader_clone(after)}};
}

static uint64_t cost_of(const candidate *c) {
    return nt_reduction_cost(c->shaders[NT_BEFORE]) + nt_reduction_cost(c->shaders[NT_AFTER]);
}

static bool must_stop(const search *s) {
    return s->tried >= MAX_TRIES || s->work >= MAX_WORK ||
           (s->options->interrupted && s->options->interrupted());
}

static bool same_ref(nt_instr_ref a, nt_instr_ref b) {
    return a.exists && b.exists && a.function == b.function && a.id == b.id;
}

/* One side is enough, because copy propagation may have taken the other's move. */
static bool is_on_path(const nt_explanation *explanation, const nt_wrong_value *value) {
    nt_foreach_item(wrong, &explanation->path) {
        const nt_instr_ref *a = wrong->instrs, *b = value->instrs;
        if ((same_ref(a[NT_BEFORE], b[NT_BEFORE]) && a[NT_AFTER].exists == b[NT_AFTER].exists) ||
            (same_ref(a[NT_AFTER], b[NT_AFTER]) && a[NT_BEFORE].exists == b[NT_BEFORE].exists))
            return true;
    }
    return false;
}

/* The anchors are the instructions of the input's first wrong value, or what its moves read. */
static void set_anchors(search *s) {
    const nt_explanation *explanation = s->best.result.explanation;
    const nt_wrong_value *first = nt_first_wrong_value(explanation);
    if (!first)
        return;
    nt_foreach_item(wrong, &explanation->path)
        nt_push(&s->arena, &s->original.path, *wrong);
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const nt_instr *instr = nt_find_instr(s->best.shaders[side], first->instrs[side]);
        instr = instr ? nt_source_of_moves(instr, first->components[side]) : NULL;
        if (instr && !nt_is_const(instr))
            s->anchors[side] = nt_refer_to(instr);
    }
}

static bool keeps_anchors(const search *s, const candidate *c) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const nt_instr *found = nt_find_instr(c->shaders[side], s->anchors[side]);
        if (s->anchors[side].exists && !(found && nt_is_instr(found, s->anchors[side])))
            return false;
    }
    return true;
}

static nt_verdict check_candidate(const search *s, candidate *c) {
    return nt_check(c->shaders[NT_BEFORE], c->shaders[NT_AFTER], &s->check, &c->result);
}

static bool differs_alike(search *s, const strategy *how, candidate *c) {
    nt_verdict verdict = check_candidate(s, c);
    s->tried++;
    s->work += c->result.work;
    if (verdict != NT_VERDICT_DIFFERS || c->result.cause != s->best.result.cause ||
        !c->result.explanation)
        return false;
    const nt_wrong_value *first = nt_first_wrong_value(c->result.explanation),
                         *original = nt_first_wrong_value(&s->original);
    if (!first || !original)
        return !first && !original;
    /* With less around it, a value may be traced further back than before, or not as far. */
    return is_on_path(&s->original, first) || is_on_path(s->best.result.explanation, first) ||
           (!how->is_rough && is_on_path(c->result.explanation, original));
}

static bool is_valid_and_new(search *s, const candidate *c) {
    nt_diags diags = {0};
    nt_buf text = {0};
    bool valid = true;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER && valid; side++) {
        valid = nt_verify(c->shaders[side], &diags);
        nt_print_shader(c->shaders[side], &text);
    }
    void **seen = nt_map_slot(&s->arena, &s->refused, nt_hash_bytes(text.data, text.length));
    valid = valid && !*seen;
    *seen = s;
    nt_diags_clear(&diags);
    nt_buf_free(&text);
    return valid;
}

static nt_pair_cut apply(search *s, const strategy *how, nt_cut cut, candidate *c) {
    cut.scratch = &s->scratch;
    nt_pair_cut pair = {.cut = cut,
                        .shaders = {c->shaders[NT_BEFORE], c->shaders[NT_AFTER]},
                        .explanation = s->best.result.explanation,
                        .anchors = s->anchors};
    how->cut(&pair);
    for (unsigned side = NT_BEFORE; side <= NT_AFTER && cut.first != cut.end; side++) {
        nt_foreach_body(fn, c->shaders[side]) {
            const nt_function *uncut = nt_function_named(s->best.shaders[side], fn->name);
            if (how->is_rough)
                nt_zero_broken_uses(fn, uncut->num_ids, NULL);
            nt_remove_dead(fn, &s->scratch);
        }
    }
    nt_arena_reset(&s->scratch);
    return pair;
}

static uint32_t count_sites(search *s, const strategy *how, unsigned variant) {
    return apply(s, how, (nt_cut){.variant = variant}, &s->best).cut.num_sites;
}

static bool try_cut(search *s, const strategy *how, nt_cut cut) {
    candidate c = clone_pair(s->best.shaders[NT_BEFORE], s->best.shaders[NT_AFTER]);
    bool better = !apply(s, how, cut, &c).refused && (c.cost = cost_of(&c)) < s->best.cost &&
                  keeps_anchors(s, &c) && is_valid_and_new(s, &c) && differs_alike(s, how, &c);
    if (better) {
        discard(&s->best);
        s->best = c;
    } else {
        discard(&c);
    }
    return better;
}

/* After a gain the sites have moved up, so the window stays. */
static void slide(search *s, const strategy *how, unsigned variant, uint32_t width) {
    uint32_t count = count_sites(s, how, variant);
    for (uint32_t first = 0; first < count && !must_stop(s);) {
        if (try_cut(s, how, (nt_cut){.variant = variant, .first = first, .end = first + width}))
            count = count_sites(s, how, variant);
        else
            first += width;
    }
}

/* Windows narrower than 1/`parts` of the sites are left for a later round. */
static bool gains(search *s, uint32_t parts) {
    uint64_t cost = s->best.cost;
    for (const strategy *how = strategies; how < strategies + NT_COUNT(strategies); how++) {
        for (unsigned variant = 0; variant < how->variants; variant++) {
            uint32_t width = how->one_site ? 1 : count_sites(s, how, variant);
            for (; width && (uint64_t)width * parts >= count_sites(s, how, variant);
                 width = width == 1 ? 0 : (width + 1) / 2)
                slide(s, how, variant, width);
        }
    }
    return s->best.cost < cost;
}

static void write_result(search *s, nt_reduced_pair *reduced) {
    nt_shader **shaders = s->best.shaders;
    nt_check_result shrunk;
    s->check.verdict_only = false;
    bool differs =
        nt_check(shaders[NT_BEFORE], shaders[NT_AFTER], &s->check, &shrunk) == NT_VERDICT_DIFFERS;
    nt_buf_puts(&reduced->input, differs ? shrunk.script : s->best.result.script);
    nt_check_result_free(&shrunk);
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_print_reduced(shaders[side], &reduced->texts[side]);
        reduced->num_instrs[side] = nt_count_instrs(shaders[side]);
    }
    reduced->num_tried = s->tried;
}

nt_verdict nt_reduce_pair(nt_shader *before, nt_shader *after, const nt_pair_options *options,
                          nt_reduced_pair *reduced) {
    *reduced = (nt_reduced_pair){0};
    search s = {.options = options, .check = options->check, .best = clone_pair(before, after)};
    s.check.verdict_only = false;
    s.best.cost = cost_of(&s.best);
    s.check.from_driver |= options->guess_origin && !nt_is_hand_written(before);
    nt_verdict verdict = check_candidate(&s, &s.best);
    if (verdict != NT_VERDICT_DIFFERS && s.check.from_driver != options->check.from_driver) {
        nt_check_result_free(&s.best.result);
        s.check.from_driver = false;
        verdict = check_candidate(&s, &s.best);
    }
    if (verdict == NT_VERDICT_DIFFERS) {
        s.check.verdict_only = s.check.explains = true;
        s.check.max_work = 8 * nt_patience_after(s.best.result.work);
        set_anchors(&s);
        while (s.best.result.explanation && (gains(&s, 8) || gains(&s, UINT32_MAX)))
            ;
        write_result(&s, reduced);
    }
    discard(&s.best);
    nt_arena_free(&s.arena);
    nt_arena_free(&s.scratch);
    return verdict;
}

void nt_reduced_pair_free(nt_reduced_pair *reduced) {
    nt_buf_free(&reduced->texts[NT_BEFORE]);
    nt_buf_free(&reduced->texts[NT_AFTER]);
    nt_buf_free(&reduced->input);
}
