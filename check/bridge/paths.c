/* Accesses at offsets become accesses through BEFORE's derefs again.
 *
 * This says nothing of the offsets, which machine/bridge.h tests as far as it can. It is for a step
 * that has failed that test, to tell whether the fault is in something else. */
#include "check/bridge/pair.h"

static bool was_lowered(const nt_pair *pair, const nt_handle_pair *accesses) {
    const nt_instr *before = accesses->users[NT_BEFORE], *after = accesses->users[NT_AFTER];
    const nt_access_info *info = nt_access_of(after);
    if (!pair->restores_paths || info->is_bounded)
        return false;
    const nt_instr *own = nt_has_def(before) ? before : nt_src(before, 1);
    const nt_instr *other = nt_accessed_value(after, info);
    return own->bit_size == other->bit_size && own->num_components == other->num_components &&
           NT_MAX(info->value_src, 0) + before->num_srcs - 1 <= after->num_srcs;
}

bool nt_paths_were_lowered(nt_pair *pair) {
    nt_foreach_item(accesses, &pair->lowered) {
        if (was_lowered(pair, accesses))
            return true;
    }
    return false;
}

static void restore_path(nt_pair *pair, nt_instr *before, nt_instr *after) {
    const nt_access_info *info = nt_access_of(after);
    nt_recipe recipe = {0};
    nt_recipe_add_address(pair, &recipe, after);
    if (nt_latest(pair, after) != after || !nt_plan_value(pair, &recipe, nt_src(before, 0)))
        return;
    nt_builder b = nt_builder_before(after);
    nt_instr *copy = nt_import_instr(&b, before);
    nt_set_src(copy, 0, nt_restore_value(&recipe, &b, nt_src(before, 0)));
    for (unsigned i = 1; i < copy->num_srcs; i++)
        nt_set_src(copy, i, nt_src(after, (unsigned)info->value_src + i - 1));
    nt_keep_index(copy, after, NT_IDX_write_mask);
    nt_keep_index(copy, after, NT_IDX_atomic_op);
    nt_replace_later(pair, after, copy);
}

void nt_restore_paths(nt_pair *pair) {
    nt_foreach_item(accesses, &pair->lowered) {
        if (was_lowered(pair, accesses))
            restore_path(pair, accesses->users[NT_BEFORE], accesses->users[NT_AFTER]);
    }
}

bool nt_has_new_offsets(const nt_pair *pair) {
    nt_foreach_live(instr, pair, NT_AFTER) {
        if (nt_reaches_buffer(instr) && nt_access_of(instr) && nt_became_commoner(pair, instr->op))
            return true;
    }
    return false;
}
