/* gl_FragColor goes to every target, and nir_lower_fragcolor spells that out. BEFORE is made to
 * write the targets that AFTER has. */
#include "check/bridge/pair.h"

enum { NUM_TARGETS = NT_FRAG_RESULT_DATA7 - NT_FRAG_RESULT_DATA0 + 1 };

static bool is_output_slot(const nt_instr *instr, unsigned location) {
    return (instr->op == NT_INTR_store_output || instr->op == NT_INTR_load_output) &&
           nt_io_location(nt_index_value(instr, NT_IDX_io_semantics)) == location;
}

static nt_var *output_variable(const nt_pair *pair, unsigned side, unsigned location) {
    nt_foreach_var(var, pair->sides[side].shader) {
        if (var->mode == NT_MODE_shader_out && var->location == (int32_t)location)
            return var;
    }
    return NULL;
}

static bool has_output(const nt_pair *pair, unsigned side, unsigned location) {
    nt_foreach_live(instr, pair, side) {
        if (is_output_slot(instr, location))
            return true;
    }
    return output_variable(pair, side, location);
}

/* As bits from DATA0 on. */
static unsigned targets_of(const nt_pair *pair) {
    unsigned targets = 0;
    for (unsigned i = 0; i < NUM_TARGETS; i++)
        targets |= (unsigned)has_output(pair, NT_AFTER, NT_FRAG_RESULT_DATA0 + i) << i;
    return targets;
}

bool nt_colour_was_spread(nt_pair *pair) {
    return pair->sides[NT_BEFORE].shader->info.stage == NT_STAGE_FRAGMENT &&
           has_output(pair, NT_BEFORE, NT_FRAG_RESULT_COLOR) &&
           !has_output(pair, NT_AFTER, NT_FRAG_RESULT_COLOR) && targets_of(pair);
}

static void move_to(nt_instr *access, unsigned location) {
    nt_index *io = nt_find_index(access, NT_IDX_io_semantics);
    io->value = nt_io_pack(location, nt_io_slots(io->value), nt_io_flags(io->value));
}

static void store_again(nt_instr *store, unsigned location) {
    nt_builder b = nt_builder_before(store);
    nt_instr *copy = nt_instr_copy(b.fn, store);
    for (unsigned i = 0; i < store->num_srcs; i++)
        nt_set_src(copy, i, nt_src(store, i));
    move_to(nt_build(&b, copy), location);
}

/* A variable is written in many ways, so it is copied once, wherever the shader ends. */
static void copy_variable(nt_var *colour, nt_shader *shader, unsigned location) {
    nt_var *target = nt_var_copy(shader, NULL, colour);
    target->location = (int32_t)location;
    nt_function *entry = nt_entrypoint(shader);
    nt_foreach_block(block, entry) {
        nt_block *next[2];
        if (nt_block_successors(block, next) != 1 || next[0] != entry->end)
            continue;
        nt_builder b = nt_builder_at_end(block);
        nt_instr *value = nt_build_load_deref(&b, nt_build_deref_var(&b, colour));
        nt_build_store_deref(&b, nt_build_deref_var(&b, target), value);
    }
}

void nt_spread_colour(nt_pair *pair) {
    unsigned targets = targets_of(pair);
    unsigned first = NT_FRAG_RESULT_DATA0 + (unsigned)__builtin_ctz(targets);
    nt_var *colour = output_variable(pair, NT_BEFORE, NT_FRAG_RESULT_COLOR);
    for (unsigned location = first + 1; location <= NT_FRAG_RESULT_DATA7; location++) {
        if (!(targets >> (location - NT_FRAG_RESULT_DATA0) & 1))
            continue;
        bool is_lowered = false;
        nt_foreach_live(store, pair, NT_BEFORE) {
            if (is_output_slot(store, NT_FRAG_RESULT_COLOR) && !nt_has_def(store)) {
                store_again(store, location);
                is_lowered = true;
            }
        }
        if (colour && !is_lowered && colour->type->cls == NT_CLASS_VECTOR)
            copy_variable(colour, pair->sides[NT_BEFORE].shader, location);
    }
    nt_foreach_live(access, pair, NT_BEFORE) {
        if (is_output_slot(access, NT_FRAG_RESULT_COLOR))
            move_to(access, first);
    }
    if (colour)
        colour->location = (int32_t)first;
}
