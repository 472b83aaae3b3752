/* naive-match main|late|RULES [-print | SHADER...]
 *
 * Tries every rule of the set on every ALU instruction, and fails unless those that match are just
 * those that match among the candidates that the automaton and the screens leave, in the same
 * order. Without shaders it builds a seeded one from the set's own patterns, nested in one another
 * and with their operands swapped; -print writes that out. */
#include <stdio.h>
#include <stdlib.h>

#include "parser/parser.h"
#include "passes/algebraic/match.h"
#include "printer/printer.h"
#include "rules/load.h"

enum { COPIES = 6, LOOK_BACK = 24 };

typedef struct survey {
    nt_arena arena;
    nt_diags diags;
    nt_compiled_rules rules;
    unsigned instrs, matched, disagreements;
} survey;

static void compare_at(survey *s, nt_match *match, nt_instr *instr, unsigned state) {
    const nt_rule_set *set = &s->rules.set;
    const nt_automaton *automaton = &s->rules.automaton;
    const uint16_t *candidate = automaton->candidates + automaton->states[state].candidates;
    bool any = false;
    for (uint32_t i = 0; i < set->num_rules; i++) {
        bool offered = *candidate == i;
        candidate += offered;
        if (set->rules[i].unknown || !nt_match_rule(match, &set->rules[i], instr))
            continue;
        any = true;
        offered &= nt_passes_screen(&s->rules.screens[i], &(nt_screened){instr, &match->ranges});
        if (!offered)
            fprintf(stderr, "%s matches %s, but is no candidate\n",
                    nt_rule_string(set, set->rules[i].name), nt_name(instr).text);
        s->disagreements += !offered;
    }
    s->disagreements += *candidate != NT_NO_RULE;
    s->instrs++;
    s->matched += any;
}

static void compare(survey *s, nt_function *fn) {
    nt_arena scratch = {0};
    nt_alu_src values[NT_RULE_MAX_NODES];
    nt_match match = {&s->rules.set, fn->shader, values, {&scratch}};
    uint16_t *states = nt_new_array(&scratch, uint16_t, fn->num_ids);
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (nt_is_const(instr))
                states[instr->id] = (uint16_t)nt_constant_state(&s->rules.automaton, instr);
            if (!nt_is_alu(instr))
                continue;
            states[instr->id] = (uint16_t)nt_alu_state(&s->rules.automaton, instr, states);
            compare_at(s, &match, instr, states[instr->id]);
        }
    }
    nt_arena_free(&scratch);
}

static void compare_file(survey *s, const char *path) {
    nt_source file;
    nt_read_rule_file(path, &s->arena, &s->diags, &file);
    nt_reader *reader = nt_reader_from_text(path, file.text, NULL, &s->diags);
    for (nt_chunk chunk; nt_reader_next(reader, &chunk);) {
        nt_shader *shader = nt_parse_chunk(&chunk, NULL, &s->diags);
        if (!shader)
            continue;
        nt_foreach_body(fn, shader)
            compare(s, fn);
        nt_shader_free(shader);
    }
    nt_reader_free(reader);
}

/* ---- A shader made of patterns */

typedef struct planter {
    nt_builder b;
    nt_rng rng;
    nt_rule_sizes sizes;
    nt_instr *vars[NT_RULE_MAX_VARS];
} planter;

static nt_instr *constant(planter *p, const nt_node *node, unsigned width) {
    uint64_t values[NT_MAX_COMPONENTS];
    for (unsigned i = 0; i < width; i++)
        values[i] = node->kind == NT_NODE_VAR ? nt_rng_below(&p->rng, 6) - UINT64_C(1)
                                              : nt_node_literal(node, &p->sizes);
    return nt_build_const(&p->b, values, nt_node_size(node, &p->sizes), width);
}

static nt_instr *any_value(planter *p, const nt_node *node, unsigned width) {
    unsigned size = nt_node_size(node, &p->sizes);
    if (node->constant || !nt_rng_below(&p->rng, 6))
        return constant(p, node, width);
    nt_instr *earlier = p->b.before->prev;
    for (unsigned i = 0; earlier && i < LOOK_BACK; i++, earlier = earlier->prev) {
        if (earlier->bit_size == size && earlier->num_components == width &&
            !nt_rng_below(&p->rng, 4))
            return earlier;
    }
    return nt_build_undef(&p->b, size, width);
}

static nt_alu_src plant(planter *p, const nt_node *node) {
    unsigned width = NT_MAX(node->width, 1);
    if (node->kind == NT_NODE_VAR && !p->vars[node->var])
        p->vars[node->var] = any_value(p, node, width);
    if (node->kind != NT_NODE_OP)
        return (nt_alu_src){
            node->kind == NT_NODE_VAR ? p->vars[node->var] : constant(p, node, width), NT_IDENTITY};
    nt_alu_src srcs[NT_MAX_SRCS];
    unsigned swap = (nt_op_infos[node->op].flags & NT_COMMUTATIVE) && nt_rng_below(&p->rng, 2);
    for (unsigned i = 0; i < node->num_srcs; i++)
        srcs[i < 2 ? i ^ swap : i] = plant(p, nt_node_src(node, i));
    return (nt_alu_src){nt_build_alu(&p->b, nt_node_op(node, &p->sizes), srcs, width),
                        node->swizzle};
}

static void compare_planted(survey *s, bool print) {
    const nt_rule_set *set = &s->rules.set;
    nt_shader *shader = nt_parse("planted", nt_span_of("impl main {\n32 %0 = load_const (0)\n}\n"),
                                 NULL, &s->diags);
    nt_foreach_body(fn, shader) {
        planter p = {nt_builder_at_end(nt_first_block(&fn->body)), {1}};
        for (uint32_t i = 0; i < set->num_rules * COPIES; i++) {
            const nt_rule *rule = &set->rules[nt_rng_below(&p.rng, set->num_rules)];
            p = (planter){p.b, p.rng};
            for (nt_rule_sizes next = {0}; nt_next_sizes(rule, &next);) {
                p.sizes = next;
                if (!nt_rng_below(&p.rng, 3))
                    break;
            }
            if (!rule->unknown)
                plant(&p, &set->nodes[rule->pattern]);
        }
        compare(s, fn);
    }
    nt_buf text = {0};
    if (print)
        nt_print_shader(shader, &text);
    fputs(nt_buf_text(&text), stdout);
    nt_buf_free(&text);
    nt_shader_free(shader);
}

static bool load(survey *s, const char *name) {
    nt_source file;
    if (strcmp(name, "main") == 0 || strcmp(name, "late") == 0) {
        s->rules = *name == 'm' ? nt_main_rules() : nt_late_rules();
        return true;
    }
    return nt_read_rule_file(name, &s->arena, &s->diags, &file) == NT_OK &&
           nt_compile_rules(&file, 1, &s->arena, &s->diags, &s->rules) == NT_OK;
}

int main(int argc, char **argv) {
    survey s = {0};
    bool loaded = argc > 1 && load(&s, argv[1]);
    bool print = argc == 3 && strcmp(argv[2], "-print") == 0;
    if (loaded && (argc == 2 || print))
        compare_planted(&s, print);
    for (int i = 2 + print; loaded && i < argc; i++)
        compare_file(&s, argv[i]);
    fprintf(stderr, "%u instructions, %u matched, %u disagreements, %u errors\n", s.instrs,
            s.matched, s.disagreements, s.diags.errors);
    bool good = s.matched && !s.disagreements && !s.diags.errors;
    nt_diags_clear(&s.diags);
    nt_arena_free(&s.arena);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
