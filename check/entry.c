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
    nt_explanation_add_originals(result->explanation, originals, &result->arena);
}

/* Keeps the counts of `result`, but none of what it has for "differs". */
static void make_inconclusive(nt_check_result *result, nt_check_cause cause, nt_buf *reason) {
    result->script = result->output = result->values[NT_BEFORE] = result->values[NT_AFTER] = "";
    result->writers[NT_BEFORE] = result->writers[NT_AFTER] = NULL;
    result->explanation = NULL;
    result->verdict = NT_VERDICT_INCONCLUSIVE;
    result->cause = cause;
    result->reason = nt_keep_text(result, reason);
}

static bool agrees(const nt_check_result *result) {
    return result->verdict == NT_VERDICT_SAME || result->cause == NT_CAUSE_TRUSTED;
}

/* Words the result of comparing the bridged copies. */
static void qualify(const nt_bridging *bridging, nt_check_result *result) {
    nt_buf text = {0};
    if (agrees(result) && bridging->trusted.length) {
        nt_buf_printf(&text, "the two agree, taking on trust %.*s%s", (int)bridging->trusted.length,
                      bridging->trusted.data,
                      result->cause == NT_CAUSE_TRUSTED ? " and the new offsets" : "");
        make_inconclusive(result, NT_CAUSE_TRUSTED, &text);
    } else if (result->verdict == NT_VERDICT_DIFFERS && bridging->doubt) {
        nt_buf_printf(&text, "the interface changed: %s", bridging->doubt);
        make_inconclusive(result, NT_CAUSE_INTERFACE, &text);
    } else if (result->verdict == NT_VERDICT_DIFFERS) {
        nt_buf_printf(&text, "%s# The interface changed, so nir-run may not show the difference.\n",
                      result->script);
        result->script = nt_keep_text(result, &text);
    }
}

/* Replaces `result` if the bridged copies tell more. With paths restored, only a difference does.
 */
static void try_bridged(const nt_versions *shaders, const nt_check_options *options,
                        bool restores_paths, nt_check_result *result) {
    nt_bridging bridging = nt_bridge_pair(shaders, options, restores_paths);
    if (bridging.shaders[NT_BEFORE]) {
        nt_check_result second;
        nt_compare_shaders(bridging.shaders[NT_BEFORE], bridging.shaders[NT_AFTER], options,
                           &second);
        point_at_originals(&second, shaders->given);
        qualify(&bridging, &second);
        bool tells_more = second.verdict == NT_VERDICT_DIFFERS ||
                          (!restores_paths && (agrees(&second) || !agrees(result)));
        nt_check_result_free(tells_more ? result : &second);
        if (tells_more)
            *result = second;
    }
    nt_shader_free(bridging.shaders[NT_BEFORE]);
    nt_shader_free(bridging.shaders[NT_AFTER]);
    nt_buf_free(&bridging.trusted);
}

nt_verdict nt_check(nt_shader *before, nt_shader *after, const nt_check_options *options,
                    nt_check_result *result) {
    const nt_check_options chosen = options ? *options : (nt_check_options){0};
    nt_shader *copies[2] = {nt_apply_models(before, after), nt_apply_models(after, before)};
    nt_versions shaders = {{before, after},
                           {copies[NT_BEFORE] ?: before, copies[NT_AFTER] ?: after}};
    nt_compare_shaders(shaders.modelled[NT_BEFORE], shaders.modelled[NT_AFTER], &chosen, result);
    if (copies[NT_BEFORE] || copies[NT_AFTER])
        point_at_originals(result, shaders.given);
    if (result->verdict != NT_VERDICT_SAME && result->cause != NT_CAUSE_UNSUPPORTED)
        try_bridged(&shaders, &chosen, false, result);
    if (result->cause == NT_CAUSE_INTERFACE)
        try_bridged(&shaders, &chosen, true, result);
    nt_shader_free(copies[NT_BEFORE]);
    nt_shader_free(copies[NT_AFTER]);
    return result->verdict;
}
