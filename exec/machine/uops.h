/* The micro-operations, but for those of memory.h, and what their files share. */
#pragma once

#include "exec/machine/memory.h"

/* ---- Vregs (kernels.c, tracked.c, alu.c) */

/* A loop for that opcode at those sizes, or else nt_uop_alu. */
nt_uop_fn *nt_find_kernel(const nt_alu_form *form);
/* Of whole groups of lanes, in place. They are within 1e-11, and the same on every processor. */
void nt_take_sines(double *values, size_t count);
/* The active lanes in which the vreg is not zero. */
uint64_t nt_true_lanes(const nt_machine *m, uint32_t vreg);
/* Whether all active lanes hold one value, with one shadow. */
bool nt_vreg_is_uniform(const nt_machine *m, uint32_t vreg);

static inline bool nt_vregs_are_uniform(const nt_machine *m, nt_vregs value) {
    for (unsigned c = 0; c < value.count; c++) {
        uint32_t vreg = value.vregs[c];
        if (!nt_vreg_is_uniform(m, vreg) || (value.bits == 64 && !nt_vreg_is_uniform(m, vreg + 1)))
            return false;
    }
    return true;
}

/* The active lanes, or only the first if it can stand for all. */
static inline uint64_t nt_lanes_to_run(const nt_machine *m, bool is_uniform) {
    return is_uniform ? m->active & -m->active : m->active;
}

/* Gives every active lane what `lane` has. */
void nt_broadcast_vreg(nt_machine *m, uint32_t vreg, unsigned lane);
/* Whether the operands are uniform, so that the first lane can stand for all. */
bool nt_call_is_uniform(const nt_machine *m, const nt_call_uop *call);
void nt_broadcast_result(nt_machine *m, const nt_call_uop *call);
nt_uop_fn nt_uop_copy, nt_track_copy; /* dest = src[0] & imm */
nt_uop_fn nt_uop_undefine;            /* imm vregs from dest on */
nt_uop_fn nt_uop_mark_printed_float;  /* marks dest as a float of imm bits that was printed with six
                                         decimals */
nt_uop_fn nt_uop_alu;
/* What a tracked run calls. It needs the kernel, and in `imm` the mask of the result, as that does.
 */
nt_uop_fn *nt_find_tracker(const nt_alu_form *form);
/* Any opcode on any operands, tracked if the run is. */
void nt_evaluate_lanes(nt_machine *m, const nt_uop *uop, uint64_t lanes);

static inline unsigned nt_tracked_flags(const nt_machine *m, const nt_uop *uop) {
    bool loses = m->removed_flags && !nt_map_get(&m->keeps_flags, (uintptr_t)uop->instr);
    return (uop->alu->form.flags | m->added_flags) & ~(loses ? m->removed_flags : 0U);
}

nt_alu_form nt_binary_form(const nt_machine *m, nt_op op, unsigned bits);
/* Such an opcode on two numbers, tracked if the run is. */
nt_exec_value nt_combine(const nt_machine *m, const nt_alu_form *form, nt_exec_value a,
                         nt_exec_value b);

/* ---- Between lanes (subgroup.c) */

/* What runs `op`, or NULL. */
nt_uop_fn *nt_find_subgroup_uop(nt_op op);
nt_uop_fn nt_uop_derivative;

/* ---- System values (sysval.c) */

/* Stands for gl_InstanceIndex, which has no intrinsic. */
#define NT_SYSVAL_INSTANCE_INDEX NT_NUM_OPS
/* Whether the value follows from the launch and from other values. */
bool nt_is_modelled_sysval(nt_op op, unsigned stage);
/* Whether a driver may know it when it compiles. */
bool nt_driver_may_fix(nt_op op);
nt_uop_fn nt_uop_sysval;
nt_uop_fn nt_uop_interpolate; /* an input, and the barycentrics, offset or sample */

/* ---- Textures and sizes (texture.c, sizes.c) */

/* What an operand of a texture instruction does to the texel. */
typedef enum nt_texel_role {
    NT_TEXEL_NOTHING, /* it names the texture or the sampler, or is the projector */
    NT_TEXEL_AXIS,
    NT_TEXEL_LEVEL, /* an axis unless nt_environment.ignores_lod */
} nt_texel_role;

static inline unsigned nt_axes_of(unsigned dim) {
    return dim == NT_DIM_1D || dim == NT_DIM_Buf ? 1 : dim == NT_DIM_3D ? 3 : 2;
}

nt_texel_role nt_texel_role_of(const nt_instr *tex, nt_tex_src kind);
bool nt_tex_src_is_float(const nt_instr *tex, nt_tex_src kind);
/* Whether it filters: the operations that differ only in how they give the level. */
bool nt_tex_samples(nt_op op);
/* Whether it finds the level from the other lanes of its quad, which only some stages have. */
bool nt_takes_derivatives(const nt_shader *shader, const nt_instr *tex);
nt_uop_fn nt_uop_texture, nt_uop_texture_size, nt_uop_image_size, nt_uop_buffer_size;

/* ---- The rest (effects.c, watch.c) */

nt_uop_fn nt_uop_opaque, nt_uop_kill, nt_uop_next_vertex, nt_uop_fence;
nt_uop_fn
    nt_uop_effect_pointer; /* to the element of place imm that the last effect's number gives */
/* `taken` are the lanes for which the condition holds. */
void nt_trace_branch(const nt_machine *m, const nt_flat_block *block, uint64_t taken);
nt_uop_fn nt_uop_trace, nt_uop_watch_divergence;
/* `0x3f800000 (1)`, `true` or `undefined`. */
void nt_describe_number(nt_exec_value number, unsigned bits, bool is_float, nt_buf *out);
