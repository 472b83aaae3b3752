/* Reads the adapter's catalog.tsv, and makes a pass of ours for each of Mesa's. Its rows are:
 *
 *     version   VERSION
 *     source    FOLDER
 *     enum      TYPE  WORD|WORD...  HELP
 *     options                             the arguments below are nir_shader_compiler_options
 *     pass      NAME  MISSING             the parameters that can only be NULL
 *     argument  NAME  KIND  WORDS  DEFAULT
 *
 * A KIND that ends in `s` is a list. WORDS is an enum's TYPE, or the names of callbacks. */
#include <stdlib.h>

#include "mesa/client/wire.h"

/* Every command with -mesa reads the catalog, so it is cut up in place. */
static char *take_field(char **row) {
    char *field = strsep(row, "\t");
    return field ? field : "";
}

static const char *format_text(nt_arena *arena, const char *format, ...) NT_PRINTF(2, 3);

static const char *format_text(nt_arena *arena, const char *format, ...) {
    nt_buf text = {0};
    va_list args;
    va_start(args, format);
    nt_buf_vprintf(&text, format, args);
    va_end(args);
    const char *copy = nt_arena_text(arena, nt_buf_span(&text));
    nt_buf_free(&text);
    return copy;
}

static nt_mesa_argument read_argument(char *row, const nt_map *enums) {
    nt_mesa_argument argument = {.name = take_field(&row), .type = ""};
    nt_span kind = nt_span_of(take_field(&row));
    argument.words = take_field(&row);
    argument.is_required = *take_field(&row) == '?';
    argument.is_list = nt_span_ends(kind, "s");
    argument.kind = nt_span_starts(kind, "flag")     ? NT_MESA_FLAG
                    : nt_span_starts(kind, "number") ? NT_MESA_NUMBER
                    : nt_span_starts(kind, "real")   ? NT_MESA_REAL
                    : nt_span_starts(kind, "enum")   ? NT_MESA_ENUM
                                                     : NT_MESA_CALLBACK;
    if (argument.kind == NT_MESA_ENUM) {
        argument.type = argument.words;
        argument.words = nt_map_get(enums, nt_hash_bytes(argument.type, strlen(argument.type)));
    }
    return argument;
}

static nt_mesa_pass *read_pass(nt_mesa *mesa, char *row) {
    nt_mesa_pass *pass = nt_new(&mesa->arena, nt_mesa_pass);
    pass->mesa = mesa;
    /* The adapter says whether the marks are still good. */
    pass->pass =
        (nt_pass){.name = take_field(&row), .keeps_marks = true, .run_shader = nt_run_mesa_step};
    const char *missing = take_field(&row);
    pass->pass.summary =
        *missing ? format_text(&mesa->arena, "Mesa's, with NULL for %s", missing) : "Mesa's";
    nt_push(&mesa->arena, &mesa->passes, pass);
    return pass;
}

static nt_option option_row(const nt_mesa_argument *argument, size_t position) {
    static const char shapes[][2][16] = {
        [NT_MESA_FLAG] = {"", "0|1,..."},
        [NT_MESA_NUMBER] = {"N", "N,..."},
        [NT_MESA_REAL] = {"REAL", "REAL,..."},
        [NT_MESA_CALLBACK] = {"CALLBACK", ""},
    };
    bool is_flag = argument->kind == NT_MESA_FLAG && !argument->is_list;
    return (nt_option){
        .name = argument->name,
        .kind = is_flag ? NT_OPTION_FLAG : NT_OPTION_TEXT,
        .offset = position * sizeof(nt_mesa_value),
        .words = *argument->type ? argument->type : shapes[argument->kind][argument->is_list],
        /* An enum's help is the next field of its row. */
        .help = argument->words + (*argument->type ? strlen(argument->words) + 1 : 0),
    };
}

static void make_options(nt_mesa *mesa, nt_mesa_pass *pass) {
    nt_option *rows = nt_new_array(&mesa->arena, nt_option, pass->arguments.count + 1);
    for (uint32_t i = 0; i < pass->arguments.count; i++)
        rows[i] = option_row(&pass->arguments.items[i], i);
    pass->pass.options = (nt_options){rows, pass->arguments.count * sizeof(nt_mesa_value)};
}

nt_mesa *nt_mesa_new(const nt_mesa_host *host, nt_span catalog) {
    nt_mesa *mesa = nt_realloc(NULL, sizeof *mesa);
    *mesa = (nt_mesa){.host = *host, .version = "", .source = ""};
    nt_mesa_arguments *arguments = &mesa->option_fields;
    nt_map enums = {0};
    for (char *rest = nt_arena_text(&mesa->arena, catalog), *row; (row = strsep(&rest, "\n"));) {
        nt_span kind = nt_span_of(take_field(&row));
        if (nt_span_is(kind, "argument")) {
            nt_push(&mesa->arena, arguments, read_argument(row, &enums));
        } else if (nt_span_is(kind, "pass")) {
            arguments = &read_pass(mesa, row)->arguments;
        } else if (nt_span_is(kind, "enum")) {
            const char *type = take_field(&row);
            *nt_map_slot(&mesa->arena, &enums, nt_hash_bytes(type, strlen(type))) =
                take_field(&row);
        } else if (nt_span_is(kind, "version")) {
            mesa->version = take_field(&row);
        } else if (nt_span_is(kind, "source")) {
            mesa->source = take_field(&row);
        }
    }
    nt_foreach_item(pass, &mesa->passes)
        make_options(mesa, *pass);
    mesa->releases = nt_read_releases(nt_span_of(mesa->version));
    if (!mesa->releases)
        mesa->releases = nt_release_bit(NT_RELEASE_NEWEST) | NT_RELEASES_UNLISTED;
    return mesa;
}

void nt_mesa_free(nt_mesa *mesa) {
    if (mesa) {
        nt_buf_free(&mesa->options);
        nt_arena_free(&mesa->arena);
    }
    free(mesa);
}

nt_mesa_host *nt_mesa_host_of(nt_mesa *mesa) {
    return &mesa->host;
}

const char *nt_mesa_source(const nt_mesa *mesa) {
    return mesa->source;
}

const char *nt_mesa_version(const nt_mesa *mesa) {
    return mesa->version;
}

nt_releases nt_mesa_releases(const nt_mesa *mesa) {
    return mesa->releases;
}

void nt_mesa_register(nt_mesa *mesa, nt_registry *registry) {
    registry->no_aliases = true;
    nt_foreach_item(pass, &mesa->passes)
        nt_push(&registry->arena, &registry->extra, &(*pass)->pass);
}

bool nt_is_mesa_pass(const nt_pass *pass) {
    return pass->run_shader == nt_run_mesa_step;
}

const nt_mesa_arguments *nt_mesa_arguments_of(const nt_pass *pass) {
    assert(nt_is_mesa_pass(pass));
    return &((const nt_mesa_pass *)pass)->arguments;
}
