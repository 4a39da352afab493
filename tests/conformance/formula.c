#include "formula.h"

#include <math.h>
#include <string.h>
#include <surface_types.h>

/* Weights have 8 bits, and texels lie up to 2 apart. */
static const double linear_tolerance = 4.0 / 256, half_tolerance = 0x1p-11;

static int clamp(int index, int size) {
    return index < 0 ? 0 : index >= size ? size - 1 : index;
}

int major_axis(const Point *point) {
    int major = 0;
    for (int axis = 1; axis < 3; axis++)
        if (fabs(point->at[axis]) > fabs(point->at[major])) major = axis;
    return major;
}

/* Where a point lies in texels of `level`. For a shape with layers or faces, place[2] is the index of one. */
static void locate(const Image *image, const Point *point, int level, double place[3]) {
    const Shape *shape = image->shape;
    memcpy(place, point->at, sizeof point->at);
    if (shape->axes < 3) place[2] = point->layer;
    if (shape->is_cube) {
        double x = point->at[0], y = point->at[1], z = point->at[2];
        const double across[FACES][2] = {{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}};
        int major = major_axis(point), face = 2 * major + (point->at[major] < 0);
        for (int axis = 0; axis < 2; axis++)
            place[axis] = (across[face][axis] / fabs(point->at[major]) + 1) / 2;
        place[2] = FACES * (int)point->layer + face;
    }
    for (int axis = 0; axis < shape->axes; axis++) {
        if (image_is_normalized(image)) place[axis] *= image_size(image, level, axis);
        place[axis] += point->offset[axis];
    }
}

static double level_of_gradients(const Image *image, const Point *point) {
    double longest = 0;
    int major = major_axis(point);
    for (int i = 0; i < 2; i++) {
        const double *step = point->gradients[i];
        double squares = 0;
        for (int axis = 0; axis < (image->shape->is_cube ? 3 : image->shape->axes); axis++) {
            double texels = step[axis] * image->size[axis];
            if (image->shape->is_cube) /* the derivative of the projection in locate */
                texels = (step[axis] - point->at[axis] * step[major] / point->at[major]) / point->at[major] *
                         image->size[0] / 2;
            squares += texels * texels;
        }
        longest = fmax(longest, sqrt(squares));
    }
    return log2(longest);
}

/* Addresses are clamped, and an unmapped texel reads as zero. */
static double read_channel(const Image *image, Texel texel, int channel, Expected *expected) {
    for (int axis = 0; axis < 3; axis++)
        texel.at[axis] = clamp(texel.at[axis], image_size(image, texel.level, axis));
    if (image_is_resident(image, texel)) return image_value(image, texel, channel);
    expected->is_resident = false;
    return 0;
}

static void add_texel(const Image *image, Texel texel, double weight, Expected *expected) {
    for (int channel = 0; channel < image->format.channels; channel++)
        expected->channels[channel] += weight * read_channel(image, texel, channel, expected);
}

/* One of the texels round `place`, whose centres are at i + 0.5. Bit n of `corner` is a step along axis n. */
static Texel corner_texel(const Image *image, int level, const double place[3], int corner, double *weight) {
    Texel texel = {level, {0, 0, (int)place[2]}};
    for (int axis = 0; axis < image->shape->axes; axis++) {
        double before = floor(place[axis] - 0.5), fraction = place[axis] - 0.5 - before;
        int step = corner >> axis & 1;
        texel.at[axis] = (int)before + step;
        *weight *= step ? fraction : 1 - fraction;
    }
    return texel;
}

static void add_level(const Setup *setup, const Point *point, int level, double share, Expected *expected) {
    const Image *image = &setup->image;
    double place[3];
    level = clamp(level, image->levels);
    locate(image, point, level, place);
    if (!setup->is_linear) {
        Texel texel = {level, {(int)floor(place[0]), (int)floor(place[1]), (int)floor(place[2])}};
        add_texel(image, texel, share, expected);
        return;
    }
    expected->tolerance = linear_tolerance;
    for (int corner = 0; corner < 1 << image->shape->axes; corner++) {
        double weight = share;
        Texel texel = corner_texel(image, level, place, corner, &weight);
        add_texel(image, texel, weight, expected);
    }
}

static void sample(const Meaning *meaning, const Setup *setup, const Point *point, Expected *expected) {
    double level =
        meaning->modifiers & WITH_GRADIENTS ? level_of_gradients(&setup->image, point) : point->level;
    if (meaning->modifiers & WITH_HALVES && setup->image.format.bits > 16)
        expected->tolerance = half_tolerance;
    if (!setup->blends_levels) {
        add_level(setup, point, (int)floor(level + 0.5), 1, expected);
        return;
    }
    double lower = floor(level);
    add_level(setup, point, (int)lower, 1 - (level - lower), expected);
    add_level(setup, point, (int)lower + 1, level - lower, expected);
}

static void gather(const Image *image, const Point *point, Expected *expected) {
    static const int corners[4] = {2, 3, 1, 0};
    double place[3], unused = 1;
    locate(image, point, 0, place);
    for (int i = 0; i < 4; i++)
        expected->channels[i] = read_channel(image, corner_texel(image, 0, place, corners[i], &unused),
                                             (int)point->selector, expected);
}

static Texel indexed_texel(const Image *image, const Point *point) {
    return (Texel){
        (int)point->level,
        {(int)point->at[0], (int)point->at[1], (int)(image->shape->axes == 3 ? point->at[2] : point->layer)}};
}

bool formula_target(const Meaning *meaning, const Image *image, const Point *point, Texel *texel) {
    *texel = indexed_texel(image, point);
    if (meaning_is_raw(meaning)) texel->at[0] /= (int)format_bytes(image->format);
    for (int axis = 0; axis < 3; axis++) {
        int nearest = clamp(texel->at[axis], image->size[axis]);
        if (nearest != texel->at[axis] && (int)point->selector != cudaBoundaryModeClamp) return false;
        texel->at[axis] = nearest;
    }
    return true;
}

static int size_along(const Meaning *meaning, const Image *image, int level) {
    if (meaning->axis < image->shape->axes) return image_size(image, level, meaning->axis);
    return image->size[2] / (image->shape->is_cube && !meaning->on_surface ? FACES : 1);
}

Expected formula_result(const Meaning *meaning, const Setup *setup, const Point *point) {
    const Image *image = &setup->image;
    Expected expected = {.is_resident = true};
    Texel texel;
    switch (meaning->operation) {
    case OPERATION_SAMPLE: sample(meaning, setup, point, &expected); break;
    case OPERATION_GATHER: gather(image, point, &expected); break;
    case OPERATION_FETCH: add_texel(image, indexed_texel(image, point), 1, &expected); break;
    case OPERATION_SIZE: expected.channels[0] = size_along(meaning, image, (int)point->level); break;
    default:
        if (formula_target(meaning, image, point, &texel)) add_texel(image, texel, 1, &expected);
    }
    return expected;
}

static uint64_t reduce(const Meaning *meaning, uint64_t old, uint64_t value) {
    /* With the sign bit flipped, signed numbers order as unsigned ones do. */
    bool is_signed = meaning->element.scalar->kind == SCALAR_SIGNED;
    uint64_t sign = (uint64_t)is_signed << (8 * format_bytes(meaning->value) - 1);
    bool is_less = (value ^ sign) < (old ^ sign);
    switch (meaning->operation) {
    case OPERATION_ADD: return old + value;
    case OPERATION_MIN: return is_less ? value : old;
    case OPERATION_MAX: return is_less ? old : value;
    case OPERATION_AND: return old & value;
    default: return old | value;
    }
}

void formula_store(const Meaning *meaning, const Image *image, const Point *point, unsigned char *bytes) {
    Texel texel;
    if (!formula_target(meaning, image, point, &texel)) return;
    size_t size = format_bytes(image->format);
    bytes += size * (size_t)((texel.at[2] * image->size[1] + texel.at[1]) * image->size[0] + texel.at[0]);
    if (meaning->operation == OPERATION_WRITE) {
        memcpy(bytes, point->value.bytes, size);
    } else if (meaning->operation == OPERATION_WRITE_FORMATTED) {
        for (int i = 0; i < image->format.channels; i++)
            channel_write(image->format, bytes, i, channel_read(meaning->value, point->value.bytes, i));
    } else {
        uint64_t old = 0, value = 0;
        if (size > sizeof old) size = sizeof old;
        memcpy(&old, bytes, size);
        memcpy(&value, point->value.bytes, size);
        old = reduce(meaning, old, value);
        memcpy(bytes, &old, size);
    }
}
