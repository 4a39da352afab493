/* catalog.json, as docs/catalog.md describes it. Results live in the arena. */
#ifndef TEXPROBE_CATALOG_JSON_H
#define TEXPROBE_CATALOG_JSON_H

#include "catalog/catalog.h"

#include <jansson.h>

#define CATALOG_FILE "catalog.json"

/* One instruction or wrapper to a line, so that a change reads well in a diff. */
Text catalog_write(Arena *arena, const Catalog *catalog);

/* Checks everything that the model promises, so that code which uses the result need not. `name` is for
 * messages. A BOM, other white space and unknown keys make no difference. */
bool catalog_parse(Arena *arena, const char *name, const char *bytes, size_t size, Catalog *catalog,
                   Error *error);
/* Reads the file at `path`, or the catalog in that directory; if it is NULL, the one that ships with
 * texprobe. */
bool catalog_read(Arena *arena, const char *path, Catalog *catalog, Error *error);
/* The roles and units that a catalog states, as a text to compare. catalog_parse does not read them. */
const char *catalog_stated_roles(Arena *arena, const Text *catalog);
/* The "format" of a catalog, even of one that catalog_parse refuses; 0 if it has none. */
long long catalog_format(const char *bytes, size_t size);

#endif
