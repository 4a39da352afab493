/* Says how to run NVIDIA's programs. Strings live in the arena. */
#ifndef TEXPROBE_TOOLCHAIN_NVCC_H
#define TEXPROBE_TOOLCHAIN_NVCC_H

#include "toolchain/clang.h"

typedef enum { COMPILER_CLANG, COMPILER_NVCC, COMPILER_COUNT } Compiler;

extern const char *const compiler_names[COMPILER_COUNT];

/* Fails, with the command that installs them, if the toolkit has no nvcc or no ptxas. */
bool nvcc_check(Arena *arena, const Toolkit *toolkit, Error *error);
/* nvcc, with the flags that any run on device code needs. The caller adds the GPU, the action and the files.
 */
Job nvcc_job(Arena *arena, const Toolkit *toolkit);
/* The GPUs that nvcc compiles for, as in "sm_75", the oldest first. */
bool nvcc_architectures(Arena *arena, const Toolkit *toolkit, Strings *architectures, Error *error);

/* The bitcode of NVIDIA's math library; NULL if the toolkit has none. */
const char *find_libdevice(Arena *arena, const Toolkit *toolkit);
/* cuobjdump or nvdisasm: the toolkit's, or else the one on PATH. `toolkit` may be NULL. The message says how
 * to get it. */
bool find_binary_tool(Arena *arena, const Toolkit *toolkit, const char *name, const char **path,
                      Error *error);

#endif
