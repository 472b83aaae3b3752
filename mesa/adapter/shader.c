/* The shader, its functions and their control flow. */
#include "adapter.h"
#include "nir_control_flow.h"

nir_shader *nt_create_shader(int stage, const nir_shader_compiler_options *options) {
#if HAS_nir_shader_create__si
    nir_shader *shader = nir_shader_create(NULL, stage, options, NULL);
#else
    nir_shader *shader = nir_shader_create(NULL, stage, options);
#endif
    shader->info.next_stage = MESA_SHADER_NONE;
#if HAS_shader_info__prev_stage
    shader->info.prev_stage = MESA_SHADER_NONE;
#endif
    return shader;
}

static void read_function(nt_import *im) {
    nir_function *function = nir_function_create(im->shader, nt_word());
    function->is_entrypoint = nt_number();
    const char *attributes = nt_word();
    function->should_inline = strstr(attributes, "(inline)");
    function->dont_inline = strstr(attributes, "(noinline)");
    function->is_exported = strstr(attributes, "(exported)");
    unsigned *size = function->workgroup_size;
    sscanf(nt_word(), "(%ux%ux%u)", &size[0], &size[1], &size[2]);
    function->num_params = nt_number();
    function->params = rzalloc_array(im->shader, nir_parameter, function->num_params);
    for (unsigned i = 0; i < function->num_params; i++) {
        nir_parameter *param = &function->params[i];
        param->num_components = nt_number();
        param->bit_size = nt_number();
        param->is_return = nt_number();
        const char *name = nt_word();
        param->name = *name ? ralloc_strdup(im->shader, name) : NULL;
    }
    nt_append(&im->functions, nir_function *, function);
}

/* ---- Control flow. All of it is built before any instruction, since inserting an if or a loop
 * splits blocks, and a goto needs its target. */

static void read_list(nt_import *im, struct exec_list *list);

static void append_node(struct exec_list *list, nir_cf_node *node) {
    nir_cf_node_insert(nir_after_cf_list(list), node);
}

/* Until its condition exists, an if uses an undef that is in no block. */
static void read_if(nt_import *im, struct exec_list *list) {
    nir_if *nif = nir_if_create(im->shader);
    nif->condition = nir_src_for_ssa(&nir_undef_instr_create(im->shader, 1, 1)->def);
    nif->control =
        nt_enumerator_of(NT_ENUM(nir_selection_control), "nir_selection_control_", nt_word());
    append_node(list, &nif->cf_node);
    read_list(im, &nif->then_list);
    read_list(im, &nif->else_list);
}

static void read_loop(nt_import *im, struct exec_list *list) {
    nir_loop *loop = nir_loop_create(im->shader);
    loop->control = nt_enumerator_of(NT_ENUM(nir_loop_control), "nir_loop_control_", nt_word());
    loop->divergent_break = nt_number();
    append_node(list, &loop->cf_node);
    bool has_continue_construct = nt_number();
    if (has_continue_construct)
        nir_loop_add_continue_construct(loop);
    read_list(im, &loop->body);
    if (has_continue_construct)
        read_list(im, &loop->continue_list);
}

static void read_list(nt_import *im, struct exec_list *list) {
    for (const char *word; *(word = nt_word());) {
        if (nt_is(word, "if")) {
            read_if(im, list);
        } else if (nt_is(word, "loop")) {
            read_loop(im, list);
        } else {
            nir_block *block = nir_block_create(im->shader);
            block->cf_node.parent = &im->impl->cf_node;
            exec_list_push_tail(list, &block->cf_node.node);
        }
    }
}

static void read_block(nt_import *im, nir_block *block) {
    im->block = block;
    block->divergent = nt_number();
    for (const char *kind; *(kind = nt_word());)
        nt_import_instr(im, kind);
    nir_if *nif = nir_block_get_following_if(block);
    if (nif)
        nir_src_rewrite(&nif->condition, nt_value_of(im, nt_number()));
}

static void insert_phis(nt_import *im) {
    util_dynarray_foreach(&im->phis, nt_pending_phi, pending) {
        for (unsigned i = 0; i < pending->num_sources; i++)
            nir_phi_instr_add_src(pending->phi, im->blocks[pending->sources[i].block],
                                  nt_value_of(im, pending->sources[i].value));
        nir_instr_insert(nir_after_phis(pending->block), &pending->phi->instr);
    }
    util_dynarray_clear(&im->phis);
}

static void read_body(nt_import *im) {
    nir_function_impl *impl = im->impl =
        nir_function_impl_create(nt_at(&im->functions, nir_function *, nt_number()));
    if (nt_accept("preamble")) {
        impl->preamble = nt_at(&im->functions, nir_function *, nt_number());
        impl->preamble->is_preamble = true;
    }
    while (nt_accept("variable"))
        nt_import_variable(im);
    im->values = rzalloc_array(NULL, nir_def *, nt_number());
    impl->structured = nt_number();
    read_list(im, &impl->body);

    struct util_dynarray blocks = {0};
    nir_foreach_block_unstructured(block, impl)
        nt_append(&blocks, nir_block *, block);
    nt_append(&blocks, nir_block *, impl->end_block);
    im->blocks = blocks.data;
    for (nir_block **block = im->blocks; *block != impl->end_block; block++)
        read_block(im, *block);
    insert_phis(im);
    nir_index_blocks(impl);
    nir_index_ssa_defs(impl);
    /* This leaves the `con` and `div` marks invalid too: they depend on the driver, so the
     * validator and any pass that wants them compute them anew. */
    impl->valid_metadata = nir_metadata_none;
}

nir_shader *nt_import_shader(const nir_shader_compiler_options *options) {
    nt_import im = {.other_layout = nt_number()};
    im.shader = nt_create_shader(nt_enumerator_of(nt_stages(), "", nt_word()), options);
    nt_import_header(&im);
    while (nt_accept("type"))
        nt_import_type(&im);
    while (nt_accept("variable"))
        nt_import_variable(&im);
    while (nt_accept("function"))
        read_function(&im);
    while (nt_accept("body"))
        read_body(&im);
    nt_accept("end");
    return im.shader;
}
