/* Streaming decoders for the compressed formats, behind one interface. */
#pragma once

#include "utils/base.h"

typedef struct nt_decompressor nt_decompressor;

/* The bytes on either side of a step; it advances the pointers. */
typedef struct nt_flow {
    const uint8_t *in, *in_end;
    uint8_t *out, *out_end;
} nt_flow;

/* COMPLETE means that the input may end here. Several streams may follow each other. */
typedef enum nt_decompressed {
    NT_DECODE_MORE,
    NT_DECODE_COMPLETE,
    NT_DECODE_ERROR
} nt_decompressed;

enum { NT_MAGIC_LENGTH = 6 };

/* NULL if a file that starts with these bytes is not compressed. */
nt_decompressor *nt_decompressor_for(nt_span start);
/* The name of the archive or compressed format that starts so, if it is one that we do not read. */
const char *nt_unread_format(nt_span start);
nt_decompressed nt_decompress(nt_decompressor *decoder, nt_flow *flow);
/* "gzip", "xz" or "zstd". */
const char *nt_decompressor_name(const nt_decompressor *decoder);
/* After an error: "damaged", or what else is the matter with the data. */
const char *nt_decompressor_fault(const nt_decompressor *decoder);
void nt_decompressor_free(nt_decompressor *decoder);
