/* Lays a hand-written file out. It works on the text and not on the IR, so comments and the short
 * form stay. Only blanks change, and every line stays a line, because tests count lines in `@LINE`
 * and `expected-error @+1`. Formatting the result changes nothing. */
#pragma once

#include "parser/parser.h"

/* Appends to `out`. False, after an error, if the input is a log or cannot be read. A test that
 * expects errors is laid out although it has them. */
bool nt_format_text(const nt_source *source, const nt_parse_options *options, nt_buf *out,
                    nt_diags *diags);
