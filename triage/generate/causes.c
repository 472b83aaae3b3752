#include "triage/generate/causes.h"

#include <stdlib.h>
#include <string.h>

#include "ir/edit.h"
#include "ir/eval/eval.h"
#include "ir/query.h"
#include "utils/span.h"

/* A loop stands in the set as its `break`, and an array deref counts only if it is indirect. */
static unsigned class_of(const nt_instr *instr) {
    if (instr->op == NT_OP_deref_array &&
        nt_as_deref(nt_src(instr, 0))->type->cls == NT_CLASS_VECTOR)
        return NT_OP_CLASS_COMPONENT;
    if (instr->op == NT_INTR_copy_deref &&
        nt_as_deref(nt_src(instr, 0))->modes != nt_as_deref(nt_src(instr, 1))->modes)
        return NT_OP_CLASS_CROSS_COPY;
    if (instr->op == NT_INTR_store_deref && (uint64_t)nt_index_value(instr, NT_IDX_write_mask) !=
                                                nt_bit_mask(nt_src(instr, 1)->num_components))
        return NT_OP_CLASS_PARTIAL_STORE;
    if (!nt_is_alu(instr))
        return instr->op;
    if (instr->bit_size == 1 && (instr->op == NT_ALU_iand || instr->op == NT_ALU_ior))
        return NT_OP_CLASS_LOGIC;
    switch (nt_eval_family(instr->op)) {
    case NT_ALU_ishr: return instr->bit_size < 32 ? NT_OP_CLASS_NARROW_ISHR : NT_ALU_ishr;
    case NT_ALU_ige:
    case NT_ALU_uge:
    case NT_ALU_ult: return NT_ALU_ilt;
    case NT_ALU_ine: return NT_ALU_ieq;
    case NT_ALU_fge: return NT_ALU_flt;
    case NT_ALU_fneu: return NT_ALU_feq;
    case NT_ALU_umin: return NT_ALU_imin;
    case NT_ALU_fmax: return NT_ALU_fmin;
    default: return nt_eval_family(instr->op);
    }
}

static bool is_scaffolding(unsigned op) {
    switch (op) {
    case NT_ALU_iadd:
    case NT_ALU_iand:
    case NT_INTR_load_ssbo:
    case NT_INTR_ssbo_atomic:
    case NT_INTR_store_output:
    case NT_INTR_load_input:
    case NT_INTR_load_front_face:
    case NT_INTR_load_subgroup_invocation:
    case NT_INTR_load_local_invocation_index:
    case NT_INTR_store_ssbo:
    case NT_INTR_load_ubo:
    case NT_INTR_load_push_constant:
    case NT_INTR_load_global_invocation_index: return true;
    default: return false;
    }
}

/* The offset of an invocation's part of a buffer. */
static bool is_own_offset(const nt_instr *instr) {
    return (instr->op == NT_ALU_imul || instr->op == NT_ALU_ishl) &&
           nt_src(instr, 0)->op == NT_INTR_load_global_invocation_index;
}

static bool says_nothing(const nt_instr *instr) {
    return is_own_offset(instr) || nt_is_const(instr) || nt_is_undef(instr) || nt_is_phi(instr) ||
           nt_is_vec_or_mov(instr) || instr->op == NT_JUMP_fall || instr->op == NT_ALU_b2i32 ||
           instr->op == NT_ALU_inot || instr->op == NT_OP_deref_var ||
           instr->op == NT_OP_deref_struct ||
           (instr->op == NT_OP_deref_array && nt_is_const(nt_src(instr, 1)) &&
            class_of(instr) != NT_OP_CLASS_COMPONENT);
}

/* The loop's phi that `value` is, or is one step from; or NULL. */
static const nt_instr *counter_of(const nt_instr *value) {
    if (nt_is_alu(value))
        value = nt_src(value, value->num_srcs > 1 && nt_is_const(nt_src(value, 0)));
    const nt_cf *owner = nt_parent(&value->block->cf);
    bool is_in_header = !value->block->cf.prev && owner && owner->kind == NT_CF_LOOP;
    return nt_is_phi(value) && is_in_header ? value : NULL;
}

/* The faults of loop analysis all need the same opcodes, and differ in what is known. */
static void count_unknowns(const nt_instr *test, int sign, int counts[NT_NUM_OP_CLASSES]) {
    for (unsigned i = 0; i < 2; i++) {
        const nt_instr *phi = counter_of(nt_src(test, i)), *limit = nt_src(test, !i);
        if (!phi)
            continue;
        const nt_use *start =
            nt_phi_operand(phi, nt_block_before(nt_parent(&phi->block->cf))->last);
        counts[NT_OP_CLASS_UNKNOWN_START] += start && !nt_is_const(start->def) ? sign : 0;
        counts[NT_OP_CLASS_UNKNOWN_LIMIT] += nt_is_const(limit) || counter_of(limit) ? 0 : sign;
    }
}

static void count_op(const nt_instr *instr, int sign, int counts[NT_NUM_OP_CLASSES]) {
    if (says_nothing(instr))
        return;
    unsigned op = class_of(instr);
    counts[op] += sign;
    if (op == NT_ALU_ilt || op == NT_ALU_ieq)
        count_unknowns(instr, sign, counts);
}

static void count_ops(const nt_shader *shader, int sign, int counts[NT_NUM_OP_CLASSES]) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr_and_jump(instr, block)
                count_op(instr, sign, counts);
        }
    }
}

static bool has(const nt_op_set *set, unsigned op) {
    return set->bits[op / 64] >> op % 64 & 1;
}

static void set_to(nt_op_set *set, unsigned op, bool value) {
    set->bits[op / 64] = (set->bits[op / 64] & ~(UINT64_C(1) << op % 64)) | (uint64_t)value
                                                                                << op % 64;
}

nt_op_set nt_ops_in(const nt_shader *shader) {
    int counts[NT_NUM_OP_CLASSES] = {0};
    count_ops(shader, 1, counts);
    nt_op_set set = {0};
    for (unsigned op = 0; op < NT_NUM_OP_CLASSES; op++)
        set_to(&set, op, counts[op]);
    return set;
}

static bool is_input(const nt_instr *instr) {
    return instr->kind != NT_KIND_INTRINSIC || !nt_find_index(instr, NT_IDX_access) ||
           nt_can_reorder(instr) || nt_index_value(instr, NT_IDX_access) & NT_ACCESS_readonly;
}

/* Operands come before their users, so one walk backward meets them all. */
bool nt_ops_behind(const nt_instr *writer, nt_op_set *ops) {
    nt_function *fn = writer->block->fn;
    nt_arena arena = {0};
    bool *is_behind = nt_new_array(&arena, bool, fn->num_ids), is_plain = true;
    is_behind[writer->id] = true;
    *ops = (nt_op_set){0};
    nt_foreach_block_reverse(block, fn) {
        nt_foreach_instr_reverse(instr, block) {
            if (!is_behind[instr->id])
                continue;
            is_plain &= !nt_parent(&block->cf) && !nt_is_phi(instr) && !nt_is_deref(instr) &&
                        (instr == writer || is_input(instr));
            set_to(ops, class_of(instr), true);
            nt_foreach_operand(use, instr)
                is_behind[use->def->id] = true;
        }
    }
    nt_arena_free(&arena);
    return is_plain;
}

nt_op_set nt_cause_of(const nt_shader *before, const nt_shader *after, const nt_op_set *among) {
    int change[NT_NUM_OP_CLASSES] = {0};
    count_ops(before, 1, change);
    count_ops(after, -1, change);
    nt_op_set set = nt_ops_in(before);
    for (unsigned op = 0; op < NT_NUM_OP_CLASSES; op++)
        set_to(&set, op,
               has(&set, op) && has(among, op) && (!is_scaffolding(op) || change[op] > 0));
    return set;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *name_of(unsigned op) {
    switch (op) {
    case NT_JUMP_break: return "loop";
    case NT_OP_deref_array: return "indirect";
    case NT_OP_CLASS_COMPONENT: return "component";
    case NT_OP_CLASS_CROSS_COPY: return "cross-copy";
    case NT_OP_CLASS_PARTIAL_STORE: return "partial-store";
    case NT_OP_CLASS_LOGIC: return "logic";
    case NT_OP_CLASS_NARROW_ISHR: return "narrow-ishr";
    case NT_OP_CLASS_UNKNOWN_START: return "unknown-start";
    case NT_OP_CLASS_UNKNOWN_LIMIT: return "unknown-limit";
    default: return nt_op_infos[op].name;
    }
}

void nt_op_set_print(const nt_op_set *set, nt_buf *out) {
    const char *names[NT_NUM_OP_CLASSES];
    unsigned count = 0;
    for (unsigned op = 0; op < NT_NUM_OP_CLASSES; op++) {
        if (has(set, op))
            names[count++] = name_of(op);
    }
    qsort(names, count, sizeof *names, compare_names);
    for (unsigned i = 0; i < count; i++)
        nt_buf_printf(out, "%s%s", i ? " " : "", names[i]);
}

nt_op_set nt_op_set_parse(nt_span names) {
    nt_op_set set = {0};
    while (names.length) {
        nt_span name = nt_span_word(&names);
        for (unsigned op = 0; op < NT_NUM_OP_CLASSES; op++)
            set_to(&set, op, has(&set, op) || nt_span_is(name, name_of(op)));
    }
    return set;
}

bool nt_op_set_is_within(const nt_op_set *part, const nt_op_set *whole) {
    for (unsigned i = 0; i < NT_COUNT(part->bits); i++) {
        if (part->bits[i] & ~whole->bits[i])
            return false;
    }
    return true;
}
