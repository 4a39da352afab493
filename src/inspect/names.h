/* Names out of a user's file, which may hold any bytes. Strings live in the arena. */
#ifndef TEXPROBE_INSPECT_NAMES_H
#define TEXPROBE_INSPECT_NAMES_H

#include "util/text.h"

#include <jansson.h>

/* As C++ or Rust spells it; `symbol` itself if it is not mangled. */
const char *demangle(Arena *arena, const char *symbol);
/* The opcode that an asm template goes by: its first fetch, or else its first texture or surface instruction,
 * or else its first. "" if it has none. */
const char *asm_opcode(Arena *arena, const char *template);
/* Whether an opcode, or an intrinsic's name after "llvm.nvvm.", reads texels. */
bool is_fetch(const char *opcode);
/* Null for NULL. Text that is not UTF-8 has its bytes past ASCII written as "\xe9". */
json_t *text_to_json(Arena *arena, const char *text);

#endif
