/* compile-rules OUTPUT.c NAME FILE...
 *
 * Runs during the build. Writes the tables of a built-in set as constant data that holds no address
 * and so costs nothing at start-up, with a function `nt_NAME_rules` that gives views of them. */
#include <stdio.h>
#include <stdlib.h>

#include "rules/load.h"

/* The bytes go in a string, which compiles many times faster than a list of numbers. */
static void write_array(FILE *out, const char *type, const char *name, const void *items,
                        size_t count, size_t item_size) {
    size_t size = count * item_size;
    fprintf(out, "static const union { char bytes[%zu]; %s items[%zu]; } %s = {\"", size + 1, type,
            NT_MAX(count, 1), name);
    for (size_t i = 0; i < size; i++)
        fprintf(out, "%s\\%o", i % 32 ? "" : "\"\n\"", ((const unsigned char *)items)[i]);
    fputs("\"};\n", out);
}

#define ARRAY(type, owner, field, count)                                                           \
    write_array(out, #type, #field, (owner)->field, (owner)->count, sizeof(type))

static void write_set(FILE *out, const char *name, const nt_compiled_rules *compiled) {
    const nt_rule_set *set = &compiled->set;
    const nt_automaton *a = &compiled->automaton;
    fputs("/* Written by compile-rules. */\n#include \"rules/load.h\"\n", out);
    ARRAY(nt_rule, set, rules, num_rules);
    ARRAY(nt_node, set, nodes, num_nodes);
    ARRAY(nt_rule_var, set, vars, num_vars);
    ARRAY(char, set, strings, strings_length);
    ARRAY(nt_transitions, a, ops, num_ops);
    ARRAY(nt_state, a, states, num_states);
    ARRAY(uint16_t, a, filters, num_filters);
    ARRAY(uint16_t, a, tables, num_tables);
    ARRAY(uint16_t, a, candidates, num_candidates);
    ARRAY(nt_literal_state, a, literals, num_literals);
    ARRAY(nt_screen, compiled, screens, set.num_rules);
    fprintf(out,
            "nt_compiled_rules nt_%s_rules(void) {\n"
            "    return (nt_compiled_rules){\n"
            "        {rules.items, nodes.items, vars.items, strings.items, %u, %u, %u, %u},\n"
            "        {ops.items, states.items, filters.items, tables.items, candidates.items,\n"
            "         literals.items, %u, %u, %u, %u, %u, %u},\n"
            "        screens.items};\n"
            "}\n",
            name, set->num_rules, set->num_nodes, set->num_vars, set->strings_length, a->num_ops,
            a->num_states, a->num_filters, a->num_tables, a->num_candidates, a->num_literals);
}

/* A built-in rule is located from the top of the source tree, wherever that was built. */
static const char *short_path(const char *path) {
    for (const char *inner; (inner = strstr(path + 1, "rules/sets/"));)
        path = inner;
    return path;
}

static bool compile(char **paths, unsigned count, nt_arena *arena, nt_compiled_rules *compiled) {
    nt_diags diags = {0};
    nt_source *files = nt_new_array(arena, nt_source, count);
    for (unsigned i = 0; i < count; i++) {
        nt_read_rule_file(paths[i], arena, &diags, &files[i]);
        files[i].name = short_path(paths[i]);
    }
    if (!diags.errors)
        nt_compile_rules(files, count, arena, &diags, compiled);
    nt_buf text = {0};
    nt_foreach_item(diag, &diags.list)
        nt_diag_render(diag, false, &text);
    fputs(nt_buf_text(&text), stderr);
    bool clean = !diags.list.count;
    nt_buf_free(&text);
    nt_diags_clear(&diags);
    return clean;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: compile-rules OUTPUT.c NAME FILE...\n", stderr);
        return EXIT_FAILURE;
    }
    nt_arena arena = {0};
    nt_compiled_rules compiled;
    bool good = compile(argv + 3, (unsigned)argc - 3, &arena, &compiled);
    if (good) {
        FILE *out = fopen(argv[1], "w");
        if (out)
            write_set(out, argv[2], &compiled);
        good = out && !ferror(out) && fclose(out) == 0;
        if (!good)
            perror(argv[1]);
    }
    nt_arena_free(&arena);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
