/* Finds a lost exact mark, which changes no value until a later pass takes advantage of it.
 *
 * A pass may have split, moved or renumbered the instruction, so it is known by what it does: on
 * inputs with many digits, one opcode on the same operands is the same operation. The mark is lost
 * if "before" always does that operation with it, and "after" never. */
#include <math.h>

#include "check/checker.h"
#include "utils/floats.h"

enum { TRIALS = 3 };

typedef struct operation {
    const nt_instr *instrs[2];
    unsigned kept, seen; /* the exact flags that all of it has before, and any of it after */
} operation;

typedef struct census {
    nt_arena arena;
    nt_map by_operands;
    NT_VEC(operation *) operations;
} census;

/* Short numbers come up by chance. */
static bool has_many_digits(uint64_t bits, unsigned size) {
    return size >= 32 && bits & nt_bit_mask(size / 4) && isfinite(nt_float_value(bits, size));
}

static void observe(void *data, const nt_machine *m, const nt_uop *uop, unsigned lane) {
    census *tally = data;
    const nt_alu_form *form = &uop->alu->form;
    if (!nt_rounds(form))
        return;
    uint64_t result = nt_lane_get(m, uop->dest, form->dest_bits, lane).bits,
             key = form->call.info->op;
    bool trivial = !has_many_digits(result, form->dest_bits);
    for (unsigned i = 0; i < form->call.info->num_srcs; i++) {
        nt_exec_value operand = nt_lane_get(m, uop->alu->vregs[i][0], form->src_bits[i], lane);
        trivial |= operand.bits == result || operand.unknown;
        key += nt_mix(operand.bits);
    }
    if (trivial)
        return;
    operation **slot =
        (operation **)nt_map_slot(&tally->arena, &tally->by_operands, nt_hash_combine(key, result));
    if (!*slot && m->side == 0) {
        *slot = nt_new(&tally->arena, operation);
        (*slot)->kept = NT_EXACT;
        nt_push(&tally->arena, &tally->operations, *slot);
    }
    if (!*slot)
        return;
    (*slot)->instrs[m->side] = uop->instr;
    if (m->side == 0)
        (*slot)->kept &= form->flags;
    else
        (*slot)->seen |= form->flags;
}

static bool lost_on_input(nt_checker *c) {
    census tally = {0};
    bool ended = true, lost = false;
    for (unsigned side = 0; side < 2; side++) {
        nt_machine *m = &c->machines[side];
        m->observer = observe;
        m->observer_data = &tally;
        m->never_excludes = true;
        ended = ended && nt_check_run_side(c, side, true, c->budget);
        m->observer = NULL;
        m->observer_data = NULL;
        m->never_excludes = false;
    }
    nt_foreach_item(each, &tally.operations) {
        const operation *op = *each;
        if (ended && !lost && op->instrs[1] && op->kept & ~op->seen) {
            c->finding = (nt_difference){NT_CAUSE_EXACT, {op->instrs[0], op->instrs[1]}};
            lost = true;
        }
    }
    nt_arena_free(&tally.arena);
    return lost;
}

bool nt_find_lost_exact(nt_checker *c) {
    if (!c->programs[0].has_exact || !c->programs[1].has_inexact)
        return false;
    for (unsigned i = 0; i < TRIALS; i++) {
        nt_env_restart(&c->env, 1 + i, NT_PROFILE_SMOOTH);
        c->trial = (nt_scenario){c->whole};
        if (!c->programs[0].has_barrier)
            c->trial.launch.count = NT_MIN(c->whole.count, c->whole.subgroup_size);
        if (lost_on_input(c))
            return true;
    }
    return false;
}
