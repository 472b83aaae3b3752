/* Walks both shaders, and asks the solver whether they can differ, in ever more detail. Most passes
 * only move, merge and select values, and then the first and cheapest question settles it. */
#include "prove/shader/shader.h"

#include "prove/shader/encode.h"
#include "prove/shader/symbolic.h"

/* Past these, a solver spends its time turning the problem into clauses, which its own count of
 * steps does not bound. They are about 150 float operations, and a megabyte of text. */
enum { MAX_COST = 4000, MAX_PROBLEM_BYTES = 1 << 20 };
/* A shader that states no size is run in batches of at least this many. */
enum { LEAST_BATCH = 16 };

typedef struct prover {
    const nt_proof_request *request;
    nt_terms terms;
    nt_walk walks[2];
    nt_term wrong; /* the condition that no proof may allow */
    nt_term shown; /* the part of it that the interpreter can show */
    nt_map asked;  /* answers, by the hash of the problem */
    bool lost_flags, gave_up, has_model;
    nt_buf failure;
} prover;

static nt_smt_question pose(prover *p, nt_encoding *e, nt_term goal, const char *wanted) {
    nt_smt_question q = nt_smt_pose(&e->formula, nt_encode(e, goal), wanted);
    if (e->cost > MAX_COST || q.problem.length > MAX_PROBLEM_BYTES)
        q.answer = NT_SMT_GAVE_UP;
    void **known =
        nt_map_slot(&p->terms.arena, &p->asked, nt_hash_bytes(q.problem.data, q.problem.length));
    q.answer = *known && !*wanted ? (nt_smt_answer)(uintptr_t)*known : q.answer;
    p->request->solver->ask(p->request->solver, &q, 1);
    *known = (void *)(uintptr_t)q.answer;
    p->gave_up = q.answer == NT_SMT_GAVE_UP || q.answer == NT_SMT_TIMED_OUT;
    if (q.answer == NT_SMT_FAILED && !p->failure.length)
        nt_buf_printf(&p->failure, "the solver %s", nt_buf_text(&q.reply));
    return q;
}

static bool can_prove(prover *p, bool cuts, bool defines_floats) {
    nt_encoding e = {.terms = &p->terms, .cuts = cuts, .defines_floats = defines_floats};
    nt_smt_question q = pose(p, &e, p->wrong, "");
    bool holds = q.answer == NT_SMT_UNSAT, lost_flags = e.promised & e.unpromised;
    p->lost_flags |= holds && lost_flags;
    nt_smt_free_question(&q);
    nt_smt_free_formula(&e.formula);
    return holds && !lost_flags;
}

/* ---- Models */

/* A value inside the one assertion has no name outside it, so it is equated with a constant. */
static void want(nt_encoding *e, nt_term term, nt_buf *wanted) {
    nt_smt_formula *f = &e->formula;
    const char *name = nt_smt_text_of(f, "w%u", term->id);
    nt_smt_declare(f, name, "", term->size == 1 ? "Bool" : nt_smt_sort_of(f, term->size, false));
    f->axioms = nt_smt_both(f, f->axioms, nt_smt_let(f, "(= %s %s)", name, nt_encode(e, term)));
    nt_buf_printf(wanted, "%s%s", wanted->length ? " " : "", name);
}

static uint64_t model_value(nt_encoding *e, nt_span model, nt_term term) {
    uint64_t bits = 0;
    nt_smt_model_value(model, nt_smt_text_of(&e->formula, "w%u", term->id), term->size, &bits);
    return bits;
}

static bool matters(const nt_encoding *e, nt_term value) {
    bool found = value->kind != NT_TERM_CONSTANT && nt_is_encoded(e, value);
    for (uint32_t i = 0; value->kind == NT_TERM_JOIN && i < value->count; i++)
        found |= nt_is_encoded(e, value->args[i]);
    return found;
}

/* A proof holds for any invocation id, but a model needs one that the workgroup has. */
static void bound_invocation(nt_encoding *e, const nt_shader *shader, const nt_symbolic_read *read,
                             unsigned c) {
    const uint32_t *size = shader->info.workgroup_size;
    bool is_index = read->instr->op == NT_INTR_load_local_invocation_index;
    if (!is_index && (read->instr->op != NT_INTR_load_local_invocation_id || c > 2))
        return;
    uint64_t count = is_index ? (uint64_t)size[0] * size[1] * size[2] : size[c];
    count = shader->info.has_workgroup_size || c ? count : LEAST_BATCH;
    nt_smt_formula *f = &e->formula;
    f->axioms = nt_smt_both(f, f->axioms,
                            nt_smt_let(f, "(bvult %s %s)", nt_encode(e, read->values[c]),
                                       nt_smt_known_bits(f, count, read->instr->bit_size).text));
}

typedef struct wanted_read {
    const nt_symbolic_read *read;
    uint32_t mask;
} wanted_read;

typedef NT_VEC(wanted_read) wanted_reads;

/* The latest come first, because the address of one may bring in an earlier one. */
static wanted_reads want_reads(prover *p, nt_encoding *e, nt_buf *wanted) {
    wanted_reads all = {0};
    for (unsigned side = 2; side--;) {
        for (uint32_t i = p->walks[side].reads.count; i--;) {
            wanted_read each = {p->walks[side].reads.items[i]};
            for (unsigned c = 0; c < each.read->instr->num_components; c++) {
                if (!matters(e, each.read->values[c]))
                    continue;
                each.mask |= 1U << c;
                want(e, each.read->values[c], wanted);
                bound_invocation(e, p->request->before, each.read, c);
            }
            for (uint32_t k = 0; each.mask && k < each.read->operands.count; k++)
                want(e, each.read->operand_values.items[k], wanted);
            if (each.mask)
                nt_push(&e->formula.arena, &all, each);
        }
    }
    return all;
}

static bool replay(prover *p, nt_encoding *e, const wanted_reads *wanted, nt_span model) {
    nt_arena *arena = &e->formula.arena;
    nt_model_reads reads = {0};
    for (uint32_t i = wanted->count; i--;) {
        const nt_symbolic_read *from = wanted->items[i].read;
        nt_model_read read = {.instr = from->instr,
                              .mask = wanted->items[i].mask,
                              .num_operands = from->operands.count,
                              .operands = from->operands.items,
                              .operand_values =
                                  nt_new_array(arena, uint64_t, from->operands.count)};
        for (unsigned c = 0; c < read.instr->num_components; c++)
            read.values[c] = read.mask >> c & 1 ? model_value(e, model, from->values[c]) : 0;
        for (uint32_t k = 0; k < read.num_operands; k++)
            read.operand_values[k] = model_value(e, model, from->operand_values.items[k]);
        nt_push(arena, &reads, read);
    }
    return p->request->replay && p->request->replay(p->request->data, &reads);
}

static bool can_refute(prover *p) {
    nt_encoding e = {.terms = &p->terms, .defines_floats = true, .is_for_model = true};
    nt_buf names = {0};
    nt_encode(&e, p->shown);
    wanted_reads wanted = want_reads(p, &e, &names);
    nt_smt_question q = pose(p, &e, p->shown, nt_buf_text(&names));
    p->has_model = q.answer == NT_SMT_SAT;
    bool refuted = p->has_model && replay(p, &e, &wanted, nt_buf_span(&q.reply));
    nt_smt_free_question(&q);
    nt_smt_free_formula(&e.formula);
    nt_buf_free(&names);
    return refuted;
}

/* ---- The order of the questions */

static void explain(const prover *p, nt_buf *reason) {
    bool may_loop =
        !nt_term_is(p->walks[0].unfinished, 0) || !nt_term_is(p->walks[1].unfinished, 0);
    if (p->failure.length)
        nt_buf_add(reason, p->failure.data, p->failure.length);
    else if (p->lost_flags)
        nt_buf_puts(reason, "the values are equal, but a float operation may have lost a flag");
    else if (p->has_model)
        nt_buf_puts(reason, "the solver's counterexample does not hold in the interpreter, which "
                            "allows for rounding and knows more operations");
    else if (may_loop)
        nt_buf_printf(reason, "a loop may take more than %d trips", NT_PROOF_TRIPS);
    else if (p->gave_up)
        nt_buf_puts(reason, "the solver's budget ran out");
    else
        nt_buf_puts(reason, "they may differ where a value is undefined, or where buffers overlap");
}

static nt_proof ask_solver(prover *p) {
    bool ends = nt_term_is(p->walks[0].unfinished, 0) && nt_term_is(p->walks[1].unfinished, 0);
    /* What bounds a loop is most often shared, and so would be cut away. */
    if ((ends && (can_prove(p, true, false) || can_prove(p, true, true))) ||
        can_prove(p, false, false))
        return NT_PROOF_FOUND;
    if (!nt_term_is(p->shown, 0) && can_refute(p))
        return NT_PROOF_REFUTED;
    return !p->has_model && !p->gave_up && can_prove(p, false, true) ? NT_PROOF_FOUND
                                                                     : NT_PROOF_OPEN;
}

static nt_proof prove(prover *p, nt_buf *reason) {
    nt_terms *t = &p->terms;
    nt_shader *const shaders[] = {p->request->before, p->request->after};
    for (unsigned side = 0; side < 2; side++) {
        t->maker = side ? NT_MADE_BY_AFTER : NT_MADE_BY_BEFORE;
        p->walks[side] = (nt_walk){.terms = t, .shader = shaders[side]};
        nt_walk_shader(&p->walks[side]);
        if (p->walks[side].refusal) {
            nt_buf_printf(reason, "the %s shader has %s", side ? "second" : "first",
                          p->walks[side].refusal);
            return NT_PROOF_OPEN;
        }
    }
    t->maker = 0;
    nt_term unfinished = nt_term_or(t, p->walks[0].unfinished, p->walks[1].unfinished);
    nt_term differs = nt_walks_differ(&p->walks[0], &p->walks[1]);
    p->wrong = nt_term_or(t, differs, unfinished);
    p->shown =
        nt_term_without(t, differs, nt_term_or(t, unfinished, nt_walk_is_tainted(&p->walks[0])));
    if (nt_term_is(p->wrong, 0))
        return NT_PROOF_FOUND;
    if (!p->request->solver->program) {
        nt_buf_puts(reason, "that needs a solver, such as z3");
        return NT_PROOF_OPEN;
    }
    nt_proof proof = ask_solver(p);
    if (proof == NT_PROOF_OPEN)
        explain(p, reason);
    return proof;
}

nt_proof nt_prove_shaders(const nt_proof_request *request, nt_buf *reason) {
    prover p = {request};
    nt_proof proof = prove(&p, reason);
    nt_buf_free(&p.failure);
    nt_arena_free(&p.terms.arena);
    return proof;
}
