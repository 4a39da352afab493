/* The cubic B-spline's prefilter along one line, for the GPU and the CPU.
 *
 * At the texels' centres the spline blends its coefficients by (1, 4, 1) / 6. The inverse of that weighs a
 * texel k steps away by GAIN * POLE^k, and is one recursion up the line and one back down. The weights fall
 * so fast that nothing further than HALO texels away shows in a float32. So each recursion starts from a
 * short sum over what lies past the end, whatever the edge, and a GPU can filter tiles apart. */
#ifndef TEXPROBE_RUNTIME_FILTER_SPLINE_H
#define TEXPROBE_RUNTIME_FILTER_SPLINE_H

#include "element.h"

#define POLE (-0.26794919243112270F) /* sqrt(3) - 2 */
#define GAIN 1.7320508075688772F     /* sqrt(3) */
enum { HALO = 16, RUN = 8 };

/* The texel at index `i` of the output or of the halo around it, along one axis; -1 for the fill value. */
TP_INLINE int source_index(const SplineJob *job, int axis, int i) {
    if (axis >= job->axes) return 0;
    return fold_index(job->padding, fold_index(job->edge, i, job->extent[axis]) - job->margin,
                      job->size[axis]);
}

TP_INLINE float source_value(const SplineJob *job, Point texel, int channel) {
    if ((texel.x | texel.y | texel.z) < 0) return job->fill;
    return load_float(&job->image, offset_of(&job->image, texel, channel));
}

/* Applies sum = scale * texel + POLE * sum to `count` texels in place. A run is read before any of it is
 * written, so that its reads overlap. */
TP_INLINE float recur(float *line, ptrdiff_t step, int count, float scale, float sum) {
    for (; count >= RUN; count -= RUN, line += RUN * step) {
        float run[RUN];
        TP_UNROLL for (int i = 0; i < RUN; i++) run[i] = scale * line[i * step];
        TP_UNROLL for (int i = 0; i < RUN; i++) line[i * step] = sum = run[i] + POLE * sum;
    }
    ROLLED for (; count > 0; count--, line += step) *line = sum = scale * *line + POLE * sum;
    return sum;
}

/* `before` and `after` are the sums of POLE^k times the texel k + 1 steps past each end. */
TP_INLINE void filter_between(float *line, ptrdiff_t step, int count, float before, float after) {
    float *end = line + (count - 1) * step;
    float last = recur(line, step, count, 1, before);
    *end = GAIN * (last + POLE * after);
    recur(end - step, -step, count - 1, -6 * POLE, *end);
}

TP_INLINE void filter_line(float *line, ptrdiff_t step, int count, tp_edge edge) {
    float before = 0, after = 0;
    if (count == 1) return;
    for (int k = HALO; k > 0; k--) {
        before = line[fold_index(edge, -k, count) * step] + POLE * before;
        after = line[fold_index(edge, count - 1 + k, count) * step] + POLE * after;
    }
    filter_between(line, step, count, before, after);
}

#endif
