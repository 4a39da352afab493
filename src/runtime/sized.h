/* Exchanges structs with programs that were built against an older or a newer runtime.h. */
#ifndef TEXPROBE_RUNTIME_SIZED_H
#define TEXPROBE_RUNTIME_SIZED_H

#include <texprobe/runtime.h>

/* Fields that the caller lacks become zero. Fields that we lack must be zero. `name` is the argument's. */
tp_status tp_read_sized(const char *name, void *ours, size_t our_bytes, const void *theirs,
                        size_t their_bytes);

/* Fields that we lack become zero. */
tp_status tp_write_sized(const char *name, void *theirs, size_t their_bytes, const void *ours,
                         size_t our_bytes);

#endif
