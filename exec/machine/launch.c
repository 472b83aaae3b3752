/* Which invocations a shader's header asks for, and in what subgroups. */
#include "exec/machine/machine.h"

enum { BATCH = 16, DEFAULT_SUBGROUP_SIZE = 8 };

bool nt_gives_workgroup_size(const nt_shader *shader) {
    return shader->info.has_workgroup_size &&
           (shader->info.stage == NT_STAGE_COMPUTE || shader->info.stage == NT_STAGE_KERNEL ||
            shader->info.stage == NT_STAGE_TASK || shader->info.stage == NT_STAGE_MESH ||
            shader->info.stage == NT_STAGE_UNKNOWN);
}

uint32_t nt_subgroup_sizes(const nt_shader *shader) {
    const nt_shader_info *info = &shader->info;
    uint32_t sizes = 0;
    for (uint32_t size = NT_QUAD; size <= NT_MAX_LANES; size *= 2) {
        bool allowed = info->api_subgroup_size
                           ? size == info->api_subgroup_size
                           : size >= info->min_subgroup_size && size <= info->max_subgroup_size;
        sizes |= allowed ? size : 0;
    }
    bool too_wide = NT_MAX(info->api_subgroup_size, info->min_subgroup_size) > NT_MAX_LANES;
    return sizes ? sizes : too_wide ? NT_MAX_LANES : DEFAULT_SUBGROUP_SIZE;
}

static uint32_t subgroup_size_of(const nt_shader *shader) {
    uint32_t sizes = nt_subgroup_sizes(shader);
    return sizes & DEFAULT_SUBGROUP_SIZE ? DEFAULT_SUBGROUP_SIZE : sizes & -sizes;
}

bool nt_shares_with_other_stages(const nt_shader *shader) {
    return shader->info.stage <= NT_STAGE_FRAGMENT;
}

nt_launch nt_default_launch(const nt_shader *shader) {
    nt_launch launch = {{BATCH, 1, 1}, .subgroup_size = subgroup_size_of(shader)};
    const uint32_t *size = shader->info.workgroup_size;
    uint64_t count = (uint64_t)NT_MIN(size[0], UINT16_MAX) * NT_MIN(size[1], UINT16_MAX) *
                     NT_MIN(size[2], UINT16_MAX);
    uint32_t patch = shader->info.tess.tcs_vertices_out;
    if (nt_gives_workgroup_size(shader))
        memcpy(launch.size, size, sizeof launch.size);
    else if (shader->info.stage == NT_STAGE_TESS_CTRL)
        count = launch.size[0] = patch ? NT_MIN(patch, NT_MAX_LANES) : 3;
    else
        count = BATCH;
    launch.count = (uint32_t)NT_MIN(count, NT_MAX_INVOCATIONS);
    return launch;
}
