/* Each edit leaves valid IR, and the analyses follow it. */
#include "ir/analysis/cfg.h"
#include "ir/builder.h"
#include "test/unit/shaders.h"
#include "triage/generate/generate.h"

static const char counted_loop[] = "impl main {\n"
                                   "block entry:\n"
                                   "32 %zero = load_const (0)\n"
                                   "loop {\n"
                                   "  32 %i = phi entry: %zero, latch: %next\n"
                                   "  %done = ieq %i, %zero\n"
                                   "  if %done {\n"
                                   "    block leave:\n"
                                   "    break\n"
                                   "  }\n"
                                   "  block latch:\n"
                                   "  %next = ineg %i\n"
                                   "}\n"
                                   "32 %last = phi leave: %i\n"
                                   "%after = inot %last\n"
                                   "}\n";

static void an_instruction_header_fits_a_cache_line(void **state) {
    (void)state;
    assert_true(sizeof(nt_instr) <= 64);
}

static void replacing_moves_every_use(void **state) {
    (void)state;
    nt_shader *shader = valid_shader("impl main {\n32 %a = undefined\n%b = ineg %a\n"
                                     "%c = iadd %b, %b\n}");
    uint64_t epoch = nt_shader_epoch(shader);
    nt_replace(value_named(shader, "b"), value_named(shader, "a"));
    assert_int_not_equal(nt_shader_epoch(shader), epoch);
    expect_becomes(shader, "impl main {\n32 %a = undefined\n%c = iadd %a, %a\n}");
}

static void a_new_if_keeps_the_phis_of_its_loop(void **state) {
    (void)state;
    nt_shader *shader = valid_shader(counted_loop);
    nt_instr *next = value_named(shader, "next"), *phi = value_named(shader, "i");
    nt_function *fn = next->block->fn;
    uint32_t blocks = nt_cfg(fn)->num_blocks;
    nt_if *nif = nt_insert_if(next, value_named(shader, "done"));
    expect_valid(shader);
    assert_int_equal(nt_cfg(fn)->num_blocks, blocks + 3);
    assert_ptr_equal(nt_phi_operand(phi, next->block->last)->def, next);
    nt_delete_cf(&nif->cf);
    expect_becomes(shader, counted_loop);
}

static void a_new_jump_feeds_phis_an_undef(void **state) {
    (void)state;
    nt_shader *shader = valid_shader(counted_loop);
    nt_block *latch = value_named(shader, "next")->block;
    nt_set_jump(latch, NT_JUMP_break);
    expect_valid(shader);
    assert_int_equal(value_named(shader, "i")->num_srcs, 1);
    assert_true(nt_is_undef(nt_phi_operand(value_named(shader, "last"), latch->last)->def));
    nt_shader_free(shader);
}

static void deleted_code_leaves_undefs(void **state) {
    (void)state;
    nt_shader *shader = valid_shader("impl main {\n32 %a = undefined\nloop {\n%b = ineg %a\n"
                                     "break\n}\n%c = inot %b\n}");
    nt_delete_cf(nt_parent(&value_named(shader, "b")->block->cf));
    expect_becomes(shader, "impl main {\n32 %0 = undefined\n32 %a = undefined\n%c = inot %0\n}");
}

static void a_clone_of_code_reads_its_own_values(void **state) {
    (void)state;
    nt_shader *shader = valid_shader("impl main {\n1 %c = undefined\n%a = inot %c\nif %a {\n"
                                     "%b = iand %a, %c\n}\n%end = inot %c\n}");
    nt_instr *a = value_named(shader, "a"), *b = value_named(shader, "b");
    nt_instr *end = value_named(shader, "end");
    nt_function *fn = a->block->fn;
    nt_clone_map map = {nt_new_array(&shader->arena, nt_instr *, fn->num_ids)};
    nt_insert_code(end, nt_clone_code(fn, a, end, &map));
    expect_valid(shader);
    assert_ptr_equal(nt_src(map.instrs[b->id], 0), map.instrs[a->id]);
    assert_ptr_equal(nt_src(map.instrs[b->id], 1), value_named(shader, "c"));
    assert_int_equal(nt_cfg(fn)->num_blocks, 8);
    nt_shader_free(shader);
}

static void the_builder_infers_sizes_and_indices(void **state) {
    (void)state;
    nt_shader *shader = valid_shader("impl main {\n16x2 %v = undefined\n}");
    nt_instr *v = value_named(shader, "v");
    nt_builder b = nt_builder_after(v);
    nt_instr *less = nt_build2(&b, NT_ALU_flt, v, nt_build_float(&b, 0.5, 16));
    nt_instr *reg = nt_build_decl_reg(&b, 1, 2, 0, false);
    nt_build_store_reg(&b, less, reg);
    nt_build_swizzle(&b, (nt_alu_src){nt_build_load_reg(&b, reg), nt_splat(1)}, 1);
    expect_becomes(shader, "impl main {\n16x2 %v = undefined\n16 %1 = load_const (0.5)\n"
                           "1x2 %2 = flt %v, %1.xx\n"
                           "32 %3 = @decl_reg (num_components=2, bit_size=1, divergent=0)\n"
                           "@store_reg (%2, %3) (wrmask=xy)\n1x2 %4 = @load_reg (%3)\n"
                           "1 %5 = mov %4.y\n}");
}

static nt_instr *any_instr(nt_rng *rng, nt_block *block) {
    nt_instr *instr = nt_after_phis(block);
    while (instr->next && nt_rng_below(rng, 3))
        instr = instr->next;
    return instr;
}

/* Cuts out a random run of code, and puts it back. */
static void cut_and_restore(nt_rng *rng, nt_function *fn) {
    const nt_graph *graph = nt_cfg(fn);
    nt_block *from = graph->nodes[nt_rng_below(rng, graph->num_blocks - 1)].block, *to = from;
    while (to->cf.next && nt_rng_below(rng, 2))
        to = nt_block_after(to->cf.next);
    nt_instr *first = any_instr(rng, from), *end = from == to ? to->last : any_instr(rng, to);
    nt_insert_code(end, nt_extract(first, end));
}

static void code_that_is_put_back_changes_nothing(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        nt_shader *shader = nt_generate(seed, 150), *clone = nt_shader_clone(shader);
        nt_rng rng = {seed};
        for (int i = 0; i < 20; i++)
            cut_and_restore(&rng, nt_entrypoint(clone));
        expect_valid(clone);
        expect_same_text(clone, shader);
        nt_shader_free(shader);
        nt_shader_free(clone);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instruction_header_fits_a_cache_line),
        cmocka_unit_test(replacing_moves_every_use),
        cmocka_unit_test(a_new_if_keeps_the_phis_of_its_loop),
        cmocka_unit_test(a_new_jump_feeds_phis_an_undef),
        cmocka_unit_test(deleted_code_leaves_undefs),
        cmocka_unit_test(a_clone_of_code_reads_its_own_values),
        cmocka_unit_test(the_builder_infers_sizes_and_indices),
        cmocka_unit_test(code_that_is_put_back_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
