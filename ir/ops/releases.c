/* Narrows, spells and reads sets of releases. */
#include "ir/ops/releases.h"

#include "utils/span.h"

extern const char nt_release_names[NT_RELEASE_NEWEST + 1][8];

const char *nt_release_name(nt_release release) {
    return nt_release_names[release ? release : NT_RELEASE_NEWEST];
}

/* Empty if `oldest` is past `newest`. */
static nt_releases range(unsigned oldest, unsigned newest) {
    return ((2U << newest) - 1) & ~((1U << oldest) - 1) & NT_ALL_RELEASES;
}

static nt_releases between(unsigned older, unsigned newer) {
    return range(older, newer) | NT_RELEASES_BETWEEN | NT_RELEASES_UNLISTED;
}

/* The newest release whose additions the text shows. */
static nt_release shown_since(nt_releases set) {
    return set & NT_RELEASES_BETWEEN ? nt_newest_release(set) : nt_oldest_release(set);
}

/* The oldest release after which something in the text was dropped. */
static nt_release shown_until(nt_releases set) {
    return set & NT_RELEASES_BETWEEN ? nt_oldest_release(set) : nt_newest_release(set);
}

nt_releases nt_narrow_releases(nt_releases a, nt_releases b) {
    if ((a | b) & NT_RELEASES_ASSUMED)
        return a & NT_RELEASES_ASSUMED ? b : a;
    nt_releases common = a & b & NT_ALL_RELEASES;
    if (common && !((a | b) & NT_RELEASES_BETWEEN))
        return common | ((a | b) & NT_RELEASES_UNLISTED);
    unsigned since = NT_MAX(shown_since(a), shown_since(b));
    unsigned until = NT_MIN(shown_until(a), shown_until(b));
    return since > until ? between(until, since) : range(since, until) | NT_RELEASES_UNLISTED;
}

void nt_spell_releases(nt_releases set, nt_buf *out) {
    const char *oldest = nt_release_name(nt_oldest_release(set));
    const char *newest = nt_release_name(nt_newest_release(set));
    if ((set & (NT_RELEASES_BETWEEN | NT_RELEASES_UNLISTED)) == NT_RELEASES_UNLISTED)
        nt_buf_puts(out, "near ");
    if (set & NT_RELEASES_BETWEEN)
        nt_buf_printf(out, "between %s and %s", oldest, newest);
    else if (oldest != newest)
        nt_buf_printf(out, "%s..%s", oldest, newest);
    else
        nt_buf_puts(out, oldest);
}

/* A number that sorts as Mesa's "YEAR.N[.PATCH][-TAG]" does, or 0. It is even for a release. The
 * snapshots called YEAR.N.0-devel lead up to YEAR.N, and get the odd number below it. */
static unsigned version_order(nt_span text) {
    nt_span numbers = nt_span_cut(&text, '-');
    int64_t year, quarter, patch = 0;
    if (!nt_span_to_int(nt_span_cut(&numbers, '.'), &year) ||
        !nt_span_to_int(nt_span_cut(&numbers, '.'), &quarter) ||
        (numbers.length && !nt_span_to_int(numbers, &patch)) || year < 1 || year > 999 ||
        quarter < 0 || quarter > 9)
        return 0;
    return (unsigned)(year * 10 + quarter) * 2 - nt_span_starts(text, "devel");
}

static unsigned release_order(nt_release release) {
    return version_order(nt_span_of(nt_release_name(release)));
}

/* A version that is not listed is known by the listed ones on either side of it. */
static nt_releases read_version(nt_span text) {
    unsigned order = version_order(text);
    if (!order)
        return 0;
    nt_foreach_release(release, NT_ALL_RELEASES) {
        if (order == release_order(release))
            return nt_release_bit(release);
        if (order < release_order(release))
            return release == NT_RELEASE_OLDEST ? nt_release_bit(release) | NT_RELEASES_UNLISTED
                                                : between(release - 1, release);
    }
    return nt_release_bit(NT_RELEASE_NEWEST) | NT_RELEASES_UNLISTED;
}

/* An end that is left out is open. */
static nt_releases read_range(nt_span from, nt_span to) {
    nt_releases first = from.length ? read_version(from) : NT_ALL_RELEASES;
    nt_releases last = to.length ? read_version(to) : NT_ALL_RELEASES;
    return first && last ? range(nt_oldest_release(first), nt_newest_release(last)) : 0;
}

static nt_releases read_set(nt_span text) {
    bool is_between = nt_span_take(&text, "between ");
    const char *separator = is_between ? " and " : "..", *at = nt_span_find(text, separator);
    if (!at)
        return is_between ? 0 : read_version(text);
    nt_releases set = read_range(nt_span_between(text.text, at),
                                 nt_span_between(at + strlen(separator), nt_span_end(text)));
    return is_between && set & (set - 1) ? set | NT_RELEASES_BETWEEN | NT_RELEASES_UNLISTED : set;
}

static nt_releases unlisted(nt_releases set) {
    return set ? set | NT_RELEASES_UNLISTED : 0;
}

nt_releases nt_read_releases(nt_span text) {
    text = nt_span_trim(text);
    if (nt_span_take(&text, "before ")) {
        nt_releases limit = read_version(text);
        return unlisted(limit ? range(NT_RELEASE_OLDEST, nt_newest_release(limit) - 1) : 0);
    }
    return nt_span_take(&text, "near ") ? unlisted(read_set(text)) : read_set(text);
}
