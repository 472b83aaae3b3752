/* What tells one instruction from another, and a few facts about one. */
#include "check/aspects.h"
#include "check/graph/graph.h"
#include "exec/models/accesses.h"
#include "ir/query.h"

static uint64_t hash_all(const uint64_t *parts, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = nt_hash_combine(hash, parts[i]);
    return hash;
}

#define HASH(...) hash_all((uint64_t[]){__VA_ARGS__}, NT_COUNT(((uint64_t[]){__VA_ARGS__})))

uint64_t nt_var_identity(const nt_var *var) {
    return HASH(nt_hash_text(var->name), nt_hash_text(var->type->name), nt_hash_text(var->place),
                nt_hash_text(var->format), nt_hash_text(var->init), var->mode, var->access,
                var->qualifiers, var->interp, var->compact);
}

static uint64_t intrinsic_identity(const nt_instr *instr) {
    const nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    uint64_t hash = instr->op == NT_INTR_unknown ? nt_hash_text(intrinsic->info->name) : 0;
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        const nt_index *index = &intrinsic->indices[i];
        if (nt_index_role(instr, index->key) != NT_NO_EFFECT)
            hash += HASH(index->key, (uint32_t)index->value, nt_hash_text(index->text));
    }
    for (unsigned i = 0; intrinsic->info->kind == NT_KIND_ALU && i < instr->num_srcs; i++)
        hash = nt_hash_combine(hash, instr->srcs[i].swizzle);
    return hash;
}

/* The order of its operands does not matter. */
static uint64_t texture_identity(const nt_instr *instr) {
    const nt_tex *tex = nt_as_tex(instr);
    uint64_t hash = HASH(tex->dest_type, tex->dim, tex->gather_component, tex->implicit_lod,
                         tex->has_offsets, tex->sparse, tex->skip_helpers, tex->texture_non_uniform,
                         tex->sampler_non_uniform, nt_hash_bytes(tex->offsets, sizeof tex->offsets),
                         tex->texture_index, tex->sampler_index, tex->backend_flags);
    nt_foreach_operand(use, instr)
        hash += HASH(use->tex_src, use->def->bit_size, use->def->num_components);
    return hash;
}

static uint64_t deref_identity(const nt_instr *instr) {
    const nt_deref *deref = nt_as_deref(instr);
    uint64_t own = instr->op == NT_OP_deref_var      ? nt_var_identity(deref->var)
                   : instr->op == NT_OP_deref_struct ? nt_hash_text(deref->member)
                                                     : 0;
    return HASH(own, nt_hash_text(deref->type->name), nt_hash_text(deref->member_format),
                deref->modes, deref->ptr_stride, deref->align_mul, deref->align_offset);
}

uint64_t nt_instr_identity(const nt_shader *shader, const nt_instr *instr) {
    uint64_t own = 0, flags = instr->flags & ~NT_DIVERGENT;
    switch ((nt_kind)instr->kind) {
    case NT_KIND_ALU:
        /* Each component is a node of its own, so the width is left out. */
        flags |= nt_promised_fp_flags(shader, instr);
        return nt_mix(instr->op | flags << 16 | (uint64_t)nt_alu_bit_size(instr) << 32);
    case NT_KIND_INTRINSIC: own = intrinsic_identity(instr); break;
    case NT_KIND_TEX: own = texture_identity(instr); break;
    case NT_KIND_DEREF: own = deref_identity(instr); break;
    case NT_KIND_CALL: own = nt_hash_text(nt_as_call(instr)->callee->name); break;
    case NT_KIND_CONST:
        own = nt_hash_bytes(nt_const_values(instr), instr->num_components * sizeof(uint64_t));
        break;
    case NT_KIND_UNDEF:
    case NT_KIND_PHI:
    case NT_KIND_JUMP: break;
    }
    for (unsigned i = 0; instr->kind != NT_KIND_TEX && i < instr->num_srcs; i++)
        own = nt_hash_combine(own,
                              nt_src(instr, i)->bit_size + 256U * nt_src(instr, i)->num_components);
    return HASH(own, instr->op, flags, instr->bit_size, instr->num_components);
}

bool nt_is_kill(const nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_terminate:
    case NT_INTR_terminate_if:
    case NT_INTR_demote:
    case NT_INTR_demote_if:
    case NT_INTR_discard:
    case NT_INTR_discard_if: return true;
    default: return false;
    }
}

bool nt_stores_output(const nt_instr *instr) {
    if (instr->op == NT_INTR_store_deref || instr->op == NT_INTR_copy_deref)
        return nt_is_deref(nt_src(instr, 0)) &&
               nt_as_deref(nt_src(instr, 0))->modes == NT_MODE_shader_out;
    return instr->kind == NT_KIND_INTRINSIC && !nt_has_def(instr) &&
           nt_find_index(instr, NT_IDX_io_semantics);
}

int nt_stored_operand(const nt_instr *instr) {
    if (instr->kind != NT_KIND_INTRINSIC || nt_has_def(instr) || !instr->num_srcs)
        return -1;
    if (nt_access_of(instr))
        return nt_access_of(instr)->value_src;
    const char *name = nt_info(instr)->name;
    if (!strncmp(name, "store_", strlen("store_")))
        return strstr(name, "deref") && instr->num_srcs > 1;
    return strstr(name, "image_") && strstr(name, "_store") && instr->num_srcs > 3 ? 3 : -1;
}
