#include "exec/machine/declared.h"

#include "utils/span.h"

/* The members of one array of structs are compared pair by pair, so only so many are remembered. */
enum { MAX_SEEN = 256 };

/* The bytes of a 32-bit scalar or vector, or 0 for any other type. */
static uint32_t size_of(nt_span type) {
    if (nt_span_is(type, "float") || nt_span_is(type, "int") || nt_span_is(type, "uint"))
        return 4;
    if (!nt_span_take(&type, "vec") && !nt_span_take(&type, "ivec") && !nt_span_take(&type, "uvec"))
        return 0;
    return type.length == 1 && *type.text >= '2' && *type.text <= '4' ? 4U * (*type.text - '0') : 0;
}

/* The parser keeps `struct Name {`, `   float scale;` and `}` as header lines without a value. */
void nt_declared_read_structs(nt_declared *declared, const nt_shader *shader, nt_arena *arena) {
    nt_span holder = {0};
    uint32_t offset = 0;
    for (uint32_t i = 0; i < shader->header.count; i++) {
        nt_span line = nt_span_of(shader->header.items[i].key), type = nt_span_word(&line);
        if (nt_span_is(type, "struct")) {
            holder = nt_span_word(&line);
            offset = 0;
        } else if (holder.length && nt_span_ends(line, ";")) {
            uint32_t size = size_of(type), alignment = size == 12 ? 16 : size;
            bool is_known = size && offset != NT_UNKNOWN_OFFSET;
            offset = is_known ? (offset + alignment - 1) & -alignment : NT_UNKNOWN_OFFSET;
            nt_declared_member member = {
                .holder = holder, .name = nt_span_cut(&line, ';'), .offset = offset};
            nt_push(arena, &declared->members, member);
            offset += is_known ? size : 0;
        }
    }
}

/* Whether some struct has member `first` before member `second`. */
static bool precedes(const nt_declared *declared, const char *first, const char *second) {
    const char *holder = NULL;
    nt_foreach_item(member, &declared->members) {
        if (member->holder.text == holder && nt_span_is(member->name, second))
            return true;
        holder = nt_span_is(member->name, first) ? member->holder.text : holder;
    }
    return false;
}

/* A place does not know its type, so two structs that order the same names differently say nothing.
 */
static bool keeps_order(nt_declared *declared, nt_environment *env, uint32_t id, uint64_t byte) {
    const nt_mem_place *place = nt_place_at(env, id);
    if (declared->seen.count == MAX_SEEN || nt_map_get(&declared->was_seen, id))
        return true;
    nt_foreach_item(seen, &declared->seen) {
        const nt_mem_place *other = nt_place_at(env, seen->place);
        const char *low = seen->byte < byte ? other->name : place->name;
        const char *high = seen->byte < byte ? place->name : other->name;
        if (other->parent == place->parent && precedes(declared, high, low) &&
            !precedes(declared, low, high))
            return false;
    }
    *nt_map_slot(&env->arena, &declared->was_seen, id) = declared;
    nt_push(&env->arena, &declared->seen, (nt_seen_member){id, byte});
    return true;
}

static nt_placement judge_member(nt_declared *declared, nt_environment *env, nt_address old,
                                 nt_address own) {
    const nt_mem_place *leaf = nt_place_at(env, old.place), *to = nt_place_at(env, own.place);
    const nt_var *var = nt_map_get(&declared->var_by_place, leaf->root);
    /* Vulkan reaches a buffer through a descriptor, and so this is GLSL's. */
    bool is_glsl = var && var->mode & (NT_MODE_ubo | NT_MODE_ssbo);
    for (uint32_t id = old.place; id != leaf->root; id = nt_place_at(env, id)->parent) {
        if (nt_place_at(env, id)->kind == NT_PLACE_MEMBER &&
            !keeps_order(declared, env, id, own.word))
            return is_glsl ? NT_PLACEMENT_WRONG : NT_PLACEMENT_UNUSUAL;
    }
    if (!is_glsl || leaf->kind != NT_PLACE_MEMBER || leaf->parent != leaf->root ||
        to->kind != NT_PLACE_HANDLE || to->key != var->binding)
        return NT_PLACEMENT_POSSIBLE;
    nt_foreach_item(member, &declared->members) {
        if (nt_span_is(member->holder, var->type->name) && nt_span_is(member->name, leaf->name) &&
            member->offset + old.word == own.word)
            return NT_PLACEMENT_CONFIRMED;
    }
    return NT_PLACEMENT_POSSIBLE;
}

nt_placement nt_declared_judge(nt_declared *declared, nt_environment *env, nt_address old,
                               nt_address own) {
    const nt_mem_place *to = nt_place_at(env, own.place);
    if (old.place == own.place && old.word == own.word)
        return NT_PLACEMENT_CONFIRMED;
    const nt_var *var = nt_map_get(&declared->var_by_place, old.place);
    /* nir_lower_io takes `base` from the variable. */
    if (var && var->place && var->mode == NT_MODE_uniform && to->space == NT_SPACE_UNIFORM &&
        to->kind == NT_PLACE_HANDLE && old.word < NT_SLOT_BYTES)
        return own.word == (uint64_t)var->driver_location * NT_SLOT_BYTES + old.word
                   ? NT_PLACEMENT_CONFIRMED
                   : NT_PLACEMENT_UNUSUAL;
    return judge_member(declared, env, old, own);
}
