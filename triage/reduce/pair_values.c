/* Replaces a value that both shaders compute, and with it all that it is made from. */
#include "ir/query.h"
#include "triage/reduce/pair_cut.h"

/* A component of an instruction that has a class. */
typedef struct member {
    nt_instr *instr;
    const nt_traced_value *value;
    uint8_t side, component;
} member;

typedef struct classes {
    NT_VEC(member) members;
    uint32_t count; /* the greatest class, plus one */
} classes;

/* A move of an anchor would be cut as a copy of some other value, and take the anchor with it. */
static bool carries_anchor(const nt_pair_cut *pair, unsigned side, const nt_instr *instr,
                           unsigned component) {
    return nt_is_instr(nt_source_of_moves(instr, component), pair->anchors[side]);
}

const nt_instr *nt_source_of_moves(const nt_instr *instr, unsigned component) {
    while (nt_is_vec_or_mov(instr) && component < instr->num_components) {
        const nt_use *use = &instr->srcs[instr->op == NT_ALU_mov ? 0 : component];
        component = nt_swizzle_at(use->swizzle, instr->op == NT_ALU_mov ? component : 0);
        instr = use->def;
    }
    return instr;
}

static uint64_t key_of(uint32_t function, uint32_t id) {
    return (uint64_t)function << 32 | id;
}

static void add_members(const nt_pair_cut *pair, uint8_t side, classes *found) {
    nt_arena *scratch = pair->cut.scratch;
    nt_map values = {0};
    nt_foreach_item(value, &pair->explanation->values[side])
        *nt_map_slot(scratch, &values, key_of(value->instr.function, value->instr.id)) = value;
    nt_foreach_body(fn, pair->shaders[side]) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                const nt_traced_value *value = nt_map_get(&values, key_of(fn->id, instr->id));
                if (!value || !nt_is_instr(instr, value->instr) ||
                    value->num_components != instr->num_components)
                    continue;
                for (uint8_t c = 0; c < instr->num_components; c++) {
                    if (value->classes[c] && !carries_anchor(pair, side, instr, c))
                        nt_push(
                            scratch, &found->members,
                            (member){.instr = instr, .value = value, .side = side, .component = c});
                    found->count = NT_MAX(found->count, value->classes[c] + 1);
                }
            }
        }
    }
}

/* By class, a bit for each side on which it is still used. */
static uint8_t *find_sides(const nt_pair_cut *pair, const classes *all) {
    uint8_t *sides = nt_new_array(pair->cut.scratch, uint8_t, all->count);
    nt_foreach_item(each, &all->members) {
        if (each->instr->block)
            sides[each->value->classes[each->component]] |= 1U << each->side;
    }
    return sides;
}

enum { BOTH_SIDES = 1 << NT_BEFORE | 1 << NT_AFTER };

/* Each class that is cut gets push constants of its own, past those that a real shader has. */
enum { FIRST_BYTE = 512, STRIDE = 8 };

static nt_instr *build_input(nt_builder *b, unsigned bit_size, uint32_t number) {
    nt_instr *zero = nt_build_int(b, 0, 32);
    nt_instr *load =
        nt_build_intrinsic(b, NT_INTR_load_push_constant, &zero, bit_size == 1 ? 32 : bit_size, 1);
    nt_set_index(load, NT_IDX_base, (int32_t)(FIRST_BYTE + STRIDE * number));
    return bit_size == 1 ? nt_build2(b, NT_ALU_ine, load, zero) : load;
}

static bool reads_only(const nt_use *use, unsigned component) {
    return nt_is_alu(use->user) &&
           nt_swizzles_equal(use->swizzle, nt_splat(component),
                             nt_alu_channels(use->user, use - use->user->srcs));
}

static void replace_component(nt_instr *instr, unsigned component, nt_instr *with) {
    nt_foreach_use(use, instr) {
        if (instr->num_components > 1 && !reads_only(use, component))
            continue;
        if (nt_is_alu(use->user))
            use->swizzle = nt_splat(0);
        nt_set_use(use, with);
    }
}

/* What stands for the classes that are cut: one value in each function of each side. */
typedef struct stand_ins {
    const member **firsts; /* by class; NULL if it is not cut */
    uint32_t *numbers;     /* by class, of its input */
    nt_map made;
} stand_ins;

static nt_instr *stand_in_for(const nt_pair_cut *pair, stand_ins *all, nt_function *fn,
                              uint32_t class) {
    const member *first = all->firsts[class];
    void **slot = nt_map_slot(pair->cut.scratch, &all->made, nt_hash_combine((uintptr_t)fn, class));
    if (!*slot) {
        nt_builder b = nt_builder_before(nt_after_phis(nt_first_block(&fn->body)));
        *slot = pair->cut.variant ? nt_build_const(&b, &first->value->bits[first->component],
                                                   first->instr->bit_size, 1)
                                  : build_input(&b, first->instr->bit_size, all->numbers[class]);
    }
    return *slot;
}

/* A vector that is used whole, such as a descriptor or a coordinate, goes once all of it is cut. */
static void replace_vector(const nt_pair_cut *pair, stand_ins *all, const member *last) {
    nt_instr *instr = last->instr;
    nt_alu_src parts[NT_MAX_COMPONENTS];
    uint64_t bits[NT_MAX_COMPONENTS];
    for (unsigned c = 0; c < instr->num_components; c++) {
        uint32_t class = last->value->classes[c];
        if (!class || !all->firsts[class])
            return;
        parts[c] = (nt_alu_src){stand_in_for(pair, all, instr->block->fn, class), nt_splat(0)};
        bits[c] = all->firsts[class]->value->bits[all->firsts[class]->component];
    }
    nt_builder b = nt_builder_before(nt_is_phi(instr) ? nt_after_phis(instr->block) : instr);
    nt_replace_uses(instr, pair->cut.variant
                               ? nt_build_const(&b, bits, instr->bit_size, instr->num_components)
                               : nt_build_vec(&b, parts, instr->num_components));
}

/* The first input that no earlier cut has taken. */
static uint32_t first_free_input(const nt_pair_cut *pair) {
    uint32_t most = 0;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_body(fn, pair->shaders[side]) {
            nt_foreach_instr(instr, nt_first_block(&fn->body)) {
                if (instr->op == NT_INTR_load_push_constant)
                    most = NT_MAX(most, (uint32_t)nt_index_value(instr, NT_IDX_base) + STRIDE);
            }
        }
    }
    return most > FIRST_BYTE ? (most - FIRST_BYTE + STRIDE - 1) / STRIDE : 0;
}

/* Sites are instructions, from the last to the first, because a late value takes most with it. */
static void choose_classes(nt_pair_cut *pair, const classes *all, const uint8_t *sides,
                           stand_ins *chosen) {
    bool *seen = nt_new_array(pair->cut.scratch, bool, all->count), taken = false;
    uint32_t next_input = first_free_input(pair);
    const nt_instr *site = NULL;
    for (uint32_t i = all->members.count; i--;) {
        const member *each = &all->members.items[i];
        uint32_t class = each->value->classes[each->component];
        if (seen[class] || sides[class] != BOTH_SIDES || (pair->cut.variant && !each->value->text))
            continue;
        seen[class] = true;
        if (site != each->instr)
            taken = nt_take(&pair->cut);
        site = each->instr;
        if (taken) {
            chosen->firsts[class] = each;
            chosen->numbers[class] = next_input++;
        }
    }
}

/* If one shader goes on using what a value was made from and the other does not, the two have
 * computed something in different ways, which are equal only because of what was cut away. */
static bool breaks_relation(const uint8_t *before, const uint8_t *after, const stand_ins *chosen,
                            uint32_t count) {
    for (uint32_t class = 1; class < count; class ++) {
        if (!chosen->firsts[class] && before[class] == BOTH_SIDES && after[class] &&
            after[class] != BOTH_SIDES)
            return true;
    }
    return false;
}

void nt_pair_cut_values(nt_pair_cut *pair) {
    nt_arena *scratch = pair->cut.scratch;
    classes all = {0};
    add_members(pair, NT_BEFORE, &all);
    add_members(pair, NT_AFTER, &all);
    const uint8_t *sides = find_sides(pair, &all);
    stand_ins chosen = {.firsts = nt_new_array(scratch, const member *, all.count),
                        .numbers = nt_new_array(scratch, uint32_t, all.count)};
    choose_classes(pair, &all, sides, &chosen);
    if (pair->cut.first == pair->cut.end)
        return;
    nt_foreach_item(each, &all.members) {
        nt_instr *instr = each->instr;
        uint32_t class = each->value->classes[each->component];
        if (!chosen.firsts[class] || !instr->uses)
            continue;
        replace_component(instr, each->component,
                          stand_in_for(pair, &chosen, instr->block->fn, class));
        if (instr->uses && each->component + 1 == instr->num_components)
            replace_vector(pair, &chosen, each);
    }
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_body(fn, pair->shaders[side])
            nt_remove_dead(fn, scratch);
    }
    pair->refused = breaks_relation(sides, find_sides(pair, &all), &chosen, all.count);
}
