/* Finds the model of each intrinsic: a user's, or else one that is built in.
 *
 * A file of models is parsed when a shader first needs it. That takes some microseconds, and leaves
 * nothing for two threads to share. */
#include "exec/models/models.h"
#include "exec/models/tables.h"
#include "parser/parser.h"
#include "utils/span.h"

typedef struct library {
    const nt_extra_ops *extra_ops;
    NT_VEC(nt_shader *) users;
    nt_shader *built_in[NT_MAX_MODEL_FILES];
    bool is_used[NT_NUM_OPS]; /* by either shader */
    nt_arena arena;
} library;

static nt_shader *parse_models(const nt_source *file, const nt_extra_ops *ops, nt_diags *diags) {
    nt_parse_options options = {.input = NT_INPUT_NIR, .extra_ops = ops, .strict = true};
    return nt_parse(file->name, file->text, &options, diags);
}

/* For a text that is known to be good. */
static nt_shader *parse_again(const nt_source *file, const nt_extra_ops *ops) {
    nt_diags diags = {0};
    nt_shader *models = parse_models(file, ops, &diags);
    assert(models);
    nt_diags_clear(&diags);
    return models;
}

static void note_operations(library *lib, const nt_shader *shader) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block)
                lib->is_used[instr->op] = true;
        }
    }
}

static const nt_function *find_model(library *lib, const nt_instr *instr) {
    if (instr->kind != NT_KIND_INTRINSIC)
        return NULL;
    const char *name = nt_info(instr)->name;
    for (uint32_t i = lib->users.count; i--;) {
        const nt_function *model = nt_function_named(lib->users.items[i], name);
        if (model && model->body.first)
            return model;
    }
    unsigned number = nt_model_file_numbers[instr->op];
    if (!number--)
        return NULL;
    const nt_model_file *file = &nt_model_files[number];
    if (file->only_with != NT_INTR_unknown && !lib->is_used[file->only_with])
        return NULL;
    if (!lib->built_in[number])
        lib->built_in[number] =
            parse_again(&(nt_source){.name = file->name, .text = nt_span_of(file->text)}, NULL);
    return nt_function_named(lib->built_in[number], name);
}

static bool needs_models(library *lib, const nt_shader *shader) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (nt_writes_const_file(instr) || nt_is_written_over(instr) ||
                    find_model(lib, instr))
                    return true;
            }
        }
    }
    return false;
}

/* The models that are being applied, innermost first. */
typedef struct nesting {
    const nt_function *model;
    const struct nesting *outer;
} nesting;

/* A model may use intrinsics that have models themselves. Its own stands for what it was before. */
static void apply(library *lib, nt_instr *instr, const nesting *outer) {
    enum { MAX_DEPTH = 3 };
    nesting inner = {find_model(lib, instr), outer};
    unsigned depth = 0;
    for (; outer && outer->model != inner.model; outer = outer->outer)
        depth++;
    nt_instr *previous = instr->prev, *end = instr->next;
    if (!inner.model || outer || depth == MAX_DEPTH || !nt_instantiate_model(inner.model, instr))
        return;
    for (nt_instr *each = previous ? previous->next : end->block->first, *next; each != end;
         each = next) {
        next = each->next;
        apply(lib, each, &inner);
    }
}

static void apply_all(library *lib, nt_shader *shader) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block)
                apply(lib, instr, NULL);
        }
    }
    nt_model_const_file(shader);
    nt_model_preamble(shader);
}

static void close_library(library *lib) {
    nt_foreach_item(models, &lib->users)
        nt_shader_free(*models);
    for (unsigned i = 0; i < NT_MAX_MODEL_FILES; i++)
        nt_shader_free(lib->built_in[i]);
    nt_arena_free(&lib->arena);
}

nt_shader *nt_apply_models(const nt_shader *shader, const nt_shader *other) {
    library lib = {.extra_ops = shader->pool->extra_ops};
    for (uint32_t i = 0; lib.extra_ops && i < lib.extra_ops->models.count; i++)
        nt_push(&lib.arena, &lib.users,
                parse_again(&lib.extra_ops->models.items[i], lib.extra_ops));
    note_operations(&lib, shader);
    if (other)
        note_operations(&lib, other);
    nt_shader *copy = needs_models(&lib, shader) ? nt_shader_clone(shader) : NULL;
    if (copy)
        apply_all(&lib, copy);
    close_library(&lib);
    return copy;
}

/* ---- A user's models */

static bool is_intrinsic(const nt_extra_ops *ops, const char *name) {
    nt_foreach_item(row, &ops->rows) {
        if (!strcmp(row->name, name))
            return true;
    }
    return nt_lookup(NT_NAMES_intrinsic, nt_span_of(name)) != NULL;
}

static void check_instruction(const nt_instr *instr, nt_diags *diags) {
    if (!nt_is_alu(instr) && !nt_is_const(instr) && !nt_is_undef(instr) &&
        instr->kind != NT_KIND_INTRINSIC)
        nt_error(diags, nt_instr_loc(instr), "model",
                 "a model may hold only ALU instructions, constants and intrinsics");
    else if (instr->num_srcs != nt_info(instr)->num_srcs)
        nt_error(diags, nt_instr_loc(instr), "model", "%s takes %u operands", nt_info(instr)->name,
                 nt_info(instr)->num_srcs);
    nt_foreach_operand(use, instr) {
        if (use->def->offset >= instr->offset)
            nt_error(diags, nt_instr_loc(instr), "model", "%s is used before it is defined",
                     nt_name(use->def).text);
    }
}

static void check_model(const nt_extra_ops *ops, const nt_function *model, nt_diags *diags) {
    nt_loc loc = nt_shader_loc(model->shader, model->offset);
    if (!is_intrinsic(ops, model->name))
        nt_error(diags, loc, "model",
                 "%s is no intrinsic; a new one needs a table, in an -ops flag before this one",
                 model->name);
    if (model->body.first != model->body.last || nt_block_jumps(nt_first_block(&model->body)))
        nt_error(diags, loc, "model", "a model has no control flow; use bcsel");
    nt_foreach_instr(instr, nt_first_block(&model->body))
        check_instruction(instr, diags);
}

nt_status nt_add_models(nt_extra_ops *ops, const nt_source *file, nt_diags *diags) {
    unsigned errors = diags->errors;
    nt_source kept = *file;
    kept.name = nt_arena_text(&ops->arena, nt_span_of(file->name));
    kept.text.text = nt_arena_text(&ops->arena, file->text);
    nt_shader *models = parse_models(&kept, ops, diags);
    if (!models)
        return NT_BAD_INPUT;
    nt_foreach_body(model, models)
        check_model(ops, model, diags);
    nt_shader_free(models);
    if (diags->errors != errors)
        return NT_BAD_INPUT;
    nt_push(&ops->arena, &ops->models, kept);
    return NT_OK;
}
