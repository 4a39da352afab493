/* Symbols as C++ or Rust spells them. */
#ifndef TEXPROBE_TOOLCHAIN_LLVM_DEMANGLE_H
#define TEXPROBE_TOOLCHAIN_LLVM_DEMANGLE_H

#include "util/text.h"

/* A copy of `symbol` if it is not mangled. The result lives in the arena. */
const char *demangle(Arena *arena, const char *symbol);

#endif
