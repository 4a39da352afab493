/* What the host code asks of the device code. Jobs have been checked, and each call queues one kernel. */
#ifndef TEXPROBE_RUNTIME_KERNELS_H
#define TEXPROBE_RUNTIME_KERNELS_H

#include "layout.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One grid covers this many points, however they are tiled. */
#define MAX_SAMPLE_COUNT ((size_t)1 << 38)

/* Picks the wrapper that a kernel fetches through. */
typedef struct FetchKey {
    const char *geometry;
    bool indexed, has_lod;
    enum cudaChannelFormatKind kind;
    int channels;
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

typedef struct ResampleJob {
    unsigned long long texture;
    unsigned width, height, depth;
    float transform[3][4]; /* from an output texel's indices, and 1, to the texture's coordinates */
    int32_t layer;
    float lod;
    void *out;
    size_t pitch_bytes;
} ResampleJob;

/* Both levels are packed. */
typedef struct ReduceJob {
    const void *from;
    void *to;
    Extent from_extent, to_extent;
    int channels;
    bool srgb;
} ReduceJob;

cudaError_t tp_launch_sample(const FetchKey *key, const SampleJob *job, tp_stream stream);
cudaError_t tp_launch_resample(const FetchKey *key, const ResampleJob *job, tp_stream stream);
cudaError_t tp_launch_reduce(const Format *format, const ReduceJob *job, tp_stream stream);

#ifdef __cplusplus
}
#endif

#endif
