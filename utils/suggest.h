/* "Did you mean": offer each known name in turn, then read `best`. */
#pragma once

#include "utils/base.h"

typedef struct nt_suggestion {
    nt_span typed;
    const char *best; /* NULL while nothing is close */
    unsigned distance;
} nt_suggestion;

void nt_suggest(nt_suggestion *suggestion, const char *known);
