/* Tokens of one rule. A rule ends with its line, unless the next line is indented further and the
 * rule plainly goes on there, or it is a tuple that is soon closed. So a missing parenthesis spoils
 * one rule, not the rest of the file. */
#include "rules/rule_grammar.h"

/* Not of the grammar. */
enum { LINE_END = -1, SPACE = -2, COMMENT = -3 };
/* Bounds the depth of the syntax tree, over which the later stages recurse. */
enum { MAX_TOKENS = 8192 };
/* How far to look for the end of a tuple that is not indented. */
enum { MAX_LOOKAHEAD = 1024 };

/*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    rest = [^\n\r\x00]*;
    name = [A-Za-z_][A-Za-z_0-9]*;
    digits = [0-9]+;
    exponent = [eE] [-+]? digits;
    integer = (digits | '0x' [0-9a-fA-F]+ | '0b' [01]+) [uUlL]*;
    real = (digits "." [0-9]* | "." digits) exponent? | digits exponent;
*/

static int scan_token(const char **at, const nt_rule_lexer *lexer) {
    const char *p = *at, *marker = NULL;
    int token;
    /*!local:re2c
    re2c:define:YYCURSOR = p;

    [\x00]                      { if (*at == lexer->end) return 0; token = TOKEN_STRAY; goto done; }
    "\r"? "\n" | "\r"           { token = LINE_END; goto done; }
    [ \t\f]+ | "\xc2\xa0" | "\xef\xbb\xbf" { token = SPACE; goto done; }
    "\\" [nt]                   { token = lexer->in_string ? SPACE : TOKEN_STRAY; goto done; }
    "//" rest                   { token = COMMENT; goto done; }
    "#"                         { token = '#'; goto done; }
    "=>"                        { token = TOKEN_ARROW; goto done; }
    "when"                      { token = TOKEN_WHEN; goto done; }
    "if"                        { token = TOKEN_IF; goto done; }
    "&&" | "and"                { token = TOKEN_AND; goto done; }
    "||" | "or"                 { token = TOKEN_OR; goto done; }
    "not"                       { token = '!'; goto done; }
    "->"                        { token = '.'; goto done; }
    "==" | "!=" | [<>] "="?     { token = TOKEN_COMPARE; goto done; }
    "<<" | ">>"                 { token = TOKEN_SHIFT; goto done; }
    "**"                        { token = TOKEN_POWER; goto done; }
    [-+*/%&|~!(),.:]            { token = **at; goto done; }
    integer | real              { token = TOKEN_NUMBER; goto done; }
    name | "many-comm-expr"     { token = TOKEN_NAME; goto done; }
    "<TestStatus." name ":" [ (),0-9]* ">" { token = TOKEN_NAME; goto done; }
    "@" [a-z]* (digits ("|" digits)* "+"?)? { token = TOKEN_SIZE; goto done; }
    "f"? (['] [^'\n\r\x00]* ['] | ["] [^"\n\r\x00]* ["]) { token = TOKEN_STRING; goto done; }
    *                           { token = TOKEN_STRAY; goto done; }
    */
done:
    *at = p;
    return token;
}

/* `#` starts a comment, as in Python, wherever it cannot be marking a constant. */
static int scan(const char **at, const nt_rule_lexer *lexer, bool line_start) {
    int token = scan_token(at, lexer);
    if (token != '#' || !(line_start || lexer->python || strchr(" \t\r\n", **at)))
        return token;
    *at += strcspn(*at, "\r\n");
    return COMMENT;
}

/* The next token that is not space, and how far its line is indented. */
static int peek(const char **at, const nt_rule_lexer *lexer, unsigned *indent) {
    const char *line = *at;
    for (;;) {
        const char *after = *at;
        int token = scan(&after, lexer, true);
        if (token >= 0) {
            *indent = 0;
            for (; line < *at; line++)
                *indent += *line == '\t' ? 8 - *indent % 8 : *line == ' ';
            return token;
        }
        *at = after;
        if (token == LINE_END)
            line = after;
    }
}

bool nt_rule_lexer_seek(nt_rule_lexer *lexer) {
    *lexer = (nt_rule_lexer){.cursor = lexer->cursor, .end = lexer->end};
    int token = peek(&lexer->cursor, lexer, &lexer->indent);
    lexer->python = token == '(';
    lexer->last = lexer->cursor;
    return token != 0;
}

/* Python ignores indentation inside parentheses. */
static bool closes_soon(const nt_rule_lexer *lexer, const char *at) {
    unsigned depth = lexer->depth;
    for (unsigned count = 0; depth && count < MAX_LOOKAHEAD; count++) {
        int token = scan(&at, lexer, false);
        if (!token)
            return false;
        depth += (token == '(') - (token == ')');
    }
    return !depth;
}

static bool continues(nt_rule_lexer *lexer) {
    const char *at = lexer->cursor;
    unsigned indent;
    int token = peek(&at, lexer, &indent);
    bool open = lexer->depth || lexer->previous == TOKEN_ARROW || token == TOKEN_ARROW ||
                token == TOKEN_WHEN || token == TOKEN_IF;
    if (!token || !open)
        return false;
    bool belongs = indent > lexer->indent ||
                   (lexer->depth && (token == ')' || (lexer->python && closes_soon(lexer, at))));
    if (!belongs)
        return false;
    lexer->cursor = at;
    return true;
}

/* `add-zero:` names a rule, but `fadd:nsz(a, 0.0)` starts with an opcode and its mark. */
static bool scan_label(nt_rule_lexer *lexer, nt_span *token) {
    const char *p = lexer->cursor, *marker = NULL;
    /*!local:re2c
    re2c:define:YYCURSOR = p;

    [A-Za-z_0-9] [-A-Za-z_0-9./+]* ":" {
        *token = (nt_span){lexer->cursor, (size_t)(p - 1 - lexer->cursor)};
        bool is_op = nt_lookup(NT_NAMES_alu, *token) || nt_find_conversion(*token);
        if (is_op && !strchr(" \t~", *p))
            return false;
        lexer->cursor = lexer->last = p;
        return true;
    }
    * { return false; }
    */
}

int nt_rule_lexer_next(nt_rule_lexer *lexer, nt_span *token) {
    *token = (nt_span){lexer->last, 0};
    if (lexer->first_token) {
        lexer->previous = lexer->first_token;
        lexer->first_token = 0;
        return lexer->previous;
    }
    if (lexer->previous == TOKEN_START_RULE && scan_label(lexer, token))
        return lexer->previous = TOKEN_LABEL;
    while (!lexer->done) {
        const char *start = lexer->cursor;
        int kind = scan(&lexer->cursor, lexer, false);
        lexer->done = kind == 0 || (kind == LINE_END && !continues(lexer));
        if (kind <= 0)
            continue;
        if (kind == '(' && lexer->previous == TOKEN_LABEL)
            lexer->python = true;
        lexer->depth += (kind == '(') - (kind == ')' && lexer->depth);
        *token = (nt_span){start, (size_t)(lexer->cursor - start)};
        lexer->last = lexer->cursor;
        return lexer->previous = ++lexer->count > MAX_TOKENS ? TOKEN_EXCESS : kind;
    }
    *token = (nt_span){lexer->last, 0};
    return 0;
}
