#include "api/api.h"

nt_function *nt_shader_get_entry_point(const nt_shader *shader) {
    return nt_entrypoint(shader);
}

nt_function *nt_shader_get_first_function(const nt_shader *shader) {
    return shader->functions;
}

nt_function *nt_function_get_next(const nt_function *fn) {
    return fn->next;
}

nt_shader *nt_function_get_shader(const nt_function *fn) {
    return fn->shader;
}

const char *nt_function_get_name(const nt_function *fn) {
    return fn->name;
}

nt_block *nt_function_get_first_block(const nt_function *fn) {
    return nt_first_block(&fn->body);
}

nt_block *nt_function_get_last_block(const nt_function *fn) {
    return nt_last_block(&fn->body);
}

bool nt_function_is_structured(const nt_function *fn) {
    return !fn->unstructured;
}

nt_function *nt_function_get_preamble(const nt_function *fn) {
    return fn->preamble;
}

unsigned nt_function_get_num_params(const nt_function *fn) {
    return fn->num_params;
}

bool nt_function_get_param_size(const nt_function *fn, unsigned param, unsigned *bit_size,
                                unsigned *num_components) {
    if (param >= fn->num_params || !fn->params[param].bit_size)
        return false;
    *bit_size = fn->params[param].bit_size;
    *num_components = fn->params[param].num_components;
    return true;
}

uint32_t nt_function_get_num_ids(const nt_function *fn) {
    return fn->num_ids;
}

nt_var *nt_shader_get_first_var(const nt_shader *shader) {
    return shader->vars;
}

nt_var *nt_function_get_first_var(const nt_function *fn) {
    return fn->vars;
}

nt_var *nt_var_get_next(const nt_var *var) {
    return var->next;
}

const char *nt_var_get_name(const nt_var *var) {
    return var->name;
}

const char *nt_var_get_type(const nt_var *var) {
    return var->type->name;
}

const char *nt_var_get_mode(const nt_var *var) {
    return nt_spelling(NT_NAMES_mode, var->mode);
}

nt_block *nt_block_get_next(const nt_block *block) {
    return nt_block_next(block);
}

nt_block *nt_block_get_previous(const nt_block *block) {
    return nt_block_prev(block);
}

uint32_t nt_block_get_index(const nt_block *block) {
    nt_cfg(block->fn);
    return block->index;
}

nt_function *nt_block_get_function(const nt_block *block) {
    return block->fn;
}

nt_instr *nt_block_get_first_instr(const nt_block *block) {
    return block->first;
}

nt_instr *nt_block_get_terminator(const nt_block *block) {
    return block->last;
}

nt_block *nt_block_get_successor(const nt_block *block, unsigned index) {
    nt_block *successors[2];
    for (unsigned i = 0, count = nt_block_successors(block, successors); i < count; i++) {
        if (successors[i] != block->fn->end && index-- == 0)
            return successors[i];
    }
    return NULL;
}

nt_block *nt_block_get_predecessor(const nt_block *block, unsigned index) {
    const nt_graph *graph = nt_cfg(block->fn);
    const nt_cfg_node *node = &graph->nodes[block->index];
    return index < node->num_preds ? node->preds[index] : NULL;
}

bool nt_block_dominates(const nt_block *a, const nt_block *b) {
    return a->fn == b->fn && nt_dominates(nt_dominance(a->fn), a, b);
}

nt_if *nt_block_get_next_if(const nt_block *block) {
    const nt_cf *next = block->cf.next;
    return next && next->kind == NT_CF_IF ? nt_as_if(next) : NULL;
}

nt_loop *nt_block_get_next_loop(const nt_block *block) {
    const nt_cf *next = block->cf.next;
    return next && next->kind == NT_CF_LOOP ? nt_as_loop(next) : NULL;
}

nt_if *nt_block_get_if(const nt_block *block) {
    const nt_cf *around = nt_parent(&block->cf);
    while (around && around->kind != NT_CF_IF)
        around = nt_parent(around);
    return around ? nt_as_if(around) : NULL;
}

nt_loop *nt_block_get_loop(const nt_block *block) {
    return nt_enclosing_loop(&block->cf);
}

nt_block *nt_if_get_head(const nt_if *nif) {
    return nt_block_before(&nif->cf);
}

nt_instr *nt_if_get_condition(const nt_if *nif) {
    return nt_if_condition(nif)->def;
}

nt_block *nt_if_get_then(const nt_if *nif) {
    return nt_first_block(&nif->then_list);
}

nt_block *nt_if_get_else(const nt_if *nif) {
    return nt_first_block(&nif->else_list);
}

nt_block *nt_if_get_merge(const nt_if *nif) {
    return nt_block_after(&nif->cf);
}

nt_block *nt_loop_get_preheader(const nt_loop *loop) {
    return nt_block_before(&loop->cf);
}

nt_block *nt_loop_get_header(const nt_loop *loop) {
    return nt_first_block(&loop->body);
}

nt_block *nt_loop_get_exit(const nt_loop *loop) {
    return nt_block_after(&loop->cf);
}

nt_loop *nt_loop_get_parent(const nt_loop *loop) {
    return nt_enclosing_loop(&loop->cf);
}

nt_block *nt_loop_get_continue(const nt_loop *loop) {
    return nt_first_block(&loop->continue_list);
}

nt_instr *nt_instr_get_next(const nt_instr *instr) {
    return instr->block ? instr->next : NULL;
}

nt_instr *nt_instr_get_previous(const nt_instr *instr) {
    return instr->block ? instr->prev : NULL;
}

nt_block *nt_instr_get_block(const nt_instr *instr) {
    return instr->block;
}

nt_instr_type nt_instr_get_type(const nt_instr *instr) {
    static const nt_instr_type types[] = {
        [NT_KIND_ALU] = NT_INSTR_ALU,     [NT_KIND_INTRINSIC] = NT_INSTR_INTRINSIC,
        [NT_KIND_CONST] = NT_INSTR_CONST, [NT_KIND_UNDEF] = NT_INSTR_UNDEF,
        [NT_KIND_PHI] = NT_INSTR_PHI,     [NT_KIND_DEREF] = NT_INSTR_DEREF,
        [NT_KIND_TEX] = NT_INSTR_TEX,     [NT_KIND_CALL] = NT_INSTR_CALL,
        [NT_KIND_JUMP] = NT_INSTR_JUMP,
    };
    return types[instr->kind];
}

const char *nt_instr_get_op(const nt_instr *instr) {
    return nt_info(instr)->name;
}

uint32_t nt_instr_get_id(const nt_instr *instr) {
    return instr->id;
}

uint64_t nt_instr_get_line(const nt_instr *instr) {
    return instr->block ? nt_loc_line(nt_instr_loc(instr)) : 0;
}

unsigned nt_instr_get_bit_size(const nt_instr *instr) {
    return instr->bit_size;
}

unsigned nt_instr_get_num_components(const nt_instr *instr) {
    return instr->num_components;
}

bool nt_instr_is_exact(const nt_instr *instr) {
    return nt_is_alu(instr) && (instr->flags & NT_EXACT) == NT_EXACT;
}

bool nt_instr_can_eliminate(const nt_instr *instr) {
    return nt_can_eliminate(instr);
}

unsigned nt_instr_get_num_operands(const nt_instr *instr) {
    return instr->num_srcs;
}

nt_instr *nt_instr_get_operand(const nt_instr *instr, unsigned operand) {
    return operand < instr->num_srcs ? nt_src(instr, operand) : NULL;
}

unsigned nt_instr_get_swizzle(const nt_instr *instr, unsigned operand, unsigned channel) {
    if (!nt_is_alu(instr) || operand >= instr->num_srcs || channel >= NT_MAX_COMPONENTS)
        return channel;
    return nt_swizzle_at(instr->srcs[operand].swizzle, channel);
}

nt_block *nt_instr_get_phi_source(const nt_instr *phi, unsigned operand) {
    return nt_is_phi(phi) && operand < phi->num_srcs ? phi->srcs[operand].edge->block : NULL;
}

bool nt_instr_get_constant(const nt_instr *instr, unsigned component, uint64_t *bits) {
    if (!nt_is_const(instr) || component >= instr->num_components)
        return false;
    *bits = nt_const_values(instr)[component];
    return true;
}

nt_var *nt_instr_get_var(const nt_instr *deref) {
    return nt_is_deref(deref) && deref->block ? nt_deref_var(deref) : NULL;
}

nt_function *nt_instr_get_callee(const nt_instr *call) {
    return call->kind == NT_KIND_CALL ? nt_as_call(call)->callee : NULL;
}

nt_use *nt_instr_get_first_use(const nt_instr *instr) {
    return instr->uses;
}

nt_use *nt_use_get_next(const nt_use *use) {
    return use->next;
}

nt_instr *nt_use_get_user(const nt_use *use) {
    return use->user;
}

unsigned nt_use_get_operand_index(const nt_use *use) {
    return (unsigned)(use - use->user->srcs);
}
