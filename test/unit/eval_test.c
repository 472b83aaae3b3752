/* What holds for every opcode at every size, and the interpreter's kernels against the evaluator.
 * test/eval has the values that single opcodes must give. */
#include <math.h>

#include "exec/machine/uops.h"
#include "test/unit/shaders.h"
#include "utils/floats.h"

enum { LANES = NT_MAX_LANES, ROUNDS = 32, KERNEL_ROUNDS = 32, KERNEL_SRCS = 3 };
enum {
    FLUSH = 7 * NT_FLOAT_CONTROLS_denorm_flush16,
    TOWARD_ZERO = 7 * NT_FLOAT_CONTROLS_round_zero16,
    OTHER_SIZES = 5 * NT_FLOAT_CONTROLS_denorm_flush16 | 5 * NT_FLOAT_CONTROLS_round_zero16,
};

typedef void form_test(const nt_alu_form *form, nt_rng *rng);

static void for_each_form(form_test *test) {
    static const uint8_t sizes[] = {1, 8, 16, 32, 64};
    static const uint32_t modes[] = {0, FLUSH, TOWARD_ZERO, OTHER_SIZES};
    static const nt_release releases[] = {NT_RELEASE_26_2, NT_RELEASE_22_3};
    nt_rng rng = {1};
    for (nt_op op = NT_FIRST_ALU; op <= NT_LAST_ALU; op++) {
        for (unsigned i = 0; i < NT_COUNT(sizes) * NT_COUNT(modes) * NT_COUNT(releases); i++) {
            unsigned size = sizes[i % NT_COUNT(sizes)], rest = i / NT_COUNT(sizes);
            nt_release release = releases[rest / NT_COUNT(modes)];
            const nt_op_info *info = nt_op_row(op, nt_release_bit(release));
            if (info->num_srcs > NT_ALU_SRCS || !(size & (info->bit_sizes ? info->bit_sizes : 32)))
                continue;
            nt_alu_form form = nt_alu_form_of(op, size, release, modes[rest % NT_COUNT(modes)], 0);
            test(&form, &rng);
        }
    }
}

static uint64_t draw(nt_rng *rng, unsigned bits) {
    static const double floats[] = {0, -0.0, 1, -1, 0.5, 2.5, 0x1p31, 0x1p-140, INFINITY, NAN};
    uint64_t top = UINT64_C(1) << (bits - 1);
    const uint64_t choices[] = {
        nt_rng_next(rng),
        nt_rng_below(rng, 2),
        nt_rng_below(rng, 70),
        -(uint64_t)nt_rng_below(rng, 3),
        top - nt_rng_below(rng, 2),
        nt_float_bits(floats[nt_rng_below(rng, NT_COUNT(floats))], NT_MAX(bits, 16)),
        nt_float_bits(nt_rng_below(rng, 2000) / 7.0 - 100, NT_MAX(bits, 16)),
    };
    return choices[nt_rng_below(rng, NT_COUNT(choices))] & nt_bit_mask(bits);
}

static void expect_result(const nt_alu_form *form, uint64_t expected, uint64_t found) {
    unsigned bits = form->dest_bits;
    bool both_nan = nt_type_base(form->call.info->dest_type) == NT_TYPE_float &&
                    isnan(nt_float_value(expected, bits)) && isnan(nt_float_value(found, bits));
    if (expected != found && !both_nan)
        fail_msg("%s@%u: expected %#llx, found %#llx", form->call.info->name, form->call.bit_size,
                 (unsigned long long)expected, (unsigned long long)found);
}

/* The evaluator alone gives its results. */
static nt_alu_form without_shortcut(const nt_alu_form *form) {
    nt_alu_form slow = *form;
    slow.quick = NULL;
    return slow;
}

/* Stray bits above an operand change nothing, and none stand above a result. */
static void keeps_to_its_sizes(const nt_alu_form *form, nt_rng *rng) {
    nt_alu_form slow = without_shortcut(form);
    for (unsigned round = 0; round < ROUNDS; round++) {
        nt_alu_sources clean, dirty;
        for (unsigned i = 0; i < form->call.info->num_srcs; i++) {
            for (unsigned c = 0; c < form->channels[i]; c++) {
                clean.at[i][c] = nt_known(draw(rng, form->src_bits[i]));
                dirty.at[i][c] = nt_known(clean.at[i][c].bits | ~nt_bit_mask(form->src_bits[i]));
            }
        }
        uint64_t expected[NT_MAX_COMPONENTS], found[NT_MAX_COMPONENTS];
        nt_alu_evaluate(form, &clean, expected);
        nt_alu_evaluate(&slow, &dirty, found);
        for (unsigned c = 0; c < form->outputs; c++)
            expect_result(form, expected[c] & nt_bit_mask(form->dest_bits), found[c]);
    }
}

static void opcodes_keep_to_their_sizes(void **state) {
    (void)state;
    for_each_form(keeps_to_its_sizes);
}

/* One micro-operation on a machine of its own. Each component of an operand has two vregs, as at 64
 * bits, and so has the result, which comes first. */
typedef struct bench {
    uint32_t words[2 * (1 + KERNEL_SRCS * NT_MAX_COMPONENTS) * LANES];
    nt_shadow shadows[2 * (1 + KERNEL_SRCS * NT_MAX_COMPONENTS) * LANES];
    uint32_t vregs[KERNEL_SRCS][NT_MAX_COMPONENTS];
    nt_machine m;
    nt_alu_uop alu;
    nt_uop uop;
} bench;

static bool set_up(bench *b, const nt_alu_form *form, bool tracking) {
    if (form->outputs > 1 || form->call.info->num_srcs > KERNEL_SRCS)
        return false;
    b->m = (nt_machine){.vregs = b->words,
                        .shadows = b->shadows,
                        .width = LANES,
                        .high = LANES,
                        .active = UINT64_MAX,
                        .dense = true,
                        .tracking = tracking};
    b->alu.form = *form;
    b->uop = (nt_uop){.run = nt_find_kernel(form),
                      .track = nt_find_tracker(form),
                      .imm = (uint32_t)nt_bit_mask(form->dest_bits),
                      .alu = &b->alu};
    for (unsigned i = 0; i < KERNEL_SRCS; i++) {
        for (unsigned c = 0; c < NT_MAX_COMPONENTS; c++)
            b->vregs[i][c] = 2 * (1 + i * NT_MAX_COMPONENTS + c);
        b->alu.vregs[i] = b->vregs[i];
        b->uop.src[i] = b->vregs[i][0];
    }
    return true;
}

typedef nt_exec_value operand_maker(nt_rng *rng, unsigned bits);

static void fill_lane(bench *b, unsigned lane, operand_maker *make, nt_rng *rng,
                      nt_alu_sources *srcs) {
    const nt_alu_form *form = &b->alu.form;
    for (unsigned i = 0; i < form->call.info->num_srcs; i++) {
        for (unsigned c = 0; c < form->channels[i]; c++) {
            srcs->at[i][c] = make(rng, form->src_bits[i]);
            nt_lane_set(&b->m, b->vregs[i][c], form->src_bits[i], lane, srcs->at[i][c]);
        }
    }
}

static nt_exec_value draw_known(nt_rng *rng, unsigned bits) {
    return nt_known(draw(rng, bits));
}

static void runs_as_evaluated(const nt_alu_form *form, nt_rng *rng) {
    static bench b;
    if (!set_up(&b, form, false))
        return;
    nt_alu_form slow = without_shortcut(form);
    for (unsigned round = 0; round < (b.uop.run == nt_uop_alu ? 1 : KERNEL_ROUNDS); round++) {
        uint64_t expected[LANES], quick;
        for (unsigned lane = 0; lane < LANES; lane++) {
            nt_alu_sources srcs;
            fill_lane(&b, lane, draw_known, rng, &srcs);
            nt_undefined undefined = nt_alu_evaluate(&slow, &srcs, &expected[lane]);
            nt_undefined claimed = nt_alu_evaluate(form, &srcs, &quick);
            expect_result(form, expected[lane], quick);
            assert_memory_equal(&undefined, &claimed, sizeof claimed);
        }
        b.uop.run(&b.m, &b.uop);
        for (unsigned lane = 0; lane < LANES; lane++)
            expect_result(form, expected[lane], nt_lane_get(&b.m, 0, form->dest_bits, lane).bits);
    }
}

static void kernels_agree_with_the_evaluator(void **state) {
    (void)state;
    nt_alu_form sum = nt_alu_form_of(NT_ALU_fadd, 32, NT_RELEASE_26_2, 0, 0);
    assert_true(nt_find_kernel(&sum) != nt_uop_alu);
    for_each_form(runs_as_evaluated);
}

static nt_exec_value draw_tracked(nt_rng *rng, unsigned bits) {
    nt_exec_value number = nt_known(draw(rng, bits));
    unsigned kind = nt_rng_below(rng, 16);
    if (kind == 0)
        number.unknown = nt_rng_below(rng, 2) ? draw(rng, bits) : nt_bit_mask(bits);
    if (kind == 1)
        number.flags = NT_SHADOW_UNDEFINED;
    if (kind < 8 || bits != 32 || !isfinite(nt_float_value(number.bits, 32)))
        return number;
    number.float_size = 32;
    number.unknown = kind % 2 && !(uint32_t)(number.bits << 1) ? 0x80000000 : 0;
    if (kind >= 10)
        number.error = ldexpf(1, -(int)nt_rng_below(rng, 30));
    number.flags = kind >= 12 ? NT_SHADOW_ROUNDED : 0;
    return number;
}

static void tracks_as_in_general(const nt_alu_form *plain, nt_rng *rng) {
    static bench b;
    for (unsigned round = 0; plain->quick && round < KERNEL_ROUNDS; round++) {
        nt_alu_form form = *plain;
        form.flags = (uint16_t)(nt_rng_next(rng) & (round % 4 ? NT_FP_FLAGS : NT_NSW | NT_NUW));
        form.flags |= round % 4 == 1 ? NT_EXACT : 0;
        form.loosely_exact = nt_rng_below(rng, 2);
        form.may_split = nt_rng_below(rng, 2);
        assert_true(set_up(&b, &form, true));
        b.m.side = nt_rng_below(rng, 2);
        nt_exec_value expected[LANES];
        for (unsigned lane = 0; lane < LANES; lane++) {
            nt_alu_sources srcs;
            fill_lane(&b, lane, draw_tracked, rng, &srcs);
            nt_alu_track(&form, b.m.side == 0, &srcs, &expected[lane]);
        }
        b.uop.track(&b.m, &b.uop);
        for (unsigned lane = 0; lane < LANES; lane++) {
            nt_exec_value found = nt_lane_get(&b.m, 0, form.dest_bits, lane), own = expected[lane];
            expect_result(&form, own.bits, found.bits);
            if ((own.unknown & nt_bit_mask(form.dest_bits)) != found.unknown ||
                own.error != found.error || own.flags != found.flags ||
                own.float_size != found.float_size)
                fail_msg("%s has another shadow in round %u, lane %u", form.call.info->name, round,
                         lane);
        }
    }
}

static void trackers_agree_with_the_general_rules(void **state) {
    (void)state;
    for_each_form(tracks_as_in_general);
}

/* A bit that tracking calls known is the same whatever the unknown bits of the operands hold. */
static void knows_only_what_is_fixed(const nt_alu_form *form, nt_rng *rng) {
    const nt_op_info *info = form->call.info;
    for (unsigned i = 0; i < info->num_srcs; i++) {
        if ((info->src_types[i] | info->dest_type) & NT_TYPE_float)
            return;
    }
    for (unsigned round = 0; round < ROUNDS; round++) {
        nt_alu_sources tracked, other;
        for (unsigned i = 0; i < info->num_srcs; i++) {
            for (unsigned c = 0; c < form->channels[i]; c++) {
                uint64_t bits = draw(rng, form->src_bits[i]);
                uint64_t unknown = nt_rng_below(rng, 2) ? draw(rng, form->src_bits[i]) : 0;
                tracked.at[i][c] = (nt_exec_value){bits, unknown};
                other.at[i][c] = nt_known(bits ^ (unknown & nt_rng_next(rng)));
            }
        }
        nt_exec_value claimed[NT_MAX_COMPONENTS];
        uint64_t found[NT_MAX_COMPONENTS];
        nt_alu_track(form, true, &tracked, claimed);
        nt_alu_evaluate(form, &other, found);
        for (unsigned c = 0; c < form->outputs; c++)
            expect_result(form, claimed[c].bits & ~claimed[c].unknown,
                          found[c] & ~claimed[c].unknown);
    }
}

static void unknown_bits_are_tracked_soundly(void **state) {
    (void)state;
    for_each_form(knows_only_what_is_fixed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opcodes_keep_to_their_sizes),
        cmocka_unit_test(kernels_agree_with_the_evaluator),
        cmocka_unit_test(trackers_agree_with_the_general_rules),
        cmocka_unit_test(unknown_bits_are_tracked_soundly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
