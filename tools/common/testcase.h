/* Saves results in the folder of -o, and tells the writer of reproducers of a tool's flags. */
#pragma once

#include "tools/common/sandbox.h"
#include "triage/harness/reproducer.h"

/* Appends the RUN line of `command`, completed by the tool's shared flags. */
void nt_tool_run_line(const nt_tool *tool, nt_test_command command, nt_buf *out);
/* The same for a failure that `box` met, with a comment on it. The shader's text goes after. */
void nt_test_heading(const nt_tool *tool, const char *pipeline, const nt_sandbox *box,
                     const nt_failure *failure, nt_buf *out);

/* Removes the command's `folder_files` that an earlier run left there. Only the first call does. */
void nt_clear_folder(nt_tool *tool, const char *folder);
/* Clears the folder, or makes it; writes FOLDER/NAME; and appends that path to `path`. */
bool nt_save_in(nt_tool *tool, const char *folder, const char *name, nt_span text, nt_buf *path);
