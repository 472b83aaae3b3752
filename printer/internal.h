/* What the files of the printer share. */
#pragma once

#include "printer/printer.h"

typedef enum nt_line_kind {
    NT_LINE_TEXT, /* holds no number of a value or block */
    NT_LINE_INSTR,
    NT_LINE_IF, /* its instruction is the terminator that holds the condition */
    NT_LINE_LABEL,
    NT_LINE_SUCCS,
} nt_line_kind;

typedef struct nt_line {
    size_t end; /* the offset after its newline */
    nt_line_kind kind;
    const nt_function *fn;
    const nt_instr *instr; /* for a label and for `succs`, the block's terminator */
} nt_line;

typedef NT_VEC(nt_line) nt_printed_lines;

/* Zeroed but for `out` and `fn`, it prints instructions without padding or inference. */
typedef struct nt_printer {
    nt_buf *out;
    const nt_function *fn;
    nt_arena scratch;
    uint8_t *usage; /* by id, for nt_constant_usage; or NULL */
    NT_VEC(const nt_instr *) linked;
    unsigned name_width; /* of the column of value numbers; 0 for no padding */
    bool anonymous;      /* leave out the names of values and blocks, and all of a phi's operands */
    bool keeps_phi_order;
} nt_printer;

/* ---- shader.c */

/* nt_print_shader, which also lists the lines, in `arena`. */
void nt_print_lines(nt_shader *shader, nt_buf *out, nt_arena *arena, nt_printed_lines *lines);
/* Sets up padding and inference for a function. The caller frees `scratch` after the last one. */
void nt_printer_enter(nt_printer *p, const nt_function *fn);

/* ---- instr.c */

void nt_put_instr(nt_printer *p, const nt_instr *instr);
/* The value, and what it holds if it is a constant. */
void nt_put_operand(nt_printer *p, const nt_use *use);
/* With its key. */
void nt_put_index(nt_buf *out, const nt_instr *instr, const nt_index *index);
void nt_put_block_name(nt_printer *p, const nt_block *block);
/* In the order of their blocks; copies, if the phi has them in another. */
const nt_use *nt_sorted_phi_operands(nt_arena *arena, const nt_instr *phi);
/* The word for `value`, or else the number. */
void nt_put_word(nt_buf *out, nt_names names, uint32_t value);
void nt_put_words(nt_buf *out, nt_names names, uint32_t bits, char separator);

/* ---- deref.c */

void nt_put_deref(nt_printer *p, const nt_instr *instr);

/* ---- texture.c */

void nt_put_tex(nt_printer *p, const nt_instr *instr);

/* ---- constant.c */

/* The parentheses after `load_const`. */
void nt_put_constant(nt_printer *p, const nt_instr *constant);
/* The parentheses after a use of a constant. */
void nt_put_used_constant(nt_printer *p, const nt_use *use);

/* ---- usage.c */

enum { NT_USED_AS_INT = 1, NT_USED_AS_FLOAT = 2 };

/* The nt_alu_type that an instruction expects of this operand, or 0. */
unsigned nt_expected_type(const nt_use *use);
/* NT_USED_AS_INT and NT_USED_AS_FLOAT. */
unsigned nt_constant_usage(nt_printer *p, const nt_instr *constant);

/* ---- Small pieces of text */

static inline unsigned nt_decimal_digits(uint64_t value) {
    unsigned digits = 1;
    for (; value >= 10; value /= 10)
        digits++;
    return digits;
}

/* The last `digits` digits. */
static inline void nt_put_digits(nt_buf *out, uint64_t value, unsigned digits) {
    char *start = nt_buf_reserve(out, digits);
    out->length += digits;
    for (char *at = start + digits; at != start; value /= 10)
        *--at = (char)('0' + value % 10);
}

static inline void nt_put_unsigned(nt_buf *out, uint64_t value) {
    nt_put_digits(out, value, nt_decimal_digits(value));
}

static inline void nt_put_signed(nt_buf *out, int64_t value) {
    if (value < 0)
        nt_buf_putc(out, '-');
    nt_put_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static inline void nt_put_spaces(nt_buf *out, size_t count) {
    /* Whole strides compile to one store each, where memset would be a call. */
    enum { STRIDE = 16 };
    char *at = nt_buf_reserve(out, count + STRIDE);
    out->length += count;
    memset(at, ' ', STRIDE);
    if (count > STRIDE)
        memset(at + STRIDE, ' ', count - STRIDE);
}

static inline void nt_put_op_name(nt_buf *out, const nt_op_info *info) {
    /* Copying the whole field takes a few stores, where the exact length would take a call. */
    memcpy(nt_buf_reserve(out, sizeof info->name), info->name, sizeof info->name);
    out->length += info->name_length;
}

static inline void nt_put_comma(nt_buf *out, size_t position) {
    if (position)
        nt_buf_puts(out, ", ");
}

/* `text` between two others, or nothing when it is NULL. */
static inline void nt_put_optional(nt_buf *out, const char *before, const char *text,
                                   const char *after) {
    if (!text)
        return;
    nt_buf_puts(out, before);
    nt_buf_puts(out, text);
    nt_buf_puts(out, after);
}

static inline void nt_put_if(nt_buf *out, bool condition, const char *text) {
    if (condition)
        nt_buf_puts(out, text);
}

static inline bool nt_prints_old_form(const nt_printer *p, nt_old_form form) {
    return p->fn->shader->pool->old_forms & form;
}

/* The releases whose format is written. */
static inline nt_releases nt_printed_releases(const nt_printer *p) {
    const nt_shader *shader = p->fn->shader;
    return nt_has(shader, NT_FEATURE_own_format) ? shader->releases : NT_DEFAULT_RELEASES;
}

/* NULL for the many instructions that have none. */
static inline const nt_notes *nt_printer_notes(const nt_printer *p, const nt_instr *instr) {
    return instr->id < p->fn->notes.count ? p->fn->notes.items[instr->id] : NULL;
}
