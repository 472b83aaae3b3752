#include "tools/common/sandbox.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "tools/common/process.h"
#include "utils/span.h"

typedef struct shared {
    const nt_sandbox *box;
    nt_sandbox_job job;
    nt_failure failure;
    bool finished; /* a pass may also exit, with any status */
    max_align_t state[];
} shared;

static void time_pass(const nt_pipeline_search *search, bool entering) {
    const shared *memory = (const shared *)((char *)search->failure - offsetof(shared, failure));
    int64_t micros = entering ? (int64_t)(NT_MIN(memory->box->seconds, 1e9) * 1e6) : 0;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {micros / 1000000, micros % 1000000}},
              NULL);
}

static int be_child(void *data, nt_buf *output) {
    shared *memory = data;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(SIGPROF, SIG_DFL);
    nt_pipeline_search search = memory->box->search;
    search.failure = &memory->failure;
    search.around_pass = time_pass;
    memory->job(memory->state, &search, output);
    memory->finished = true;
    return 0;
}

/* A failed assertion tells one crash from another; the program's name before it does not. */
static nt_span assertion_in(nt_span errors) {
    while (errors.length) {
        nt_span line = nt_span_cut(&errors, '\n');
        if (nt_span_find(line, ": Assertion ")) {
            nt_span_cut(&line, ':');
            return nt_span_trim(line);
        }
    }
    return nt_span_of("");
}

static void record_death(nt_failure *failure, nt_process_result result, nt_span errors) {
    bool signalled = result.ending == NT_SIGNALLED, hung = signalled && result.code == SIGPROF;
    failure->outcome = hung ? NT_OUTCOME_HANG : NT_OUTCOME_CRASH;
    snprintf(failure->code, sizeof failure->code, "%s-%d", signalled ? "signal" : "exit",
             result.code);
    nt_buf reason = {0};
    nt_span assertion = assertion_in(errors);
    if (hung) {
        failure->code[0] = '\0';
        nt_buf_puts(&reason, "it ran out of time");
    } else if (assertion.length) {
        nt_buf_add(&reason, assertion.text, assertion.length);
    } else {
        nt_buf_puts(&reason, "it ");
        nt_describe_ending(result, &reason);
    }
    snprintf(failure->reason, sizeof failure->reason, "%s", nt_buf_text(&reason));
    nt_buf_free(&reason);
    if (!failure->in_pass)
        snprintf(failure->pass, sizeof failure->pass, "nirtext");
}

bool nt_sandbox_run(nt_sandbox *box, nt_sandbox_job job, void *state, size_t size) {
    shared *memory = mmap(NULL, sizeof *memory + size, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    *memory = (shared){box, job};
    memcpy(memory->state, state, size);
    nt_buf errors = {0};
    nt_process_io io = {.output = box->output, .errors = box->quiet ? &errors : NULL};
    nt_process_result result = nt_process_fork(be_child, memory, &io);
    bool finished = memory->finished;
    box->failure = memory->failure;
    if (!finished)
        record_death(&box->failure, result, nt_buf_span(&errors));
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
