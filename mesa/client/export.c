/* A shader as the adapter's request; mesa/adapter/shader.c, header.c and variables.c read it. */
#include "ir/analysis/cfg.h"
#include "mesa/client/wire.h"

/* Mesa gives each element of an initialiser 150 bytes. */
enum { MAX_INITIALISER_SCALARS = 1 << 20 };

void nt_put_number(nt_buf *out, uint64_t number) {
    char digits[24], *first = digits + sizeof digits;
    *--first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    nt_buf_add(out, first, (size_t)(digits + sizeof digits - first));
}

void nt_put_bits(nt_buf *out, nt_names names, uint32_t bits) {
    nt_buf_putc(out, '0');
    for (; bits; bits &= bits - 1) {
        nt_buf_putc(out, '|');
        const char *word = nt_spelling(names, bits & -bits);
        nt_buf_puts(out, word ? word : "?");
    }
    nt_buf_putc(out, '\0');
}

nt_span nt_without_number(const char *name) {
    const char *mark = strrchr(name, '#');
    bool is_numbered = mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")];
    return is_numbered ? nt_span_between(name, mark) : nt_span_of(name);
}

void nt_cannot_import(nt_export *e, uint32_t offset, const char *format, ...) {
    if (e->failed)
        return;
    e->failed = true;
    nt_buf why = {0};
    va_list args;
    va_start(args, format);
    nt_buf_vprintf(&why, format, args);
    va_end(args);
    nt_error(e->diags, nt_shader_loc(e->shader, offset), "mesa-import",
             "cannot import the shader into Mesa: %s", nt_buf_text(&why));
    nt_buf_free(&why);
}

/* ---- The header */

static bool needs_fragment_stage(const nt_instr *instr) {
    static const char words[][16] = {"frag",   "sample", "barycentric", "helper",  "front_face",
                                     "interp", "demote", "terminate",   "_output", "_input"};
    for (size_t i = 0; instr->kind == NT_KIND_INTRINSIC && i < NT_COUNT(words); i++) {
        if (strstr(nt_info(instr)->name, words[i]))
            return true;
    }
    return nt_info(instr)->flags & NT_DERIVATIVE || instr->op == NT_TEX_tex ||
           instr->op == NT_TEX_txb || instr->op == NT_TEX_lod ||
           (nt_is_deref(instr) &&
            nt_as_deref(instr)->modes & (NT_MODE_shader_in | NT_MODE_shader_out));
}

/* Mesa needs a stage, which a short test may leave out. */
static nt_stage stage_of(const nt_shader *shader) {
    if (shader->info.stage != NT_STAGE_UNKNOWN)
        return shader->info.stage;
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (needs_fragment_stage(instr))
                    return NT_STAGE_FRAGMENT;
            }
        }
    }
    return NT_STAGE_COMPUTE;
}

static void put_header(nt_export *e) {
    const nt_shader_info *info = &e->shader->info;
    nt_stage stage = stage_of(e->shader);
    nt_put_text(e->out, nt_spelling(NT_NAMES_stage, stage));
    if (stage == NT_STAGE_COMPUTE || stage == NT_STAGE_KERNEL || stage == NT_STAGE_TASK ||
        stage == NT_STAGE_MESH) {
        /* A size that is not given is any size, and a pass must not count on it. */
        const uint32_t *size = info->workgroup_size;
        nt_put_text(e->out, "workgroup_size");
        if (info->has_workgroup_size)
            nt_buf_printf(e->out, "%u, %u, %u", size[0], size[1], size[2]);
        nt_put_text(e->out, info->has_workgroup_size ? "" : "0, 0, 0 (variable)");
    }
    nt_foreach_item(line, &e->shader->header) {
        if (line->value && *line->key) {
            nt_put_text(e->out, line->key);
            nt_put_text(e->out, line->value);
        }
    }
    nt_put_text(e->out, "");
    nt_put_number(e->out, info->float_controls);
}

/* ---- Variables */

static const nt_var *find_var(const nt_var *first, nt_span name, const nt_var *end) {
    while (first && first != end && !nt_span_is(name, first->name))
        first = first->next;
    return first == end ? NULL : first;
}

static void put_address(nt_export *e, const nt_var *var) {
    nt_span name = nt_span_of(var->init + 1);
    const nt_var *target = var->fn ? find_var(var->fn->vars, name, var) : NULL;
    target = target ? target : find_var(e->shader->vars, name, var);
    if (!target)
        nt_cannot_import(e, var->offset, "'%s' points at a variable below it", var->name);
    nt_put_text(e->out, "address");
    nt_put_number(e->out, target ? e->variables[target->id] : 0);
}

static void put_initialiser(nt_export *e, const nt_var *var) {
    uint64_t count = nt_type_scalars(var->type);
    if (!var->init) {
        nt_put_text(e->out, "none");
    } else if (count > MAX_INITIALISER_SCALARS) {
        nt_cannot_import(e, var->offset, "the initialiser of '%s' is too large", var->name);
    } else if (strcmp(var->init, "null") == 0) {
        nt_put_text(e->out, "null");
    } else if (*var->init == '&') {
        put_address(e, var);
    } else {
        uint64_t *scalars = nt_new_array(&e->arena, uint64_t, count);
        if (nt_var_read_init(var, scalars) != NT_INIT_OK)
            nt_cannot_import(e, var->offset, "the text does not give all of the value of '%s'",
                             var->name);
        nt_put_text(e->out, "values");
        for (uint64_t i = 0; i < count; i++)
            nt_put_number(e->out, scalars[i]);
    }
}

/* A variable's set is not printed, but that of the buffer's uses is. Passes such as nir_opt_access
 * go from a use to its variable by the two. */
static uint32_t descriptor_set_of(const nt_export *e, const nt_var *var) {
    uint32_t sets = 0;
    nt_foreach_body(fn, e->shader) {
        for (nt_block *block = nt_first_block(&fn->body); block; block = nt_block_next(block)) {
            nt_foreach_instr(instr, block) {
                if (instr->op == NT_INTR_vulkan_resource_index &&
                    (uint32_t)nt_index_value(instr, NT_IDX_binding) == var->binding)
                    sets |= 1U << (nt_index_value(instr, NT_IDX_desc_set) & 31);
            }
        }
    }
    return nt_is_pow2(sets) ? (uint32_t)__builtin_ctz(sets) : 0;
}

static void put_variable(nt_export *e, const nt_var *var) {
    nt_buf *out = e->out;
    nt_put_text(out, "variable");
    nt_put_span(out, nt_without_number(var->name));
    nt_put_type(e, var->type);
    nt_put_bits(out, NT_NAMES_mode, var->mode);
    nt_put_bits(out, NT_NAMES_var_qualifier, var->qualifiers);
    nt_put_text(out, nt_spelling(NT_NAMES_interp_mode, var->interp));
    nt_put_bits(out, NT_NAMES_access, var->access);
    nt_put_number(out, var->precision);
    nt_put_text(out, var->format);
    nt_put_span(out,
                var->place ? (nt_span){var->place, strcspn(var->place, ".,")} : nt_span_of(""));
    nt_put_number(out, var->component);
    nt_put_number(out, var->driver_location);
    nt_put_number(out, var->mode & (NT_MODE_ubo | NT_MODE_ssbo) ? descriptor_set_of(e, var) : 0);
    nt_put_number(out, var->binding);
    nt_put_number(out, var->compact);
    nt_put_number(out, e->other_layout && !var->place && var->mode & nt_laid_out_modes(e) &&
                           !(var->mode & (NT_MODE_ubo | NT_MODE_ssbo | NT_MODE_push_const)));
    put_initialiser(e, var);
    e->variables[var->id] = e->num_variables++;
}

/* ---- Functions */

static void put_function(nt_export *e, const nt_function *fn) {
    nt_put_text(e->out, "function");
    nt_put_text(e->out, fn->name);
    nt_put_number(e->out, fn->is_entrypoint ||
                              (nt_is_hand_written(e->shader) && fn == nt_entrypoint(e->shader)));
    nt_put_text(e->out, fn->attributes);
    nt_put_text(e->out, fn->workgroup);
    nt_put_number(e->out, fn->num_params);
    for (uint32_t i = 0; i < fn->num_params; i++) {
        const nt_param *param = &fn->params[i];
        /* One whose size the text does not tell is never loaded. */
        nt_put_number(e->out, param->bit_size ? param->num_components : 1);
        nt_put_number(e->out, param->bit_size ? param->bit_size : 32);
        nt_put_number(e->out, param->is_return);
        nt_put_text(e->out, param->name);
    }
}

/* The ifs and loops alone, or with gotos each block but the first. */
static void put_skeleton(nt_export *e, const nt_cf_list *list) {
    static const char hints[][24] = {
        [NT_HINT_NONE] = "none",
        [NT_HINT_FLATTEN] = "flatten",
        [NT_HINT_DONT_FLATTEN] = "dont_flatten",
        [NT_HINT_DIVERGENT_ALWAYS_TAKEN] = "divergent_always_taken",
        [NT_HINT_UNROLL] = "unroll",
        [NT_HINT_DONT_UNROLL] = "dont_unroll",
    };
    nt_foreach_cf(node, list) {
        if (node->kind == NT_CF_IF) {
            nt_put_text(e->out, "if");
            nt_put_text(e->out, hints[nt_as_if(node)->hint]);
            put_skeleton(e, &nt_as_if(node)->then_list);
            put_skeleton(e, &nt_as_if(node)->else_list);
        } else if (node->kind == NT_CF_LOOP) {
            const nt_loop *loop = nt_as_loop(node);
            nt_put_text(e->out, "loop");
            nt_put_text(e->out, hints[loop->hint]);
            nt_put_number(e->out, loop->divergent);
            nt_put_number(e->out, loop->continue_list.first != NULL);
            put_skeleton(e, &loop->body);
            if (loop->continue_list.first)
                put_skeleton(e, &loop->continue_list);
        } else if (node->prev && node->prev->kind == NT_CF_BLOCK) {
            nt_put_text(e->out, "block");
        }
    }
    nt_put_text(e->out, "");
}

static void put_body(nt_export *e, nt_function *fn) {
    nt_cfg(fn); /* numbers the blocks */
    nt_put_text(e->out, "body");
    nt_put_number(e->out, e->functions[fn->id]);
    if (fn->preamble) {
        nt_put_text(e->out, "preamble");
        nt_put_number(e->out, e->functions[fn->preamble->id]);
    }
    nt_foreach_var(var, fn)
        put_variable(e, var);
    nt_put_number(e->out, fn->num_ids);
    nt_put_number(e->out, !fn->unstructured);
    put_skeleton(e, &fn->body);
    nt_foreach_block(block, fn) {
        nt_put_number(e->out, block->divergent);
        nt_foreach_instr_and_jump(instr, block) {
            if (instr->op != NT_JUMP_fall)
                nt_export_instr(e, instr);
        }
        nt_put_text(e->out, "");
        if (block->cf.next && block->cf.next->kind == NT_CF_IF)
            nt_put_number(e->out, nt_src(block->last, 0)->id);
    }
}

bool nt_export_shader(nt_export *e) {
    e->variables = nt_new_array(&e->arena, uint32_t, e->shader->num_var_ids);
    e->functions = nt_new_array(&e->arena, uint32_t, e->shader->num_function_ids);
    nt_put_number(e->out, e->other_layout);
    put_header(e);
    nt_export_types(e);
    nt_foreach_var(var, e->shader)
        put_variable(e, var);
    uint32_t position = 0;
    nt_foreach_function(fn, e->shader) {
        e->functions[fn->id] = position++;
        put_function(e, fn);
    }
    nt_foreach_body(fn, e->shader)
        put_body(e, fn);
    nt_put_text(e->out, "end");
    nt_arena_free(&e->arena);
    return !e->failed;
}
