#include "tools/common/material.h"

#include <fts.h>

#include "tools/common/files.h"
#include "tools/common/rules.h"
#include "triage/generate/mutate.h"

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool nt_visit_shader_files(nt_tool *tool, const char *folder,
                           bool (*visit)(nt_tool *tool, const char *path, void *data), void *data) {
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, by_name);
    bool fine = tree || !nt_tool_error(tool, "cannot read '%s'", folder);
    for (const FTSENT *file; fine && (file = fts_read(tree));) {
        if (file->fts_errno)
            fine = !nt_tool_error(tool, "cannot read '%s': %s", file->fts_path,
                                  strerror(file->fts_errno));
        else if (file->fts_info == FTS_F && strstr(file->fts_name, ".nir"))
            fine = visit(tool, file->fts_path, data);
    }
    if (tree)
        fts_close(tree);
    return fine;
}

static bool add_shaders(nt_tool *tool, const char *path, void *material) {
    nt_buf text = {0};
    bool was_read = nt_read_file(path, &text, &tool->diags);
    nt_add_to_corpus(material, path, nt_buf_span(&text), &tool->arena);
    nt_buf_free(&text);
    return was_read;
}

const nt_gen_material *nt_load_material(nt_tool *tool, const nt_material_flags *flags) {
    nt_gen_material *material = nt_new(&tool->arena, nt_gen_material);
    if (flags->rules) {
        nt_source file = nt_read_rules(tool, flags->rules, NULL);
        nt_diags ignored = {0};
        if (!tool->diags.errors)
            nt_parse_rules(&file, 1, &tool->arena, flags->are_mesas_rules ? &ignored : &tool->diags,
                           &material->rules);
        nt_diags_clear(&ignored);
        if (tool->diags.errors)
            return NULL;
    }
    if (flags->corpus && !nt_visit_shader_files(tool, flags->corpus, add_shaders, material))
        return NULL;
    if (flags->corpus && !material->shaders.count) {
        nt_tool_error(tool, "'%s' has no .nir file with a valid shader of at most %d instructions",
                      flags->corpus, NT_CORPUS_MAX_SIZE);
        return NULL;
    }
    return material;
}
