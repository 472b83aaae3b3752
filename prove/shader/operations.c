/* Operations whose meaning we need not know. Each is an unknown function of its operands and its
 * indices, so what is proved holds whatever it does:
 *
 *     one that can be reordered      result = f(operands)
 *     one that reads memory          result = f(memory, operands)
 *     one with a side effect         likewise, and memory = g(memory, operands)
 *
 * The last makes memory a record of all effects in their order, which both shaders must share. */
#include "prove/shader/symbolic.h"

typedef NT_VEC(nt_symbol) symbols;

uint64_t nt_hash_indices(const nt_instr *instr, nt_index_key left_out, nt_index_key also_left_out) {
    const nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    uint64_t hash = nt_hash_text(intrinsic->info->name);
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        const nt_index *index = &intrinsic->indices[i];
        uint64_t value = (uint32_t)index->value;
        /* Whether it may be speculated is no part of its result; nt_note_access minds that. */
        value &= index->key == NT_IDX_access ? ~(uint64_t)NT_ACCESS_speculatable : UINT64_MAX;
        if (index->key == NT_IDX_unknown || (index->key != left_out && index->key != also_left_out))
            hash = nt_hash_combine(hash, (value << 16 | index->key) ^ nt_hash_text(index->text));
    }
    return hash;
}

static uint64_t hash_texture(const nt_instr *instr) {
    const nt_tex *tex = nt_as_tex(instr);
    const uint32_t fields[] = {instr->op,
                               tex->dest_type,
                               tex->dim,
                               tex->gather_component,
                               tex->implicit_lod,
                               tex->has_offsets,
                               tex->sparse,
                               tex->skip_helpers,
                               tex->texture_non_uniform,
                               tex->sampler_non_uniform,
                               tex->texture_index,
                               tex->sampler_index,
                               tex->backend_flags};
    uint64_t hash = nt_hash_combine(nt_hash_bytes(fields, sizeof fields),
                                    nt_hash_bytes(tex->offsets, sizeof tex->offsets));
    nt_foreach_operand(use, instr)
        hash = nt_hash_combine(hash, use->tex_src);
    return hash;
}

static uint64_t key_of(const nt_instr *instr) {
    uint64_t key = instr->kind == NT_KIND_TEX ? hash_texture(instr)
                   : nt_is_alu(instr)         ? nt_hash_combine(instr->op, instr->srcs[0].swizzle)
                                      : nt_hash_indices(instr, NT_IDX_unknown, NT_IDX_unknown);
    nt_foreach_operand(use, instr)
        key = nt_hash_combine(key, use->def->num_components << 8 | use->def->bit_size);
    return nt_hash_combine(key, instr->num_components);
}

static void add_operands(nt_walk *w, symbols *args) {
    nt_foreach_operand(use, w->instr) {
        const nt_symbol *value = nt_walk_value(w, use->def);
        for (unsigned c = 0; c < use->def->num_components; c++) {
            if (value[c].bits->holds_local)
                nt_walk_refuse(w, "a copy of a local variable, or an operation that is handed one");
            nt_push(&w->terms->arena, args, value[c]);
        }
    }
}

static void collect_address(nt_walk *w, nt_symbolic_read *read, const nt_instr *user) {
    nt_foreach_operand(use, user) {
        const nt_instr *def = use->def;
        nt_push(&w->terms->arena, &read->operands, def);
        nt_push(&w->terms->arena, &read->operand_values, nt_walk_value(w, def)->bits);
        if (nt_is_deref(def) || def->op == NT_INTR_load_vulkan_descriptor ||
            def->op == NT_INTR_vulkan_resource_index)
            collect_address(w, read, def);
    }
}

void nt_note_read(nt_walk *w, const nt_symbol *result) {
    nt_symbolic_read *read = nt_new(&w->terms->arena, nt_symbolic_read);
    *read = (nt_symbolic_read){w->instr};
    for (unsigned c = 0; c < w->instr->num_components; c++)
        read->values[c] = result[c].bits;
    collect_address(w, read, w->instr);
    nt_push(&w->terms->arena, &w->reads, read);
}

void nt_note_access(nt_walk *w, nt_term what) {
    bool is_free = nt_index_value(w->instr, NT_IDX_access) & NT_ACCESS_speculatable;
    nt_term guard = is_free ? nt_term_truth(w->terms, true) : w->path.guard;
    nt_push(&w->terms->arena, &w->uses, (nt_guarded_use){what, guard});
}

static bool can_fault(const nt_instr *load) {
    if (load->op == NT_INTR_load_deref && nt_is_deref(nt_src(load, 0)))
        return nt_as_deref(nt_src(load, 0))->modes & (NT_MODE_ubo | NT_MODE_ssbo | NT_MODE_global);
    return nt_find_index(load, NT_IDX_access);
}

/* A derivative is no function of this lane's operand, so the solver must not learn that equal
 * operands give equal results. But one term is one function of each lane's inputs: the result is an
 * input of its own for each list of terms. A vendor's operation may well look across lanes too. */
static void walk_across_lanes(nt_walk *w, uint64_t key, const symbols *args, nt_symbol *result) {
    nt_terms *t = w->terms;
    nt_symbol whole = nt_symbol_apply(t, key, 1, args->items, args->count);
    for (unsigned c = 0; c < w->instr->num_components; c++) {
        result[c] = whole;
        result[c].bits =
            nt_term_apply(t, nt_hash_combine(whole.bits->id, c), w->instr->bit_size, NULL, 0);
    }
    nt_push(&t->arena, &w->uses,
            (nt_guarded_use){.what = whole.bits, .guard = w->path.guard, .is_derivative = true});
}

static nt_symbol condition_of(nt_walk *w) {
    nt_terms *t = w->terms;
    if (!w->instr->num_srcs)
        return nt_symbol_of(t, nt_term_truth(t, true));
    nt_symbol given = *nt_walk_value(w, nt_src(w->instr, 0));
    given.bits =
        nt_term_not(t, nt_term_equal(t, given.bits, nt_term_constant(t, 0, given.bits->size)));
    return given;
}

/* An `if` around a demote and a demote_if are the same effect under the same condition. */
static bool walk_discard(nt_walk *w) {
    nt_symbol memory = nt_path_get(w, &w->path, NT_CELL_MEMORY);
    switch (w->instr->op) {
    case NT_INTR_terminate:
    case NT_INTR_terminate_if:
    case NT_INTR_discard:
    case NT_INTR_discard_if: nt_walk_kill(w, condition_of(w)); return true;
    case NT_INTR_demote:
    case NT_INTR_demote_if: {
        nt_symbol demoted = nt_symbol_apply(w->terms, nt_hash_text("demote"), 64, &memory, 1);
        nt_path_set(w, &w->path, NT_CELL_MEMORY,
                    nt_symbol_select(w->terms, condition_of(w), demoted, memory));
        return true;
    }
    default: return false;
    }
}

static const char *obstacle_in(const nt_instr *instr, unsigned flags) {
    if (flags & NT_OPAQUE)
        return "an operation that is in no table";
    if (strstr(nt_info(instr)->name, "barrier") && instr->kind == NT_KIND_INTRINSIC)
        return "a barrier";
    if (flags & (NT_SUBGROUP | NT_QUADGROUP) && !(flags & NT_DERIVATIVE))
        return "an operation across lanes";
    bool is_pure = instr->kind != NT_KIND_INTRINSIC || nt_can_reorder(instr);
    return flags & NT_VENDOR && !is_pure ? "a vendor's operation with an effect" : NULL;
}

/* Some that may be removed if unused, such as a clock, still give another value each time. */
static bool only_reads(const nt_instr *instr) {
    const char *name = nt_info(instr)->name;
    return nt_can_eliminate(instr) &&
           (strstr(name, "load") || instr->op == NT_INTR_is_helper_invocation);
}

void nt_walk_operation(nt_walk *w, nt_symbol *result) {
    nt_terms *t = w->terms;
    const nt_instr *instr = w->instr;
    unsigned flags = nt_info(instr)->flags | nt_op_infos[instr->op].flags;
    bool is_intrinsic = instr->kind == NT_KIND_INTRINSIC;
    nt_walk_refuse(w, obstacle_in(instr, flags));
    if (w->refusal || instr->op == NT_INTR_nop || walk_discard(w) ||
        (is_intrinsic && nt_walk_byte_access(w, result)))
        return;
    symbols args = {0};
    add_operands(w, &args);
    uint64_t key = key_of(instr);
    if (flags & (NT_DERIVATIVE | NT_VENDOR) ||
        (instr->kind == NT_KIND_TEX && nt_tex_has_implicit_derivative(instr))) {
        walk_across_lanes(w, key, &args, result);
        return;
    }
    bool is_pure = !is_intrinsic || nt_can_reorder(instr),
         is_effect = !is_pure && !only_reads(instr);
    if (is_intrinsic && !is_effect && can_fault(instr))
        nt_note_access(w, nt_symbol_apply(t, ~key, 64, args.items, args.count).bits);
    if (!is_pure)
        nt_push(&t->arena, &args, nt_path_get(w, &w->path, NT_CELL_MEMORY));
    for (unsigned c = 0; c < instr->num_components; c++)
        result[c] = nt_symbol_apply(t, key + 1 + c, instr->bit_size, args.items, args.count);
    if (is_effect)
        nt_path_set(w, &w->path, NT_CELL_MEMORY,
                    nt_symbol_apply(t, key, 64, args.items, args.count));
    if (is_intrinsic && nt_has_def(instr))
        nt_note_read(w, result);
}
