/* A texture on the CPU, written from the CUDA programming guide and sharing no code with the library. */
#ifndef TEXPROBE_TESTS_RUNTIME_MODEL_H
#define TEXPROBE_TESTS_RUNTIME_MODEL_H

#include "harness.h"

enum { SHAPES = 9, ARRAY_SHAPES = 7, MODEL_LEVELS = 3 };
#define FORMATS ((int)tp_format_count())

typedef struct Level {
    size_t size[3];       /* width, height, slices */
    size_t columns, rows; /* of blocks, which are texels unless the format is compressed */
    size_t texels, bytes;
    unsigned char *data;
    double (*colours)[4]; /* of each compressed block */
} Level;

typedef struct Model {
    tp_texture_desc desc;
    size_t axes; /* coordinates of a point */
    tp_format_info format;
    size_t channels;
    bool cubemap, layered, compressed, is_signed;
    bool reads_floats;
    Level levels[MODEL_LEVELS];
    tp_texture *texture;
} Model;

tp_format_info format_info(tp_format format);

/* Whether there is such a texture, where the tests now run. */
bool can_be_made(tp_shape shape, tp_format format);

/* Gives `desc` small, odd sizes unless it has a width, and fills every level of both with random texels. A
 * compressed block is of one colour. */
Model make_model(tp_texture_desc desc);

/* A channel as it is stored in a format that is not compressed, and as a fetch returns it. */
double stored_value(const Model *model, const void *data, size_t texel, size_t channel);
double fetched_value(const Model *model, size_t level, size_t texel, size_t channel);

/* A channel of a result of tp_sample or tp_resample. */
double result_value(const Model *model, const void *results, size_t point, size_t channel);

/* With the description's filter and address modes, at coordinates in texels. Not for cubemaps. */
double filtered_value(const Model *model, size_t level, const double at[3], size_t layer, size_t channel);

double srgb_to_linear(double value);

#endif
