/* Cuts to what holds the instructions: functions, the header, variables and control flow. */
#include "triage/reduce/cut.h"

static void remove_function(nt_function *doomed) {
    nt_foreach_function(fn, doomed->shader) {
        if (fn->preamble == doomed)
            fn->preamble = NULL;
    }
    nt_foreach_body(fn, doomed->shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (instr->kind == NT_KIND_CALL && nt_as_call(instr)->callee == doomed)
                    nt_remove(instr);
            }
        }
    }
    nt_function_remove(doomed);
}

void nt_cut_functions(nt_cut *cut) {
    const nt_function *entry = nt_entrypoint(cut->shader);
    nt_foreach_function(fn, cut->shader) {
        if (fn != entry && nt_take(cut))
            remove_function(fn);
    }
}

void nt_cut_entrypoint(nt_cut *cut) {
    nt_function *entry = nt_entrypoint(cut->shader), *chosen = NULL;
    nt_foreach_body(fn, cut->shader) {
        if (fn != entry && nt_take(cut))
            chosen = fn;
    }
    if (!chosen)
        return;
    remove_function(entry);
    chosen->is_entrypoint = true;
    chosen->num_params = 0;
    nt_foreach_block(block, chosen) {
        nt_foreach_instr(instr, block) {
            if (instr->op == NT_INTR_load_param)
                nt_replace(instr, nt_top_constant(chosen, instr, 0));
        }
    }
}

/* The first line stays: it makes the rest a header. */
void nt_cut_header(nt_cut *cut) {
    NT_VEC(const char *) doomed = {0};
    for (uint32_t i = 1; i < cut->shader->header.count; i++) {
        if (strcmp(cut->shader->header.items[i].key, "nir_release") != 0 && nt_take(cut))
            nt_push(cut->scratch, &doomed, cut->shader->header.items[i].key);
    }
    nt_foreach_item(key, &doomed)
        nt_header_set(cut->shader, *key, NULL);
}

static void remove_unused(nt_cut *cut, nt_function *fn, const bool *used) {
    bool *dead = nt_new_array(cut->scratch, bool, cut->shader->num_var_ids);
    for (nt_var *var = fn ? fn->vars : cut->shader->vars; var; var = var->next)
        dead[var->id] = !used[var->id] && nt_take(cut);
    nt_vars_remove(cut->shader, fn, dead);
}

void nt_cut_variables(nt_cut *cut) {
    bool *used = nt_new_array(cut->scratch, bool, cut->shader->num_var_ids);
    nt_foreach_body(fn, cut->shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (instr->op == NT_OP_deref_var)
                    used[nt_as_deref(instr)->var->id] = true;
            }
        }
    }
    remove_unused(cut, NULL, used);
    nt_foreach_body(fn, cut->shader)
        remove_unused(cut, fn, used);
}

typedef NT_VEC(nt_cf *) constructs;

/* In source order, so that going backwards edits each before what holds it. */
static constructs take_constructs(nt_cut *cut, nt_function *fn, bool with_loops) {
    constructs taken = {0};
    nt_foreach_block(block, fn) {
        nt_cf *next = block->cf.next;
        if (next && (next->kind == NT_CF_IF || (next->kind == NT_CF_LOOP && with_loops)) &&
            nt_take(cut))
            nt_push(cut->scratch, &taken, next);
    }
    return taken;
}

/* Each phi becomes what it takes from `edge`, or else its last operand; nt_zero_broken_uses sees to
 * a value that is then out of reach. */
static void resolve_phis(nt_block *block, const nt_instr *edge) {
    nt_foreach_phi(phi, block) {
        const nt_use *use = edge ? nt_phi_operand(phi, edge) : NULL;
        nt_instr *value = use ? use->def : phi->num_srcs ? nt_src(phi, phi->num_srcs - 1) : phi;
        nt_replace(phi, value == phi ? nt_top_constant(block->fn, phi, 0) : value);
    }
}

static void resolve_headers(nt_loop *loop) {
    resolve_phis(nt_first_block(&loop->body), nt_block_before(&loop->cf)->last);
    if (loop->continue_list.first)
        resolve_phis(nt_first_block(&loop->continue_list), nt_last_block(&loop->body)->last);
}

void nt_cut_constructs(nt_cut *cut, nt_function *fn) {
    constructs taken = take_constructs(cut, fn, true);
    while (taken.count) {
        nt_cf *cf = nt_pop(&taken);
        resolve_phis(nt_block_after(cf), NULL);
        if (cf->kind == NT_CF_LOOP)
            resolve_headers(nt_as_loop(cf));
        nt_delete_cf(cf);
    }
}

static void move_out(nt_cf_list *list, nt_cf *construct) {
    resolve_phis(nt_first_block(list), NULL);
    nt_cf_list *code = nt_extract(nt_first_block(list)->first, nt_last_block(list)->last);
    nt_insert_code(nt_block_before(construct)->last, code);
}

static void unwrap_if(nt_if *nif, bool keep_else) {
    nt_cf_list *arm = keep_else ? &nif->else_list : &nif->then_list;
    resolve_phis(nt_block_after(&nif->cf), nt_last_block(arm)->last);
    move_out(arm, &nif->cf);
}

static void unwrap_loop(nt_loop *loop) {
    resolve_headers(loop);
    resolve_phis(nt_block_after(&loop->cf), NULL);
    nt_foreach_block_in(block, &loop->cf) {
        nt_op op = block->last->op;
        if ((op == NT_JUMP_break || op == NT_JUMP_continue) &&
            nt_enclosing_loop(&block->cf) == loop)
            nt_set_jump(block, NT_JUMP_fall);
    }
    move_out(&loop->body, &loop->cf);
    if (loop->continue_list.first)
        move_out(&loop->continue_list, &loop->cf);
}

void nt_cut_unwrap(nt_cut *cut, nt_function *fn) {
    constructs taken = take_constructs(cut, fn, cut->variant == 0);
    while (taken.count) {
        nt_cf *cf = nt_pop(&taken);
        if (cf->kind == NT_CF_IF)
            unwrap_if(nt_as_if(cf), cut->variant);
        else
            unwrap_loop(nt_as_loop(cf));
        nt_delete_cf(cf);
    }
}

void nt_cut_jumps(nt_cut *cut, nt_function *fn) {
    nt_foreach_block(block, fn) {
        nt_instr *jump = block->last;
        if (jump->op == NT_JUMP_goto_if && nt_take(cut))
            nt_set_src(jump, 0, nt_top_constant(fn, nt_src(jump, 0), 0));
        else if (!fn->unstructured && nt_block_jumps(block) && nt_take(cut))
            nt_set_jump(block, NT_JUMP_fall);
    }
}
