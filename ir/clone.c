/* Copies code in two sweeps, the tree and then the operands, since a phi may name what follows. */
#include "ir/edit.h"

typedef struct {
    nt_function *fn;
    nt_clone_map *map;
    bool same_identity; /* a whole function is being copied, ids and all */
} cloner;

static nt_instr *mapped(const nt_clone_map *map, nt_instr *instr) {
    return instr && map->instrs[instr->id] ? map->instrs[instr->id] : instr;
}

static void copy_notes(const cloner *c, nt_instr *copy, const nt_instr *instr) {
    const nt_function *from = instr->block ? instr->block->fn : NULL;
    if (!from || instr->id >= from->notes.count || !from->notes.items[instr->id])
        return;
    nt_notes *notes = nt_edit_notes(c->fn, copy);
    *notes = *nt_notes_of(from, instr);
    if (!c->same_identity)
        notes->symbol = NULL;
}

static void record(const cloner *c, nt_instr *copy, const nt_instr *instr) {
    c->map->instrs[instr->id] = copy;
    if (c->same_identity) {
        copy->id = instr->id;
        copy->number = instr->number;
    }
    copy_notes(c, copy, instr);
}

static nt_instr *copy_instr(const cloner *c, const nt_instr *instr) {
    nt_instr *copy = nt_instr_copy(c->fn, instr);
    const nt_clone_map *map = c->map;
    record(c, copy, instr);
    if (instr->op == NT_OP_deref_var && map->vars && map->vars[nt_as_deref(instr)->var->id])
        nt_as_deref(copy)->var = map->vars[nt_as_deref(instr)->var->id];
    if (instr->kind == NT_KIND_CALL && map->functions &&
        map->functions[nt_as_call(instr)->callee->id])
        nt_as_call(copy)->callee = map->functions[nt_as_call(instr)->callee->id];
    return copy;
}

static void link_operands(const nt_clone_map *map, const nt_instr *instr) {
    nt_instr *copy = map->instrs[instr->id];
    if (instr->kind == NT_KIND_JUMP && instr->num_srcs) {
        nt_set_condition(copy, mapped(map, nt_src(instr, 0)));
        return;
    }
    for (uint32_t i = 0; i < instr->num_srcs; i++) {
        nt_set_src(copy, i, mapped(map, instr->srcs[i].def));
        if (nt_is_phi(instr))
            copy->srcs[i].edge = mapped(map, instr->srcs[i].edge);
    }
}

/* Copies from `first` to the end of its block, or up to `end` if that comes sooner. */
static void copy_block(const cloner *c, nt_cf_list *into, const nt_instr *first,
                       const nt_instr *end) {
    const nt_block *block = first->block;
    nt_block *copy = nt_append_block(c->fn, into);
    copy->cf.offset = block->cf.offset;
    copy->divergent = block->divergent;
    for (; first != end && first != block->last; first = first->next)
        nt_insert_before(copy->last, copy_instr(c, first));
    if (first == end)
        return;
    copy->last->op = first->op;
    copy->last->offset = first->offset;
    record(c, copy->last, first);
}

static void copy_range(const cloner *c, nt_cf_list *into, const nt_instr *first,
                       const nt_instr *end);

static void copy_list(const cloner *c, nt_cf_list *into, const nt_cf_list *list) {
    if (list->first)
        copy_range(c, into, nt_first_block(list)->first, NULL);
}

static void copy_construct(const cloner *c, nt_cf_list *into, const nt_cf *cf) {
    if (cf->kind == NT_CF_IF) {
        nt_if *copy = nt_append_if(c->fn, into);
        copy->hint = nt_as_if(cf)->hint;
        copy_list(c, &copy->then_list, &nt_as_if(cf)->then_list);
        copy_list(c, &copy->else_list, &nt_as_if(cf)->else_list);
    } else {
        nt_loop *copy = nt_append_loop(c->fn, into);
        copy->hint = nt_as_loop(cf)->hint;
        copy->divergent = nt_as_loop(cf)->divergent;
        copy_list(c, &copy->body, &nt_as_loop(cf)->body);
        copy_list(c, &copy->continue_list, &nt_as_loop(cf)->continue_list);
    }
    into->last->offset = cf->offset;
}

/* Without `end`, to the end of the list. */
static void copy_range(const cloner *c, nt_cf_list *into, const nt_instr *first,
                       const nt_instr *end) {
    const nt_cf *stop = end ? end->block->cf.next : NULL;
    copy_block(c, into, first, end);
    for (const nt_cf *cf = first->block->cf.next; cf != stop; cf = cf->next) {
        if (cf->kind == NT_CF_BLOCK)
            copy_block(c, into, nt_as_block(cf)->first, end);
        else
            copy_construct(c, into, cf);
    }
}

static void link_range(const nt_clone_map *map, const nt_instr *instr, const nt_instr *end) {
    while (instr != end) {
        link_operands(map, instr);
        const nt_block *next = instr->next ? NULL : nt_block_next(instr->block);
        instr = next ? next->first : instr->next;
    }
}

nt_cf_list *nt_clone_code(nt_function *fn, const nt_instr *first, const nt_instr *end,
                          nt_clone_map *map) {
    nt_cf_list *code = nt_new(&fn->shader->arena, nt_cf_list);
    copy_range(&(cloner){fn, map, false}, code, first, end);
    link_range(map, first, end);
    return code;
}

nt_instr *nt_clone_instr(nt_function *fn, const nt_instr *instr, nt_clone_map *map) {
    nt_instr *copy = copy_instr(&(cloner){fn, map, false}, instr);
    link_operands(map, instr);
    return copy;
}

static void link_gotos(const nt_clone_map *map, const nt_function *fn) {
    nt_foreach_block(block, fn) {
        for (unsigned i = 0; i < 2 && block->targets[i]; i++)
            map->instrs[block->last->id]->block->targets[i] =
                map->instrs[block->targets[i]->last->id]->block;
    }
}

static void clone_body(nt_function *copy, const nt_function *fn, nt_clone_map *map) {
    const cloner c = {copy, map, true};
    copy_list(&c, &copy->body, &fn->body);
    copy_block(&c, NULL, fn->end->last, NULL);
    copy->end = map->instrs[fn->end->last->id]->block;
    link_range(map, nt_first_block(&fn->body)->first, NULL);
    if (fn->unstructured)
        link_gotos(map, fn);
}

static void clone_vars(nt_shader *shader, nt_function *fn, const nt_var *var, nt_clone_map *map) {
    for (; var; var = var->next) {
        map->vars[var->id] = nt_var_append(shader, fn, var);
        map->vars[var->id]->id = var->id;
    }
}

static void clone_declaration(nt_shader *shader, const nt_function *fn, nt_clone_map *map) {
    nt_function *copy = map->functions[fn->id] = nt_function_new(shader, fn->name);
    copy->id = fn->id;
    copy->offset = fn->offset;
    copy->num_params = fn->num_params;
    copy->params = nt_raw_array(&shader->arena, nt_param, fn->num_params);
    for (uint32_t i = 0; i < fn->num_params; i++)
        copy->params[i] = fn->params[i];
    copy->is_entrypoint = fn->is_entrypoint;
    copy->undeclared = fn->undeclared;
    copy->attributes = fn->attributes;
    copy->workgroup = fn->workgroup;
    copy->unstructured = fn->unstructured;
    copy->name_width = fn->name_width;
    copy->divergence_info = fn->divergence_info;
    clone_vars(shader, copy, fn->vars, map);
}

nt_shader *nt_shader_clone(const nt_shader *shader) {
    nt_shader *clone = nt_shader_new_in(shader->pool);
    nt_arena scratch = {0};
    nt_clone_map map = {.vars = nt_new_array(&scratch, nt_var *, shader->num_var_ids),
                        .functions =
                            nt_new_array(&scratch, nt_function *, shader->num_function_ids)};
    nt_foreach_item(line, &shader->header)
        nt_push(&clone->arena, &clone->header, *line);
    clone->releases = shader->releases;
    clone->info = shader->info;
    clone_vars(clone, NULL, shader->vars, &map);
    nt_foreach_function(fn, shader)
        clone_declaration(clone, fn, &map);
    nt_foreach_body(fn, shader) {
        nt_function *copy = map.functions[fn->id];
        map.instrs = nt_new_array(&scratch, nt_instr *, fn->num_ids);
        clone_body(copy, fn, &map);
        copy->preamble = fn->preamble ? map.functions[fn->preamble->id] : NULL;
        copy->num_ids = fn->num_ids;
        copy->next_number = fn->next_number;
    }
    clone->num_var_ids = shader->num_var_ids;
    clone->num_function_ids = shader->num_function_ids;
    nt_arena_free(&scratch);
    return clone;
}

static void move_shader(nt_shader *to, nt_shader *from) {
    *to = *from;
    if (to->vars_tail == &from->vars)
        to->vars_tail = &to->vars;
    nt_foreach_function(fn, to)
        fn->shader = to;
}

void nt_shader_replace(nt_shader *shader, nt_shader *with) {
    with->epoch += nt_shader_epoch(shader) + 1;
    nt_shader old;
    move_shader(&old, shader);
    move_shader(shader, with);
    move_shader(with, &old);
    nt_shader_free(with);
}
