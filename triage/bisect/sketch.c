#include "triage/bisect/sketch.h"

#include <ctype.h>
#include <stdio.h>

#include "utils/span.h"

static uint64_t hash_span(uint64_t hash, nt_span text) {
    return nt_hash_combine(hash, nt_hash_bytes(text.text, text.length));
}

static void tally(nt_sketch *sketch, uint64_t feature) {
    uint16_t *count = &sketch->counts[feature % NT_SKETCH_BUCKETS];
    if (*count < UINT16_MAX) {
        ++*count;
        sketch->total++;
    }
}

/* Two forms that no one operation stands for. */
enum { FORM_ONE_BIT, FORM_NO_REGISTERS };

static void add_form(nt_forms *forms, uint64_t form) {
    forms->words[form / 64 % NT_SKETCH_FORM_WORDS] |= UINT64_C(1) << form % 64;
}

/* `(shader_in vec4)` of `&colour (shader_in vec4)  // comment` gives `shader_in`. */
static nt_span mode_of_deref(nt_span operands) {
    operands = nt_span_cut(&operands, '/');
    const char *open = operands.length ? memrchr(operands.text, '(', operands.length) : NULL;
    operands = open ? nt_span_between(open + 1, nt_span_end(operands)) : operands;
    return nt_span_word(&operands);
}

/* Widths are left out, or splitting vectors would change every instruction. Moves, phis and
 * registers come and go in numbers, and say little about whose they are. */
static void add_instruction(nt_sketch *sketch, nt_span line) {
    nt_span size = {line.text, 0};
    if (!nt_span_take(&line, "con "))
        nt_span_take(&line, "div ");
    line = nt_span_trim(line);
    if (line.length && (nt_is_digit(line.text[0]) || nt_span_starts(line, "vec"))) {
        size = nt_span_cut(&line, '=');
        size = nt_span_word(&size);
        size = nt_span_cut(&size, 'x');
    }
    nt_span op = nt_span_word(&line);
    if (nt_span_is(op, "intrinsic"))
        op = nt_span_word(&line);
    if (!op.length || op.text[0] == '/' || nt_span_is(op, "block") || nt_span_is(op, "mov") ||
        nt_span_starts(op, "vec") || nt_span_is(op, "undefined"))
        return;
    uint64_t form = hash_span(nt_span_is(size, "1"), op);
    bool lowerable = (op.text[0] == '@' && !nt_span_ends(op, "_deref")) || nt_span_is(op, "call");
    if (nt_span_starts(op, "deref_")) {
        form = hash_span(form, mode_of_deref(line));
        lowerable = !nt_span_ends(mode_of_deref(line), "_temp");
    }
    add_form(&sketch->forms, form);
    if (lowerable)
        add_form(&sketch->lowerable, form);
    if (nt_span_is(size, "1"))
        add_form(&sketch->lowerable, FORM_ONE_BIT);
    if (nt_span_is(op, "phi") || nt_span_ends(op, "_reg"))
        return;
    /* Only the bits of a constant count: how it is shown besides depends on its uses. */
    uint64_t feature = hash_span(form, size);
    if (nt_span_is(op, "load_const")) {
        nt_span bits = nt_span_word(&line);
        feature = hash_span(feature, (nt_span){bits.text, strcspn(bits.text, ",) \n")});
    }
    tally(sketch, feature);
}

static void read_hash(nt_span words, char *hash) {
    unsigned digits = 0;
    while (words.length && digits < NT_HASH_DIGITS) {
        nt_span word = nt_span_cut(&words, ',');
        nt_span_take(&word, "{");
        nt_span_take(&word, "0x");
        for (size_t i = 0; i < word.length && digits < NT_HASH_DIGITS; i++) {
            if (isxdigit((unsigned char)word.text[i]))
                hash[digits++] = (char)tolower((unsigned char)word.text[i]);
        }
    }
    hash[strspn(hash, "0") < digits ? digits : 0] = '\0';
}

/* The dump after glsl_to_nir has no hash yet, but a function that is named after the hash's first
 * sixteen bytes. The header will show those as little-endian words. */
static void read_hash_of_function(nt_span name, char *hash) {
    if (name.length != NT_HASH_DIGITS)
        return;
    for (unsigned i = 0; i < NT_HASH_DIGITS; i++)
        hash[i] = name.text[i ^ 6];
}

static void read_top_line(nt_span line, nt_identity *identity, uint64_t *label, nt_sketch *sketch) {
    if (nt_span_take(&line, "decl_var ")) {
        uint64_t feature = hash_span(0, line);
        sketch->variables |= UINT64_C(1) << (feature >> 32) % 64;
        tally(sketch, hash_span(0, nt_span_cut(&line, '(')));
    } else if (nt_span_take(&line, "decl_function gl_mesa_tmp_")) {
        if (!*identity->hash)
            read_hash_of_function(nt_span_word(&line), identity->hash);
    } else if (nt_span_take(&line, "shader:")) {
        const nt_word *stage = nt_lookup(NT_NAMES_stage, nt_span_trim(line));
        identity->stage = stage ? (uint8_t)stage->value : NT_STAGE_UNKNOWN;
    } else if (nt_span_take(&line, "source_blake3:") || nt_span_take(&line, "source_sha1:")) {
        read_hash(line, identity->hash);
    } else if (nt_span_take(&line, "name:")) {
        snprintf(identity->name, sizeof identity->name, "%.*s", NT_SPAN_ARGS(nt_span_trim(line)));
    } else if (nt_span_take(&line, "label:")) {
        *label = hash_span(0, nt_span_trim(line));
    }
}

void nt_sketch_dump(nt_span text, nt_identity *identity, nt_sketch *sketch) {
    *identity = (nt_identity){.stage = NT_STAGE_UNKNOWN};
    *sketch = (nt_sketch){0};
    uint64_t label = 0;
    bool has_registers = nt_span_find(text, "decl_reg ");
    for (bool in_code = false; text.length;) {
        nt_span line = nt_span_cut(&text, '\n');
        if (in_code)
            add_instruction(sketch, line);
        else
            read_top_line(line, identity, &label, sketch);
        in_code = nt_span_starts(line, "impl ") || (in_code && !nt_span_starts(line, "decl_func"));
        if (nt_span_starts(line, "decl_function gl_mesa_tmp_"))
            read_top_line(line, identity, &label, sketch);
    }
    if (!has_registers)
        add_form(&sketch->lowerable, FORM_NO_REGISTERS);
    /* A driver's own shaders may have no hash, and only a name to tell them apart. */
    identity->key = *identity->hash
                        ? hash_span(identity->stage, nt_span_of(identity->hash))
                        : hash_span(identity->stage + label, nt_span_of(identity->name));
}

static uint32_t overlap(const nt_sketch *a, const nt_sketch *b) {
    uint32_t shared = 0;
    for (unsigned i = 0; i < NT_SKETCH_BUCKETS; i++)
        shared += NT_MIN(a->counts[i], b->counts[i]);
    return shared;
}

uint32_t nt_sketch_distance(const nt_sketch *a, const nt_sketch *b) {
    return a->total + b->total - 2 * overlap(a, b);
}

unsigned nt_sketch_likeness(const nt_sketch *a, const nt_sketch *b) {
    enum { SLACK = 4 }; /* in a tiny shader one pass can replace most instructions */
    return (uint64_t)100 * (overlap(a, b) + SLACK) / (NT_MIN(a->total, b->total) + SLACK);
}

bool nt_forms_add(nt_forms *forms, const nt_forms *more) {
    uint64_t news = 0;
    for (unsigned i = 0; i < NT_SKETCH_FORM_WORDS; i++) {
        news |= more->words[i] & ~forms->words[i];
        forms->words[i] |= more->words[i];
    }
    return news;
}

bool nt_sketch_regains(const nt_forms *earlier, const nt_sketch *latest, const nt_sketch *dump) {
    uint64_t regained = 0;
    for (unsigned i = 0; i < NT_SKETCH_FORM_WORDS; i++)
        regained |= earlier->words[i] & ~latest->lowerable.words[i] & dump->lowerable.words[i];
    return regained;
}
