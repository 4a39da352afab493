/* What a program has allocated. The linker sends the static library's CUDA calls through counted.c. Its count
 * is exact, where the free memory of a GPU also moves with other processes. */
#ifndef TEXPROBE_TESTS_RUNTIME_COUNTED_H
#define TEXPROBE_TESTS_RUNTIME_COUNTED_H

#include <stdatomic.h>

/* Arrays, texture objects, surfaces and events. */
extern atomic_long live_objects;

long host_bytes_in_use(void);

#endif
