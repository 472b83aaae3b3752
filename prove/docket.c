/* See docket.h. */
#include "prove/docket.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "rules/load.h"

static void add_task(docket *d, task t) {
    bool wanted = !d->only.count;
    nt_foreach_item(glob, &d->only)
        wanted |= fnmatch(*glob, t.name, 0) == 0;
    if (wanted)
        nt_push(d->arena, &d->tasks, t);
}

static void add_rules(docket *d, nt_rule_set given) {
    nt_rule_set *set = nt_new(d->arena, nt_rule_set);
    *set = given;
    for (const nt_rule *rule = set->rules; rule != set->rules + set->num_rules; rule++) {
        task t = {
            .subject = RULE, .name = nt_rule_string(set, rule->name), .set = set, .rule = rule};
        if (nt_map_get(&d->base, nt_hash_rule(set, rule)))
            d->unchanged++;
        else
            add_task(d, t);
    }
}

static void add_facts(docket *d, subject kind, const char *prefix, bool (*applies)(nt_op op)) {
    for (nt_op op = NT_FIRST_ALU; op <= NT_LAST_ALU; op++) {
        char name[sizeof nt_op_infos->name + 16];
        snprintf(name, sizeof name, "%s/%s", prefix, nt_op_infos[op].name);
        if (applies(op))
            add_task(d, (task){.subject = kind,
                               .name = nt_arena_text(d->arena, nt_span_of(name)),
                               .op = op});
    }
}

void add_built_in(docket *d) {
    add_rules(d, nt_main_rules().set);
    add_rules(d, nt_late_rules().set);
    add_facts(d, RANGE_FACT, "range", nt_range_understands);
    if (d->settings.solver.program)
        add_facts(d, DEFINITION, "definition", has_definition);
}

void add_rule_files(docket *d, const nt_source *files, unsigned count, nt_diags *diags) {
    nt_rule_set set;
    nt_parse_rules_of(d->release, files, count, d->arena, diags, &set);
    add_rules(d, set);
}

void note_rules(docket *d, nt_source file, nt_diags *diags, nt_map *hashes) {
    nt_rule_set set;
    nt_parse_rules_of(d->release, &file, 1, d->arena, diags, &set);
    for (uint32_t i = 0; i < set.num_rules; i++)
        *nt_map_slot(d->arena, hashes, nt_hash_rule(&set, &set.rules[i])) = d;
}

claim *new_claim(const docket *d, const task *t) {
    claim *c = nt_realloc(NULL, sizeof *c);
    *c = (claim){
        .subject = t->subject, .name = t->name, .set = t->set, .rule = t->rule, .op = t->op};
    c->is_accepted = t->rule && nt_map_get(&d->accepted, nt_hash_rule(t->set, t->rule));
    return c;
}

void judge_claim(const docket *d, claim *c) {
    static void (*const checks[NUM_SUBJECTS])(const settings *, claim *) = {
        [RULE] = prove_rule, [RANGE_FACT] = check_range_fact, [DEFINITION] = check_definition};
    checks[c->subject](&d->settings, c);
}

void close_claim(docket *d, claim *c) {
    d->done++;
    d->counts[c->subject][c->verdict]++;
    if (c->has_example && (c->verdict == REFUTED || c->verdict == ACCEPTED))
        describe_accepted(c, &d->failures);
    nt_arena_free(&c->arena);
    nt_buf_free(&c->detail);
    free(c);
}

nt_status sum_up(const docket *d, nt_buf *out) {
    unsigned refuted = 0, unknown = 0;
    for (subject kind = 0; kind < NUM_SUBJECTS; kind++) {
        refuted += d->counts[kind][REFUTED];
        unknown += d->counts[kind][UNKNOWN];
        describe_counts(kind, d->counts[kind], out);
    }
    return refuted ? NT_DIFFERS : unknown && unknown == d->tasks.count ? NT_INCONCLUSIVE : NT_OK;
}
