/* An if whose arms are single blocks becomes selects. */
#include <stdlib.h>

#include "planted.h"

typedef struct fault {
    const char
        *also; /* an intrinsic that an arm may hold, besides ALU instructions and constants */
    bool in_list_order, no_splat, ignores_jumps;
} fault;

static bool jumps(const nt_block *block) {
    return !is_op(nt_block_get_terminator(block), "fall");
}

static bool can_flatten(const nt_block *arm, fault planted) {
    if (nt_block_get_next_if(arm) || nt_block_get_next_loop(arm) ||
        (jumps(arm) && !planted.ignores_jumps))
        return false;
    EACH_INSTR(instr, arm) {
        nt_instr_type type = nt_instr_get_type(instr);
        if (type != NT_INSTR_ALU && type != NT_INSTR_CONST &&
            !(planted.also && is_op(instr, planted.also)))
            return false;
    }
    return true;
}

/* Stands for the assertion that a real pass would have. */
static nt_instr *operand_from(const nt_instr *phi, const nt_block *source) {
    for (unsigned i = 0; i < nt_instr_get_num_operands(phi); i++) {
        if (nt_instr_get_phi_source(phi, i) == source)
            return nt_instr_get_operand(phi, i);
    }
    abort();
}

static void flatten(nt_if *nif, fault planted) {
    nt_block *arms[] = {nt_if_get_then(nif), nt_if_get_else(nif)};
    nt_instr *at = nt_block_get_terminator(nt_if_get_head(nif));
    for (unsigned i = 0; i < 2; i++) {
        EACH_INSTR(instr, arms[i])
            nt_instr_move(instr, at);
    }
    for (nt_instr *phi; is_op(phi = nt_block_get_first_instr(nt_if_get_merge(nif)), "phi");) {
        nt_instr *operands[3] = {nt_if_get_condition(nif)};
        for (unsigned i = 0; i < 2; i++) {
            operands[i + 1] =
                planted.in_list_order ? nt_instr_get_operand(phi, i) : operand_from(phi, arms[i]);
        }
        nt_instr *select = nt_emit_alu(at, "bcsel", operands, 3);
        for (unsigned c = 0; planted.no_splat && c < nt_instr_get_num_components(phi); c++)
            nt_instr_set_swizzle(select, 0, c, c);
        replace(phi, select);
    }
    if (!jumps(arms[0]) && !jumps(arms[1]))
        nt_if_remove(nif);
}

static nt_result visit(nt_pass_ctx *pass, nt_function *fn, fault planted) {
    nt_if **found = malloc(nt_function_get_num_ids(fn) * sizeof(nt_if *));
    size_t count = 0;
    EACH_BLOCK(block, fn) {
        nt_if *nif = nt_block_get_next_if(block);
        if (nif && !jumps(block) && can_flatten(nt_if_get_then(nif), planted) &&
            can_flatten(nt_if_get_else(nif), planted))
            found[count++] = nif;
    }
    for (size_t i = 0; i < count; i++) {
        nt_instr *at = nt_block_get_terminator(nt_if_get_head(found[i]));
        if (nt_pass_should_rewrite(pass, at, "flattened"))
            flatten(found[i], planted);
    }
    free(found);
    return NT_RESULT_OK;
}

nt_result plant_source_order(nt_pass_ctx *pass, nt_function *fn) {
    return visit(pass, fn, (fault){.in_list_order = true});
}

nt_result plant_bounds_check(nt_pass_ctx *pass, nt_function *fn) {
    return visit(pass, fn, (fault){.also = "load_global_constant"});
}

nt_result plant_side_effect(nt_pass_ctx *pass, nt_function *fn) {
    return visit(pass, fn, (fault){.also = "store_ssbo"});
}

nt_result plant_vector_phi(nt_pass_ctx *pass, nt_function *fn) {
    return visit(pass, fn, (fault){.no_splat = true});
}

nt_result plant_one_source(nt_pass_ctx *pass, nt_function *fn) {
    return visit(pass, fn, (fault){.ignores_jumps = true});
}
