/* The lines of an input that belong to no shader. In a log they are just the log. But if no shader
 * turns up, they may hold a fragment (fragment.h); and in a test, one that looks like NIR is a
 * slip.
 */
#pragma once

#include "parser/parser.h"

/* Zeroed is empty. */
typedef struct nt_skipped {
    /* From the first line that looks like an instruction, with quote marks blanked. Prose after
     * the last such line is cut off at the end; any between two is left for the parser to refuse.
     */
    nt_buf fragment;
    size_t fragment_length;
    uint64_t first_line, next_line;
    bool has_instruction, too_long;

    nt_buf slip; /* the first line that looks like NIR and has not been reported */
    uint64_t slip_line;
} nt_skipped;

/* Whether the trimmed line is NIR, or a slip of the pen away from the start of a declaration. */
bool nt_resembles_nir(nt_span line);

/* `line` is line `number` of the file. Fragments are gathered only while `no_shader_yet`. */
void nt_skipped_add(nt_skipped *skipped, nt_span line, uint64_t number, bool no_shader_yet);
/* Gives the chunk the fragment's text and first line, if there is one. */
bool nt_skipped_take_fragment(nt_skipped *skipped, nt_chunk *chunk);
/* Warns of the slip, if there is one. */
void nt_skipped_report(nt_skipped *skipped, const char *file, nt_diags *diags);
void nt_skipped_free(nt_skipped *skipped);
