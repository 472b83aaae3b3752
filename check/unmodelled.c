/* Finds something unmodelled in which two shaders differ.
 *
 * Instructions are split, merged and moved, so they cannot be paired. Instead each live one states
 * facts: that some subject, such as an output component or an opcode, has some value for an aspect.
 * Where both shaders speak of a subject, they must give it the same set of values. */
#include <stdio.h>

#include "check/aspects.h"
#include "check/checker.h"
#include "ir/query.h"

typedef struct subject {
    const char *aspect;
    const nt_instr *instrs[2]; /* one that speaks of it */
    uint64_t values[2];        /* the sum of the hashes of the different ones */
} subject;

typedef struct survey {
    nt_checker *c;
    nt_arena arena;
    nt_map by_key, stated;
    NT_VEC(subject *) subjects;
    uint32_t access_bits, io_flags, qualifiers; /* those that are unmodelled */
    bool has_barycentrics;
    unsigned side;
    const nt_instr *instr;
} survey;

static void state(survey *s, const char *aspect, uint64_t about, uint64_t value) {
    uint64_t key = nt_hash_combine(nt_hash_text(aspect), about), hash = nt_hash_combine(key, value);
    void **stated = nt_map_slot(&s->arena, &s->stated, hash + s->side);
    if (*stated)
        return;
    *stated = s;
    subject **slot = (subject **)nt_map_slot(&s->arena, &s->by_key, key);
    if (!*slot) {
        *slot = nt_new(&s->arena, subject);
        (*slot)->aspect = aspect;
        nt_push(&s->arena, &s->subjects, *slot);
    }
    (*slot)->instrs[s->side] = s->instr;
    (*slot)->values[s->side] += hash;
}

static uint32_t unmodelled_bits(nt_names names, nt_aspect_kind kind) {
    unsigned count;
    uint32_t bits = 0;
    const nt_word *words = nt_words(names, &count);
    for (unsigned i = 0; i < count; i++)
        bits |=
            nt_is_unmodelled(nt_aspect_role_of(kind, nt_word_text(&words[i]))) ? words[i].value : 0;
    return bits;
}

/* ---- Inputs and outputs. A step that links stages moves them about, so there they say nothing. */

static uint64_t slot_key(bool is_output, unsigned location, unsigned component) {
    return (4 * (uint64_t)location + component) * 2 + is_output;
}

/* `where` is the intrinsic that loads the barycentrics, or would. */
static void state_interpolation(survey *s, unsigned location, unsigned component, unsigned mode,
                                nt_op where) {
    if (s->c->graphs[s->side].shader->info.stage != NT_STAGE_FRAGMENT ||
        location < NT_VARYING_SLOT_VAR0)
        return;
    mode = mode == NT_INTERP_NONE ? NT_INTERP_SMOOTH : mode;
    state(s, "the interpolation of an input", slot_key(false, location, component),
          mode == NT_INTERP_FLAT ? mode : mode + 8U * where);
}

static void state_input_variable(survey *s, const nt_var *var) {
    nt_op op = s->instr->op;
    nt_op where = op == NT_INTR_interp_deref_at_offset      ? NT_INTR_load_barycentric_at_offset
                  : op == NT_INTR_interp_deref_at_sample    ? NT_INTR_load_barycentric_at_sample
                  : op == NT_INTR_interp_deref_at_centroid  ? NT_INTR_load_barycentric_centroid
                  : var->qualifiers & NT_QUALIFIER_sample   ? NT_INTR_load_barycentric_sample
                  : var->qualifiers & NT_QUALIFIER_centroid ? NT_INTR_load_barycentric_centroid
                                                            : NT_INTR_load_barycentric_pixel;
    if (var->location >= 0 &&
        !(var->qualifiers & (NT_QUALIFIER_per_primitive | NT_QUALIFIER_per_vertex)))
        state_interpolation(s, (unsigned)var->location, var->component, var->interp, where);
}

/* The buffer and the offset, plus one, that `xfb(components=0..3 buffer=0 offset=16, ...)` gives
 * the component; or 0. */
static uint64_t feedback_of(const nt_index *index, unsigned component) {
    for (const char *at = index ? index->text : NULL; at && (at = strstr(at, "component")); at++) {
        unsigned first, last, buffer, offset;
        /* NOLINTBEGIN(cert-err34-c): a number out of range only gives another value. */
        if (sscanf(at, "component=%9u buffer=%9u offset=%9u", &first, &buffer, &offset) == 3)
            last = first;
        else if (sscanf(at, "components=%9u..%9u buffer=%9u offset=%9u", &first, &last, &buffer,
                        &offset) != 4)
            return nt_hash_text(index->text);
        /* NOLINTEND(cert-err34-c) */
        if (component >= first && component <= last)
            return 1 + ((uint64_t)buffer << 32) + offset + 4 * (uint64_t)(component - first);
    }
    return 0;
}

/* Two bits for each component of the value, as in `gs_streams(x=0 y=1 z=0 w=0)`. */
static uint64_t stream_of(const char *semantics, unsigned c) {
    const char *streams = semantics ? strstr(semantics, "gs_streams(") : NULL;
    const char key[] = {"xyzw"[c & 3], '=', 0};
    streams = streams ? strstr(streams, key) : NULL;
    return streams ? (uint64_t)(streams[2] - '0') : 0;
}

static void state_slots(survey *s, const nt_index *semantics) {
    const nt_instr *instr = s->instr;
    bool stores = !nt_has_def(instr), is_output = strstr(nt_info(instr)->name, "output");
    const nt_instr *value = stores ? nt_src(instr, 0) : instr;
    const nt_index *mask = nt_find_index(instr, NT_IDX_write_mask);
    unsigned location = nt_io_location(semantics->value),
             stage = instr->block->fn->shader->info.stage;
    unsigned first = (unsigned)nt_index_value(instr, NT_IDX_component);
    unsigned type = (unsigned)nt_index_value(instr, stores ? NT_IDX_src_type : NT_IDX_dest_type);
    for (unsigned c = 0; c < value->num_components; c++) {
        uint64_t slot = slot_key(is_output, location, first + c);
        if (mask && !(mask->value >> c & 1))
            continue;
        state(s, "a flag of an input or output", slot,
              nt_io_flags(semantics->value) & s->io_flags & ~NT_IO_gs_streams);
        /* Between stages bits are copied, but attributes and colours are converted by type. */
        if (type && stage == (is_output ? NT_STAGE_FRAGMENT : NT_STAGE_VERTEX))
            state(s, "the type of an input or output", slot, nt_type_base(type) == NT_TYPE_float);
        if (stores) {
            state(s, "the stream of an output", slot, stream_of(semantics->text, c));
            state(s, "transform feedback", slot,
                  feedback_of(nt_find_index(instr, NT_IDX_io_xfb), first + c) +
                      feedback_of(nt_find_index(instr, NT_IDX_io_xfb2), first + c));
        }
        const nt_instr *where = instr->num_srcs ? nt_src(instr, 0) : instr;
        if (instr->op == NT_INTR_load_input && s->has_barycentrics)
            state_interpolation(s, location, first + c, NT_INTERP_FLAT, 0);
        else if (instr->op == NT_INTR_load_interpolated_input && where->kind == NT_KIND_INTRINSIC &&
                 nt_find_index(where, NT_IDX_interp_mode))
            state_interpolation(s, location, first + c,
                                (unsigned)nt_index_value(where, NT_IDX_interp_mode), where->op);
    }
}

/* ---- The rest */

static void state_index(survey *s, const nt_index *index, const nt_var *var) {
    uint64_t op = nt_hash_text(nt_info(s->instr)->name);
    uint64_t value = index->text ? nt_hash_text(index->text) : (uint32_t)index->value;
    if (index->key == NT_IDX_access) {
        /* A pass may copy them from the variable to the instruction. */
        uint32_t bits = (uint32_t)index->value | (var ? var->access : 0);
        state(s, "the access flags", op, bits & s->access_bits);
    } else if (nt_is_unmodelled(nt_index_role(s->instr, index->key))) {
        bool is_known = index->key < NT_NUM_INDEX_KEYS && index->key != NT_IDX_unknown;
        state(s, is_known ? nt_index_infos[index->key].name : "an unknown index", op, value);
    }
}

static void state_intrinsic(survey *s) {
    const nt_instr *instr = s->instr;
    const nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    const nt_index *semantics = nt_find_index(instr, NT_IDX_io_semantics);
    bool has_deref = instr->num_srcs && nt_is_deref(nt_src(instr, 0));
    const nt_var *var = has_deref ? nt_deref_var(nt_src(instr, 0)) : NULL;
    bool in_slots = semantics && (nt_has_def(instr) || instr->num_srcs);
    if (in_slots && !s->c->is_linked)
        state_slots(s, semantics);
    if (var && var->mode == NT_MODE_shader_in && !s->c->is_linked)
        state_input_variable(s, var);
    if (var && !(var->mode & (NT_MODE_function_temp | NT_MODE_shader_temp))) {
        uint64_t name = nt_hash_text(var->name) + var->mode;
        state(s, "a variable's qualifiers", name, var->qualifiers & s->qualifiers);
        state(s, "a variable's format", name, nt_hash_text(var->format));
    }
    bool has_unknown = false;
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        nt_index_key key = intrinsic->indices[i].key;
        has_unknown |= key == NT_IDX_unknown;
        if (!in_slots || (key != NT_IDX_io_xfb && key != NT_IDX_io_xfb2 && key != NT_IDX_src_type &&
                          key != NT_IDX_dest_type))
            state_index(s, &intrinsic->indices[i], var);
    }
    if (!has_unknown)
        state(s, "an unknown index", nt_hash_text(intrinsic->info->name), 0);
}

static void state_texture(survey *s) {
    unsigned count;
    const nt_tex_field *fields = nt_tex_fields(&count);
    for (unsigned i = 0; i < count; i++) {
        if (nt_is_unmodelled(fields[i].role))
            state(s, fields[i].name, s->instr->op,
                  nt_hash_bytes((const char *)nt_as_tex(s->instr) + fields[i].offset,
                                fields[i].size));
    }
}

static void state_shader(survey *s) {
    const nt_graph *graph = &s->c->graphs[s->side];
    s->instr = NULL;
    nt_foreach_item(node, &graph->nodes) {
        if (!node->live || !node->instr || node->kind == NT_NODE_ACCESS || node->instr == s->instr)
            continue;
        s->instr = node->instr;
        if (s->instr->kind == NT_KIND_INTRINSIC)
            state_intrinsic(s);
        else if (s->instr->kind == NT_KIND_TEX)
            state_texture(s);
    }
}

/* An operation that is not modelled may read and write the locals that it is given. Those are not
 * followed, so any change to it is unseen. */
static bool has_unseen_operands(const nt_checker *c, const nt_instr *instr) {
    return nt_map_get(&c->programs[NT_BEFORE].unseen_pointees, (uintptr_t)instr) ||
           nt_map_get(&c->programs[NT_AFTER].unseen_pointees, (uintptr_t)instr);
}

static bool find_unseen_operands(const nt_checker *c, nt_buf *reason) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_item(node, &c->graphs[side].nodes) {
            if (!node->changed || !node->instr || !has_unseen_operands(c, node->instr))
                continue;
            nt_buf_puts(reason, "what a local variable holds is not followed through ");
            nt_describe_instr(node->instr, reason);
            return true;
        }
    }
    return false;
}

static bool find_in_instrs(nt_checker *c, nt_buf *reason) {
    survey s = {.c = c,
                .access_bits = unmodelled_bits(NT_NAMES_access, NT_ASPECT_ACCESS),
                .io_flags = unmodelled_bits(NT_NAMES_io_flag, NT_ASPECT_IO_FLAG),
                .qualifiers = unmodelled_bits(NT_NAMES_var_qualifier, NT_ASPECT_QUALIFIER),
                .has_barycentrics = c->census[NT_BEFORE].interpolated_loads ||
                                    c->census[NT_AFTER].interpolated_loads};
    for (s.side = NT_BEFORE; s.side <= NT_AFTER; s.side++)
        state_shader(&s);
    nt_foreach_item(each, &s.subjects) {
        const subject *own = *each;
        if (reason->length || !own->instrs[NT_BEFORE] || !own->instrs[NT_AFTER] ||
            own->values[NT_BEFORE] == own->values[NT_AFTER])
            continue;
        nt_buf_printf(reason, "the two differ in %s, which is not modelled, at ", own->aspect);
        nt_describe_instr(own->instrs[NT_AFTER], reason);
    }
    nt_arena_free(&s.arena);
    return reason->length;
}

const char *nt_changed_header_line(const nt_checker *c, bool unmodelled) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const nt_shader *own = c->graphs[side].shader, *other = c->graphs[!side].shader;
        for (uint32_t i = 0; i < own->header.count; i++) {
            const nt_header_line *line = &own->header.items[i];
            const char *value = line->value ? nt_header_get(other, line->key) : NULL;
            /* A short hand-written header leaves the rest to the other. */
            if (!line->value ||
                (value ? !strcmp(value, line->value) : nt_is_hand_written(other) && unmodelled))
                continue;
            nt_aspect_role role = nt_aspect_role_of(NT_ASPECT_HEADER, line->key);
            if (unmodelled ? nt_is_unmodelled(role) : role == NT_MODELLED)
                return line->key;
        }
    }
    return NULL;
}

bool nt_find_unmodelled(nt_checker *c, nt_buf *reason) {
    const char *key = nt_changed_header_line(c, true);
    if (key)
        nt_buf_printf(reason, "the two differ in the header's %s, which is not modelled", key);
    return key ||
           (!c->is_settled && (find_in_instrs(c, reason) || find_unseen_operands(c, reason)));
}
