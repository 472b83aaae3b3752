/* Rule files, and Mesa's algebraic scripts, as the text that nt_parse_rules takes. */
#pragma once

#include "tools/common/tool.h"

/* A Python script that uses nir_algebraic is executed, and the result is its rules. `release` is
 * NULL, or overrides what the script's tree says. The text lives in tool->arena, and is empty after
 * an error, which is in tool->diags. */
nt_source nt_read_rules(nt_tool *tool, const char *path, const char *release);
/* Likewise, for an older form of `current`. If that is a script, this may be one whatever its name,
 * and wherever it lies. */
nt_source nt_read_older_rules(nt_tool *tool, const char *path, const char *current,
                              const char *release);
