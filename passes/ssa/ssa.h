/* Going into and out of SSA, for passes that reshape control flow. The usual recipe: put the phis
 * that stand in the way into registers, edit freely, then take those registers back into SSA and
 * repair dominance.
 *
 * The functions marked "whole function" ask for analyses that an edit to control flow outdates, so
 * a pass calls them once for all its edits, not once for each. None announces a change. */
#pragma once

#include "ir/builder.h"

typedef NT_VEC(nt_instr *) nt_instr_list;

/* Gives each phi of the block a fresh register, which is stored at the end of each predecessor and
 * loaded after the phis, and adds the declarations to `regs`. Needs no analysis. */
void nt_phis_to_regs(nt_arena *scratch, nt_block *block, nt_instr_list *regs);

/* Whether a decl_reg is no array, and is used by plain loads and stores alone. */
bool nt_reg_is_plain(const nt_instr *reg);
/* The SSA constructor: replaces these plain registers by values, and by phis where one is read.
 * What is read before any store is an undef. Whole function; near-linear; takes gotos too. */
void nt_regs_to_ssa(nt_arena *scratch, nt_function *fn, const nt_instr_list *regs);

/* Fixes every use that its value no longer dominates: by phis, with undefs on the paths that miss
 * the definition, or for constants and derefs by a copy at the use. Phis must already have one
 * operand for each predecessor. Whole function. */
void nt_repair_ssa(nt_arena *scratch, nt_function *fn);

/* Makes the values that are defined in the loop and used after it pass through phis in the block
 * after it. Derefs are rebuilt at the use instead, so that only their indices pass. Loops inside
 * it are not closed. Whole function, but it leaves control flow alone: close all loops first. */
void nt_loop_to_lcssa(nt_arena *scratch, nt_loop *loop);
