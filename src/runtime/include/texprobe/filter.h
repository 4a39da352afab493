/* Linear and cubic filters with float32 weights, and their derivatives, for your own kernels.
 *
 * The texture unit's linear filter keeps eight bits of each weight. These functions let the unit find the
 * texels, convert them and handle the edges, and blend them themselves. One gather brings the 2 x 2 texels
 * that a linear filter needs, a "quad", in the time of a hardware fetch. A cubic filter is four quads, and a
 * volume repeats that for each plane.
 *
 * Coordinates count texels, with centres at i + 0.5. One that is not finite gives NaN.
 *
 *     float a = tp_linear2D_float(texture, x, y);
 *     float b = tp_cubic2D_float(texture, x, y, TP_CUBIC_BSPLINE);
 *     float c = tp_linear2DDeriv_float(texture, x, y, &derivative);
 *
 * These short forms, listed at the end, read a texture that returns floats and has no normalized coordinates.
 * tp_filter_linear and tp_filter_cubic read the others. On the CPU, include <texprobe/host.h> first and link
 * with -lm. */
#ifndef TEXPROBE_FILTER_H
#define TEXPROBE_FILTER_H

#include <texprobe/device/fetch.h>
#include <texprobe/device/footprint.h>
#include <texprobe/device/gather.h>
#include <texprobe/device/layered.h>
#include <texprobe/device/query.h>

/* Every sum of products is spelled out as fused, so that each compiler gives the same bits. */
#if defined(__NVCC__) || defined(__CUDACC_RTC__)
#define TP_MATH(function) function
#else
#define TP_MATH(function) __builtin_##function
#endif
#ifndef TP_FMA
#define TP_FMA TP_MATH(fmaf)
#endif

#if defined(__CUDA_ARCH__) || defined(__NVPTX__)
#define TP_UNROLL _Pragma("unroll")
#else
#define TP_UNROLL
#endif

#if !defined(__VECTOR_TYPES_H__) && !defined(__CUDACC_RTC__)
typedef struct float3 {
    float x, y, z;
} float3;
#endif

/* Weights. `t`, from 0 to 1, is how far the point lies past the centre before it. */

typedef enum tp_cubic {
    TP_CUBIC_BSPLINE = 0,     /* smooths; passes through the texels only after tp_spline_filter */
    TP_CUBIC_CATMULL_ROM = 1, /* passes through the texels: Keys' cubic with a = -0.5 */
    TP_CUBIC_SHARP = 2        /* the same with a = -0.75, which torch and OpenCV call bicubic */
} tp_cubic;

/* The weights of two neighbouring texels, and their derivatives by t. */
typedef struct tp_pair {
    float first, second, first_slope, second_slope;
} tp_pair;

TP_INLINE tp_pair tp_linear_pair(float t) {
    tp_pair pair = {1.0f - t, t, -1.0f, 1.0f};
    return pair;
}

/* constant + square u^2 + cube u^3, and its derivative. */
TP_INLINE float2 tp_cubic_piece(float u, float constant, float square, float cube) {
    float2 piece = {TP_FMA(u * u, TP_FMA(cube, u, square), constant),
                    u * TP_FMA(3.0f * cube, u, 2.0f * square)};
    return piece;
}

/* Of the four texels around the point, the lower two or the upper two. Each cubic has one polynomial for the
 * inner texels and one for the outer, and is symmetric: the upper pair is the lower one at 1 - t,
 * reversed. */
TP_INLINE tp_pair tp_cubic_pair(float t, tp_cubic cubic, tp_bool upper) {
    tp_bool spline = cubic == TP_CUBIC_BSPLINE;
    float a = cubic == TP_CUBIC_SHARP ? -0.75f : -0.5f;
    float2 inner = tp_cubic_piece(upper ? 1.0f - t : t, spline ? 2.0f / 3.0f : 1.0f,
                                  spline ? -1.0f : -3.0f - a, spline ? 0.5f : 2.0f + a);
    float2 outer = tp_cubic_piece(upper ? t : 1.0f - t, 0.0f, spline ? 0.0f : a, spline ? 1.0f / 6.0f : -a);
    tp_pair low = {outer.x, inner.x, -outer.y, inner.y}, high = {inner.x, outer.x, -inner.y, outer.y};
    return upper ? high : low;
}

/* The pair that texel number `tap` belongs to, of the 2 or 4 `taps` that a filter has along an axis. */
TP_INLINE tp_pair tp_pair_of(float t, int taps, tp_cubic cubic, int tap) {
    return taps == 2 ? tp_linear_pair(t) : tp_cubic_pair(t, cubic, tap >= 2);
}

/* Blending. The compiler drops the derivatives that nobody reads. */

typedef struct tp_filtered {
    float value, by_x, by_y, by_z;
} tp_filtered;

TP_INLINE void tp_add_row(tp_filtered *sum, float first, float second, tp_pair x, float weight, float slope) {
    float value = TP_FMA(x.second, second, x.first * first);
    float by_x = TP_FMA(x.second_slope, second, x.first_slope * first);
    sum->value = TP_FMA(weight, value, sum->value);
    sum->by_x = TP_FMA(weight, by_x, sum->by_x);
    sum->by_y = TP_FMA(slope, value, sum->by_y);
}

/* `quad` is in a gather's order: (0, 1), (1, 1), (1, 0), (0, 0). */
TP_INLINE void tp_add_quad(tp_filtered *sum, float4 quad, tp_pair x, tp_pair y) {
    tp_add_row(sum, quad.w, quad.z, x, y.first, y.first_slope);
    tp_add_row(sum, quad.x, quad.y, x, y.second, y.second_slope);
}

/* Adds plane number `tap` of a volume. */
TP_INLINE void tp_add_plane(tp_filtered *sum, tp_filtered plane, tp_pair z, int tap) {
    float weight = tap % 2 ? z.second : z.first;
    sum->value = TP_FMA(weight, plane.value, sum->value);
    sum->by_x = TP_FMA(weight, plane.by_x, sum->by_x);
    sum->by_y = TP_FMA(weight, plane.by_y, sum->by_y);
    sum->by_z = TP_FMA(tap % 2 ? z.second_slope : z.first_slope, plane.value, sum->by_z);
}

/* What is read */

/* A 2D array needs the gather flag. 1D and 3D textures cannot be gathered from, and are read texel by texel;
 * one with normalized coordinates must then have the point filter. */
typedef enum tp_layout {
    TP_LAYOUT_1D,
    TP_LAYOUT_1D_LAYERED,
    TP_LAYOUT_2D,
    TP_LAYOUT_2D_LAYERED,
    TP_LAYOUT_3D,
    TP_LAYOUT_VOLUME /* a 2D layered texture whose layers are the planes of a volume: faster than 3D */
} tp_layout;

typedef enum tp_fetched { TP_FETCHED_FLOAT, TP_FETCHED_INT, TP_FETCHED_UINT } tp_fetched;

/* Begin with tp_source_of, and change what differs. Constant fields cost nothing at run time. */
typedef struct tp_source {
    tp_handle texture;
    tp_layout layout;
    tp_fetched fetched; /* what a fetch from the texture returns */
    tp_bool normalized; /* it has normalized coordinates, as wrap and mirror need. Ours still count texels */
    int layer;
    int z_address;  /* of a volume, whose layers the unit only clamps: a tp_address */
    float z_border; /* and what TP_ADDRESS_BORDER reads there */
} tp_source;

TP_INLINE tp_source tp_source_of(tp_handle texture, tp_layout layout) {
    tp_source source = {texture, layout, TP_FETCHED_FLOAT, 0, 0, 0, 0.0f};
    return source;
}

TP_INLINE int tp_axes_of(tp_layout layout) {
    return layout <= TP_LAYOUT_1D_LAYERED ? 1 : layout <= TP_LAYOUT_2D_LAYERED ? 2 : 3;
}

/* Makes `result` a float4 of what wrapper_float4, wrapper_int4 or wrapper_uint4 returns. */
#define TP_READ_AS(Type, result, call)                                                                       \
    {                                                                                                        \
        Type raw = call;                                                                                     \
        float4 converted = {(float)raw.x, (float)raw.y, (float)raw.z, (float)raw.w};                         \
        (result) = converted;                                                                                \
    }
#define TP_READ(result, source, wrapper, ...)                                                                \
    do {                                                                                                     \
        if ((source).fetched == TP_FETCHED_INT)                                                              \
            TP_READ_AS(int4, result, wrapper##_int4((source).texture, __VA_ARGS__))                          \
        else if ((source).fetched == TP_FETCHED_UINT)                                                        \
            TP_READ_AS(uint4, result, wrapper##_uint4((source).texture, __VA_ARGS__))                        \
        else                                                                                                 \
            (result) = wrapper##_float4((source).texture, __VA_ARGS__);                                      \
    } while (0)

/* One texel's length in the texture's own coordinates. */
TP_INLINE float3 tp_texel_size(tp_source source) {
    float3 size = {1.0f, 1.0f, 1.0f};
    if (!source.normalized) return size;
    size.x /= (float)tp_texWidth(source.texture);
    if (tp_axes_of(source.layout) > 1) size.y /= (float)tp_texHeight(source.texture);
    if (source.layout == TP_LAYOUT_3D) size.z /= (float)tp_texDepth(source.texture);
    return size;
}

/* The texel with these whole indices, from a texture that has no gather. */
TP_INLINE float tp_read_texel(tp_source source, float3 size, float x, float y, float z, int channel) {
    float4 texel;
    x = (x + 0.5f) * size.x;
    if (source.layout == TP_LAYOUT_1D)
        TP_READ(texel, source, tp_tex1D, x);
    else if (source.layout == TP_LAYOUT_1D_LAYERED)
        TP_READ(texel, source, tp_tex1DLayered, x, source.layer);
    else
        TP_READ(texel, source, tp_tex3D, x, (y + 0.5f) * size.y, (z + 0.5f) * size.z);
    return channel == 0 ? texel.x : channel == 1 ? texel.y : channel == 2 ? texel.z : texel.w;
}

/* The layer that holds plane `z` of a volume, or -1 for the border. */
TP_INLINE int tp_layer_of(tp_source source, float z) {
    enum { CLAMP, WRAP, MIRROR, BORDER };
    int depth = tp_texDepth(source.texture), period = source.z_address == MIRROR ? 2 * depth : depth;
    int layer = z > -1e9f && z < 1e9f ? (int)z : z > 0.0f ? depth : -1;
    if (layer >= 0 && layer < depth) return layer;
    if (source.z_address == CLAMP) return layer < 0 ? 0 : depth - 1;
    if (source.z_address == BORDER) return -1;
    layer = (layer % period + period) % period;
    return layer < depth ? layer : period - 1 - layer;
}

/* The quad whose lowest texel has these whole indices. A gather is aimed at the corner that the four share,
 * half a texel from where the unit's rounding could pick others. */
TP_INLINE float4 tp_read_quad(tp_source source, float3 size, float x, float y, float z, int channel) {
    float4 quad = {source.z_border, source.z_border, source.z_border, source.z_border};
    float corner_x = (x + 1.0f) * size.x, corner_y = (y + 1.0f) * size.y;
    if (source.layout == TP_LAYOUT_3D) {
        quad.w = tp_read_texel(source, size, x, y, z, channel);
        quad.z = tp_read_texel(source, size, x + 1.0f, y, z, channel);
        quad.x = tp_read_texel(source, size, x, y + 1.0f, z, channel);
        quad.y = tp_read_texel(source, size, x + 1.0f, y + 1.0f, z, channel);
    } else if (source.layout == TP_LAYOUT_2D) {
        TP_READ(quad, source, tp_tex2Dgather, corner_x, corner_y, channel);
    } else {
        int layer = source.layout == TP_LAYOUT_VOLUME ? tp_layer_of(source, z) : source.layer;
        if (source.layout != TP_LAYOUT_VOLUME || layer >= 0)
            TP_READ(quad, source, tp_tex2DLayeredGather, corner_x, corner_y, layer, channel);
    }
    return quad;
}

/* Filtering */

/* Where a filter lies along one axis. */
typedef struct tp_span {
    float first; /* the index of its lowest texel */
    float t;
} tp_span;

TP_INLINE tp_span tp_span_of(float coordinate, int taps) {
    float position = coordinate - 0.5f, before = TP_MATH(floorf)(position);
    tp_span span = {taps == 2 ? before : before - 1.0f, position - before};
    return span;
}

TP_INLINE tp_filtered tp_filter_line(tp_source source, int taps, tp_cubic cubic, tp_span x, int channel) {
    float3 size = tp_texel_size(source);
    tp_filtered sum = {0.0f, 0.0f, 0.0f, 0.0f};
    TP_UNROLL for (int i = 0; i < taps; i += 2) {
        float first = tp_read_texel(source, size, x.first + (float)i, 0.0f, 0.0f, channel);
        float second = tp_read_texel(source, size, x.first + (float)(i + 1), 0.0f, 0.0f, channel);
        tp_add_row(&sum, first, second, tp_pair_of(x.t, taps, cubic, i), 1.0f, 0.0f);
    }
    return sum;
}

TP_INLINE tp_filtered tp_filter_plane(tp_source source, int taps, tp_cubic cubic, tp_span x, tp_span y,
                                      float z, int channel) {
    float3 size = tp_texel_size(source);
    tp_filtered sum = {0.0f, 0.0f, 0.0f, 0.0f};
    TP_UNROLL for (int j = 0; j < taps; j += 2) {
        TP_UNROLL for (int i = 0; i < taps; i += 2) {
            float4 quad = tp_read_quad(source, size, x.first + (float)i, y.first + (float)j, z, channel);
            tp_add_quad(&sum, quad, tp_pair_of(x.t, taps, cubic, i), tp_pair_of(y.t, taps, cubic, j));
        }
    }
    return sum;
}

TP_INLINE tp_filtered tp_filter_taps(tp_source source, int taps, tp_cubic cubic, float x, float y, float z,
                                     int channel) {
    tp_span along_x = tp_span_of(x, taps), along_y = tp_span_of(y, taps), along_z = tp_span_of(z, taps);
    tp_filtered sum = {0.0f, 0.0f, 0.0f, 0.0f};
    if (tp_axes_of(source.layout) == 1) return tp_filter_line(source, taps, cubic, along_x, channel);
    if (tp_axes_of(source.layout) == 2)
        return tp_filter_plane(source, taps, cubic, along_x, along_y, 0.0f, channel);
    TP_UNROLL for (int k = 0; k < taps; k++) {
        tp_filtered plane =
            tp_filter_plane(source, taps, cubic, along_x, along_y, along_z.first + (float)k, channel);
        tp_add_plane(&sum, plane, tp_pair_of(along_z.t, taps, cubic, k), k);
    }
    return sum;
}

/* One channel, 0 to 3, of any source. Coordinates past the layout's axes are ignored. */
TP_INLINE tp_filtered tp_filter_linear(tp_source source, float x, float y, float z, int channel) {
    return tp_filter_taps(source, 2, TP_CUBIC_BSPLINE, x, y, z, channel);
}

TP_INLINE tp_filtered tp_filter_cubic(tp_source source, float x, float y, float z, int channel,
                                      tp_cubic cubic) {
    return tp_filter_taps(source, 4, cubic, x, y, z, channel);
}

/* The short forms. For TYPE float, float2 or float4:
 *
 *     TYPE tp_linearSHAPE_TYPE(texture, POINT)
 *     TYPE tp_linearSHAPEDeriv_TYPE(texture, POINT, DERIVATIVE *derivative)
 *     TYPE tp_cubicSHAPE_TYPE(texture, POINT, tp_cubic cubic)
 *     TYPE tp_cubicSHAPEDeriv_TYPE(texture, POINT, tp_cubic cubic, DERIVATIVE *derivative)
 *
 *     SHAPE       POINT         DERIVATIVE, of which there is one for each channel
 *     1D          x             float
 *     1DLayered   x, layer      float
 *     2D          x, y          float2
 *     2DLayered   x, y, layer   float2
 *     3D          x, y, z       float3
 *     Volume      x, y, z       float3; z is clamped */

TP_INLINE void tp_keep_float(float *derivative, tp_filtered from) {
    *derivative = from.by_x;
}

TP_INLINE void tp_keep_float2(float2 *derivative, tp_filtered from) {
    derivative->x = from.by_x, derivative->y = from.by_y;
}

TP_INLINE void tp_keep_float3(float3 *derivative, tp_filtered from) {
    derivative->x = from.by_x, derivative->y = from.by_y, derivative->z = from.by_z;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and lists of parameters */
#define TP_LIST(...) __VA_ARGS__
#define TP_SHORT_FORM(name, Type, channels, taps, kind, layout, parameters, point, at_layer, keep)           \
    TP_INLINE Type name(tp_handle texture, TP_LIST parameters) {                                             \
        tp_source source = tp_source_of(texture, layout);                                                    \
        float values[4] = {0.0f, 0.0f, 0.0f, 0.0f};                                                          \
        source.layer = at_layer;                                                                             \
        TP_UNROLL for (int channel = 0; channel < channels; channel++) {                                     \
            tp_filtered filtered = tp_filter_taps(source, taps, kind, TP_LIST point, channel);               \
            values[channel] = filtered.value;                                                                \
            keep;                                                                                            \
        }                                                                                                    \
        Type result = {TP_FIRST_##channels(values)};                                                         \
        return result;                                                                                       \
    }
#define TP_FIRST_1(values) values[0]
#define TP_FIRST_2(values) values[0], values[1]
#define TP_FIRST_4(values) values[0], values[1], values[2], values[3]

#define TP_SHORT_FORMS_OF(Type, channels, Shape, layout, Derivative, point, at_layer, ...)                   \
    TP_SHORT_FORM(tp_linear##Shape##_##Type, Type, channels, 2, TP_CUBIC_BSPLINE, layout, (__VA_ARGS__),     \
                  point, at_layer, (void)0)                                                                  \
    TP_SHORT_FORM(tp_linear##Shape##Deriv_##Type, Type, channels, 2, TP_CUBIC_BSPLINE, layout,               \
                  (__VA_ARGS__, Derivative * derivative), point, at_layer,                                   \
                  tp_keep_##Derivative(derivative + channel, filtered))                                      \
    TP_SHORT_FORM(tp_cubic##Shape##_##Type, Type, channels, 4, cubic, layout, (__VA_ARGS__, tp_cubic cubic), \
                  point, at_layer, (void)0)                                                                  \
    TP_SHORT_FORM(tp_cubic##Shape##Deriv_##Type, Type, channels, 4, cubic, layout,                           \
                  (__VA_ARGS__, tp_cubic cubic, Derivative * derivative), point, at_layer,                   \
                  tp_keep_##Derivative(derivative + channel, filtered))
#define TP_SHORT_FORMS(...)                                                                                  \
    TP_SHORT_FORMS_OF(float, 1, __VA_ARGS__)                                                                 \
    TP_SHORT_FORMS_OF(float2, 2, __VA_ARGS__)                                                                \
    TP_SHORT_FORMS_OF(float4, 4, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

TP_SHORT_FORMS(1D, TP_LAYOUT_1D, float, (x, 0.0f, 0.0f), 0, float x)
TP_SHORT_FORMS(1DLayered, TP_LAYOUT_1D_LAYERED, float, (x, 0.0f, 0.0f), layer, float x, int layer)
TP_SHORT_FORMS(2D, TP_LAYOUT_2D, float2, (x, y, 0.0f), 0, float x, float y)
TP_SHORT_FORMS(2DLayered, TP_LAYOUT_2D_LAYERED, float2, (x, y, 0.0f), layer, float x, float y, int layer)
TP_SHORT_FORMS(3D, TP_LAYOUT_3D, float3, (x, y, z), 0, float x, float y, float z)
TP_SHORT_FORMS(Volume, TP_LAYOUT_VOLUME, float3, (x, y, z), 0, float x, float y, float z)

#endif
