/* A command's flags as one list: its own table, then the shared ones that it takes. */
#pragma once

#include "tools/common/tool.h"

enum { NT_MAX_FLAG_TABLES = 6 };

/* The first table fills the command's own struct; the others fill the nt_tool. */
typedef struct nt_flag_tables {
    const nt_options *tables[NT_MAX_FLAG_TABLES];
    unsigned count;
} nt_flag_tables;

/* The values of nt_tool.help. */
typedef enum nt_help { NT_HELP_NONE, NT_HELP_TEXT, NT_HELP_MAN, NT_HELP_BASH } nt_help;

nt_flag_tables nt_flag_tables_of(const nt_command *command);
/* Fills `flags`, the tool's own flags and its operands. */
nt_status nt_parse_flags(nt_tool *tool, void *flags, int argc, char **argv);

/* clashes.c: an error if one of the command's outputs is also an input, or another output. */
nt_status nt_refuse_clashes(nt_tool *tool, const void *flags);

/* help.c */
void nt_write_help(const nt_tool *tool, nt_help form, nt_buf *out);
/* Every pass with its options, as help does or as the manual's page. */
void nt_describe_passes(const nt_registry *registry, bool markdown, nt_buf *out);

/* plugin.c: adds its passes to tool->registry. It stays loaded for good. */
nt_status nt_load_plugin(nt_tool *tool, const char *path);

/* exec_pass.c: the pass `exec`, which reads its command's output with the tool's options. */
const nt_pass *nt_exec_pass(nt_tool *tool);
