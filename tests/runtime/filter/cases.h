/* The calls of <texprobe/filter.h> that the test makes, on whichever side includes this. */
#ifndef TEXPROBE_TESTS_FILTER_CASES_H
#define TEXPROBE_TESTS_FILTER_CASES_H

#include <texprobe/filter.h>

enum { LINEAR = -1, LAYER = 1 }; /* a filter is LINEAR or a tp_cubic */

typedef struct Query {
    tp_source source;
    int filter;
    float x, y, z;
    float answer[4]; /* of channel 1: the value, and the derivatives */
} Query;

TP_INLINE void answer_query(Query *query) {
    tp_source source = query->source;
    tp_cubic cubic = (tp_cubic)(query->filter == LINEAR ? 0 : query->filter);
    float x = query->x, y = query->y, z = query->z;
    tp_filtered all = query->filter == LINEAR ? tp_filter_linear(source, x, y, z, 1)
                                              : tp_filter_cubic(source, x, y, z, 1, cubic);
    /* Where a short form applies, it gives the answer. */
    if (source.layout == TP_LAYOUT_2D && !source.normalized && source.fetched == TP_FETCHED_FLOAT) {
        float2 slopes[2];
        all.value = (query->filter == LINEAR ? tp_linear2DDeriv_float2(source.texture, x, y, slopes)
                                             : tp_cubic2DDeriv_float2(source.texture, x, y, cubic, slopes))
                        .y;
        all.by_x = slopes[1].x, all.by_y = slopes[1].y;
    }
    query->answer[0] = all.value, query->answer[1] = all.by_x, query->answer[2] = all.by_y,
    query->answer[3] = all.by_z;
}

/* From kernel.cu. Returns a cudaError_t. */
#ifdef __cplusplus
extern "C"
#endif
    int answer_on_gpu(Query *queries, int count);

#endif
