/* Takes each rule of each file through the stages of syntax.h, and gathers the results in a set. */
#include <stdlib.h>

#include "rules/language/syntax.h"

enum { MAX_RULES = 50000 };

typedef struct set_builder {
    nt_arena *arena;
    nt_arena scratch;
    NT_VEC(nt_rule) rules;
    NT_VEC(nt_node) nodes;
    NT_VEC(nt_rule_var) vars;
    nt_buf strings;
    nt_map names; /* from the hash of a rule's name to its nt_loc */
} set_builder;

/* ---- What the stages share */

nt_loc nt_rule_loc(const nt_rule_reader *r, nt_span at) {
    return (nt_loc){r->source, (uint32_t)(at.text - r->text)};
}

bool nt_rule_error(nt_rule_reader *r, nt_span at, const char *code, const char *format, ...) {
    if (r->failed || r->unknown)
        return false;
    va_list args;
    va_start(args, format);
    nt_vreport(r->diags, NT_ERROR, nt_rule_loc(r, at), code, format, args);
    va_end(args);
    r->failed = true;
    return false;
}

bool nt_rule_unknown(nt_rule_reader *r, const char *format, ...) {
    if (r->failed || r->unknown)
        return false;
    nt_buf why = {0};
    va_list args;
    va_start(args, format);
    nt_buf_vprintf(&why, format, args);
    va_end(args);
    r->unknown = nt_arena_text(r->scratch, nt_buf_span(&why));
    nt_buf_free(&why);
    return false;
}

nt_syntax *nt_new_syntax(nt_rule_reader *r, nt_syntax_kind kind, nt_span text, nt_syntax *left,
                         nt_syntax *right) {
    nt_syntax *syntax = nt_new(r->scratch, nt_syntax);
    *syntax = (nt_syntax){kind, text, left, right, NULL};
    return syntax;
}

nt_node *nt_new_nodes(nt_rule_reader *r, unsigned count, nt_span at) {
    unsigned first = r->num_nodes;
    if (first + count > NT_RULE_MAX_NODES) {
        nt_rule_error(r, at, "rule-limit", "the rule has more than %d nodes", NT_RULE_MAX_NODES);
        return NULL;
    }
    r->num_nodes += count;
    memset(&r->stated_sizes[first], 0, count);
    memset(&r->letters[first], 0, count);
    return memset(&r->nodes[first], 0, count * sizeof(nt_node));
}

/* ---- Which operands are worth swapping */

/* A variable that asks nothing of its value, which may therefore be either operand. */
static bool is_free(const nt_rule_reader *r, const nt_node *node) {
    if (node->kind != NT_NODE_VAR || node->constant || node->predicates[0])
        return false;
    unsigned uses = 0;
    for (unsigned i = r->rule.pattern; i < r->pattern_end; i++)
        uses += r->nodes[i].kind == NT_NODE_VAR && r->nodes[i].var == node->var;
    return uses == 1;
}

static void choose_swaps(nt_rule_reader *r) {
    unsigned count = 0;
    for (unsigned i = r->rule.pattern; i < r->pattern_end; i++) {
        nt_node *node = &r->nodes[i];
        if (node->kind != NT_NODE_OP || !(nt_op_infos[node->op].flags & NT_COMMUTATIVE))
            continue;
        const nt_node *x = nt_node_src(node, 0), *y = nt_node_src(node, 1);
        bool alike = (is_free(r, x) && is_free(r, y)) ||
                     (x->kind == NT_NODE_VAR && y->kind == NT_NODE_VAR && x->var == y->var);
        node->swaps = !alike && count++ < NT_RULE_MAX_COMMUTATIVE;
    }
}

static nt_releases common_releases(const nt_rule_reader *r) {
    nt_releases releases = NT_ALL_RELEASES;
    unsigned end = nt_replacement_end(&r->rule);
    for (unsigned i = r->rule.replacement; i < (end ? end : r->num_nodes); i++) {
        const nt_node *node = &r->nodes[i];
        if (node->kind == NT_NODE_OP && !node->constant)
            releases &= node->generic ? 0 : nt_op_infos[node->op].releases;
    }
    return releases;
}

/* ---- The set */

static uint32_t add_string(set_builder *b, nt_span text) {
    uint32_t offset = (uint32_t)b->strings.length;
    nt_buf_add(&b->strings, text.text, text.length);
    nt_buf_putc(&b->strings, '\0');
    return offset;
}

/* On one line, and with single spaces. */
static uint32_t add_rule_text(set_builder *b, nt_span text) {
    uint32_t offset = (uint32_t)b->strings.length;
    for (size_t i = 0; i < text.length; i++) {
        if (!strchr(" \t\r\n", text.text[i]))
            nt_buf_putc(&b->strings, text.text[i]);
        else if (b->strings.data[b->strings.length - 1] != ' ')
            nt_buf_putc(&b->strings, ' ');
    }
    nt_buf_putc(&b->strings, '\0');
    return offset;
}

static uint32_t add_name(set_builder *b, const nt_rule_reader *r, nt_span name) {
    if (name.length)
        return add_string(b, name);
    uint32_t offset = (uint32_t)b->strings.length;
    const char *path = r->source->name ? r->source->name : "rules", *slash = strrchr(path, '/');
    nt_buf_printf(&b->strings, "%s:%u", slash ? slash + 1 : path, r->rule.line);
    nt_buf_putc(&b->strings, '\0');
    return offset;
}

static void check_name(set_builder *b, nt_rule_reader *r, nt_span name) {
    nt_loc **first =
        (nt_loc **)nt_map_slot(&b->scratch, &b->names, nt_hash_bytes(name.text, name.length));
    if (*first) {
        nt_warning(r->diags, nt_rule_loc(r, name), "rule-name", "two rules are called '%.*s'",
                   NT_SPAN_ARGS(name));
        nt_note(r->diags, **first, "the other is here");
        return;
    }
    *first = nt_new(&b->scratch, nt_loc);
    **first = nt_rule_loc(r, name);
}

static void add_nodes(set_builder *b, nt_rule_reader *r) {
    nt_rule *rule = &r->rule;
    uint32_t shift = b->nodes.count - 1;
    for (unsigned i = 1; i < r->num_nodes; i++) {
        if (r->nodes[i].kind == NT_NODE_FLAG)
            r->nodes[i].value = add_string(b, r->places[i]);
        nt_push(&b->scratch, &b->nodes, r->nodes[i]);
    }
    rule->pattern += shift;
    rule->replacement += shift;
    rule->guard += rule->guard ? shift : 0;
    rule->condition += rule->condition ? shift : 0;
    rule->end = b->nodes.count;
    rule->vars = b->vars.count;
    for (unsigned i = 0; i < rule->num_vars; i++) {
        r->vars[i].name = add_string(b, r->var_names[i]);
        nt_push(&b->scratch, &b->vars, r->vars[i]);
    }
}

static bool read_stages(nt_rule_reader *r, nt_rule_syntax *syntax) {
    return nt_parse_rule_syntax(r, syntax) &&
           (syntax->replacement || nt_convert_mesa_rule(r, syntax)) && nt_read_terms(r, syntax) &&
           (!syntax->condition || nt_read_condition(r, syntax->condition)) && nt_infer_widths(r) &&
           nt_infer_sizes(r);
}

/* `place` has the file, line and offset. */
static void read_rule(set_builder *b, nt_rule_reader *r, nt_rule place) {
    r->rule = place;
    r->mesa = r->failed = false;
    r->unknown = NULL;
    r->num_nodes = 1;
    nt_rule_syntax syntax = {0};
    if (read_stages(r, &syntax)) {
        choose_swaps(r);
        r->rule.releases = common_releases(r);
        add_nodes(b, r);
    } else if (r->unknown) {
        r->rule = place;
        r->rule.unknown = add_string(b, nt_span_of(r->unknown));
    } else {
        return;
    }
    if (syntax.name.length)
        check_name(b, r, syntax.name);
    r->rule.name = add_name(b, r, syntax.name);
    r->rule.text = add_rule_text(b, syntax.text);
    nt_push(&b->scratch, &b->rules, r->rule);
}

static void read_file(set_builder *b, nt_rule_reader *r, const nt_source *file) {
    if (file->text.length > NT_RULE_MAX_FILE_SIZE) {
        nt_error(r->diags, ((nt_loc){file, NT_NO_OFFSET}), "rule-limit",
                 "a rule file may have %d MB at most", NT_RULE_MAX_FILE_SIZE >> 20);
        return;
    }
    r->source = file;
    r->text = nt_arena_text(&b->scratch, file->text);
    r->lexer = (nt_rule_lexer){r->text, r->text + file->text.length};
    nt_rule place = {.file = add_string(b, nt_span_of(file->name ? file->name : "")),
                     .line = (uint32_t)NT_MAX(file->first_line, 1)};
    while (r->diags->errors < NT_MAX_ERRORS && nt_rule_lexer_seek(&r->lexer)) {
        for (; r->text + place.offset < r->lexer.cursor; place.offset++)
            place.line += r->text[place.offset] == '\n';
        if (b->rules.count == MAX_RULES) {
            nt_error(r->diags, ((nt_loc){file, place.offset}), "rule-limit", "more than %d rules",
                     MAX_RULES);
            return;
        }
        read_rule(b, r, place);
        nt_arena_reset(r->scratch);
    }
}

static const void *keep(set_builder *b, const void *items, size_t size) {
    void *copy = nt_arena_raw(b->arena, size);
    return size ? memcpy(copy, items, size) : copy;
}

nt_status nt_parse_rules(const nt_source *files, unsigned num_files, nt_arena *arena,
                         nt_diags *diags, nt_rule_set *set) {
    unsigned errors = diags->errors;
    set_builder b = {.arena = arena};
    /* So that 0 can stand for no node and no string. */
    nt_push(&b.scratch, &b.nodes, (nt_node){0});
    nt_buf_putc(&b.strings, '\0');

    nt_arena rule_scratch = {0};
    nt_rule_reader *r = nt_new(&b.scratch, nt_rule_reader);
    r->scratch = &rule_scratch;
    r->diags = diags;
    for (unsigned i = 0; i < num_files; i++)
        read_file(&b, r, &files[i]);

    *set = (nt_rule_set){
        keep(&b, b.rules.items, b.rules.count * sizeof(nt_rule)),
        keep(&b, b.nodes.items, b.nodes.count * sizeof(nt_node)),
        keep(&b, b.vars.items, b.vars.count * sizeof(nt_rule_var)),
        keep(&b, b.strings.data, b.strings.length),
        b.rules.count,
        b.nodes.count,
        b.vars.count,
        (uint32_t)b.strings.length,
    };
    nt_arena_free(&rule_scratch);
    nt_arena_free(&b.scratch);
    nt_buf_free(&b.strings);
    return diags->errors == errors ? NT_OK : NT_BAD_INPUT;
}
