/* Edits to single instructions and their operands. */
#include "ir/edit.h"

void nt_remove(nt_instr *instr) {
    nt_unlink(instr);
    nt_foreach_operand(use, instr)
        nt_set_use(use, NULL);
}

void nt_replace_uses(nt_instr *old, nt_instr *with) {
    nt_use *use = old->uses;
    if (!use || old == with)
        return;
    for (; use->def = with, use->next; use = use->next)
        ;
    if ((use->next = with->uses))
        use->next->link = &use->next;
    with->uses = old->uses;
    with->uses->link = &with->uses;
    old->uses = NULL;
    const nt_block *block = with->block ? with->block : old->block;
    if (block)
        nt_touch(block->fn);
}

void nt_replace(nt_instr *old, nt_instr *with) {
    nt_replace_uses(old, with);
    nt_remove(old);
}

void nt_set_index(nt_instr *instr, nt_index_key key, int32_t value) {
    *nt_find_index(instr, key) = (nt_index){key, value, NULL};
    if (instr->block)
        nt_touch(instr->block->fn);
}

nt_use *nt_phi_operand(const nt_instr *phi, const nt_instr *edge) {
    nt_foreach_operand(use, phi) {
        if (use->edge == edge)
            return use;
    }
    return NULL;
}

nt_instr *nt_new_undef(nt_function *fn, unsigned bit_size, unsigned num_components) {
    nt_instr *undef = nt_instr_new(fn, NT_OP_undefined, 0, bit_size, num_components);
    nt_insert_before(nt_after_phis(nt_first_block(&fn->body)), undef);
    return undef;
}

void nt_set_condition(nt_instr *jump, nt_instr *condition) {
    assert(jump->kind == NT_KIND_JUMP);
    if (condition && !jump->num_srcs) {
        jump->srcs = nt_raw_array(&jump->block->fn->shader->arena, nt_use, 1);
        jump->srcs[0] = (nt_use){.user = jump};
        jump->num_srcs = 1;
    }
    if (jump->num_srcs)
        nt_set_src(jump, 0, condition);
    jump->num_srcs = condition != NULL;
}
