/* Picks the overload, and its case, that a call's arguments ask for. The arguments are only text, so their
 * number decides, and after that which of them look like addresses. */
#ifndef TEXPROBE_JOBS_LOOKUP_OVERLOAD_H
#define TEXPROBE_JOBS_LOOKUP_OVERLOAD_H

#include "catalog/catalog.h"
#include "jobs/lookup/call.h"

typedef LIST(const Wrapper *) Wrappers;

typedef struct {
    const Wrapper *wrapper; /* one of the candidates */
    size_t case_index;
} Overload;

/* `candidates` is not empty. Without arguments, the first that is not sparse wins. */
bool choose_overload(Arena *arena, const Catalog *catalog, Wrappers candidates, const Query *query,
                     Overload *chosen, Error *error);

#endif
