#include "tools/common/guard.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "tools/common/child_pass.h"
#include "tools/common/cleanup.h"
#include "tools/common/files.h"
#include "triage/harness/reproducer.h"
#include "utils/out_of_memory.h"

enum { STACK_BYTES = 128 << 10, LEAST_IDLE_SECONDS = 5 };
#define TICK_SECONDS 0.1

static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
static struct sigaction old_actions[NT_COUNT(crashes)];

static _Thread_local struct {
    const nt_guard *volatile guard;
    pid_t owner; /* of the timer, which a fork does not inherit */
    timer_t timer;
    double started, last_seen, idle; /* the first two by the thread's CPU clock */
    long first_kib;
} watch;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void say(int fd, nt_span text) {
    nt_write_all(fd, text);
}

/* The buffers have room on the stack for all that they get, so they never allocate. */
static void report_death(const nt_guard *guard, nt_process_result ending) {
    char room[3][16 << 10];
    nt_buf message = {room[0], 0, sizeof room[0]}, text = {room[1], 0, sizeof room[1]};
    nt_failure failure = {0};
    nt_failure_set_pass(&failure, guard->step);
    nt_failure_set_ending(&failure, ending, nt_span_of(""), &text);
    nt_buf_printf(&message, "%.1000s:%llu: error: the pass %s %s", guard->chunk->file,
                  (unsigned long long)guard->chunk->first_line, failure.pass,
                  failure.reason + strlen("it "));
    text.length = 0;
    nt_buf_printf(&text, "%s [pass-%s]\n", nt_buf_text(&message),
                  failure.outcome == NT_OUTCOME_HANG ? "hung" : "crashed");
    if (guard->reproducer) {
        nt_buf comment = {room[2], 0, sizeof room[2]};
        nt_write_failure_comment(&failure, &comment);
        nt_span parts[] = {guard->run_line, nt_buf_span(&comment), guard->shader_text};
        bool written = nt_write_parts(guard->reproducer, parts, NT_COUNT(parts)) == 0;
        nt_buf_printf(&text, "%s the pass's input to %.1000s\n",
                      written ? "note: wrote" : "error: cannot write", guard->reproducer);
    }
    if (guard->log)
        say(STDERR_FILENO, (nt_span){guard->log->data, guard->log->length});
    say(STDERR_FILENO, nt_buf_span(&text));
    /* The results of earlier shaders. The pass may have died inside stdio, with its lock. */
    if (ftrylockfile(stdout) == 0)
        fflush(stdout);
    text.length = 0;
    nt_tool_json_error(guard->tool, NT_INVALID_IR, nt_buf_text(&message), &text);
    say(STDOUT_FILENO, nt_buf_span(&text));
}

static _Noreturn void die(nt_process_result ending) {
    /* Of two threads that die at once, one speaks. */
    static int dying;
    const nt_guard *guard = watch.guard;
    watch.guard = NULL;
    while (__atomic_exchange_n(&dying, 1, __ATOMIC_SEQ_CST))
        pause();
    if (guard->ending)
        *guard->ending = ending;
    else
        report_death(guard, ending);
    nt_remove_leftovers();
    _exit(NT_INVALID_IR);
}

/* A crash outside a pass is our own, and is left to the debugger or the sanitizer. */
static void on_crash(int number) {
    if (watch.guard)
        die((nt_process_result){NT_SIGNALLED, number});
    for (unsigned i = 0; i < NT_COUNT(crashes); i++)
        sigaction(crashes[i], &old_actions[i], NULL);
    raise(number);
}

static void on_exit_call(int status, void *unused) {
    (void)unused;
    if (watch.guard)
        die((nt_process_result){NT_EXITED, status});
}

static void tick_after(double seconds) {
    long nanoseconds = (long)(NT_MAX(NT_MIN(seconds, TICK_SECONDS), 1e-3) * 1e9);
    timer_settime(watch.timer, 0, &(struct itimerspec){.it_value = {0, nanoseconds}}, NULL);
}

/* The timer goes by the wall, so that it also finds a pass that sleeps or is deadlocked. One that
 * waits for a child is left to that child's own limits. */
static void on_tick(int number) {
    (void)number;
    if (!watch.guard)
        return;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    watch.first_kib = watch.first_kib ?: usage.ru_maxrss;
    if ((usage.ru_maxrss - watch.first_kib) >> 10 > nt_memory_limit_mib)
        die((nt_process_result){NT_OUT_OF_MEMORY, (int)nt_memory_limit_mib});
    double now = cpu_seconds(), left = watch.guard->seconds - (now - watch.started);
    bool is_idle = now - watch.last_seen < 1e-3 && !nt_is_waiting_for_child();
    watch.idle = is_idle ? watch.idle + NT_MIN(left, TICK_SECONDS) : 0;
    watch.last_seen = now;
    if (nt_is_waiting_for_child())
        watch.started = now;
    else if (left <= 0 || watch.idle > NT_MAX(watch.guard->seconds, LEAST_IDLE_SECONDS))
        die((nt_process_result){NT_TIMED_OUT});
    tick_after(left);
}

static void install_handlers(void) {
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESTART};
    for (unsigned i = 0; i < NT_COUNT(crashes); i++)
        sigaction(crashes[i], &action, &old_actions[i]);
    action.sa_handler = on_tick;
    sigaction(SIGVTALRM, &action, NULL);
    on_exit(on_exit_call, NULL);
}

/* A pass that recurses without end leaves no stack for the handler. */
static void prepare_thread(void) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, install_handlers);
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_size < STACK_BYTES) {
        void *memory =
            mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory != MAP_FAILED)
            sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = STACK_BYTES}, NULL);
    }
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
    event._sigev_un._tid = gettid();
    timer_create(CLOCK_MONOTONIC, &event, &watch.timer);
    watch.owner = getpid();
}

void nt_guard_enter(const nt_guard *guard) {
    if (watch.owner != getpid())
        prepare_thread();
    watch.started = watch.last_seen = cpu_seconds();
    watch.idle = 0;
    watch.first_kib = 0;
    watch.guard = guard;
    tick_after(guard->seconds);
}

void nt_guard_leave(void) {
    watch.guard = NULL;
}

void nt_guard_pass(void *guard, const nt_step *step) {
    nt_guard_leave();
    ((nt_guard *)guard)->step = step;
    if (step)
        nt_guard_enter(guard);
}

nt_guard nt_guard_for(const nt_tool *tool, const nt_chunk *chunk, size_t shader_bytes) {
    double usual = NT_DEFAULT_PASS_SECONDS + (double)shader_bytes * 20e-6;
    return (nt_guard){
        .seconds = tool->timeout ? (double)tool->timeout : usual, .tool = tool, .chunk = chunk};
}

/* In place of the library's, which aborts. */
void nt_out_of_memory(void) {
    if (watch.guard && watch.guard->ending)
        die((nt_process_result){NT_NOT_STARTED, ENOMEM});
    watch.guard = NULL;
    dprintf(STDERR_FILENO, "%s: error: out of memory\n", program_invocation_short_name);
    nt_remove_leftovers();
    _exit(NT_BAD_INPUT);
}

double nt_guard_seconds(void) {
    return watch.guard ? watch.guard->seconds : 0;
}
