/* One dump of a log, with its place among the others.
 *
 * A dump is the second half of one step and the first half of the next, which another thread may
 * judge. It is parsed when first needed, and the parsed shader is kept until both are done. The
 * checker refreshes a shader's cached analyses, so it is used only under the dump's lock. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "triage/bisect/sketch.h"
#include "triage/bisect/varyings.h"
#include "triage/harness/step.h"

typedef struct nt_dump nt_dump;

/* All dumps that stem from one first dump: a shader and its variants. */
typedef struct nt_shader_history {
    uint64_t number;      /* from 1 */
    nt_identity identity; /* with the first name that it was given */
    bool marked;          /* its start was, so the log is ours and not a driver's */
    bool selected;        /* its steps are to be judged */
    unsigned references;
    NT_VEC(nt_dump *) dumps; /* in the log's order */
    nt_arena arena;
} nt_shader_history;

typedef enum nt_match {
    NT_MATCH_SURE,
    NT_MATCH_UNSURE, /* the parent may be another shader's, so a difference proves nothing */
    NT_MATCH_FORK,   /* the parent has had another child: this is a variant */
} nt_match;

typedef enum nt_dump_state {
    NT_DUMP_UNREAD,
    NT_DUMP_VALID,
    NT_DUMP_INVALID,
    NT_DUMP_UNREADABLE, /* or damaged */
} nt_dump_state;

struct nt_dump {
    /* These are fixed once the dump has its place, but for the chunk's text. */
    nt_chunk chunk;
    uint64_t text_hash;
    nt_identity identity;
    nt_sketch sketch;
    nt_shader_history *history;
    nt_dump *parent; /* the dump that the pass was given; NULL for the first of a shader */
    nt_dump *rival;  /* another of the same history that may have been given instead; or NULL */
    nt_match match;
    bool may_fork;   /* the rival is the likelier parent if this is a variant */
    bool after_loss; /* lines were lost since the parent */

    /* Only for the thread that reads the log. */
    unsigned pins;  /* steps that may need its text */
    bool forgotten; /* no new step may, and the text goes with the last pin */
    bool judged;    /* the step that ends in it has been; these are as in log_step.h */
    bool plainly_same, at_odds, explained;

    atomic_uint users; /* of `shader`; being the latest of its line counts as one */

    pthread_mutex_t lock; /* over all that follows; all but `shader` stay as first read */
    nt_dump_state state;
    nt_releases releases; /* that the log so far may be of, and once it is read, the dump too */
    nt_shader *shader;    /* NULL if it is not parsed at present, or cannot be */
    nt_diags diags;       /* of the first reading */
    nt_varyings varyings;
};

/* A buffer grows by doubling, which is wasteful in one of thousands that are kept. */
static inline void nt_buf_shrink(nt_buf *text) {
    if (text->data)
        text->data = nt_realloc(text->data, text->capacity = text->length + 1);
}

/* Takes the chunk's text. */
nt_dump *nt_dump_new(nt_chunk *chunk);
void nt_dump_free(nt_dump *dump);
void nt_history_release(nt_shader_history *history);

/* NULL and repeats are allowed. To avoid deadlock, a thread holds only one such pair at a time. */
void nt_dumps_lock(nt_dump *earlier, nt_dump *later);
void nt_dumps_unlock(nt_dump *earlier, nt_dump *later);
/* Parses and verifies a locked, pinned dump, unless that has been done. */
nt_dump_state nt_dump_read(nt_dump *dump, const nt_parse_options *options);
/* The shader is freed when its last user has left. Call these without the lock. */
void nt_dump_use(nt_dump *dump);
void nt_dump_leave(nt_dump *dump);

/* False, and nothing is pinned, if the dump is NULL or forgotten. */
bool nt_dump_pin(nt_dump *dump);
void nt_dump_unpin(nt_dump *dump);
void nt_dump_forget(nt_dump *dump);

static inline const char *nt_dump_pass(const nt_dump *dump) {
    return *dump->chunk.pass ? dump->chunk.pass : "(unnamed)";
}
