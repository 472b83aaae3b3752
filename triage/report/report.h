/* nir-report counts things in each shader after two pipelines, and compares the counts. */
#pragma once

#include "ir/ir.h"

typedef enum measure {
    INSTRS,
    ALU,
    ALU_WORK,
    MOV,
    BCSEL,
    CONST,
    PHI,
    TEX,
    DECL_REG,
    LOAD_REG,
    STORE_REG,
    REG_COPY,
    BLOCKS,
    IFS,
    LOOPS,
    IN_LOOP,
    LOOP_WORK,
    PREAMBLE,
    NUM_MEASURES,
} measure;

#define MEASURE_NAMES                                                                              \
    "instrs|alu|alu_work|mov|bcsel|const|phi|tex|decl_reg|load_reg|store_reg|reg_copy|blocks|ifs|" \
    "loops|in_loop|loop_work|preamble"

typedef struct counts {
    int64_t of[NUM_MEASURES];
} counts;

/* ---- counts.c */

counts nt_count_shader(const nt_shader *shader);

/* ---- summary.c */

typedef struct nt_report_row {
    const char *name;
    counts before, after;
    /* With -check, what became of its behaviour, and for all but "same" why; else NULL. */
    const char *check, *reason;
} nt_report_row;

typedef NT_VEC(nt_report_row) nt_report_rows;

/* Names the shaders helped and hurt in the measure `listed`, then sums up every measure. */
void nt_write_report(const nt_report_rows *rows, measure listed, nt_buf *out);
/* Appends the members `totals` and `shaders`. */
void nt_write_json_report(const nt_report_rows *rows, nt_buf *out);
