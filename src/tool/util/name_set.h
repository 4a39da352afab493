/* A set of strings with constant-time look-up, each with an optional owner. It lives in the arena, and
 * keeps the pointers that it is given. */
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
/* The owner of a name; NULL if the set lacks it. */
const void *name_set_find(const NameSet *set, const char *name);
/* Returns whether the name is new. */
bool name_set_add(Arena *arena, NameSet *set, const char *name);

#endif
