/* Finds a lost float flag, which changes no value until a later pass takes advantage of it.
 *
 * Passes drop flags on purpose where they cannot matter, so a loss is a fault only if it frees an
 * output. On some input, a word must be fixed in "before" and free to change in "after", and the
 * flags must be why: it is fixed once "after" has them back, and free once "before" lacks them. */
#include "check/checker.h"
#include "ir/query.h"

enum { TRIALS = 48, MIN_TRIALS = 6 };
#define MAX_WORK UINT64_C(6000000)

static bool is_changed_alu(const nt_graph_node *node) {
    return node->changed && node->kind == NT_NODE_ALU;
}

/* The flags that it could carry, and does not. */
static unsigned missing_flags(const nt_graph *graph, const nt_instr *alu) {
    return nt_info(alu)->fp_flags & ~nt_fp_flags(graph->shader, alu);
}

/* The flags that some instruction of one family had, and some changed one now lacks; with the first
 * such pair in c->finding, and those families marked in `loses`. */
static unsigned find_candidates(nt_checker *c, bool loses[NT_LAST_ALU + 1]) {
    const nt_graph *before = &c->graphs[NT_BEFORE], *after = &c->graphs[NT_AFTER];
    const nt_instr *holders[NT_LAST_ALU + 1] = {0};
    uint8_t had[NT_LAST_ALU + 1] = {0};
    unsigned lost = 0;
    nt_foreach_item(node, &before->nodes) {
        unsigned flags =
            is_changed_alu(node) ? nt_promised_fp_flags(before->shader, node->instr) : 0;
        nt_op family = flags ? nt_eval_family(node->instr->op) : 0;
        if (flags & ~had[family])
            holders[family] = node->instr;
        had[family] |= flags;
    }
    nt_foreach_item(node, &after->nodes) {
        nt_op family = is_changed_alu(node) ? nt_eval_family(node->instr->op) : 0;
        unsigned flags = had[family] ? had[family] & missing_flags(after, node->instr) : 0;
        if (flags && !lost)
            c->finding = (nt_difference){NT_CAUSE_EXACT, {holders[family], node->instr}};
        lost |= flags;
        loses[family] |= flags != 0;
    }
    return lost;
}

/* The bits that a compiler may change. A NaN that must stay one counts as fixed. */
static uint32_t freedom(nt_checker *c, unsigned side, nt_cell *cell) {
    nt_exec_value word = nt_final_word(&c->machines[side], cell);
    return word.flags & NT_SHADOW_NAN ? 0 : (uint32_t)nt_error_to_bits(word).unknown;
}

static bool is_lost(const nt_checker *c, unsigned side, uint32_t invocation) {
    return c->machines[side].invocations.items[invocation].exclusion;
}

static bool loses_any(const nt_checker *c, unsigned side) {
    for (uint32_t i = 0; i < c->machines[side].invocations.count; i++) {
        if (is_lost(c, side, i))
            return true;
    }
    return false;
}

/* Tracks the side as the reference is tracked, with or without some flags. */
static bool run_with(nt_checker *c, unsigned side, unsigned added, unsigned removed) {
    nt_machine *m = &c->machines[side];
    m->tracks_freedom = true;
    m->added_flags = (uint16_t)added;
    m->removed_flags = (uint16_t)removed;
    bool ended = nt_check_run_side(c, side, true, 8 * c->budget);
    m->tracks_freedom = false;
    m->added_flags = m->removed_flags = 0;
    return ended;
}

/* The sign of a zero does not matter in an output that says so. */
static uint32_t ignored_bits(const nt_cell *cell) {
    const nt_instr *store = cell->accesses[NT_AFTER].by;
    bool is_loose = store->kind == NT_KIND_INTRINSIC &&
                    nt_io_flags(nt_index_value(store, NT_IDX_io_semantics)) & NT_IO_no_signed_zero;
    return is_loose ? 0x80008000 : 0;
}

/* Each word that is free now, though it was fixed: its cell's number and the bits. */
typedef struct freed_word {
    uint32_t cell, bits;
} freed_word;

static bool frees_output(nt_checker *c, unsigned lost, nt_arena *arena) {
    if (!nt_check_run_side(c, NT_BEFORE, true, 8 * c->budget) || loses_any(c, NT_BEFORE) ||
        !run_with(c, NT_AFTER, 0, 0))
        return false;
    /* A branch or a discard that is now free to go either way loses its invocation. */
    bool frees_branch = loses_any(c, NT_AFTER);
    NT_VEC(freed_word) freed = {0};
    for (uint32_t i = 0; !frees_branch && i < c->env.cells.count; i++) {
        nt_cell *cell = &c->env.cells.items[i];
        if (!cell->accesses[NT_BEFORE].written || !cell->accesses[NT_AFTER].written ||
            !nt_is_observed(&c->machines[NT_BEFORE], cell))
            continue;
        uint32_t before = freedom(c, NT_BEFORE, cell);
        uint32_t bits = freedom(c, NT_AFTER, cell) & ~before & ~ignored_bits(cell);
        /* Of a word that rounding could change already, only more than its last bits count. */
        if (bits && !(before << 1))
            nt_push(arena, &freed, (freed_word){i, bits});
    }
    if ((!frees_branch && !freed.count) || !run_with(c, NT_AFTER, lost, 0) ||
        loses_any(c, NT_AFTER))
        return false;
    if (!run_with(c, NT_BEFORE, 0, lost))
        return false;
    bool guarded_branch = loses_any(c, NT_BEFORE);
    nt_foreach_item(word, &freed) {
        nt_cell *cell = &c->env.cells.items[word->cell];
        /* A store behind a branch that needs the flags too did not run, and shows nothing. */
        if (!(freedom(c, NT_AFTER, cell) & word->bits) && cell->accesses[NT_BEFORE].written &&
            freedom(c, NT_BEFORE, cell) & word->bits) {
            c->finding.expectation.at = cell->at;
            return true;
        }
    }
    c->finding.expectation.kind = NT_EXPECT_KEPT;
    return frees_branch && guarded_branch;
}

/* What the step left alone still has its flags, so they cannot be why an output is free. Nor can
 * those of a family that lost none. */
static void spare_matched(nt_checker *c, const bool loses[NT_LAST_ALU + 1]) {
    nt_map *keeps = &c->machines[NT_BEFORE].keeps_flags;
    nt_foreach_item(node, &c->graphs[NT_BEFORE].nodes) {
        if (node->kind == NT_NODE_ALU && node->live)
            *nt_map_slot(&c->env.arena, keeps, (uintptr_t)node->instr) = node;
    }
    /* One component that changed is enough to take an instruction out again. */
    nt_foreach_item(node, &c->graphs[NT_BEFORE].nodes) {
        if (node->kind == NT_NODE_ALU && node->live && !node->matched &&
            loses[nt_eval_family(node->instr->op)])
            *nt_map_slot(&c->env.arena, keeps, (uintptr_t)node->instr) = NULL;
    }
}

bool nt_find_lost_flag(nt_checker *c) {
    bool loses[NT_LAST_ALU + 1] = {0};
    unsigned lost = find_candidates(c, loses);
    nt_arena arena = {0};
    uint64_t limit = c->spent + MAX_WORK;
    bool found = false;
    c->env.buffers_alias = false;
    if (lost)
        spare_matched(c, loses);
    for (unsigned i = 0; lost && !found && i < TRIALS && (i < MIN_TRIALS || c->spent < limit);
         i++) {
        nt_env_restart(&c->env, 1 + i, i % 3 ? NT_PROFILE_SPECIAL : NT_PROFILE_SMOOTH);
        c->trial = (nt_scenario){c->whole};
        c->trial.launch.serial = true;
        /* One invocation that branches on a NaN would spoil the run for all. */
        if (c->may_run_alone)
            c->trial.launch.count =
                c->machines->whole_subgroups || i % 2 ? NT_MIN(c->whole.count, 4) : 1;
        c->finding.expectation = (nt_expectation){NT_EXPECT_WORD};
        found = frees_output(c, lost, &arena);
    }
    nt_arena_free(&arena);
    return found;
}
