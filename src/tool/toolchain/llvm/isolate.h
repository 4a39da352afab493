/* Runs LLVM in a child process. On damaged or foreign input it may abort, crash, hang or ask for all memory,
 * and none of that may happen to texprobe. The child frees nothing. */
#ifndef TEXPROBE_TOOLCHAIN_LLVM_ISOLATE_H
#define TEXPROBE_TOOLCHAIN_LLVM_ISOLATE_H

#include "util/error.h"

/* The task's arena is shared with the parent, so its result may point to what it allocates there, and to
 * what the parent had before. It may not point to what LLVM owns, or add to a list of the parent's. */
typedef bool Task(Arena *arena, const void *argument, void *result, Error *error);

/* Returns whether the task ran to its end and succeeded; if not, `error` has the cause, as part of a
 * sentence. Either way `result`, of `size` bytes, starts as zeros and ends as the task left it. */
bool run_isolated(Arena *arena, Task *task, const void *argument, void *result, size_t size, Error *error);

#endif
