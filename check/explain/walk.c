/* Walks back from a wrong value to the first one.
 *
 * Each step holds a value of each shader that should be equal, and looks among their inputs for an
 * earlier such pair. Where the pass left the instruction alone, those are operands in the same
 * place. Where it rewrote it, they are values that agree on other inputs. The walk ends where all
 * inputs are right in themselves, and so the instruction is what went wrong. */
#include "check/explain/trace.h"
#include "ir/query.h"

enum { MAX_STEPS = 4096, MAX_CONE = 48 };

bool nt_moments_agree(const nt_trace traces[2], nt_moment_pair pair) {
    nt_exec_value before = nt_value_at(&traces[NT_BEFORE], pair.at[NT_BEFORE]),
                  after = nt_value_at(&traces[NT_AFTER], pair.at[NT_AFTER]);
    if (nt_instr_at(&traces[NT_BEFORE], pair.at[NT_BEFORE])->bit_size < 64)
        return nt_words_agree(before, after);
    return nt_words_agree(nt_half_of(before, 0), nt_half_of(after, 0)) &&
           nt_words_agree(nt_half_of(before, 1), nt_half_of(after, 1));
}

static const nt_instr *instr_of(const nt_trace traces[2], nt_moment_pair pair, unsigned side) {
    return nt_instr_at(&traces[side], pair.at[side]);
}

static uint32_t last_turn(const nt_trace *trace, const nt_event *event) {
    return trace->events.items[event->site->latest[event->invocation] - 1].turn;
}

bool nt_is_shared(const nt_trace traces[2], unsigned side, nt_moment moment) {
    const nt_trace *own = &traces[side], *other = &traces[!side];
    const nt_instr *instr = nt_instr_at(own, moment);
    if (!nt_has_def(instr) || nt_is_const(instr) || nt_is_undef(instr))
        return nt_has_def(instr);
    const nt_event *mine = nt_event_at(own, moment);
    /* A value that never varied has its class by little more than chance. */
    uint32_t class = nt_scalar_at(own, moment)->varies ? nt_scalar_at(own, moment)->class : 0;
    /* The samples may have missed this turn of a loop, or this invocation. */
    for (uint32_t at = 0; class && at < other->events.count; at++) {
        const nt_event *event = &other->events.items[at];
        if (event->invocation != mine->invocation ||
            (event->turn != mine->turn && last_turn(own, mine) && last_turn(other, event)))
            continue;
        for (uint8_t c = 0; c < event->site->instr->num_components; c++) {
            if (event->site->scalars[c].class == class &&
                nt_value_at(other, (nt_moment){at, c}).bits == nt_value_at(own, moment).bits)
                return true;
        }
    }
    return false;
}

/* If both are right in themselves, the fault is to have used one for the other. */
static bool is_suspect(const nt_trace traces[2], nt_moment_pair pair) {
    return instr_of(traces, pair, NT_BEFORE)->bit_size ==
               instr_of(traces, pair, NT_AFTER)->bit_size &&
           !nt_moments_agree(traces, pair) &&
           (!nt_is_shared(traces, NT_AFTER, pair.at[NT_AFTER]) ||
            !nt_is_shared(traces, NT_BEFORE, pair.at[NT_BEFORE]));
}

/* Another component of a wider load is rightly at another offset. */
static bool does_the_same(const nt_trace traces[2], nt_moment_pair pair) {
    if (instr_of(traces, pair, NT_AFTER)->kind == NT_KIND_INTRINSIC &&
        pair.at[NT_BEFORE].component != pair.at[NT_AFTER].component)
        return false;
    return nt_same_operation(instr_of(traces, pair, NT_BEFORE), instr_of(traces, pair, NT_AFTER));
}

/* How sure it is that one is meant to be the other, by a hand-written name or by the samples; or 0.
 */
static unsigned correspondence(const nt_trace traces[2], nt_moment_pair pair) {
    const nt_moment *at = pair.at;
    const char *names[2];
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const nt_instr *instr = instr_of(traces, pair, side);
        names[side] = nt_notes_of(instr->block->fn, instr)->symbol;
    }
    if (names[NT_BEFORE] && names[NT_AFTER] && strcmp(names[NT_BEFORE], names[NT_AFTER]) == 0)
        return at[NT_BEFORE].component == at[NT_AFTER].component ? NT_SAMPLES : 0;
    return nt_count_agreements(
        nt_event_at(&traces[NT_BEFORE], at[NT_BEFORE])->site, at[NT_BEFORE].component,
        nt_event_at(&traces[NT_AFTER], at[NT_AFTER])->site, at[NT_AFTER].component);
}

static nt_moment_pair pair_at(const nt_moments inputs[2], uint32_t before, uint32_t after) {
    return (nt_moment_pair){{inputs[NT_BEFORE].items[before], inputs[NT_AFTER].items[after]}};
}

static unsigned likeness(const nt_trace traces[2], nt_moment_pair pair) {
    return 2U * nt_moments_agree(traces, pair) + does_the_same(traces, pair);
}

static void undo_commutation(const nt_trace traces[2], const nt_instr *instr,
                             nt_moments inputs[2]) {
    if (!nt_is_alu(instr) || !(nt_info(instr)->flags & NT_COMMUTATIVE) ||
        nt_info(instr)->src_components[0] || inputs->count < 2)
        return;
    if (likeness(traces, pair_at(inputs, 0, 1)) + likeness(traces, pair_at(inputs, 1, 0)) >
        likeness(traces, pair_at(inputs, 0, 0)) + likeness(traces, pair_at(inputs, 1, 1))) {
        nt_moment first = inputs[NT_AFTER].items[0];
        inputs[NT_AFTER].items[0] = inputs[NT_AFTER].items[1];
        inputs[NT_AFTER].items[1] = first;
    }
}

/* A subgroup operation or a derivative also reads its operand in the other invocations. */
static bool find_in_other_invocation(const nt_trace traces[2], nt_moment_pair *pair,
                                     nt_moment_pair input) {
    const nt_trace *before = &traces[NT_BEFORE], *after = &traces[NT_AFTER];
    const nt_site *old = nt_event_at(before, input.at[NT_BEFORE])->site,
                  *new = nt_event_at(after, input.at[NT_AFTER])->site;
    for (uint32_t i = 0; i < before->invocations; i++) {
        input.at[NT_BEFORE].event = old->latest[i] - 1;
        input.at[NT_AFTER].event = new->latest[i] - 1;
        if (input.at[NT_BEFORE].event < pair->at[NT_BEFORE].event &&
            input.at[NT_AFTER].event < pair->at[NT_AFTER].event && is_suspect(traces, input)) {
            *pair = input;
            return true;
        }
    }
    return false;
}

/* Each of the next four moves the pair back and returns true, or leaves it alone. */

static bool step_to_operand(const nt_trace traces[2], nt_moment_pair *pair) {
    nt_moments inputs[2] = {nt_inputs_of_moment(&traces[NT_BEFORE], pair->at[NT_BEFORE]),
                            nt_inputs_of_moment(&traces[NT_AFTER], pair->at[NT_AFTER])};
    const nt_instr *instr = instr_of(traces, *pair, NT_AFTER);
    uint32_t count = inputs[NT_BEFORE].count, differing = 0;
    if (!does_the_same(traces, *pair) || count != inputs[NT_AFTER].count)
        return false;
    undo_commutation(traces, instr, inputs);
    for (uint32_t i = 0; i < count; i++)
        differing += !nt_moments_agree(traces, pair_at(inputs, i, i));
    for (uint32_t i = 0; i < count; i++) {
        nt_moment_pair input = pair_at(inputs, i, i);
        /* If several operands differ, a sum may only have been put in another order. */
        bool in_place = differing == 1 || !nt_is_alu(instr) || does_the_same(traces, input) ||
                        correspondence(traces, input);
        if (in_place && is_suspect(traces, input)) {
            *pair = input;
            return true;
        }
    }
    bool crosses_lanes = instr->kind == NT_KIND_TEX || nt_find_subgroup_uop(instr->op);
    for (uint32_t i = 0; !differing && crosses_lanes && i < count; i++) {
        if (find_in_other_invocation(traces, pair, pair_at(inputs, i, i)))
            return true;
    }
    return false;
}

static bool step_to_source(const nt_trace traces[2], nt_moment_pair *pair) {
    nt_moment_pair sources = *pair;
    bool from_memory = false;
    unsigned wrong_already = 0;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_moment source = nt_handed_on(&traces[side], pair->at[side]);
        if (source.event == NT_NO_EVENT)
            continue;
        const nt_instr *instr = instr_of(traces, *pair, side);
        from_memory |= instr->kind == NT_KIND_INTRINSIC && !nt_is_private_access(instr);
        sources.at[side] = source;
        wrong_already += !nt_is_shared(traces, side, source);
    }
    /* A load that sees a right store in either shader has been moved, and is itself what is wrong.
     */
    if (wrong_already <= from_memory || !is_suspect(traces, sources))
        return false;
    *pair = sources;
    return true;
}

/* The values that went into `from` and that only its own shader computes, the nearest first. */
static nt_moments find_cone(const nt_trace traces[2], unsigned side, nt_moment from) {
    nt_moments cone = {{from}, 1};
    for (uint32_t next = 0; next < cone.count; next++) {
        nt_moments inputs = nt_inputs_of_moment(&traces[side], cone.items[next]);
        if (!inputs.count && nt_has_def(nt_instr_at(&traces[side], cone.items[next]))) {
            inputs.items[0] = nt_handed_on(&traces[side], cone.items[next]);
            inputs.count = inputs.items[0].event != NT_NO_EVENT;
        }
        for (uint32_t i = 0; i < inputs.count && cone.count < MAX_CONE; i++) {
            uint32_t seen = 0;
            while (seen < cone.count && (cone.items[seen].event != inputs.items[i].event ||
                                         cone.items[seen].component != inputs.items[i].component))
                seen++;
            if (seen == cone.count && !nt_is_shared(traces, side, inputs.items[i]))
                cone.items[cone.count++] = inputs.items[i];
        }
    }
    return cone;
}

/* Whether the pass seems to have left this instruction alone, amid others that it rewrote. */
static bool is_untouched(const nt_trace traces[2], nt_moment_pair pair) {
    nt_moments inputs[2] = {nt_inputs_of_moment(&traces[NT_BEFORE], pair.at[NT_BEFORE]),
                            nt_inputs_of_moment(&traces[NT_AFTER], pair.at[NT_AFTER])};
    if (!does_the_same(traces, pair) || inputs[NT_BEFORE].count != inputs[NT_AFTER].count)
        return false;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const nt_moment at[2] = {inputs[NT_BEFORE].items[i], inputs[NT_AFTER].items[i]};
        uint32_t class = nt_scalar_at(&traces[NT_BEFORE], at[NT_BEFORE])->class;
        if (class && class == nt_scalar_at(&traces[NT_AFTER], at[NT_AFTER])->class)
            return true;
    }
    return false;
}

/* Values that a loop computes equally often are compared in the same turn. */
static bool in_same_turn(const nt_trace traces[2], nt_moment_pair pair) {
    uint32_t turns[2], lasts[2];
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const nt_event *event = nt_event_at(&traces[side], pair.at[side]);
        turns[side] = event->turn;
        lasts[side] = last_turn(&traces[side], event);
    }
    return turns[NT_BEFORE] == turns[NT_AFTER] || lasts[NT_BEFORE] != lasts[NT_AFTER];
}

/* The samples of a value in a loop are all spoilt by one wrong turn, so it has no class, though
 * this turn may be right. Zero is too common to tell. */
static bool is_among(const nt_trace traces[2], unsigned side, nt_moment moment,
                     const nt_moments *others) {
    uint64_t bits = nt_value_at(&traces[side], moment).bits;
    for (uint32_t i = 1; i < others->count && bits > 1; i++) {
        if (nt_value_at(&traces[!side], others->items[i]).bits == bits &&
            nt_instr_at(&traces[!side], others->items[i])->bit_size ==
                nt_instr_at(&traces[side], moment)->bit_size)
            return true;
    }
    return false;
}

static bool step_past_rewrite(const nt_trace traces[2], nt_moment_pair *pair) {
    nt_moments cones[2] = {find_cone(traces, NT_BEFORE, pair->at[NT_BEFORE]),
                           find_cone(traces, NT_AFTER, pair->at[NT_AFTER])};
    unsigned best = 0;
    for (uint32_t before = 1; before < cones[NT_BEFORE].count; before++) {
        for (uint32_t after = 1; after < cones[NT_AFTER].count; after++) {
            nt_moment_pair earlier = pair_at(cones, before, after);
            unsigned score = correspondence(traces, earlier) + is_untouched(traces, earlier);
            if (score > best && in_same_turn(traces, earlier) && is_suspect(traces, earlier) &&
                !is_among(traces, NT_BEFORE, earlier.at[NT_BEFORE], &cones[NT_AFTER]) &&
                !is_among(traces, NT_AFTER, earlier.at[NT_AFTER], &cones[NT_BEFORE])) {
                *pair = earlier;
                best = score;
            }
        }
    }
    return best;
}

/* A wrong value may happen to be one that is right elsewhere, as when a load gets another's offset.
 * The shader then has that value once too often, or lacks a copy of the right one. If two have only
 * changed places, they still stand as far above their user as they did. */
static bool was_changed(const nt_trace traces[2], nt_moment_pair user, nt_moment_pair input) {
    const nt_instr *before = instr_of(traces, input, NT_BEFORE),
                   *after = instr_of(traces, input, NT_AFTER);
    if (before->op != after->op && !nt_is_vec_or_mov(after))
        return false;
    return nt_scalar_at(&traces[NT_BEFORE], input.at[NT_BEFORE])->is_surplus ||
           nt_scalar_at(&traces[NT_AFTER], input.at[NT_AFTER])->is_surplus ||
           (before->op == after->op && !nt_is_const(after) &&
            input.at[NT_BEFORE].component == input.at[NT_AFTER].component &&
            instr_of(traces, user, NT_BEFORE)->id - before->id ==
                instr_of(traces, user, NT_AFTER)->id - after->id);
}

static bool step_to_changed(const nt_trace traces[2], nt_moment_pair *pair) {
    nt_moments inputs[2] = {nt_direct_inputs(&traces[NT_BEFORE], pair->at[NT_BEFORE]),
                            nt_direct_inputs(&traces[NT_AFTER], pair->at[NT_AFTER])};
    if (!does_the_same(traces, *pair) || inputs[NT_BEFORE].count != inputs[NT_AFTER].count)
        return false;
    undo_commutation(traces, instr_of(traces, *pair, NT_AFTER), inputs);
    for (uint32_t i = 0; i < inputs->count; i++) {
        nt_moment_pair input = pair_at(inputs, i, i);
        if (!nt_moments_agree(traces, input) && was_changed(traces, *pair, input)) {
            *pair = input;
            return true;
        }
    }
    return false;
}

static bool step_back(const nt_trace traces[2], nt_moment_pair *pair) {
    if (pair->at[NT_BEFORE].event == NT_NO_EVENT || pair->at[NT_AFTER].event == NT_NO_EVENT)
        return false;
    if (nt_is_shared(traces, NT_AFTER, pair->at[NT_AFTER]))
        return nt_is_phi(instr_of(traces, *pair, NT_AFTER)) && does_the_same(traces, *pair)
                   ? step_to_source(traces, pair)
                   : step_to_changed(traces, pair);
    return step_to_operand(traces, pair) || step_to_changed(traces, pair) ||
           step_to_source(traces, pair) || step_past_rewrite(traces, pair);
}

void nt_walk_back(const nt_trace traces[2], nt_moment_pair start, nt_moment_path *path) {
    nt_moment_pair pair = start;
    do
        nt_push(traces->arena, path, pair);
    while (path->count < MAX_STEPS && step_back(traces, &pair));
}
