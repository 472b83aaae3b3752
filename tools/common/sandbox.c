#include "tools/common/sandbox.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "tools/common/child_pass.h"
#include "utils/out_of_memory.h"

typedef struct shared {
    const nt_sandbox *box;
    nt_sandbox_job job;
    nt_guard guard;
    nt_failure failure;
    nt_process_result ending; /* if the guard saw it */
    bool finished;
    max_align_t state[];
} shared;

/* Set only in a child. A job may copy its search and change any member, so none can lead here. */
static const nt_guard *child_guard;

static void guard_pass(const nt_pipeline_search *search, bool entering) {
    (void)search;
    if (entering)
        nt_guard_enter(child_guard);
    else
        nt_guard_leave();
}

static int be_child(void *data, nt_buf *output) {
    shared *memory = data;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    nt_pipeline_search search = memory->box->search;
    search.failure = &memory->failure;
    search.around_pass = guard_pass;
    child_guard = &memory->guard;
    memory->job(memory->state, &search, output);
    memory->finished = true;
    return 0;
}

static void record_death(nt_failure *failure, nt_process_result ending, nt_span errors) {
    nt_buf scratch = {0};
    nt_failure_set_ending(failure, ending, errors, &scratch);
    nt_buf_free(&scratch);
    if (!failure->in_pass)
        NT_SET_TEXT(failure->pass, "nirtext");
}

bool nt_sandbox_run(nt_sandbox *box, nt_sandbox_job job, void *state, size_t size) {
    shared *memory = mmap(NULL, sizeof *memory + size, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        nt_out_of_memory();
    *memory = (shared){.box = box,
                       .job = job,
                       .guard = {box->seconds, &memory->ending},
                       .ending = {NT_NUM_ENDINGS}};
    memcpy(memory->state, state, size);
    nt_buf errors = {0};
    nt_process_io io = {.output = box->output, .errors = box->quiet ? &errors : NULL};
    nt_process_result result = nt_process_fork(be_child, memory, &io);
    bool finished = memory->finished;
    box->failure = memory->failure;
    if (!finished)
        record_death(&box->failure,
                     memory->ending.ending == NT_NUM_ENDINGS ? result : memory->ending,
                     nt_buf_span(&errors));
    memcpy(state, memory->state, size);
    munmap(memory, sizeof *memory + size);
    nt_buf_free(&errors);
    return finished;
}

/* glibc frees its allocator's locks in a forked child. The AddressSanitizer of GCC 12 does not, so
 * a child would wait for ever on a lock that another thread held at the fork. */
extern void __asan_init(void) __attribute__((weak));

int64_t nt_sandbox_threads(int64_t wanted) {
    return __asan_init ? 1 : wanted;
}

typedef struct diagnosis {
    const nt_shader *shader;
    bool narrow;
} diagnosis;

static void diagnose(void *state, nt_pipeline_search *search, nt_buf *output) {
    (void)output;
    const diagnosis *wanted = state;
    nt_search_diagnose(search, wanted->shader, wanted->narrow);
}

nt_failure nt_sandbox_diagnose(const nt_sandbox *box, const nt_shader *shader, bool narrow) {
    nt_sandbox own = *box;
    nt_sandbox_run(&own, diagnose, &(diagnosis){shader, narrow}, sizeof(diagnosis));
    return own.failure;
}
