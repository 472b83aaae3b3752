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

/* The doubt is about what the runs could not show, and not about anything that they did. */
static bool showed_no_difference(const nt_check_result *result) {
    return result->cause == NT_CAUSE_UNMODELLED ||
           (result->compared &&
            (result->cause == NT_CAUSE_UNREACHED || result->cause == NT_CAUSE_BUDGET));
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

/* False if there is nothing to bridge. */
static bool compare_bridged(const nt_versions *shaders, const nt_check_options *options,
                            bool restores_paths, nt_check_result *result) {
    nt_bridging bridging = nt_bridge_pair(shaders, options, restores_paths);
    bool is_bridged = bridging.shaders[NT_BEFORE];
    if (is_bridged) {
        nt_compare_shaders(bridging.shaders[NT_BEFORE], bridging.shaders[NT_AFTER], options, false,
                           result);
        point_at_originals(result, shaders->given);
        qualify(&bridging, result);
    }
    nt_shader_free(bridging.shaders[NT_BEFORE]);
    nt_shader_free(bridging.shaders[NT_AFTER]);
    nt_buf_free(&bridging.trusted);
    return is_bridged;
}

static bool compare_modelled(const nt_versions *shaders, const nt_check_options *options,
                             bool stops_at_trust, nt_check_result *result) {
    bool is_whole = nt_compare_shaders(shaders->modelled[NT_BEFORE], shaders->modelled[NT_AFTER],
                                       options, stops_at_trust, result);
    if (memcmp(shaders->given, shaders->modelled, sizeof shaders->given) != 0)
        point_at_originals(result, shaders->given);
    return is_whole;
}

static void keep_one(nt_check_result *result, nt_check_result *second, bool keeps_second) {
    nt_check_result_free(keeps_second ? result : second);
    if (keeps_second)
        *result = *second;
}

/* If the two agree or differ once they are bridged, that is the answer. So a first comparison that
 * could at best be trusted is cut short, and is made in full only if it is needed after all. */
static void compare_versions(const nt_versions *shaders, const nt_check_options *options,
                             nt_check_result *result) {
    bool is_whole = compare_modelled(shaders, options, true, result);
    if (is_whole && (result->verdict == NT_VERDICT_SAME || result->cause == NT_CAUSE_UNSUPPORTED))
        return;
    nt_check_result second;
    bool is_bridged = compare_bridged(shaders, options, false, &second);
    /* Two that agreed as they stand would differ only for being wrongly bridged. */
    bool had_agreed = is_whole && showed_no_difference(result);
    bool decides =
        is_bridged && (agrees(&second) || (second.verdict == NT_VERDICT_DIFFERS && !had_agreed));
    if (!decides && !is_whole) {
        nt_check_result_free(result);
        compare_modelled(shaders, options, false, result);
    }
    if (is_bridged)
        keep_one(result, &second, decides || !(had_agreed || agrees(result)));
    /* With paths restored, only a difference tells more. */
    if (result->cause == NT_CAUSE_INTERFACE && compare_bridged(shaders, options, true, &second))
        keep_one(result, &second, second.verdict == NT_VERDICT_DIFFERS);
}

nt_verdict nt_check(nt_shader *before, nt_shader *after, const nt_check_options *options,
                    nt_check_result *result) {
    const nt_check_options chosen = options ? *options : (nt_check_options){0};
    nt_shader *copies[2] = {nt_apply_models(before, after), nt_apply_models(after, before)};
    nt_versions shaders = {{before, after},
                           {copies[NT_BEFORE] ?: before, copies[NT_AFTER] ?: after}};
    compare_versions(&shaders, &chosen, result);
    nt_shader_free(copies[NT_BEFORE]);
    nt_shader_free(copies[NT_AFTER]);
    return result->verdict;
}
