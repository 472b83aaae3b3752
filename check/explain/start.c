/* Finds the moments at which the two runs visibly part: a branch that goes another way, or else the
 * values that were stored. */
#include "check/explain/trace.h"
#include "check/graph/graph.h"

static const nt_moment never = {NT_NO_EVENT, 0};
#define ANY_INVOCATION UINT32_MAX

/* A word of memory may hold half of a value, or several. */
static bool is_in_word(uint64_t bits, unsigned size, uint32_t word, uint32_t differing) {
    if (size >= 32)
        return (uint32_t)bits == word || (size == 64 && bits >> 32 == word);
    for (unsigned shift = 0; size >= 8 && shift < 32; shift += size) {
        if (differing >> shift & nt_bit_mask(size) && (word >> shift & nt_bit_mask(size)) == bits)
            return true;
    }
    return false;
}

static nt_moments stored_by(const nt_trace *trace, uint32_t store) {
    const nt_site *site = trace->events.items[store].site;
    return nt_operand_moments(trace, (nt_moment){store, 0}, nt_site_stored_operand(site));
}

/* As bits, the stored components that may have become the word which differs. */
static uint64_t find_stored(const nt_difference *finding, const nt_trace *trace, unsigned side,
                            uint32_t store) {
    nt_moments stored = stored_by(trace, store);
    uint32_t word = (uint32_t)finding->words[side].bits;
    uint32_t differing = (word ^ (uint32_t)finding->words[!side].bits) ?: UINT32_MAX;
    uint64_t found = 0;
    for (uint32_t i = 0; i < stored.count; i++) {
        nt_moment value = stored.items[i];
        unsigned size = nt_instr_at(trace, value)->bit_size;
        found |= (uint64_t)is_in_word(nt_value_at(trace, value).bits, size, word, differing) << i;
    }
    return found;
}

/* Of several equal components, takes one that only this shader computes. */
static nt_moment choose_stored(const nt_trace traces[2], unsigned side, uint32_t store,
                               uint64_t candidates) {
    nt_moments stored = stored_by(&traces[side], store);
    nt_foreach_lane(i, candidates) {
        if (!nt_is_shared(traces, side, stored.items[i]))
            return stored.items[i];
    }
    return stored.items[nt_first_lane(candidates)];
}

/* The last execution of the instruction that wrote the word; failing that, its last at all. */
static uint32_t find_store(const nt_difference *finding, const nt_trace *trace, unsigned side,
                           uint32_t invocation) {
    uint32_t fallback = NT_NO_EVENT;
    for (uint32_t at = trace->events.count; at--;) {
        const nt_event *event = &trace->events.items[at];
        if (event->site->instr != finding->writers[side] ||
            (invocation != ANY_INVOCATION && event->invocation != invocation))
            continue;
        if (!finding->written[side] || find_stored(finding, trace, side, at))
            return at;
        fallback = fallback == NT_NO_EVENT ? at : fallback;
    }
    return fallback;
}

uint32_t nt_find_invocation(const nt_checker *c, const nt_trace traces[2]) {
    const nt_difference *finding = &c->finding;
    uint32_t owner = finding->expects ? finding->expectation.at.owner - 1 - c->trial.launch.first
                                      : ANY_INVOCATION;
    if (finding->expects && finding->expectation.at.owner && owner < traces->invocations)
        return owner;
    /* Zero is what most invocations store once the input has been shrunk, so it tells least. */
    unsigned first =
        finding->written[NT_BEFORE] && finding->words[NT_BEFORE].bits ? NT_BEFORE : NT_AFTER;
    for (unsigned i = 0, side = first; i < 2; i++, side = !side) {
        uint32_t store = find_store(finding, &traces[side], side, ANY_INVOCATION);
        if (store != NT_NO_EVENT)
            return traces[side].events.items[store].invocation;
    }
    return traces->events.count ? traces->events.items[0].invocation : 0;
}

/* ---- Branches */

static uint32_t next_event(const nt_trace *trace, uint32_t at, const nt_site *site,
                           uint32_t invocation) {
    while (at < trace->events.count && (trace->events.items[at].site != site ||
                                        trace->events.items[at].invocation != invocation))
        at++;
    return at;
}

/* A condition that a pass has inverted differs in every sample. */
static bool is_same_condition(const nt_site *before, const nt_site *after) {
    bool ever_agree = false, in_step = true;
    nt_foreach_lane(sample, before->sampled & after->sampled) {
        ever_agree |= before->scalars->first[sample] == after->scalars->first[sample];
        in_step &= (before->runs[sample] > 1) == (after->runs[sample] > 1);
    }
    return before->instr->bit_size == after->instr->bit_size && in_step &&
           (ever_agree || nt_same_operation(before->instr, after->instr));
}

/* Moves `first` to the first turn in which the condition differs, if that is earlier. */
static void compare_turns(const nt_trace traces[2], uint32_t branch, uint32_t invocation,
                          nt_moment_pair *first) {
    for (nt_moment_pair pair = {0};; pair.at[NT_BEFORE].event++, pair.at[NT_AFTER].event++) {
        for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
            const nt_trace *trace = &traces[side];
            pair.at[side].event =
                next_event(trace, pair.at[side].event, trace->conditions.items[branch], invocation);
            if (pair.at[side].event >= NT_MIN(trace->events.count, first->at[side].event))
                return;
        }
        if (!nt_moments_agree(traces, pair)) {
            *first = pair;
            return;
        }
    }
}

/* Branches can be paired only if the pass has added and removed none. */
static bool find_branch(const nt_trace traces[2], uint32_t invocation, nt_moment_pair *first) {
    const nt_trace *before = &traces[NT_BEFORE], *after = &traces[NT_AFTER];
    *first = (nt_moment_pair){{never, never}};
    for (uint32_t i = 0;
         before->conditions.count == after->conditions.count && i < after->conditions.count; i++) {
        if (is_same_condition(before->conditions.items[i], after->conditions.items[i]))
            compare_turns(traces, i, invocation, first);
    }
    return first->at[NT_BEFORE].event != NT_NO_EVENT;
}

/* ---- Stores */

static bool have_equal_operands(const nt_site *a, unsigned a_index, const nt_site *b,
                                unsigned b_index) {
    const nt_site *x = a_index < a->operands.count ? a->operands.items[a_index].site : NULL,
                  *y = b_index < b->operands.count ? b->operands.items[b_index].site : NULL;
    uint64_t common = x && y ? x->sampled & y->sampled : 0;
    bool equal = common;
    nt_foreach_lane(sample, common)
        equal &= x->scalars->first[sample] == y->scalars->first[sample];
    return equal;
}

/* How much two effects have in common. A store that was lowered has only its value. */
static unsigned likeness(const nt_site *a, const nt_site *b, bool *identical) {
    enum { VALUE = 4 };
    unsigned stored = nt_site_stored_operand(a);
    *identical = false;
    if (a->instr->op != b->instr->op || a->operands.count != b->operands.count) {
        bool both_store = nt_stored_operand(a->instr) >= 0 && nt_stored_operand(b->instr) >= 0;
        return both_store && !nt_is_private_access(b->instr) &&
                       have_equal_operands(a, stored, b, nt_site_stored_operand(b))
                   ? VALUE
                   : 0;
    }
    unsigned score = 1 + nt_same_operation(a->instr, b->instr), full = 2;
    for (uint32_t i = 0; i < a->operands.count; i++) {
        unsigned weight = i == stored ? VALUE : 1;
        score += have_equal_operands(a, i, b, i) ? weight : 0;
        full += weight;
    }
    *identical = score == full && a->sampled == b->sampled;
    return nt_is_private_access(a->instr) == nt_is_private_access(b->instr) ? score : 0;
}

static bool has_twin(const nt_trace *trace, const nt_site *site) {
    bool identical = false;
    for (uint32_t i = 0; i < trace->sites.count && !identical; i++)
        likeness(trace->sites.items[i], site, &identical);
    return identical;
}

/* A store that reaches the word in one shader only may have gone elsewhere in the other. */
static uint32_t find_counterpart(const nt_trace traces[2], unsigned side, const nt_event *store) {
    const nt_site *best = NULL;
    unsigned most = 0;
    nt_foreach_item(site, &traces[side].sites) {
        bool identical;
        unsigned score = likeness(store->site, *site, &identical);
        if (score > most && (*site)->latest && (*site)->latest[store->invocation] &&
            (identical || !has_twin(&traces[!side], *site))) {
            best = *site;
            most = score;
        }
    }
    if (!best)
        return NT_NO_EVENT;
    /* In a loop, take the same turn, or else the last. */
    uint32_t found = NT_NO_EVENT, at = 0;
    for (uint32_t turn = 0; turn <= store->turn; turn++, found = at++) {
        if ((at = next_event(&traces[side], at, best, store->invocation)) ==
            traces[side].events.count)
            break;
    }
    return found;
}

/* False if the word cannot be traced to a component on each side. */
static bool find_stored_values(const nt_difference *finding, const nt_trace traces[2],
                               nt_moment_pair stores, nt_moment_pair *values) {
    uint64_t found[2] = {0};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        if (!finding->written[side] || stores.at[side].event == NT_NO_EVENT ||
            !(found[side] = find_stored(finding, &traces[side], side, stores.at[side].event)))
            return false;
    }
    nt_moments stored[2] = {stored_by(&traces[NT_BEFORE], stores.at[NT_BEFORE].event),
                            stored_by(&traces[NT_AFTER], stores.at[NT_AFTER].event)};
    nt_foreach_lane(i, found[NT_BEFORE] & found[NT_AFTER]) {
        *values = (nt_moment_pair){{stored[NT_BEFORE].items[i], stored[NT_AFTER].items[i]}};
        if (!nt_moments_agree(traces, *values))
            return true;
    }
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        values->at[side] = choose_stored(traces, side, stores.at[side].event, found[side]);
    return true;
}

/* If the two stores are not the same store, one of them has landed where it should not. */
static bool find_stray_store(const nt_trace traces[2], nt_moment_pair *stores) {
    for (unsigned side = NT_AFTER + 1; side--;) {
        if (stores->at[side].event == NT_NO_EVENT)
            continue;
        const nt_event *store = nt_event_at(&traces[side], stores->at[side]);
        uint32_t other = stores->at[!side].event,
                 counterpart = find_counterpart(traces, !side, store);
        if (counterpart == NT_NO_EVENT)
            continue;
        const nt_site *site = traces[!side].events.items[counterpart].site;
        bool identical, unused;
        /* A store that was merged or split has a counterpart for each of its parts. */
        if (other != NT_NO_EVENT && stored_by(&traces[side], stores->at[side].event).count !=
                                        stored_by(&traces[!side], counterpart).count)
            return false;
        unsigned score = likeness(store->site, site, &identical);
        if (other == NT_NO_EVENT ||
            (!identical &&
             score > likeness(store->site, traces[!side].events.items[other].site, &unused) + 1)) {
            stores->at[!side].event = counterpart;
            return true;
        }
    }
    return false;
}

bool nt_find_last_wrong(const nt_difference *finding, const nt_trace traces[2], uint32_t invocation,
                        nt_moment_pair *start) {
    if (find_branch(traces, invocation, start))
        return true;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        start->at[side] = (nt_moment){find_store(finding, &traces[side], side, invocation), 0};
    nt_moment_pair values;
    /* Where both values are right in themselves, it is the store that is wrong. */
    if (!find_stray_store(traces, start) && find_stored_values(finding, traces, *start, &values) &&
        !(nt_is_shared(traces, NT_BEFORE, values.at[NT_BEFORE]) &&
          nt_is_shared(traces, NT_AFTER, values.at[NT_AFTER]))) {
        for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
            start->at[side] = nt_skip_moves(&traces[side], values.at[side]);
    }
    return start->at[NT_BEFORE].event != NT_NO_EVENT || start->at[NT_AFTER].event != NT_NO_EVENT;
}
