/* Graphviz text. Names and instructions are the user's text, so all of it is escaped. */
#include "printer/dot.h"

#include "ir/analysis/cfg.h"
#include "printer/internal.h"

typedef struct picture {
    nt_buf *out;
    nt_printer printer; /* writes the text of a label, which is then escaped into `out` */
    nt_function *fn;
} picture;

/* Moves the printer's text into a quoted label. Lines are flush left. */
static void put_label(picture *pic) {
    nt_buf *text = pic->printer.out;
    nt_buf_puts(pic->out, "label=\"");
    for (size_t i = 0; i < text->length; i++) {
        char c = text->data[i];
        nt_put_if(pic->out, c == '"' || c == '\\', "\\");
        if (c == '\n')
            nt_buf_puts(pic->out, "\\l");
        else if (c == '&')
            nt_buf_puts(pic->out, "&amp;");
        else
            nt_buf_putc(pic->out, (char)((unsigned char)c < ' ' ? ' ' : c));
    }
    nt_buf_putc(pic->out, '"');
    text->length = 0;
}

static void put_contents(nt_printer *p, const nt_block *block) {
    nt_buf_puts(p->out, ":\n");
    nt_foreach_instr_and_jump(instr, block) {
        if (instr->op != NT_JUMP_fall) {
            nt_put_instr(p, instr);
        } else if (instr->num_srcs) {
            nt_buf_puts(p->out, "if ");
            nt_put_operand(p, instr->srcs);
        } else {
            continue;
        }
        nt_buf_putc(p->out, '\n');
    }
}

static void put_node(picture *pic, const nt_block *block, bool with_contents) {
    nt_put_block_name(&pic->printer, block);
    if (block == pic->fn->end)
        nt_buf_puts(pic->printer.out, " (end)");
    else if (with_contents)
        put_contents(&pic->printer, block);
    nt_buf_printf(pic->out, "        f%u_b%u [", pic->fn->id, block->index);
    put_label(pic);
    nt_put_if(pic->out, !nt_is_reachable(nt_dominance(pic->fn), block), ", style=dashed");
    nt_buf_puts(pic->out, "];\n");
}

static void put_edge(picture *pic, const nt_block *from, const nt_block *to, const char *label) {
    nt_buf_printf(pic->out, "        f%u_b%u -> f%u_b%u", pic->fn->id, from->index, pic->fn->id,
                  to->index);
    nt_put_optional(pic->out, " [label=", label, "]");
    nt_buf_puts(pic->out, ";\n");
}

static void draw_cfg_node(picture *pic, const nt_cfg_node *node) {
    put_node(pic, node->block, true);
    for (unsigned i = 0; i < 2 && node->succs[i]; i++) {
        const char *label = NULL;
        if (node->succs[1])
            label = i == (node->block->last->op == NT_JUMP_goto_if) ? "true" : "false";
        put_edge(pic, node->block, node->succs[i], label);
    }
}

static void draw_dom_node(picture *pic, const nt_cfg_node *node) {
    put_node(pic, node->block, false);
    const nt_block *idom = nt_dominance(pic->fn)->nodes[node->block->index].idom;
    if (idom)
        put_edge(pic, idom, node->block, NULL);
}

static void draw(nt_shader *shader, const char *name,
                 void (*draw_node)(picture *, const nt_cfg_node *), nt_buf *out) {
    nt_buf label = {0};
    picture pic = {out, {.out = &label}};
    nt_buf_printf(out, "digraph %s {\n    node [shape=box, fontname=monospace];\n", name);
    nt_foreach_body(fn, shader) {
        pic.fn = fn;
        nt_printer_enter(&pic.printer, fn);
        nt_buf_printf(out, "    subgraph cluster_%u {\n        ", fn->id);
        nt_buf_puts(&label, fn->name);
        put_label(&pic);
        nt_buf_puts(out, ";\n");
        const nt_graph *graph = nt_cfg(fn);
        for (uint32_t i = 0; i < graph->num_blocks; i++)
            draw_node(&pic, &graph->nodes[i]);
        nt_buf_puts(out, "    }\n");
    }
    nt_buf_puts(out, "}\n");
    nt_arena_free(&pic.printer.scratch);
    nt_buf_free(&label);
}

void nt_print_dot_cfg(nt_shader *shader, nt_buf *out) {
    draw(shader, "cfg", draw_cfg_node, out);
}

void nt_print_dot_dom(nt_shader *shader, nt_buf *out) {
    draw(shader, "dominators", draw_dom_node, out);
}
