/* Everything that is written from the option tables: --help, man pages, bash completion and the
 * list of passes. */
#include <nirtext/context.h>

#include "tools/common/flags.h"

enum { WIDTH = 80, HELP_COLUMN = 30 };

static const char statuses[] =
    "0 done, valid or same; 1 bad usage or bad input; 2 a pass made invalid IR; 3 behaviour "
    "differs, a probe failed or a rule is refuted; 4 inconclusive.";

#define foreach_flag(row, all)                                                                     \
    for (unsigned table = 0; table < (all).count; table++)                                         \
        nt_foreach_option(row, (all).tables[table])

/* Takes the next piece of `*rest`, which may be NULL, up to `separator`. */
static bool next_piece(const char **rest, const char *separator, nt_span *piece) {
    if (!*rest || !**rest)
        return false;
    const char *end = strstr(*rest, separator);
    *piece = end ? (nt_span){*rest, (size_t)(end - *rest)} : nt_span_of(*rest);
    *rest = end ? end + strlen(separator) : NULL;
    return true;
}

/* `-pass=PIPELINE, -passes, -p` */
static void spell_flag(const nt_option *row, nt_buf *out) {
    nt_buf_putc(out, '-');
    nt_option_usage(row, out);
    nt_span name;
    const char *others = strchr(row->name, '|');
    for (others = others ? others + 1 : NULL; next_piece(&others, "|", &name);)
        nt_buf_printf(out, ", -%.*s", NT_SPAN_ARGS(name));
}

/* The help, and the default if it is not the obvious nothing. */
static void explain(const nt_option *row, nt_buf *out) {
    nt_buf_puts(out, row->help);
    if (row->initial > 0 || (row->kind == NT_OPTION_CHOICE && nt_option_needs_value(row))) {
        nt_buf_puts(out, " (default: ");
        nt_option_default(row, out);
        nt_buf_putc(out, ')');
    }
}

/* ---- Plain text */

/* Starts at `column`, and ends the last line. */
static void wrap(nt_span text, size_t column, size_t indent, nt_buf *out) {
    for (const char *at = text.text, *end = at + text.length; at < end;) {
        size_t length = NT_MIN(strcspn(at, " \n"), (size_t)(end - at));
        if (column > indent && column + 1 + length > WIDTH) {
            nt_buf_putc(out, '\n');
            column = 0;
        }
        size_t gap = column <= indent ? indent - column : 1;
        nt_buf_printf(out, "%*s%.*s", (int)gap, "", (int)length, at);
        column += gap + length;
        at += length + 1;
    }
    nt_buf_putc(out, '\n');
}

/* Puts `text` beside the term that has been written since `start`. */
static void define(size_t start, nt_span text, nt_buf *out) {
    size_t column = out->length - start;
    if (column + 2 > HELP_COLUMN) {
        nt_buf_putc(out, '\n');
        column = 0;
    }
    wrap(text, column, HELP_COLUMN, out);
}

static void define_option(const nt_option *row, const char *indent,
                          void (*spell)(const nt_option *, nt_buf *), nt_buf *out) {
    size_t start = out->length;
    nt_buf text = {0};
    nt_buf_puts(out, indent);
    spell(row, out);
    explain(row, &text);
    define(start, nt_buf_span(&text), out);
    nt_buf_free(&text);
}

static void write_text(const nt_command *command, nt_buf *out) {
    nt_span piece;
    nt_buf_printf(out, "%s: %s\n\nUsage:\n", command->name, command->summary);
    for (const char *rest = command->usage; next_piece(&rest, "\n", &piece);)
        nt_buf_printf(out, "  %s %.*s\n", command->name, NT_SPAN_ARGS(piece));
    for (const char *rest = command->description; next_piece(&rest, "\n\n", &piece);) {
        nt_buf_putc(out, '\n');
        wrap(piece, 0, 0, out);
    }
    nt_buf_puts(out, "\nFlags, with one dash or two:\n");
    nt_flag_tables all = nt_flag_tables_of(command);
    foreach_flag(row, all)
        define_option(row, "  ", spell_flag, out);
    nt_buf_puts(out, "\nExamples:\n");
    bool is_command = false;
    for (const char *rest = command->examples; next_piece(&rest, "\n", &piece); is_command ^= 1)
        nt_buf_printf(out, "  %s%.*s\n", is_command ? "    " : "", NT_SPAN_ARGS(piece));
    nt_buf_puts(out, "\nExit status:\n");
    wrap(nt_span_of(statuses), 0, 2, out);
}

/* ---- Man pages */

static void roff_line(const char *request, nt_span text, nt_buf *out) {
    nt_buf_printf(out, "%s\\&", request);
    for (size_t i = 0; i < text.length; i++) {
        switch (text.text[i]) {
        case '\\': nt_buf_puts(out, "\\e"); break;
        case '-': nt_buf_puts(out, "\\-"); break;
        case '\'': nt_buf_puts(out, "\\(aq"); break;
        case '"': nt_buf_puts(out, "\\(dq"); break;
        case '\n': nt_buf_putc(out, ' '); break;
        default: nt_buf_putc(out, text.text[i]); break;
        }
    }
    nt_buf_putc(out, '\n');
}

static void roff_flag(const nt_option *row, nt_buf *out) {
    nt_buf text = {0};
    spell_flag(row, &text);
    roff_line(".TP\n.B ", nt_buf_span(&text), out);
    text.length = 0;
    explain(row, &text);
    roff_line("", nt_buf_span(&text), out);
    nt_buf_free(&text);
}

static void write_man(const nt_command *command, nt_buf *out) {
    nt_span piece;
    nt_buf_printf(out, ".TH %s 1 \"\" \"nirtext %s\"\n.ad l\n.nh\n.SH NAME\n%s \\- ", command->name,
                  nt_version(), command->name);
    roff_line("", nt_span_of(command->summary), out);
    nt_buf_puts(out, ".SH SYNOPSIS\n");
    for (const char *rest = command->usage; next_piece(&rest, "\n", &piece);) {
        roff_line(".br\n.B ", nt_span_of(command->name), out);
        roff_line("", piece, out);
    }
    nt_buf_puts(out, ".SH DESCRIPTION\n");
    for (const char *rest = command->description; next_piece(&rest, "\n\n", &piece);)
        roff_line(".PP\n", piece, out);
    nt_buf_puts(out, ".SH OPTIONS\nFlags take one dash or two.\n");
    nt_flag_tables all = nt_flag_tables_of(command);
    foreach_flag(row, all)
        roff_flag(row, out);
    nt_buf_puts(out, ".SH EXAMPLES\n");
    bool is_command = false;
    for (const char *rest = command->examples; next_piece(&rest, "\n", &piece); is_command ^= 1)
        roff_line(is_command ? ".B " : ".TP\n", piece, out);
    roff_line(".SH EXIT STATUS\n", nt_span_of(statuses), out);
}

/* ---- Bash completion */

/* Offers `words` after any spelling of the flag. */
static void complete_values(const nt_option *row, const char *words, nt_buf *out) {
    nt_buf_printf(out, "    %s) words='", row->name);
    for (; *words; words++)
        nt_buf_putc(out, *words == '|' ? ' ' : *words);
    nt_buf_puts(out, "' ;;\n");
}

static void write_bash(const nt_tool *tool, nt_buf *out) {
    nt_flag_tables all = nt_flag_tables_of(tool->command);
    nt_buf flags = {0}, passes = {0};
    const nt_pass *pass;
    for (unsigned i = 0; (pass = nt_registry_at(&tool->registry, i)); i++)
        nt_buf_printf(&passes, "%s ", pass->name);
    nt_buf_printf(out,
                  "_%s() {\n"
                  "    local typed=${COMP_LINE:0:COMP_POINT} flag words\n"
                  "    typed=${typed##* }\n"
                  "    [[ $typed =~ ^--?([^=]+)= ]] && flag=${BASH_REMATCH[1]}\n"
                  "    case $flag in\n",
                  tool->command->name);
    foreach_flag(row, all) {
        nt_buf_printf(&flags, "%.*s%s ", NT_SPAN_ARGS(nt_option_name(row)),
                      nt_option_needs_value(row) ? "=" : "");
        if (row->kind == NT_OPTION_CHOICE)
            complete_values(row, row->words, out);
        else if (row->words && (!strcmp(row->words, "PIPELINE") || !strcmp(row->words, "PASSES")))
            complete_values(row, nt_buf_text(&passes), out);
    }
    nt_buf_printf(out,
                  "    '') [[ $typed == -* ]] && words='%s' ;;\n"
                  "    esac\n"
                  "    [[ $words && ${typed#*=} =~ ^(--?|.*,)?(.*) ]] || return 0\n"
                  "    COMPREPLY=($(compgen -P \"${BASH_REMATCH[1]}\" -W \"$words\" -- "
                  "\"${BASH_REMATCH[2]}\"))\n"
                  "    [[ $COMPREPLY != *= ]] || compopt -o nospace 2>/dev/null\n"
                  "}\n"
                  "complete -o default -F _%s %s\n",
                  nt_buf_text(&flags), tool->command->name, tool->command->name);
    nt_buf_free(&flags);
    nt_buf_free(&passes);
}

void nt_write_help(const nt_tool *tool, nt_help form, nt_buf *out) {
    if (form == NT_HELP_MAN)
        write_man(tool->command, out);
    else if (form == NT_HELP_BASH)
        write_bash(tool, out);
    else
        write_text(tool->command, out);
}

/* ---- Passes */

static void describe_pass(const nt_pass *pass, nt_buf *out) {
    size_t start = out->length;
    nt_buf text = {0};
    nt_buf_puts(out, pass->name);
    nt_buf_puts(&text, pass->summary ? pass->summary : "");
    if (pass->pipeline)
        nt_buf_printf(&text, ": %s", pass->pipeline);
    if (pass->alias)
        nt_buf_printf(&text, " (%s)", pass->alias);
    define(start, nt_buf_span(&text), out);
    nt_buf_free(&text);
    nt_foreach_option(row, &pass->options)
        define_option(row, "    ", nt_option_usage, out);
}

static void markdown_cell(nt_buf *cell, const char *quote, nt_buf *out) {
    quote = cell->length ? quote : "";
    nt_buf_printf(out, " %s", quote);
    for (const char *at = nt_buf_text(cell); *at; at++) {
        if (*at == '|' || (!*quote && strchr("<*", *at)))
            nt_buf_putc(out, '\\');
        nt_buf_putc(out, *at);
    }
    nt_buf_printf(out, "%s |", quote);
    nt_buf_free(cell);
}

static void markdown_option(const nt_option *row, nt_buf *out) {
    nt_buf cell = {0};
    nt_buf_putc(out, '|');
    nt_option_usage(row, &cell);
    markdown_cell(&cell, "`", out);
    nt_option_default(row, &cell);
    markdown_cell(&cell, "", out);
    nt_buf_puts(&cell, row->help);
    markdown_cell(&cell, "", out);
    nt_buf_putc(out, '\n');
}

static void markdown_pass(const nt_pass *pass, nt_buf *out) {
    nt_buf_printf(out, "\n### %s\n\n%s.", pass->name, pass->summary ? pass->summary : pass->name);
    if (pass->alias)
        nt_buf_printf(out, " Also named `%s`.", pass->alias);
    if (pass->needs_structure)
        nt_buf_puts(out, " Needs structured control flow.");
    if (pass->pipeline)
        nt_buf_printf(out, " Stands for `%s`.", pass->pipeline);
    nt_buf_putc(out, '\n');
    if (pass->options.rows)
        nt_buf_puts(out, "\n| Option | Default | Meaning |\n|---|---|---|\n");
    nt_foreach_option(row, &pass->options)
        markdown_option(row, out);
}

static const nt_pass *next_by_name(const nt_registry *registry, const char *after) {
    const nt_pass *next = NULL, *pass;
    for (unsigned i = 0; (pass = nt_registry_at(registry, i)); i++) {
        if (strcmp(pass->name, after) > 0 && (!next || strcmp(pass->name, next->name) < 0))
            next = pass;
    }
    return next;
}

void nt_describe_passes(const nt_registry *registry, bool markdown, nt_buf *out) {
    for (const nt_pass *pass = next_by_name(registry, ""); pass;
         pass = next_by_name(registry, pass->name))
        (markdown ? markdown_pass : describe_pass)(pass, out);
}
