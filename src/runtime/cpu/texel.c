#include "texel.h"

#include "format.h"

/* As measured. The values have 8 bits or fewer, and are not always the nearest to the standard's curve. */
const uint16_t tp_cpu_srgb_halves[256] = {
    0x0000, 0x0D00, 0x1100, 0x1380, 0x1500, 0x1640, 0x1780, 0x1860, 0x1900, 0x19A0, 0x1A40, 0x1AE0, 0x1B80,
    0x1C20, 0x1C80, 0x1CE0, 0x1D50, 0x1DC0, 0x1E30, 0x1EB0, 0x1F30, 0x1FB0, 0x2018, 0x2060, 0x20B0, 0x20F8,
    0x2148, 0x21A0, 0x21F0, 0x2248, 0x22A8, 0x2300, 0x2360, 0x23D0, 0x2418, 0x2450, 0x2488, 0x24C0, 0x24F8,
    0x2530, 0x2570, 0x25B0, 0x25F0, 0x2630, 0x2670, 0x26B8, 0x2700, 0x2748, 0x2790, 0x27E0, 0x2818, 0x2840,
    0x2868, 0x2890, 0x28B8, 0x28E0, 0x2910, 0x2940, 0x2968, 0x2998, 0x29C8, 0x29F8, 0x2A28, 0x2A60, 0x2A90,
    0x2AC0, 0x2B00, 0x2B30, 0x2B60, 0x2BA0, 0x2BD0, 0x2C08, 0x2C28, 0x2C40, 0x2C60, 0x2C80, 0x2CA0, 0x2CC0,
    0x2CE0, 0x2D00, 0x2D20, 0x2D48, 0x2D68, 0x2D88, 0x2DB0, 0x2DD0, 0x2DF8, 0x2E18, 0x2E40, 0x2E68, 0x2E88,
    0x2EB0, 0x2ED8, 0x2F00, 0x2F28, 0x2F50, 0x2F80, 0x2FA0, 0x2FD0, 0x3000, 0x3010, 0x3028, 0x3040, 0x3058,
    0x3070, 0x3088, 0x30A0, 0x30B8, 0x30D0, 0x30E8, 0x3100, 0x3118, 0x3130, 0x3148, 0x3160, 0x3180, 0x3198,
    0x31B0, 0x31D0, 0x31E8, 0x3200, 0x3220, 0x3238, 0x3258, 0x3270, 0x3290, 0x32B0, 0x32C8, 0x32E8, 0x3308,
    0x3328, 0x3340, 0x3360, 0x3380, 0x33A0, 0x33C0, 0x33E0, 0x3400, 0x3410, 0x3420, 0x3430, 0x3440, 0x3450,
    0x3468, 0x3478, 0x3488, 0x3498, 0x34A8, 0x34C0, 0x34D0, 0x34E0, 0x34F0, 0x3508, 0x3518, 0x3528, 0x3540,
    0x3550, 0x3568, 0x3578, 0x3590, 0x35A0, 0x35B0, 0x35C8, 0x35E0, 0x35F0, 0x3608, 0x3618, 0x3630, 0x3640,
    0x3658, 0x3670, 0x3688, 0x3698, 0x36B0, 0x36C8, 0x36D8, 0x36F0, 0x3708, 0x3720, 0x3738, 0x3750, 0x3768,
    0x3780, 0x3790, 0x37B0, 0x37C0, 0x37E0, 0x37F0, 0x3808, 0x3810, 0x3820, 0x3828, 0x3838, 0x3848, 0x3850,
    0x3860, 0x3868, 0x3878, 0x3888, 0x3890, 0x38A0, 0x38B0, 0x38B8, 0x38C8, 0x38D8, 0x38E0, 0x38F0, 0x3900,
    0x3908, 0x3918, 0x3928, 0x3938, 0x3948, 0x3950, 0x3960, 0x3970, 0x3980, 0x3990, 0x3998, 0x39A8, 0x39B8,
    0x39C8, 0x39D8, 0x39E8, 0x39F8, 0x3A08, 0x3A18, 0x3A28, 0x3A38, 0x3A48, 0x3A58, 0x3A68, 0x3A78, 0x3A88,
    0x3A98, 0x3AA8, 0x3AB8, 0x3AC8, 0x3AD8, 0x3AE8, 0x3AF8, 0x3B08, 0x3B18, 0x3B28, 0x3B40, 0x3B50, 0x3B60,
    0x3B70, 0x3B80, 0x3B90, 0x3BA0, 0x3BB0, 0x3BD0, 0x3BE0, 0x3BF0, 0x3C00};

Encoding tp_cpu_encoding(const tp_texture_desc *desc, int channel, bool on_surface) {
    const tp_format_info *format = tp_find_format(desc->format);
    size_t bits = format->channel_bits;
    bool is_alpha = channel > 0 && (size_t)channel + 1 == format->channels;
    bool is_signed = format->kind == TP_KIND_SIGNED || format->kind == TP_KIND_SNORM;
    if (format->kind == TP_KIND_FLOAT) return bits == 32 ? ENCODING_F32 : ENCODING_F16;
    if (desc->format == TP_FORMAT_UNORM10X3_2) return is_alpha ? ENCODING_UNORM2 : ENCODING_UNORM10;
    if (desc->srgb && !on_surface && !is_alpha) return ENCODING_SRGB;
    if (holds_integers(format) && (on_surface || !desc->normalized_values))
        return (Encoding)((is_signed ? ENCODING_S8 : ENCODING_U8) + bits / 16);
    return (Encoding)((is_signed ? ENCODING_SNORM8 : ENCODING_UNORM8) + bits / 16);
}

/* The magnitude of a float that is no NaN as a half, with 32 more bits of fraction. */
static uint64_t long_half(uint32_t bits) {
    int64_t exponent = (int64_t)(bits >> FLOAT_FRACTION_BITS & 0xFF) - FLOAT_BIAS + HALF_BIAS;
    int64_t mantissa = (int64_t)((bits & 0x7FFFFF) | 0x800000) << (32 - 13);
    if (exponent < 1) return (uint64_t)shift_down(mantissa, 1 - exponent);
    return (uint64_t)(((exponent - 1) << (32 + HALF_FRACTION_BITS)) + mantissa);
}

uint32_t tp_cpu_nearest_half(uint32_t bits) {
    if (is_nan(bits)) return HALF_NAN;
    uint64_t exact = long_half(bits), rounded = (exact + 0x7FFFFFFF + (exact >> 32 & 1)) >> 32;
    return (bits >> 16 & HALF_SIGN) | (uint32_t)smaller((int64_t)rounded, HALF_INFINITY);
}

/* Rounds towards zero, so no finite value becomes infinite. A NaN keeps the top of its payload. */
static uint32_t truncated_half(uint32_t bits) {
    uint32_t sign = bits >> 16 & HALF_SIGN, payload = bits >> 13 & 0x3FF;
    if ((bits & FLOAT_INFINITY) == FLOAT_INFINITY)
        return sign | HALF_INFINITY | (is_nan(bits) && !payload ? 1 : payload);
    return sign | (uint32_t)smaller((int64_t)(long_half(bits) >> 32), HALF_INFINITY - 1);
}

/* The magnitude is cut to four bits more than the code has, then scaled, and rounded with halves down. */
static uint32_t normalized_code(uint32_t bits, Encoding encoding) {
    bool is_negative = bits & FLOAT_SIGN;
    if (is_negative && !encoding_is_signed(encoding)) return 0;
    int64_t one = code_of_one(encoding);
    int fraction_bits = bit_length((uint64_t)one) + 4;
    int64_t fixed = smaller(to_fixed(bits & ~FLOAT_SIGN, fraction_bits), 1 << fraction_bits);
    int64_t code = (fixed * one + (1 << (fraction_bits - 1)) - 1) >> fraction_bits;
    return (uint32_t)(is_negative ? -code : code);
}

/* A number from 1 to 2, times a power of two that no double could hold. */
typedef struct Huge {
    double mantissa;
    int64_t exponent;
} Huge;

static Huge times(Huge a, Huge b) {
    Huge product = {a.mantissa * b.mantissa, a.exponent + b.exponent};
    while (product.mantissa >= 2) product.mantissa /= 2, product.exponent++;
    while (product.mantissa < 1) product.mantissa *= 2, product.exponent--;
    return product;
}

static Huge power(double base, int exponent) {
    Huge product = {1, 0}, square = times(product, (Huge){base, 0});
    for (; exponent; exponent /= 2, square = times(square, square))
        if (exponent % 2) product = times(product, square);
    return product;
}

/* Whether the light's sRGB value is at least `value`. The driver, which converts a border colour, takes
 * 0.41666 for the standard's exponent of 1 / 2.4. With no pow() at hand, both sides are raised to the
 * 50,000th power. */
static bool reaches(float light, double value) {
    if (!(light >= 0.0031308)) return light * 12.92 >= value;
    Huge left = power(light, 20833), right = power((value + 0.055) / 1.055, 50000);
    return left.exponent == right.exponent ? left.mantissa >= right.mantissa : left.exponent > right.exponent;
}

static uint32_t srgb_code(float light) {
    uint32_t code = 0;
    for (uint32_t step = 128; step; step /= 2)
        if (reaches(light, (code + step - 0.5) / 255)) code += step;
    return code;
}

/* For sRGB the value is from 0 to 1. */
static uint32_t code_of(uint32_t value, Encoding encoding) {
    int64_t count = (int64_t)1 << encoding_bits(encoding);
    if (encoding == ENCODING_F32) return value;
    if (encoding == ENCODING_F16) return truncated_half(value);
    if (encoding == ENCODING_SRGB) return srgb_code(float_of(value));
    /* The top four bits of a code of ten, scaled from 15 to 3. */
    if (encoding == ENCODING_UNORM2) return ((normalized_code(value, ENCODING_UNORM10) >> 6) + 2) / 5;
    if (encoding < ENCODING_U8) return normalized_code(value, encoding);
    return (uint32_t)(encoding_is_signed(encoding) ? clamp((int32_t)value, -count / 2, count / 2 - 1)
                                                   : smaller(value, count - 1));
}

void tp_cpu_encode(unsigned char *texel, Encoding encoding, int channel, uint32_t value) {
    uint32_t code = code_of(value, encoding), packed;
    size_t bits = (size_t)encoding_bits(encoding);
    if (bits % 8 == 0) {
        memcpy(texel + bits / 8 * (size_t)channel, &code, bits / 8);
        return;
    }
    memcpy(&packed, texel, sizeof packed);
    packed |= code << (10 * channel);
    memcpy(texel, &packed, sizeof packed);
}
