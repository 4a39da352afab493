/* Answers questions about the catalog, in the JSON that docs/inspect.md describes. The caller owns the
 * reference. */
#ifndef TEXPROBE_JOBS_LOOKUP_LOOKUP_H
#define TEXPROBE_JOBS_LOOKUP_LOOKUP_H

#include "catalog/catalog.h"
#include "toolchain/clang.h"

#include <jansson.h>

/* How the error starts if a call is known, and its type is not. */
#define NO_OVERLOAD "there is no overload"

/* `text` names a call, an opcode or an intrinsic. The answer comes from the catalog at `catalog_path`; or
 * else from the toolkit and clang that `settings` name, if they name either; or else from the catalog that
 * ships with texprobe. */
bool inspect_name(Arena *arena, const char *catalog_path, const Settings *settings, const char *text,
                  json_t **answer, Error *error);
/* The wrappers with `pattern`, or all if it is NULL, in their name, call, family, opcodes or intrinsics. A
 * pattern with a wildcard must match one of those whole. Case makes no difference. */
json_t *list_wrappers(Arena *arena, const Catalog *catalog, const char *pattern);

#endif
