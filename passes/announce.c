/* What a pass tells the manager: its single changes, its remarks, its counts and its refusals. */
#include "passes/manager.h"

static uint64_t hash_text(const char *text) {
    return nt_hash_bytes(text, strlen(text));
}

void nt_stats_add(nt_stats *stats, const char *pass, const char *what, int64_t amount) {
    for (uint64_t key = nt_hash_combine(hash_text(pass), hash_text(what));; key++) {
        void **slot = nt_map_slot(&stats->arena, &stats->by_name, key);
        nt_stat *stat = *slot;
        if (!stat) {
            *slot = stat = nt_new(&stats->arena, nt_stat);
            *stat = (nt_stat){pass, nt_arena_text(&stats->arena, nt_span_of(what))};
            nt_push(&stats->arena, &stats->rows, stat);
        }
        if (strcmp(stat->pass, pass) == 0 && strcmp(stat->what, what) == 0) {
            stat->count += amount;
            return;
        }
    }
}

void nt_count(nt_pass_ctx *ctx, const char *what, int64_t amount) {
    if (ctx->run->stats)
        nt_stats_add(ctx->run->stats, ctx->pass->name, what, amount);
}

bool nt_announce_rewrite(nt_pass_ctx *ctx, const nt_instr *at, const char *what) {
    nt_run *run = ctx->run;
    uint64_t number = ++run->num_rewrites;
    nt_rewrite rewrite = {number, run->current, what, at, number <= run->rewrite_limit};
    if (run->hooks.on_rewrite)
        run->hooks.on_rewrite(run->hooks.data, &rewrite);
    if (rewrite.allowed)
        nt_count(ctx, what, 1);
    return rewrite.allowed;
}

void nt_announce_remark(nt_pass_ctx *ctx, bool missed, const nt_instr *at, const char *format,
                        ...) {
    nt_run *run = ctx->run;
    if (!run->hooks.on_remark)
        return;
    run->text.length = 0;
    va_list args;
    va_start(args, format);
    nt_buf_vprintf(&run->text, format, args);
    va_end(args);
    run->hooks.on_remark(run->hooks.data, ctx->pass, missed, at, nt_buf_text(&run->text));
}

nt_status nt_refuse(nt_pass_ctx *ctx, const nt_function *fn, const char *why) {
    bool strict = ctx->run->strict;
    nt_report(ctx->diags, strict ? NT_ERROR : NT_WARNING, nt_shader_loc(fn->shader, fn->offset),
              "pass-refused", "%s leaves '%s' unchanged: %s", ctx->pass->name, fn->name, why);
    return strict ? NT_BAD_INPUT : NT_OK;
}
