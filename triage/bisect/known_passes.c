#include "triage/bisect/known_passes.h"

#include <fnmatch.h>
#include <stdio.h>

#include "ir/query.h"
#include "triage/bisect/passes_tsv.h"
#include "utils/span.h"

enum { MAX_NAME = 128 };

/* `r600::name` and `GENX(name)` give `name`. */
static void strip_name(const char *name, char bare[MAX_NAME]) {
    for (const char *mark; (mark = strpbrk(name, ":(")) && mark[1] && mark[1] != ')';)
        name = mark + 1;
    snprintf(bare, MAX_NAME, "%.*s", (int)strcspn(name, ")"), name);
}

static nt_pass_kind kind_named(nt_span word) {
    static const char kinds[][12] = {
        [NT_PASS_CHANGES] = "changes",   [NT_PASS_DROPS] = "drops",
        [NT_PASS_TEXTURES] = "textures", [NT_PASS_RESTORES] = "restores",
        [NT_PASS_TIDIES] = "tidies",
    };
    nt_pass_kind kind = NT_PASS_TIDIES;
    while (kind && !nt_span_is(word, kinds[kind]))
        kind--;
    assert(kind != NT_PASS_UNLISTED);
    return kind;
}

nt_known_pass nt_look_up_pass(const char *name, const nt_texts *ignored) {
    char bare[MAX_NAME], pattern[MAX_NAME];
    strip_name(name, bare);
    for (uint32_t i = 0; ignored && i < ignored->count; i++) {
        if (!fnmatch(ignored->items[i], name, 0) || !fnmatch(ignored->items[i], bare, 0))
            return (nt_known_pass){NT_PASS_CHANGES, nt_span_of("is named by -ignore-pass")};
    }
    for (nt_span table = nt_span_of((const char *)passes_tsv); table.length;) {
        nt_span row = nt_span_cut(&table, '\n');
        if (!row.length || row.text[0] == '#')
            continue;
        nt_span column = nt_span_cut(&row, '\t');
        /* Most patterns are plain names, and these are quicker to compare. */
        if (strcspn(column.text, "*?[\t") == column.length && !nt_span_is(column, bare))
            continue;
        snprintf(pattern, sizeof pattern, "%.*s", NT_SPAN_ARGS(column));
        if (!fnmatch(pattern, bare, 0)) {
            nt_pass_kind kind = kind_named(nt_span_cut(&row, '\t'));
            return (nt_known_pass){kind, row};
        }
    }
    return (nt_known_pass){0};
}

/* What nir_lower_tex leaves behind when it does more than spell a lookup in another way. */
typedef struct texture_marks {
    uint32_t lookups, clamps, planes;
    uint64_t dims;
    uint64_t readers; /* a hash, blind to order, of the instructions that read the results */
} texture_marks;

static void add_lookup(const nt_instr *tex, texture_marks *marks) {
    marks->planes += nt_tex_operand(tex, NT_TEX_SRC_plane) != NULL;
    if (!nt_tex_operand(tex, NT_TEX_SRC_coord) || tex->op == NT_TEX_lod)
        return;
    marks->lookups++;
    marks->dims |= UINT64_C(1) << nt_as_tex(tex)->dim % 64;
    nt_foreach_use(use, tex) {
        const nt_instr *user = use->user;
        uint64_t swizzle = 0;
        if (nt_is_alu(user))
            swizzle = use->swizzle & nt_bit_mask(4 * nt_alu_channels(user, use - user->srcs));
        marks->readers += nt_hash_combine(user->op, swizzle);
    }
}

static texture_marks find_texture_marks(const nt_shader *shader) {
    texture_marks marks = {0};
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (instr->kind == NT_KIND_TEX)
                    add_lookup(instr, &marks);
                marks.clamps += instr->op == NT_ALU_fsat || instr->op == NT_ALU_fmin ||
                                instr->op == NT_ALU_fround_even;
            }
        }
    }
    return marks;
}

/* The options for swizzles, sRGB and packed results put code between a lookup and its readers.
 * Those for GL_CLAMP and for layers clamp or round the coordinate, those for video add planes, and
 * those for rectangles and 1D textures change the dimension. */
static bool applies_sampler_state(const nt_shader *before, const nt_shader *after) {
    texture_marks old = find_texture_marks(before), new = find_texture_marks(after);
    return (new.lookups == old.lookups &&new.readers != old.readers) || new.clamps > old.clamps ||
           new.planes > old.planes || new.dims != old.dims;
}

bool nt_is_meant_to_change(nt_known_pass pass, const nt_shader *before, const nt_shader *after) {
    return pass.kind == NT_PASS_CHANGES || pass.kind == NT_PASS_DROPS ||
           (pass.kind == NT_PASS_TEXTURES && applies_sampler_state(before, after));
}

/* Even a pass that only tidies may make these. */
static bool is_plumbing(const nt_instr *instr) {
    return (!nt_is_alu(instr) && instr->kind != NT_KIND_INTRINSIC && instr->kind != NT_KIND_TEX) ||
           nt_is_vec_or_mov(instr) || instr->op == NT_INTR_load_deref ||
           instr->op == NT_INTR_store_deref || instr->op == NT_INTR_copy_deref ||
           instr->op == NT_ALU_bcsel;
}

/* Texture instructions count as new when they name their textures in a new way. */
static uint64_t form_of(const nt_instr *instr) {
    bool by_deref = instr->kind == NT_KIND_TEX && nt_tex_operand(instr, NT_TEX_SRC_texture_deref);
    return nt_hash_combine(instr->op, instr->bit_size * 2U + by_deref);
}

static const nt_instr *find_new_operation(const nt_shader *before, const nt_shader *after) {
    nt_arena arena = {0};
    nt_map seen = {0};
    const nt_instr *found = NULL;
    const nt_shader *sides[] = {before, after};
    for (unsigned side = 0; side < NT_COUNT(sides); side++) {
        nt_foreach_body(fn, sides[side]) {
            nt_foreach_block(block, fn) {
                nt_foreach_instr(instr, block) {
                    if (sides[side] == before)
                        *nt_map_slot(&arena, &seen, form_of(instr)) = instr;
                    else if (!found && !is_plumbing(instr) && !nt_map_get(&seen, form_of(instr)))
                        found = instr;
                }
            }
        }
    }
    nt_arena_free(&arena);
    return found;
}

/* These lines of the header are written by drivers and linkers, and by no pass. */
static const char *find_changed_line(const nt_shader *before, const nt_shader *after) {
    static const char keys[][16] = {"name", "prev_stage", "next_stage", "inputs_read",
                                    "outputs_written"};
    for (unsigned i = 0; i < NT_COUNT(keys); i++) {
        const char *old = nt_header_get(before, keys[i]), *new = nt_header_get(after, keys[i]);
        if (strcmp(old ? old : "", new ? new : "") != 0)
            return keys[i];
    }
    return NULL;
}

void nt_find_silent_step(const char *name, const nt_shader *before, const nt_shader *after,
                         nt_buf *out) {
    const nt_instr *made = nt_look_up_pass(name, NULL).kind == NT_PASS_TIDIES
                               ? find_new_operation(before, after)
                               : NULL;
    const char *line = find_changed_line(before, after);
    if (!made && !line)
        return;
    nt_buf_printf(out, "the change may belong to a step that printed nothing, before %s: ", name);
    if (made)
        nt_buf_printf(out, "that pass makes no %s", nt_info(made)->name);
    else
        nt_buf_printf(out, "the header's '%s' changed too", line);
}
