/* Prints what one invocation does: its values, its stores and its branches, each with its line. */
#include <inttypes.h>

#include "exec/env/address.h"
#include "exec/machine/uops.h"

/* False if the traced invocation is not among the active lanes. */
static bool start_line(const nt_machine *m, nt_loc loc, unsigned *lane) {
    *lane = m->traced - nt_lane_index(m, 0);
    if (!m->trace || *lane >= m->width || !(m->active >> *lane & 1))
        return false;
    if (loc.source && loc.offset != NT_NO_OFFSET)
        nt_buf_printf(m->trace, "%4" PRIu64 ": ", nt_loc_line(loc));
    return true;
}

static bool is_float_type(const nt_instr *instr, nt_index_key key) {
    return instr->kind == NT_KIND_INTRINSIC &&
           nt_type_base((unsigned)nt_index_value(instr, key)) == NT_TYPE_float;
}

/* NIR's values have no types, so a float is known by what makes it or uses it. */
static void put_value(const nt_machine *m, nt_vregs value, unsigned mask, bool is_float,
                      unsigned lane) {
    for (unsigned c = 0; c < value.count; c++) {
        nt_buf_puts(m->trace, c ? ", " : "");
        if (mask >> c & 1)
            nt_describe_number(
                nt_component(m, value, c, lane), value.bits,
                is_float || m->program->vregs.items[value.vregs[c]].uses & NT_USE_FLOAT, m->trace);
        else
            nt_buf_putc(m->trace, '_');
    }
}

static void put_store(nt_machine *m, const nt_uop *store, unsigned lane) {
    const nt_access_uop *access = store->access;
    put_value(m, access->value, access->mask, is_float_type(store->instr, NT_IDX_src_type), lane);
    nt_spot spot = nt_locate(m, access, lane);
    if (spot.tag == NT_POINTER_PLACE) {
        nt_buf_puts(m->trace, " to ");
        nt_spell_address(m->env, m->program->shader->info.stage,
                         (nt_address){spot.offset / 4, spot.place}, m->trace);
    } else if (spot.tag == NT_POINTER_SHARED) {
        nt_buf_printf(m->trace, " to shared byte %" PRIu64, spot.offset);
    } else if (spot.tag == NT_POINTER_INVALID) {
        nt_buf_puts(m->trace, " out of bounds");
    }
}

void nt_uop_trace(nt_machine *m, const nt_uop *uop) {
    const nt_instr *instr = uop->instr;
    const nt_call_uop *call = uop->call;
    unsigned lane;
    if (!start_line(m, nt_instr_loc(instr), &lane))
        return;
    if (call->result.count)
        nt_buf_printf(m->trace, "%s = ", nt_name(instr).text);
    nt_buf_printf(m->trace, "%s%s", nt_info(instr)->name,
                  call->result.count || call->num_srcs ? ": " : "");
    const nt_uop *last = uop > m->program->uops.items ? uop - 1 : uop;
    if (call->result.count) {
        put_value(m, call->result, UINT16_MAX, is_float_type(instr, NT_IDX_dest_type), lane);
    } else if (last->instr == instr && last->stores && instr->op != NT_INTR_copy_deref) {
        put_store(m, last, lane);
    } else {
        for (uint32_t i = 0, shown = 0; i < call->num_srcs; i++) {
            const nt_instr *src = nt_src(instr, i);
            bool is_name = nt_is_deref(src) || src->op == NT_INTR_decl_reg;
            nt_buf_puts(m->trace, shown++ ? "; " : "");
            if (is_name)
                nt_buf_puts(m->trace, nt_name(src).text);
            else
                put_value(m, call->srcs[i], UINT16_MAX, false, lane);
        }
    }
    nt_buf_putc(m->trace, '\n');
}

void nt_trace_branch(const nt_machine *m, const nt_flat_block *block, uint64_t taken) {
    const nt_instr *branch = block->branch;
    const nt_cf *next = branch->block->cf.next;
    bool is_if = next && next->kind == NT_CF_IF;
    unsigned lane;
    if (start_line(m,
                   is_if ? nt_shader_loc(m->program->shader, next->offset) : nt_instr_loc(branch),
                   &lane))
        nt_buf_printf(m->trace, "if %s: %s\n", nt_name(nt_src(branch, 0)).text,
                      taken >> lane & 1 ? "true" : "false");
}
