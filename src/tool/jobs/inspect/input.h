/* Reads the file that is to be inspected, and says what it is. The contents live in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_INPUT_H
#define TEXPROBE_JOBS_INSPECT_INPUT_H

#include "util/error.h"

typedef enum { INPUT_SOURCE, INPUT_IR, INPUT_BITCODE, INPUT_PTX, INPUT_BINARY } InputKind;

typedef struct {
    InputKind kind;
    Text contents;  /* without a byte order mark */
    bool is_mapped; /* a binary may be too large to read, so it is mapped, and no zero follows it */
} Input;

/* Whether the operand of `inspect` is a file's path, rather than a call or an opcode. */
bool names_a_file(const char *operand);
/* "-" is stdin. Refuses a file that is empty, too large, or of no kind that is known. */
bool input_read(Arena *arena, const char *path, Input *input, Error *error);
/* Unmaps a binary. */
void input_close(Input *input);
/* Whether another program can read the file by its path. Else it needs the contents as its Job.input. */
bool is_rereadable(const char *path);
/* The word that names the file to such a program, in either case. */
const char *input_argument(Arena *arena, const char *path);
/* Whether IR is functions copied out of a module, as Julia's code_llvm prints them, and not a whole one. */
bool is_ir_fragment(const char *text);

#endif
