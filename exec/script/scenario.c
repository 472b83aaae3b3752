/* Writes the checker's inputs as script lines, and reads them back. */
#include "exec/script/scenario.h"

#include <inttypes.h>

#include "utils/floats.h"
#include "utils/span.h"

void nt_scenario_prepare(const nt_scenario *trial, nt_machine *m, bool tracking) {
    m->undef_fill = trial->undef_fill;
    nt_machine_prepare(m, &trial->launch, tracking);
    for (uint32_t i = 0; i < m->launch.count; i++) {
        if (nt_scenario_skips(trial, m->launch.first + i))
            nt_stop_invocation(m, i);
    }
}

/* `KEY NUMBER`, where the number fits 32 bits with or without a sign. */
static bool take_word(nt_span *line, const char *key, uint32_t *word) {
    nt_span rest = *line;
    uint64_t number;
    if (!nt_take_setting(&rest, key, &number) ||
        (number > UINT32_MAX && number < (uint64_t)INT32_MIN))
        return false;
    *word = (uint32_t)number;
    *line = rest;
    return true;
}

static bool read_set(nt_environment *env, nt_span *line) {
    nt_given given = {0};
    if (!nt_read_address(env, line, &given.at) || !take_word(line, "=", &given.bits))
        return false;
    nt_env_give(env, &given);
    return true;
}

static bool read_run(nt_launch *launch, nt_span *line) {
    uint64_t first = 0, count = 1, subgroup = launch->subgroup_size;
    nt_take_setting(line, "first", &first);
    nt_take_setting(line, "count", &count);
    nt_take_setting(line, "subgroup", &subgroup);
    if (first >= NT_MAX_INVOCATIONS || count < 1 || count > NT_MAX_INVOCATIONS - first ||
        !nt_is_pow2(subgroup) || subgroup > NT_MAX_LANES)
        return false;
    launch->first = (uint32_t)first;
    launch->count = (uint32_t)count;
    launch->subgroup_size = (uint32_t)subgroup;
    launch->serial = nt_span_take(line, "serial");
    launch->in_grid = false;
    return true;
}

static bool read_expect(nt_expectation *expectation, nt_environment *env, nt_span *line) {
    uint64_t number;
    if (nt_take_setting(line, "invocation", &number)) {
        bool discarded = nt_span_take(line, "discarded");
        *expectation = (nt_expectation){discarded ? NT_EXPECT_DISCARDED : NT_EXPECT_KEPT,
                                        {.owner = (uint32_t)number + 1}};
        return number < NT_MAX_INVOCATIONS && (discarded || nt_span_take(line, "kept"));
    }
    *expectation = (nt_expectation){NT_EXPECT_WORD, .mask = UINT32_MAX};
    if (!nt_read_address(env, line, &expectation->at) || !take_word(line, "=", &expectation->bits))
        return false;
    take_word(line, "mask", &expectation->mask);
    return true;
}

nt_scenario_line nt_scenario_read_line(nt_scenario *trial, nt_environment *env, nt_span line) {
    line = nt_span_cut(&line, '#');
    nt_span whole = line, command = nt_span_word(&line);
    nt_scenario_line kind = NT_LINE_TAKEN;
    bool read;
    if (nt_span_is(command, "seed")) {
        read = nt_take_setting(&whole, "seed", &env->seed);
        line = whole;
    } else if (nt_span_is(command, "undefined")) {
        read = take_word(&whole, "undefined", &trial->undef_fill);
        line = whole;
    } else if (nt_span_is(command, "skip")) {
        uint64_t index = 0;
        read = nt_take_setting(&whole, "skip", &index) && index < NT_MAX_INVOCATIONS;
        if (read)
            nt_scenario_skip(trial, (uint32_t)index);
        line = whole;
    } else if (nt_span_is(command, "others")) {
        read = nt_span_take(&line, "zero");
        env->profile = NT_PROFILE_ZERO;
    } else if (nt_span_is(command, "lod")) {
        read = env->ignores_lod = nt_span_take(&line, "ignored");
    } else if (nt_span_is(command, "inputs")) {
        read = env->interpolates = nt_span_take(&line, "interpolated");
    } else if (nt_span_is(command, "buffers")) {
        read = env->buffers_alias = nt_span_take(&line, "alias");
    } else if (nt_span_is(command, "set")) {
        read = read_set(env, &line);
    } else if (nt_span_is(command, "run")) {
        read = read_run(&trial->launch, &line);
        kind = NT_LINE_RUN;
    } else if (nt_span_is(command, "expect")) {
        read = read_expect(&trial->expectation, env, &line);
        kind = NT_LINE_EXPECT;
    } else {
        return NT_LINE_UNKNOWN;
    }
    return read && !line.length ? kind : NT_LINE_MALFORMED;
}

static void write_set(const nt_environment *env, unsigned stage, const nt_cell *cell, nt_buf *out) {
    nt_buf_puts(out, "set ");
    nt_spell_address(env, stage, cell->at, out);
    nt_buf_printf(out, cell->initial < 1024 ? " = %" PRIu32 : " = 0x%08" PRIx32, cell->initial);
    if (cell->hint.uses & (NT_USE_FLOAT | NT_USE_PIXEL) && cell->hint.bits == 32)
        nt_buf_printf(out, "  # %.9g", nt_float_value(cell->initial, 32));
    nt_buf_putc(out, '\n');
}

void nt_scenario_write(const nt_scenario *trial, const nt_environment *env, unsigned stage,
                       nt_buf *out) {
    nt_buf_puts(out, "[test]\n");
    if (env->seed)
        nt_buf_printf(out, "seed 0x%" PRIx64 "\n", env->seed);
    nt_buf_printf(out, "undefined 0x%" PRIx32 "\nothers zero\n", trial->undef_fill);
    if (env->ignores_lod)
        nt_buf_puts(out, "lod ignored\n");
    if (env->interpolates)
        nt_buf_puts(out, "inputs interpolated\n");
    if (env->buffers_alias)
        nt_buf_puts(out, "buffers alias\n");
    nt_foreach_item(cell, &env->cells) {
        if (cell->generated && cell->initial)
            write_set(env, stage, cell, out);
    }
    const nt_launch *launch = &trial->launch;
    for (uint32_t i = launch->first; i < launch->first + launch->count; i++) {
        if (nt_scenario_skips(trial, i))
            nt_buf_printf(out, "skip %" PRIu32 "\n", i);
    }
    nt_buf_printf(out, "run first %" PRIu32 " count %" PRIu32 " subgroup %" PRIu32 "%s\n",
                  launch->first, launch->count, launch->subgroup_size,
                  launch->serial ? " serial" : "");
}

static const char *fate(bool discarded) {
    return discarded ? "discarded" : "kept";
}

void nt_expectation_write(const nt_expectation *expectation, const nt_environment *env,
                          unsigned stage, nt_buf *out) {
    nt_buf_puts(out, "expect ");
    if (expectation->kind == NT_EXPECT_WORD) {
        nt_spell_address(env, stage, expectation->at, out);
        nt_buf_printf(out, " = 0x%08" PRIx32, expectation->bits & expectation->mask);
        if (expectation->mask != UINT32_MAX)
            nt_buf_printf(out, " mask 0x%08" PRIx32, expectation->mask);
    } else {
        nt_buf_printf(out, "invocation %" PRIu32 " %s", expectation->at.owner - 1,
                      fate(expectation->kind == NT_EXPECT_DISCARDED));
    }
    nt_buf_putc(out, '\n');
}

static bool fate_holds(const nt_expectation *expectation, const nt_machine *m, nt_buf *out) {
    uint32_t index = expectation->at.owner - 1 - m->launch.first;
    bool discarded = expectation->kind == NT_EXPECT_DISCARDED, ran = index < m->invocations.count;
    if (ran && m->invocations.items[index].killed == discarded)
        return true;
    nt_buf_printf(out, "expected %s, found %s", fate(discarded),
                  ran ? fate(!discarded) : "not run");
    return false;
}

bool nt_expectation_holds(const nt_expectation *expectation, nt_machine *m, nt_buf *out) {
    if (expectation->kind != NT_EXPECT_WORD)
        return fate_holds(expectation, m, out);
    nt_cell *cell = nt_cell_at(m->env, expectation->at);
    uint32_t mask = expectation->mask;
    bool missing = nt_space_starts_empty(nt_place_at(m->env, cell->at.place)->space) &&
                   (cell->accesses[m->side].written & mask) != mask;
    uint32_t found = (uint32_t)nt_final_word(m, cell).bits & mask;
    if (!missing && found == (expectation->bits & mask))
        return true;
    nt_buf_printf(out, "expected 0x%08" PRIx32 ", found ", expectation->bits & mask);
    if (missing)
        nt_buf_puts(out, "it not written");
    else
        nt_buf_printf(out, "0x%08" PRIx32, found);
    return false;
}
