/* What every command shares: its command line, its help, and how it reports.
 *
 *     static const nt_command command = {"nir-gen", ..., .options = NT_OPTIONS(flags, ...)};
 *
 *     int main(int argc, char **argv) {
 *         flags flags = {0};
 *         nt_tool tool;
 *         nt_tool_start(&tool, &command, &flags, argc, argv);
 *         return nt_tool_finish(&tool, work(&tool, &flags));
 *     }
 *
 * Flags take one dash or two, and their value after `=` or as the next word. `--help`, `--version`,
 * the man page and bash completion all come from the nt_command. */
#pragma once

#include <nirtext/types.h>

#include "parser/parser.h"
#include "passes/manager.h"
#include "triage/harness/proof.h"
#include "utils/status.h"

/* Groups of flags that mean the same in every command that takes them. */
enum {
    NT_TAKES_NIR = 1 << 0,    /* -input, -strict, -ops, -release, -shader */
    NT_TAKES_PASSES = 1 << 1, /* -pass, -load-pass-plugin, -mesa */
    NT_TAKES_JOBS = 1 << 2,   /* -j */
    NT_TAKES_PROOFS = 1 << 3, /* -prove, -solver */
};

typedef struct nt_command {
    const char *name;
    const char *summary;     /* one line, without a full stop */
    const char *usage;       /* what follows the name; one form on each line */
    const char *description; /* paragraphs, parted by empty lines; they are wrapped for you */
    const char *examples;    /* pairs of lines: what it does, then the command */
    nt_options options;
    unsigned takes;
    /* The flags that name what it writes, as `o|html`, and the files that it may write if -o is a
     * folder. None may replace an input, and those files never mix with an earlier run's. */
    const char *outputs, *folder_files;
    /* Whether, under these flags, -o gets shaders, and so may be the file that they came from. */
    bool (*rewrites_input)(const void *flags);
} nt_command;

typedef struct nt_tool {
    const nt_command *command;
    nt_texts operands; /* the words that are not flags */
    nt_diags diags;    /* of the main thread; printed by nt_tool_report and nt_tool_finish */
    nt_arena arena;    /* lives until nt_tool_finish */
    bool colour_errors;
    const char *first_error; /* that has been reported, for JSON; or NULL */

    nt_parse_options parse; /* NT_TAKES_NIR */
    int64_t shader;         /* the one to take from each input, from 1; 0 for all */
    nt_texts op_tables;

    nt_registry registry;      /* NT_TAKES_PASSES; has the plugins' passes, and `exec` */
    const char *pipeline_text; /* every -pass, joined; NULL if there was none */
    nt_pipeline *pipeline;     /* empty if there was none */
    nt_texts plugins;
    struct nt_mesa *mesa;          /* of -mesa, or NULL; see mesa.h */
    int64_t timeout, memory_limit; /* the first is 0 unless it is given */

    int64_t jobs; /* NT_TAKES_JOBS; 0 for one for each core, as nt_jobs_new takes it */

    /* NT_TAKES_PROOFS; nt_tool_start starts it under -prove. */
    nt_prover prover;
    const char *solver;

    /* Behind the above. */
    nt_texts passes;
    const char *release, *mesa_folder, *mesa_options;
    nt_texts mesa_fields, mesa_extensions;
    NT_VEC(struct nt_mesa *) opened_mesas;
    nt_extra_ops extra_ops;
    nt_context *plugin_context; /* owns the passes of plugins */
    nt_map warned;              /* the hashes of warnings */
    int input, help;
    bool version, has_cleared_folder;
    bool wants_json, json_has_status, lost_output;
} nt_tool;

/* Fills `flags`, loads plugins and tables, and parses the pipeline. It exits after help and after
 * bad usage. From here on, a closed pipe is a write error and not a signal. */
void nt_tool_start(nt_tool *tool, const nt_command *command, void *flags, int argc, char **argv);
/* Reports what is left, flushes standard output and frees the tool. Returns the exit status:
 * `status`, or NT_BAD_INPUT if an output could not be written. Under -json, an error that no JSON
 * has told of yet gets a line of its own. */
int nt_tool_finish(nt_tool *tool, nt_status status);
/* Appends the members `status`, as nt_tool_finish will return it, and `error` if there was one. So
 * write all files first. */
void nt_tool_json_status(nt_tool *tool, nt_status status, nt_buf *out);
/* Under -json, appends a line with just those two. */
void nt_tool_json_error(const nt_tool *tool, nt_status status, const char *error, nt_buf *out);
/* Keeps the first error of all for those. nt_tool_report does this for tool->diags. */
void nt_tool_note_error(nt_tool *tool, const nt_diag *diag);
/* As -ops does. */
nt_status nt_load_op_table(nt_tool *tool, const char *path);
/* Prints and clears tool->diags. */
void nt_tool_report(nt_tool *tool);
/* Whether it is a warning whose code and message have been asked about before. */
bool nt_tool_warned_before(nt_tool *tool, const nt_diag *diag);
/* Prints and clears `diags`, leaving out such warnings: a log repeats them with every shader. */
void nt_tool_report_new(nt_tool *tool, nt_diags *diags);
/* Prints `NAME: error: ...`; returns NT_BAD_INPUT. */
nt_status nt_tool_error(nt_tool *tool, const char *format, ...) NT_PRINTF(2, 3);

/* Whether to colour what goes to that descriptor: it is a terminal, and NO_COLOR is not set. */
bool nt_use_colour(int fd);
/* Appends the diagnostics as standard error should show them, and clears them. */
void nt_render_diags(const nt_tool *tool, nt_diags *diags, nt_buf *out);
/* Its two halves: one diagnostic, and the line that counts those that were not kept. */
void nt_render_diag(const nt_tool *tool, const nt_diag *diag, nt_buf *out);
void nt_render_dropped(const nt_tool *tool, const nt_diags *diags, nt_buf *out);
