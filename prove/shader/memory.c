/* Memory that is reached by a byte offset. A store wraps the term for memory in another, and a load
 * looks back through those for its address, so that stores may be forwarded, merged or reordered.
 * Any other effect hides all that is behind it (operations.c).
 *
 * One invocation is enough to go by, because two that share a word without an atomic or a barrier
 * between them race, and then the shader promises nothing. */
#include "prove/shader/symbolic.h"

enum { MAX_STORED_BYTES = 4096 };

/* Buffers and global pointers are one space, because they may alias. */
typedef enum space { BUFFERS, SHARED, SCRATCH, NUM_SPACES } space;
/* The arguments of a term in the role of a store; its key tells the space. */
enum { OLDER, ADDRESS, BITS, UNDEFINED, TAINTED, NUM_ARGUMENTS };

typedef struct byte_read {
    nt_symbol value;
    nt_term is_written; /* by a store that is in sight */
    nt_term behind;     /* memory as the last effect left it */
} byte_read;

static uint64_t store_key(space in) {
    return nt_hash_text("store") + in;
}

static const byte_read *read_byte(nt_walk *w, nt_term memory, space in, nt_term address);

static byte_read chosen(nt_terms *t, nt_term condition, const byte_read *yes, const byte_read *no) {
    return (byte_read){
        .value = nt_symbol_select(t, nt_symbol_of(t, condition), yes->value, no->value),
        .is_written = nt_term_select(t, condition, yes->is_written, no->is_written),
        .behind = nt_term_select(t, condition, yes->behind, no->behind),
    };
}

static byte_read look_back(nt_walk *w, nt_term memory, space in, nt_term address) {
    nt_terms *t = w->terms;
    const nt_term *args = memory->args;
    if (memory->kind == NT_TERM_SELECT)
        return chosen(t, args[0], read_byte(w, args[1], in, address),
                      read_byte(w, args[2], in, address));
    if (memory->role != NT_ROLE_STORE) {
        nt_term bits = nt_term_apply(t, ~store_key(in), 8, (nt_term[]){memory, address}, 2);
        return (byte_read){.value = nt_symbol_of(t, bits),
                           .is_written = nt_term_truth(t, false),
                           .behind = memory};
    }
    const byte_read *older = read_byte(w, args[OLDER], in, address);
    if (memory->key != store_key(in))
        return *older;
    byte_read stored = {
        .value = {.bits = args[BITS], .undefined = args[UNDEFINED], .tainted = args[TAINTED]},
        .is_written = nt_term_truth(t, true),
        .behind = older->behind};
    return chosen(t, nt_term_equal(t, address, args[ADDRESS]), &stored, older);
}

static const byte_read *read_byte(nt_walk *w, nt_term memory, space in, nt_term address) {
    uint64_t key = ((uint64_t)memory->id << 32 | address->id) * NUM_SPACES + in;
    byte_read *known = nt_map_get(&w->reads_of_memory, key);
    if (!known) {
        known = nt_new(&w->terms->arena, byte_read);
        *known = look_back(w, memory, in, address);
        *nt_map_slot(&w->terms->arena, &w->reads_of_memory, key) = known;
        w->work++;
    }
    return known;
}

static nt_symbol address_of(nt_walk *w, unsigned first, bool has_handle) {
    nt_terms *t = w->terms;
    const nt_instr *instr = w->instr;
    nt_symbol offset = *nt_walk_value(w, nt_src(instr, first + has_handle));
    if (offset.bits->size != 64)
        offset = nt_symbol_integer(t, NT_ALU_u2u64, offset, offset);
    if (!has_handle)
        return offset;
    const nt_instr *handle = nt_src(instr, first);
    nt_symbol start = nt_symbol_apply(t, 0, 64, nt_walk_value(w, handle), handle->num_components);
    nt_term_node buffer = *start.bits;
    buffer.kind = NT_TERM_BUFFER;
    start.bits = nt_term_make(t, buffer);
    if (offset.bits->kind != NT_TERM_CONSTANT)
        return nt_symbol_integer(t, NT_ALU_iadd, start, offset);
    start.bits = nt_term_offset(t, start.bits, offset.bits->key);
    return start;
}

static nt_symbol load(nt_walk *w, nt_symbol memory, space in, nt_symbol address, unsigned size) {
    nt_terms *t = w->terms;
    nt_term bytes[8];
    nt_symbol value = {.undefined = nt_term_truth(t, true),
                       .tainted = nt_term_or(t, memory.tainted, address.tainted)};
    for (unsigned i = 0; i < size / 8; i++) {
        nt_symbol byte = read_byte(w, memory.bits, in, nt_term_offset(t, address.bits, i))->value;
        bytes[i] = byte.bits;
        value.undefined = nt_term_and(t, value.undefined, byte.undefined);
        value.tainted = nt_term_or(t, value.tainted, byte.tainted);
    }
    value.bits = nt_term_join(t, bytes, size / 8);
    return value;
}

static nt_symbol store(nt_walk *w, nt_symbol memory, space in, nt_symbol address, nt_symbol value) {
    nt_terms *t = w->terms;
    if (value.bits->holds_local)
        nt_walk_refuse(w, "a pointer to a local variable in memory");
    for (unsigned i = 0; i < value.bits->size / 8U; i++) {
        nt_term args[] = {[OLDER] = memory.bits,
                          [ADDRESS] = nt_term_offset(t, address.bits, i),
                          [BITS] = nt_term_byte(t, value.bits, i),
                          [UNDEFINED] = value.undefined,
                          [TAINTED] = value.tainted};
        memory.bits = nt_term_make(t, (nt_term_node){.kind = NT_TERM_APPLY,
                                                     .size = 64,
                                                     .role = NT_ROLE_STORE,
                                                     .key = store_key(in),
                                                     .args = args,
                                                     .count = NUM_ARGUMENTS});
        /* Looking back recurses over them. */
        if (++w->stored_bytes > MAX_STORED_BYTES)
            nt_walk_refuse(w, "too many stores");
    }
    memory.tainted = nt_term_or(t, memory.tainted, address.tainted);
    return memory;
}

static bool find_space(const nt_instr *instr, space *in) {
    switch (instr->op) {
    case NT_INTR_load_ssbo:
    case NT_INTR_store_ssbo:
    case NT_INTR_load_global:
    case NT_INTR_store_global: *in = BUFFERS; break;
    case NT_INTR_load_shared:
    case NT_INTR_store_shared: *in = SHARED; break;
    case NT_INTR_load_scratch:
    case NT_INTR_store_scratch: *in = SCRATCH; break;
    default: return false;
    }
    /* With any other index, or access flag, it is more than a plain access. */
    const uint32_t plain =
        NT_ACCESS_restrict | NT_ACCESS_readonly | NT_ACCESS_writeonly | NT_ACCESS_speculatable;
    const nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        const nt_index *index = &intrinsic->indices[i];
        bool is_known = index->key == NT_IDX_write_mask || index->key == NT_IDX_align_mul ||
                        index->key == NT_IDX_align_offset;
        uint32_t rest =
            (uint32_t)index->value & (index->key == NT_IDX_access ? ~plain : UINT32_MAX);
        if (!is_known && (rest || (index->text && *index->text)))
            return false;
    }
    return (nt_has_def(instr) ? instr : nt_src(instr, 0))->bit_size >= 8;
}

bool nt_walk_byte_access(nt_walk *w, nt_symbol *result) {
    nt_terms *t = w->terms;
    const nt_instr *instr = w->instr, *shape = nt_has_def(instr) ? instr : NULL;
    space in;
    if (!find_space(instr, &in))
        return false;
    bool stores = !shape;
    shape = stores ? nt_src(instr, 0) : instr;
    const nt_index *mask = nt_find_index(instr, NT_IDX_write_mask);
    nt_symbol memory = nt_path_get(w, &w->path, NT_CELL_MEMORY);
    nt_symbol start = address_of(w, stores, instr->num_srcs - stores == 2), at = start;
    uint64_t promises =
        nt_hash_indices(instr, NT_IDX_write_mask, NT_IDX_write_mask) + shape->bit_size;
    for (unsigned c = 0; c < shape->num_components; c++) {
        at.bits = nt_term_offset(t, start.bits, (uint64_t)c * shape->bit_size / 8);
        if (stores && mask && !(mask->value >> c & 1))
            continue;
        nt_note_access(w, nt_term_apply(t, nt_hash_combine(promises, c), 64, &start.bits, 1));
        if (stores)
            memory = store(w, memory, in, at, nt_walk_value(w, shape)[c]);
        else
            result[c] = load(w, memory, in, at, shape->bit_size);
    }
    nt_path_set(w, &w->path, NT_CELL_MEMORY, memory);
    if (!stores)
        nt_note_read(w, result);
    return true;
}

/* The solver picks the address at which the two are to differ. A store that BEFORE does not make
 * counts even if it changes nothing here, because it could undo another invocation's. */
nt_term nt_memory_differs(nt_walk *before, nt_walk *after) {
    nt_terms *t = before->terms;
    nt_symbol old = nt_path_get(before, &before->path, NT_CELL_MEMORY);
    nt_symbol new = nt_path_get(after, &after->path, NT_CELL_MEMORY);
    nt_term differs = nt_term_without(t, new.tainted, old.tainted);
    nt_term address = nt_term_apply(t, nt_hash_text("address"), 64, NULL, 0);
    /* Scratch memory ends with the invocation. */
    for (space in = BUFFERS; in < SCRATCH && old.bits != new.bits; in++) {
        const byte_read *a = read_byte(before, old.bits, in, address);
        const byte_read *b = read_byte(before, new.bits, in, address);
        differs = nt_term_or(t, differs, nt_symbol_differs(t, a->value, b->value));
        differs = nt_term_or(t, differs, nt_term_without(t, b->is_written, a->is_written));
        differs = nt_term_or(t, differs, nt_term_not(t, nt_term_equal(t, a->behind, b->behind)));
    }
    return differs;
}
