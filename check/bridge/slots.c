/* Inputs and outputs that keep their meaning in another slot, or at another size. */
#include "check/bridge/pair.h"

/* ---- The linker gives variables their final slots */

/* The one variable of BEFORE that has the name, mode and type of `var`; or NULL. */
static const nt_var *namesake(const nt_pair *pair, const nt_var *var) {
    if (!(var->mode & (NT_MODE_shader_in | NT_MODE_shader_out)) || !*var->name ||
        strchr(var->name, '#'))
        return NULL;
    nt_foreach_var(other, pair->sides[NT_BEFORE].shader) {
        if (other->mode == var->mode && !strcmp(other->name, var->name) &&
            !strcmp(other->type->name, var->type->name))
            return other;
    }
    return NULL;
}

static bool same_slot(const nt_var *a, const nt_var *b) {
    return a->location == b->location && a->component == b->component;
}

/* Lowered accesses name slots, and would not move with their variable. */
static bool uses_slots(const nt_pair *pair, unsigned side) {
    nt_foreach_live(instr, pair, side) {
        if (instr->kind == NT_KIND_INTRINSIC && nt_find_index(instr, NT_IDX_io_semantics))
            return true;
    }
    return false;
}

static bool is_used(const nt_pair *pair, const nt_var *var) {
    nt_foreach_live(instr, pair, NT_AFTER) {
        if (instr->op == NT_OP_deref_var && nt_as_deref(instr)->var == var)
            return true;
    }
    return false;
}

/* Two variables that now share a slot are a fault, and must stay where they are to show it. */
static bool collides(const nt_pair *pair, const nt_var *var) {
    nt_foreach_var(other, pair->sides[NT_AFTER].shader) {
        if (other != var && other->mode == var->mode && var->location >= 0 &&
            same_slot(other, var) && is_used(pair, other) && is_used(pair, var))
            return true;
    }
    return false;
}

bool nt_variables_were_moved(nt_pair *pair) {
    bool any = false;
    if (!pair->options->from_driver || uses_slots(pair, NT_BEFORE))
        return false;
    nt_foreach_var(var, pair->sides[NT_AFTER].shader) {
        const nt_var *old = namesake(pair, var);
        if (old && !same_slot(old, var) && collides(pair, var))
            return false;
        any |= old && !same_slot(old, var);
    }
    return any;
}

/* BEFORE's variables take the new slots, since AFTER may have others there that BEFORE lacks. */
void nt_move_variables(nt_pair *pair) {
    nt_foreach_var(var, pair->sides[NT_AFTER].shader) {
        nt_var *old = (nt_var *)namesake(pair, var);
        if (!old)
            continue;
        old->location = var->location;
        old->component = var->component;
        old->driver_location = var->driver_location;
        old->place =
            var->place ? nt_intern(pair->sides[NT_BEFORE].shader, nt_span_of(var->place)) : NULL;
    }
}

/* ---- A mediump slot goes from 32 bits to 16. It holds a number, and not a pattern of bits. */

static bool is_slot_access(const nt_instr *instr) {
    return instr->kind == NT_KIND_INTRINSIC && nt_find_index(instr, NT_IDX_io_semantics) &&
           instr->num_srcs && !(nt_info(instr)->flags & NT_VENDOR) &&
           nt_find_index(instr, nt_has_def(instr) ? NT_IDX_dest_type : NT_IDX_src_type);
}

static unsigned size_of(const nt_instr *access) {
    return (nt_has_def(access) ? access : nt_src(access, 0))->bit_size;
}

static bool has_access(const nt_pair *pair, unsigned side, const nt_instr *like, unsigned size) {
    unsigned location = nt_io_location(nt_index_value(like, NT_IDX_io_semantics));
    nt_foreach_live(instr, pair, side) {
        if (instr->op == like->op && size_of(instr) == size &&
            nt_io_location(nt_index_value(instr, NT_IDX_io_semantics)) == location &&
            nt_index_value(instr, NT_IDX_component) == nt_index_value(like, NT_IDX_component))
            return true;
    }
    return false;
}

/* An input that is only used at 16 bits may be loaded at that size, whatever its precision. */
static bool may_be_narrowed(const nt_instr *access) {
    if (nt_io_flags(nt_index_value(access, NT_IDX_io_semantics)) & NT_IO_mediump)
        return true;
    nt_foreach_use(use, access) {
        if (use->user->bit_size != 16 || !(nt_info(use->user)->flags & NT_CONVERSION))
            return false;
    }
    return nt_has_def(access);
}

static bool was_narrowed(const nt_pair *pair, const nt_instr *access) {
    return is_slot_access(access) && size_of(access) == 32 && may_be_narrowed(access) &&
           has_access(pair, NT_AFTER, access, 16) && !has_access(pair, NT_AFTER, access, 32);
}

bool nt_slots_were_narrowed(nt_pair *pair) {
    nt_foreach_live(instr, pair, NT_BEFORE) {
        if (was_narrowed(pair, instr))
            return true;
    }
    return false;
}

static void narrow(nt_instr *access) {
    nt_index_key key = nt_has_def(access) ? NT_IDX_dest_type : NT_IDX_src_type;
    unsigned base = nt_type_base((unsigned)nt_index_value(access, key));
    nt_set_index(access, key, (int32_t)(base | 16));
    if (!nt_has_def(access)) {
        nt_builder b = nt_builder_before(access);
        nt_op op = base == NT_TYPE_float ? NT_ALU_f2fmp : NT_ALU_i2imp;
        nt_set_src(access, 0, nt_build1(&b, op, nt_src(access, 0)));
        return;
    }
    nt_builder b = nt_builder_after(access);
    access->bit_size = 16;
    nt_op op = base == NT_TYPE_float ? NT_ALU_f2f32
               : base == NT_TYPE_int ? NT_ALU_i2i32
                                     : NT_ALU_u2u32;
    nt_instr *wide = nt_build1(&b, op, access);
    nt_replace_uses(access, wide);
    nt_set_src(wide, 0, access);
}

void nt_narrow_slots(nt_pair *pair) {
    nt_foreach_live(instr, pair, NT_BEFORE) {
        if (was_narrowed(pair, instr))
            narrow(instr);
    }
}
