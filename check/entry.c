/* The checker's entry. It gives vendors' intrinsics their meanings and compares the two shaders. If
 * they do not agree as they stand, it tries again with their interfaces made alike. */
#include "check/bridge/pair.h"
#include "check/checker.h"
#include "exec/models/models.h"

/* An instruction of a copy has its original's id, or else the source position of what it replaced.
 */
static const nt_instr *original_of(const nt_shader *shader, const nt_instr *copy) {
    const nt_function *fn = copy ? nt_function_named(shader, copy->block->fn->name) : NULL;
    if (!fn)
        return NULL;
    bool is_new = copy->id >= fn->num_ids;
    nt_foreach_block(block, fn) {
        nt_foreach_instr_and_jump(instr, block) {
            if (is_new ? instr->offset == copy->offset && copy->offset != NT_NO_OFFSET
                       : instr->id == copy->id)
                return instr;
        }
    }
    return NULL;
}

/* The copies share their pool with the originals, so they may not outlive this call. */
static void point_at_originals(nt_check_result *result, nt_shader *const originals[2]) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        result->writers[side] = original_of(originals[side], result->writers[side]);
}

static void free_copies(nt_shader *copies[2]) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        nt_shader_free(copies[side]);
}

/* Keeps the counts of `result`, but none of what it has for "differs". */
static void make_inconclusive(nt_check_result *result, nt_check_cause cause, nt_buf *reason) {
    result->script = result->output = result->values[NT_BEFORE] = result->values[NT_AFTER] = "";
    result->writers[NT_BEFORE] = result->writers[NT_AFTER] = NULL;
    result->verdict = NT_VERDICT_INCONCLUSIVE;
    result->cause = cause;
    result->reason = nt_keep_text(result, reason);
}

static bool agrees(const nt_check_result *result) {
    return result->verdict == NT_VERDICT_SAME || result->cause == NT_CAUSE_TRUSTED;
}

static void compare_bridged(nt_bridging *bridging, const nt_check_options *options,
                            nt_check_result *result) {
    nt_check_result second;
    nt_compare_shaders(bridging->shaders[NT_BEFORE], bridging->shaders[NT_AFTER], options, &second);
    if (agrees(&second) && bridging->trusted.length) {
        nt_buf reason = {0};
        nt_buf_printf(&reason, "the two agree, taking on trust %s%s",
                      nt_buf_text(&bridging->trusted),
                      second.cause == NT_CAUSE_TRUSTED ? " and the new offsets" : "");
        make_inconclusive(&second, NT_CAUSE_TRUSTED, &reason);
    }
    if (second.verdict == NT_VERDICT_DIFFERS) {
        nt_buf script = {0};
        nt_buf_printf(&script,
                      "%s# The interface changed, so nir-run may not show the difference.\n",
                      second.script);
        second.script = nt_keep_text(&second, &script);
    }
    /* A second opinion that says less is of no use. */
    bool says_less = agrees(result) && !agrees(&second) && second.verdict != NT_VERDICT_DIFFERS;
    nt_check_result_free(says_less ? &second : result);
    if (!says_less)
        *result = second;
}

nt_verdict nt_check(nt_shader *before, nt_shader *after, const nt_check_options *options,
                    nt_check_result *result) {
    const nt_check_options chosen = options ? *options : (nt_check_options){0};
    nt_shader *modelled[2] = {nt_apply_models(before, after), nt_apply_models(after, before)};
    nt_shader *const shaders[2] = {modelled[NT_BEFORE] ?: before, modelled[NT_AFTER] ?: after};
    nt_bridging bridging = {0};
    if (nt_compare_shaders(shaders[NT_BEFORE], shaders[NT_AFTER], &chosen, result) !=
            NT_VERDICT_SAME &&
        result->cause != NT_CAUSE_UNSUPPORTED)
        bridging = nt_bridge_pair(shaders, &chosen);
    if (bridging.shaders[NT_BEFORE])
        compare_bridged(&bridging, &chosen, result);
    if (bridging.doubt && result->verdict == NT_VERDICT_DIFFERS) {
        nt_buf reason = {0};
        nt_buf_printf(&reason, "the interface changed: %s", bridging.doubt);
        make_inconclusive(result, NT_CAUSE_INTERFACE, &reason);
    }
    if (bridging.shaders[NT_BEFORE] || modelled[NT_BEFORE] || modelled[NT_AFTER])
        point_at_originals(result, (nt_shader *const[]){before, after});
    free_copies(bridging.shaders);
    free_copies(modelled);
    nt_buf_free(&bridging.trusted);
    return result->verdict;
}
