/* What is said of an index or a value that is in no table. In a dump it is kept, with a warning. In
 * a hand-written file it is an error, which lists what would do. */
#include "parser/state.h"

static void list_values(const nt_index_info *info, nt_buf *out) {
    enum { MOST_SHOWN = 32 }; /* there are hundreds of formats */
    nt_buf_printf(out, "'%s' takes ", info->key);
    if (info->form != NT_FORM_ENUM && info->form != NT_FORM_BITS) {
        nt_buf_puts(out, info->form == NT_FORM_BOOL     ? "true or false"
                         : info->form == NT_FORM_ALU_OP ? "an ALU opcode"
                         : info->form == NT_FORM_MASK   ? "components, such as xyw"
                                                        : "a number of 32 bits");
        return;
    }
    unsigned count;
    const nt_word *words = nt_words(info->names, &count);
    nt_buf_puts(out, info->form == NT_FORM_BITS ? "any of these, joined by '|': " : "one of ");
    for (unsigned i = 0; i < NT_MIN(count, MOST_SHOWN); i++)
        nt_buf_printf(out, "%s%.*s", i ? ", " : "", words[i].length, nt_word_text(&words[i]));
    if (count > MOST_SHOWN)
        nt_buf_printf(out, " and %u more", count - MOST_SHOWN);
}

/* A word that is in no table would leave the slot or a flag unset, in silence. */
static void check_io(nt_parser *p, nt_span text) {
    static const nt_names sets[] = {NT_NAMES_varying_slot, NT_NAMES_frag_result,
                                    NT_NAMES_vert_attrib};
    nt_span location = nt_span_word(&text);
    int64_t number;
    /* These two are Mesa's own words, for a slot that it has no name for and for none. */
    bool is_nameless = nt_span_is(location, "UNKNOWN") || nt_span_is(location, "~0");
    if (nt_location_number(location) == NT_NO_LOCATION && !nt_span_to_int(location, &number) &&
        !is_nameless) {
        const char *near = NULL;
        for (size_t i = 0; i < NT_COUNT(sets) && !near && !nt_parse_carries(p); i++)
            near = nt_suggest_word(sets[i], location);
        nt_parse_carry(p, location, "unknown-location", "location", near);
    }
    while (nt_is_hand_written(p->shader) && text.length && !nt_span_starts(text, "gs_streams(")) {
        nt_span word = nt_span_word(&text);
        if (!nt_span_starts(word, "slots=") && !nt_lookup(NT_NAMES_io_flag, word)) {
            nt_warning(
                p->diags, nt_shader_loc(p->shader, offset_of(p, word.text)), "unknown-index-value",
                "'%.*s' is neither 'slots=N' nor a flag such as 'mediump', and means nothing",
                NT_SPAN_ARGS(word));
        }
    }
}

void nt_parse_check_value(nt_parser *p, const nt_index_info *info, nt_span value) {
    if (info->form == NT_FORM_IO && !p->line.failed)
        check_io(p, value);
    if (info->form == NT_FORM_IO || info->form == NT_FORM_TEXT || !value.length)
        return;
    int64_t number;
    bool has_words = info->form == NT_FORM_ENUM || info->form == NT_FORM_BITS;
    if (has_words && (nt_span_to_int(value, &number) || nt_span_starts(value, "invalid")))
        return;
    if (nt_parse_carries(p)) {
        nt_parse_carry(p, value, "unknown-index-value", "value", NULL);
        return;
    }
    /* Of several words, point at the one that is wrong. */
    for (nt_span rest = value; info->form == NT_FORM_BITS && rest.length;) {
        value = nt_span_cut(&rest, '|');
        rest.length = nt_lookup(info->names, value) ? rest.length : 0;
    }
    nt_buf known = {0};
    list_values(info, &known);
    nt_parse_not_among(p, value, "unknown-index-value", "value",
                       has_words ? nt_suggest_word(info->names, value) : NULL, nt_buf_text(&known));
    nt_buf_free(&known);
}

void nt_list_indices(const nt_op_info *row, nt_buf *out) {
    nt_buf_puts(out, row->num_indices ? "it takes " : "it takes none");
    for (unsigned i = 0; i < row->num_indices; i++) {
        const nt_index_info *info = &nt_index_infos[row->indices[i]];
        nt_buf_printf(out, "%s%s", i ? ", " : "",
                      info->key_length           ? info->key
                      : info->form == NT_FORM_FP ? "exact"
                                                 : "coopmat<>");
    }
}

/* Mesa's C name for an index is not always the one that it prints. */
void nt_parse_unknown_key(nt_parser *p, const nt_op_info *row, nt_span key) {
    const char *meant = nt_suggest_word(NT_NAMES_index_key, key);
    for (unsigned i = 0; i < row->num_indices; i++) {
        const nt_index_info *info = &nt_index_infos[row->indices[i]];
        if (nt_span_is(key, info->name))
            meant = info->key;
    }
    nt_buf known = {0};
    nt_list_indices(row, &known);
    nt_parse_not_among(p, key, "unknown-index", "index", meant, nt_buf_text(&known));
    nt_buf_free(&known);
}
