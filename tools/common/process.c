/* A child gets a pipe for each stream that the caller wants, and one poll loop serves them all, so
 * that neither side can block the other. */
#include "tools/common/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tools/common/cleanup.h"
#include "tools/common/files.h"

enum { NUM_STREAMS = 3, BLOCK = 64 << 10, LONGEST_NAP_MS = 20, LEAST_OUTPUT_MIB = 64 };
#define SECONDS_BETWEEN_WEIGHINGS 0.05

int64_t nt_memory_limit_mib = NT_DEFAULT_MEMORY_MIB;
static _Thread_local volatile bool is_waiting;

/* By stream number; -1 where there is no pipe. */
typedef struct child {
    const nt_process_io *io;
    pid_t pid;
    int ours[NUM_STREAMS], theirs[NUM_STREAMS];
    nt_span unsent;
    size_t received, most_output;
    nt_leftover leftover;
    nt_span end_of_reply; /* has no text unless it is to be kept */
    bool is_kept;         /* it has replied, and is still running */
} child;

static child server;

double nt_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool nt_is_waiting_for_child(void) {
    return is_waiting;
}

static void close_end(int *fd) {
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void close_ends(int *fds) {
    for (int i = 0; i < NUM_STREAMS; i++)
        close_end(&fds[i]);
}

static bool open_pipes(child *c, const nt_process_io *io) {
    *c = (child){.io = io, .ours = {-1, -1, -1}, .theirs = {-1, -1, -1}, .unsent = io->input};
    /* A pass may well unroll or inline what it is given. */
    c->most_output = ((size_t)LEAST_OUTPUT_MIB << 20) + 16 * io->input.length;
    bool wanted[] = {true, io->output, io->errors};
    for (int i = 0; i < NUM_STREAMS; i++) {
        int ends[2];
        if (!wanted[i])
            continue;
        if (pipe2(ends, O_CLOEXEC) != 0)
            return false;
        c->ours[i] = ends[i == STDIN_FILENO];
        c->theirs[i] = ends[i != STDIN_FILENO];
        fcntl(c->ours[i], F_SETFL, O_NONBLOCK);
    }
    return true;
}

static void send_input(child *c) {
    if (c->ours[0] < 0)
        return;
    ssize_t sent = c->unsent.length ? write(c->ours[0], c->unsent.text, c->unsent.length) : 0;
    if (sent > 0)
        c->unsent = (nt_span){c->unsent.text + sent, c->unsent.length - (size_t)sent};
    if ((!c->unsent.length && !c->end_of_reply.text) || (sent < 0 && errno != EAGAIN))
        close_end(&c->ours[0]);
}

/* Whether anything came. */
static bool receive(child *c, int stream, nt_buf *into) {
    if (c->ours[stream] < 0)
        return false;
    char *at = nt_buf_reserve(into, BLOCK);
    ssize_t got = read(c->ours[stream], at, BLOCK);
    if (got == 0)
        close_end(&c->ours[stream]);
    if (got <= 0)
        return false;
    if (stream == STDERR_FILENO && c->io->echoes_errors && c->received < (1 << 20))
        nt_write_all(STDERR_FILENO, (nt_span){at, (size_t)got});
    into->length += (size_t)got;
    c->received += (size_t)got;
    return true;
}

static bool receive_both(child *c) {
    bool came = receive(c, STDOUT_FILENO, c->io->output);
    return receive(c, STDERR_FILENO, c->io->errors) || came;
}

static const char *read_proc(const char *format, long pid, char (*text)[1024]) {
    snprintf(*text, sizeof *text, format, pid, pid);
    int fd = open(*text, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, *text, sizeof *text - 1);
    close_end(&fd);
    (*text)[NT_MAX(got, 0)] = '\0';
    return *text;
}

/* The most that the process, or any one below it, holds. We weigh them rather than set an rlimit,
 * under which nothing built with a sanitizer can start, and whose effect looks like any crash. */
static int64_t resident_mib(long pid) {
    char text[1024], *end;
    const char *second = strchr(read_proc("/proc/%ld/statm", pid, &text), ' ');
    int64_t most = second ? strtoll(second, NULL, 10) * sysconf(_SC_PAGESIZE) >> 20 : 0;
    for (const char *at = read_proc("/proc/%ld/task/%ld/children", pid, &text);
         (pid = strtol(at, &end, 10)) > 0 && *end == ' '; at = end) {
        int64_t below = resident_mib(pid);
        most = NT_MAX(most, below);
    }
    return most;
}

static nt_process_result stop(child *c, nt_ending why, int64_t code) {
    nt_end_child(c->leftover.target);
    return (nt_process_result){why, (int)code};
}

static bool has_replied(const child *c) {
    const nt_buf *got = c->io->output;
    size_t length = c->end_of_reply.length;
    return length && got->length >= length &&
           !memcmp(got->data + got->length - length, c->end_of_reply.text, length);
}

/* The pipes do not tell when the child has gone, for it may close them early or leave them to
 * children of its own. So each wait is cut short, soon at first and then less and less so. */
static nt_process_result attend(child *c, bool weighs) {
    double now = nt_now(), weighed = now;
    double deadline = c->io->seconds > 0 ? now + c->io->seconds : INFINITY;
    int status = 0;
    for (long nap = 20000; waitpid(c->pid, &status, WNOHANG) == 0; now = nt_now()) {
        if (nt_interrupted())
            return stop(c, NT_NOT_STARTED, EINTR);
        if (now > deadline)
            return stop(c, NT_TIMED_OUT, 0);
        if (c->received > c->most_output)
            return stop(c, NT_TOO_MUCH_OUTPUT, (int64_t)(c->most_output >> 20));
        if (weighs && now > weighed + SECONDS_BETWEEN_WEIGHINGS) {
            weighed = now;
            if (resident_mib(c->pid) > nt_memory_limit_mib)
                return stop(c, NT_OUT_OF_MEMORY, nt_memory_limit_mib);
        }
        struct pollfd fds[] = {{c->unsent.length ? c->ours[0] : -1, POLLOUT},
                               {c->ours[1], POLLIN},
                               {c->ours[2], POLLIN}};
        int ready = ppoll(fds, NUM_STREAMS, &(struct timespec){0, nap}, NULL);
        nap = ready > 0 ? 20000 : NT_MIN(nap + nap / 2, LONGEST_NAP_MS * 1000000L);
        send_input(c);
        receive_both(c);
        if ((c->is_kept = has_replied(c)))
            return (nt_process_result){NT_EXITED, 0};
    }
    while (receive_both(c) && nt_now() < deadline && c->received <= c->most_output)
        continue;
    return WIFSIGNALED(status) ? (nt_process_result){NT_SIGNALLED, WTERMSIG(status)}
                               : (nt_process_result){NT_EXITED, WEXITSTATUS(status)};
}

/* Follows nt_leftover_begin, and the start of the child or the `error` of trying. */
static nt_process_result conclude(child *c, int error, bool weighs) {
    c->leftover.target = error ? 0 : c->io->seconds > 0 ? -c->pid : c->pid;
    is_waiting = true;
    nt_leftover_made();
    close_ends(c->theirs);
    nt_process_result result =
        error ? (nt_process_result){NT_NOT_STARTED, error} : attend(c, weighs);
    nt_leftover_gone(&c->leftover);
    is_waiting = false;
    if (!c->is_kept)
        close_ends(c->ours);
    return result;
}

static int spawn(child *c, const char *const *argv) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < NUM_STREAMS; i++) {
        if (c->theirs[i] >= 0)
            posix_spawn_file_actions_adddup2(&actions, c->theirs[i], i);
    }
    sigset_t ignored_here, none;
    sigemptyset(&none);
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                              (c->io->seconds > 0 ? POSIX_SPAWN_SETPGROUP : 0));
    int error = posix_spawnp(&c->pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

nt_process_result nt_process_program(const char *const *argv, const nt_process_io *io) {
    child c;
    int error = open_pipes(&c, io) ? 0 : errno;
    nt_leftover_begin(&c.leftover);
    return conclude(&c, error ?: spawn(&c, argv), true);
}

nt_process_result nt_process_ask(const char *const *argv, const nt_process_io *io, nt_span end) {
    bool is_running = server.is_kept;
    int error = is_running || open_pipes(&server, io) ? 0 : errno;
    server.io = io;
    server.unsent = io->input;
    server.received = 0;
    server.end_of_reply = end;
    server.is_kept = false;
    nt_leftover_begin(&server.leftover);
    return conclude(&server, error || is_running ? error : spawn(&server, argv), true);
}

void nt_process_dismiss(void) {
    if (!server.is_kept)
        return;
    server.is_kept = false;
    close_ends(server.ours);
    waitpid(server.pid, NULL, 0);
}

nt_process_result nt_process_shell(const char *command, const nt_process_io *io) {
    return nt_process_program((const char *[]){"/bin/sh", "-c", command, NULL}, io);
}

static _Noreturn void be_child(child *c, int (*job)(void *data, nt_buf *output), void *data) {
    /* Should its parent be killed outright, it still cleans up and goes. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    nt_leftovers_disown();
    close_ends(c->ours);
    if (c->theirs[2] >= 0)
        dup2(c->theirs[2], STDERR_FILENO);
    nt_buf output = {0};
    int status = job(data, &output);
    nt_write_all(c->io->output ? c->theirs[1] : STDOUT_FILENO, nt_buf_span(&output));
    _exit(status);
}

nt_process_result nt_process_fork(int (*job)(void *data, nt_buf *output), void *data,
                                  const nt_process_io *io) {
    child c;
    int error = open_pipes(&c, io) ? 0 : errno;
    /* The job is our own code, and minds the memory of its passes itself. */
    c.most_output = NT_MAX_WHOLE_FILE;
    nt_leftover_begin(&c.leftover);
    if (error || (c.pid = fork()) < 0)
        return conclude(&c, error ?: errno, false);
    /* Both sides set the group, since either may run first. */
    if (io->seconds > 0)
        setpgid(c.pid, c.pid);
    if (c.pid == 0)
        be_child(&c, job, data);
    close_end(&c.ours[0]);
    return conclude(&c, 0, false);
}

void nt_describe_ending(nt_process_result result, nt_buf *out) {
    switch (result.ending) {
    case NT_EXITED: nt_buf_printf(out, "exited with status %d", result.code); break;
    case NT_SIGNALLED:
        nt_buf_printf(out, "was killed by signal %d (%s)", result.code, strsignal(result.code));
        break;
    case NT_TIMED_OUT: nt_buf_puts(out, "ran out of time"); break;
    case NT_OUT_OF_MEMORY:
        nt_buf_printf(out, "went past the memory limit of %d MiB", result.code);
        break;
    case NT_TOO_MUCH_OUTPUT:
        nt_buf_printf(out, "went past the output limit of %d MiB", result.code);
        break;
    default:
        if (result.code == ENOMEM)
            nt_buf_puts(out, "ran out of memory");
        else
            nt_buf_printf(out, "could not start: %s", strerror(result.code));
    }
}
