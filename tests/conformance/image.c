#include "image.h"

#include <math.h>
#include <string.h>

const Shape shapes[SHAPE_COUNT] = {
    [SHAPE_1D] = {"1D", .axes = 1},
    [SHAPE_2D] = {"2D", .axes = 2},
    [SHAPE_3D] = {"3D", .axes = 3},
    [SHAPE_CUBEMAP] = {"Cubemap", 2, .is_cube = true},
    [SHAPE_1D_LAYERED] = {"1DLayered", 1, .is_layered = true},
    [SHAPE_2D_LAYERED] = {"2DLayered", 2, .is_layered = true},
    [SHAPE_CUBEMAP_LAYERED] = {"CubemapLayered", 2, .is_layered = true, .is_cube = true},
};

size_t format_bytes(Format format) {
    return (size_t)(format.bits / 8) * (size_t)format.channels;
}

static double from_half(uint32_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = bits & 1023;
    if (exponent == 31) return NAN;
    return (bits >> 15 ? -1 : 1) * (exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24));
}

/* For values that are finite as halves. A fraction that rounds up carries into the exponent. */
static uint32_t to_half(double value) {
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    return (value < 0 ? 0x8000U : 0U) + ((uint32_t)(exponent + 14) << 10) +
           (uint32_t)rint(ldexp(fabs(value), 10 - exponent));
}

/* Every host that CUDA runs on is little-endian, so a narrow channel is the first bytes of a word. */
double channel_read(Format format, const void *bytes, int channel) {
    size_t size = (size_t)format.bits / 8;
    union {
        uint32_t bits;
        float single;
    } word = {0};
    memcpy(&word, (const char *)bytes + size * (size_t)channel, size);
    double range = (double)(1ULL << format.bits);
    if (format.kind == CHANNEL_FLOAT) return format.bits == 16 ? from_half(word.bits) : word.single;
    if (format.kind == CHANNEL_NORMALIZED) return word.bits / (range - 1);
    return format.kind == CHANNEL_SIGNED && word.bits >= range / 2 ? word.bits - range : word.bits;
}

void channel_write(Format format, void *bytes, int channel, double value) {
    size_t size = (size_t)format.bits / 8;
    union {
        uint32_t bits;
        float single;
    } word = {.single = (float)value};
    if (format.kind != CHANNEL_FLOAT) {
        double range = (double)(1ULL << format.bits), least = format.kind == CHANNEL_SIGNED ? -range / 2 : 0;
        if (format.kind == CHANNEL_NORMALIZED) value = rint(value * (range - 1));
        word.bits = (uint32_t)(int64_t)fmin(fmax(value, least), least + range - 1);
    } else if (format.bits == 16) {
        word.bits = to_half(value);
    }
    memcpy((char *)bytes + size * (size_t)channel, &word, size);
}

/* The axes differ in length, so that swapping two shows. The largest image has under 2^16 channels. */
Image image_describe(const Shape *shape, Format format, Storage storage, bool is_sparse) {
    Image image = {shape,
                   format,
                   storage,
                   is_sparse,
                   storage == STORAGE_MIPMAPPED ? MOST_LEVELS : 1,
                   .size = {32, 16, 1}};
    if (shape->axes == 1) image.size[0] = 256, image.size[1] = 1;
    if (shape->axes == 3) image.size[2] = 8;
    if (shape->is_layered) image.size[2] = shape->is_cube ? 2 : 5;
    if (shape->is_cube) image.size[1] = image.size[0], image.size[2] *= FACES;
    return image;
}

void image_set_tile(Image *image, const int tile[3]) {
    for (int axis = 0; axis < 3; axis++) {
        bool is_tiled = axis < image->shape->axes;
        image->tile[axis] = is_tiled ? tile[axis] : 1;
        if (is_tiled) image->size[axis] = tile[axis] << (image->levels > 1 ? image->levels - 1 : 1);
    }
}

int image_size(const Image *image, int level, int axis) {
    return axis < image->shape->axes ? image->size[axis] >> level : image->size[axis];
}

size_t image_level_bytes(const Image *image, int level) {
    size_t bytes = format_bytes(image->format);
    for (int axis = 0; axis < 3; axis++) bytes *= (size_t)image_size(image, level, axis);
    return bytes;
}

bool image_is_normalized(const Image *image) {
    return image->storage == STORAGE_MIPMAPPED || image->shape->is_cube;
}

bool image_is_resident(const Image *image, Texel texel) {
    int sum = texel.level;
    for (int axis = 0; image->is_sparse && axis < 3; axis++) sum += texel.at[axis] / image->tile[axis];
    return !image->is_sparse || sum % 2 == 0;
}

/* Permutes the numbers of `bits` bits. */
static uint32_t scramble(uint32_t number, int bits) {
    uint32_t mask = UINT32_MAX >> (32 - bits);
    for (int round = 0; round < 3; round++) {
        number = (number * 0x9E3779B1U + 0x7F4A7C15U) & mask;
        number ^= number >> bits / 2;
    }
    return number;
}

double image_value(const Image *image, Texel texel, int channel) {
    Format format = image->format;
    uint32_t number = 0;
    for (int axis = 3; axis-- > 0;)
        number = number * (uint32_t)image_size(image, texel.level, axis) + (uint32_t)texel.at[axis];
    for (int level = 0; level < texel.level; level++)
        number += (uint32_t)(image_level_bytes(image, level) / format_bytes(format));
    number = number * (uint32_t)format.channels + (uint32_t)channel;

    /* Floats are spread evenly from -1 to 1, so that one tolerance suits every blend of them. */
    if (format.kind == CHANNEL_FLOAT)
        return format.bits == 32 ? scramble(number, 24) * 0x1p-23 - 1
                                 : (scramble(number, 32) >> 20) * 0x1p-11 - 1;
    uint32_t bits = format.bits == 16 ? scramble(number + (number >> 16) * 12345, 16) : scramble(number, 32);
    return channel_read(format, &bits, 0);
}

void image_fill(const Image *image, Texel first, const int size[3], unsigned char *bytes) {
    for (int i = 0; i < size[0] * size[1] * size[2]; i++, bytes += format_bytes(image->format)) {
        Texel texel = {first.level,
                       {first.at[0] + i % size[0], first.at[1] + i / size[0] % size[1],
                        first.at[2] + i / size[0] / size[1]}};
        for (int channel = 0; channel < image->format.channels; channel++)
            channel_write(image->format, bytes, channel, image_value(image, texel, channel));
    }
}
