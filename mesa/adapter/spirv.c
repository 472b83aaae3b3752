/* SPIR-V through this Mesa's own front end, set up as a Vulkan driver would. */
#include "spirv/spirv.h"
#include "adapter.h"
#include "spirv/nir_spirv.h"
#include "spirv/spirv_info.h"

enum { HEADER_WORDS = 5 };

static int stage_of(SpvExecutionModel model) {
    switch (model) {
    case SpvExecutionModelVertex: return MESA_SHADER_VERTEX;
    case SpvExecutionModelTessellationControl: return MESA_SHADER_TESS_CTRL;
    case SpvExecutionModelTessellationEvaluation: return MESA_SHADER_TESS_EVAL;
    case SpvExecutionModelGeometry: return MESA_SHADER_GEOMETRY;
    case SpvExecutionModelFragment: return MESA_SHADER_FRAGMENT;
    case SpvExecutionModelGLCompute: return MESA_SHADER_COMPUTE;
    case SpvExecutionModelTaskEXT: return MESA_SHADER_TASK;
    case SpvExecutionModelMeshEXT: return MESA_SHADER_MESH;
    case SpvExecutionModelRayGenerationKHR: return MESA_SHADER_RAYGEN;
    case SpvExecutionModelIntersectionKHR: return MESA_SHADER_INTERSECTION;
    case SpvExecutionModelAnyHitKHR: return MESA_SHADER_ANY_HIT;
    case SpvExecutionModelClosestHitKHR: return MESA_SHADER_CLOSEST_HIT;
    case SpvExecutionModelMissKHR: return MESA_SHADER_MISS;
    case SpvExecutionModelCallableKHR: return MESA_SHADER_CALLABLE;
    default: nt_refuse("its execution model, %u, is not one of Vulkan's", model);
    }
}

/* The words of the first OpEntryPoint: the opcode, the model, the id, then the name. */
static const uint32_t *first_entry_point(const uint32_t *words, size_t count) {
    for (size_t at = HEADER_WORDS, length; at < count; at += length) {
        length = words[at] >> SpvWordCountShift;
        if (!length || length > count - at)
            break;
        if ((words[at] & SpvOpCodeMask) == SpvOpEntryPoint && length > 3 &&
            memchr(&words[at + 3], 0, 4 * (length - 3)))
            return &words[at];
    }
    nt_refuse("it has no entry point, or is cut short");
}

static void keep_error(void *last, enum nir_spirv_debug_level level, size_t offset,
                       const char *message) {
    if (level == NIR_SPIRV_DEBUG_LEVEL_ERROR)
        *(char **)last = ralloc_strdup(NULL, message);
}

nir_shader *nt_import_spirv(const nir_shader_compiler_options *options) {
    size_t length = nt_number();
    const uint32_t *words = nt_bytes(length), *entry = first_entry_point(words, length / 4);
    struct spirv_capabilities capabilities;
    memset(&capabilities, true, sizeof capabilities);
    char *error = "no reason is given";
    const struct spirv_to_nir_options front_end = {
        .environment = NIR_SPIRV_VULKAN,
        .capabilities = &capabilities,
        .ubo_addr_format = nir_address_format_32bit_index_offset,
        .ssbo_addr_format = nir_address_format_32bit_index_offset,
        .phys_ssbo_addr_format = nir_address_format_64bit_global,
        .push_const_addr_format = nir_address_format_logical,
        .shared_addr_format = nir_address_format_32bit_offset,
        .task_payload_addr_format = nir_address_format_32bit_offset,
        .constant_addr_format = nir_address_format_64bit_global,
        .debug = {.func = keep_error, .private_data = &error},
        .skip_os_break_in_debug_build = true,
    };
    nir_shader *shader = spirv_to_nir(words, length / 4, NULL, 0, stage_of(entry[1]),
                                      (const char *)&entry[3], &front_end, options);
    if (!shader)
        nt_refuse("spirv_to_nir failed: %s", error);
    return shader;
}
