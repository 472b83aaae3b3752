/* Replaces an instruction by an equal one that dominates it.
 *
 * One walk in source order looks each pure instruction up in a hash table that holds the latest of
 * its kind. Operands have been merged by then, so equal trees collapse in one run. */
#include "passes/pass.h"

typedef struct {
    /* Open addressing, never more than half full. A tag holds more bits of the hash, or 0 in a free
     * slot: only the tags need clearing, and a collision seldom reads an instruction. */
    uint8_t *tags;
    nt_instr **slots;
    uint32_t mask;
    unsigned shift;
} table;

/* ---- Hashing. A product gathers all bits at the top, which is where the table reads. */

static inline uint64_t stir(uint64_t hash, uint64_t value) {
    return (hash + value) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t hash_alu_operand(const nt_instr *alu, const nt_use *use) {
    /* Per-component opcodes read all the result's channels, and the others at least one. */
    unsigned channels = nt_op_infos[alu->op].dest_components ? 1 : alu->num_components;
    return (uint64_t)use->def->id << 20 ^
           (use->swizzle << (64 - 4 * channels) >> (64 - 4 * channels));
}

static uint64_t hash_alu(const nt_instr *alu) {
    uint64_t hash = stir(alu->op, 0);
    const nt_use *use = alu->srcs, *end = use + alu->num_srcs;
    if (nt_op_infos[alu->op].flags & NT_COMMUTATIVE) {
        uint64_t a = hash_alu_operand(alu, use++), b = hash_alu_operand(alu, use++);
        hash = stir(stir(hash, NT_MIN(a, b)), NT_MAX(a, b));
    }
    for (; use != end; use++)
        hash = stir(hash, hash_alu_operand(alu, use));
    return hash;
}

static uint64_t hash_const(const nt_instr *instr) {
    uint64_t hash = instr->bit_size;
    for (unsigned i = 0; i < instr->num_components; i++)
        hash = stir(hash ^ hash >> 32, nt_const_values(instr)[i] ^ nt_const_values(instr)[i] >> 29);
    return hash;
}

/* The order of a phi's operands means nothing. */
static uint64_t hash_phi(const nt_instr *phi) {
    uint64_t hash = 0;
    nt_foreach_operand(use, phi)
        hash += nt_mix((uint64_t)use->edge->id << 32 | use->def->id);
    return hash;
}

/* What tells an instruction from others of the same operation and operands. */
static uint64_t hash_particulars(const nt_instr *instr) {
    if (instr->kind == NT_KIND_TEX)
        return nt_as_tex(instr)->texture_index;
    if (instr->op == NT_OP_deref_var)
        return nt_as_deref(instr)->var->id;
    if (instr->op == NT_OP_deref_struct)
        return nt_hash_bytes(nt_as_deref(instr)->member, strlen(nt_as_deref(instr)->member));
    uint64_t hash = 0;
    if (instr->kind == NT_KIND_INTRINSIC) {
        const nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
        for (uint32_t i = 0; i < intrinsic->num_indices; i++)
            hash = stir(hash, (uint32_t)intrinsic->indices[i].value);
    }
    return hash;
}

/* Of an opcode that was taught at run time. Its indices count the letters of its swizzles. */
static bool commutes(const nt_instr *instr) {
    const nt_op_info *info = nt_info(instr);
    return info->flags & NT_COMMUTATIVE && info->kind == NT_KIND_ALU && instr->num_srcs >= 2 &&
           nt_as_intrinsic(instr)->indices[0].value == nt_as_intrinsic(instr)->indices[1].value;
}

static uint64_t hash_instr(const nt_instr *instr) {
    switch (instr->kind) {
    case NT_KIND_ALU: return hash_alu(instr);
    case NT_KIND_CONST: return hash_const(instr);
    case NT_KIND_PHI: return hash_phi(instr);
    default: break;
    }
    uint64_t hash = stir(stir(instr->op, 0), hash_particulars(instr));
    uint32_t first = 0;
    if (commutes(instr)) {
        hash = stir(hash, (uint64_t)nt_src(instr, 0)->id + nt_src(instr, 1)->id);
        first = 2;
    }
    for (uint32_t i = first; i < instr->num_srcs; i++)
        hash = stir(hash, nt_src(instr, i)->id);
    return hash;
}

/* ---- Equality of instructions with one operation, size and number of operands. */

static bool equal_alu_operands(const nt_instr *a, unsigned i, const nt_instr *b, unsigned j) {
    return a->srcs[i].def == b->srcs[j].def &&
           nt_swizzles_equal(a->srcs[i].swizzle, b->srcs[j].swizzle, nt_alu_channels(a, i));
}

static bool equal_alus(const nt_instr *a, const nt_instr *b) {
    bool swapped = nt_op_infos[a->op].flags & NT_COMMUTATIVE && equal_alu_operands(a, 0, b, 1) &&
                   equal_alu_operands(a, 1, b, 0);
    for (unsigned i = swapped ? 2 : 0; i < a->num_srcs; i++) {
        if (!equal_alu_operands(a, i, b, i))
            return false;
    }
    return true;
}

static bool equal_phis(const nt_instr *a, const nt_instr *b) {
    if (a->block != b->block)
        return false;
    for (unsigned i = 0; i < a->num_srcs; i++) {
        const nt_instr *edge = a->srcs[i].edge;
        const nt_use *twin = b->srcs[i].edge == edge ? &b->srcs[i] : nt_phi_operand(b, edge);
        if (twin->def != a->srcs[i].def)
            return false;
    }
    return true;
}

static bool equal_intrinsics(const nt_intrinsic *a, const nt_intrinsic *b) {
    if (a->info != b->info || a->num_indices != b->num_indices)
        return false;
    for (uint32_t i = 0; i < a->num_indices; i++) {
        const nt_index *x = &a->indices[i], *y = &b->indices[i];
        if (x->key != y->key || x->value != y->value || x->text != y->text)
            return false;
    }
    return true;
}

static bool equal_derefs(const nt_deref *a, const nt_deref *b) {
    return a->type == b->type && a->modes == b->modes && a->var == b->var &&
           a->ptr_stride == b->ptr_stride && a->align_mul == b->align_mul &&
           a->align_offset == b->align_offset && a->member_format == b->member_format;
}

static bool equal_textures(const nt_instr *a, const nt_instr *b) {
    for (unsigned i = 0; i < a->num_srcs; i++) {
        if (a->srcs[i].tex_src != b->srcs[i].tex_src)
            return false;
    }
    const nt_tex *x = nt_as_tex(a), *y = nt_as_tex(b);
    return memcmp(x, y, offsetof(nt_tex, offsets) + sizeof x->offsets) == 0 &&
           x->texture_index == y->texture_index && x->sampler_index == y->sampler_index &&
           x->backend_flags == y->backend_flags;
}

/* An operation that was taught at run time may be spelt with swizzles. */
static bool equal_operands_with(const nt_instr *a, const nt_instr *b, bool swapped) {
    bool swizzled = nt_info(a)->kind == NT_KIND_ALU;
    for (unsigned i = 0; i < a->num_srcs; i++) {
        const nt_use *x = &a->srcs[i], *y = &b->srcs[swapped && i < 2 ? 1 - i : i];
        if (x->def != y->def || (swizzled && x->swizzle != y->swizzle))
            return false;
    }
    return true;
}

static bool equal_operands(const nt_instr *a, const nt_instr *b) {
    return equal_operands_with(a, b, false) || (commutes(a) && equal_operands_with(a, b, true));
}

static bool equal(const nt_instr *a, const nt_instr *b) {
    if (a->op != b->op || a->bit_size != b->bit_size || a->num_components != b->num_components ||
        a->num_srcs != b->num_srcs)
        return false;
    switch (a->kind) {
    case NT_KIND_ALU: return equal_alus(a, b);
    case NT_KIND_PHI: return equal_phis(a, b);
    case NT_KIND_CONST:
        return !memcmp(nt_const_values(a), nt_const_values(b),
                       a->num_components * sizeof(uint64_t));
    case NT_KIND_DEREF: return equal_operands(a, b) && equal_derefs(nt_as_deref(a), nt_as_deref(b));
    case NT_KIND_TEX: return equal_operands(a, b) && equal_textures(a, b);
    default:
        return equal_operands(a, b) && equal_intrinsics(nt_as_intrinsic(a), nt_as_intrinsic(b));
    }
}

/* ---- The pass */

static bool takes_derivatives(const nt_instr *instr) {
    return instr->kind == NT_KIND_TEX ? nt_tex_has_implicit_derivative(instr)
                                      : nt_info(instr)->flags & NT_DERIVATIVE;
}

static bool is_candidate(const nt_instr *instr) {
    if (instr->kind == NT_KIND_INTRINSIC)
        return nt_has_def(instr) && (nt_can_reorder(instr) || takes_derivatives(instr));
    return instr->kind != NT_KIND_UNDEF && instr->kind != NT_KIND_CALL;
}

/* A derivative needs its neighbours, so `first` must have had every lane that `later` has, and at
 * one time. That holds if `later` is in the same list or nested in it. */
static bool lanes_cover(const nt_instr *first, const nt_instr *later) {
    for (const nt_cf *cf = &later->block->cf; cf; cf = nt_parent(cf)) {
        if (cf->list == first->block->cf.list)
            return true;
    }
    return false;
}

static bool can_serve(const nt_instr *first, const nt_instr *later) {
    nt_function *fn = later->block->fn;
    if (first->block == later->block)
        return true;
    if (takes_derivatives(first) && (fn->unstructured || !lanes_cover(first, later)))
        return false;
    const nt_dom *dom = nt_dominance(fn);
    return nt_dominates(dom, first->block, later->block) && nt_is_reachable(dom, later->block);
}

/* The survivor keeps every restriction of the two, and only the promises that both make. */
static void merge(nt_instr *first, nt_instr *later) {
    const unsigned promises = NT_NSW | NT_NUW | NT_IN_BOUNDS;
    first->flags = (first->flags | (later->flags & NT_FP_FLAGS)) & (later->flags | ~promises);
    nt_replace(later, first);
}

/* The slot that holds an equal instruction. If there is none, `instr` is added. */
static nt_instr **find_or_add(const table *t, nt_instr *instr) {
    uint64_t hash = hash_instr(instr);
    uint8_t tag = (uint8_t)(hash >> (t->shift - 8)) | 1;
    uint32_t at = hash >> t->shift;
    for (; t->tags[at]; at = (at + 1) & t->mask) {
        if (t->tags[at] == tag && equal(t->slots[at], instr))
            return &t->slots[at];
    }
    t->tags[at] = tag;
    t->slots[at] = instr;
    return NULL;
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    unsigned bits = 65 - __builtin_clzll(fn->num_ids | 1);
    table t = {nt_new_array(ctx->scratch, uint8_t, (size_t)1 << bits),
               nt_raw_array(ctx->scratch, nt_instr *, (size_t)1 << bits), nt_bit_mask(bits),
               64 - bits};
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            nt_instr **slot = is_candidate(instr) ? find_or_add(&t, instr) : NULL;
            if (!slot)
                continue;
            if (can_serve(*slot, instr) && nt_should_rewrite(ctx, instr, "merged"))
                merge(*slot, instr);
            else
                *slot = instr;
        }
    }
    return NT_OK;
}

const nt_pass nt_pass_cse = {
    .name = "cse",
    .summary = "Replace instructions by equal ones that dominate them",
    .alias = "nir_opt_cse",
    .run_function = run,
};
