#include "triage/bisect/log.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "triage/bisect/blame.h"
#include "triage/bisect/history.h"

enum { BATCH_STEPS = 6, BATCH_BYTES = 96 << 10, MAX_REMEMBERED = 1 << 18 };

typedef struct queued_step {
    struct queued_step *next;
    nt_log_step step;
    uint64_t pair; /* a hash of both texts and the pass, or 0 */
    bool known;    /* the verdict is that of an earlier step with the same pair */
} queued_step;

typedef struct step_queue {
    queued_step *first, *last;
} step_queue;

struct nt_log_batch {
    step_queue steps;
    size_t count, bytes;
};

struct nt_log {
    nt_log_options options;
    nt_histories histories;
    nt_shader_list shaders;
    nt_log_batch *filling;
    nt_releases releases; /* that the dumps so far may be of */
    nt_forms forms;       /* that they have had */
    /* A game compiles one shader many times over. The values are the causes of good verdicts, plus
     * one. */
    nt_map good_pairs;
    nt_recent_dumps recent;
    step_queue waiting; /* judged, and not yet reported */
    atomic_bool done;
    uint64_t last_line;
    nt_arena arena;
};

static void enqueue(step_queue *queue, queued_step *item) {
    item->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = item;
    queue->last = item;
}

static queued_step *dequeue(step_queue *queue) {
    queued_step *item = queue->first;
    if (item)
        queue->first = item->next;
    return item;
}

nt_log *nt_log_new(const nt_log_options *options) {
    nt_log *log = memset(nt_realloc(NULL, sizeof *log), 0, sizeof *log);
    log->options = *options;
    log->releases = NT_DEFAULT_RELEASES;
    log->last_line = UINT64_MAX;
    return log;
}

/* ---- Reading */

/* One Mesa printed the whole log, so what any dump tells of the release holds for those after it.
 * Only a kind of instruction that is new to the log can tell more, so few dumps are parsed here. */
static void narrow_releases(nt_log *log, nt_dump *dump) {
    bool news = nt_forms_add(&log->forms, &dump->sketch.forms);
    dump->releases = dump->history->marked ? NT_DEFAULT_RELEASES : log->releases;
    if (news && !log->options.only_list &&
        nt_dump_read(dump, log->options.rules.parse) == NT_DUMP_VALID)
        log->releases = dump->releases;
}

static uint64_t hash_pair(const nt_log *log, const nt_dump *dump) {
    if (!dump->parent || dump->match != NT_MATCH_SURE || dump->chunk.context.damage ||
        dump->chunk.context.rejected || log->options.keep_shaders ||
        log->options.rules.oracle->compare)
        return 0;
    uint64_t pass = nt_hash_bytes(dump->chunk.pass, strlen(dump->chunk.pass));
    return nt_hash_combine(
        nt_hash_combine(dump->parent->text_hash + log->releases, dump->text_hash), pass);
}

static queued_step *add_step(nt_log *log, nt_dump *from, nt_dump *dump, uint64_t number) {
    if (!log->filling)
        log->filling = memset(nt_realloc(NULL, sizeof *log->filling), 0, sizeof *log->filling);
    queued_step *item = memset(nt_realloc(NULL, sizeof *item), 0, sizeof *item);
    nt_log_step_start(&item->step, from, dump);
    item->step.wanted = dump->history->selected && !log->options.only_list &&
                        (!log->options.only_dump || log->options.only_dump == number);
    enqueue(&log->filling->steps, item);
    log->filling->count++;
    log->filling->bytes += dump->chunk.text.length;
    return item;
}

static void add_change(nt_log *log, nt_dump *dump) {
    queued_step *item = add_step(log, dump->parent, dump, dump->chunk.ordinal);
    item->pair = hash_pair(log, dump);
    uintptr_t verdict = item->pair ? (uintptr_t)nt_map_get(&log->good_pairs, item->pair) : 0;
    if ((item->known = verdict)) {
        item->step.transition.outcome = NT_OUTCOME_SAME;
        item->step.transition.check.cause = (nt_check_cause)(verdict - 1);
    }
}

static void add_repeat(nt_log *log, nt_dump *earlier, const nt_chunk *chunk) {
    queued_step *item = add_step(log, NULL, earlier, chunk->ordinal);
    nt_transition *found = &item->step.transition;
    item->known = item->step.repeats = true;
    found->number = chunk->ordinal;
    found->line = chunk->first_line;
    found->pass =
        nt_arena_text(&found->arena, nt_span_of(*chunk->pass ? chunk->pass : "(unnamed)"));
    found->outcome = NT_OUTCOME_UNCHANGED;
}

/* An OpenGL shader gets its name only after many passes. If that selects it, those are caught up.
 */
static void select_shader(nt_log *log, nt_dump *dump) {
    nt_shader_history *history = dump->history;
    if (history->selected ||
        !nt_is_selected(&log->options.selection, history->number, &dump->identity))
        return;
    history->selected = true;
    nt_foreach_item(earlier, &history->dumps) {
        if (*earlier != dump && !(*earlier)->forgotten)
            add_change(log, *earlier);
    }
}

static void list_dump(nt_log *log, const nt_shader_history *history, uint64_t number) {
    if (history->number > log->shaders.count)
        nt_push(&log->arena, &log->shaders, (nt_listed_shader){.first_dump = number});
    nt_listed_shader *listed = &log->shaders.items[history->number - 1];
    listed->identity = history->identity;
    listed->selected = history->selected;
    listed->last_dump = number;
    listed->dumps++;
}

nt_log_batch *nt_log_add(nt_log *log, nt_chunk *chunk) {
    if (chunk) {
        nt_dump *dump = nt_histories_follow(&log->histories, nt_dump_new(chunk));
        if (dump->chunk.ordinal == chunk->ordinal) {
            narrow_releases(log, dump);
            select_shader(log, dump);
            add_change(log, dump);
        } else {
            add_repeat(log, dump, chunk);
        }
        list_dump(log, dump->history, chunk->ordinal);
        nt_histories_trim(&log->histories);
    }
    nt_log_batch *batch = log->filling;
    if (chunk && batch->count < BATCH_STEPS && batch->bytes < BATCH_BYTES)
        return NULL;
    log->filling = NULL;
    return batch;
}

/* ---- Judging */

void nt_log_judge(void *data, void *batch) {
    nt_log *log = data;
    for (queued_step *item = ((nt_log_batch *)batch)->steps.first; item; item = item->next) {
        nt_log_step *step = &item->step;
        step->wanted &= !log->done;
        if (step->wanted && !item->known)
            nt_log_step_judge(step, &log->options.rules);
        if (!step->wanted || !(log->options.keep_shaders || nt_is_open_to_doubt(step)))
            nt_log_step_drop_shaders(step);
    }
}

/* ---- Reporting */

static void remember(nt_log *log, const queued_step *item) {
    const nt_log_step *step = &item->step;
    if (item->pair && step->wanted && step->transition.outcome == NT_OUTCOME_SAME &&
        !step->explained && step->before == step->dump->parent &&
        log->good_pairs.count < MAX_REMEMBERED)
        *nt_map_slot(&log->arena, &log->good_pairs, item->pair) =
            (void *)((uintptr_t)step->transition.check.cause +
                     1); // NOLINT(performance-no-int-to-ptr)
}

static uint64_t count_lines(nt_span text) {
    uint64_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.text[i] == '\n';
    return count;
}

static void report(nt_log *log, nt_log_step *step) {
    nt_blame_step(step, &log->recent, &log->options.rules);
    if (step->holds_shaders)
        nt_dumps_lock(step->before, step->dump);
    log->done = !log->options.on_step(log->options.data, &step->transition);
    if (step->holds_shaders)
        nt_dumps_unlock(step->before, step->dump);
    const nt_buf *text = &step->dump->chunk.text;
    if (log->done)
        log->last_line = step->transition.line + count_lines((nt_span){text->data, text->length});
}

static void report_waiting(nt_log *log, bool at_end) {
    for (queued_step *item; (item = log->waiting.first); free(dequeue(&log->waiting))) {
        if (item->step.wanted && !log->done) {
            if (!at_end && nt_blame_must_wait(&item->step, &log->recent))
                return;
            report(log, &item->step);
        }
        nt_log_step_end(&item->step);
    }
}

bool nt_log_finish(void *data, void *batch) {
    nt_log *log = data;
    for (queued_step *item; (item = dequeue(&((nt_log_batch *)batch)->steps));) {
        remember(log, item);
        nt_recent_add(&log->recent, &item->step);
        enqueue(&log->waiting, item);
        report_waiting(log, false);
    }
    free(batch);
    return !log->done;
}

void nt_log_end(nt_log *log) {
    report_waiting(log, true);
}

const nt_shader_list *nt_log_shaders(const nt_log *log) {
    return &log->shaders;
}

void nt_log_drop_unread(const nt_log *log, nt_diags *diags) {
    uint32_t kept = 0;
    nt_foreach_item(diag, &diags->list) {
        if (diag->severity != NT_WARNING || diag->line <= log->last_line)
            diags->list.items[kept++] = *diag;
    }
    diags->list.count = kept;
}

void nt_log_free(nt_log *log) {
    nt_recent_free(&log->recent);
    nt_histories_free(&log->histories);
    nt_arena_free(&log->arena);
    free(log);
}
