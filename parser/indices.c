/* The constant indices of an intrinsic. Each is decoded by its form; whatever the printer could not
 * spell again from the number alone is kept as text too. */
#include "parser/hand_written.h"

int32_t nt_location_number(nt_span name) {
    static const nt_names sets[] = {NT_NAMES_varying_slot, NT_NAMES_frag_result,
                                    NT_NAMES_vert_attrib, NT_NAMES_system_value};
    int64_t number;
    if (nt_span_to_int(name, &number))
        return number >= 0 && number <= INT32_MAX ? (int32_t)number : NT_NO_LOCATION;
    for (size_t i = 0; i < NT_COUNT(sets); i++) {
        const nt_word *word = nt_lookup(sets[i], name);
        if (word)
            return (int32_t)word->value;
    }
    return NT_NO_LOCATION;
}

static bool read_int(nt_span text, int32_t *value) {
    int64_t number;
    if (!nt_span_to_int(text, &number) || number < INT32_MIN || number > UINT32_MAX)
        return false;
    *value = (int32_t)(uint32_t)number;
    return true;
}

static bool read_word(nt_names names, nt_span text, int32_t *value) {
    const nt_word *word = nt_lookup(names, text);
    *value |= word ? (int32_t)word->value : 0;
    return word;
}

static bool read_bits(nt_names names, nt_span text, int32_t *value) {
    /* The access bits that have kept their numbers and their names in every release. */
    const int32_t stable = names == NT_NAMES_access ? 0x17f : 0;
    if (read_int(text, value))
        return !(*value & ~stable);
    bool known = text.length || names != NT_NAMES_access;
    while (text.length) {
        nt_span word = nt_span_cut(&text, '|');
        known &=
            read_word(names, word, value) || nt_span_is(word, "none") || nt_span_is(word, "NONE");
    }
    return known;
}

static bool read_mask(nt_span text, int32_t *value) {
    if (read_int(text, value))
        return !(*value >> NT_MAX_COMPONENTS);
    for (size_t i = 0; i < text.length; i++) {
        int component = nt_component_of(text.text[i]);
        if (component < 0)
            return false;
        *value |= 1 << component;
    }
    return true;
}

static int32_t read_io(nt_span text) {
    int32_t location = nt_location_number(nt_span_word(&text)), slots = 1, flags = 0;
    while (text.length) {
        nt_span word = nt_span_word(&text);
        if (nt_span_take(&word, "slots="))
            read_int(word, &slots);
        else if (nt_span_starts(word, "gs_streams("))
            flags |= NT_IO_gs_streams;
        else
            read_word(NT_NAMES_io_flag, word, &flags);
    }
    return nt_io_pack(location < 0 ? NT_IO_UNKNOWN_LOCATION : (unsigned)location, (unsigned)slots,
                      (unsigned)flags);
}

/* Whether the number says it all. */
static bool decode(const nt_index_info *info, nt_span text, int32_t *value) {
    switch (info->form) {
    case NT_FORM_INT: return read_int(text, value);
    case NT_FORM_BOOL: return (*value = nt_span_is(text, "true")) || nt_span_is(text, "false");
    case NT_FORM_ENUM:
        return read_word(info->names, text, value) ||
               (read_int(text, value) && nt_spelling(info->names, (uint32_t)*value));
    case NT_FORM_BITS: return read_bits(info->names, text, value);
    case NT_FORM_ALU_OP: *value = 0; return read_word(NT_NAMES_alu, text, value);
    case NT_FORM_MASK: return read_mask(text, value);
    case NT_FORM_IO: *value = read_io(text); return false;
    default: return false;
    }
}

static int bracket_step(char c) {
    return (c == '(' || c == '<' || c == '{') - (c == ')' || c == '>' || c == '}');
}

static bool is_one_index(nt_span text) {
    int depth = 0, parentheses = 0;
    size_t i = 0;
    for (; i < text.length && parentheses >= 0 && (depth > 0 || text.text[i] != ','); i++) {
        depth += bracket_step(text.text[i]);
        parentheses += (text.text[i] == '(') - (text.text[i] == ')');
    }
    return i == text.length && depth <= 0 && !parentheses;
}

const char *nt_parse_index_text(nt_parser *p, const char *at, nt_span text) {
    if (!is_one_index(text))
        nt_parse_error(p, at, "syntax", "the brackets from here on do not pair up");
    return nt_intern(p->shader, text);
}

bool nt_read_index_value(nt_shader *shader, nt_span text, nt_index *index) {
    const nt_index_info *info = &nt_index_infos[index->key];
    nt_index read = {.key = index->key};
    nt_span rest = text;
    if (info->form == NT_FORM_FP) {
        read.value = (int32_t)nt_take_fp_flags(&rest);
        if (rest.length && !nt_span_is(text, "fp-fast-math"))
            return false;
    } else if (!decode(info, text, &read.value)) {
        bool kept_as_text =
            info->form == NT_FORM_TEXT ||
            (info->form == NT_FORM_IO && nt_location_number(nt_span_word(&rest)) != NT_NO_LOCATION);
        if (!kept_as_text || index->key == NT_IDX_unknown || !is_one_index(text) ||
            memchr(text.text, '\n', text.length))
            return false;
        nt_buf whole = {0};
        if (text.length && !nt_span_starts(text, info->key))
            nt_buf_printf(&whole, "%s=", info->key);
        nt_buf_add(&whole, text.text, text.length);
        read.text = nt_intern(shader, nt_buf_span(&whole));
        nt_buf_free(&whole);
    }
    *index = read;
    return true;
}

/* Up to the next comma that is outside brackets. */
static nt_span take_index(nt_span *text) {
    size_t length = 0;
    for (int depth = 0; length < text->length && (depth > 0 || text->text[length] != ','); length++)
        depth += bracket_step(text->text[length]);
    nt_span index = nt_span_trim((nt_span){text->text, length});
    *text = nt_span_trim(nt_span_after(*text, NT_MIN(length + 1, text->length)));
    return index;
}

static bool is_taught_key(const nt_parser *p, nt_span key) {
    if (!p->options->extra_ops)
        return false;
    nt_foreach_item(index, &p->options->extra_ops->indices) {
        if (nt_span_is(key, index->key))
            return true;
    }
    return false;
}

/* The cooperative-matrix indices have no key: they are the row's, in order. */
static nt_index_key matrix_key(const nt_op_info *row, const nt_index *given, unsigned count) {
    for (unsigned i = 0; i < row->num_indices; i++) {
        const nt_index_info *info = &nt_index_infos[row->indices[i]];
        bool taken = false;
        for (unsigned j = 0; j < count; j++)
            taken |= given[j].key == row->indices[i];
        if (!taken && !info->key_length && info->form == NT_FORM_TEXT)
            return row->indices[i];
    }
    return NT_IDX_unknown;
}

/* Mesa 22.3 follows an index with its raw number, which alone shows an invariant output. */
static const char *keep_text(nt_parser *p, const nt_index *index, nt_span text, nt_span raw) {
    int32_t number = 0;
    if (index->key != NT_IDX_io_semantics || !read_int(nt_span_cut(&raw, '*'), &number) ||
        !(number >> 26 & 1))
        return nt_parse_index_text(p, text.text, text);
    nt_buf marked = {0};
    nt_buf_printf(&marked, "%.*s invariant", NT_SPAN_ARGS(text));
    const char *interned = nt_parse_index_text(p, text.text, nt_buf_span(&marked));
    nt_buf_free(&marked);
    return interned;
}

static void read_index(nt_parser *p, nt_span text, const nt_op_info *row, nt_index *given,
                       unsigned count) {
    nt_index *index = &given[count];
    nt_span raw = {text.text, 0};
    if (nt_span_ends(text, "*/") && nt_span_find(text, "/*")) {
        raw = nt_span_between(nt_span_find(text, "/*") + 2, nt_span_end(text));
        text = nt_span_trim(nt_span_between(text.text, raw.text - 2));
    }
    nt_span key = {text.text, NT_MIN(strcspn(text.text, "=(<\n"), text.length)};
    nt_span value = nt_span_trim(nt_span_after(text, NT_MIN(key.length + 1, text.length)));
    key = nt_span_trim(key);
    const nt_word *word = nt_lookup(NT_NAMES_index_key, key);
    *index = (nt_index){word                         ? word->value
                        : nt_span_is(key, "coopmat") ? matrix_key(row, given, count)
                                                     : nt_renamed_index_key(row, key)};
    const nt_index_info *info = &nt_index_infos[index->key];
    bool opaque = row->flags & NT_OPAQUE;
    if (decode(info, value, &index->value) && !opaque)
        return;
    index->text = keep_text(p, index, text, raw);
    if (index->key == NT_IDX_unknown && is_taught_key(p, key))
        p->release.has_unknown = true;
    else if (!opaque && index->key == NT_IDX_unknown && nt_parse_carries(p))
        nt_parse_carry(p, key, "unknown-index", "index", NULL);
    else if (!opaque && index->key == NT_IDX_unknown)
        nt_parse_unknown_key(p, row, key);
    else if (!opaque)
        nt_parse_check_value(p, info, value);
}

unsigned nt_parse_indices(nt_parser *p, nt_span text, const nt_op_info *row, nt_index *indices) {
    text = nt_span_trim(text);
    bool in_comments = nt_has_commented_indices(text);
    unsigned count = 0;
    while (text.length) {
        if (count == NT_MAX_INDICES) {
            nt_parse_error(p, text.text, "limit", "an intrinsic may have at most %d indices",
                           NT_MAX_INDICES);
            break;
        }
        unsigned flags =
            memchr((char[]){'e', 'n', 'p'}, text.text[0], 3) ? nt_take_fp_flags(&text) : 0;
        nt_span index = flags         ? (nt_span){text.text, 0}
                        : in_comments ? nt_take_index_comment(&text)
                                      : take_index(&text);
        if (flags || nt_span_is(index, "fp-fast-math"))
            indices[count++] = (nt_index){NT_IDX_fp_math_ctrl, (int32_t)flags};
        else if (index.length)
            read_index(p, index, row, indices, count++);
        text = nt_span_trim(text);
    }
    return count;
}
