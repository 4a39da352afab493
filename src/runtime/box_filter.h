/* Halves a mipmap level with a box filter. A texel of an odd-sized level that straddles two smaller texels is
 * shared between them by area, so every level has the same mean.
 *
 * nvcc compiles this for the GPU and the C compiler for on_cpu. It uses only the four operations on doubles,
 * which both round alike, so the two build the same levels bit for bit. */
#ifndef TEXPROBE_RUNTIME_BOX_FILTER_H
#define TEXPROBE_RUNTIME_BOX_FILTER_H

#include "jobs.h"

#include <string.h>

#ifdef __CUDACC__
#define BOTH_SIDES static __device__ __forceinline__
#else
#define BOTH_SIDES static inline
#endif

/* The texels along one axis that a smaller texel covers. */
typedef struct Taps {
    size_t first;
    unsigned count;
    double low, middle, high;
} Taps;

BOTH_SIDES Taps taps_for(size_t at, size_t from, size_t to) {
    Taps same = {at, 1, 1, 0, 0}, even = {2 * at, 2, 0.5, 0.5, 0};
    if (from == to) return same;
    if (from % 2 == 0) return even;
    double share = 1 / (double)from;
    Taps odd = {2 * at, 3, (double)(to - at) * share, (double)to * share, (double)(at + 1) * share};
    return odd;
}

BOTH_SIDES double weight_of(const Taps *taps, unsigned tap) {
    if (tap == 0) return taps->low;
    return tap == 1 ? taps->middle : taps->high;
}

BOTH_SIDES double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Ties go to even. After the addition a double has no bits left for a fraction. */
BOTH_SIDES int64_t nearest_integer(double value) {
    return (int64_t)((value + 0x1.8p52) - 0x1.8p52);
}

BOTH_SIDES double float_value(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

BOTH_SIDES uint32_t float_bits(double value) {
    float narrow = (float)value;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return value == value ? bits : 0x7fffffff; /* the two sides would make different NaNs */
}

BOTH_SIDES double half_value(uint32_t bits) {
    uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    if (exponent == 31) return float_value(bits >> 15 << 31 | 0x7f800000 | fraction << 13);
    double size = exponent ? (1024 + fraction) * power_of_two((int)exponent - 25) : fraction * 0x1p-24;
    return bits >> 15 ? -size : size;
}

/* For a mean of halves, which is no larger than a half can be. */
BOTH_SIDES uint32_t half_bits(double value) {
    uint32_t bits = float_bits(value), sign = bits >> 31 << 15;
    int exponent = (int)(bits >> 23 & 255) - 127;
    if (exponent == 128) return sign | 0x7c00 | (bits >> 13 & 1023);
    if (exponent < -14) exponent = -14;
    /* The leading 1 adds one to the exponent's field, and a carry out of the fraction another. */
    int64_t steps = nearest_integer((sign ? -value : value) * power_of_two(10 - exponent));
    return sign | (uint32_t)(((int64_t)(exponent + 14) << 10) + steps);
}

BOTH_SIDES uint32_t srgb_code(const ReduceJob *job, double light) {
    uint32_t code = 0;
    for (uint32_t step = 128; step; step /= 2)
        if (light >= job->light[2 * (code + step) - 1]) code += step;
    return code;
}

/* The last of several channels is alpha. */
BOTH_SIDES bool is_srgb_colour(const ReduceJob *job, unsigned channel) {
    return job->srgb && (channel == 0 || channel + 1 < job->channels);
}

BOTH_SIDES uint32_t load_code(const ReduceJob *job, size_t texel, unsigned channel) {
    size_t at = texel * job->channels + channel;
    switch (job->bits) {
    case 8: return ((const uint8_t *)job->from)[at];
    case 16: return ((const uint16_t *)job->from)[at];
    case 32: return ((const uint32_t *)job->from)[at];
    default: return ((const uint32_t *)job->from)[texel] >> channel * job->bits & ((1U << job->bits) - 1);
    }
}

BOTH_SIDES double load_value(const ReduceJob *job, size_t texel, unsigned channel) {
    uint32_t code = load_code(job, texel, channel);
    if (job->encoding == FLOATS) return float_value(code);
    if (job->encoding == HALVES) return half_value(code);
    if (is_srgb_colour(job, channel)) return job->light[2 * (size_t)code];
    if (job->encoding == UNSIGNED_CODES) return code;
    int64_t lowest = -((int64_t)1 << (job->bits - 1)),
            value = code >> (job->bits - 1) ? code + 2 * lowest : code;
    return (double)(job->snorm && value == lowest ? lowest + 1 : value);
}

BOTH_SIDES uint32_t code_for(const ReduceJob *job, double value, unsigned channel) {
    if (job->encoding == FLOATS) return float_bits(value);
    if (job->encoding == HALVES) return half_bits(value);
    return is_srgb_colour(job, channel) ? srgb_code(job, value) : (uint32_t)nearest_integer(value);
}

BOTH_SIDES void store_code(const ReduceJob *job, size_t texel, unsigned channel, uint32_t code) {
    size_t at = texel * job->channels + channel;
    uint32_t *words = (uint32_t *)job->to;
    switch (job->bits) {
    case 8: ((uint8_t *)job->to)[at] = (uint8_t)code; break;
    case 16: ((uint16_t *)job->to)[at] = (uint16_t)code; break;
    case 32: words[at] = code; break;
    default: words[texel] = (channel ? words[texel] : 0) | code << channel * job->bits;
    }
}

/* Computes one texel of the smaller level. */
BOTH_SIDES void reduce_texel(const ReduceJob *job, size_t texel) {
    const Extent from = job->from_extent, to = job->to_extent;
    size_t row = texel / to.width;
    Taps x = taps_for(texel % to.width, from.width, to.width),
         y = taps_for(row % to.height, from.height, to.height),
         z = taps_for(row / to.height, from.slices, to.slices);
    for (unsigned channel = 0; channel < job->channels; channel++) {
        double sum = 0;
        for (unsigned k = 0; k < z.count; k++)
            for (unsigned j = 0; j < y.count; j++) {
                size_t first = ((z.first + k) * from.height + y.first + j) * from.width + x.first;
                double along_x = 0;
                for (unsigned i = 0; i < x.count; i++)
                    along_x += load_value(job, first + i, channel) * weight_of(&x, i);
                sum += along_x * (weight_of(&y, j) * weight_of(&z, k));
            }
        store_code(job, texel, channel, code_for(job, sum, channel));
    }
}

#endif
