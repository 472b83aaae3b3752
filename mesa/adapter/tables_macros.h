/* The macros that the generated tables.c is written in. */
#pragma once

#include "adapter.h"

#define CALLBACK(function, source)                                                                 \
    static const nt_callback callback_##function = {(void (*)(void))function, #function, source};

/* Argument `n` goes to `place`, which may be a bit-field. */
#define SET_ONE(member, n, place)                                                                  \
    if (nt_v[n].count)                                                                             \
        place = AS_##member(nt_v[n].items[0]);
#define SET_EACH(member, n, place)                                                                 \
    nt_check_length(&nt_v[n], #place, ARRAY_SIZE(place));                                          \
    for (unsigned nt_i = 0; nt_i < nt_v[n].count; nt_i++)                                          \
        place[nt_i] = AS_##member(nt_v[n].items[nt_i]);
#define AS_number(item) (item).number
#define AS_real(item) (item).real
#define AS_callback(item) (void *)(item).callback

/* ---- Header lines, by the form in which Mesa prints them */

#define IF_KEY(name) if (strcmp(key, name) == 0)

#define READ_NUMBER(name, place, cast) IF_KEY(name) place = nt_take_header_number(&text);
#define READ_NAMED(name, place, cast) IF_KEY(name) place = nt_read_header_word(text);
#define READ_RANGES(name, place, cast) IF_KEY(name) place = nt_read_header_ranges(text);
#define READ_BITSET(name, place, cast)                                                             \
    IF_KEY(name) nt_read_header_bitset(text, place, ARRAY_SIZE(place));
#define READ_ARRAY(name, place, cast)                                                              \
    IF_KEY(name)                                                                                   \
    for (unsigned i = 0; i < ARRAY_SIZE(place); i++)                                               \
        place[i] = nt_take_header_number(&text);

#define WRITE_NUMBER(name, place, cast)                                                            \
    IF_KEY(name) fprintf(out, "   b->" #place " = " cast "%lld;\n", (long long)place);
#define WRITE_NAMED(name, place, cast) IF_KEY(name) nt_write_named_field(out, #place, cast, place);
#define WRITE_RANGES(name, place, cast)                                                            \
    IF_KEY(name) fprintf(out, "   b->" #place " = 0x%llxull;\n", (unsigned long long)place);
#define WRITE_ARRAY(name, place, cast)                                                             \
    IF_KEY(name)                                                                                   \
    for (unsigned i = 0; i < ARRAY_SIZE(place); i++)                                               \
        fprintf(out, "   b->" #place "[%u] = %u;\n", i, place[i]);
#define WRITE_BITSET(name, place, cast)                                                            \
    IF_KEY(name)                                                                                   \
    for (unsigned i = 0; i < 8 * sizeof place; i++)                                                \
        if (BITSET_TEST(place, i))                                                                 \
            fprintf(out, "   BITSET_SET(b->" #place ", %u);\n", i);
