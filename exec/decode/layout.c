/* Sizes and offsets for local and shared variables. Mesa does not print the members of a struct, so
 * it gets those that some deref names, in the order in which they are met. */
#include "exec/decode/decoder.h"

enum { HANDLE_BYTES = 8, UNSIZED_LENGTH = 64 };

/* Sizes stop growing here, far beyond what is run. */
#define HUGE_SIZE (UINT64_C(1) << 31)

static nt_struct *find_struct(nt_layouts *layouts, const nt_type *type) {
    const char *name = type->bare->name;
    void **slot = nt_map_slot(layouts->arena, &layouts->structs, nt_hash_bytes(name, strlen(name)));
    if (!*slot)
        *slot = nt_new(layouts->arena, nt_struct);
    return *slot;
}

/* Two structs can share a name, so a member is known by its type too. */
static const nt_struct_member *find_member(const nt_struct *layout, const char *name,
                                           const nt_type *type) {
    nt_foreach_item(member, &layout->members) {
        if (!strcmp(member->name, name) && !strcmp(member->type->bare->name, type->bare->name))
            return member;
    }
    return NULL;
}

static void learn_member(nt_layouts *layouts, const nt_instr *instr) {
    if (instr->op != NT_OP_deref_struct || !nt_is_deref(nt_src(instr, 0)))
        return;
    const nt_deref *deref = nt_as_deref(instr);
    nt_struct *layout = find_struct(layouts, nt_as_deref(nt_src(instr, 0))->type);
    if (!find_member(layout, deref->member, deref->type))
        nt_push(layouts->arena, &layout->members, (nt_struct_member){deref->member, deref->type});
}

void nt_layouts_learn(nt_layouts *layouts, const nt_shader *shader) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block)
                learn_member(layouts, instr);
        }
    }
}

static uint64_t size_within(nt_layouts *layouts, const nt_type *type, unsigned depth);

/* A struct that seems to hold itself is two of one name; the inner one counts as a handle. */
static nt_struct *placed_struct(nt_layouts *layouts, const nt_type *type, unsigned depth) {
    nt_struct *layout = find_struct(layouts, type);
    if (layout->placed || layout->placing)
        return layout;
    layout->placing = true;
    uint64_t size = 0;
    nt_foreach_item(member, &layout->members) {
        member->offset = size;
        size += (size_within(layouts, member->type, depth + 1) + 7) & ~UINT64_C(7);
    }
    layout->size = NT_MIN(size, HUGE_SIZE);
    layout->placed = true;
    return layout;
}

static uint64_t size_within(nt_layouts *layouts, const nt_type *type, unsigned depth) {
    if (depth > NT_MAX_NESTING)
        return HUGE_SIZE;
    switch (type->cls) {
    case NT_CLASS_VECTOR:
        return (uint64_t)type->components * nt_scalar_bytes(nt_type_size(type->scalar));
    case NT_CLASS_MATRIX:
    case NT_CLASS_ARRAY: {
        uint64_t length = type->length ? type->length : UNSIZED_LENGTH;
        uint64_t size = length * size_within(layouts, type->element, depth + 1);
        return NT_MIN(size, HUGE_SIZE);
    }
    case NT_CLASS_STRUCT: {
        uint64_t size = placed_struct(layouts, type, depth)->size;
        return NT_MAX(size, HANDLE_BYTES);
    }
    default: return HANDLE_BYTES;
    }
}

const nt_struct *nt_struct_of(nt_layouts *layouts, const nt_type *type) {
    return placed_struct(layouts, type, 0);
}

uint64_t nt_size_of(nt_layouts *layouts, const nt_type *type) {
    return size_within(layouts, type, 0);
}

uint64_t nt_member_offset(nt_layouts *layouts, const nt_type *type, const char *name,
                          const nt_type *member_type) {
    const nt_struct_member *member = find_member(nt_struct_of(layouts, type), name, member_type);
    return member ? member->offset : 0;
}
