/* What the host code asks of the device code. Jobs have been checked, and each call queues one kernel. */
#ifndef TEXPROBE_RUNTIME_GPU_KERNELS_H
#define TEXPROBE_RUNTIME_GPU_KERNELS_H

#include "../jobs.h"

#include <driver_types.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_ACCESS_BYTES = 16 };

/* Picks the wrapper that a kernel fetches through. */
typedef struct FetchKey {
    const char *geometry;
    bool indexed, has_lod;
    tp_kind kind;
    size_t channels;
} FetchKey;

typedef struct SampleJob {
    unsigned long long texture;
    size_t count, row_points;
    const void *coords; /* floats, or the indices into a buffer */
    const int32_t *layers;
    const float *lods;
    int32_t layer;
    float lod;
    void *out;
} SampleJob;

cudaError_t tp_launch_sample(const FetchKey *key, const SampleJob *job, tp_stream stream);
cudaError_t tp_launch_resample(const FetchKey *key, const ResampleJob *job, tp_stream stream);
cudaError_t tp_launch_reduce(const ReduceJob *job, tp_stream stream);

/* Sets `*found` to 1 if any tile of that level is mapped. The texture is 2D, 3D or 2D layered, with
 * normalized_coords. */
cudaError_t tp_launch_find_resident(unsigned long long texture, tp_shape shape, size_t level, Extent extent,
                                    int *found, tp_stream stream);

/* For a shape with a height. All of the job's addresses and sizes are multiples of `access_bytes`, a power of
 * two. */
cudaError_t tp_launch_copy(unsigned long long surface, tp_shape shape, size_t access_bytes,
                           const CopyJob *job, tp_stream stream);

#ifdef __cplusplus
}
#endif

#endif
