/* A case is a wrapper with one value of its selector. Each becomes a kernel that takes the other arguments,
 * makes the call and stores what comes back. More cases put the call in a context (contexts.h).
 * Everything lives in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_CASES_H
#define TEXPROBE_JOBS_VERIFY_CASES_H

#include "catalog/catalog.h"

#define KERNEL_PREFIX "texprobe_case_"

#define ANY_CASE SIZE_MAX /* the kernel takes the selector too */

typedef struct {
    const Catalog *catalog;
    const char *include;     /* the folder of the headers; or NULL, for those that the catalog gives */
    Strings probe_files;     /* in which the users' functions are looked for */
    bool skips_machine_code; /* it only says whether a user's wrapper is identical to its source, or
                                equivalent */
} Request;

/* For a user's wrapper, the builtin is the function in the probe file. */
typedef enum { SIDE_BUILTIN, SIDE_WRAPPER, SIDE_COUNT } Side;

typedef enum {
    CONTEXT_ALONE,
    CONTEXT_FEEDBACK,
    CONTEXT_GUARD,
    CONTEXT_TWICE,
    CONTEXT_UNUSED,
    CONTEXT_ALIAS,
    CONTEXT_COUNT
} Context;

/* What the toolkit makes of one side's kernel. */
typedef struct {
    bool is_wanted;
    const char *rejection; /* the compiler's words, if it refused the kernel */
    bool needs_newer_gpu;  /* that was ptxas's reason */
    const char *ptx;
    const char *rest_of_module; /* all but its kernels */
    Text machine_code;          /* only for CONTEXT_ALONE */
} Build;

typedef struct {
    const char *name;
    Type type;       /* of the value; or, if is_pointer, of what the kernel's parameter points to */
    bool is_pointer; /* and so the call may store through it */
} KernelParameter;

typedef struct {
    const Wrapper *wrapper; /* with the body for this GPU */
    bool is_available;      /* on this GPU */
    const char *probe_file; /* of a user's wrapper, if it is known */
    Context context;
    size_t index;       /* among the wrapper's cases; or ANY_CASE */
    const char *kernel; /* KERNEL_PREFIX and a number; the same on both sides */
    /* A pointer for the result, if there is one, then each field of each argument but the selector. Given a
     * whole char4, nvcc would unpack it in the order in which each side names the fields, and the machine
     * code would differ in that order alone. */
    LIST(KernelParameter) parameters;
    Build builds[SIDE_COUNT];
} Case;

typedef LIST(Case) Cases;

Cases cases_list(Arena *arena, const Request *request, const char *arch);
/* "surf1Dread<int>(surface, x, cudaBoundaryModeZero)", or the same call of the wrapper. */
const char *case_call(Arena *arena, const Catalog *catalog, const Case *item, Side side);
/* The call in CUDA. It has these arguments, but for a selector that the case makes a constant. */
const char *case_call_with(Arena *arena, const Catalog *catalog, const Case *item, Side side,
                           Strings arguments);

/* The kernel in CUDA for CONTEXT_ALONE, on one line. */
const char *case_source(Arena *arena, const Catalog *catalog, const Case *item, Side side);
/* The kernel in PTX, as the catalog describes it. It is fit for dataflow_read, not for ptxas. */
const char *case_catalog_ptx(Arena *arena, const Case *item);

#endif
