/* The list is locked only with signals blocked, so a handler can take the lock too. It never gives
 * it back: other threads then stop at their next child, and do not report the killed ones. */
#include "tools/common/cleanup.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static nt_leftover *leftovers;
static sigset_t old_mask; /* of the thread that has the lock */
static bool has_handlers;
static int grace_ms = 600;
static atomic_bool survives, interrupted;

static void take_lock(void) {
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    pthread_mutex_lock(&lock);
    old_mask = old;
}

void nt_leftover_made(void) {
    sigset_t old = old_mask;
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void end_children(const nt_leftover *first) {
    for (const nt_leftover *each = first; each; each = each->next) {
        if (each->target)
            kill(each->target, SIGTERM);
    }
    int waited = 0;
    for (const nt_leftover *each = first; each; each = each->next) {
        pid_t pid = abs(each->target), ended = 0;
        while (pid && !(ended = waitpid(pid, NULL, WNOHANG)) && waited++ < grace_ms)
            nanosleep(&(struct timespec){0, 1000000}, NULL);
        /* A group may outlive its leader. */
        if (pid && (!ended || each->target < 0))
            kill(each->target, SIGKILL);
        if (pid && !ended)
            TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    }
}

void nt_end_child(pid_t target) {
    end_children(&(nt_leftover){target});
}

void nt_remove_leftovers(void) {
    take_lock();
    for (const nt_leftover *each = leftovers; each; each = each->next) {
        if (each->path)
            unlink(each->path);
    }
    end_children(leftovers);
}

static void on_signal(int number) {
    if (number != SIGHUP && survives && !atomic_exchange(&interrupted, true))
        return;
    nt_remove_leftovers();
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

/* A signal that is ignored, as under nohup, stays so. */
static void install_handlers(void) {
    for (unsigned i = 0; !has_handlers && i < NT_COUNT(signals); i++) {
        struct sigaction old, action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
        sigfillset(&action.sa_mask);
        if (sigaction(signals[i], NULL, &old) == 0 && (old.sa_handler != SIG_IGN || survives))
            sigaction(signals[i], &action, NULL);
    }
    has_handlers = true;
}

void nt_leftover_begin(nt_leftover *leftover) {
    take_lock();
    install_handlers();
    *leftover = (nt_leftover){.next = leftovers};
    leftovers = leftover;
}

void nt_leftovers_disown(void) {
    leftovers = NULL;
    survives = interrupted = false;
    /* It must be done with its own children before its parent loses patience. */
    grace_ms /= 2;
    nt_leftover_made();
}

void nt_leftover_gone(nt_leftover *leftover) {
    take_lock();
    nt_leftover **link = &leftovers;
    while (*link != leftover)
        link = &(*link)->next;
    *link = leftover->next;
    nt_leftover_made();
}

void nt_survive_interrupt(void) {
    take_lock();
    survives = true;
    has_handlers = false;
    install_handlers();
    nt_leftover_made();
}

bool nt_interrupted(void) {
    return interrupted;
}
