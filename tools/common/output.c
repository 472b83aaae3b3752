/* Writes files whole or not at all. The text gathers in a file that has no name, so nothing is left
 * behind however the process ends; the commit copies it beside the target and renames the copy. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/files.h"

struct nt_output {
    nt_buf name;  /* as the user gave it */
    char *target; /* with links followed; NULL when `stream` is the destination itself */
    FILE *stream;
    int error; /* errno of the first failure */
};

static bool fail(const char *path, const char *what, int error, nt_diags *diags) {
    nt_source file = {path};
    nt_error(diags, ((nt_loc){&file, NT_NO_OFFSET}), "file", "cannot %s: %s", what,
             strerror(error));
    return false;
}

/* Not mkstemp, whose files ignore the umask. */
static int create_beside(const char *target, nt_buf *name) {
    const char *slash = strrchr(target, '/');
    int folder = slash ? (int)(slash + 1 - target) : 0;
    for (unsigned attempt = 0;; attempt++) {
        name->length = 0;
        nt_buf_printf(name, "%.*s.nirtext-%d-%u", folder, target, (int)getpid(), attempt);
        int fd = open(nt_buf_text(name), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

static FILE *open_nameless(const char *target) {
    nt_buf name = {0};
    int fd = create_beside(target, &name);
    if (fd >= 0)
        unlink(nt_buf_text(&name));
    nt_buf_free(&name);
    return fd < 0 ? NULL : fdopen(fd, "w");
}

static FILE *open_stream(nt_output *output, const char *path) {
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return stdout;
    struct stat info;
    bool exists = stat(path, &info) == 0;
    if (exists && !S_ISREG(info.st_mode))
        return fopen(path, "we");
    if (exists && access(path, W_OK) != 0)
        return NULL;
    output->target = exists ? realpath(path, NULL) : strdup(path);
    return output->target ? open_nameless(output->target) : NULL;
}

nt_output *nt_output_open(const char *path, nt_diags *diags) {
    nt_output *output = nt_realloc(NULL, sizeof *output);
    *output = (nt_output){0};
    nt_buf_puts(&output->name, path ? path : "-");
    if ((output->stream = open_stream(output, path)))
        return output;
    fail(path, "write", errno, diags);
    nt_output_abandon(output);
    return NULL;
}

bool nt_output_write(nt_output *output, nt_span text) {
    if (!output->error && text.length && !fwrite(text.text, text.length, 1, output->stream))
        output->error = errno;
    return !output->error;
}

static bool copy_all(int from, int to) {
    ssize_t sent;
    for (off_t at = 0; (sent = sendfile(to, from, &at, 1 << 30)) > 0;)
        continue;
    return sent == 0;
}

/* Returns errno, or 0. */
static int publish(const nt_output *output) {
    nt_buf name = {0};
    struct stat old;
    int fd = create_beside(output->target, &name), error = 0;
    if (fd >= 0 && stat(output->target, &old) == 0)
        fchmod(fd, old.st_mode & 07777);
    if (fd < 0 || !copy_all(fileno(output->stream), fd))
        error = errno;
    if (fd >= 0 && (close(fd) != 0 || (!error && rename(nt_buf_text(&name), output->target) != 0)))
        error = errno;
    if (fd >= 0 && error)
        unlink(nt_buf_text(&name));
    nt_buf_free(&name);
    return error;
}

bool nt_output_commit(nt_output *output, nt_diags *diags) {
    if (!output->error && fflush(output->stream) != 0)
        output->error = errno;
    if (!output->error && output->target)
        output->error = publish(output);
    bool written = !output->error;
    /* nt_tool_finish speaks for standard output. */
    if (!written && output->stream != stdout)
        fail(nt_buf_text(&output->name), "write", output->error, diags);
    nt_output_abandon(output);
    return written;
}

void nt_output_abandon(nt_output *output) {
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    nt_buf_free(&output->name);
    free(output->target);
    free(output);
}

bool nt_write_file(const char *path, nt_span text, nt_diags *diags) {
    nt_output *output = nt_output_open(path, diags);
    if (!output)
        return false;
    nt_output_write(output, text);
    return nt_output_commit(output, diags);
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
