#include "tools/common/codec.h"

#define ZLIB_CONST
#include <lzma.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "utils/arena.h"

enum { XZ_MEMORY_LIMIT = 1 << 30, GZIP_WINDOW = 16 + MAX_WBITS, ZSTD_LARGEST_WINDOW_LOG = 31 };

typedef enum format { GZIP, XZ, ZSTD, NUM_FORMATS } format;

static const struct {
    char name[5], magic[NT_MAGIC_LENGTH];
} formats[] = {{"gzip", "\x1f\x8b"}, {"xz", "\3757zXZ"}, {"zstd", "\x28\xb5\x2f\xfd"}};

struct nt_decompressor {
    format format;
    bool in_stream, lacks_memory;
    z_stream gzip;
    lzma_stream xz;
    ZSTD_DStream *zstd;
};

/* pzstd opens with one of the 16 skippable frames (RFC 8878, 3.1.2). */
static bool is_skippable_frame(nt_span start) {
    return start.length >= 4 && (start.text[0] & 0xf0) == 0x50 &&
           memcmp(start.text + 1, "\x2a\x4d\x18", 3) == 0;
}

const char *nt_unread_format(nt_span start) {
    static const char others[][2][8] = {{"zip", "PK\3\4"},
                                        {"lz4", "\x04\x22\x4d\x18"},
                                        {"7z", "7z\xbc\xaf\x27\x1c"},
                                        {"rar", "Rar!\x1a\x07"}};
    for (unsigned i = 0; i < NT_COUNT(others); i++) {
        if (nt_span_starts(start, others[i][1]))
            return others[i][0];
    }
    /* `BZh`, a digit, and the start of the first block's own magic. */
    bool is_bzip2 =
        start.length >= 6 && nt_span_starts(start, "BZh") && !memcmp(start.text + 4, "1A", 2);
    return is_bzip2 ? "bzip2" : NULL;
}

nt_decompressor *nt_decompressor_for(nt_span start) {
    for (format f = 0; f < NUM_FORMATS; f++) {
        if (!nt_span_starts(start, formats[f].magic) && !(f == ZSTD && is_skippable_frame(start)))
            continue;
        nt_decompressor *decoder = nt_realloc(NULL, sizeof *decoder);
        *decoder = (nt_decompressor){f};
        return decoder;
    }
    return NULL;
}

static bool start_stream(nt_decompressor *d) {
    switch (d->format) {
    case GZIP: inflateEnd(&d->gzip); return inflateInit2(&d->gzip, GZIP_WINDOW) == Z_OK;
    case XZ: return lzma_stream_decoder(&d->xz, XZ_MEMORY_LIMIT, 0) == LZMA_OK;
    default:
        d->zstd = d->zstd ?: ZSTD_createDStream();
        /* For `zstd --long`; by default a window of over 128 MiB is refused. */
        return d->zstd && !ZSTD_isError(ZSTD_DCtx_setParameter(d->zstd, ZSTD_d_windowLogMax,
                                                               ZSTD_LARGEST_WINDOW_LOG));
    }
}

static nt_decompressed step_gzip(z_stream *z, nt_flow *flow) {
    z->next_in = flow->in;
    z->avail_in = (uInt)(flow->in_end - flow->in);
    z->next_out = flow->out;
    z->avail_out = (uInt)NT_MIN(flow->out_end - flow->out, INT32_MAX);
    int result = inflate(z, Z_NO_FLUSH);
    flow->in = z->next_in;
    flow->out = z->next_out;
    if (result == Z_STREAM_END)
        return NT_DECODE_COMPLETE;
    return result == Z_OK || result == Z_BUF_ERROR ? NT_DECODE_MORE : NT_DECODE_ERROR;
}

static nt_decompressed step_xz(nt_decompressor *d, nt_flow *flow) {
    lzma_stream *xz = &d->xz;
    xz->next_in = flow->in;
    xz->avail_in = (size_t)(flow->in_end - flow->in);
    xz->next_out = flow->out;
    xz->avail_out = (size_t)(flow->out_end - flow->out);
    lzma_ret result = lzma_code(xz, LZMA_RUN);
    flow->in = xz->next_in;
    flow->out = xz->next_out;
    d->lacks_memory = result == LZMA_MEM_ERROR || result == LZMA_MEMLIMIT_ERROR;
    if (result == LZMA_STREAM_END)
        return NT_DECODE_COMPLETE;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? NT_DECODE_MORE : NT_DECODE_ERROR;
}

static nt_decompressed step_zstd(nt_decompressor *d, nt_flow *flow) {
    ZSTD_inBuffer in = {flow->in, (size_t)(flow->in_end - flow->in), 0};
    ZSTD_outBuffer out = {flow->out, (size_t)(flow->out_end - flow->out), 0};
    size_t result = ZSTD_decompressStream(d->zstd, &out, &in);
    d->lacks_memory = ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ||
                      ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge;
    flow->in += in.pos;
    flow->out += out.pos;
    return ZSTD_isError(result) ? NT_DECODE_ERROR : result ? NT_DECODE_MORE : NT_DECODE_COMPLETE;
}

nt_decompressed nt_decompress(nt_decompressor *d, nt_flow *flow) {
    if (!d->in_stream) {
        /* Streams may be padded with zeroes. */
        while (flow->in < flow->in_end && !*flow->in)
            flow->in++;
        if (flow->in == flow->in_end)
            return NT_DECODE_COMPLETE;
        if (!start_stream(d))
            return NT_DECODE_ERROR;
    }
    nt_decompressed result = d->format == GZIP ? step_gzip(&d->gzip, flow)
                             : d->format == XZ ? step_xz(d, flow)
                                               : step_zstd(d, flow);
    d->in_stream = result != NT_DECODE_COMPLETE;
    return result;
}

const char *nt_decompressor_name(const nt_decompressor *decoder) {
    return formats[decoder->format].name;
}

const char *nt_decompressor_fault(const nt_decompressor *decoder) {
    return decoder->lacks_memory ? "packed with a window that is too large for our memory"
                                 : "damaged";
}

void nt_decompressor_free(nt_decompressor *decoder) {
    if (!decoder)
        return;
    inflateEnd(&decoder->gzip);
    lzma_end(&decoder->xz);
    ZSTD_freeDStream(decoder->zstd);
    free(decoder);
}
