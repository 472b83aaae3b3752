/* Two aims: floats whose sign or class an analysis knows, under every flag and mode; and single
 * opcodes at every size, for the lowerings and the constant folder. */
#include <stdio.h>

#include "triage/generate/aims/aims.h"
#include "triage/generate/choices.h"

static void test_class(nt_generator *g) {
    static const char *const users[] = {
        "{flt|fge|feq|fneu}({x,y|y,x})",
        "{fmin|fmax}(x,y)",
        "{fabs|fsat|fsign|ffloor|fceil|ftrunc|fround_even|ffract}(x)",
        "{feq|fneu}(x,x)",
        ("{inot({flt|fge}(x,y))|{fmul|fmulz|fadd}(x,y)|bcsel({flt|fge}(x,y),{x,y|y,x})|fmin(fmax(x,"
         "0),1)}"),
    };
    nt_gen_shape shape = nt_gen_sometimes_wide(g, true);
    nt_gen_bind(&shape, 'x', nt_gen_write_typed(g, &shape, "r"));
    for (unsigned n = 1 + nt_gen_below(g, 3); n; n--) {
        shape.depth = 1;
        nt_gen_bind(&shape, 'y', nt_gen_write_typed(g, &shape, "{0|0|0|1|1|-1|K|s|a}"));
        nt_gen_observe_shape(g, &shape, nt_gen_pick(g, users));
    }
}

/* Sums and products that share terms, for reassociation, fusing and flrp. */
static void chains(nt_generator *g) {
    static const char *const patterns[] = {
        "{fadd|fmul|fmin|fmax|fmulz}($(a,u),$(b,v))",
        "{fadd|fmul}($($(a,K),b),L)",
        "{fadd(fmul(a,b),{c|fneg(c)})|ffma(a,{b|u},fmul(c,K))|fmul(fadd(a,b),u)}",
        "flrp({a|K|1|-1},{b|L|u},{c|c|d})",
        "{fdiv(a,{b|K})|fneg(fabs(fmul(a,b)))|fsat(fadd(a,b))}",
    };
    nt_gen_shape shape = nt_gen_sometimes_wide(g, true);
    const char *text = nt_gen_pick(g, patterns);
    for (unsigned n = 1 + nt_gen_below(g, 3); n; n--)
        nt_gen_observe_shape(g, &shape, nt_gen_one_in(g, 3) ? nt_gen_pick(g, patterns) : text);
}

/* A comparison whose operands are subtracted in the code that it guards. */
static void compare_then_subtract(nt_generator *g) {
    nt_gen_shape shape = nt_gen_any_shape(g, true);
    nt_gen_bind(&shape, 'x', nt_gen_write_typed(g, &shape, "{b|b|K}"));
    nt_gen_branch arms =
        nt_gen_begin_if(g, nt_gen_write(g, &shape, "{flt|fge|feq|fneu}({a,x|x,a})").def);
    nt_gen_observe_shape(g, &shape, "fadd({a,fneg(x)|fneg(a),x|fneg(x),a})");
    nt_gen_begin_else(g, &arms);
    nt_gen_end_if(g, &arms, false);
}

void nt_gen_choose_float_mode(nt_generator *g) {
    static const unsigned modes[] = {NT_FLOAT_CONTROLS_denorm_flush16,
                                     NT_FLOAT_CONTROLS_denorm_preserve16,
                                     NT_FLOAT_CONTROLS_round_zero16};
    if (!nt_gen_one_in(g, 4) || nt_gen_avoids(g, NT_TRAIT_FLOAT_FLAGS))
        return;
    char text[16];
    unsigned mode = nt_gen_pick(g, modes);
    snprintf(text, sizeof text, "0x%08x",
             mode << __builtin_ctz(nt_gen_any_shape(g, true).type.bits / 16));
    nt_header_set(g->shader, "float_controls_execution_mode", text);
}

const nt_gen_aim nt_aim_floats = {
    .statements =
        (const nt_gen_statement[]){{test_class, 16}, {chains, 8}, {compare_then_subtract, 3}, {0}},
    .begin = nt_gen_choose_float_mode,
    .nesting = 24,
    .lanes = 16,
    .size = 50,
    .stage = NT_STAGE_COMPUTE,
};

/* Those that a front end or a common pass makes. The rest belong to one back end, or to booleans
 * that have been lowered. */
static const char opcode_names[] =
    "{{iadd|isub|imul|ineg|iabs|isign|imin|imax|umin|umax|iand|ior|ixor|inot|ishl|ishr|ushr|urol|"
    "uror}|"
    "{idiv|udiv|imod|irem|umod|imul_high|umul_high|imul_2x32_64|umul_2x32_64|ieq|ine|ilt|ige|ult|"
    "uge|bcsel}|"
    "{uadd_sat|usub_sat|iadd_sat|isub_sat|uadd_carry|usub_borrow|ihadd|uhadd|irhadd|urhadd|uabs_"
    "isub|uabs_usub|imul24|umul24|imul_32x16|umul_32x16|iadd3}|"
    "{bit_count|bitfield_reverse|find_lsb|ufind_msb|ifind_msb|uclz|ubfe|ibfe|bfm|bfi|bitfield_"
    "select|bitfield_insert|ubitfield_extract|ibitfield_extract|shfr}|"
    "{i2i8|i2i16|i2i32|i2i64|u2u8|u2u16|u2u32|u2u64|i2f16|i2f32|i2f64|u2f16|u2f32|u2f64|b2i64|"
    "b2f64}|"
    "{f2i8|f2i16|f2i32|f2i64|f2u8|f2u16|f2u32|f2u64|f2f16|f2f16_rtz|f2f16_rtne|f2f32|f2f64|"
    "fquantize2f16}|"
    "{fadd|fsub|fmul|ffma|fdiv|frcp|fsqrt|frsq|fmod|frem|flrp|fmin|fmax|fsat|fsign|ffloor|fceil|"
    "ftrunc|ffract|fround_even|ldexp|frexp_exp|frexp_sig|fisnormal|fisfinite|fpow}|"
    "{pack_64_2x32|pack_64_4x16|pack_32_2x16|pack_32_4x8|unpack_64_2x32|unpack_64_4x16|unpack_32_"
    "2x16|unpack_32_4x8|pack_half_2x16|unpack_half_2x16|"
    "pack_unorm_4x8|pack_snorm_4x8|pack_unorm_2x16|pack_snorm_2x16|unpack_unorm_4x8|unpack_snorm_"
    "4x8|unpack_unorm_2x16|unpack_snorm_2x16}|"
    "{sdot_4x8_iadd|udot_4x8_uadd|sudot_4x8_iadd|sdot_4x8_iadd_sat|udot_4x8_uadd_sat|sudot_4x8_"
    "iadd_sat|sdot_2x16_iadd|udot_2x16_uadd|sdot_2x16_iadd_sat|udot_2x16_uadd_sat|"
    "msad_4x8|fdot2|fdot3|fdot4|fdph|ball_iequal3|bany_inequal2|ball_fequal2|bany_fnequal4}}";

static void single_opcode(nt_generator *g) {
    nt_buf text = {0};
    nt_expand_choices(&g->rng, nt_span_of(opcode_names), &text);
    const nt_op_info *info = &nt_op_infos[nt_lookup(NT_NAMES_alu, nt_buf_span(&text))->value];
    bool folds = nt_gen_one_in(g, 8),
         is_field = strstr(info->name, "bitfield_") && info->op != NT_ALU_bitfield_select;
    for (unsigned i = 0; i < info->num_srcs; i++) {
        nt_buf_putc(&text, i ? ',' : '(');
        /* An offset and a count must add up to no more than the size. */
        if (is_field && i && i + 2 >= info->num_srcs)
            nt_buf_printf(&text, "{0|16|iand(%c,15)}", 'a' + i);
        else if (folds)
            nt_buf_printf(&text, "mov(%c)", "KLM"[i % 3]);
        else
            nt_buf_printf(&text, i ? "{%c|%c|K|r}" : "{%c|%c|a|s}", 'a' + i, 'a' + i);
    }
    nt_buf_putc(&text, ')');
    nt_gen_shape shape =
        nt_gen_sometimes_wide(g, nt_type_base(info->src_types[0]) == NT_TYPE_float);
    shape.type.bits = nt_gen_one_in(g, 3) ? 64 : shape.type.bits;
    shape.width = info->dest_components ?: shape.width;
    shape.depth = 2;
    nt_gen_observe_shape(g, &shape, nt_buf_text(&text));
    nt_buf_free(&text);
}

const nt_gen_aim nt_aim_opcodes = {
    .statements = (const nt_gen_statement[]){{single_opcode, 16}, {0}},
    .begin = nt_gen_choose_float_mode,
    .nesting = 64,
    .lanes = 16,
    .size = 40,
    .stage = NT_STAGE_COMPUTE,
};
