/* One rule, or the expression in one of Mesa's strings. The grammar is wider than the language:
 * what a tree means, if anything, is for the later stages, which can say more than "unexpected". */
%require "3.6"
%define api.pure full
%define api.prefix {nt_rule_yy}
%define api.token.prefix {TOKEN_}
%define api.location.type {nt_span}
%define api.value.type {nt_syntax *}
%define parse.error custom
%define parse.lac full
%locations
%expect 0
%param {nt_rule_reader *r}
%parse-param {nt_rule_syntax *out}

%code requires {
#include "rules/language/syntax.h"
}

%code {
#define YYLLOC_DEFAULT(to, from, n) ((to) = (n) ? join(YYRHSLOC(from, 1), YYRHSLOC(from, n)) \
                                                : YYRHSLOC(from, 0))
#define NODE(kind, text, left, right) nt_new_syntax(r, NT_SYNTAX_##kind, text, left, right)

static nt_span join(nt_span first, nt_span last) {
    return (nt_span){first.text, (size_t)(last.text + last.length - first.text)};
}

static nt_span trim(nt_span span, size_t front, size_t back) {
    return (nt_span){span.text + front, span.length - front - back};
}

/* Lists are built backwards, to keep the parser's stack flat. */
static nt_syntax *reversed(nt_syntax *list) {
    nt_syntax *result = NULL;
    while (list) {
        nt_syntax *next = list->next;
        list->next = result;
        result = list;
        list = next;
    }
    return result;
}

static int yylex(nt_syntax **value, nt_span *token, nt_rule_reader *r) {
    *value = NULL;
    return nt_rule_lexer_next(&r->lexer, token);
}

static void yyerror(nt_span *at, nt_rule_reader *r, nt_rule_syntax *out, const char *message) {
    (void)out;
    if (!r->quiet)
        nt_rule_error(r, *at, "rule-limit", "the rule is nested too deeply: %s", message);
}
}

%token START_RULE START_STRING
%token LABEL NAME NUMBER STRING SIZE
%token ARROW WHEN IF AND OR COMPARE SHIFT POWER
%token STRAY EXCESS

%left OR
%left AND
%left COMPARE
%left '|'
%left '&'
%left SHIFT
%left '+' '-'
%left '*' '/' '%'
%precedence '~' '!' '#'
%right POWER
%precedence '(' '.' ':' SIZE

%%

start: START_RULE label rule    { out->text = join(@3, (nt_span){r->lexer.last, 0}); }
     | START_STRING expr        { out->pattern = $2; }
     ;

label: %empty                   { $$ = NULL; }
     | LABEL                    { out->name = @1; }
     ;

rule: expr ARROW expr guard condition
                                { out->pattern = $1; out->replacement = $3;
                                  out->guard = $4; out->condition = $5; }
    | expr comma                { out->pattern = $1; }
    ;

guard: %empty { $$ = NULL; } | WHEN expr { $$ = $2; } ;
condition: %empty { $$ = NULL; } | IF expr { $$ = $2; } ;
comma: %empty { $$ = NULL; } | ',' ;

expr: NAME                      { $$ = NODE(NAME, @1, NULL, NULL); }
    | NUMBER                    { $$ = NODE(NUMBER, @1, NULL, NULL); }
    | STRING                    { $$ = NODE(STRING, trim(@1, 1 + (*@1.text == 'f'), 1), NULL, NULL); }
    | '(' expr ')'              { $$ = $2; }
    | '(' expr ',' ')'          { $$ = NODE(TUPLE, @1, NULL, $2); }
    | '(' expr ',' list comma ')' { $2->next = reversed($4); $$ = NODE(TUPLE, @1, NULL, $2); }
    | expr '(' ')'              { $$ = NODE(CALL, @2, $1, NULL); }
    | expr '(' list comma ')'   { $$ = NODE(CALL, @2, $1, reversed($3)); }
    | expr '.' NAME             { $$ = NODE(MEMBER, @3, $1, NULL); }
    | expr ':' NAME             { $$ = NODE(PREDICATE, @3, $1, NULL); }
    | expr SIZE                 { $$ = NODE(SIZE, trim(@2, 1, 0), $1, NULL); }
    | '~' expr                  { $$ = NODE(PREFIX, @1, $2, NULL); }
    | '!' expr                  { $$ = NODE(PREFIX, @1, $2, NULL); }
    | '#' expr                  { $$ = NODE(PREFIX, @1, $2, NULL); }
    | '-' expr %prec '~'        { $$ = NODE(PREFIX, @1, $2, NULL); }
    | '+' expr %prec '~'        { $$ = $2; }
    | expr OR expr              { $$ = NODE(BINARY, @2, $1, $3); }
    | expr AND expr             { $$ = NODE(BINARY, @2, $1, $3); }
    | expr COMPARE expr         { $$ = NODE(BINARY, @2, $1, $3); }
    | expr '|' expr             { $$ = NODE(BINARY, @2, $1, $3); }
    | expr '&' expr             { $$ = NODE(BINARY, @2, $1, $3); }
    | expr SHIFT expr           { $$ = NODE(BINARY, @2, $1, $3); }
    | expr '+' expr             { $$ = NODE(BINARY, @2, $1, $3); }
    | expr '-' expr             { $$ = NODE(BINARY, @2, $1, $3); }
    | expr '*' expr             { $$ = NODE(BINARY, @2, $1, $3); }
    | expr '/' expr             { $$ = NODE(BINARY, @2, $1, $3); }
    | expr '%' expr             { $$ = NODE(BINARY, @2, $1, $3); }
    | expr POWER expr           { $$ = NODE(BINARY, @2, $1, $3); }
    ;

list: expr
    | list ',' expr             { $3->next = $1; $$ = $3; }
    ;

%%

/* Names what would most plainly have let the rule go on; operators always could. */
static const char *expectation(const yypcontext_t *context) {
    yysymbol_kind_t expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);
    bool can[YYNTOKENS] = {false};
    for (int i = 0; i < count; i++)
        can[expected[i]] = true;
    return can[YYSYMBOL_NUMBER]         ? "an operation, a variable or a number"
           : can[YYSYMBOL_NAME]         ? "a name"
           : can[YYTRANSLATE(')')]      ? "',' or ')'"
           : can[YYSYMBOL_ARROW]        ? "'=>'"
           : can[YYSYMBOL_WHEN]         ? "'when', 'if' or the end of the line"
           : can[YYSYMBOL_IF]           ? "'if' or the end of the line"
                                        : "the end of the line";
}

static int yyreport_syntax_error(const yypcontext_t *context, nt_rule_reader *r,
                                 nt_rule_syntax *out) {
    (void)out;
    if (r->quiet)
        return 0;
    nt_span at = *yypcontext_location(context);
    unsigned char first = (unsigned char)*at.text;
    yysymbol_kind_t found = yypcontext_token(context);
    if (found == YYSYMBOL_EXCESS)
        nt_rule_error(r, at, "rule-limit", "the rule is too long");
    else if (found == YYSYMBOL_YYEOF)
        nt_rule_error(r, at, "rule-syntax", "expected %s, but the line ends", expectation(context));
    else if (found == YYSYMBOL_STRAY && (first == '\'' || first == '"'))
        nt_rule_error(r, at, "rule-syntax", "this quote is not closed");
    else if (found == YYSYMBOL_STRAY && (first < ' ' || first > '~'))
        nt_rule_error(r, at, "rule-syntax", "stray byte 0x%02x", first);
    else
        nt_rule_error(r, at, "rule-syntax", "expected %s, found '%.*s'", expectation(context),
                      (int)NT_MIN(at.length, 40), at.text);
    return 0;
}

bool nt_parse_rule_syntax(nt_rule_reader *r, nt_rule_syntax *syntax) {
    r->lexer.first_token = TOKEN_START_RULE;
    const char *start = r->lexer.cursor;
    bool parsed = yyparse(r, syntax) == 0;
    nt_span skipped;
    while (nt_rule_lexer_next(&r->lexer, &skipped))
        continue;
    if (!parsed)
        syntax->text = nt_span_between(start, r->lexer.last);
    return parsed;
}

nt_syntax *nt_parse_string_syntax(nt_rule_reader *r, nt_span text) {
    /* The text is the reader's own copy, so the closing quote can serve as the sentinel. */
    char *end = (char *)text.text + text.length, quote = *end;
    nt_rule_lexer outer = r->lexer;
    r->lexer = (nt_rule_lexer){.cursor = text.text, .end = end, .last = text.text,
                               .first_token = TOKEN_START_STRING, .in_string = true};
    r->quiet = true;
    *end = '\0';
    nt_rule_syntax inner = {0};
    bool parsed = yyparse(r, &inner) == 0;
    *end = quote;
    r->quiet = false;
    r->lexer = outer;
    return parsed ? inner.pattern : NULL;
}
