/* Takes each rule of each file through the stages of syntax.h, and gathers the results in a set. */
#include <stdlib.h>

#include "rules/language/syntax.h"

enum { MAX_RULES = 50000 };

typedef struct set_builder {
    nt_arena *arena;
    nt_release release;
    nt_arena scratch;
    NT_VEC(nt_rule) rules;
    NT_VEC(nt_node) nodes;
    NT_VEC(nt_rule_var) vars;
    nt_buf strings;
    nt_map names; /* from the hash of a rule's name to its nt_loc */
} set_builder;

/* ---- What the stages share */

nt_loc nt_rule_loc(const nt_rule_reader *r, nt_span at) {
    if (r->moved)
        return (nt_loc){r->moved, (uint32_t)(at.text - r->moved->text.text)};
    return (nt_loc){r->source, (uint32_t)(at.text - r->text)};
}

static const char *keep_message(nt_rule_reader *r, const char *format, va_list args)
    NT_PRINTF(2, 0);

static const char *keep_message(nt_rule_reader *r, const char *format, va_list args) {
    nt_buf text = {0};
    nt_buf_vprintf(&text, format, args);
    const char *kept = nt_arena_text(r->scratch, nt_buf_span(&text));
    nt_buf_free(&text);
    return kept;
}

bool nt_rule_error(nt_rule_reader *r, nt_span at, const char *code, const char *format, ...) {
    if (r->unknown)
        return false;
    va_list args;
    va_start(args, format);
    r->unknown = keep_message(r, format, args);
    va_end(args);
    nt_error(r->diags, nt_rule_loc(r, at), code, "%s", r->unknown);
    r->failed = true;
    return false;
}

bool nt_rule_unknown(nt_rule_reader *r, const char *format, ...) {
    va_list args;
    va_start(args, format);
    r->unknown = r->unknown ? r->unknown : keep_message(r, format, args);
    va_end(args);
    return false;
}

void nt_rule_lacks(nt_rule_reader *r, unsigned what, const char *format, ...) {
    va_list args;
    va_start(args, format);
    r->lacking = r->lacking ? r->lacking : keep_message(r, format, args);
    va_end(args);
    r->rule.partial |= what;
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

/* ---- The set */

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

static uint32_t add_string(set_builder *b, nt_span text) {
    uint32_t offset = (uint32_t)b->strings.length;
    nt_buf_add(&b->strings, text.text, text.length);
    nt_buf_putc(&b->strings, '\0');
    return offset;
}

/* On one line, without comments, and with single spaces outside Python's strings. */
static uint32_t add_rule_text(set_builder *b, nt_span text) {
    uint32_t offset = (uint32_t)b->strings.length;
    char quote = 0;
    for (const char *at = text.text; at < nt_span_end(text); at++) {
        quote = *at == quote || *at == '\n' ? 0 : !quote && strchr("'\"", *at) ? *at : quote;
        bool is_comment =
            *at == '#' ? *text.text == '(' || at[1] == ' ' : *at == '/' && at[1] == '/';
        if (!quote && is_comment)
            at += strcspn(at, "\r\n") - 1;
        else if (!strchr(quote ? "\t\r" : " \t\r\n", *at))
            nt_buf_putc(&b->strings, *at);
        else if (b->strings.data[b->strings.length - 1] != ' ')
            nt_buf_putc(&b->strings, ' ');
    }
    nt_buf_putc(&b->strings, '\0');
    return offset;
}

static uint32_t add_name(set_builder *b, const nt_rule_reader *r, nt_span name, nt_span file) {
    if (name.length)
        return add_string(b, name);
    uint32_t offset = (uint32_t)b->strings.length;
    const char *slash = memrchr(file.text, '/', file.length);
    file = slash ? nt_span_between(slash + 1, nt_span_end(file)) : file;
    nt_buf_printf(&b->strings, "%.*s:%u", NT_SPAN_ARGS(file), r->rule.line);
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

static bool read_stages(nt_rule_reader *r, nt_rule_syntax *syntax, nt_release release) {
    return nt_parse_rule_syntax(r, syntax) &&
           (syntax->replacement || nt_convert_mesa_rule(r, syntax, release)) &&
           nt_read_terms(r, syntax) &&
           (!syntax->condition || nt_read_condition(r, syntax->condition)) && nt_infer_widths(r) &&
           nt_infer_sizes(r);
}

/* `place` says where the rule stands. */
static void read_rule(set_builder *b, nt_rule_reader *r, nt_rule place,
                      const nt_rule_context *context) {
    r->rule = place;
    r->rule.line = place.line = context->line ? context->line : place.line;
    r->tilde = r->failed = false;
    r->unknown = r->lacking = NULL;
    r->num_nodes = 1;
    nt_rule_syntax syntax = {0};
    if (read_stages(r, &syntax, context->release)) {
        nt_mark_from_condition(r);
        nt_choose_swaps(r);
        r->rule.releases = common_releases(r);
        add_nodes(b, r);
        r->rule.unknown = r->lacking ? add_string(b, nt_span_of(r->lacking)) : 0;
    } else {
        place.release = r->rule.release;
        r->rule = place;
        r->rule.refused = r->failed;
        r->rule.unknown = add_string(b, nt_span_of(r->unknown));
    }
    if (syntax.name.length && !r->failed)
        check_name(b, r, syntax.name);
    r->rule.name = add_name(b, r, syntax.name, context->file);
    r->rule.text = add_rule_text(b, syntax.text);
    nt_push(&b->scratch, &b->rules, r->rule);
}

/* Reuses the string at `last` if it is the same. */
static uint32_t add_changed(set_builder *b, uint32_t last, nt_span text) {
    return nt_span_is(text, b->strings.data + last) ? last : add_string(b, text);
}

static const nt_source *moved_source(set_builder *b, const nt_rule_reader *r,
                                     const nt_rule_context *context) {
    nt_source *source = nt_new(&b->scratch, nt_source);
    *source = (nt_source){.name = nt_arena_text(&b->scratch, context->file),
                          .text = nt_span_between(r->lexer.cursor, r->lexer.end),
                          .first_line = context->line};
    return source;
}

static void read_file(set_builder *b, nt_rule_reader *r, const nt_source *file, unsigned number) {
    if (file->text.length > NT_RULE_MAX_FILE_SIZE) {
        nt_error(r->diags, ((nt_loc){file, NT_NO_OFFSET}), "rule-limit",
                 "a rule file may have %d MB at most", NT_RULE_MAX_FILE_SIZE >> 20);
        return;
    }
    r->source = file;
    r->text = nt_arena_text(&b->scratch, file->text);
    r->lexer = (nt_rule_lexer){r->text, r->text + file->text.length};
    nt_rule place = {.source = number, .line = (uint32_t)NT_MAX(file->first_line, 1)};
    nt_rule_context context = {.release = b->release,
                               .pass = nt_span_of(""),
                               .file = nt_span_of(file->name ? file->name : "rules")};
    while (nt_rule_lexer_seek(&r->lexer)) {
        if (nt_read_directive(r, &context))
            continue;
        for (; r->text + place.offset < r->lexer.cursor; place.offset++)
            place.line += r->text[place.offset] == '\n';
        if (b->rules.count == MAX_RULES) {
            nt_error(r->diags, ((nt_loc){file, place.offset}), "rule-limit", "more than %d rules",
                     MAX_RULES);
            /* Judging the first of them would pass for judging all. */
            b->rules.count = 0;
            return;
        }
        place.file = add_changed(b, place.file, context.file);
        place.pass = add_changed(b, place.pass, context.pass);
        r->moved = context.line ? moved_source(b, r, &context) : NULL;
        read_rule(b, r, place, &context);
        r->moved = NULL;
        context.line = 0;
        nt_arena_reset(r->scratch);
    }
}

static const void *keep(set_builder *b, const void *items, size_t size) {
    void *copy = nt_arena_raw(b->arena, size);
    return size ? memcpy(copy, items, size) : copy;
}

nt_status nt_parse_rules_of(nt_release release, const nt_source *files, unsigned num_files,
                            nt_arena *arena, nt_diags *diags, nt_rule_set *set) {
    unsigned errors = diags->errors;
    set_builder b = {.arena = arena, .release = release};
    /* So that 0 can stand for no node and no string. */
    nt_push(&b.scratch, &b.nodes, (nt_node){0});
    nt_buf_putc(&b.strings, '\0');

    nt_arena rule_scratch = {0};
    nt_rule_reader *r = nt_new(&b.scratch, nt_rule_reader);
    r->scratch = &rule_scratch;
    r->diags = diags;
    for (unsigned i = 0; i < num_files; i++)
        read_file(&b, r, &files[i], i);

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

nt_status nt_parse_rules(const nt_source *files, unsigned num_files, nt_arena *arena,
                         nt_diags *diags, nt_rule_set *set) {
    return nt_parse_rules_of(NT_TUPLE_RELEASE, files, num_files, arena, diags, set);
}
