/* libnirtext reads, verifies, edits, optimises, prints, runs and compares Mesa's NIR.
 *
 *     cc program.c $(pkg-config --cflags --libs nirtext)
 *
 * Ownership. What a `_create`, `_parse` or `_copy` function returns is yours, until you hand it to
 * the matching `_destroy`, which also takes NULL. What a `_get_` function returns is borrowed from
 * its first argument. Texts that you pass in are copied, unless a comment says otherwise.
 *
 * Errors. The library never prints or exits. A call that takes a context returns an nt_result, or
 * NULL, and leaves its diagnostics there. Running out of memory aborts.
 *
 * Threads. There is no global state. A context, with the shaders and pipelines made through it,
 * belongs to one thread at a time; different contexts are independent.
 *
 * Stability. Operations, indices and types are named by the words of Mesa's print and not by
 * numbers, and every struct but nt_preamble_costs is opaque, so a program keeps working when the
 * library learns a new Mesa release. Pointers must not be NULL unless a comment allows it. */
#pragma once

#include <nirtext/analysis.h>
#include <nirtext/build.h>
#include <nirtext/context.h>
#include <nirtext/fields.h>
#include <nirtext/passes.h>
#include <nirtext/run.h>
#include <nirtext/shader.h>
#include <nirtext/walk.h>
