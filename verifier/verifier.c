/* Checks each function in four steps, since each step leans on the ones before it:
 *   1. links.c: the lists, the terminators and the use lists are whole;
 *   2. control_flow.c: jumps stand where they may, so the graph has a meaning;
 *   3. each instruction fits its operation, with a file for each kind;
 *   4. ssa.c: phis match their predecessors, and definitions dominate their uses.
 * Rules that Mesa ties to a release apply only to it. docs/verifier.md lists the codes. */
#include "verifier/verifier.h"

#include <stdio.h>
#include <stdlib.h>

#include "verifier/internal.h"

/* ---- Reports */

static void report(nt_verifier *v, nt_severity severity, nt_loc loc, const char *code,
                   const char *format, va_list args) NT_PRINTF(5, 0);

static void report(nt_verifier *v, nt_severity severity, nt_loc loc, const char *code,
                   const char *format, va_list args) {
    v->faults += severity == NT_ERROR;
    if (!v->quiet)
        nt_vreport(v->diags, severity, loc, code, format, args);
}

/* A terminator is wrong in its condition, and then the `if` is to blame; or it is not in the text,
 * and then its block is. */
static uint32_t offset_of(const nt_instr *instr) {
    if (instr->op != NT_JUMP_fall || !instr->block)
        return instr->offset;
    const nt_cf *block = &instr->block->cf;
    return instr->num_srcs && block->next ? block->next->offset : block->offset;
}

bool nt_reject(nt_verifier *v, const nt_instr *instr, const char *code, const char *format, ...) {
    uint32_t offset = offset_of(instr);
    va_list args;
    va_start(args, format);
    report(v, NT_ERROR, nt_shader_loc(v->shader, offset), code, format, args);
    va_end(args);
    if (offset == NT_NO_OFFSET) {
        nt_point_at(v, v->fn->offset, "in %s%s%s, which a pass added to `%s`",
                    nt_has_def(instr) ? nt_name(instr).text : "a ", nt_has_def(instr) ? " = " : "",
                    nt_info(instr)->name, v->fn->name);
    }
    return false;
}

bool nt_reject_at(nt_verifier *v, uint32_t offset, const char *code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report(v, NT_ERROR, nt_shader_loc(v->shader, offset), code, format, args);
    va_end(args);
    return false;
}

bool nt_point_at(nt_verifier *v, uint32_t offset, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report(v, NT_NOTE, nt_shader_loc(v->shader, offset), NULL, format, args);
    va_end(args);
    return false;
}

bool nt_point_at_def(nt_verifier *v, const nt_instr *def) {
    if (def->offset == NT_NO_OFFSET)
        return nt_point_at(v, def->offset, "%s is a new %s", nt_name(def).text, nt_info(def)->name);
    return nt_point_at(v, def->offset, "%s is defined here", nt_name(def).text);
}

nt_name_text nt_sizes(unsigned bit_size, unsigned num_components) {
    nt_name_text shape;
    snprintf(shape.text, sizeof shape.text, "%ux%u", bit_size, num_components);
    return shape;
}

bool nt_check_any_row(nt_verifier *v, const nt_instr *instr, nt_signature_check check) {
    nt_releases set = v->shader->releases;
    if (set & (NT_RELEASES_ASSUMED | NT_RELEASES_UNLISTED) || !(set & nt_op_releases(instr->op)))
        set = NT_ALL_RELEASES;
    bool fits = false;
    unsigned faults = v->faults;
    v->quiet = true;
    nt_foreach_op_row(row, instr->op)
        fits = fits || (row->releases & set && check(v, instr, row));
    v->quiet = false;
    v->faults = faults;
    return fits || check(v, instr, nt_op_row(instr->op, v->shader->releases));
}

/* ---- Instructions */

static bool check_result(nt_verifier *v, const nt_instr *instr) {
    if (!nt_is_legal_width(instr->num_components))
        return nt_reject(v, instr, "value-width",
                         "a value has 1, 2, 3, 4, 5, 8 or 16 components, not %u",
                         instr->num_components);
    if (!nt_is_legal_bit_size(instr->bit_size))
        return nt_reject(v, instr, "value-size", "a value has 1, 8, 16, 32 or 64 bits, not %u",
                         instr->bit_size);
    return true;
}

static void check_constant(nt_verifier *v, const nt_instr *constant) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < constant->num_components; i++)
        bits |= nt_const_values(constant)[i];
    if (bits > nt_bit_mask(constant->bit_size))
        nt_reject(v, constant, "const-range", "the constant does not fit in %u bits",
                  constant->bit_size);
}

static bool is_in_shader(const nt_verifier *v, const nt_function *fn) {
    return fn && fn->id < v->shader->num_function_ids && v->functions[fn->id] == fn;
}

static bool check_arguments(nt_verifier *v, const nt_instr *instr, const nt_call *call) {
    const nt_function *callee = call->callee;
    if (call->indirect && callee->body.first && nt_enforces(v, NT_FEATURE_indirect_calls))
        return nt_reject(v, instr, "call-indirect",
                         "`%s` gives the signature of an indirect call, so it cannot have a body",
                         callee->name);
    if (instr->num_srcs != callee->num_params + call->indirect)
        return nt_reject(v, instr, "call-arguments", "`%s` takes %u argument%s, but is given %u",
                         callee->name, callee->num_params, nt_plural(callee->num_params),
                         instr->num_srcs - call->indirect);
    for (uint32_t i = 0; i < callee->num_params; i++) {
        const nt_param *param = &callee->params[i];
        const nt_instr *value = nt_src(instr, i);
        if (param->bit_size && !nt_has_sizes(value, param->bit_size, param->num_components))
            return nt_reject(v, instr, "call-argument-size",
                             "parameter %u of `%s` is %s, but %s is %s", i, callee->name,
                             nt_sizes(param->bit_size, param->num_components).text,
                             nt_name(value).text, nt_sizes_of(value).text);
    }
    return true;
}

static void check_call(nt_verifier *v, const nt_instr *instr) {
    const nt_call *call = nt_as_call(instr);
    /* The operands of a cooperative-matrix call are not its callee's arguments. */
    if (!is_in_shader(v, call->callee))
        nt_reject(v, instr, "ir-function", "the callee is not a function of this shader");
    else if (instr->op == NT_OP_call && !check_arguments(v, instr, call))
        nt_point_at(v, call->callee->offset, "`%s` is declared here", call->callee->name);
}

static void check_instr(nt_verifier *v, const nt_instr *instr) {
    const nt_op_info *info = nt_info(instr);
    if (info->has_dest != nt_has_def(instr) && !(info->flags & NT_OPAQUE)) {
        nt_reject(v, instr, "result-presence", "`%s` %s", info->name,
                  info->has_dest ? "has a result, which needs a name" : "has no result");
        return;
    }
    if (nt_has_def(instr) && !check_result(v, instr))
        return;
    switch (instr->kind) {
    case NT_KIND_ALU: nt_check_alu(v, instr, info); break;
    case NT_KIND_INTRINSIC:
        if (info->kind == NT_KIND_ALU)
            nt_check_taught_alu(v, instr, info);
        else
            nt_check_intrinsic(v, instr);
        break;
    case NT_KIND_CONST: check_constant(v, instr); break;
    case NT_KIND_DEREF: nt_check_deref(v, instr); break;
    case NT_KIND_TEX: nt_check_tex(v, instr); break;
    case NT_KIND_CALL: check_call(v, instr); break;
    default: break;
    }
}

/* ---- Functions and the header */

static void check_body(nt_verifier *v) {
    if (!nt_check_links(v))
        return;
    bool has_graph = nt_check_control_flow(v);
    nt_foreach_block(block, v->fn) {
        nt_foreach_instr(instr, block)
            check_instr(v, instr);
    }
    if (has_graph)
        nt_check_ssa(v);
}

static void check_function(nt_verifier *v, nt_function *fn) {
    v->fn = fn;
    if (fn->preamble && !is_in_shader(v, fn->preamble))
        nt_reject_at(v, fn->offset, "ir-function", "the preamble of `%s` is not in this shader",
                     fn->name);
    else if (fn->preamble && !fn->is_entrypoint && nt_enforces(v, NT_FEATURE_preamble_validation))
        nt_reject_at(v, fn->offset, "preamble-owner", "`%s` has a preamble but is no entry point",
                     fn->name);
    if (fn->body.first) {
        nt_arena_reset(&v->scratch);
        check_body(v);
    }
}

/* Checks that the size is a power of two within the bounds, and returns it; `least` otherwise. */
static unsigned long check_subgroup_size(nt_verifier *v, const char *key, unsigned long least,
                                         unsigned long most) {
    nt_foreach_item(line, &v->shader->header) {
        if (!line->value || strcmp(line->key, key) != 0)
            continue;
        unsigned long size = strtoul(line->value, NULL, 10);
        if (nt_is_pow2(size) && size >= least && size <= most)
            return size;
        nt_reject_at(v, line->offset, "subgroup-size",
                     "%s must be a power of two from %lu to %lu, not %s", key, least, most,
                     line->value);
    }
    return least;
}

static void check_header(nt_verifier *v) {
    if (!nt_enforces(v, NT_FEATURE_subgroup_size_range))
        return;
    unsigned long size = check_subgroup_size(v, "min_subgroup_size", 1, 128);
    size = check_subgroup_size(v, "max_subgroup_size", size, 128);
    check_subgroup_size(v, "api_subgroup_size", size, 1UL << 31);
}

bool nt_verify(nt_shader *shader, nt_diags *diags) {
    nt_verifier v = {.shader = shader, .diags = diags};
    v.functions = nt_new_array(&v.arena, const nt_function *, shader->num_function_ids);
    nt_foreach_function(fn, shader)
        v.functions[fn->id] = fn;
    check_header(&v);
    nt_check_variables(&v);
    nt_foreach_function(fn, shader)
        check_function(&v, fn);
    nt_arena_free(&v.arena);
    nt_arena_free(&v.scratch);
    return !v.faults;
}
