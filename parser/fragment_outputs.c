/* The outputs of a fragment (fragment.h), and how two fragments are made comparable. Their values
 * correspond by name. */
#include "ir/builder.h"
#include "ir/query.h"
#include "parser/fragment.h"

static nt_function *fragment_of(const nt_shader *shader) {
    nt_function *fn = shader->functions;
    return fn && fn->body.first && !strcmp(fn->name, NT_FRAGMENT_NAME) ? fn : NULL;
}

/* `17` or `sum`. The values that stand for no line of the text have names such as `_3`. */
static nt_name_text bare_name(const nt_instr *value) {
    nt_name_text name = nt_name(value);
    memmove(name.text, name.text + 1, strlen(name.text));
    return name;
}

static bool is_named_value(const nt_instr *instr) {
    return nt_has_def(instr) && !nt_is_deref(instr) && instr->op != NT_INTR_decl_reg &&
           bare_name(instr).text[0] != '_';
}

/* The variable, if the instruction is the load or the store of one whose name starts so. */
static nt_var *accessed_var(const nt_instr *instr, nt_op op, const char *prefix) {
    const nt_instr *deref = instr->op == op ? nt_src(instr, 0) : NULL;
    nt_var *var = deref && deref->op == NT_OP_deref_var ? nt_as_deref(deref)->var : NULL;
    bool is_port = var && var->mode & (NT_MODE_shader_in | NT_MODE_shader_out);
    return is_port && nt_span_starts(nt_span_of(var->name), prefix) ? var : NULL;
}

static nt_var *input_of(const nt_instr *value) {
    nt_var *var = accessed_var(value, NT_INTR_load_deref, NT_FRAGMENT_INPUT);
    return var && !strcmp(var->name + strlen(NT_FRAGMENT_INPUT), bare_name(value).text) ? var
                                                                                        : NULL;
}

static bool gives_float(const nt_instr *value) {
    unsigned type = nt_is_alu(value)             ? nt_info(value)->dest_type
                    : value->kind == NT_KIND_TEX ? nt_as_tex(value)->dest_type
                                                 : 0;
    return nt_type_base(type) == NT_TYPE_float;
}

static void add_output(nt_instr *value, const char *name, bool is_float) {
    nt_function *fn = value->block->fn;
    unsigned base = value->bit_size == 1 ? NT_TYPE_bool : is_float ? NT_TYPE_float : NT_TYPE_uint;
    nt_buf text = {0};
    nt_buf_printf(&text, NT_FRAGMENT_OUTPUT "%s", name);
    nt_var model = {.name = nt_intern(fn->shader, nt_buf_span(&text)),
                    .type =
                        nt_vector_type(fn->shader, base | value->bit_size, value->num_components),
                    .mode = NT_MODE_shader_out,
                    .offset = value->offset,
                    .location = NT_NO_LOCATION};
    nt_buf_free(&text);
    nt_builder b = nt_builder_at_end(nt_last_block(&fn->body));
    b.offset = value->offset;
    nt_build_store_deref(&b, nt_build_deref_var(&b, nt_var_append(fn->shader, NULL, &model)),
                         value);
}

typedef NT_VEC(nt_instr *) instr_list;

/* Those inside an if or a loop are not there at the end. */
static instr_list outer_instrs(nt_arena *arena, const nt_function *fn) {
    instr_list list = {0};
    for (const nt_cf *cf = fn->body.first; cf; cf = cf->next ? cf->next->next : NULL) {
        nt_foreach_instr(instr, nt_as_block(cf))
            nt_push(arena, &list, instr);
    }
    return list;
}

void nt_add_fragment_outputs(nt_function *fn) {
    if (fn->unstructured)
        return;
    nt_arena arena = {0};
    instr_list outer = outer_instrs(&arena, fn);
    nt_foreach_item(value, &outer) {
        if (!(*value)->uses && is_named_value(*value))
            add_output(*value, bare_name(*value).text, gives_float(*value));
    }
    nt_arena_free(&arena);
}

/* ---- Two fragments */

/* After a pass, the value that an output stands for may have another name than the output. */
typedef struct {
    const char *name;
    nt_instr *value;
} named;

typedef struct {
    nt_function *fn;
    nt_map by_name;
    NT_VEC(named) values, results; /* all that have names; those that were outputs */
} side;

static uint64_t name_key(const char *name) {
    return nt_hash_bytes(name, strlen(name));
}

static void add_named(nt_arena *arena, side *s, const char *name, nt_instr *value) {
    void **slot = nt_map_slot(arena, &s->by_name, name_key(name));
    if (!*slot)
        nt_push(arena, &s->values, (named){nt_arena_text(arena, nt_span_of(name)), value});
    *slot = *slot ? *slot : value;
}

static void warn_of_inner_results(const nt_function *fn, nt_diags *diags) {
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (nt_parent(&block->cf) && !instr->uses && is_named_value(instr))
                nt_warning(diags, nt_instr_loc(instr), "fragments",
                           "%s is not compared: it is inside an if or a loop, and nothing uses it",
                           nt_name(instr).text);
        }
    }
}

/* Takes the fragment's outputs away. */
static void survey(nt_arena *arena, side *s) {
    bool *dead = nt_new_array(arena, bool, s->fn->shader->num_var_ids);
    instr_list outer = outer_instrs(arena, s->fn);
    nt_foreach_item(item, &outer) {
        nt_instr *store = *item;
        const nt_var *output = accessed_var(store, NT_INTR_store_deref, NT_FRAGMENT_OUTPUT);
        if (!output)
            continue;
        named result = {output->name + strlen(NT_FRAGMENT_OUTPUT), nt_src(store, 1)};
        nt_instr *deref = nt_src(store, 0);
        nt_push(arena, &s->results, result);
        add_named(arena, s, result.name, result.value);
        nt_remove(store);
        if ((dead[output->id] = !deref->uses))
            nt_remove(deref);
    }
    nt_foreach_item(instr, &outer) {
        if ((*instr)->block && is_named_value(*instr))
            add_named(arena, s, bare_name(*instr).text, *instr);
    }
    nt_vars_remove(s->fn->shader, NULL, dead);
}

/* Each side saw only the components that it reads, and the type that it reads them as. */
static void unify_inputs(nt_instr *loads[2]) {
    unsigned width = NT_MAX(loads[0]->num_components, loads[1]->num_components);
    unsigned scalar = input_of(loads[0])->type->scalar;
    if (nt_type_base(scalar) != NT_TYPE_float)
        scalar = input_of(loads[1])->type->scalar;
    for (unsigned i = 0; i < 2; i++) {
        nt_function *fn = loads[i]->block->fn;
        nt_as_deref(nt_src(loads[i], 0))->type = input_of(loads[i])->type =
            nt_vector_type(fn->shader, scalar, width);
        loads[i]->num_components = (uint8_t)width;
        nt_touch(fn);
    }
}

static bool refuse(nt_diags *diags, const nt_instr *a, const nt_instr *b, const char *why) {
    nt_error(diags, nt_instr_loc(a), "fragments", "%s %s", nt_name(a).text, why);
    nt_note(diags, nt_instr_loc(b), "it is here in the other fragment");
    return false;
}

static bool compare_values(const char *name, nt_instr *a, nt_instr *b, nt_diags *diags) {
    if (a->bit_size != b->bit_size || a->num_components != b->num_components)
        return refuse(diags, a, b, "has another size in the other fragment");
    bool is_float = gives_float(a) || gives_float(b);
    add_output(a, name, is_float);
    add_output(b, name, is_float);
    return true;
}

/* A result may have been folded to an input, but then has its own name. */
static bool is_input(const char *name, const nt_instr *value) {
    return input_of(value) && !strcmp(name, bare_name(value).text);
}

static bool pair_value(const char *name, nt_instr *a, nt_instr *b, nt_diags *diags) {
    if (!is_input(name, a) && !is_input(name, b))
        return compare_values(name, a, b, diags);
    if (!is_input(name, a) || !is_input(name, b))
        return refuse(diags, a, b,
                      "is defined in only one fragment; paste its line in both, or in neither");
    if (a->bit_size != b->bit_size)
        return refuse(diags, a, b, "has another size in the other fragment; define it in both");
    unify_inputs((nt_instr *[]){a, b});
    return true;
}

/* A pass gives what it builds a new number. So results that only one side has are paired in order,
 * as long as both have as many. */
static bool pair_new_results(side *before, side *after, nt_diags *diags) {
    side *sides[] = {before, after};
    for (unsigned i = 0; i < 2; i++) {
        uint32_t kept = 0;
        nt_foreach_item(result, &sides[i]->results) {
            if (!nt_map_get(&sides[!i]->by_name, name_key(result->name)))
                sides[i]->results.items[kept++] = *result;
        }
        sides[i]->results.count = kept;
    }
    for (uint32_t i = 0; before->results.count == after->results.count && i < after->results.count;
         i++) {
        if (!compare_values(before->results.items[i].name, before->results.items[i].value,
                            after->results.items[i].value, diags))
            return false;
    }
    for (unsigned i = 0; i < 2 && before->results.count != after->results.count; i++) {
        nt_foreach_item(result, &sides[i]->results) {
            nt_warning(diags, nt_instr_loc(result->value), "fragments",
                       "%s is not compared: the other fragment does not define it",
                       nt_name(result->value).text);
        }
    }
    return true;
}

bool nt_pair_fragments(nt_shader *before, nt_shader *after, nt_diags *diags) {
    side first = {fragment_of(before)}, second = {fragment_of(after)};
    if (!first.fn || !second.fn || first.fn == second.fn || first.fn->unstructured ||
        second.fn->unstructured)
        return true;
    nt_arena arena = {0};
    warn_of_inner_results(first.fn, diags);
    survey(&arena, &first);
    survey(&arena, &second);
    bool sound = true;
    nt_foreach_item(value, &first.values) {
        nt_instr *twin = nt_map_get(&second.by_name, name_key(value->name));
        sound = sound && (!twin || pair_value(value->name, value->value, twin, diags));
    }
    sound = sound && pair_new_results(&first, &second, diags);
    nt_arena_free(&arena);
    return sound;
}
