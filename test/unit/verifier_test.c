/* Faults that no text can have, but that a pass can make. */
#include "ir/edit.h"
#include "test/unit/shaders.h"

typedef struct {
    nt_shader *shader;
    nt_function *fn;
    nt_instr *a, *b, *phi, *deref;
    nt_if *nif;
} subject;

static void remove_a_used_value(subject *s) {
    nt_remove(s->a);
}
static void clear_an_operand(subject *s) {
    nt_set_src(s->b, 0, NULL);
}
static void write_an_operand_directly(subject *s) {
    s->b->srcs[0].def = s->deref;
}
static void unlink_a_user(subject *s) {
    nt_unlink(s->b);
}
static void forget_cut_code(subject *s) {
    nt_extract(s->b, s->b->next);
}
static void break_a_back_link(subject *s) {
    s->b->prev = NULL;
}
static void orphan_a_node(subject *s) {
    s->nif->cf.list = NULL;
}
static void leave_blocks_split(subject *s) {
    nt_split_before(s->b);
}
static void empty_an_arm(subject *s) {
    s->nif->else_list = (nt_cf_list){.owner = &s->nif->cf};
}
static void drop_a_condition(subject *s) {
    nt_set_condition(nt_block_before(&s->nif->cf)->last, NULL);
}
static void lose_an_edge(subject *s) {
    s->phi->srcs[0].edge = NULL;
}
static void fill_the_end_block(subject *s) {
    nt_insert_before(s->fn->end->last, nt_instr_new(s->fn, NT_OP_undefined, 0, 32, 1));
}
static void insert_a_jump(subject *s) {
    nt_insert_before(s->b, nt_instr_new(s->fn, NT_JUMP_return, 0, 0, 0));
}
static void remove_a_used_variable(subject *s) {
    nt_vars_remove(s->shader, s->fn, (bool[]){true});
}
static void remove_a_callee(subject *s) {
    nt_function_remove(nt_function_named(s->shader, "helper"));
}
static void change_an_opcode(subject *s) {
    s->b->op = NT_ALU_iadd;
}
static void drop_a_result(subject *s) {
    s->b->num_components = 0;
}
static void use_an_odd_size(subject *s) {
    s->b->bit_size = 24;
}
static void overflow_a_constant(subject *s) {
    nt_const_values(s->a)[0] = UINT64_C(1) << 32;
}
static void goto_inside_an_if(subject *s) {
    nt_first_block(&s->nif->then_list)->last->op = NT_JUMP_goto;
}

static const struct {
    void (*damage)(subject *s);
    const char *code;
} cases[] = {
    {remove_a_used_value, "ir-operand"},
    {clear_an_operand, "ir-operand"},
    {write_an_operand_directly, "ir-uses"},
    {unlink_a_user, "ir-uses"},
    {forget_cut_code, "ir-uses"},
    {break_a_back_link, "ir-links"},
    {orphan_a_node, "ir-links"},
    {leave_blocks_split, "cf-shape"},
    {empty_an_arm, "cf-shape"},
    {drop_a_condition, "ir-condition"},
    {lose_an_edge, "ir-edge"},
    {fill_the_end_block, "end-block"},
    {insert_a_jump, "code-after-jump"},
    {remove_a_used_variable, "ir-variable"},
    {remove_a_callee, "ir-function"},
    {change_an_opcode, "operand-count"},
    {drop_a_result, "result-presence"},
    {use_an_odd_size, "value-size"},
    {overflow_a_constant, "const-range"},
    {goto_inside_an_if, "goto-mixed"},
};

static subject new_subject(void) {
    nt_shader *shader = valid_shader("impl helper {\n}\n"
                                     "impl main {\n"
                                     "decl_var int x\n"
                                     "32 %a = load_const (1)\n"
                                     "%b = ineg %a\n"
                                     "32 %deref = deref_var &x\n"
                                     "call helper\n"
                                     "if %a {\nblock b1:\n} else {\nblock b2:\n}\n"
                                     "32 %phi = phi b1: %a, b2: %a\n"
                                     "}\n");
    nt_instr *a = value_named(shader, "a");
    return (subject){shader,
                     a->block->fn,
                     a,
                     value_named(shader, "b"),
                     value_named(shader, "phi"),
                     value_named(shader, "deref"),
                     nt_as_if(a->block->cf.next)};
}

static void each_fault_has_its_code(void **state) {
    (void)state;
    for (size_t i = 0; i < NT_COUNT(cases); i++) {
        subject s = new_subject();
        nt_diags diags = {0};
        cases[i].damage(&s);
        assert_false(nt_verify(s.shader, &diags));
        assert_string_equal(diags.list.items[0].code, cases[i].code);
        nt_diags_clear(&diags);
        nt_shader_free(s.shader);
    }
}

static void nesting_past_the_limit_is_a_fault(void **state) {
    (void)state;
    subject s = new_subject();
    nt_instr *at = s.b;
    for (int depth = 0; depth < NT_MAX_NESTING; depth++)
        at = nt_first_block(&nt_insert_loop(at)->body)->last;
    expect_valid(s.shader);
    nt_insert_loop(at);
    nt_diags diags = {0};
    assert_false(nt_verify(s.shader, &diags));
    assert_string_equal(diags.list.items[0].code, "nesting-limit");
    nt_diags_clear(&diags);
    nt_shader_free(s.shader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_has_its_code),
        cmocka_unit_test(nesting_past_the_limit_is_a_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
