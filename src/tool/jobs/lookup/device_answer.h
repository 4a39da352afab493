/* Device functions as `inspect` and `list` show them. Results live in the arena. */
#ifndef TEXPROBE_JOBS_LOOKUP_DEVICE_ANSWER_H
#define TEXPROBE_JOBS_LOOKUP_DEVICE_ANSWER_H

#include "survey/device/lowering.h"

#include <jansson.h>

/* What it is in LLVM IR, each once: its intrinsics, asms and calls, or else its instructions. */
Strings llvm_summary(Arena *arena, const Lowering *lowering);
/* nvcc's opcodes, or else clang's, the telling ones first. */
Strings ptx_summary(Arena *arena, const Lowering *lowering);
/* A module to paste, with a function that makes the call. Empty if clang lacks it. */
Strings llvm_lines(Arena *arena, const Lowering *lowering);
/* Whether both compilers have it, and use the same opcodes for it. */
bool has_same_opcodes(Arena *arena, const Lowering *lowering);

/* The caller owns each reference. */
json_t *device_call_to_json(Arena *arena, const Lowering *lowering);
json_t *device_summaries_to_json(Arena *arena, Lowerings lowerings);

#endif
