/* Edits to operands, and to where an instruction stands. */
#include "api/request.h"

static bool need_operand(const nt_request *r, unsigned operand) {
    return operand < r->at->num_srcs ||
           nt_deny(r, "this '%s' has no operand %u", nt_info(r->at)->name, operand);
}

bool nt_instr_set_operand(nt_instr *instr, unsigned operand, nt_instr *value) {
    nt_request r = NT_REQUEST(instr ? instr : value);
    if (!nt_need_live(&r, instr, "the instruction") || !nt_need_value(&r, value, "the value") ||
        !need_operand(&r, operand))
        return false;
    nt_set_src(instr, operand, value);
    return true;
}

bool nt_instr_set_swizzle(nt_instr *alu, unsigned operand, unsigned channel, unsigned component) {
    nt_request r = NT_REQUEST(alu);
    if (!nt_need_live(&r, alu, "the instruction") || !need_operand(&r, operand))
        return false;
    if (!nt_is_alu(alu))
        return nt_deny(&r, "only ALU instructions swizzle");
    if (channel >= nt_alu_channels(alu, operand))
        return nt_deny(&r, "operand %u has no channel %u", operand, channel);
    if (component >= NT_MAX_COMPONENTS)
        return nt_deny(&r, "no value has a component %u", component);
    alu->srcs[operand].swizzle = nt_swizzle_with(alu->srcs[operand].swizzle, channel, component);
    nt_touch(alu->block->fn);
    return true;
}

bool nt_instr_move(nt_instr *instr, nt_instr *before) {
    nt_request r = NT_REQUEST(before ? before : instr);
    if (!nt_need_live(&r, before, "the place") || !nt_need_movable(&r, instr))
        return false;
    if (instr != before)
        nt_move_before(before, instr);
    return true;
}

bool nt_instr_replace_uses(nt_instr *value, nt_instr *with) {
    nt_request r = NT_REQUEST(value ? value : with);
    if (!nt_need_live(&r, value, "the value") || !nt_need_value(&r, with, "the replacement"))
        return false;
    nt_foreach_use(use, value) {
        if (use->user != with && value != with)
            nt_set_use(use, with);
    }
    return true;
}

bool nt_instr_remove(nt_instr *instr) {
    nt_request r = NT_REQUEST(instr);
    if (!nt_need_live(&r, instr, "the instruction"))
        return false;
    r.is_probe = true;
    if (instr->kind == NT_KIND_JUMP)
        return nt_deny(&r, "a block keeps its jump; change it with nt_block_set_jump");
    nt_foreach_use(use, instr) {
        if (use->user != instr)
            return nt_deny(&r, "%s is still used, by a '%s'", nt_name(instr).text,
                           nt_info(use->user)->name);
    }
    nt_remove(instr);
    return true;
}
