/* See inline_call.h. The copy gets locals of its own, and its load_params become the arguments. An
 * argument is mostly a deref, which the callee casts back to its type; those casts go, or
 * vars-to-ssa would take the caller's variable to escape. */
#include "passes/opt/inline_call.h"

#include "ir/reshape.h"

enum { MAX_INIT_SCALARS = 1 << 16 };

/* ---- Legality */

static bool fits_argument(const nt_instr *call, const nt_instr *param) {
    uint32_t i = nt_index_value(param, NT_IDX_param_idx);
    return i < call->num_srcs && nt_src(call, i)->bit_size == param->bit_size &&
           nt_src(call, i)->num_components == param->num_components;
}

static const char *why_not_body(const nt_instr *call, const nt_function *callee) {
    nt_foreach_block(block, callee) {
        if (block->last->op == NT_JUMP_return)
            return "its returns are not lowered";
        if (nt_leaves_function(block) && nt_in_continue_construct(&call->block->cf))
            return "a halt may not stand in a continue construct; run lower-continue first";
        nt_foreach_instr(instr, block) {
            if (instr->op == NT_INTR_load_param && !fits_argument(call, instr))
                return "an argument does not fit its parameter";
        }
    }
    return NULL;
}

/* A local is initialised on each run of its function, so a call in a loop needs stores. */
static bool needs_stores(const nt_instr *call, const nt_var *var) {
    return var->init && nt_enclosing_loop(&call->block->cf);
}

const char *nt_why_not_inline(const nt_instr *call) {
    const nt_function *callee = nt_as_call(call)->callee;
    if (call->op != NT_OP_call || nt_as_call(call)->indirect)
        return "it is not a plain call";
    if (!callee->body.first)
        return "the function has no body";
    if (callee->unstructured || call->block->fn->unstructured)
        return "control flow is unstructured";
    if (nt_nesting_around(&call->block->cf) + nt_nesting_in(&callee->body) > NT_MAX_NESTING)
        return "the code would be nested too deeply";
    nt_foreach_var(var, callee) {
        if (needs_stores(call, var) && (nt_type_scalars(var->type) > MAX_INIT_SCALARS ||
                                        nt_var_read_init(var, NULL) != NT_INIT_OK))
            return "a local's initialiser cannot be turned into stores";
    }
    return why_not_body(call, callee);
}

/* ---- Locals */

/* Returns the scalars that are left. */
static const uint64_t *store_scalars(nt_builder *b, nt_instr *deref, const uint64_t *scalars) {
    const nt_type *type = nt_as_deref(deref)->type;
    if (type->cls == NT_CLASS_VECTOR) {
        nt_instr *value = nt_build_const(b, scalars, nt_type_size(type->scalar), type->components);
        nt_build_store_deref(b, deref, value);
        return scalars + type->components;
    }
    for (uint32_t i = 0; i < type->length; i++) {
        nt_instr *index = nt_build_int(b, i, deref->bit_size);
        scalars = store_scalars(b, nt_build_deref_array(b, deref, index), scalars);
    }
    return scalars;
}

static void copy_locals(nt_inliner *inliner, nt_instr *call) {
    nt_builder b = nt_builder_before(call);
    nt_foreach_var(var, nt_as_call(call)->callee) {
        nt_var *copy = inliner->map.vars[var->id] = nt_var_copy(b.fn->shader, b.fn, var);
        if (!needs_stores(call, var))
            continue;
        uint64_t *scalars = nt_raw_array(inliner->scratch, uint64_t, nt_type_scalars(var->type));
        nt_var_read_init(var, scalars);
        copy->init = NULL;
        store_scalars(&b, nt_build_deref_var(&b, copy), scalars);
    }
}

/* ---- Fitting the copy to its place */

static bool is_idle_cast(const nt_instr *cast) {
    const nt_instr *parent = nt_src(cast, 0);
    const nt_deref *to = nt_as_deref(cast), *from = nt_as_deref(parent);
    nt_foreach_use(use, cast) {
        if (use->user->op == NT_OP_deref_ptr_as_array)
            return false;
    }
    return to->type->bare == from->type->bare && to->modes == from->modes && !to->align_mul &&
           cast->bit_size == parent->bit_size && cast->num_components == parent->num_components;
}

/* The callee only guessed the mode of what its parameters point to. */
static void fit_deref(nt_instr *deref) {
    if (!deref->num_srcs || !nt_is_deref(nt_src(deref, 0)))
        return;
    uint32_t *modes = &nt_as_deref(deref)->modes, inherited = nt_as_deref(nt_src(deref, 0))->modes;
    *modes = deref->op == NT_OP_deref_cast && *modes & inherited ? *modes & inherited : inherited;
    if (deref->op == NT_OP_deref_cast && is_idle_cast(deref))
        nt_replace(deref, nt_src(deref, 0));
}

static void fit(nt_inliner *inliner, const nt_instr *call, nt_instr *copy) {
    if (copy->op == NT_INTR_load_param) {
        nt_replace(copy, nt_src(call, nt_index_value(copy, NT_IDX_param_idx)));
    } else if (copy->op == NT_INTR_decl_reg) {
        nt_instr *top = nt_first_block(&call->block->fn->body)->first;
        if (top != copy)
            nt_move_before(top, copy);
    } else if (copy->kind == NT_KIND_CALL) {
        nt_push(inliner->scratch, &inliner->calls, copy);
    } else if (nt_is_deref(copy)) {
        fit_deref(copy);
    }
}

/* Old entries do no harm: a callee names only its own values and locals, whose entries are written
 * before they are read, and globals, which never have one. */
static void make_room(nt_inliner *inliner, const nt_function *callee) {
    if (callee->num_ids > inliner->num_instrs) {
        inliner->num_instrs = 2 * callee->num_ids;
        inliner->map.instrs = nt_new_array(inliner->scratch, nt_instr *, inliner->num_instrs);
    }
    if (callee->shader->num_var_ids > inliner->num_vars) {
        inliner->num_vars = 2 * callee->shader->num_var_ids;
        inliner->map.vars = nt_new_array(inliner->scratch, nt_var *, inliner->num_vars);
    }
}

/* The copy's last terminator is left behind, so a halt there must be made anew. */
static void copy_last_jump(nt_instr *call, nt_op jump) {
    nt_builder b = nt_builder_before(call);
    nt_if *always = nt_insert_if(call, nt_build_int(&b, true, 1));
    nt_set_jump(nt_first_block(&always->then_list), jump);
}

void nt_inline_call(nt_inliner *inliner, nt_instr *call) {
    const nt_function *callee = nt_as_call(call)->callee;
    const nt_instr *first = nt_first_block(&callee->body)->first;
    const nt_instr *end = nt_last_block(&callee->body)->last;
    make_room(inliner, callee);
    copy_locals(inliner, call);
    nt_insert_code(call, nt_clone_code(call->block->fn, first, end, &inliner->map));
    nt_foreach_block(block, callee) {
        nt_foreach_instr(instr, block)
            fit(inliner, call, inliner->map.instrs[instr->id]);
    }
    if (end->op != NT_JUMP_fall)
        copy_last_jump(call, end->op);
    nt_remove(call);
}
