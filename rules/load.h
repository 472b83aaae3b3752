/* From rule files to the tables that the engine runs on. */
#pragma once

#include "rules/automaton.h"
#include "rules/screen.h"

typedef struct nt_compiled_rules {
    nt_rule_set set;
    nt_automaton automaton;
    const nt_screen *screens; /* by rule */
} nt_compiled_rules;

/* The name and the text live in `arena`. */
nt_status nt_read_rule_file(const char *path, nt_arena *arena, nt_diags *diags, nt_source *file);
/* Warns of each unknown rule, which the automaton leaves out. */
nt_status nt_compile_rules(const nt_source *files, unsigned num_files, nt_arena *arena,
                           nt_diags *diags, nt_compiled_rules *compiled);

/* What compile_main.c made of the files in sets/. */
nt_compiled_rules nt_main_rules(void);
nt_compiled_rules nt_late_rules(void);
