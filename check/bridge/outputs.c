/* Outputs become exports, or stores to the memory between stages; or linking gives them other
 * slots.
 *
 * Where each has gone is learnt from its value. The hardware moves a slot whole, so only the place
 * of its first component is taken on trust. Linking moves single components. */
#include "check/bridge/pair.h"

enum { MAX_OUTPUTS = 512 };

/* One component that a shader hands on. */
typedef struct output {
    nt_instr *store;
    nt_channel value;
    uint64_t fingerprint;
    uint32_t slot, component;   /* in BEFORE */
    const struct output *match; /* in AFTER */
} output;

typedef NT_VEC(output) outputs;

static bool is_new_effect(const nt_pair *pair, const nt_instr *instr) {
    if (!nt_is_effect(instr) || pair->sides[NT_BEFORE].counts[instr->op])
        return false;
    return nt_info(instr)->flags & NT_VENDOR || nt_access_of(instr);
}

static bool went_to_hardware(const nt_pair *pair) {
    nt_foreach_live(instr, pair, NT_AFTER) {
        if (is_new_effect(pair, instr))
            return nt_became_rarer(pair, NT_INTR_store_output);
    }
    return false;
}

static void add_output(nt_pair *pair, unsigned side, outputs *list, output found) {
    found.fingerprint = nt_fingerprint_of(pair, side, found.value).exact;
    nt_push(&pair->arena, list, found);
}

/* False if a store has no fixed slot. */
static bool list_stored(nt_pair *pair, unsigned side, outputs *list) {
    nt_foreach_live(store, pair, side) {
        uint64_t offset;
        if (store->op != NT_INTR_store_output)
            continue;
        if (!nt_channel_is_const(nt_operand_channel(store, 1, 0), &offset) ||
            nt_src(store, 0)->bit_size > 32)
            return false;
        int32_t io = nt_index_value(store, NT_IDX_io_semantics);
        unsigned variants = nt_io_flags(io) & (NT_IO_high_16bits | NT_IO_dualsrc);
        for (unsigned c = 0; c < nt_src(store, 0)->num_components; c++) {
            output found = {.store = store,
                            .value = nt_operand_channel(store, 0, c),
                            .slot = nt_io_location(io) + (uint32_t)offset + (variants << 8),
                            .component = (uint32_t)nt_index_value(store, NT_IDX_component) + c};
            if (nt_index_value(store, NT_IDX_write_mask) >> c & 1 && !nt_is_undef(found.value.def))
                add_output(pair, side, list, found);
        }
    }
    return list->count <= MAX_OUTPUTS;
}

static bool packs_two(const nt_instr *instr) {
    return instr->op == NT_ALU_pack_half_2x16_rtz_split ||
           instr->op == NT_ALU_pack_half_2x16_split || instr->op == NT_ALU_pack_32_2x16_split;
}

/* Every component of every operand of the new effects. A colour may be exported as pairs of halves,
 * so such an operand is listed twice: as it is, and taken apart. */
static void list_exported(nt_pair *pair, nt_instr *effect, outputs *list) {
    for (unsigned i = 0; i < 2 * effect->num_srcs; i++) {
        for (unsigned c = 0; c < nt_src(effect, i / 2)->num_components; c++) {
            output found = {
                .store = effect, .value = nt_operand_channel(effect, i / 2, c), .slot = i};
            const nt_instr *pack = found.value.def;
            for (unsigned half = 0; i % 2 && packs_two(pack) && half < 2; half++) {
                found.value = nt_operand_channel(pack, half, 0);
                add_output(pair, NT_AFTER, list, found);
            }
            if (i % 2 == 0)
                add_output(pair, NT_AFTER, list, found);
        }
    }
}

static bool is_alike(const output *a, const output *b) {
    return a->fingerprint == b->fingerprint && a->value.def->bit_size == b->value.def->bit_size;
}

/* Where component `wanted` lies if `first` of its slot lies at `start`; or NULL. */
static const output *beside(const outputs *after, const output *start, const output *first,
                            const output *wanted) {
    int64_t at = start - after->items + (int64_t)wanted->component - first->component;
    if (at < 0 || at >= after->count)
        return NULL;
    const output *found = &after->items[at];
    return found->store == start->store && found->slot == start->slot &&
                   found->value.def->bit_size == wanted->value.def->bit_size
               ? found
               : NULL;
}

/* How a slot may lie among AFTER's values. All but the first are faults, which the run then shows.
 */
typedef enum fit { EXACT, SHUFFLED, NEAR_MISS, NUM_FITS } fit;

static bool is_any_of(const outputs *list, const output *one) {
    nt_foreach_item(each, list) {
        if (is_alike(each, one))
            return true;
    }
    return false;
}

typedef struct placing {
    nt_pair *pair;
    outputs *before;
    const outputs *after;
    const output *first, *start; /* of the slot, and where that is tried */
} placing;

static bool component_fits(const placing *p, const output *one, fit how) {
    const output *place = beside(p->after, p->start, p->first, one);
    if (!place || is_alike(one, place))
        return place;
    if (how == NEAR_MISS)
        return !is_any_of(p->before, place) && nt_is_near_miss(p->pair, one->value, place->value);
    nt_foreach_item(other, p->before) {
        place = other->slot == one->slot ? beside(p->after, p->start, p->first, other) : NULL;
        if (how == SHUFFLED && place && is_alike(one, place))
            return true;
    }
    return false;
}

static bool slot_fits(const placing *p, fit how) {
    nt_foreach_item(each, p->before) {
        if (each->slot == p->first->slot && !component_fits(p, each, how))
            return false;
    }
    return true;
}

static bool place_slot(placing p) {
    for (fit how = EXACT; how < NUM_FITS; how++) {
        nt_foreach_item(start, p.after) {
            p.start = start;
            if (!slot_fits(&p, how))
                continue;
            nt_foreach_item(each, p.before) {
                if (each->slot == p.first->slot)
                    each->match = beside(p.after, start, p.first, each);
            }
            return true;
        }
    }
    return false;
}

/* Memory between stages may get its components one by one, each at an offset of its own. */
static bool place_alone(placing p, output *one) {
    for (fit how = EXACT; how < NUM_FITS; how += NEAR_MISS) {
        nt_foreach_item(start, p.after) {
            p.start = start;
            const nt_access_info *access = nt_access_of(start->store);
            if (access && start->slot == 2U * (unsigned)access->value_src &&
                nt_accessed_value(start->store, access)->num_components == 1 &&
                component_fits(&p, one, how)) {
                one->match = start;
                return true;
            }
        }
    }
    return false;
}

static bool is_stored_twice(const outputs *list, const output *one) {
    nt_foreach_item(other, list) {
        if (other != one && other->slot == one->slot && other->component == one->component)
            return true;
    }
    return false;
}

static bool match_exported(nt_pair *pair, outputs *before, outputs *after) {
    /* All the new effects will go, so they must stand for nothing but these stores. */
    nt_foreach_live(instr, pair, NT_BEFORE) {
        if (instr->op != NT_INTR_store_output && nt_became_rarer(pair, instr->op) &&
            (nt_is_output_store(instr) || nt_access_of(instr)) && nt_is_effect(instr))
            return false;
    }
    nt_foreach_live(instr, pair, NT_AFTER) {
        if (is_new_effect(pair, instr))
            list_exported(pair, instr, after);
    }
    if (pair->sides[NT_AFTER].counts[NT_INTR_store_output] || after->count > 4 * MAX_OUTPUTS)
        return false;
    nt_foreach_item(each, before) {
        if (is_stored_twice(before, each))
            return false;
        placing p = {.pair = pair, .before = before, .after = after, .first = each};
        if (!each->match && !place_slot(p) && !place_alone(p, each))
            return false;
    }
    return true;
}

static bool is_varying(const output *stored) {
    return (stored->slot & 0xff) >= NT_VARYING_SLOT_VAR0;
}

static bool same_place(const output *a, const output *b) {
    return a->slot == b->slot && a->component == b->component;
}

/* Every varying of AFTER must be one of BEFORE's. Those of BEFORE that are left were dropped. */
static bool match_linked(nt_pair *pair, outputs *before, outputs *after) {
    bool any_moved = false;
    if (!list_stored(pair, NT_AFTER, after))
        return false;
    nt_foreach_item(each, after) {
        output *found = NULL;
        nt_foreach_item(old, before) {
            bool may_move = is_varying(old) && is_varying(each) && is_alike(old, each);
            if (old->match || is_stored_twice(before, old))
                continue;
            if (same_place(old, each) ? may_move || !is_varying(old) : may_move && !found)
                found = old;
        }
        if (!found)
            return false;
        found->match = each;
        any_moved |= !same_place(found, each);
    }
    return any_moved;
}

static bool match_outputs(nt_pair *pair, outputs *before, outputs *after) {
    if (!list_stored(pair, NT_BEFORE, before) || !before->count)
        return false;
    if (went_to_hardware(pair))
        return match_exported(pair, before, after);
    return nt_is_linking(pair, true) &&
           pair->sides[NT_BEFORE].shader->info.stage != NT_STAGE_FRAGMENT &&
           match_linked(pair, before, after);
}

bool nt_outputs_were_moved(nt_pair *pair) {
    outputs before = {0}, after = {0};
    return match_outputs(pair, &before, &after);
}

/* A store like BEFORE's, of one component, where AFTER hands that value on. */
static void store_again(const output *old) {
    nt_builder b = nt_builder_before(old->match->store);
    nt_instr *store = nt_import_instr(&b, old->store);
    nt_alu_src value = {old->match->value.def, nt_splat(old->match->value.index)};
    uint64_t offset;
    nt_channel_is_const(nt_operand_channel(old->store, 1, 0), &offset);
    nt_set_src(store, 0, nt_build_swizzle(&b, value, 1));
    nt_set_src(store, 1, nt_build_int(&b, (int64_t)offset, 32));
    nt_build(&b, store);
    nt_set_index(store, NT_IDX_write_mask, 1);
    nt_set_index(store, NT_IDX_component, (int32_t)old->component);
}

/* The hardware may tell a shader which of its outputs it wants. Here it wants all. */
static void want_always(const nt_pair *pair, const nt_instr *effect) {
    for (const nt_cf *at = &effect->block->cf; nt_parent(at); at = nt_parent(at)) {
        if (nt_parent(at)->kind != NT_CF_IF)
            continue;
        nt_if *branch = nt_as_if(nt_parent(at));
        nt_use *condition = nt_if_condition(branch);
        nt_builder b = nt_builder_before(condition->user);
        if (nt_is_driver_value(pair, nt_origin((nt_channel){condition->def, 0}), true))
            nt_set_use(condition, nt_build_int(&b, at->list == &branch->then_list ? -1 : 0,
                                               condition->def->bit_size));
    }
}

void nt_restore_outputs(nt_pair *pair) {
    outputs before = {0}, after = {0};
    match_outputs(pair, &before, &after);
    nt_foreach_item(old, &before) {
        if (old->match) {
            store_again(old);
            want_always(pair, old->match->store);
        }
    }
    nt_foreach_live(instr, pair, NT_AFTER) {
        if (instr->op != NT_INTR_store_output && !is_new_effect(pair, instr))
            continue;
        if (instr->uses)
            nt_replace_uses(instr,
                            nt_new_undef(instr->block->fn, instr->bit_size, instr->num_components));
        nt_remove(instr);
    }
}
