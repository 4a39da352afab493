/* Floats as bits. The unit's roundings are not IEEE's, so it works on mantissas and exponents. libtexprobe
 * links no libm. */
#ifndef TEXPROBE_RUNTIME_CPU_NUMBERS_H
#define TEXPROBE_RUNTIME_CPU_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A loop of bulk.c is vectorized only if all that it calls is inlined. */
#define INLINE static inline __attribute__((always_inline))

#define FLOAT_SIGN 0x80000000U
#define FLOAT_INFINITY 0x7F800000U
#define FLOAT_NAN 0x7FFFFFFFU /* the only one that the GPU computes */
enum { FLOAT_FRACTION_BITS = 23, FLOAT_BIAS = 127, DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };
enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_NAN = 0x7FFF,
    HALF_FRACTION_BITS = 10,
    HALF_BIAS = 15
};

INLINE uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINE uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE double double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A program that was linked with -ffast-math has the processor take subnormal floats as 0, in conversions
 * too. These two convert them by their bits. */
INLINE double widen(float value) {
    uint32_t bits = bits_of(value);
    if (bits & FLOAT_INFINITY) return value;
    return (bits & ~FLOAT_SIGN) * (bits & FLOAT_SIGN ? -0x1p-149 : 0x1p-149);
}

/* For a sum of two floats, which is exact if it is subnormal. */
INLINE float narrow_sum(double sum) {
    double size = __builtin_fabs(sum);
    if (!(size < 0x1p-126)) return (float)sum;
    return float_of((uint32_t)(size * 0x1p149) | (__builtin_signbit(sum) ? FLOAT_SIGN : 0));
}

INLINE bool is_nan(uint32_t bits) {
    return (bits & ~FLOAT_SIGN) > FLOAT_INFINITY;
}

INLINE int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

INLINE int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

INLINE int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return smaller(larger(value, low), high);
}

/* The number of bits up to the highest that is set, in a value that is not 0. */
INLINE int bit_length(uint64_t value) {
    return 64 - __builtin_clzll(value);
}

/* Rounds towards minus infinity, by any distance. */
INLINE int64_t shift_down(int64_t value, int64_t distance) {
    return value >> smaller(distance, 63);
}

/* A float as a fixed-point number, rounded down. NaN and subnormals are 0, as in the unit's inputs. From 2^24
 * on a float is an even number, and is taken as 2^24 with its sign. */
INLINE int64_t to_fixed(uint32_t bits, int fraction_bits) {
    int exponent = (int)(bits >> FLOAT_FRACTION_BITS & 0xFF) - FLOAT_BIAS;
    if (exponent == -FLOAT_BIAS || is_nan(bits)) return 0;
    int64_t mantissa = exponent < 24 ? (bits & 0x7FFFFF) | 0x800000 : 0x800000;
    int64_t sign = (int32_t)bits >> 31, raised = ((mantissa << 32) ^ sign) - sign;
    return shift_down(raised, 32 + FLOAT_FRACTION_BITS - fraction_bits - smaller(exponent, 24));
}

/* Exact, the payload of a NaN included. */
INLINE uint32_t half_to_float(uint32_t half) {
    uint32_t sign = (half & HALF_SIGN) << 16, magnitude = half & ~(uint32_t)HALF_SIGN;
    uint32_t subnormal = bits_of((float)(int32_t)magnitude * 0x1p-24F);
    uint32_t normal = (magnitude << 13) + ((FLOAT_BIAS - HALF_BIAS) << FLOAT_FRACTION_BITS);
    return sign | (magnitude >> HALF_FRACTION_BITS ? normal : subnormal) |
           (magnitude >= HALF_INFINITY ? FLOAT_INFINITY : 0);
}

#endif
