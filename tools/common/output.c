/* Writes files whole or not at all: the text goes to a new file beside the target, which is then
 * renamed. A path that only leads to a file, as a link or /dev/stderr does, is written through.
 * Up to nt_write_parts, nothing here allocates, so that a signal handler can save a reproducer. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/cleanup.h"
#include "tools/common/files.h"

enum { MAX_LINKS = 40 };

typedef struct target {
    char path[PATH_MAX]; /* with the links at its end followed */
    int descriptor;      /* of ours that it names, or -1 */
    bool exists;
    struct stat info;
} target;

/* The code is that of any error about a file. Its address tells that this one is about writing. */
static const char write_error[] = "file";

bool nt_is_lost_output(const nt_diag *diag) {
    return diag->code == write_error;
}

bool nt_write_all(int fd, nt_span text) {
    for (ssize_t sent; text.length; text = (nt_span){text.text + sent, text.length - sent}) {
        if ((sent = TEMP_FAILURE_RETRY(write(fd, text.text, text.length))) < 0)
            return false;
    }
    return true;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* /dev/stderr and /dev/fd/N are links into /proc/self/fd. */
static int descriptor_named(const char *path) {
    char folder[PATH_MAX];
    struct stat ours, theirs;
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    const char *name = path + folder_length(path);
    bool is_ours = *name && !name[strspn(name, "0123456789")] && stat(folder, &theirs) == 0 &&
                   stat("/proc/self/fd", &ours) == 0 && nt_is_same_file(&ours, &theirs);
    return is_ours ? (int)strtol(name, NULL, 10) : -1;
}

/* Not realpath, for the file at the end of a link need not exist yet. Returns errno, or 0. */
static int find_target(const char *path, target *t) {
    *t = (target){.descriptor = !path || strcmp(path, "-") == 0 ? STDOUT_FILENO : -1};
    if (snprintf(t->path, sizeof t->path, "%s", path ?: "-") >= PATH_MAX)
        return ENAMETOOLONG;
    for (int links = 0; t->descriptor < 0; links++) {
        char next[PATH_MAX];
        t->descriptor = descriptor_named(t->path);
        ssize_t length = t->descriptor < 0 ? readlink(t->path, next, sizeof next) : -1;
        if (length <= 0)
            break;
        int kept = next[0] == '/' ? 0 : folder_length(t->path);
        if (links == MAX_LINKS || kept + length >= PATH_MAX)
            return links == MAX_LINKS ? ELOOP : ENAMETOOLONG;
        snprintf(t->path + kept, (size_t)(PATH_MAX - kept), "%.*s", (int)length, next);
    }
    t->exists = (t->descriptor < 0 ? stat(t->path, &t->info) : fstat(t->descriptor, &t->info)) == 0;
    if (t->descriptor >= 0)
        return t->exists ? 0 : errno;
    return !t->exists || access(t->path, W_OK) == 0 ? 0 : errno;
}

static bool is_stream(const target *t) {
    return t->descriptor >= 0 || (t->exists && !S_ISREG(t->info.st_mode));
}

bool nt_is_stream(const char *path) {
    target t;
    return find_target(path, &t) == 0 && is_stream(&t);
}

static int open_in_place(const target *t) {
    return t->descriptor >= 0 ? fcntl(t->descriptor, F_DUPFD_CLOEXEC, 0)
                              : open(t->path, O_WRONLY | O_TRUNC | O_CLOEXEC);
}

/* Not mkstemp, whose files ignore the umask. The caller calls nt_leftover_gone. */
static int create_beside(const target *t, char *name, nt_leftover *leftover) {
    nt_leftover_begin(leftover);
    int fd, attempt = 0;
    do {
        snprintf(name, PATH_MAX, "%.*s.nirtext-%d-%d", folder_length(t->path), t->path,
                 (int)getpid(), attempt++);
        fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (fd < 0 && errno == EEXIST);
    int error = errno;
    leftover->path = fd < 0 ? NULL : name;
    nt_leftover_made();
    errno = error;
    return fd;
}

static int write_and_close(int fd, const nt_span *parts, size_t count) {
    int error = fd < 0 ? errno : 0;
    for (size_t i = 0; !error && i < count; i++)
        error = nt_write_all(fd, parts[i]) ? 0 : errno;
    return fd >= 0 && close(fd) != 0 && !error ? errno : error;
}

int nt_write_parts(const char *path, const nt_span *parts, size_t count) {
    target t;
    int error = find_target(path, &t);
    if (error || is_stream(&t))
        return error ?: write_and_close(open_in_place(&t), parts, count);
    char name[PATH_MAX];
    nt_leftover leftover;
    int fd = create_beside(&t, name, &leftover);
    if (fd >= 0 && t.exists)
        fchmod(fd, t.info.st_mode & 07777);
    error = write_and_close(fd, parts, count);
    /* A rename would part a file from its other names. The copy has shown that there is room. */
    bool is_shared = t.exists && t.info.st_nlink > 1;
    if (!error && !is_shared && rename(name, t.path) != 0)
        error = errno;
    if (fd >= 0 && (error || is_shared))
        unlink(name);
    nt_leftover_gone(&leftover);
    return error || !is_shared ? error : write_and_close(open_in_place(&t), parts, count);
}

/* ---- Output that comes piece by piece gathers in a file that has no name. */

struct nt_output {
    nt_buf name; /* as the user gave it */
    bool gathers;
    FILE *stream;
    int error; /* errno of the first failure */
};

static bool fail(const char *path, const char *what, int error, nt_diags *diags) {
    nt_source file = {path};
    nt_error(diags, ((nt_loc){&file, NT_NO_OFFSET}), write_error, "cannot %s: %s", what,
             strerror(error));
    return false;
}

static int open_nameless(const target *t) {
    char name[PATH_MAX];
    nt_leftover leftover;
    int fd = create_beside(t, name, &leftover), error = errno;
    if (fd >= 0)
        unlink(name);
    nt_leftover_gone(&leftover);
    errno = error;
    return fd;
}

nt_output *nt_output_open(const char *path, nt_diags *diags) {
    target t;
    int error = find_target(path, &t);
    FILE *stream = t.descriptor == STDOUT_FILENO ? stdout : NULL;
    int fd = error || stream ? -1 : is_stream(&t) ? open_in_place(&t) : open_nameless(&t);
    if (!stream && (fd < 0 || !(stream = fdopen(fd, "w")))) {
        fail(path, "write", error ?: errno, diags);
        return NULL;
    }
    nt_output *output = nt_realloc(NULL, sizeof *output);
    *output = (nt_output){.gathers = !is_stream(&t), .stream = stream};
    nt_buf_puts(&output->name, path ?: "-");
    return output;
}

bool nt_output_write(nt_output *output, nt_span text) {
    if (!output->error && text.length && !fwrite(text.text, text.length, 1, output->stream))
        output->error = errno;
    return !output->error;
}

static int publish(nt_output *output) {
    size_t size = (size_t)ftello(output->stream);
    void *text = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, fileno(output->stream), 0) : NULL;
    if (text == MAP_FAILED)
        return errno;
    int error = nt_write_parts(nt_buf_text(&output->name), &(nt_span){text, size}, 1);
    if (size)
        munmap(text, size);
    return error;
}

bool nt_output_commit(nt_output *output, nt_diags *diags) {
    if (!output->error && fflush(output->stream) != 0)
        output->error = errno;
    if (!output->error && output->gathers)
        output->error = publish(output);
    bool written = !output->error;
    /* nt_tool_finish speaks for standard output. */
    if (!written && output->stream != stdout)
        fail(nt_buf_text(&output->name), "write", output->error, diags);
    nt_output_abandon(output);
    return written;
}

void nt_output_abandon(nt_output *output) {
    if (output->stream != stdout)
        fclose(output->stream);
    nt_buf_free(&output->name);
    free(output);
}

bool nt_write_file(const char *path, nt_span text, nt_diags *diags) {
    /* What went to standard output comes first, should both be one file. */
    fflush(stdout);
    if (!path || strcmp(path, "-") == 0)
        return fwrite(text.text, 1, text.length, stdout) == text.length;
    int error = nt_write_parts(path, &text, 1);
    return !error || fail(path, "write", error, diags);
}

bool nt_make_directory(const char *path, nt_diags *diags) {
    nt_buf prefix = {0};
    int error = 0;
    for (const char *at = path; *at && (!error || error == EEXIST); at++) {
        nt_buf_putc(&prefix, *at);
        if (at[1] == '/' || !at[1])
            error = mkdir(nt_buf_text(&prefix), 0777) == 0 ? 0 : errno;
    }
    nt_buf_free(&prefix);
    struct stat info;
    return (stat(path, &info) == 0 && S_ISDIR(info.st_mode)) ||
           fail(path, "make the folder", error ? error : ENOENT, diags);
}

bool nt_temporary_make(nt_temporary *file, nt_span text) {
    const char *folder = getenv("TMPDIR");
    nt_buf_printf(&file->name, "%s/nirtext-XXXXXX.nir", folder && *folder ? folder : "/tmp");
    nt_leftover_begin(&file->leftover);
    int fd = mkostemps(file->name.data, strlen(".nir"), O_CLOEXEC), error = errno;
    file->leftover.path = fd < 0 ? NULL : file->name.data;
    nt_leftover_made();
    errno = fd < 0 ? error : write_and_close(fd, &text, 1);
    return !errno;
}

void nt_temporary_remove(nt_temporary *file) {
    if (file->leftover.path)
        unlink(file->leftover.path);
    if (file->name.length)
        nt_leftover_gone(&file->leftover);
    nt_buf_free(&file->name);
}
