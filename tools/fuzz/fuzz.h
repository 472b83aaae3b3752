/* The parts of nir-fuzz. */
#pragma once

#include "tools/common/progress.h"
#include "tools/common/script.h"
#include "triage/generate/attempt.h"
#include "triage/generate/results.h"

typedef struct nt_campaign {
    nt_tool *tool;
    nt_sandbox box;
    nt_fuzz_plan plan;
    const char *folder;
    uint64_t count, max_findings;
    uint64_t shard, num_shards; /* it takes the cases whose number leaves that remainder */
    double deadline;            /* by nt_now */
    bool reduce, json;
    nt_texts mesa_fields; /* the user's own -mesa-option */

    nt_progress progress;
    nt_fuzz_results results;
    nt_status status;
} nt_campaign;

/* ---- campaign.c */

void nt_campaign_run(nt_campaign *campaign);
/* Gives Mesa the case's compiler options, as if `tool` had them as flags. */
void nt_campaign_configure(const nt_campaign *campaign, nt_tool *tool, nt_fuzz_case *of);

/* ---- findings.c */

/* Counts a failing case. If its fault is new, it is reduced, saved and announced. */
void nt_campaign_found(nt_campaign *campaign, uint64_t number, const nt_case_result *result);
