/* Finds where a point lies in the image: the part of sampling in which the libraries that we stand in for
 * differ.
 *
 * An edge acts twice. Here it brings a position that lies outside to within a few texels of the image. Then
 * fold_index maps each tap that still does. Positions are doubles, which hold a float32 coordinate times the
 * image's size exactly, so only the fraction that becomes the weights is ever rounded. */
#ifndef TEXPROBE_RUNTIME_FILTER_PLACE_H
#define TEXPROBE_RUNTIME_FILTER_PLACE_H

#include "element.h"

#include <float.h>

/* What a point gives. Of its axes' verdicts, the greatest holds. */
typedef enum Verdict { BLENDED, FILLED, UNDEFINED, CUT_OFF } Verdict;

typedef struct Place {
    Verdict verdict;
    int cell;
    float t;
    float slope; /* of the position by the coordinate */
} Place;

TP_INLINE double floor_of(double value) {
#ifdef __CUDA_ARCH__
    return floor(value);
#else
    if (!(value > -0x1p52 && value < 0x1p52)) return value;
    double whole = (double)(long long)value;
    return whole > value ? whole - 1 : whole;
#endif
}

/* From 0 up to `period`. A float's reciprocal spares a division of doubles, which is a long routine on a GPU:
 * each round takes off all but 2^-22 of the value. Past 2^52 there are no fractions, and the answer is 0. */
TP_INLINE double modulo(double value, double period) {
    double inverse = RECIPROCAL((float)period);
    if (!(value > -0x1p52 && value < 0x1p52)) return 0;
    ROLLED while (value < -period || value >= 2 * period) value -= period * floor_of(value * inverse);
    value += value < 0 ? period : 0;
    return value >= period ? value - period : value;
}

/* Summed in SciPy's order and never fused, so that a point on the very edge falls on the same side of it. */
TP_INLINE double transform(const WarpJob *job, Point point, int axis) {
    const double *row = job->matrix[axis];
    return row[3] + TIMES(row[Z], point.z) + TIMES(row[Y], point.y) + TIMES(row[X], point.x);
}

TP_INLINE double position_of(const WarpJob *job, Point point, int axis) {
    double coordinate;
    if (job->coords.data) {
        Bits bits = load_bits(&job->coords, offset_of(&job->coords, point, axis));
        coordinate = job->coords.type == TP_TYPE_F64
                         ? decode_double(bits)
                         : (double)decode_narrow(job->coords.type, (unsigned)bits);
    } else {
        coordinate = transform(job, point, axis);
    }
    return coordinate * job->axis[axis].scale + job->axis[axis].shift;
}

/* What a position that is not finite gives. For BLENDED it is replaced. */
TP_INLINE Verdict judge_nonfinite(const WarpJob *job, const Axis *axis, double *position) {
    tp_edge edge = axis->edge;
    bool beyond = *position > 0;
    *position = 0;
    if (job->convention == TP_CONVENTION_TORCH) {
        if (job->taps == 4) return UNDEFINED;
        if (edge == TP_EDGE_CLAMP && beyond) *position = axis->size - 1;
        return edge == TP_EDGE_BORDER ? FILLED : BLENDED;
    }
    if (job->convention == TP_CONVENTION_SCIPY) {
        bool wraps = edge == TP_EDGE_WRAP || edge == TP_EDGE_WRAP_CENTERS;
        if (edge == TP_EDGE_BORDER) return job->taps == 1 ? FILLED : UNDEFINED;
        if (edge != TP_EDGE_CLAMP && !(wraps && beyond)) return CUT_OFF;
        return job->taps == 1 ? BLENDED : UNDEFINED;
    }
    return UNDEFINED;
}

/* Brings a position that lies outside the outer centres back to the image. A mirror turns `slope` over. Which
 * of two equivalent positions is chosen decides ties, and is SciPy's choice. */
TP_INLINE double fold_position(const Axis *axis, double position, float *slope) {
    double size = axis->size, last = size - 1;
    tp_edge edge = axis->edge;
    if (edge == TP_EDGE_CLAMP || edge == TP_EDGE_BORDER)
        return position < -3 ? -3 : position > size + 2 ? size + 2 : position;
    if (axis->size == 1) return 0;
    double length = edge == TP_EDGE_WRAP || edge == TP_EDGE_MIRROR ? size : last;
    bool mirrors = edge == TP_EDGE_MIRROR || edge == TP_EDGE_MIRROR_CENTERS;
    double rest = modulo(position, mirrors ? 2 * length : length);
    if (!mirrors) return edge == TP_EDGE_WRAP_CENTERS && position < 0 && rest == 0 ? last : rest;
    if (edge == TP_EDGE_MIRROR_CENTERS && position < 0 ? rest <= last : rest < size) return rest;
    *slope = -*slope;
    return length + last - rest;
}

/* torch's linear and nearest stay between the outer centres, and have no derivative on them. */
TP_INLINE double confine_like_torch(const Axis *axis, double position, float *slope) {
    double last = axis->size - 1;
    if (axis->edge == TP_EDGE_BORDER || axis->edge == TP_EDGE_WRAP) return position;
    if (axis->edge == TP_EDGE_MIRROR_CENTERS && position > last) {
        position = 2 * last - position;
        *slope = -*slope;
    }
    if (position > 0 && position < last) return position;
    *slope = 0;
    return position > 0 ? last : 0;
}

TP_INLINE Verdict settle(const WarpJob *job, const Axis *axis, double *position, float *slope) {
    if (!(*position >= -DBL_MAX && *position <= DBL_MAX)) {
        *slope = 0;
        return judge_nonfinite(job, axis, position);
    }
    if (*position < 0 || *position > axis->size - 1) {
        if (axis->edge == TP_EDGE_CUT) return CUT_OFF;
        *position = fold_position(axis, *position, slope);
    }
    if (job->convention == TP_CONVENTION_TORCH && job->taps < 4)
        *position = confine_like_torch(axis, *position, slope);
    return axis->edge == TP_EDGE_BORDER && (*position < -2 || *position >= axis->size + 1) ? FILLED : BLENDED;
}

TP_INLINE Place place_of(const WarpJob *job, const Axis *axis, int taps, double position) {
    Place place = {BLENDED, 0, 0, axis->scale_float};
    if (!(position > 0 && position < axis->size - 1))
        place.verdict = settle(job, axis, &position, &place.slope);
    if (place.verdict != BLENDED) return place;
    double before = floor_of(position), t = position - before;
    place.cell = (int)before;
    place.t = (float)t;
    bool ties_down = job->convention == TP_CONVENTION_TORCH && place.cell % 2 == 0;
    if (taps == 1 && (ties_down ? t > 0.5 : t >= 0.5)) place.cell++;
    return place;
}

#endif
