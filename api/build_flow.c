/* New ifs, loops, jumps, phis, functions and calls, and their removal. */
#include "api/request.h"
#include "ir/reshape.h"

static bool need_structure(const nt_request *r, const nt_function *fn) {
    return !fn->unstructured || nt_deny(r, "'%s' has gotos in place of ifs and loops", fn->name);
}

static bool need_room(const nt_request *r) {
    return nt_need_place(r) && need_structure(r, r->at->block->fn) &&
           (nt_nesting_around(&r->at->block->cf) < NT_MAX_NESTING ||
            nt_deny(r, "ifs and loops may nest %d deep at most", NT_MAX_NESTING));
}

nt_if *nt_emit_if(nt_instr *before, nt_instr *condition) {
    nt_request r = NT_REQUEST(before);
    bool sound = need_room(&r) && nt_need_value(&r, condition, "the condition");
    return sound ? nt_insert_if(before, condition) : NULL;
}

nt_loop *nt_emit_loop(nt_instr *before) {
    nt_request r = NT_REQUEST(before);
    return need_room(&r) ? nt_insert_loop(before) : NULL;
}

static bool remove_construct(const char *call, nt_cf *cf) {
    const nt_block *inside = nt_first_block(nt_first_list(cf));
    nt_request r = {.call = call, .shader = inside->fn->shader};
    if (!inside->last->block)
        return nt_deny(&r, "it has been removed already");
    r.at = nt_block_after(cf)->first;
    if (nt_is_phi(r.at))
        return nt_deny(&r, "the phi %s still follows it", nt_name(r.at).text);
    nt_delete_cf(cf);
    return true;
}

bool nt_if_remove(nt_if *nif) {
    return nif && remove_construct(__func__, &nif->cf);
}

bool nt_loop_remove(nt_loop *loop) {
    return loop && remove_construct(__func__, &loop->cf);
}

bool nt_block_set_jump(nt_block *block, const char *jump) {
    static const nt_op jumps[] = {NT_JUMP_fall, NT_JUMP_return, NT_JUMP_halt, NT_JUMP_break,
                                  NT_JUMP_continue};
    nt_request r = NT_REQUEST(block->last);
    if (!need_structure(&r, block->fn))
        return false;
    for (size_t i = 0; i < NT_COUNT(jumps); i++) {
        if (strcmp(nt_op_infos[jumps[i]].name, jump) != 0)
            continue;
        if ((jumps[i] == NT_JUMP_break || jumps[i] == NT_JUMP_continue) &&
            !nt_enclosing_loop(&block->cf))
            return nt_deny(&r, "a '%s' must be inside a loop", jump);
        nt_set_jump(block, jumps[i]);
        return true;
    }
    return nt_deny(&r, "'%s' is not one of break, continue, return, halt and fall", jump);
}

nt_instr *nt_block_add_phi(nt_block *block, unsigned bit_size, unsigned num_components) {
    enum { USUAL_OPERANDS = 2 };
    nt_request r = NT_REQUEST(block->first);
    if (!nt_need_size(&r, bit_size, num_components))
        return NULL;
    return nt_build_phi(block, USUAL_OPERANDS, bit_size, num_components);
}

bool nt_instr_set_phi_operand(nt_instr *phi, nt_block *source, nt_instr *value) {
    nt_request r = NT_REQUEST(phi ? phi : value);
    if (!nt_need_live(&r, phi, "the phi") || !nt_need_value(&r, value, "the value"))
        return false;
    if (!nt_is_phi(phi))
        return nt_deny(&r, "a '%s' is not a phi", nt_info(phi)->name);
    if (source->fn != phi->block->fn)
        return nt_deny(&r, "the block is of another function");
    nt_use *use = nt_phi_operand(phi, source->last);
    if (use)
        nt_set_use(use, value);
    else
        nt_phi_add(source->fn, phi, source->last, value);
    return true;
}

/* ---- Functions */

/* The manager is walking the list while it runs a pass for each function. */
static bool need_whole_shader(const nt_request *r) {
    const nt_refusals *refusals = r->shader->pool->refusals;
    return !refusals || refusals->walked != r->shader ||
           nt_deny(r, "only a pass from nt_context_add_shader_pass may do that");
}

nt_function *nt_shader_add_function(nt_shader *shader, const char *name) {
    nt_request r = NT_REQUEST_IN(shader);
    if (!need_whole_shader(&r) || !nt_need_name(&r, name, "the name") ||
        !(!nt_function_named(shader, name) || nt_deny(&r, "there is already a '%s'", name)))
        return NULL;
    nt_function *fn = nt_function_new(shader, name);
    nt_function_add_body(fn);
    return fn;
}

bool nt_function_add_param(nt_function *fn, unsigned bit_size, unsigned num_components) {
    nt_request r = NT_REQUEST_IN(fn->shader);
    if (!nt_need_size(&r, bit_size, num_components))
        return false;
    if (fn->num_params == NT_MAX_PARAMS)
        return nt_deny(&r, "a function may have at most %d parameters", NT_MAX_PARAMS);
    nt_param *params = nt_new_array(&fn->shader->arena, nt_param, fn->num_params + 1);
    for (uint32_t i = 0; i < fn->num_params; i++)
        params[i] = fn->params[i];
    params[fn->num_params++] =
        (nt_param){.bit_size = (uint8_t)bit_size, .num_components = (uint8_t)num_components};
    fn->params = params;
    fn->shader->epoch++;
    return true;
}

nt_instr *nt_emit_call(nt_instr *before, nt_function *callee, nt_instr *const *arguments,
                       unsigned num_arguments) {
    nt_request r = NT_REQUEST(before);
    bool sound = nt_need_place(&r) && nt_need_values(&r, arguments, num_arguments) &&
                 (callee || nt_need_live(&r, NULL, "the callee")) &&
                 (callee->shader == r.shader || nt_deny(&r, "the callee is of another shader")) &&
                 (callee->num_params == num_arguments ||
                  nt_deny(&r, "'%s' takes %u argument%s, not %u", callee->name, callee->num_params,
                          nt_plural(callee->num_params), num_arguments));
    if (!sound)
        return NULL;
    nt_instr *call = nt_instr_new(before->block->fn, NT_OP_call, num_arguments, 0, 0);
    *nt_as_call(call) = (nt_call){.callee = callee};
    for (unsigned i = 0; i < num_arguments; i++)
        nt_set_src(call, i, arguments[i]);
    return nt_build(NT_AT(before), call);
}

static const nt_instr *find_call(const nt_function *caller, const nt_function *callee) {
    nt_foreach_block(block, caller) {
        nt_foreach_instr(instr, block) {
            if (instr->kind == NT_KIND_CALL && nt_as_call(instr)->callee == callee)
                return instr;
        }
    }
    return NULL;
}

bool nt_shader_remove_function(nt_shader *shader, nt_function *fn) {
    nt_request r = NT_REQUEST_IN(shader);
    if (!need_whole_shader(&r))
        return false;
    bool listed = false;
    r.is_probe = true;
    nt_foreach_function(other, shader) {
        listed |= other == fn;
        if (other != fn && (r.at = find_call(other, fn)))
            return nt_deny(&r, "'%s' is still called", fn->name);
    }
    r.is_probe = false;
    if (!listed)
        return nt_deny(&r, "'%s' is not a function of this shader", fn->name);
    nt_function_remove(fn);
    return true;
}
