/* What every folder uses: statuses, bit tricks and a seeded random stream. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The numbers are the tools' exit statuses. */
typedef enum nt_status {
    NT_OK = 0,
    NT_BAD_INPUT = 1,
    NT_INVALID_IR = 2, /* made by a pass */
    NT_DIFFERS = 3,
    NT_INCONCLUSIVE = 4,
} nt_status;

#define NT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define NT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define NT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define NT_LIKELY(x) __builtin_expect(!!(x), 1)
#define NT_UNLIKELY(x) __builtin_expect(!!(x), 0)
#define NT_ALWAYS_INLINE inline __attribute__((always_inline))
#define NT_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

/* Text that is neither owned nor terminated. Print it with "%.*s" and NT_SPAN_ARGS. */
typedef struct nt_span {
    const char *text;
    size_t length;
} nt_span;

#define NT_SPAN_ARGS(span) (int)(span).length, (span).text

static inline nt_span nt_span_of(const char *text) {
    return (nt_span){text, strlen(text)};
}

static inline bool nt_span_is(nt_span span, const char *text) {
    return span.length == strlen(text) && memcmp(span.text, text, span.length) == 0;
}

static inline bool nt_span_starts(nt_span span, const char *prefix) {
    return span.length >= strlen(prefix) && memcmp(span.text, prefix, strlen(prefix)) == 0;
}

static inline uint64_t nt_bit_mask(unsigned bits) {
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

static inline int64_t nt_sign_extend(uint64_t value, unsigned bits) {
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline bool nt_is_pow2(uint64_t value) {
    return value && !(value & (value - 1));
}

/* A bijection that spreads every input bit over the result (the SplitMix64 finaliser). */
static inline uint64_t nt_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

static inline uint64_t nt_hash_combine(uint64_t hash, uint64_t value) {
    return nt_mix(hash * UINT64_C(0x9e3779b97f4a7c15) + value + 1);
}

typedef struct nt_rng {
    uint64_t state; /* any seed will do */
} nt_rng;

static inline uint64_t nt_rng_next(nt_rng *rng) {
    return nt_mix(rng->state += UINT64_C(0x9e3779b97f4a7c15));
}

static inline uint32_t nt_rng_below(nt_rng *rng, uint32_t bound) {
    return (uint32_t)((nt_rng_next(rng) >> 32) * bound >> 32);
}
