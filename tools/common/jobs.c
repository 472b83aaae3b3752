/* Items sit in a ring, from the oldest unfinished to the newest. Workers claim them in order; the
 * caller finishes the oldest whenever it is done, and waits for it when the ring is full. */
#include "tools/common/jobs.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "utils/arena.h"

enum { MAX_THREADS = 256, ITEMS_PER_THREAD = 8, STACK_SIZE = 16 << 20 };

typedef struct slot {
    void *item;
    bool done;
} slot;

struct nt_jobs {
    void (*work)(void *data, void *item);
    bool (*finish)(void *data, void *item);
    void *data;
    bool wants_more;
    unsigned max_threads, num_threads, capacity;
    pthread_t threads[MAX_THREADS];

    pthread_mutex_t lock; /* over all that follows */
    pthread_cond_t item_added, item_done;
    uint64_t finished, claimed, added; /* counts of items, in rising order */
    bool ending;
    slot ring[];
};

unsigned nt_num_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

nt_jobs *nt_jobs_new(int64_t threads, void (*work)(void *data, void *item),
                     bool (*finish)(void *data, void *item), void *data) {
    threads = threads > 0 ? threads : nt_num_cores();
    unsigned count = (unsigned)NT_MIN(threads, MAX_THREADS), capacity = count * ITEMS_PER_THREAD;
    nt_jobs *jobs = nt_realloc(NULL, sizeof *jobs + capacity * sizeof(slot));
    *jobs = (nt_jobs){work, finish, data, true, .max_threads = count, .capacity = capacity};
    pthread_mutex_init(&jobs->lock, NULL);
    pthread_cond_init(&jobs->item_added, NULL);
    pthread_cond_init(&jobs->item_done, NULL);
    return jobs;
}

/* These take the lock held, and let go of it round each callback. */

static void work_on_next(nt_jobs *jobs) {
    slot *next = &jobs->ring[jobs->claimed++ % jobs->capacity];
    pthread_mutex_unlock(&jobs->lock);
    jobs->work(jobs->data, next->item);
    pthread_mutex_lock(&jobs->lock);
    next->done = true;
    pthread_cond_signal(&jobs->item_done);
}

static void finish_until(nt_jobs *jobs, unsigned most_left) {
    while (jobs->finished < jobs->added) {
        slot *oldest = &jobs->ring[jobs->finished % jobs->capacity];
        if (oldest->done) {
            jobs->finished++;
            pthread_mutex_unlock(&jobs->lock);
            jobs->wants_more &= jobs->finish(jobs->data, oldest->item);
            pthread_mutex_lock(&jobs->lock);
        } else if (jobs->added - jobs->finished <= most_left) {
            return;
        } else if (jobs->num_threads) {
            pthread_cond_wait(&jobs->item_done, &jobs->lock);
        } else {
            work_on_next(jobs);
        }
    }
}

static void *be_worker(void *argument) {
    nt_jobs *jobs = argument;
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->ending) {
        if (jobs->claimed < jobs->added)
            work_on_next(jobs);
        else
            pthread_cond_wait(&jobs->item_added, &jobs->lock);
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}

/* If the system gives no thread at all, the caller's does the work. */
static void start_threads(nt_jobs *jobs) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    while (jobs->num_threads < NT_MIN(jobs->added, jobs->max_threads) &&
           pthread_create(&jobs->threads[jobs->num_threads], &attributes, be_worker, jobs) == 0)
        jobs->num_threads++;
    pthread_attr_destroy(&attributes);
}

bool nt_jobs_add(nt_jobs *jobs, void *item) {
    bool serial = jobs->max_threads == 1;
    pthread_mutex_lock(&jobs->lock);
    jobs->ring[jobs->added++ % jobs->capacity] = (slot){item};
    if (!serial && jobs->added > 1 && jobs->num_threads < jobs->max_threads)
        start_threads(jobs);
    pthread_cond_signal(&jobs->item_added);
    finish_until(jobs, serial ? 0 : jobs->capacity - 1);
    pthread_mutex_unlock(&jobs->lock);
    return jobs->wants_more;
}

void nt_jobs_end(nt_jobs *jobs) {
    pthread_mutex_lock(&jobs->lock);
    finish_until(jobs, 0);
    jobs->ending = true;
    pthread_cond_broadcast(&jobs->item_added);
    pthread_mutex_unlock(&jobs->lock);
    for (unsigned i = 0; i < jobs->num_threads; i++)
        pthread_join(jobs->threads[i], NULL);
    pthread_cond_destroy(&jobs->item_done);
    pthread_cond_destroy(&jobs->item_added);
    pthread_mutex_destroy(&jobs->lock);
    free(jobs);
}
