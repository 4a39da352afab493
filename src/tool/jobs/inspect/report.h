/* What `inspect` finds in a file. The command line prints it as text, or as the JSON that docs/inspect.md
 * describes. It lives in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_REPORT_H
#define TEXPROBE_JOBS_INSPECT_REPORT_H

#include "util/place.h"

#include <jansson.h>

#define PTX_TRIPLE "nvptx64-nvidia-cuda"

typedef enum {
    USE_INTRINSIC,
    USE_ASM,
    USE_EXTERNAL,
    USE_CALL,
    USE_INDIRECT,
    USE_LLVM,
    USE_LIBDEVICE,
    USE_PTX,
    USE_SASS,
    USE_KIND_COUNT
} UseKind;

/* All the uses of one thing by one function. */
typedef struct {
    UseKind kind;
    const char *name;                   /* the intrinsic, the opcode or the demangled function */
    const char *template, *constraints; /* of an asm; else "" */
    size_t count;
    LIST(unsigned) lines; /* rising, each once */
} Tally;

typedef LIST(Tally) Tallies;

typedef struct {
    const char *name, *symbol;
    bool is_kernel;
    bool is_inlined;  /* inlining removed it, so it is shown as it is written */
    Place place;      /* zeros if unknown */
    const char *arch; /* of PTX or machine code, of which a binary may have several; else NULL */
    Tallies uses;
    Tallies other_uses; /* in IR: USE_LLVM and USE_LIBDEVICE */
    Tallies ptx;        /* what the back end makes of IR */
} FunctionReport;

typedef LIST(FunctionReport) FunctionReports;

typedef enum {
    WARNING_LOST_FETCH,
    WARNING_UNCHECKED,
    WARNING_USED_NVCC,
    WARNING_OTHER_CODE,
    WARNING_NOT_SHOWN,
    WARNING_KIND_COUNT
} WarningKind;

typedef struct {
    WarningKind kind;
    const char *function; /* NULL for a warning about the whole file */
    Place place;
    const char *message;
} Warning;

typedef LIST(Warning) Warnings;

typedef enum { CODE_LLVM, CODE_PTX, CODE_SASS } CodeKind;

typedef struct {
    const char *path;
    const char *target, *arch;
    const char *level;    /* NULL for a file that texprobe did not optimise */
    const char *compiler; /* NULL for a file that texprobe did not compile */
    CodeKind code;        /* what `uses` are counted in */
    FunctionReports functions;
    Warnings warnings;
} FileReport;

extern const char *const use_kind_names[USE_KIND_COUNT];

/* The caller owns the reference. */
json_t *file_report_to_json(const FileReport *report);

#endif
