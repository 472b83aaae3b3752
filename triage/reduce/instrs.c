/* Cuts to single instructions and their operands. None makes an undef. */
#include "ir/query.h"
#include "triage/reduce/cut.h"

/* Pointers and registers must stay what they are, so they go only with their users. */
static bool is_plain(const nt_instr *instr) {
    return nt_has_def(instr) && !nt_is_deref(instr) && instr->op != NT_INTR_decl_reg;
}

static bool same_shape(const nt_instr *a, const nt_instr *b) {
    return a->bit_size == b->bit_size && a->num_components == b->num_components;
}

static bool is_all(const nt_instr *instr, uint64_t value) {
    for (unsigned i = 0; nt_is_const(instr) && i < instr->num_components; i++) {
        if (nt_const_values(instr)[i] != value)
            return false;
    }
    return nt_is_const(instr);
}

void nt_cut_effect(nt_cut *cut, nt_instr *instr) {
    if (!instr->uses && !nt_can_eliminate(instr) && nt_take(cut))
        nt_remove(instr);
}

void nt_cut_unused(nt_cut *cut, nt_instr *instr) {
    if (!instr->uses && nt_can_eliminate(instr) && nt_take(cut))
        nt_remove(instr);
}

void nt_cut_to_constant(nt_cut *cut, nt_instr *instr) {
    if (!is_plain(instr) || is_all(instr, 0) || is_all(instr, cut->variant) || !nt_take(cut))
        return;
    uint64_t values[NT_MAX_COMPONENTS];
    for (unsigned i = 0; i < instr->num_components; i++)
        values[i] = cut->variant;
    nt_builder b = nt_builder_after(instr);
    nt_replace(instr, nt_build_const(&b, values, instr->bit_size, instr->num_components));
}

/* Where the widths differ, a move of one component bridges them. */
void nt_cut_to_operand(nt_cut *cut, nt_instr *instr) {
    if (!is_plain(instr) || cut->variant >= instr->num_srcs)
        return;
    nt_use *operand = &instr->srcs[cut->variant];
    nt_instr *with = operand->def;
    if (with == instr || !is_plain(with) || with->bit_size != instr->bit_size || !nt_take(cut))
        return;
    if (!same_shape(with, instr)) {
        nt_swizzle swizzle = nt_splat(nt_is_alu(instr) ? nt_swizzle_at(operand->swizzle, 0) : 0);
        nt_foreach_use(use, instr) {
            if (nt_is_alu(use->user)) {
                use->swizzle = swizzle;
                nt_set_use(use, with);
            }
        }
        nt_builder b = nt_builder_after(instr);
        if (instr->uses)
            with = nt_build_swizzle(&b, (nt_alu_src){with, swizzle}, instr->num_components);
    }
    nt_replace(instr, with);
}

/* The instruction before, which dominates `instr`, skipping over ifs and loops. */
static nt_instr *dominator(const nt_instr *instr) {
    if (instr->prev)
        return instr->prev;
    const nt_cf *construct =
        instr->block->cf.prev ? instr->block->cf.prev : nt_parent(&instr->block->cf);
    return construct && construct->kind != NT_CF_BLOCK ? nt_block_before(construct)->last : NULL;
}

static bool equal_constants(const nt_instr *a, const nt_instr *b) {
    return nt_is_const(a) && nt_is_const(b) && same_shape(a, b) &&
           !memcmp(nt_const_values(a), nt_const_values(b), a->num_components * sizeof(uint64_t));
}

/* Long shaders are cut down by other means first, so searches need not go far. */
enum { REACH = 200 };

static nt_instr *earlier_value(const nt_instr *instr, bool nearest) {
    nt_instr *found = NULL, *at = dominator(instr);
    for (unsigned i = 0; at && i < REACH && !(found && nearest); i++, at = dominator(at)) {
        if (is_plain(at) && !nt_is_const(at) && !nt_is_undef(at) && same_shape(at, instr))
            found = at;
    }
    return found;
}

static nt_instr *earlier_constant(const nt_instr *instr) {
    unsigned budget = REACH;
    nt_foreach_block(block, instr->block->fn) {
        nt_foreach_instr(other, block) {
            if (other == instr || !budget--)
                return NULL;
            if (equal_constants(other, instr))
                return other;
        }
    }
    return NULL;
}

/* A store to buffer 0 at offset 0 reads better than one whose value is also its address. And an
 * operand that must be uniform or aligned may be neither once it is just any value. */
static bool is_plain_address(const nt_instr *instr) {
    nt_foreach_use(use, instr) {
        if (use->user->kind == NT_KIND_INTRINSIC)
            return nt_is_const(instr);
    }
    return false;
}

void nt_cut_to_earlier(nt_cut *cut, nt_instr *instr) {
    if (!is_plain(instr) || (cut->variant == 2 ? !nt_is_const(instr) : is_plain_address(instr)) ||
        !nt_take(cut))
        return;
    nt_instr *with =
        cut->variant == 2 ? earlier_constant(instr) : earlier_value(instr, cut->variant == 0);
    if (!with)
        return;
    nt_instr *top = nt_after_phis(nt_first_block(&instr->block->fn->body));
    if (cut->variant == 2 && with->block != top->block && with->block != instr->block)
        nt_move_before(top, with);
    nt_replace(instr, with);
}

static nt_instr *varying_input(nt_builder *b, const nt_instr *like) {
    bool is_fragment = b->fn->shader->info.stage == NT_STAGE_FRAGMENT;
    if (like->bit_size == 1)
        return is_fragment ? nt_build_intrinsic(b, NT_INTR_load_front_face, NULL, 1, 1) : NULL;
    return like->bit_size == 32
               ? nt_build_intrinsic(b, NT_INTR_load_subgroup_invocation, NULL, 32, 1)
               : NULL;
}

static nt_instr *uniform_input(nt_builder *b, const nt_instr *like) {
    nt_instr *offset = nt_build_int(b, 0, 32);
    bool is_bool = like->bit_size == 1;
    nt_instr *load = nt_build_intrinsic(b, NT_INTR_load_push_constant, &offset,
                                        is_bool ? 32 : like->bit_size, like->num_components);
    nt_set_index(load, NT_IDX_base, (int32_t)(like->number % 16 * 16));
    return is_bool ? nt_build2(b, NT_ALU_ieq, load, offset) : load;
}

void nt_cut_to_input(nt_cut *cut, nt_instr *instr) {
    if (!is_plain(instr) || !instr->num_srcs || (cut->variant && instr->num_components > 1) ||
        !nt_take(cut))
        return;
    nt_builder b = nt_builder_after(instr);
    nt_instr *with = cut->variant ? varying_input(&b, instr) : uniform_input(&b, instr);
    if (with)
        nt_replace(instr, with);
}

static bool has_write_mask(const nt_instr *instr) {
    return instr->kind == NT_KIND_INTRINSIC && nt_find_index(instr, NT_IDX_write_mask);
}

/* A store through a deref is tied to its type, so it gives way to a store to a buffer. */
void nt_cut_stored_value(nt_cut *cut, nt_instr *store) {
    if (!has_write_mask(store) || store->num_srcs < 2 || store->op == NT_INTR_store_reg)
        return;
    nt_instr *value = nt_src(store, store->op == NT_INTR_store_deref);
    if (cut->variant >= value->num_srcs)
        return;
    nt_instr *with = nt_src(value, cut->variant);
    if (!is_plain(with) || nt_is_const(with) || !nt_take(cut))
        return;
    nt_builder b = nt_builder_before(store);
    if (with->bit_size == 1)
        with = nt_build1(&b, NT_ALU_b2i32, with);
    if (store->op == NT_INTR_store_deref) {
        nt_instr *zero = nt_build_int(&b, 0, 32), *srcs[] = {with, zero, zero};
        nt_build_intrinsic(&b, NT_INTR_store_ssbo, srcs, 0, 0);
        nt_remove(store);
    } else {
        nt_set_src(store, 0, with);
        nt_set_index(store, NT_IDX_write_mask, (int32_t)nt_bit_mask(with->num_components));
    }
}

void nt_cut_operand(nt_cut *cut, nt_instr *instr) {
    nt_foreach_operand(use, instr) {
        if (is_plain(use->def) && !is_all(use->def, 0) && nt_take(cut))
            nt_set_use(use, nt_top_constant(instr->block->fn, use->def, 0));
    }
}

static bool has_any_width(const nt_instr *instr) {
    if (instr->kind == NT_KIND_ALU || instr->kind == NT_KIND_INTRINSIC)
        return nt_info(instr)->dest_components == 0 && instr->op != NT_INTR_load_deref &&
               instr->op != NT_INTR_load_reg;
    return nt_is_const(instr) || nt_is_undef(instr) || nt_is_phi(instr);
}

/* Keeps one component: the first (0) or the last (1). A phi takes its operands along. */
static void narrow(nt_instr *instr, bool keep_last, unsigned budget) {
    unsigned kept = keep_last ? instr->num_components - 1 : 0;
    if (nt_is_const(instr))
        nt_const_values(instr)[0] = nt_const_values(instr)[kept];
    instr->num_components = 1;
    nt_foreach_operand(use, instr) {
        if (nt_is_alu(instr))
            use->swizzle = nt_splat(nt_swizzle_at(use->swizzle, kept));
        else if (nt_is_phi(instr) && budget && use->def->num_components > 1 &&
                 has_any_width(use->def))
            narrow(use->def, keep_last, budget - 1);
    }
    nt_foreach_use(use, instr) {
        if (nt_is_alu(use->user))
            use->swizzle = nt_splat(0);
        else if (has_write_mask(use->user))
            nt_set_index(use->user, NT_IDX_write_mask, 1);
        else if (nt_is_phi(use->user) && budget && use->user->num_components > 1)
            narrow(use->user, keep_last, budget - 1);
    }
    nt_touch(instr->block->fn);
}

void nt_cut_components(nt_cut *cut, nt_instr *instr) {
    if (instr->num_components > 1 && has_any_width(instr) && nt_take(cut))
        narrow(instr, cut->variant, REACH);
}

void nt_cut_flags(nt_cut *cut, nt_instr *instr) {
    nt_function *fn = instr->block->fn;
    const nt_notes *notes = nt_notes_of(fn, instr);
    bool has_notes = notes->debug_name || notes->position;
    if (!(instr->flags & ~NT_DIVERGENT || has_notes) || !nt_take(cut))
        return;
    instr->flags &= NT_DIVERGENT;
    if (has_notes)
        nt_edit_notes(fn, instr)->debug_name = nt_edit_notes(fn, instr)->position = NULL;
    nt_touch(fn);
}
