/* CUDA 11's texture and surface references, and the other removed names that old code has beside them, for
 * CUDA 12 and later. Old code needs no edit:
 *
 *     texprobe-legacy make
 *     nvcc old.cu $(pkg-config --cflags --libs texprobe-legacy)
 *
 * A toolkit that has references of its own gets nothing from this header. docs/legacy.md is the manual. */
#ifndef TEXPROBE_LEGACY_H
#define TEXPROBE_LEGACY_H

#ifdef __CUDACC_RTC__
#define TP_LEGACY_TOOLKIT (__CUDACC_VER_MAJOR__ * 1000)
#else
#include "legacy/properties.h"

#include <cuda_runtime_api.h>
#define TP_LEGACY_TOOLKIT CUDART_VERSION
#endif

#if TP_LEGACY_TOOLKIT >= 12000
#define TP_LEGACY 1

#if defined(__CUDACC__) && !defined(__NVCC__) && !defined(__CUDACC_RTC__) && !defined(__clang_analyzer__)
#error "texprobe/legacy.h relies on the start-up code that nvcc writes. Compile this file with nvcc."
#endif

/* PyCUDA, for one, puts the whole of a file inside extern "C". */
#ifdef __cplusplus
extern "C++" {
#endif

#ifdef __CUDACC_RTC__
#include "legacy/nvrtc.h"
#else
#include "legacy/references.h"
#include "legacy/symbols.h"
#if TP_LEGACY_TOOLKIT >= 13000
#include "legacy/runtime_calls.h"
#endif
#ifdef __CUDACC__
#include "legacy/templates.h"
#endif
#endif

#ifdef __CUDACC__
#include "legacy/fetch.h"
#include "legacy/math.h"
#include "legacy/warp.h"
#endif

#ifdef __cplusplus
}
#endif

#endif
#undef TP_LEGACY_TOOLKIT
#endif
