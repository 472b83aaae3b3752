/* Finds words in the tables that generate.py makes. */
#include "ir/ops/ops.h"

enum { HASH_BITS = 13 };

extern const nt_word nt_all_words[];
extern const uint16_t nt_word_starts[];
extern const uint16_t nt_word_slots[1 << HASH_BITS]; /* a word's position plus 1, or 0 */
extern const char nt_word_texts[];

/* Must agree with hash_name in generate.py. */
static uint32_t hash_name(nt_names names, nt_span text) {
    uint32_t hash = names;
    for (size_t i = 0; i < text.length; i++)
        hash = hash * 33 + (unsigned char)text.text[i];
    return hash * 0x9e3779b1U >> (32 - HASH_BITS);
}

const nt_word *nt_words(nt_names names, unsigned *count) {
    *count = nt_word_starts[names + 1] - nt_word_starts[names];
    return &nt_all_words[nt_word_starts[names]];
}

const char *nt_word_text(const nt_word *word) {
    return nt_word_texts + word->offset;
}

const nt_word *nt_lookup(nt_names names, nt_span text) {
    for (uint32_t slot = hash_name(names, text);; slot++) {
        unsigned position = nt_word_slots[slot % (1 << HASH_BITS)];
        if (!position)
            return NULL;
        const nt_word *word = &nt_all_words[position - 1];
        if (word->names == names && word->length == text.length &&
            memcmp(nt_word_text(word), text.text, text.length) == 0)
            return word;
    }
}

const char *nt_spelling(nt_names names, uint32_t value) {
    unsigned count;
    const nt_word *words = nt_words(names, &count);
    for (unsigned i = 0; i < count; i++) {
        if (words[i].value == value)
            return nt_word_text(&words[i]);
    }
    return NULL;
}

const char *nt_suggest_word(nt_names names, nt_span typed) {
    unsigned count;
    const nt_word *words = nt_words(names, &count);
    nt_suggestion suggestion = {typed};
    for (unsigned i = 0; i < count; i++)
        nt_suggest(&suggestion, nt_word_text(&words[i]));
    return suggestion.best;
}

const nt_op_info *nt_op_row(nt_op op, nt_releases releases) {
    nt_foreach_op_row(row, op) {
        if (row->releases & releases)
            return row;
    }
    return &nt_op_infos[op];
}

nt_releases nt_op_releases(nt_op op) {
    nt_releases releases = 0;
    nt_foreach_op_row(row, op)
        releases |= row->releases;
    return releases;
}
