// The gradient by texel, the same in every run.
//
// Float additions depend on their order, and integer additions do not. So each amount is scaled by a power of
// two, rounded, and added to a 64-bit integer. The scale comes from the largest incoming gradient, and leaves
// room for every point to hit one texel: with 2^26 points, a step is 2^-33 of that gradient. Infinities and
// NaN, whose sum has no order either, go to the floats.
//
// sums[0] holds the bits of that largest gradient. The others stand for a window of the gradient's elements.
#ifndef TEXPROBE_RUNTIME_FILTER_EXACT_SUM_CUH
#define TEXPROBE_RUNTIME_FILTER_EXACT_SUM_CUH

#include "point.h"

namespace {

// The weights of a point add up to less than 4 in size, also for a cubic in 3D.
__device__ int sum_exponent(const WarpJob *job) {
    double points = double(job->extent[X]) * job->extent[Y] * job->extent[Z] * job->extent[ITEM];
    double bound = 4 * points * __uint_as_float(unsigned(job->sums[0]));
    return bound == 0 ? 0 : 61 - ((__double2hiint(bound) >> 20) - 1023);
}

__device__ double power_of_two(int exponent) {
    return __hiloint2double((exponent + 1023) << 20, 0);
}

} // namespace

TP_INLINE void add_to_texel(const WarpJob *job, long long offset, float amount) {
    long long in_window = offset - job->first_sum;
    if (job->sums && (in_window < 0 || in_window >= job->sum_count)) return;
    if (job->sums && isfinite(amount))
        atomicAdd(job->sums + 1 + in_window, Bits(__double2ll_rn(amount * power_of_two(sum_exponent(job)))));
    else
        atomicAdd(static_cast<float *>(job->by_texel.data) + offset, amount);
}

#endif
