/* Takes a wrapper's asm from what nvcc makes of the function.
 *
 * clang has its own headers for many of CUDA's calls. They may call libdevice, which the scan cannot follow,
 * or mean something else than NVIDIA's. nvcc is the reference, and where it gives a few instructions in a
 * straight line, those are the wrapper. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_NVCC_LOWER_H
#define TEXPROBE_SURVEY_NVCC_LOWER_H

#include "survey/discover/discover.h"

/* The calls are all from the probe file `path`, and for one GPU. Each that can be lowered so gets one step,
 * and loses its failure; the others stay as they are. */
bool nvcc_lower(Arena *arena, const Toolchain *toolchain, const char *path, CallPointers calls, Error *error);

#endif
