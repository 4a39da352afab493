#include "blend.h"

/* As in IEEE 754, opposite infinities give NaN, and a sum is -0 only if every term is. */
uint32_t tp_cpu_blend_special(const Quad *quads, int count, Encoding encoding, int channel,
                              const Sum *finite) {
    Precision precision = precision_of(encoding);
    uint32_t nan = precision.sign - 1, infinity = 0, zero = precision.sign;
    for (int i = 0; i < count; i++)
        for (int corner = 0; corner < CORNERS; corner++) {
            if (!(quads[i].members >> corner & 1)) continue;
            uint32_t bits = load_float(&quads[i], corner, encoding, channel),
                     magnitude = bits & ~precision.sign;
            if (magnitude > precision.infinity) return nan;
            if (magnitude == precision.infinity && infinity && infinity != bits) return nan;
            if (magnitude == precision.infinity) infinity = bits;
            bool is_zero = encoding == ENCODING_F32 ? !(bits & precision.infinity) : !magnitude;
            zero &= is_zero ? bits : 0;
        }
    if (infinity) return infinity;
    return finite->value ? round_sum(*finite, encoding) : zero;
}

/* The filter sees channels of 10 and 2 bits as 16, with their bits repeated. */
static uint32_t blend_packed(const Resource *texture, const Quad *quads, int count, int channel) {
    Quad widened[MOST_QUADS];
    uint16_t codes[MOST_QUADS][CORNERS];
    for (int i = 0; i < count; i++) {
        widened[i] = quads[i];
        for (int corner = 0; corner < CORNERS; corner++) {
            codes[i][corner] = widened_code(texture, quads[i].texels[corner], channel);
            widened[i].texels[corner] = (const unsigned char *)&codes[i][corner];
        }
    }
    return blend(widened, count, ENCODING_UNORM16, 0);
}

uint32_t tp_cpu_blend(const Resource *texture, const Quad *quads, int count, int channel) {
    return texture->is_packed ? blend_packed(texture, quads, count, channel)
                              : blend(quads, count, texture->encodings[channel], channel);
}
