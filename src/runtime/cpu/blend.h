/* The filter's arithmetic. The unit blends a quad of 2 x 2 texels at a time, with integer weights. A fetch is
 * one quad for each plane of each level that it reads, and the weights of all of them add up to 256.
 *
 * Normalized integers are summed exactly. Floats are not: in a quad they are lined up with the largest and
 * cut to a fixed width, and the quads' sums meet in an accumulator that cuts again. docs/cpu.md has the
 * rules. */
#ifndef TEXPROBE_RUNTIME_CPU_BLEND_H
#define TEXPROBE_RUNTIME_CPU_BLEND_H

#include "address.h"

enum { CORNERS = 4, MOST_QUADS = 4 };

/* Corner 1 lies along x from corner 0, and corner 2 along y. */
typedef struct Quad {
    const unsigned char *texels[CORNERS];
    int32_t weights[CORNERS];
    /* A bit for each corner that takes part: those whose share of the quad's weight is not 0 before it is
     * rounded. A NaN or an infinity among them decides the result. */
    unsigned members;
} Quad;

INLINE int32_t share_up(int32_t weight, int32_t fraction) {
    return (weight * fraction + STEPS / 2) >> STEP_BITS;
}

INLINE int32_t share_down(int32_t weight, int32_t fraction) {
    return (weight * fraction + STEPS / 2 - 1) >> STEP_BITS;
}

/* Splits `weight` along x, and each part along y. */
INLINE void weigh_quad(Quad *quad, int32_t weight, int32_t x_fraction, int32_t y_fraction) {
    int32_t right = share_up(weight, x_fraction), left = weight - right;
    quad->weights[2] = share_down(left, y_fraction);
    quad->weights[3] = share_up(right, y_fraction);
    quad->weights[0] = left - quad->weights[2];
    quad->weights[1] = right - quad->weights[3];
    quad->members = (weight ? 0xFU : 0) & (x_fraction ? 0xFU : 0x5U) & (y_fraction ? 0xFU : 0x3U);
}

/* How the filter sees a kind of float. */
typedef struct Precision {
    int fraction_bits;
    uint32_t sign, infinity;
} Precision;

enum {
    GUARD_BITS = 4,    /* that a texel keeps below the last bit of the quad's largest */
    EXPONENT_STEP = 3, /* the accumulator's exponent moves in fours, so a sum may need this many bits more */
    SRGB_LOST_BITS = 7 /* sRGB is blended as halves, but lined up in 8 bits */
};

INLINE Precision precision_of(Encoding encoding) {
    return encoding == ENCODING_F32 ? (Precision){FLOAT_FRACTION_BITS, FLOAT_SIGN, FLOAT_INFINITY}
                                    : (Precision){HALF_FRACTION_BITS, HALF_SIGN, HALF_INFINITY};
}

/* The exponent that an sRGB code is lined up by. It rises a few codes before that of its value does. */
INLINE int32_t srgb_exponent(uint32_t code) {
    return 8 + (code >= 32) + (code >= 48) + (code >= 64) + (code >= 96) + (code >= 136) + (code >= 184) +
           (code >= 248);
}

/* value * 2^exponent, where the exponent has the format's bias and the value some bits of fraction. */
typedef struct Sum {
    int64_t value;
    int32_t exponent;
} Sum;

INLINE uint32_t load_float(const Quad *quad, int corner, Encoding encoding, int channel) {
    uint32_t code = load_code(quad->texels[corner], encoding, channel);
    return encoding == ENCODING_SRGB ? tp_cpu_srgb_halves[code] : code;
}

/* Sets `*is_special` if a texel, with or without weight, is not finite. */
INLINE Sum sum_quad(const Quad *quad, Encoding encoding, int channel, bool *is_special) {
    Precision precision = precision_of(encoding);
    uint32_t bits[CORNERS], hidden = 1U << precision.fraction_bits;
    Sum sum = {0, 1};
#pragma GCC unroll 4
    for (int corner = 0; corner < CORNERS; corner++) {
        uint32_t value = load_float(quad, corner, encoding, channel);
        *is_special |= (value & precision.infinity) == precision.infinity;
        bits[corner] = value & -(uint32_t)(quad->weights[corner] != 0);
        int32_t exponent = encoding == ENCODING_SRGB && bits[corner]
                               ? srgb_exponent(load_code(quad->texels[corner], encoding, channel))
                               : (int32_t)((bits[corner] & precision.infinity) >> precision.fraction_bits);
        sum.exponent = (int32_t)larger(sum.exponent, exponent);
    }
#pragma GCC unroll 4
    for (int corner = 0; corner < CORNERS; corner++) {
        int64_t exponent = (bits[corner] & precision.infinity) >> precision.fraction_bits;
        int64_t mantissa = bits[corner] & (hidden - 1);
        /* Subnormal floats count as 0, and subnormal halves as themselves. */
        mantissa = exponent ? mantissa | hidden : encoding == ENCODING_F32 ? 0 : 2 * mantissa;
        mantissa = shift_down(mantissa << GUARD_BITS, sum.exponent - exponent);
        if (encoding == ENCODING_SRGB) mantissa >>= SRGB_LOST_BITS;
        sum.value += mantissa * quad->weights[corner] * (bits[corner] & precision.sign ? -1 : 1);
    }
    int32_t stepped = sum.exponent | EXPONENT_STEP;
    return (Sum){sum.value * (1 << (EXPONENT_STEP - (stepped - sum.exponent))), stepped};
}

/* Each term is cut to the largest exponent, towards minus infinity. */
INLINE Sum accumulate(Sum total, Sum a, Sum b) {
    int32_t exponent = (int32_t)larger(total.exponent, larger(a.exponent, b.exponent));
    return (Sum){shift_down(total.value, exponent - total.exponent) +
                     shift_down(a.value, exponent - a.exponent) + shift_down(b.value, exponent - b.exponent),
                 exponent};
}

/* Rounds a sum that is not 0 to the texel's own precision, with halves away from zero. */
INLINE uint32_t round_sum(Sum sum, Encoding encoding) {
    Precision precision = precision_of(encoding);
    uint64_t magnitude = (uint64_t)(sum.value < 0 ? -sum.value : sum.value);
    int top = bit_length(magnitude) - 1;
    int64_t exponent = sum.exponent + top + (encoding == ENCODING_SRGB ? SRGB_LOST_BITS : 0) -
                       (precision.fraction_bits + GUARD_BITS + STEP_BITS + EXPONENT_STEP);
    int64_t below_normal = larger(1 - exponent, 0);
    int64_t doubled =
        shift_down((int64_t)(magnitude << (62 - top)), 61 - precision.fraction_bits + below_normal);
    int64_t bits = (exponent + below_normal - 1) * (1 << precision.fraction_bits) + ((doubled + 1) >> 1);
    if (encoding == ENCODING_F32 && bits < 1 << FLOAT_FRACTION_BITS) bits = 0;
    return (uint32_t)bits | (sum.value < 0 ? precision.sign : 0);
}

/* The result where the sum is 0 or a texel is not finite, in the texel's own precision. `finite` is what it
 * would be otherwise. */
uint32_t tp_cpu_blend_special(const Quad *quads, int count, Encoding encoding, int channel,
                              const Sum *finite);

INLINE uint32_t blend_floats(const Quad *quads, int count, Encoding encoding, int channel) {
    bool is_special = false;
    Sum sum = count % 2 ? sum_quad(&quads[0], encoding, channel, &is_special) : (Sum){0, 0};
    for (int i = count % 2; i < count; i += 2) /* the two planes of a level arrive together */
        sum = accumulate(sum, sum_quad(&quads[i], encoding, channel, &is_special),
                         sum_quad(&quads[i + 1], encoding, channel, &is_special));
    uint32_t bits = is_special || !sum.value ? tp_cpu_blend_special(quads, count, encoding, channel,
                                                                    &(Sum){sum.value, sum.exponent})
                                             : round_sum(sum, encoding);
    return encoding == ENCODING_F32 ? bits : half_to_float(bits);
}

/* A normalized result has 16 bits, whatever the channel has. */
INLINE uint32_t normalize_sum(int32_t sum, Encoding encoding) {
    if (encoding == ENCODING_UNORM8) sum *= 0x101;
    /* 32767 / (127 * 256) is close to 1 + 257 / 32768. */
    if (encoding == ENCODING_SNORM8) return normalize(sum + (((sum >> 4) * 257 + 1024) >> 11), INT16_MAX);
    return normalize((sum + STEPS / 2) >> STEP_BITS, encoding == ENCODING_SNORM16 ? INT16_MAX : UINT16_MAX);
}

/* Integers are blended only for a gather at a cube's corner. Those of 32 bits are rounded down. */
INLINE uint32_t blend_integers(const Quad *quads, int count, Encoding encoding, int channel) {
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
#pragma GCC unroll 4
        for (int corner = 0; corner < CORNERS; corner++) {
            uint32_t code = load_code(quads[i].texels[corner], encoding, channel);
            sum += (encoding_is_signed(encoding) ? (int32_t)code : (int64_t)code) * quads[i].weights[corner];
        }
    if (encoding >= ENCODING_U8)
        return (uint32_t)((sum + (encoding_bits(encoding) < 32 ? STEPS / 2 : 0)) >> STEP_BITS);
    return normalize_sum((int32_t)sum, encoding);
}

/* One channel of a filtered fetch. Packed texels must have been widened. */
INLINE uint32_t blend(const Quad *quads, int count, Encoding encoding, int channel) {
    return encoding <= ENCODING_SRGB ? blend_floats(quads, count, encoding, channel)
                                     : blend_integers(quads, count, encoding, channel);
}

/* The same for any texture, where there is no constant encoding to specialise on. */
uint32_t tp_cpu_blend(const Resource *texture, const Quad *quads, int count, int channel);

/* Adds the quads of one level of a texture that is no cubemap, and returns how many. `spans` has an entry for
 * each of `axes`. */
INLINE int linear_quads(const Resource *texture, const Level *level, int axes, const Span *spans,
                        int32_t layer, int32_t weight, Quad *quads) {
    Span x = spans[0], y = axes > 1 ? spans[1] : (Span){{0, 0}, 0},
         z = axes > 2 ? spans[2] : (Span){{layer, layer}, 0};
    int32_t far = share_down(weight, z.fraction);
    int planes = axes > 2 ? 2 : 1;
#pragma GCC unroll 2
    for (int plane = 0; plane < planes; plane++) {
        weigh_quad(&quads[plane], plane ? far : weight - far, x.fraction, y.fraction);

#pragma GCC unroll 4
        for (int corner = 0; corner < CORNERS; corner++)
            quads[plane].texels[corner] =
                texel_at(texture, level, x.index[corner & 1], y.index[corner >> 1], z.index[plane]);
    }
    return planes;
}

#endif
