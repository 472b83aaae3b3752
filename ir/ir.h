/* Shaders, functions and control flow.
 *
 * A body is a tree: a list that starts and ends with a block, and in which blocks alternate with
 * ifs and loops. The graph is derived from it (ir/analysis/cfg.h). An unstructured body is a flat
 * list of blocks.
 *
 * Every block ends in a terminator, an NT_KIND_JUMP; NT_JUMP_fall is the one that is not printed.
 * The condition of an `if` is the one operand of the terminator before it, whatever jump that is.
 */
#pragma once

#include "ir/info.h"
#include "ir/instr.h"
#include "utils/map.h"

/* The reader refuses ifs and loops nested deeper, so code may recurse over the tree. */
enum { NT_MAX_NESTING = 2048 };

typedef enum nt_cf_kind { NT_CF_BLOCK, NT_CF_IF, NT_CF_LOOP } nt_cf_kind;

typedef struct nt_cf {
    struct nt_cf *prev, *next;
    struct nt_cf_list *list;
    nt_cf_kind kind;
    uint32_t offset; /* in the source, or NT_NO_OFFSET */
} nt_cf;

typedef struct nt_cf_list {
    nt_cf *first, *last;
    nt_cf *owner; /* the if or loop; NULL for a function's body and for extracted code */
} nt_cf_list;

struct nt_block {
    nt_cf cf;
    nt_function *fn;
    nt_instr *first; /* the terminator when the block is empty */
    nt_instr *last;  /* the terminator */
    /* Of a goto, [0]. Of `goto A if c else B`, B and then A. */
    nt_block *targets[2];
    uint32_t index; /* in source order; good while the result of nt_cfg is */
    bool divergent;
};

typedef enum nt_hint {
    NT_HINT_NONE,
    NT_HINT_FLATTEN,
    NT_HINT_DONT_FLATTEN,
    NT_HINT_DIVERGENT_ALWAYS_TAKEN,
    NT_HINT_UNROLL,
    NT_HINT_DONT_UNROLL,
} nt_hint;

typedef struct nt_if {
    nt_cf cf;
    nt_cf_list then_list, else_list;
    nt_hint hint;
} nt_if;

typedef struct nt_loop {
    nt_cf cf;
    nt_cf_list body;
    nt_cf_list continue_list; /* has no `first` when there is no continue construct */
    nt_hint hint;
    bool divergent;
} nt_loop;

/* What few instructions carry; see nt_notes_of. Texts are interned, and NULL when absent. */
typedef struct nt_notes {
    const char *symbol;     /* `sum` of a hand-written `%sum`, printed in place of the number */
    const char *debug_name; /* `N` of `%6.N` */
    const char *position;   /* the line `// 0x1104 file.comp:9:0`, without its `// ` */
    const char *variable;   /* the name after an input or output intrinsic */
    const char *suffix;     /* `(pass_flags: 0x1)` */
} nt_notes;

typedef struct nt_param {
    uint8_t bit_size, num_components; /* 0 when the text does not say */
    bool is_return;
    const char *name; /* or NULL */
} nt_param;

/* Where `con` and `div` are printed, and so where the divergence marks mean something. */
typedef enum nt_divergence_info {
    NT_DIVERGENCE_NONE,
    NT_DIVERGENCE_VALUES,
    NT_DIVERGENCE_ALL
} nt_divergence_info;

typedef enum nt_analysis {
    NT_ANALYSIS_CFG,
    NT_ANALYSIS_DOMINANCE,
    NT_ANALYSIS_ORDER,
    NT_ANALYSIS_LIVENESS,
    NT_ANALYSIS_LOOPS,
    NT_ANALYSIS_DIVERGENCE,
    NT_NUM_ANALYSES,
} nt_analysis;

typedef struct nt_cached {
    void *result;
    uint64_t epoch;
    nt_arena arena;
} nt_cached;

struct nt_function {
    nt_function *next;
    nt_shader *shader;
    const char *name;
    uint32_t id; /* dense in the shader */
    uint32_t offset;
    nt_param *params;
    uint32_t num_params;
    bool is_entrypoint;
    bool undeclared;        /* known from its calls only, and not printed */
    const char *attributes; /* the other groups, "(inline) (exported)", or NULL */
    const char *workgroup;  /* "(8x8x1)", printed last, or NULL */
    nt_function *preamble;

    nt_cf_list body; /* has no `first` when the function is only declared */
    nt_block *end;   /* empty, and in no list */
    nt_var *vars, **vars_tail;
    bool unstructured;
    uint8_t name_width; /* the least width of the column of value numbers, in digits */
    nt_divergence_info divergence_info;
    uint32_t num_ids;     /* the size of an array indexed by nt_instr.id */
    uint32_t next_number; /* for the next new value */
    /* Every edit raises `epoch`; one to control flow raises `cf_epoch` too. */
    uint64_t epoch, cf_epoch;
    NT_VEC(nt_notes *) notes; /* by id, and no longer than it needs to be */
    nt_cached cached[NT_NUM_ANALYSES];
};

/* One line of the header, printed back as it was read. */
typedef struct nt_header_line {
    const char *key;
    const char *value; /* NULL for a line that has no colon */
    uint32_t offset;
} nt_header_line;

/* Where Mesa 25.0 prints the same code differently. */
typedef enum nt_old_form {
    NT_FLOATS_WITHOUT_EXPONENT = 1 << 0,
    NT_DEREFS_WITHOUT_PRECISION = 1 << 1,
} nt_old_form;

/* What a shader shares with its clones, which must therefore stay on one thread. */
typedef struct nt_pool {
    nt_arena arena;
    nt_strings strings;
    nt_map types;
    nt_source source; /* has no name if the shader was built, not read */
    nt_buf text;      /* holds the source's text */
    unsigned references;
    unsigned old_forms; /* the nt_old_form bits that the source has, and that are printed back */
    const nt_extra_ops *extra_ops; /* those that it was read with, or NULL */
    struct nt_refusals *refusals;  /* where the public API reports a request it refuses, or NULL */
} nt_pool;

struct nt_shader {
    nt_arena arena;
    nt_pool *pool;
    nt_releases releases;          /* those that it may be of; see nt_has and nt_set_releases */
    NT_VEC(nt_header_line) header; /* empty in a short hand-written file */
    nt_shader_info info;           /* read from the header */
    nt_var *vars, **vars_tail;
    nt_map var_names;
    nt_function *functions, *last_function;
    uint32_t num_var_ids, num_function_ids;
    uint64_t
        epoch; /* raised by changes to the header and to the lists of variables and functions */
};

/* ---- Shaders and functions (shader.c) */

nt_shader *nt_shader_new(void);
/* An empty shader that shares the texts and types of another. */
nt_shader *nt_shader_new_in(nt_pool *pool);
void nt_shader_free(nt_shader *shader);
/* A deep copy that keeps all ids and numbers. */
nt_shader *nt_shader_clone(const nt_shader *shader);
const char *nt_intern(nt_shader *shader, nt_span text);
/* Moves exactly when the shader has been edited. */
uint64_t nt_shader_epoch(const nt_shader *shader);
/* Numbers the values of each function in print order, from 0. */
void nt_renumber(nt_shader *shader);

/* Whether every release that the shader may be of has the NT_FEATURE_, and whether any has. A pass
 * or a verdict that leans on a feature needs the first; one that it would upset, not the second. */
static inline bool nt_has(const nt_shader *shader, nt_releases feature) {
    return nt_all_have(shader->releases, feature);
}

static inline bool nt_may_have(const nt_shader *shader, nt_releases feature) {
    return shader->releases & feature;
}

/* Whether no Mesa is known to have printed it. */
static inline bool nt_is_hand_written(const nt_shader *shader) {
    return shader->releases & NT_RELEASES_ASSUMED;
}

/* Gives the shader the meaning of these releases. The header's text is left alone. */
void nt_set_releases(nt_shader *shader, nt_releases releases);
/* Likewise, and writes a `nir_release` line, so that its print is read with that meaning too. */
void nt_state_releases(nt_shader *shader, nt_releases releases);

/* The value of a header line, or NULL. What the line means is in shader->info. */
const char *nt_header_get(const nt_shader *shader, const char *key);
/* Replaces the line or adds it at the end. A NULL value removes it. */
void nt_header_set(nt_shader *shader, const char *key, const char *value);
/* Adds a line that was read at `offset`, even if its key is there already. */
void nt_header_add(nt_shader *shader, nt_span key, const char *value, uint32_t offset);

/* Adds a declaration at the end. nt_function_add_body gives it one empty block. */
nt_function *nt_function_new(nt_shader *shader, const char *name);
void nt_function_add_body(nt_function *fn);
/* Nothing may call it. */
void nt_function_remove(nt_function *fn);
/* Likewise for each function whose entry in `dead`, by id, is set, in one walk of the list. */
void nt_functions_remove(nt_shader *shader, const bool *dead);
nt_function *nt_function_named(const nt_shader *shader, const char *name);
/* The function marked so, or else the likeliest one: old releases do not mark it. NULL if no
 * function has a body. */
nt_function *nt_entrypoint(const nt_shader *shader);
/* Forgets every cached analysis. */
void nt_function_drop_analyses(nt_function *fn);

nt_loc nt_shader_loc(const nt_shader *shader, uint32_t offset);
/* Of an inserted instruction. */
nt_loc nt_instr_loc(const nt_instr *instr);

/* Never NULL. */
const nt_notes *nt_notes_of(const nt_function *fn, const nt_instr *instr);
nt_notes *nt_edit_notes(nt_function *fn, const nt_instr *instr);

/* `%3` or `%sum`, for messages: nt_name(value).text */
typedef struct nt_name_text {
    char text[48];
} nt_name_text;
nt_name_text nt_name(const nt_instr *instr);

/* ---- Walking the tree (cf.c) */

static inline nt_block *nt_as_block(const nt_cf *cf) {
    assert(!cf || cf->kind == NT_CF_BLOCK);
    return (nt_block *)cf;
}

static inline nt_if *nt_as_if(const nt_cf *cf) {
    assert(cf->kind == NT_CF_IF);
    return (nt_if *)cf;
}

static inline nt_loop *nt_as_loop(const nt_cf *cf) {
    assert(cf->kind == NT_CF_LOOP);
    return (nt_loop *)cf;
}

static inline nt_block *nt_first_block(const nt_cf_list *list) {
    return nt_as_block(list->first);
}
static inline nt_block *nt_last_block(const nt_cf_list *list) {
    return nt_as_block(list->last);
}
/* Of an if or a loop. */
static inline nt_block *nt_block_before(const nt_cf *cf) {
    return nt_as_block(cf->prev);
}
static inline nt_block *nt_block_after(const nt_cf *cf) {
    return nt_as_block(cf->next);
}
/* The if or loop that holds `cf`, or NULL. */
static inline nt_cf *nt_parent(const nt_cf *cf) {
    return cf->list ? cf->list->owner : NULL;
}

static inline nt_use *nt_if_condition(const nt_if *nif) {
    return &nt_block_before(&nif->cf)->last->srcs[0];
}

/* Whether the block ends in a jump that is printed. */
static inline bool nt_block_jumps(const nt_block *block) {
    return block->last->op != NT_JUMP_fall;
}
static inline bool nt_block_is_empty(const nt_block *block) {
    return block->first == block->last;
}

static inline nt_instr *nt_after_phis(const nt_block *block) {
    nt_instr *instr = block->first;
    while (nt_is_phi(instr))
        instr = instr->next;
    return instr;
}

/* The neighbours in source order, or NULL; the end block is not among them. */
static inline nt_block *nt_block_next(const nt_block *block) {
    const nt_cf *next = block->cf.next;
    if (next) {
        return next->kind == NT_CF_IF     ? nt_first_block(&nt_as_if(next)->then_list)
               : next->kind == NT_CF_LOOP ? nt_first_block(&nt_as_loop(next)->body)
                                          : nt_as_block(next);
    }
    const nt_cf_list *list = block->cf.list;
    const nt_cf *owner = list->owner;
    if (!owner)
        return NULL;
    const nt_cf_list *second =
        owner->kind == NT_CF_IF ? &nt_as_if(owner)->else_list : &nt_as_loop(owner)->continue_list;
    return list != second && second->first ? nt_first_block(second) : nt_block_after(owner);
}

nt_block *nt_block_prev(const nt_block *block);
/* The innermost loop around `cf`, or NULL. */
nt_loop *nt_enclosing_loop(const nt_cf *cf);
/* Where `continue` goes. */
nt_block *nt_continue_target(const nt_loop *loop);
/* In Mesa's order; returns how many. A `break` outside a loop has none. */
unsigned nt_block_successors(const nt_block *block, nt_block *successors[2]);

#define nt_foreach_function(fn, shader)                                                            \
    for (nt_function *fn = (shader)->functions, *fn##_next; fn && (fn##_next = fn->next, 1);       \
         fn = fn##_next)
/* The functions that have a body. */
#define nt_foreach_body(fn, shader)                                                                \
    nt_foreach_function(fn, shader)                                                                \
        if (fn->body.first)
/* Of a shader or a function. */
#define nt_foreach_var(var, owner) for (nt_var *var = (owner)->vars; var; var = var->next)

/* These three are for walks that leave control flow alone: an edit to it may replace a block. */
#define nt_foreach_cf(node, list) for (nt_cf *node = (list)->first; node; node = node->next)
#define nt_foreach_block(block, fn)                                                                \
    for (nt_block *block = nt_first_block(&(fn)->body); block; block = nt_block_next(block))
#define nt_foreach_block_reverse(block, fn)                                                        \
    for (nt_block *block = nt_last_block(&(fn)->body); block; block = nt_block_prev(block))
/* The blocks inside an if or a loop, at any depth. */
#define nt_foreach_block_in(block, node)                                                           \
    for (nt_block *block = nt_block_next(nt_block_before(node)); block != nt_block_after(node);    \
         block = nt_block_next(block))

/* These leave out the terminator, except where they say otherwise. */
#define nt_foreach_instr(instr, block)                                                             \
    for (nt_instr *instr = (block)->first, *instr##_next; (instr##_next = instr->next);            \
         instr = instr##_next)
#define nt_foreach_instr_and_jump(instr, block)                                                    \
    for (nt_instr *instr = (block)->first, *instr##_next;                                          \
         instr && (instr##_next = instr->next, 1); instr = instr##_next)
#define nt_foreach_instr_reverse(instr, block)                                                     \
    for (nt_instr *instr = (block)->last->prev, *instr##_prev;                                     \
         instr && (instr##_prev = instr->prev, 1); instr = instr##_prev)
#define nt_foreach_phi(phi, block)                                                                 \
    for (nt_instr *phi = (block)->first, *phi##_next;                                              \
         nt_is_phi(phi) && (phi##_next = phi->next, 1); phi = phi##_next)
