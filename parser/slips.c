/* Warnings about hand-written text that is valid, but probably not what was meant. A slip of these
 * kinds changes what a test tests, and the test may well pass all the same. */
#include <ctype.h>

#include "parser/hand_written.h"

static nt_loc loc_of(const nt_parser *p, const char *at) {
    return nt_shader_loc(p->shader, offset_of(p, at));
}

/* ---- Comments that are nearly syntax */

static void report_comment(nt_parser *p, nt_span comment, const char *message) {
    if (p->options->strict)
        nt_parse_error(p, comment.text, "flag-comment", "%s", message);
    else
        nt_warning(p->diags, loc_of(p, comment.text), "flag-comment", "%s", message);
}

/* A near miss counts only if it is not the start of a sentence, as "exactly one" is. */
static bool starts_like_flag(nt_span comment) {
    static const char flags[][16] = {"exact", "preserve", "no-contract", "no-reassoc",
                                     "no-transform"};
    char word[24];
    size_t length = 0;
    for (; length < NT_MIN(comment.length, sizeof word); length++) {
        char c = comment.text[length];
        if (!isalpha((unsigned char)c) && c != '-' && c != '_')
            break;
        word[length] = (char)tolower((unsigned char)c);
    }
    nt_suggestion near = {{word, length}};
    for (size_t i = 0; i < NT_COUNT(flags); i++)
        nt_suggest(&near, flags[i]);
    bool stands_alone = length == comment.length || strchr(",:", comment.text[length]);
    return near.best && (!near.distance || stands_alone);
}

void nt_parse_check_flag_comment(nt_parser *p, nt_span comment) {
    if (starts_like_flag(comment)) {
        report_comment(p, comment,
                       "this comment is not read as flags: write them as in '// exact, "
                       "preserve:sz,inf', and put any other text after a second '//'");
    }
}

void nt_parse_check_plain_comment(nt_parser *p) {
    if (!p->line.comment.length || !nt_is_hand_written(p->shader))
        return;
    nt_span comment = nt_parse_strip(p, p->line.comment), rest = comment;
    if (nt_take_fp_flags(&rest) && !rest.length)
        report_comment(p, comment, "only an ALU instruction takes flags in a comment");
    rest = comment;
    nt_span_take(&rest, "don't ");
    if (nt_span_is(rest, "flatten") || nt_span_is(rest, "unroll"))
        report_comment(p, comment, "a hint goes before the brace, as in 'if %c // flatten {'");
}

/* ---- Integers that are read as floats */

void nt_parse_note_integer(nt_parser *p, nt_instr *constant, unsigned component, nt_span text) {
    if (constant->bit_size >= 16 && nt_const_values(constant)[component] && nt_is_decimal(text)) {
        written_integer found = {.constant = constant, .component = component, .text = text};
        nt_push(&p->scratch, &p->integers, found);
    }
}

/* For instructions that read a whole operand. */
static bool reads_floats(const nt_use *use) {
    const nt_instr *user = use->user;
    unsigned type = 0;
    if (user->kind == NT_KIND_TEX)
        type = nt_tex_source_type(nt_info(user), use->tex_src);
    else if (user->op == NT_INTR_store_deref && use != user->srcs && nt_is_deref(nt_src(user, 0)))
        type = nt_as_deref(nt_src(user, 0))->type->scalar;
    else if (user->kind == NT_KIND_INTRINSIC && nt_info(user)->flags & NT_DERIVATIVE)
        type = NT_TYPE_float;
    return nt_type_base(type) == NT_TYPE_float;
}

/* An instruction that reads the component as a float, itself or through moves, selects and phis.
 * `budget` limits the uses that are looked at. */
static const nt_instr *find_float_user(const nt_instr *value, unsigned component, unsigned depth,
                                       int *budget) {
    for (const nt_use *use = value->uses; use && --*budget > 0; use = use->next) {
        const nt_instr *user = use->user, *found = NULL;
        unsigned i = (unsigned)(use - user->srcs);
        if (reads_floats(use))
            return user;
        if (nt_is_phi(user) && depth)
            found = find_float_user(user, component, depth - 1, budget);
        for (unsigned c = 0; nt_is_alu(user) && c < nt_alu_channels(user, i) && !found; c++) {
            if (nt_swizzle_at(use->swizzle, c) != component)
                continue;
            if (nt_type_base(nt_info(user)->src_types[i]) == NT_TYPE_float)
                return user;
            if (depth && (nt_is_vec_or_mov(user) || (user->op == NT_ALU_bcsel && i)))
                found =
                    find_float_user(user, user->op == NT_ALU_bcsel ? c : c + i, depth - 1, budget);
        }
        if (found)
            return found;
    }
    return NULL;
}

void nt_parse_check_integers(nt_parser *p) {
    enum { DEPTH = 3, BUDGET = 256 };
    unsigned count = 0;
    nt_foreach_item(integer, &p->integers) {
        const nt_instr *user =
            find_float_user(integer->constant, integer->component, DEPTH, &(int){BUDGET});
        if (!user || p->errors || ++count > NT_MAX_ERRORS)
            continue;
        nt_warning(
            p->diags, loc_of(p, integer->text.text), "integer-as-float",
            "'%s' reads the bits of this integer as a float; write %.*s.0, or hex if the bits "
            "are meant",
            nt_info(user)->name, NT_SPAN_ARGS(integer->text));
    }
    p->integers.count = 0;
}

/* ---- Arrays declared as in C */

void nt_parse_check_var_name(nt_parser *p, const nt_type *type, nt_span name) {
    const char *bracket = memchr(name.text, '[', name.length);
    if (!bracket || !nt_span_ends(name, "]"))
        return;
    nt_span lengths = nt_span_between(bracket, nt_span_end(name));
    nt_warning(p->diags, loc_of(p, bracket), "variable-name",
               "these brackets are part of the name; an array is declared as '%s%.*s %.*s'",
               type->name, NT_SPAN_ARGS(lengths), (int)(bracket - name.text), name.text);
}
