/* Finds the first wrong value, and keeps what the traces say of it in the check's result. */
#include "check/explain/trace.h"
#include "printer/printer.h"

static void describe_moments(const nt_trace *trace, const nt_moments *moments, nt_buf *out) {
    for (uint32_t i = 0; i < moments->count; i++) {
        nt_moment moment = moments->items[i];
        nt_buf_puts(out, i ? ", " : "");
        nt_describe_number(nt_value_at(trace, moment), nt_instr_at(trace, moment)->bit_size,
                           nt_scalar_at(trace, moment)->is_float, out);
    }
}

static void name_moments(const nt_trace *trace, const nt_moments *moments, nt_buf *out) {
    const nt_instr *instr = nt_instr_at(trace, moments->items[0]);
    const char *letters = instr->num_components > 4 ? "abcdefghijklmnop" : "xyzw";
    nt_buf_printf(out, "%s%s", nt_name(instr).text, instr->num_components > 1 ? "." : "");
    for (uint32_t i = 0; i < moments->count && instr->num_components > 1; i++)
        nt_buf_putc(out, letters[moments->items[i].component]);
}

static void keep_operands(const nt_trace *trace, nt_moment moment, nt_shown_value *shown,
                          nt_check_result *result) {
    const nt_site *site = nt_event_at(trace, moment)->site;
    nt_buf text = {0};
    for (unsigned index = 0; index < site->operands.count; index++) {
        nt_moments read = nt_operand_moments(trace, moment, index);
        /* A phi reads only one of its operands. */
        if (!read.count || (nt_is_phi(site->instr) && nt_value_at(trace, read.items[0]).bits !=
                                                          nt_value_at(trace, moment).bits))
            continue;
        nt_shown_operand operand;
        name_moments(trace, &read, &text);
        operand.name = nt_keep_text(result, &text);
        describe_moments(trace, &read, &text);
        operand.value = nt_keep_text(result, &text);
        nt_push(&result->arena, &shown->operands, operand);
    }
}

static nt_shown_value keep_first(const nt_trace *trace, nt_moment moment, nt_check_result *result) {
    const nt_event *first = nt_event_at(trace, moment);
    const nt_instr *instr = first->site->instr;
    nt_shown_value shown = {.execution = first->turn + 1, .is_vector = instr->num_components > 1};
    nt_buf text = {0};
    nt_print_instr(instr, &text);
    shown.instruction = nt_keep_text(result, &text);
    nt_loc loc = nt_instr_loc(instr);
    if (loc.source && loc.source->name && loc.offset != NT_NO_OFFSET) {
        shown.file = nt_arena_text(&result->arena, nt_span_of(loc.source->name));
        shown.line = nt_loc_line(loc);
    }
    keep_operands(trace, moment, &shown, result);
    if (nt_has_def(instr)) {
        shown.name = nt_arena_text(&result->arena, nt_span_of(nt_name(instr).text));
        describe_moments(trace, &(nt_moments){{moment}, 1}, &text);
        shown.result = nt_keep_text(result, &text);
    }
    return shown;
}

/* Gives each site, as its `latest`, its last event up to `until`, or else its first after that. */
static void rewind_to(nt_trace *trace, uint32_t invocation, uint32_t until) {
    nt_foreach_item(site, &trace->sites) {
        if ((*site)->latest)
            (*site)->latest[invocation] = 0;
    }
    for (uint32_t at = 0; at < trace->events.count; at++) {
        const nt_event *event = &trace->events.items[at];
        if (event->invocation == invocation && (at <= until || !event->site->latest[invocation]))
            event->site->latest[invocation] = at + 1;
    }
}

static nt_traced_value keep_value(const nt_trace *trace, const nt_site *site, uint32_t invocation,
                                  nt_check_result *result) {
    uint8_t count = site->instr->num_components;
    uint32_t *classes = nt_new_array(&result->arena, uint32_t, count);
    uint64_t *bits = nt_new_array(&result->arena, uint64_t, count);
    uint32_t event = site->latest ? site->latest[invocation] - 1 : NT_NO_EVENT;
    nt_moments all = {0};
    for (uint8_t c = 0; c < count; c++) {
        classes[c] = site->scalars[c].class;
        all.items[all.count++] = (nt_moment){event, c};
        bits[c] = event == NT_NO_EVENT ? 0 : nt_value_at(trace, all.items[c]).bits;
    }
    nt_traced_value value = {.instr = nt_refer_to(site->instr),
                             .num_components = count,
                             .bits = bits,
                             .classes = classes};
    if (event != NT_NO_EVENT) {
        nt_buf text = {0};
        describe_moments(trace, &all, &text);
        value.text = nt_keep_text(result, &text);
    }
    return value;
}

static bool run_in_step(const nt_site *before, const nt_site *after) {
    bool in_step = before->sampled == after->sampled;
    nt_foreach_lane(sample, before->sampled)
        in_step &= before->runs[sample] == after->runs[sample];
    return in_step;
}

static nt_wrong_value keep_pair(const nt_trace traces[2], nt_moment_pair pair) {
    nt_wrong_value wrong = {0};
    const nt_site *sites[2] = {0};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        if (pair.at[side].event == NT_NO_EVENT)
            continue;
        sites[side] = nt_event_at(&traces[side], pair.at[side])->site;
        wrong.instrs[side] = nt_refer_to(sites[side]->instr);
        wrong.components[side] = pair.at[side].component;
    }
    wrong.in_step =
        sites[NT_BEFORE] && sites[NT_AFTER] && run_in_step(sites[NT_BEFORE], sites[NT_AFTER]);
    return wrong;
}

/* The other causes are faults of one instruction, which the finding names already. */
static bool has_wrong_value(nt_check_cause cause) {
    return cause == NT_CAUSE_VALUE || cause == NT_CAUSE_UNDEFINED || cause == NT_CAUSE_ENDLESS;
}

void nt_explain(nt_checker *c, nt_check_result *result) {
    nt_trace traces[2];
    nt_difference finding = c->finding;
    uint32_t first_invocation = c->trial.launch.first;
    if (finding.cause == NT_CAUSE_DIVERGENCE || !nt_record_failure(c, traces))
        return;
    uint32_t invocation = nt_find_invocation(c, traces);
    nt_record_samples(c, traces, invocation);
    nt_find_classes(traces);

    nt_explanation *explanation = result->explanation = nt_new(&result->arena, nt_explanation);
    nt_moment_path path = {0};
    nt_moment_pair first = {{{NT_NO_EVENT, 0}, {NT_NO_EVENT, 0}}}, start;
    if (has_wrong_value(finding.cause) && nt_find_last_wrong(&finding, traces, invocation, &start))
        nt_walk_back(traces, start, &path);
    nt_foreach_item(pair, &path)
        nt_push(&result->arena, &explanation->path, keep_pair(traces, first = *pair));
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        if (first.at[side].event != NT_NO_EVENT) {
            invocation = nt_event_at(&traces[side], first.at[side])->invocation;
            explanation->first[side] = keep_first(&traces[side], first.at[side], result);
        }
    }
    explanation->invocation = first_invocation + invocation;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        rewind_to(&traces[side], invocation, first.at[side].event);
        nt_foreach_item(site, &traces[side].sites) {
            if (nt_has_def((*site)->instr))
                nt_push(&result->arena, &explanation->values[side],
                        keep_value(&traces[side], *site, invocation, result));
        }
    }
}
