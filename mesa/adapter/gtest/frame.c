/* The frame of an exported test: the fixture, the passes and what is expected of them. */
#include "gtest.h"

#include <ctype.h>
#include <inttypes.h>

/* For what nir_builder has no call, or has one that adds or moves an instruction. */
static const char *const helpers[NT_NUM_HELPERS] = {
    [NT_HELPER_ALU] = "struct operand {\n"
                      "   nir_def *def;\n"
                      "   const char *swizzle;\n"
                      "};\n\n"
                      "/* Unlike nir_swizzle, this adds no mov. */\n"
                      "nir_alu_instr *\n"
                      "alu(nir_builder *b, nir_op op, unsigned components, unsigned bit_size,\n"
                      "    std::initializer_list<operand> operands)\n"
                      "{\n"
                      "   nir_alu_instr *instr = nir_alu_instr_create(b->shader, op);\n"
                      "   nir_alu_src *src = instr->src;\n"
                      "   for (const operand &o : operands) {\n"
                      "      src->src = nir_src_for_ssa(o.def);\n"
                      "      memset(src->swizzle, 0, sizeof(src->swizzle));\n"
                      "      for (unsigned i = 0; o.swizzle[i]; i++)\n"
                      "         src->swizzle[i] = o.swizzle[i] < 'w' ? o.swizzle[i] - 'a' : "
                      "(o.swizzle[i] - 't') % 4;\n"
                      "      src++;\n"
                      "   }\n"
                      "   nir_def_init(&instr->instr, &instr->def, components, bit_size);\n"
                      "   nir_builder_instr_insert(b, &instr->instr);\n"
                      "   return instr;\n"
                      "}",
    [NT_HELPER_IMM] =
        "nir_def *\n"
        "imm(nir_builder *b, unsigned bit_size, std::initializer_list<uint64_t> bits)\n"
        "{\n"
        "   nir_const_value values[NIR_MAX_VEC_COMPONENTS];\n"
        "   unsigned count = 0;\n"
        "   for (uint64_t component : bits)\n"
        "      values[count++] = nir_const_value_for_raw_uint(component, bit_size);\n"
        "   return nir_build_imm(b, count, bit_size, values);\n"
        "}",
    [NT_HELPER_UNDEF] =
        "/* Unlike nir_undef, this stays at the cursor. */\n"
        "nir_def *\n"
        "undef(nir_builder *b, unsigned components, unsigned bit_size)\n"
        "{\n"
        "   nir_undef_instr *instr = nir_undef_instr_create(b->shader, components, bit_size);\n"
        "   nir_builder_instr_insert(b, &instr->instr);\n"
        "   return &instr->def;\n"
        "}",
    [NT_HELPER_LAST] = "nir_intrinsic_instr *\n"
                       "last(nir_builder *b)\n"
                       "{\n"
                       "   return nir_instr_as_intrinsic(b->cursor.instr);\n"
                       "}",
    [NT_HELPER_BLOCK] = "nir_block *\n"
                        "block(nir_builder *b, unsigned index)\n"
                        "{\n"
                        "   nir_block *found = nir_start_block(b->impl);\n"
                        "   while (index--)\n"
                        "      found = nir_block_cf_tree_next(found);\n"
                        "   return found;\n"
                        "}",
    [NT_HELPER_PRINTS_AS] = "bool\n"
                            "prints_as(nir_shader *shader, const char *text)\n"
                            "{\n"
                            "   nir_foreach_function_impl(impl, shader)\n"
                            "      nir_index_ssa_defs(impl);\n"
                            "   const char *print = nir_shader_as_str(shader, shader);\n"
                            "   do {\n"
                            "      print += strspn(print, \" \\n\");\n"
                            "      text += strspn(text, \" \\n\");\n"
                            "   } while (*print && *print == *text && print++ && text++);\n"
                            "   return *print == *text;\n"
                            "}",
};

/* ---- Passes */

static const char *item_text(const nt_argument *argument, const nt_value *value, unsigned i) {
    nt_item item = value->items[i];
    switch (argument->kind) {
    case NT_FLAG: return item.number ? "true" : "false";
    case NT_REAL: return nt_format("%.17g", item.real);
    case NT_ENUM: return nt_enum(argument->enumerators, argument->type, item.number);
    case NT_CALLBACK: return value->callback->name;
    default: return nt_format("%" PRId64, item.number);
    }
}

/* `definitions` takes the text of the callbacks, each piece once. */
static void write_values(nt_gtest *g, const nt_argument *arguments, const nt_value *values,
                         char **definitions) {
    for (; arguments->name; arguments++, values++) {
        const char *place = arguments->place;
        if (strncmp(place, "options->", 9) == 0)
            place = nt_format("options.%s", place + 9);
        for (unsigned i = 0; i < values->count; i++)
            nt_line(g, "%s%s = %s;", place, arguments->is_list ? nt_format("[%u]", i) : "",
                    item_text(arguments, values, i));
        char *rest = values->callback ? ralloc_strdup(NULL, values->callback->source) : NULL;
        for (const char *piece; (piece = strsep(&rest, "\f"));) {
            if (!strstr(*definitions, piece))
                ralloc_asprintf_append(definitions, "%s\n\n", piece);
        }
    }
}

static void write_call(nt_gtest *g, const nt_call *call, char **definitions) {
    char *declarations = ralloc_strdup(NULL, call->pass->declarations);
    bool is_block = *declarations;
    if (is_block)
        nt_line(g, "{");
    g->depth += is_block;
    for (const char *line; *(line = strsep(&declarations, "\n"));)
        nt_line(g, "%s", line);
    write_values(g, call->pass->arguments, call->values, definitions);
    nt_line(g,
            call->pass->returns_progress ? "NIR_PASS(progress, b->shader, %s%s);"
                                         : "%s(b->shader%s);",
            call->pass->name, call->pass->operands);
    g->depth -= is_block;
    if (is_block)
        nt_line(g, "}");
}

/* As a raw string, indented, with a delimiter that the text lacks. */
static const char *reference(nir_shader *shader) {
    char *text = nt_print(shader), *delimiter = ralloc_strdup(NULL, "");
    while (strstr(text, nt_format(")%s\"", delimiter)))
        ralloc_strcat(&delimiter, "x");
    char *indented;
    size_t size;
    FILE *out = open_memstream(&indented, &size);
    fprintf(out, "R\"%s(\n", delimiter);
    for (const char *line; (line = strsep(&text, "\n"));)
        fprintf(out, *line ? "      %s\n" : text && *text && *text != '\n' ? "\n" : "", line);
    fprintf(out, "   )%s\"", delimiter);
    fclose(out);
    return indented;
}

static char *expectation(nir_shader *shader, bool has_passes, bool progress, bool is_wrong) {
    if (is_wrong)
        return nt_format("\n   /* This is the wrong result. Once the pass is fixed, check for the "
                         "right one with\n"
                         "    * check_nir_string instead.\n    */\n"
                         "   EXPECT_FALSE(prints_as(b->shader, %s));\n",
                         reference(shader));
    return nt_format("%s\n   check_nir_string(NIR_REFERENCE_SHADER(%s));\n",
                     !has_passes ? ""
                     : progress  ? "   EXPECT_TRUE(progress);\n"
                                 : "   EXPECT_FALSE(progress);\n",
                     reference(shader));
}

/* ---- The file */

static void write_comment(FILE *out, char *text) {
    fputs("/*\n", out);
    for (char *line; (line = strsep(&text, "\n")) && (*line || text);) {
        fputs(*line ? " * " : " *", out);
        /* Nothing in it may end the comment, or join two lines into such an end. */
        for (const char *at = line; *at; at++)
            fputc(*at == '\\' || iscntrl((unsigned char)*at) ||
                          (*at == '/' && at > line && at[-1] == '*')
                      ? ' '
                      : *at,
                  out);
        fputc('\n', out);
    }
    fputs(" */\n\n", out);
}

static char *frame(const nt_gtest *g, char *name, char *comment, const char *definitions) {
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    write_comment(out, comment);
    fputs("#include \"nir_test.h\"\n\nnamespace {\n\n", out);
    for (unsigned i = 0; i < NT_NUM_HELPERS; i++) {
        if (g->uses[i])
            fprintf(out, "%s\n\n", helpers[i]);
    }
    fprintf(out,
            "%s} /* namespace */\n\nclass nir_%s_test : public nir_test {\nprotected:\n"
            "   nir_%s_test() : nir_test(\"nir_%s_test\", %s) {}\n};\n\nTEST_F(nir_%s_test, "
            "shader)\n{\n",
            definitions, name, name, name, nt_enum(nt_stages(), "", g->shader->info.stage), name);
    fclose(out);
    return text;
}

void nt_write_gtest(nir_shader *shader, const nt_value *options) {
    char *name = nt_word(), *comment = nt_word(), *body, *definitions = ralloc_strdup(NULL, "");
    bool is_wrong = nt_number();
    int64_t milliseconds = nt_number();
    nt_word(); /* a test has no divergence marks */
    size_t size;
    nt_gtest g = {.out = open_memstream(&body, &size), .shader = shader, .depth = 1};
    g.names = _mesa_pointer_hash_table_create(NULL);
    g.uses[NT_HELPER_PRINTS_AS] = is_wrong;
    write_values(&g, nt_option_fields, options, &definitions);
    nt_gtest_shader(&g);
    nt_line(&g, "nir_validate_shader(b->shader, \"on the input\");");
    struct util_dynarray calls = {0};
    while (nt_accept("pass"))
        nt_append(&calls, nt_call, nt_read_call());
    fputs(calls.size ? "\n   UNUSED bool progress = false;\n" : "", g.out);
    util_dynarray_foreach(&calls, nt_call, call)
        write_call(&g, call, &definitions);
    fclose(g.out);

    /* If a pass now crashes, this much is the test, and running is all that it asks. */
    nt_reply("print");
    nt_reply(nt_format("%s%s", frame(&g, name, comment, definitions), body));
    nt_flush_reply();
    bool progress = false;
    util_dynarray_foreach(&calls, nt_call, call)
        progress |= nt_run_pass(shader, call, milliseconds);
    nt_reply("expectation");
    nt_reply(expectation(shader, calls.size, progress, is_wrong));
}
