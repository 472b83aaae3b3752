/* What nir-gen and nir-fuzz can start from: real shaders, and rules. */
#pragma once

#include "tools/common/tool.h"
#include "triage/generate/generate.h"

typedef struct nt_material_flags {
    const char *corpus, *rules;
    bool are_mesas_rules; /* of which those that we cannot read are passed over */
} nt_material_flags;

/* For a struct of flags that has these as its member `material`. */
#define NT_MATERIAL_FLAGS(T)                                                                       \
    NT_TEXT(T, material.corpus, "corpus", "DIR", "Mutate the shaders of the .nir files in DIR"),   \
        NT_TEXT(T, material.rules, "rules", "FILE", "Write the patterns of these rules too")

/* In the tool's arena; NULL after an error. */
const nt_gen_material *nt_load_material(nt_tool *tool, const nt_material_flags *flags);
/* Visits the files below `folder` that have `.nir` in their names, in order, until one fails. */
bool nt_visit_shader_files(nt_tool *tool, const char *folder,
                           bool (*visit)(nt_tool *tool, const char *path, void *data), void *data);
