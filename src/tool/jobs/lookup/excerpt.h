/* A part of the shipped catalog. Parsing all of it would take twice as long as the rest of a lookup. */
#ifndef TEXPROBE_JOBS_LOOKUP_EXCERPT_H
#define TEXPROBE_JOBS_LOOKUP_EXCERPT_H

#include "catalog/catalog.h"

/* Reads every wrapper of the function `word`, or every one that uses the opcode or intrinsic `word`, with
 * their instructions. They live in the arena. On false, read the whole catalog, which also says what is
 * wrong.
 */
bool catalog_excerpt(Arena *arena, const char *word, Catalog *catalog);

#endif
