/* The lines that say where the rules of a file come from. An expanded script is made of these and
 * of tuples:
 *     %release 25.2.6          whose meaning the tuples that follow have
 *     %pass nir_opt_algebraic  the AlgebraicPass that they belong to
 *     %line 170 FILE           the source of the next rule; FILE stays until another is named */
#include "rules/language/syntax.h"

static void read_release(nt_rule_reader *r, nt_span version, nt_rule_context *context) {
    nt_releases releases = nt_read_releases(version);
    if (!releases) {
        nt_error(r->diags, nt_rule_loc(r, version), "rule-directive",
                 "expected a release of Mesa, such as 25.2");
        return;
    }
    context->release = nt_newest_release(releases);
    if (releases & NT_RELEASES_UNLISTED)
        nt_warning(r->diags, NT_NOWHERE, "rule-release",
                   "we have no tables for Mesa %.*s, so its rules are read as those of %s",
                   NT_SPAN_ARGS(version), nt_release_name(context->release));
}

static void read_line(nt_rule_reader *r, nt_span rest, nt_rule_context *context) {
    int64_t line;
    nt_span number = nt_span_word(&rest);
    if (!nt_span_to_int(number, &line) || line < 1 || line > UINT32_MAX) {
        nt_error(r->diags, nt_rule_loc(r, number), "rule-directive", "expected a line number");
        return;
    }
    context->line = (uint32_t)line;
    if (rest.length)
        context->file = rest;
}

bool nt_read_directive(nt_rule_reader *r, nt_rule_context *context) {
    if (*r->lexer.cursor != '%')
        return false;
    nt_span line = {r->lexer.cursor, strcspn(r->lexer.cursor, "\r\n")};
    r->lexer.cursor += line.length;
    nt_span rest = nt_span_trim(line), word = nt_span_word(&rest);
    if (nt_span_is(word, "%release"))
        read_release(r, rest, context);
    else if (nt_span_is(word, "%line"))
        read_line(r, rest, context);
    else if (nt_span_is(word, "%pass"))
        context->pass = rest;
    else
        nt_error(r->diags, nt_rule_loc(r, word), "rule-directive",
                 "expected '%%release', '%%pass' or '%%line'");
    return true;
}
