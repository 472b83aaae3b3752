/* The passes that a pipeline can name: a constant list made from `pass_names` in meson.build, and
 * whatever plugins have added. */
#include "passes/builtin.h"
#include "passes/manager.h"

#define DECLARE(name) extern const nt_pass nt_pass_##name;
#define ADDRESS(name) &nt_pass_##name,
NT_BUILTIN_PASSES(DECLARE)
static const nt_pass *const builtin[] = {NT_BUILTIN_PASSES(ADDRESS)};

const nt_pass *nt_registry_at(const nt_registry *registry, unsigned i) {
    if (i < NT_COUNT(builtin))
        return builtin[i];
    i -= NT_COUNT(builtin);
    return registry && i < registry->extra.count ? registry->extra.items[i] : NULL;
}

/* A pass's alias is its name in the newest Mesa. These are what older releases called them. */
static const struct {
    char older[24], newest[32];
} renamed[] = {
    {"nir_copy_prop", "nir_opt_copy_prop"},                       /* until 25.2 */
    {"nir_lower_regs_to_ssa", "nir_lower_reg_intrinsics_to_ssa"}, /* 22.3 */
};

const nt_pass *nt_registry_find(const nt_registry *registry, nt_span name) {
    for (size_t i = 0; i < NT_COUNT(renamed); i++)
        name = nt_span_is(name, renamed[i].older) ? nt_span_of(renamed[i].newest) : name;
    const nt_pass *pass;
    bool aliases = !registry || !registry->no_aliases;
    for (unsigned i = 0; (pass = nt_registry_at(registry, i)); i++) {
        if (nt_span_is(name, pass->name) ||
            (aliases && pass->alias && nt_span_is(name, pass->alias)))
            break;
    }
    return pass;
}

static const char *fault_of(const nt_registry *registry, const nt_pass *pass) {
    if (!pass->name || !nt_is_pipeline_name(pass->name))
        return "needs a name of letters, digits, '-', '_' and '.'";
    if (nt_registry_find(registry, nt_span_of(pass->name)))
        return "has a name that is already taken";
    if (!!pass->run_function + !!pass->run_shader + !!pass->pipeline != 1)
        return "needs exactly one of run_function, run_shader and pipeline";
    return NULL;
}

nt_status nt_registry_add(nt_registry *registry, const nt_pass *pass, nt_diags *diags) {
    const char *fault = fault_of(registry, pass);
    if (fault) {
        nt_error(diags, NT_NOWHERE, "bad-pass", "the pass '%s' %s", pass->name ? pass->name : "",
                 fault);
        return NT_BAD_INPUT;
    }
    nt_push(&registry->arena, &registry->extra, pass);
    return NT_OK;
}
