/* Words that each end in a NUL, from standard input and to standard output. */
#include <stdarg.h>
#include <unistd.h>

#include "adapter.h"

static char *next, *end;
static FILE *reply;

void nt_open_wire(void) {
    /* Whatever a pass or NIR_DEBUG prints goes with the errors, and cannot garble the reply. */
    reply = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IOLBF, 0);
}

/* Tables of names keep words of earlier requests, so each has memory of its own. */
bool nt_read_request(void) {
    size_t length;
    if (scanf("%zu", &length) != 1 || getchar() != '\0')
        return false;
    next = calloc(length + 1, 1);
    end = next + length;
    return fread(next, 1, length, stdin) == length;
}

char *nt_word(void) {
    char *word = next;
    next = MIN2(next + strlen(next) + 1, end);
    return word;
}

int64_t nt_number(void) {
    return (int64_t)strtoull(nt_word(), NULL, 10);
}

const void *nt_bytes(size_t length) {
    assert(length <= (size_t)(end - next));
    next += length;
    return memcpy(malloc(length), next - length, length);
}

bool nt_accept(const char *word) {
    return nt_is(next, word) && nt_word();
}

void nt_reply(const char *word) {
    fwrite(word, 1, strlen(word) + 1, reply);
}

void nt_flush_reply(void) {
    fflush(reply);
}

void nt_give_up(const char *word, const char *format, ...) {
    va_list args;
    va_start(args, format);
    nt_reply(word);
    nt_reply(ralloc_vasprintf(NULL, format, args));
    va_end(args);
    exit(0);
}
