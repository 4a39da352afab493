/* CUDA 11's texture and surface references, for CUDA 12 and later. Old code needs no edit:
 *
 *     nvcc -include texprobe/legacy.h old.cu -ltexprobe_legacy
 *
 * A toolkit that has references of its own gets nothing from this header. docs/legacy.md is the manual. */
#ifndef TEXPROBE_LEGACY_H
#define TEXPROBE_LEGACY_H

#include <cuda_runtime_api.h>

#if CUDART_VERSION >= 12000
#define TP_LEGACY 1

#include "legacy/references.h"

#if CUDART_VERSION >= 13000
#include "legacy/thread.h"
#endif

#if defined(__CUDACC__) && !defined(__NVCC__) && !defined(__clang_analyzer__)
#error "texprobe/legacy.h relies on the start-up code that nvcc writes. Compile this file with nvcc."
#elif defined(__CUDACC__)
#include "legacy/fetch.h"
#include "legacy/templates.h"
#endif

#endif
#endif
