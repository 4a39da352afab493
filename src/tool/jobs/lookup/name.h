/* A name may be a texture call, which the catalog answers with no compiler, or any other device function,
 * which takes a toolkit. This asks the one that is likelier, and then the other. Results live in the arena.
 */
#ifndef TEXPROBE_JOBS_LOOKUP_NAME_H
#define TEXPROBE_JOBS_LOOKUP_NAME_H

#include "jobs/lookup/answer.h"

/* `text` names a call, an opcode or an intrinsic. With a `catalog_path`, only that catalog is asked. */
bool inspect_name(Arena *arena, const char *catalog_path, const Settings *settings, const char *text,
                  Answer *answer, Error *error);

typedef struct {
    WrapperSummaries wrappers;
    Lowerings functions;
} Listing;

/* Without a pattern, the device functions are listed only if `all` is set. */
bool list_names(Arena *arena, const char *catalog_path, const Settings *settings, const char *pattern,
                bool all, Listing *listing, Error *error);

#endif
