/* The handles and the result that the other headers share. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define NT_BEGIN_DECLARATIONS extern "C" {
#define NT_END_DECLARATIONS }
#else
#define NT_BEGIN_DECLARATIONS
#define NT_END_DECLARATIONS
#endif

/* Marks what the shared library exports. */
#define NT_API __attribute__((visibility("default")))

/* The numbers are the exit statuses of the tools. */
typedef enum nt_result {
    NT_RESULT_OK = 0,           /* done; valid; same */
    NT_RESULT_BAD_INPUT = 1,    /* a wrong argument, a parse error, invalid IR given to a call */
    NT_RESULT_INVALID_IR = 2,   /* a pass made invalid IR */
    NT_RESULT_DIFFERS = 3,      /* behaviour differs, or a probe failed */
    NT_RESULT_INCONCLUSIVE = 4, /* the shader could not be run or compared */
} nt_result;

typedef struct nt_context nt_context;
typedef struct nt_shader nt_shader;

/* These live as long as their shader. */
typedef struct nt_function nt_function;
typedef struct nt_var nt_var;
typedef struct nt_if nt_if;
typedef struct nt_loop nt_loop;
/* An instruction is also the value that it computes. */
typedef struct nt_instr nt_instr;
/* Adding an if or a loop replaces blocks: across that, hold on to instructions instead. */
typedef struct nt_block nt_block;
