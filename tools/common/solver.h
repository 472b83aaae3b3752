/* Runs an SMT solver as a child process, and keeps its answers in a file. */
#pragma once

#include "prove/smt/solver.h"
#include "tools/common/tool.h"

/* Fills all of `solver` but its limits. `program` is looked up in PATH. If it does not run, the
 * result is false, `solver` is unchanged, and `why` says "could not start: ..." or the like. */
bool nt_open_solver(nt_smt_solver *solver, const char *program, nt_buf *why);
/* From here on, what has been asked before is answered from that file, and new answers are added
 * to it. NULL is nirtext/answers in the user's cache folder. Does nothing if it cannot be used. */
void nt_cache_answers(nt_smt_solver *solver, const char *path);
void nt_close_solver(nt_smt_solver *solver);

/* Sets tool->prover up from its flags. A solver that was named must run; z3 need not. */
nt_status nt_start_prover(nt_tool *tool);
