/* Plugins call the copy of the library that is inside the tool, which exports its `nt_` names. */
#include <dlfcn.h>
#include <unistd.h>

#include "api/api.h"
#include "tools/common/flags.h"

static void *open_library(const char *path) {
    /* Without a slash, dlopen would look everywhere but here. */
    nt_buf file = {0};
    nt_buf_printf(&file, "%s%s", strchr(path, '/') || access(path, F_OK) ? "" : "./", path);
    void *library = dlopen(nt_buf_text(&file), RTLD_NOW | RTLD_LOCAL);
    nt_buf_free(&file);
    return library;
}

static nt_status add_registered(nt_tool *tool, const char *path, nt_result (*init)(nt_context *)) {
    if (!tool->plugin_context)
        tool->plugin_context = nt_context_create();
    nt_context *context = tool->plugin_context;
    uint32_t next = context->registry.extra.count;
    if (init(context) != NT_RESULT_OK) {
        const nt_diag *why = nt_context_get_diag(context, 0);
        return nt_tool_error(tool, "%s failed to start: %s", path,
                             why ? why->message : "it gave no reason");
    }
    nt_status status = NT_OK;
    for (; next < context->registry.extra.count && status == NT_OK; next++)
        status =
            nt_registry_add(&tool->registry, context->registry.extra.items[next], &tool->diags);
    return status;
}

nt_status nt_load_plugin(nt_tool *tool, const char *path) {
    void *plugin = open_library(path);
    if (!plugin)
        return nt_tool_error(tool, "cannot load the plugin: %s", dlerror());
    nt_result (*init)(nt_context *) = dlsym(plugin, "nt_plugin_init");
    if (init)
        return add_registered(tool, path, init);
    return nt_tool_error(tool, "%s is not a plugin: it does not define nt_plugin_init", path);
}
