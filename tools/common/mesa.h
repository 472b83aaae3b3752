/* The -mesa flags: brings the adapter up to date, and starts it for mesa/client. */
#pragma once

#include "mesa/client/mesa.h"
#include "tools/common/tool.h"

/* Those in mesa/options. */
#define NT_MESA_OPTION_SETS "anv|lavapipe|panvk|radv|turnip"
enum { NT_NUM_MESA_OPTION_SETS = 5 };

/* `folder` is a value of -mesa, where the empty text stands for $NIRTEXT_MESA. The tool frees the
 * result, which has the options of -mesa-options and -mesa-option. NULL after an error. */
nt_mesa *nt_open_mesa(nt_tool *tool, const char *folder);
/* Opens tool->mesa if -mesa is given, and teaches the tool its passes, operations and release. */
nt_status nt_load_mesa(nt_tool *tool);
/* Replaces the compiler's options. `set` is a value of -mesa-options, or NULL, and `fields` are
 * values of -mesa-option. */
bool nt_set_mesa_options(nt_tool *tool, nt_mesa *mesa, const char *set, const nt_texts *fields);

/* Starting the adapter costs as much as running passes on a small shader, so a sandbox's child that
 * runs many may keep one. Each call ends the one that is running. */
void nt_keep_adapter(bool keep);

/* Whether the name is that of a GLSL or a SPIR-V file. */
bool nt_is_shader_source(const char *path);
/* Such a file as NIR text, which lives as long as the tool. No text after an error. */
nt_span nt_read_shader_source(nt_tool *tool, const char *path);
