/* Where the wrappers run. on_gpu.c makes the program `conformance`, and on_cpu.c `conformance_on_cpu`. A
 * failure of CUDA or of libtexprobe ends the program. */
#ifndef TEXPROBE_CONFORMANCE_TARGET_H
#define TEXPROBE_CONFORMANCE_TARGET_H

#include "points.h"

/* Only nvcc has them, and only in kernels. */
extern const bool target_has_builtins;

/* Returns NULL, or why there is no GPU to use. */
const char *target_open(void);
void target_close(void);
const char *target_name(void);
bool target_can_run(const Function *function);

/* Makes a filled texture or surface the current one, and returns its handle. The image is changed to what the
 * target has made of a sparse one. */
uint64_t target_bind(Setup *setup);
void target_unbind(void);
/* All the texels of the current surface, packed. */
void target_upload(void *texels);
void target_download(void *texels);

void target_launch(const Function *function, int variant, Call calls[POINTS]);

#endif
