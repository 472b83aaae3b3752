/* One instruction, from its result to its last note. */
#include <stdlib.h>

#include "ir/query.h"
#include "printer/internal.h"

void nt_put_word(nt_buf *out, nt_names names, uint32_t value) {
    const char *word = nt_spelling(names, value);
    if (word)
        nt_buf_puts(out, word);
    else
        nt_put_unsigned(out, value);
}

void nt_put_words(nt_buf *out, nt_names names, uint32_t bits, char separator) {
    unsigned count;
    const nt_word *word = nt_words(names, &count);
    for (uint32_t left = bits; left && count; word++, count--) {
        if (!(left & word->value))
            continue;
        if (left != bits)
            nt_buf_putc(out, separator);
        nt_buf_add(out, nt_word_text(word), word->length);
        left &= ~word->value;
    }
}

static void put_value(nt_printer *p, const nt_instr *value) {
    nt_buf_putc(p->out, '%');
    if (p->anonymous)
        return;
    if (!value) {
        nt_buf_putc(p->out, '?');
        return;
    }
    const nt_notes *notes = nt_printer_notes(p, value);
    if (notes && notes->symbol)
        nt_buf_puts(p->out, notes->symbol);
    else
        nt_put_unsigned(p->out, value->number);
    if (notes)
        nt_put_optional(p->out, ".", notes->debug_name, "");
}

void nt_put_operand(nt_printer *p, const nt_use *use) {
    put_value(p, use->def);
    if (use->def && nt_is_const(use->def))
        nt_put_used_constant(p, use);
}

void nt_put_block_name(nt_printer *p, const nt_block *block) {
    nt_buf_putc(p->out, 'b');
    if (!block)
        nt_buf_putc(p->out, '?');
    else if (!p->anonymous)
        nt_put_unsigned(p->out, block->index);
}

static void put_result(nt_printer *p, const nt_instr *instr, const nt_notes *notes) {
    nt_buf *out = p->out;
    if (p->fn->divergence_info)
        nt_buf_add(out, instr->flags & NT_DIVERGENT ? "div " : "con ", 4);
    size_t start = out->length;
    nt_put_unsigned(out, instr->bit_size);
    if (instr->num_components != 1) {
        nt_buf_putc(out, 'x');
        nt_put_unsigned(out, instr->num_components);
    }
    size_t name = notes && notes->symbol ? strlen(notes->symbol) : nt_decimal_digits(instr->number);
    size_t used = out->length - start + name, column = sizeof "32x16" + p->name_width;
    nt_put_spaces(out, p->name_width && used < column ? column - used : 1);
    put_value(p, instr);
    nt_buf_puts(out, " = ");
}

/* ---- ALU */

static const char *component_letters(unsigned width) {
    return width <= 4 ? "xyzw" : "abcdefghijklmnop";
}

static void put_swizzle(nt_buf *out, const nt_use *use, unsigned channels) {
    channels = NT_MIN(channels, NT_MAX_COMPONENTS);
    unsigned width = use->def ? use->def->num_components : 1;
    /* An operand that is too narrow must still show what is read. */
    if (use->swizzle & UINT64_C(0xcccccccccccccccc) & nt_bit_mask(4 * channels))
        width = NT_MAX_COMPONENTS;
    nt_buf_putc(out, '.');
    for (unsigned i = 0; i < channels; i++)
        nt_buf_putc(out, component_letters(width)[nt_swizzle_at(use->swizzle, i)]);
}

static void put_fp_flags(nt_buf *out, unsigned flags) {
    if (flags & NT_NO_CONTRACT)
        nt_buf_puts(out, flags & NT_NO_REASSOC ? "exact" : "no-contract");
    else if (flags & NT_EXACT)
        nt_buf_puts(out, flags & NT_NO_REASSOC ? "no-reassoc" : "no-transform");
    if (!(flags & NT_PRESERVE_ALL))
        return;
    nt_put_comma(out, flags & NT_EXACT);
    nt_buf_puts(out, "preserve:");
    nt_put_if(out, flags & NT_PRESERVE_SZ, "sz,");
    nt_put_if(out, flags & NT_PRESERVE_INF, "inf,");
    nt_put_if(out, flags & NT_PRESERVE_NAN, "nan,");
    out->length--;
}

/* How many letters the swizzle of operand i is printed with. */
static unsigned swizzle_length(const nt_instr *instr, unsigned i) {
    if (!nt_is_alu(instr))
        return nt_as_intrinsic(instr)->indices[i].value;
    const nt_use *use = &instr->srcs[i];
    unsigned channels = nt_alu_channels(instr, i);
    bool whole = use->def && use->def->num_components == channels &&
                 nt_swizzles_equal(use->swizzle, NT_IDENTITY, channels);
    return whole ? 0 : channels;
}

static void put_alu(nt_printer *p, const nt_instr *instr) {
    nt_buf *out = p->out;
    nt_put_op_name(out, nt_info(instr));
    bool is_marked = (instr->flags & NT_FP_FLAGS) == NT_EXACT &&
                     !(nt_printed_releases(p) & NT_FEATURE_fp_math_ctrl);
    nt_put_if(out, is_marked, "!");
    nt_put_if(out, instr->flags & NT_NSW, ".nsw");
    nt_put_if(out, instr->flags & NT_NUW, ".nuw");
    nt_put_if(out, instr->num_srcs, " ");
    for (uint32_t i = 0; i < instr->num_srcs; i++) {
        nt_put_comma(out, i);
        nt_put_operand(p, &instr->srcs[i]);
        unsigned letters = swizzle_length(instr, i);
        if (letters)
            put_swizzle(out, &instr->srcs[i], letters);
    }
    if (instr->flags & NT_FP_FLAGS && !is_marked) {
        nt_buf_puts(out, " // ");
        put_fp_flags(out, instr->flags);
    }
}

/* ---- Intrinsics */

static void put_write_mask(nt_buf *out, const nt_instr *instr, uint32_t mask) {
    const char *letters = component_letters(mask > 15 ? 16 : nt_intrinsic_width(instr));
    for (mask &= 0xffff; mask; mask &= mask - 1)
        nt_buf_putc(out, letters[__builtin_ctz(mask)]);
}

static void put_bit_set(nt_buf *out, nt_names names, uint32_t bits) {
    if (names == NT_NAMES_mem_semantics && !(bits & (NT_MEM_SEMANTICS_ACQ | NT_MEM_SEMANTICS_REL)))
        nt_buf_puts(out, bits ? "NONE|" : "NONE");
    else if (!bits)
        nt_buf_puts(out, names == NT_NAMES_access ? "none" : "0");
    nt_put_words(out, names, bits, '|');
}

static inline void put_index(nt_buf *out, const nt_instr *instr, const nt_index *index) {
    const nt_index_info *info = &nt_index_infos[index->key];
    if (index->text) {
        nt_buf_puts(out, index->text);
        return;
    }
    if (info->key_length) {
        memcpy(nt_buf_reserve(out, sizeof info->key), info->key, sizeof info->key);
        out->length += info->key_length;
        nt_buf_putc(out, '=');
    }
    switch (info->form) {
    case NT_FORM_BOOL: nt_buf_puts(out, index->value ? "true" : "false"); break;
    case NT_FORM_ENUM: nt_put_word(out, info->names, index->value); break;
    case NT_FORM_BITS: put_bit_set(out, info->names, index->value); break;
    case NT_FORM_ALU_OP: nt_put_word(out, NT_NAMES_alu, index->value); break;
    case NT_FORM_MASK: put_write_mask(out, instr, index->value); break;
    case NT_FORM_FP:
        nt_put_if(out, !(index->value & NT_FP_FLAGS), "fp-fast-math");
        put_fp_flags(out, index->value);
        break;
    default: nt_put_signed(out, index->value);
    }
}

void nt_put_index(nt_buf *out, const nt_instr *instr, const nt_index *index) {
    put_index(out, instr, index);
}

static void put_indices(nt_buf *out, const nt_instr *instr) {
    const nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    bool open = false;
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        const nt_index *index = &intrinsic->indices[i];
        if (index->text ? !index->text[0] : nt_index_infos[index->key].form == NT_FORM_TEXT)
            continue;
        nt_buf_add(out, open ? ", " : " (", 2);
        open = true;
        put_index(out, instr, index);
    }
    nt_put_if(out, open, ")");
}

static void put_intrinsic(nt_printer *p, const nt_instr *instr) {
    nt_buf_putc(p->out, '@');
    nt_put_op_name(p->out, nt_info(instr));
    for (uint32_t i = 0; i < instr->num_srcs; i++) {
        nt_buf_add(p->out, i ? ", " : " (", 2);
        nt_put_operand(p, &instr->srcs[i]);
    }
    nt_put_if(p->out, instr->num_srcs, ")");
    put_indices(p->out, instr);
}

/* ---- Phis, calls and jumps */

static const nt_block *source_block(const nt_use *use) {
    return use->edge ? use->edge->block : NULL;
}

static int by_source_block(const void *left, const void *right) {
    const nt_use *a = left, *b = right;
    int64_t a_index = source_block(a) ? (int64_t)source_block(a)->index : -1;
    int64_t b_index = source_block(b) ? (int64_t)source_block(b)->index : -1;
    return (a_index > b_index) - (a_index < b_index);
}

const nt_use *nt_sorted_phi_operands(nt_arena *arena, const nt_instr *phi) {
    for (uint32_t i = 1; i < phi->num_srcs; i++) {
        if (by_source_block(&phi->srcs[i - 1], &phi->srcs[i]) > 0) {
            size_t size = phi->num_srcs * sizeof(nt_use);
            nt_use *copies = memcpy(nt_arena_raw(arena, size), phi->srcs, size);
            qsort(copies, phi->num_srcs, sizeof(nt_use), by_source_block);
            return copies;
        }
    }
    return phi->srcs;
}

static void put_phi(nt_printer *p, const nt_instr *phi) {
    nt_buf_puts(p->out, "phi ");
    if (p->anonymous)
        return;
    bool keeps_order = p->keeps_phi_order || nt_printed_releases(p) & NT_FEATURE_old_print_forms;
    const nt_use *uses = keeps_order ? phi->srcs : nt_sorted_phi_operands(&p->scratch, phi);
    for (uint32_t i = 0; i < phi->num_srcs; i++) {
        nt_put_comma(p->out, i);
        nt_put_block_name(p, source_block(&uses[i]));
        nt_buf_puts(p->out, ": ");
        nt_put_operand(p, &uses[i]);
    }
}

static void put_call(nt_printer *p, const nt_instr *instr) {
    const nt_function *callee = nt_as_call(instr)->callee;
    uint32_t arguments = instr->num_srcs;
    nt_put_op_name(p->out, nt_info(instr));
    nt_put_optional(p->out, " ", callee->name, " ");
    if (nt_as_call(instr)->indirect && arguments) {
        nt_buf_puts(p->out, "(indirect ");
        nt_put_operand(p, &instr->srcs[--arguments]);
        nt_buf_puts(p->out, ") ");
    }
    for (uint32_t i = 0; i < arguments; i++) {
        nt_put_comma(p->out, i);
        if (i < callee->num_params)
            nt_put_optional(p->out, "", callee->params[i].name, " ");
        nt_put_operand(p, &instr->srcs[i]);
    }
}

static void put_jump(nt_printer *p, const nt_instr *jump) {
    if (jump->op != NT_JUMP_goto && jump->op != NT_JUMP_goto_if) {
        nt_put_op_name(p->out, nt_info(jump));
        return;
    }
    nt_buf_puts(p->out, "goto ");
    if (jump->op == NT_JUMP_goto_if && jump->num_srcs) {
        nt_put_block_name(p, jump->block->targets[1]);
        nt_buf_puts(p->out, " if ");
        nt_put_operand(p, &jump->srcs[0]);
        nt_buf_puts(p->out, " else ");
    }
    nt_put_block_name(p, jump->block->targets[0]);
}

void nt_put_instr(nt_printer *p, const nt_instr *instr) {
    const nt_notes *notes = nt_printer_notes(p, instr);
    if (nt_has_def(instr))
        put_result(p, instr, notes);
    switch ((nt_kind)nt_info(instr)->kind) {
    case NT_KIND_ALU: put_alu(p, instr); break;
    case NT_KIND_INTRINSIC: put_intrinsic(p, instr); break;
    case NT_KIND_CONST:
        nt_buf_puts(p->out, "load_const");
        nt_put_constant(p, instr);
        break;
    case NT_KIND_UNDEF: nt_buf_puts(p->out, "undefined"); break;
    case NT_KIND_PHI: put_phi(p, instr); break;
    case NT_KIND_DEREF: nt_put_deref(p, instr); break;
    case NT_KIND_TEX: nt_put_tex(p, instr); break;
    case NT_KIND_CALL: put_call(p, instr); break;
    case NT_KIND_JUMP: put_jump(p, instr); break;
    }
    if (notes && !p->anonymous) {
        nt_put_optional(p->out, "  // ", notes->variable, "");
        nt_put_optional(p->out, " ", notes->suffix, "");
    }
}

void nt_print_instr(const nt_instr *instr, nt_buf *out) {
    nt_printer p = {.out = out, .fn = instr->block->fn};
    nt_put_instr(&p, instr);
    nt_arena_free(&p.scratch);
}
