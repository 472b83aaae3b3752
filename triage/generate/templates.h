/* Shaders that are written from the texts in templates/. */
#pragma once

#include "triage/generate/generate.h"

/* The aim must be one from NT_FIRST_TEMPLATE_AIM up to NT_AIM_CORPUS. */
nt_shader *nt_generate_from_templates(const nt_gen_request *request);
