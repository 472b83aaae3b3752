/* Shaders, their functions, and the side table of notes. */
#include <stdio.h>
#include <stdlib.h>

#include "ir/edit.h"

nt_shader *nt_shader_new_in(nt_pool *pool) {
    /* Not in its own arena, so that two shaders can exchange their contents. */
    nt_shader *shader = nt_realloc(NULL, sizeof *shader);
    *shader = (nt_shader){.pool = pool,
                          .releases = NT_DEFAULT_RELEASES,
                          .info = NT_EMPTY_SHADER_INFO,
                          .vars_tail = &shader->vars};
    pool->references++;
    return shader;
}

nt_shader *nt_shader_new(void) {
    nt_arena arena = {0};
    nt_pool *pool = nt_new(&arena, nt_pool);
    pool->arena = arena;
    return nt_shader_new_in(pool);
}

static void free_analyses(nt_function *fn) {
    for (unsigned i = 0; i < NT_NUM_ANALYSES; i++) {
        nt_arena_free(&fn->cached[i].arena);
        fn->cached[i].result = NULL;
    }
}

/* The arena is copied out first, since it holds the struct that it is a field of. */
static void free_own_arena(nt_arena arena) {
    nt_arena_free(&arena);
}

void nt_shader_free(nt_shader *shader) {
    if (!shader)
        return;
    nt_foreach_function(fn, shader)
        free_analyses(fn);
    if (--shader->pool->references == 0) {
        nt_buf_free(&shader->pool->text);
        free_own_arena(shader->pool->arena);
    }
    nt_arena_free(&shader->arena);
    free(shader);
}

const char *nt_intern(nt_shader *shader, nt_span text) {
    return nt_strings_add(&shader->pool->arena, &shader->pool->strings, text);
}

uint64_t nt_shader_epoch(const nt_shader *shader) {
    uint64_t epoch = shader->epoch;
    nt_foreach_function(fn, shader)
        epoch += fn->epoch;
    return epoch;
}

void nt_renumber(nt_shader *shader) {
    nt_foreach_body(fn, shader) {
        fn->next_number = 0;
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (!nt_has_def(instr))
                    continue;
                instr->number = fn->next_number++;
                if (nt_notes_of(fn, instr)->symbol)
                    nt_edit_notes(fn, instr)->symbol = NULL;
            }
        }
    }
}

nt_function *nt_function_new(nt_shader *shader, const char *name) {
    nt_function *fn = nt_new(&shader->arena, nt_function);
    fn->shader = shader;
    fn->name = nt_intern(shader, nt_span_of(name));
    fn->id = shader->num_function_ids++;
    fn->offset = NT_NO_OFFSET;
    fn->vars_tail = &fn->vars;
    *(shader->last_function ? &shader->last_function->next : &shader->functions) = fn;
    shader->last_function = fn;
    shader->epoch++;
    return fn;
}

void nt_function_add_body(nt_function *fn) {
    nt_append_block(fn, &fn->body);
    fn->end = nt_append_block(fn, NULL);
}

void nt_functions_remove(nt_shader *shader, const bool *dead) {
    shader->last_function = NULL;
    for (nt_function **link = &shader->functions, *fn; (fn = *link);) {
        if (dead[fn->id]) {
            *link = fn->next;
            free_analyses(fn);
            /* The sum in nt_shader_epoch must not fall back to a value that it has had. */
            shader->epoch += fn->epoch + 1;
            continue;
        }
        shader->last_function = fn;
        if (fn->preamble && dead[fn->preamble->id])
            fn->preamble = NULL;
        link = &fn->next;
    }
}

void nt_function_remove(nt_function *fn) {
    nt_arena scratch = {0};
    bool *dead = nt_new_array(&scratch, bool, fn->shader->num_function_ids);
    dead[fn->id] = true;
    nt_functions_remove(fn->shader, dead);
    nt_arena_free(&scratch);
}

nt_function *nt_function_named(const nt_shader *shader, const char *name) {
    nt_foreach_function(fn, shader) {
        if (strcmp(fn->name, name) == 0)
            return fn;
    }
    return NULL;
}

static void mark_callees(const nt_function *fn, bool *called) {
    if (fn->preamble)
        called[fn->preamble->id] = true;
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (instr->kind == NT_KIND_CALL)
                called[nt_as_call(instr)->callee->id] = true;
        }
    }
}

static nt_function *likeliest_entrypoint(const nt_shader *shader) {
    nt_arena scratch = {0};
    bool *called = nt_new_array(&scratch, bool, shader->num_function_ids);
    nt_foreach_body(fn, shader)
        mark_callees(fn, called);
    nt_function *best = NULL;
    int best_score = -1;
    nt_foreach_body(fn, shader) {
        int score = 4 * !called[fn->id] + 2 * !fn->num_params + (strcmp(fn->name, "main") == 0);
        if (score > best_score) {
            best = fn;
            best_score = score;
        }
    }
    nt_arena_free(&scratch);
    return best;
}

nt_function *nt_entrypoint(const nt_shader *shader) {
    nt_foreach_body(fn, shader) {
        if (fn->is_entrypoint || shader->functions == shader->last_function)
            return fn;
    }
    return likeliest_entrypoint(shader);
}

void nt_function_drop_analyses(nt_function *fn) {
    for (unsigned i = 0; i < NT_NUM_ANALYSES; i++)
        fn->cached[i].result = NULL;
}

nt_loc nt_shader_loc(const nt_shader *shader, uint32_t offset) {
    return shader->pool->source.name ? (nt_loc){&shader->pool->source, offset} : NT_NOWHERE;
}

nt_loc nt_instr_loc(const nt_instr *instr) {
    return instr->block ? nt_shader_loc(instr->block->fn->shader, instr->offset) : NT_NOWHERE;
}

const nt_notes *nt_notes_of(const nt_function *fn, const nt_instr *instr) {
    static const nt_notes none;
    return instr->id < fn->notes.count && fn->notes.items[instr->id] ? fn->notes.items[instr->id]
                                                                     : &none;
}

nt_notes *nt_edit_notes(nt_function *fn, const nt_instr *instr) {
    nt_arena *arena = &fn->shader->arena;
    while (fn->notes.count <= instr->id)
        nt_push(arena, &fn->notes, NULL);
    if (!fn->notes.items[instr->id])
        fn->notes.items[instr->id] = nt_new(arena, nt_notes);
    return fn->notes.items[instr->id];
}

nt_name_text nt_name(const nt_instr *instr) {
    nt_name_text name;
    const char *symbol = instr->block ? nt_notes_of(instr->block->fn, instr)->symbol : NULL;
    if (symbol)
        snprintf(name.text, sizeof name.text, "%%%s", symbol);
    else
        snprintf(name.text, sizeof name.text, "%%%u", instr->number);
    return name;
}
