/* The internal builder trusts its callers. These test first, so that a mistake in a user's pass is
 * a NULL or a verifier's error, and not a crash somewhere later. */
#include "api/api.h"

static bool is_live(const nt_instr *instr) {
    return instr && instr->block;
}

static bool is_place(const nt_instr *before) {
    return is_live(before) && !nt_is_phi(before);
}

static bool is_movable(const nt_instr *instr, const nt_instr *before) {
    return is_place(instr) && instr->kind != NT_KIND_JUMP && is_place(before) &&
           instr->block->fn == before->block->fn;
}

static bool may_read(const nt_instr *user, const nt_instr *value) {
    return is_live(user) && is_live(value) && nt_has_def(value) &&
           value->block->fn == user->block->fn;
}

static bool may_read_all(const nt_instr *user, nt_instr *const *values, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        if (!may_read(user, values[i]))
            return false;
    }
    return true;
}

static bool is_size(unsigned bit_size, unsigned num_components) {
    return nt_is_pow2(bit_size) && nt_type_size(bit_size) &&
           ((num_components >= 1 && num_components <= 5) || num_components == 8 ||
            num_components == 16);
}

/* A builder for one call. */
#define AT(before) ((nt_builder[]){nt_builder_before(before)})

/* The operation's row, if these operands suit it. */
static const nt_op_info *find_op(nt_instr *before, nt_names names, const char *op,
                                 nt_instr *const *operands, unsigned count) {
    const nt_word *word = nt_lookup(names, nt_span_of(op));
    if (!word || !is_place(before))
        return NULL;
    const nt_op_info *info = nt_op_row((nt_op)word->value, before->block->fn->shader->releases);
    return info->num_srcs == count && may_read_all(before, operands, count) ? info : NULL;
}

nt_instr *nt_emit_constant(nt_instr *before, const uint64_t *bits, unsigned bit_size,
                           unsigned num_components) {
    if (!is_place(before) || !is_size(bit_size, num_components))
        return NULL;
    return nt_build_const(AT(before), bits, bit_size, num_components);
}

nt_instr *nt_emit_int(nt_instr *before, int64_t value, unsigned bit_size) {
    return nt_emit_constant(before, &(uint64_t){(uint64_t)value}, bit_size, 1);
}

nt_instr *nt_emit_float(nt_instr *before, double value, unsigned bit_size) {
    if (!is_place(before) || !is_size(bit_size, 1) || bit_size < 16)
        return NULL;
    return nt_build_float(AT(before), value, bit_size);
}

nt_instr *nt_emit_undef(nt_instr *before, unsigned bit_size, unsigned num_components) {
    if (!is_place(before) || !is_size(bit_size, num_components))
        return NULL;
    return nt_build_undef(AT(before), bit_size, num_components);
}

nt_instr *nt_emit_alu(nt_instr *before, const char *op, nt_instr *const *operands,
                      unsigned num_operands) {
    const nt_op_info *info = find_op(before, NT_NAMES_alu, op, operands, num_operands);
    if (!info)
        return NULL;
    nt_alu_src srcs[NT_MAX_SRCS];
    unsigned width = 1;
    for (unsigned i = 0; i < num_operands; i++) {
        unsigned components = operands[i]->num_components;
        srcs[i] = (nt_alu_src){operands[i], components == 1 ? nt_splat(0) : NT_IDENTITY};
        width = info->src_components[i] ? width : NT_MAX(width, components);
    }
    return nt_build_alu(AT(before), (nt_op)info->op, srcs, width);
}

nt_instr *nt_emit_swizzle(nt_instr *before, nt_instr *value, const unsigned *channels,
                          unsigned num_components) {
    if (!is_place(before) || !may_read(before, value) || !is_size(value->bit_size, num_components))
        return NULL;
    nt_alu_src src = {value};
    for (unsigned i = 0; i < num_components; i++) {
        if (channels[i] >= value->num_components)
            return NULL;
        src.swizzle = nt_swizzle_with(src.swizzle, i, channels[i]);
    }
    return nt_build_alu(AT(before), NT_ALU_mov, &src, num_components);
}

nt_instr *nt_emit_intrinsic(nt_instr *before, const char *op, nt_instr *const *operands,
                            unsigned num_operands, unsigned bit_size, unsigned num_components) {
    const nt_op_info *info = find_op(before, NT_NAMES_intrinsic, op, operands, num_operands);
    if (!info || (info->has_dest ? !is_size(bit_size, num_components) : bit_size || num_components))
        return NULL;
    return nt_build_intrinsic(AT(before), (nt_op)info->op, operands, bit_size, num_components);
}

nt_instr *nt_emit_copy(nt_instr *before, const nt_instr *model) {
    if (!is_movable(model, before))
        return NULL;
    nt_instr *copy = nt_instr_copy(before->block->fn, model);
    for (unsigned i = 0; i < model->num_srcs; i++)
        nt_set_src(copy, i, nt_src(model, i));
    return nt_build(AT(before), copy);
}

nt_var *nt_function_add_var(nt_function *fn, const char *name, const char *type, const char *mode) {
    const nt_word *word = nt_lookup(NT_NAMES_mode, nt_span_of(mode));
    if (!word || !nt_is_pow2(word->value) || !*type || strlen(type) > NT_MAX_NAME)
        return NULL;
    return nt_var_new(fn->shader, word->value == NT_MODE_function_temp ? fn : NULL, name,
                      nt_type_named(fn->shader, nt_span_of(type)), (nt_mode)word->value);
}

nt_instr *nt_emit_deref_var(nt_instr *before, nt_var *var) {
    if (!is_place(before) || !var || (var->fn && var->fn != before->block->fn))
        return NULL;
    return nt_build_deref_var(AT(before), var);
}

nt_instr *nt_emit_deref_array(nt_instr *before, nt_instr *parent, nt_instr *index) {
    if (!is_place(before) || !may_read(before, parent) || !may_read(before, index) ||
        !nt_is_deref(parent) || !nt_as_deref(parent)->type->element)
        return NULL;
    return nt_build_deref_array(AT(before), parent, index);
}

static bool may_nest(const nt_instr *before) {
    if (!is_place(before) || before->block->fn->unstructured)
        return false;
    unsigned depth = 0;
    for (const nt_cf *cf = nt_parent(&before->block->cf); cf; cf = nt_parent(cf))
        depth++;
    return depth < NT_MAX_NESTING;
}

nt_if *nt_emit_if(nt_instr *before, nt_instr *condition) {
    return may_nest(before) && may_read(before, condition) ? nt_insert_if(before, condition) : NULL;
}

nt_loop *nt_emit_loop(nt_instr *before) {
    return may_nest(before) ? nt_insert_loop(before) : NULL;
}

bool nt_block_set_jump(nt_block *block, const char *jump) {
    static const nt_op anywhere[] = {NT_JUMP_fall, NT_JUMP_return, NT_JUMP_halt};
    static const nt_op in_loops[] = {NT_JUMP_break, NT_JUMP_continue};
    size_t count = NT_COUNT(anywhere) + (nt_enclosing_loop(&block->cf) ? NT_COUNT(in_loops) : 0);
    for (size_t i = 0; i < count && !block->fn->unstructured; i++) {
        nt_op op = i < NT_COUNT(anywhere) ? anywhere[i] : in_loops[i - NT_COUNT(anywhere)];
        if (strcmp(nt_op_infos[op].name, jump) == 0) {
            nt_set_jump(block, op);
            return true;
        }
    }
    return false;
}

nt_instr *nt_block_add_phi(nt_block *block, unsigned bit_size, unsigned num_components) {
    enum { USUAL_OPERANDS = 2 };
    if (!is_size(bit_size, num_components))
        return NULL;
    return nt_build_phi(block, USUAL_OPERANDS, bit_size, num_components);
}

bool nt_instr_set_phi_operand(nt_instr *phi, nt_block *source, nt_instr *value) {
    if (!may_read(phi, value) || !nt_is_phi(phi) || source->fn != phi->block->fn)
        return false;
    nt_use *use = nt_phi_operand(phi, source->last);
    if (use)
        nt_set_use(use, value);
    else
        nt_phi_add(source->fn, phi, source->last, value);
    return true;
}

bool nt_instr_set_operand(nt_instr *instr, unsigned operand, nt_instr *value) {
    if (!may_read(instr, value) || operand >= instr->num_srcs)
        return false;
    nt_set_src(instr, operand, value);
    return true;
}

bool nt_instr_set_swizzle(nt_instr *alu, unsigned operand, unsigned channel, unsigned component) {
    if (!is_live(alu) || !nt_is_alu(alu) || operand >= alu->num_srcs ||
        channel >= nt_alu_channels(alu, operand) || component >= NT_MAX_COMPONENTS)
        return false;
    alu->srcs[operand].swizzle = nt_swizzle_with(alu->srcs[operand].swizzle, channel, component);
    nt_touch(alu->block->fn);
    return true;
}

bool nt_instr_set_index(nt_instr *intrinsic, const char *name, int32_t value) {
    const nt_index *index = is_live(intrinsic) ? nt_plain_index(intrinsic, name) : NULL;
    if (index)
        nt_set_index(intrinsic, (nt_index_key)index->key, value);
    return index;
}

bool nt_instr_set_exact(nt_instr *alu, bool exact) {
    if (!is_live(alu) || !nt_is_alu(alu) || (exact && !(nt_info(alu)->fp_flags & NT_EXACT)))
        return false;
    alu->flags = exact ? alu->flags | NT_EXACT : alu->flags & ~NT_EXACT;
    nt_touch(alu->block->fn);
    return true;
}

bool nt_instr_move(nt_instr *instr, nt_instr *before) {
    if (!is_movable(instr, before))
        return false;
    if (instr != before)
        nt_move_before(before, instr);
    return true;
}

bool nt_instr_replace_uses(nt_instr *value, nt_instr *with) {
    if (!may_read(value, with))
        return false;
    nt_foreach_use(use, value) {
        if (use->user != with && value != with)
            nt_set_use(use, with);
    }
    return true;
}

bool nt_instr_remove(nt_instr *instr) {
    if (!is_live(instr) || instr->kind == NT_KIND_JUMP)
        return false;
    nt_foreach_use(use, instr) {
        if (use->user != instr)
            return false;
    }
    nt_remove(instr);
    return true;
}
