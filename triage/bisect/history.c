/* Follows shaders through a log by what their dumps contain.
 *
 * The stage and the hash of the source narrow the choice, but do not settle it: a driver's own
 * shaders all have a hash of zeros, and one source is compiled again for each variant. So a dump is
 * also summed up as a histogram of its instructions, and as the set of high-level forms that it
 * still has. A pass leaves most of the histogram alone and does not bring back what was lowered. A
 * dump that does both, looking more like the early days of a shader than like its latest dump, is
 * the start of another. Without a hash less is enough: any such form, or anything new at all under
 * the pass with which the shader began.
 *
 * Our own logs need none of that: they mark each start, and keep a shader's dumps together. */
#include "triage/bisect/history.h"

#include <stdlib.h>

#include "ir/query.h"

enum { BUCKETS = 1024, HISTORY = 24, MAX_OPEN = 256, MAX_HELD_BYTES = 256 << 20 };

/* Beside these, a form is a deref's nt_mode. */
#define FORM_CALL (UINT64_C(1) << 32)
#define FORM_TEXTURE_DEREF (UINT64_C(1) << 33)
#define FORM_RESOURCE_INDEX (UINT64_C(1) << 34)
#define FORM_ONE_BIT (UINT64_C(1) << 35)

typedef struct histogram {
    uint16_t counts[BUCKETS];
    uint32_t total;
} histogram;

typedef struct summary {
    uint64_t key;
    bool anonymous;
    uint64_t forms;
    uint64_t pass;      /* hashed */
    uint64_t interface; /* a Bloom filter of the global variables and of the use of registers */
    histogram all;
} summary;

typedef struct history {
    struct history *next; /* less recently seen */
    uint64_t number;
    bool marked; /* its start was */
    nt_chunk latest;
    summary now;
    uint64_t lost_forms, first_pass;
    /* Every `stride`th dump from the first; thinned when it is full. */
    histogram history[HISTORY];
    uint32_t length, stride;
} history;

struct nt_shader_histories {
    history *open;
    uint64_t count;
};

static uint64_t hash_text(uint64_t hash, const char *text) {
    return nt_hash_combine(hash, text ? nt_hash_bytes(text, strlen(text)) : 0);
}

static void tally(histogram *sum, uint64_t feature) {
    uint16_t *count = &sum->counts[nt_mix(feature) % BUCKETS];
    if (*count < UINT16_MAX) {
        ++*count;
        sum->total++;
    }
}

static uint64_t forms_of(const nt_instr *instr) {
    uint64_t forms = instr->bit_size == 1 ? FORM_ONE_BIT : 0;
    if (nt_is_deref(instr))
        forms |= nt_as_deref(instr)->modes;
    if (instr->kind == NT_KIND_CALL)
        forms |= FORM_CALL;
    if (instr->kind == NT_KIND_TEX && nt_tex_operand(instr, NT_TEX_SRC_texture_deref))
        forms |= FORM_TEXTURE_DEREF;
    if (instr->op == NT_INTR_vulkan_resource_index)
        forms |= FORM_RESOURCE_INDEX;
    return forms;
}

/* Widths are left out, or splitting vectors would change every instruction. */
static uint64_t feature_of(const nt_instr *instr) {
    uint64_t feature = nt_hash_combine(instr->op, instr->bit_size);
    if (nt_is_const(instr))
        return nt_hash_combine(feature, nt_const_values(instr)[0]);
    return nt_is_deref(instr) ? hash_text(feature, nt_as_deref(instr)->type->bare->name) : feature;
}

/* Moves and phis come and go in numbers, and say little about whose they are. */
static bool is_telling(const nt_instr *instr) {
    return !nt_is_vec_or_mov(instr) && !nt_is_phi(instr) && !nt_is_undef(instr) &&
           instr->op != NT_INTR_decl_reg && instr->op != NT_INTR_load_reg &&
           instr->op != NT_INTR_store_reg;
}

static void identify(const nt_shader *shader, summary *sum) {
    const char *hash = nt_header_get(shader, "source_blake3");
    if (!hash)
        hash = nt_header_get(shader, "source_sha1");
    sum->anonymous = !hash || !strpbrk(hash, "123456789abcdefABCDEF");
    sum->key = hash_text(shader->info.stage, sum->anonymous ? nt_header_get(shader, "name") : hash);
    if (sum->anonymous)
        sum->key = hash_text(sum->key, nt_header_get(shader, "label"));
}

static void summarise(const nt_shader *shader, const char *pass, summary *sum) {
    *sum = (summary){.pass = hash_text(0, pass)};
    identify(shader, sum);
    nt_foreach_var(var, shader) {
        uint64_t feature = hash_text(var->mode, var->type->bare->name);
        tally(&sum->all, feature);
        sum->interface |= UINT64_C(2) << nt_hash_combine(feature, (uint32_t)var->location) % 63;
    }
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                sum->forms |= forms_of(instr);
                sum->interface |= instr->op == NT_INTR_decl_reg;
                if (is_telling(instr))
                    tally(&sum->all, feature_of(instr));
            }
        }
    }
}

static uint32_t overlap(const histogram *a, const histogram *b) {
    uint32_t shared = 0;
    for (unsigned i = 0; i < BUCKETS; i++)
        shared += NT_MIN(a->counts[i], b->counts[i]);
    return shared;
}

static uint32_t distance(const histogram *a, const histogram *b) {
    return a->total + b->total - 2 * overlap(a, b);
}

/* How much of the smaller is in the larger, in percent: a pass mostly adds or mostly removes. */
static unsigned likeness(const histogram *a, const histogram *b) {
    enum { SLACK = 4 }; /* in a tiny shader one pass can replace most instructions */
    return (uint64_t)100 * (overlap(a, b) + SLACK) / (NT_MIN(a->total, b->total) + SLACK);
}

static uint32_t distance_to_past(const history *line, const histogram *dump) {
    uint32_t least = UINT32_MAX;
    for (uint32_t i = 0; i * line->stride + 1 < line->length; i++)
        least = NT_MIN(least, distance(&line->history[i], dump));
    return least;
}

static nt_match_confidence confidence(const history *line, const summary *dump) {
    uint64_t to_latest = distance(&line->now.all, &dump->all);
    uint64_t to_past = distance_to_past(line, &dump->all);
    bool regains = dump->forms & line->lost_forms;
    if (regains && to_past < to_latest)
        return NT_MATCH_NONE;
    unsigned alike = likeness(&line->now.all, &dump->all);
    bool begins = dump->pass == line->first_pass && dump->interface & ~line->now.interface;
    if (dump->anonymous && (alike < 50 || regains || begins))
        return NT_MATCH_NONE;
    bool goes_back = to_past * 3 + 4 < to_latest;
    bool strange = alike < (dump->anonymous ? 75 : 40);
    return regains || goes_back || strange ? NT_MATCH_UNSURE : NT_MATCH_SURE;
}

static void record(history *line, nt_chunk *dump, const summary *sum) {
    if (line->length == line->stride * HISTORY) {
        for (unsigned i = 0; i < HISTORY / 2; i++)
            line->history[i] = line->history[2 * i];
        line->stride *= 2;
    }
    if (line->length % line->stride == 0)
        line->history[line->length / line->stride] = sum->all;
    if (!line->length++)
        line->first_pass = sum->pass;
    line->lost_forms = (line->lost_forms | line->now.forms) & ~sum->forms;
    line->now = *sum;
    line->latest = *dump;
    dump->text = (nt_buf){0};
}

static void close_from(history **link) {
    for (history *line; (line = *link); free(line)) {
        *link = line->next;
        nt_buf_free(&line->latest.text);
    }
}

/* A shader that has been silent for this long has most likely been compiled. */
static void close_old(nt_shader_histories *histories) {
    history **link = &histories->open;
    for (size_t count = 0, bytes = 0; *link && count < MAX_OPEN && bytes < MAX_HELD_BYTES;
         count++) {
        bytes += (*link)->latest.text.capacity;
        link = &(*link)->next;
    }
    close_from(link);
}

static history *bring_to_front(nt_shader_histories *histories, history **link) {
    history *line = *link;
    *link = line->next;
    line->next = histories->open;
    return histories->open = line;
}

nt_shader_histories *nt_histories_new(void) {
    nt_shader_histories *histories = nt_realloc(NULL, sizeof *histories);
    *histories = (nt_shader_histories){0};
    return histories;
}

void nt_histories_free(nt_shader_histories *histories) {
    close_from(&histories->open);
    free(histories);
}

static bool is_marked_start(const nt_chunk *dump) {
    return strcmp(dump->pass, NT_BEFORE_ANY_PASS) == 0;
}

uint64_t nt_histories_repeat(nt_shader_histories *histories, const nt_chunk *dump) {
    for (history **link = &histories->open; *link && !is_marked_start(dump);
         link = &(*link)->next) {
        const nt_buf *text = &(*link)->latest.text;
        if (text->length == dump->text.length && !memcmp(text->data, dump->text.data, text->length))
            return bring_to_front(histories, link)->number;
    }
    return 0;
}

/* Dumps come in long runs, so the latest candidate is preferred to any that is merely closer. An
 * older one must fit beyond doubt, and even then may be a finished look-alike. */
static history **find_kin(nt_shader_histories *histories, const summary *dump,
                          nt_match_confidence *found) {
    history **doubtful = NULL;
    bool seen = false;
    for (history **link = &histories->open; *link; link = &(*link)->next) {
        if ((*link)->now.key != dump->key)
            continue;
        nt_match_confidence kin = (*link)->marked ? NT_MATCH_SURE : confidence(*link, dump);
        if (kin == NT_MATCH_SURE) {
            *found = seen ? NT_MATCH_UNSURE : kin;
            return link;
        }
        if (kin == NT_MATCH_UNSURE && !seen)
            doubtful = link;
        seen = true;
    }
    *found = doubtful                   ? NT_MATCH_UNSURE
             : seen && !dump->anonymous ? NT_MATCH_RESTART
                                        : NT_MATCH_NONE;
    return doubtful;
}

static void open_new(nt_shader_histories *histories, bool marked) {
    history *line = memset(nt_realloc(NULL, sizeof *line), 0, sizeof *line);
    line->next = histories->open;
    line->number = ++histories->count;
    line->marked = marked;
    line->stride = 1;
    histories->open = line;
}

nt_dump_match nt_histories_follow(nt_shader_histories *histories, nt_chunk *dump,
                                  const nt_shader *shader) {
    summary sum;
    summarise(shader, dump->pass, &sum);
    if (is_marked_start(dump))
        close_from(&histories->open);
    nt_dump_match found = {0};
    history **kin = find_kin(histories, &sum, &found.confidence);
    if (kin)
        found.previous = bring_to_front(histories, kin)->latest;
    else
        open_new(histories, is_marked_start(dump));
    found.history = histories->open->number;
    found.from_driver = !histories->open->marked;
    record(histories->open, dump, &sum);
    close_old(histories);
    return found;
}
