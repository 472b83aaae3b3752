/* Flattens control flow. Calls are inlined, and phis become copies on the edges.
 *
 * All back edges of a loop go through one block at its end, so that lanes which continue early wait
 * there for the others. Blocks that nothing reaches are left out. */
#include "exec/decode/decoder.h"

enum { MAX_CALL_DEPTH = 64, DEFAULT_SHARED_BYTES = 1 << 16, DEFAULT_SCRATCH_BYTES = 1 << 10 };

/* Until the end, the targets of a block are the numbers of labels. */
typedef struct nt_label {
    uint32_t number, block;
    bool reached;
} nt_label;

static nt_label *new_label(nt_decoder *d) {
    nt_label *label = nt_new(&d->scratch, nt_label);
    label->number = d->labels.count;
    nt_push(&d->scratch, &d->labels, label);
    return label;
}

/* Of a block, or of the end of a loop. */
static nt_label *label_of(nt_decoder *d, const void *node) {
    void **slot = nt_map_slot(&d->scratch, &d->frame->labels, (uintptr_t)node);
    if (!*slot)
        *slot = new_label(d);
    return *slot;
}

static nt_flat_block *current(const nt_decoder *d) {
    return &nt_last(&d->program->blocks);
}

static void start_block(nt_decoder *d, nt_label *label) {
    uint32_t first = d->program->uops.count;
    label->block = d->program->blocks.count;
    nt_push(d->arena, &d->program->blocks,
            (nt_flat_block){first, first, .cover = NT_NO_COVER, .exit = NT_EXIT_END});
}

static void end_block(nt_decoder *d, nt_exit exit, nt_label *first, nt_label *second) {
    nt_flat_block *block = current(d);
    block->end = d->program->uops.count;
    block->comparisons = d->program->comparisons.count;
    block->exit = exit;
    block->targets[0] = first->number;
    block->targets[1] = second->number;
    first->reached = second->reached = true;
}

void nt_split_block(nt_decoder *d, nt_exit exit) {
    nt_label *next = new_label(d);
    end_block(d, exit, next, next);
    start_block(d, next);
}

static void jump(nt_decoder *d, nt_label *label) {
    end_block(d, NT_EXIT_JUMP, label, label);
}

/* ---- Edges */

static nt_vregs phi_vregs(nt_decoder *d, const nt_instr *phi) {
    nt_vregs *value = &d->frame->values[phi->id];
    if (!value->count)
        *value = nt_new_value(d, phi->num_components, phi->bit_size);
    return *value;
}

typedef struct move {
    uint32_t dest, src;
    unsigned bits;
} move;

static void copy_phis(nt_decoder *d, const nt_block *from, const nt_block *to) {
    NT_VEC(move) moves = {0};
    uint32_t low = UINT32_MAX, high = 0;
    nt_foreach_phi(phi, to) {
        nt_vregs dest = phi_vregs(d, phi), src = nt_undef_value(d, dest.count, dest.bits);
        nt_foreach_operand(use, phi) {
            if (use->edge == from->last)
                src = nt_value_of(d, use->def);
        }
        for (unsigned c = 0; c < dest.count; c++) {
            if (dest.vregs[c] != src.vregs[c])
                nt_push(&d->scratch, &moves, (move){dest.vregs[c], src.vregs[c], dest.bits});
            low = NT_MIN(low, dest.vregs[c]);
            high = NT_MAX(high, dest.vregs[c]);
        }
    }
    /* The phis read together, so one that reads another gets a copy made beforehand. */
    nt_foreach_item(each, &moves) {
        if (each->src >= low && each->src <= high) {
            uint32_t spare = nt_new_vregs(d, nt_vregs_for(each->bits));
            nt_add_copy(d, spare, each->src, each->bits);
            each->src = spare;
        }
    }
    nt_foreach_item(each, &moves)
        nt_add_copy(d, each->dest, each->src, each->bits);
}

static void take_edge(nt_decoder *d, const nt_block *from, const nt_block *to) {
    copy_phis(d, from, to);
    const nt_cf *owner = nt_parent(&to->cf);
    bool is_back = owner && owner->kind == NT_CF_LOOP && &from->cf != owner->prev &&
                   &to->cf == nt_as_loop(owner)->body.first;
    jump(d, label_of(d, is_back ? (const void *)owner : to));
}

static bool breaks_at_once(const nt_cf_list *list) {
    return nt_last_block(list)->last->op == NT_JUMP_break;
}

static void branch(nt_decoder *d, const nt_block *block, nt_block *sides[2]) {
    nt_vregs condition = nt_operand(d, 0);
    const nt_cf *next = block->cf.next;
    if (block->fn->unstructured || breaks_at_once(&nt_as_if(next)->then_list) ||
        breaks_at_once(&nt_as_if(next)->else_list))
        nt_note_uses(d, condition, NT_USE_COUNT);
    if (condition.bits == 64)
        condition = nt_add_alu(d, NT_ALU_ine, condition, nt_constant_value(d, 0, 64));
    current(d)->condition = condition.vregs[0];
    current(d)->branch = block->last;
    d->program->branches = true;
    nt_label *labels[2];
    for (unsigned i = 0; i < 2; i++)
        labels[i] = nt_is_phi(sides[i]->first) ? new_label(d) : label_of(d, sides[i]);
    end_block(d, NT_EXIT_BRANCH, labels[0], labels[1]);
    for (unsigned i = 0; i < 2; i++) {
        if (nt_is_phi(sides[i]->first)) {
            start_block(d, labels[i]);
            take_edge(d, block, sides[i]);
        }
    }
}

static void leave_block(nt_decoder *d, const nt_block *block) {
    nt_block *next[2];
    unsigned count = nt_block_successors(block, next);
    nt_op op = block->last->op;
    d->instr = block->last;
    if (!count || op == NT_JUMP_halt || op == NT_JUMP_abort)
        end_block(d, NT_EXIT_END, d->labels.items[0], d->labels.items[0]);
    else if (op == NT_JUMP_goto_if)
        branch(d, block, (nt_block *[]){block->targets[0], block->targets[1]});
    else if (count == 2)
        branch(d, block, (nt_block *[]){next[1], next[0]});
    else
        take_edge(d, block, next[0]);
}

/* ---- Blocks and functions */

static uint32_t cover_of(nt_decoder *d, const nt_block *block) {
    void **slot = nt_map_slot(d->arena, &d->program->cover_by_block, (uintptr_t)block);
    if (!*slot)
        *slot = (void *)(uintptr_t)++d->program->num_covers;
    return (uint32_t)(uintptr_t)*slot - 1;
}

static void decode_block(nt_decoder *d, const nt_block *block) {
    nt_label *label = label_of(d, block);
    if (!label->reached)
        return;
    start_block(d, label);
    current(d)->cover = cover_of(d, block);
    nt_foreach_instr(instr, block) {
        if (d->program->refusal)
            return;
        d->instr = instr;
        current(d)->instructions++;
        if (nt_is_phi(instr))
            phi_vregs(d, instr);
        nt_decode_instr(d);
    }
    current(d)->instructions += nt_block_jumps(block);
    leave_block(d, block);
}

static void decode_list(nt_decoder *d, const nt_cf_list *list) {
    nt_foreach_cf(node, list) {
        if (d->program->refusal)
            return;
        if (node->kind == NT_CF_BLOCK) {
            decode_block(d, nt_as_block(node));
        } else if (node->kind == NT_CF_IF) {
            decode_list(d, &nt_as_if(node)->then_list);
            decode_list(d, &nt_as_if(node)->else_list);
        } else {
            decode_list(d, &nt_as_loop(node)->body);
            decode_list(d, &nt_as_loop(node)->continue_list);
            start_block(d, label_of(d, node));
            jump(d, label_of(d, nt_as_loop(node)->body.first));
        }
    }
}

static void inline_function(nt_decoder *d, nt_function *fn, const nt_vregs *arguments,
                            uint32_t num_arguments) {
    nt_frame *caller = d->frame;
    const nt_instr *site = d->instr;
    nt_frame frame = {fn,
                      caller,
                      arguments,
                      num_arguments,
                      caller ? caller->depth + 1 : 0,
                      nt_new_array(&d->scratch, nt_vregs, fn->num_ids)};
    d->frame = &frame;
    nt_decode_variables(d, fn);
    jump(d, label_of(d, fn->body.first));
    decode_list(d, &fn->body);
    start_block(d, label_of(d, fn->end));
    d->frame = caller;
    d->instr = site;
}

void nt_decode_call(nt_decoder *d) {
    const nt_call *call = nt_as_call(d->instr);
    if (d->instr->op != NT_OP_call || call->indirect || !call->callee->body.first) {
        nt_decode_opaque(d);
        return;
    }
    for (const nt_frame *frame = d->frame; frame; frame = frame->caller) {
        if (frame->fn == call->callee || frame->depth > MAX_CALL_DEPTH) {
            nt_cannot_run(d, "its calls are recursive, or nested too deep");
            return;
        }
    }
    if (d->program->blocks.count > NT_MAX_UOPS / 8) {
        nt_cannot_run(d, "it is too long once its calls and copies are expanded");
        return;
    }
    nt_vregs *arguments = nt_new_array(&d->scratch, nt_vregs, d->instr->num_srcs);
    for (unsigned i = 0; i < d->instr->num_srcs; i++)
        arguments[i] = nt_operand(d, i);
    inline_function(d, call->callee, arguments, d->instr->num_srcs);
}

/* Explicit memory is set aside only if it is used. The header may not give its size. */
static void survey(nt_decoder *d, const nt_instr *instr) {
    if (instr->kind != NT_KIND_INTRINSIC)
        return;
    const char *name = nt_info(instr)->name;
    d->program->reads_framebuffer |=
        nt_io_flags(nt_index_value(instr, NT_IDX_io_semantics)) & NT_IO_fbfetch &&
        nt_has_def(instr);
    d->has_descriptors |= instr->op == NT_INTR_vulkan_resource_index;
    if (!d->scratch_bytes && strstr(name, "_scratch")) {
        uint32_t bytes = d->shader->info.scratch_size;
        d->scratch_bytes = bytes ? bytes : DEFAULT_SCRATCH_BYTES;
        d->scratch_origin = 4 * nt_new_memory(d, d->scratch_bytes);
    }
    if (!d->explicit_shared_bytes && strstr(name, "shared")) {
        uint32_t bytes = d->shader->info.shared_size;
        d->explicit_shared_bytes =
            bytes ? NT_MIN(bytes, NT_MAX_SHARED_BYTES) : DEFAULT_SHARED_BYTES;
        d->program->uses_explicit_shared = true;
        d->program->shared_bytes = (d->explicit_shared_bytes + 7) & ~7U;
    }
}

static void decode_shader(nt_decoder *d, nt_function *entry) {
    nt_new_vregs(d, NT_FIRST_FREE_VREG);
    start_block(d, new_label(d));
    nt_foreach_body(fn, d->shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block)
                survey(d, instr);
        }
    }
    nt_decode_variables(d, NULL);
    d->in_preamble = true;
    if (entry->preamble && entry->preamble->body.first)
        inline_function(d, entry->preamble, NULL, 0);
    d->in_preamble = false;
    inline_function(d, entry, NULL, 0);
    nt_spread_uses(d);
    nt_foreach_item(block, &d->program->blocks) {
        for (unsigned i = 0; i < 2; i++)
            block->targets[i] = d->labels.items[block->targets[i]]->block;
    }
}

bool nt_decode_shader(nt_program *program, nt_shader *shader, nt_environment *env,
                      nt_layouts *layouts, unsigned watches) {
    *program = (nt_program){shader};
    nt_decoder d = {program, shader, env, &env->arena, .layouts = layouts, .watches = watches};
    nt_function *entry = nt_entrypoint(shader);
    if (entry)
        decode_shader(&d, entry);
    else
        nt_cannot_run(&d, "no function has a body");
    nt_arena_free(&d.scratch);
    return !program->refusal;
}
