/* The rules of address.h and blend.h again, in a form that the compiler turns into vector instructions. A run
 * of points goes through one stage after another, each a loop with no branch over arrays of one entry a
 * point. What blend.h does with shifts is done here with floats and doubles, in which every step is exact.
 * Only the loads of texels stay scalar, and as nothing waits for them, their cache misses overlap. */
#include "bulk.h"

#include "blend.h"

#if defined(__x86_64__) && defined(__GLIBC__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

enum { MOST_TAPS = 2 * CORNERS };

typedef struct Run {
    int count;
    bool meets_border;
    int32_t index[3][2][RUN_POINTS], fraction[3][RUN_POINTS];
    const unsigned char *texels[MOST_TAPS][RUN_POINTS];
    int32_t weights[MOST_TAPS][RUN_POINTS];
    uint32_t codes[MOST_TAPS][RUN_POINTS]; /* of one channel; halves have become floats */
    uint32_t results[RUN_POINTS];
    int32_t is_left[RUN_POINTS];
} Run;

bool tp_cpu_bulk_suits(const Resource *texture) {
    return texture->is_linear && texture->level_count == 1 && !texture->shape->cubemap &&
           !texture->is_packed && texture->encodings[0] != ENCODING_SRGB;
}

/* Points between the centres of the outer texels need no address mode. The others go through span_at. */
INLINE void find_spans(const Resource *texture, const float *coords, int axes, int axis, Run *run) {
    const Level *level = texture->levels;
    int32_t size = level->size[axis], is_outer[RUN_POINTS], has_outer = 0;
    bool is_normalized = texture->has_normalized_coords;
    float to_fixed_point = (float)(1 << (is_normalized ? level->normalized_bits[axis] : POSITION_BITS));
    double to_position = is_normalized ? (double)size * (1 << POSITION_BITS) / to_fixed_point : 1;
    uint32_t end = bits_of(is_normalized ? 1 : (float)size);
    for (int i = 0; i < run->count; i++) {
        uint32_t bits = bits_of(coords[i * axes + axis]);
        int32_t fixed = (int32_t)(float_of(bits & -(uint32_t)(bits < end)) * to_fixed_point);
        int32_t steps = (((int32_t)(fixed * to_position) + 1) >> 1) - STEPS / 2;
        run->index[axis][0][i] = steps >> STEP_BITS;
        run->index[axis][1][i] = (steps >> STEP_BITS) + 1;
        run->fraction[axis][i] = steps & (STEPS - 1);
        has_outer |= is_outer[i] = (uint32_t)(steps >> STEP_BITS) >= (uint32_t)size - 1;
    }
    run->meets_border |= has_outer && texture->address[axis] == TP_ADDRESS_BORDER;
    for (int i = 0; has_outer && i < run->count; i++) {
        if (!is_outer[i]) continue;
        Span span = span_at(texture->address[axis], size,
                            position_on(texture, level, axis, bits_of(coords[i * axes + axis])));
        run->index[axis][0][i] = span.index[0], run->index[axis][1][i] = span.index[1];
        run->fraction[axis][i] = span.fraction;
    }
}

/* An axis that the shape lacks stays at one index: 0, or the layer. */
INLINE void fix_axis(const Resource *texture, const tp_sample_desc *points, size_t first, int axis,
                     Run *run) {
    const int32_t *layers = axis == 2 && points->layers ? points->layers + first : NULL;
    uint32_t last = axis == 2 ? (uint32_t)texture->layers - 1 : 0;
    for (int i = 0; i < run->count; i++) {
        uint32_t layer = (uint32_t)(layers ? layers[i] : points->layer);
        run->index[axis][0][i] = (int32_t)(layer < last ? layer : last);
        run->fraction[axis][i] = 0;
    }
}

INLINE void find_texels(const Resource *texture, int tap, Run *run) {
    const Level *level = texture->levels;
    const int32_t *x = run->index[0][tap & 1], *y = run->index[1][tap >> 1 & 1], *z = run->index[2][tap >> 2];
    const unsigned char *origin = level->texels;
    /* The rules hold a pitch to 31 bits. Products of 32 are quicker. */
    uint32_t texel_bytes = (uint32_t)level->stride[0], pitch_bytes = (uint32_t)level->stride[1];
    uint32_t rows = (uint32_t)level->size[1];
    if (run->meets_border || (uint64_t)rows * (uint32_t)(level->size[2] * texture->layers) > UINT32_MAX)
        for (int i = 0; i < run->count; i++) run->texels[tap][i] = texel_at(texture, level, x[i], y[i], z[i]);
    else
        for (int i = 0; i < run->count; i++)
            run->texels[tap][i] = origin + ((uint64_t)((uint32_t)z[i] * rows + (uint32_t)y[i]) * pitch_bytes +
                                            (uint64_t)(uint32_t)x[i] * texel_bytes);
}

INLINE void find_weights(int plane, Run *run) {
    for (int i = 0; i < run->count; i++) {
        int32_t far = run->fraction[2][i];
        Quad quad;
        weigh_quad(&quad, plane ? far : STEPS - far, run->fraction[0][i], run->fraction[1][i]);
        for (int corner = 0; corner < CORNERS; corner++)
            run->weights[plane * CORNERS + corner][i] = quad.weights[corner];
    }
}

INLINE void load_codes(int taps, Encoding encoding, int channel, Run *run) {
    for (int i = 0; i < run->count; i++)
        for (int tap = 0; tap < taps; tap++)
            run->codes[tap][i] = load_code(run->texels[tap][i], encoding, channel);
    for (int tap = 0; encoding == ENCODING_F16 && tap < taps; tap++)
        for (int i = 0; i < run->count; i++) run->codes[tap][i] = half_to_float(run->codes[tap][i]);
}

INLINE void sum_integers(int taps, Encoding encoding, Run *run) {
    for (int i = 0; i < run->count; i++) {
        int32_t sum = 0;
        for (int tap = 0; tap < taps; tap++) sum += (int32_t)run->codes[tap][i] * run->weights[tap][i];
        run->results[i] = normalize_sum(sum, encoding);
    }
}

INLINE float two_to_the(int32_t biased_exponent) {
    return float_of((uint32_t)biased_exponent << FLOAT_FRACTION_BITS);
}

/* The exact sum of a quad whose texels have been cut, and the biased exponent of its largest. */
typedef struct QuadSum {
    double value;
    int32_t exponent;
} QuadSum;

/* Leaves a point whose texels are not finite, or so small that the scaling would leave the floats. */
INLINE QuadSum sum_floats(Run *run, int i, int first_tap, int taps, Encoding encoding) {
    int32_t kept_bits = precision_of(encoding).fraction_bits + GUARD_BITS, largest = 0, is_special = 0;
    int32_t least = encoding == ENCODING_F32 ? 64 : FLOAT_BIAS - HALF_BIAS + 1;
    uint32_t bits[CORNERS];
    for (int corner = 0; corner < taps; corner++) {
        uint32_t code = run->codes[first_tap + corner][i],
                 is_finite = (code & FLOAT_INFINITY) != FLOAT_INFINITY;
        is_special |= !is_finite;
        bits[corner] = code & -(is_finite & (run->weights[first_tap + corner][i] != 0));
        int32_t magnitude = (int32_t)(bits[corner] & ~FLOAT_SIGN);
        largest = magnitude > largest ? magnitude : largest;
    }
    int32_t exponent = largest >> FLOAT_FRACTION_BITS;
    run->is_left[i] |= is_special | ((largest != 0) & (exponent < least));
    exponent = exponent < least ? least : exponent;
    float scale = two_to_the(2 * FLOAT_BIAS + kept_bits - exponent);
    double sum = 0;
    for (int corner = 0; corner < taps; corner++)
        sum += (double)(int32_t)(float_of(bits[corner]) * scale) * run->weights[first_tap + corner][i];
    return (QuadSum){sum * two_to_the(exponent - kept_bits - STEP_BITS), exponent};
}

/* Down to a multiple of `unit`. Adding 2^52 units leaves a double no bits for less. */
INLINE double floor_to(double value, double unit) {
    double nearest = (value + unit * 0x1.8p52) - unit * 0x1.8p52;
    return nearest - (nearest > value ? unit : 0);
}

INLINE void blend_float_run(int taps, Encoding encoding, Run *run) {
    int fraction_bits = precision_of(encoding).fraction_bits;
    uint64_t half_unit = 1ULL << (DOUBLE_FRACTION_BITS - 1 - fraction_bits);
    for (int i = 0; i < run->count; i++) {
        QuadSum sum = sum_floats(run, i, 0, taps < CORNERS ? taps : CORNERS, encoding);
        if (taps > CORNERS) {
            QuadSum far = sum_floats(run, i, CORNERS, CORNERS, encoding);
            int32_t exponent = (far.exponent > sum.exponent ? far.exponent : sum.exponent) | EXPONENT_STEP;
            double unit = two_to_the(exponent - fraction_bits - GUARD_BITS - STEP_BITS - EXPONENT_STEP);
            sum.value = floor_to(sum.value, unit) + floor_to(far.value, unit);
        }
        uint32_t result =
            bits_of((float)double_of((bits_of_double(sum.value) + half_unit) & -(2 * half_unit)));
        uint32_t magnitude = result & ~FLOAT_SIGN;
        /* A zero may be -0 only if the first texel is negative. A subnormal half has fewer bits. */
        run->is_left[i] |= (magnitude == 0) & (int32_t)(run->codes[0][i] >> 31);
        if (encoding == ENCODING_F16) run->is_left[i] |= magnitude - 1 < bits_of(0x1p-14F);
        run->results[i] = result;
    }
}

INLINE void blend_channel(int taps, Encoding encoding, int channel, Run *run) {
    load_codes(taps, encoding, channel, run);
    if (encoding <= ENCODING_F16)
        blend_float_run(taps, encoding, run);
    else
        sum_integers(taps, encoding, run);
}

INLINE void sample_run(const Resource *texture, const tp_sample_desc *points, size_t first, int axes,
                       Run *run) {
    int taps = 1 << axes, channels = texture->channels;
    for (int axis = 0; axis < axes; axis++)
        find_spans(texture, points->coords + first * (size_t)axes, axes, axis, run);
    for (int axis = axes; axis < 3; axis++) fix_axis(texture, points, first, axis, run);
    for (int tap = 0; tap < taps; tap++) find_texels(texture, tap, run);
    for (int plane = 0; plane * CORNERS < taps; plane++) find_weights(plane, run);
    for (int channel = 0; channel < channels; channel++) {
        switch (texture->encodings[0]) {
        case ENCODING_F32: blend_channel(taps, ENCODING_F32, channel, run); break;
        case ENCODING_F16: blend_channel(taps, ENCODING_F16, channel, run); break;
        case ENCODING_UNORM8: blend_channel(taps, ENCODING_UNORM8, channel, run); break;
        case ENCODING_SNORM8: blend_channel(taps, ENCODING_SNORM8, channel, run); break;
        case ENCODING_UNORM16: blend_channel(taps, ENCODING_UNORM16, channel, run); break;
        default: blend_channel(taps, ENCODING_SNORM16, channel, run);
        }
        float *out = (float *)points->out + first * (size_t)channels + channel;
        for (int i = 0; i < run->count; i++) out[(ptrdiff_t)i * channels] = float_of(run->results[i]);
    }
}

FOR_EACH_PROCESSOR static void sample_by_axes(const Resource *texture, const tp_sample_desc *points,
                                              size_t first, Run *restrict run) {
    if (texture->shape->axes == 1)
        sample_run(texture, points, first, 1, run);
    else if (texture->shape->axes == 2)
        sample_run(texture, points, first, 2, run);
    else
        sample_run(texture, points, first, 3, run);
}

bool tp_cpu_bulk_sample(const Resource *texture, const tp_sample_desc *points, size_t first, int count,
                        int32_t is_left[RUN_POINTS]) {
    Run run;
    run.count = count;
    run.meets_border = false;
    memset(run.is_left, 0, sizeof run.is_left);
    sample_by_axes(texture, points, first, &run);
    int32_t any = 0;
    for (int i = 0; i < RUN_POINTS; i++) any |= is_left[i] = run.is_left[i];
    return any;
}
