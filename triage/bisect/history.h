/* Tells which dumps of a log belong to one shader. Nothing in a log marks where a shader begins. */
#pragma once

#include "parser/parser.h"

typedef struct nt_lineages nt_lineages;

typedef enum nt_kinship {
    NT_KIN_NONE,     /* a new shader begins */
    NT_KIN_RESTART,  /* a shader that was seen is compiled anew, perhaps as another variant */
    NT_KIN_DOUBTFUL, /* it may be another shader, so a difference proves nothing */
    NT_KIN_SURE,
} nt_kinship;

typedef struct nt_ancestry {
    nt_kinship kinship;
    bool from_driver;
    uint64_t lineage;  /* from 1 */
    nt_chunk previous; /* for the last two kinships, the dump before; its text is the caller's */
} nt_ancestry;

nt_lineages *nt_lineages_new(void);
void nt_lineages_free(nt_lineages *lineages);
/* The lineage whose latest dump has just this text, or 0. */
uint64_t nt_lineages_repeat(nt_lineages *lineages, const nt_chunk *dump);
/* Takes the dump's text, and makes it the latest of its lineage. `shader` is what it parses to. */
nt_ancestry nt_lineages_follow(nt_lineages *lineages, nt_chunk *dump, const nt_shader *shader);
