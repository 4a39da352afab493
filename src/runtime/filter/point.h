/* Samples one point, forward or backward, with any edge, type and source. It is all of the CPU's work, and on
 * the GPU what tile.cuh leaves.
 *
 * The taps are walked a quad at a time, in loops that a kernel keeps rolled, so that its copy of this file
 * stays small. `axes` and `taps` repeat the job's, for callers that know them at compile time. The file that
 * includes this one defines add_to_texel. */
#ifndef TEXPROBE_RUNTIME_FILTER_POINT_H
#define TEXPROBE_RUNTIME_FILTER_POINT_H

#include "place.h"

#include <texprobe/device/integer.h>

#define NOT_A_NUMBER tp_bits_to_float(0x7FC00000U)

/* Adds to the element of `by_texel` at this offset. */
TP_INLINE void add_to_texel(const WarpJob *job, long long offset, float amount);

typedef struct Footprint {
    Verdict verdict;
    Place x, y, z;
    int layer, item;
} Footprint;

/* A layer that does not exist reads the last, as it does in the texture unit. */
TP_INLINE int layer_of(const WarpJob *job, Point point) {
    if (!job->layers.data) return job->layer;
    unsigned layer = LOAD(unsigned, job->layers.data, offset_of(&job->layers, point, 0));
    return layer < (unsigned)job->layer_count ? (int)layer : job->layer_count - 1;
}

TP_INLINE Footprint footprint_of(const WarpJob *job, int axes, int taps, Point point) {
    Place none = {BLENDED, 0, 0, 0};
    Footprint at = {BLENDED, none, none, none, layer_of(job, point), point.item};
    ROLLED for (int axis = axes - 1; axis >= X; axis--) {
        at.z = at.y, at.y = at.x; /* an array that is indexed at run time would be kept in memory */
        at.x = place_of(job, &job->axis[axis], taps, position_of(job, point, axis));
        if (at.x.verdict > at.verdict) at.verdict = at.x.verdict;
    }
    return at;
}

/* The index of tap number `tap` along an axis, or -1 for the fill value. */
TP_INLINE int index_of(const Axis *axis, Place place, int taps, int tap) {
    return fold_index(axis->edge, place.cell - (taps == 4) + tap, axis->size);
}

/* A layer counts as z, also for a 1D texture. */
TP_INLINE int plane_of(const WarpJob *job, int axes, int taps, const Footprint *at, int tap) {
    return axes > 2 ? index_of(&job->axis[Z], at->z, taps, tap) : at->layer;
}

/* Integer coordinates name a texel whatever the texture's filter and units. */
TP_INLINE unsigned fetch_bits(const WarpJob *job, Point texel, int channel) {
    tp_handle texture = job->handles[0];
    uint4 bits = job->shape == TP_SHAPE_3D ? tp_tex3Dfetch_uint4(texture, texel.x, texel.y, texel.z)
                 : job->shape == TP_SHAPE_2D_LAYERED
                     ? tp_tex2DLayeredfetch_uint4(texture, texel.x, texel.y, texel.z)
                 : job->shape == TP_SHAPE_1D_LAYERED ? tp_tex1DLayeredfetch_uint4(texture, texel.x, texel.z)
                                                     : tp_tex2Dfetch_uint4(texture, texel.x, texel.y);
    return channel == 0 ? bits.x : channel == 1 ? bits.y : channel == 2 ? bits.z : bits.w;
}

TP_INLINE Bits read_bits(const WarpJob *job, Point texel, int channel) {
    if (!job->image.data) return fetch_bits(job, texel, channel);
    return load_bits(&job->image, offset_of(&job->image, texel, channel));
}

/* The indices of four taps. A 1D filter has no upper row. */
typedef struct Quad {
    int left, right, lower, upper, z, item;
} Quad;

TP_INLINE Quad quad_of(const WarpJob *job, int axes, int taps, const Footprint *at, int i, int j, int z) {
    Quad quad = {index_of(&job->axis[X], at->x, taps, i),
                 index_of(&job->axis[X], at->x, taps, i + 1),
                 axes > 1 ? index_of(&job->axis[Y], at->y, taps, j) : 0,
                 axes > 1 ? index_of(&job->axis[Y], at->y, taps, j + 1) : -1,
                 z,
                 at->item};
    return quad;
}

/* Corners count in a gather's order. */
TP_INLINE Point corner_of(Quad quad, int corner) {
    Point texel = {corner == 1 || corner == 2 ? quad.right : quad.left, corner < 2 ? quad.upper : quad.lower,
                   quad.z, quad.item};
    return texel;
}

TP_INLINE bool exists(Point texel) {
    return (texel.x | texel.y | texel.z) >= 0;
}

TP_INLINE float4 read_quad(const WarpJob *job, Quad quad, int channel) {
    float fill = job->fill[channel % 4];
    float4 values = {fill, fill, fill, fill};
    if (job->image.data && job->image.type == TP_TYPE_F32) {
        float loaded[4];
        TP_UNROLL for (int corner = 0; corner < 4; corner++) {
            Point texel = corner_of(quad, corner);
            loaded[corner] =
                exists(texel) ? LOAD(float, job->image.data, offset_of(&job->image, texel, channel)) : fill;
        }
        values.x = loaded[0], values.y = loaded[1], values.z = loaded[2], values.w = loaded[3];
        return values;
    }
    ROLLED for (int corner = 0; corner < 4; corner++) {
        Point texel = corner_of(quad, corner);
        values.x = values.y, values.y = values.z, values.z = values.w;
        values.w = exists(texel) ? decode(job->image.type, read_bits(job, texel, channel)) : fill;
    }
    return values;
}

TP_INLINE tp_pair weights_of(const WarpJob *job, int taps, Place place, int tap) {
    return tp_pair_of(place.t, taps, (tp_cubic)job->cubic, tap);
}

TP_INLINE tp_filtered blend(const WarpJob *job, int axes, int taps, const Footprint *at, int channel) {
    tp_filtered sum = {0, 0, 0, 0};
    ROLLED for (int k = 0; k < (axes > 2 ? taps : 1); k++) {
        tp_filtered plane = {0, 0, 0, 0};
        int z = plane_of(job, axes, taps, at, k);
        ROLLED for (int j = 0; j < (axes > 1 ? taps : 1); j += 2) {
            ROLLED for (int i = 0; i < taps; i += 2) {
                float4 quad = read_quad(job, quad_of(job, axes, taps, at, i, j, z), channel);
                if (axes > 1)
                    tp_add_quad(&plane, quad, weights_of(job, taps, at->x, i),
                                weights_of(job, taps, at->y, j));
                else
                    tp_add_row(&plane, quad.w, quad.z, weights_of(job, taps, at->x, i), 1, 0);
            }
        }
        if (axes < 3) return plane;
        tp_add_plane(&sum, plane, weights_of(job, taps, at->z, k), k);
    }
    return sum;
}

/* Where `at` has one tap along each axis. */
TP_INLINE Point nearest_of(const WarpJob *job, int axes, const Footprint *at) {
    Point texel = {index_of(&job->axis[X], at->x, 1, 0), axes > 1 ? index_of(&job->axis[Y], at->y, 1, 0) : 0,
                   plane_of(job, axes, 1, at, 0), at->item};
    return texel;
}

TP_INLINE void forward_point(const WarpJob *job, int axes, int taps, Point point) {
    Footprint at = footprint_of(job, axes, taps, point);
    Point nearest = taps == 1 ? nearest_of(job, axes, &at) : point;
    ROLLED for (int channel = 0; channel < job->extent[CHANNEL]; channel++) {
        long long offset = offset_of(&job->out, point, channel);
        if (at.verdict != BLENDED || !exists(nearest)) {
            store_bits(&job->out, offset,
                       at.verdict == UNDEFINED ? job->undefined_bits : job->fill_bits[channel % 4]);
        } else if (taps == 1) {
            store_bits(&job->out, offset,
                       convert(job->image.type, job->out.type, read_bits(job, nearest, channel)));
        } else {
            store_float(&job->out, offset, blend(job, axes, taps, &at, channel).value);
        }
    }
}

TP_INLINE float weight_of(const WarpJob *job, int taps, Place place, int tap) {
    tp_pair pair = weights_of(job, taps, place, tap);
    return taps == 1 ? 1 : tap % 2 ? pair.second : pair.first;
}

/* The transpose of blend. */
TP_INLINE void spread(const WarpJob *job, int axes, int taps, const Footprint *at, int channel,
                      float amount) {
    Point texel = {0, 0, 0, at->item};
    ROLLED for (int k = 0; k < (axes > 2 ? taps : 1); k++) {
        float in_plane = axes > 2 ? amount * weight_of(job, taps, at->z, k) : amount;
        texel.z = plane_of(job, axes, taps, at, k);
        ROLLED for (int j = 0; j < (axes > 1 ? taps : 1); j++) {
            float in_row = axes > 1 ? in_plane * weight_of(job, taps, at->y, j) : in_plane;
            if (axes > 1) texel.y = index_of(&job->axis[Y], at->y, taps, j);
            ROLLED for (int i = 0; i < taps; i++) {
                texel.x = index_of(&job->axis[X], at->x, taps, i);
                if (exists(texel))
                    add_to_texel(job, offset_of(&job->by_texel, texel, channel),
                                 in_row * weight_of(job, taps, at->x, i));
            }
        }
    }
}

TP_INLINE void backward_point(const WarpJob *job, int axes, int taps, Point point) {
    Footprint at = footprint_of(job, axes, taps, point);
    float unknown = at.verdict == UNDEFINED ? NOT_A_NUMBER : 0, by_x = unknown, by_y = unknown,
          by_z = unknown;
    ROLLED for (int channel = 0; channel < job->extent[CHANNEL] && at.verdict == BLENDED; channel++) {
        float amount = load_float(&job->out, offset_of(&job->out, point, channel));
        if (job->by_texel.data) spread(job, axes, taps, &at, channel, amount);
        if (!job->by_coords.data || taps == 1) continue;
        tp_filtered filtered = blend(job, axes, taps, &at, channel);
        by_x += amount * filtered.by_x, by_y += amount * filtered.by_y, by_z += amount * filtered.by_z;
    }
    ROLLED for (int axis = 0; axis < axes && job->by_coords.data; axis++) {
        float gradient = axis == X ? by_x * at.x.slope : axis == Y ? by_y * at.y.slope : by_z * at.z.slope;
        store_float(&job->by_coords, offset_of(&job->by_coords, point, axis), gradient);
    }
}

#endif
