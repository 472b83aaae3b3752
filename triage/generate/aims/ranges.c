/* Aims at integers whose bounds or bits an analysis knows, and at patterns of bit operations. */
#include <stdio.h>

#include "triage/generate/aims/aims.h"

/* A bound that an analysis has too low shows only against a constant between it and a value that
 * does occur. So the constant is taken from the largest of a few evaluations. */
static nt_instr *edge_of(nt_generator *g, const nt_instr *def) {
    uint64_t most = 0;
    for (unsigned n = 1 + nt_gen_below(g, 12); n; n--) {
        uint64_t value =
            nt_gen_evaluate(def, 0, &(nt_gen_sample_point){.seed = nt_rng_next(&g->rng)});
        most = NT_MAX(most, value);
    }
    switch (nt_gen_below(g, 6)) {
    case 0: most = most ? nt_bit_mask(63 - __builtin_clzll(most)) : 0; break;
    case 1:
    case 2: most--; break;
    case 3: most++; break;
    default: break;
    }
    return nt_build_const(&g->b, &most, def->bit_size, 1);
}

static void test_range_of(nt_generator *g, nt_instr *def) {
    static const char *const users[] = {
        "{ult|uge|ilt|ige}({x,y|y,x})",
        "{ult(x,y)|uge(x,y)|umin(x,y)}",
        "{umin|umax|imin|imax|iand}(x,y)",
        "{{ult|uge|ilt|ige|ieq|ine}(x,{y|0})|{iabs|isign}(x)}",
        "{imul(x,{r|K})|{idiv|irem|imod|udiv|umod}(x,{D|2|4|8})|{ushr|ishr}(x,N)}",
        ("{{u2u32|i2i32}({u2u8|u2u16}(x))|{i2f32|u2f32}(x)|{uadd_sat|uadd_carry|usub_sat}(x,y)|"
         "ushr("
         "ishl(x,N),N)}"),
    };
    for (unsigned n = 1 + nt_gen_below(g, 3); n; n--) {
        nt_gen_shape shape = {.type = {false, def->bit_size}, .width = 1, .depth = 1};
        nt_gen_bind(&shape, 'x', def);
        nt_gen_bind(&shape, 'y', edge_of(g, def));
        nt_gen_observe_shape(g, &shape, nt_gen_pick(g, users));
    }
}

static void test_range(nt_generator *g) {
    nt_gen_shape shape = nt_gen_any_shape(g, false);
    nt_instr *def = nt_gen_write_typed(g, &shape, "r");
    nt_gen_offer(g, (nt_gen_value){def});
    test_range_of(g, def);
}

/* Ranges also flow through phis. */
static void assign_range(nt_generator *g) {
    nt_gen_value *slot = &g->slots.at[nt_gen_below(g, g->num_slots)];
    nt_gen_shape shape = {
        .type = nt_gen_type_of(*slot), .width = slot->def->num_components, .depth = 1};
    if (slot->is_float || slot->def->bit_size == 1 || shape.width > 4)
        return;
    if (nt_is_phi(slot->def) && nt_gen_one_in(g, 2))
        test_range_of(g, nt_build_swizzle(&g->b, nt_gen_swizzled(g, slot->def, 1), 1));
    nt_gen_bind(&shape, 'x',
                nt_build_swizzle(&g->b, nt_gen_swizzled(g, slot->def, shape.width), shape.width));
    *slot = (nt_gen_value){nt_gen_write_typed(g, &shape, "{K|r|iand(a,B)|bcsel(p,x,{K|r})|x}")};
}

/* A loop whose phi starts in a range, and whose components trade places through selections. */
static void range_in_loop(nt_generator *g) {
    if (g->loop_depth >= NT_GEN_MAX_LOOP_DEPTH)
        return;
    nt_gen_shape shape = nt_gen_any_shape(g, false);
    shape.width = 1 + nt_gen_below(g, 3);
    shape.depth = 1;
    nt_instr *first = nt_gen_write_typed(g, &shape, "{K|K|r}"), *zero = nt_gen_number(g, 0);
    nt_gen_loop loop;
    nt_gen_begin_loop(g, &loop);
    nt_instr *phi = nt_gen_loop_phi(g, first), *trips = nt_gen_loop_phi(g, zero);
    nt_gen_jump_if(g, nt_gen_write_int(g, "uge(x,iand(a,3))", trips), true, NT_JUMP_break);
    shape.letters['x' - 'A'] = nt_gen_swizzled(g, phi, shape.width);
    shape.letters['y' - 'A'] = (nt_alu_src){phi, nt_splat(nt_gen_below(g, shape.width))};
    nt_instr *next = nt_gen_write_typed(g, &shape,
                                        "{bcsel(p,{x,L|L,x|x,s})|bcsel(p,{x,y|y,x|y,0})|{iadd|umax|"
                                        "ior|ishl}(x,L)|umin(iadd(x,L),M)}");
    nt_instr *more = nt_gen_with_int(g, NT_ALU_iadd, trips, 1);
    nt_gen_fall_into(g, &loop.continues);
    nt_gen_close_phi(g, phi, next);
    nt_gen_close_phi(g, trips, more);
    nt_gen_end_loop(g);
    test_range_of(g, nt_build_swizzle(&g->b, nt_gen_swizzled(g, phi, 1), 1));
}

/* Rules that ask which bits of a value are used. */
static void use_some_bits(nt_generator *g) {
    nt_gen_shape shape = nt_gen_any_shape(g, false);
    nt_gen_bind(
        &shape, 'x',
        nt_gen_write_typed(g, &shape,
                           "{{iand|ior}(a,{B|255|65535})|{extract_u8|extract_i8}(a,0)|{extract_u16|"
                           "extract_i16}:32(a,0)|{u2u32|i2i32}({u2u8|u2u16}(a))|r}"));
    if (nt_gen_is_compute(g) && nt_gen_one_in(g, 3))
        nt_gen_bind(&shape, 'x',
                    nt_gen_write_typed(g, &shape,
                                       "{@{reduce|inclusive_scan}.{iadd|imul|ior|iand|ixor}(x)|@"
                                       "read_first_invocation(x)}"));
    else if (nt_gen_one_in(g, 2))
        nt_gen_bind(&shape, 'x',
                    nt_gen_write_typed(g, &shape,
                                       "{{ishl|ishr|ushr}(x,N)|{ibfe|ubfe}(x,N,{1|8|b})|bcsel(p,x,"
                                       "b)|{i2i16|i2i32|i2i64}(x)}"));
    nt_gen_observe_shape(g, &shape,
                         "{{iand|ior}(x,{K|P|inot(B)})|{u2u8|i2i16}(x)|{ishl|ishr|ushr}({x,N|c,x})|"
                         "extract_i8(x,0)|{imul24|umul24}(x,c)}");
}

static void bit_pattern(nt_generator *g) {
    static const char *const patterns[] = {
        "{ior|ixor|iadd}(iand(a,K),iand(b,{inot(K)|inot(K)|L}))",
        "{ior|iadd}({extract_u8(a,0),iand(b,-256)|extract_u16:32(a,0),iand(b,-65536)})",
        "{bfi(B,a,bfi(inot(B),b,0))|bfi({255|K},a,bfi(ishl(L,8),b,{0|M}))}",
        "{udiv|umod|idiv|imod|irem}(a,{D|D|P|ior(ineg(P),-128)})",
        "{iadd|imul|iand|ior|ixor|umin|imax}($($(a,K),u),$($(b,a),L))",
    };
    nt_gen_shape shape = nt_gen_sometimes_wide(g, false);
    nt_gen_observe_shape(g, &shape, nt_gen_pick(g, patterns));
}

/* Four sums of differences over a sliding window, some chained and some used early. */
static void sliding_differences(nt_generator *g) {
    nt_gen_shape shape = {.type = NT_GEN_INT, .width = 1};
    unsigned start = nt_gen_below(g, 4);
    for (unsigned i = 0; i < 4; i++) {
        char text[64];
        unsigned shift = (start + i) % 4 * 8;
        snprintf(text, sizeof text,
                 shift ? "msad_4x8(a,shfr(c,b,%u),{d|d|d|0|e})" : "msad_4x8(a,b,d)", shift);
        nt_gen_value sum = nt_gen_write(g, &shape, text);
        (nt_gen_one_in(g, 6) ? nt_gen_observe : nt_gen_defer)(g, sum);
        if (nt_gen_one_in(g, 4))
            nt_gen_bind(&shape, 'e', sum.def);
    }
}

/* An analysis that is written for 32 bits goes wrong at the other sizes. */
static void add_narrow_size(nt_generator *g) {
    g->sizes |= nt_gen_one_in(g, 2) ? 8U << nt_gen_below(g, 2) : 0;
}

const nt_gen_aim nt_aim_ranges = {
    .statements = (const nt_gen_statement[]){{test_range, 16},
                                             {assign_range, 5},
                                             {range_in_loop, 4},
                                             {use_some_bits, 5},
                                             {bit_pattern, 9},
                                             {sliding_differences, 1},
                                             {0}},
    .begin = add_narrow_size,
    .nesting = 14,
    .lanes = 16,
    .size = 90,
    .stage = NT_STAGE_COMPUTE,
};
