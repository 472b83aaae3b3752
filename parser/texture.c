/* Texture instructions. One with an operation, a source or a flag that is in no table is carried as
 * an opaque intrinsic `@tex_OP`, whose indices hold the rest of its text. */
#include "parser/hand_written.h"

bool nt_read_gather_offsets(nt_span text, nt_tex *tex) {
    for (unsigned i = 0; i < 8; i++) {
        text = nt_span_after(text, NT_MIN(strspn(text.text, "{(), \t"), text.length));
        nt_span digits = {text.text, NT_MIN(strspn(text.text, "-0123456789"), text.length)};
        int64_t value;
        if (!nt_span_to_int(digits, &value) || value < INT8_MIN || value > INT8_MAX)
            return false;
        tex->offsets[i / 2][i % 2] = (int8_t)value;
        text = nt_span_after(text, digits.length);
    }
    return tex->has_offsets = true;
}

static bool read_numbered(nt_span text, nt_tex *tex) {
    int64_t number;
    if (!nt_span_to_int(nt_span_word(&text), &number) || number < 0 || number > UINT32_MAX)
        return false;
    if (nt_span_is(text, "(texture)"))
        tex->texture_index = (uint32_t)number;
    else if (nt_span_is(text, "(sampler)"))
        tex->sampler_index = (uint32_t)number;
    else if (nt_span_is(text, "(gather_component)") && number < 4)
        tex->gather_component = (uint8_t)number;
    else
        return false;
    return true;
}

static bool read_item(nt_span item, nt_tex *tex) {
    const nt_word *dim = nt_lookup(NT_NAMES_sampler_dim, item);
    bool *flag = nt_span_is(item, "implicit lod")          ? &tex->implicit_lod
                 : nt_span_is(item, "texture non-uniform") ? &tex->texture_non_uniform
                 : nt_span_is(item, "sampler non-uniform") ? &tex->sampler_non_uniform
                 : nt_span_is(item, "sparse")              ? &tex->sparse
                 : nt_span_is(item, "skip_helpers")        ? &tex->skip_helpers
                                                           : NULL;
    int64_t flags;
    if (dim)
        tex->dim = (uint8_t)dim->value;
    else if (flag)
        *flag = true;
    else if (nt_span_take(&item, "backend_flags=") && nt_span_to_int(item, &flags))
        tex->backend_flags = (uint32_t)flags;
    else
        return nt_span_ends(item, "(offsets)") ? nt_read_gather_offsets(item, tex)
                                               : read_numbered(item, tex);
    return true;
}

static nt_span take_item(nt_span *tail) {
    const char *start = (*tail = nt_span_trim(*tail)).text;
    if (nt_span_starts(*tail, "{"))
        nt_span_cut(tail, '}');
    return nt_span_between(start, nt_span_end(nt_span_cut(tail, ',')));
}

/* False if some word is unknown. */
static bool read_words(nt_parser *p, nt_span name, nt_span tail, nt_tex *tex) {
    bool known = nt_lookup(NT_NAMES_tex, name);
    if (!known)
        nt_parse_carry(p, name, "unknown-opcode", "texture operation",
                       nt_suggest_word(NT_NAMES_tex, name));
    nt_foreach_item(source, &p->operands) {
        if (nt_lookup(NT_NAMES_tex_src, source->tag))
            continue;
        nt_parse_carry(p, source->tag, "unknown-tex-source", "texture source",
                       nt_suggest_word(NT_NAMES_tex_src, source->tag));
        known = false;
    }
    while (tail.length) {
        nt_span item = take_item(&tail);
        if (read_item(item, tex))
            continue;
        nt_parse_carry(p, item, "unknown-tex-flag", "texture flag",
                       nt_suggest_word(NT_NAMES_sampler_dim, item));
        known = false;
    }
    return known;
}

static void emit_opaque(nt_parser *p, nt_span type, nt_span name, nt_span tail) {
    nt_buf text = {0};
    nt_buf_printf(&text, "tex_%.*s",
                  NT_SPAN_ARGS(nt_span_word(&(nt_span){name.text, name.length})));
    const nt_op_info *row = nt_parse_opaque_row(p, nt_buf_span(&text), NT_KIND_INTRINSIC);
    text.length = 0;
    nt_buf_printf(&text, "tex(%.*s", NT_SPAN_ARGS(type));
    nt_foreach_item(source, &p->operands)
        nt_buf_printf(&text, ", %.*s", NT_SPAN_ARGS(source->tag));
    nt_buf_printf(&text, "%s%.*s)", tail.length ? ", " : "", NT_SPAN_ARGS(tail));
    if (row) {
        nt_instr *instr = nt_intrinsic_new(p->fn, row, row->num_srcs, 1, p->line.bit_size,
                                           p->line.num_components);
        nt_as_intrinsic(instr)->indices[0].text =
            nt_parse_index_text(p, name.text, nt_buf_span(&text));
        nt_parse_link(p, instr);
        nt_parse_emit(p, instr);
    }
    nt_buf_free(&text);
}

void nt_parse_tex(nt_parser *p, nt_span type, nt_span name, nt_span tail) {
    const nt_word *dest_type = nt_lookup(NT_NAMES_alu_type, type);
    if (!dest_type && type.length) {
        nt_parse_unknown(p, type, "syntax", "type", nt_suggest_word(NT_NAMES_alu_type, type));
        return;
    }
    nt_tex tex = {.dest_type = dest_type ? (uint8_t)dest_type->value : 0, .dim = NT_DIM_UNKNOWN};
    const nt_word *op = nt_lookup(NT_NAMES_tex, name);
    nt_parse_tex_operands(p, &nt_op_infos[op ? op->value : NT_TEX_tex]);
    if (p->line.failed)
        return;
    tail = nt_parse_strip(p, tail);
    bool known = read_words(p, name, tail, &tex);
    if (op && (!dest_type || !p->line.bit_size))
        nt_parse_complete_tex(p, op->value, &tex);
    if (!nt_parse_expect_result(p, "tex", true))
        return;
    if (!known || !op) {
        emit_opaque(p, type.length ? type : nt_span_of("float32"), name, tail);
        return;
    }
    nt_instr *instr =
        nt_instr_new(p->fn, op->value, p->operands.count, p->line.bit_size, p->line.num_components);
    *nt_as_tex(instr) = tex;
    nt_parse_saw_operation(p, nt_info(instr), nt_op_releases(instr->op));
    for (uint32_t i = 0; i < instr->num_srcs; i++)
        instr->srcs[i].tex_src = nt_lookup(NT_NAMES_tex_src, p->operands.items[i].tag)->value;
    nt_parse_link(p, instr);
    nt_parse_emit(p, instr);
}
