/* The memory of a kernel that runs on the CPU. Every address can be read, and holds bytes that depend on the
 * address alone until they are written. It lives in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_RUN_MEMORY_H
#define TEXPROBE_JOBS_VERIFY_RUN_MEMORY_H

#include "util/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* The top byte of an address says whose it is. Any other than these is the caller's, which a call may use. */
#define AREA_PRIVATE                                                                                         \
    (UINT64_C(0xa1) << 56) /* parameters and local variables, which two runs need not share */
#define AREA_HARNESS (UINT64_C(0xa2) << 56) /* what the kernel round the call reads and writes for itself */

enum { PAGE_BYTES = 32 };

typedef struct {
    uint64_t start;
    uint8_t now[PAGE_BYTES], at_launch[PAGE_BYTES];
} Page;

typedef struct {
    Arena *arena;
    LIST(Page) pages;
    uint64_t digest; /* of what has changed in the caller's memory */
} Ram;

/* Scrambles two numbers into one. */
uint64_t mix(uint64_t a, uint64_t b);
bool is_callers_address(uint64_t address);

/* `size` is 8 bytes at most. */
uint64_t ram_read(Ram *ram, uint64_t address, unsigned size);
/* As a cache that is not coherent may see it. */
uint64_t ram_read_stale(Ram *ram, uint64_t address, unsigned size);
void ram_write(Ram *ram, uint64_t address, unsigned size, uint64_t value);
/* A copy, for a kernel that is launched now. */
Ram ram_launch(Arena *arena, const Ram *ram);
/* Finds the lowest address, outside the private area, at which the two differ. */
bool ram_differs(Ram *a, Ram *b, uint64_t *address);

#endif
