/* The loops of the CPU, around the same code for a point and a line that the kernels use. */
#include <texprobe/host.h>

/* The library does without libm, and fmaf is a slow call on a processor that the compiler may not assume has
 * it. */
#define TP_FMA(a, b, c) ((a) * (b) + (c))
#include "point.h"
#include "spline.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `point` is declared */
#define FOR_POINTS(point, extent)                                                                            \
    for (Point point = {0, 0, 0, 0}; point.item < (extent)[ITEM]; point.item++)                              \
        for (point.z = 0; point.z < (extent)[Z]; point.z++)                                                  \
            for (point.y = 0; point.y < (extent)[Y]; point.y++)                                              \
                for (point.x = 0; point.x < (extent)[X]; point.x++)
/* NOLINTEND(bugprone-macro-parentheses) */

TP_INLINE void add_to_texel(const WarpJob *job, long long offset, float amount) {
    ((float *)job->by_texel.data)[offset] += amount;
}

void tp_plan_fill(WarpJob *job, const double fill[4]) {
    for (int channel = 0; channel < 4; channel++) {
        job->fill[channel] = (float)fill[channel];
        job->fill_bits[channel] = encode(job->out.type, fill[channel]);
    }
    job->undefined_bits = encode(job->out.type, NOT_A_NUMBER);
}

TP_INLINE void forward(const WarpJob *job, int axes, int taps) {
    FOR_POINTS(point, job->extent) forward_point(job, axes, taps, point);
}

void tp_cpu_warp(const WarpJob *job, bool backward) {
    if (backward)
        FOR_POINTS(point, job->extent) backward_point(job, job->axes, job->taps, point);
    else if (job->axes == 2 && job->taps == 2)
        forward(job, 2, 2);
    else if (job->taps == 1)
        forward(job, job->axes, 1);
    else
        forward(job, job->axes, job->taps);
}

static void spline_channel(const SplineJob *job, int channel) {
    float *out = job->out.data;
    FOR_POINTS(point, job->extent) {
        Point texel = {source_index(job, X, point.x), source_index(job, Y, point.y),
                       source_index(job, Z, point.z), point.item};
        out[offset_of(&job->out, point, channel)] = source_value(job, texel, channel);
    }
    for (int axis = 0; axis < job->axes; axis++) {
        int starts[INDICES] = {job->extent[X], job->extent[Y], job->extent[Z], 1, job->extent[ITEM]};
        starts[axis] = 1;
        FOR_POINTS(start, starts)
            filter_line(out + offset_of(&job->out, start, channel), job->out.stride[axis], job->extent[axis],
                        job->edge);
    }
}

void tp_cpu_spline(const SplineJob *job) {
    for (int channel = 0; channel < job->extent[CHANNEL]; channel++) spline_channel(job, channel);
}
