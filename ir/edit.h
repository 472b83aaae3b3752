/* Every change to a function goes through here, which keeps the use lists whole and raises the
 * epochs. A place in the code is always "before this instruction": each block has a terminator.
 * Nothing is freed before the shader is, so a removed instruction can still be read. */
#pragma once

#include "ir/ir.h"

/* ---- Making instructions (instr.c). They are in no block, and their operands are unset (ALU
 * swizzles are the identity). ir/builder.h is the shorter way. */

/* Any operation but an intrinsic. `num_components` is 0 when there is no result. */
nt_instr *nt_instr_new(nt_function *fn, nt_op op, unsigned num_srcs, unsigned bit_size,
                       unsigned num_components);
/* With `num_indices` zeroed indices, which have no keys yet. */
nt_instr *nt_intrinsic_new(nt_function *fn, const nt_op_info *info, unsigned num_srcs,
                           unsigned num_indices, unsigned bit_size, unsigned num_components);
/* A copy with a new id and number, and with the same operands, swizzles and edges, except that no
 * operand has a value yet. `instr` may be of another function, or of a clone of the shader. */
nt_instr *nt_instr_copy(nt_function *fn, const nt_instr *instr);

/* ---- Operands and instructions (edit.c) */

/* Call after writing a field directly: flags, a swizzle, an index, a hint, a constant. */
static inline void nt_touch(nt_function *fn) {
    fn->epoch++;
}

/* `def` may be NULL, for a while. */
static inline void nt_set_use(nt_use *use, nt_instr *def) {
    if (use->def && (*use->link = use->next))
        use->next->link = use->link;
    use->def = def;
    if (def) {
        if ((use->next = def->uses))
            use->next->link = &use->next;
        use->link = &def->uses;
        def->uses = use;
    }
    if (use->user->block)
        nt_touch(use->user->block->fn);
}

static inline void nt_set_src(nt_instr *instr, unsigned i, nt_instr *def) {
    nt_set_use(&instr->srcs[i], def);
}

static inline void nt_insert_before(nt_instr *at, nt_instr *instr) {
    instr->block = at->block;
    instr->prev = at->prev;
    instr->next = at;
    *(at->prev ? &at->prev->next : &at->block->first) = instr;
    at->prev = instr;
    nt_touch(at->block->fn);
}

/* Takes it out of its block, with operands and uses untouched. Not for terminators. */
static inline void nt_unlink(nt_instr *instr) {
    *(instr->prev ? &instr->prev->next : &instr->block->first) = instr->next;
    instr->next->prev = instr->prev;
    nt_touch(instr->block->fn);
    instr->block = NULL;
}

static inline void nt_move_before(nt_instr *at, nt_instr *instr) {
    nt_unlink(instr);
    nt_insert_before(at, instr);
}

/* Unlinks it and clears its operands. Its users must go too, before or after. */
void nt_remove(nt_instr *instr);
void nt_replace_uses(nt_instr *old, nt_instr *with);
/* nt_replace_uses, then nt_remove. */
void nt_replace(nt_instr *old, nt_instr *with);
/* The index must exist. */
void nt_set_index(nt_instr *instr, nt_index_key key, int32_t value);

/* These two move operands in memory: pointers to the phi's nt_use go stale. Removal puts the last
 * operand in the gap. */
void nt_phi_add(nt_function *fn, nt_instr *phi, nt_instr *edge, nt_instr *def);
void nt_phi_remove(nt_instr *phi, nt_use *use);
/* The operand for the predecessor whose terminator is `edge`, or NULL. */
nt_use *nt_phi_operand(const nt_instr *phi, const nt_instr *edge);
/* A new undef at the top of the function. */
nt_instr *nt_new_undef(nt_function *fn, unsigned bit_size, unsigned num_components);

/* ---- Control flow (cf_edit.c)
 *
 * Splitting and joining move the shorter half, so either nt_block may be the one that lives on.
 * Across an edit hold on to instructions, ifs and loops, not to blocks. The terminator of the later
 * half is the one that is kept, so the phis that name it need no change. */

/* Leaves two blocks side by side, the second starting with `at`, which must not be a phi. The
 * first, which is returned, gets a new NT_JUMP_fall. */
nt_block *nt_split_before(nt_instr *at);
/* Joins `block` and the block right after it, dropping the first terminator. Returns the result. */
nt_block *nt_join_with_next(nt_block *block);

/* Adds an if or a loop with empty blocks before `at`. The loop has no `break` yet. */
nt_if *nt_insert_if(nt_instr *at, nt_instr *condition);
nt_loop *nt_insert_loop(nt_instr *at);

/* Cuts out the code from `first` up to, but not including, `end`. Their blocks must be in one list
 * and neither may be a phi. The result starts and ends with a block, and ends in a new
 * NT_JUMP_fall. Values keep their uses. */
nt_cf_list *nt_extract(nt_instr *first, nt_instr *end);
/* Puts extracted or cloned code before `at`, dropping its last terminator. */
void nt_insert_code(nt_instr *at, nt_cf_list *code);
/* Deletes the code that nt_extract would cut out. Uses from outside become undefs, and the phis
 * that its jumps fed lose those operands. */
void nt_delete_code(nt_instr *first, nt_instr *end);
/* Deletes an if or a loop likewise. The block after it must have no phis. */
void nt_delete_cf(nt_cf *cf);

/* Changes the terminator, keeping its identity. Phis of the old successors lose their operand for
 * this block, and those of the new ones get an undef. Not for gotos. */
void nt_set_jump(nt_block *block, nt_op jump);

/* For code that builds a tree from nothing: each appends to `list` and repairs nothing. The lists
 * of a new if or loop have no blocks. */
nt_block *nt_append_block(nt_function *fn, nt_cf_list *list);
nt_if *nt_append_if(nt_function *fn, nt_cf_list *list);
nt_loop *nt_append_loop(nt_function *fn, nt_cf_list *list);
/* Gives a terminator its one operand, or with NULL takes it away. */
void nt_set_condition(nt_instr *jump, nt_instr *condition);

/* ---- Cloning (clone.c) */

/* From the originals' ids to what stands for them. A NULL entry, or a NULL array, means itself. */
typedef struct nt_clone_map {
    nt_instr **instrs; /* needed; filled in as the copies are made, terminators included */
    nt_var **vars;
    nt_function **functions;
} nt_clone_map;

/* Copies the code from `first` up to, but not including, `end` (as for nt_extract) into `fn`, ready
 * for nt_insert_code. Jumps that leave the copy feed no phis yet. */
nt_cf_list *nt_clone_code(nt_function *fn, const nt_instr *first, const nt_instr *end,
                          nt_clone_map *map);
/* Copies one instruction, not yet inserted, and records it in the map. */
nt_instr *nt_clone_instr(nt_function *fn, const nt_instr *instr, nt_clone_map *map);

/* Gives `shader` the contents of `with`, which is freed. Callers hold on to a shader's address, so
 * this is how a pass hands back one that it has read or built anew (clone.c). */
void nt_shader_replace(nt_shader *shader, nt_shader *with);
