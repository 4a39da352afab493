/* What a handle stands for: a texture or a surface, with its description turned into the unit's own numbers.
 */
#ifndef TEXPROBE_RUNTIME_CPU_RESOURCE_H
#define TEXPROBE_RUNTIME_CPU_RESOURCE_H

#include "layout.h"
#include "texel.h"

#include <texprobe/cpu.h>

/* Levels of detail, and weights, count 256ths. */
enum { STEP_BITS = 8, STEPS = 1 << STEP_BITS };

typedef struct Level {
    unsigned char *texels;
    int32_t size[3];        /* the third is 1 unless the texture is 3D */
    int normalized_bits[3]; /* of fraction, that a normalized coordinate is cut to before it is scaled */
    size_t stride[3];       /* in bytes; the third also leads from one layer or face to the next */
} Level;

typedef struct Resource {
    unsigned long long handle; /* 0 once it is destroyed */
    unsigned generation;
    struct Resource *next_spare;

    const Shape *shape;
    bool is_surface, is_buffer;
    bool is_packed; /* its channels have 10, 10, 10 and 2 bits */
    int channels;
    Encoding encodings[MOST_CHANNELS];
    int32_t layers, level_count;
    Level levels[MAX_LEVELS];

    bool has_normalized_coords, is_linear, blends_levels, is_seamless;

    tp_address address[3];
    int32_t lod_bias, min_lod, max_lod;
    unsigned char
        border[MOST_TEXEL_BYTES]; /* a texel like the others; of 16-bit channels if they are packed */
} Resource;

/* A channel of a packed texel, or of its texture's border, in 16 bits. */
static inline uint16_t widened_code(const Resource *texture, const unsigned char *texel, int channel) {
    if (texel == texture->border) return (uint16_t)load_code(texel, ENCODING_UNORM16, channel);
    uint32_t code = load_code(texel, texture->encodings[channel], channel);
    return (uint16_t)(texture->encodings[channel] == ENCODING_UNORM2 ? code * 0x5555 : code << 6 | code >> 4);
}

/* For a handle that is known to be good. */
const Resource *tp_cpu_resource(unsigned long long handle);

/* The resource of a call. Stops if the handle is not a live CPU one, of the kind that the call needs. */
const Resource *tp_cpu_resolve(const tp_cpu_call *call, bool wants_surface);

/* Prints the message after the wrapper's name, and aborts. */
__attribute__((format(printf, 2, 3))) _Noreturn void tp_cpu_stop(const tp_cpu_call *call, const char *format,
                                                                 ...);

/* The geometry of a call's instruction, as the shape that has it. */
const Shape *tp_cpu_geometry(const tp_cpu_call *call);

/* The value of one of the form's groups, counted from 0. */
static inline int form_field(const tp_cpu_call *call, unsigned mask) {
    return (int)((call->form & mask) >> __builtin_ctz(mask));
}

#endif
