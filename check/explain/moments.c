/* Follows one value of one run back to those that it was made from. */
#include "check/explain/trace.h"
#include "check/graph/graph.h"
#include "ir/query.h"
#include "utils/span.h"

static const nt_moment never = {NT_NO_EVENT, 0};

static void add_moment(nt_moments *list, nt_moment moment) {
    if (list->count < NT_COUNT(list->items))
        list->items[list->count++] = moment;
}

unsigned nt_site_stored_operand(const nt_site *store) {
    const nt_instr *instr = store->instr;
    /* An atomic stores its last operand, or something made from it. */
    int src = nt_stored_operand(instr);
    src = src < 0 ? (int)instr->num_srcs - 1 : src;
    unsigned index = 0;
    while (index < store->operands.count && store->operands.items[index].use != &instr->srcs[src])
        index++;
    return index;
}

nt_moments nt_operand_moments(const nt_trace *trace, nt_moment moment, unsigned index) {
    const nt_event *event = nt_event_at(trace, moment);
    const nt_instr *instr = event->site->instr;
    nt_moments read = {0};
    uint32_t source = index < event->site->operands.count
                          ? trace->sources.items[event->sources + index]
                          : NT_NO_EVENT;
    if (source == NT_NO_EVENT)
        return read;
    const nt_use *use = event->site->operands.items[index].use;
    if (nt_is_phi(instr)) {
        add_moment(&read, (nt_moment){source, moment.component});
    } else if (!nt_is_alu(instr)) {
        bool masked = instr->kind == NT_KIND_INTRINSIC && nt_find_index(instr, NT_IDX_write_mask) &&
                      index == nt_site_stored_operand(event->site);
        for (uint8_t c = 0; c < use->def->num_components; c++) {
            if (!masked || nt_index_value(instr, NT_IDX_write_mask) >> c & 1)
                add_moment(&read, (nt_moment){source, c});
        }
    } else if (nt_info(instr)->src_components[index]) {
        for (unsigned i = 0; i < nt_alu_channels(instr, index); i++)
            add_moment(&read, (nt_moment){source, (uint8_t)nt_swizzle_at(use->swizzle, i)});
    } else {
        add_moment(&read,
                   (nt_moment){source, (uint8_t)nt_swizzle_at(use->swizzle, moment.component)});
    }
    return read;
}

static nt_moment only_operand(const nt_trace *trace, nt_moment moment, unsigned index) {
    nt_moments read = nt_operand_moments(trace, moment, index);
    return read.count ? read.items[0] : never;
}

nt_moment nt_skip_moves(const nt_trace *trace, nt_moment moment) {
    while (moment.event != NT_NO_EVENT && nt_is_vec_or_mov(nt_instr_at(trace, moment))) {
        const nt_instr *move = nt_instr_at(trace, moment);
        if (nt_event_at(trace, moment)->site->operands.count != move->num_srcs)
            break;
        nt_moment source =
            only_operand(trace, moment, move->op == NT_ALU_mov ? 0 : moment.component);
        if (source.event == NT_NO_EVENT)
            break;
        moment = source;
    }
    return moment;
}

static bool is_select(const nt_instr *instr) {
    return instr->op == NT_ALU_bcsel || instr->op == NT_ALU_b32csel;
}

static nt_moment chosen_by(const nt_trace *trace, nt_moment select) {
    nt_moment condition = only_operand(trace, select, 0);
    if (condition.event == NT_NO_EVENT)
        return never;
    return only_operand(trace, select, nt_value_at(trace, condition).bits ? 1 : 2);
}

nt_moments nt_direct_inputs(const nt_trace *trace, nt_moment moment) {
    const nt_site *site = nt_event_at(trace, moment)->site;
    nt_moments inputs = {0};
    unsigned first = 0, end = nt_is_phi(site->instr) ? 0 : site->operands.count;
    if (nt_is_vec_or_mov(site->instr) && site->instr->op != NT_ALU_mov)
        first = moment.component;
    if (nt_is_vec_or_mov(site->instr) || is_select(site->instr))
        end = first + 1;
    for (unsigned index = first; index < end; index++) {
        nt_moments read = nt_operand_moments(trace, moment, index);
        for (uint32_t i = 0; i < read.count; i++)
            add_moment(&inputs, read.items[i]);
    }
    nt_moment chosen = is_select(site->instr) ? chosen_by(trace, moment) : never;
    if (chosen.event != NT_NO_EVENT)
        add_moment(&inputs, chosen);
    return inputs;
}

nt_moments nt_inputs_of_moment(const nt_trace *trace, nt_moment moment) {
    nt_moments inputs = nt_direct_inputs(trace, moment);
    for (uint32_t i = 0; i < inputs.count; i++)
        inputs.items[i] = nt_skip_moves(trace, inputs.items[i]);
    return inputs;
}

/* The record does not say which way control came, but the latest operand with the phi's bits is the
 * one that it took. */
static nt_moment taken_by_phi(const nt_trace *trace, nt_moment phi) {
    nt_moment taken = never;
    for (unsigned index = 0; index < nt_event_at(trace, phi)->site->operands.count; index++) {
        nt_moment source = only_operand(trace, phi, index);
        if (source.event != NT_NO_EVENT &&
            nt_value_at(trace, source).bits == nt_value_at(trace, phi).bits &&
            (taken.event == NT_NO_EVENT || source.event > taken.event))
            taken = source;
    }
    return taken;
}

/* load_shared and store_shared; for registers and variables, also the same one. */
static bool may_feed(const nt_instr *store, const nt_instr *load) {
    nt_span stored = nt_span_of(nt_info(store)->name), loaded = nt_span_of(nt_info(load)->name);
    if (!nt_span_take(&stored, "store_") || !nt_span_take(&loaded, "load_") ||
        !nt_spans_equal(stored, loaded))
        return false;
    if (load->op == NT_INTR_load_reg || load->op == NT_INTR_load_reg_indirect)
        return nt_src(store, 1) == nt_src(load, 0);
    return load->op != NT_INTR_load_deref ||
           nt_deref_var(nt_src(store, 0)) == nt_deref_var(nt_src(load, 0));
}

bool nt_is_private_access(const nt_instr *access) {
    if (access->num_srcs && nt_is_deref(nt_src(access, 0)))
        return nt_as_deref(nt_src(access, 0))->modes &
               (NT_MODE_function_temp | NT_MODE_shader_temp);
    const char *name = nt_info(access)->name;
    return strstr(name, "_reg") || strstr(name, "_scratch");
}

/* Likewise, the latest store of the load's bits is taken for the one that it read. */
static nt_moment read_by_load(const nt_trace *trace, nt_moment load) {
    enum { REACH = 1 << 16 };
    const nt_event *reader = nt_event_at(trace, load);
    for (uint32_t at = load.event; at-- && load.event - at < REACH;) {
        const nt_event *event = &trace->events.items[at];
        if (nt_has_def(event->site->instr) || !may_feed(event->site->instr, reader->site->instr) ||
            (event->invocation != reader->invocation && nt_is_private_access(reader->site->instr)))
            continue;
        nt_moments stored =
            nt_operand_moments(trace, (nt_moment){at, 0}, nt_site_stored_operand(event->site));
        for (uint32_t i = 0; i < stored.count; i++) {
            /* Where components are equal, the one in the load's place is the likeliest. */
            nt_moment value = stored.items[(i + load.component) % stored.count];
            if (nt_value_at(trace, value).bits == nt_value_at(trace, load).bits)
                return value;
        }
    }
    return never;
}

nt_moment nt_handed_on(const nt_trace *trace, nt_moment moment) {
    const nt_instr *instr = nt_instr_at(trace, moment);
    nt_moment source = never;
    if (nt_is_phi(instr))
        source = taken_by_phi(trace, moment);
    else if (is_select(instr))
        source = chosen_by(trace, moment);
    else if (instr->kind == NT_KIND_INTRINSIC && nt_has_def(instr))
        source = read_by_load(trace, moment);
    return nt_skip_moves(trace, source);
}
