/* Puts the first wrong value into words, for people and as JSON. */
#include <inttypes.h>

#include "check/check.h"
#include "printer/printer.h"
#include "utils/json.h"

static const char *const side_names[2] = {"before", "after"};

nt_instr *nt_find_instr(const nt_shader *shader, nt_instr_ref ref) {
    nt_instr *on_same_line = NULL;
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (nt_is_instr(instr, ref))
                    return instr;
                if (ref.exists && ref.offset != NT_NO_OFFSET && instr->offset == ref.offset)
                    on_same_line = instr;
            }
        }
    }
    return on_same_line;
}

void nt_explanation_add_originals(nt_explanation *explanation, nt_shader *const originals[2],
                                  nt_arena *arena) {
    const nt_wrong_value *first = nt_first_wrong_value(explanation);
    for (unsigned side = NT_BEFORE; first && side <= NT_AFTER; side++) {
        const nt_instr *original = nt_find_instr(originals[side], first->instrs[side]);
        nt_shown_value *shown = &explanation->first[side];
        if (!original)
            continue;
        nt_buf text = {0};
        nt_print_instr(original, &text);
        if (strcmp(nt_buf_text(&text), shown->instruction) != 0) {
            shown->run_as = shown->instruction;
            shown->instruction = nt_arena_text(arena, nt_buf_span(&text));
            shown->name = nt_has_def(original)
                              ? nt_arena_text(arena, nt_span_of(nt_name(original).text))
                              : NULL;
        }
        nt_buf_free(&text);
    }
}

static void describe_side(const nt_explanation *explanation, unsigned side, nt_buf *out) {
    const nt_shown_value *shown = &explanation->first[side];
    nt_buf_printf(out, "  %-6s  %s", side_names[side],
                  shown->instruction ? shown->instruction : "nothing like it is run");
    if (shown->line)
        nt_buf_printf(out, "  (%s:%" PRIu64 ")", shown->file, shown->line);
    nt_buf_putc(out, '\n');
    if (shown->run_as)
        nt_buf_printf(out, "            is run as %s\n", shown->run_as);
    nt_foreach_item(operand, &shown->operands)
        nt_buf_printf(out, "            %s is %s\n", operand->name, operand->value);
    if (!shown->result)
        return;
    nt_buf_printf(out, "            gives %s", shown->result);
    if (shown->is_vector)
        nt_buf_printf(out, " in component %u", nt_first_wrong_value(explanation)->components[side]);
    if (shown->execution > 1)
        nt_buf_printf(out, ", in run %" PRIu32 " of this instruction", shown->execution);
    nt_buf_putc(out, '\n');
}

void nt_explanation_describe(const nt_explanation *explanation, nt_buf *out) {
    if (!nt_first_wrong_value(explanation))
        return;
    nt_buf_printf(out, "first wrong value, in invocation %" PRIu32 ":\n", explanation->invocation);
    describe_side(explanation, NT_BEFORE, out);
    describe_side(explanation, NT_AFTER, out);
}

static void side_json(const nt_explanation *explanation, unsigned side, nt_buf *out) {
    const nt_shown_value *shown = &explanation->first[side];
    if (!shown->instruction) {
        nt_json_null(out, side_names[side]);
        return;
    }
    nt_json_begin_object(out, side_names[side]);
    nt_json_text(out, "name", shown->name);
    nt_json_text(out, "instruction", shown->instruction);
    if (shown->run_as)
        nt_json_text(out, "run_as", shown->run_as);
    nt_json_uint(out, "line", shown->line);
    nt_json_uint(out, "component", nt_first_wrong_value(explanation)->components[side]);
    nt_json_uint(out, "execution", shown->execution);
    nt_json_text(out, "result", shown->result);
    nt_json_begin_array(out, "operands");
    nt_foreach_item(operand, &shown->operands) {
        nt_json_begin_object(out, NULL);
        nt_json_text(out, "name", operand->name);
        nt_json_text(out, "value", operand->value);
        nt_json_end_object(out);
    }
    nt_json_end_array(out);
    nt_json_end_object(out);
}

void nt_explanation_json(const nt_explanation *explanation, nt_buf *out) {
    if (!nt_first_wrong_value(explanation))
        return;
    nt_json_begin_object(out, "first_wrong");
    nt_json_uint(out, "invocation", explanation->invocation);
    side_json(explanation, NT_BEFORE, out);
    side_json(explanation, NT_AFTER, out);
    nt_json_end_object(out);
}
