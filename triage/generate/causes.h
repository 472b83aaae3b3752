/* The operations that a failing shader has or needs, by which its faults are told apart. */
#pragma once

#include "ir/ir.h"
#include "utils/buf.h"

enum {
    NT_OP_CLASS_COMPONENT = NT_NUM_OPS, /* an array deref of a vector */
    NT_OP_CLASS_CROSS_COPY,             /* from one mode to another */
    NT_OP_CLASS_PARTIAL_STORE,
    NT_OP_CLASS_LOGIC,         /* `iand` or `ior` of booleans */
    NT_OP_CLASS_NARROW_ISHR,   /* of 8 or 16 bits, whose sign is not where it usually is */
    NT_OP_CLASS_UNKNOWN_START, /* a test of a counter that does not start at a constant */
    NT_OP_CLASS_UNKNOWN_LIMIT, /* or that is not compared with one */
    NT_NUM_OP_CLASSES,
};

/* Operations that differ only in their size or their direction count as one. */
typedef struct nt_op_set {
    uint64_t bits[NT_NUM_OP_CLASSES / 64 + 1];
} nt_op_set;

/* All that a shader has. */
nt_op_set nt_ops_in(const nt_shader *shader);
/* Those that go into what `writer` stores, if that is plain arithmetic on inputs. False if it
 * depends on a phi, a branch or memory that is written, and so may depend on anything. */
bool nt_ops_behind(const nt_instr *writer, nt_op_set *ops);
/* Those of a reduced test, without what any test needs to read its input and write its result,
 * unless the pass changed how many of those there are. Only those `among` the operations of the
 * first case count, so that the cause explains that case whatever the reducer brought in. */
nt_op_set nt_cause_of(const nt_shader *before, const nt_shader *after, const nt_op_set *among);
/* Their names in the order of the alphabet, separated by blanks. */
void nt_op_set_print(const nt_op_set *set, nt_buf *out);
nt_op_set nt_op_set_parse(nt_span names);
bool nt_op_set_is_within(const nt_op_set *part, const nt_op_set *whole);
