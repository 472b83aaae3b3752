/* Cuts lines into tokens. Names in NIR are unquoted and can hold anything, so the first word of a
 * line picks how the rest is read, and free text goes to the actions whole. The text ends in a
 * newline and then a NUL, and holds no other NUL and no carriage return. */
#include "parser/grammar.h"

enum { AT_LINE_START, IN_CODE, AT_LINE_END, AT_VARIABLE, AT_CALLEE, AT_ARGUMENT, AFTER_BRACE };

/*!include:re2c "words.re" */

static nt_span take_rest(nt_parser *p, const char *from) {
    nt_span rest = nt_parse_rest(p, from);
    p->cursor = nt_span_end(rest);
    p->condition = AT_LINE_END;
    return nt_span_trim(rest);
}

static const char *skip_blanks(const char *at) {
    while (nt_is_blank(*at))
        at++;
    return at;
}

static uint64_t read_digits(const char **at) {
    uint64_t value = 0;
    for (; nt_is_digit(**at); ++*at)
        value = NT_MIN(value * 10 + (uint64_t)(**at - '0'), UINT32_MAX);
    return value;
}

/*!include:re2c "lookahead.re" */

/* A result's name may itself hold ` = `: the last of a run of them is the real one. */
static const char *end_of_result_name(const nt_parser *p, const char *at) {
    nt_span rest = nt_parse_rest(p, at);
    const char *equals = nt_span_find(rest, " = ");
    while (equals) {
        nt_span after = nt_span_between(equals + 3, nt_span_end(rest));
        nt_span_word(&after);
        if (!nt_span_starts(after, "= "))
            return equals;
        equals = after.text - 1;
    }
    return at;
}

static int lex_result(nt_parser *p, const value_name *name) {
    p->line.result = *name;
    p->line.past_result = true;
    if (*p->cursor == '.') {
        const char *end = end_of_result_name(p, p->cursor + 1);
        p->line.result.debug_name = nt_span_between(p->cursor + 1, end);
        p->cursor = end;
    }
    return T_RESULT;
}

static int lex_value(nt_parser *p, NT_YYSTYPE *token, nt_span text) {
    value_name name;
    if (!nt_parse_value_name(p, text, &name))
        return T_NT_YYerror;
    if (!p->line.past_result)
        return lex_result(p, &name);
    nt_instr *value = token->value = nt_parse_use(p, &name);
    if (*p->cursor == '.') {
        const char *own = nt_notes_of(p->fn, value)->debug_name;
        if (own && strncmp(p->cursor + 1, own, strlen(own)) == 0)
            p->cursor += 1 + strlen(own);
        else if (is_stand_in(value) && p->line.kind == LINE_PHI)
            p->cursor = skip_to_predecessor(p->cursor);
    }
    p->cursor = skip_constant(p->cursor);
    return T_VALUE;
}

/* What stands between the parenthesis at `open` and its partner. Before Mesa 22, indices were bare
 * numbers that comments after the group spelt out; then the whole rest is given. */
static int lex_indices(nt_parser *p, NT_YYSTYPE *token, const char *open) {
    const char *at = open + 1;
    for (int depth = 1; *at != '\n' && (depth += (*at == '(') - (*at == ')')); at++)
        ;
    if (*at == '\n') {
        nt_parse_error(p, open, "syntax", "this '(' is not closed");
        return T_NT_YYerror;
    }
    p->cursor = at + 1;
    bool bare = (nt_is_digit(open[1]) || open[1] == '-') && *skip_blanks(p->cursor) == '/';
    token->text = bare ? take_rest(p, open + 1) : nt_span_between(open + 1, at);
    return T_INDICES;
}

static int lex_cast_type(nt_parser *p, NT_YYSTYPE *token, const char *open) {
    const char *close = nt_span_find(nt_parse_rest(p, open), "*)");
    if (!close)
        return '(';
    token->text = nt_span_trim(nt_span_between(open + 1, close));
    p->cursor = close + 2;
    p->line.kind = LINE_DEREF;
    return T_TYPE;
}

static int lex_parenthesis(nt_parser *p, NT_YYSTYPE *token, const char *open) {
    const char *inside = skip_blanks(open + 1);
    bool first = !p->line.past_operands;
    p->line.past_operands = true;
    if (p->line.kind == LINE_INTRINSIC && *inside != ')' && !starts_operand(inside) &&
        !(first && starts_short_operand(inside)))
        return lex_indices(p, token, open);
    if (p->line.kind == LINE_CAST)
        return lex_cast_type(p, token, open);
    if (p->line.kind != LINE_DEREF || *inside == '*')
        return '(';
    token->text = take_rest(p, open);
    return T_TEXT;
}

static int lex_comma(nt_parser *p, NT_YYSTYPE *token) {
    if (p->line.kind == LINE_CALL)
        p->condition = AT_ARGUMENT;
    if (p->line.kind != LINE_TEX || starts_operand(p->cursor) ||
        (starts_short_operand(p->cursor) && !starts_tex_field(p->cursor)))
        return ',';
    token->text = take_rest(p, p->cursor);
    return T_TEXT;
}

static int lex_size(nt_parser *p, const char *start) {
    const char *at = start;
    bool old = *at == 'v'; /* `vec4 32`, not `32x4` */
    at += old ? strlen("vec") : 0;
    uint64_t first = read_digits(&at), second = 1;
    if (at < p->cursor) {
        at = skip_blanks(at + 1);
        second = read_digits(&at);
    }
    nt_parse_size(p, start, old ? second : first, old ? first : second);
    return T_SIZE;
}

static int lex_number(nt_parser *p, NT_YYSTYPE *token, nt_span text) {
    if (!p->line.past_result && !p->line.bit_size )
        return lex_size(p, text.text);
    if (nt_span_to_int(text, &token->number))
        return T_NUMBER;
    nt_parse_error(p, text.text, "limit", "this number does not fit in 64 bits");
    return T_NT_YYerror;
}

/* `inf` and `true` may also name a block. */
static int lex_literal(nt_parser *p, NT_YYSTYPE *token, nt_span text) {
    token->text = text;
    if (!p->line.past_result && nt_span_starts(text, "0x") && nt_is_digit(text.text[2]))
        return lex_size(p, text.text);
    return p->line.past_result && *skip_blanks(p->cursor) != ':' ? T_LITERAL : T_WORD;
}

/* The grammar takes one statement for each line, so a brace in mid-line stands for a newline too:
 * `if %c { break }` is read as three lines. */
static int end_statement(nt_parser *p, const char *at) {
    p->cursor = at;
    p->condition = AT_LINE_START;
    p->split_line = *at != '\n';
    return T_NEWLINE;
}

static int lex_brace(nt_parser *p, const char *brace) {
    p->cursor = brace + 1;
    if (*brace == '{' && starts_code(p->cursor)) {
        p->inline_braces++;
        p->condition = AFTER_BRACE;
    } else if (*brace == '}' && p->inline_braces) {
        if (brace != line_start(p))
            return end_statement(p, brace);
        p->inline_braces--;
    }
    return *brace;
}

static int lex_hint(nt_parser *p, NT_YYSTYPE *token, nt_span text) {
    bool negated = nt_span_find(text, "don't");
    token->hint = nt_span_find(text, "flatten")  ? (negated ? NT_HINT_DONT_FLATTEN : NT_HINT_FLATTEN)
                  : nt_span_find(text, "unroll") ? (negated ? NT_HINT_DONT_UNROLL : NT_HINT_UNROLL)
                                                 : NT_HINT_DIVERGENT_ALWAYS_TAKEN;
    p->cursor--; /* the brace */
    return T_HINT;
}

static int begin(nt_parser *p, line_kind kind, int token) {
    p->line.kind = kind;
    p->line.past_result = true;
    return token;
}

static int lex_call(nt_parser *p, NT_YYSTYPE *token, nt_span text) {
    const nt_word *word = nt_lookup(NT_NAMES_built_in, nt_span_trim(text));
    token->op = word ? word->value : NT_OP_call;
    p->condition = AT_CALLEE;
    return begin(p, LINE_CALL, T_CALL);
}

static int lex_code(nt_parser *p, NT_YYSTYPE *token, uint32_t *offset) {
    const char *at = p->cursor, *marker, *start;
#define TEXT (p->cursor = at, nt_span_between(start, at))
#define GIVE(kind) return p->cursor = at, (kind)
again:
    start = at = skip_blanks(at);
    *offset = offset_of(p, at);
    /*!re2c
        hint = ("don't" blank+)? ("flatten" | "unroll") | "divergent" blank+ "always" blank+ "taken";

        "\n"                  { p->inline_braces = 0; end_statement(p, start); GIVE(T_NEWLINE); }
        ("//" blank* hint | "/*" blank* hint blank* "*/") blank* "{"
                              { return lex_hint(p, token, TEXT); }
        "//"                  { p->line.comment = take_rest(p, at); at = p->cursor; goto again; }
        remark                { p->line.comment = nt_span_trim(nt_span_between(start + 2, at - 2)); goto again; }
        "(pass_flags:" blank* hex ")" { p->line.suffix = TEXT; goto again; }
        "error:" blank        { at = nt_span_end(nt_parse_rest(p, at)); goto again; }

        value                 { return lex_value(p, token, TEXT); }
        register              { token->text = TEXT; return begin(p, p->line.kind, T_REGISTER); }
        "-"? digits           { return lex_number(p, token, TEXT); }
        literal               { return lex_literal(p, token, TEXT); }
        digits "x" digits | "vec" digits blank+ digits { p->cursor = at; return lex_size(p, start); }
        "." [a-z]+            { token->text = nt_span_after(TEXT, 1); return T_SUFFIX; }
        "con" | "div"         { p->line.mark = *start == 'c' ? MARK_CON : MARK_DIV; GIVE(T_MARK); }

        "block"               { GIVE(T_BLOCK); }
        "if"                  { GIVE(begin(p, LINE_OTHER, T_IF)); }
        "else"                { GIVE(T_ELSE); }
        "loop"                { GIVE(T_LOOP); }
        "continue"            { GIVE(T_CONTINUE); }
        "goto"                { GIVE(T_GOTO); }
        "break" | "return" | "halt" | "abort"
                              { token->op = nt_lookup(NT_NAMES_built_in, TEXT)->value; return T_JUMP; }
        ("call" | "cmat_call_" word) blank { return lex_call(p, token, TEXT); }
        "decl_reg"            { GIVE(T_DECL_REG); }
        "phi"                 { GIVE(begin(p, LINE_PHI, T_PHI)); }
        "undefined" | "undef" { GIVE(T_UNDEFINED); }
        "abs"                 { GIVE(T_ABS); }
        "load_const"          { token->text = take_rest(p, at); return T_CONSTANT; }

        "deref_var"           { p->condition = AT_VARIABLE; GIVE(T_DEREF_VAR); }
        "deref_struct"        { GIVE(begin(p, LINE_DEREF, T_DEREF_STRUCT)); }
        "deref_cast"          { GIVE(begin(p, LINE_CAST, T_DEREF_CAST)); }
        "deref_array"         { token->op = NT_OP_deref_array; GIVE(begin(p, LINE_DEREF, T_DEREF_ARRAY)); }
        "deref_ptr_as_array"  { token->op = NT_OP_deref_ptr_as_array; GIVE(begin(p, LINE_DEREF, T_DEREF_ARRAY)); }
        "->"                  { token->text = take_rest(p, at); return T_MEMBER; }

        "@" word              { token->text = nt_span_after(TEXT, 1); return begin(p, LINE_INTRINSIC, T_INTRINSIC); }
        "intrinsic" blank+ word {
            token->text = nt_span_trim(nt_span_after(TEXT, strlen("intrinsic")));
            return begin(p, LINE_INTRINSIC, T_INTRINSIC);
        }
        "(" ("int" | "uint" | "float" | "bool" | "invalid") [0-9]* ")" {
            token->text = nt_span_between(start + 1, at - 1);
            GIVE(begin(p, LINE_TEX, T_TYPE));
        }
        tex_op {
            token->text = TEXT;
            if (p->line.kind != LINE_OTHER || !p->line.result.text.length)
                return T_WORD;
            /* The short form has no type. We give an empty one, and come back for the name. */
            token->text.length = 0;
            p->cursor = start;
            return begin(p, LINE_TEX, T_TYPE);
        }
        "&" word {
            token->text = nt_span_after(TEXT, 1);
            if (p->line.kind != LINE_DEREF)
                return T_ADDRESS;
            p->cursor = start + 1;
            return '&';
        }
        word | "tex (pre-dispatchable)" { token->text = TEXT; return T_WORD; }

        "(indirect" blank     { GIVE(T_INDIRECT); }
        "("                   { p->cursor = at; return lex_parenthesis(p, token, start); }
        ")"                   { p->condition = p->line.kind == LINE_CALL ? AT_ARGUMENT : IN_CODE; GIVE(')'); }
        ","                   { p->cursor = at; return lex_comma(p, token); }
        "="                   { GIVE(begin(p, LINE_OTHER, '=')); }
        [{}]                  { return lex_brace(p, start); }
        [[\]:!&*+-]           { GIVE(*start); }
        "\x00"                { return T_YYEOF; }
        *                     { GIVE(T_NT_YYUNDEF); }
    */
#undef TEXT
#undef GIVE
}

static int lex_line_start(nt_parser *p, NT_YYSTYPE *token, uint32_t *offset) {
    const char *at = p->cursor, *marker, *start;
#define WHOLE(kind) return token->text = take_rest(p, at), (kind)
again:
    start = at = skip_blanks(at);
    *offset = p->line.offset = offset_of(p, at);
    /*!re2c
        "\x00"                              { return T_YYEOF; }
        "//" blank* position blank* "\n"    { p->position = nt_span_trim(nt_span_between(start + 2, at - 1)); goto again; }
        ("//" any* | "error:" blank any* | remark blank*)? "\n" { goto again; }
        // C comments do not nest, so a dump that is quoted in one has `* preds: *`.
        "*" blank+ ("preds:" | "succs:") any* "\n" { goto again; }
        "decl_var" blank                    { WHOLE(T_DECL_VAR); }
        "decl_function" blank               { WHOLE(T_DECL_FUNCTION); }
        "impl" blank                        { WHOLE(T_IMPL); }
        "preamble" blank                    { WHOLE(T_PREAMBLE); }
        * {
            at = start;
            if (!p->fn && !nt_parse_begin_fragment(p, nt_span_trim(nt_parse_rest(p, at))))
                WHOLE(T_HEADER);
            p->cursor = at;
            p->condition = IN_CODE;
            return lex_code(p, token, offset);
        }
    */
#undef WHOLE
}

/* The blank before the next operand, or else the end of the code on the line. */
static const char *find_operand(const char *at) {
    while (*at != '\n' && !(at[0] == '/' && at[1] == '/') && !(nt_is_blank(*at) && starts_operand(at)))
        at = nt_is_blank(*at) ? skip_blanks(at) : at + 1;
    return at;
}

/* An argument may follow the name of its parameter. */
static void skip_parameter_name(nt_parser *p) {
    const char *at = skip_blanks(p->cursor);
    bool named = !starts_operand(at) && !starts_short_operand(at) &&
                 !nt_span_starts(nt_span_between(at, p->end), "(indirect ");
    const char *operand_at = named ? find_operand(at) : at;
    p->cursor = nt_is_blank(*operand_at) ? operand_at : at;
    p->line.parameter = nt_span_between(at, p->cursor);
}

int nt_yylex(NT_YYSTYPE *token, uint32_t *offset, nt_parser *p) {
    if (NT_LIKELY(p->condition == IN_CODE))
        return lex_code(p, token, offset);
    *offset = offset_of(p, p->cursor);
    switch (p->condition) {
    case AT_LINE_START: return lex_line_start(p, token, offset);
    case AFTER_BRACE: return end_statement(p, p->cursor);
    case AT_VARIABLE: token->text = take_rest(p, p->cursor); return T_TEXT;
    case AT_CALLEE:
        p->condition = AT_ARGUMENT;
        token->callee = nt_parse_callee(p, find_operand(p->cursor));
        return token->callee ? T_CALLEE : T_NT_YYerror;
    case AT_ARGUMENT: skip_parameter_name(p); break;
    default: break;
    }
    p->condition = IN_CODE;
    return lex_code(p, token, offset);
}
