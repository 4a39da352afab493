/* Runs LLVM in a child process. On damaged or foreign input it may abort, crash, hang or ask for all memory,
 * and none of that may happen to texprobe. The child frees nothing. */
#ifndef TEXPROBE_TOOLCHAIN_LLVM_ISOLATE_H
#define TEXPROBE_TOOLCHAIN_LLVM_ISOLATE_H

#include "util/error.h"

#include <jansson.h>

/* The way from the child to its parent. */
typedef struct Channel Channel;
typedef bool Task(Arena *arena, const void *argument, Channel *channel, Error *error);

/* Hands a result to the parent, in place of any earlier one. */
void channel_send(Channel *channel, const json_t *result);

/* Returns whether the task ran to its end and succeeded; if not, `error` has the cause, as part of a
 * sentence. Either way `result` is the last that it sent, or NULL, and the caller owns the reference. */
bool run_isolated(Arena *arena, Task *task, const void *argument, json_t **result, Error *error);

#endif
