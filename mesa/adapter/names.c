/* From the words that Mesa prints to its numbers. */
#include <inttypes.h>

#include "adapter.h"
#include "util/format/u_format.h"

const nt_enumerator *nt_find_enumerator(const nt_enumerator *list, const char *name) {
    for (; list && list->name; list++) {
        if (nt_is(list->name, name))
            return list;
    }
    return NULL;
}

int64_t nt_enumerator_of(const nt_enumerator *list, const char *prefix, const char *word) {
    char name[128];
    snprintf(name, sizeof name, "%s%s", prefix, word);
    const nt_enumerator *found = nt_find_enumerator(list, name);
    if (!found)
        nt_refuse("this Mesa has no %s", name);
    return found->value;
}

bool nt_write_enum(FILE *out, const nt_enumerator *list, int64_t value, const char *separator) {
    const char *before = "";
    for (const nt_enumerator *item = list; item && item->name; item++) {
        if (item->value == value)
            return fputs(item->name, out) >= 0;
    }
    for (const nt_enumerator *item = list; item && item->name; item++) {
        if (util_is_power_of_two_nonzero64(item->value) && value & item->value) {
            fprintf(out, "%s%s", before, item->name);
            before = separator;
            value &= ~item->value;
        }
    }
    if (value || !*before)
        fprintf(out, "%s%" PRId64, before, value);
    return false;
}

const nt_enumerator *nt_stages(void) {
    return HAS_mesa_shader_stage ? NT_ENUM(mesa_shader_stage) : NT_ENUM(gl_shader_stage);
}

/* A shader names few operations many times over, so each is searched for only once. */
static unsigned operation_named(struct hash_table **known, const char *const *first_name,
                                size_t row_size, unsigned count, const char *name) {
    if (!*known)
        *known = _mesa_hash_table_create(NULL, _mesa_hash_string, _mesa_key_string_equal);
    struct hash_entry *entry = _mesa_hash_table_search(*known, name);
    for (uintptr_t op = 0; !entry && op < count; op++) {
        const char *candidate = *(const char *const *)((const char *)first_name + op * row_size);
        if (candidate[0] == name[0] && nt_is(candidate, name))
            entry = _mesa_hash_table_insert(*known, candidate, (void *)op);
    }
    if (!entry)
        nt_refuse("this Mesa has no operation '%s'", name);
    return (uintptr_t)entry->data;
}

nir_op nt_alu_op_named(const char *name) {
    static struct hash_table *known;
    return operation_named(&known, &nir_op_infos->name, sizeof *nir_op_infos, nir_num_opcodes,
                           name);
}

nir_intrinsic_op nt_intrinsic_named(const char *name) {
    static struct hash_table *known;
    return operation_named(&known, &nir_intrinsic_infos->name, sizeof *nir_intrinsic_infos,
                           nir_num_intrinsics, name);
}

nir_alu_type nt_alu_type_named(const char *name) {
    nir_alu_type base = strncmp(name, "int", 3) == 0     ? nir_type_int
                        : strncmp(name, "uint", 4) == 0  ? nir_type_uint
                        : strncmp(name, "float", 5) == 0 ? nir_type_float
                        : strncmp(name, "bool", 4) == 0  ? nir_type_bool
                                                         : nir_type_invalid;
    return base | atoi(name + strcspn(name, "0123456789"));
}

enum pipe_format nt_format_named(const char *name) {
    for (unsigned format = 0; format < PIPE_FORMAT_COUNT; format++) {
        if (util_format_description(format) && nt_is(util_format_short_name(format), name))
            return format;
    }
    nt_refuse("this Mesa has no format '%s'", name);
}

int nt_location_named(const nir_shader *shader, const char *name) {
    if (!*name || nt_is(name, "~0"))
        return -1;
    if (nt_is(name, "UNKNOWN"))
        nt_refuse("a location is printed as UNKNOWN, so its number is lost");
    if (*name >= '0' && *name <= '9')
        return atoi(name);
    for (int i = 0; i < MAX2(VARYING_SLOT_TESS_MAX, SYSTEM_VALUE_MAX); i++) {
        if (nt_is(name, gl_varying_slot_name_for_stage(i, shader->info.stage)) ||
            nt_is(name, gl_vert_attrib_name(i)) || nt_is(name, gl_frag_result_name(i)) ||
            nt_is(name, gl_system_value_name(i)))
            return i;
    }
    /* Some slots have another name in this stage. */
    return nt_enumerator_of(NT_ENUM(gl_varying_slot), "", name);
}

/* ---- The words of indices are known only to the printer, so it is asked */

/* The simplest intrinsic that has the index, but for those of inputs and outputs. */
static nir_intrinsic_instr *scratch_with(nir_intrinsic_index_flag index) {
    static nir_function_impl *impl;
    if (!impl)
        impl = nir_function_impl_create(
            nir_function_create(nt_create_shader(MESA_SHADER_COMPUTE, NULL), ""));
    nir_shader *shader = impl->function->shader;
    const nir_intrinsic_info *best = NULL;
    for (unsigned op = 0; op < nir_num_intrinsics; op++) {
        const nir_intrinsic_info *info = &nir_intrinsic_infos[op];
        if (info->index_map[index] && !info->index_map[NIR_INTRINSIC_IO_SEMANTICS] &&
            (!best || info->num_indices < best->num_indices))
            best = info;
    }
    if (!best)
        return NULL;
    nir_intrinsic_instr *scratch = nir_intrinsic_instr_create(shader, best - nir_intrinsic_infos);
    for (unsigned i = 0; i < best->num_srcs; i++)
        scratch->src[i] = nir_src_for_ssa(&nir_undef_instr_create(shader, 1, 32)->def);
    if (best->has_dest)
        nir_def_init(&scratch->instr, &scratch->def, 1, 32);
    /* The printer of older releases finds the shader by the block. */
    scratch->instr.block = nir_start_block(impl);
    return scratch;
}

static bool prints_word(nir_intrinsic_instr *scratch, const char *word) {
    static char text[1024];
    static FILE *out;
    out = out ? out : fmemopen(text, sizeof text - 1, "w");
    rewind(out);
    nir_print_instr(&scratch->instr, out);
    fputc('\0', out);
    fflush(out);
    bool found = false;
    for (const char *at = text; !found && (at = strstr(at + 1, word));)
        found = strchr("=|", at[-1]) && strchr(",|)", at[strlen(word)]);
    return found;
}

/* Tries zero and each bit, then the small numbers, then the one large VkDescriptorType of older
 * releases. The word is the first value that shows it. */
static uint32_t probe(nir_intrinsic_index_flag index, const char *word) {
    enum { BITS = 32, SMALL = 32, VK_ACCELERATION_STRUCTURE = 1000150000 };
    nir_intrinsic_instr *scratch = scratch_with(index);
    for (unsigned i = 0; scratch && i <= BITS + SMALL + 1; i++) {
        uint32_t value = i <= BITS           ? (uint32_t)(BITFIELD64_BIT(i) >> 1)
                         : i <= BITS + SMALL ? i - BITS
                                             : VK_ACCELERATION_STRUCTURE;
        /* The printer asserts on a dimension that it does not know. */
        if (index == NIR_INTRINSIC_IMAGE_DIM && value > GLSL_SAMPLER_DIM_SUBPASS_MS)
            continue;
        scratch->const_index[nir_intrinsic_infos[scratch->intrinsic].index_map[index] - 1] = value;
        if (prints_word(scratch, word))
            return value;
    }
    nt_refuse("this Mesa has no '%s' for the index %s", word, nir_intrinsic_index_names[index]);
}

uint32_t nt_index_value_named(nir_intrinsic_index_flag index, char *words) {
    static struct hash_table *known[NIR_INTRINSIC_NUM_INDEX_FLAGS];
    uint32_t value = 0;
    for (char *word, *rest; (word = strsep(&words, "|"));) {
        uint32_t number = strtoll(word, &rest, 0);
        if (*rest) {
            if (!known[index])
                known[index] =
                    _mesa_hash_table_create(NULL, _mesa_hash_string, _mesa_key_string_equal);
            struct hash_entry *entry = _mesa_hash_table_search(known[index], word);
            if (!entry)
                entry = _mesa_hash_table_insert(known[index], word,
                                                (void *)(uintptr_t)probe(index, word));
            number = (uintptr_t)entry->data;
        }
        value |= number;
    }
    return value;
}
