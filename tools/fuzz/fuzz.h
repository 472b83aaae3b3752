/* The parts of nir-fuzz. */
#pragma once

#include "tools/common/progress.h"
#include "tools/common/script.h"
#include "triage/generate/cases.h"

/* One fault, however many cases show it. */
typedef struct nt_finding {
    nt_failure first, reduced; /* on the first case as it was generated, and on the test */
    nt_fuzz_case from;
    const char *pipeline; /* of that case */
    const char *file;     /* the test, or NULL if it could not be written */
    uint32_t num_instrs;
    uint64_t num_cases;
    struct nt_finding *same_as; /* an earlier one that it turned out to be, or NULL */
} nt_finding;

typedef struct nt_campaign {
    nt_tool *tool;
    nt_sandbox box;
    const char *folder;
    uint64_t seed, count, max_findings;
    uint64_t shard, num_shards; /* it takes the cases whose number leaves that remainder */
    uint32_t size;
    double deadline; /* by nt_now */
    bool reduce, json;

    nt_progress progress;
    uint64_t outcomes[NT_NUM_OUTCOMES]; /* counts of cases */
    NT_VEC(nt_finding *) findings;
    uint64_t num_distinct;
    nt_status status;
} nt_campaign;

/* ---- campaign.c */

void nt_campaign_run(nt_campaign *campaign);
/* The user's pipeline, or else the case's own. */
void nt_campaign_pipeline(const nt_campaign *campaign, nt_fuzz_case of, nt_buf *out);
/* The few inputs with which a case is first tried. */
nt_check_options nt_campaign_quick_options(const nt_campaign *campaign, nt_fuzz_case of);

/* ---- findings.c */

/* Counts a failing case. If its fault is new, it is reduced, saved and announced. */
void nt_campaign_found(nt_campaign *campaign, nt_fuzz_case from, const nt_failure *failure);
