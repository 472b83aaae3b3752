/* What generate.py makes, and what the files of this folder share. */
#pragma once

#include "exec/models/accesses.h"

enum { NT_MAX_MODEL_FILES = 16 };

typedef struct nt_model_file {
    const char *name;
    /* Its models hold only where this intrinsic is used; NT_INTR_unknown if they always do. */
    nt_op only_with;
    const char *text;
} nt_model_file;

extern const nt_access_info nt_access_infos[NT_NUM_OPS];
extern const nt_model_file nt_model_files[];
/* The file that has the model of each operation, counting from 1; or 0. */
extern const uint8_t nt_model_file_numbers[NT_NUM_OPS];

/* Puts a copy of `model` in the place of `instr`. False, with nothing changed, if the model does
 * not fit its operands, its indices or its result. */
bool nt_instantiate_model(const nt_function *model, nt_instr *instr);
/* The index that a load_param of a model stands for, or NT_IDX_unknown if it is an operand. */
nt_index_key nt_model_index(const nt_instr *param);

/* Whether it writes Adreno's constant file. */
bool nt_writes_const_file(const nt_instr *instr);
/* Turns the words of the constant file that the shader writes into a variable. */
void nt_model_const_file(nt_shader *shader);

/* Whether it stores a value of the preamble, on which another of its block then lands. */
bool nt_is_written_over(const nt_instr *instr);
void nt_model_preamble(nt_shader *shader);
