/* An if whose arms are single blocks becomes selects. */
#include "test/triage/planted/planted.h"

typedef struct fault {
    nt_op also; /* an intrinsic that an arm may hold, besides ALU instructions and constants */
    bool in_list_order, no_splat, ignores_jumps;
} fault;

static bool can_flatten(const nt_cf_list *arm, fault planted) {
    if (arm->first != arm->last || (nt_block_jumps(nt_first_block(arm)) && !planted.ignores_jumps))
        return false;
    nt_foreach_instr(instr, nt_first_block(arm)) {
        if (instr->kind != NT_KIND_ALU && instr->kind != NT_KIND_CONST && instr->op != planted.also)
            return false;
    }
    return true;
}

static void flatten(nt_if *nif, fault planted) {
    nt_block *arms[] = {nt_first_block(&nif->then_list), nt_first_block(&nif->else_list)};
    nt_builder b = nt_builder_at_end(nt_block_before(&nif->cf));
    for (unsigned i = 0; i < 2; i++) {
        nt_foreach_instr(instr, arms[i])
            nt_move_before(b.before, instr);
    }
    nt_foreach_phi(phi, nt_block_after(&nif->cf)) {
        nt_alu_src srcs[3] = {
            {nt_if_condition(nif)->def, planted.no_splat ? NT_IDENTITY : nt_splat(0)}};
        for (unsigned i = 0; i < 2; i++) {
            nt_use *use =
                planted.in_list_order ? &phi->srcs[i] : nt_phi_operand(phi, arms[i]->last);
            assert(use);
            srcs[i + 1] = (nt_alu_src){use->def, NT_IDENTITY};
        }
        nt_replace(phi, nt_build_alu(&b, NT_ALU_bcsel, srcs, phi->num_components));
    }
    if (!nt_block_jumps(arms[0]) && !nt_block_jumps(arms[1]))
        nt_delete_cf(&nif->cf);
}

static nt_status visit(nt_pass_ctx *ctx, nt_function *fn, fault planted) {
    NT_VEC(nt_if *) found = {0};
    nt_foreach_block(block, fn) {
        nt_cf *next = block->cf.next;
        if (next && next->kind == NT_CF_IF && !nt_block_jumps(block) &&
            can_flatten(&nt_as_if(next)->then_list, planted) &&
            can_flatten(&nt_as_if(next)->else_list, planted))
            nt_push(ctx->scratch, &found, nt_as_if(next));
    }
    nt_foreach_item(nif, &found) {
        if (nt_should_rewrite(ctx, nt_block_before(&(*nif)->cf)->last, "flattened"))
            flatten(*nif, planted);
    }
    return NT_OK;
}

nt_status plant_source_order(nt_pass_ctx *ctx, nt_function *fn) {
    return visit(ctx, fn, (fault){NT_ALU_mov, .in_list_order = true});
}

nt_status plant_bounds_check(nt_pass_ctx *ctx, nt_function *fn) {
    return visit(ctx, fn, (fault){NT_INTR_load_global_constant});
}

nt_status plant_side_effect(nt_pass_ctx *ctx, nt_function *fn) {
    return visit(ctx, fn, (fault){NT_INTR_store_ssbo});
}

nt_status plant_vector_phi(nt_pass_ctx *ctx, nt_function *fn) {
    return visit(ctx, fn, (fault){NT_ALU_mov, .no_splat = true});
}

nt_status plant_one_source(nt_pass_ctx *ctx, nt_function *fn) {
    return visit(ctx, fn, (fault){NT_ALU_mov, .ignores_jumps = true});
}
