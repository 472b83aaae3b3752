/* Mesa's operations and spellings. The .tsv files beside this header are the data; generate.py
 * turns them into the enums of ops_gen.h and the constant tables declared here.
 *
 * One enum, nt_op, numbers every operation: NT_OP_phi, NT_OP_deref_var, NT_JUMP_break, NT_ALU_iadd,
 * NT_INTR_load_ubo, NT_TEX_txl. Other words become NT_MODE_ubo, NT_ACCESS_volatile,
 * NT_STAGE_FRAGMENT, NT_IDX_base, NT_TEX_SRC_coord, NT_TYPE_float32 and so on, always with the
 * numbers of Mesa 26.2. */
#pragma once

#include "ir/ops/releases.h"
#include "utils/diag.h"
#include "utils/suggest.h"

enum { NT_MAX_COMPONENTS = 16, NT_MAX_SRCS = 16, NT_MAX_INDICES = 12 };

typedef enum nt_kind {
    NT_KIND_ALU,
    NT_KIND_INTRINSIC,
    NT_KIND_CONST,
    NT_KIND_UNDEF,
    NT_KIND_PHI,
    NT_KIND_DEREF,
    NT_KIND_TEX,
    NT_KIND_CALL,
    NT_KIND_JUMP,
} nt_kind;

/* nt_instr.flags. The first six are also the value of the index fp_math_ctrl. */
enum {
    NT_NO_CONTRACT = 1 << 0,
    NT_NO_REASSOC = 1 << 1,
    NT_NO_TRANSFORM = 1 << 2, /* implied by either of the two above */
    NT_PRESERVE_SZ = 1 << 3,
    NT_PRESERVE_INF = 1 << 4,
    NT_PRESERVE_NAN = 1 << 5,
    NT_NSW = 1 << 6,
    NT_NUW = 1 << 7,
    NT_DIVERGENT = 1 << 8, /* means something only while nt_function.divergence_info says so */
    NT_IN_BOUNDS = 1 << 9, /* on array derefs */
    NT_EXACT = NT_NO_CONTRACT | NT_NO_REASSOC | NT_NO_TRANSFORM,
    NT_PRESERVE_ALL = NT_PRESERVE_SZ | NT_PRESERVE_INF | NT_PRESERVE_NAN,
    NT_FP_FLAGS = NT_EXACT | NT_PRESERVE_ALL,
};

/* nt_op_info.flags */
enum {
    NT_CAN_ELIMINATE = 1 << 0,
    NT_CAN_REORDER = 1 << 1,
    NT_SUBGROUP = 1 << 2,
    NT_QUADGROUP = 1 << 3,
    NT_COMMUTATIVE = 1 << 4,
    NT_ASSOCIATIVE = 1 << 5,
    NT_INEXACT_ASSOCIATIVE = 1 << 6,
    NT_SELECTION = 1 << 7,
    NT_DERIVATIVE = 1 << 8, /* the ALU opcodes of old releases, and the ddx and ddy intrinsics */
    NT_CONVERSION = 1 << 9,
    NT_VENDOR = 1 << 10,
    NT_NEEDS_SAMPLER = 1 << 11,
    NT_OPAQUE = 1 << 12, /* in no table: only the name is known */
};

/* When an intrinsic's result is the same in all lanes. */
typedef enum nt_uniformity {
    NT_UNIFORM_NEVER,
    NT_UNIFORM_ALWAYS,
    NT_UNIFORM_SOURCES, /* when the sources in uniform_srcs are, and, if `access` has non-uniform,
                           those in uniform_marked_srcs */
    NT_UNIFORM_SPECIAL,
} nt_uniformity;

/* nt_op_info.dest_components of texture operations, beside plain counts. */
enum { NT_TEX_4_OR_1 = 100, NT_TEX_BY_DIM, NT_TEX_DESCRIPTOR };

/* One row. It holds no pointer, so that the tables need no relocation at start-up. */
typedef struct nt_op_info {
    uint16_t op;
    uint16_t flags;
    uint8_t kind; /* nt_kind */
    uint8_t num_srcs;
    bool has_dest;
    uint8_t dest_components; /* 0: the instruction's own width */
    uint8_t dest_type;       /* ALU: nt_alu_type */
    uint8_t bit_sizes;       /* the OR of the sizes allowed: of an ALU's unsized operands, of an
                                intrinsic's result (0 for any) */
    int8_t dest_size_src;    /* intrinsic: the source whose size the result has, or -1 */
    int8_t int_src;          /* intrinsic: the source that is printed as an integer, or -1 */
    uint8_t fp_flags;        /* ALU: the NT_FP_FLAGS it may carry, with NT_FEATURE_fp_math_ctrl */
    uint8_t uniformity;      /* nt_uniformity */
    uint16_t uniform_srcs, uniform_marked_srcs;
    int8_t src_components[NT_MAX_SRCS]; /* 0: the instruction's own width; -1: any */
    uint8_t src_types[NT_MAX_SRCS];     /* ALU: nt_alu_type. Texture: [0] coord, [1] lod */
    uint8_t num_indices;
    uint8_t indices[NT_MAX_INDICES]; /* nt_index_key, in print order */
    uint16_t older;                  /* the row for the same name in earlier releases, or 0 */
    nt_releases releases;
    uint8_t name_length;
    char name[63];
} nt_op_info;

/* Row `op` is the newest for that operation; older rows follow from NT_NUM_OPS on. */
extern const nt_op_info nt_op_infos[];

#define nt_foreach_op_row(row, op)                                                                 \
    for (const nt_op_info *row = &nt_op_infos[op]; row;                                            \
         row = row->older ? &nt_op_infos[row->older] : NULL)

/* The newest row that one of `releases` has; the newest of all if they have none. */
const nt_op_info *nt_op_row(nt_op op, nt_releases releases);
/* Those that have the operation, in whichever form. */
nt_releases nt_op_releases(nt_op op);

typedef enum nt_index_form {
    NT_FORM_INT,
    NT_FORM_BOOL,
    NT_FORM_ENUM,   /* one word of `names` */
    NT_FORM_BITS,   /* words of `names` joined by | */
    NT_FORM_ALU_OP, /* an nt_op */
    NT_FORM_MASK,   /* a write mask */
    NT_FORM_FP,     /* NT_FP_FLAGS */
    NT_FORM_IO,     /* see nt_io_location */
    NT_FORM_TEXT,
} nt_index_form;

typedef struct nt_index_info {
    uint8_t form;  /* nt_index_form */
    uint8_t names; /* nt_names */
    uint8_t key_length;
    char key[29]; /* what stands before the `=`; empty for the few indices without one */
    char name[32];
} nt_index_info;

extern const nt_index_info nt_index_infos[NT_NUM_INDEX_KEYS];

typedef struct nt_tex_src_info {
    uint8_t type;      /* nt_alu_type; 0 where the operation decides */
    int8_t components; /* -1: any; 0: as the coordinate, with or without its layer */
    char name[30];
} nt_tex_src_info;

extern const nt_tex_src_info nt_tex_src_infos[NT_NUM_TEX_SRCS];

/* A word of some set of names (NT_NAMES_mode, NT_NAMES_alu, NT_NAMES_intrinsic, NT_NAMES_tex...).
 */
typedef struct nt_word {
    uint32_t value;
    nt_releases releases; /* those that print it */
    uint32_t offset;
    uint8_t length;
    uint8_t names; /* nt_names */
} nt_word;

/* The words of one set, in Mesa's print order. */
const nt_word *nt_words(nt_names names, unsigned *count);
const char *nt_word_text(const nt_word *word);
/* NULL if `text` is not in the set. */
const nt_word *nt_lookup(nt_names names, nt_span text);
/* The first word with that value, or NULL. */
const char *nt_spelling(nt_names names, uint32_t value);
/* The closest word, or NULL. */
const char *nt_suggest_word(nt_names names, nt_span typed);

/* An nt_alu_type is a base (NT_TYPE_int, _uint, _bool, _float) ORed with a size, or with 0. */
static inline unsigned nt_type_size(unsigned alu_type) {
    return alu_type & (1 | 8 | 16 | 32 | 64);
}

static inline unsigned nt_type_base(unsigned alu_type) {
    return alu_type & ~(1U | 8 | 16 | 32 | 64);
}

typedef struct nt_extra_index {
    const char *name, *key; /* as in indices.tsv */
} nt_extra_index;

/* What is taught at run time, by tables in the format of alu-ops.tsv, intrinsics.tsv and
 * indices.tsv. Rows that only repeat a built-in one are left out. */
typedef struct nt_extra_ops {
    NT_VEC(nt_op_info) rows;
    NT_VEC(nt_extra_index) indices;
    NT_VEC(nt_source) models; /* texts in NIR that say what intrinsics do; see exec/models */
    nt_arena arena;
} nt_extra_ops;

/* An unknown heading or word is a warning, and with `strict` an error. */
nt_status nt_extra_ops_load(nt_extra_ops *ops, const nt_source *table, bool strict,
                            nt_diags *diags);
