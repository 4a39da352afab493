#include "texels.h"

#include "allocate.h"

/* Beyond this the texels repeat, which is quicker than drawing them. 4,099 is a prime, so rows differ. */
enum { PERIOD_BYTES = 16 * 4099 };

/* The exponents that a float texture's texels have, with the bias. A narrow range makes sums cancel, and a
 * wide one shows how they are cut. */
typedef struct Exponents {
    int32_t low, high;
    bool has_specials, is_round;
} Exponents;

static Exponents draw_exponents(Random *random, int32_t bias) {
    static const int32_t spreads[] = {0, 2, 6, 14, 29};
    Exponents range = {.high = bias};
    if (one_in(random, 3)) range.high = one_in(random, 2) ? 2 * bias : random_integer(random, 0, 30);
    range.low = (int32_t)larger(range.high - RANDOM_ITEM(random, spreads), 0);
    range.has_specials = one_in(random, 4);
    range.is_round = one_in(random, 6);
    return range;
}

static void draw_floats(Random *random, size_t channel_bytes, size_t bytes, Texels *texels) {
    int fraction_bits = channel_bytes == 4 ? FLOAT_FRACTION_BITS : HALF_FRACTION_BITS;
    int32_t bias = channel_bytes == 4 ? FLOAT_BIAS : HALF_BIAS;
    uint32_t infinity = (uint32_t)(2 * bias + 1) << fraction_bits, fraction = (1U << fraction_bits) - 1;
    Exponents range = draw_exponents(random, bias);
    texels->largest =
        2.0 * float_of((uint32_t)(larger(range.high, 1) - bias + FLOAT_BIAS) << FLOAT_FRACTION_BITS);
    for (size_t at = 0; at < bytes; at += channel_bytes) {
        uint32_t bits = (uint32_t)random_bits(random) & ~infinity;
        if (range.is_round) bits = one_in(random, 3) ? bits | fraction : bits & ~(fraction >> 2);
        if (range.has_specials && one_in(random, 4)) {
            bits |= one_in(random, 3) ? infinity : 0;
            bits &= one_in(random, 4) ? ~0U : ~fraction;
        } else {
            bits |= (uint32_t)random_integer(random, range.low, range.high) << fraction_bits;
        }
        memcpy(texels->data + at, &bits, channel_bytes);
    }
}

/* Some textures hold mostly the least and the largest codes, which 16 random bits hardly ever are. */
static void draw_integers(Random *random, size_t bytes, unsigned char *texels) {
    static const uint16_t extremes[] = {0, 0, 1, 0x7F7F, 0x7FFF, 0x8000, 0x8001, 0x8080, 0xFFFF, 0xFFFF};
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
        memcpy(texels + at, &(uint64_t){random_bits(random)}, sizeof(uint64_t));
    if (!one_in(random, 5)) return;
    for (size_t at = 0; at < bytes; at += sizeof *extremes)
        if (!one_in(random, 8)) memcpy(texels + at, &RANDOM_ITEM(random, extremes), sizeof *extremes);
}

Texels draw_texels(Random *random, const tp_texture_desc *desc) {
    const tp_format_info *format = tp_find_format(desc->format);
    size_t bytes = 0;
    for (size_t level = 0; level < desc->levels; level++) bytes += tp_level_bytes(desc, level);
    size_t drawn = bytes < PERIOD_BYTES ? bytes : PERIOD_BYTES;
    Texels texels = {.data = allocate(bytes + sizeof(uint64_t), 1), .bytes = bytes, .largest = 1};
    if (format->kind == TP_KIND_FLOAT)
        draw_floats(random, format->channel_bits / 8, drawn, &texels);
    else
        draw_integers(random, drawn, texels.data);
    for (size_t at = drawn; at < bytes; at += drawn)
        memcpy(texels.data + at, texels.data, bytes - at < drawn ? bytes - at : drawn);
    return texels;
}
