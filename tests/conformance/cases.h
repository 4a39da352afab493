/* What the generated kernels and the host code share. */
#ifndef TEXPROBE_CONFORMANCE_CASES_H
#define TEXPROBE_CONFORMANCE_CASES_H

#include <stdalign.h>
#include <stdbool.h>

enum { MOST_PARAMETERS = 12, MOST_SELECTIONS = 8 };

/* Holds a value of any type, in its first bytes. */
typedef struct {
    alignas(16) unsigned char bytes[16];
} Slot;

/* One thread's call. A pointer parameter points at its own slot. */
typedef struct {
    Slot arguments[MOST_PARAMETERS];
    Slot result;
    unsigned result_bytes; /* set by every call, so it also shows that one was made */
} Call;

typedef enum {
    ROUTE_CONSTANT, /* the wrapper, with a selector that the compiler sees */
    ROUTE_VARIABLE, /* the wrapper, with the selector in its slot */
    ROUTE_TEMPLATE, /* the same through device.hpp; only for a function's last element type */
    ROUTE_BUILTIN,
    ROUTE_COUNT,
} Route;

/* At least this PTX is written by the toolkit whose headers are included. */
#define PTX_VERSION (CUDART_VERSION < 12010 ? 80 : 81)

/* Which call a kernel makes. `selection` counts through the selector's values. */
#define VARIANT(element, route, selection)                                                                   \
    (((element) * ROUTE_COUNT + (route)) * MOST_SELECTIONS + (selection))

typedef struct {
    const char *type; /* as the catalog spells it, or "T" for the element type */
    const char *name;
} Declaration;

typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): the generator writes this order
    const char *name;
    const void *kernel;          /* takes a Call for each thread, and a VARIANT */
    const char *const *elements; /* up to a NULL; "" for a wrapper whose name ends in no type */
    bool is_sparse, has_builtin;
    int min_arch, ptx_version;
    Declaration parameters[MOST_PARAMETERS + 1]; /* up to one with no name */
    int selection_count;
    int selections[MOST_SELECTIONS];
} Function;

#ifdef __cplusplus
extern "C" {
#endif
extern const Function functions[]; /* up to one with no name */
#ifdef __cplusplus
}
#endif

#endif
