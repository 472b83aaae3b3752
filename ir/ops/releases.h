/* Mesa's releases, and sets of them. releases.tsv lists those that we have tables for, oldest
 * first, and features.tsv names what differs between them. Code never asks for a release by its
 * number: it asks for a feature, so that a new release is only rows of data. */
#pragma once

#include "ir/ops/ops_gen.h"
#include "utils/buf.h"

/* A set of releases: bit r stands for the nt_release r. Each NT_FEATURE_ is the set that has it.
 *
 * The text of a shader often fits several releases, so a shader has a set too. Three more bits then
 * say how far that set can be trusted. */
typedef uint32_t nt_releases;

enum {
    /* Nothing tells the release, as in a hand-written file. The newest gives the meaning, but the
     * operations and the forms of all the others are accepted too. */
    NT_RELEASES_ASSUMED = 1 << 28,
    /* The text has something that none of the set prints: a newer Mesa, a branch or a snapshot. */
    NT_RELEASES_UNLISTED = 1 << 29,
    /* It has things that ended with the set's oldest and things that came with its newest, so it
     * is from a release in between. Implies NT_RELEASES_UNLISTED. */
    NT_RELEASES_BETWEEN = 1 << 30,
    NT_DEFAULT_RELEASES = NT_RELEASES_ASSUMED | 1 << NT_RELEASE_NEWEST,
};

_Static_assert(NT_RELEASE_NEWEST < 28, "nt_releases is full");

/* No release has the number 0, which stands for the newest. */
static inline nt_releases nt_release_bit(nt_release release) {
    return 1U << (release ? release : NT_RELEASE_NEWEST);
}

/* These two take a set that is not empty. */
static inline nt_release nt_oldest_release(nt_releases set) {
    return (nt_release)__builtin_ctz(set & NT_ALL_RELEASES);
}

static inline nt_release nt_newest_release(nt_releases set) {
    return (nt_release)(31 - __builtin_clz(set & NT_ALL_RELEASES));
}

static inline bool nt_release_has(nt_release release, nt_releases feature) {
    return nt_release_bit(release) & feature;
}

static inline bool nt_all_have(nt_releases set, nt_releases feature) {
    return !(set & NT_ALL_RELEASES & ~feature);
}

#define nt_foreach_release(release, set)                                                           \
    for (nt_release release = NT_RELEASE_OLDEST; release <= NT_RELEASE_NEWEST; release++)          \
        if (nt_release_has(release, set))

/* What is left when both hold of one Mesa, as they do for two dumps of a log. Never empty: sets
 * that contradict each other give the releases from one to the other, and NT_RELEASES_BETWEEN.
 * Start from NT_DEFAULT_RELEASES, which yields to any set. */
nt_releases nt_narrow_releases(nt_releases a, nt_releases b);

/* "25.2" */
const char *nt_release_name(nt_release release);
/* "26.1", "25.0..25.2", "between 25.2 and 26.1" or, for any other unlisted set, "near 25.2". */
void nt_spell_releases(nt_releases set, nt_buf *out);
/* Reads what nt_spell_releases writes, an open range such as "26.1..", "before 26.2", or any of
 * Mesa's version numbers: "25.2.6", "26.3.0-devel". 0 if it is none of these. */
nt_releases nt_read_releases(nt_span text);
