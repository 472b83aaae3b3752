/* The sizes of textures, images and buffers, which are inputs like any other. */
#include "exec/machine/uops.h"

enum { CUBE_FACES = 6, MAX_LEVELS = 16 };

static uint32_t generated_size(nt_machine *m, uint32_t resource, const char *what, unsigned c) {
    uint32_t place = nt_place_member(m->env, resource, nt_span_of(what));
    nt_cell *cell = nt_cell_at(m->env, (nt_address){c, place});
    return nt_cell_initial(m->env, cell, (nt_input_hint){NT_USE_COUNT, 32}) & 0xfff;
}

static void answer_count(nt_machine *m, const nt_call_uop *call, const char *what, unsigned lane) {
    nt_exec_value taint = {0};
    uint32_t resource = nt_resolve_resource(m, &call->resource, lane, &taint);
    nt_set_result(m, call, 0, lane, nt_known(1 + generated_size(m, resource, what, 0)), taint);
}

/* Layers do not shrink with the level, and six of them make a cube. Where the dimension is not
 * printed, the last of several components may be either, and a third may count cubes. */
static nt_exec_value extent_of(uint32_t size, unsigned dim, unsigned c, unsigned count,
                               uint64_t level) {
    if (dim == NT_DIM_UNKNOWN && (c == 2 || (c == 1 && count == 2 && level)))
        return (nt_exec_value){size, UINT32_MAX};
    if (c >= nt_axes_of(dim))
        return nt_known(dim == NT_DIM_Cube ? size / CUBE_FACES : size);
    return nt_known(NT_MAX(size >> (level & 31), 1));
}

static void answer_size(nt_machine *m, const nt_call_uop *call, unsigned dim, nt_vregs lod,
                        unsigned lane) {
    nt_exec_value taint = {0};
    uint32_t resource = nt_resolve_resource(m, &call->resource, lane, &taint);
    uint64_t level = nt_integer(m, lod, 0, lane, &taint);
    bool has_levels = dim <= NT_DIM_Cube || dim == NT_DIM_UNKNOWN;
    if (level >= (has_levels ? MAX_LEVELS : 1))
        nt_add_taint(&taint, nt_undefined_number(m, 32));
    for (unsigned c = 0; c < call->result.count; c++) {
        uint32_t size = 1 + generated_size(m, resource, "size", c);
        nt_set_result(m, call, c, lane, extent_of(size, dim, c, call->result.count, level), taint);
    }
}

void nt_uop_image_size(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    const char *what = strrchr(nt_info(uop->instr)->name, '_') + 1;
    nt_foreach_lane(lane, m->active) {
        if (strcmp(what, "size") != 0)
            answer_count(m, call, what, lane);
        else
            answer_size(m, call, (unsigned)nt_index_value(uop->instr, NT_IDX_image_dim),
                        call->num_srcs > 1 ? call->srcs[1] : (nt_vregs){0}, lane);
    }
}

void nt_uop_buffer_size(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    nt_foreach_lane(lane, m->active) {
        nt_exec_value taint = {0};
        uint32_t buffer = nt_resolve_resource(m, &call->resource, lane, &taint);
        nt_mem_place place = *nt_place_at(m->env, buffer);
        uint32_t size = place.sized ? place.size
                        : call->resource.is_pointer
                            ? generated_size(m, buffer, "(length)", 0)
                            : 256 + 16 * generated_size(m, buffer, "(size)", 0);
        nt_set_result(m, call, 0, lane, nt_known(size), taint);
    }
}

void nt_uop_texture_size(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    bool is_uniform = nt_vregs_are_uniform(m, call->resource.handle) &&
                      nt_vregs_are_uniform(m, call->resource.offset) &&
                      nt_vregs_are_uniform(m, call->srcs[NT_TEX_SRC_lod]);
    m->work += NT_TEXTURE_COST * (uint64_t)__builtin_popcountll(m->active);
    nt_foreach_lane(lane, nt_lanes_to_run(m, is_uniform)) {
        if (uop->instr->op == NT_TEX_txs)
            answer_size(m, call, nt_as_tex(uop->instr)->dim, call->srcs[NT_TEX_SRC_lod], lane);
        else
            answer_count(m, call, nt_info(uop->instr)->name, lane);
    }
    if (is_uniform)
        nt_broadcast_result(m, call);
}
