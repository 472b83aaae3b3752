/* Follows shaders through a log.
 *
 * The stage and the hash of the source narrow the choice, but do not settle it. One source may be
 * compiled again from the start, or copied halfway to make a variant, and a driver's own shaders
 * may have no hash at all. So a dump is also measured against all earlier dumps of each line that
 * it could continue:
 *
 *     first ... earlier ... latest     it continues the line,
 *       |         `-- dump             or it forks: it is far nearer to an earlier dump than to the
 *       |                              latest, and has instructions that were lowered since,
 *      dump                            or it begins a shader: it is like the first, by the same
 * pass.
 *
 * Nearness alone proves no fork, because some passes undo others. A nearer dump is then only noted
 * as a rival, with which the step is also compared before anything is blamed.
 *
 * Our own logs need none of that: they mark each start, and keep a shader's dumps together. */
#include "triage/bisect/history.h"

#include <stdlib.h>

#include "triage/bisect/known_passes.h"
#include "utils/span.h"

/* What is kept of shaders that may yet go on or fork. A dump costs about 2 KB beside its text. */
enum { MAX_LINES = 192, MAX_DUMPS = 4000, MAX_LATEST_BYTES = 6 << 20, MAX_OLDER_BYTES = 12 << 20 };
/* The stages of a few pipelines are kept however large they are. */
enum { MIN_LINES = 8, TRIM_BYTES = 1 << 20 };
/* A parsed shader is several times its text, so quiet lines keep it only for this much text. */
enum { MAX_PARSED_BYTES = 2 << 20 };
/* Bounds on the search for a parent. */
enum { MAX_CANDIDATES = 16, MAX_ANCESTORS = 400 };
/* Added to the distance from a dump that has another name; more than any real distance. */
#define OTHER_NAME (UINT32_C(1) << 28)
/* Percentages of likeness. In the logs of real drivers, no pass leaves less than the first of a
 * shader without a hash, and few leave less than the second. */
enum { ANOTHER_SHADER = 50, PERHAPS_ANOTHER = 75 };

typedef enum relation { CONTINUES, FORKS, BEGINS } relation;

/* How a dump fits one line. */
typedef struct fit {
    nt_line_of_passes **line;
    relation relation;
    nt_dump *nearest; /* of the dumps before the latest, if it is nearer than that; else NULL */
    uint32_t to_latest, to_nearest;
    bool may_fork, has_been_there;
} fit;

static bool is_anonymous(const nt_dump *dump) {
    return !*dump->identity.hash;
}

static bool same_pass(const nt_dump *a, const nt_dump *b) {
    return strcmp(a->chunk.pass, b->chunk.pass) == 0;
}

/* A shader gets its name late, and a variant may add to it: none, GLSL2, GLSL2-410175d1. */
static uint32_t distance(const nt_dump *earlier, const nt_dump *dump) {
    bool renamed = !nt_span_starts(nt_span_of(dump->identity.name), earlier->identity.name);
    return nt_sketch_distance(&earlier->sketch, &dump->sketch) + (renamed ? OTHER_NAME : 0);
}

static bool is_far_nearer(uint32_t near, uint32_t far) {
    return (uint64_t)2 * near + 2 < far;
}

/* Finds the nearest of the dumps before the latest, and gathers the forms that they all had. */
static void look_back(const nt_dump *dump, fit *found, nt_forms *ever) {
    nt_dump *earlier = (*found->line)->latest;
    for (unsigned i = 0; earlier && i < MAX_ANCESTORS; i++, earlier = earlier->parent) {
        uint32_t to_earlier = distance(earlier, dump);
        nt_forms_add(ever, &earlier->sketch.lowerable);
        found->has_been_there |= same_pass(earlier, dump) && to_earlier <= found->to_latest + 2;
        if (to_earlier < found->to_nearest) {
            found->nearest = earlier;
            found->to_nearest = to_earlier;
        }
    }
}

/* A shader without a hash has look-alikes, so far less is enough to show that another begins. */
static bool begins_anew(const fit *found, const nt_dump *dump, bool regains) {
    const nt_dump *latest = (*found->line)->latest, *first = latest->history->dumps.items[0];
    bool by_first_pass = same_pass(first, dump) && *dump->chunk.pass;
    if (!is_anonymous(dump))
        return by_first_pass && (is_far_nearer(distance(first, dump), found->to_latest) ||
                                 first->text_hash == dump->text_hash);
    return regains || (by_first_pass && dump->sketch.variables & ~latest->sketch.variables) ||
           nt_sketch_likeness(&latest->sketch, &dump->sketch) < ANOTHER_SHADER;
}

static fit measure(nt_line_of_passes **line, const nt_dump *dump) {
    const nt_dump *latest = (*line)->latest;
    fit found = {.line = line, .to_latest = distance(latest, dump)};
    found.to_nearest = found.to_latest;
    if (latest->history->marked)
        return found;
    nt_forms ever = {0};
    look_back(dump, &found, &ever);
    bool far_nearer = found.nearest && is_far_nearer(found.to_nearest, found.to_latest);
    bool regains = nt_sketch_regains(&ever, &latest->sketch, &dump->sketch);
    nt_pass_kind kind =
        far_nearer || regains ? nt_look_up_pass(dump->chunk.pass, NULL).kind : NT_PASS_UNLISTED;
    /* Such a pass starts a variant only by doing again just what it did for an earlier one. */
    if (kind == NT_PASS_RESTORES && !(far_nearer && same_pass(found.nearest, dump) &&
                                      is_far_nearer(4 * found.to_nearest, found.to_latest)))
        regains = false;
    found.may_fork =
        found.nearest && (regains || (far_nearer && kind < NT_PASS_RESTORES &&
                                      !nt_span_starts(nt_span_of(dump->chunk.pass), "nir_opt_")));
    if (begins_anew(&found, dump, regains))
        found.relation = BEGINS;
    else if (far_nearer && (regains || found.to_latest >= OTHER_NAME))
        found.relation = FORKS;
    return found;
}

/* Dumps come in long runs, so a line that was seen longer ago must fit far better. If it has been
 * through the dump's pass at this point, it is only another variant, which is further on. */
static bool fits_better(const fit *older, const fit *best) {
    bool best_is_renamed = best->to_latest >= OTHER_NAME;
    if (best->relation == BEGINS && !best_is_renamed)
        return false;
    if (older->relation != CONTINUES)
        return best->relation != CONTINUES && is_far_nearer(older->to_nearest, best->to_nearest);
    if (older->has_been_there && !best_is_renamed)
        return false;
    return best->relation == CONTINUES ? is_far_nearer(2 * older->to_latest, best->to_latest)
                                       : !is_far_nearer(best->to_nearest, older->to_latest);
}

static bool always_begins(const nt_dump *dump) {
    return strcmp(dump->chunk.pass, NT_BEFORE_ANY_PASS) == 0 ||
           strcmp(dump->chunk.pass, "glsl_to_nir") == 0;
}

/* `*passed_over` tells whether a more recent line had the same source and name. */
static fit find_best_fit(nt_histories *histories, const nt_dump *dump, bool *passed_over) {
    fit best = {.relation = BEGINS};
    unsigned tried = 0;
    for (nt_line_of_passes **line = &histories->lines; *line && tried < MAX_CANDIDATES;
         line = &(*line)->next) {
        if ((*line)->latest->identity.key != dump->identity.key)
            continue;
        fit found = measure(line, dump);
        if (!tried++ || fits_better(&found, &best)) {
            *passed_over |= best.line && best.to_latest < OTHER_NAME && best.relation == CONTINUES;
            best = found;
        }
        /* Without a hash, an older line is most likely a finished look-alike. */
        if (is_anonymous(dump))
            break;
    }
    return best;
}

static nt_line_of_passes *bring_to_front(nt_histories *histories, nt_line_of_passes **link) {
    nt_line_of_passes *line = *link;
    *link = line->next;
    line->next = histories->lines;
    return histories->lines = line;
}

static nt_dump *find_repeated(nt_histories *histories, const nt_dump *dump) {
    const nt_dump_context *context = &dump->chunk.context;
    if (always_begins(dump) || context->damage || context->rejected)
        return NULL;
    for (nt_line_of_passes **line = &histories->lines; *line; line = &(*line)->next) {
        nt_dump *latest = (*line)->latest;
        const nt_buf *text = &latest->chunk.text;
        if (latest->text_hash == dump->text_hash && !latest->chunk.context.damage &&
            text->length == dump->chunk.text.length &&
            memcmp(text->data, dump->chunk.text.data, text->length) == 0) {
            bring_to_front(histories, line)->lost_lines = false;
            return latest;
        }
    }
    return NULL;
}

static void park(nt_line_of_passes *line) {
    if (!line->is_parked)
        nt_dump_leave(line->latest);
    line->is_parked = true;
}

static void close_lines(nt_line_of_passes **link) {
    for (nt_line_of_passes *line; (line = *link); free(line)) {
        *link = line->next;
        park(line);
        /* The history may outlive this line, which no longer counts against the budget. */
        for (nt_dump *dump = line->latest; dump;
             dump = dump->match == NT_MATCH_FORK ? NULL : dump->parent)
            nt_dump_forget(dump);
        nt_history_release(line->latest->history);
    }
}

static nt_shader_history *new_history(nt_histories *histories, const nt_dump *first) {
    nt_shader_history *history = nt_realloc(NULL, sizeof *history);
    *history = (nt_shader_history){.number = ++histories->count,
                                   .identity = first->identity,
                                   .marked = strcmp(first->chunk.pass, NT_BEFORE_ANY_PASS) == 0};
    if (history->marked)
        close_lines(&histories->lines);
    return history;
}

static void open_line(nt_histories *histories, nt_dump *dump) {
    nt_line_of_passes *line = nt_realloc(NULL, sizeof *line);
    *line = (nt_line_of_passes){.next = histories->lines, .latest = dump};
    histories->lines = line;
    dump->history->references++;
}

static void continue_line(nt_histories *histories, const fit *best, nt_dump *dump, bool unsure) {
    nt_line_of_passes *line = bring_to_front(histories, best->line);
    dump->parent = line->latest;
    histories->superseded = line->is_parked ? NULL : line->latest;
    dump->may_fork = best->may_fork;
    dump->rival = best->nearest;
    dump->history = dump->parent->history;
    dump->after_loss = line->lost_lines;
    unsure |= best->to_latest >= OTHER_NAME ||
              (is_anonymous(dump) &&
               nt_sketch_likeness(&dump->parent->sketch, &dump->sketch) < PERHAPS_ANOTHER);
    dump->match = unsure && !dump->history->marked ? NT_MATCH_UNSURE : NT_MATCH_SURE;
    line->latest = dump;
    line->lost_lines = line->is_parked = false;
}

static void place(nt_histories *histories, nt_dump *dump) {
    bool passed_over = false;
    fit best = always_begins(dump) ? (fit){.relation = BEGINS}
                                   : find_best_fit(histories, dump, &passed_over);
    /* What is left of a damaged dump is no guide. */
    bool harmed = dump->chunk.context.damage || dump->chunk.cut_off;
    if (best.line && (best.relation == CONTINUES || harmed)) {
        continue_line(histories, &best, dump, passed_over);
        return;
    }
    if (best.relation == FORKS) {
        /* The pass that made the nearest dump may have been run again, for this variant. */
        bool is_sibling = same_pass(best.nearest, dump) && best.nearest->parent;
        dump->parent = is_sibling ? best.nearest->parent : best.nearest;
        dump->rival = (*best.line)->latest;
        dump->match = NT_MATCH_FORK;
    }
    dump->history = dump->parent ? dump->parent->history : new_history(histories, dump);
    open_line(histories, dump);
}

nt_dump *nt_histories_follow(nt_histories *histories, nt_dump *dump) {
    /* A damaged dump that has no hash may be the lost dump of any shader. */
    if (dump->chunk.context.after_loss || (dump->chunk.context.damage && is_anonymous(dump))) {
        for (nt_line_of_passes *line = histories->lines; line; line = line->next)
            line->lost_lines |=
                dump->chunk.context.after_loss || line->latest->identity.key != dump->identity.key;
    }
    nt_dump *repeated = find_repeated(histories, dump);
    if (repeated) {
        nt_dump_free(dump);
        return repeated;
    }
    place(histories, dump);
    nt_dump_use(dump);
    nt_shader_history *history = dump->history;
    nt_push(&history->arena, &history->dumps, dump);
    if (!*history->identity.name)
        memcpy(history->identity.name, dump->identity.name, sizeof history->identity.name);
    histories->bytes_since_trim += dump->chunk.text.length + sizeof *dump;
    return dump;
}

/* Walks back from the latest dump of a line, and forgets the text that does not fit the budget. */
static void trim_older(nt_dump *latest, size_t *bytes, size_t *dumps) {
    for (nt_dump *dump = latest->parent; dump; dump = dump->parent) {
        ++*dumps;
        if (dump->forgotten)
            continue;
        *bytes += dump->chunk.text.capacity;
        if (*bytes > MAX_OLDER_BYTES)
            nt_dump_forget(dump);
    }
}

void nt_histories_trim(nt_histories *histories) {
    if (histories->superseded)
        nt_dump_leave(histories->superseded);
    histories->superseded = NULL;
    if (histories->bytes_since_trim < TRIM_BYTES)
        return;
    histories->bytes_since_trim = 0;
    size_t count = 0, dumps = 0, latest_bytes = 0, older_bytes = 0;
    nt_line_of_passes **link = &histories->lines;
    for (; *link; link = &(*link)->next, count++) {
        if (count >= MIN_LINES &&
            (count >= MAX_LINES || dumps > MAX_DUMPS || latest_bytes > MAX_LATEST_BYTES))
            break;
        latest_bytes += (*link)->latest->chunk.text.capacity;
        if (count && latest_bytes > MAX_PARSED_BYTES)
            park(*link);
        trim_older((*link)->latest, &older_bytes, &dumps);
    }
    close_lines(link);
}

void nt_histories_free(nt_histories *histories) {
    close_lines(&histories->lines);
}
