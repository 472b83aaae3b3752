/* Puts a finding into words, for people and as JSON. */
#include <inttypes.h>

#include "check/explain/trace.h"
#include "utils/json.h"

const char *nt_verdict_name(nt_verdict verdict) {
    return verdict == NT_VERDICT_SAME      ? "same"
           : verdict == NT_VERDICT_DIFFERS ? "differs"
                                           : "inconclusive";
}

const char *nt_check_cause_name(nt_check_cause cause) {
    static const char names[][20] = {
        [NT_CAUSE_NONE] = "none",
        [NT_CAUSE_VALUE] = "value",
        [NT_CAUSE_UNDEFINED] = "undefined",
        [NT_CAUSE_OUT_OF_BOUNDS] = "out-of-bounds",
        [NT_CAUSE_ENDLESS] = "endless",
        [NT_CAUSE_BARRIER] = "lost-barrier",
        [NT_CAUSE_EXACT] = "lost-exact",
        [NT_CAUSE_LAYOUT] = "layout",
        [NT_CAUSE_DIVERGENCE] = "divergence",
        [NT_CAUSE_BEFORE_UNDEFINED] = "before-undefined",
        [NT_CAUSE_UNSTABLE] = "unstable",
        [NT_CAUSE_BUDGET] = "budget",
        [NT_CAUSE_INTERFACE] = "interface",
        [NT_CAUSE_UNSUPPORTED] = "unsupported",
        [NT_CAUSE_UNREACHED] = "unreached",
        [NT_CAUSE_UNMODELLED] = "unmodelled",
        [NT_CAUSE_UNPROVED] = "unproved",
        [NT_CAUSE_TRUSTED] = "trusted",
    };
    return names[cause];
}

const char *nt_keep_text(nt_check_result *result, nt_buf *text) {
    const char *kept = nt_arena_text(&result->arena, nt_buf_span(text));
    nt_buf_free(text);
    *text = (nt_buf){0};
    return kept;
}

static void write_values(const nt_checker *c, nt_check_result *result) {
    const nt_difference *finding = &c->finding;
    nt_expected kind = finding->expectation.kind;
    nt_address at = finding->expectation.at;
    nt_buf text = {0};
    if (kind == NT_EXPECT_WORD)
        nt_spell_address(&c->env, c->programs[NT_BEFORE].shader->info.stage, at, &text);
    else
        nt_buf_printf(&text, "the fate of invocation %" PRIu32, at.owner - 1);
    result->output = nt_keep_text(result, &text);
    for (unsigned side = 0; side < 2; side++) {
        if (kind != NT_EXPECT_WORD)
            nt_buf_puts(&text, (kind == NT_EXPECT_KEPT) == side ? "discarded" : "kept");
        else if (finding->written[side])
            nt_describe_number(finding->words[side], 32, finding->is_float, &text);
        else
            nt_buf_puts(&text, "not written");
        result->values[side] = nt_keep_text(result, &text);
    }
}

static void write_reason(const nt_checker *c, const nt_check_result *result, nt_buf *out) {
    const nt_difference *finding = &c->finding;
    const nt_sighting *seen = &c->machines[NT_BEFORE].diverged;
    switch (finding->cause) {
    case NT_CAUSE_VALUE: nt_buf_printf(out, "%s changed", result->output); break;
    case NT_CAUSE_UNDEFINED: nt_buf_printf(out, "%s became undefined", result->output); break;
    case NT_CAUSE_ENDLESS: nt_buf_puts(out, "a loop no longer ends"); break;
    case NT_CAUSE_EXACT:
        nt_buf_puts(out, "a float flag was lost, which leaves ");
        if (finding->expectation.kind == NT_EXPECT_WORD)
            nt_spell_address(&c->env, c->programs[NT_BEFORE].shader->info.stage,
                             finding->expectation.at, out);
        else
            nt_buf_puts(out, "a branch");
        nt_buf_puts(out, " free to change");
        break;
    case NT_CAUSE_BARRIER:
        if (!finding->expects && finding->writers[NT_AFTER]) {
            nt_buf_puts(out, "a store has sunk below a barrier that released it");
            break;
        }
        nt_buf_puts(out, "a barrier was lost");
        if (finding->expects)
            nt_buf_printf(out, ", and %s changed", result->output);
        break;
    case NT_CAUSE_OUT_OF_BOUNDS:
        if (nt_has_def(finding->writers[NT_AFTER]) && !c->machines[NT_AFTER].out_of_bounds.instr) {
            nt_buf_puts(out, "a load that may not be speculated now reaches ");
            nt_spell_address(&c->env, c->programs[NT_BEFORE].shader->info.stage,
                             finding->expectation.at, out);
        } else {
            nt_buf_puts(out, "a store is now out of bounds");
        }
        break;
    default:
        nt_buf_printf(out,
                      "a value marked convergent is 0x%" PRIx64 " in invocation %" PRIu32
                      " and 0x%" PRIx64 " in the first of its subgroup",
                      seen->values[1], seen->invocation, seen->values[0]);
    }
}

void nt_write_finding(nt_checker *c, nt_check_result *result) {
    const nt_difference *finding = &c->finding;
    unsigned stage = c->programs[NT_BEFORE].shader->info.stage;
    nt_buf text = {0};
    memcpy((void *)result->writers, (const void *)finding->writers, sizeof result->writers);
    if (finding->expects)
        write_values(c, result);
    write_reason(c, result, &text);
    result->reason = nt_keep_text(result, &text);
    nt_scenario_write(&c->trial, &c->env, stage, &text);
    /* nir-run does not keep a value that nothing uses. */
    bool is_kept = nt_map_get(&c->env.kept, (uintptr_t)finding->writers[NT_BEFORE]);
    if (finding->expects && !is_kept &&
        (finding->expectation.mask || finding->expectation.kind != NT_EXPECT_WORD))
        nt_expectation_write(&finding->expectation, &c->env, stage, &text);
    result->script = nt_keep_text(result, &text);
    if (!c->options.verdict_only || c->options.explains)
        nt_explain(c, result);
}

/* An instruction that a pass made has no line of its own. */
void nt_describe_instr(const nt_instr *instr, nt_buf *out) {
    nt_loc loc = nt_instr_loc(instr);
    if (instr->op == NT_JUMP_fall) {
        const nt_cf *cf = &instr->block->cf;
        nt_buf_puts(out, instr->num_srcs ? "if" : cf->next ? "the loop" : "the end of a branch");
        cf = cf->next ? cf->next : nt_parent(cf) ? nt_parent(cf) : cf;
        loc = nt_shader_loc(instr->block->fn->shader, cf->offset);
    } else if (nt_has_def(instr))
        nt_buf_printf(out, "%s = ", nt_name(instr).text);
    if (instr->op != NT_JUMP_fall)
        nt_buf_puts(out, nt_info(instr)->name);
    for (uint32_t i = 0; i < instr->num_srcs; i++)
        nt_buf_printf(out, "%s %s", i ? "," : "", nt_name(nt_src(instr, i)).text);
    if (loc.source && loc.source->name && loc.offset != NT_NO_OFFSET)
        nt_buf_printf(out, " (%s:%" PRIu64 ")", loc.source->name, nt_loc_line(loc));
}

static const char *const side_names[2] = {"before", "after"};

void nt_check_describe(const nt_check_result *result, nt_buf *out) {
    nt_explanation_describe(result->explanation, out);
    if (result->trials) {
        nt_buf_printf(out,
                      "compared %" PRIu64 " inputs in %" PRIu32 " of %" PRIu32
                      " runs; reached %" PRIu32 " of %" PRIu32 " blocks",
                      result->inputs, result->compared, result->trials, result->blocks_reached[0],
                      result->blocks[0]);
        if (result->blocks[1])
            nt_buf_printf(out, " before, %" PRIu32 " of %" PRIu32 " after",
                          result->blocks_reached[1], result->blocks[1]);
        nt_buf_putc(out, '\n');
    }
    if (result->settled)
        nt_buf_puts(out, "the two compute the same, value for value; nothing had to be run\n");
    if (result->warning && *result->warning)
        nt_buf_printf(out, "warning: %s\n", result->warning);
    if (result->proof)
        nt_buf_printf(out, "%s\n", result->proof);
    if (result->verdict != NT_VERDICT_DIFFERS)
        return;
    nt_buf_printf(out, "%s\n", result->reason);
    for (unsigned side = 0; side < 2; side++) {
        const nt_instr *writer = result->writers[side];
        if (!writer && !*result->values[side])
            continue;
        nt_buf_printf(out, "  %s: %s%s", side_names[side], result->values[side],
                      writer && *result->values[side] ? " by " : "");
        if (writer)
            nt_describe_instr(writer, out);
        nt_buf_putc(out, '\n');
    }
    if (*result->script)
        nt_buf_printf(out, "input, as a script for nir-run:\n%s", result->script);
}

void nt_check_json(const nt_check_result *result, const char *key, nt_buf *out) {
    nt_json_begin_object(out, key);
    nt_json_text(out, "verdict", nt_verdict_name(result->verdict));
    nt_json_text(out, "cause", nt_check_cause_name(result->cause));
    nt_json_text(out, "reason", result->reason);
    nt_json_uint(out, "runs", result->trials);
    nt_json_uint(out, "compared", result->compared);
    nt_json_uint(out, "inputs", result->inputs);
    nt_json_bool(out, "trusts_layout", result->cause == NT_CAUSE_TRUSTED);
    nt_json_bool(out, "settled", result->settled);
    nt_json_bool(out, "proved", result->proved);
    nt_json_text(out, "proof", result->proof);
    nt_json_text(out, "warning", result->warning);
    nt_json_text(out, "output", result->output);
    nt_json_text(out, "script", result->script);
    nt_explanation_json(result->explanation, out);
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_buf writer = {0};
        if (result->writers[side])
            nt_describe_instr(result->writers[side], &writer);
        nt_json_begin_object(out, side_names[side]);
        nt_json_uint(out, "blocks", result->blocks[side]);
        nt_json_uint(out, "reached", result->blocks_reached[side]);
        nt_json_text(out, "value", result->values[side]);
        nt_json_span(out, "writer", nt_buf_span(&writer));
        nt_json_end_object(out);
        nt_buf_free(&writer);
    }
    nt_json_end_object(out);
}
