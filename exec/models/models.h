/* Gives meanings to the intrinsics that the interpreter does not know. A model is a function in NIR
 * with the name of the intrinsic, and docs/models.md has its rules. Models are applied to a copy of
 * the shader before it is decoded, so whatever runs shaders sees only common operations. */
#pragma once

#include "ir/ir.h"

/* A copy of `shader` with models in the place of intrinsics, or NULL if none applies. Instructions
 * keep their ids, and those of a model take the source position of its intrinsic.
 * `other` is the shader that it will be compared with, or NULL: some models hold only where one of
 * the two uses a certain intrinsic. */
nt_shader *nt_apply_models(const nt_shader *shader, const nt_shader *other);

/* Adds a user's file of models, which then hold for all shaders that are read with `ops`. */
nt_status nt_add_models(nt_extra_ops *ops, const nt_source *file, nt_diags *diags);
