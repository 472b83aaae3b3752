/* The grammar of all releases and of hand-written files, one line at a time. Nesting is left to
 * flow.c, so the parser's stack stays flat and an error costs only its line. Each line's action
 * runs after its newline and before the lexer goes on, which lets it steer the lexer.
 *
 * Reductions are a quarter of the time that reading takes, so the rules for results and operands
 * spell their common cases out. */
%require "3.6"
%expect 0
%define api.pure full
%define api.prefix {nt_yy}
%define api.token.prefix {T_}
%define api.location.type {uint32_t}
%define parse.error custom
/* Errors then list exactly the tokens that could follow, at no cost to a text without errors. */
%define lr.type canonical-lr
%define lr.default-reduction consistent
%locations
%param {nt_parser *p}

%code requires {
#include "parser/hand_written.h"
}

%code provides {
int nt_yylex(NT_YYSTYPE *value, uint32_t *offset, nt_parser *p);
}

%code {
#define YYLLOC_DEFAULT(current, rhs, count) ((current) = YYRHSLOC(rhs, (count) ? 1 : 0))

static const nt_span none = {"", 0};

static void nt_yyerror(const uint32_t *offset, nt_parser *p, const char *message) {
    nt_parse_error(p, p->text + *offset, "limit", "the line is too deeply nested: %s", message);
}

static operand literal(nt_parser *p, uint32_t offset) {
    p->line.has_literal = true;
    return (operand){.def = nt_parse_stand_in(p), .offset = offset, .is_literal = true};
}

static nt_instr *condition(nt_parser *p, operand given) {
    nt_parse_literal(p, &given, NT_TYPE_bool | 1, 1);
    return given.def;
}

static void add(nt_parser *p, operand given) {
    nt_push(&p->scratch, &p->operands, given);
}
}

%union {
    nt_span text;
    int64_t number;
    nt_instr *value;
    nt_op op;
    nt_hint hint;
    reg_ref reg;
    operand operand;
    known_function *callee;
}

%token NEWLINE "the end of the line"
%token <text> HEADER "a header line" DECL_VAR "'decl_var'" DECL_FUNCTION "'decl_function'"
%token <text> IMPL "'impl'" PREAMBLE "'preamble'" CONSTANT "'load_const'"
%token DECL_REG "'decl_reg'" BLOCK "'block'" IF "'if'" ELSE "'else'" LOOP "'loop'"
%token CONTINUE "'continue'" GOTO "'goto'" PHI "'phi'" UNDEFINED "'undefined'" ABS "'abs'"
%token DEREF_VAR "'deref_var'" DEREF_STRUCT "'deref_struct'" DEREF_CAST "'deref_cast'"
%token INDIRECT "'(indirect'" MARK "'con' or 'div'" SIZE "a size" RESULT "a result"
%token <op> JUMP "a jump" CALL "'call'" DEREF_ARRAY "'deref_array'"
%token <text> WORD "a name" INTRINSIC "an intrinsic" SUFFIX "a swizzle" REGISTER "a register"
%token <text> INDICES "indices" TYPE "a type" TEXT "more text" MEMBER "'->'"
%token <text> ADDRESS "an address"
%token <number> NUMBER "a number"
%token LITERAL "a constant"
%token <value> VALUE "a value"
%token <hint> HINT "a hint"
%token <callee> CALLEE "a function"

%type <text> suffix text groups
%type <value> source pointer address
%type <hint> hint
%type <reg> register
%type <operand> swizzled absolute value argument literal

%%

lines: %empty
     | lines line           { nt_parse_end_line(p); if (p->gave_up) YYABORT; }
     ;

line: HEADER NEWLINE        { nt_parse_header_line(p, $1); }
    | DECL_VAR NEWLINE      { nt_parse_decl_var(p, $1); }
    | DECL_FUNCTION NEWLINE { nt_parse_decl_function(p, $1); }
    | IMPL NEWLINE          { nt_parse_impl(p, $1); }
    | PREAMBLE NEWLINE      { nt_parse_preamble(p, $1); }
    | DECL_REG SIZE REGISTER NEWLINE                { nt_parse_decl_reg(p, $3, 0); }
    | DECL_REG SIZE REGISTER '[' NUMBER ']' NEWLINE { nt_parse_decl_reg(p, $3, (uint64_t)$5); }
    | control
    | result instruction
    | effect
    | error NEWLINE         { yyerrok; nt_parse_recover(p); }
    ;

control: mark BLOCK WORD ':' NEWLINE          { nt_parse_label(p, $3); }
       | IF value hint '{' NEWLINE            { nt_parse_if(p, condition(p, $2), $3); }
       | mark LOOP hint '{' NEWLINE           { nt_parse_loop(p, $3); }
       | '}' ELSE '{' NEWLINE                 { nt_parse_second_list(p, NT_CF_IF); }
       | '}' CONTINUE '{' NEWLINE             { nt_parse_second_list(p, NT_CF_LOOP); }
       | '}' NEWLINE                          { nt_parse_close(p); }
       | JUMP NEWLINE                         { nt_parse_jump(p, $1); }
       | CONTINUE NEWLINE                     { nt_parse_jump(p, NT_JUMP_continue); }
       | GOTO WORD NEWLINE                    { nt_parse_goto(p, $2, NULL, none); }
       | GOTO WORD IF source ELSE WORD NEWLINE { nt_parse_goto(p, $2, $4, $6); }
       ;

mark: %empty | MARK ;
hint: %empty { $$ = NT_HINT_NONE; } | HINT ;
suffix: %empty { $$ = none; } | SUFFIX ;
text: %empty { $$ = none; } | TEXT ;

/* The lexer leaves marks, sizes and the result's name in the line's state. */
result: SIZE RESULT '='
      | MARK SIZE RESULT '='
      | SIZE MARK RESULT '='
      | mark RESULT '='
      | register suffix '='   { nt_parse_result_register(p, $1, $2); }
      ;

register: REGISTER                               { $$ = nt_parse_register(p, $1, NULL, NULL); }
        | REGISTER '[' NUMBER ']'                { $$ = nt_parse_register(p, $1, &$3, NULL); }
        | REGISTER '[' NUMBER '+' source ']'     { $$ = nt_parse_register(p, $1, &$3, $5); }
        ;

source: VALUE
      | register { $$ = nt_parse_load_register(p, $1); }
      ;

literal: NUMBER  { $$ = literal(p, @1); }
       | LITERAL { $$ = literal(p, @1); }
       ;

value: source { $$ = (operand){$1, @1}; } | literal ;

address: ADDRESS               { $$ = nt_parse_address(p, $1); }
       | address '[' value ']' { $$ = nt_parse_element(p, $1, $3); }
       ;

argument: value | address { $$ = (operand){$1, @1}; } ;

instruction: WORD opcode_marks alu_operands NEWLINE { nt_parse_alu(p, $1); }
           | CONSTANT NEWLINE                       { nt_parse_constant(p, $1); }
           | UNDEFINED NEWLINE                      { nt_parse_undef(p); }
           | PHI NEWLINE                            { nt_parse_phi(p); }
           | PHI phi_operands NEWLINE               { nt_parse_phi(p); }
           | TYPE WORD text NEWLINE                 { nt_parse_tex(p, $1, $2, $3); }
           | TYPE WORD tex_operands text NEWLINE    { nt_parse_tex(p, $1, $2, $4); }
           | address NEWLINE                        { nt_parse_named_address(p, $1); }
           | deref
           | intrinsic
           ;

effect: intrinsic
      | CALL CALLEE pointer optional_operands NEWLINE { nt_parse_call(p, $1, $2, $3); }
      ;

pointer: %empty              { $$ = NULL; }
       | INDIRECT source ')' { $$ = $2; }
       ;

intrinsic: INTRINSIC groups NEWLINE { nt_parse_intrinsic(p, $1, $2); } ;

groups: %empty                            { $$ = none; }
      | INDICES
      | '(' optional_operands ')'         { $$ = none; }
      | '(' optional_operands ')' '(' ')' { $$ = none; }
      | '(' optional_operands ')' INDICES { $$ = $4; }
      ;

optional_operands: %empty | operands ;
operands: operand | operands ',' operand ;
operand: VALUE    { add(p, (operand){$1, @1, .tag = p->line.parameter}); }
       | register { add(p, (operand){nt_parse_load_register(p, $1), @1, .tag = p->line.parameter}); }
       | address  { add(p, (operand){$1, @1}); }
       | literal  { add(p, $1); }
       ;

opcode_marks: %empty
            | opcode_marks '!'    { nt_parse_alu_suffix(p, none); }
            | opcode_marks SUFFIX { nt_parse_alu_suffix(p, $2); }
            ;

alu_operands: alu_operand | alu_operands ',' alu_operand ;

alu_operand: VALUE           { add(p, (operand){$1, @1, .tag = none}); }
           | VALUE SUFFIX    { add(p, (operand){$1, @1, .tag = $2}); }
           | register suffix { add(p, (operand){nt_parse_load_register(p, $1), @1, .tag = $2}); }
           | literal         { add(p, $1); }
           | absolute        { add(p, $1); }
           | '-' absolute    { $2.negate = true; add(p, $2); }
           | '-' swizzled    { $2.negate = true; add(p, $2); }
           ;

absolute: ABS '(' swizzled ')' { $$ = $3; $$.absolute = true; } ;

swizzled: source suffix { $$ = (operand){$1, @1, .tag = $2}; } ;

phi_operands: phi_operand | phi_operands ',' phi_operand ;
phi_operand: WORD ':' VALUE   { add(p, (operand){$3, @3, .tag = $1}); }
           | WORD ':' literal { $3.tag = $1; add(p, $3); }
           ;

tex_operands: tex_operand | tex_operands ',' tex_operand ;
tex_operand: argument              { add(p, $1); }
           | argument '(' WORD ')' { $1.tag = $3; add(p, $1); }
           ;

parent: VALUE { add(p, (operand){$1, @1}); } ;
element: '&' '(' '*' parent ')' '[' ;
index: source { add(p, (operand){$1, @1}); } ;

deref: DEREF_VAR TEXT NEWLINE
         { nt_parse_deref(p, NT_OP_deref_var, none, $2, NULL); }
     | DEREF_STRUCT '&' parent MEMBER NEWLINE
         { nt_parse_deref(p, NT_OP_deref_struct, none, $4, NULL); }
     | DEREF_CAST TYPE operand text NEWLINE
         { nt_parse_deref(p, NT_OP_deref_cast, $2, $4, NULL); }
     | DEREF_ARRAY element index ']' text NEWLINE
         { nt_parse_deref(p, $1, none, $5, NULL); }
     | DEREF_ARRAY element NUMBER ']' text NEWLINE
         { nt_parse_deref(p, $1, none, $5, &$3); }
     | DEREF_ARRAY element '*' ']' text NEWLINE
         { nt_parse_deref(p, NT_OP_deref_array_wildcard, none, $5, NULL); }
     ;

%%

/* Only dumps of Mesa 22.3 have most of these, so naming them would mislead. "A number" stands for
 * any constant. */
static bool is_rare(yysymbol_kind_t symbol) {
    return symbol == YYSYMBOL_REGISTER || symbol == YYSYMBOL_ABS || symbol == YYSYMBOL_LITERAL ||
           !strcmp(yysymbol_name(symbol), "'-'") || !strcmp(yysymbol_name(symbol), "'!'");
}

static int yyreport_syntax_error(const yypcontext_t *context, nt_parser *p) {
    yysymbol_kind_t expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, expected, YYNTOKENS), kept = 0;
    for (int i = 0; i < count; i++) {
        if (!is_rare(expected[i]) || count == 1)
            expected[kept++] = expected[i];
    }
    nt_buf list = {0};
    for (int i = 0; i < kept && kept <= 4; i++)
        nt_buf_printf(&list, "%s%s", !i ? "" : i + 1 < kept ? ", " : " or ", yysymbol_name(expected[i]));
    nt_parse_syntax_error(p, p->text + *yypcontext_location(context), nt_buf_text(&list));
    nt_buf_free(&list);
    return 0;
}
