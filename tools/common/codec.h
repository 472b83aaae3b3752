/* Streaming decoders for the compressed formats, behind one interface. */
#pragma once

#include "utils/base.h"

typedef struct nt_decoder nt_decoder;

/* The bytes on either side of a step; it advances the pointers. */
typedef struct nt_flow {
    const uint8_t *in, *in_end;
    uint8_t *out, *out_end;
} nt_flow;

/* COMPLETE means that the input may end here. Several streams may follow each other. */
typedef enum nt_decoded { NT_DECODE_MORE, NT_DECODE_COMPLETE, NT_DECODE_ERROR } nt_decoded;

enum { NT_MAGIC_LENGTH = 6 };

/* NULL if a file that starts with these bytes is not compressed. */
nt_decoder *nt_decoder_for(nt_span start);
nt_decoded nt_decode(nt_decoder *decoder, nt_flow *flow);
/* "gzip", "xz" or "zstd". */
const char *nt_decoder_name(const nt_decoder *decoder);
void nt_decoder_free(nt_decoder *decoder);
