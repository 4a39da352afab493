/* Reads what cuobjdump prints. Results live in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_LISTING_H
#define TEXPROBE_JOBS_INSPECT_LISTING_H

#include "jobs/inspect/report.h"

/* Each function comes once for each GPU that has code for it. */
typedef struct {
    FunctionReports ptx;     /* from -ptx */
    FunctionReports sass;    /* from -sass; only with -symbols are the kernels marked */
    FunctionReports symbols; /* from -symbols: the functions that have machine code, without their uses */
    bool has_link_time_ir;
} BinaryListing;

BinaryListing listing_read(Arena *arena, const char *text);

#endif
