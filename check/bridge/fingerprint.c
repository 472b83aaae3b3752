/* Gives each live value a number that follows from how it is computed.
 *
 * Sums, products and shifts to the left are really evaluated, on the numbers of their operands, so
 * `(i << 4) + 32` and `(i + 2) * 16` agree. Every other operation hashes them. This is the random
 * interpretation of Gulwani and Necula, kept to the operations that make addresses. */
#include "check/bridge/pair.h"

enum { EXACT, LOOSE };

typedef struct survey {
    nt_pair *pair;
    unsigned side;
    nt_map ordinals; /* how many there have been, by family */
} survey;

nt_fingerprint nt_fingerprint_of(const nt_pair *pair, unsigned side, nt_channel channel) {
    channel = nt_origin(channel);
    const nt_fingerprint *all = nt_map_get(&pair->sides[side].fingerprints, (uintptr_t)channel.def);
    /* Only in unstructured code can a use come before its value. */
    uint64_t unique = nt_mix(channel.def->id + 1) + channel.index;
    return all ? all[channel.index] : (nt_fingerprint){unique, unique};
}

uint64_t nt_value_fingerprint(const nt_pair *pair, unsigned side, nt_instr *def) {
    uint64_t hash = def->bit_size;
    for (unsigned c = 0; c < def->num_components; c++)
        hash = nt_hash_combine(hash, nt_fingerprint_of(pair, side, (nt_channel){def, c}).exact);
    return hash;
}

static uint64_t operand(const survey *s, const nt_instr *instr, int i, unsigned c, unsigned mode) {
    if (i == NT_NO_SRC)
        return 0;
    nt_fingerprint both =
        nt_fingerprint_of(s->pair, s->side, nt_operand_channel(instr, (unsigned)i, c));
    return mode == EXACT ? both.exact : both.loose;
}

static uint64_t hash_operands(const survey *s, const nt_instr *instr, unsigned c, unsigned mode) {
    uint64_t hash = 0;
    for (unsigned i = 0, first; i < instr->num_srcs; i++) {
        bool commutes = i < 2 && nt_info(instr)->flags & NT_COMMUTATIVE;
        uint64_t part = commutes ? 0 : i;
        unsigned count = nt_channels_read(instr, c, i, &first);
        for (unsigned k = first; k < first + count; k++)
            part = nt_hash_combine(part, operand(s, instr, (int)i, k, mode));
        hash += nt_mix(part);
    }
    return hash;
}

static uint64_t of_alu(const survey *s, const nt_instr *alu, unsigned c, unsigned mode) {
    uint64_t shift;
    switch (alu->bit_size >= 32 ? alu->op : NT_ALU_mov) {
    case NT_ALU_iadd: return operand(s, alu, 0, c, mode) + operand(s, alu, 1, c, mode);
    case NT_ALU_isub: return operand(s, alu, 0, c, mode) - operand(s, alu, 1, c, mode);
    case NT_ALU_amul:
    case NT_ALU_imul: return operand(s, alu, 0, c, mode) * operand(s, alu, 1, c, mode);
    case NT_ALU_ishl:
        if (nt_channel_is_const(nt_operand_channel(alu, 1, c), &shift) && shift < 16)
            return operand(s, alu, 0, c, mode) << shift;
        break;
    default: break;
    }
    unsigned position = nt_info(alu)->dest_components ? c : 0;
    return nt_hash_combine(32U * alu->op + position, hash_operands(s, alu, c, mode));
}

static uint64_t hash_text(const char *text) {
    return text ? nt_hash_bytes(text, strlen(text)) : 0;
}

/* All that an instruction holds beside its operands, as far as it tells reads apart. */
static uint64_t hash_fields(const nt_instr *instr) {
    uint64_t hash = nt_hash_combine(nt_family_of(instr), instr->bit_size);
    if (instr->op == NT_OP_deref_var)
        return hash + hash_text(nt_as_deref(instr)->var->name);
    if (instr->op == NT_OP_deref_struct)
        return hash + hash_text(nt_as_deref(instr)->member);
    if (instr->kind == NT_KIND_TEX)
        return hash + nt_mix(nt_as_tex(instr)->texture_index);
    for (uint32_t i = 0;
         instr->kind == NT_KIND_INTRINSIC && i < nt_as_intrinsic(instr)->num_indices; i++) {
        const nt_index *index = &nt_as_intrinsic(instr)->indices[i];
        if (index->key != NT_IDX_access && index->key != NT_IDX_range &&
            index->key != NT_IDX_range_base)
            hash = nt_hash_combine(hash, (uint32_t)index->value + hash_text(index->text));
    }
    return hash;
}

static uint64_t of_load(const survey *s, const nt_instr *load, const nt_access_info *access,
                        unsigned c) {
    nt_address_formula formula = nt_address_formula_of(load, access);
    uint64_t address = operand(s, load, access->offset_src, 0, EXACT) * formula.offset_scale +
                       operand(s, load, access->extra_src, 0, EXACT) * formula.extra_scale +
                       (uint64_t)formula.base + c * load->bit_size / 8;
    uint64_t memory = nt_family_of(load) + load->bit_size;
    if (access->handle_src != NT_NO_SRC)
        memory += nt_value_fingerprint(s->pair, s->side, nt_buffer_operand(load)->def);
    if (access->is_indexed)
        memory = nt_hash_combine(memory, operand(s, load, access->extra_src + 1, 0, EXACT));
    return nt_hash_combine(memory, address);
}

/* One component of one slot, however wide the load is. */
static uint64_t of_input(const survey *s, const nt_instr *load, unsigned c) {
    int32_t io = nt_index_value(load, NT_IDX_io_semantics);
    uint64_t slot = 2 * nt_io_location(io) + !!(nt_io_flags(io) & NT_IO_high_16bits);
    if (nt_io_location(io) == NT_IO_UNKNOWN_LOCATION)
        slot += (uint64_t)(uint32_t)nt_index_value(load, NT_IDX_base) << 9;
    uint64_t component = (uint32_t)nt_index_value(load, NT_IDX_component) + c;
    return nt_hash_combine(nt_mix(slot << 16 | component << 8 | load->bit_size),
                           hash_operands(s, load, c, EXACT));
}

static bool follows_from_operands(const nt_instr *instr) {
    if (instr->op == NT_INTR_load_deref && nt_is_deref(nt_src(instr, 0)))
        return nt_as_deref(nt_src(instr, 0))->modes &
               (NT_MODE_shader_in | NT_MODE_system | NT_MODE_uniform | NT_MODE_push_const);
    return instr->kind == NT_KIND_INTRINSIC ? nt_can_reorder(instr) || nt_read_kind_of(instr)
                                            : !nt_is_phi(instr);
}

static nt_fingerprint of_channel(const survey *s, const nt_instr *instr, unsigned c,
                                 uint64_t ordinal) {
    if (nt_is_const(instr)) {
        uint64_t value = (uint64_t)nt_sign_extend(nt_const_values(instr)[c], instr->bit_size);
        return (nt_fingerprint){value, value};
    }
    if (nt_is_alu(instr))
        return (nt_fingerprint){of_alu(s, instr, c, EXACT), of_alu(s, instr, c, LOOSE)};
    uint64_t shape = 256U * c + instr->bit_size, own = nt_hash_combine(nt_family_of(instr), shape);
    uint64_t kind = nt_reaches_buffer(instr) ? nt_mix(shape) : own;
    const nt_access_info *access = nt_access_of(instr);
    if (!follows_from_operands(instr))
        return (nt_fingerprint){nt_hash_combine(own, ordinal), kind};
    uint64_t exact =
        access ? of_load(s, instr, access, c)
        : nt_read_kind_of(instr) == NT_READ_INPUT
            ? of_input(s, instr, c)
            : nt_hash_combine(hash_fields(instr) + c, hash_operands(s, instr, c, EXACT));
    bool has_handle = nt_reaches_buffer(instr) || nt_buffer_operand(instr) ||
                      nt_is_image_intrinsic(instr) || instr->kind == NT_KIND_TEX;
    return (nt_fingerprint){exact, has_handle ? kind : exact};
}

static void survey_instr(survey *s, nt_instr *instr) {
    nt_side *side = &s->pair->sides[s->side];
    nt_arena *arena = &s->pair->arena;
    nt_push(arena, &side->instrs, instr);
    side->counts[instr->op]++;
    if (!nt_has_def(instr) || nt_is_vec_or_mov(instr))
        return;
    void **seen = nt_map_slot(arena, &s->ordinals, nt_family_of(instr));
    uint64_t ordinal = (uintptr_t)*seen;
    *seen = (void *)(uintptr_t)(ordinal + 1);
    nt_fingerprint *all = nt_new_array(arena, nt_fingerprint, instr->num_components);
    for (unsigned c = 0; c < instr->num_components; c++)
        all[c] = of_channel(s, instr, c, ordinal);
    *nt_map_slot(arena, &side->fingerprints, (uintptr_t)instr) = all;
}

void nt_survey_pair(nt_pair *pair, bool folds) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_shader *shader = pair->sides[side].shader;
        pair->sides[side] = (nt_side){.shader = shader};
        survey s = {.pair = pair, .side = side};
        nt_tidy(shader, folds);
        nt_foreach_body(fn, shader) {
            nt_foreach_block(block, fn) {
                nt_foreach_instr_and_jump(instr, block)
                    survey_instr(&s, instr);
            }
        }
    }
}
