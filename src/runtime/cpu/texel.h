/* Texels: how their channels are stored, what a point fetch makes of them, and the way back for stores. */
#ifndef TEXPROBE_RUNTIME_CPU_TEXEL_H
#define TEXPROBE_RUNTIME_CPU_TEXEL_H

#include "numbers.h"

#include <texprobe/runtime.h>

enum { MOST_CHANNELS = 4, MOST_TEXEL_BYTES = 16 };

/* How one channel is stored and read. */
typedef enum Encoding {
    ENCODING_F32,
    ENCODING_F16,
    ENCODING_SRGB,
    ENCODING_UNORM8,
    ENCODING_UNORM16,
    ENCODING_UNORM10,
    ENCODING_UNORM2, /* the alpha beside three of 10 bits */
    ENCODING_SNORM8,
    ENCODING_SNORM16,
    /* From here on a fetch returns integers, which are never blended. */
    ENCODING_U8,
    ENCODING_U16,
    ENCODING_U32,
    ENCODING_S8,
    ENCODING_S16,
    ENCODING_S32,
} Encoding;

/* A texture reads a channel as its description says. A surface ignores srgb and normalized_values. */
Encoding tp_cpu_encoding(const tp_texture_desc *desc, int channel, bool on_surface);

/* The light that each sRGB code stands for, as a half. */
extern const uint16_t tp_cpu_srgb_halves[256];

INLINE int encoding_bits(Encoding encoding) {
    switch (encoding) {
    case ENCODING_UNORM2: return 2;
    case ENCODING_UNORM10: return 10;
    case ENCODING_F16:
    case ENCODING_UNORM16:
    case ENCODING_SNORM16:
    case ENCODING_U16:
    case ENCODING_S16: return 16;
    case ENCODING_F32:
    case ENCODING_U32:
    case ENCODING_S32: return 32;
    default: return 8;
    }
}

INLINE bool encoding_is_signed(Encoding encoding) {
    return encoding == ENCODING_SNORM8 || encoding == ENCODING_SNORM16 || encoding >= ENCODING_S8;
}

/* A channel's code, extended by its sign if it has one. */
INLINE uint32_t load_code(const unsigned char *texel, Encoding encoding, int channel) {
    int bits = encoding_bits(encoding);
    uint32_t code = 0;
    if (bits % 8) {
        memcpy(&code, texel, sizeof code);
        return code >> (10 * channel) & 0x3FF;
    }
    if (bits == 32) {
        memcpy(&code, texel + sizeof code * (size_t)channel, sizeof code);
    } else if (bits == 16) {
        uint16_t narrow;
        memcpy(&narrow, texel + sizeof narrow * (size_t)channel, sizeof narrow);
        code = narrow;
    } else {
        code = texel[channel];
    }
    return encoding_is_signed(encoding) ? (uint32_t)((int32_t)(code << (32 - bits)) >> (32 - bits)) : code;
}

/* The code that stands for 1 in a normalized channel. */
INLINE int32_t code_of_one(Encoding encoding) {
    return (1 << (encoding_bits(encoding) - encoding_is_signed(encoding))) - 1;
}

/* The most negative code lies below -1, and reads as -1. */
INLINE uint32_t normalize(int32_t code, int32_t one) {
    return bits_of((float)(code < -one ? -one : code) / (float)one);
}

/* The 32 bits that a point fetch returns for a code. */
INLINE uint32_t decode(uint32_t code, Encoding encoding) {
    if (encoding == ENCODING_F32 || encoding >= ENCODING_U8) return code;
    if (encoding == ENCODING_F16) return half_to_float(code);
    if (encoding == ENCODING_SRGB) return half_to_float(tp_cpu_srgb_halves[code]);
    return normalize((int32_t)code, code_of_one(encoding));
}

/* Converts 32 bits, a float or an integer as the encoding has it, and puts them in a channel that is still 0.
 */
void tp_cpu_encode(unsigned char *texel, Encoding encoding, int channel, uint32_t value);

/* For fetches that return halves: rounds to the nearest, and ties to even. */
uint32_t tp_cpu_nearest_half(uint32_t bits);

#endif
