/* Answers questions about the catalog. Results live in the arena. */
#ifndef TEXPROBE_JOBS_LOOKUP_LOOKUP_H
#define TEXPROBE_JOBS_LOOKUP_LOOKUP_H

#include "jobs/lookup/answer.h"

/* `text` names a call, an opcode or an intrinsic. The answer comes from the catalog at `catalog_path`; or
 * else from the toolkit and clang that `settings` name, if they name either; or else from the catalog that
 * ships with texprobe. */
LookupStatus look_up_in_catalog(Arena *arena, const char *catalog_path, const Settings *settings,
                                const char *text, Answer *answer, Error *error);
/* The wrappers with `pattern`, or all if it is NULL, in their name, call, family, opcodes or intrinsics. A
 * pattern with a wildcard must match one of those whole. Case makes no difference. */
WrapperSummaries list_wrappers(Arena *arena, const Catalog *catalog, const char *pattern);

#endif
