/* A texture as the CPU knows it. Each channel is a function of its place, so an image holds no memory. */
#ifndef TEXPROBE_CONFORMANCE_IMAGE_H
#define TEXPROBE_CONFORMANCE_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT, CHANNEL_NORMALIZED } ChannelKind;

typedef struct {
    ChannelKind kind;
    int bits, channels;
} Format;

size_t format_bytes(Format format);
/* Reads or writes one channel of the texel at `bytes`. Writing rounds to the nearest, and saturates. */
double channel_read(Format format, const void *bytes, int channel);
void channel_write(Format format, void *bytes, int channel, double value);

typedef struct {
    const char *name; /* as in a function's name */
    int axes;         /* of one layer or face */
    bool is_layered, is_cube;
} Shape;

/* A shape whose name starts with another's stands after it. */
enum {
    SHAPE_1D,
    SHAPE_2D,
    SHAPE_3D,
    SHAPE_CUBEMAP,
    SHAPE_1D_LAYERED,
    SHAPE_2D_LAYERED,
    SHAPE_CUBEMAP_LAYERED,
    SHAPE_COUNT,
};

enum { FACES = 6, MOST_LEVELS = 3 };

extern const Shape shapes[SHAPE_COUNT];

typedef enum { STORAGE_ARRAY, STORAGE_MIPMAPPED, STORAGE_GATHER, STORAGE_SURFACE, STORAGE_BUFFER } Storage;

/* The third axis counts the planes of a 3D texture, and the layers or faces of any other. */
typedef struct {
    const Shape *shape;
    Format format;
    Storage storage;
    bool is_sparse;
    int levels;
    int size[3]; /* of level 0 */
    int tile[3]; /* if it is sparse */
} Image;

typedef struct {
    int level, at[3];
} Texel;

Image image_describe(const Shape *shape, Format format, Storage storage, bool is_sparse);
/* Sizes a sparse image so that its last level is one tile. */
void image_set_tile(Image *image, const int tile[3]);
int image_size(const Image *image, int level, int axis);
size_t image_level_bytes(const Image *image, int level);
/* Whether coordinates run from 0 to 1, as they must on a mipmapped array. */
bool image_is_normalized(const Image *image);
/* Every other tile of a sparse image is left unmapped. */
bool image_is_resident(const Image *image, Texel texel);
/* No two channels are equal, as far as the format has values to spare. */
double image_value(const Image *image, Texel texel, int channel);
/* Packs the box of texels that starts at `first` into `bytes`. */
void image_fill(const Image *image, Texel first, const int size[3], unsigned char *bytes);

#endif
