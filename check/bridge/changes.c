/* The kinds of interface change that can be bridged. To add one, add a row. */
#include "check/bridge/pair.h"

/* The rows of one round share a survey of the shaders, and their replacements take effect together.
 * A row that edits a shader at once needs a round of its own. */
typedef enum round_kind {
    UNFOLDED, /* matched before constants are folded, while one that replaced a read still shows */
    ALONE,
    FIRST_MATCHED,
    MATCHED,
} round_kind;

typedef struct change {
    round_kind round;
    nt_change_detector *detect;
    nt_change_bridge *bridge;
    const char *trusted; /* what no dump shows, and so is taken on trust; NULL if nothing is */
} change;

/* clang-format off */
static const change changes[] = {
    {UNFOLDED,      nt_reads_were_fixed,         nt_fix_reads,           "the constants that the driver has put in"},
    {ALONE,         nt_variables_were_moved,     nt_move_variables,      NULL},
    {ALONE,         nt_slots_were_narrowed,      nt_narrow_slots,        NULL},
    {ALONE,         nt_ubos_were_renumbered,     nt_renumber_ubos,       NULL},
    {ALONE,         nt_uniforms_became_ubo,      nt_read_uniforms_as_ubo, NULL},
    {ALONE,         nt_ubos_were_copied,         nt_bound_ubo_loads,     NULL},
    {ALONE,         nt_colour_was_spread,        nt_spread_colour,       NULL},
    {ALONE,         nt_products_were_narrowed,   nt_bound_products,      NULL},
    {ALONE,         nt_lookups_were_prefetched,  nt_unprefetch_lookups,  NULL},
    {ALONE,         nt_cubes_were_projected,     nt_project_cubes,       NULL},
    {ALONE,         nt_instance_includes_base,   nt_drop_instance_base,  "that the instance's id includes its base"},
    {ALONE,         nt_centre_was_dropped,       nt_drop_centre,         "that pixels have their centres at whole numbers"},
    {ALONE,         nt_push_copy_was_added,      nt_drop_push_copy,      "where the push constants are copied"},
    {FIRST_MATCHED, nt_sysvals_were_moved,       nt_restore_sysvals,     "the new places of system values"},
    {MATCHED,       nt_memory_was_moved,         nt_restore_memory,      "the new places of constants"},
    {MATCHED,       nt_push_was_packed,          nt_restore_push,        "the new offsets of push constants"},
    {MATCHED,       nt_inputs_were_moved,        nt_restore_inputs,      "the new places of inputs"},
    {MATCHED,       nt_sizes_were_computed,      nt_share_sizes,         "how sizes are read from descriptors"},
    {MATCHED,       nt_tex_operands_were_packed, nt_unpack_tex_operands, "the order of packed texture operands"},
    {MATCHED,       nt_paths_were_lowered,       nt_restore_paths,       "the new offsets"},
    {MATCHED,       nt_handles_were_renamed,     nt_restore_handles,     "the new handles"},
    {ALONE,         nt_outputs_were_moved,       nt_restore_outputs,     "the new places of outputs"},
    {ALONE,         nt_slots_were_lowered,       nt_doubt_slots,         NULL},
};
/* clang-format on */

static void count_operations(const nt_shader *shader, int32_t weight, int32_t *counts) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block)
                counts[instr->op] += weight;
        }
    }
}

nt_bridging nt_bridge_pair(const nt_versions *shaders, const nt_check_options *options,
                           bool restores_paths) {
    nt_bridging done = {0};
    nt_pair pair = {.options = options, .restores_paths = restores_paths};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        pair.sides[side].shader = nt_shader_clone(shaders->modelled[side]);
        count_operations(shaders->given[side], side == NT_AFTER ? 1 : -1, pair.growth);
    }
    bool any = false, is_stale = true;
    for (const change *row = changes; row < changes + NT_COUNT(changes); row++) {
        if (is_stale && row->round != MATCHED) {
            nt_commit_edits(&pair);
            nt_survey_pair(&pair, row->round != UNFOLDED);
            is_stale = row->round == UNFOLDED;
        }
        if (row->round == FIRST_MATCHED || row->round == UNFOLDED)
            nt_match_pair(&pair);
        if (!row->detect(&pair))
            continue;
        row->bridge(&pair);
        any = is_stale = true;
        if (row->trusted)
            nt_buf_printf(&done.trusted, "%s%s", done.trusted.length ? ", " : "", row->trusted);
    }
    nt_commit_edits(&pair);
    if (any)
        nt_survey_pair(&pair, true);
    bool had_paths = pair.lowered.count || pair.growth[NT_INTR_load_uniform] < 0;
    bool is_of_use = any && (!restores_paths || (had_paths && !nt_has_new_offsets(&pair)));
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        if (is_of_use)
            done.shaders[side] = pair.sides[side].shader;
        else
            nt_shader_free(pair.sides[side].shader);
    }
    done.doubt = pair.doubt;
    nt_arena_free(&pair.arena);
    return done;
}
