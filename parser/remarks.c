#include "parser/remarks.h"

#include <ctype.h>
#include <stdio.h>

#include "parser/framing.h"

/* An application may print a lone word between a pass's name and its dump. */
static bool looks_like_identifier(nt_span name) {
    return nt_span_find(name, "_") || nt_span_find(name, "-");
}

/* Mesa 26.1 prints `NAME (finished)` above every dump from the start of an inner pass to the end of
 * the outermost. Only an inner pass has just printed `NAME` too. */
static void add_name(nt_remarks *remarks, nt_span name, bool finished) {
    nt_dump_context *context = &remarks->context;
    context->nesting = !finished                         ? NT_PASS_PLAIN
                       : nt_span_is(name, remarks->pass) ? NT_PASS_INNER
                                                         : NT_PASS_OUTER;
    context->passes_run += !finished;
    snprintf(remarks->pass, sizeof remarks->pass, "%.*s", NT_SPAN_ARGS(name));
}

bool nt_remarks_add(nt_remarks *remarks, nt_span line) {
    line = nt_span_trim(line);
    /* The report goes to standard error, so it may start in the middle of another line. */
    const char *report = nt_span_find(line, "NIR validation failed");
    if (report) {
        line = nt_span_between(report, nt_span_end(line));
        nt_span name = nt_pass_named(line);
        if (nt_span_starts(line, "NIR validation failed after ") && name.length)
            add_name(remarks, name, false);
        else
            *remarks->pass = '\0';
        return remarks->context.rejected = true;
    }
    nt_span name = nt_pass_named(line);
    if (!name.length || remarks->context.rejected)
        return false;
    bool is_lone_word = name.length == line.length && !looks_like_identifier(name);
    if (!is_lone_word || !looks_like_identifier(nt_span_of(remarks->pass)))
        add_name(remarks, name, nt_span_ends(line, "(finished)"));
    return !is_lone_word;
}

static bool has_any(nt_span text, const char *const *words) {
    while (*words && !nt_span_find(text, *words))
        words++;
    return *words;
}

/* The journal writes "Suppressed 12 messages", the kernel "12 callbacks suppressed", Android
 * "identical 3 lines" and "expire 3 lines", and rsyslog "12 messages lost". */
bool nt_is_loss_notice(nt_span line) {
    enum { MAX_NOTICE = 256 };
    static const char *const what[] = {"message", "line", "callback", "bytes", "log ", NULL};
    static const char *const fate[] = {"suppress", "dropped",  "missed",   "lost",
                                       "omitted",  "skipped",  "truncat",  "identical",
                                       "expire",   "rate-lim", "repeated", NULL};
    static const char *const cuts[] = {"[...]", "(...)", "<snip>", "[snip]", "8<--", NULL};
    char lower[MAX_NOTICE];
    line = nt_span_trim(line);
    nt_span text = {lower, NT_MIN(line.length, sizeof lower)};
    if (!nt_span_find(line, " ") && !nt_span_find(line, ".") && !nt_span_find(line, "snip"))
        return false;
    for (size_t i = 0; i < text.length; i++)
        lower[i] = (char)tolower((unsigned char)line.text[i]);
    return nt_span_is(text, "...") || has_any(text, cuts) ||
           (has_any(text, what) && has_any(text, fate));
}

bool nt_is_stray_above_code(nt_span line, bool past_header) {
    if (nt_looks_like_header(line) || nt_looks_like_code(line) || nt_span_ends(line, "{") ||
        nt_span_ends(line, ";") || nt_span_starts(line, "}") || nt_span_starts(line, "decl") ||
        nt_span_starts(line, "error:") || nt_span_starts(line, "Unhandled stage "))
        return false;
    /* A later release may have keys that we do not know, but they will look like the others. */
    nt_span rest = line, key = nt_span_cut(&rest, ':');
    return past_header || key.length == line.length || !key.length ||
           !islower((unsigned char)key.text[0]) || nt_span_find(key, " ");
}

/* Whether the line starts as a keyword does, even one that another program's text has cut short. */
static bool starts_like_keyword(nt_span line) {
    static const char keywords[][10] = {"block", "break", "continue", "return", "halt",
                                        "goto",  "call",  "decl_",    "abort",  "error:"};
    enum { ENOUGH = 3 };
    for (size_t i = 0; i < NT_COUNT(keywords); i++) {
        if (line.length >= ENOUGH && memcmp(line.text, keywords[i], ENOUGH) == 0)
            return true;
    }
    return false;
}

static bool names_value(nt_span line) {
    for (size_t i = 0; i + 1 < line.length; i++) {
        if (line.text[i] == '%' && nt_is_digit(line.text[i + 1]))
            return true;
    }
    return nt_span_find(line, "ssa_");
}

/* The rest of a wrapped instruction has operands, or closes a bracket that it did not open. */
static bool may_end_instruction(nt_span line) {
    const char *open = nt_span_find(line, "("), *close = nt_span_find(line, ")");
    return names_value(line) || open == line.text || (close && (!open || close < open));
}

bool nt_is_stray_in_body(nt_span line, bool indented) {
    if (nt_looks_like_code(line) || may_end_instruction(line) || nt_span_ends(line, "{") ||
        strchr("}/", line.text[0]) || nt_span_starts(line, "error:"))
        return false;
    return !indented || !(starts_like_keyword(line) || nt_is_digit(line.text[0]) ||
                          nt_span_find(line, "%") || nt_span_find(line, "="));
}

uint64_t nt_prefix_ids(nt_span prefix) {
    uint64_t hash = 0;
    const char *end = nt_span_end(prefix);
    for (const char *at = prefix.text, *digits; at < end; at++) {
        for (digits = at; at < end && nt_is_digit(*at);)
            at++;
        /* The numbers of a date or a time are joined by punctuation. */
        bool opens = digits == prefix.text || strchr(" \t[(", digits[-1]);
        if (at > digits && opens && (at == end || strchr(" \t])", *at)))
            hash = nt_hash_combine(hash, nt_hash_bytes(digits, (size_t)(at - digits)));
    }
    return hash;
}
