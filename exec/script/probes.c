/* The commands of a script that test results. */
#include <inttypes.h>
#include <math.h>

#include "exec/script/runner.h"
#include "utils/floats.h"
#include "utils/span.h"

static const nt_script_type float_type = {NT_TYPE_float, 32, 1, 1};

typedef struct probe {
    nt_script_type type;
    nt_address at;
    uint64_t byte;
    bool roughly, clamped, is_output;
} probe;

bool nt_script_tolerance(nt_runner *r) {
    nt_span word = nt_span_word(&r->line);
    uint64_t bits;
    r->relative = nt_span_ends(word, "%");
    bool read = nt_read_scalar((nt_span){word.text, word.length - r->relative},
                               (nt_script_type){NT_TYPE_float, 64}, &bits);
    r->tolerance = read ? nt_float_value(bits, 64) : NAN;
    return r->tolerance >= 0 || nt_script_error(r, word, "a number or a percentage, not negative");
}

static double number_of(uint64_t bits, nt_script_type type) {
    return type.base == NT_TYPE_float ? nt_float_value(bits, type.bits)
           : type.base == NT_TYPE_int ? (double)nt_sign_extend(bits, type.bits)
                                      : (double)bits;
}

static bool matches(const nt_runner *r, const probe *p, uint64_t expected, uint64_t found) {
    double wanted = number_of(expected, p->type), got = number_of(found, p->type);
    if (p->clamped && !isnan(got))
        got = fmin(fmax(got, 0), 1);
    if (!p->roughly)
        return p->type.base == NT_TYPE_float ? wanted == got : expected == found;
    return wanted == got ||
           fabs(wanted - got) <= (r->relative ? fabs(wanted) * r->tolerance / 100 : r->tolerance);
}

static bool is_written(nt_runner *r, nt_address at, uint64_t byte) {
    at.word = byte / 4;
    return nt_cell_at(&r->env, at)->accesses[0].written;
}

/* Only the first value that fails is reported. */
static bool compare_values(nt_runner *r, probe p) {
    bool failed = false;
    do {
        nt_span word = r->line;
        uint64_t expected;
        if (!nt_take_scalar(r, p.type, &expected))
            return false;
        const nt_mem_place *place = nt_place_at(&r->env, p.at.place);
        if (place->sized && p.byte + p.type.bits / 8 > place->size)
            return nt_script_error(r, word, "no more values at the end of the buffer");
        bool missing = p.is_output && !is_written(r, p.at, p.byte);
        uint64_t found = nt_peek(&r->env, p.at, p.byte, p.type.bits);
        if (!failed && (missing || !matches(r, &p, expected, found))) {
            nt_buf message = {0};
            nt_buf_puts(&message, "expected ");
            nt_write_scalar(expected, p.type, &message);
            nt_buf_puts(&message, missing ? ", found it not written" : ", found ");
            if (!missing)
                nt_write_scalar(found, p.type, &message);
            if (!p.is_output)
                nt_buf_printf(&message, " at byte %" PRIu64, p.byte);
            p.at.word = p.byte / 4;
            nt_fail_probe(r, word, &message, p.at);
            failed = true;
        }
        p.byte += NT_MAX(p.type.bits / 8, p.is_output ? 4 : 0);
    } while (r->line.length);
    return true;
}

static bool take_comparison(nt_runner *r, probe *p) {
    nt_span word = nt_span_word(&r->line);
    p->roughly = nt_span_is(word, "~=");
    return p->roughly || nt_span_is(word, "==") || nt_script_error(r, word, "== or ~=");
}

static bool has_fate(nt_runner *r, nt_span word, nt_expected fate) {
    nt_buf message = {0};
    bool holds = nt_expectation_holds(&(nt_expectation){fate, {.owner = 1}}, &r->machine, &message);
    if (!holds) {
        nt_fail_probe(r, word, &message, (nt_address){.owner = 1});
        r->line.length = 0;
    }
    return holds;
}

bool nt_script_probe(nt_runner *r) {
    nt_span what = nt_span_word(&r->line);
    probe p = {float_type};
    r->result.probes++;
    if (nt_span_is(what, "ssbo")) {
        return nt_take_type(r, &p.type) && nt_take_buffer(r, NT_SPACE_SSBO, &p.at.place) &&
               nt_take_count(r, 0, UINT32_MAX, "an offset", &p.byte) && take_comparison(r, &p) &&
               compare_values(r, p);
    }
    if (nt_span_is(what, "discarded")) {
        has_fate(r, what, NT_EXPECT_DISCARDED);
        return true;
    }
    p.is_output = true;
    p.at = nt_runner_slots(r, NT_SPACE_OUTPUT);
    p.roughly = p.clamped = nt_span_is(what, "color");
    if (!p.clamped && !nt_span_is(what, "output"))
        return nt_script_error(r, what, "ssbo, color, output or discarded");
    if (!nt_take_location(r, &p.byte) ||
        (!p.clamped && (!nt_take_type(r, &p.type) || !take_comparison(r, &p))))
        return false;
    return !has_fate(r, what, NT_EXPECT_KEPT) || compare_values(r, p);
}
