/* A user's pass gets a descriptor like any other. */
#pragma once

#include "api/api.h"

/* The options of such a pass are an array of these, one for each row. */
typedef union nt_user_option {
    bool flag;
    int choice;
    int64_t number;
    double real;
    nt_texts texts;
} nt_user_option;

typedef struct nt_user_pass {
    nt_pass pass; /* first, so that a pointer to it leads here */
    nt_pass_fn run;
    nt_shader_pass_fn run_shader;
    void *data;
    NT_VEC(nt_option) rows; /* with the empty row that ends a table */
} nt_user_pass;

/* NULL if no pass of that name was added to the context. */
nt_user_pass *nt_find_user_pass(nt_context *context, const char *name);

static inline const char *nt_context_keep(nt_context *context, const char *text) {
    return nt_arena_text(&context->registry.arena, nt_span_of(text));
}
