/* What it means for AFTER to refine BEFORE: on every input it does something that BEFORE may do. */
#include "prove/shader/symbolic.h"

/* A load whose very terms BEFORE lacks is compared with this many of BEFORE's, at most. */
enum { MAX_COMPARED_USES = 256 };

nt_term nt_symbol_differs(nt_terms *t, nt_symbol before, nt_symbol after) {
    nt_term changed = nt_term_or(t, nt_term_not(t, nt_term_equal(t, before.bits, after.bits)),
                                 nt_term_without(t, after.tainted, before.tainted));
    return nt_term_without(t, changed, before.undefined);
}

static nt_symbol final_value(const nt_walk *w, const nt_state_cell *cell) {
    uintptr_t found = (uintptr_t)nt_map_get(&w->cell_by_key, cell->key);
    return found ? nt_path_get(w, &w->path, (uint32_t)found - 1) : cell->first;
}

static nt_term outputs_differ(const nt_walk *before, const nt_walk *after, const nt_walk *owner) {
    nt_terms *t = before->terms;
    nt_term differs = nt_term_truth(t, false);
    nt_foreach_item(cell, &owner->cells) {
        if (!cell->is_output)
            continue;
        nt_symbol old = final_value(before, cell), new = final_value(after, cell);
        differs = nt_term_or(t, differs,
                             old.bits->size == new.bits->size ? nt_symbol_differs(t, old, new)
                                                              : nt_term_truth(t, true));
    }
    return differs;
}

static uint64_t key_of(const nt_guarded_use *use, nt_term guard) {
    return (uint64_t)use->what->id << 32 | (guard ? guard->id : UINT32_MAX);
}

static nt_term is_made_by(const nt_walk *before, const nt_guarded_use *use, bool by_term) {
    nt_terms *t = before->terms;
    nt_term made = nt_term_truth(t, false);
    uint32_t compared = 0;
    nt_foreach_item(old, &before->uses) {
        if (by_term ? old->what == use->what
                    : old->what->key == use->what->key && compared++ < MAX_COMPARED_USES)
            made = nt_term_or(t, made,
                              nt_term_and(t, old->guard, nt_term_equal(t, old->what, use->what)));
    }
    return made;
}

static nt_map index_uses(const nt_walk *w) {
    nt_map known = {0};
    nt_foreach_item(use, &w->uses) {
        *nt_map_slot(&w->terms->arena, &known, key_of(use, use->guard)) = use;
        *nt_map_slot(&w->terms->arena, &known, key_of(use, NULL)) = use;
    }
    return known;
}

static nt_term uses_differ(const nt_walk *before, const nt_walk *after) {
    nt_terms *t = before->terms;
    nt_term differs = nt_term_truth(t, false), always = nt_term_truth(t, true);
    nt_map old = index_uses(before), new = index_uses(after);
    nt_foreach_item(use, &after->uses) {
        bool stayed = nt_map_get(&old, key_of(use, use->guard));
        nt_term allowed = always;
        if (use->is_derivative) {
            /* It may move to where all lanes take it, and to nowhere else, nor away from there. */
            bool left =
                nt_map_get(&old, key_of(use, always)) && !nt_map_get(&new, key_of(use, always));
            allowed = nt_term_truth(t, (stayed && !left) || use->guard == always);
        } else if (!stayed) {
            allowed = is_made_by(before, use, nt_map_get(&old, key_of(use, NULL)));
        }
        differs = nt_term_or(t, differs, nt_term_without(t, use->guard, allowed));
    }
    return differs;
}

nt_term nt_walks_differ(nt_walk *before, nt_walk *after) {
    nt_terms *t = before->terms;
    nt_symbol killed = nt_path_get(before, &before->path, NT_CELL_KILLED);
    nt_term outputs =
        nt_term_or(t, outputs_differ(before, after, before), outputs_differ(before, after, after));
    const nt_term ways[] = {
        nt_symbol_differs(t, killed, nt_path_get(after, &after->path, NT_CELL_KILLED)),
        nt_term_without(t, outputs, killed.bits),
        nt_memory_differs(before, after),
        uses_differ(before, after),
        nt_term_without(t, after->out_of_bounds, before->out_of_bounds),
        nt_term_without(t, after->strays, before->strays),
    };
    nt_term differs = nt_term_truth(t, false);
    for (unsigned i = 0; i < NT_COUNT(ways); i++)
        differs = nt_term_or(t, differs, ways[i]);
    return differs;
}

nt_term nt_walk_is_tainted(nt_walk *w) {
    nt_term tainted = nt_term_or(w->terms, w->strays, w->out_of_bounds);
    for (uint32_t i = 0; i < w->cells.count; i++) {
        nt_symbol value = nt_path_get(w, &w->path, i);
        /* One that is always so cannot be avoided, and must not hide the others. */
        if ((i == NT_CELL_MEMORY || w->cells.items[i].is_output) && !nt_term_is(value.tainted, 1))
            tainted = nt_term_or(w->terms, tainted, value.tainted);
    }
    return tainted;
}
