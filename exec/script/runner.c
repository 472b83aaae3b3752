/* Runs a script line by line. */
#include "exec/script/runner.h"

#include <inttypes.h>

#include "utils/span.h"

/* The default budget ends an endless loop within a second or so. */
#define WORKGROUP_BUDGET (UINT64_C(1) << 27)
#define DISPATCH_BUDGET (UINT64_C(1) << 33)
enum { MAX_WORKGROUPS = 1 << 20, UNDEF_FILL = 0x7badc0de };

static bool give_up(nt_runner *r, nt_loc loc, const char *reason) {
    nt_error(r->diags, loc, "cannot-run", "cannot run the shader: %s", reason);
    r->status = NT_INCONCLUSIVE;
    return false;
}

static void report_divergence(nt_runner *r) {
    const nt_sighting *seen = &r->machine.diverged;
    if (!seen->instr || r->status == NT_DIFFERS)
        return;
    nt_error(r->diags, nt_instr_loc(seen->instr), "divergence",
             "marked convergent, but it is 0x%" PRIx64 " in invocation %" PRIu32 " and 0x%" PRIx64
             " in the first of its subgroup",
             seen->values[1], seen->invocation, seen->values[0]);
    r->status = NT_DIFFERS;
}

static void report_stray_store(nt_runner *r) {
    const nt_sighting *seen = &r->machine.out_of_bounds;
    if (seen->instr && !r->has_strayed)
        nt_warning(r->diags, nt_instr_loc(seen->instr), "out-of-bounds",
                   "invocation %" PRIu32 " stores out of bounds; the store is dropped",
                   seen->invocation);
    r->has_strayed |= seen->instr != NULL;
}

static void start_dispatch(nt_runner *r) {
    nt_foreach_item(cell, &r->env.cells) {
        if (nt_space_starts_empty(nt_place_at(&r->env, cell->at.place)->space))
            cell->accesses[0] = (nt_word_access){0};
    }
    r->dispatches++;
    r->starts_dispatch = true;
}

static bool tracks(const nt_runner *r) {
    return r->options.trace || r->options.check_divergence || !r->script;
}

void nt_runner_page_out(nt_runner *r) {
    if (!tracks(r))
        nt_env_page_out(&r->env);
}

static bool run_group(nt_runner *r, const nt_scenario *trial, uint64_t *budget) {
    nt_machine *m = &r->machine;
    m->budget = r->options.steps ? *budget : NT_MIN(*budget, WORKGROUP_BUDGET);
    nt_runner_page_out(r);
    nt_scenario_prepare(trial, m, tracks(r));
    r->groups++;
    nt_start_trace(r, trial);
    bool ended = nt_machine_run(m);
    nt_note_culprit(r);
    r->starts_dispatch = false;
    r->result.instructions += m->instructions;
    *budget -= NT_MIN(m->work, *budget);
    m->trace = NULL;
    report_divergence(r);
    report_stray_store(r);
    return ended || give_up(r, nt_runner_loc(r, r->line),
                            m->out_of_words ? "it reaches more than 4194304 words of memory"
                                            : "it does not end within the step budget; see -steps");
}

static uint64_t dispatch_budget(const nt_runner *r) {
    return r->options.steps ? r->options.steps : DISPATCH_BUDGET;
}

static bool run_once(nt_runner *r, const nt_scenario *trial) {
    uint64_t budget = dispatch_budget(r);
    start_dispatch(r);
    return run_group(r, trial, &budget);
}

/* Every invocation of a workgroup, which is one where the header gives no size. */
static nt_scenario whole_group(const nt_runner *r) {
    nt_scenario trial = {nt_default_launch(r->shader), r->trial.undef_fill};
    trial.launch.subgroup_size = r->trial.launch.subgroup_size;
    if (!nt_gives_workgroup_size(r->shader))
        trial.launch.count = trial.launch.size[0] = 1;
    trial.launch.in_grid = true;
    for (unsigned c = 0; c < 3; c++)
        trial.launch.groups[c] = 1;
    return trial;
}

static bool script_compute(nt_runner *r) {
    nt_scenario trial = whole_group(r);
    nt_launch *launch = &trial.launch;
    uint64_t total = 1, budget = dispatch_budget(r);
    for (unsigned c = 0; c < 3; c++) {
        uint64_t count;
        if (!nt_take_count(r, 0, MAX_WORKGROUPS / NT_MAX(total, 1),
                           "a count of workgroups, at most 1048576 in all", &count))
            return false;
        launch->groups[c] = (uint32_t)count;
        total *= count;
    }
    start_dispatch(r);
    for (uint32_t i = 0; i < total; i++) {
        launch->group[0] = i % launch->groups[0];
        launch->group[1] = i / launch->groups[0] % launch->groups[1];
        launch->group[2] = i / launch->groups[0] / launch->groups[1];
        if (!run_group(r, &trial, &budget))
            return false;
    }
    return true;
}

static bool script_invoke(nt_runner *r) {
    nt_scenario trial = whole_group(r);
    trial.launch.count = 1;
    return run_once(r, &trial);
}

static bool script_subgroup(nt_runner *r) {
    uint64_t size;
    if (!nt_take_keyword(r, "size"))
        return false;
    nt_span word = r->line;
    if (!nt_take_count(r, 1, NT_MAX_LANES, "a size of at most 64", &size))
        return false;
    r->trial.launch.subgroup_size = (uint32_t)size;
    return nt_is_pow2(size) || nt_script_error(r, word, "a power of two");
}

/* A batch of vertices or fragments may be as large as any subgroup. */
static uint32_t most_invocations(const nt_runner *r) {
    return nt_gives_workgroup_size(r->shader) ? nt_default_launch(r->shader).count : NT_MAX_LANES;
}

static bool run_trial_line(nt_runner *r, nt_span line) {
    nt_buf message = {0};
    switch (nt_scenario_read_line(&r->trial, &r->env, line)) {
    case NT_LINE_UNKNOWN: return nt_script_error(r, nt_span_word(&line), "a command");
    case NT_LINE_MALFORMED: return nt_script_error(r, line, "the form that nir-check prints");
    case NT_LINE_RUN:
        if (r->trial.launch.first + r->trial.launch.count > most_invocations(r))
            return nt_script_error(r, line, "invocations of one workgroup or batch");
        return run_once(r, &r->trial);
    case NT_LINE_EXPECT:
        r->result.probes++;
        r->is_replay = true;
        if (!nt_expectation_holds(&r->trial.expectation, &r->machine, &message))
            nt_fail_probe(r, line, &message, r->trial.expectation.at);
        r->is_replay = false;
        return true;
    default: return true;
    }
}

static bool run_line(nt_runner *r, nt_span line) {
    static const struct {
        char name[12];
        bool (*run)(nt_runner *r);
    } commands[] = {
        {"ssbo", nt_script_ssbo},      {"ubo", nt_script_ubo},
        {"push", nt_script_push},      {"uniform", nt_script_uniform},
        {"input", nt_script_input},    {"sysval", nt_script_sysval},
        {"compute", script_compute},   {"invoke", script_invoke},
        {"subgroup", script_subgroup}, {"tolerance", nt_script_tolerance},
        {"probe", nt_script_probe},
    };
    r->line = line;
    nt_span command = nt_span_word(&r->line);
    for (unsigned i = 0; i < NT_COUNT(commands); i++) {
        if (nt_span_is(command, commands[i].name))
            return commands[i].run(r) &&
                   (!r->line.length || nt_script_error(r, r->line, "the end of the line"));
    }
    return run_trial_line(r, line);
}

/* Without its comment. */
static nt_span take_line(nt_span *text) {
    nt_span line = nt_span_line(text);
    return nt_span_cut(&line, '#');
}

/* Moves past the first line that starts with `word`, if there is one. */
static bool skip_past(nt_span *text, const char *word) {
    for (nt_span rest = *text; rest.length;) {
        nt_span line = take_line(&rest);
        if (nt_span_is(nt_span_word(&line), word)) {
            *text = rest;
            return true;
        }
    }
    return false;
}

/* What stands before `[test]` is skipped, and so is what follows the next heading. */
static void run_lines(nt_runner *r) {
    nt_span text = nt_span_without_bom(r->script->text);
    skip_past(&text, "[test]");
    /* The checker gives a uniform any value, and leaves a zero unsaid. */
    if (!skip_past(&(nt_span){text.text, text.length}, "others"))
        nt_initialise_uniforms(r);
    r->env.zeroed = 1U << NT_SPACE_UNIFORM;
    while (text.length) {
        nt_span line = take_line(&text);
        if (nt_span_starts(line, "[") || (line.length && !run_line(r, line)))
            break;
    }
    if (!r->dispatches && r->status == NT_OK) {
        nt_error(r->diags, (nt_loc){r->script, NT_NO_OFFSET}, "script",
                 "the script runs nothing: it needs a compute, invoke or run line");
        r->status = NT_BAD_INPUT;
    }
}

static bool start(nt_runner *r) {
    unsigned watches = (r->options.trace ? NT_WATCH_TRACE : 0) |
                       (r->options.check_divergence ? NT_WATCH_DIVERGENCE : 0);
    nt_env_restart(&r->env, r->options.seed, NT_PROFILE_TAME);
    r->layouts.arena = &r->env.arena;
    nt_layouts_learn(&r->layouts, r->shader);
    nt_loc whole = nt_shader_loc(r->shader, NT_NO_OFFSET);
    if (!nt_decode_shader(&r->program, r->shader, &r->env, &r->layouts, watches))
        return give_up(r, r->program.refused ? nt_instr_loc(r->program.refused) : whole,
                       r->program.refusal);
    r->trial = (nt_scenario){nt_default_launch(r->shader), UNDEF_FILL};
    /* A script may ask for any subgroup size. */
    uint32_t lanes = r->program.crosses_lanes ? NT_MAX_LANES : 1;
    if (!nt_machine_init(&r->machine, &r->program, &r->env, 0, NT_MAX(most_invocations(r), lanes)))
        return give_up(r, whole, NT_TOO_LARGE);
    r->machine.never_excludes = true;
    r->env.shared_is_outside = nt_shares_with_other_stages(r->shader);
    return true;
}

static bool makes_up_values(const nt_program *program) {
    nt_foreach_item(use, &program->interface_uses) {
        if ((*use)->kind == NT_INTERFACE_OPAQUE ||
            ((*use)->kind == NT_INTERFACE_NAMING && (*use)->space == NT_SPACE_TEXTURE))
            return true;
    }
    return false;
}

void nt_runner_run(nt_runner *r) {
    bool runs = start(r);
    r->rehearsal->makes_up = makes_up_values(&r->program);
    if (r->is_rehearsal && !r->rehearsal->makes_up && !r->options.trace)
        runs = false;
    if (runs && r->script)
        run_lines(r);
    else if (runs)
        run_once(r, &r->trial);
    if (runs && r->status == NT_OK && !r->result.probes && !r->is_rehearsal)
        nt_print_outputs(r);
    nt_env_free(&r->env);
}
