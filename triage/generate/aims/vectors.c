/* Aims at vectors that can be shrunk, split or merged, also through phis. */
#include "triage/generate/aims/aims.h"

static nt_gen_shape vector_shape(nt_generator *g) {
    static const uint8_t widths[] = {2, 2, 3, 3, 4, 4, 4, 4, 5, 8, 16};
    nt_gen_shape shape = nt_gen_any_shape(g, nt_gen_one_in(g, 4));
    shape.width = nt_gen_pick(g, widths);
    if (nt_gen_avoids(g, NT_TRAIT_WIDE_VECTORS))
        shape.width = NT_MIN(shape.width, 4);
    return shape;
}

/* Only some components are used, so that the rest can go. */
static void use_part(nt_generator *g, nt_gen_value value) {
    unsigned width = 1 + nt_gen_below(g, NT_MIN(value.def->num_components, 4));
    nt_alu_src part = nt_gen_swizzled(g, value.def, width);
    part.swizzle = nt_swizzle_with(part.swizzle, 0, nt_gen_below(g, value.def->num_components));
    nt_gen_defer(g, (nt_gen_value){nt_build_swizzle(&g->b, part, width), value.is_float});
}

static void vector_operation(nt_generator *g) {
    nt_gen_shape shape = vector_shape(g);
    const char *text =
        shape.type.is_float
            ? "{{fadd|fmul|fmax}(a,{b|K})|fneg(a)|bcsel(p,a,K)}"
            : "{{iadd|imul|ixor|ishl}(a,{b|K})|a|u|bcsel(p,a,{b|K})|vec4(a,{a|b},K,{b|c})}";
    nt_gen_value value = {nt_gen_write_typed(g, &shape, text), shape.type.is_float};
    use_part(g, value);
    if (!value.is_float)
        nt_gen_offer(g, value);
}

/* The same operation on single components of one vector, which a vectoriser joins again. */
static void split_operation(nt_generator *g) {
    nt_gen_shape whole = nt_gen_any_shape(g, nt_gen_one_in(g, 3));
    nt_instr *source = nt_gen_input(g, whole.type, 4), *other = nt_gen_expr(g, whole.type, 4, 0);
    const char *const texts[2][3] = {{"iadd(x,y)", "ishl(x,N)", "imul(iadd(x,K),y)"},
                                     {"fadd(x,y)", "fmul(x,K)", "fneg(fmax(x,y))"}};
    const char *text = nt_gen_pick(g, texts[whole.type.is_float]);
    nt_gen_branch arms;
    bool joins = nt_gen_one_in(g, 3);
    if (joins)
        arms = nt_gen_begin_if(g, nt_gen_likely_condition(g));
    nt_instr *parts[4];
    unsigned count = 2 + nt_gen_below(g, 3);
    for (unsigned i = 0; i < count; i++) {
        nt_gen_shape shape = {.type = whole.type, .width = 1};
        shape.letters['x' - 'A'] =
            (nt_alu_src){source, nt_splat(nt_gen_below(g, source->num_components))};
        shape.letters['y' - 'A'] = (nt_alu_src){other, nt_splat(nt_gen_below(g, 4))};
        if (i && nt_gen_one_in(g, 6))
            nt_gen_bind(&shape, 'y', parts[i - 1]);
        parts[i] = nt_gen_write_typed(g, &shape, text);
        if (nt_is_alu(parts[i]) && parts[i]->op == NT_ALU_iadd && nt_gen_one_in(g, 4))
            parts[i]->flags |= NT_NUW;
    }
    if (joins) {
        nt_instr *otherwise[4];
        nt_gen_begin_else(g, &arms);
        for (unsigned i = 0; i < count; i++)
            otherwise[i] = nt_gen_one_in(g, 2)
                               ? nt_gen_constant(g, whole.type, 1)
                               : nt_build_swizzle(&g->b, (nt_alu_src){other, nt_splat(i)}, 1);
        nt_gen_end_if(g, &arms, false);
        for (unsigned i = 0; i < count; i++)
            parts[i] = nt_gen_join(g, &arms, parts[i], otherwise[i]);
    }
    for (unsigned i = 0; i < count; i++)
        nt_gen_defer(g, (nt_gen_value){parts[i], whole.type.is_float});
}

/* A vector with undefined components, of which the defined ones are used. */
static void partly_undefined(nt_generator *g) {
    nt_gen_shape shape = {.type = NT_GEN_INT, .width = 1};
    nt_instr *defined = nt_gen_write_typed(g, &shape, "a");
    nt_alu_src parts[4];
    unsigned width = 2 + nt_gen_below(g, 3), at = nt_gen_below(g, width);
    for (unsigned i = 0; i < width; i++)
        parts[i] =
            (nt_alu_src){i == at || nt_gen_one_in(g, 3) ? defined : nt_build_undef(&g->b, 32, 1)};
    nt_instr *vector = nt_build_vec(&g->b, parts, width);
    nt_gen_bind(&shape, 'x', nt_build_undef(&g->b, 32, 1));
    nt_gen_defer(g, nt_gen_one_in(g, 2)
                        ? (nt_gen_value){vector}
                        : nt_gen_write(g, &shape,
                                       "{bcsel(p,{a,x|x,a})|{iand|ior|imul|umin}(x,a)|{fadd|fmul|"
                                       "fmax}(x,K)|pack_64_2x32_split(a,x)}"));
}

static void use_part_of_slot(nt_generator *g) {
    use_part(g, nt_gen_any_slot(g));
}

static void widen_slots(nt_generator *g) {
    for (unsigned slot = 1; slot < g->num_slots; slot++) {
        nt_gen_shape shape = vector_shape(g);
        g->slots.at[slot] =
            (nt_gen_value){nt_gen_write_typed(g, &shape, "{a|K}"), shape.type.is_float};
    }
}

/* What is left of the slots is seen only in part. */
static void narrow_slots(nt_generator *g) {
    for (nt_gen_value *slot = g->slots.at; slot < g->slots.at + g->num_slots; slot++)
        slot->def =
            nt_build_swizzle(&g->b, nt_gen_swizzled(g, slot->def, 2), 1 + nt_gen_below(g, 2));
}

const nt_gen_aim nt_aim_vectors = {
    .statements = (const nt_gen_statement[]){{vector_operation, 16},
                                             {split_operation, 6},
                                             {nt_gen_assign, 12},
                                             {use_part_of_slot, 4},
                                             {partly_undefined, 3},
                                             {nt_gen_use_pending, 4},
                                             {0}},
    .begin = widen_slots,
    .end = narrow_slots,
    .nesting = 4,
    .lanes = 8,
    .size = 70,
    .stage = NT_STAGE_COMPUTE,
};
