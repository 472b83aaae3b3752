#include "triage/generate/faults.h"

#include <ctype.h>
#include <stdlib.h>

#include "ir/eval/eval.h"
#include "ir/query.h"
#include "utils/span.h"

#define COMMENT "// Fault: "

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
    const nt_instr *phi = nt_is_alu(value)
                              ? nt_src(value, nt_is_const(nt_src(value, 0)) && value->num_srcs > 1)
                              : value;
    const nt_cf *owner = nt_parent(&phi->block->cf);
    return nt_is_phi(phi) && !phi->block->cf.prev && owner && owner->kind == NT_CF_LOOP ? phi
                                                                                        : NULL;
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

static bool is_subset(const nt_op_set *part, const nt_op_set *whole) {
    for (unsigned i = 0; i < NT_COUNT(part->bits); i++) {
        if (part->bits[i] & ~whole->bits[i])
            return false;
    }
    return true;
}

static void add_hash(nt_buf *name, const char *text) {
    nt_buf_printf(name, "-%04x", (uint16_t)nt_hash_bytes(text, strlen(text)));
}

/* Rules may differ in their signs alone, so a hash stands for what a name cannot hold. */
static void add_to_name(nt_buf *name, const char *words) {
    enum { LONGEST = 48 };
    size_t length = strlen(words), i = 0;
    bool lossy = length > LONGEST;
    for (bool in_word = false; i < length && i < LONGEST; i++) {
        bool keeps = isalnum((unsigned char)words[i]);
        if (keeps)
            nt_buf_printf(name, "%s%c", in_word || !name->length ? "" : "-", words[i]);
        lossy |= !keeps && !strchr(" -_", words[i]);
        in_word = keeps;
    }
    if (lossy)
        add_hash(name, words);
}

static const char *rule_of(const nt_failure *failure) {
    return failure->change && failure->outcome < NT_OUTCOME_CRASH ? failure->what : "";
}

void nt_fault_kind(const nt_failure *failure, nt_buf *out) {
    add_to_name(out, failure->pass);
    add_to_name(out, nt_outcome_name(failure->outcome));
    add_to_name(out, failure->code);
    add_to_name(out, rule_of(failure));
    if (failure->command)
        nt_buf_printf(out, "-%04x", (uint16_t)failure->command);
    if (failure->outcome == NT_OUTCOME_CRASH || failure->outcome == NT_OUTCOME_ERROR)
        add_hash(out, failure->reason);
}

bool nt_fault_has_cause(const nt_failure *failure) {
    /* A lost flag or barrier is much the same fault whatever else the test has. */
    bool is_wrong_value = !strcmp(failure->code, nt_check_cause_name(NT_CAUSE_VALUE)) ||
                          !strcmp(failure->code, nt_check_cause_name(NT_CAUSE_UNDEFINED));
    return failure->outcome == NT_OUTCOME_DIFFERS && is_wrong_value && !*rule_of(failure);
}

/* Nearly every loop has the operations of a cause such as `ilt loop`, so one of those would hide
 * all other faults of its pass. Reducing a case costs as much as trying a hundred or two; a pause
 * that grows by more than that each time keeps it to a part of the campaign. */
static bool is_doubted(nt_fault *fault, const nt_suspects *suspects, uint64_t number) {
    enum { PAUSE = 400 };
    uint64_t seen = ++fault->num_explained;
    if (suspects->is_narrowed || number < fault->next_doubt)
        return seen > 2 && nt_is_pow2(seen);
    fault->next_doubt = number + PAUSE * ++fault->num_doubted;
    return true;
}

nt_fault *nt_faults_explain(nt_faults *faults, const nt_failure *failure,
                            const nt_suspects *suspects, uint64_t number) {
    nt_buf kind = {0};
    nt_fault_kind(failure, &kind);
    nt_fault *best = NULL;
    nt_foreach_item(at, &faults->all) {
        nt_fault *fault = *at;
        if (strcmp(fault->kind, nt_buf_text(&kind)) != 0 ||
            !is_subset(&fault->cause, &suspects->likely))
            continue;
        if (!best || fault->is_known || (!best->is_known && is_subset(&best->cause, &fault->cause)))
            best = fault;
    }
    nt_buf_free(&kind);
    if (!best)
        return NULL;
    best = best->same_as ?: best;
    bool is_open = !best->is_known && nt_fault_has_cause(failure);
    return is_open && is_doubted(best, suspects, number) ? NULL : best;
}

static nt_fault *add(nt_faults *faults, nt_span kind, const nt_op_set *cause) {
    nt_foreach_item(at, &faults->all) {
        if (nt_span_is(kind, (*at)->kind) && is_subset(&(*at)->cause, cause) &&
            ((*at)->is_known || is_subset(cause, &(*at)->cause)))
            return *at;
    }
    nt_fault *fault = nt_new(&faults->arena, nt_fault);
    *fault = (nt_fault){.kind = nt_arena_text(&faults->arena, kind), .cause = *cause};
    nt_push(&faults->arena, &faults->all, fault);
    return fault;
}

nt_fault *nt_faults_add(nt_faults *faults, const nt_failure *first, const nt_failure *failure,
                        const nt_op_set *cause) {
    nt_buf kind = {0}, first_kind = {0};
    nt_fault_kind(failure, &kind);
    nt_fault_kind(first, &first_kind);
    nt_fault *fault =
        add(faults, nt_buf_span(&kind), nt_fault_has_cause(failure) ? cause : &(nt_op_set){0});
    fault = fault->same_as ?: fault;
    if (strcmp(fault->kind, nt_buf_text(&first_kind)) != 0 && !nt_fault_has_cause(first))
        add(faults, nt_buf_span(&first_kind), &(nt_op_set){0})->same_as = fault;
    nt_buf_free(&kind);
    nt_buf_free(&first_kind);
    return fault;
}

void nt_fault_name(const nt_fault *fault, nt_buf *out) {
    nt_buf cause = {0};
    nt_op_set_print(&fault->cause, &cause);
    nt_buf_puts(out, fault->kind);
    add_to_name(out, nt_buf_text(&cause));
    nt_buf_free(&cause);
}

void nt_fault_comment(const nt_fault *fault, nt_buf *out) {
    nt_buf_printf(out, COMMENT "%s ", fault->kind);
    nt_op_set_print(&fault->cause, out);
    out->length -= out->data[out->length - 1] == ' ';
    nt_buf_putc(out, '\n');
}

void nt_faults_add_known(nt_faults *faults, const char *path, nt_span text) {
    const char *comment = nt_span_find(text, COMMENT), *slash = strrchr(path, '/');
    nt_span kind = nt_span_of(slash ? slash + 1 : path);
    kind = nt_span_cut(&kind, '.');
    nt_op_set cause = {0};
    if (comment) {
        nt_span rest = nt_span_between(comment + strlen(COMMENT), nt_span_end(text));
        nt_span line = nt_span_cut(&rest, '\n');
        for (kind = nt_span_word(&line); line.length;) {
            nt_span name = nt_span_word(&line);
            for (unsigned op = 0; op < NT_NUM_OP_CLASSES; op++)
                set_to(&cause, op, has(&cause, op) || nt_span_is(name, name_of(op)));
        }
    }
    add(faults, kind, &cause)->is_known = true;
}
