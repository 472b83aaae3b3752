/* Delta debugging over each kind of cut in turn (Zeller and Hildebrandt, TSE 2002): all its sites
 * at once, then halves, down to single sites. Rounds go on until one gains nothing. A candidate
 * must cost less than the best so far, which is why the search ends. */
#include "printer/printer.h"
#include "triage/harness/step.h"
#include "triage/reduce/cut.h"
#include "triage/reduce/reduce.h"

typedef struct strategy {
    void (*on_shader)(nt_cut *cut);
    void (*on_function)(nt_cut *cut, nt_function *fn);
    void (*on_instr)(nt_cut *cut, nt_instr *instr);
    unsigned variants;
    bool fine; /* it gains little at each site, so it waits until the coarse ones are stuck */
} strategy;

static const strategy strategies[] = {
    {.on_shader = nt_cut_functions, .variants = 1},
    {.on_instr = nt_cut_effect, .variants = 1},
    {.on_function = nt_cut_constructs, .variants = 1},
    {.on_function = nt_cut_unwrap, .variants = 2},
    {.on_instr = nt_cut_unused, .variants = 1},
    {.on_instr = nt_cut_to_constant, .variants = 1},
    {.on_instr = nt_cut_stored_value, .variants = 3},
    {.on_instr = nt_cut_to_operand, .variants = 3},
    {.on_function = nt_cut_jumps, .variants = 1},
    {.on_shader = nt_cut_entrypoint, .variants = 1},
    {.on_shader = nt_cut_variables, .variants = 1},
    {.on_instr = nt_cut_to_input, .variants = 2, .fine = true},
    {.on_instr = nt_cut_to_earlier, .variants = 3, .fine = true},
    {.on_instr = nt_cut_to_constant, .variants = 2, .fine = true},
    {.on_instr = nt_cut_operand, .variants = 1, .fine = true},
    {.on_instr = nt_cut_components, .variants = 2, .fine = true},
    {.on_instr = nt_cut_flags, .variants = 1, .fine = true},
    {.on_shader = nt_cut_header, .variants = 1, .fine = true},
};

typedef struct candidate {
    nt_shader *shader;
    nt_buf text;
    uint32_t end; /* of its sites */
} candidate;

typedef struct search {
    const nt_reduce_options *options;
    nt_shader *best;
    uint64_t cost;
    nt_definedness tolerated; /* the input's, but with the least work of any best shader */
    nt_faults faults;         /* of the best */
    bool sweep;               /* whether what a cut leaves unused goes with it */
    bool stopped;
    nt_map refused; /* by the hash of the text */
    nt_arena arena, scratch;
} search;

uint32_t nt_count_instrs(const nt_shader *shader) {
    uint32_t count = 0;
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block)
                count++;
            count += nt_block_jumps(block);
        }
    }
    return count;
}

void nt_print_reduced(nt_shader *shader, nt_buf *out) {
    /* What told the release may have been cut. */
    if (!nt_is_hand_written(shader))
        nt_state_releases(shader, shader->releases);
    nt_renumber(shader);
    nt_print_reproducer(shader, out);
}

/* Fewer instructions first; then simpler ones. */
static uint64_t instr_cost(const nt_function *fn, const nt_instr *instr) {
    const nt_notes *notes = nt_notes_of(fn, instr);
    uint64_t cost = 64 + instr->num_components + (instr->flags & ~NT_DIVERGENT ? 1 : 0) +
                    (notes->debug_name || notes->position);
    if (!nt_is_const(instr))
        return cost + 40 + 4 * instr->num_srcs;
    for (unsigned i = 0; i < instr->num_components; i++)
        cost += NT_MIN(nt_const_values(instr)[i], 2);
    return cost;
}

uint64_t nt_reduction_cost(const nt_shader *shader) {
    uint64_t cost = shader->header.count - (nt_header_get(shader, "nir_release") != NULL);
    nt_foreach_var(var, shader)
        cost += 8;
    nt_foreach_function(fn, shader)
        cost += 200;
    nt_foreach_body(fn, shader) {
        nt_foreach_var(var, fn)
            cost += 8;
        nt_foreach_block(block, fn) {
            cost += 40 + 100 * nt_block_jumps(block);
            nt_foreach_instr(instr, block)
                cost += instr_cost(fn, instr);
        }
    }
    return cost;
}

static bool is_defined_enough(search *s, nt_shader *shader) {
    nt_definedness *bound = &s->tolerated,
                   found = nt_probe_definedness(shader, nt_patience_after(bound->work));
    if (found.undefined_behaviour > bound->undefined_behaviour ||
        found.undefined_result > bound->undefined_result || found.endless > bound->endless)
        return false;
    bound->work = NT_MIN(bound->work, found.work);
    return true;
}

static void cut_function(const strategy *how, nt_cut *cut, nt_function *fn) {
    if (how->on_function) {
        how->on_function(cut, fn);
        return;
    }
    /* Fixed beforehand, so that what a cut adds is not cut in turn. */
    NT_VEC(nt_instr *) sites = {0};
    nt_foreach_block_reverse(block, fn) {
        nt_foreach_instr_reverse(instr, block)
            nt_push(cut->scratch, &sites, instr);
    }
    nt_foreach_item(site, &sites)
        how->on_instr(cut, *site);
}

/* Returns how many sites there are. */
static uint32_t apply(search *s, const strategy *how, nt_cut cut) {
    cut.scratch = &s->scratch;
    if (how->on_shader)
        how->on_shader(&cut);
    nt_foreach_body(fn, cut.shader) {
        uint64_t epoch = fn->epoch;
        uint32_t first_new_id = fn->num_ids;
        const bool *spared = s->faults.kind ? nt_find_broken_users(fn, &s->scratch) : NULL;
        if (!how->on_shader)
            cut_function(how, &cut, fn);
        if (fn->epoch != epoch)
            nt_zero_broken_uses(fn, first_new_id, spared);
        if (s->sweep && cut.first != cut.end)
            nt_remove_dead(fn, &s->scratch);
    }
    nt_arena_reset(&s->scratch);
    return cut.num_sites;
}

static void **refusal_of(search *s, const nt_buf *text) {
    return nt_map_slot(&s->arena, &s->refused, nt_hash_bytes(text->data, text->length));
}

static void discard(candidate *c) {
    nt_shader_free(c->shader);
    nt_buf_free(&c->text);
}

static bool keeps_validity(const search *s, nt_shader *shader) {
    nt_faults found = nt_find_faults(shader, s->faults.kind);
    return found.kind == s->faults.kind && (!found.kind || found.of_kind) &&
           found.of_kind <= s->faults.of_kind && found.others <= s->faults.others;
}

static bool make_candidate(search *s, const strategy *how, nt_cut cut, candidate *c) {
    *c = (candidate){cut.shader = nt_shader_clone(s->best), .end = cut.end};
    apply(s, how, cut);
    if (nt_reduction_cost(c->shader) < s->cost && keeps_validity(s, c->shader)) {
        nt_print_reduced(c->shader, &c->text);
        if (!*refusal_of(s, &c->text))
            return true;
    }
    discard(c);
    return false;
}

static void adopt(search *s, candidate *c) {
    nt_shader_free(s->best);
    s->best = c->shader;
    c->shader = NULL;
    s->cost = nt_reduction_cost(s->best);
    if (s->faults.kind)
        s->faults = nt_find_faults(s->best, s->faults.kind);
    if (s->options->on_better)
        s->options->on_better(s->options->data, nt_buf_span(&c->text), nt_count_instrs(s->best));
}

/* The first that is interesting and defined, or `count`. */
static unsigned choose(search *s, candidate *batch, unsigned count) {
    nt_span texts[NT_REDUCE_MAX_BATCH];
    for (unsigned i = 0; i < count; i++)
        texts[i] = nt_buf_span(&batch[i].text);
    for (unsigned next = 0; next < count;) {
        int found = s->options->first_interesting(s->options->data, texts + next, count - next);
        if ((s->stopped = found < 0))
            break;
        for (unsigned end = next + found; next < end; next++)
            *refusal_of(s, &batch[next].text) = s;
        if (next == count || s->options->allow_undefined || s->faults.kind ||
            is_defined_enough(s, batch[next].shader))
            return next;
        *refusal_of(s, &batch[next++].text) = s;
    }
    return count;
}

static uint32_t count_sites(search *s, const strategy *how, unsigned variant) {
    return apply(s, how, (nt_cut){s->best, .variant = variant});
}

/* Slides a window of `width` sites along. After a gain the sites have moved up, so it stays. */
static void slide(search *s, const strategy *how, unsigned variant, uint32_t width) {
    unsigned most = NT_MIN(NT_MAX(s->options->batch, 1U), (unsigned)NT_REDUCE_MAX_BATCH);
    uint32_t first = 0, num_sites = count_sites(s, how, variant);
    while (first < num_sites && !s->stopped) {
        candidate batch[NT_REDUCE_MAX_BATCH];
        unsigned count = 0;
        for (; count < most && first < num_sites; first += width) {
            nt_cut cut = {.variant = variant, .first = first, .end = first + width};
            count += make_candidate(s, how, cut, &batch[count]);
        }
        unsigned chosen = choose(s, batch, count);
        if (chosen < count) {
            first = batch[chosen].end - width;
            adopt(s, &batch[chosen]);
            num_sites = count_sites(s, how, variant);
        }
        while (count)
            discard(&batch[--count]);
    }
}

/* Windows narrower than 1/`parts` of the sites are left for a later round. */
static void run_round(search *s, bool with_fine, uint32_t parts) {
    for (const strategy *how = strategies; how < strategies + NT_COUNT(strategies); how++) {
        for (unsigned variant = 0; variant < how->variants && (with_fine || !how->fine);
             variant++) {
            for (uint32_t width = count_sites(s, how, variant); width && !s->stopped;
                 width = width == 1 ? 0 : (width + 1) / 2) {
                if ((uint64_t)width * parts < count_sites(s, how, variant))
                    break;
                slide(s, how, variant, width);
            }
        }
    }
}

static bool gains(search *s, bool sweep, bool with_fine, uint32_t parts) {
    uint64_t cost = s->cost;
    s->sweep = sweep;
    run_round(s, with_fine, parts);
    return s->cost < cost && !s->stopped;
}

nt_shader *nt_reduce(const nt_shader *shader, const nt_reduce_options *options) {
    search s = {options, nt_shader_clone(shader), nt_reduction_cost(shader)};
    /* An invalid shader cannot be run. */
    s.faults = nt_find_faults(s.best, 0);
    if (!options->allow_undefined && !s.faults.kind)
        s.tolerated = nt_probe_definedness(s.best, 0);
    /* Cheap rounds come first. Unused code may be what fails, so each is also run unswept. */
    while (gains(&s, true, false, 8) || gains(&s, false, false, 8) || gains(&s, true, true, 64) ||
           gains(&s, false, true, 64) || gains(&s, true, true, UINT32_MAX) ||
           gains(&s, false, true, UINT32_MAX))
        ;
    nt_arena_free(&s.arena);
    nt_arena_free(&s.scratch);
    return s.best;
}
