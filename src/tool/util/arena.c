#include "util/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_BYTES = 0 }; /* a block per allocation, so that ASan sees overruns */
#else
enum { BLOCK_BYTES = 64 * 1024 };
#endif

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { GRAIN_BYTES = 1 }; /* and no padding, so that it sees those of one byte */
#else
enum { GRAIN_BYTES = sizeof(max_align_t) };
#endif

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    size_t used, size;
    Arena *shared; /* an arena that is freed with this block, or NULL */
    max_align_t bytes[];
} ArenaBlock;

static _Noreturn void out_of_memory(void) {
    (void)fputs("texprobe: out of memory. Close other programs, or lower -j.\n", stderr);
    _Exit(2);
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size) out_of_memory();
    size_t bytes = (count * size + GRAIN_BYTES - 1) / GRAIN_BYTES * GRAIN_BYTES;
    ArenaBlock *block = arena->blocks;
    if (!block || block->size - block->used < bytes) {
        if (arena->is_shared) out_of_memory();
        size_t block_size = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        block = calloc(1, sizeof *block + block_size);
        if (!block) out_of_memory();
        block->size = block_size;
        /* A block that one allocation fills goes second, which keeps the half-used one in service. */
        ArenaBlock **link = arena->blocks && bytes == block_size ? &arena->blocks->next : &arena->blocks;
        block->next = *link;
        *link = block;
    }
    block->used += bytes;
    return (char *)block->bytes + block->used - bytes;
}

void arena_free(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *next = arena->blocks->next;
        const Arena *shared = arena->blocks->shared;
        if (shared) munmap(shared->blocks, sizeof(ArenaBlock) + shared->blocks->size);
        free(arena->blocks);
        arena->blocks = next;
    }
}

/* Memory that is mapped after the fork is not shared, so all of it is reserved now, as one block. Only the
 * pages that are written cost anything, but `ulimit -v` may allow fewer addresses. */
static ArenaBlock *map_shared_block(void) {
    for (size_t size = (size_t)4 << 30; size >= (size_t)1 << 20; size /= 2) {
        ArenaBlock *block =
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (block == MAP_FAILED) continue;
        block->size = size - sizeof *block;
        return block;
    }
    out_of_memory();
}

Arena *arena_share(Arena *owner) {
    ArenaBlock *holder = calloc(1, sizeof *holder + sizeof(Arena));
    if (!holder) out_of_memory();
    *holder = (ArenaBlock){.next = owner->blocks, .shared = (Arena *)holder->bytes};
    *holder->shared = (Arena){.blocks = map_shared_block(), .is_shared = true};
    owner->blocks = holder;
    return holder->shared;
}

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    if (items && count + 2 <= *capacity) return items;
    *capacity = count * 2 + 4;
    void *grown = arena_alloc(arena, *capacity, size);
    if (items) memcpy(grown, items, count * size);
    return grown;
}
