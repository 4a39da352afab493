/* Adds finished wrappers to a catalog, so that those which run the same asm share one Instruction. */
#ifndef TEXPROBE_SURVEY_COLLECT_H
#define TEXPROBE_SURVEY_COLLECT_H

#include "catalog/catalog.h"
#include "util/name_set.h"

/* It lives in the arena, as does all that it adds. */
typedef struct {
    Arena *arena;
    Catalog *catalog;
    NameSet ids, asms; /* of the catalog's instructions */
} Collector;

/* The catalog gets lists of its own, so a copy of it that was made before stays as it is. */
Collector collector_open(Arena *arena, Catalog *catalog);
/* Adds a copy. The caller sorts the catalog when all are in. */
void collector_add(Collector *collector, const Wrapper *wrapper);

#endif
