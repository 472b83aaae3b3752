/* Tells which dumps of a log belong to one shader. Nothing in a log marks where a shader begins. */
#pragma once

#include "parser/parser.h"

typedef struct nt_shader_histories nt_shader_histories;

typedef enum nt_match_confidence {
    NT_MATCH_NONE,    /* a new shader begins */
    NT_MATCH_RESTART, /* a shader that was seen is compiled anew, perhaps as another variant */
    NT_MATCH_UNSURE,  /* it may be another shader, so a difference proves nothing */
    NT_MATCH_SURE,
} nt_match_confidence;

typedef struct nt_dump_match {
    nt_match_confidence confidence;
    bool from_driver;
    uint64_t history;  /* from 1 */
    nt_chunk previous; /* for the last two confidences, the dump before; its text is the caller's */
} nt_dump_match;

nt_shader_histories *nt_histories_new(void);
void nt_histories_free(nt_shader_histories *histories);
/* The history whose latest dump has just this text, or 0. */
uint64_t nt_histories_repeat(nt_shader_histories *histories, const nt_chunk *dump);
/* Takes the dump's text, and makes it the latest of its history. `shader` is what it parses to. */
nt_dump_match nt_histories_follow(nt_shader_histories *histories, nt_chunk *dump,
                                  const nt_shader *shader);
