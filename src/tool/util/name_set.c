#include "util/name_set.h"

struct NameSlot {
    const char *name;
    const void *owner;
};

static struct NameSlot *find_slot(const NameSet *set, const char *name) {
    size_t hash = 0;
    for (const char *at = name; *at; at++) hash = hash * 131 + (unsigned char)*at;
    while (set->slots[hash % set->capacity].name && !equal(set->slots[hash % set->capacity].name, name))
        hash++;
    return &set->slots[hash % set->capacity];
}

const void *name_set_claim(Arena *arena, NameSet *set, const char *name, const void *owner) {
    if (set->count * 2 >= set->capacity) {
        NameSet old = *set;
        set->capacity = old.capacity * 4 + 61;
        set->slots = arena_new(arena, struct NameSlot, set->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].name) *find_slot(set, old.slots[i].name) = old.slots[i];
    }
    struct NameSlot *slot = find_slot(set, name);
    if (slot->name) return slot->owner;
    *slot = (struct NameSlot){name, owner};
    set->count++;
    return NULL;
}

const void *name_set_find(const NameSet *set, const char *name) {
    return set->count ? find_slot(set, name)->owner : NULL;
}

bool name_set_add(Arena *arena, NameSet *set, const char *name) {
    return !name_set_claim(arena, set, name, name);
}
