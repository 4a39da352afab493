/* Packs structs into bytes for the cache, and unpacks them. One function of the caller's does both, by naming
 * each field in turn, so the two directions cannot disagree. Only the same build of texprobe reads an
 * archive, behind the cache's checksum, so nothing is validated. */
#ifndef TEXPROBE_UTIL_ARCHIVE_H
#define TEXPROBE_UTIL_ARCHIVE_H

#include "util/text.h"

/* To pack, start with `{.bytes = {.arena = arena}}`. To unpack, also set `unread`; strings then point there.
 */
typedef struct {
    Text bytes;
    const char *unread;
} Archive;

void archive_bytes(Archive *archive, void *value, size_t size);
/* The string may be NULL. */
void archive_string(Archive *archive, const char **string);
void archive_strings(Archive *archive, Strings *strings);

/* A number, an enum, or a struct with no pointer in it. */
#define archive_plain(archive, value) archive_bytes(archive, value, sizeof *(value))

/* The length of a list. Unpacking makes room for its items, which the caller names next. */
#define archive_length(archive, list)                                                                        \
    do {                                                                                                     \
        archive_plain(archive, &(list)->count);                                                              \
        if ((archive)->unread)                                                                               \
            (list)->items =                                                                                  \
                arena_alloc((archive)->bytes.arena, (list)->count + 1, sizeof(__typeof__(*(list)->items)));  \
    } while (0)

#endif
