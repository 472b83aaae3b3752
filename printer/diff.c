/* Lines are aligned by what they say without numbers, and by what their operands say. Two aligned
 * instructions are then the same if their operands correspond. A value that was moved or rewritten
 * corresponds to the one that took its place, so one change does not show in all its users too. */
#include "printer/diff.h"

#include "printer/align.h"
#include "printer/internal.h"

/* The keys of a line. */
enum { WITH_ALL_SOURCES, WITH_OPERANDS, ALONE };

typedef struct side {
    const char *text;
    nt_printed_lines lines;
    nt_align_item *items;
    /* By function and id, the line of a value, or of a terminator's label, counted from 1. */
    uint32_t **line_numbers;
    uint32_t *stands_for; /* by line: the partner, or the line that took its place */
} side;

static nt_span line_text(const side *s, uint32_t i) {
    size_t start = i ? s->lines.items[i - 1].end : 0;
    return (nt_span){s->text + start, s->lines.items[i].end - start - 1};
}

/* NT_NO_PARTNER for what is on no line (yet), as in invalid IR. */
static uint32_t line_of(const side *s, const nt_function *fn, const nt_instr *instr) {
    return instr && instr->id < fn->num_ids ? s->line_numbers[fn->id][instr->id] - 1
                                            : NT_NO_PARTNER;
}

static bool has_operands(const nt_line *line) {
    return line->kind == NT_LINE_INSTR || line->kind == NT_LINE_IF;
}

/* ---- Keys */

static uint64_t own_key(const side *s, uint32_t i, nt_buf *buffer) {
    const nt_line *line = &s->lines.items[i];
    nt_span text = line_text(s, i);
    uint64_t detail = 0;
    if (line->kind == NT_LINE_INSTR) {
        buffer->length = 0;
        nt_put_instr(&(nt_printer){.out = buffer, .fn = line->fn, .anonymous = true}, line->instr);
        text = nt_buf_span(buffer);
        detail = line->instr->num_srcs;
    } else if (line->kind == NT_LINE_TEXT) {
        size_t indent = strspn(text.text, " ");
        text = (nt_span){text.text + indent, text.length - indent};
    } else {
        text.length = 0;
        const nt_block *block = line->instr ? line->instr->block : NULL;
        if (line->kind == NT_LINE_IF)
            detail = nt_as_if(block->cf.next)->hint;
        else if (line->kind == NT_LINE_LABEL)
            detail = block
                         ? 1 + (line->fn->divergence_info == NT_DIVERGENCE_ALL && block->divergent)
                         : 0;
    }
    return nt_hash_combine(nt_hash_combine(nt_hash_bytes(text.text, text.length), line->kind),
                           detail);
}

static void add_operand_keys(const side *s, const nt_line *line, uint64_t *keys) {
    nt_foreach_operand(use, line->instr) {
        uint32_t source = line_of(s, line->fn, use->def);
        if (source == NT_NO_PARTNER)
            continue;
        const uint64_t *theirs = s->items[source].keys;
        keys[WITH_ALL_SOURCES] = nt_hash_combine(keys[WITH_ALL_SOURCES], theirs[WITH_ALL_SOURCES]);
        keys[WITH_OPERANDS] = nt_hash_combine(keys[WITH_OPERANDS], theirs[ALONE]);
    }
}

static void compute_keys(side *s, nt_arena *scratch) {
    nt_buf buffer = {0};
    uint64_t function_key = 0;
    for (uint32_t i = 0; i < s->lines.count; i++) {
        const nt_line *line = &s->lines.items[i];
        const nt_function *fn = line->fn;
        if (fn && !s->line_numbers[fn->id]) {
            s->line_numbers[fn->id] = nt_new_array(scratch, uint32_t, fn->num_ids);
            function_key = nt_hash_bytes(fn->name, strlen(fn->name));
        }
        uint64_t *keys = s->items[i].keys;
        keys[ALONE] = nt_hash_combine(function_key, own_key(s, i, &buffer));
        keys[WITH_ALL_SOURCES] = keys[WITH_OPERANDS] = keys[ALONE];
        if (has_operands(line) && !nt_is_phi(line->instr))
            add_operand_keys(s, line, keys);
        if (fn && line->instr && (line->kind == NT_LINE_LABEL || nt_has_def(line->instr)))
            s->line_numbers[fn->id][line->instr->id] = i + 1;
    }
    nt_buf_free(&buffer);
}

static side read_side(nt_shader *shader, nt_arena *arena, nt_arena *scratch) {
    side s = {0};
    nt_buf text = {0};
    nt_print_lines(shader, &text, scratch, &s.lines);
    s.text = nt_arena_text(arena, nt_buf_span(&text));
    nt_buf_free(&text);
    s.items = nt_raw_array(scratch, nt_align_item, s.lines.count);
    s.stands_for = nt_raw_array(scratch, uint32_t, s.lines.count);
    s.line_numbers = nt_new_array(scratch, uint32_t *, shader->num_function_ids);
    compute_keys(&s, scratch);
    return s;
}

/* ---- Correspondence */

typedef struct comparison {
    side a, b;
    nt_arena scratch;
} comparison;

/* Makes two lines stand for each other if both are still free, and returns whether they do. */
static bool pair_up(comparison *c, uint32_t a, uint32_t b) {
    if (a == NT_NO_PARTNER || b == NT_NO_PARTNER)
        return a == b;
    if (c->a.stands_for[a] == NT_NO_PARTNER && c->b.stands_for[b] == NT_NO_PARTNER) {
        c->a.stands_for[a] = b;
        c->b.stands_for[b] = a;
    }
    return c->a.stands_for[a] == b;
}

static void bind_aligned_and_moved(comparison *c) {
    nt_map removed = {0};
    for (uint32_t i = 0; i < c->a.lines.count; i++) {
        nt_align_item *item = &c->a.items[i];
        c->a.stands_for[i] = item->partner;
        if (item->partner == NT_NO_PARTNER) {
            void **slot = nt_map_slot(&c->scratch, &removed, item->keys[WITH_ALL_SOURCES]);
            *slot = *slot ? (void *)c : item; /* with twins, their users must decide */
        }
    }
    for (uint32_t j = 0; j < c->b.lines.count; j++) {
        c->b.stands_for[j] = c->b.items[j].partner;
        void *twin = nt_map_get(&removed, c->b.items[j].keys[WITH_ALL_SOURCES]);
        if (twin && twin != c)
            pair_up(c, (nt_align_item *)twin - c->a.items, j);
    }
}

static bool bind_values(comparison *c, const nt_line *a, const nt_instr *a_value, const nt_line *b,
                        const nt_instr *b_value) {
    return pair_up(c, line_of(&c->a, a->fn, a_value), line_of(&c->b, b->fn, b_value));
}

/* NULL for the end block. */
static const nt_instr *target_of(const nt_instr *jump, unsigned i) {
    const nt_block *target = jump->block->targets[i];
    return target && target != jump->block->fn->end ? target->last : NULL;
}

static bool same_operands(comparison *c, const nt_line *a, const nt_line *b) {
    const nt_instr *before = a->instr, *after = b->instr;
    if (before->num_srcs != after->num_srcs)
        return false;
    const nt_use *olds = before->srcs, *news = after->srcs;
    if (nt_is_phi(before) && nt_is_phi(after)) {
        olds = nt_sorted_phi_operands(&c->scratch, before);
        news = nt_sorted_phi_operands(&c->scratch, after);
    }
    bool same = true;
    for (uint32_t i = 0; i < before->num_srcs; i++)
        same &= bind_values(c, a, olds[i].def, b, news[i].def);
    unsigned targets = before->op == NT_JUMP_goto_if ? 2 : before->op == NT_JUMP_goto;
    for (unsigned i = 0; i < targets; i++)
        same &= bind_values(c, a, target_of(before, i), b, target_of(after, i));
    return same;
}

/* ---- Rows */

static nt_diff_line diff_line(const side *s, uint32_t i) {
    const nt_line *line = &s->lines.items[i];
    return (nt_diff_line){line_text(s, i), i + 1, line->fn,
                          has_operands(line) ? line->instr : NULL};
}

static bool is_unpaired(const side *s, uint32_t i) {
    return i < s->lines.count && s->items[i].partner == NT_NO_PARTNER;
}

static nt_diff_kind next_kind(comparison *c, uint32_t i, uint32_t j) {
    bool removed = is_unpaired(&c->a, i), added = is_unpaired(&c->b, j);
    if (removed != added)
        return removed ? NT_DIFF_REMOVED : NT_DIFF_ADDED;
    const nt_line *a = &c->a.lines.items[i], *b = &c->b.lines.items[j];
    bool same = !removed && (!has_operands(a) || (has_operands(b) && same_operands(c, a, b)));
    return same ? NT_DIFF_SAME : NT_DIFF_CHANGED;
}

nt_diff nt_diff_shaders(nt_shader *before, nt_shader *after) {
    nt_diff diff = {0};
    comparison c = {0};
    c.a = read_side(before, &diff.arena, &c.scratch);
    c.b = read_side(after, &diff.arena, &c.scratch);
    nt_align(c.a.items, c.a.lines.count, c.b.items, c.b.lines.count);
    bind_aligned_and_moved(&c);
    for (uint32_t i = 0, j = 0; i < c.a.lines.count || j < c.b.lines.count;) {
        nt_diff_row row = {next_kind(&c, i, j), {{""}}, {{""}}};
        if (row.kind != NT_DIFF_ADDED)
            row.before = diff_line(&c.a, i++);
        if (row.kind != NT_DIFF_REMOVED)
            row.after = diff_line(&c.b, j++);
        nt_push(&diff.arena, &diff.rows, row);
        diff.num_changes += row.kind != NT_DIFF_SAME;
    }
    nt_arena_free(&c.scratch);
    return diff;
}

void nt_diff_free(nt_diff *diff) {
    nt_arena_free(&diff->arena);
    *diff = (nt_diff){0};
}
