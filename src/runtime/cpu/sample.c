/* tp_sample on the CPU. Any texture can be read one fetch at a time. Linear fetches from one level, which is
 * what resampling an image or a volume takes, have loops of their own: the same functions, compiled for a
 * constant encoding and number of axes. Those loops find the texels of a run of points before they blend any,
 * so that the cache misses overlap. */
#include "blend.h"
#include "fetch.h"
#include "unit.h"

enum { RUN_POINTS = 32 };

static uint32_t layer_of(const tp_sample_desc *points, size_t point) {
    return (uint32_t)(points->layers ? points->layers[point] : points->layer);
}

static void sample_any(const Resource *texture, const tp_sample_desc *points) {
    size_t axes = texture->shape->cubemap ? 3 : (size_t)texture->shape->axes;
    size_t result_bytes = (size_t)texture->channels * sizeof(uint32_t);
    const uint32_t *coordinates =
        texture->is_buffer ? (const void *)points->indices : (const void *)points->coords;
    tp_cpu_call call = tp_cpu_begin("tp_sample", texture->is_buffer ? TP_CPU_INTEGER : TP_CPU_LEVEL);
    for (size_t point = 0; point < points->count; point++) {
        uint32_t result[MOST_CHANNELS];
        memcpy(call.coordinates, coordinates + point * axes, axes * sizeof *coordinates);
        call.layer = layer_of(points, point);
        if (!texture->is_buffer) call.level = bits_of(points->lods ? points->lods[point] : points->lod);
        tp_cpu_fetch(texture, &call, result);
        memcpy((char *)points->out + point * result_bytes, result, result_bytes);
    }
}

INLINE void find_quads(const Resource *texture, const tp_sample_desc *points, size_t point, int axes,
                       Quad *quads) {
    const Level *level = texture->levels;
    Span spans[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < axes; axis++) {
        uint32_t coordinate = bits_of(points->coords[point * (size_t)axes + (size_t)axis]);
        spans[axis] = span_at(texture->address[axis], level->size[axis],
                              position_on(texture, axis, level->size[axis], coordinate));
    }
    int32_t layer = (int32_t)smaller(layer_of(points, point), texture->layers - 1);
    int count = linear_quads(texture, level, axes, spans, layer, STEPS, quads);
    for (int i = 0; i < count; i++) {
        __builtin_prefetch(quads[i].texels[0]);
        __builtin_prefetch(quads[i].texels[2]);
    }
}

INLINE void blend_run(Quad run[][2], size_t length, int count, Encoding encoding, int channel, int channels,
                      float *out) {
    for (size_t i = 0; i < length; i++) {
        uint32_t bits = blend(run[i], count, encoding, channel);
        memcpy(out + i * (size_t)channels + channel, &bits, sizeof bits);
    }
}

INLINE void sample_linear(const Resource *texture, const tp_sample_desc *points, int axes) {
    int count = axes > 2 ? 2 : 1, channels = texture->channels;
    for (size_t first = 0; first < points->count; first += RUN_POINTS) {
        Quad run[RUN_POINTS][2];
        size_t length = points->count - first < RUN_POINTS ? points->count - first : RUN_POINTS;
        float *out = (float *)points->out + first * (size_t)channels;
        for (size_t i = 0; i < length; i++) find_quads(texture, points, first + i, axes, run[i]);
        for (int channel = 0; channel < channels; channel++) {
#define BLEND_AS(encoding)                                                                                   \
    case encoding: blend_run(run, length, count, encoding, channel, channels, out); break
            switch (texture->encodings[channel]) {
                BLEND_AS(ENCODING_F32);
                BLEND_AS(ENCODING_F16);
                BLEND_AS(ENCODING_UNORM8);
                BLEND_AS(ENCODING_UNORM16);
                BLEND_AS(ENCODING_SNORM16);
            default: blend_run(run, length, count, texture->encodings[channel], channel, channels, out);
            }
        }
    }
}

void tp_cpu_sample(unsigned long long handle, const tp_sample_desc *points) {
    const Resource *texture = tp_cpu_resource(handle);
    if (!texture->is_linear || texture->level_count > 1 || texture->shape->cubemap)
        sample_any(texture, points);
    else if (texture->shape->axes == 1)
        sample_linear(texture, points, 1);
    else if (texture->shape->axes == 2)
        sample_linear(texture, points, 2);
    else
        sample_linear(texture, points, 3);
}
