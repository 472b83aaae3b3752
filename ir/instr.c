/* How an instruction lies in memory: the header, what is particular to its kind, the operands. */
#include "ir/edit.h"

_Static_assert(sizeof(nt_instr) <= 64, "the header must fit a cache line");

#define ROUNDED(T) ((sizeof(T) + 7) & ~(size_t)7)

/* Not for intrinsics. */
static size_t payload_size(nt_kind kind, unsigned num_components) {
    static const uint8_t sizes[NT_KIND_JUMP + 1] = {
        [NT_KIND_PHI] = sizeof(uint64_t),
        [NT_KIND_DEREF] = ROUNDED(nt_deref),
        [NT_KIND_TEX] = ROUNDED(nt_tex),
        [NT_KIND_CALL] = ROUNDED(nt_call),
    };
    return kind == NT_KIND_CONST ? num_components * sizeof(uint64_t) : sizes[kind];
}

/* How many operands a phi has room for. */
static uint64_t *phi_capacity(nt_instr *phi) {
    return (uint64_t *)(phi + 1);
}

/* The payload is left unset. */
static inline nt_instr *allocate(nt_function *fn, nt_op op, nt_kind kind, size_t payload,
                                 unsigned num_srcs, unsigned bit_size, unsigned num_components) {
    nt_instr *instr =
        nt_arena_raw(&fn->shader->arena, sizeof *instr + payload + num_srcs * sizeof(nt_use));
    *instr = (nt_instr){
        .srcs = (nt_use *)((char *)(instr + 1) + payload),
        .num_srcs = num_srcs,
        .id = fn->num_ids++,
        .number = num_components ? fn->next_number++ : 0,
        .offset = NT_NO_OFFSET,
        .op = (uint16_t)op,
        .kind = (uint8_t)kind,
        .bit_size = (uint8_t)bit_size,
        .num_components = (uint8_t)num_components,
    };
    for (unsigned i = 0; i < num_srcs; i++)
        instr->srcs[i] = (nt_use){.user = instr, .swizzle = kind == NT_KIND_ALU ? NT_IDENTITY : 0};
    return instr;
}

nt_instr *nt_instr_new(nt_function *fn, nt_op op, unsigned num_srcs, unsigned bit_size,
                       unsigned num_components) {
    nt_kind kind = nt_op_infos[op].kind;
    assert(kind != NT_KIND_INTRINSIC);
    size_t payload = payload_size(kind, num_components);
    nt_instr *instr = allocate(fn, op, kind, payload, num_srcs, bit_size, num_components);
    if (kind == NT_KIND_PHI)
        *phi_capacity(instr) = num_srcs;
    else if (payload)
        memset(instr + 1, 0, payload);
    return instr;
}

nt_instr *nt_intrinsic_new(nt_function *fn, const nt_op_info *info, unsigned num_srcs,
                           unsigned num_indices, unsigned bit_size, unsigned num_components) {
    size_t payload = sizeof(nt_intrinsic) + num_indices * sizeof(nt_index);
    nt_instr *instr =
        allocate(fn, info->op, NT_KIND_INTRINSIC, payload, num_srcs, bit_size, num_components);
    nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    intrinsic->info = info;
    intrinsic->num_indices = num_indices;
    memset(intrinsic->indices, 0, num_indices * sizeof(nt_index));
    return instr;
}

nt_instr *nt_instr_copy(nt_function *fn, const nt_instr *instr) {
    /* The operands of these two may have moved. */
    size_t payload = nt_is_phi(instr) || instr->kind == NT_KIND_JUMP
                         ? payload_size(instr->kind, 0)
                         : (size_t)((const char *)instr->srcs - (const char *)(instr + 1));
    nt_instr *copy = allocate(fn, instr->op, instr->kind, payload, instr->num_srcs, instr->bit_size,
                              instr->num_components);
    copy->flags = instr->flags;
    copy->offset = instr->offset;
    if (nt_is_phi(instr))
        *phi_capacity(copy) = instr->num_srcs;
    else if (payload)
        memcpy(copy + 1, instr + 1, payload);
    for (uint32_t i = 0; i < instr->num_srcs; i++)
        copy->srcs[i].swizzle = instr->srcs[i].swizzle; /* the whole union */
    return copy;
}

static void move_use(nt_use *to, nt_use *from) {
    *to = *from;
    if (!to->def)
        return;
    *to->link = to;
    if (to->next)
        to->next->link = &to->next;
}

void nt_phi_add(nt_function *fn, nt_instr *phi, nt_instr *edge, nt_instr *def) {
    if (phi->num_srcs == *phi_capacity(phi)) {
        *phi_capacity(phi) = NT_MAX(2, 2 * (uint64_t)phi->num_srcs);
        nt_use *srcs = nt_raw_array(&fn->shader->arena, nt_use, *phi_capacity(phi));
        for (uint32_t i = 0; i < phi->num_srcs; i++)
            move_use(&srcs[i], &phi->srcs[i]);
        phi->srcs = srcs;
    }
    nt_use *use = &phi->srcs[phi->num_srcs++];
    *use = (nt_use){.user = phi, .edge = edge};
    nt_set_use(use, def);
}

void nt_phi_remove(nt_instr *phi, nt_use *use) {
    nt_set_use(use, NULL);
    move_use(use, &phi->srcs[--phi->num_srcs]);
}
