/* Sorts the values of both shaders into classes that held the same bits in every sample. */
#include "check/explain/trace.h"

/* Past so many comparisons, the values that are left get no class. */
#define MAX_COMPARISONS UINT64_C(200000000)

/* These say how an access may be optimised, and not what it does. */
static bool is_hint(uint32_t key) {
    return key == NT_IDX_access || key == NT_IDX_align_mul || key == NT_IDX_align_offset ||
           key == NT_IDX_range || key == NT_IDX_range_base;
}

bool nt_same_operation(const nt_instr *a, const nt_instr *b) {
    if (a->op != b->op || a->bit_size != b->bit_size)
        return false;
    if (a->kind != NT_KIND_INTRINSIC)
        return true;
    const nt_intrinsic *intrinsic = nt_as_intrinsic(a);
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        const nt_index *index = &intrinsic->indices[i];
        if (index->key != NT_IDX_unknown && !is_hint(index->key) &&
            index->value != nt_index_value(b, (nt_index_key)index->key))
            return false;
    }
    return true;
}

static bool agree_in(const nt_traced_scalar *a, const nt_traced_scalar *b, unsigned sample) {
    return a->first[sample] == b->first[sample] && a->last[sample] == b->last[sample];
}

/* A value that never varied, such as a condition that was always false, equals many others by
 * chance. It then needs the same operation too. */
static bool always_agree(const nt_site *a, unsigned a_component, const nt_site *b,
                         unsigned b_component) {
    const nt_traced_scalar *x = &a->scalars[a_component], *y = &b->scalars[b_component];
    uint64_t common = a->sampled & b->sampled;
    if (!common || a->instr->bit_size != b->instr->bit_size)
        return false;
    bool varies = false;
    nt_foreach_lane(sample, common) {
        if (!agree_in(x, y, sample))
            return false;
        varies |= x->last[sample] != x->first[nt_first_lane(common)];
    }
    return varies || (nt_same_operation(a->instr, b->instr) && a_component == b_component);
}

unsigned nt_count_agreements(const nt_site *a, unsigned a_component, const nt_site *b,
                             unsigned b_component) {
    /* Unrelated values often share 0, 1 or -1, but seldom this many different numbers. */
    enum { DISTINCT = 4 };
    const nt_traced_scalar *x = &a->scalars[a_component], *y = &b->scalars[b_component];
    uint32_t shared[DISTINCT];
    unsigned count = 0, agreements = 0;
    nt_foreach_lane(sample, a->sampled & b->sampled) {
        agreements += x->first[sample] == y->first[sample];
        unsigned seen = 0;
        while (seen < count && shared[seen] != x->first[sample])
            seen++;
        if (seen == count && count < DISTINCT && x->first[sample] == y->first[sample])
            shared[count++] = x->first[sample];
    }
    return count == DISTINCT ? agreements : 0;
}

typedef struct leader {
    nt_site *site;
    unsigned component;
    uint32_t members[2]; /* of its class, by side */
} leader;

typedef struct sorter {
    NT_VEC(leader) leaders; /* all of the first shader; class N is at N - 1 */
    uint64_t comparisons;
} sorter;

static uint32_t find_class(sorter *s, const nt_site *site, unsigned component) {
    nt_foreach_item(first, &s->leaders) {
        if (s->comparisons++ > MAX_COMPARISONS)
            break;
        if (always_agree(first->site, first->component, site, component))
            return (uint32_t)(first - s->leaders.items) + 1;
    }
    return 0;
}

static void classify(sorter *s, nt_trace *trace, unsigned side, nt_site *site) {
    if (!site->sampled || nt_is_const(site->instr) || nt_is_undef(site->instr))
        return;
    for (unsigned c = 0; c < site->instr->num_components; c++) {
        uint32_t class = find_class(s, site, c);
        if (!class && side == NT_BEFORE) {
            nt_push(trace->arena, &s->leaders, (leader){.site = site, .component = c});
            class = s->leaders.count;
        }
        if (class)
            s->leaders.items[class - 1].members[side]++;
        nt_traced_scalar *scalar = &site->scalars[c];
        scalar->class = class;
        nt_foreach_lane(sample, site->sampled)
            scalar->varies |= scalar->last[sample] != scalar->first[nt_first_lane(site->sampled)];
    }
}

static void weigh_class(const sorter *s, unsigned side, nt_traced_scalar *scalar) {
    if (!scalar->class)
        return;
    const uint32_t *members = s->leaders.items[scalar->class - 1].members;
    scalar->is_surplus = members[side] > members[!side];
    if (!members[!side])
        scalar->class = 0;
}

void nt_find_classes(nt_trace traces[2]) {
    sorter s = {0};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_item(site, &traces[side].sites)
            classify(&s, &traces[side], side, *site);
    }
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_item(site, &traces[side].sites) {
            for (unsigned c = 0; c < (*site)->instr->num_components; c++)
                weigh_class(&s, side, &(*site)->scalars[c]);
        }
    }
}
