/* Memory that is freed all at once. A command owns one arena, so stage code has nothing to clean up. */
#ifndef TEXPROBE_UTIL_ARENA_H
#define TEXPROBE_UTIL_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed Arena is an empty one. */
typedef struct {
    struct ArenaBlock *blocks;
    bool is_shared; /* see arena_share */
} Arena;

/* Returns zeroed memory. Running out of memory is the one failure that is not returned: it exits with 2. */
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void arena_free(Arena *arena);
/* An arena whose memory a forked child and its parent both see, at the same addresses, so that the child can
 * hand back structs with pointers in them. It is freed with `owner`. */
Arena *arena_share(Arena *owner) __attribute__((returns_nonnull));

#define arena_new(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A growing array in an arena. A zeroed list is empty; adding to it may move its items. */
#define LIST(Type)                                                                                           \
    struct {                                                                                                 \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                        \
        size_t count, capacity;                                                                              \
    }

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* Always leaves a zeroed item after the last, so that a list of strings is also an argv. */
#define list_add(arena, list, ...)                                                                           \
    do {                                                                                                     \
        __typeof__(*(list)->items) added = (__VA_ARGS__);                                                    \
        (list)->items =                                                                                      \
            list_grow(arena, (list)->items, (list)->count, &(list)->capacity, sizeof(__typeof__(added)));    \
        (list)->items[(list)->count++] = added;                                                              \
    } while (0)

/* Declares `item` as a pointer to each item of a list in turn. */
#define FOR_EACH(item, list)                                                                                 \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */                                          \
    for (__typeof__(*(list).items) *item = (list).items; item && item < (list).items + (list).count; item++)

#endif
