/* Works out how a read of BEFORE can be made again in AFTER.
 *
 * The read may depend on something, as `maps[i]` does on `i`. Whatever replaced it must then depend
 * on that too, so we look for it among the values from which the replacement is computed: its cone.
 * The steps between, which scale and offset an index, are taken from BEFORE. If the cone plainly
 * lacks the index, AFTER has lost it, and the read is made with 0 in its place. */
#include "check/bridge/pair.h"

enum { MAX_CONE = 192, MAX_STEPS = 512 };

/* What planning an expression has met, as bits. */
enum { FOUND = 1, COPIED_READ = 2, LOST = 4, FAILED = 8 };

static bool same_channel(nt_channel a, nt_channel b) {
    return a.def == b.def && a.index == b.index;
}

static void add_to_cone(nt_pair *pair, nt_recipe *recipe, nt_channel channel) {
    if (nt_is_const(channel.def) || nt_is_undef(channel.def))
        return;
    nt_foreach_item(each, &recipe->cone) {
        if (same_channel(*each, channel))
            return;
    }
    recipe->is_cut_short |= recipe->cone.count == MAX_CONE;
    if (!recipe->is_cut_short)
        nt_push(&pair->arena, &recipe->cone, channel);
}

void nt_recipe_add_root(nt_pair *pair, nt_recipe *recipe, nt_channel root) {
    add_to_cone(pair, recipe, nt_origin(root));
    recipe->num_roots = recipe->cone.count;
}

void nt_recipe_add_value(nt_pair *pair, nt_recipe *recipe, nt_instr *root) {
    for (unsigned c = 0; c < root->num_components; c++)
        nt_recipe_add_root(pair, recipe, (nt_channel){root, c});
}

void nt_recipe_add_address(nt_pair *pair, nt_recipe *recipe, const nt_instr *access) {
    const nt_access_info *info = nt_access_of(access);
    const int8_t parts[] = {info->handle_src, info->offset_src, info->extra_src};
    for (unsigned i = 0; i < NT_COUNT(parts); i++) {
        if (parts[i] != NT_NO_SRC)
            nt_recipe_add_value(pair, recipe, nt_src(access, (unsigned)parts[i]));
    }
}

/* Whether a replacement may be made of such instructions. */
static bool is_plumbing(const nt_instr *instr) {
    return nt_is_alu(instr) || nt_is_deref(instr) || nt_is_driver_read(instr) ||
           nt_read_kind_of(instr) == NT_READ_DESCRIPTOR;
}

static const nt_renamed_read *known_as(const nt_recipe *recipe, unsigned side, nt_channel channel) {
    nt_foreach_item(part, &recipe->known) {
        if (same_channel(part->sides[side], channel))
            return part;
    }
    return NULL;
}

/* From the roots on, and no further than to what is known. */
static void grow_cone(nt_pair *pair, nt_recipe *recipe) {
    recipe->cone.count = recipe->num_roots;
    for (uint32_t n = 0; n < recipe->cone.count; n++) {
        nt_channel at = recipe->cone.items[n];
        if (!is_plumbing(at.def) || known_as(recipe, NT_AFTER, at))
            continue;
        for (unsigned i = 0, first; i < at.def->num_srcs; i++) {
            unsigned count = nt_channels_read(at.def, at.index, i, &first);
            for (unsigned c = first; c < first + count; c++)
                add_to_cone(pair, recipe, nt_operand_channel(at.def, i, c));
        }
    }
}

/* Several loads may look alike, so one that reads the same place goes first. */
static unsigned likeness(const nt_pair *pair, nt_channel before, nt_channel after) {
    nt_fingerprint own = nt_fingerprint_of(pair, NT_BEFORE, before);
    nt_fingerprint other = nt_fingerprint_of(pair, NT_AFTER, after);
    if (own.loose != other.loose || before.def->bit_size != after.def->bit_size)
        return 0;
    const nt_access_info *access = nt_access_of(before.def);
    if (own.exact == other.exact)
        return 4;
    if (access && nt_family_of(before.def) != nt_family_of(after.def))
        return 0;
    if (!access || before.def->op != after.def->op)
        return 1 + (before.def->num_components == after.def->num_components);
    unsigned offset = (unsigned)access->offset_src;
    uint64_t at =
        nt_fingerprint_of(pair, NT_BEFORE, nt_operand_channel(before.def, offset, 0)).loose;
    if (at == nt_fingerprint_of(pair, NT_AFTER, nt_operand_channel(after.def, offset, 0)).loose &&
        nt_index_value(before.def, NT_IDX_base) == nt_index_value(after.def, NT_IDX_base))
        return 3;
    return nt_read_kind_of(before.def) ? 0 : 1;
}

static bool find_in_cone(nt_pair *pair, nt_recipe *recipe, nt_channel before, uint32_t from) {
    nt_channel found = {0};
    unsigned best = 0;
    for (uint32_t n = from; n < recipe->cone.count; n++) {
        unsigned score = likeness(pair, before, recipe->cone.items[n]);
        if (score > best && !known_as(recipe, NT_AFTER, recipe->cone.items[n])) {
            best = score;
            found = recipe->cone.items[n];
        }
    }
    if (best)
        nt_push(&pair->arena, &recipe->known, (nt_renamed_read){{before, found}});
    return best;
}

static bool scales_or_offsets(const nt_instr *alu) {
    switch (alu->op) {
    case NT_ALU_iadd:
    case NT_ALU_imul:
    case NT_ALU_amul:
    case NT_ALU_ishl:
    case NT_ALU_u2u32:
    case NT_ALU_u2u64:
    case NT_ALU_i2i32:
    case NT_ALU_i2i64: return true;
    default: return false;
    }
}

typedef struct planner {
    nt_pair *pair;
    nt_recipe *recipe;
    uint32_t from; /* the first of the cone that may be used */
} planner;

static unsigned plan(const planner *p, nt_channel before, bool may_be_folded);

/* A buffer that is copied to other memory needs no handle, and the hardware may know the vertex or
 * the barycentrics of an input. */
static bool may_be_implied(const nt_instr *read, unsigned i) {
    if (nt_read_kind_of(read) == NT_READ_INPUT)
        return i + 1 < read->num_srcs;
    return nt_access_of(read) && nt_buffer_operand(read) == &read->srcs[i];
}

/* Whether an index that is itself a read may have been renamed in the same step, and not lost. A
 * pass that lowers descriptors and loses an index leaves the read behind, dead. */
static bool may_be_renamed(const planner *p, const nt_instr *read) {
    const nt_pair *pair = p->pair;
    bool lowers_descriptors =
        pair->growth[NT_INTR_vulkan_resource_index] < 0 || nt_became_rarer(pair, NT_OP_deref_var);
    for (uint32_t n = p->from; n < p->recipe->cone.count; n++) {
        const nt_instr *def = p->recipe->cone.items[n].def;
        if (def->op == read->op ? nt_read_kind_of(def) != NT_READ_SYSVAL
                                : nt_is_driver_read(def) && nt_became_commoner(pair, def->op) &&
                                      !lowers_descriptors)
            return true;
    }
    return pair->growth[read->op] < 0;
}

static unsigned plan_operands(const planner *p, nt_channel of, bool may_be_folded) {
    unsigned met = 0;
    for (unsigned i = 0, first; i < of.def->num_srcs; i++) {
        unsigned count = nt_channels_read(of.def, of.index, i, &first);
        for (unsigned c = first; c < first + count; c++)
            met |= plan(p, nt_operand_channel(of.def, i, c),
                        may_be_folded || may_be_implied(of.def, i));
    }
    return met;
}

/* A part of a descriptor that has crossed lanes or a phi means another thing in AFTER, and hides
 * the index that it was made from. */
static bool hides_descriptor(const nt_instr *def, unsigned index) {
    bool passes_on =
        nt_is_phi(def) || (def->kind == NT_KIND_INTRINSIC && nt_info(def)->flags & NT_SUBGROUP);
    for (unsigned i = 0; passes_on && i < def->num_srcs; i++) {
        unsigned c = NT_MIN(index, nt_src(def, i)->num_components - 1U);
        if (nt_read_kind_of(nt_operand_channel(def, i, c).def) == NT_READ_DESCRIPTOR)
            return true;
    }
    return false;
}

/* The recursion is no deeper than MAX_STEPS. */
static unsigned plan(const planner *p, nt_channel before, bool may_be_folded) {
    nt_recipe *recipe = p->recipe;
    nt_instr *def = before.def;
    if (nt_is_const(def) || nt_is_undef(def))
        return 0;
    if (++recipe->steps > MAX_STEPS || hides_descriptor(def, before.index))
        return FAILED;
    nt_read_kind kind = nt_read_kind_of(def);
    if (nt_is_deref(def) || kind == NT_READ_DESCRIPTOR)
        return before.index && nt_is_deref(def) ? 0 : plan_operands(p, before, may_be_folded);
    const nt_renamed_read *known = known_as(recipe, NT_BEFORE, before);
    if (known)
        return known->sides[NT_AFTER].def ? FOUND : LOST;
    if (find_in_cone(p->pair, recipe, before, p->from))
        return FOUND;
    if (nt_is_alu(def)) {
        /* To copy other arithmetic would hide a fault in AFTER's version of it. */
        unsigned met = plan_operands(p, before, may_be_folded);
        return (met & (FOUND | COPIED_READ)) == FOUND && !scales_or_offsets(def) ? FAILED : met;
    }
    bool is_pure = kind || nt_is_driver_read(def);
    if (is_pure && (may_be_folded || may_be_renamed(p, def)))
        return plan_operands(p, before, true) | COPIED_READ;
    if (may_be_folded)
        return FAILED;
    nt_push(&p->pair->arena, &recipe->known, (nt_renamed_read){{before}});
    return LOST;
}

/* An index counts as lost only if nothing in the cone could be that index in another form. */
static bool is_sound(nt_pair *pair, nt_recipe *recipe, unsigned met) {
    if (met & FAILED || !(met & LOST))
        return !(met & FAILED);
    grow_cone(pair, recipe);
    nt_foreach_item(each, &recipe->cone) {
        if (!is_plumbing(each->def) && !known_as(recipe, NT_AFTER, *each))
            return false;
    }
    return !recipe->is_cut_short;
}

bool nt_plan_read(nt_pair *pair, nt_recipe *recipe, nt_instr *read) {
    grow_cone(pair, recipe);
    planner p = {.pair = pair, .recipe = recipe, .from = recipe->num_roots};
    return is_sound(pair, recipe, plan_operands(&p, (nt_channel){read, 0}, false));
}

bool nt_plan_value(nt_pair *pair, nt_recipe *recipe, nt_instr *value) {
    grow_cone(pair, recipe);
    planner p = {.pair = pair, .recipe = recipe};
    unsigned met = 0;
    for (unsigned c = 0; c < value->num_components; c++)
        met |= plan(&p, nt_origin((nt_channel){value, c}), false);
    return is_sound(pair, recipe, met);
}

const nt_channel *nt_recipe_ingredient(const nt_recipe *recipe, nt_channel before) {
    const nt_renamed_read *known = known_as(recipe, NT_BEFORE, before);
    return known ? &known->sides[NT_AFTER] : NULL;
}
