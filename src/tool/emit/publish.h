/* Brings an output directory up to date, or says how it is not. Results live in the arena.
 *
 * The directory keeps a list of the files that texprobe wrote, and no other file is replaced or deleted.
 * Every file is written in full before the first is moved into place, so a full disk changes nothing, and a
 * kill leaves each file whole, old or new. Two runs on one directory take turns. */
#ifndef TEXPROBE_EMIT_PUBLISH_H
#define TEXPROBE_EMIT_PUBLISH_H

#include "emit/emit.h"

typedef struct {
    Strings changed, missing, obsolete; /* paths under the directory */
} Staleness;

/* A catalog that differs only in its provenance or its white space is up to date. */
bool publish_check(Outputs *outputs, const char *directory, Staleness *staleness, Error *error);
/* `staleness` says what it found, and so what it wrote and deleted. */
bool publish(Outputs *outputs, const char *directory, Staleness *staleness, Error *error);

#endif
