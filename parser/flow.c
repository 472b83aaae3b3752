/* Builds the control-flow tree from labels and braces, adding the blocks that the text leaves out.
 */
#include "parser/fragment.h"
#include "parser/hand_written.h"

void nt_parse_begin_body(nt_parser *p, nt_function *fn) {
    p->fn = fn;
    p->fn_offset = p->line.offset;
    p->list = &fn->body;
    p->block = NULL;
    p->depth = p->goto_offset = p->construct_offset = p->next_number = 0;
    p->label_uses.count = p->literal_indices.count = 0;
}

static nt_block *open_block(nt_parser *p) {
    p->block = nt_append_block(p->fn, p->list);
    p->block->cf.offset = p->block->last->offset = p->line.offset;
    p->awaits_label = false;
    return p->block;
}

static nt_block *current_block(nt_parser *p) {
    return p->block ? p->block : open_block(p);
}

nt_builder nt_parse_builder(nt_parser *p) {
    return (nt_builder){p->fn, current_block(p)->last, p->line.offset, 0};
}

static bool read_mark(nt_parser *p) {
    if (p->line.mark)
        p->fn->divergence_info = NT_DIVERGENCE_ALL;
    return p->line.mark == MARK_DIV;
}

/* `b3` and `block_3` are one label. */
static void **label_slot(nt_parser *p, nt_span name) {
    nt_span digits = name;
    int64_t number;
    if ((!nt_span_take(&digits, "block_") && !nt_span_take(&digits, "b")) || !digits.length ||
        strspn(digits.text, "0123456789") != digits.length)
        number = (int64_t)nt_symbol_key(name);
    else if (!nt_span_to_int(digits, &number) || (uint64_t)number > NT_MAX_NUMBER)
        nt_parse_error(p, name.text, "limit", "block numbers go up to %d",
                       (int)(number = NT_MAX_NUMBER));
    return nt_parse_slot(p, &p->labels, (uint64_t)number);
}

static nt_block *labelled(const nt_parser *p, void *const *slot) {
    nt_block *block = *slot;
    return block && block->fn == p->fn ? block : NULL;
}

static void report_adjacent(nt_parser *p, const nt_cf *cf) {
    nt_parse_error(
        p, p->text + cf->offset, "adjacent-blocks",
        "this block directly follows another; only an 'if', a 'loop' or gotos can part two blocks");
}

void nt_parse_label(nt_parser *p, nt_span name) {
    nt_block *block = p->block && p->awaits_label ? p->block : open_block(p);
    p->awaits_label = false;
    block->divergent = read_mark(p);
    if (p->depth && block->cf.prev && block->cf.prev->kind == NT_CF_BLOCK)
        report_adjacent(p, &block->cf);
    void **slot = label_slot(p, name);
    if (labelled(p, slot)) {
        nt_parse_error(p, name.text, "duplicate-block", "block %.*s is defined twice",
                       NT_SPAN_ARGS(name));
        nt_note(p->diags, nt_shader_loc(p->shader, labelled(p, slot)->cf.offset),
                "first defined here");
    }
    *slot = block;
}

static void enter(nt_parser *p, nt_cf *construct, nt_cf_list *list) {
    nt_parse_check_plain_comment(p);
    construct->offset = p->line.offset;
    p->construct_offset = p->construct_offset ? p->construct_offset : p->line.offset;
    p->list = list;
    p->block = NULL;
    if (++p->depth > NT_MAX_NESTING) {
        nt_parse_error(p, line_start(p), "limit", "ifs and loops may nest %d deep at most",
                       NT_MAX_NESTING);
        p->gave_up = true;
    }
}

static void check_hint(nt_parser *p, nt_hint hint, bool on_loop) {
    if (hint && (hint >= NT_HINT_UNROLL) != on_loop)
        nt_parse_error(p, line_start(p), "syntax", "this hint belongs on %s",
                       on_loop ? "an 'if'" : "a 'loop'");
}

/* The terminator before an if or a loop stands for it in remarks, and so takes its position. */
static nt_instr *terminator_before(nt_parser *p) {
    nt_block *before = current_block(p);
    if (!nt_block_jumps(before))
        before->last->offset = p->line.offset;
    return before->last;
}

void nt_parse_if(nt_parser *p, nt_instr *condition, nt_hint hint) {
    nt_set_condition(terminator_before(p), condition);
    nt_if *nif = nt_append_if(p->fn, p->list);
    check_hint(p, nif->hint = hint, false);
    enter(p, &nif->cf, &nif->then_list);
}

void nt_parse_loop(nt_parser *p, nt_hint hint) {
    terminator_before(p);
    nt_loop *loop = nt_append_loop(p->fn, p->list);
    check_hint(p, loop->hint = hint, true);
    loop->divergent = read_mark(p);
    enter(p, &loop->cf, &loop->body);
}

void nt_parse_second_list(nt_parser *p, nt_cf_kind kind) {
    nt_cf *owner = p->list->owner;
    nt_cf_list *second = !owner || owner->kind != kind ? NULL
                         : kind == NT_CF_IF            ? &nt_as_if(owner)->else_list
                                                       : &nt_as_loop(owner)->continue_list;
    if (!second || second == p->list) {
        nt_parse_error(p, line_start(p), "syntax",
                       kind == NT_CF_IF ? "this 'else' has no 'if'"
                                        : "this 'continue {' has no 'loop'");
        return;
    }
    current_block(p);
    p->has_continue_construct |= kind == NT_CF_LOOP;
    p->list = second;
    p->block = NULL;
}

/* Mesa prints the end block as a last, empty block right after another. */
static void split_off_end(nt_function *fn) {
    nt_block *last = nt_last_block(&fn->body);
    nt_cf *prev = last->cf.prev;
    if (!prev || prev->kind != NT_CF_BLOCK || !nt_block_is_empty(last) || nt_block_jumps(last)) {
        fn->end = nt_append_block(fn, NULL);
        return;
    }
    fn->end = last;
    fn->body.last = prev;
    prev->next = last->cf.prev = NULL;
    last->cf.list = NULL;
}

static void check_structure(nt_parser *p) {
    if (p->goto_offset && p->construct_offset) {
        nt_parse_error(p, p->text + p->goto_offset, "mixed-control-flow",
                       "a function with a 'goto' can have no 'if' or 'loop'");
        nt_note(p->diags, nt_shader_loc(p->shader, p->construct_offset),
                "structured control flow here");
    }
    p->fn->unstructured = p->goto_offset;
    for (const nt_cf *cf = p->fn->body.first; cf->next && !p->goto_offset; cf = cf->next) {
        if (cf->kind != NT_CF_BLOCK || cf->next->kind != NT_CF_BLOCK)
            continue;
        p->fn->unstructured = true;
        p->line.failed = false;
        if (p->construct_offset || !nt_block_jumps(nt_as_block(cf)))
            report_adjacent(p, cf->next);
    }
}

static bool resolve_label(nt_parser *p, const label_use *use) {
    nt_block *block = labelled(p, label_slot(p, use->name));
    if (block && nt_is_phi(use->user))
        use->user->srcs[use->slot].edge = block->last;
    else if (block)
        use->user->block->targets[use->slot] = block;
    return block;
}

static void resolve_labels(nt_parser *p) {
    nt_foreach_item(use, &p->label_uses) {
        p->line.failed = p->gave_up;
        if (!resolve_label(p, use))
            nt_parse_unknown(p, use->name, "unknown-block", "block", NULL);
    }
}

void nt_parse_end_body(nt_parser *p) {
    current_block(p);
    split_off_end(p->fn);
    check_structure(p);
    resolve_labels(p);
    if (p->is_fragment && !p->errors)
        nt_parse_define_inputs(p);
    if (!p->is_fragment)
        nt_parse_report_undefined(p);
    nt_parse_check_integers(p);
    if (!p->errors)
        nt_parse_bind_indices(p);
    nt_parse_end_values(p);
    if (p->is_fragment && !p->errors)
        nt_add_fragment_outputs(p->fn);
    p->fn = NULL;
}

/* What a loop's phis named ahead is known at its end, and need not pile up until the function's. */
static void end_loop(nt_parser *p) {
    nt_parse_drop_defined(p);
    while (p->label_uses.count && resolve_label(p, &nt_last(&p->label_uses)))
        p->label_uses.count--;
}

void nt_parse_close(nt_parser *p) {
    current_block(p);
    nt_cf *owner = p->list->owner;
    if (!owner) {
        if (p->is_fragment)
            nt_parse_error(p, line_start(p), "syntax", "this '}' closes nothing in the fragment");
        else
            nt_parse_end_body(p);
        return;
    }
    if (owner->kind == NT_CF_IF && !nt_as_if(owner)->else_list.first) {
        p->list = &nt_as_if(owner)->else_list;
        open_block(p);
    }
    if (owner->kind == NT_CF_LOOP)
        end_loop(p);
    p->list = owner->list;
    p->block = NULL;
    p->depth--;
}

bool nt_parse_check_open(nt_parser *p) {
    nt_block *block = current_block(p);
    p->awaits_label = false;
    if (!nt_block_jumps(block))
        return true;
    if (!p->line.failed) {
        nt_parse_error(p, line_start(p), "code-after-jump",
                       "nothing may follow a jump in its block");
        nt_note(p->diags, nt_instr_loc(block->last), "the jump is here");
    }
    return false;
}

void nt_parse_jump(nt_parser *p, nt_op op) {
    if (!nt_parse_check_open(p))
        return;
    p->has_continue |= op == NT_JUMP_continue;
    p->block->last->op = (uint16_t)op;
    p->block->last->offset = p->line.offset;
    nt_parse_annotate(p, p->block->last);
}

static void use_label(nt_parser *p, nt_instr *user, uint32_t slot, nt_span name) {
    label_use use = {user, slot, name};
    if (!resolve_label(p, &use) && !p->line.failed)
        nt_push(&p->scratch, &p->label_uses, use);
}

void nt_parse_goto(nt_parser *p, nt_span target, nt_instr *condition, nt_span otherwise) {
    nt_parse_jump(p, condition ? NT_JUMP_goto_if : NT_JUMP_goto);
    p->goto_offset = p->goto_offset ? p->goto_offset : p->line.offset;
    nt_set_condition(p->block->last, condition);
    use_label(p, p->block->last, condition != NULL, target);
    if (condition)
        use_label(p, p->block->last, 0, otherwise);
}

void nt_parse_phi(nt_parser *p) {
    if (p->line.result_reg.decl)
        nt_parse_error(p, line_start(p), "register-phi", "a phi cannot write a register");
    if (!p->line.bit_size)
        nt_parse_size_like_operand(p);
    if (!nt_parse_expect_result(p, "phi", true))
        return;
    for (uint32_t i = 0; p->line.has_literal && i < p->operands.count; i++)
        nt_parse_literal(p, &p->operands.items[i], p->line.bit_size, p->line.num_components);
    nt_instr *phi =
        nt_instr_new(p->fn, NT_OP_phi, p->operands.count, p->line.bit_size, p->line.num_components);
    nt_parse_link(p, phi);
    for (uint32_t i = 0; i < phi->num_srcs; i++)
        use_label(p, phi, i, p->operands.items[i].tag);
    nt_parse_emit(p, phi);
}
