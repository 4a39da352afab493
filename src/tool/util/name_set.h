/* A set of strings with constant-time look-up, for what an emitter has written already. It lives in the
 * arena, and keeps the pointers that it is given. */
#ifndef TEXPROBE_UTIL_NAME_SET_H
#define TEXPROBE_UTIL_NAME_SET_H

#include "util/text.h"

/* A zeroed NameSet is an empty one. */
typedef struct {
    struct NameSlot *slots;
    size_t count, capacity;
} NameSet;

/* If the name is new, keeps `owner` with it and returns NULL. Otherwise returns the owner that it has. */
const void *name_set_claim(Arena *arena, NameSet *set, const char *name, const void *owner);
/* Returns whether the name is new. */
bool name_set_add(Arena *arena, NameSet *set, const char *name);

#endif
