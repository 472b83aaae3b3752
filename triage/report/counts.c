/* The measures. The command's help defines each. */
#include "ir/query.h"
#include "triage/report/report.h"

/* Splitting a subtraction or a multiply-add leaves the sum as it was. */
static int work_of(const nt_instr *alu) {
    if (nt_is_vec_or_mov(alu) || alu->op == NT_ALU_fneg || alu->op == NT_ALU_fabs ||
        alu->op == NT_ALU_ineg)
        return 0;
    return alu->op == NT_ALU_ffma_weak ? 2 : 1;
}

static bool loads_register(const nt_instr *instr) {
    return instr->op == NT_INTR_load_reg || instr->op == NT_INTR_load_reg_indirect;
}

static void count_instr(const nt_instr *instr, int depth, int64_t *of) {
    bool stores = instr->op == NT_INTR_store_reg || instr->op == NT_INTR_store_reg_indirect;
    bool is_free =
        nt_is_phi(instr) || nt_is_const(instr) || nt_is_undef(instr) || instr->kind == NT_KIND_JUMP;
    of[INSTRS]++;
    of[ALU] += nt_is_alu(instr);
    of[ALU_WORK] += nt_is_alu(instr) ? work_of(instr) : 0;
    of[MOV] += instr->op == NT_ALU_mov;
    of[BCSEL] += instr->op == NT_ALU_bcsel;
    of[CONST] += nt_is_const(instr);
    of[PHI] += nt_is_phi(instr);
    of[TEX] += instr->kind == NT_KIND_TEX;
    of[DECL_REG] += instr->op == NT_INTR_decl_reg;
    of[LOAD_REG] += loads_register(instr);
    of[STORE_REG] += stores;
    of[REG_COPY] += stores && loads_register(nt_src(instr, 0));
    of[IN_LOOP] += depth > 0;
    of[LOOP_WORK] += is_free ? 0 : depth;
}

static void count_list(const nt_cf_list *list, int depth, int64_t *of) {
    nt_foreach_cf(node, list) {
        if (node->kind == NT_CF_IF) {
            of[IFS]++;
            count_list(&nt_as_if(node)->then_list, depth, of);
            count_list(&nt_as_if(node)->else_list, depth, of);
        } else if (node->kind == NT_CF_LOOP) {
            of[LOOPS]++;
            count_list(&nt_as_loop(node)->body, depth + 1, of);
            count_list(&nt_as_loop(node)->continue_list, depth + 1, of);
        } else {
            of[BLOCKS]++;
            nt_foreach_instr_and_jump(instr, nt_as_block(node)) {
                if (instr->op != NT_JUMP_fall)
                    count_instr(instr, depth, of);
            }
        }
    }
}

counts nt_count_shader(const nt_shader *shader) {
    counts all = {0}, once = {0};
    const nt_function *entry = nt_entrypoint(shader);
    nt_foreach_body(fn, shader) {
        int64_t *of = fn == entry->preamble ? once.of : all.of;
        count_list(&fn->body, 0, of);
        of[BLOCKS]++; /* the end block, which the text shows */
    }
    all.of[PREAMBLE] = once.of[INSTRS];
    return all;
}
