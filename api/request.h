/* The internal builder trusts its callers. The public one tests first, so that a mistake in a
 * user's pass is a diagnostic or a verifier's error, and not a crash somewhere later. Each test
 * here returns whether it passed, and reports if it did not. */
#pragma once

#include "api/api.h"
#include "utils/span.h"

/* One call of the public API. */
typedef struct nt_request {
    const char *call;
    nt_shader *shader;  /* NULL if no argument leads to it */
    const nt_instr *at; /* where to point, or NULL */
    bool is_probe;      /* a refusal is a documented answer, and so never an error in a pass */
} nt_request;

/* `at` may be NULL or removed. */
nt_request nt_request_at(const char *call, const nt_instr *at);
#define NT_REQUEST(at) nt_request_at(__func__, at)
#define NT_REQUEST_IN(owner) ((nt_request){.call = __func__, .shader = (owner)})

/* Reports why the request is refused. Always returns false. */
bool nt_deny(const nt_request *r, const char *format, ...) NT_PRINTF(2, 3);

/* `what` names the argument in the message: "the place". */
bool nt_need_live(const nt_request *r, const nt_instr *instr, const char *what);
/* That code can be inserted before `r->at`. */
bool nt_need_place(const nt_request *r);
/* That `r->at` can read the value, or all the values. */
bool nt_need_value(const nt_request *r, const nt_instr *value, const char *what);
bool nt_need_values(const nt_request *r, nt_instr *const *values, unsigned count);
/* That the instruction can be moved or copied to before `r->at`. */
bool nt_need_movable(const nt_request *r, const nt_instr *instr);
bool nt_need_size(const nt_request *r, unsigned bit_size, unsigned num_components);
/* That a name prints on one line and can be read back. */
bool nt_need_name(const nt_request *r, const char *name, const char *what);
/* These two return NULL where the others return false. */
const nt_word *nt_need_word(const nt_request *r, nt_names names, nt_span text, const char *what);
const nt_type *nt_need_type(const nt_request *r, const char *name);
/* Words of `names`, separated by `|` or blanks; "none" and the empty text are 0. */
bool nt_need_bits(const nt_request *r, nt_names names, const char *text, uint32_t *bits);
bool nt_need_number(const nt_request *r, const char *text, uint32_t most, uint32_t *number);

/* Interns the text in the shader, and frees the buffer. */
const char *nt_intern_buf(const nt_shader *shader, nt_buf *text);

/* A builder for one call. */
#define NT_AT(before) ((nt_builder[]){nt_builder_before(before)})
