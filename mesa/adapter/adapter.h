/* The adapter: a program that is compiled against the user's Mesa. It reads one request, builds a
 * real nir_shader, runs passes on it, and answers with Mesa's own print. mesa/client/wire.h
 * describes the request and the reply.
 *
 * It uses nothing of nirtext, so it is rebuilt only when it or Mesa changes. Nothing that it reads
 * is a number of Mesa's: names are looked up in the Mesa that it is linked with. A HAS_ macro tells
 * whether that Mesa's headers have a word, or with `__` a field or a parameter, so that a checkout
 * between two releases works too. The IF_ macro of the same name keeps its argument only then. It
 * is short-lived, and frees nothing but whole shaders. */
#pragma once

#include "tables.h"

#include "util/hash_table.h"
#include "util/u_dynarray.h"

/* ---- The request and the reply (wire.c). There is one of each at a time, so they are not passed
 * around. */

void nt_open_wire(void);
/* False at the end of the input. */
bool nt_read_request(void);
/* The empty word at the end. */
char *nt_word(void);
int64_t nt_number(void);
const void *nt_bytes(size_t length);
/* Takes the next word if it is this one. */
bool nt_accept(const char *word);
void nt_reply(const char *word);
/* So that what was done so far is known if Mesa then crashes. */
void nt_flush_reply(void);
/* Replies with the word and the message, and exits. */
_Noreturn void nt_give_up(const char *word, const char *format, ...) PRINTFLIKE(2, 3);
#define nt_refuse(...) nt_give_up("refused", __VA_ARGS__)

static inline bool nt_is(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* ---- Mesa's numbers for names (names.c). All but nt_find_enumerator refuse an unknown one. */

const nt_enumerator *nt_find_enumerator(const nt_enumerator *list, const char *name);
/* The one that is spelt `prefix` and then `word`. */
int64_t nt_enumerator_of(const nt_enumerator *list, const char *prefix, const char *word);
/* Writes an enumerator, several joined by `|`, or a number. Returns whether it was one enumerator.
 */
bool nt_write_enum(FILE *out, const nt_enumerator *list, int64_t value, const char *separator);
const nt_enumerator *nt_stages(void);
nir_op nt_alu_op_named(const char *name);
nir_intrinsic_op nt_intrinsic_named(const char *name);
nir_alu_type nt_alu_type_named(const char *name);
enum pipe_format nt_format_named(const char *name);
int nt_location_named(const nir_shader *shader, const char *name);
/* The value with which Mesa prints that index as `words`, which may be several joined by `|`. */
uint32_t nt_index_value_named(nir_intrinsic_index_flag index, char *words);

/* clang-format off */
/* The words before a variable's mode, each of which is a field. */
#define NT_QUALIFIERS(X)                                                                           \
    X(bindless) X(centroid) X(sample) X(patch) X(invariant) X(per_view) X(per_primitive)           \
    X(per_vertex) X(ray_query) X(fb_fetch_output)

/* The flags of nir_io_semantics: how each is printed, and its field. */
#define NT_IO_FLAGS(X)                                                                             \
    X("explicit_strict", interp_explicit_strict) X("dualsrc", dual_source_blend_index)             \
    X("fbfetch", fb_fetch_output) X("coherent", fb_fetch_output_coherent) X("perview", per_view)   \
    X("mediump", medium_precision) X("high_16bits", high_16bits) X("high_dvec2", high_dvec2)       \
    X("no_varying", no_varying) X("no_sysval_output", no_sysval_output)                            \
    IF_nir_io_semantics__invariant(X("invariant", invariant))                                      \
    IF_nir_io_semantics__no_validate(X("no_validate", no_validate))                                \
    IF_nir_io_semantics__no_signed_zero(X("no_signed_zero", no_signed_zero))
/* clang-format on */

/* ---- Building the shader */

typedef struct nt_import {
    nir_shader *shader;
    /* The text has no layouts. Of the two that are made up, this picks the far-fetched one; see
     * types.c. */
    bool other_layout;
    struct util_dynarray types, variables, functions;

    /* Of the function that is being built. */
    nir_function_impl *impl;
    nir_block *block;
    nir_def **values; /* by the client's id */
    nir_block **blocks;
    struct util_dynarray phis; /* nt_pending_phi */
} nt_import;

typedef struct nt_pending_phi {
    nir_phi_instr *phi;
    nir_block *block;
    unsigned num_sources;
    struct nt_phi_source {
        unsigned block, value;
    } * sources;
} nt_pending_phi;

#define nt_append(array, T, value) (*(T *)util_dynarray_grow(array, T, 1) = (value))
#define nt_at(array, T, i) (((T *)(array)->data)[i])

/* Each reads the rest of its record. */
nir_shader *nt_import_shader(const nir_shader_compiler_options *options); /* shader.c */
nir_shader *nt_import_spirv(const nir_shader_compiler_options *options);  /* spirv.c */
void nt_import_header(nt_import *im);                                     /* header.c */
void nt_import_type(nt_import *im);                                       /* types.c */
void nt_import_variable(nt_import *im);                                   /* variables.c */
void nt_import_instr(nt_import *im, const char *kind);                    /* instrs.c */
void nt_import_index(nt_import *im, nir_intrinsic_instr *intrinsic);      /* indices.c */

nir_shader *nt_create_shader(int stage, const nir_shader_compiler_options *options);
const glsl_type *nt_read_type(nt_import *im);
nir_def *nt_value_of(nt_import *im, int64_t id);
/* From `coopmat<...>`. */
struct glsl_cmat_description nt_matrix_named(char *name);
/* From the letters of mesa/client/wire.h. */
unsigned nt_fp_math_ctrl(const char *flags);

/* For the generated tables. */
uint64_t nt_take_header_number(char **text);
int64_t nt_read_header_word(const char *text);
uint64_t nt_read_header_ranges(char *text);
void nt_read_header_bitset(char *text, BITSET_WORD *words, unsigned count);
void nt_write_named_field(FILE *out, const char *place, const char *cast, int value);
void nt_check_length(const nt_value *value, const char *place, size_t room);

/* ---- Passes */

typedef struct nt_call {
    const nt_pass_row *pass;
    nt_value *values;
} nt_call;

/* Reads names and values up to an empty name; the result has an entry for each of `arguments`. */
nt_value *nt_read_arguments(const nt_argument *arguments); /* arguments.c */
nt_call nt_read_call(void);
/* Runs the passes of the request, and replies for each. Returns whether any changed the shader
 * (passes.c). */
bool nt_run_passes(nir_shader *shader);
bool nt_run_pass(nir_shader *shader, const nt_call *call, int64_t milliseconds);
char *nt_print(nir_shader *shader);
/* Replies with a test that builds the shader and runs the passes of the request (gtest/). */
void nt_write_gtest(nir_shader *shader, const nt_value *options);
