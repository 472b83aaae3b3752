/* The lines of a shader's header. Which field each one sets is generated from nir_print.c. */
#include "adapter.h"
#include "util/u_printf.h"

uint64_t nt_take_header_number(char **text) {
    if (nt_is(*text, "true"))
        return 1;
    *text += strcspn(*text, "0123456789");
    return strtoull(*text, text, (*text)[0] && (*text)[1] == 'x' ? 16 : 10);
}

int64_t nt_read_header_word(const char *text) {
    const nt_enumerator *found = nt_find_enumerator(nt_stages(), text);
    found = found ? found : nt_find_enumerator(NT_ENUM(glsl_interp_mode), text);
    found =
        found ? found
              : nt_find_enumerator(NT_ENUM(mesa_prim), ralloc_asprintf(NULL, "MESA_PRIM_%s", text));
    return found ? found->value : atoi(text);
}

void nt_write_named_field(FILE *out, const char *place, const char *cast, int value) {
    const nt_enumerator *list = strstr(place, "stage")    ? nt_stages()
                                : strstr(place, "interp") ? NT_ENUM(glsl_interp_mode)
                                                          : NT_ENUM(mesa_prim);
    while (list->name && list->value != value)
        list++;
    if (list->name)
        fprintf(out, "   b->%s = %s;\n", place, list->name);
    else
        fprintf(out, "   b->%s = %s%d;\n", place, cast, value);
}

/* `0,15-17` */
uint64_t nt_read_header_ranges(char *text) {
    if (strncmp(text, "0x", 2) == 0)
        return nt_take_header_number(&text);
    uint64_t bits = 0;
    while (strpbrk(text, "0123456789")) {
        uint64_t first = nt_take_header_number(&text);
        uint64_t last = *text == '-' ? nt_take_header_number(&text) : first;
        for (uint64_t bit = first; bit <= MIN2(last, 63); bit++)
            bits |= BITFIELD64_BIT(bit);
    }
    return bits;
}

/* `0x00000001'00000000`, the highest word first. */
void nt_read_header_bitset(char *text, BITSET_WORD *words, unsigned count) {
    for (unsigned i = 0; i < count && *text; i++) {
        char *mark = strrchr(text, '\'');
        words[i] = strtoul(mark ? mark + 1 : text, NULL, 16);
        *(mark ? mark : text) = '\0';
    }
}

/* The bits have moved between releases. The client's are three sizes of each of these. */
static uint32_t float_controls(uint64_t bits) {
    static const char *const names[] = {
        "DENORM_PRESERVE",      "DENORM_FLUSH_TO_ZERO", "ROUNDING_MODE_RTE", "ROUNDING_MODE_RTZ",
        "SIGNED_ZERO_PRESERVE", "INF_PRESERVE",         "NAN_PRESERVE",
    };
    uint32_t controls = 0;
    u_foreach_bit64(bit, bits) {
        char *name = ralloc_asprintf(NULL, "FLOAT_CONTROLS_%s_FP%u", names[bit / 3], 16 << bit % 3);
        /* Those that are gone are flags of each instruction now, and are sent there too. */
        const nt_enumerator *found = nt_find_enumerator(NT_ENUM(float_controls), name);
        controls |= found ? found->value : 0;
    }
    return controls;
}

static void set_line(nir_shader *shader, const char *key, char *text) {
    if (nt_is(key, "name"))
        shader->info.name = ralloc_strdup(shader, text);
    if (nt_is(key, "label"))
        shader->info.label = ralloc_strdup(shader, text);
    if (nt_is(key, "workgroup_size"))
        shader->info.workgroup_size_variable = strstr(text, "variable") != NULL;
    for (unsigned i = 0; nt_is(key, "source_blake3") && i < sizeof shader->info.source_blake3;
         i += 4)
        memcpy(&shader->info.source_blake3[i], &(uint32_t){nt_take_header_number(&text)}, 4);
    nt_set_header_field(shader, key, text);
}

void nt_import_header(nt_import *im) {
    nir_shader *shader = im->shader;
    for (const char *key; *(key = nt_word());)
        set_line(shader, key, nt_word());
    shader->info.float_controls_execution_mode = float_controls(nt_number());
    /* Neither is printed. A pass whose result depends on the constants shows it by giving another
     * result with the other layout. */
    if (shader->constant_data_size) {
        shader->constant_data = ralloc_size(shader, shader->constant_data_size);
        if (!shader->constant_data)
            nt_refuse("there is no memory for %u bytes of constants", shader->constant_data_size);
        memset(shader->constant_data, im->other_layout ? 0xa5 : 0, shader->constant_data_size);
    }
    if (shader->printf_info_count)
        shader->printf_info = rzalloc_array(shader, u_printf_info, shader->printf_info_count);
}
