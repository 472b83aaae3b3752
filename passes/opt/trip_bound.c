/* A bound on the trips of a loop whose start or limit is not known:
 *     loop {
 *         %i = phi %start, %next
 *         if uge %i, umin(%n, 10) { break }       at most two trips, whatever %start and %n are
 *         %next = iadd %i, 5
 * The counter stays only while it is below the limit. If one more step from there cannot wrap, it
 * rises on every trip, and so the longest run goes from the least start to the greatest limit.
 *
 * Signed numbers have their top bit flipped here, which puts them in unsigned order. */
#include "ir/analysis/range.h"
#include "passes/opt/trip_count.h"

typedef struct {
    const nt_instr *def;
    unsigned component;
} scalar;

/* The loop goes on while `counter < limit`, or `counter <= limit`. */
typedef struct {
    scalar counter, limit;
    bool inclusive;
    uint64_t flip; /* the sign bit, if the comparison is signed */
} stay_test;

static scalar operand_of(scalar alu, unsigned i) {
    return (scalar){nt_src(alu.def, i), nt_swizzle_at(alu.def->srcs[i].swizzle, alu.component)};
}

static bool is_constant(scalar s, uint64_t *value) {
    if (nt_is_const(s.def))
        *value = nt_const_values(s.def)[s.component];
    return nt_is_const(s.def);
}

static bool read_test(const nt_cf_list *exit_arm, stay_test *test) {
    const nt_if *nif = nt_as_if(exit_arm->owner);
    scalar condition = {nt_if_condition(nif)->def, 0};
    bool stays_if = exit_arm == &nif->else_list;
    for (; condition.def->op == NT_ALU_inot; stays_if = !stays_if)
        condition = operand_of(condition, 0);
    nt_op op = condition.def->op;
    if (op != NT_ALU_ult && op != NT_ALU_uge && op != NT_ALU_ilt && op != NT_ALU_ige)
        return false;
    /* It stays on `a < b`, or else on `a >= b`, which is `b <= a`. */
    bool inclusive = (op == NT_ALU_ult || op == NT_ALU_ilt) != stays_if;
    bool is_signed = op == NT_ALU_ilt || op == NT_ALU_ige;
    *test = (stay_test){.counter = operand_of(condition, inclusive),
                        .limit = operand_of(condition, !inclusive),
                        .inclusive = inclusive,
                        .flip = (uint64_t)is_signed << (nt_src(condition.def, 0)->bit_size - 1)};
    return true;
}

/* Whether `sum` is some value plus a constant. */
static bool split_sum(scalar sum, scalar *base, uint64_t *addend) {
    for (unsigned i = 0; sum.def->op == NT_ALU_iadd && i < 2; i++) {
        *base = operand_of(sum, !i);
        if (is_constant(operand_of(sum, i), addend))
            return true;
    }
    return false;
}

/* Finds by how much the counter rises on each trip, and the least that it can be on the first. */
static bool read_counter(const nt_loop *loop, const stay_test *test, uint64_t *step,
                         uint64_t *least) {
    scalar phi, again;
    uint64_t ahead = 0, start;
    if (!split_sum(test->counter, &phi, &ahead))
        phi = test->counter;
    if (!nt_is_phi(phi.def) || phi.def->block != nt_first_block(&loop->body))
        return false;
    scalar first = {nt_phi_operand(phi.def, nt_block_before(&loop->cf)->last)->def, phi.component};
    scalar next = {nt_phi_operand(phi.def, nt_last_block(&loop->body)->last)->def, phi.component};
    if (!split_sum(next, &again, step) || again.def != phi.def || again.component != phi.component)
        return false;
    bool known = is_constant(first, &start);
    *least = known ? ((start + ahead) & nt_bit_mask(phi.def->bit_size)) ^ test->flip : 0;
    return *step;
}

static uint64_t greatest_limit(const stay_test *test) {
    const scalar limit = test->limit;
    nt_arena arena = {0};
    nt_ranges ranges = {&arena};
    uint64_t ones = nt_range_of(&ranges, limit.def, nt_splat(limit.component), 1).ones, value;
    nt_arena_free(&arena);
    uint64_t greatest = ones | test->flip;
    if (is_constant(limit, &value))
        return value ^ test->flip;
    for (unsigned i = 0; limit.def->op == (test->flip ? NT_ALU_imin : NT_ALU_umin) && i < 2; i++) {
        if (is_constant(operand_of(limit, i), &value))
            greatest = NT_MIN(greatest, value ^ test->flip);
    }
    return greatest;
}

bool nt_bound_trips(const nt_loop *loop, const nt_cf_list *exit_arm, uint64_t *trips) {
    stay_test test;
    uint64_t step, least;
    if (!read_test(exit_arm, &test) || !read_counter(loop, &test, &step, &least))
        return false;
    uint64_t limit = greatest_limit(&test);
    if (limit < least || (limit == least && !test.inclusive)) {
        *trips = 0;
        return true;
    }
    uint64_t last = limit - !test.inclusive; /* the greatest counter that stays */
    *trips = (last - least) / step + 1;
    return step <= nt_bit_mask(test.counter.def->bit_size) - last;
}
