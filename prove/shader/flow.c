/* Walks control flow. A phi is a cell that each predecessor writes, just as a register would be, so
 * a shader in SSA form and the same one out of it merge their values in the same way. */
#include "prove/shader/shader.h"
#include "prove/shader/symbolic.h"

/* A loop whose exits all fold is followed further than one that depends on the input. */
enum { MAX_CONSTANT_TRIPS = 1024, MAX_CALL_DEPTH = 64, MAX_WORK = 4 << 20, MAX_TERMS = 1 << 20 };

void nt_walk_refuse(nt_walk *w, const char *what) {
    w->refusal = w->refusal ? w->refusal : what;
}

static bool is_live(const nt_walk *w) {
    return w->path.guard && !w->refusal;
}

/* ---- Paths */

static nt_path narrowed(nt_walk *w, const nt_path *path, nt_symbol condition, bool truth) {
    nt_terms *t = w->terms;
    nt_term guard =
        nt_term_and(t, path->guard, truth ? condition.bits : nt_term_not(t, condition.bits));
    if (nt_term_is(guard, 0))
        return (nt_path){0};
    nt_path copy = {guard, nt_term_or(t, path->guard_tainted, condition.tainted)};
    nt_foreach_item(cell, &path->cells)
        nt_push(&t->arena, &copy.cells, *cell);
    w->work += copy.cells.count;
    return copy;
}

/* `condition` tells the two apart: it holds on `yes`, and not on `no`. */
static nt_path merged(nt_walk *w, nt_symbol condition, nt_path yes, nt_path no) {
    if (!yes.guard || !no.guard)
        return yes.guard ? yes : no;
    nt_terms *t = w->terms;
    uint32_t count = NT_MAX(yes.cells.count, no.cells.count);
    for (uint32_t i = 0; i < count; i++) {
        nt_symbol a = nt_path_get(w, &yes, i), b = nt_path_get(w, &no, i);
        if (memcmp(&a, &b, sizeof a) != 0)
            nt_path_set(w, &yes, i, nt_symbol_select(t, condition, a, b));
    }
    w->work += count;
    yes.guard = nt_term_or(t, yes.guard, no.guard);
    yes.guard_tainted = nt_term_or(t, yes.guard_tainted, no.guard_tainted);
    return yes;
}

static void merge_into(nt_walk *w, nt_path *target, nt_path path) {
    if (!path.guard)
        return;
    nt_symbol condition = nt_symbol_of(w->terms, path.guard);
    condition.tainted = path.guard_tainted;
    *target = merged(w, condition, path, *target);
}

static void leave_for(nt_walk *w, nt_path *target) {
    merge_into(w, target, w->path);
    w->path = (nt_path){0};
    w->num_exits++;
}

static void note_branch(nt_walk *w, nt_symbol condition) {
    w->strays =
        nt_term_or(w->terms, w->strays, nt_term_and(w->terms, w->path.guard, condition.tainted));
}

void nt_walk_kill(nt_walk *w, nt_symbol condition) {
    note_branch(w, condition);
    nt_path killed = narrowed(w, &w->path, condition, true);
    w->path = narrowed(w, &w->path, condition, false);
    if (!killed.guard)
        return;
    nt_path_set(w, &killed, NT_CELL_KILLED, nt_symbol_of(w->terms, nt_term_truth(w->terms, true)));
    merge_into(w, &w->ended, killed);
    w->num_exits++;
}

/* ---- Values */

typedef enum cell_use { INCOMING, AFTER_LOOP } cell_use;

static uint32_t cell_of(nt_walk *w, const nt_instr *def, unsigned c, cell_use use) {
    uint64_t key = nt_hash_combine(w->frame->key, (uint64_t)def->id << 8 | c << 1 | use);
    return nt_cell_for(w, (nt_state_cell){key, nt_symbol_undefined(w->terms, def->bit_size)});
}

static nt_symbol *read_cells(nt_walk *w, const nt_instr *def, cell_use use) {
    nt_symbol *value = nt_raw_array(&w->terms->arena, nt_symbol, def->num_components);
    for (unsigned c = 0; c < def->num_components; c++)
        value[c] = nt_path_get(w, &w->path, cell_of(w, def, c, use));
    return value;
}

static void write_cells(nt_walk *w, const nt_instr *def, cell_use use, const nt_symbol *value) {
    for (unsigned c = 0; c < def->num_components; c++)
        nt_path_set(w, &w->path, cell_of(w, def, c, use), value[c]);
}

const nt_symbol *nt_walk_value(nt_walk *w, const nt_instr *def) {
    const nt_symbol *value = w->frame->values[def->id];
    return value && !w->frame->leaves_loop[def->id] ? value : read_cells(w, def, AFTER_LOOP);
}

static bool is_inside(const nt_block *block, const nt_loop *loop) {
    const nt_cf *cf = &block->cf;
    while (cf && cf != &loop->cf)
        cf = nt_parent(cf);
    return cf;
}

/* Each trip that breaks has a value of its own to give to the code after the loop. */
static bool *find_loop_results(nt_walk *w, const nt_function *fn) {
    bool *leaves = nt_new_array(&w->terms->arena, bool, fn->num_ids);
    nt_foreach_block(block, fn) {
        const nt_loop *loop = nt_enclosing_loop(&block->cf);
        nt_foreach_instr(instr, block) {
            w->work++;
            nt_foreach_use(use, instr)
                leaves[instr->id] |= loop && !is_inside(nt_use_site(use)->block, loop);
        }
    }
    return leaves;
}

/* ---- Instructions */

static void walk_function(nt_walk *w, nt_function *fn, const nt_instr *call);

static void walk_parameter(nt_walk *w, nt_symbol *result) {
    nt_call_frame *frame = w->frame;
    uint32_t i = (uint32_t)nt_index_value(w->instr, NT_IDX_param_idx);
    const nt_instr *given =
        frame->call && i < frame->call->num_srcs ? nt_src(frame->call, i) : NULL;
    if (!given || given->bit_size != w->instr->bit_size ||
        given->num_components != w->instr->num_components) {
        nt_walk_refuse(w, "a parameter that no call gives");
        return;
    }
    memcpy(result, frame->arguments[i], given->num_components * sizeof *result);
}

static void walk_instr(nt_walk *w, const nt_instr *instr) {
    nt_terms *t = w->terms;
    nt_symbol *result = nt_new_array(&t->arena, nt_symbol, instr->num_components);
    w->instr = instr;
    switch (instr->kind) {
    case NT_KIND_CONST:
    case NT_KIND_UNDEF:
        for (unsigned c = 0; c < instr->num_components; c++)
            result[c] = nt_is_undef(instr)
                            ? nt_symbol_undefined(t, instr->bit_size)
                            : nt_symbol_of(t, nt_term_constant(t, nt_const_values(instr)[c],
                                                               instr->bit_size));
        break;
    case NT_KIND_PHI: result = read_cells(w, instr, INCOMING); break;
    case NT_KIND_ALU: nt_walk_alu(w, result); break;
    case NT_KIND_DEREF: nt_walk_deref(w, result); break;
    case NT_KIND_CALL: walk_function(w, nt_as_call(instr)->callee, instr); break;
    default:
        if (instr->op == NT_INTR_load_param)
            walk_parameter(w, result);
        else if (instr->kind == NT_KIND_TEX || !nt_walk_cell_access(w, result))
            nt_walk_operation(w, result);
    }
    w->frame->values[instr->id] = result;
    if (w->frame->leaves_loop[instr->id] && is_live(w))
        write_cells(w, instr, AFTER_LOOP, result);
    if (++w->work > MAX_WORK || t->all.count > MAX_TERMS)
        nt_walk_refuse(w, "too many instructions, once its loops are unrolled");
}

static void feed_phis(nt_walk *w, const nt_block *block) {
    nt_block *successors[2];
    for (unsigned i = nt_block_successors(block, successors); i--;) {
        nt_foreach_phi(phi, successors[i]) {
            nt_foreach_operand(use, phi) {
                if (use->edge == block->last)
                    write_cells(w, phi, INCOMING, nt_walk_value(w, use->def));
            }
        }
    }
}

static void walk_block(nt_walk *w, const nt_block *block) {
    for (const nt_instr *instr = block->first; instr->next && is_live(w); instr = instr->next)
        walk_instr(w, instr);
    if (!is_live(w))
        return;
    feed_phis(w, block);
    switch (block->last->op) {
    case NT_JUMP_fall: break;
    case NT_JUMP_break: leave_for(w, w->frame->broken); break;
    case NT_JUMP_continue: leave_for(w, w->frame->continued); break;
    case NT_JUMP_return: leave_for(w, &w->frame->returned); break;
    case NT_JUMP_halt: leave_for(w, &w->ended); break;
    default: nt_walk_refuse(w, "a jump that is not structured");
    }
}

static void walk_list(nt_walk *w, const nt_cf_list *list);

static void walk_if(nt_walk *w, const nt_if *nif) {
    nt_symbol condition = *nt_walk_value(w, nt_if_condition(nif)->def);
    if (condition.bits->size != 1) {
        nt_term zero = nt_term_constant(w->terms, 0, condition.bits->size);
        condition.bits = nt_term_not(w->terms, nt_term_equal(w->terms, condition.bits, zero));
    }
    note_branch(w, condition);
    nt_path outer = w->path, arms[2];
    uint64_t exits = w->num_exits;
    for (unsigned i = 0; i < 2; i++) {
        w->path = narrowed(w, &outer, condition, i == 0);
        walk_list(w, i == 0 ? &nif->then_list : &nif->else_list);
        arms[i] = w->path;
    }
    w->path = merged(w, condition, arms[0], arms[1]);
    /* If nothing left, this is the very guard of before, whatever the arms' add up to. */
    if (exits == w->num_exits && w->path.guard) {
        w->path.guard = outer.guard;
        w->path.guard_tainted = outer.guard_tainted;
    }
}

static void walk_loop(nt_walk *w, const nt_loop *loop) {
    nt_call_frame *frame = w->frame;
    nt_path broken = {0}, *outer_broken = frame->broken, *outer_continued = frame->continued;
    for (unsigned trips = 0, open_trips = 0; is_live(w); trips++) {
        if (open_trips == NT_PROOF_TRIPS || trips == MAX_CONSTANT_TRIPS) {
            w->unfinished = nt_term_or(w->terms, w->unfinished, w->path.guard);
            w->path = (nt_path){0};
            w->num_exits++;
            break;
        }
        nt_path continued = {0};
        nt_term broken_before = broken.guard, ended_before = w->ended.guard;
        nt_term returned_before = frame->returned.guard;
        frame->broken = &broken;
        frame->continued = &continued;
        walk_list(w, &loop->body);
        merge_into(w, &w->path, continued);
        walk_list(w, &loop->continue_list);
        open_trips += broken.guard != broken_before || w->ended.guard != ended_before ||
                      frame->returned.guard != returned_before;
    }
    frame->broken = outer_broken;
    frame->continued = outer_continued;
    w->path = broken;
}

static void walk_list(nt_walk *w, const nt_cf_list *list) {
    for (const nt_cf *cf = list->first; cf && is_live(w); cf = cf->next) {
        if (cf->kind == NT_CF_BLOCK)
            walk_block(w, nt_as_block(cf));
        else if (cf->kind == NT_CF_IF)
            walk_if(w, nt_as_if(cf));
        else
            walk_loop(w, nt_as_loop(cf));
    }
}

static const char *obstacle_in(const nt_function *fn, const nt_instr *call, unsigned depth) {
    if (!fn || !fn->body.first || (call && (call->op != NT_OP_call || nt_as_call(call)->indirect)))
        return "a function whose code is not known";
    if (fn->unstructured)
        return "control flow that is not structured";
    if (fn->preamble)
        return "a preamble, which another invocation runs";
    return depth > MAX_CALL_DEPTH ? "calls that nest too deeply" : NULL;
}

static void walk_function(nt_walk *w, nt_function *fn, const nt_instr *call) {
    nt_call_frame *caller = w->frame;
    unsigned depth = caller ? caller->depth + 1 : 0;
    nt_walk_refuse(w, obstacle_in(fn, call, depth));
    if (w->refusal)
        return;
    nt_call_frame frame = {
        .call = call,
        .arguments = nt_new_array(&w->terms->arena, const nt_symbol *, call ? call->num_srcs : 0),
        .key = nt_mix(++w->num_frames),
        .depth = depth,
        .values = nt_new_array(&w->terms->arena, nt_symbol *, fn->num_ids),
        .leaves_loop = find_loop_results(w, fn),
    };
    for (uint32_t i = 0; call && i < call->num_srcs; i++)
        frame.arguments[i] = nt_walk_value(w, nt_src(call, i));
    w->frame = &frame;
    walk_list(w, &fn->body);
    merge_into(w, &w->path, frame.returned);
    w->frame = caller;
}

void nt_walk_shader(nt_walk *w) {
    nt_terms *t = w->terms;
    nt_term no = nt_term_truth(t, false),
            memory = nt_term_apply(t, nt_hash_text("memory"), 64, NULL, 0);
    w->unfinished = w->out_of_bounds = w->strays = no;
    w->path = (nt_path){nt_term_truth(t, true), no};
    nt_cell_for(w, (nt_state_cell){NT_CELL_MEMORY, nt_symbol_of(t, memory)});
    nt_cell_for(w, (nt_state_cell){NT_CELL_KILLED, nt_symbol_of(t, no)});
    if (w->shader->info.float_controls != w->shader->info.possible_float_controls)
        nt_walk_refuse(w, "float controls whose meaning depends on its release");
    walk_function(w, nt_entrypoint(w->shader), NULL);
    merge_into(w, &w->path, w->ended);
}
