/* Derefs: one step from the parent, and then, as a comment, the whole chain from its root.
 *     deref_array &(*%5)[2] (ssbo float)  // &((Data *)%4)->weights[2] */
#include "printer/internal.h"

/* A longer chain is shown from the middle, so that the text stays linear, and finite on a cycle. */
enum { MAX_CHAIN = 128 };

static bool is_step(const nt_instr *instr) {
    return nt_is_deref(instr) && instr->op != NT_OP_deref_var && instr->op != NT_OP_deref_cast;
}

static void put_root(nt_printer *p, const nt_instr *root) {
    const nt_deref *deref = nt_as_deref(root);
    if (root->op == NT_OP_deref_var) {
        nt_buf_puts(p->out, deref->var->name);
    } else {
        nt_put_optional(p->out, "(", deref->type->name, " *)");
        nt_put_operand(p, &root->srcs[0]);
    }
}

static void put_step(nt_printer *p, const nt_instr *step, bool from_pointer) {
    nt_buf *out = p->out;
    if (step->op == NT_OP_deref_struct) {
        nt_put_optional(out, from_pointer ? "->" : ".", nt_as_deref(step)->member, "");
        nt_put_optional(out, " (", nt_as_deref(step)->member_format, ")");
        return;
    }
    nt_buf_putc(out, '[');
    const nt_instr *index = step->num_srcs > 1 ? nt_src(step, 1) : NULL;
    if (step->num_srcs < 2)
        nt_buf_putc(out, '*');
    else if (index && nt_is_const(index) && index->num_components == 1)
        nt_put_signed(out, nt_sign_extend(nt_const_values(index)[0], index->bit_size));
    else
        nt_put_operand(p, &step->srcs[1]);
    nt_buf_putc(out, ']');
}

/* The first step of a chain, which starts at `root` or, if that is NULL, at its own operand. */
static void put_first_step(nt_printer *p, const nt_instr *root, const nt_instr *step) {
    bool from_pointer = !root || root->op == NT_OP_deref_cast;
    bool is_member = step->op == NT_OP_deref_struct;
    bool wrapped = from_pointer && (root || !is_member);
    nt_put_if(p->out, wrapped, "(");
    nt_put_if(p->out, wrapped && !is_member, "*");
    if (root)
        put_root(p, root);
    else
        nt_put_operand(p, &step->srcs[0]);
    nt_put_if(p->out, wrapped, ")");
    put_step(p, step, from_pointer);
}

/* That of the variable at the root, which later releases look for through casts too. */
static nt_precision precision_of(const nt_printer *p, const nt_instr *instr) {
    bool through_casts = nt_printed_releases(p) & NT_FEATURE_precision_through_casts;
    for (unsigned i = 0; i < MAX_CHAIN && instr && nt_is_deref(instr); i++) {
        if (instr->op == NT_OP_deref_var)
            return nt_as_deref(instr)->var->precision;
        if (instr->op == NT_OP_deref_cast && !through_casts)
            break;
        instr = nt_src(instr, 0);
    }
    return 0;
}

static void put_info(nt_printer *p, const nt_instr *instr) {
    nt_buf *out = p->out;
    nt_buf_puts(out, " (");
    nt_put_words(out, NT_NAMES_mode, nt_as_deref(instr)->modes, '|');
    nt_buf_putc(out, ' ');
    nt_precision precision = precision_of(p, instr);
    if (precision && !nt_prints_old_form(p, NT_DEREFS_WITHOUT_PRECISION)) {
        nt_put_word(out, NT_NAMES_precision, precision);
        nt_buf_putc(out, ' ');
    }
    nt_buf_puts(out, nt_as_deref(instr)->type->name);
    nt_buf_putc(out, ')');
}

static void put_cast_layout(nt_buf *out, const nt_deref *cast) {
    nt_buf_puts(out, "  (ptr_stride=");
    nt_put_unsigned(out, cast->ptr_stride);
    nt_buf_puts(out, ", align_mul=");
    nt_put_unsigned(out, cast->align_mul);
    nt_buf_puts(out, ", align_offset=");
    nt_put_unsigned(out, cast->align_offset);
    nt_buf_putc(out, ')');
}

static void put_chain(nt_printer *p, const nt_instr *instr) {
    const nt_instr *steps[MAX_CHAIN], *root = instr;
    unsigned count = 0;
    do {
        steps[count++] = root;
        root = nt_src(root, 0);
    } while (root && is_step(root) && count < MAX_CHAIN);
    if (root && (!nt_is_deref(root) || is_step(root)))
        root = NULL;

    put_first_step(p, NULL, instr);
    put_info(p, instr);
    nt_put_if(p->out, instr->flags & NT_IN_BOUNDS, "  (in bounds)");
    nt_buf_puts(p->out, "  // &");
    put_first_step(p, root, steps[--count]);
    while (count)
        put_step(p, steps[--count], false);
}

void nt_put_deref(nt_printer *p, const nt_instr *instr) {
    nt_op op = instr->op == NT_OP_deref_array_wildcard ? NT_OP_deref_array : instr->op;
    nt_buf_add(p->out, nt_op_infos[op].name, nt_op_infos[op].name_length);
    nt_buf_putc(p->out, ' ');
    nt_put_if(p->out, op != NT_OP_deref_cast, "&");
    if (is_step(instr)) {
        put_chain(p, instr);
        return;
    }
    put_root(p, instr);
    put_info(p, instr);
    if (op == NT_OP_deref_cast)
        put_cast_layout(p->out, nt_as_deref(instr));
}
