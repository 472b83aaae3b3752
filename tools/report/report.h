/* nir-report counts things in each shader after two pipelines, and compares the counts. */
#pragma once

#include "ir/ir.h"
#include "tools/common/tool.h"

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

counts count_shader(const nt_shader *shader);

/* ---- summary.c */

typedef struct report_row {
    const char *name;
    counts before, after;
    /* With -check, what became of its behaviour, and for all but "same" why; else NULL. */
    const char *check, *reason;
} report_row;

typedef NT_VEC(report_row) report_rows;

/* Names the shaders helped and hurt in the measure `listed`, then sums up every measure. */
void write_report(const report_rows *rows, measure listed, nt_buf *out);
void write_json_report(const report_rows *rows, nt_tool *tool, nt_status status, nt_buf *out);
