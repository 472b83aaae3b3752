/* Reads rule files and runs the two halves of the rule compiler on them. */
#include "rules/load.h"

#include <errno.h>
#include <stdio.h>

nt_status nt_read_rule_file(const char *path, nt_arena *arena, nt_diags *diags, nt_source *file) {
    enum { CHUNK = 1 << 16 };
    nt_buf text = {0};
    FILE *stream = fopen(path, "rb");
    /* One chunk past the limit is enough for the parser to refuse it. */
    while (stream && !feof(stream) && !ferror(stream) && text.length <= NT_RULE_MAX_FILE_SIZE)
        text.length += fread(nt_buf_reserve(&text, CHUNK), 1, CHUNK, stream);
    bool failed = !stream || ferror(stream);
    if (failed)
        nt_error(diags, NT_NOWHERE, "rule-file", "cannot read '%s': %s", path, strerror(errno));
    if (stream)
        fclose(stream);
    *file = (nt_source){nt_arena_text(arena, nt_span_of(path)),
                        {nt_arena_text(arena, nt_buf_span(&text)), text.length},
                        1};
    nt_buf_free(&text);
    return failed ? NT_BAD_INPUT : NT_OK;
}

nt_status nt_compile_rules(const nt_source *files, unsigned num_files, nt_arena *arena,
                           nt_diags *diags, nt_compiled_rules *compiled) {
    nt_rule_set *set = &compiled->set;
    if (nt_parse_rules(files, num_files, arena, diags, set) != NT_OK)
        return NT_BAD_INPUT;
    for (const nt_rule *rule = set->rules; rule != set->rules + set->num_rules; rule++) {
        if (rule->unknown)
            nt_warning(diags, ((nt_loc){&files[rule->source], rule->offset}), "rule-unknown",
                       "this rule is left out: %s", nt_rule_string(set, rule->unknown));
    }
    compiled->automaton = nt_build_automaton(set, arena);
    compiled->screens = nt_build_screens(set, arena);
    return NT_OK;
}
