/* Reads a file or standard input as a stream of plain bytes, decompressing on the way. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/codec.h"
#include "tools/common/files.h"

enum { BLOCK = 64 << 10 };

struct nt_input {
    nt_source source; /* only its name */
    nt_diags *diags;
    int fd;
    bool started, ended, failed;
    uint64_t size, consumed; /* of the file itself; the size is 0 for a pipe */
    nt_decompressor *decoder;
    nt_flow flow; /* its input is what `block` still holds */
    uint8_t block[];
};

const char *nt_input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static nt_loc whole(const nt_source *source) {
    return (nt_loc){source, NT_NO_OFFSET};
}

nt_input *nt_input_open(const char *path, nt_diags *diags) {
    nt_source source = {nt_input_name(path)};
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        nt_error(diags, whole(&source), "file", "cannot open: %s", strerror(errno));
        return NULL;
    }
    nt_input *input = nt_realloc(NULL, sizeof *input + BLOCK);
    *input = (nt_input){source, diags, fd, .flow = {input->block, input->block}};
    struct stat info;
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode))
        input->size = (uint64_t)info.st_size;
    return input;
}

static ptrdiff_t read_raw(nt_input *input, void *bytes, size_t capacity) {
    if (input->ended)
        return 0;
    ptrdiff_t got = TEMP_FAILURE_RETRY(read(input->fd, bytes, capacity));
    if (got < 0)
        nt_error(input->diags, whole(&input->source), "file", "cannot read: %s", strerror(errno));
    else
        input->consumed += (uint64_t)got;
    input->ended = got == 0;
    return got;
}

/* Refills the block, which must be empty, with at least `least` bytes if the file has them. */
static bool fill(nt_input *input, size_t least, size_t most) {
    size_t length = 0;
    while (length < least && !input->ended) {
        ptrdiff_t got = read_raw(input, input->block + length, most - length);
        if (got < 0)
            return false;
        length += (size_t)got;
    }
    input->flow.in = input->block;
    input->flow.in_end = input->block + length;
    return true;
}

static ptrdiff_t read_plain(nt_input *input, char *bytes, size_t capacity) {
    size_t held = NT_MIN((size_t)(input->flow.in_end - input->flow.in), capacity);
    memcpy(bytes, input->flow.in, held);
    input->flow.in += held;
    ptrdiff_t got = held < capacity ? read_raw(input, bytes + held, capacity - held) : 0;
    return got < 0 ? got : (ptrdiff_t)held + got;
}

static ptrdiff_t read_compressed(nt_input *input, uint8_t *bytes, size_t capacity) {
    nt_flow *flow = &input->flow;
    flow->out = bytes;
    flow->out_end = bytes + capacity;
    for (;;) {
        if (flow->in == flow->in_end && !fill(input, 1, BLOCK))
            return -1;
        bool starved = flow->in == flow->in_end;
        nt_decompressed result = nt_decompress(input->decoder, flow);
        if (result != NT_DECODE_ERROR &&
            (flow->out != bytes || (starved && result == NT_DECODE_COMPLETE)))
            return flow->out - bytes;
        if (result == NT_DECODE_ERROR || starved) {
            nt_error(input->diags, whole(&input->source), "file", "the %s data is %s",
                     nt_decompressor_name(input->decoder),
                     result == NT_DECODE_ERROR ? nt_decompressor_fault(input->decoder)
                                               : "cut short");
            return -1;
        }
    }
}

static ptrdiff_t read_some(nt_input *input, char *bytes, size_t capacity) {
    if (!input->started) {
        input->started = true;
        if (!fill(input, NT_MAGIC_LENGTH, NT_MAGIC_LENGTH))
            return -1;
        nt_span start = {(char *)input->block, input->consumed};
        const char *unread = nt_unread_format(start);
        if (unread) {
            nt_error(input->diags, whole(&input->source), "file",
                     "this is a %s file; unpack it first, or use gzip, xz or zstd", unread);
            return -1;
        }
        input->decoder = nt_decompressor_for(start);
    }
    return input->decoder ? read_compressed(input, (uint8_t *)bytes, capacity)
                          : read_plain(input, bytes, capacity);
}

ptrdiff_t nt_input_read(void *stream, char *bytes, size_t capacity) {
    nt_input *input = stream;
    ptrdiff_t got = input->failed ? -1 : capacity ? read_some(input, bytes, capacity) : 0;
    input->failed = got < 0;
    return got;
}

double nt_input_fraction(const nt_input *input) {
    return input->size ? NT_MIN(1.0, (double)input->consumed / (double)input->size) : -1;
}

bool nt_input_is_compressed(const nt_input *input) {
    return input->decoder;
}

void nt_input_close(nt_input *input) {
    if (!input)
        return;
    close(input->fd);
    nt_decompressor_free(input->decoder);
    free(input);
}

bool nt_read_file(const char *path, nt_buf *out, nt_diags *diags) {
    nt_input *input = nt_input_open(path, diags);
    if (!input)
        return false;
    size_t start = out->length;
    ptrdiff_t got;
    while ((got = nt_input_read(input, nt_buf_reserve(out, BLOCK), BLOCK)) > 0) {
        out->length += (size_t)got;
        if (out->length - start > NT_MAX_WHOLE_FILE) {
            nt_error(diags, whole(&input->source), "limit", "the file is larger than %d MiB",
                     NT_MAX_WHOLE_FILE >> 20);
            break;
        }
    }
    nt_input_close(input);
    return got == 0;
}
