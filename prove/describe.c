/* Verdicts and counterexamples, as text and as JSON. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "prove/prove.h"
#include "utils/floats.h"
#include "utils/json.h"

const char *const verdict_names[NUM_VERDICTS] = {
    "proved", "tested", "refuted", "unknown", "known", "loose", "one-bit", "accepted", "refused"};

/* With the fewest digits that give the same bits back. */
static void describe_float(uint64_t bits, unsigned size, nt_buf *out) {
    double value = nt_float_value(bits, size);
    char text[40];
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, isnan(value) ? NAN : value);
        if (nt_float_bits(strtod(text, NULL), size) == bits)
            break;
    }
    nt_buf_printf(out, "%s%s", text, strpbrk(text, ".en") ? "" : ".0");
    if (isnan(value) || strchr(text, 'e'))
        nt_buf_printf(out, " (0x%0*" PRIx64 ")", (int)size / 4, bits);
}

static void describe_bits(uint64_t bits, unsigned size, bool is_float, nt_buf *out) {
    int64_t whole = nt_sign_extend(bits, size);
    if (size == 1)
        nt_buf_puts(out, bits ? "true" : "false");
    else if (is_float)
        describe_float(bits, size, out);
    else if (whole > -100 && whole <= 256)
        nt_buf_printf(out, "%" PRId64, whole);
    else
        nt_buf_printf(out, "0x%" PRIx64, bits);
}

void describe_value(const result *value, unsigned channels, unsigned size, bool is_float,
                    nt_buf *out) {
    for (unsigned i = 0; i < channels; i++) {
        nt_buf_puts(out, i ? ", " : channels > 1 ? "(" : "");
        if (value->undefined >> i & 1)
            nt_buf_puts(out, "undefined");
        else
            describe_bits(value->bits[i], size, is_float, out);
    }
    nt_buf_puts(out, channels > 1 ? ")" : "");
}

void describe_mode(uint32_t controls, nt_buf *out) {
    const char *joint = ", with";
    for (unsigned size = 16; size <= 64; size *= 2) {
        if (controls & flush_controls(size)) {
            nt_buf_printf(out, "%s %u-bit denormals flushed", joint, size);
            joint = " and";
        }
        if (controls & truncating_controls(size)) {
            nt_buf_printf(out, "%s %u-bit rounding toward zero", joint, size);
            joint = " and";
        }
    }
}

static result value_of(const counterexample *example, unsigned var) {
    result value = {0};
    memcpy(value.bits, example->values.of[var], sizeof value.bits);
    return value;
}

static const nt_node *example_root(const counterexample *example) {
    return &example->in.set->nodes[example->in.rule->pattern];
}

void describe_inputs(const counterexample *example, nt_buf *out) {
    const instance *in = &example->in;
    for (unsigned var = 0; var < in->rule->num_vars; var++) {
        result value = value_of(example, var);
        nt_buf_printf(out, "%s%s@%u = ", var ? ", " : "",
                      nt_rule_string(in->set, var_of(in, var)->name), var_size(in, var));
        describe_value(&value, var_channels(in, var), var_size(in, var), holds_floats(in, var),
                       out);
    }
    /* A size that no variable shows, such as that of a conversion's result. */
    uint32_t shown = 0;
    for (unsigned var = 0; var < in->rule->num_vars; var++)
        shown |= 1U << var_of(in, var)->size_class;
    for (const nt_node *node = example_root(example); in_pattern(in, node); node++) {
        if (node->kind != NT_NODE_OP || (shown >> node->size_class & 1) ||
            (shown && nt_is_pow2(in->rule->class_sizes[node->size_class])))
            continue;
        nt_buf_printf(out, "%s%s at %u bit%s", shown ? ", " : "", call_of(in, node).info->name,
                      nt_node_size(node, &in->sizes), nt_plural(nt_node_size(node, &in->sizes)));
        shown |= 1U << node->size_class;
    }
    describe_mode(in->controls, out);
}

static void describe_side(const counterexample *example, const result *value, nt_buf *out) {
    const nt_node *root = example_root(example);
    bool is_float = is_used_as_float(root) || is_computed_float(root) || value->computed;
    describe_value(value, channels_of(root), nt_node_size(root, &example->in.sizes), is_float, out);
}

static const struct {
    const char *name, *advice;
} excuses[NUM_EXCUSES] = {
    [LOWERING] = {"lowering",
                  "a lowering may err by rounding, or on NaN, infinity or the sign of zero"},
    [MEDIUMP] = {"mediump", "a value of medium precision may have 16 bits or more"},
    [OPEN_ROUNDING] = {"rounding", "how this is rounded is left to the driver"},
    [FSIGN] = {"fsign", "fsign of NaN, and the sign of its zero, are not promised"},
    [NAN_BITS] = {"nan-bits", "one NaN stands for another, where the pattern selects among floats"},
};

static bool replaces_bits_by_nan(const counterexample *example) {
    unsigned size = nt_node_size(example_root(example), &example->in.sizes);
    return example->replacement.computed & ~example->pattern.computed & 1 &&
           is_nan(example->pattern.bits[0], size) && is_nan(example->replacement.bits[0], size);
}

static const char *advice(const counterexample *example) {
    const instance *in = &example->in;
    if (example->excuse)
        return excuses[example->excuse].advice;
    if (example->failure == OVERFLOWS)
        return "the replacement overflows where every step of the pattern is small";
    if (example->failure == FARTHER)
        return "the pattern is exact here, and 'contract' allows only a result closer to the exact "
               "one";
    if (in->reading->marks_fall_short)
        return "the rule changes an operation that has no mark, and so may be exact";
    if (replaces_bits_by_nan(example))
        return "the pattern's bits are fixed, but a NaN from a float opcode may have any";
    if (!in->controls || in->rule->asks_mode)
        return NULL;
    if (in->rule->release)
        return "the tests pass in the default mode; a condition on the float controls excludes "
               "this one";
    return in->controls & truncating_controls(16 | 32 | 64)
               ? "the tests pass in the default mode; ':nrtz' on an operation excludes this one"
               : "the tests pass in the default mode; ':nftz' on an operation excludes this one";
}

void describe_claim(claim *c, nt_buf *out) {
    nt_buf_printf(out, "%s: %s%s%s\n", c->name, verdict_names[c->verdict],
                  c->detail.length ? ": " : "", nt_buf_text(&c->detail));
    if (!c->has_example)
        return;
    nt_buf_printf(out, "  %s:%u: %s\n  the pattern gives ", nt_rule_string(c->set, c->rule->file),
                  c->rule->line, nt_rule_string(c->set, c->rule->text));
    describe_side(&c->example, &c->example.pattern, out);
    nt_buf_puts(out, ", the replacement ");
    describe_side(&c->example, &c->example.replacement, out);
    nt_buf_putc(out, '\n');
    if (advice(&c->example))
        nt_buf_printf(out, "  %s\n", advice(&c->example));
}

void describe_accepted(claim *c, nt_buf *out) {
    nt_buf_printf(out, "# %s: %s\n", c->name, nt_buf_text(&c->detail));
    if (c->rule->release)
        nt_buf_printf(out, "%%release %s\n", nt_release_name(c->rule->release));
    nt_buf_printf(out, "%s\n\n", nt_rule_string(c->set, c->rule->text));
}

void describe_counts(subject kind, const unsigned counts[NUM_VERDICTS], nt_buf *out) {
    static const char *const subjects[NUM_SUBJECTS] = {"rule", "range fact", "definition"};
    unsigned total = 0;
    for (verdict v = 0; v < NUM_VERDICTS; v++)
        total += counts[v];
    if (!total)
        return;
    nt_buf_printf(out, "%u %s%s:", total, subjects[kind], nt_plural(total));
    verdict first = kind == RULE ? PROVED : TESTED;
    for (verdict v = first; v < NUM_VERDICTS; v++) {
        if (v <= UNKNOWN || counts[v])
            nt_buf_printf(out, "%s %u %s", v == first ? "" : ",", counts[v], verdict_names[v]);
    }
    nt_buf_putc(out, '\n');
}

/* ---- JSON */

static void add_bits(const char *key, const result *value, unsigned channels, unsigned size,
                     nt_buf *out) {
    nt_json_begin_object(out, key);
    nt_json_uint(out, "size", size);
    nt_json_begin_array(out, "bits");
    for (unsigned i = 0; i < channels; i++) {
        char bits[20];
        snprintf(bits, sizeof bits, "0x%" PRIx64, value->bits[i]);
        if (value->undefined >> i & 1)
            nt_json_null(out, NULL);
        else
            nt_json_text(out, NULL, bits);
    }
    nt_json_end_array(out);
    nt_json_end_object(out);
}

static void add_example(const counterexample *example, nt_buf *out) {
    const instance *in = &example->in;
    nt_json_begin_object(out, "inputs");
    for (unsigned var = 0; var < in->rule->num_vars; var++) {
        result value = value_of(example, var);
        add_bits(nt_rule_string(in->set, var_of(in, var)->name), &value, var_channels(in, var),
                 var_size(in, var), out);
    }
    nt_json_end_object(out);
    const nt_node *root = example_root(example);
    unsigned size = nt_node_size(root, &in->sizes);
    nt_json_uint(out, "float_controls", in->controls);
    if (example->excuse)
        nt_json_text(out, "excuse", excuses[example->excuse].name);
    add_bits("pattern", &example->pattern, channels_of(root), size, out);
    add_bits("replacement", &example->replacement, channels_of(root), size, out);
}

void describe_claim_json(claim *c, nt_buf *out) {
    static const char *const subjects[NUM_SUBJECTS] = {"rule", "range", "definition"};
    nt_json_begin_object(out, NULL);
    nt_json_text(out, "kind", subjects[c->subject]);
    nt_json_text(out, "name", c->name);
    nt_json_text(out, "verdict", verdict_names[c->verdict]);
    if (c->detail.length)
        nt_json_span(out, "detail", nt_buf_span(&c->detail));
    if (c->subject == RULE) {
        nt_json_text(out, "file", nt_rule_string(c->set, c->rule->file));
        nt_json_uint(out, "line", c->rule->line);
        if (c->rule->pass)
            nt_json_text(out, "pass", nt_rule_string(c->set, c->rule->pass));
        nt_json_text(out, "rule", nt_rule_string(c->set, c->rule->text));
    }
    if (c->has_example)
        add_example(&c->example, out);
    nt_json_end_object(out);
    nt_buf_putc(out, '\n');
}
