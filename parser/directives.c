/* See directives.h. A directive is a prefix, perhaps a suffix such as -NEXT, and a colon. */
#include "parser/directives.h"

#include <ctype.h>

#include "utils/span.h"
#include "utils/suggest.h"

enum { LONGEST_WORD = 48, MOST_PREFIXES = 256 };

static const char suffixes[][8] = {"",     "-NEXT", "-SAME",  "-EMPTY",
                                   "-NOT", "-DAG",  "-LABEL", "-COUNT"};

static nt_span take_name(nt_span *text) {
    size_t length = 0;
    while (length < text->length && (isalnum((unsigned char)text->text[length]) ||
                                     text->text[length] == '-' || text->text[length] == '_'))
        length++;
    nt_span name = {text->text, length};
    *text = nt_span_after(*text, length);
    return name;
}

static void skip_any(nt_span *text, const char *characters) {
    while (text->length && text->text[0] && strchr(characters, text->text[0]))
        *text = nt_span_after(*text, 1);
}

bool nt_learn_run_line(nt_directives *known, nt_span line) {
    skip_any(&line, "/#;* \t");
    if (!nt_span_starts(line, "RUN:"))
        return false;
    for (const char *flag; (flag = nt_span_find(line, "-check-prefix"));) {
        line = nt_span_between(flag + 1, nt_span_end(line));
        take_name(&line);
        skip_any(&line, "= '\"");
        do {
            nt_span prefix = take_name(&line);
            if (prefix.length && known->prefixes.count < MOST_PREFIXES)
                nt_push(&known->arena, &known->prefixes, nt_arena_text(&known->arena, prefix));
        } while (nt_span_take(&line, ","));
    }
    return true;
}

/* `CHECK-COUNT-3` counts as `CHECK-COUNT`. */
static nt_span without_count(nt_span word) {
    size_t length = word.length;
    while (length && nt_is_digit(word.text[length - 1]))
        length--;
    nt_span stem = {word.text, length};
    return length < word.length && nt_span_ends(stem, "-") ? (nt_span){word.text, length - 1}
                                                           : word;
}

typedef struct {
    bool is_directive;
    char meant[2 * LONGEST_WORD]; /* the nearest directive, or empty */
    unsigned distance;
} reading;

/* One letter may be wrong in a prefix of five or more, and any may be in the wrong case. A prefix
 * with a number added is more likely another one, that this part of the file has not seen. */
static void compare_with(reading *r, nt_span word, nt_span upper, const char *prefix) {
    for (size_t i = 0; i < NT_COUNT(suffixes) && strlen(prefix) < LONGEST_WORD; i++) {
        char directive[sizeof r->meant];
        memcpy(stpcpy(directive, prefix), suffixes[i], sizeof suffixes[i]);
        r->is_directive |= nt_span_is(word, directive);
        nt_suggestion near = {upper};
        nt_suggest(&near, directive);
        bool has_prefix = nt_span_starts(upper, prefix);
        bool close =
            !near.distance || (near.distance == 1 && !nt_is_digit(upper.text[upper.length - 1]) &&
                               (has_prefix ? i > 0 : strlen(prefix) >= 5));
        if (near.best && close && (!r->meant[0] || near.distance < r->distance)) {
            memcpy(r->meant, directive, sizeof directive);
            r->distance = near.distance;
        }
    }
}

static reading read_word(const nt_directives *known, nt_span word) {
    char upper[LONGEST_WORD];
    reading r = {0};
    if (!word.length || word.length > sizeof upper)
        return r;
    for (size_t i = 0; i < word.length; i++)
        upper[i] = (char)toupper((unsigned char)word.text[i]);
    compare_with(&r, word, (nt_span){upper, word.length}, "CHECK");
    nt_foreach_item(prefix, &known->prefixes)
        compare_with(&r, word, (nt_span){upper, word.length}, *prefix);
    return r;
}

static bool has_capitals(nt_span word) {
    unsigned count = 0;
    for (size_t i = 0; i < word.length; i++)
        count += isupper((unsigned char)word.text[i]) != 0;
    return count >= 2;
}

/* Returns whether the rest of the line is a directive's pattern. */
static bool check_comment(const nt_directives *known, const nt_source *source, nt_span text,
                          nt_severity severity, nt_diags *diags) {
    skip_any(&text, "/#; \t");
    nt_span word = take_name(&text);
    nt_span_take(&text, "{LITERAL}");
    bool has_colon = nt_span_starts(text, ":");
    if (!has_colon && !has_capitals(word))
        return false;
    reading r = read_word(known, without_count(word));
    nt_loc loc = {source, (uint32_t)(word.text - source->text.text)};
    /* Without a colon, a sentence may start with the prefix: "CHECK lines are written by ...". */
    bool is_prose =
        !has_colon && (nt_span_starts(text, " line") || nt_span_starts(text, ",") ||
                       (!r.is_directive && !nt_span_starts(nt_span_of(r.meant), "CHECK")));
    if (r.is_directive && !has_colon && !is_prose) {
        nt_report(diags, severity, loc, "check-directive",
                  "FileCheck ignores this line: '%.*s' needs a colon straight after it",
                  NT_SPAN_ARGS(word));
    } else if (!r.is_directive && r.meant[0] && !is_prose &&
               (has_capitals(word) || nt_span_starts(nt_span_of(r.meant), "CHECK"))) {
        nt_report(diags, severity, loc, "check-directive",
                  "FileCheck ignores '%.*s'; did you mean '%s:'?", NT_SPAN_ARGS(word), r.meant);
    }
    return has_colon && (r.is_directive || nt_span_is(word, "RUN") || nt_span_is(word, "COM"));
}

void nt_check_directives(const nt_directives *known, const nt_source *source, bool whole_line,
                         nt_severity severity, nt_diags *diags) {
    nt_span rest = source->text;
    if (whole_line && !nt_span_starts(nt_span_trim(rest), "//") &&
        check_comment(known, source, rest, severity, diags))
        return;
    for (const char *comment; (comment = nt_span_find(rest, "//"));) {
        rest = nt_span_between(comment, nt_span_end(rest));
        if (check_comment(known, source, rest, severity, diags))
            return;
        skip_any(&rest, "/");
    }
}

void nt_check_test_directives(const nt_source *test, nt_diags *diags) {
    nt_directives known = {0};
    bool uses_filecheck = false;
    for (nt_span rest = nt_span_without_bom(test->text); rest.length;) {
        nt_span line = nt_span_cut(&rest, '\n');
        uses_filecheck |= nt_learn_run_line(&known, line) && nt_span_find(line, "FileCheck");
    }
    nt_source line = {test->name};
    for (nt_span rest = nt_span_without_bom(test->text); rest.length && uses_filecheck;) {
        const char *start = rest.text;
        line.text = nt_span_between(start, nt_span_end(nt_span_cut(&rest, '\n')));
        line.first_line++;
        nt_check_directives(&known, &line, true, NT_ERROR, diags);
    }
    nt_arena_free(&known.arena);
}
