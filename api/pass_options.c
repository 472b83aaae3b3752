/* The options of a user's pass. */
#include "api/user_pass.h"

static nt_result add_option(nt_context *context, const char *pass, nt_option row) {
    nt_diags *diags = nt_context_begin(context);
    nt_user_pass *user = nt_find_user_pass(context, pass);
    bool negated;
    if (!user) {
        nt_error(diags, NT_NOWHERE, "bad-pass", "no pass '%s' was added to this context", pass);
        return NT_RESULT_BAD_INPUT;
    }
    nt_options *options = &user->pass.options;
    if (!nt_is_pipeline_name(row.name) ||
        nt_options_find(options, nt_span_of(row.name), &negated)) {
        nt_error(diags, NT_NOWHERE, "bad-pass", "'%s' cannot name a new option of %s", row.name,
                 pass);
        return NT_RESULT_BAD_INPUT;
    }
    row.name = nt_context_keep(context, row.name);
    row.help = nt_context_keep(context, row.help);
    row.words = row.words ? nt_context_keep(context, row.words) : NULL;
    row.offset = options->size;
    nt_last(&user->rows) = row;
    nt_push(&context->registry.arena, &user->rows, (nt_option){0});
    *options = (nt_options){user->rows.items, options->size + sizeof(nt_user_option)};
    return NT_RESULT_OK;
}

nt_result nt_context_add_pass_option(nt_context *context, const char *pass, const char *name,
                                     int64_t initial, const char *help) {
    nt_option row = {.name = name, .kind = NT_OPTION_INT, .initial = initial, .help = help};
    return add_option(context, pass, row);
}

nt_result nt_context_add_pass_flag(nt_context *context, const char *pass, const char *name,
                                   bool initial, const char *help) {
    nt_option row = {.name = name, .kind = NT_OPTION_FLAG, .initial = initial, .help = help};
    return add_option(context, pass, row);
}

nt_result nt_context_add_pass_choice(nt_context *context, const char *pass, const char *name,
                                     const char *words, const char *help) {
    nt_option row = {.name = name, .kind = NT_OPTION_CHOICE, .words = words, .help = help};
    return add_option(context, pass, row);
}

nt_result nt_context_add_pass_float(nt_context *context, const char *pass, const char *name,
                                    double initial, const char *help) {
    nt_option row = {.name = name, .kind = NT_OPTION_FLOAT, .help = help};
    memcpy(&row.initial, &initial, sizeof initial);
    return add_option(context, pass, row);
}

nt_result nt_context_add_pass_text(nt_context *context, const char *pass, const char *name,
                                   const char *help) {
    nt_option row = {.name = name, .kind = NT_OPTION_LIST, .words = "TEXT", .help = help};
    return add_option(context, pass, row);
}

/* The option's row if its kind is in the set `kinds`; else NULL, after a warning. */
static const nt_option *find_option(const char *call, const nt_pass_ctx *pass, const char *name,
                                    unsigned kinds) {
    bool negated;
    const nt_option *row = nt_options_find(&pass->pass->options, nt_span_of(name), &negated);
    if (row && !negated && (kinds >> row->kind & 1))
        return row;
    /* The question may stand in a loop over all instructions. */
    const nt_diags *diags = pass->diags;
    const char *last = diags->list.count ? nt_last(&diags->list).code : NULL;
    if (!last || strcmp(last, "unknown-pass-option") != 0)
        nt_warning(pass->diags, NT_NOWHERE, "unknown-pass-option",
                   "%s: %s: the pass has no option '%s'%s", pass->pass->name, call, name,
                   row ? " of that type" : "");
    return NULL;
}

static const nt_user_option *value_of(const nt_pass_ctx *pass, const nt_option *row) {
    return (const nt_user_option *)pass->options + row->offset / sizeof(nt_user_option);
}

int64_t nt_pass_get_option(const nt_pass_ctx *pass, const char *name) {
    const nt_option *row = find_option(
        __func__, pass, name, 1 << NT_OPTION_INT | 1 << NT_OPTION_FLAG | 1 << NT_OPTION_CHOICE);
    if (!row)
        return 0;
    const nt_user_option *value = value_of(pass, row);
    return row->kind == NT_OPTION_INT    ? value->number
           : row->kind == NT_OPTION_FLAG ? value->flag
                                         : value->choice;
}

double nt_pass_get_float(const nt_pass_ctx *pass, const char *name) {
    const nt_option *row = find_option(__func__, pass, name, 1 << NT_OPTION_FLOAT);
    return row ? value_of(pass, row)->real : 0;
}

const char *nt_pass_get_text(const nt_pass_ctx *pass, const char *name, unsigned index) {
    const nt_option *row = find_option(__func__, pass, name, 1 << NT_OPTION_LIST);
    const nt_texts *texts = row ? &value_of(pass, row)->texts : NULL;
    return texts && index < texts->count ? texts->items[index] : NULL;
}
