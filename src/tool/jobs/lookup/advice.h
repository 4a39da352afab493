/* What to tell someone who asked for a thing that does not exist. Strings live in the arena. */
#ifndef TEXPROBE_JOBS_LOOKUP_ADVICE_H
#define TEXPROBE_JOBS_LOOKUP_ADVICE_H

#include "catalog/catalog.h"

/* The name that takes the fewest edits to reach, whatever its case; NULL if none is close. */
const char *nearest_name(Arena *arena, const char *name, Strings names);
/* What to use instead of `function<type>`, in whole sentences. */
const char *advise_on_type(Arena *arena, const Catalog *catalog, const char *function, const char *type);
/* Whether `name` is a part of the API of texture and surface references. */
bool is_reference_name(const char *name);

extern const char reference_advice[];

#endif
