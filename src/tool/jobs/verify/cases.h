/* A case is a wrapper with one value of its selector. Each becomes a kernel that takes the other arguments,
 * makes the call and stores what comes back. Everything lives in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_CASES_H
#define TEXPROBE_JOBS_VERIFY_CASES_H

#include "catalog/catalog.h"

#define KERNEL_PREFIX "texprobe_case_"

typedef enum { SIDE_BUILTIN, SIDE_WRAPPER, SIDE_COUNT } Side;

/* What the toolkit makes of one side's kernel. */
typedef struct {
    const char *rejection; /* the compiler's words, if it refused the kernel */
    bool needs_newer_gpu;  /* that was ptxas's reason */
    const char *ptx;
    Text machine_code;
} Build;

typedef struct {
    const char *name;
    Type type;       /* of the value; or, if is_pointer, of what the kernel's parameter points to */
    bool is_pointer; /* and so the call may store through it */
} KernelParameter;

typedef struct {
    const Wrapper *wrapper;
    size_t index;       /* among the wrapper's cases */
    const char *kernel; /* KERNEL_PREFIX and a number; the same on both sides */
    /* A pointer for the result, if there is one, then each field of each argument but the selector. Given a
     * whole char4, nvcc would unpack it in the order in which each side names the fields, and the machine
     * code would differ in that order alone. */
    LIST(KernelParameter) parameters;
    Build builds[SIDE_COUNT];
} Case;

typedef LIST(Case) Cases;

Cases cases_list(Arena *arena, const Catalog *catalog);
bool case_has_side(const Case *item, Side side);
/* "surf1Dread<int>(surface, x, cudaBoundaryModeZero)", or the same call of the wrapper. */
const char *case_call(Arena *arena, const Catalog *catalog, const Case *item, Side side);

/* The one line that a file of kernels starts with. The wrappers are looked for in include/ beside it. */
const char *case_source_preamble(Side side);
/* The kernel in CUDA, on one line. */
const char *case_source(Arena *arena, const Catalog *catalog, const Case *item, Side side);
/* The kernel in PTX, as the catalog describes it. It is fit for dataflow_read, not for ptxas. */
const char *case_catalog_ptx(Arena *arena, const Case *item);

#endif
