/* ALU instructions. The source modifiers and `.sat` of Mesa 22.3 become instructions of their own.
 */
#include "parser/hand_written.h"

int nt_component_of(char letter) {
    return letter >= 'a' && letter <= 'p'   ? letter - 'a'
           : letter >= 'x' && letter <= 'z' ? letter - 'x'
           : letter == 'w'                  ? 3
                                            : -1;
}

unsigned nt_take_fp_flags(nt_span *text) {
    static const struct {
        char word[16];
        unsigned flags;
    } words[] = {
        {"exact", NT_EXACT},
        {"no-contract", NT_NO_CONTRACT | NT_NO_TRANSFORM},
        {"no-reassoc", NT_NO_REASSOC | NT_NO_TRANSFORM},
        {"no-transform", NT_NO_TRANSFORM},
        {"sz", NT_PRESERVE_SZ},
        {"inf", NT_PRESERVE_INF},
        {"nan", NT_PRESERVE_NAN},
    };
    unsigned flags = 0;
    for (bool preserving = false; text->length;) {
        nt_span rest = *text, word = nt_span_cut(&rest, ',');
        preserving |= nt_span_take(&word, "preserve:");
        size_t i = 0;
        while (i < NT_COUNT(words) && !nt_span_is(word, words[i].word))
            i++;
        if (i == NT_COUNT(words) || preserving != !!(words[i].flags & NT_PRESERVE_ALL))
            break;
        flags |= words[i].flags;
        *text = rest;
    }
    return flags;
}

/* A comment counts only if it is flags and nothing else, though another comment may follow it. */
static unsigned comment_flags(nt_parser *p) {
    if (!p->line.comment.length)
        return 0;
    nt_span text = nt_parse_strip(p, p->line.comment);
    nt_span rest = text;
    unsigned flags = nt_take_fp_flags(&rest);
    if (rest.length)
        nt_parse_check_flag_comment(p, text);
    return rest.length ? 0 : flags;
}

/* An empty suffix is the `!` of the older releases. */
void nt_parse_alu_suffix(nt_parser *p, nt_span suffix) {
    if (!suffix.length)
        p->line.flags |= nt_parse_saw_exact_mark(p);
    else if (nt_span_is(suffix, "nsw"))
        p->line.flags |= NT_NSW;
    else if (nt_span_is(suffix, "nuw"))
        p->line.flags |= NT_NUW;
    else if (nt_span_is(suffix, "sat"))
        p->line.saturate = true;
    else
        nt_parse_unknown(p, suffix, "syntax", "suffix", NULL);
}

/* The letters go to the channels that are set in `written`, in order. */
static nt_swizzle read_swizzle(nt_parser *p, const operand *source, unsigned written) {
    unsigned channels = (unsigned)__builtin_popcount(written), given = (unsigned)source->tag.length;
    if (source->is_literal)
        return nt_splat(0);
    if (!given) {
        if (!is_stand_in(source->def) && source->def->num_components != channels) {
            nt_parse_error(p, p->text + source->offset, "alu-swizzle-length",
                           "%u component%s read here, but %s has %u: give a swizzle", channels,
                           channels == 1 ? " is" : "s are", nt_name(source->def).text,
                           source->def->num_components);
        }
        /* Under a write mask, the channels that are not written must still name a component. */
        return p->line.write_mask.length ? NT_IDENTITY & nt_bit_mask(4 * channels) : NT_IDENTITY;
    }
    if (given != channels) {
        nt_parse_error(p, source->tag.text, "alu-swizzle-length",
                       "%u component%s read here, but the swizzle names %u", channels,
                       channels == 1 ? " is" : "s are", given);
    }
    nt_swizzle swizzle = 0;
    for (const char *letter = source->tag.text; written && letter < nt_span_end(source->tag);
         letter++, written &= written - 1) {
        int component = nt_component_of(*letter);
        if (component < 0)
            nt_parse_error(p, letter, "alu-swizzle", "'%c' names no component: use xyzw, or a to p",
                           *letter);
        swizzle =
            nt_swizzle_with(swizzle, (unsigned)__builtin_ctz(written), (unsigned)component & 15);
    }
    return swizzle;
}

static nt_instr *apply_modifiers(nt_parser *p, const operand *source, unsigned type) {
    nt_instr *value = source->def;
    if (!source->absolute && !source->negate)
        return value;
    bool is_float = nt_type_base(type) == NT_TYPE_float, divergent = value->flags & NT_DIVERGENT;
    nt_builder b = nt_parse_builder(p);
    if (source->absolute)
        value = nt_parse_extra(p, nt_build1(&b, is_float ? NT_ALU_fabs : NT_ALU_iabs, value),
                               divergent);
    if (source->negate)
        value = nt_parse_extra(p, nt_build1(&b, is_float ? NT_ALU_fneg : NT_ALU_ineg, value),
                               divergent);
    return value;
}

static bool check_operands(nt_parser *p, const nt_op_info *info, nt_span name) {
    if (p->operands.count != info->num_srcs) {
        nt_parse_error(p, name.text, "alu-operand-count", "'%s' takes %u operand%s, not %u",
                       info->name, info->num_srcs, nt_plural(info->num_srcs), p->operands.count);
    }
    if (p->line.saturate && nt_type_base(info->dest_type) != NT_TYPE_float)
        nt_parse_error(p, name.text, "alu-modifier", "'.sat' needs a float result");
    if (info->op == NT_ALU_mov && (p->operands.items[0].absolute || p->operands.items[0].negate))
        nt_parse_error(p, name.text, "alu-modifier", "'mov' takes no source modifier");
    return !p->line.failed;
}

/* A hand-written result needs no size where the operands give it. */
static void infer_size(nt_parser *p, const nt_op_info *info) {
    unsigned bit_size = nt_type_size(info->dest_type), width = info->dest_components;
    for (uint32_t i = 0; i < p->operands.count; i++) {
        const operand *source = &p->operands.items[i];
        /* A value that is not defined yet tells nothing, and a constant suits any width. */
        bool known = !is_stand_in(source->def);
        if (!bit_size && known && !nt_type_size(info->src_types[i]))
            bit_size = source->def->bit_size;
        if (!width && !info->src_components[i] && !source->is_literal &&
            (known || source->tag.length))
            width = source->tag.length ? (unsigned)source->tag.length : source->def->num_components;
    }
    nt_parse_size(p, line_start(p), bit_size ? bit_size : 32, NT_MAX(width, 1));
}

static void emit(nt_parser *p, nt_instr *alu) {
    alu->flags = (uint16_t)(p->line.flags | comment_flags(p));
    if (p->line.saturate) {
        nt_builder b = nt_parse_builder(p);
        nt_instr *raw = nt_parse_extra(p, nt_build(&b, alu), p->line.mark != MARK_CON);
        alu = nt_instr_new(p->fn, NT_ALU_fsat, 1, raw->bit_size, raw->num_components);
        alu->flags = raw->flags & NT_FP_FLAGS;
        nt_set_src(alu, 0, raw);
    }
    nt_parse_emit(p, alu);
}

static void parse_foreign(nt_parser *p, nt_span name) {
    if (nt_lookup(NT_NAMES_intrinsic, name))
        nt_parse_error(p, name.text, "syntax", "an intrinsic is written '@%.*s'",
                       NT_SPAN_ARGS(name));
    const nt_op_info *info = nt_parse_foreign_row(p, name, NT_KIND_ALU);
    if (!info || !check_operands(p, info, name) || !nt_parse_expect_result(p, info->name, true))
        return;
    nt_instr *instr = nt_intrinsic_new(p->fn, info, info->num_srcs, info->num_srcs,
                                       p->line.bit_size, p->line.num_components);
    for (unsigned i = 0; i < info->num_srcs; i++) {
        operand *source = &p->operands.items[i];
        nt_parse_literal(p, source, 0, 1);
        unsigned letters = (unsigned)NT_MIN(source->tag.length, NT_MAX_COMPONENTS);
        instr->srcs[i].swizzle =
            letters ? read_swizzle(p, source, (unsigned)nt_bit_mask(letters)) : NT_IDENTITY;
        nt_as_intrinsic(instr)->indices[i].value = (int32_t)letters;
        nt_set_src(instr, i, apply_modifiers(p, source, NT_TYPE_float));
    }
    emit(p, instr);
}

/* Mesa 20 still had `fne`, `fne32` and so on for what are now `fneu` and `fneu32`. */
static const nt_word *renamed_opcode(const nt_parser *p, nt_span name) {
    char renamed[8] = "fneu";
    if (!nt_has(p->shader, NT_FEATURE_register_operands) || !nt_span_take(&name, "fne") ||
        name.length > 2)
        return NULL;
    memcpy(renamed + strlen(renamed), name.text, name.length);
    return nt_lookup(NT_NAMES_alu, nt_span_of(renamed));
}

void nt_parse_alu(nt_parser *p, nt_span name) {
    const nt_word *word = nt_lookup(NT_NAMES_alu, name);
    word = word ? word : renamed_opcode(p, name);
    if (!word || (has_taught_rows(p) && nt_parse_taught_row(p, name, NT_KIND_ALU))) {
        parse_foreign(p, name);
        return;
    }
    const nt_op_info *info = &nt_op_infos[word->value];
    if (!nt_has(p->shader, info->releases))
        nt_parse_saw_operation(p, info, nt_op_releases(info->op));
    if (!check_operands(p, info, name))
        return;
    if (p->line.has_literal)
        nt_parse_alu_literals(p, info);
    if (!p->line.bit_size)
        infer_size(p, info);
    if (!nt_parse_expect_result(p, info->name, true))
        return;
    unsigned width = p->line.result_reg.decl && info->dest_components ? info->dest_components
                                                                      : p->line.num_components;
    nt_instr *alu = nt_instr_new(p->fn, info->op, info->num_srcs, p->line.bit_size, width);
    for (unsigned i = 0; i < info->num_srcs; i++) {
        const operand *source = &p->operands.items[i];
        unsigned fixed = (unsigned)info->src_components[i];
        alu->srcs[i].swizzle =
            read_swizzle(p, source, fixed ? (unsigned)nt_bit_mask(fixed) : nt_parse_write_mask(p));
        nt_set_src(alu, i, apply_modifiers(p, source, info->src_types[i]));
    }
    emit(p, alu);
}
