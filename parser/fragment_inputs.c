/* The inputs of a fragment (fragment.h). Each value that it does not define becomes a constant, a
 * register, a variable's address or a load of an input, whichever its users need. */
#include <stdlib.h>

#include "parser/fragment.h"
#include "parser/framing.h"
#include "parser/hand_written.h"

bool nt_parse_begin_fragment(nt_parser *p, nt_span line) {
    if (p->chunk->has_function || p->is_fragment || !nt_looks_like_statement(line))
        return false;
    nt_parse_impl_named(p, nt_span_of(NT_FRAGMENT_NAME));
    return p->is_fragment = true;
}

/* ---- Constants, whose values Mesa repeats at each use: `%40 (2.000000)` */

static nt_instr *read_constant(nt_parser *p, const value_name *name, const nt_instr *input) {
    nt_span values = nt_parse_repeated_constant(nt_span_end(name->text));
    if (!values.length)
        return NULL;
    uint64_t bits[NT_MAX_COMPONENTS] = {0};
    unsigned count = 0;
    for (; values.length && count < NT_MAX_COMPONENTS; count++) {
        nt_span views = nt_span_cut(&values, ','), text = nt_span_word(&views);
        bits[count] = nt_parse_scalar(p, text, input->bit_size);
        /* Six decimals are printed. A number that they give exactly is most likely the real one. */
        if (memchr(text.text, '.', text.length) &&
            strtof(text.text, NULL) != strtod(text.text, NULL)) {
            nt_warning(
                p->diags, nt_shader_loc(p->shader, offset_of(p, text.text)), "rounded-constant",
                "Mesa rounds a constant here; paste the load_const of %.*s to have its exact value",
                NT_SPAN_ARGS(name->text));
        }
    }
    nt_instr *constant = nt_instr_new(p->fn, NT_OP_load_const, 0, input->bit_size, count);
    memcpy(nt_const_values(constant), bits, count * sizeof *bits);
    return constant;
}

/* ---- Variables */

static bool is_read_as_float(const nt_instr *input) {
    nt_foreach_use(use, input) {
        const nt_instr *user = use->user;
        unsigned type = nt_is_alu(user) ? nt_info(user)->src_types[use - user->srcs]
                        : user->kind == NT_KIND_TEX && use->tex_src == NT_TEX_SRC_coord
                            ? nt_info(user)->src_types[0]
                            : 0;
        if (nt_type_base(type) == NT_TYPE_float)
            return true;
    }
    return false;
}

static const nt_type *type_like(nt_shader *shader, const nt_instr *value, bool is_float) {
    unsigned bit_size = value->bit_size ? value->bit_size : 32;
    unsigned base = bit_size == 1                ? NT_TYPE_bool
                    : is_float && bit_size >= 16 ? NT_TYPE_float
                                                 : NT_TYPE_uint;
    return nt_vector_type(shader, base | bit_size, value->num_components);
}

/* What the input must point to, if it is used as a deref; else NULL. */
static const nt_type *pointed_type(nt_shader *shader, const nt_instr *input, uint32_t *mode) {
    enum { GUESSED_LENGTH = 64 };
    nt_foreach_use(use, input) {
        const nt_instr *user = use->user;
        if (user->kind == NT_KIND_TEX && (use->tex_src == NT_TEX_SRC_texture_deref ||
                                          use->tex_src == NT_TEX_SRC_sampler_deref)) {
            static const char samplers[][12] = {"sampler1D", "sampler2D", "sampler3D"};
            *mode = NT_MODE_uniform;
            return nt_type_named(shader, nt_span_of(nt_as_tex(user)->dim == NT_DIM_Cube
                                                        ? "samplerCube"
                                                        : samplers[nt_coordinate_count(user) - 1]));
        }
        const nt_instr *other =
            user->op == NT_INTR_copy_deref ? nt_src(user, use == user->srcs) : NULL;
        if (other) {
            *mode = NT_MODE_ssbo;
            return nt_is_deref(other) ? nt_as_deref(other)->type : type_like(shader, input, false);
        }
        if (use != user->srcs)
            continue;
        *mode = nt_is_deref(user) ? nt_as_deref(user)->modes : NT_MODE_ssbo;
        switch (user->op) {
        case NT_INTR_load_deref: return type_like(shader, user, is_read_as_float(user));
        case NT_INTR_store_deref: return type_like(shader, nt_src(user, 1), false);
        case NT_OP_deref_struct: return nt_type_named(shader, nt_span_of("Struct"));
        case NT_OP_deref_array:
            return nt_array_type(shader, nt_as_deref(user)->type, GUESSED_LENGTH);
        default: break;
        }
    }
    return NULL;
}

static nt_var *add_variable(nt_parser *p, const value_name *name, const nt_type *type,
                            nt_mode mode) {
    nt_buf text = {0};
    if (name->is_symbol)
        nt_buf_printf(&text, NT_FRAGMENT_INPUT "%.*s", NT_SPAN_ARGS(nt_span_after(name->text, 1)));
    else
        nt_buf_printf(&text, NT_FRAGMENT_INPUT "%u", name->number);
    nt_var *var = nt_var_new(p->shader, NULL, nt_buf_text(&text), type, mode);
    nt_buf_free(&text);
    return var;
}

static nt_instr *read_variable(nt_parser *p, const value_name *name, const nt_instr *input) {
    uint32_t mode;
    const nt_type *pointed = pointed_type(p->shader, input, &mode);
    nt_var *var = pointed
                      ? add_variable(p, name, pointed, mode & -mode)
                      : add_variable(p, name, type_like(p->shader, input, is_read_as_float(input)),
                                     NT_MODE_shader_in);
    nt_builder b = nt_builder_before(nt_first_block(&p->fn->body)->last);
    nt_instr *deref = nt_build_deref_var(&b, var), *value = deref;
    if (pointed) {
        deref->bit_size = input->bit_size;
        deref->num_components = input->num_components;
    } else {
        value = nt_build_load_deref(&b, deref);
        nt_unlink(deref);
        nt_parse_put_first(p, nt_parse_extra(p, deref, false));
    }
    nt_unlink(value);
    return value;
}

/* A value that is loaded from the input, or stored to it, if that is a register; else NULL. */
static const nt_instr *register_value(const nt_instr *input) {
    const nt_instr *value = NULL;
    nt_foreach_use(use, input) {
        if (use->user->op == NT_INTR_load_reg)
            return use->user;
        if (use->user->op == NT_INTR_store_reg && use != use->user->srcs)
            value = nt_src(use->user, 0);
    }
    return value;
}

/* A register is filled from a temporary at the top, and written back to it at the end. */
static void declare_register(nt_parser *p, const value_name *name, const nt_instr *like) {
    const nt_type *type = type_like(p->shader, like, is_read_as_float(like));
    nt_builder b = nt_builder_at_end(nt_last_block(&p->fn->body));
    b.offset = offset_of(p, name->text.text);
    nt_instr *reg = nt_build_decl_reg(&b, nt_type_size(type->scalar), type->components, 0, true);
    nt_instr *deref = nt_build_deref_var(&b, add_variable(p, name, type, NT_MODE_shader_temp));
    nt_instr *initial = nt_build_load_deref(&b, nt_parse_extra(p, deref, false));
    nt_instr *start[] = {reg, deref, nt_parse_extra(p, initial, true),
                         nt_build_store_reg(&b, initial, reg)};
    for (size_t i = 0; i < NT_COUNT(start); i++) {
        nt_unlink(start[i]);
        nt_parse_put_first(p, start[i]);
    }
    nt_build_store_deref(&b, deref, nt_parse_extra(p, nt_build_load_reg(&b, reg), true));
    nt_parse_define(p, reg);
}

/* The rest of the shader wrote its temporaries, and will read them. As buffers, they have contents
 * at the start and are compared at the end. A buffer goes by its binding, which follows from its
 * name so that two fragments agree. */
static void expose_temporaries(nt_parser *p) {
    const uint32_t temporary = NT_MODE_function_temp | NT_MODE_shader_temp;
    nt_foreach_var(var, p->shader) {
        var->undeclared = false;
        var->mode = var->mode & temporary ? NT_MODE_ssbo : var->mode;
        if (var->place ||
            !(var->mode & (NT_MODE_ssbo | NT_MODE_ubo | NT_MODE_uniform | NT_MODE_image)))
            continue;
        nt_buf place = {0};
        nt_buf_printf(&place, "~0, 0, %u",
                      (unsigned)(nt_hash_bytes(var->name, strlen(var->name)) >> 44));
        var->place = nt_intern(p->shader, nt_buf_span(&place));
        nt_read_var_place(nt_buf_span(&place), var);
        nt_buf_free(&place);
    }
    nt_foreach_block(block, p->fn) {
        nt_foreach_instr(instr, block) {
            if (!nt_is_deref(instr))
                continue;
            const nt_instr *parent = instr->num_srcs ? nt_src(instr, 0) : NULL;
            uint32_t *modes = &nt_as_deref(instr)->modes;
            if (!parent)
                *modes = nt_as_deref(instr)->var->mode;
            else if (nt_is_deref(parent) && (*modes & temporary))
                *modes = nt_as_deref(parent)->modes;
        }
    }
}

void nt_parse_define_inputs(nt_parser *p) {
    nt_parse_size_inputs(p);
    nt_foreach_item(name, &p->forward) {
        nt_instr *input = nt_parse_use(p, name);
        if (!is_stand_in(input))
            continue;
        input->bit_size = input->bit_size ? input->bit_size : 32;
        p->line = (line_state){.result = *name};
        if (register_value(input)) {
            declare_register(p, name, register_value(input));
            continue;
        }
        nt_instr *value = read_constant(p, name, input);
        value = value ? value : read_variable(p, name, input);
        value->offset = offset_of(p, name->text.text);
        nt_parse_put_first(p, value);
        nt_parse_define(p, value);
    }
    expose_temporaries(p);
    /* The marks of the values outside are not known, so those inside cannot be checked. */
    p->fn->divergence_info = NT_DIVERGENCE_NONE;
}
