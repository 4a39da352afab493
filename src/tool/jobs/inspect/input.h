/* Reads the file that is to be inspected, and says what it is. The contents live in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_INPUT_H
#define TEXPROBE_JOBS_INSPECT_INPUT_H

#include "util/error.h"

typedef enum { INPUT_SOURCE, INPUT_IR, INPUT_BITCODE } InputKind;

typedef struct {
    InputKind kind;
    Text contents; /* without a byte order mark */
} Input;

/* Whether the operand of `inspect` is a file's path, rather than a call or an opcode. */
bool names_a_file(const char *operand);
/* "-" is stdin. Refuses a file that is empty, too large, or neither text nor bitcode. */
bool input_read(Arena *arena, const char *path, Input *input, Error *error);
/* Whether IR is functions copied out of a module, as Julia's code_llvm prints them, and not a whole one. */
bool is_ir_fragment(const char *text);

#endif
