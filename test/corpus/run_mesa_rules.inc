/* Runs each rule through Mesa's own pass, on shaders that hold its pattern, and compares what Mesa's
 * own evaluator makes of them before and after. It shares no code with nirtext. It follows the output
 * of mesa_rule_tables.py, and prints a word for each rule: refused, idle, same, changed, loops or
 * crashes. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "nir_constant_expressions.h"

enum { TRIALS = 1500, MAX_VARIABLES = NIR_SEARCH_MAX_VARIABLES, MAX_CLASSES = 32 };
enum { IDLE, SAME, CHANGED };

typedef struct node {
    enum { OPERATION, VARIABLE, UINT, FLOAT } kind;
    unsigned size_class;
    nir_op ops[5]; /* by size */
    unsigned srcs[4], excluded, variable;
    int channel;
    bool constant;
    uint64_t bits;
} node;

typedef struct pattern {
    const node *nodes;
    unsigned count, sizes[MAX_CLASSES];
    enum { ANY, AS_FLOAT, AS_FLOAT_NSZ, LOW_8, LOW_16 } user;
    bool inexact;
} pattern;

static const pattern patterns[] = {PATTERNS};

typedef struct trial {
    const pattern *p;
    nir_builder b;
    unsigned sizes[MAX_CLASSES];
    nir_def *variables[MAX_VARIABLES];
    nir_const_value values[MAX_VARIABLES][NIR_MAX_VEC_COMPONENTS];
    /* What evaluating met. */
    bool undefined, misfolds, open_zero, computes_float;
} trial;

static uint64_t any_bits(void) {
    return (uint64_t)random() << 42 ^ (uint64_t)random() << 21 ^ random();
}

static nir_const_value any_value(unsigned size, bool is_float, bool is_plain) {
    static const double edges[] = {0, -0.0, 1, -1, 2, 0.5, -0.5, 0.1, INFINITY, -INFINITY, NAN, 1e30};
    uint64_t bit = UINT64_C(1) << random() % size, sign = UINT64_C(1) << (size - 1);
    if (is_float && size >= 16 && (is_plain || random() % 4))
        return nir_const_value_for_float(
            is_plain || random() % 4 == 0 ? (random() % 17 - 8) / 4.0 : edges[random() % ARRAY_SIZE(edges)], size);
    if (is_plain)
        return nir_const_value_for_raw_uint(random() % 9, size);
    const uint64_t choices[] = {0, 1, -1, bit, -bit, bit - 1, sign, sign | 1, random() % (size + 2), any_bits()};
    return nir_const_value_for_raw_uint(choices[random() % ARRAY_SIZE(choices)], size);
}

static nir_def *build_variable(trial *t, const node *n, unsigned width, bool is_float) {
    unsigned size = t->sizes[n->size_class];
    bool constant = false;
    if (t->variables[n->variable])
        return t->variables[n->variable];
    for (const node *other = t->p->nodes; other != t->p->nodes + t->p->count; other++)
        constant |= other->kind == VARIABLE && other->variable == n->variable && other->constant;
    nir_const_value *values = t->values[n->variable];
    for (unsigned i = 0; i < NIR_MAX_VEC_COMPONENTS; i++)
        values[i] = any_value(size, is_float, t->p->inexact);
    width = MAX2(width, 4);
    return t->variables[n->variable] =
               constant ? nir_build_imm(&t->b, width, size, values)
                        : nir_unit_test_uniform_input(&t->b, width, size, n->variable);
}

/* NULL if the pattern cannot have this width, or these sizes. */
static nir_def *build(trial *t, const node *n, unsigned width, bool is_float) {
    unsigned size = t->sizes[n->size_class];
    if (n->kind == VARIABLE)
        return build_variable(t, n, width, is_float);
    if (n->kind != OPERATION) {
        nir_const_value values[NIR_MAX_VEC_COMPONENTS];
        for (unsigned i = 0; i < width; i++)
            values[i] = n->kind == FLOAT ? nir_const_value_for_float(uid(n->bits), size)
                                         : nir_const_value_for_raw_uint(n->bits, size);
        return nir_build_imm(&t->b, width, size, values);
    }
    nir_op op = n->ops[size == 1 ? 0 : ffs(size) - 3];
    const nir_op_info *info = &nir_op_infos[op];
    width = info->output_size ? info->output_size : width;
    nir_alu_instr *alu = nir_alu_instr_create(t->b.shader, op);
    for (unsigned i = 0; i < info->num_inputs; i++) {
        const node *src = &t->p->nodes[n->srcs[i]];
        unsigned read = info->input_sizes[i] ? info->input_sizes[i] : width;
        nir_alu_type type = nir_alu_type_get_base_type(info->input_types[i]);
        bool passes_on = nir_op_is_vec_or_mov(op) || (op == nir_op_bcsel && i);
        nir_def *def = build(t, src, read, passes_on ? is_float : type == nir_type_float);
        /* The value of a boolean wider than one bit is never anything but 0 or all ones. */
        if (!def || def->num_components < read || (type == nir_type_bool && def->bit_size > 1))
            return NULL;
        alu->src[i].src = nir_src_for_ssa(def);
        if (src->kind == OPERATION && src->channel >= 0)
            memset(alu->src[i].swizzle, src->channel, sizeof alu->src[i].swizzle);
    }
    alu->fp_math_ctrl = nir_op_valid_fp_math_ctrl(op, nir_fp_no_fast_math & ~n->excluded);
    nir_def_init(&alu->instr, &alu->def, width, size);
    nir_builder_instr_insert(&t->b, &alu->instr);
    return &alu->def;
}

static void watch(trial *t, const nir_alu_instr *alu, nir_const_value value, unsigned size) {
    unsigned kept = alu->fp_math_ctrl | ~nir_op_infos[alu->op].valid_fp_math_ctrl;
    double x = nir_const_value_as_float(value, size);
    t->undefined |= isnan(x) && (t->p->inexact || !(kept & nir_fp_preserve_nan));
    t->undefined |= isinf(x) && (t->p->inexact || !(kept & nir_fp_preserve_inf));
    t->open_zero |= x == 0 && !(kept & nir_fp_preserve_signed_zero);
}

static bool is_float_type(nir_alu_type type) {
    return nir_alu_type_get_base_type(type) == nir_type_float;
}

static bool divides(nir_op op) {
    return op == nir_op_udiv || op == nir_op_idiv || op == nir_op_umod || op == nir_op_imod ||
           op == nir_op_irem;
}

/* Toward zero, Mesa's evaluator may give a sum of zero the wrong sign, and it rounds a 32-bit sum to
 * the nearest double first. */
static bool misfolds(const trial *t, const nir_alu_instr *alu, nir_const_value **srcs, const nir_const_value *out) {
    bool adds = alu->op == nir_op_fadd || alu->op == nir_op_fsub;
    unsigned size = alu->def.bit_size;
    if ((!adds && alu->op != nir_op_ffma && alu->op != nir_op_ffmaz) ||
        !nir_is_rounding_mode_rtz(t->b.shader->info.float_controls_execution_mode, size))
        return false;
    for (unsigned c = 0; c < alu->def.num_components; c++) {
        double ratio = adds && size == 32 ? (double)srcs[0][c].f32 / srcs[1][c].f32 : 1;
        if (nir_const_value_as_float(out[c], size) == 0 || (isnormal(ratio) && abs(ilogb(ratio)) > 28))
            return true;
    }
    return false;
}

static void evaluate(trial *t, nir_def *def, nir_const_value *out) {
    if (!nir_def_is_alu(def)) {
        memcpy(out,
               nir_def_is_const(def) ? nir_def_as_load_const(def)->value
                                     : t->values[nir_intrinsic_base(nir_def_as_intrinsic(def))],
               def->num_components * sizeof *out);
        return;
    }
    nir_alu_instr *alu = nir_def_as_alu(def);
    const nir_op_info *info = &nir_op_infos[alu->op];
    nir_const_value operands[NIR_ALU_MAX_INPUTS][NIR_MAX_VEC_COMPONENTS], *srcs[NIR_ALU_MAX_INPUTS];
    unsigned size = nir_alu_type_get_type_size(info->output_type) ? 0 : def->bit_size;
    for (unsigned i = 0; i < info->num_inputs; i++) {
        nir_const_value whole[NIR_MAX_VEC_COMPONENTS];
        nir_def *src = alu->src[i].src.ssa;
        evaluate(t, src, whole);
        size = size || nir_alu_type_get_type_size(info->input_types[i]) ? size : src->bit_size;
        srcs[i] = operands[i];
        for (unsigned c = 0; c < nir_ssa_alu_instr_src_components(alu, i); c++) {
            operands[i][c] = whole[alu->src[i].swizzle[c]];
            int64_t number = nir_const_value_as_int(operands[i][c], src->bit_size);
            /* Mesa folds these divisions, but no hardware promises the result. */
            t->undefined |= i == 1 && divides(alu->op) && (number == 0 || number == -1);
            if (is_float_type(info->input_types[i]))
                watch(t, alu, operands[i][c], src->bit_size);
        }
    }
    /* The folder's own test of these overflows. */
    for (unsigned c = 0; alu->op == nir_op_bitfield_insert && c < def->num_components; c++)
        t->undefined |= operands[2][c].u32 > size || operands[3][c].u32 > size;
    uint16_t poison = 0;
    memset(out, 0, def->num_components * sizeof *out);
    nir_eval_const_opcode(alu->op, out, &poison, def->num_components, size ? size : 32, srcs,
                          t->b.shader->info.float_controls_execution_mode);
    t->undefined |= poison;
    t->misfolds |= misfolds(t, alu, srcs, out);
    t->computes_float |= is_float_type(info->output_type);
    for (unsigned c = 0; is_float_type(info->output_type) && c < def->num_components; c++)
        watch(t, alu, out[c], def->bit_size);
}

static bool agree(const trial *t, nir_const_value before, nir_const_value after, unsigned size) {
    if (nir_const_value_as_uint(before, size) == nir_const_value_as_uint(after, size))
        return true;
    if (size < 16 || !t->computes_float)
        return false;
    double x = nir_const_value_as_float(before, size), y = nir_const_value_as_float(after, size);
    if (t->p->inexact)
        return fabs(x - y) <= (1 + fabs(x)) / 16;
    return (isnan(x) && isnan(y)) || (t->open_zero && (x == y || isinf(x)));
}

static nir_def *add_user(trial *t, nir_def *root) {
    t->b.fp_math_ctrl = nir_fp_no_fast_math;
    switch (t->p->user) {
    case AS_FLOAT_NSZ: t->b.fp_math_ctrl &= ~nir_fp_preserve_signed_zero; FALLTHROUGH;
    case AS_FLOAT: return root->bit_size < 16 ? NULL : nir_fadd_imm(&t->b, root, -0.0);
    case LOW_8: return nir_u2u8(&t->b, root);
    case LOW_16: return nir_u2u16(&t->b, root);
    default: return root;
    }
}

static int compare(trial *t, unsigned which) {
    for (unsigned i = 0; i < MAX_CLASSES && t->p->sizes[i]; i++) {
        while (!(t->sizes[i] & t->p->sizes[i]))
            t->sizes[i] = 1U << random() % 7;
    }
    if (!t->p->inexact && random() % 2)
        t->b.shader->info.float_controls_execution_mode =
            random() & (FLOAT_CONTROLS_DENORM_FLUSH_TO_ZERO_FP16 * 7 | FLOAT_CONTROLS_ROUNDING_MODE_RTZ_FP16 * 7);
    nir_def *root = build(t, t->p->nodes, 1 + random() % 2, t->p->inexact || random() % 2);
    if (!root || !(root = add_user(t, root)))
        return IDLE;
    nir_intrinsic_instr *use = nir_use(&t->b, root);
    unsigned width = root->num_components, size = root->bit_size;
    nir_const_value before[NIR_MAX_VEC_COMPONENTS], after[NIR_MAX_VEC_COMPONENTS];
    evaluate(t, root, before);
    trial met = *t;
    if (met.undefined || !apply_rule(t->b.shader, which))
        return IDLE;
    nir_validate_shader(t->b.shader, "after the rule");
    evaluate(t, use->src[0].ssa, after);
    if (t->misfolds)
        return IDLE;
    for (unsigned c = 0; c < width; c++) {
        if (agree(&met, before[c], after[c], size))
            continue;
        fprintf(stderr, "rule %u, float controls %#x: %#" PRIx64 " became %#" PRIx64 " at %u bits; variables", which,
                t->b.shader->info.float_controls_execution_mode, nir_const_value_as_uint(before[c], size),
                nir_const_value_as_uint(after[c], size), size);
        for (unsigned i = 0; i < MAX_VARIABLES && t->variables[i]; i++)
            fprintf(stderr, " %#" PRIx64, nir_const_value_as_uint(t->values[i][c], t->variables[i]->bit_size));
        fputc('\n', stderr);
        return CHANGED;
    }
    return SAME;
}

static int try_rule(unsigned which) {
    static const nir_shader_compiler_options options;
    int worst = IDLE;
    srandom(which);
    for (unsigned i = 0; i < TRIALS && worst != CHANGED; i++) {
        trial t = {.p = &patterns[which]};
        t.b = nir_builder_init_simple_shader(MESA_SHADER_COMPUTE, &options, "rule");
        t.b.constant_fold_alu = false;
        int found = compare(&t, which);
        worst = MAX2(worst, found);
        ralloc_free(t.b.shader);
    }
    return worst;
}

static bool has_sizes(const pattern *p) {
    for (unsigned i = 0; i < p->count; i++) {
        if (!p->sizes[p->nodes[i].size_class])
            return false;
    }
    return p->count;
}

/* A mutant may match its own result for ever, so each gets a process and a second of CPU time. */
int main(void) {
    static const char *const words[] = {"idle", "same", "changed"};
    glsl_type_singleton_init_or_ref();
    for (unsigned which = 0; which < ARRAY_SIZE(patterns); which++) {
        int status = 0;
        fflush(stdout);
        if (has_sizes(&patterns[which]) && !fork()) {
            setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 1}, NULL);
            _exit(try_rule(which));
        }
        wait(&status);
        puts(!has_sizes(&patterns[which])  ? "refused"
             : WIFEXITED(status)           ? words[WEXITSTATUS(status)]
             : WTERMSIG(status) == SIGPROF ? "loops"
                                           : "crashes");
    }
}
