// Places a float32 coordinate without doubles, and folds taps that lie near the image. What is beyond these
// few instructions is left to place.h.
#ifndef TEXPROBE_RUNTIME_FILTER_SPOT_CUH
#define TEXPROBE_RUNTIME_FILTER_SPOT_CUH

#include "job.h"

namespace {

// Floats are whole numbers around this one, so adding it is a floor that needs no conversion.
constexpr float whole = 0x1.8p23F;

struct Spot {
    float floored; // the cell, plus `whole`
    float t;

    __device__ int cell() const {
        return int(__float_as_uint(floored) - __float_as_uint(whole));
    }
};

// A position of 8,000 has ten bits of fraction left in a float. So it only names the cell, and the fraction
// is computed again from the coordinate, with the cell taken off before the one rounding.
__device__ Spot spot_of(const Axis &axis, float coordinate, float more_shift = 0) {
    float shift = more_shift != 0 ? axis.shift_float + more_shift : axis.shift_float;
    float floored = __fadd_rd(__fmaf_rd(coordinate, axis.scale_float, shift), whole);
    return {floored, __fmaf_rn(coordinate, axis.scale_float, shift - (floored - whole))};
}

// False for a coordinate that is too large for that, or not finite.
__device__ bool is_exact(int cell) {
    return unsigned(cell) + (1U << 21) < 1U << 22;
}

__device__ bool is_inner_cell(const Axis &axis, int cell) {
    return unsigned(cell) - unsigned(axis.first_inner) < axis.inner_count;
}

__device__ bool is_filled(const Axis &axis, int taps, int cell, float t) {
    if (taps > 1 && axis.edge == TP_EDGE_CUT) return cell < 0 || cell >= axis.size - (t > 0);
    return unsigned(cell) + 2 > axis.unfilled_reach;
}

// On a centre, the derivative of a point that is not inner is that of one side, which place.h chooses.
__device__ bool is_kink(const WarpJob &job, const Axis &axis, float t) {
    return job.by_coords.data && t == 0 && axis.edge != TP_EDGE_BORDER;
}

// The texel that an index stands for, or -1 for a border. Any other result outside the image means that one
// fold is not enough.
__device__ int fold_once(const Axis &axis, int index) {
    if (unsigned(index) < unsigned(axis.size)) return index;
    return axis.fold_step * index + (index < 0 ? axis.fold_before : axis.fold_after);
}

} // namespace

#endif
