/* Mesa 21 and older print an intrinsic's indices as bare numbers, and then name each in a comment.
 * Only the comments are read: the order of the numbers is that of tables which we do not have. */
#include "parser/hand_written.h"

nt_span nt_take_index_comment(nt_span *text) {
    const char *open = nt_span_find(*text, "/*");
    const char *close =
        open ? nt_span_find(nt_span_between(open + 2, nt_span_end(*text)), "*/") : NULL;
    nt_span inside =
        close ? nt_span_trim(nt_span_between(open + 2, close)) : (nt_span){text->text, 0};
    *text = nt_span_between(close ? close + 2 : nt_span_end(*text), nt_span_end(*text));
    return memchr(inside.text, '=', inside.length) ? inside : (nt_span){inside.text, 0};
}

static bool starts_with_number(nt_span text) {
    return text.length && (nt_is_digit(text.text[0]) || text.text[0] == '-');
}

bool nt_has_commented_indices(nt_span text) {
    return starts_with_number(text) && nt_span_find(text, ")");
}

bool nt_has_bare_indices(nt_span text) {
    text = nt_span_trim(text);
    if (!starts_with_number(text))
        return false;
    nt_span numbers = nt_span_cut(&text, ')');
    while (numbers.length) {
        nt_span_cut(&numbers, ',');
        if (!nt_take_index_comment(&text).length)
            return true;
    }
    return false;
}

nt_index_key nt_renamed_index_key(const nt_op_info *row, nt_span key) {
    nt_index_key known = nt_span_is(key, "location") ? NT_IDX_io_semantics
                         : !nt_span_is(key, "type")  ? NT_IDX_unknown
                         : row->has_dest             ? NT_IDX_dest_type
                                                     : NT_IDX_src_type;
    return memchr(row->indices, (int)known, row->num_indices) ? known : NT_IDX_unknown;
}
