/* What a log says outside its shaders: which pass ran, that Mesa's validator refused the result, or
 * that lines were lost. The reader gathers that, and hands it to the next shader. */
#pragma once

#include "parser/parser.h"

/* Zeroed is empty. */
typedef struct nt_remarks {
    char pass[sizeof((nt_chunk *)0)->pass];
    nt_dump_context context;
} nt_remarks;

/* `line` has no prefix. True if it announces a dump. */
bool nt_remarks_add(nt_remarks *remarks, nt_span line);
/* Whether the line is a logger's notice that it dropped others, or a person's that they cut some.
 */
bool nt_is_loss_notice(nt_span line);

/* These take a trimmed line that stands inside a dump, and say whether it is plainly some other
 * program's. A line in doubt stays, for the parser to refuse: to drop half an instruction could
 * leave a valid shader that means something else. */
bool nt_is_stray_above_code(nt_span line, bool past_header);
bool nt_is_stray_in_body(nt_span line, bool indented);

/* A hash of the whole numbers in a line's prefix, among which are the ids of its writer. */
uint64_t nt_prefix_ids(nt_span prefix);
