/* The preamble's storage. The interpreter keeps each value whole, by its base, since drivers choose
 * the unit of that. So it cannot see that two values of different shapes overlap. Here the one that
 * was written over becomes undefined. */
#include "exec/models/tables.h"
#include "ir/edit.h"

static const nt_instr *value_of(const nt_instr *access) {
    return nt_has_def(access) ? access : nt_src(access, 0);
}

static bool same_place(const nt_instr *a, const nt_instr *b) {
    return nt_index_value(a, NT_IDX_preamble_class) == nt_index_value(b, NT_IDX_preamble_class) &&
           nt_index_value(a, NT_IDX_base) == nt_index_value(b, NT_IDX_base) &&
           value_of(a)->bit_size == value_of(b)->bit_size &&
           value_of(a)->num_components == value_of(b)->num_components;
}

/* No driver's unit is more than a word, though it may pack smaller components. */
static int64_t least_end(const nt_instr *store) {
    const nt_instr *value = value_of(store);
    return nt_index_value(store, NT_IDX_base) +
           (int64_t)NT_MAX(value->num_components * value->bit_size / 32, 1);
}

static bool writes_over(const nt_instr *later, const nt_instr *earlier) {
    return later->op == NT_INTR_store_preamble && !same_place(later, earlier) &&
           nt_index_value(later, NT_IDX_preamble_class) ==
               nt_index_value(earlier, NT_IDX_preamble_class) &&
           nt_index_value(later, NT_IDX_base) < least_end(earlier) &&
           nt_index_value(earlier, NT_IDX_base) < least_end(later);
}

bool nt_is_written_over(const nt_instr *instr) {
    for (const nt_instr *later = instr->op == NT_INTR_store_preamble ? instr->next : NULL; later;
         later = later->next) {
        if (writes_over(later, instr))
            return true;
    }
    return false;
}

static void forget(nt_shader *shader, nt_instr *store) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(load, block) {
                if (load->op == NT_INTR_load_preamble && same_place(load, store))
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
