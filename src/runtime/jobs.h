/* Work that has been checked, in the form that both the kernels and the CPU's loops take. */
#ifndef TEXPROBE_RUNTIME_JOBS_H
#define TEXPROBE_RUNTIME_JOBS_H

#include "layout.h"

/* One grid covers this many points, however they are tiled. */
#define MAX_SAMPLE_COUNT ((size_t)1 << 38)

/* A region as bytes: rows are rows of blocks, so nothing here depends on the format. */
typedef struct CopyJob {
    bool upload;
    size_t level;
    size_t x_bytes, row, slice; /* its corner in the level */
    size_t row_bytes, rows, slices;
    void *data;
    size_t pitch_bytes, slice_pitch_bytes; /* of data */
} CopyJob;

typedef struct ResampleJob {
    unsigned long long texture;
    unsigned width, height, depth;
    float transform[3][4]; /* from an output texel's indices, and 1, to the texture's coordinates */
    int32_t layer;
    float lod;
    void *out;
    size_t pitch_bytes;
} ResampleJob;

typedef enum Encoding { FLOATS, HALVES, UNSIGNED_CODES, SIGNED_CODES } Encoding;

enum { SRGB_STEPS = 2 * 255 + 1 };

/* Halves a level. Both levels are packed. */
typedef struct ReduceJob {
    const void *from;
    void *to;
    Extent from_extent, to_extent;
    Encoding encoding;
    unsigned channels;
    unsigned bits; /* of a channel. With 10, all four share one word */
    bool snorm;    /* the lowest code means the same as the one above it */
    bool srgb;
    float light[SRGB_STEPS]; /* what the sRGB codes 0, 0.5, 1 and so on stand for */
} ReduceJob;

/* Checks `region`, in which a zero means what tp_region says. */
tp_status tp_plan_copy(const tp_texture_desc *filled, tp_region region, void *data, bool upload,
                       CopyJob *job);

/* All but the levels, which tp_aim_reduce sets. The format is not compressed. */
void tp_plan_reduce(const tp_texture_desc *filled, ReduceJob *job);

/* Makes `job` compute `level` from the one before. */
void tp_aim_reduce(const tp_texture_desc *filled, size_t level, const void *from, void *to, ReduceJob *job);

#endif
