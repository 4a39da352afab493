// Halves one level with a box filter. A texel of an odd-sized level that straddles two smaller texels is
// shared between them by area, so every level has the same mean.
#include "kernels.h"

#include <algorithm>
#include <cuda_fp16.h>
#include <type_traits>

namespace {

constexpr unsigned block_threads = 256;
constexpr size_t max_blocks = 1U << 16;

// A float cannot hold a 32-bit integer.
template <class Channel>
using Sum = std::conditional_t<std::is_integral_v<Channel> && sizeof(Channel) == 4, double, float>;

// The texels along one axis that a smaller texel covers.
template <class Real> struct Taps {
    size_t first;
    int count;
    Real low, middle, high;

    __device__ Taps(size_t at, size_t from, size_t to)
        : first(2 * at), count(2), low(0.5), middle(0.5), high(0) {
        if (from == to) {
            first = at, count = 1, low = 1;
        } else if (from % 2) {
            count = 3;
            low = Real(to - at) / Real(from), middle = Real(to) / Real(from),
            high = Real(at + 1) / Real(from);
        }
    }

    __device__ Real weight(int tap) const {
        if (tap == 0) return low;
        return tap == 1 ? middle : high;
    }
};

__device__ float decode_srgb(float code) {
    float value = code / 255;
    return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

__device__ float encode_srgb(float light) {
    return 255 * (light <= 0.0031308F ? light * 12.92F : 1.055F * powf(light, 1 / 2.4F) - 0.055F);
}

// One thread computes one channel of one texel at a time.
template <class Channel> __global__ void reduce(ReduceJob job, size_t count) {
    using Real = Sum<Channel>;
    constexpr bool may_be_srgb = std::is_same_v<Channel, uint8_t>;
    const Extent from = job.from_extent, to = job.to_extent;
    const auto channels = unsigned(job.channels);
    const size_t threads = size_t(gridDim.x) * block_threads;
    for (size_t at = size_t(blockIdx.x) * block_threads + threadIdx.x; at < count; at += threads) {
        size_t channel = at % channels, texel = at / channels, row = texel / to.width;
        Taps<Real> x(texel % to.width, from.width, to.width), y(row % to.height, from.height, to.height),
            z(row / to.height, from.slices, to.slices);
        bool srgb = job.srgb && (channel == 0 || channel + 1 < channels); // the last of several is alpha
        Real sum = 0;
        for (int k = 0; k < z.count; k++)
            for (int j = 0; j < y.count; j++)
                for (int i = 0; i < x.count; i++) {
                    size_t source = ((z.first + k) * from.height + y.first + j) * from.width + x.first + i;
                    auto value = Real(static_cast<const Channel *>(job.from)[source * channels + channel]);
                    if constexpr (may_be_srgb) value = srgb ? decode_srgb(value) : value;
                    sum += value * (x.weight(i) * y.weight(j) * z.weight(k));
                }
        if constexpr (may_be_srgb) sum = srgb ? encode_srgb(sum) : sum;
        if constexpr (std::is_integral_v<Channel>) sum = rint(sum);
        static_cast<Channel *>(job.to)[at] = Channel(sum);
    }
}

using Kernel = void (*)(ReduceJob, size_t);

template <class Small, class Medium, class Large> Kernel by_size(int bits) {
    if (bits == 8) return reduce<Small>;
    return bits == 16 ? reduce<Medium> : reduce<Large>;
}

Kernel kernel_for(const Format *format) {
    if (format->kind == cudaChannelFormatKindUnsigned)
        return by_size<uint8_t, uint16_t, uint32_t>(format->bits);
    if (format->kind == cudaChannelFormatKindSigned) return by_size<int8_t, int16_t, int32_t>(format->bits);
    return format->bits == 16 ? reduce<__half> : reduce<float>;
}

} // namespace

cudaError_t tp_launch_reduce(const Format *format, const ReduceJob *job, tp_stream stream) {
    size_t count =
        job->to_extent.width * job->to_extent.height * job->to_extent.slices * size_t(job->channels);
    auto blocks = unsigned(std::min((count + block_threads - 1) / block_threads, max_blocks));
    void *arguments[] = {const_cast<ReduceJob *>(job), &count};
    return cudaLaunchKernel(reinterpret_cast<const void *>(kernel_for(format)), blocks, block_threads,
                            arguments, 0, stream);
}
