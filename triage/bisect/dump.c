#include "triage/bisect/dump.h"

#include <stdlib.h>

#include "verifier/verifier.h"

nt_dump *nt_dump_new(nt_chunk *chunk) {
    nt_dump *dump = nt_realloc(NULL, sizeof *dump);
    *dump = (nt_dump){.chunk = *chunk};
    chunk->text = (nt_buf){0};
    nt_buf_shrink(&dump->chunk.text);
    nt_span text = {dump->chunk.text.data ?: "", dump->chunk.text.length};
    dump->text_hash = nt_hash_bytes(text.text, text.length);
    nt_sketch_dump(text, &dump->identity, &dump->sketch);
    pthread_mutex_init(&dump->lock, NULL);
    return dump;
}

void nt_dump_free(nt_dump *dump) {
    nt_shader_free(dump->shader);
    nt_buf_free(&dump->chunk.text);
    nt_diags_clear(&dump->diags);
    pthread_mutex_destroy(&dump->lock);
    free(dump);
}

void nt_history_release(nt_shader_history *history) {
    if (--history->references)
        return;
    nt_foreach_item(dump, &history->dumps)
        nt_dump_free(*dump);
    nt_arena_free(&history->arena);
    free(history);
}

void nt_dumps_lock(nt_dump *earlier, nt_dump *later) {
    if (earlier && earlier != later)
        pthread_mutex_lock(&earlier->lock);
    if (later)
        pthread_mutex_lock(&later->lock);
}

void nt_dumps_unlock(nt_dump *earlier, nt_dump *later) {
    if (later)
        pthread_mutex_unlock(&later->lock);
    if (earlier && earlier != later)
        pthread_mutex_unlock(&earlier->lock);
}

/* The parser itself finds some faults of the IR. They show in text that is whole and well formed,
 * where any other error means damage to the log. */
static bool only_ir_is_at_fault(const nt_diags *diags) {
    static const char codes[][24] = {"undefined-value", "duplicate-value",  "undefined-register",
                                     "unknown-block",   "unknown-variable", "alu-swizzle"};
    unsigned faults = 0;
    nt_foreach_item(diag, &diags->list) {
        for (unsigned i = 0; i < NT_COUNT(codes); i++)
            faults += diag->severity == NT_ERROR && strcmp(diag->code, codes[i]) == 0;
    }
    return faults && faults == NT_MIN(diags->errors, (unsigned)NT_MAX_ERRORS);
}

static nt_shader *parse_copy(const nt_dump *dump, const nt_parse_options *options,
                             nt_diags *diags) {
    nt_chunk copy = dump->chunk;
    copy.text = (nt_buf){0};
    nt_buf_add(&copy.text, dump->chunk.text.data, dump->chunk.text.length);
    return nt_parse_chunk(&copy, options, diags);
}

static nt_dump_state read_first(nt_dump *dump, const nt_parse_options *options) {
    if (dump->chunk.context.damage)
        return NT_DUMP_UNREADABLE;
    if (!(dump->shader = parse_copy(dump, options, &dump->diags)))
        return only_ir_is_at_fault(&dump->diags) ? NT_DUMP_INVALID : NT_DUMP_UNREADABLE;
    /* Logs of different releases may have been joined. */
    nt_releases own = dump->shader->releases;
    dump->releases =
        own & dump->releases & NT_ALL_RELEASES ? nt_narrow_releases(dump->releases, own) : own;
    nt_set_releases(dump->shader, dump->releases);
    if (!nt_verify(dump->shader, &dump->diags))
        return NT_DUMP_INVALID;
    nt_diags_clear(&dump->diags);
    nt_find_varyings(dump->shader, &dump->varyings);
    return NT_DUMP_VALID;
}

nt_dump_state nt_dump_read(nt_dump *dump, const nt_parse_options *options) {
    if (dump->state == NT_DUMP_UNREAD) {
        dump->state = read_first(dump, options);
    } else if (dump->state == NT_DUMP_VALID && !dump->shader) {
        /* A variant forks from a dump whose shader was freed long ago. */
        nt_diags seen = {0};
        dump->shader = parse_copy(dump, options, &seen);
        nt_diags_clear(&seen);
    }
    return dump->state;
}

void nt_dump_use(nt_dump *dump) {
    dump->users++;
}

void nt_dump_leave(nt_dump *dump) {
    if (--dump->users)
        return;
    pthread_mutex_lock(&dump->lock);
    if (!dump->users) {
        nt_shader_free(dump->shader);
        dump->shader = NULL;
    }
    pthread_mutex_unlock(&dump->lock);
}

bool nt_dump_pin(nt_dump *dump) {
    if (!dump || dump->forgotten)
        return false;
    dump->pins++;
    return true;
}

static void drop_unneeded_text(nt_dump *dump) {
    if (dump->forgotten && !dump->pins) {
        nt_buf_free(&dump->chunk.text);
        dump->chunk.text = (nt_buf){0};
    }
}

void nt_dump_unpin(nt_dump *dump) {
    dump->pins--;
    drop_unneeded_text(dump);
}

void nt_dump_forget(nt_dump *dump) {
    dump->forgotten = true;
    drop_unneeded_text(dump);
}
