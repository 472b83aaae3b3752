/* What the lexer, the grammar and the actions share. There is no syntax tree: as a line is read its
 * parts gather in `line`, and the action at its end turns them into IR. */
#pragma once

#include "ir/builder.h"
#include "ir/query.h"
#include "parser/indices.h"
#include "parser/parser.h"
#include "utils/span.h"

typedef enum { MARK_NONE, MARK_CON, MARK_DIV } divergence_mark;

/* `%3`, `ssa_3` or `%sum`, and where a definition has one, the name after it. */
typedef struct {
    nt_span text; /* empty when there is none */
    uint32_t number;
    bool is_symbol;
    nt_span debug_name;
} value_name;

/* A register of Mesa 22.3, or one element of it. */
typedef struct {
    nt_instr *decl; /* NULL when there is none, or it is not declared */
    uint32_t base;
    nt_instr *indirect;
} reg_ref;

typedef struct {
    nt_instr *def;
    uint32_t offset;
    bool negate, absolute;
    bool
        is_literal; /* a constant is written at `offset`; `def` is a stand-in until it has a size */
    nt_span tag;    /* a swizzle, a texture source's kind, a phi's predecessor or a parameter */
} operand;

/* A component of a constant that was written in decimal digits. */
typedef struct {
    const nt_instr *constant;
    unsigned component;
    nt_span text;
} written_integer;

/* Where the same characters mean different things, the lexer asks what the line is. */
typedef enum {
    LINE_OTHER,
    LINE_PHI,
    LINE_INTRINSIC,
    LINE_TEX,
    LINE_DEREF,
    LINE_CAST,
    LINE_CALL
} line_kind;

typedef struct {
    uint32_t offset;
    line_kind kind;
    bool past_result; /* values from here on are uses */
    bool failed;      /* one error a line is enough */
    divergence_mark mark;
    uint8_t bit_size, num_components; /* 0 when not given */
    value_name result;
    reg_ref result_reg;
    nt_span write_mask;
    uint16_t flags;
    bool saturate, has_literal;
    bool past_operands; /* of an intrinsic: a group in parentheses now holds indices */
    nt_span comment, suffix;
    nt_span parameter; /* the name before the latest argument of a call */
} line_state;

typedef struct {
    nt_instr *user; /* a phi, or a goto */
    uint32_t slot;
    nt_span name;
} label_use;

/* What names stand for. See nt_parse_slot. */
typedef struct {
    nt_buf dense; /* of pointers, by number */
    nt_map sparse;
} name_table;

typedef struct {
    nt_instr *deref;
    int64_t value;
} literal_index;

typedef struct known_function {
    nt_function *fn;
    struct known_function *overload; /* an earlier one of the same name */
    bool implicit;                   /* it has no decl_function */
    const nt_function *caller; /* of an overload: the last function that was found to call it */
} known_function;

/* What the text has shown of its release so far; see release.c. */
typedef struct {
    nt_releases
        telling_keys;      /* those that have the keys that only Mesa writes; 0 if none is there */
    nt_releases of_header; /* with what `nir_release` and -release add */
    /* Those that lack a header key, an operation, and a vendor's operation or a form of print. */
    nt_releases lacking_keys, lacking_ops, lacking_hints;
    bool has_unknown; /* something that is in no built-in table */
    bool is_stated, needs_line;
    bool rows_chosen; /* an intrinsic's row depends on which release it is */
} release_evidence;

typedef struct nt_parser {
    const char *text, *end;
    const nt_parse_options *options;
    const nt_chunk *chunk;
    nt_diags *diags;
    nt_shader *shader;
    nt_arena scratch;
    unsigned errors;
    bool in_test, has_stage, gave_up, cut_short;
    const char *last_line; /* of a text that is cut off; else its end */

    const char *cursor;
    int condition;
    line_state line;
    NT_VEC(operand) operands;
    nt_span position;       /* of the next instruction */
    unsigned inline_braces; /* open in a line such as `if %c { break }` */
    bool split_line;        /* the last statement ended at a brace, not with its line */
    bool is_fragment;
    nt_map literals;
    nt_instr *last_hoisted; /* of the constants and inputs at the top of a function */
    NT_VEC(written_integer) integers;

    bool past_header, in_struct, has_continue, has_continue_construct;
    release_evidence release;
    nt_map opaque_rows, warned, vars, functions;
    bool declared_all;
    NT_VEC(nt_instr *) overloaded_calls;

    /* The function being read. The tables of values, labels and registers are never emptied: an
     * entry from an earlier function is told by its position. */
    nt_function *fn;
    uint32_t fn_offset;
    nt_cf_list *list;
    nt_block *block; /* NULL between a construct and what follows it */
    bool awaits_label;
    unsigned depth;
    uint32_t goto_offset, construct_offset; /* of the first of each, or 0 */
    uint32_t next_number;
    name_table values, labels;
    nt_map registers;
    NT_VEC(value_name) forward; /* first uses of what was not defined then */
    NT_VEC(nt_instr *) spare_stand_ins, unnumbered;
    NT_VEC(label_use) label_uses; /* of blocks that were not defined then */
    NT_VEC(literal_index) literal_indices;
} nt_parser;

static inline uint32_t offset_of(const nt_parser *p, const char *at) {
    return (uint32_t)(at - p->text);
}

static inline const char *line_start(const nt_parser *p) {
    return p->text + p->line.offset;
}

static inline bool has_taught_rows(const nt_parser *p) {
    return p->options->extra_ops && p->options->extra_ops->rows.count;
}

/* ---- parse.c */
void nt_parse_error(nt_parser *p, const char *at, const char *code, const char *format, ...)
    NT_PRINTF(4, 5);
/* An error about `name`, with the suggestion if there is one. */
void nt_parse_unknown(nt_parser *p, nt_span name, const char *code, const char *what,
                      const char *suggestion);
/* Whether the text is, for all we know, what some Mesa printed. */
bool nt_parse_is_dump(const nt_parser *p);
/* Whether what is in no table is carried, not refused. */
bool nt_parse_carries(const nt_parser *p);
/* For what is in no table: in a dump a warning, once, and true; else an error and false. */
bool nt_parse_carry(nt_parser *p, nt_span name, const char *code, const char *what,
                    const char *suggestion);
/* The line from `at` on. */
nt_span nt_parse_rest(const nt_parser *p, const char *at);
/* Cuts off a `//` comment, a validator's note and `(pass_flags: …)`, which it keeps in `line`. */
nt_span nt_parse_strip(nt_parser *p, nt_span text);
/* `expected` lists what could have stood at `at`; it is empty if that is too much to list. */
void nt_parse_syntax_error(nt_parser *p, const char *at, const char *expected);
void nt_parse_recover(nt_parser *p);

/* An error about `name`, which is none of `known`, a list that the message shows. */
void nt_parse_not_among(nt_parser *p, nt_span name, const char *code, const char *what,
                        const char *suggestion, const char *known);

/* ---- header.c */
void nt_parse_header_line(nt_parser *p, nt_span text);

/* ---- release.c */
void nt_parse_saw_key(nt_parser *p, const nt_word *key);
void nt_parse_end_header(nt_parser *p);
/* For a `!`. Returns the flags that it stands for. */
unsigned nt_parse_saw_exact_mark(nt_parser *p);
/* `releases` are those that have the operation as the line spells it. */
void nt_parse_saw_operation(nt_parser *p, const nt_op_info *row, nt_releases releases);
void nt_parse_saw_old_form(nt_parser *p, nt_old_form form);
void nt_parse_end_release(nt_parser *p);

/* ---- signature.c. The rows that these make live in the pool, each once. */
const nt_op_info *nt_parse_keep_row(nt_parser *p, const nt_op_info *row);
/* Whether the line has as many operands as the row, and a result if the row has. */
bool nt_parse_fits_operands(const nt_parser *p, const nt_op_info *row);
bool nt_parse_fits_widths(const nt_parser *p, const nt_op_info *row);
/* The first of the given indices that the row lacks, or NULL. */
const nt_index *nt_stray_index(const nt_op_info *row, const nt_index *given, unsigned count);
/* The built-in row that the line fits best. */
const nt_op_info *nt_parse_choose_row(nt_parser *p, nt_op op, const nt_index *given,
                                      unsigned count);
/* For when the shader's releases have been narrowed since. */
void nt_parse_choose_rows_again(nt_parser *p);
/* The row that -ops taught and that the line fits best, or NULL. */
const nt_op_info *nt_parse_taught_row(nt_parser *p, nt_span name, nt_kind kind);
/* The row of an operation that is not built in: one that -ops taught, or an opaque one. NULL after
 * an error. */
const nt_op_info *nt_parse_foreign_row(nt_parser *p, nt_span name, nt_kind kind);
/* A row that takes the line's operands and result, and promises nothing. NULL after an error. */
const nt_op_info *nt_parse_opaque_row(nt_parser *p, nt_span name, nt_kind kind);

/* ---- variables.c */
void nt_parse_decl_var(nt_parser *p, nt_span text);
/* NULL after an error. `type` is NULL if the deref did not give one. */
nt_var *nt_parse_find_var(nt_parser *p, nt_span name, uint32_t modes, uint8_t precision,
                          const nt_type *type);
/* NULL after an error. */
const nt_type *nt_parse_type(nt_parser *p, nt_span name);

/* ---- functions.c */
void nt_parse_decl_function(nt_parser *p, nt_span text);
void nt_parse_impl(nt_parser *p, nt_span text);
void nt_parse_impl_named(nt_parser *p, nt_span name);
void nt_parse_preamble(nt_parser *p, nt_span text);
/* Reads the name at the cursor; one that is not declared runs up to `limit`. NULL after an error.
 */
known_function *nt_parse_callee(nt_parser *p, const char *limit);
void nt_parse_call(nt_parser *p, nt_op op, known_function *callee, nt_instr *pointer);
void nt_parse_end_functions(nt_parser *p);

/* ---- flow.c */
void nt_parse_begin_body(nt_parser *p, nt_function *fn);
void nt_parse_label(nt_parser *p, nt_span name);
void nt_parse_if(nt_parser *p, nt_instr *condition, nt_hint hint);
void nt_parse_loop(nt_parser *p, nt_hint hint);
/* `} else {` or `} continue {` */
void nt_parse_second_list(nt_parser *p, nt_cf_kind kind);
void nt_parse_close(nt_parser *p);
void nt_parse_end_body(nt_parser *p);
/* Whether the current block, which is opened if need be, can take another instruction. */
bool nt_parse_check_open(nt_parser *p);
void nt_parse_jump(nt_parser *p, nt_op op);
void nt_parse_goto(nt_parser *p, nt_span target, nt_instr *condition, nt_span otherwise);
void nt_parse_phi(nt_parser *p);
/* At the end of the current block, which is opened if need be. */
nt_builder nt_parse_builder(nt_parser *p);

/* ---- values.c */
/* The key of a name that is not a number. */
uint64_t nt_symbol_key(nt_span name);
/* The entry for a number or such a key, at first NULL. Good until the next call on that table. */
void **nt_parse_slot(nt_parser *p, name_table *table, uint64_t key);
void nt_parse_size(nt_parser *p, const char *at, uint64_t bit_size, uint64_t num_components);
/* Reads a value's spelling. False, after an error, if its number is past the limit. */
bool nt_parse_value_name(nt_parser *p, nt_span text, value_name *name);
/* What the name stands for; a stand-in if it is not defined yet. */
nt_instr *nt_parse_use(nt_parser *p, const value_name *name);
nt_instr *nt_parse_stand_in(nt_parser *p);
static inline bool is_stand_in(const nt_instr *value) {
    return !value->block;
}
/* Checks that the line has a result with a size, or has none, as the operation `name` needs. */
bool nt_parse_expect_result(nt_parser *p, const char *name, bool has_result);
/* Sets the operands from the line's. */
void nt_parse_link(nt_parser *p, nt_instr *instr);
/* Marks a value that stands for no line of its own, to be numbered after all the others. */
nt_instr *nt_parse_extra(nt_parser *p, nt_instr *instr, bool divergent);
void nt_parse_annotate(nt_parser *p, nt_instr *instr);
/* Makes the value the line's result. */
void nt_parse_define(nt_parser *p, nt_instr *value);
/* Inserts the line's instruction, and makes it the line's result. */
void nt_parse_emit(nt_parser *p, nt_instr *instr);
/* Ends a line. If it failed, its result is defined all the same, so that no more errors follow. */
void nt_parse_end_line(nt_parser *p);
/* Forgets the latest forward uses, as far as they have been defined since. */
void nt_parse_drop_defined(nt_parser *p);
void nt_parse_report_undefined(nt_parser *p);
void nt_parse_end_values(nt_parser *p);

/* ---- alu.c, constant.c, intrinsic.c, indices.c, texture.c, deref.c */
void nt_parse_alu_suffix(nt_parser *p, nt_span suffix);
void nt_parse_alu(nt_parser *p, nt_span name);
/* Takes `exact, preserve:sz,inf` and the like from the front of `text`; 0 if there is none. */
unsigned nt_take_fp_flags(nt_span *text);
/* The component that a swizzle letter names, or -1. */
int nt_component_of(char letter);
/* A number, `true` or `false`. */
uint64_t nt_parse_scalar(nt_parser *p, nt_span text, unsigned bit_size);
void nt_parse_constant(nt_parser *p, nt_span text);
void nt_parse_undef(nt_parser *p);
void nt_parse_intrinsic(nt_parser *p, nt_span name, nt_span indices);
/* Returns how many it wrote, at most NT_MAX_INDICES. */
unsigned nt_parse_indices(nt_parser *p, nt_span text, const nt_op_info *row, nt_index *indices);
/* Interns the text of one index. It is an error, at `at`, if that would not be read back as one. */
const char *nt_parse_index_text(nt_parser *p, const char *at, nt_span text);
void nt_parse_tex(nt_parser *p, nt_span type, nt_span name, nt_span tail);
void nt_parse_deref(nt_parser *p, nt_op op, nt_span cast_type, nt_span text,
                    const int64_t *literal);
void nt_parse_bind_indices(nt_parser *p);

/* ---- index_errors.c */
/* For the text of an index that its number does not stand for. */
void nt_parse_check_value(nt_parser *p, const nt_index_info *info, nt_span value);
void nt_parse_unknown_key(nt_parser *p, const nt_op_info *row, nt_span key);
/* For messages: "it takes base, access". */
void nt_list_indices(const nt_op_info *row, nt_buf *out);

/* ---- registers.c */
void nt_parse_decl_reg(nt_parser *p, nt_span name, uint64_t length);
reg_ref nt_parse_register(nt_parser *p, nt_span name, const int64_t *base, nt_instr *indirect);
void nt_parse_result_register(nt_parser *p, reg_ref reg, nt_span write_mask);
nt_instr *nt_parse_load_register(nt_parser *p, reg_ref reg);
void nt_parse_store_register(nt_parser *p, nt_instr *value);
/* The bits of the line's write mask, or all of the result's. */
unsigned nt_parse_write_mask(const nt_parser *p);
