/* Turns instructions into nodes. */
#include "check/graph/builder.h"
#include "exec/decode/program.h"

/* Keep apart the keys of slots, and the nodes that come from one instruction. */
enum { KEY_VARIABLE = 1, KEY_REGISTER, KEY_PREAMBLE, PART = 0x100, IN_PREAMBLE };
enum { LOCAL_MODES = NT_MODE_function_temp | NT_MODE_shader_temp };

typedef NT_VEC(uint32_t) operands;

/* ---- Local variables and registers */

static bool is_fixed_link(const nt_instr *deref) {
    if (deref->op != NT_OP_deref_array)
        return deref->op == NT_OP_deref_struct;
    const nt_type *array = nt_as_deref(nt_src(deref, 0))->type;
    return array->cls != NT_CLASS_VECTOR && nt_is_const(nt_src(deref, 1)) &&
           nt_const_values(nt_src(deref, 1))[0] < array->length;
}

static nt_var_reach reach_through(const nt_instr *deref, unsigned depth) {
    nt_var_reach reach = depth > NT_MAX_NESTING ? NT_VAR_ESCAPES : NT_VAR_DIRECT;
    for (const nt_use *use = deref->uses; use && reach != NT_VAR_ESCAPES; use = use->next) {
        const nt_instr *user = use->user;
        bool is_address = use == user->srcs;
        nt_var_reach own = NT_VAR_ESCAPES;
        if (user->op == NT_INTR_copy_deref) {
            own = NT_VAR_INDEXED;
        } else if (is_address &&
                   (user->op == NT_INTR_load_deref || user->op == NT_INTR_store_deref)) {
            own = NT_VAR_DIRECT;
        } else if (is_address && nt_is_deref(user) && user->op != NT_OP_deref_cast &&
                   user->op != NT_OP_deref_ptr_as_array) {
            own = reach_through(user, depth + 1);
            own = own == NT_VAR_DIRECT && !is_fixed_link(user) ? NT_VAR_INDEXED : own;
        }
        reach = NT_MAX(reach, own);
    }
    return reach;
}

static void classify(nt_graph_builder *b, const nt_instr *deref) {
    const nt_var *var = nt_as_deref(deref)->var;
    nt_var_reach reach = var->mode & LOCAL_MODES ? reach_through(deref, 0) : NT_VAR_ESCAPES;
    if (reach == NT_VAR_DIRECT && var->init)
        reach = NT_VAR_INDEXED;
    b->reaches[var->id] = NT_MAX(b->reaches[var->id], reach);
}

void nt_classify_variables(nt_graph_builder *b) {
    const nt_shader *shader = b->graph->shader;
    b->reaches = nt_new_array(&b->scratch, uint8_t, shader->num_var_ids);
    b->ordinals = nt_new_array(&b->scratch, uint32_t, shader->num_var_ids);
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (instr->op == NT_OP_deref_var)
                    classify(b, instr);
            }
        }
    }
}

static nt_var_reach reach_of(const nt_graph_builder *b, const nt_instr *pointer) {
    const nt_var *var = nt_is_deref(pointer) ? nt_deref_var(pointer) : NULL;
    return var ? b->reaches[var->id] : NT_VAR_ESCAPES;
}

static uint64_t variable_key(const nt_graph_builder *b, const nt_var *var) {
    return nt_hash_combine(nt_hash_combine(KEY_VARIABLE, var->id), var->fn ? b->frame->serial : 0);
}

static uint64_t path_key(const nt_graph_builder *b, const nt_instr *deref) {
    uint64_t key = 0;
    for (; deref->op != NT_OP_deref_var; deref = nt_src(deref, 0))
        key = nt_hash_combine(key, deref->op == NT_OP_deref_struct
                                       ? nt_hash_text(nt_as_deref(deref)->member)
                                       : nt_const_values(nt_src(deref, 1))[0]);
    return nt_hash_combine(key, variable_key(b, nt_as_deref(deref)->var));
}

static bool is_direct_register(const nt_instr *decl) {
    nt_foreach_use(use, decl) {
        const nt_instr *user = use->user;
        if ((user->op != NT_INTR_load_reg && user->op != NT_INTR_store_reg) ||
            nt_index_value(user, NT_IDX_legacy_fabs) || nt_index_value(user, NT_IDX_legacy_fneg) ||
            nt_index_value(user, NT_IDX_legacy_fsat))
            return false;
    }
    return true;
}

/* The declaration of the register that it loads or stores, or NULL. */
static const nt_instr *register_of(const nt_instr *instr) {
    bool loads = instr->op == NT_INTR_load_reg || instr->op == NT_INTR_load_reg_indirect;
    bool stores = instr->op == NT_INTR_store_reg || instr->op == NT_INTR_store_reg_indirect;
    return loads || stores ? nt_src(instr, stores) : NULL;
}

static uint64_t register_key(const nt_graph_builder *b, const nt_instr *decl) {
    return nt_hash_combine(nt_hash_combine(KEY_REGISTER, decl->id), b->frame->serial);
}

/* The key of the slots that hold what it loads or stores, component by component; else 0. */
static uint64_t direct_key(const nt_graph_builder *b, const nt_instr *instr) {
    const nt_instr *decl = register_of(instr);
    if (decl && b->frame->values[decl->id].is_direct)
        return nt_hash_combine(register_key(b, decl), nt_index_value(instr, NT_IDX_base));
    if (instr->op == NT_INTR_load_deref || instr->op == NT_INTR_store_deref)
        return reach_of(b, nt_src(instr, 0)) == NT_VAR_DIRECT ? path_key(b, nt_src(instr, 0)) : 0;
    if ((instr->op != NT_INTR_load_preamble && instr->op != NT_INTR_store_preamble) ||
        b->options->preamble_may_overlap)
        return 0;
    const nt_index *cls = nt_find_index(instr, NT_IDX_preamble_class);
    uint64_t key = nt_hash_combine(KEY_PREAMBLE, nt_index_value(instr, NT_IDX_base));
    key = nt_hash_combine(key, (nt_has_def(instr) ? instr : nt_src(instr, 0))->bit_size);
    return nt_hash_combine(key, cls ? cls->value : 0);
}

static unsigned write_mask_of(const nt_instr *store) {
    const nt_index *mask = nt_find_index(store, NT_IDX_write_mask);
    return mask && !(nt_info(store)->flags & NT_VENDOR) ? (unsigned)mask->value : UINT16_MAX;
}

static void access_slots(nt_graph_builder *b, const nt_instr *instr, uint64_t key) {
    if (nt_has_def(instr)) {
        uint32_t *nodes = nt_define_nodes(b, instr);
        for (unsigned c = 0; c < instr->num_components; c++)
            nodes[c] = nt_slot_read(b, nt_slot_for(b, key + c, register_of(instr)));
        return;
    }
    const nt_instr *value = nt_src(instr, (unsigned)nt_stored_operand(instr));
    for (unsigned c = 0; c < value->num_components; c++) {
        if (write_mask_of(instr) >> c & 1)
            nt_slot_write(b, nt_slot_for(b, key + c, register_of(instr)),
                          nt_nodes_of(b, b->frame, value)[c]);
    }
}

/* The slot of the memory that it reaches through operand `i`. */
static uint32_t memory_of(nt_graph_builder *b, const nt_instr *instr, unsigned i) {
    if (register_of(instr))
        return nt_slot_for(b, register_key(b, register_of(instr)), true);
    if (i >= instr->num_srcs || reach_of(b, nt_src(instr, i)) == NT_VAR_ESCAPES)
        return NT_SLOT_MEMORY;
    return nt_slot_for(b, variable_key(b, nt_deref_var(nt_src(instr, i))), false);
}

/* ---- Arithmetic */

static uint32_t channel(nt_graph_builder *b, const nt_instr *alu, unsigned i, unsigned c) {
    return nt_nodes_of(b, b->frame, nt_src(alu, i))[nt_swizzle_at(alu->srcs[i].swizzle, c)];
}

static uint32_t build_channel(nt_graph_builder *b, const nt_instr *alu, uint64_t what, unsigned c) {
    const nt_op_info *info = nt_info(alu);
    if (nt_is_vec_or_mov(alu))
        return alu->op == NT_ALU_mov ? channel(b, alu, 0, c) : channel(b, alu, c, 0);
    uint32_t srcs[NT_MAX_SRCS * NT_MAX_COMPONENTS], count = 0;
    for (unsigned i = 0; i < alu->num_srcs; i++) {
        for (int k = 0; k < NT_MAX(info->src_components[i], 1); k++)
            srcs[count++] = channel(b, alu, i, info->src_components[i] ? (unsigned)k : c);
    }
    if (alu->op == NT_ALU_bcsel || alu->op == NT_ALU_b32csel)
        return nt_add_select(b, alu, srcs, (const nt_instr *[]){alu, alu});
    nt_graph_node node = {.kind = NT_NODE_ALU, .what = what, .instr = alu, .size = alu->bit_size};
    if (info->dest_components)
        node.what += node.component = (uint8_t)c;
    if (info->flags & NT_DERIVATIVE) {
        node.kind = NT_NODE_LANES;
        srcs[count++] = b->path;
        srcs[count++] = nt_slot_read(b, NT_SLOT_LANES);
    }
    return nt_add_node(b, node, srcs, count);
}

/* ---- The rest */

void nt_build_effect(nt_graph_builder *b, const nt_instr *instr, uint64_t what,
                     const uint32_t *srcs, uint32_t count) {
    operands all = {0};
    nt_push(&b->scratch, &all, nt_slot_read(b, NT_SLOT_MEMORY));
    for (uint32_t i = 0; i < count; i++)
        nt_push(&b->scratch, &all, srcs[i]);
    nt_graph_node effect = {.kind = NT_NODE_EFFECT, .what = what, .instr = instr};
    nt_slot_write(b, NT_SLOT_MEMORY, nt_add_node(b, effect, all.items, all.count));
}

/* Those of a texture instruction take their turns by kind. */
static unsigned operand_in_turn(const nt_instr *instr, unsigned turn) {
    for (unsigned i = 0; instr->kind == NT_KIND_TEX && i < instr->num_srcs; i++) {
        unsigned earlier = 0, own = instr->srcs[i].tex_src;
        for (unsigned k = 0; k < instr->num_srcs; k++)
            earlier += instr->srcs[k].tex_src < own + (k < i);
        if (earlier == turn)
            return i;
    }
    return turn;
}

static void add_operands(nt_graph_builder *b, const nt_instr *instr, operands *all) {
    int stored = nt_stored_operand(instr);
    for (unsigned turn = 0; turn < instr->num_srcs; turn++) {
        unsigned i = operand_in_turn(instr, turn);
        const uint32_t *nodes = nt_nodes_of(b, b->frame, nt_src(instr, i));
        for (unsigned c = 0; c < nt_src(instr, i)->num_components; c++) {
            uint32_t node = nodes[c];
            if ((int)i == stored && !(write_mask_of(instr) >> c & 1))
                continue;
            if ((int)i == stored)
                node = nt_add_node(b,
                                   (nt_graph_node){.kind = NT_NODE_STORED,
                                                   .instr = instr,
                                                   .component = (uint8_t)c},
                                   &node, 1);
            nt_push(&b->scratch, all, node);
        }
    }
}

static bool crosses_lanes(const nt_instr *instr) {
    if (instr->kind == NT_KIND_TEX)
        return nt_tex_has_implicit_derivative(instr);
    return nt_info(instr)->flags & (NT_SUBGROUP | NT_QUADGROUP | NT_DERIVATIVE);
}

static bool may_fault(const nt_instr *load) {
    enum { BUFFERS = NT_MODE_ubo | NT_MODE_ssbo | NT_MODE_global };
    if (!load->num_srcs || nt_index_value(load, NT_IDX_access) & NT_ACCESS_speculatable)
        return false;
    if (nt_is_deref(nt_src(load, 0)))
        return nt_as_deref(nt_src(load, 0))->modes & BUFFERS;
    const char *name = nt_info(load)->name;
    return strstr(name, "ubo") || strstr(name, "ssbo") || strstr(name, "global");
}

/* Mesa renames locals from one dump to the next. One with a memory of its own needs no name, and
 * any other is known by its turn. */
static uint64_t identity_of(nt_graph_builder *b, const nt_instr *instr) {
    const nt_var *var = instr->op == NT_OP_deref_var ? nt_as_deref(instr)->var : NULL;
    if (!var || !(var->mode & LOCAL_MODES)) {
        bool misplaced = b->in_preamble && (nt_is_invocations_own(instr) || crosses_lanes(instr));
        return nt_instr_identity(b->graph->shader, instr) + (misplaced ? IN_PREAMBLE : 0);
    }
    if (b->reaches[var->id] == NT_VAR_ESCAPES && !b->ordinals[var->id])
        b->ordinals[var->id] = b->options->keeps_ids ? var->id + 1 : ++b->num_ordinals;
    return nt_hash_combine(nt_hash_text(var->type->name) + b->ordinals[var->id],
                           nt_hash_text(var->init));
}

static void note_hazard(nt_graph_builder *b, const nt_instr *instr, bool is_private) {
    bool is_risky = nt_has_def(instr) ? !is_private && may_fault(instr) : is_private;
    if (!b->options->loads_may_fault || !is_risky)
        return;
    operands all = {0};
    nt_push(&b->scratch, &all, b->path);
    /* A lane that has been terminated does not get here, whatever the path. */
    nt_push(&b->scratch, &all, nt_slot_read(b, NT_SLOT_LANES));
    for (unsigned i = 0; i < instr->num_srcs; i++) {
        for (unsigned c = 0;
             (int)i != nt_stored_operand(instr) && c < nt_src(instr, i)->num_components; c++)
            nt_push(&b->scratch, &all, nt_nodes_of(b, b->frame, nt_src(instr, i))[c]);
    }
    nt_graph_node access = {.kind = NT_NODE_ACCESS, .what = instr->op, .instr = instr};
    uint32_t id = nt_add_node(b, access, all.items, all.count);
    nt_push(b->arena, &b->graph->hazards, id);
}

/* Beside its operands, an operation may depend on memory, and on which lanes run it. */
static uint32_t build_operation(nt_graph_builder *b, const nt_instr *instr) {
    bool is_intrinsic = instr->kind == NT_KIND_INTRINSIC;
    bool is_effect = instr->kind == NT_KIND_CALL || (is_intrinsic && !nt_can_eliminate(instr));
    bool crosses = crosses_lanes(instr);
    bool is_ordered = is_effect || (is_intrinsic && !nt_can_reorder(instr) && !crosses);
    uint32_t memory = memory_of(b, instr, 0);
    nt_graph_node node = {.kind = is_effect ? NT_NODE_EFFECT
                                  : crosses ? NT_NODE_LANES
                                            : NT_NODE_PLAIN,
                          .what = identity_of(b, instr),
                          .instr = instr,
                          .is_private = memory != NT_SLOT_MEMORY};
    operands all = {0};
    if (is_ordered || (is_intrinsic && node.is_private))
        nt_push(&b->scratch, &all, nt_slot_read(b, memory));
    add_operands(b, instr, &all);
    if (instr->op == NT_INTR_copy_deref)
        nt_push(&b->scratch, &all, nt_slot_read(b, memory_of(b, instr, 1)));
    if (crosses)
        nt_push(&b->scratch, &all, nt_slot_read(b, NT_SLOT_LANES));
    /* An effect is tied to its path by the selects that its memory goes through. */
    if (!is_effect && !node.is_private && (crosses || is_ordered))
        nt_push(&b->scratch, &all, b->path);
    if (is_intrinsic)
        note_hazard(b, instr, node.is_private);
    uint32_t id = nt_add_node(b, node, all.items, all.count);
    if (is_effect)
        nt_slot_write(b, memory, id);
    if (nt_is_kill(instr)) {
        all.items[0] = nt_slot_read(b, NT_SLOT_LANES);
        node.is_private = true;
        nt_slot_write(b, NT_SLOT_LANES, nt_add_node(b, node, all.items, all.count));
    }
    return id;
}

static void build_intrinsic_or_other(nt_graph_builder *b, const nt_instr *instr) {
    const nt_instr *call = b->frame->call;
    if (instr->op == NT_INTR_load_param && call &&
        (uint32_t)nt_index_value(instr, NT_IDX_param_idx) < call->num_srcs) {
        const nt_instr *argument = nt_src(call, (unsigned)nt_index_value(instr, NT_IDX_param_idx));
        memcpy(nt_define_nodes(b, instr), nt_nodes_of(b, b->frame->caller, argument),
               NT_MIN(instr->num_components, argument->num_components) * sizeof(uint32_t));
        return;
    }
    if (instr->op == NT_INTR_decl_reg) {
        nt_graph_node decl = {.kind = NT_NODE_PLAIN, .what = identity_of(b, instr)};
        nt_define_nodes(b, instr)[0] = nt_add_node(b, decl, NULL, 0);
        b->frame->values[instr->id].is_direct = is_direct_register(instr);
        return;
    }
    uint64_t key = instr->kind == NT_KIND_INTRINSIC ? direct_key(b, instr) : 0;
    if (key) {
        access_slots(b, instr, key);
        return;
    }
    uint32_t whole = build_operation(b, instr), *nodes = nt_define_nodes(b, instr);
    bool is_whole =
        instr->num_components == 1 && nt_node_at(b->graph, whole)->kind != NT_NODE_EFFECT;
    nt_node_at(b->graph, whole)->size = is_whole ? instr->bit_size : 0;
    for (unsigned c = 0; c < instr->num_components; c++) {
        nt_graph_node part = {.kind = NT_NODE_PLAIN,
                              .what = PART + c,
                              .component = (uint8_t)c,
                              .instr = instr,
                              .size = instr->bit_size};
        nodes[c] = is_whole ? whole : nt_add_node(b, part, &whole, 1);
    }
}

void nt_build_instr(nt_graph_builder *b, const nt_instr *instr) {
    if (nt_is_alu(instr)) {
        uint64_t what = nt_instr_identity(b->graph->shader, instr);
        uint32_t *nodes = nt_define_nodes(b, instr);
        for (unsigned c = 0; c < instr->num_components; c++)
            nodes[c] = build_channel(b, instr, what, c);
    } else if (nt_is_const(instr)) {
        uint32_t *nodes = nt_define_nodes(b, instr);
        nt_graph_node constant = {.kind = NT_NODE_CONSTANT, .what = instr->bit_size};
        for (unsigned c = 0; c < instr->num_components; c++) {
            constant.bits = nt_const_values(instr)[c];
            nodes[c] = nt_add_node(b, constant, NULL, 0);
        }
    } else if (!nt_is_undef(instr) && instr->op != NT_INTR_nop) {
        build_intrinsic_or_other(b, instr);
    }
    const char *name = nt_map_get(b->options->kept, (uintptr_t)instr);
    if (name)
        nt_build_effect(b, instr, nt_hash_text(name), nt_nodes_of(b, b->frame, instr),
                        instr->num_components);
}
