/* Decodes both shaders again with a watch after each instruction, and runs them. */
#include "check/explain/trace.h"

/* A longer run is explained only by its output. */
enum { MAX_EVENTS = 1 << 19, MAX_SITES = 1 << 15, MAX_LATEST = 1 << 24 };
#define RUN_BUDGET UINT64_C(64000000)
#define SAMPLE_BUDGET UINT64_C(2000000)

/* What a watch carries. The machine knows only of its first member. */
typedef struct watch {
    nt_call_uop call;
    nt_trace *trace;
    nt_site *site;
} watch;

static nt_site *site_of(const nt_trace *trace, const nt_instr *instr) {
    return nt_map_get(&trace->site_by_instr, (uintptr_t)instr);
}

static void add_sample(nt_site *site, unsigned sample, const nt_exec_value *values) {
    for (unsigned c = 0; c < site->instr->num_components; c++) {
        uint32_t hash = (uint32_t)nt_mix(values[c].bits);
        if (!site->runs[sample])
            site->scalars[c].first[sample] = hash;
        site->scalars[c].last[sample] = hash;
    }
    site->runs[sample]++;
    site->sampled |= UINT64_C(1) << sample;
}

/* The first and the last invocation, which shaders often single out, and two between. */
static uint32_t sampled_invocation(uint32_t count, unsigned lane) {
    return (count - 1) * lane / (NT_SAMPLED_LANES - 1);
}

static void add_event(nt_trace *trace, nt_site *site, uint32_t invocation,
                      const nt_exec_value *values) {
    if ((trace->overflowed |= trace->events.count == MAX_EVENTS))
        return;
    if (!site->latest)
        site->latest = nt_new_array(trace->arena, uint32_t, trace->invocations);
    uint32_t last = site->latest[invocation];
    uint32_t turn = last ? trace->events.items[last - 1].turn + 1 : 0;
    nt_push(trace->arena, &trace->events,
            (nt_event){.site = site,
                       .invocation = invocation,
                       .turn = turn,
                       .values = trace->values.count,
                       .sources = trace->sources.count});
    for (unsigned c = 0; c < site->instr->num_components; c++)
        nt_push(trace->arena, &trace->values, values[c]);
    nt_foreach_item(operand, &site->operands) {
        const uint32_t *latest = operand->site ? operand->site->latest : NULL;
        nt_push(trace->arena, &trace->sources, latest ? latest[invocation] - 1 : NT_NO_EVENT);
    }
    site->latest[invocation] = trace->events.count;
}

static void record(nt_machine *m, const nt_uop *uop) {
    const watch *seen = (const watch *)uop->call;
    nt_trace *trace = seen->trace;
    nt_foreach_lane(lane, m->active) {
        uint32_t invocation = m->wave->first + (uint32_t)lane;
        nt_exec_value values[NT_MAX_COMPONENTS] = {0};
        for (unsigned c = 0; c < seen->call.result.count; c++)
            values[c] = nt_component(m, seen->call.result, c, lane);
        if (!trace->run && invocation < trace->invocations)
            add_event(trace, seen->site, invocation, values);
        for (unsigned i = 0; trace->run && i < NT_SAMPLED_LANES; i++) {
            if (invocation == sampled_invocation(m->launch.count, i))
                add_sample(seen->site, trace->run * NT_SAMPLED_LANES + i, values);
        }
    }
}

static nt_site *add_site(nt_trace *trace, const nt_program *program, const nt_uop *uop) {
    const nt_instr *instr = uop->instr;
    nt_site *site = nt_new(trace->arena, nt_site);
    site->instr = instr;
    site->scalars = nt_new_array(trace->arena, nt_traced_scalar, instr->num_components);
    nt_vregs result = uop->call->result;
    bool makes_float = nt_is_alu(instr) && nt_type_base(nt_info(instr)->dest_type) == NT_TYPE_float;
    for (unsigned c = 0; c < NT_MIN(result.count, instr->num_components); c++)
        site->scalars[c].is_float =
            makes_float || program->vregs.items[result.vregs[c]].uses & NT_USE_FLOAT;
    nt_push(trace->arena, &trace->sites, site);
    return *nt_map_slot(trace->arena, &trace->site_by_instr, (uintptr_t)instr) = site;
}

static void add_operands(nt_trace *trace, nt_site *site, const nt_instr *instr) {
    nt_foreach_operand(use, instr) {
        if (nt_is_deref(use->def))
            add_operands(trace, site, use->def);
        else if (use->def->op != NT_INTR_decl_reg)
            nt_push(trace->arena, &site->operands,
                    (nt_traced_operand){use, site_of(trace, use->def)});
    }
}

static void take_over_watches(nt_trace *trace, nt_program *program) {
    nt_foreach_item(uop, &program->uops) {
        if (uop->run != nt_uop_trace)
            continue;
        watch *seen = nt_new(trace->arena, watch);
        *seen = (watch){.call = *uop->call, .trace = trace, .site = site_of(trace, uop->instr)};
        if (!seen->site)
            seen->site = add_site(trace, program, uop);
        uop->run = uop->track = record;
        uop->call = &seen->call;
    }
    nt_foreach_item(site, &trace->sites)
        add_operands(trace, *site, (*site)->instr);
    nt_foreach_body(fn, program->shader) {
        nt_foreach_block(block, fn) {
            if (block->last->num_srcs && site_of(trace, nt_src(block->last, 0)))
                nt_push(trace->arena, &trace->conditions, site_of(trace, nt_src(block->last, 0)));
        }
    }
}

static bool prepare_side(nt_checker *c, unsigned side, nt_trace *trace) {
    nt_program *program = &c->programs[side];
    nt_machine *m = &c->machines[side], plain = *m;
    *trace = (nt_trace){.arena = &c->env.arena, .invocations = c->trial.launch.count};
    if (!nt_decode_shader(program, program->shader, &c->env, &c->layouts, NT_WATCH_TRACE) ||
        !nt_machine_init(m, program, &c->env, side, c->whole.count))
        return false;
    m->bridge = plain.bridge;
    m->whole_subgroups = plain.whole_subgroups;
    m->whole_quads = plain.whole_quads;
    m->reference = plain.reference;
    take_over_watches(trace, program);
    return trace->sites.count <= MAX_SITES &&
           (uint64_t)trace->sites.count * trace->invocations <= MAX_LATEST;
}

bool nt_record_failure(nt_checker *c, nt_trace traces[2]) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        if (!prepare_side(c, side, &traces[side]))
            return false;
    }
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        nt_check_run_side(c, side, true,
                          RUN_BUDGET / (c->finding.cause == NT_CAUSE_ENDLESS ? 64 : 1));
    return c->finding.cause == NT_CAUSE_ENDLESS ||
           (!traces[NT_BEFORE].overflowed && !traces[NT_AFTER].overflowed);
}

void nt_record_samples(nt_checker *c, nt_trace traces[2], uint32_t invocation) {
    for (nt_trace *trace = traces; trace < traces + 2; trace++) {
        nt_foreach_item(event, &trace->events) {
            for (unsigned i = 0; i < NT_SAMPLED_LANES; i++) {
                if (event->invocation ==
                    (i == 1 ? invocation : sampled_invocation(trace->invocations, i)))
                    add_sample(event->site, i, trace->values.items + event->values);
            }
        }
    }
    nt_rng rng = {c->options.seed + 1};
    for (uint32_t run = 1; run < NT_SAMPLED_RUNS; run++) {
        traces[NT_BEFORE].run = traces[NT_AFTER].run = run;
        nt_choose_input(c, run, &rng, false);
        bool ended = nt_check_run_side(c, NT_BEFORE, false, SAMPLE_BUDGET) &&
                     nt_check_run_side(c, NT_AFTER, false, SAMPLE_BUDGET);
        /* Two runs that were cut short were cut at different places. */
        for (nt_trace *trace = traces; !ended && trace < traces + 2; trace++) {
            nt_foreach_item(site, &trace->sites)
                (*site)->sampled &= ~(nt_bit_mask(NT_SAMPLED_LANES) << run * NT_SAMPLED_LANES);
        }
    }
}
