/* Reads a .tsv file line by line, and its cells by their headings. Every fault is reported at its
 * cell, and reading goes on with a harmless value. */
#pragma once

#include "utils/diag.h"

enum { NT_MAX_COLUMNS = 32 };

typedef struct nt_table {
    const nt_source *source;
    nt_diags *diags;
    bool strict;
    nt_span rest;
    /* The caller knows a line of headings when it sees one, and copies it from `cells`. */
    nt_span headings[NT_MAX_COLUMNS], cells[NT_MAX_COLUMNS];
} nt_table;

typedef struct nt_named_value {
    char name[24]; /* empty at the end of a list */
    uint16_t value;
} nt_named_value;

nt_table nt_table_open(const nt_source *source, bool strict, nt_diags *diags);
/* Fills `cells`, skipping empty lines and comments. False at the end. */
bool nt_table_next_line(nt_table *t);
/* Reports the cells that stand under no heading. */
void nt_table_check_length(const nt_table *t);

/* NULL where there is no such column. */
const nt_span *nt_table_find_cell(const nt_table *t, const char *heading);
/* Empty for `-`, and where there is no such column. */
nt_span nt_table_cell(const nt_table *t, const char *heading);
/* 0 for an empty text. */
int nt_table_number(const nt_table *t, nt_span text, int least, int most);
unsigned nt_table_word(const nt_table *t, const nt_named_value *known, nt_span name,
                       const char *what);
/* The OR of a list of words. */
uint16_t nt_table_bits(const nt_table *t, const nt_named_value *known, nt_span list,
                       const char *what);

void nt_table_expected(const nt_table *t, nt_span at, const char *expected);
/* Only a warning unless `strict`, because the table may be for a later nirtext. */
void nt_table_unknown(const nt_table *t, nt_span at, const char *what, const char *suggestion);
