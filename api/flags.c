/* The flags of instructions, the hints of ifs and loops, and what operands are for. */
#include "api/request.h"

static const struct {
    char name[16];
    uint16_t bits;
} flags[] = {
    {"exact", NT_EXACT},
    {"no-contract", NT_NO_CONTRACT},
    {"no-reassoc", NT_NO_REASSOC},
    {"no-transform", NT_NO_TRANSFORM},
    {"preserve:sz", NT_PRESERVE_SZ},
    {"preserve:inf", NT_PRESERVE_INF},
    {"preserve:nan", NT_PRESERVE_NAN},
    {"nsw", NT_NSW},
    {"nuw", NT_NUW},
    {"in-bounds", NT_IN_BOUNDS},
};

static unsigned bits_of(const char *flag) {
    for (size_t i = 0; i < NT_COUNT(flags); i++) {
        if (strcmp(flags[i].name, flag) == 0)
            return flags[i].bits;
    }
    return 0;
}

static unsigned possible_flags(const nt_instr *instr) {
    if (instr->op == NT_OP_deref_array || instr->op == NT_OP_deref_ptr_as_array)
        return NT_IN_BOUNDS;
    if (!nt_is_alu(instr))
        return 0;
    unsigned base = nt_type_base(nt_info(instr)->dest_type);
    return nt_info(instr)->fp_flags |
           (base == NT_TYPE_int || base == NT_TYPE_uint ? NT_NSW | NT_NUW : 0);
}

bool nt_instr_has_flag(const nt_instr *instr, const char *flag) {
    unsigned wanted = bits_of(flag), present = instr->flags;
    if (!wanted) {
        nt_request r = NT_REQUEST(instr);
        return nt_deny(&r, "unknown flag '%s'", flag);
    }
    if (nt_is_alu(instr) && instr->block)
        present |= nt_fp_flags(instr->block->fn->shader, instr);
    return (present & wanted) == wanted;
}

static bool set_flag(const nt_request *r, nt_instr *instr, const char *flag, bool on) {
    unsigned bits = bits_of(flag);
    if (!nt_need_live(r, instr, "the instruction"))
        return false;
    if (!bits)
        return nt_deny(r, "unknown flag '%s'", flag);
    if (!(possible_flags(instr) & bits) && (on || !nt_is_alu(instr)))
        return nt_deny(r, "a '%s' cannot be %s", nt_info(instr)->name, flag);
    /* The other two parts of `exact` imply no-transform. */
    if (on)
        instr->flags |= bits | (bits & NT_EXACT ? NT_NO_TRANSFORM : 0);
    else
        instr->flags &= ~(bits & NT_NO_TRANSFORM ? NT_EXACT : bits);
    nt_touch(instr->block->fn);
    return true;
}

bool nt_instr_set_flag(nt_instr *instr, const char *flag, bool on) {
    nt_request r = NT_REQUEST(instr);
    return set_flag(&r, instr, flag, on);
}

bool nt_instr_set_exact(nt_instr *alu, bool exact) {
    nt_request r = NT_REQUEST(alu);
    return set_flag(&r, alu, "exact", exact);
}

/* ---- Hints */

static const char hints[][24] = {
    [NT_HINT_FLATTEN] = "flatten",
    [NT_HINT_DONT_FLATTEN] = "don't flatten",
    [NT_HINT_DIVERGENT_ALWAYS_TAKEN] = "divergent always taken",
    [NT_HINT_UNROLL] = "unroll",
    [NT_HINT_DONT_UNROLL] = "don't unroll",
};

const char *nt_if_get_hint(const nt_if *nif) {
    return hints[nif->hint];
}

const char *nt_loop_get_hint(const nt_loop *loop) {
    return hints[loop->hint];
}

static bool set_hint(const char *call, const nt_cf *cf, nt_hint *hint, const char *text) {
    const nt_block *before = nt_block_before(cf);
    bool is_loop = cf->kind == NT_CF_LOOP;
    for (nt_hint h = NT_HINT_NONE; h < NT_COUNT(hints); h++) {
        if (strcmp(hints[h], text) == 0 && (!h || (h >= NT_HINT_UNROLL) == is_loop)) {
            *hint = h;
            nt_touch(before->fn);
            return true;
        }
    }
    nt_request r = nt_request_at(call, before->last);
    return nt_deny(&r, "'%s' is not a hint for %s", text, is_loop ? "a loop" : "an if");
}

bool nt_if_set_hint(nt_if *nif, const char *hint) {
    return nif && set_hint(__func__, &nif->cf, &nif->hint, hint);
}

bool nt_loop_set_hint(nt_loop *loop, const char *hint) {
    return loop && set_hint(__func__, &loop->cf, &loop->hint, hint);
}

/* ---- Operands */

const char *nt_instr_get_operand_role(const nt_instr *tex, unsigned operand) {
    if (tex->kind != NT_KIND_TEX || operand >= tex->num_srcs)
        return NULL;
    return nt_tex_src_infos[tex->srcs[operand].tex_src].name;
}

nt_instr *nt_instr_find_operand(const nt_instr *tex, const char *role) {
    nt_request r = NT_REQUEST(tex);
    const nt_word *word = nt_need_word(&r, NT_NAMES_tex_src, nt_span_of(role), "texture source");
    const nt_use *use = word && tex->kind == NT_KIND_TEX ? nt_tex_operand(tex, word->value) : NULL;
    return use ? use->def : NULL;
}

static const char *base_name(unsigned alu_type) {
    return nt_spelling(NT_NAMES_alu_type, nt_type_base(alu_type));
}

const char *nt_instr_get_operand_type(const nt_instr *alu, unsigned operand) {
    bool exists = nt_is_alu(alu) && operand < alu->num_srcs;
    return exists ? base_name(nt_info(alu)->src_types[operand]) : NULL;
}

const char *nt_instr_get_result_type(const nt_instr *alu) {
    return nt_is_alu(alu) ? base_name(nt_info(alu)->dest_type) : NULL;
}
