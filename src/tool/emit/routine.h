/* The functions of the low-level outputs, llvm/ and ptx/. Results live in the arena.
 *
 * Wrappers that ship with texprobe share one function for each instruction, which takes and returns that
 * instruction's registers. A user's wrapper, or one that is more than an instruction, is a function itself.
 * Either is described as a Wrapper, of which `results` counts and `result` does not. */
#ifndef TEXPROBE_EMIT_ROUTINE_H
#define TEXPROBE_EMIT_ROUTINE_H

#include "catalog/catalog.h"

typedef LIST(Wrapper) Routines;

/* In the order of the wrappers. An instruction belongs to the family of the first wrapper that uses it. */
Routines routines_of(Arena *arena, const Catalog *catalog);
/* For the comment above it: "tex2D: tex.2d.v4.f32.f32, llvm.nvvm.tex.unified.2d.v4f32.f32" */
const char *routine_summary(Arena *arena, const Wrapper *routine);

#endif
