/* Memory for a program that can do nothing without it. */
#ifndef TEXPROBE_COMPARE_ALLOCATE_H
#define TEXPROBE_COMPARE_ALLOCATE_H

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_TROUBLE = 2 };

static inline void *or_exit(void *memory) {
    if (memory) return memory;
    fputs("texprobe-compare: the host is out of memory.\n", stderr);
    exit(EXIT_TROUBLE);
}

/* Zeroed. */
static inline void *allocate(size_t count, size_t size) {
    return or_exit(calloc(count ? count : 1, size));
}

#endif
