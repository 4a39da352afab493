/* Each block has two end colours and an index for each texel. With both ends alike and every index 0, a texel
 * is the first end, and no decoder's way of interpolating matters. */
#include "blocks.h"

typedef struct Writer {
    unsigned char *bytes;
    size_t at_bit;
    uint64_t *seed;
} Writer;

static void put(Writer *writer, uint64_t value, unsigned bits) {
    for (unsigned bit = 0; bit < bits; bit++, writer->at_bit++)
        writer->bytes[writer->at_bit / 8] |= (unsigned char)((value >> bit & 1) << writer->at_bit % 8);
}

double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

/* Each channel is off or full, because decoders widen the steps between in different ways. */
static void put_bc1(Writer *writer, double colour[3]) {
    static const unsigned masks[] = {0xf800, 0x07e0, 0x001f};
    unsigned end = 0;
    for (int channel = 0; channel < 3; channel++) {
        colour[channel] = (double)random_below(writer->seed, 2);
        if (colour[channel] > 0) end |= masks[channel];
    }
    put(writer, end | end << 16, 64);
}

static double put_bc2_alpha(Writer *writer) {
    size_t alpha = random_below(writer->seed, 16);
    put(writer, alpha * 0x1111111111111111, 64);
    return (double)alpha / 15;
}

static double put_bc4(Writer *writer, bool is_signed) {
    int end = (int)random_below(writer->seed, 255) - (is_signed ? 127 : 0);
    put(writer, (uint64_t)(end & 255) * 0x101, 64);
    return end / (is_signed ? 127.0 : 255.0);
}

/* The mode with one region and ends of 10 bits. An end is scaled to 16 bits, and then to the bits of a half.
 */
static void put_bc6h(Writer *writer, bool is_signed, double colour[3]) {
    uint64_t end = 0;
    for (unsigned channel = 0; channel < 3; channel++) {
        unsigned size = (is_signed ? 200 : 400) + (unsigned)random_below(writer->seed, 40);
        bool negative = is_signed && random_below(writer->seed, 2);
        end |= (uint64_t)(negative ? 1024 - size : size) << 10 * channel;
        colour[channel] =
            half_value((uint16_t)((size * 64 + 32) * 31 / (is_signed ? 32 : 64) | (negative ? 0x8000 : 0)));
    }
    put(writer, 3, 5);
    put(writer, end | end << 30, 60);
}

/* Mode 6: ends of 7 bits, and an eighth that the channels share and that we leave 0. */
static void put_bc7(Writer *writer, double colour[4]) {
    put(writer, 1 << 6, 7);
    for (int channel = 0; channel < 4; channel++) {
        size_t end = random_below(writer->seed, 128);
        put(writer, end | end << 7, 14);
        colour[channel] = (double)end * 2 / 255;
    }
}

void make_block(tp_format format, uint64_t *seed, void *block, double colour[4]) {
    Writer writer = {memset(block, 0, tp_format_bytes(format)), 0, seed};
    colour[3] = 1;
    if (format == TP_FORMAT_BC2) colour[3] = put_bc2_alpha(&writer);
    if (format == TP_FORMAT_BC3) colour[3] = put_bc4(&writer, false);
    switch (format) {
    case TP_FORMAT_BC1:
    case TP_FORMAT_BC2:
    case TP_FORMAT_BC3: put_bc1(&writer, colour); break;
    case TP_FORMAT_BC6H:
    case TP_FORMAT_BC6H_SIGNED: put_bc6h(&writer, format == TP_FORMAT_BC6H_SIGNED, colour); break;
    case TP_FORMAT_BC7: put_bc7(&writer, colour); break;
    default:
        for (size_t channel = 0; channel < tp_format_channels(format); channel++)
            colour[channel] =
                put_bc4(&writer, format == TP_FORMAT_BC4_SIGNED || format == TP_FORMAT_BC5_SIGNED);
    }
}
