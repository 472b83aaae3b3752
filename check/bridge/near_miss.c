/* Recognises a value in which one instruction is wrong. Its fingerprint is of no help, but if it
 * went unrecognised, the renaming that it is part of would not be learnt, and would excuse it. */
#include "check/bridge/pair.h"

enum { MAX_VISITS = 512 };

typedef struct walk {
    nt_pair *pair;
    const nt_instr *wrong; /* in AFTER */
    nt_map visited;
    nt_arena arena;
} walk;

static bool is_equal(const walk *w, nt_channel before, nt_channel after) {
    return nt_fingerprint_of(w->pair, NT_BEFORE, before).exact ==
           nt_fingerprint_of(w->pair, NT_AFTER, after).exact;
}

static bool is_only_fault(walk *w, const nt_instr *after) {
    w->wrong = w->wrong ?: after;
    return w->wrong == after;
}

/* `user` is the instruction of AFTER that reads the value, or NULL at the root. */
static bool is_near(walk *w, nt_channel before, nt_channel after, const nt_instr *user) {
    if (is_equal(w, before, after))
        return true;
    const nt_instr *own = before.def, *other = after.def;
    bool is_parallel = own->num_srcs && own->num_srcs == other->num_srcs && !nt_is_phi(own) &&
                       (nt_is_alu(own) ? nt_is_alu(other) : own->op == other->op);
    if (!is_parallel)
        return user && is_only_fault(w, user);
    if (own->op != other->op && !is_only_fault(w, other))
        return false;
    void **seen = nt_map_slot(&w->arena, &w->visited, (uintptr_t)other + after.index);
    if (*seen)
        return true;
    *seen = w;
    for (unsigned i = 0, first, second; i < own->num_srcs; i++) {
        unsigned count = nt_channels_read(own, before.index, i, &first);
        if (w->visited.count > MAX_VISITS ||
            count != nt_channels_read(other, after.index, i, &second))
            return false;
        for (unsigned c = 0; c < count; c++) {
            nt_channel a = nt_operand_channel(own, i, first + c);
            nt_channel b = nt_operand_channel(other, i, second + c);
            if (own->op == other->op ? !is_near(w, a, b, other) : !is_equal(w, a, b))
                return false;
        }
    }
    return true;
}

bool nt_is_near_miss(nt_pair *pair, nt_channel before, nt_channel after) {
    walk w = {.pair = pair};
    bool found = is_near(&w, before, after, NULL) && w.wrong;
    nt_arena_free(&w.arena);
    return found;
}
