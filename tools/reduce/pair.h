#pragma once

#include "tools/common/tool.h"

/* Reduces the tool's two operands together, into `folder`. */
nt_status nt_reduce_files(nt_tool *tool, const char *folder, uint64_t seed);
