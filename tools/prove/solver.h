/* Runs z3 on one script. */
#pragma once

#include "prove/smt/solver.h"

answer ask_z3(const solver *s, nt_span script, nt_buf *reply);
