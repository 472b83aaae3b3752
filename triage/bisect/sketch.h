/* A summary of a dump, made from its text alone. That is far cheaper than parsing, and works on a
 * dump that is damaged. */
#pragma once

#include "parser/parser.h"

enum { NT_SKETCH_BUCKETS = 512, NT_SKETCH_FORM_WORDS = 16, NT_HASH_DIGITS = 32 };

/* Whose dump it says it is. */
typedef struct nt_identity {
    uint8_t stage;                 /* nt_stage, or NT_STAGE_UNKNOWN */
    char hash[NT_HASH_DIGITS + 1]; /* the first four words of the source's; empty if it is zero */
    char name[64];
    uint64_t key; /* equal for all dumps of one source and stage */
} nt_identity;

/* A Bloom filter of kinds of instruction. */
typedef struct nt_forms {
    uint64_t words[NT_SKETCH_FORM_WORDS];
} nt_forms;

typedef struct nt_sketch {
    uint16_t counts[NT_SKETCH_BUCKETS]; /* of instructions and declarations, by their hashes */
    uint32_t total;
    nt_forms forms;
    nt_forms lowerable; /* those that optimisation does not bring back once they are gone */
    uint64_t variables; /* a Bloom filter of the global variables */
} nt_sketch;

void nt_sketch_dump(nt_span text, nt_identity *identity, nt_sketch *sketch);
/* About how many lines must be added and removed to turn one into the other. */
uint32_t nt_sketch_distance(const nt_sketch *a, const nt_sketch *b);
/* How much of the smaller is in the larger, in percent: a pass mostly adds or mostly removes. */
unsigned nt_sketch_likeness(const nt_sketch *a, const nt_sketch *b);
/* Adds `more` to `forms`, and returns whether any is new. */
bool nt_forms_add(nt_forms *forms, const nt_forms *more);
/* Whether `dump` has a lowerable form that is among `earlier`, and that `latest` has lost. */
bool nt_sketch_regains(const nt_forms *earlier, const nt_sketch *latest, const nt_sketch *dump);
