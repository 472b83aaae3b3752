/* Derefs. The group `(MODES TYPE)` is found by its first word, since the name before it can hold
 * anything; a hand-written deref may leave it out where the variable or the parent tells. */
#include "ir/analysis/cfg.h"
#include "parser/hand_written.h"

typedef struct {
    nt_span name; /* what stands before the group */
    nt_span tail;
    uint32_t modes;
    uint8_t precision;
    const nt_type *type;
} deref_text;

static uint32_t read_modes(nt_span text) {
    uint32_t modes = 0;
    while (text.length) {
        const nt_word *mode = nt_lookup(NT_NAMES_mode, nt_span_cut(&text, '|'));
        if (!mode)
            return 0;
        modes |= mode->value;
    }
    return modes;
}

static const char *find_close(nt_span text) {
    int depth = 1;
    for (const char *at = text.text; at < nt_span_end(text); at++) {
        if (!(depth += (*at == '(') - (*at == ')')))
            return at;
    }
    return NULL;
}

static deref_text split(nt_parser *p, nt_span text) {
    const char *end = nt_span_end(text);
    deref_text parts = {text, {end, 0}};
    for (const char *open = text.text; (open = memchr(open, '(', (size_t)(end - open))); open++) {
        nt_span inside = {open + 1, NT_MIN((size_t)(end - open - 1), NT_MAX_NAME + 256)};
        if (!nt_is_blank(open[-1]) || !(parts.modes = read_modes(nt_span_word(&inside))))
            continue;
        const char *close = find_close(inside);
        if (!close) {
            nt_parse_error(p, open, "syntax", "this '(' is not closed");
            break;
        }
        nt_span type = nt_span_trim(nt_span_between(inside.text, close)), rest = type;
        const nt_word *precision = nt_lookup(NT_NAMES_precision, nt_span_word(&rest));
        parts.precision = precision ? (uint8_t)precision->value : 0;
        parts.type = nt_parse_type(p, precision ? rest : type);
        parts.name = nt_span_trim(nt_span_between(text.text, open));
        parts.tail = nt_span_trim(nt_span_between(close + 1, end));
        break;
    }
    return parts;
}

static uint32_t read_field(nt_parser *p, nt_span tail, const char *key) {
    const char *at = nt_span_find(tail, key);
    if (!at)
        return 0;
    nt_span digits = {at + strlen(key), strspn(at + strlen(key), "0123456789")};
    int64_t value = 0;
    if (!nt_span_to_int(digits, &value) || (uint64_t)value > UINT32_MAX)
        nt_parse_error(p, digits.text, "syntax", "expected a number of 32 bits");
    return (uint32_t)value;
}

static void read_var(nt_parser *p, nt_deref *deref, deref_text *parts) {
    if (!nt_span_take(&parts->name, "&")) {
        nt_parse_error(p, parts->name.text, "syntax", "expected '&' and the name of a variable");
        return;
    }
    deref->var = nt_parse_find_var(p, parts->name, parts->modes, parts->precision, parts->type);
    if (deref->var && deref->var->precision && parts->type && !parts->precision)
        nt_parse_saw_old_form(p, NT_DEREFS_WITHOUT_PRECISION);
    if (deref->var && !deref->type) {
        deref->type = deref->var->type;
        deref->modes = deref->var->mode;
    }
}

/* In pixel-local storage, the chain in the comment ends with the member's format. */
static const char *member_format(nt_parser *p, nt_span line) {
    const char *open = nt_span_ends(line, ")") ? memrchr(line.text, '(', line.length) : NULL;
    nt_span format = open ? nt_span_between(open + 1, nt_span_end(line) - 1) : nt_span_of("");
    return nt_lookup(NT_NAMES_format, format) ? nt_intern(p->shader, format) : NULL;
}

static void read_step(nt_parser *p, nt_instr *instr, const deref_text *parts, nt_span line) {
    nt_deref *deref = nt_as_deref(instr);
    const nt_instr *parent = nt_src(instr, 0);
    if (instr->op == NT_OP_deref_struct) {
        deref->member = nt_intern(p->shader, parts->name);
        deref->member_format = member_format(p, line);
        return;
    }
    instr->flags = nt_span_find(line, "(in bounds)") ? NT_IN_BOUNDS : 0;
    if (parts->name.length && !nt_span_is(parts->name, "(in bounds)"))
        nt_parse_error(p, parts->name.text, "syntax", "expected '(MODE TYPE)'");
    if (!deref->type && nt_is_deref(parent)) {
        const nt_type *outer = nt_as_deref(parent)->type;
        deref->type = instr->op == NT_OP_deref_ptr_as_array ? outer : outer->element;
        deref->modes = nt_as_deref(parent)->modes;
    }
}

static void read_cast(nt_parser *p, nt_deref *deref, const deref_text *parts, nt_span cast_type) {
    if (deref->type && !nt_span_is(cast_type, deref->type->name))
        nt_parse_error(p, cast_type.text, "deref-type",
                       "the cast is to '%.*s', but its result is a '%s'", NT_SPAN_ARGS(cast_type),
                       deref->type->name);
    deref->ptr_stride = read_field(p, parts->tail, "ptr_stride=");
    deref->align_mul = read_field(p, parts->tail, "align_mul=");
    deref->align_offset = read_field(p, parts->tail, "align_offset=");
}

void nt_parse_deref(nt_parser *p, nt_op op, nt_span cast_type, nt_span text,
                    const int64_t *literal) {
    if (!p->line.bit_size && op == NT_OP_deref_var)
        nt_parse_size(p, line_start(p), nt_parse_pointer_size(p), 1);
    if (!p->line.bit_size && !is_stand_in(p->operands.items[0].def))
        nt_parse_size(p, line_start(p), p->operands.items[0].def->bit_size,
                      p->operands.items[0].def->num_components);
    if (!nt_parse_expect_result(p, nt_op_infos[op].name, true))
        return;
    nt_instr *instr = nt_instr_new(p->fn, op, p->operands.count + (literal != NULL),
                                   p->line.bit_size, p->line.num_components);
    nt_parse_link(p, instr);
    deref_text parts = split(p, nt_parse_strip(p, text));
    nt_deref *deref = nt_as_deref(instr);
    deref->modes = parts.modes;
    deref->type = parts.type;
    if (op == NT_OP_deref_var)
        read_var(p, deref, &parts);
    else if (op == NT_OP_deref_cast)
        read_cast(p, deref, &parts, cast_type);
    else
        read_step(p, instr, &parts, text);
    if (!deref->type && !p->errors)
        nt_parse_error(p, line_start(p), "syntax", "this deref needs '(MODE TYPE)' after it");
    if (p->line.failed || !deref->type)
        return;
    if (literal)
        nt_push(&p->scratch, &p->literal_indices, (literal_index){instr, *literal});
    nt_parse_emit(p, instr);
}

/* The scalar constants seen so far that have one value and size, latest first. */
typedef struct candidate {
    nt_instr *constant;
    struct candidate *earlier;
} candidate;

static uint64_t constant_key(uint64_t value, unsigned bit_size) {
    return nt_hash_combine(value & nt_bit_mask(bit_size), bit_size);
}

static void offer(nt_parser *p, nt_map *constants, nt_instr *constant) {
    void **slot = nt_map_slot(&p->scratch, constants,
                              constant_key(nt_const_values(constant)[0], constant->bit_size));
    candidate *latest = nt_new(&p->scratch, candidate);
    *latest = (candidate){constant, *slot};
    *slot = latest;
}

static void bind(nt_parser *p, nt_map *constants, const nt_dom *dom, const literal_index *index) {
    nt_instr *deref = index->deref;
    const candidate *first = nt_map_get(constants,
                                        constant_key((uint64_t)index->value, deref->bit_size)),
                    *found = first;
    while (found && !nt_dominates(dom, found->constant->block, deref->block))
        found = found->earlier;
    nt_builder b = nt_builder_before(deref);
    nt_instr *constant =
        found ? found->constant
              : nt_parse_extra(p, nt_build_int(&b, index->value, deref->bit_size), false);
    nt_set_src(deref, 1, constant);
    /* Offered again, it spares the next deref the same search. */
    if (!found || found != first)
        offer(p, constants, constant);
}

/* Mesa prints a constant index as its value. It was most likely the nearest such constant above. */
void nt_parse_bind_indices(nt_parser *p) {
    if (!p->literal_indices.count)
        return;
    const nt_dom *dom = nt_dominance(p->fn);
    const literal_index *next = p->literal_indices.items, *end = next + p->literal_indices.count;
    nt_map constants = {0};
    nt_foreach_block(block, p->fn) {
        nt_foreach_instr(instr, block) {
            if (nt_is_const(instr) && instr->num_components == 1)
                offer(p, &constants, instr);
            else if (next < end && instr == next->deref)
                bind(p, &constants, dom, next++);
        }
    }
}
