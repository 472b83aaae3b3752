/* Writes a failure down as a lit test, which fails until the fault is fixed. */
#pragma once

#include "tools/common/tool.h"
#include "triage/harness/pipeline_search.h"

/* Appends the RUN line, and a comment on the failure. The shader's text goes after them. */
void nt_test_heading(const nt_tool *tool, const char *pipeline, const nt_oracle *oracle,
                     const nt_failure *failure, nt_buf *out);
/* Writes FOLDER/NAME, making the folder if need be, and appends that path to `path`. */
bool nt_save_in(nt_tool *tool, const char *folder, const char *name, nt_span text, nt_buf *path);
