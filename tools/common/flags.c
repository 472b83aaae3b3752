#include "tools/common/flags.h"

#include <ctype.h>

#include "tools/common/process.h"

static const nt_options nir_flags = NT_OPTIONS(
    nt_tool,
    NT_CHOICE(nt_tool, input, "input", "auto|nir|log", NT_INPUT_AUTO,
              "Read all of the input as NIR, or as a log with shaders in it"),
    NT_INT(nt_tool, shader, "shader", 0,
           "Take only this dump of each input, counting every printed shader from 1"),
    NT_FLAG(nt_tool, parse.strict, "strict", false,
            "Make an unknown operation, and a pass's refusal, an error"),
    NT_TEXT(nt_tool, release, "release", "VERSION",
            "The Mesa release that printed the input, where the text cannot tell"),
    NT_LIST(nt_tool, op_tables, "ops", "FILE",
            "Learn more operations from a .tsv table, or what they do from a .nir file"));

static const nt_options pass_flags = NT_OPTIONS(
    nt_tool,
    NT_LIST(nt_tool, passes, "pass|passes|p", "PIPELINE",
            "The passes to run: a,b<option=1;no-flag>,fixpoint(c,d). May be repeated"),
    NT_LIST(nt_tool, plugins, "load-pass-plugin", "LIB", "Add the passes of a shared object"),
    NT_TEXT(nt_tool, mesa_folder, "mesa", "DIR",
            "Add the passes of this build or source of Mesa. Without =DIR, it is $NIRTEXT_MESA"),
    NT_TEXT(nt_tool, mesa_options, "mesa-options", "DRIVER|FILE",
            "Mesa's compiler options: anv, lavapipe, panvk, radv, turnip, or FIELD=VALUE lines"),
    NT_LIST(nt_tool, mesa_fields, "mesa-option", "FIELD=VALUE", "Set one of those options"),
    NT_LIST(nt_tool, mesa_extensions, "mesa-extend", "FILE",
            "Add a driver's passes and callbacks: a header, an archive or a C file"),
    NT_INT(nt_tool, timeout, "timeout", 0,
           "Seconds for one pass (10; 1 when fuzzing) or one run of a script (300)"),
    NT_INT(nt_tool, memory_limit, "memory-limit", NT_DEFAULT_MEMORY_MIB,
           "MiB that one pass or one child process may take"));

static const nt_options proof_flags = NT_OPTIONS(
    nt_tool, NT_FLAG(nt_tool, prover.is_demanded, "prove", false, "Say `same` only with a proof"),
    NT_TEXT(nt_tool, solver, "solver", "PROGRAM", "The SMT solver, in place of z3; or `none`"));

static const nt_options job_flags = NT_OPTIONS(
    nt_tool, NT_INT(nt_tool, jobs, "j|jobs", 0, "Do this many jobs at once; 0 means one per core"));

static const nt_options basic_flags =
    NT_OPTIONS(nt_tool,
               NT_CHOICE(nt_tool, help, "help|h", "no|yes|man|bash", NT_HELP_NONE,
                         "Show this help, or write it as a man page or as bash completion"),
               NT_FLAG(nt_tool, version, "version", false, "Show the version"));

nt_flag_tables nt_flag_tables_of(const nt_command *command) {
    nt_flag_tables all = {{&command->options}, 1};
    if (command->takes & NT_TAKES_PASSES)
        all.tables[all.count++] = &pass_flags;
    if (command->takes & NT_TAKES_NIR)
        all.tables[all.count++] = &nir_flags;
    if (command->takes & NT_TAKES_PROOFS)
        all.tables[all.count++] = &proof_flags;
    if (command->takes & NT_TAKES_JOBS)
        all.tables[all.count++] = &job_flags;
    all.tables[all.count++] = &basic_flags;
    return all;
}

static nt_status refuse_unknown(nt_tool *tool, const nt_flag_tables *all, nt_span name) {
    nt_suggestion suggestion = {name};
    for (unsigned i = 0; i < all->count; i++)
        nt_options_suggest(all->tables[i], &tool->arena, &suggestion);
    if (suggestion.best && name.length > 1)
        return nt_tool_error(tool, "unknown flag '-%.*s'; did you mean '-%s'?", NT_SPAN_ARGS(name),
                             suggestion.best);
    return nt_tool_error(tool, "unknown flag '-%.*s'; see %s --help", NT_SPAN_ARGS(name),
                         tool->command->name);
}

/* The value of `-name=value`, or of the `-j4` that make has taught everybody. */
static nt_span split_flag(const char *word, nt_span *name) {
    word += word[1] == '-' ? 2 : 1;
    bool joined = word[0] == 'j' && isdigit((unsigned char)word[1]);
    *name = (nt_span){word, joined ? 1 : strcspn(word, "=")};
    return word[name->length] ? nt_span_of(word + name->length + !joined) : (nt_span){0};
}

/* Moves `*word` on if the value is the next word. */
static nt_status parse_flag(nt_tool *tool, const nt_flag_tables *all, void *flags, char ***word) {
    nt_span name, value = split_flag(**word, &name);
    for (unsigned i = 0; i < all->count; i++) {
        bool negated;
        const nt_option *row = nt_options_find(all->tables[i], name, &negated);
        if (!row)
            continue;
        /* The one flag whose value may be left out, and so is never the next word. */
        if (!value.text && nt_span_is(name, "mesa"))
            value = nt_span_of("");
        if (!value.text && nt_option_needs_value(row) && (*word)[1])
            value = nt_span_of(*++*word);
        const char *fault = nt_option_set(row, i ? tool : flags, negated, value, &tool->arena);
        return fault ? nt_tool_error(tool, "the flag %s", fault) : NT_OK;
    }
    return refuse_unknown(tool, all, name);
}

nt_status nt_parse_flags(nt_tool *tool, void *flags, int argc, char **argv) {
    nt_flag_tables all = nt_flag_tables_of(tool->command);
    for (unsigned i = 0; i < all.count; i++)
        nt_options_init(all.tables[i], i ? tool : flags);
    bool operands_only = false;
    for (char **word = argv + 1; word < argv + argc; word++) {
        if (operands_only || (*word)[0] != '-' || !(*word)[1])
            nt_push(&tool->arena, &tool->operands, *word);
        else if (strcmp(*word, "--") == 0)
            operands_only = true;
        else if (parse_flag(tool, &all, flags, &word) != NT_OK)
            return NT_BAD_INPUT;
    }
    return NT_OK;
}
