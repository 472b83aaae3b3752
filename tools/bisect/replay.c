/* nir-bisect -mesa LOG -o DIR: runs the guilty pass again, and saves it reduced, as two tests. */
#include "mesa/client/replay.h"

#include "printer/printer.h"
#include "tools/bisect/bisect.h"
#include "tools/common/mesa.h"
#include "tools/common/shrink.h"
#include "tools/common/testcase.h"

/* The RUN line of the test repeats tool->mesa_options. */
static void use_options(void *data, unsigned set) {
    nt_tool *tool = data;
    nt_span name = set ? nt_choice_word(NT_MESA_OPTION_SETS, (int)set - 1) : (nt_span){0};
    tool->mesa_options = name.text ? nt_arena_text(&tool->arena, name) : NULL;
    nt_set_mesa_options(tool, tool->mesa, tool->mesa_options, &tool->mesa_fields);
}

static void save_tests(nt_bisect *b, nt_shrink *shrink, const nt_shader *before) {
    nt_shader *small = nt_shrink_shader(shrink, before);
    nt_buf step = {0}, text = {0};
    /* The comment quotes the failure, which is now that of the small shader. */
    nt_sandbox box = b->box;
    box.search.pipeline = shrink->box.search.pipeline;
    box.failure = nt_sandbox_diagnose(&box, small, false);
    box.search.failure = &box.failure;
    nt_step_print(box.search.pipeline->first, &step);
    nt_test_heading(b->tool, nt_buf_text(&step), &box, &box.failure, &text);
    nt_print_reproducer(small, &text);
    nt_bisect_save(b, "test.nir", nt_buf_span(&text));
    text.length = 0;
    nt_drop_needless_options(b->tool->mesa, &box.search, small);
    if (nt_write_checked_gtest(b->tool->mesa, &box.search, small, &text, &b->tool->diags) == NT_OK)
        nt_bisect_save(b, "test.cpp", nt_buf_span(&text));
    nt_buf_free(&step);
    nt_buf_free(&text);
    nt_shader_free(small);
}

void nt_bisect_keep_guilty(nt_bisect *b, const nt_transition *step) {
    if (!b->tool->mesa || !b->flags->folder || !step->before)
        return;
    nt_buf_puts(&b->guilty.pass, step->pass);
    nt_print_reproducer(step->before, &b->guilty.before);
    if (step->outcome == NT_OUTCOME_DIFFERS)
        nt_print_reproducer(step->after, &b->guilty.after);
}

static nt_shader *take_shader(const nt_tool *tool, nt_buf *text) {
    nt_diags heard_before = {0};
    nt_shader *shader = text->length
                            ? nt_parse("before.nir", nt_buf_span(text), &tool->parse, &heard_before)
                            : NULL;
    nt_diags_clear(&heard_before);
    nt_buf_free(text);
    return shader;
}

void nt_bisect_replay(nt_bisect *b) {
    nt_replay replay = {
        .registry = &b->tool->registry,
        .pass = nt_buf_text(&b->guilty.pass),
        .before = take_shader(b->tool, &b->guilty.before),
        .after = take_shader(b->tool, &b->guilty.after),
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
