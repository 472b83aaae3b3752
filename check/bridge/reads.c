/* The changes in which a read of BEFORE becomes another value. Each has its own evidence, without
 * which a faulty pass that reads the wrong thing would pass for a lowering. */
#include "check/bridge/pair.h"

enum { MAX_DECODING = 96 };

bool nt_any_read(const nt_pair *pair, nt_read_test *test) {
    nt_foreach_item(read, &pair->reads) {
        if (test(pair, read))
            return true;
    }
    return false;
}

/* Whether a driver may know that it has the value of some other read. Linking merges varyings that
 * are equal, and of a vendor's values we know nothing. */
static bool may_be_alias(const nt_pair *pair, const nt_instr *read) {
    switch (read->op) {
    case NT_INTR_load_view_index:
    case NT_INTR_load_base_vertex:
    case NT_INTR_load_invocation_id:
    case NT_INTR_load_sample_pos_or_center: return true;
    default: break;
    }
    if (nt_read_kind_of(read) == NT_READ_INPUT)
        return nt_is_linking(pair, false);
    return nt_read_kind_of(read) == NT_READ_SYSVAL &&
           (nt_info(read)->flags & NT_VENDOR || strstr(nt_info(read)->name, "barycentric"));
}

/* Reads that have become one value all get the first of them back. */
static void restore_reads(nt_pair *pair, nt_read_test *test) {
    nt_foreach_item(read, &pair->reads) {
        if (!test(pair, read))
            continue;
        nt_channel own = read->sides[NT_BEFORE], after = read->sides[NT_AFTER];
        uint64_t key = nt_fingerprint_of(pair, NT_AFTER, after).exact + after.def->bit_size;
        const nt_renamed_read *first = nt_first_to_become(pair, key, read);
        nt_channel other = first->sides[NT_BEFORE];
        bool is_merged = nt_fingerprint_of(pair, NT_BEFORE, other).exact !=
                         nt_fingerprint_of(pair, NT_BEFORE, own).exact;
        if (is_merged && (may_be_alias(pair, own.def) || may_be_alias(pair, other.def))) {
            is_merged = false;
            if (first->sides[NT_AFTER].def == after.def)
                pair->doubt = "two inputs are now one, which the driver may know to be right";
        }
        nt_restore_read(pair, (nt_renamed_read){{is_merged ? other : own, after}});
    }
}

/* ---- What a replacement may be made of */

typedef struct decoding {
    const nt_pair *pair;
    bool may_compute; /* else it only picks bits out */
    bool has_new_read;
    unsigned steps;
} decoding;

static bool picks_bits(const nt_instr *alu) {
    const char *name = nt_info(alu)->name;
    return nt_info(alu)->flags & NT_CONVERSION || strstr(name, "pack_") ||
           strstr(name, "extract") || alu->op == NT_ALU_ushr || alu->op == NT_ALU_ishl ||
           alu->op == NT_ALU_iand || alu->op == NT_ALU_ior || alu->op == NT_ALU_ubfe ||
           alu->op == NT_ALU_ibfe;
}

static bool decodes(decoding *d, nt_channel value) {
    const nt_instr *def = value.def;
    nt_read_kind kind = nt_read_kind_of(def);
    if (++d->steps > MAX_DECODING)
        return false;
    if (nt_is_driver_read(def) || kind == NT_READ_DESCRIPTOR) {
        d->has_new_read |= nt_became_commoner(d->pair, def->op) || kind == NT_READ_DESCRIPTOR;
        return true;
    }
    if (!nt_is_alu(def))
        return nt_is_const(def) || nt_is_undef(def) || (d->may_compute && kind == NT_READ_SYSVAL);
    for (unsigned i = 0, first; i < def->num_srcs; i++) {
        unsigned count = nt_channels_read(def, value.index, i, &first);
        for (unsigned c = first; c < first + count; c++) {
            if (!decodes(d, nt_operand_channel(def, i, c)))
                return false;
        }
    }
    return d->may_compute || picks_bits(def);
}

bool nt_is_driver_value(const nt_pair *pair, nt_channel after, bool may_compute) {
    decoding d = {.pair = pair, .may_compute = may_compute};
    return decodes(&d, after) && d.has_new_read;
}

/* Whether BEFORE's side is a read of that kind, which the step has made rarer. */
static bool is_going(const nt_pair *pair, const nt_renamed_read *read, nt_read_kind kind) {
    const nt_instr *before = read->sides[NT_BEFORE].def;
    return nt_read_kind_of(before) == kind && nt_became_rarer(pair, before->op) &&
           nt_family_of(before) != nt_family_of(read->sides[NT_AFTER].def);
}

/* ---- System values become arguments or push constants */

static bool is_moved_sysval(const nt_pair *pair, const nt_renamed_read *read) {
    return is_going(pair, read, NT_READ_SYSVAL) &&
           nt_is_driver_value(pair, read->sides[NT_AFTER], true);
}

bool nt_sysvals_were_moved(nt_pair *pair) {
    return nt_any_read(pair, is_moved_sysval);
}

void nt_restore_sysvals(nt_pair *pair) {
    restore_reads(pair, is_moved_sysval);
}

/* ---- Constants move to another memory */

static bool is_moved_memory(const nt_pair *pair, const nt_renamed_read *read) {
    /* The checker itself tests where a uniform has gone. */
    return is_going(pair, read, NT_READ_MEMORY) &&
           (read->sides[NT_BEFORE].def->op != NT_INTR_load_uniform || pair->restores_paths) &&
           nt_is_driver_value(pair, read->sides[NT_AFTER], false);
}

bool nt_memory_was_moved(nt_pair *pair) {
    return nt_any_read(pair, is_moved_memory);
}

void nt_restore_memory(nt_pair *pair) {
    restore_reads(pair, is_moved_memory);
}

/* ---- Push constants are packed */

static bool stays_pushed(const nt_pair *pair, const nt_renamed_read *read) {
    (void)pair;
    const nt_instr *before = read->sides[NT_BEFORE].def;
    const nt_access_info *access = nt_access_of(before);
    return access && access->memory == NT_MEMORY_PUSH &&
           before->op == read->sides[NT_AFTER].def->op;
}

static bool has_moved(const nt_pair *pair, const nt_renamed_read *read) {
    return nt_fingerprint_of(pair, NT_BEFORE, read->sides[NT_BEFORE]).exact !=
           nt_fingerprint_of(pair, NT_AFTER, read->sides[NT_AFTER]).exact;
}

static bool is_moved_push_word(const nt_pair *pair, const nt_renamed_read *read) {
    return stays_pushed(pair, read) && has_moved(pair, read);
}

static bool has_new_range(const nt_renamed_read *read) {
    return nt_index_value(read->sides[NT_BEFORE].def, NT_IDX_range) !=
           nt_index_value(read->sides[NT_AFTER].def, NT_IDX_range);
}

/* An optimisation that gets one offset wrong looks much the same. But only a driver packs, and it
 * rewrites every load. */
bool nt_push_was_packed(nt_pair *pair) {
    if (!pair->options->from_driver || !nt_any_read(pair, is_moved_push_word))
        return false;
    if (pair->options->pass)
        return nt_is_drivers_pass(pair) || nt_memory_was_moved(pair) || nt_sysvals_were_moved(pair);
    bool has_evidence = false;
    nt_foreach_item(read, &pair->reads) {
        if (!stays_pushed(pair, read))
            continue;
        bool lost_base = nt_index_value(read->sides[NT_BEFORE].def, NT_IDX_base) &&
                         !nt_index_value(read->sides[NT_AFTER].def, NT_IDX_base);
        if (!has_moved(pair, read) && !has_new_range(read))
            return false;
        has_evidence |= has_new_range(read) || lost_base;
    }
    return has_evidence;
}

void nt_restore_push(nt_pair *pair) {
    restore_reads(pair, stays_pushed);
}

/* ---- Inputs are fetched from memory, or linking gives them other slots */

static bool is_fetched_input(const nt_pair *pair, const nt_renamed_read *read) {
    return is_going(pair, read, NT_READ_INPUT) &&
           nt_is_driver_value(pair, read->sides[NT_AFTER], false);
}

static bool is_linked_input(const nt_pair *pair, const nt_renamed_read *read) {
    const nt_instr *before = read->sides[NT_BEFORE].def, *after = read->sides[NT_AFTER].def;
    if (nt_read_kind_of(before) != NT_READ_INPUT || nt_read_kind_of(after) != NT_READ_INPUT)
        return false;
    /* Intel's drivers pack attributes, and mark them so that Mesa's validator lets that pass. */
    unsigned new_flags = nt_io_flags(nt_index_value(after, NT_IDX_io_semantics)) &
                         ~nt_io_flags(nt_index_value(before, NT_IDX_io_semantics));
    return nt_is_linking(pair, false) || new_flags & NT_IO_no_validate ||
           (pair->options->pass && nt_is_driver_read(before) && nt_is_driver_read(after));
}

static bool is_moved_input(const nt_pair *pair, const nt_renamed_read *read) {
    return is_fetched_input(pair, read) || (is_linked_input(pair, read) && has_moved(pair, read));
}

bool nt_inputs_were_moved(nt_pair *pair) {
    return nt_any_read(pair, is_moved_input);
}

void nt_restore_inputs(nt_pair *pair) {
    restore_reads(pair, is_fetched_input);
    restore_reads(pair, is_linked_input);
}

/* ---- Sizes are worked out from descriptors */

static bool is_computed_size(const nt_pair *pair, const nt_renamed_read *read) {
    nt_channel after = read->sides[NT_AFTER];
    /* An array's length may come from the size in its own pointer, which is no new read. */
    bool is_length = read->sides[NT_BEFORE].def->op == NT_INTR_deref_buffer_array_length;
    return is_going(pair, read, NT_READ_SIZE) &&
           ((is_length && nt_is_alu(after.def)) || nt_is_driver_value(pair, after, true));
}

bool nt_sizes_were_computed(nt_pair *pair) {
    return nt_any_read(pair, is_computed_size);
}

/* The query cannot go back, for the deref that it asked about may be gone. Both sides get one new
 * input in its place: an argument with a number that no driver uses. */
void nt_share_sizes(nt_pair *pair) {
    enum { FIRST_ARGUMENT = 1 << 16 };
    nt_foreach_item(read, &pair->reads) {
        if (!is_computed_size(pair, read))
            continue;
        uint64_t key = ~nt_fingerprint_of(pair, NT_BEFORE, read->sides[NT_BEFORE]).exact;
        const nt_renamed_read *first = nt_first_to_become(pair, key, read);
        for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
            nt_channel old = read->sides[side];
            nt_builder b = nt_builder_before(old.def);
            nt_instr *size =
                nt_build_intrinsic(&b, NT_INTR_load_scalar_arg_amd, NULL, old.def->bit_size, 1);
            nt_set_index(size, NT_IDX_base, FIRST_ARGUMENT + (int32_t)(first - pair->reads.items));
            nt_replace_channel(pair, old, (nt_channel){size, 0});
        }
    }
}
