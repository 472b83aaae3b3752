/* Numbers and decodes the two shaders, and chooses how they are launched and modelled. */
#include "check/checker.h"
#include "ir/query.h"

/* ---- Values that nobody uses */

/* By name, the unused values of the entry point that every invocation computes. */
static nt_map unused_values(nt_checker *c, const nt_shader *shader, bool with_numbers) {
    nt_map by_name = {0};
    const nt_function *entry = nt_entrypoint(shader);
    for (const nt_cf *cf = entry ? entry->body.first : NULL; cf; cf = cf->next) {
        for (nt_instr *instr = cf->kind == NT_CF_BLOCK ? nt_as_block(cf)->first : NULL; instr;
             instr = instr->next) {
            if (nt_has_def(instr) && !instr->uses && !nt_is_deref(instr) && !nt_is_phi(instr) &&
                instr->op != NT_INTR_decl_reg &&
                (nt_is_alu(instr) || nt_is_const(instr) || nt_can_eliminate(instr)) &&
                (with_numbers || nt_notes_of(entry, instr)->symbol))
                *nt_map_slot(&c->env.arena, &by_name, nt_hash_text(nt_name(instr).text)) = instr;
        }
    }
    return by_name;
}

/* A test of a pass often stores nothing. What both sides define under one name then stands for its
 * result. A number is a name only where there is nothing else to compare, because printing a shader
 * renumbers it. Returns whether there is any such value. */
static bool keep_unused_values(nt_checker *c, nt_shader *const shaders[2], bool with_numbers) {
    if (!nt_is_hand_written(shaders[NT_BEFORE]) || !nt_is_hand_written(shaders[NT_AFTER]))
        return false;
    nt_map before = unused_values(c, shaders[NT_BEFORE], with_numbers);
    nt_map after = before.count ? unused_values(c, shaders[NT_AFTER], with_numbers) : before;
    uint32_t kept = c->env.kept.count;
    for (const nt_cf *cf = after.count ? nt_entrypoint(shaders[NT_AFTER])->body.first : NULL; cf;
         cf = cf->next) {
        for (nt_instr *instr = cf->kind == NT_CF_BLOCK ? nt_as_block(cf)->first : NULL; instr;
             instr = instr->next) {
            nt_name_text name = nt_name(instr);
            const nt_instr *old = nt_map_get(&before, nt_hash_text(name.text));
            if (!old || nt_map_get(&after, nt_hash_text(name.text)) != instr ||
                old->bit_size != instr->bit_size || old->num_components != instr->num_components)
                continue;
            char *text = nt_arena_text(&c->env.arena, nt_span_of(name.text + 1));
            *nt_map_slot(&c->env.arena, &c->env.kept, (uintptr_t)old) = text;
            *nt_map_slot(&c->env.arena, &c->env.kept, (uintptr_t)instr) = text;
        }
    }
    return c->env.kept.count > kept;
}

static void match_graphs(nt_checker *c, nt_shader *const shaders[2]) {
    nt_graph_options options = {.loads_may_fault = !c->options.from_driver,
                                .preamble_may_overlap = c->options.from_driver,
                                .keeps_ids = shaders[NT_BEFORE]->pool == shaders[NT_AFTER]->pool,
                                .kept = &c->env.kept};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        nt_graph_build(&c->graphs[side], shaders[side], &options, &c->env.arena);
    c->is_settled = nt_graphs_match(c->graphs, &c->env.arena);
}

void nt_number_shaders(nt_checker *c, nt_shader *const shaders[2]) {
    keep_unused_values(c, shaders, false);
    match_graphs(c, shaders);
    if (!nt_has_effects(&c->graphs[NT_BEFORE]) && keep_unused_values(c, shaders, true))
        match_graphs(c, shaders);
    c->is_settled = c->is_settled && nt_entrypoint(shaders[NT_BEFORE]) &&
                    nt_entrypoint(shaders[NT_AFTER]) && !nt_changed_header_line(c, false);
}

/* ---- The model */

static void count_texture(nt_census *census, const nt_instr *tex) {
    census->gradients += tex->op == NT_TEX_txd;
    census->implicit_levels += tex->op == NT_TEX_tex || tex->op == NT_TEX_txb;
    census->explicit_levels += tex->op == NT_TEX_txl;
    census->level_queries += tex->op == NT_TEX_lod || tex->op == NT_TEX_lod_bias;
    census->level_clamps += nt_tex_operand(tex, NT_TEX_SRC_min_lod) != NULL;
}

static void count_intrinsic(nt_census *census, const nt_instr *instr) {
    const char *name = nt_info(instr)->name;
    bool has_deref = instr->num_srcs && nt_is_deref(nt_src(instr, 0));
    uint32_t modes = has_deref ? nt_as_deref(nt_src(instr, 0))->modes : 0;
    bool by_pointer = modes & (NT_MODE_ssbo | NT_MODE_global) || strstr(name, "global_");
    census->interpolated_loads += instr->op == NT_INTR_load_interpolated_input;
    census->interpolated_derefs += strstr(name, "interp_deref") != NULL;
    census->input_derefs += modes == NT_MODE_shader_in;
    census->system_derefs += modes == NT_MODE_system;
    census->base_workgroups += instr->op == NT_INTR_load_base_workgroup_id;
    census->base_invocations += instr->op == NT_INTR_load_base_global_invocation_id;
    census->buffer_stores += !nt_can_eliminate(instr) && instr->num_srcs &&
                             !nt_stores_output(instr) && !nt_is_kill(instr);
    census->unaliased += by_pointer || nt_index_value(instr, NT_IDX_access) & NT_ACCESS_restrict;
    census->subgroup_operations += nt_info(instr)->flags & NT_SUBGROUP || strstr(name, "subgroup");
}

static nt_census census_of(const nt_graph *graph) {
    nt_census census = {0};
    const nt_instr *last = NULL;
    nt_foreach_item(node, &graph->nodes) {
        if (!node->live || !node->instr || node->kind == NT_NODE_ACCESS || node->instr == last ||
            node->is_private)
            continue;
        last = node->instr;
        if (last->kind == NT_KIND_TEX)
            count_texture(&census, last);
        else if (last->kind == NT_KIND_INTRINSIC)
            count_intrinsic(&census, last);
    }
    return census;
}

/* How a level follows from gradients is the hardware's business, and so is not modelled. */
static bool recomputes_levels(const nt_census *before, const nt_census *after) {
    return (after->gradients > before->gradients &&
            after->implicit_levels < before->implicit_levels) ||
           (after->gradients < before->gradients &&
            after->implicit_levels > before->implicit_levels) ||
           after->level_queries > before->level_queries ||
           (after->explicit_levels > before->explicit_levels &&
            (after->gradients < before->gradients || after->level_clamps < before->level_clamps));
}

static bool varies_by_itself(const nt_graph_node *node) {
    const nt_instr *instr = node->instr;
    if (node->kind != NT_NODE_PLAIN || !instr || instr->kind != NT_KIND_INTRINSIC)
        return node->kind == NT_NODE_EFFECT;
    unsigned uniformity = nt_info(instr)->uniformity;
    return nt_is_invocations_own(instr) || uniformity == NT_UNIFORM_NEVER ||
           (uniformity == NT_UNIFORM_SPECIAL && !nt_can_reorder(instr));
}

/* Whether each sample that is gone had implicit gradients of 0, because nothing in it varies. */
static bool had_no_gradients(nt_checker *c) {
    const nt_graph *graph = &c->graphs[NT_BEFORE];
    bool *varies = nt_new_array(&c->env.arena, bool, graph->nodes.count);
    for (uint32_t id = 0; id < graph->nodes.count; id++) {
        const nt_graph_node *node = nt_node_at(graph, id);
        bool is_texture = node->instr && node->instr->kind == NT_KIND_TEX;
        /* The last two operands of such a sample say which lanes take it. */
        uint32_t count = node->count - (is_texture && node->kind == NT_NODE_LANES ? 2 : 0);
        varies[id] = varies_by_itself(node) || node->kind == NT_NODE_CARRIED;
        for (uint32_t i = 0; i < count; i++)
            varies[id] |= varies[nt_node_operand(graph, node, i)];
        if (is_texture && node->changed && node->count > 1 &&
            (varies[id] || node->instr->op == NT_TEX_txd))
            return false;
    }
    return true;
}

static bool changes_rounding(const nt_graph *graph) {
    nt_foreach_item(node, &graph->nodes) {
        nt_op op = node->changed && node->kind == NT_NODE_ALU ? nt_eval_family(node->instr->op) : 0;
        if (op == NT_ALU_fround_even || op == NT_ALU_ffloor || op == NT_ALU_ftrunc ||
            op == NT_ALU_f2i32 || op == NT_ALU_f2u32)
            return true;
    }
    return false;
}

/* Each part of the model is used only if both shaders are in a form that shows it. */
static void choose_model(nt_checker *c) {
    const nt_census *before = &c->census[NT_BEFORE], *after = &c->census[NT_AFTER];
    const nt_program *programs = c->programs;
    nt_environment *env = &c->env;
    if ((env->ignores_lod = recomputes_levels(before, after)) && !had_no_gradients(c))
        c->on_trust = "the new level of detail is right, which is not modelled";
    env->rounds_layers =
        changes_rounding(&c->graphs[NT_BEFORE]) || changes_rounding(&c->graphs[NT_AFTER]);
    bool has_variables = before->system_derefs || after->system_derefs;
    /* Whether a global id includes the base depends on whether the step that adds it has run. */
    env->zero_base_workgroup = has_variables || !after->base_workgroups ||
                               after->base_workgroups > before->base_workgroups;
    env->zero_base_invocation =
        has_variables || !before->base_invocations || !after->base_invocations;
    if ((before->base_workgroups && !after->base_workgroups) ||
        (before->base_invocations && !after->base_invocations))
        c->on_trust = "the dispatch starts at workgroup 0, which no dump shows";
    env->interpolates =
        before->interpolated_loads + before->interpolated_derefs + after->interpolated_loads +
            after->interpolated_derefs &&
        !before->input_derefs == !after->input_derefs &&
        (!before->interpolated_loads == !after->interpolated_loads || !c->options.from_driver);
    env->shared_is_outside =
        programs[NT_BEFORE].uses_explicit_shared &&
        (programs[NT_AFTER].uses_explicit_shared || !programs[NT_AFTER].shared_bytes) &&
        nt_shares_with_other_stages(programs[NT_BEFORE].shader);
    c->may_alias = before->buffer_stores && !before->unaliased && !after->unaliased;
    bool quads = c->machines[NT_BEFORE].whole_quads || c->machines[NT_AFTER].whole_quads;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        if (nt_is_pow2(c->sizes) && programs[NT_AFTER].shader->info.max_subgroup_size) {
            c->graphs[side].subgroup_size = c->sizes;
            if (nt_gives_workgroup_size(programs[NT_AFTER].shader))
                c->graphs[side].num_subgroups = (c->whole.count + c->sizes - 1) / c->sizes;
        }
        c->machines[side].whole_quads = quads;
        c->machines[side].whole_subgroups =
            programs[NT_BEFORE].crosses_lanes || programs[NT_AFTER].crosses_lanes;
    }
    c->machines[NT_AFTER].reference = &c->machines[NT_BEFORE];
}

/* ---- The launch */

static const char *choose_launch(nt_checker *c, const nt_shader *before, const nt_shader *after) {
    unsigned stages[] = {before->info.stage, after->info.stage};
    if (stages[0] != stages[1] && stages[0] != NT_STAGE_UNKNOWN && stages[1] != NT_STAGE_UNKNOWN)
        return "the two are of different stages";
    /* A side that gives no size takes the other's. */
    bool is_sized = nt_gives_workgroup_size(before) || before->info.tess.tcs_vertices_out;
    bool stays_sized = nt_gives_workgroup_size(after) || after->info.tess.tcs_vertices_out;
    nt_launch other = nt_default_launch(after);
    c->whole = is_sized || !stays_sized ? nt_default_launch(before) : other;
    if (is_sized && stays_sized && memcmp(other.size, c->whole.size, sizeof other.size) != 0)
        return "the interface changed: the workgroup has another size";
    c->may_run_alone = !nt_gives_workgroup_size(before) && !nt_gives_workgroup_size(after);

    bool says = after->info.api_subgroup_size || after->info.max_subgroup_size;
    c->sizes = nt_subgroup_sizes(says ? after : before);
    if (c->sizes & nt_subgroup_sizes(before) &&
        (before->info.api_subgroup_size || before->info.max_subgroup_size))
        c->sizes &= nt_subgroup_sizes(before);
    if (!(c->sizes & c->whole.subgroup_size))
        c->whole.subgroup_size = c->sizes & -c->sizes;
    if (!c->census[NT_BEFORE].subgroup_operations && !c->census[NT_AFTER].subgroup_operations)
        c->sizes = c->whole.subgroup_size;
    if (c->subgroup_sizes[NT_BEFORE])
        c->sizes = c->whole.subgroup_size = c->subgroup_sizes[NT_BEFORE];
    /* A batch of vertices or fragments is at least one subgroup. */
    if (!is_sized && !stays_sized && stages[0] != NT_STAGE_TESS_CTRL &&
        c->census[NT_BEFORE].subgroup_operations + c->census[NT_AFTER].subgroup_operations)
        c->whole.count = c->whole.size[0] =
            NT_MAX(c->whole.count, 1U << (31 - __builtin_clz(c->sizes)));
    return NULL;
}

nt_check_cause nt_prepare_machines(nt_checker *c, nt_shader *const *shaders, unsigned count,
                                   unsigned watches, const char **reason) {
    c->budget = NT_FIRST_BUDGET;
    c->layouts.arena = &c->env.arena;
    for (unsigned side = 0; side < count; side++) {
        c->census[side] = census_of(&c->graphs[side]);
        nt_layouts_learn(&c->layouts, shaders[side]);
    }
    if ((*reason = choose_launch(c, shaders[NT_BEFORE], shaders[count > 1])))
        return NT_CAUSE_INTERFACE;
    for (unsigned side = 0; side < count; side++) {
        nt_program *program = &c->programs[side];
        bool decoded = nt_decode_shader(program, shaders[side], &c->env, &c->layouts, watches);
        *reason = decoded ? NT_TOO_LARGE : program->refusal;
        if (!decoded ||
            !nt_machine_init(&c->machines[side], program, &c->env, side, c->whole.count))
            return NT_CAUSE_UNSUPPORTED;
        nt_env_learn_constants(&c->env, shaders[side], count > 1 ? shaders[!side] : NULL);
    }
    if (count > 1)
        choose_model(c);
    c->may_run_alone |= !c->programs[NT_BEFORE].has_barrier && !c->programs[NT_AFTER].has_barrier &&
                        !c->machines[NT_BEFORE].whole_subgroups;
    return NT_CAUSE_NONE;
}
