/* Lays a shader out in lines: header, variables, functions and control flow, in Mesa's columns. */
#include "ir/analysis/cfg.h"
#include "printer/internal.h"

enum {
    INDENT = 4,
    FLUSH_BYTES = 1 << 16,
    MAX_NAME_WIDTH = 12, /* a longer `%name` sticks out, and leaves the other lines alone */
};

typedef struct layout {
    nt_printer printer;
    const nt_graph *graph;
    nt_write_fn write; /* or NULL */
    void *stream;
    bool failed;
    nt_printed_lines *lines; /* or NULL */
    nt_arena *line_arena;
} layout;

static void flush(layout *l) {
    nt_buf *out = l->printer.out;
    l->failed = l->failed || (out->length && !l->write(l->stream, out->data, out->length));
    out->length = 0;
}

static inline void end_line(layout *l, nt_line_kind kind, const nt_instr *instr) {
    nt_buf *out = l->printer.out;
    nt_buf_putc(out, '\n');
    if (l->lines)
        nt_push(l->line_arena, l->lines,
                (nt_line){.end = out->length, .kind = kind, .fn = l->printer.fn, .instr = instr});
    if (l->write && out->length >= FLUSH_BYTES)
        flush(l);
}

static void text_line(layout *l, size_t indent, const char *text) {
    nt_put_spaces(l->printer.out, indent);
    nt_buf_puts(l->printer.out, text);
    end_line(l, NT_LINE_TEXT, NULL);
}

/* ---- Blocks */

static void put_mark(nt_printer *p, bool divergent) {
    if (p->fn->divergence_info == NT_DIVERGENCE_ALL)
        nt_buf_puts(p->out, divergent ? "div " : "con ");
}

/* Where opcodes start, counted from the indentation. */
static size_t opcode_column(const nt_printer *p, const nt_block *block) {
    nt_foreach_instr(instr, block) {
        if (nt_has_def(instr))
            return strlen("32x16 % = ") + p->name_width +
                   (p->fn->divergence_info ? strlen("con ") : 0);
    }
    return 0;
}

/* Returns its length. */
static size_t put_label(nt_printer *p, const nt_block *block) {
    size_t start = p->out->length;
    nt_buf_puts(p->out, "block ");
    nt_put_block_name(p, block);
    nt_buf_putc(p->out, ':');
    return p->out->length - start;
}

static void put_blocks(nt_printer *p, nt_block *const *blocks, uint32_t count) {
    for (uint32_t i = 0; i < count && blocks[i]; i++) {
        nt_buf_putc(p->out, ' ');
        nt_put_block_name(p, blocks[i]);
    }
}

static void print_instr(layout *l, const nt_instr *instr, size_t indent, size_t column) {
    nt_printer *p = &l->printer;
    const nt_notes *notes = nt_printer_notes(p, instr);
    if (notes && notes->position) {
        nt_put_spaces(p->out, indent);
        nt_buf_puts(p->out, "// ");
        text_line(l, 0, notes->position);
    }
    nt_put_spaces(p->out, nt_has_def(instr) ? indent : indent + column);
    nt_put_instr(p, instr);
    end_line(l, NT_LINE_INSTR, instr);
}

static void print_block(layout *l, const nt_block *block, size_t indent) {
    nt_printer *p = &l->printer;
    const nt_cfg_node *node = &l->graph->nodes[block->index];
    bool one_line = nt_block_is_empty(block) && !nt_block_jumps(block);
    size_t column = opcode_column(p, block);
    nt_put_spaces(p->out, indent);
    put_mark(p, block->divergent);
    size_t label = put_label(p, block);
    nt_put_spaces(p->out, one_line ? 2 : NT_MAX(column, label) - label);
    nt_buf_puts(p->out, "// preds:");
    put_blocks(p, node->preds, node->num_preds);
    if (one_line) {
        nt_buf_puts(p->out, ", succs:");
    } else {
        end_line(l, NT_LINE_LABEL, block->last);
        nt_foreach_instr_and_jump(instr, block) {
            if (instr->op != NT_JUMP_fall)
                print_instr(l, instr, indent, column);
        }
        nt_put_spaces(p->out, indent + column);
        nt_buf_puts(p->out, "// succs:");
    }
    put_blocks(p, node->succs, 2);
    end_line(l, one_line ? NT_LINE_LABEL : NT_LINE_SUCCS, block->last);
}

/* ---- Ifs and loops */

static void print_list(layout *l, const nt_cf_list *list, size_t indent);

static void put_opening(nt_buf *out, nt_hint hint) {
    static const char words[][24] = {
        [NT_HINT_FLATTEN] = "flatten",
        [NT_HINT_DONT_FLATTEN] = "don't flatten",
        [NT_HINT_DIVERGENT_ALWAYS_TAKEN] = "divergent always taken",
        [NT_HINT_UNROLL] = "unroll",
        [NT_HINT_DONT_UNROLL] = "don't unroll",
    };
    nt_put_optional(out, "  // ", hint ? words[hint] : NULL, "");
    nt_buf_puts(out, " {");
}

static void print_if(layout *l, const nt_if *nif, size_t indent) {
    nt_printer *p = &l->printer;
    const nt_instr *branch = nt_block_before(&nif->cf)->last;
    nt_put_spaces(p->out, indent);
    nt_buf_puts(p->out, "if ");
    nt_put_operand(p, branch->num_srcs ? branch->srcs : &(nt_use){0});
    put_opening(p->out, nif->hint);
    end_line(l, NT_LINE_IF, branch);
    print_list(l, &nif->then_list, indent + INDENT);
    text_line(l, indent, "} else {");
    print_list(l, &nif->else_list, indent + INDENT);
    text_line(l, indent, "}");
}

static void print_loop(layout *l, const nt_loop *loop, size_t indent) {
    nt_printer *p = &l->printer;
    nt_put_spaces(p->out, indent);
    put_mark(p, loop->divergent);
    nt_buf_puts(p->out, "loop");
    put_opening(p->out, loop->hint);
    end_line(l, NT_LINE_TEXT, NULL);
    print_list(l, &loop->body, indent + INDENT);
    if (loop->continue_list.first) {
        text_line(l, indent, "} continue {");
        print_list(l, &loop->continue_list, indent + INDENT);
    }
    text_line(l, indent, "}");
}

static void print_list(layout *l, const nt_cf_list *list, size_t indent) {
    nt_foreach_cf(node, list) {
        switch (node->kind) {
        case NT_CF_BLOCK: print_block(l, nt_as_block(node), indent); break;
        case NT_CF_IF: print_if(l, nt_as_if(node), indent); break;
        case NT_CF_LOOP: print_loop(l, nt_as_loop(node), indent); break;
        }
    }
}

/* ---- Variables and functions */

static void put_var(nt_buf *out, const nt_var *var) {
    nt_buf_puts(out, "decl_var ");
    nt_put_words(out, NT_NAMES_var_qualifier, var->qualifiers, ' ');
    nt_put_if(out, var->qualifiers, " ");
    if (var->mode != (var->fn ? NT_MODE_function_temp : NT_MODE_shader_temp))
        nt_put_words(out, NT_NAMES_mode, var->mode, '|');
    nt_buf_putc(out, ' ');
    nt_put_word(out, NT_NAMES_interp_mode, var->interp);
    nt_buf_puts(out, var->access ? " " : " none");
    nt_put_words(out, NT_NAMES_access, var->access, ' ');
    if (var->format || nt_type_without_arrays(var->type)->cls == NT_CLASS_IMAGE)
        nt_put_optional(out, " ", var->format ? var->format : "none", "");
    nt_put_optional(out, " ", nt_spelling(NT_NAMES_precision, var->precision), "");
    nt_put_optional(out, " ", var->type->name, " ");
    nt_buf_puts(out, var->name);
    nt_put_optional(out, " (", var->place, ")");
    nt_put_if(out, var->compact, " compact");
    nt_put_optional(out, " = ", var->init, "");
}

static void print_vars(layout *l, const nt_var *first, size_t indent) {
    for (const nt_var *var = first; var; var = var->next) {
        if (var->undeclared)
            continue;
        nt_put_spaces(l->printer.out, indent);
        put_var(l->printer.out, var);
        end_line(l, NT_LINE_TEXT, NULL);
    }
}

/* Older releases print no sizes, and an undeclared `impl` shows only those that it loads. */
static bool has_unsized_param(const nt_function *fn) {
    for (uint32_t i = 0; i < fn->num_params; i++) {
        if (!fn->params[i].bit_size)
            return true;
    }
    return false;
}

static void put_params(nt_buf *out, const nt_function *fn) {
    if (has_unsized_param(fn)) {
        nt_put_unsigned(out, fn->num_params);
        nt_buf_puts(out, " params");
        return;
    }
    for (uint32_t i = 0; i < fn->num_params; i++) {
        const nt_param *param = &fn->params[i];
        nt_put_comma(out, i);
        nt_put_unsigned(out, param->bit_size);
        if (param->num_components != 1) {
            nt_buf_putc(out, 'x');
            nt_put_unsigned(out, param->num_components);
        }
        nt_put_optional(out, " ", param->name, "");
        nt_put_if(out, !param->name && param->is_return, " return");
    }
}

/* Mesa leaves room for the count of values, which is one more than the highest number. */
static unsigned name_width(const nt_printer *p) {
    uint64_t count = 0;
    size_t longest = 0;
    nt_foreach_block(block, p->fn) {
        nt_foreach_instr(instr, block) {
            const nt_notes *notes = nt_printer_notes(p, instr);
            if (notes && notes->symbol)
                longest = NT_MAX(longest, strlen(notes->symbol));
            else if (instr->number >= count && nt_has_def(instr))
                count = instr->number + UINT64_C(1);
        }
    }
    return NT_MAX(nt_decimal_digits(count), NT_MIN(longest, MAX_NAME_WIDTH));
}

void nt_printer_enter(nt_printer *p, const nt_function *fn) {
    nt_arena_reset(&p->scratch);
    memset(&p->linked, 0, sizeof p->linked);
    p->fn = fn;
    p->usage = nt_new_array(&p->scratch, uint8_t, fn->num_ids);
    p->name_width = NT_MAX(name_width(p), fn->name_width);
}

static void print_body(layout *l, nt_function *fn) {
    nt_printer *p = &l->printer;
    nt_printer_enter(p, fn);
    l->graph = nt_cfg(fn);
    text_line(l, 0, "");
    nt_put_optional(p->out, "impl ", fn->name, " {");
    end_line(l, NT_LINE_TEXT, NULL);
    if (fn->preamble) {
        nt_put_optional(p->out, "    preamble ", fn->preamble->name, "");
        end_line(l, NT_LINE_TEXT, NULL);
    }
    print_vars(l, fn->vars, INDENT);
    print_list(l, &fn->body, INDENT);
    nt_put_spaces(p->out, INDENT);
    put_label(p, fn->end);
    end_line(l, NT_LINE_LABEL, NULL);
    text_line(l, 0, "}");
    text_line(l, 0, "");
}

static void print_function(layout *l, nt_function *fn) {
    nt_buf *out = l->printer.out;
    l->printer.fn = fn;
    nt_put_optional(out, "decl_function ", fn->name, " (");
    put_params(out, fn);
    nt_buf_putc(out, ')');
    nt_put_optional(out, " ", fn->attributes, "");
    nt_put_if(out, fn->is_entrypoint, " (entrypoint)");
    nt_put_optional(out, " ", fn->workgroup, "");
    end_line(l, NT_LINE_TEXT, NULL);
    if (fn->body.first)
        print_body(l, fn);
}

static void print_shader(layout *l, nt_shader *shader) {
    nt_foreach_item(line, &shader->header) {
        nt_buf_puts(l->printer.out, line->key);
        nt_put_optional(l->printer.out, ": ", line->value, "");
        end_line(l, NT_LINE_TEXT, NULL);
    }
    print_vars(l, shader->vars, 0);
    nt_foreach_function(fn, shader) {
        if (!fn->undeclared)
            print_function(l, fn);
    }
    nt_arena_free(&l->printer.scratch);
}

void nt_print_lines(nt_shader *shader, nt_buf *out, nt_arena *arena, nt_printed_lines *lines) {
    layout l = {.printer.out = out, .lines = lines, .line_arena = arena};
    print_shader(&l, shader);
}

void nt_print_shader(nt_shader *shader, nt_buf *out) {
    nt_print_lines(shader, out, NULL, NULL);
}

void nt_print_reproducer(nt_shader *shader, nt_buf *out) {
    print_shader(&(layout){.printer = {.out = out, .keeps_phi_order = true}}, shader);
}

bool nt_print_shader_to(nt_shader *shader, nt_write_fn write, void *stream) {
    nt_buf out = {0};
    layout l = {.printer.out = &out, .write = write, .stream = stream};
    print_shader(&l, shader);
    flush(&l);
    nt_buf_free(&out);
    return !l.failed;
}
