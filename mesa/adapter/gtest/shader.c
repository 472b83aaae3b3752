/* The lines of an exported test that build its shader: the header, functions and control flow. */
#include <stdarg.h>

#include "gtest.h"
#include "nir_builder.h"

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

void nt_gtest_shader(nt_gtest *g) {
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
