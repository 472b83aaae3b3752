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
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NUM_STREAMS = 3, BLOCK = 64 << 10, LONGEST_NAP_MS = 20, MAX_CAPTURE = 1 << 30 };

/* By stream number; -1 where there is no pipe. */
typedef struct child {
    const nt_process_io *io;
    pid_t pid;
    int ours[NUM_STREAMS], theirs[NUM_STREAMS];
    nt_span unsent;
} child;

double nt_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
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
    *c = (child){io, -1, {-1, -1, -1}, {-1, -1, -1}, io->input};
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
    if (!c->unsent.length || (sent < 0 && errno != EAGAIN))
        close_end(&c->ours[0]);
}

/* Whether anything came. A child that writes without end has its pipe closed on it. */
static bool receive(int *fd, nt_buf *into) {
    if (*fd < 0)
        return false;
    ssize_t got = read(*fd, nt_buf_reserve(into, BLOCK), BLOCK);
    if (got > 0)
        into->length += (size_t)got;
    if (got == 0 || into->length > MAX_CAPTURE)
        close_end(fd);
    return got > 0;
}

static bool receive_both(child *c) {
    bool came = receive(&c->ours[1], c->io->output);
    return receive(&c->ours[2], c->io->errors) || came;
}

/* The pipes do not tell when the child has gone, for it may close them early or leave them to
 * children of its own. So each wait is cut short, soon at first and then less and less so. */
static nt_process_result attend(child *c) {
    double deadline = c->io->seconds > 0 ? nt_now() + c->io->seconds : INFINITY;
    int status = 0;
    long nap = 20000;
    while (waitpid(c->pid, &status, WNOHANG) == 0) {
        if (nt_now() > deadline) {
            kill(-c->pid, SIGKILL);
            TEMP_FAILURE_RETRY(waitpid(c->pid, NULL, 0));
            return (nt_process_result){NT_TIMED_OUT};
        }
        struct pollfd fds[] = {{c->ours[0], POLLOUT}, {c->ours[1], POLLIN}, {c->ours[2], POLLIN}};
        int ready = ppoll(fds, NUM_STREAMS, &(struct timespec){0, nap}, NULL);
        nap = ready > 0 ? 20000 : NT_MIN(nap + nap / 2, LONGEST_NAP_MS * 1000000L);
        send_input(c);
        receive_both(c);
    }
    while (receive_both(c) && nt_now() < deadline)
        continue;
    return WIFSIGNALED(status) ? (nt_process_result){NT_SIGNALLED, WTERMSIG(status)}
                               : (nt_process_result){NT_EXITED, WEXITSTATUS(status)};
}

static nt_process_result conclude(child *c, int error) {
    close_ends(c->theirs);
    nt_process_result result = error ? (nt_process_result){NT_NOT_STARTED, error} : attend(c);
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
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF |
                                              (c->io->seconds > 0 ? POSIX_SPAWN_SETPGROUP : 0));
    int error = posix_spawnp(&c->pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

nt_process_result nt_process_program(const char *const *argv, const nt_process_io *io) {
    child c;
    return conclude(&c, open_pipes(&c, io) ? spawn(&c, argv) : errno);
}

nt_process_result nt_process_shell(const char *command, const nt_process_io *io) {
    return nt_process_program((const char *[]){"/bin/sh", "-c", command, NULL}, io);
}

static _Noreturn void be_child(child *c, int (*job)(void *data, nt_buf *output), void *data) {
    /* In a group of its own it does not hear Ctrl-C, so it must go when its parent does. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close_ends(c->ours);
    if (c->theirs[2] >= 0)
        dup2(c->theirs[2], STDERR_FILENO);
    nt_buf output = {0};
    int status = job(data, &output);
    ssize_t sent = 0;
    for (size_t at = 0; at < output.length && sent >= 0; at += (size_t)sent)
        sent = write(c->io->output ? c->theirs[1] : STDOUT_FILENO, output.data + at,
                     output.length - at);
    _exit(status);
}

nt_process_result nt_process_fork(int (*job)(void *data, nt_buf *output), void *data,
                                  const nt_process_io *io) {
    child c;
    if (!open_pipes(&c, io) || (c.pid = fork()) < 0)
        return conclude(&c, errno);
    /* Both sides set the group, since either may run first. */
    if (io->seconds > 0)
        setpgid(c.pid, c.pid);
    if (c.pid == 0)
        be_child(&c, job, data);
    close_end(&c.ours[0]);
    return conclude(&c, 0);
}

void nt_describe_ending(nt_process_result result, nt_buf *out) {
    switch (result.ending) {
    case NT_EXITED: nt_buf_printf(out, "exited with status %d", result.code); break;
    case NT_SIGNALLED:
        nt_buf_printf(out, "was killed by signal %d (%s)", result.code, strsignal(result.code));
        break;
    case NT_TIMED_OUT: nt_buf_puts(out, "ran out of time"); break;
    case NT_NOT_STARTED: nt_buf_printf(out, "could not start: %s", strerror(result.code)); break;
    }
}

void nt_shell_quote(nt_buf *out, const char *word) {
    static const char safe[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./,+:=@";
    const char *quote = *word && !word[strspn(word, safe)] ? "" : "'";
    nt_buf_puts(out, quote);
    for (; *word; word++) {
        if (*word == '\'')
            nt_buf_puts(out, "'\\'");
        nt_buf_putc(out, *word);
    }
    nt_buf_puts(out, quote);
}
