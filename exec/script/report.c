/* What a run prints beside its probes: a trace, and the outputs. */
#include <inttypes.h>
#include <stdlib.h>

#include "exec/script/runner.h"

/* Unless the user names one, a trace follows the invocation behind the first probe that fails, or
 * else the first of each dispatch. */
static bool choose_traced(const nt_runner *r, const nt_scenario *trial, uint32_t *traced) {
    const nt_rehearsal *rehearsal = r->rehearsal;
    uint32_t first = trial->launch.first, end = first + trial->launch.count;
    if (rehearsal->culprit_group && !r->options.names_traced) {
        *traced = rehearsal->culprit;
        return r->groups == rehearsal->culprit_group;
    }
    *traced = r->options.names_traced ? r->options.traced : first;
    while (!r->options.names_traced && *traced < end && nt_scenario_skips(trial, *traced))
        ++*traced;
    return r->starts_dispatch && *traced >= first && *traced < end &&
           !nt_scenario_skips(trial, *traced);
}

void nt_start_trace(nt_runner *r, const nt_scenario *trial) {
    const uint32_t *group = trial->launch.group;
    if (!r->options.trace || r->is_rehearsal || !choose_traced(r, trial, &r->machine.traced))
        return;
    r->machine.trace = r->out;
    r->has_traced = true;
    nt_buf_printf(r->out, "invocation %" PRIu32, r->machine.traced);
    if (trial->launch.in_grid && nt_gives_workgroup_size(r->shader))
        nt_buf_printf(r->out, " of workgroup %" PRIu32 ", %" PRIu32 ", %" PRIu32, group[0],
                      group[1], group[2]);
    nt_buf_puts(r->out, ":\n");
}

void nt_note_culprit(nt_runner *r) {
    nt_rehearsal *rehearsal = r->rehearsal;
    if (!r->is_rehearsal || !r->machine.tracking || r->env.guess ||
        r->dispatches > rehearsal->failed_dispatch)
        return;
    const nt_cell *cell = nt_cell_find(&r->env, rehearsal->failed_at);
    uint32_t writer = cell ? nt_cell_history(&r->machine, cell)->writer : 0;
    if (writer || rehearsal->failed_at.owner) {
        rehearsal->culprit_group = r->groups;
        rehearsal->culprit =
            writer ? r->machine.launch.first + writer - 1 : rehearsal->failed_at.owner - 1;
    }
}

static int by_address(const void *a, const void *b) {
    const nt_address *x = &(*(nt_cell *const *)a)->at, *y = &(*(nt_cell *const *)b)->at;
    if (x->owner != y->owner)
        return x->owner < y->owner ? -1 : 1;
    if (x->place != y->place)
        return x->place < y->place ? -1 : 1;
    return x->word < y->word ? -1 : x->word > y->word;
}

void nt_print_outputs(nt_runner *r) {
    nt_machine *m = &r->machine;
    NT_VEC(nt_cell *) written = {0};
    nt_env_page_in_written(&r->env);
    nt_foreach_item(cell, &r->env.cells) {
        if (cell->accesses[0].written && nt_is_observed(m, cell))
            nt_push(&r->env.arena, &written, cell);
    }
    if (written.count)
        qsort((void *)written.items, written.count, sizeof *written.items, by_address);
    nt_foreach_item(cell, &written) {
        nt_spell_address(&r->env, r->shader->info.stage, (*cell)->at, r->out);
        nt_buf_puts(r->out, " = ");
        nt_describe_number(nt_final_word(m, *cell), 32, (*cell)->accesses[0].is_float, r->out);
        nt_buf_putc(r->out, '\n');
    }
    for (uint32_t i = 0; i < m->invocations.count; i++) {
        if (m->invocations.items[i].killed)
            nt_buf_printf(r->out, "invocation %" PRIu32 " discarded\n", m->launch.first + i);
    }
}
