/* The preamble's storage. The interpreter keeps each value whole, by its base, since drivers choose
 * the unit of that. Two values of different shapes at one base overlap in any unit, and here the
 * one that was written over becomes undefined. */
#include "exec/models/tables.h"
#include "ir/edit.h"

static const nt_instr *value_of(const nt_instr *access) {
    return nt_has_def(access) ? access : nt_src(access, 0);
}

static bool same_base(const nt_instr *a, const nt_instr *b) {
    return nt_index_value(a, NT_IDX_preamble_class) == nt_index_value(b, NT_IDX_preamble_class) &&
           nt_index_value(a, NT_IDX_base) == nt_index_value(b, NT_IDX_base);
}

static bool same_shape(const nt_instr *a, const nt_instr *b) {
    return value_of(a)->bit_size == value_of(b)->bit_size &&
           value_of(a)->num_components == value_of(b)->num_components;
}

bool nt_is_written_over(const nt_instr *instr) {
    for (const nt_instr *later = instr->op == NT_INTR_store_preamble ? instr->next : NULL; later;
         later = later->next) {
        if (later->op == NT_INTR_store_preamble && same_base(later, instr) &&
            !same_shape(later, instr))
            return true;
    }
    return false;
}

static void forget(nt_shader *shader, nt_instr *store) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(load, block) {
                if (load->op == NT_INTR_load_preamble && same_base(load, store) &&
                    same_shape(load, store))
                    nt_replace(load, nt_new_undef(fn, load->bit_size, load->num_components));
            }
        }
    }
}

void nt_model_preamble(nt_shader *shader) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            for (nt_instr *instr = block->first; instr != block->last;) {
                bool is_lost = nt_is_written_over(instr);
                if (is_lost)
                    forget(shader, instr);
                instr = instr->next;
                if (is_lost)
                    nt_remove(instr->prev);
            }
        }
    }
}
