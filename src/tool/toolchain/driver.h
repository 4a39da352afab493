/* Asks NVIDIA's driver which GPUs there are. It is loaded when asked, so texprobe runs where there is none.
 * Results live in the arena. */
#ifndef TEXPROBE_TOOLCHAIN_DRIVER_H
#define TEXPROBE_TOOLCHAIN_DRIVER_H

#include "util/error.h"

typedef struct {
    const char *name;
    int arch; /* 90 for sm_90 */
} Gpu;

typedef struct {
    bool is_installed;
    int cuda_major, cuda_minor; /* the newest CUDA that it runs */
    LIST(Gpu) gpus;
} Driver;

/* Having no driver or no GPU is not an error; a driver that cannot start is. The driver starts threads and
 * stays loaded, so run other programs first. */
bool driver_query(Arena *arena, Driver *driver, Error *error);

#endif
