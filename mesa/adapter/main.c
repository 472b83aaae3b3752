/* With no arguments it serves requests. The two commands are for `nir-mesa capture-options`. */
#include <sys/resource.h>

#include "adapter.h"

static int print_options(const char *dump) {
    nir_shader_compiler_options options;
    FILE *file = fopen(dump, "rb");
    if (!file || fread(&options, sizeof options, 1, file) != 1)
        return 1;
    unsigned count = 0;
    while (nt_option_fields[count].name)
        count++;
    int64_t *numbers = rzalloc_array(NULL, int64_t, count);
    nt_get_options(&options, numbers);
    for (unsigned i = 0; i < count; i++) {
        if (!numbers[i])
            continue;
        /* By name, since the numbers of enumerators change between releases. */
        printf("%s=", nt_option_fields[i].name);
        nt_write_enum(stdout, nt_option_fields[i].enumerators, numbers[i], "|");
        putchar('\n');
    }
    return 0;
}

static nir_shader *import(const nir_shader_compiler_options *options) {
    nir_shader *shader = nt_accept("spirv") ? nt_import_spirv(options) : nt_import_shader(options);
    nt_reply("imported");
    nt_flush_reply();
    nir_validate_shader(shader, "on the input");
    return shader;
}

static void serve(void) {
    nir_shader_compiler_options options = {0};
    const nt_value *given = nt_read_arguments(nt_option_fields);
    nt_set_options(&options, given);
    nir_shader *shader = import(&options);
    if (nt_accept("gtest")) {
        nt_write_gtest(shader, given);
    } else if (nt_run_passes(shader) && nt_accept("again")) {
        nt_reply("again");
        nt_flush_reply();
        ralloc_free(shader);
        shader = import(&options);
        nt_run_passes(shader);
    }
    /* The next request then needs no new pages, which cost as much as the passes. */
    ralloc_free(shader);
    nt_reply("end of reply");
    nt_flush_reply();
}

/* If Mesa is built with a sanitizer: see "frees nothing" in adapter.h. */
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
    return "detect_leaks=0:abort_on_error=1";
}

int main(int argc, char **argv) {
    if (argc == 2 && nt_is(argv[1], "locate-options"))
        return printf("%zu %zu\n", offsetof(nir_shader, options),
                      sizeof(nir_shader_compiler_options)) < 0;
    if (argc == 3 && nt_is(argv[1], "print-options"))
        return print_options(argv[2]);
    /* A fuzzer meets thousands of assertions. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    nt_open_wire();
    glsl_type_singleton_init_or_ref();
    while (nt_read_request())
        serve();
    return 0;
}
