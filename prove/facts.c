/* Holds what proofs rest on against the evaluator, an opcode at a time: the range analysis, whose
 * answers are assumed wherever a rule has a predicate, and the solver's definitions. */
#include "prove/prove.h"
#include "prove/query.h"
#include "utils/floats.h"

enum { TESTS_PER_SOLVED_TEST = 128, RANGE_TESTS_FACTOR = 4 };

/* One use of an opcode. */
typedef struct sample {
    nt_alu_call call;
    result srcs[NT_MAX_SRCS], dest;
} sample;

static unsigned src_size(const nt_alu_call *call, unsigned i) {
    return size_in_call(call, call->info->src_types[i]);
}

static unsigned src_channels(const nt_alu_call *call, unsigned i) {
    return (unsigned)NT_MAX(call->info->src_components[i], 1);
}

static uint64_t generate_operand(nt_rng *rng, const nt_alu_call *call, unsigned i) {
    return generate_value(rng, src_size(call, i), is_float_type(call->info->src_types[i]));
}

/* Any size that the opcode has, and half the time any float mode. */
static void generate_sample(nt_rng *rng, nt_op op, sample *s) {
    const nt_op_info *info = &nt_op_infos[op];
    unsigned size = 0, modes = nt_rng_below(rng, 2) ? nt_rng_below(rng, 64) : 0;
    while (info->bit_sizes && !(size & info->bit_sizes))
        size = 1U << nt_rng_below(rng, 7);
    s->call = (nt_alu_call){.info = info,
                            .float_controls = flush_controls(modes % 8 * 16) |
                                              truncating_controls(modes / 8 * 16),
                            .bit_size = (uint8_t)size,
                            .num_components = 1};
    for (unsigned i = 0; i < info->num_srcs; i++) {
        s->srcs[i] = (result){0};
        for (unsigned c = 0; c < src_channels(&s->call, i); c++)
            s->srcs[i].bits[c] = generate_operand(rng, &s->call, i);
    }
}

static void evaluate(sample *s) {
    const uint64_t *srcs[NT_MAX_SRCS];
    for (unsigned i = 0; i < s->call.info->num_srcs; i++)
        srcs[i] = s->srcs[i].bits;
    nt_undefined undefined = nt_eval_alu(&s->call, srcs, s->dest.bits);
    s->dest.undefined = (uint32_t)(undefined.poison | undefined.unspecified);
}

static void refute(claim *c, const sample *s) {
    const nt_op_info *info = s->call.info;
    nt_buf_printf(&c->detail, "%s(", info->name);
    for (unsigned i = 0; i < info->num_srcs; i++) {
        nt_buf_puts(&c->detail, i ? ", " : "");
        describe_value(&s->srcs[i], src_channels(&s->call, i), src_size(&s->call, i),
                       is_float_type(info->src_types[i]), &c->detail);
    }
    nt_buf_printf(&c->detail, ") at %u bits is ", src_size(&s->call, 0));
    describe_value(&s->dest, result_channels(&s->call), size_in_call(&s->call, info->dest_type),
                   is_float_type(info->dest_type), &c->detail);
    describe_mode(s->call.float_controls, &c->detail);
    c->verdict = REFUTED;
}

/* ---- Ranges */

/* Each holds the sample's operand, and often other values besides. */
static nt_range_operands generate_ranges(nt_rng *rng, sample *s) {
    const nt_alu_call *call = &s->call;
    unsigned count = NT_MIN(call->info->num_srcs, NT_RANGE_MAX_SRCS);
    nt_range_operands in = {.src_size = (uint8_t)src_size(call, 0),
                            .dest_size = (uint8_t)size_in_call(call, call->info->dest_type)};
    in.same = count > 1 && src_size(call, 1) == in.src_size && !nt_rng_below(rng, 8);
    if (in.same)
        s->srcs[1] = s->srcs[0];
    for (unsigned i = 0; i < count; i++) {
        for (unsigned c = 0; c < src_channels(call, i); c++)
            in.srcs[i] = nt_range_union(in.srcs[i],
                                        nt_range_of_value(s->srcs[i].bits[c], src_size(call, i)));
        while (!nt_rng_below(rng, 3))
            in.srcs[i] = nt_range_union(
                in.srcs[i], nt_range_of_value(generate_operand(rng, call, i), src_size(call, i)));
    }
    in.second_known = count > 1 && src_channels(call, 1) == 1 && nt_rng_below(rng, 2);
    in.second = in.second_known ? s->srcs[1].bits[0] : 0;
    return in;
}

void check_range_fact(const settings *s, claim *c) {
    nt_rng rng = {(uint64_t)s->seed};
    c->verdict = TESTED;
    for (int64_t i = 0; i < s->tests * RANGE_TESTS_FACTOR && c->verdict == TESTED; i++) {
        sample one;
        generate_sample(&rng, c->op, &one);
        nt_range_operands in = generate_ranges(&rng, &one);
        evaluate(&one);
        if (!nt_range_within(nt_range_of_value(one.dest.bits[0], in.dest_size),
                             nt_range_transfer(c->op, &in)))
            refute(c, &one);
    }
}

/* ---- Definitions */

static bool packs_nan(const sample *s) {
    const nt_op_info *info = s->call.info;
    for (unsigned i = 0; packs_half(info->op) && i < info->num_srcs; i++) {
        for (unsigned c = 0; c < src_channels(&s->call, i); c++) {
            if (nt_range_of_value(s->srcs[i].bits[c], 32).floats & NT_FLOAT_NAN)
                return true;
        }
    }
    return false;
}

static const char *agrees(nt_smt_formula *f, const sample *s) {
    const nt_alu_call *call = &s->call;
    nt_smt_term_vector srcs[NT_MAX_SRCS] = {0}, dest;
    for (unsigned i = 0; i < call->info->num_srcs; i++) {
        for (unsigned c = 0; c < src_channels(call, i); c++) {
            nt_smt_term *src = &srcs[i].at[c];
            *src = nt_smt_known_bits(f, s->srcs[i].bits[c], src_size(call, i));
            /* Arithmetic on known operands is never abstracted. */
            if (f->abstracts && is_float_type(call->info->src_types[i]))
                *src = nt_smt_number_term(nt_smt_as_number(f, *src).text, src->size);
        }
    }
    nt_smt_encode_alu(f, call, srcs, &dest);
    const char *all = NULL;
    for (unsigned c = 0; c < result_channels(call); c++) {
        nt_smt_term expected = nt_smt_known_bits(f, s->dest.bits[c], dest.at[c].size);
        const char *undefined = dest.undefined[c] ? dest.undefined[c] : "false";
        all = nt_smt_both(
            f, all,
            s->dest.undefined >> c & 1
                ? undefined
                : nt_smt_let(
                      f, "(and (not %s) (= %s %s))", undefined, dest.at[c].text,
                      (dest.at[c].is_number ? nt_smt_as_number(f, expected) : expected).text));
    }
    return all;
}

bool has_definition(nt_op op) {
    nt_smt_formula f = {0};
    sample one = {0};
    generate_sample(&(nt_rng){0}, op, &one);
    agrees(&f, &one);
    nt_smt_free_formula(&f);
    return !f.opaque;
}

static void generate_numbered(const settings *s, nt_op op, uint64_t number, sample *one) {
    nt_rng rng = {nt_hash_combine((uint64_t)s->seed, number)};
    do
        generate_sample(&rng, op, one);
    while (packs_nan(one));
    evaluate(one);
}

/* An abstraction is sound if the evaluator's results are among those that it allows. */
static void check_abstraction(const settings *s, claim *c, bool over_keys) {
    /* The cost grows with the square of the samples that share the unknown functions. */
    enum { SAMPLES_EACH = 2 };
    nt_arena arena = {0};
    NT_VEC(nt_smt_question) questions = {0};
    for (uint64_t i = 0; i <= (uint64_t)s->tests / TESTS_PER_SOLVED_TEST; i += SAMPLES_EACH) {
        nt_smt_formula f = {.abstracts = true, .over_keys = over_keys};
        const char *all = NULL;
        for (unsigned k = 0; k < SAMPLES_EACH; k++) {
            sample one;
            generate_numbered(s, c->op, i + k, &one);
            all = nt_smt_both(&f, all, agrees(&f, &one));
        }
        nt_smt_question q = nt_smt_pose(&f, all, "");
        if (f.has_abstracted && !f.failed)
            nt_push(&arena, &questions, q);
        else
            nt_smt_free_question(&q);
        nt_smt_free_formula(&f);
    }
    s->solver.ask(&s->solver, questions.items, questions.count);
    nt_foreach_item(q, &questions) {
        if (q->answer != NT_SMT_SAT && c->verdict == TESTED) {
            c->verdict = q->answer == NT_SMT_UNSAT ? REFUTED : UNKNOWN;
            nt_buf_printf(&c->detail, "the solver did not find that the %s allow its results",
                          over_keys ? "keys" : "laws");
        }
        nt_smt_free_question(q);
    }
    nt_arena_free(&arena);
}

/* One question covers all the samples; its model is the number of one that disagrees. */
void check_definition(const settings *s, claim *c) {
    nt_smt_formula f = {0};
    sample one;
    const char *which = nt_smt_declare(&f, "v", "", nt_smt_sort_of(&f, 32, false)), *any = NULL;
    for (uint64_t i = 0; i <= (uint64_t)s->tests / TESTS_PER_SOLVED_TEST; i++) {
        generate_numbered(s, c->op, i, &one);
        any = nt_smt_either(&f, any,
                            nt_smt_let(&f, "(and (= v %s) (not %s))",
                                       nt_smt_known_bits(&f, i, 32).text, agrees(&f, &one)));
    }
    nt_smt_question q = nt_smt_pose(&f, any, which);
    s->solver.ask(&s->solver, &q, 1);
    uint64_t number;
    c->verdict = q.answer == NT_SMT_UNSAT ? TESTED : UNKNOWN;
    if (q.answer == NT_SMT_SAT && nt_smt_model_value(nt_buf_span(&q.reply), which, 32, &number)) {
        generate_numbered(s, c->op, number, &one);
        refute(c, &one);
    } else if (c->verdict == UNKNOWN) {
        nt_buf_printf(&c->detail, "the solver %s",
                      q.answer == NT_SMT_FAILED ? nt_buf_text(&q.reply) : "gave no answer");
    }
    nt_smt_free_question(&q);
    nt_smt_free_formula(&f);
    /* The opcodes on whole vectors are made of the others. */
    for (unsigned way = 0; way < 2 && !nt_op_infos[c->op].src_components[0]; way++)
        check_abstraction(s, c, way);
}
