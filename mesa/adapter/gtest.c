/* The frame of an exported test: the fixture, the header, control flow, the passes and what is
 * expected of them. */
#include "gtest.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>

#include "nir_builder.h"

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

/* ---- Expressions */

void nt_line(nt_gtest *g, const char *format, ...) {
    va_list args;
    va_start(args, format);
    fprintf(g->out, "%*s", 3 * g->depth, "");
    vfprintf(g->out, format, args);
    fputc('\n', g->out);
    va_end(args);
}

const char *nt_string(const char *text) {
    if (!text)
        return "NULL";
    char *literal = ralloc_strdup(NULL, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_plain = *at >= ' ' && *at <= '~' && !strchr("\"\\?", *at);
        ralloc_asprintf_append(&literal, is_plain ? "%c" : "\\%03o", *at);
    }
    return nt_format("%s\"", literal);
}

const char *nt_enum(const nt_enumerator *list, const char *type, int64_t value) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bool is_one = nt_write_enum(out, list, value, " | ");
    fclose(out);
    return is_one ? text : nt_format("(%s)(%s)", type, text);
}

const char *nt_alu_type(nir_alu_type type) {
    nir_alu_type base = nir_alu_type_get_base_type(type);
    return nt_format("nir_type_%s%.0u",
                     base == nir_type_int     ? "int"
                     : base == nir_type_uint  ? "uint"
                     : base == nir_type_float ? "float"
                     : base == nir_type_bool  ? "bool"
                                              : "invalid",
                     base ? nir_alu_type_get_type_size(type) : 0);
}

const char *nt_name_of(nt_gtest *g, const void *object) {
    struct hash_entry *entry = _mesa_hash_table_search(g->names, object);
    return entry ? entry->data : NULL;
}

const char *nt_new_name(nt_gtest *g, const void *object, const char *prefix) {
    return _mesa_hash_table_insert(g->names, object, nt_format("%s%u", prefix, g->num_names++))
        ->data;
}

/* ---- The header */

static void write_header(nt_gtest *g) {
    nir_shader *shader = g->shader;
    nir_shader *blank =
        nir_builder_init_simple_shader(shader->info.stage, shader->options, "-").shader;
    char *texts[] = {nt_print(shader), nt_print(blank)};
    nt_line(g, "b->shader->info.name = %s;", nt_string(shader->info.name));
    if (shader->info.label)
        nt_line(g, "b->shader->info.label = %s;", nt_string(shader->info.label));
    if (shader->info.workgroup_size_variable)
        nt_line(g, "b->shader->info.workgroup_size_variable = true;");
    if (strstr(texts[0], "\nsource_blake3: ")) {
        fputs("   memcpy(b->shader->info.source_blake3, \"", g->out);
        for (unsigned i = 0; i < sizeof shader->info.source_blake3; i++)
            fprintf(g->out, "\\x%02x", shader->info.source_blake3[i]);
        fprintf(g->out, "\", %zu);\n", sizeof shader->info.source_blake3);
    }
    /* Each line that the one has and the other lacks. Fixtures differ in what they do to `internal`
     * and `next_stage`, so those are always set. */
    nt_write_header_field(shader, "internal", g->out);
    nt_write_header_field(shader, "next_stage", g->out);
    for (unsigned side = 0; side < 2; side++) {
        for (char *line = texts[side]; strncmp(line, "decl_", 5) != 0 && *line;
             line = strchr(line, '\n') + 1) {
            char *key = ralloc_strndup(NULL, line, strcspn(line, ":\n"));
            char *mark = side ? nt_format("\n%s: ", key)
                              : nt_format("\n%.*s\n", (int)strcspn(line, "\n"), line);
            if (!strstr(texts[!side], mark) && !nt_is(key, "internal") && !nt_is(key, "next_stage"))
                nt_write_header_field(shader, key, g->out);
        }
    }
    if (shader->constant_data_size)
        nt_line(g, "b->shader->constant_data = rzalloc_size(b->shader, %u);",
                shader->constant_data_size);
}

/* ---- Functions */

static void write_list(nt_gtest *g, struct exec_list *list);

static void write_if(nt_gtest *g, nir_if *nif) {
    const char *condition = nt_gtest_value(nif->condition.ssa);
    if (nif->control)
        nt_line(g, "nir_push_if(b, %s)->control = %s;", condition,
                nt_enum(NT_ENUM(nir_selection_control), "nir_selection_control", nif->control));
    else
        nt_line(g, "nir_push_if(b, %s);", condition);
    write_list(g, &nif->then_list);
    if (!nir_cf_list_is_empty_block(&nif->else_list)) {
        nt_line(g, "nir_push_else(b, NULL);");
        write_list(g, &nif->else_list);
    }
    nt_line(g, "nir_pop_if(b, NULL);");
}

static void write_loop(nt_gtest *g, nir_loop *loop) {
    const char *name = nt_new_name(g, loop, "loop");
    nt_line(g, "nir_loop *%s = nir_push_loop(b);", name);
    if (loop->control)
        nt_line(g, "%s->control = %s;", name,
                nt_enum(NT_ENUM(nir_loop_control), "nir_loop_control", loop->control));
    /* Where a loop may do without one, nir_push_continue adds it. */
    if (nir_loop_has_continue_construct(loop) && !HAS_nir_loop_continue_target)
        nt_line(g, "nir_loop_add_continue_construct(%s);", name);
    write_list(g, &loop->body);
    if (nir_loop_has_continue_construct(loop)) {
        nt_line(g, "nir_push_continue(b, %s);", name);
        write_list(g, &loop->continue_list);
    }
    nt_line(g, "nir_pop_loop(b, %s);", name);
}

static void write_list(nt_gtest *g, struct exec_list *list) {
    g->depth++;
    foreach_list_typed(nir_cf_node, node, node, list) {
        if (node->type == nir_cf_node_if) {
            write_if(g, nir_cf_node_as_if(node));
        } else if (node->type == nir_cf_node_loop) {
            write_loop(g, nir_cf_node_as_loop(node));
        } else {
            nir_foreach_instr(instr, nir_cf_node_as_block(node))
                nt_gtest_instr(g, instr);
        }
    }
    g->depth--;
}

/* Only now are all their sources and blocks there. */
static void finish_phis(nt_gtest *g, nir_function_impl *impl) {
    nir_foreach_block(block, impl) {
        nir_foreach_phi(phi, block) {
            g->uses[NT_HELPER_BLOCK] = true;
            nir_foreach_phi_src(src, phi)
                nt_line(g, "nir_phi_instr_add_src(phi%u, block(b, %u), %s);", phi->def.index,
                        src->pred->index, nt_gtest_value(src->src.ssa));
            nt_line(g, "nir_instr_insert(nir_after_phis(block(b, %u)), &phi%u->instr);",
                    block->index, phi->def.index);
        }
    }
}

static void write_function(nt_gtest *g, const nir_function *function) {
    const char *name = nt_new_name(g, function, "function");
    nt_line(g, "nir_function *%s = nir_function_create(b->shader, %s);", name,
            nt_string(function->name));
#define FLAG(field)                                                                                \
    if (function->field)                                                                           \
        nt_line(g, "%s->" #field " = %u;", name, function->field);
    FLAG(is_entrypoint)
    FLAG(is_exported)
    FLAG(is_preamble)
    FLAG(should_inline)
    FLAG(dont_inline)
    FLAG(workgroup_size[0])
    FLAG(workgroup_size[1])
    FLAG(workgroup_size[2])
    FLAG(num_params)
#undef FLAG
    if (function->num_params)
        nt_line(g, "%s->params = rzalloc_array(b->shader, nir_parameter, %u);", name,
                function->num_params);
    for (unsigned i = 0; i < function->num_params; i++) {
        const nir_parameter *param = &function->params[i];
        nt_line(g, "%s->params[%u].num_components = %u;", name, i, param->num_components);
        nt_line(g, "%s->params[%u].bit_size = %u;", name, i, param->bit_size);
        if (param->is_return)
            nt_line(g, "%s->params[%u].is_return = true;", name, i);
        if (param->name)
            nt_line(g, "%s->params[%u].name = %s;", name, i, nt_string(param->name));
    }
}

/* The fixture has made a shader of this shape already. */
static bool is_only_main(nir_shader *shader) {
    if (!exec_list_is_singular(&shader->functions))
        return false;
    nir_function *only = exec_node_data(nir_function, exec_list_get_head(&shader->functions), node);
    return only->impl && only->is_entrypoint && nt_is(only->name, "main") && !only->num_params &&
           !only->is_exported && !only->should_inline && !only->dont_inline &&
           !only->workgroup_size[0];
}

static void write_body(nt_gtest *g, nir_function_impl *impl) {
    if (!impl->structured)
        nt_give_up("usage", "a function with gotos cannot be written as a gtest");
    nir_index_blocks(impl);
    if (impl->preamble)
        nt_line(g, "b->impl->preamble = %s;", nt_name_of(g, impl->preamble));
    nir_foreach_function_temp_variable(var, impl)
        nt_gtest_variable(g, var);
    g->depth--;
    write_list(g, &impl->body);
    g->depth++;
    finish_phis(g, impl);
}

static void write_shader(nt_gtest *g) {
    write_header(g);
    nir_foreach_variable_in_shader(var, g->shader)
        nt_gtest_variable(g, var);
    fputc('\n', g->out);
    if (is_only_main(g->shader)) {
        write_body(g, nir_shader_get_entrypoint(g->shader));
        return;
    }
    /* A cast may be the first to need a type, which must outlive the braces of its function. */
    nir_foreach_function_impl(impl, g->shader) {
        nir_foreach_function_temp_variable(var, impl)
            nt_gtest_type(g, var->type);
        nir_foreach_block_unstructured(block, impl) {
            nir_foreach_instr(instr, block) {
                if (instr->type == nir_instr_type_deref &&
                    nir_instr_as_deref(instr)->deref_type == nir_deref_type_cast)
                    nt_gtest_type(g, nir_instr_as_deref(instr)->type);
            }
        }
    }
    nt_line(g, "exec_node_remove(&b->impl->function->node);");
    nir_foreach_function(function, g->shader)
        write_function(g, function);
    nir_foreach_function_impl(impl, g->shader) {
        nt_line(g, "{");
        g->depth++;
        nt_line(g, "*b = nir_builder_at(nir_after_impl(nir_function_impl_create(%s)));",
                nt_name_of(g, impl->function));
        g->fp_flags = g->exact = 0;
        write_body(g, impl);
        g->depth--;
        nt_line(g, "}");
    }
}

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
    write_shader(&g);
    nt_line(&g, "nir_validate_shader(b->shader, \"on the input\");");
    struct util_dynarray calls = {0};
    while (nt_accept("pass"))
        nt_append(&calls, nt_call, nt_read_call());
    fputs(calls.size ? "\n   bool progress = false;\n" : "", g.out);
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
