/* A case is made for one pass. It gets an aim that makes that pass fire, a shader, and a pipeline
 * with that pass among others that fire on such shaders. Where the shader breaks what a pass
 * assumes, the pass that lowers the obstacle goes first, as it would in a driver. */
#include "triage/generate/cases.h"

#include <inttypes.h>

#include "mesa/client/mesa.h"
#include "triage/generate/choices.h"
#include "utils/json.h"
#include "utils/span.h"

enum { FIRST_ROUND = 32, ROUND_GROWTH = 2, SURVEY = 2048 };
enum { MAX_STEPS_BEFORE = 6, MAX_STEPS_AFTER = 8, MAX_LOWERING_DEPTH = 4, MAX_TRIES = 8 };

static unsigned find_pass(const nt_fuzz_passes *passes, const char *name) {
    unsigned i = 0;
    while (i < passes->count && strcmp(passes->items[i].name, name) != 0)
        i++;
    return i;
}

bool nt_plan_is_mesa_pass(const nt_fuzz_plan *plan, const char *name) {
    const nt_pass *pass = nt_registry_find(plan->registry, nt_span_of(name));
    return pass && nt_is_mesa_pass(pass);
}

/* What the shaders must lack is what a step assumes away and no earlier one removes. */
static void take_steps(nt_fuzz_plan *plan, const nt_step *step, nt_traits *removed,
                       nt_fuzz_passes *taken, nt_arena *arena) {
    for (; step; step = step->next) {
        if (step->body) {
            take_steps(plan, step->body, removed, taken, arena);
            continue;
        }
        const char *name = nt_step_label(step);
        unsigned row = find_pass(&plan->passes, name);
        nt_fuzz_pass pass =
            row < plan->passes.count ? plan->passes.items[row] : (nt_fuzz_pass){.name = name};
        /* Nothing is known of any other pass of Mesa, so it gets what most of them expect. */
        if (row == plan->passes.count && nt_plan_is_mesa_pass(plan, name))
            pass.assumes_no = NT_EARLY_TRAITS | NT_LATE_TRAITS;
        plan->shaders.avoid |= pass.assumes_no & ~*removed;
        *removed |= pass.removes;
        pass.weight = NT_MAX(pass.weight, 1);
        if (find_pass(taken, name) == taken->count && taken->count < NT_FUZZ_MAX_PASSES)
            nt_push(arena, taken, pass);
    }
}

static bool can_run(const nt_fuzz_pass *pass, const nt_registry *registry) {
    nt_rng rng = {0};
    nt_buf text = {0};
    nt_diags ignored = {0};
    nt_write_fuzz_pass(&rng, pass, &text);
    nt_pipeline *parsed = nt_pipeline_parse(registry, nt_buf_text(&text), &ignored);
    bool runs = parsed;
    nt_pipeline_free(parsed);
    nt_diags_clear(&ignored);
    nt_buf_free(&text);
    return runs;
}

void nt_plan_start(nt_fuzz_plan *plan, const nt_pipeline *pipeline, nt_arena *arena) {
    nt_fuzz_passes taken = {0};
    if (plan->pipeline) {
        take_steps(plan, pipeline->first, &(nt_traits){0}, &taken, arena);
    } else {
        nt_foreach_item(pass, &plan->passes) {
            if (pass->own || can_run(pass, plan->registry))
                nt_push(arena, &taken, *pass);
        }
    }
    const nt_gen_material *material = plan->shaders.material;
    if (!plan->aims)
        plan->aims = (uint32_t)nt_bit_mask(material && material->shaders.count ? NT_NUM_AIMS
                                                                               : NT_AIM_CORPUS);
    plan->passes = taken;
    plan->stats = nt_new_array(arena, nt_fuzz_stats, taken.count);
    nt_plan_learn(plan);
}

uint64_t nt_plan_round_end(uint64_t number) {
    uint64_t end = FIRST_ROUND;
    while (end <= number && end < SURVEY)
        end *= ROUND_GROWTH;
    return number < SURVEY ? end : UINT64_MAX;
}

/* The share of shaders in which a pass fires is estimated in 256ths, starting from a guess that
 * counts as two shaders. It is squared, because most aims are of no use to most passes, and a floor
 * keeps any aim from being given up. Where the table names aims, they count for more: a pass may
 * fire on every shader, and yet meet its hard cases only in those. */
void nt_plan_learn(nt_fuzz_plan *plan) {
    enum { FLOOR = 64, NAMED_FACTOR = 12, BROAD_FACTOR = 3 };
    for (unsigned i = 0; i < plan->passes.count; i++) {
        uint32_t named = plan->passes.items[i].aims;
        for (unsigned aim = 0; aim < NT_NUM_AIMS; aim++) {
            nt_fuzz_count seen = plan->stats[i].surveyed[aim];
            bool is_named = named >> aim & 1;
            uint64_t guess = is_named ? 160 : named ? 16 : 32;
            uint32_t rate = (uint32_t)((256 * seen.fired + 2 * guess) / (seen.ran + 2));
            plan->stats[i].rate[aim] = rate;
            bool is_broad = aim == NT_AIM_CORPUS || (aim == NT_AIM_GENERAL && !named);
            uint32_t factor = is_named || aim == NT_AIM_CORPUS ? NAMED_FACTOR
                              : is_broad                       ? BROAD_FACTOR
                                                               : 1;
            plan->stats[i].affinity[aim] =
                plan->aims >> aim & 1 ? (rate * rate + FLOOR) * factor : 0;
        }
    }
}

typedef struct composer {
    const nt_fuzz_plan *plan;
    nt_rng rng;
    nt_traits traits; /* that the shader may have at the end of the pipeline so far */
    nt_fuzz_case *made;
} composer;

static void add_options(composer *c, const nt_fuzz_pass *pass) {
    nt_buf *options = &c->made->options;
    nt_expand_choices(&c->rng, pass->options, options);
    if (options->length && options->data[options->length - 1] != ';')
        nt_buf_putc(options, ';');
}

static bool add_pass(composer *c, const nt_fuzz_pass *pass, unsigned depth) {
    size_t length = c->made->pipeline.length;
    nt_traits traits = c->traits;
    nt_foreach_item(lowering, &c->plan->passes) {
        if (lowering->removes & pass->assumes_no & c->traits && depth < MAX_LOWERING_DEPTH)
            add_pass(c, lowering, depth + 1);
    }
    if (pass->assumes_no & c->traits) {
        c->made->pipeline.length = length;
        c->traits = traits;
        return false;
    }
    if (c->made->pipeline.length)
        nt_buf_putc(&c->made->pipeline, ',');
    nt_write_fuzz_pass(&c->rng, pass, &c->made->pipeline);
    add_options(c, pass);
    c->traits = (c->traits & ~pass->removes) | pass->adds;
    return true;
}

static void add_others(composer *c, unsigned count, bool more_follows) {
    const nt_fuzz_passes *passes = &c->plan->passes;
    uint32_t weights[NT_FUZZ_MAX_PASSES];
    for (unsigned i = 0; i < passes->count; i++) {
        /* Nothing can follow a pass that leaves gotos, or the like. */
        bool blocks =
            more_follows &&
            passes->items[i].adds & ~(NT_TRAIT_COPIES | NT_TRAIT_VECTOR_IO | NT_TRAIT_VECTOR_ALU);
        nt_aim aim = c->made->request.aim;
        /* A pass that does not fire costs next to nothing, so those that are meant for the aim are
         * tried even if they seldom do. */
        uint32_t aims = passes->items[i].aims, rate = c->plan->stats[i].rate[aim];
        weights[i] = blocks ? 0
                            : NT_MIN(passes->items[i].weight, 4) * (aims >> aim & 1 ? 256
                                                                    : aims          ? rate / 16
                                                                                    : 64 + rate);
    }
    for (; count; count--) {
        unsigned i = nt_choose_weighted(&c->rng, weights, passes->count);
        if (i < passes->count)
            add_pass(c, &passes->items[i], 0);
    }
}

static unsigned choose_target(composer *c) {
    uint32_t weights[NT_FUZZ_MAX_PASSES];
    for (unsigned i = 0; i < c->plan->passes.count; i++)
        weights[i] = c->plan->passes.items[i].weight;
    return nt_choose_weighted(&c->rng, weights, c->plan->passes.count);
}

/* The first round of the user's pipeline tries every aim in turn. */
static nt_aim choose_aim(composer *c, unsigned target, uint64_t number) {
    const nt_fuzz_plan *plan = c->plan;
    if (target < plan->passes.count && !(plan->pipeline && number < FIRST_ROUND))
        return nt_choose_weighted(&c->rng, plan->stats[target].affinity, NT_NUM_AIMS);
    uint32_t aims = plan->aims;
    for (uint64_t skip = number % (unsigned)__builtin_popcount(aims); skip; skip--)
        aims &= aims - 1;
    return __builtin_ctz(aims);
}

nt_fuzz_case nt_plan_case(const nt_fuzz_plan *plan, uint64_t number) {
    nt_fuzz_case made = {.request = plan->shaders};
    composer c = {.plan = plan, .rng = {nt_hash_combine(plan->seed, number)}, .made = &made};
    unsigned target = choose_target(&c);
    const nt_fuzz_pass *pass = target < plan->passes.count ? &plan->passes.items[target] : NULL;
    /* Mostly the shader is ready for the pass, and sometimes it must be lowered first. */
    if (pass && !plan->pipeline)
        made.request.avoid |=
            pass->assumes_no &
            (nt_rng_below(&c.rng, 4) ? ~0U : NT_TRAIT_MEMORY_DEREFS | NT_TRAIT_WIDE_VECTORS);
    for (unsigned tries = 0; !made.shader && tries < MAX_TRIES; tries++) {
        made.request.seed = nt_rng_next(&c.rng) >> 16;
        made.request.aim = choose_aim(&c, target, tries ? UINT32_MAX + number + tries : number);
        made.shader = nt_generate_aimed(&made.request);
        c.traits = nt_traits_of(made.shader);
        if (c.traits & (plan->shaders.avoid |
                        (nt_traits_lacking_in(plan->shaders.releases) & NT_TRAIT_FREE_CONTINUE))) {
            nt_shader_free(made.shader);
            made.shader = NULL;
        }
    }
    nt_expand_choices(&c.rng, plan->drivers, &made.driver);
    if (plan->pipeline || !pass) {
        nt_buf_puts(&made.pipeline, plan->pipeline ?: "");
        nt_foreach_item(step, &plan->passes)
            add_options(&c, step);
        return made;
    }
    add_others(&c, nt_rng_below(&c.rng, 2) * nt_rng_below(&c.rng, MAX_STEPS_BEFORE + 1), true);
    add_pass(&c, pass, 0);
    add_others(&c, nt_rng_below(&c.rng, MAX_STEPS_AFTER + 1), false);
    return made;
}

void nt_fuzz_case_free(nt_fuzz_case *made) {
    nt_shader_free(made->shader);
    nt_buf_free(&made->pipeline);
    nt_buf_free(&made->driver);
    nt_buf_free(&made->options);
}

bool nt_plan_excuses(const nt_fuzz_plan *plan, const nt_failure *failure) {
    unsigned i = find_pass(&plan->passes, failure->pass);
    for (nt_span codes = i < plan->passes.count ? plan->passes.items[i].allows : (nt_span){0};
         codes.length;) {
        if (nt_span_is(nt_span_cut(&codes, ','), failure->code))
            return true;
    }
    return failure->outcome == NT_OUTCOME_ERROR &&
           nt_span_starts(nt_span_of(failure->code), "mesa-");
}

void nt_plan_note_step(const nt_fuzz_plan *plan, const char *pass, bool fired,
                       nt_fuzz_firing *firing) {
    unsigned i = find_pass(&plan->passes, pass);
    if (i == plan->passes.count)
        return;
    firing->ran[i / 64] |= UINT64_C(1) << i % 64;
    firing->fired[i / 64] |= (uint64_t)fired << i % 64;
}

static void add_count(nt_fuzz_count *count, const nt_fuzz_firing *firing, unsigned i) {
    count->ran += firing->ran[i / 64] >> i % 64 & 1;
    count->fired += firing->fired[i / 64] >> i % 64 & 1;
}

void nt_plan_count(nt_fuzz_plan *plan, nt_aim aim, const nt_fuzz_firing *steps,
                   const nt_failure *failure, bool is_own) {
    /* A pass that dies does not get to say that it ran. */
    nt_fuzz_firing all = *steps, *firing = &all;
    if (failure->outcome > NT_OUTCOME_DIFFERS)
        nt_plan_note_step(plan, failure->pass, true, firing);
    for (unsigned i = 0; i < plan->passes.count; i++) {
        add_count(&plan->stats[i].surveyed[aim], firing, i);
        if (is_own)
            add_count(&plan->stats[i].total, firing, i);
    }
}

void nt_plan_describe(const nt_fuzz_plan *plan, nt_buf *out) {
    nt_buf idle = {0};
    nt_buf_printf(out, "%10s %10s  pass\n", "ran", "fired");
    for (unsigned i = 0; i < plan->passes.count; i++) {
        nt_fuzz_count count = plan->stats[i].total;
        const char *name = plan->passes.items[i].name;
        if (count.ran)
            nt_buf_printf(out, "%10" PRIu64 " %10" PRIu64 "  %s\n", count.ran, count.fired, name);
        if (count.ran && !count.fired)
            nt_buf_printf(&idle, "%s%s", idle.length ? ", " : "", name);
    }
    if (idle.length)
        nt_buf_printf(out, "never fired, and so not tested: %s\n", nt_buf_text(&idle));
    nt_buf_free(&idle);
}

void nt_plan_json(const nt_fuzz_plan *plan, nt_buf *out) {
    nt_json_begin_array(out, "passes");
    for (unsigned i = 0; i < plan->passes.count; i++) {
        if (!plan->stats[i].total.ran)
            continue;
        nt_json_begin_object(out, NULL);
        nt_json_text(out, "name", plan->passes.items[i].name);
        nt_json_uint(out, "ran", plan->stats[i].total.ran);
        nt_json_uint(out, "fired", plan->stats[i].total.fired);
        nt_json_end_object(out);
    }
    nt_json_end_array(out);
}
