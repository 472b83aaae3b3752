/* Does work on several threads and takes the results in order.
 *
 *     nt_jobs *jobs = nt_jobs_new(tool.jobs, work, finish, &state);
 *     while (more && nt_jobs_add(jobs, next_item()))
 *         ;
 *     nt_jobs_end(jobs);
 *
 * `work` runs on any thread. `finish` runs on the caller's, inside nt_jobs_add and nt_jobs_end,
 * once for every item and in the order of adding; it frees the item. Only a few items for each
 * thread are held at once, and no thread is started before the second item. */
#pragma once

#include "utils/base.h"

typedef struct nt_jobs nt_jobs;

/* `threads` is 0 for one for each core. `finish` returns false to ask for no more items. */
nt_jobs *nt_jobs_new(int64_t threads, void (*work)(void *data, void *item),
                     bool (*finish)(void *data, void *item), void *data);
/* Always takes the item. False once a `finish` has returned false. */
bool nt_jobs_add(nt_jobs *jobs, void *item);
/* Finishes all that was added, and frees `jobs`. */
void nt_jobs_end(nt_jobs *jobs);
/* The cores that this process may use. */
unsigned nt_num_cores(void);
