/* A plugin with one pass for each way in which a pass can end badly. Each does so on a shader that
 * has an idiv. Built with FIXED, they all do nothing. */
#include <nirtext/nirtext.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "ir/ir.h"

#ifndef FIXED
#define FIXED 0
#endif

typedef enum fault {
    CRASH,
    ASSERT,
    EXIT,
    SPIN,
    SLEEP,
    HOARD,
    RECURSE,
    UNANNOUNCED,
    INVALID,
    NUM_FAULTS
} fault;

static const char *const names[NUM_FAULTS] = {"crash", "assert",  "exit",        "spin",   "sleep",
                                              "hoard", "recurse", "unannounced", "invalid"};

/* The frame is used after the call, so that no compiler can make a loop of it. */
static char recurse(const volatile char *outer) {
    volatile char frame[1024] = {*outer};
    return (char)(frame[0] ? recurse(frame) + frame[1] : 0);
}

static void hoard(void) {
    enum { PIECE = 1 << 20, PAGE = 4096 };
    for (;;) {
        volatile char *piece = malloc(PIECE);
        for (size_t i = 0; piece && i < PIECE; i += PAGE)
            piece[i] = 1;
    } /* NOLINT(clang-analyzer-unix.Malloc): the leak is the fault */
}

static void misbehave(fault kind, nt_instr *division) {
    switch (kind) {
    case CRASH: raise(SIGSEGV); break;
    case ASSERT: abort();
    case EXIT: exit(0);
    case SPIN:
        for (volatile bool going = true; going;)
            continue;
        break;
    case SLEEP:
        for (;;)
            pause();
    case HOARD: hoard(); break;
    case RECURSE: recurse("x"); break;
    /* These two write the field, and so raise no epoch. */
    case UNANNOUNCED: division->op = NT_ALU_imul; break;
    default: division->op = NT_ALU_ilt;
    }
}

static nt_result run(nt_pass_ctx *pass, nt_function *fn, void *name) {
    (void)pass;
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (!FIXED && instr->op == NT_ALU_idiv)
                misbehave((fault)((const char *const *)name - names), instr);
        }
    }
    return NT_RESULT_OK;
}

nt_result nt_plugin_init(nt_context *context) {
    for (unsigned i = 0; i < NUM_FAULTS; i++)
        nt_context_add_pass(context, names[i], "Wrong on purpose", run, (void *)&names[i]);
    return NT_RESULT_OK;
}
