// The way for feature maps: images that are small, or have many channels, or few points each.
//
// A thread has one point and a run of its channels. It places the point once, edges and all, and keeps the
// taps' indices and weights in registers. The points of all items are numbered in one row, so no lane is idle
// whatever the output's shape.
#ifndef TEXPROBE_RUNTIME_FILTER_FEATURES_CUH
#define TEXPROBE_RUNTIME_FILTER_FEATURES_CUH

#include "point.h"
#include "quads.cuh"
#include "spot.cuh"

namespace {

__device__ unsigned quotient(unsigned number, Divisor divisor) {
    return (__umulhi(number, divisor.magic) + number) >> divisor.shift;
}

__device__ Point numbered_point(const WarpJob &job, unsigned number) {
    auto take = [&](int axis) {
        unsigned before = number;
        number = quotient(number, job.by_extent[axis]);
        return int(before - number * unsigned(job.extent[axis]));
    };
    return {take(X), take(Y), take(Z), int(number)};
}

// With `floats`, all the arrays are known to be float32.
template <int axes, int taps, bool floats = false> struct Feature {
    static constexpr int planes = axes == 3 ? taps : 1, rows = planes * taps, texels = rows * taps;

    const WarpJob &job;
    Point point;
    Verdict verdict = BLENDED;
    float t[axes], slope[axes];
    int index[3][taps] = {}; // 0 where a tap reads the fill value
    unsigned read = 0;       // a bit for each tap that does not

    __device__ Feature(const WarpJob &job, Point point) : job(job), point(point) {
        if (!place_nearby()) place_anywhere();
        FOR(n, texels) {
            Corner tap = corner(n);
            read |= unsigned((tap.x | tap.y | tap.z) >= 0) << n;
        }
        if (verdict != BLENDED) read = 0;
        FOR(a, axes)
            FOR(tap, taps) index[a][tap] = verdict == BLENDED ? max(index[a][tap], 0) : 0;
    }

    // False for what only point.h knows.
    __device__ bool place_nearby() {
        float coordinates[axes];
        bool is_placed = true;
        FOR(a, axes) coordinates[a] = load_own(job.walk.coords, a);
        FOR(a, axes) {
            const Axis &axis = job.axis[a];
            Spot spot = spot_of(axis, coordinates[a]);
            t[a] = spot.t, slope[a] = axis.scale_float;
            FOR(tap, taps) index[a][tap] = spot.cell() - (taps == 4) + tap;
            if (is_inner_cell(axis, spot.cell())) continue;
            if (is_filled(axis, taps, spot.cell(), spot.t)) verdict = FILLED;
            is_placed &= is_exact(spot.cell()) && !is_kink(job, axis, spot.t);
            FOR(tap, taps) {
                index[a][tap] = fold_once(axis, index[a][tap]);
                is_placed &= verdict == FILLED || axis.edge == TP_EDGE_BORDER ||
                             unsigned(index[a][tap]) < unsigned(axis.size);
            }
            if (taps == 2 && index[a][0] == index[a][1]) t[a] = 0.5F; // which gives that very texel
        }
        return is_placed;
    }

    __device__ void place_anywhere() {
        Footprint at = footprint_of(&job, axes, taps, point);
        verdict = at.verdict;
        FOR(a, axes) {
            Place place = a == X ? at.x : a == Y ? at.y : at.z;
            t[a] = place.t, slope[a] = place.slope;
            FOR(tap, taps) index[a][tap] = index_of(&job.axis[a], place, taps, tap);
        }
    }

    // Taps are numbered with x first.
    __device__ Corner corner(int n) const {
        return {index[X][n % taps], index[Y][n / taps % taps], index[Z][n / (taps * taps)]};
    }

    __device__ tp_pair weights(int axis, int tap) const {
        return tp_pair_of(t[axis], taps, tp_cubic(job.cubic), tap);
    }

    __device__ float weight(int axis, int tap) const {
        return tap % 2 ? weights(axis, tap).second : weights(axis, tap).first;
    }

    __device__ static float to_float(tp_type, float value) {
        return value;
    }

    __device__ static float to_float(tp_type type, unsigned short bits) {
        return type == TP_TYPE_F16 ? from_half(bits) : __uint_as_float(unsigned(bits) << 16);
    }

    __device__ char *own_element(const Walk &walk, int channel) const {
        return start_of(walk, channel, point.item) + short_offset<3>(walk, {point.x, point.y, point.z});
    }

    __device__ float load_own(const Walk &walk, int channel) const {
        char *element = own_element(walk, channel);
        if (floats || walk.type == TP_TYPE_F32) return __ldg(reinterpret_cast<float *>(element));
        return to_float(walk.type, __ldg(reinterpret_cast<unsigned short *>(element)));
    }

    __device__ void store_own(const Walk &walk, int channel, float value) const {
        char *element = own_element(walk, channel);
        if (floats || walk.type == TP_TYPE_F32)
            store_global(reinterpret_cast<float *>(element), value);
        else
            store_global(reinterpret_cast<unsigned short *>(element),
                         uint16_t(encode_float(walk.type, value)));
    }

    // `count` channels, with all their reads under way at once.
    template <class Element, int count>
    __device__ void load(int channel, float (&values)[count][texels]) const {
        const Walk &image = job.walk.image;
        Element bits[count][texels];
        char *start = start_of(image, channel, point.item);
        FOR(i, count) {
            FOR(n, texels)
                bits[i][n] = __ldg(reinterpret_cast<Element *>(start + short_offset<axes>(image, corner(n))));
            start += image.channel;
        }
        FOR(i, count)
            FOR(n, texels) values[i][n] = read >> n & 1 ? to_float(image.type, bits[i][n]) : job.fill[0];
    }

    template <int count> __device__ void blend(int channel, tp_filtered (&sums)[count]) const {
        float values[count][texels];
        if (floats || job.image.type == TP_TYPE_F32)
            load<float>(channel, values);
        else
            load<unsigned short>(channel, values);
        FOR(i, count) {
            sums[i] = {};
            FOR(k, planes) {
                tp_filtered plane = {};
                FOR(quad, taps * taps / 4) {
                    int x = quad % (taps / 2) * 2, y = quad / (taps / 2) * 2;
                    const float *low = values[i] + (k * taps + y) * taps + x, *high = low + taps;
                    tp_add_quad(&plane, {high[0], high[1], low[1], low[0]}, weights(X, x), weights(Y, y));
                }
                if constexpr (axes == 3)
                    tp_add_plane(&sums[i], plane, weights(Z, k), k);
                else
                    sums[i] = plane;
            }
        }
    }

    template <int count> __device__ void forward(int channel) const {
        tp_filtered sums[count];
        blend(channel, sums);
        float unblended = verdict == UNDEFINED ? NOT_A_NUMBER : job.fill[0];
        FOR(i, count) store_own(job.walk.out, channel + i, verdict == BLENDED ? sums[i].value : unblended);
    }

    // Adds to `gradient`, which is by the position, and calls scatter(channel, incoming gradient).
    template <int count, class Scatter>
    __device__ void backward(int channel, float (&gradient)[3], Scatter scatter) const {
        float amounts[count];
        tp_filtered sums[count] = {};
        FOR(i, count) amounts[i] = load_own(job.walk.out, channel + i);
        if (job.by_coords.data) blend(channel, sums);
        FOR(i, count) {
            gradient[X] += amounts[i] * sums[i].by_x, gradient[Y] += amounts[i] * sums[i].by_y;
            gradient[Z] += amounts[i] * sums[i].by_z;
            scatter(channel + i, amounts[i]);
        }
    }

    __device__ void store_gradient(const float (&gradient)[3]) const {
        float unblended = verdict == UNDEFINED ? NOT_A_NUMBER : 0;
        FOR(a, axes)
            store_own(job.walk.by_coords, a, verdict == BLENDED ? gradient[a] * slope[a] : unblended);
    }

    // What each tap of a row adds to the gradient by texel.
    __device__ void share(int row, float amount, float (&shares)[taps]) const {
        amount *= weight(Y, row % taps);
        if constexpr (axes == 3) amount *= weight(Z, row / taps);
        FOR(tap, taps) shares[tap] = amount * weight(X, tap);
    }

    __device__ void add_to_tap(int channel, int n, float amount) const {
        const Walk &target = job.walk.by_texel;
        char *texel = start_of(target, channel, point.item) + short_offset<axes>(target, corner(n));
        if (read >> n & 1) atomicAdd(reinterpret_cast<float *>(texel), amount);
    }
};

// Calls `run` on the thread's channels: `count` at a time, and then one by one.
template <int count, class Run> __device__ void for_own_channels(const WarpJob &job, Run run) {
    int channel = int(blockIdx.y * blockDim.y + threadIdx.y) * job.group_channels;
    int end = min(channel + job.group_channels, job.extent[CHANNEL]);
    if constexpr (count > 1)
        ROLLED for (; channel + count <= end; channel += count) run(channel, Constant<count>());
    ROLLED for (; channel < end; channel++) run(channel, Constant<1>());
}

template <int axes, int taps>
__global__ __launch_bounds__(block_threads, 4) void forward_features(const __grid_constant__ WarpJob job) {
    unsigned number = blockIdx.x * blockDim.x + threadIdx.x;
    if (number >= job.point_count) return;
    const Feature<axes, taps> feature(job, numbered_point(job, number));
    for_own_channels<16 / feature.texels>(
        job, [&](int channel, auto count) { feature.template forward<decltype(count)::constant>(channel); });
}

// Adds to the gradient by texel. Where the points are as dense as the texels, the right taps of a linear
// filter are the next lane's left taps. It takes them over, which halves the atomic adds.
template <int axes, int taps> class Spreader {
    using Own = Feature<axes, taps>;
    static constexpr unsigned every_tap = (1U << Own::texels) - 1;

    const Own &feature;
    bool gives = false, takes = false;

  public:
    __device__ explicit Spreader(const Own &feature) : feature(feature) {
        if (taps != 2 || !feature.job.by_texel.data) return;
        auto next = [](int value) { return __shfl_down_sync(~0U, value, 1); };
        gives = next(feature.index[X][0]) == feature.index[X][1];
        gives &= next(feature.point.item) == feature.point.item;
        gives &= (unsigned(next(int(feature.read))) & feature.read) == every_tap && threadIdx.x % 32 != 31;
        for (int a = Y; a < axes; a++)
            FOR(tap, taps) gives &= next(feature.index[a][tap]) == feature.index[a][tap];
        takes = __ballot_sync(~0U, gives) << 1 >> threadIdx.x % 32 & 1;
    }

    // All the warp's lanes must come here.
    __device__ void add(int channel, float amount) const {
        FOR(row, Own::rows) {
            float shares[taps];
            feature.share(row, amount, shares);
            if (taps == 2) {
                float given = __shfl_up_sync(~0U, shares[1], 1);
                if (takes) shares[0] += given;
            }
            FOR(tap, taps)
                if (tap != 1 || !gives) feature.add_to_tap(channel, row * taps + tap, shares[tap]);
        }
    }
};

template <int axes, int taps>
__global__ __launch_bounds__(block_threads,
                             taps == 2 ? 4 : 2) void backward_features(const __grid_constant__ WarpJob job) {
    __shared__ float parts[axes][block_threads];
    unsigned number = blockIdx.x * blockDim.x + threadIdx.x;
    bool exists = number < job.point_count;
    Feature<axes, taps> feature(job, numbered_point(job, exists ? number : 0));
    if (!exists) feature.read = 0;
    const Spreader<axes, taps> spreader(feature);
    float gradient[3] = {};
    for_own_channels<feature.texels == 4 ? 4 : 1>(job, [&](int first, auto count) {
        feature.template backward<decltype(count)::constant>(first, gradient, [&](int channel, float amount) {
            if (job.by_texel.data) spreader.add(channel, amount);
        });
    });
    if (!job.by_coords.data) return;
    if (blockDim.y > 1) {
        FOR(a, axes) parts[a][threadIdx.y * blockDim.x + threadIdx.x] = gradient[a];
        __syncthreads();
        if (threadIdx.y) return;
        ROLLED for (unsigned group = 1; group < blockDim.y; group++) {
            FOR(a, axes) gradient[a] += parts[a][group * blockDim.x + threadIdx.x];
        }
    }
    if (exists) feature.store_gradient(gradient);
}

} // namespace

#endif
