/* The pass around the rule engine: which rules it runs, and for which target. */
#include "passes/algebraic/engine.h"

/* The flags that the built-in rules ask about. They have the names of Mesa's compiler options. */
#define TARGET_FLAGS(X)                                                                            \
    X(has_fused_ffma, "Fuse a multiply into an add, in the late set")                              \
    X(has_iadd3, "Make iadd3, in the late set")                                                    \
    X(has_imad32, "Make imad, in the late set")                                                    \
    X(has_rotate32, "Make urol and uror")                                                          \
    X(has_bitfield_select, "Make bitfield_select")                                                 \
    X(lower_bitops, "Do not turn arithmetic into shifts and masks")                                \
    X(lower_fsub, "Write fsub as an addition of a negation")                                       \
    X(lower_isub, "Write isub as an addition of a negation")                                       \
    X(lower_fneg, "Write fneg as a product with -1")                                               \
    X(lower_ineg, "Write ineg as a subtraction from 0")                                            \
    X(lower_iabs, "Write iabs with imax")                                                          \
    X(lower_isign, "Write isign with imin and imax")                                               \
    X(lower_fsign, "Write fsign with comparisons")                                                 \
    X(lower_fsat, "Write fsat with fmin and fmax")                                                 \
    X(lower_fdiv, "Write fdiv with frcp")                                                          \
    X(lower_fsqrt, "Write fsqrt with frsq")                                                        \
    X(lower_fpow, "Write fpow with fexp2 and flog2")                                               \
    X(lower_fmod, "Write fmod and frem with a division")                                           \
    X(lower_ffract, "Write ffract with ffloor")                                                    \
    X(lower_ffloor, "Write ffloor with ffract")                                                    \
    X(lower_fceil, "Write fceil with ffloor")                                                      \
    X(lower_ftrunc, "Write ftrunc with ffloor")                                                    \
    X(lower_ffma, "Split ffma_weak, fmad and the ffma of Mesa before 26.2")                        \
    X(lower_flrp, "Write flrp with fmul and fadd")                                                 \
    X(lower_fdot, "Write dot products with fmul and fadd")                                         \
    X(lower_fdph, "Write fdph with fdot3")                                                         \
    X(lower_scmp, "Write slt, sge, seq and sne with b2f")                                          \
    X(lower_hadd, "Write halving additions with shifts")                                           \
    X(lower_uadd_sat, "Write uadd_sat with umin")                                                  \
    X(lower_usub_sat, "Write usub_sat with umax")                                                  \
    X(lower_uadd_carry, "Write uadd_carry with a comparison")                                      \
    X(lower_usub_borrow, "Write usub_borrow with a comparison")                                    \
    X(lower_bitfield_extract, "Write bit field extraction with shifts")                            \
    X(lower_bitfield_insert, "Write bitfield_insert with masks")                                   \
    X(lower_bitfield_reverse, "Do not make bitfield_reverse")                                      \
    X(lower_extract_byte, "Write extract_u8 and extract_i8 with shifts")                           \
    X(lower_extract_word, "Write extract_u16 and extract_i16 with shifts")                         \
    X(lower_insert_byte, "Write insert_u8 with shifts")                                            \
    X(lower_insert_word, "Write insert_u16 with shifts")                                           \
    X(lower_pack_split, "Write the split packs and unpacks with shifts")                           \
    X(lower_vector_cmp, "Write whole-vector comparisons component by component")

typedef struct {
    const char *rules;
    bool late;
    nt_texts other_flags;
#define FIELD(name, help) bool name;
    TARGET_FLAGS(FIELD)
} options;

extern const nt_pass nt_pass_algebraic;

typedef struct target {
    const options *opts;
    const nt_rule_set *set;
    bool *asked; /* by entry of other_flags */
} target;

static bool flag_is_set(const target *t, const char *name) {
    bool negated, set = false;
    for (uint32_t i = 0; i < t->opts->other_flags.count; i++) {
        if (strcmp(t->opts->other_flags.items[i], name) == 0)
            set = t->asked[i] = true;
    }
    const nt_option *row = nt_options_find(&nt_pass_algebraic.options, nt_span_of(name), &negated);
    return set || (row && row->kind == NT_OPTION_FLAG && ((const bool *)t->opts)[row->offset]);
}

static nt_status refuse_flag(const char *name, nt_arena *arena, nt_diags *diags) {
    nt_suggestion close = {nt_span_of(name)};
    nt_options_suggest(&nt_pass_algebraic.options, arena, &close);
    nt_error(diags, NT_NOWHERE, "pipeline", "unknown option '%s': no rule asks for that flag%s%s%s",
             name, close.best ? "; did you mean '" : "", close.best ? close.best : "",
             close.best ? "'?" : "");
    return NT_BAD_INPUT;
}

static nt_status load(const options *opts, nt_arena *arena, nt_diags *diags,
                      nt_compiled_rules *rules) {
    nt_source file;
    if (!opts->rules) {
        *rules = opts->late ? nt_late_rules() : nt_main_rules();
        return NT_OK;
    }
    if (nt_read_rule_file(opts->rules, arena, diags, &file) != NT_OK)
        return NT_BAD_INPUT;
    return nt_compile_rules(&file, 1, arena, diags, rules);
}

static nt_status prepare(const void *given, nt_arena *arena, nt_diags *diags, void **prepared) {
    const options *opts = given;
    nt_rule_engine *engine = *prepared = nt_new(arena, nt_rule_engine);
    if (load(opts, arena, diags, &engine->rules) != NT_OK)
        return NT_BAD_INPUT;
    const nt_rule_set *set = &engine->rules.set;
    target t = {opts, set, nt_new_array(arena, bool, opts->other_flags.count)};
    bool *enabled = nt_raw_array(arena, bool, set->num_rules);
    bool *flags = nt_raw_array(arena, bool, set->num_nodes);
    nt_rule_setting any_mode = {.flags = flags, .open_controls = UINT32_MAX};
    for (uint32_t i = 0; i < set->num_rules; i++) {
        const nt_rule *rule = &set->rules[i];
        for (uint32_t at = rule->condition; at && at < rule->end; at++) {
            if (set->nodes[at].kind == NT_NODE_FLAG)
                flags[at] = flag_is_set(&t, nt_rule_string(set, (uint32_t)set->nodes[at].value));
        }
        enabled[i] = !rule->condition || nt_condition_truth(set, rule, any_mode) != NT_NO;
    }
    engine->flags = flags;
    engine->enabled = enabled;
    for (uint32_t i = 0; i < opts->other_flags.count; i++) {
        if (!t.asked[i])
            return refuse_flag(opts->other_flags.items[i], arena, diags);
    }
    return NT_OK;
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    return nt_apply_rules(ctx, fn, ctx->prepared);
}

#define ROW(name, help) , NT_FLAG(options, name, #name, false, help)

const nt_pass nt_pass_algebraic = {
    .name = "algebraic",
    .summary = "Rewrite ALU instructions by a table of rules",
    .alias = "nir_opt_algebraic",
    .options = NT_OPTIONS(
        options,
        NT_TEXT(options, rules, "rules", "FILE", "Use these rules in place of the built-in ones"),
        NT_FLAG(options, late, "late", false, "Use the built-in late set"),
        NT_LIST(options, other_flags, "flag|*", "NAME",
                "Set a flag that only your own rules ask about; the bare name does too")
            TARGET_FLAGS(ROW)),
    .prepare = prepare,
    .run_function = run,
};

const nt_pass nt_pass_algebraic_late = {
    .name = "algebraic-late",
    .summary = "Rewrite ALU instructions by the late rules",
    .alias = "nir_opt_algebraic_late",
    .pipeline = "algebraic<late>",
};
