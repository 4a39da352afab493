/* Which calls exist: reads declarations with libclang. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_DISCOVER_DISCOVER_H
#define TEXPROBE_SURVEY_DISCOVER_DISCOVER_H

#include "catalog/catalog.h"
#include "toolchain/clang.h"
#include "util/place.h"

typedef struct {
    Wrapper wrapper;        /* its name and signature; the scan adds the rest */
    const char *callee;     /* as C++ calls it: "tex2D<float4>" */
    Strings argument_types; /* as C++ spells them */
    Strings references;     /* for each parameter: the constant reference that it takes by value, or NULL */
    Place place;
    const char *failure; /* why it cannot be lowered, once that is known */
    bool uses_header;    /* one of its steps, or what the scan stopped at, stands in a header */
    const char *arch;    /* the GPU that it was compiled for */
    Strings archs;       /* all those that have it, in order */
} Call;

/* Makes the wrapper take a pointer for that one of `references`. */
void call_point_to(Call *call, size_t index);

typedef LIST(Call) Calls;
typedef LIST(Call *) CallPointers;

/* Calls that are compiled together: the toolkit's, those of the probes that ship with texprobe, or those of
 * one file of the user's. */
typedef struct {
    Origin origin;
    Text source;   /* what must come before the calls' probes */
    Strings flags; /* for clang, beside the usual ones */
    Headers headers;
    const char *arch; /* the toolchain's, or a newer one if some call needs it */
    Calls calls;
    const char *diagnostics; /* clang's, if it has refused a probe file */
} Unit;

/* Every call that the toolkit hands to the compiler's texture handler, for each of its element types. The
 * enums that the calls take go into `catalog`. */
bool discover_toolkit(Arena *arena, const Toolchain *toolchain, Catalog *catalog, Unit *unit, Error *error);
/* Adds a probe file's text to `source`, under its own name and line numbers. */
bool probe_file_add(Text *source, const char *path, Error *error);
/* A unit of these probe files for the toolchain's GPU, which has no calls yet. */
bool unit_open(Arena *arena, const Toolchain *toolchain, Origin origin, Strings paths, Unit *unit,
               Error *error);
/* Every __device__ function in the files that is neither static nor a template. */
bool discover_probes(Arena *arena, const Toolchain *toolchain, Origin origin, Strings paths, Catalog *catalog,
                     Unit *unit, Error *error);
/* Renames the wrappers of overloaded functions after the types in which they differ. `calls` are those of
 * one file, for all GPUs. */
void name_overloads(Arena *arena, CallPointers calls);

/* The family of the functions in a probe file: its name, made an identifier. */
const char *family_of_file(Arena *arena, const char *path);

#endif
