/* nir-bisect -mesa LOG -o DIR: runs the guilty pass again, and saves it reduced, as two tests. */
#include "mesa/client/replay.h"

#include "printer/printer.h"
#include "tools/bisect/bisect.h"
#include "tools/common/mesa.h"
#include "tools/common/shrink.h"
#include "tools/common/testcase.h"

static void use_options(void *data, unsigned set) {
    nt_tool *tool = data;
    nt_span name = set ? nt_choice_word(NT_MESA_OPTION_SETS, (int)set - 1) : (nt_span){0};
    nt_set_mesa_options(tool, tool->mesa, name.text ? nt_arena_text(&tool->arena, name) : NULL,
                        &tool->mesa_fields);
}

/* Empties `text`. Its warnings have been given. */
static nt_shader *take_shader(const nt_tool *tool, const char *name, nt_buf *text) {
    nt_diags unheard = {0};
    nt_shader *shader =
        text->length ? nt_parse(name, nt_buf_span(text), &tool->parse, &unheard) : NULL;
    nt_diags_clear(&unheard);
    nt_buf_free(text);
    return shader;
}

static void save_tests(nt_bisect *b, nt_shrink *shrink, const nt_shader *before) {
    nt_tool *tool = b->tool;
    nt_buf step = {0}, text = {0};
    nt_shader *reduced = nt_shrink_shader(shrink, before);
    nt_print_reproducer(reduced, &text);
    nt_shader *test = take_shader(tool, "test.nir", &text);
    nt_sandbox box = b->box;
    box.search.pipeline = shrink->box.search.pipeline;
    box.failure = nt_sandbox_diagnose(&box, test, false);
    box.search.failure = &box.failure;
    /* A test that does not fail is worse than a large one. */
    if (!nt_failures_match(&box.failure, &shrink->failure)) {
        nt_shader_free(test);
        test = nt_shader_clone(before);
        box.failure = shrink->failure;
    }
    nt_drop_needless_options(tool->mesa, &box.search, test);
    tool->mesa_options = NULL;
    tool->mesa_fields = nt_mesa_list_options(tool->mesa, &tool->arena);
    nt_step_print(box.search.pipeline->first, &step);
    nt_test_heading(tool, nt_buf_text(&step), &box, &box.failure, &text);
    nt_print_reproducer(test, &text);
    nt_bisect_save(b, "test.nir", nt_buf_span(&text));
    /* Read once more, so that the gtest's comment has the lines of that file. */
    nt_shader_free(test);
    test = take_shader(tool, "test.nir", &text);
    if (nt_write_checked_gtest(tool->mesa, &box.search, test, &text, &tool->diags) == NT_OK)
        nt_bisect_save(b, "test.cpp", nt_buf_span(&text));
    nt_buf_free(&step);
    nt_buf_free(&text);
    nt_shader_free(test);
    nt_shader_free(reduced);
}

void nt_bisect_keep_guilty(nt_bisect *b, const nt_transition *step) {
    if (!b->tool->mesa || !b->flags->folder || !step->before)
        return;
    nt_buf_puts(&b->guilty.pass, step->pass);
    nt_print_reproducer(step->before, &b->guilty.before);
    if (step->outcome == NT_OUTCOME_DIFFERS)
        nt_print_reproducer(step->after, &b->guilty.after);
}

void nt_bisect_replay(nt_bisect *b) {
    nt_replay replay = {
        .registry = &b->tool->registry,
        .pass = nt_buf_text(&b->guilty.pass),
        .before = take_shader(b->tool, "before.nir", &b->guilty.before),
        .after = take_shader(b->tool, "after.nir", &b->guilty.after),
        .oracle = b->box.search.oracle,
        .num_option_sets = b->tool->mesa_options ? 0 : 1 + NT_NUM_MESA_OPTION_SETS,
        .use_options = use_options,
        .data = b->tool,
    };
    nt_shrink shrink = {.tool = b->tool, .box = b->box};
    nt_pipeline *pipeline =
        replay.before ? nt_replay_step(&replay, &shrink.failure, &b->saved) : NULL;
    if ((shrink.box.search.pipeline = pipeline))
        save_tests(b, &shrink, replay.before);
    nt_pipeline_free(pipeline);
    nt_shader_free(replay.before);
    nt_shader_free(replay.after);
    nt_buf_free(&b->guilty.pass);
}
