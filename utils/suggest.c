#include "utils/suggest.h"

enum { LONGEST = 63 };

/* Edit distance in which swapping two neighbours is one step. */
static unsigned edit_distance(nt_span a, nt_span b) {
    uint8_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            if (!i || !j) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = NT_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = NT_MIN(best, cost[i - 1][j - 1] + (a.text[i - 1] != b.text[j - 1]));
            if (i > 1 && j > 1 && a.text[i - 1] == b.text[j - 2] && a.text[i - 2] == b.text[j - 1])
                best = NT_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.length][b.length];
}

void nt_suggest(nt_suggestion *suggestion, const char *known) {
    nt_span typed = suggestion->typed, name = nt_span_of(known);
    size_t allowed = NT_MAX(1, typed.length / 3);
    if (typed.length > LONGEST || name.length > LONGEST ||
        NT_MAX(typed.length, name.length) - NT_MIN(typed.length, name.length) > allowed)
        return;
    unsigned distance = edit_distance(typed, name);
    if (distance > allowed || (suggestion->best && distance >= suggestion->distance))
        return;
    suggestion->best = known;
    suggestion->distance = distance;
}
