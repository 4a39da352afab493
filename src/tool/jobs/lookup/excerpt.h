/* Parsing the whole shipped catalog would take twice as long as the rest of a look-up, and most look-ups need
 * a few dozen of its entries. An excerpt is a catalog with only those. */
#ifndef TEXPROBE_JOBS_LOOKUP_EXCERPT_H
#define TEXPROBE_JOBS_LOOKUP_EXCERPT_H

#include "catalog/catalog.h"

/* Reads every wrapper of the function `word`, or every one that uses the opcode or intrinsic `word`, with
 * their instructions. They live in the arena. Returns false, with no message, if there is none or the file
 * cannot be read: the caller then reads the whole catalog, which reports any fault. */
bool catalog_excerpt(Arena *arena, const char *word, Catalog *catalog);

#endif
