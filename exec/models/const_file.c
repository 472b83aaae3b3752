/* Adreno's constant file: words that the driver fills, and that the preamble may write over.
 *
 * Every write has a constant address, and the preamble always runs. So the words that are written
 * become a variable, which each invocation fills for itself, and the others stay what
 * accesses.tsv makes of load_const_ir3: inputs. */
#include "exec/models/tables.h"
#include "ir/builder.h"

enum { MAX_WORDS = 1 << 13, VEC4_WORDS = 4, VEC4_BYTES = 16 };

typedef struct const_file {
    bool is_written[MAX_WORDS];
    uint32_t end; /* past the last word that is */
    nt_var *var;
} const_file;

bool nt_writes_const_file(const nt_instr *instr) {
    return instr->op == NT_INTR_store_const_ir3 || instr->op == NT_INTR_store_uniform_ir3 ||
           instr->op == NT_INTR_copy_ubo_to_uniform_ir3 ||
           instr->op == NT_INTR_copy_global_to_uniform_ir3;
}

static uint32_t first_word(const nt_instr *write) {
    bool from_global = write->op == NT_INTR_copy_global_to_uniform_ir3;
    return (uint32_t)nt_index_value(write, from_global ? NT_IDX_range_base : NT_IDX_base);
}

static bool is_store(const nt_instr *write) {
    return !nt_find_index(write, NT_IDX_range);
}

static uint64_t word_count(const nt_instr *write) {
    return is_store(write) ? nt_src(write, 0)->num_components
                           : VEC4_WORDS * (uint64_t)(uint32_t)nt_index_value(write, NT_IDX_range);
}

/* False if the file is used in a way that is not understood. It then stays opaque. */
static bool survey(const_file *file, const nt_instr *instr) {
    /* Older releases read the file by load_uniform, which has other meanings elsewhere. */
    if (instr->op == NT_INTR_load_uniform)
        return false;
    if (instr->op == NT_INTR_load_const_ir3)
        return instr->bit_size == 32;
    if (!nt_writes_const_file(instr))
        return true;
    uint64_t end = first_word(instr) + word_count(instr);
    const nt_instr *source = nt_src(instr, 0);
    bool is_address = instr->op == NT_INTR_copy_global_to_uniform_ir3;
    if (end > MAX_WORDS || source->bit_size * (is_address ? source->num_components : 2U) != 64)
        return false;
    for (uint32_t word = first_word(instr); word < end; word++)
        file->is_written[word] = true;
    file->end = NT_MAX(file->end, (uint32_t)end);
    return true;
}

static nt_instr *word_at(nt_builder *b, const const_file *file, nt_instr *index) {
    return nt_build_deref_array(b, nt_build_deref_var(b, file->var), index);
}

static nt_instr *channel(nt_builder *b, nt_instr *value, unsigned c) {
    return nt_build_swizzle(b, (nt_alu_src){value, nt_splat(c)}, 1);
}

static void store_words(nt_builder *b, const const_file *file, uint32_t first, nt_instr *value) {
    for (unsigned c = 0; c < value->num_components; c++)
        nt_build_store_deref(b, word_at(b, file, nt_build_int(b, first + c, 32)),
                             channel(b, value, c));
}

/* The vec4 of that number among those that a copy reads. */
static nt_instr *load_source(nt_builder *b, const nt_instr *copy, uint32_t number) {
    nt_instr *from = nt_src(copy, 0);
    if (copy->op == NT_INTR_copy_ubo_to_uniform_ir3) {
        nt_instr *vec4 = nt_build2(b, NT_ALU_iadd, nt_src(copy, 1), nt_build_int(b, number, 32));
        nt_instr *offset = nt_build2(b, NT_ALU_imul, vec4, nt_build_int(b, VEC4_BYTES, 32));
        return nt_build_intrinsic(b, NT_INTR_load_ubo, (nt_instr *[]){from, offset}, 32,
                                  VEC4_WORDS);
    }
    if (from->num_components == 2)
        from = nt_build1(b, NT_ALU_pack_64_2x32, from);
    int64_t offset = nt_index_value(copy, NT_IDX_base) + (int64_t)number * VEC4_BYTES;
    nt_instr *address = nt_build2(b, NT_ALU_iadd, from, nt_build_int(b, offset, 64));
    return nt_build_intrinsic(b, NT_INTR_load_global, &address, 32, VEC4_WORDS);
}

static void lower_write(const const_file *file, nt_instr *write) {
    nt_builder b = nt_builder_before(write);
    if (is_store(write))
        store_words(&b, file, first_word(write), nt_src(write, 0));
    for (uint32_t i = 0; !is_store(write) && i < word_count(write) / VEC4_WORDS; i++) {
        nt_instr *value = load_source(&b, write, i);
        nt_set_index(value, NT_IDX_access, NT_ACCESS_speculatable);
        store_words(&b, file, first_word(write) + VEC4_WORDS * i, value);
    }
    nt_remove(write);
}

static nt_instr *build_is_written(nt_builder *b, const const_file *file, nt_instr *word) {
    nt_instr *found = nt_build_int(b, 0, 1);
    for (uint32_t first = 0, end; first < file->end; first = end + 1) {
        for (end = first; end < file->end && file->is_written[end];)
            end++;
        if (end == first)
            continue;
        nt_instr *inside = nt_build2(b, NT_ALU_isub, word, nt_build_int(b, first, 32));
        found = nt_build2(b, NT_ALU_ior, found,
                          nt_build2(b, NT_ALU_ult, inside, nt_build_int(b, end - first, 32)));
    }
    return found;
}

/* Component `c` of a load, of which `input` is a copy that reads what the driver put there. */
static nt_instr *read_word(nt_builder *b, const const_file *file, nt_instr *input, unsigned c) {
    nt_instr *offset = nt_src(input, 0);
    uint32_t base = (uint32_t)nt_index_value(input, NT_IDX_base) + c;
    if (nt_is_const(offset)) {
        uint32_t word = base + (uint32_t)nt_const_values(offset)[0];
        return word < file->end && file->is_written[word]
                   ? nt_build_load_deref(b, word_at(b, file, nt_build_int(b, word, 32)))
                   : channel(b, input, c);
    }
    nt_instr *word = nt_build2(b, NT_ALU_iadd, offset, nt_build_int(b, base, 32));
    nt_instr *inside = nt_build2(b, NT_ALU_umin, word, nt_build_int(b, file->end - 1, 32));
    nt_instr *written = nt_build_load_deref(b, word_at(b, file, inside));
    nt_instr *is_written = build_is_written(b, file, word);
    return nt_build3(b, NT_ALU_bcsel, is_written, written, channel(b, input, c));
}

static void lower_load(const const_file *file, nt_instr *load) {
    nt_builder b = nt_builder_before(load);
    nt_instr *input = nt_instr_copy(b.fn, load);
    nt_set_src(input, 0, nt_src(load, 0));
    nt_build(&b, input)->number = load->number;
    nt_alu_src words[NT_MAX_COMPONENTS];
    for (unsigned c = 0; c < load->num_components; c++)
        words[c] = (nt_alu_src){read_word(&b, file, input, c), 0};
    nt_replace(load, nt_build_vec(&b, words, load->num_components));
    if (!input->uses)
        nt_remove(input);
}

void nt_model_const_file(nt_shader *shader) {
    const_file file = {0};
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (!survey(&file, instr))
                    return;
            }
        }
    }
    if (!file.end)
        return;
    const nt_type *word = nt_vector_type(shader, NT_TYPE_uint32, 1);
    file.var = nt_var_new(shader, NULL, "const_file", nt_array_type(shader, word, file.end),
                          NT_MODE_shader_temp);
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (nt_writes_const_file(instr))
                    lower_write(&file, instr);
                else if (instr->op == NT_INTR_load_const_ir3)
                    lower_load(&file, instr);
            }
        }
    }
}
