/* Results kept under $XDG_CACHE_HOME/texprobe. An entry is found by a key, and holds while none of the files
 * that it was made from has changed. The cache is never a reason to fail: a damaged entry is a miss, and one
 * that cannot be written is not kept. Results live in the arena. */
#ifndef TEXPROBE_TOOLCHAIN_CACHE_H
#define TEXPROBE_TOOLCHAIN_CACHE_H

#include "toolchain/clang.h"

#include <time.h>

typedef struct {
    const char *path; /* NULL if the cache is off */
    struct timespec opened;
    Strings files; /* add each file or directory that the result depends on, whether it exists or not */
} CacheEntry;

/* Call it before reading any input. The key covers texprobe itself, the toolchain, the environment variables
 * that clang reads, and `words`. */
CacheEntry cache_open(Arena *arena, const Toolchain *toolchain, Strings words);
bool cache_read(Arena *arena, const CacheEntry *entry, Text *result);
void cache_write(Arena *arena, const CacheEntry *entry, const Text *result);

/* The same for a large result that another program reads: it stays in a file of its own. Each returns the
 * path of that file, or NULL. Only the newest few are kept. */
const char *cache_read_file(Arena *arena, const CacheEntry *entry);
const char *cache_write_file(Arena *arena, const CacheEntry *entry, const Text *result);

#endif
