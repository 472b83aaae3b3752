#include "parser/framing.h"

#include <ctype.h>

#include "parser/state.h"

static bool is_word_char(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool take_keyword(nt_span *line, const char *keyword) {
    size_t length = strlen(keyword);
    if (!nt_span_starts(*line, keyword) ||
        (line->length > length && is_word_char(line->text[length])))
        return false;
    *line = nt_span_trim(nt_span_after(*line, length));
    return true;
}

/* In the short form, a line may close the brace that it opens: `if %c { break }`. */
static nt_line_shape by_braces(nt_span line, nt_line_shape usual) {
    if (!memchr(line.text, '}', line.length))
        return usual;
    const char *comment = nt_span_find(line, "//");
    int depth = usual == NT_SHAPE_OPEN ? 0 : -1, closed = 0;
    for (const char *at = line.text; at < (comment ? comment : nt_span_end(line)); at++) {
        depth += (*at == '{') - (*at == '}');
        closed += *at == '}';
    }
    return !closed ? usual : depth > 0 ? NT_SHAPE_OPEN : depth ? NT_SHAPE_CLOSE : NT_SHAPE_OTHER;
}

nt_line_shape nt_shape_of(nt_span line) {
    switch (line.length ? line.text[0] : '\n') {
    case '\n': return NT_SHAPE_BLANK;
    case '/': return nt_span_starts(line, "//") ? NT_SHAPE_COMMENT : NT_SHAPE_OTHER;
    case '}':
        line = nt_span_trim(nt_span_after(line, 1));
        return take_keyword(&line, "else") || take_keyword(&line, "continue")
                   ? by_braces(line, NT_SHAPE_OTHER)
                   : NT_SHAPE_CLOSE;
    case 's':
        return nt_span_take(&line, "shader:") && nt_span_starts(nt_span_trim(line), "MESA_")
                   ? NT_SHAPE_STAGE
                   : NT_SHAPE_OTHER;
    case 'i':
        return take_keyword(&line, "if")     ? by_braces(line, NT_SHAPE_OPEN)
               : take_keyword(&line, "impl") ? NT_SHAPE_IMPL
                                             : NT_SHAPE_OTHER;
    case 'c':
    case 'd':
    case 'l':
        if (take_keyword(&line, "decl_var"))
            return NT_SHAPE_DECL_VAR;
        if (take_keyword(&line, "decl_function"))
            return NT_SHAPE_DECL_FUNCTION;
        if (!take_keyword(&line, "con"))
            take_keyword(&line, "div");
        return take_keyword(&line, "loop") ? by_braces(line, NT_SHAPE_OPEN) : NT_SHAPE_OTHER;
    default: return NT_SHAPE_OTHER;
    }
}

bool nt_looks_like_header(nt_span line) {
    return memchr(line.text, ':', line.length) &&
           nt_lookup(NT_NAMES_header_key, nt_span_cut(&line, ':'));
}

bool nt_looks_like_code(nt_span line) {
    if (!take_keyword(&line, "con"))
        take_keyword(&line, "div");
    if (nt_span_starts(line, "@") || take_keyword(&line, "decl_reg") ||
        take_keyword(&line, "preamble"))
        return true;
    if (take_keyword(&line, "block"))
        return nt_span_starts(line, "b") && memchr(line.text, ':', line.length);
    nt_span result = nt_span_cut(&line, '=');
    bool sized = result.length && (nt_is_digit(result.text[0]) || nt_span_starts(result, "vec"));
    return line.length &&
           (nt_span_starts(result, "%") ||
            (sized && (nt_span_find(result, " %") || nt_span_find(result, " ssa_"))));
}

bool nt_looks_like_statement(nt_span line) {
    const char *comment = nt_span_find(line, "//");
    nt_span code = nt_span_trim(nt_span_between(line.text, comment ? comment : nt_span_end(line)));
    nt_span rest = code;
    if (!take_keyword(&rest, "con"))
        take_keyword(&rest, "div");
    if (take_keyword(&rest, "if") || take_keyword(&rest, "loop"))
        return memchr(line.text, '{', line.length);
    if (take_keyword(&rest, "block"))
        return nt_span_ends(rest, ":") && !memchr(rest.text, ' ', rest.length);
    /* Also a line with a slip in its result: it must get an error, and not be taken for prose. */
    return nt_looks_like_code(code) || nt_span_starts(code, "}") || nt_span_is(code, "break") ||
           nt_span_is(code, "continue") || nt_span_starts(code, "intrinsic ") ||
           (nt_span_find(code, " = ") && nt_span_find(code, " %") && !nt_span_ends(code, "."));
}

static const char *find_word(nt_span line, const char *word) {
    const char *at = nt_span_find(line, word);
    return at && (at == line.text || !is_word_char(at[-1])) ? at : NULL;
}

const char *nt_find_start(nt_span line) {
    line = nt_span_trim(line);
    const char *stage = nt_span_find(line, "MESA_SHADER_"), *end = nt_span_end(line), *at;
    if (stage) {
        nt_span before = nt_span_trim(nt_span_between(line.text, stage));
        /* Prose that quotes the line goes on after it. */
        while (stage < end && is_word_char(*stage))
            stage++;
        return stage == end && nt_span_ends(before, "shader:")
                   ? nt_span_end(before) - strlen("shader:")
                   : NULL;
    }
    if (end == line.text || !nt_span_find(line, " "))
        return NULL;
    if (end[-1] == '{' && (at = find_word(line, "impl ")))
        return at;
    if (end[-1] == ')' && (at = find_word(line, "decl_function ")))
        return at;
    return nt_span_find(line, " INTERP_MODE_") ? find_word(line, "decl_var ") : NULL;
}

static void skip_while(nt_span *text, bool (*test)(char)) {
    while (text->length && test(text->text[0]))
        *text = nt_span_after(*text, 1);
}

bool nt_take_prefix(nt_span *line, nt_span prefix) {
    nt_span rest = *line;
    for (prefix = nt_span_trim(prefix); prefix.length;) {
        skip_while(&prefix, nt_is_blank);
        skip_while(&rest, nt_is_blank);
        if (!rest.length)
            return false;
        if (nt_is_digit(prefix.text[0]) && nt_is_digit(rest.text[0])) {
            skip_while(&prefix, nt_is_digit);
            skip_while(&rest, nt_is_digit);
        } else if (prefix.text[0] == rest.text[0]) {
            prefix = nt_span_after(prefix, 1);
            rest = nt_span_after(rest, 1);
        } else {
            return false;
        }
    }
    *line = rest;
    return true;
}

/* Mesa's macro prints its argument as it was written: `nir_opt_dce`, `r600::merge_stores`,
 * `GENX(lower_io)` or `screen->finalize`. */
static bool take_function(nt_span *text, unsigned depth) {
    do {
        if (!text->length || !is_word_char(text->text[0]) || nt_is_digit(text->text[0]))
            return false;
        skip_while(text, is_word_char);
    } while (nt_span_take(text, "::") || nt_span_take(text, "->"));
    return !nt_span_take(text, "(") ||
           (depth && take_function(text, depth - 1) && nt_span_take(text, ")"));
}

nt_span nt_pass_named(nt_span line) {
    line = nt_span_trim(line);
    nt_span nothing = {line.text, 0};
    if (nt_span_is(line, "*** IR Dump At Start ***"))
        return nt_span_of(NT_BEFORE_ANY_PASS);
    if (nt_span_take(&line, "*** IR Dump After ")) {
        const char *end = nt_span_find(line, " ***");
        return end ? nt_span_between(line.text, end) : nothing;
    }
    bool failed = nt_span_take(&line, "NIR validation failed after ");
    nt_span name = nt_span_word(&line), rest = name;
    bool alone = !line.length || nt_span_is(line, "(finished)");
    return failed || (alone && take_function(&rest, 2) && !rest.length) ? name : nothing;
}
