/* Function declarations and calls. A name can hold blanks and a call can come before its callee's
 * declaration, so the first call makes us read ahead for all the declarations that are to come. */
#include "parser/hand_written.h"

static known_function *find(const nt_parser *p, nt_span name) {
    known_function *known = nt_map_get(&p->functions, nt_hash_bytes(name.text, name.length));
    return known && nt_span_is(name, known->fn->name) ? known : NULL;
}

static known_function *declare(nt_parser *p, nt_span name) {
    if (name.length > NT_MAX_NAME) {
        nt_parse_error(p, name.text, "limit", "a function's name may have at most %d bytes",
                       NT_MAX_NAME);
        name.length = NT_MAX_NAME;
    }
    known_function *known = nt_new(&p->scratch, known_function);
    known->overload = find(p, name);
    known->fn = nt_function_new(p->shader, nt_intern(p->shader, name));
    bool in_text = name.text >= p->text && name.text <= p->end; /* a fragment's name is not */
    known->fn->offset = in_text ? offset_of(p, name.text) : p->line.offset;
    return *nt_map_slot(&p->scratch, &p->functions, nt_hash_bytes(name.text, name.length)) = known;
}

static bool is_param_list(nt_span group) {
    return !group.length || nt_is_digit(group.text[0]);
}

/* Takes the last group in parentheses off the text, and gives what is inside it. A group that is
 * all of the text is a name, such as `(null)`, unless it is a nameless function's parameters. */
static bool take_group(nt_span *text, nt_span *inside) {
    if (!nt_span_ends(*text, ")"))
        return false;
    int depth = 0;
    for (size_t i = text->length; i--;) {
        depth += (text->text[i] == ')') - (text->text[i] == '(');
        if (!depth) {
            *inside = (nt_span){text->text + i + 1, text->length - i - 2};
            if (!i && !is_param_list(*inside))
                return false;
            *text = nt_span_trim((nt_span){text->text, i});
            return true;
        }
    }
    return false;
}

static bool is_workgroup(nt_span group) {
    size_t length = strspn(group.text, "0123456789x");
    const char *first = memchr(group.text, 'x', length);
    return length == group.length && first && first != memrchr(group.text, 'x', length);
}

static void set_param_count(nt_parser *p, nt_function *fn, const char *at, uint64_t count) {
    if (count > NT_MAX_PARAMS) {
        nt_parse_error(p, at, "limit", "a function may have at most %d parameters", NT_MAX_PARAMS);
        return;
    }
    if (count <= fn->num_params)
        return;
    nt_param *params = nt_new_array(&p->shader->arena, nt_param, count);
    for (uint32_t i = 0; i < fn->num_params; i++)
        params[i] = fn->params[i];
    fn->params = params;
    fn->num_params = (uint32_t)count;
}

static void read_param(nt_parser *p, nt_param *param, nt_span text) {
    nt_span components = nt_span_word(&text), size = nt_span_cut(&components, 'x');
    int64_t bits, count = 1;
    if (!nt_span_to_int(size, &bits) ||
        (components.length && !nt_span_to_int(components, &count))) {
        nt_parse_error(p, size.text, "syntax",
                       "expected a parameter's size, such as '32' or '32x4'");
        return;
    }
    nt_parse_size(p, size.text, (uint64_t)bits, (uint64_t)count);
    *param = (nt_param){(uint8_t)bits, (uint8_t)count, nt_span_is(text, "return")};
    if (text.length && !param->is_return)
        param->name = nt_intern(p->shader, text);
}

/* Parameters are parted by a comma before a digit: a name may hold other commas. */
static nt_span take_param(nt_span *list) {
    nt_span param = nt_span_cut(list, ',');
    while ((*list = nt_span_trim(*list)).length && !nt_is_digit(list->text[0]))
        param = nt_span_between(param.text, nt_span_end(nt_span_cut(list, ',')));
    return param;
}

static void read_params(nt_parser *p, nt_function *fn, nt_span list) {
    int64_t count = 0;
    nt_span rest = list;
    if (nt_span_to_int(nt_span_word(&rest), &count) && nt_span_is(rest, "params")) {
        set_param_count(p, fn, list.text, (uint64_t)count);
        return;
    }
    for (count = 0, rest = list; rest.length; count++)
        take_param(&rest);
    set_param_count(p, fn, list.text, (uint64_t)count);
    for (uint32_t i = 0; i < fn->num_params; i++)
        read_param(p, &fn->params[i], take_param(&list));
}

static void read_declaration(nt_parser *p, nt_span text) {
    nt_span group, params = {text.text, 0}, workgroup = {0}, attributes = {0};
    bool is_entrypoint = false;
    for (text = nt_parse_strip(p, text); take_group(&text, &group);) {
        nt_span whole = {group.text - 1, group.length + 2};
        if (nt_span_is(group, "entrypoint")) {
            is_entrypoint = true;
        } else if (is_workgroup(group)) {
            workgroup = whole;
        } else if (!is_param_list(group)) {
            attributes =
                attributes.text ? nt_span_between(whole.text, nt_span_end(attributes)) : whole;
        } else {
            params = group;
            break;
        }
    }
    nt_function *fn = declare(p, text)->fn;
    fn->is_entrypoint = is_entrypoint;
    fn->workgroup = workgroup.text ? nt_intern(p->shader, workgroup) : NULL;
    fn->attributes = attributes.text ? nt_intern(p->shader, attributes) : NULL;
    read_params(p, fn, nt_span_trim(params));
}

static nt_span impl_name(nt_parser *p, nt_span text) {
    text = nt_parse_strip(p, text);
    if (!nt_span_ends(text, "{"))
        nt_parse_error(p, nt_span_end(text), "syntax", "expected '{' at the end of the line");
    return nt_span_trim((nt_span){text.text, text.length - nt_span_ends(text, "{")});
}

static void declare_impl(nt_parser *p, nt_span name) {
    if (!find(p, name))
        declare(p, name)->implicit = true;
}

static void read_ahead(nt_parser *p) {
    if (p->declared_all)
        return;
    p->declared_all = true;
    line_state current = p->line;
    for (nt_span rest = nt_span_between(line_start(p), p->end); rest.length;) {
        nt_span line = nt_span_cut(&rest, '\n'), word = nt_span_word(&line);
        p->line.failed = false;
        if (nt_span_is(word, "decl_function") && line.length)
            read_declaration(p, line);
        else if (nt_span_is(word, "impl") && line.length)
            declare_impl(p, impl_name(p, line));
    }
    p->line = current;
}

static bool outside_body(nt_parser *p) {
    nt_parse_end_header(p);
    if (p->fn) {
        nt_parse_error(p, line_start(p), "truncated",
                       "'impl %s' is still open here: a '}' is missing", p->fn->name);
        p->gave_up = true;
    }
    return !p->fn;
}

void nt_parse_decl_function(nt_parser *p, nt_span text) {
    if (outside_body(p) && !p->declared_all)
        read_declaration(p, text);
}

void nt_parse_impl(nt_parser *p, nt_span text) {
    if (outside_body(p))
        nt_parse_impl_named(p, impl_name(p, text));
}

void nt_parse_impl_named(nt_parser *p, nt_span name) {
    nt_parse_end_header(p);
    declare_impl(p, name);
    /* Of several with this name, it is the last one declared above. */
    known_function *known = find(p, name);
    while (known && known->overload && known->fn->offset > offset_of(p, name.text))
        known = known->overload;
    if (known && known->fn->body.first) {
        nt_parse_error(p, name.text, "duplicate-function", "'%s' already has a body",
                       known->fn->name);
        nt_note(p->diags, nt_shader_loc(p->shader, known->fn->offset), "declared here");
    }
    nt_parse_begin_body(p, known && !known->fn->body.first ? known->fn : declare(p, name)->fn);
}

static void report_unknown(nt_parser *p, nt_span name) {
    nt_suggestion suggestion = {name};
    nt_foreach_function(fn, p->shader)
        nt_suggest(&suggestion, fn->name);
    nt_parse_unknown(p, name, "unknown-function", "function", suggestion.best);
}

void nt_parse_preamble(nt_parser *p, nt_span text) {
    if (!p->fn) {
        nt_parse_error(p, line_start(p), "syntax", "'preamble' belongs inside an 'impl'");
        return;
    }
    read_ahead(p);
    text = nt_parse_strip(p, text);
    known_function *known = find(p, text);
    if (known)
        p->fn->preamble = known->fn;
    else
        report_unknown(p, text);
}

known_function *nt_parse_callee(nt_parser *p, const char *limit) {
    read_ahead(p);
    nt_span rest = nt_span_trim(nt_parse_rest(p, p->cursor));
    for (size_t length = NT_MIN(rest.length, NT_MAX_NAME); length; length--) {
        bool at_boundary = length == rest.length || nt_is_blank(rest.text[length]);
        known_function *known = at_boundary ? find(p, (nt_span){rest.text, length}) : NULL;
        if (known) {
            p->cursor = rest.text + length;
            return known;
        }
    }
    nt_span name = nt_span_trim(nt_span_between(p->cursor, limit));
    if ((!nt_parse_is_dump(p) && !p->is_fragment) || !name.length) {
        report_unknown(p, name);
        return NULL;
    }
    /* Mesa goes on printing a call after the callee has been taken out of the shader. */
    known_function *known = declare(p, name);
    known->implicit = true;
    known->fn->undeclared = !p->is_fragment;
    p->cursor = limit;
    return known;
}

static void learn_param(nt_parser *p, nt_function *fn, uint32_t i, const nt_instr *value,
                        nt_span name) {
    set_param_count(p, fn, p->text + fn->offset, (uint64_t)i + 1);
    if (i < fn->num_params && !fn->params[i].bit_size)
        fn->params[i] = (nt_param){value->bit_size, value->num_components, false,
                                   name.length ? nt_intern(p->shader, name) : NULL};
}

void nt_parse_call(nt_parser *p, nt_op op, known_function *callee, nt_instr *pointer) {
    for (uint32_t i = 0; i < p->operands.count; i++) {
        nt_param param = i < callee->fn->num_params ? callee->fn->params[i] : (nt_param){0};
        nt_parse_literal(p, &p->operands.items[i], param.bit_size, NT_MAX(param.num_components, 1));
    }
    for (uint32_t i = 0; callee->implicit && i < p->operands.count; i++)
        learn_param(p, callee->fn, i, p->operands.items[i].def, p->operands.items[i].tag);
    if (pointer)
        nt_push(&p->scratch, &p->operands, (operand){pointer});
    nt_instr *call = nt_instr_new(p->fn, op, p->operands.count, 0, 0);
    *nt_as_call(call) = (nt_call){callee->fn, pointer != NULL};
    nt_parse_link(p, call);
    nt_parse_emit(p, call);
    if (callee->overload)
        nt_push(&p->scratch, &p->overloaded_calls, call);
}

/* The type that the callee casts parameter i to in its first block, where Mesa reads them. */
static const nt_type *param_type(const nt_function *fn, uint32_t i) {
    nt_foreach_instr(instr, nt_first_block(&fn->body)) {
        const nt_instr *from = instr->op == NT_OP_deref_cast ? nt_src(instr, 0) : NULL;
        if (from && from->op == NT_INTR_load_param &&
            (uint32_t)nt_index_value(from, NT_IDX_param_idx) == i)
            return nt_as_deref(instr)->type->bare;
    }
    return NULL;
}

/* GLSL's overloads share a name. Sizes, parameter names and pointer types tell them apart. */
static int fitness(const nt_parser *p, const nt_instr *call, const nt_function *fn) {
    if (fn->num_params != call->num_srcs - nt_as_call(call)->indirect)
        return -1;
    nt_span line = nt_parse_rest(p, p->text + call->offset);
    int score = INT32_MAX / 2;
    for (uint32_t i = 0; i < fn->num_params; i++) {
        const nt_param *param = &fn->params[i];
        const nt_instr *argument = nt_src(call, i);
        const nt_type *type = fn->body.first && nt_is_deref(argument) ? param_type(fn, i) : NULL;
        if (param->bit_size && (param->bit_size != argument->bit_size ||
                                param->num_components != argument->num_components))
            score -= 64;
        if (param->name)
            score += nt_span_find(line, param->name) ? 1 : -64;
        if (type)
            score += type == nt_as_deref(argument)->type->bare ? 4 : -4;
    }
    return score;
}

static void choose_overload(nt_parser *p, nt_instr *instr) {
    nt_call *call = nt_as_call(instr);
    const nt_function *caller = instr->block->fn;
    known_function *known = find(p, nt_span_of(call->callee->name)), *chosen = known;
    int best = INT32_MIN;
    for (unsigned tried = 0; known && tried < 256; known = known->overload, tried++) {
        /* Shaders do not recurse, and each of their functions is there to be called. */
        int score = fitness(p, instr, known->fn) - 1024 * (known->fn == caller) -
                    (known->caller && known->caller != caller);
        if (score >= best) {
            best = score;
            chosen = known;
        }
    }
    chosen->caller = caller;
    call->callee = chosen->fn;
}

static void learn_loaded_params(nt_parser *p, nt_function *fn) {
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (instr->op == NT_INTR_load_param)
                learn_param(p, fn, (uint32_t)nt_index_value(instr, NT_IDX_param_idx), instr,
                            (nt_span){0});
        }
    }
}

void nt_parse_end_functions(nt_parser *p) {
    if (p->errors)
        return;
    nt_foreach_item(call, &p->overloaded_calls)
        choose_overload(p, *call);
    nt_foreach_body(fn, p->shader) {
        if (find(p, nt_span_of(fn->name))->implicit)
            learn_loaded_params(p, fn);
    }
    nt_function *entry = nt_entrypoint(p->shader);
    if (entry && find(p, nt_span_of(entry->name))->implicit)
        entry->is_entrypoint = true;
}
