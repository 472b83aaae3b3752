#include "tools/common/codec.h"

#define ZLIB_CONST
#include <lzma.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "utils/arena.h"

enum { XZ_MEMORY_LIMIT = 1 << 30, GZIP_WINDOW = 16 + MAX_WBITS };

typedef enum format { GZIP, XZ, ZSTD, NUM_FORMATS } format;

static const struct {
    char name[5], magic[NT_MAGIC_LENGTH];
} formats[] = {{"gzip", "\x1f\x8b"}, {"xz", "\3757zXZ"}, {"zstd", "\x28\xb5\x2f\xfd"}};

struct nt_decompressor {
    format format;
    bool in_stream;
    z_stream gzip;
    lzma_stream xz;
    ZSTD_DStream *zstd;
};

nt_decompressor *nt_decompressor_for(nt_span start) {
    for (format f = 0; f < NUM_FORMATS; f++) {
        if (!nt_span_starts(start, formats[f].magic))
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
    default: return d->zstd || (d->zstd = ZSTD_createDStream());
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

static nt_decompressed step_xz(lzma_stream *xz, nt_flow *flow) {
    xz->next_in = flow->in;
    xz->avail_in = (size_t)(flow->in_end - flow->in);
    xz->next_out = flow->out;
    xz->avail_out = (size_t)(flow->out_end - flow->out);
    lzma_ret result = lzma_code(xz, LZMA_RUN);
    flow->in = xz->next_in;
    flow->out = xz->next_out;
    if (result == LZMA_STREAM_END)
        return NT_DECODE_COMPLETE;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? NT_DECODE_MORE : NT_DECODE_ERROR;
}

static nt_decompressed step_zstd(ZSTD_DStream *zstd, nt_flow *flow) {
    ZSTD_inBuffer in = {flow->in, (size_t)(flow->in_end - flow->in), 0};
    ZSTD_outBuffer out = {flow->out, (size_t)(flow->out_end - flow->out), 0};
    size_t result = ZSTD_decompressStream(zstd, &out, &in);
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
                             : d->format == XZ ? step_xz(&d->xz, flow)
                                               : step_zstd(d->zstd, flow);
    d->in_stream = result != NT_DECODE_COMPLETE;
    return result;
}

const char *nt_decompressor_name(const nt_decompressor *decoder) {
    return formats[decoder->format].name;
}

void nt_decompressor_free(nt_decompressor *decoder) {
    if (!decoder)
        return;
    inflateEnd(&decoder->gzip);
    lzma_end(&decoder->xz);
    ZSTD_freeDStream(decoder->zstd);
    free(decoder);
}
