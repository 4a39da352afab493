/* What to tell someone who asked for a thing that does not exist. Strings live in the arena. */
#ifndef TEXPROBE_JOBS_LOOKUP_ADVICE_H
#define TEXPROBE_JOBS_LOOKUP_ADVICE_H

#include "catalog/catalog.h"

/* The few names that take the fewest edits to reach, whatever their case; none if none is close. */
Strings nearest_names(Arena *arena, const char *name, Strings names);
/* The first of those, or NULL. */
const char *nearest_name(Arena *arena, const char *name, Strings names);
/* What to use instead of `function<type>`, in whole sentences. */
const char *advise_on_type(Arena *arena, const Catalog *catalog, const char *function, const char *type);
/* Why an instruction that PTX has was left without a wrapper, as a clause; NULL if that is not known. */
const char *why_not_wrapped(const char *opcode);

#endif
