#include "bounds.h"

#include "../layout.h"
#include "driver.h"

/* The attributes that bound width, height, depth and layers. 0 stands for no bound. */
typedef int Bounds[4];

#define TEXTURE(name) cudaDevAttrMaxTexture##name
#define SURFACE(name) cudaDevAttrMaxSurface##name

/* From the tables under cudaMalloc3DArray and cudaMallocMipmappedArray. */
static const struct {
    Bounds plain, writable, mipmapped;
} bounds[SHAPE_COUNT] = {
    [TP_SHAPE_1D] = {{TEXTURE(1DWidth)}, {SURFACE(1DWidth)}, {TEXTURE(1DMipmappedWidth)}},
    [TP_SHAPE_2D] = {{TEXTURE(2DWidth), TEXTURE(2DHeight)},
                     {SURFACE(2DWidth), SURFACE(2DHeight)},
                     {TEXTURE(2DMipmappedWidth), TEXTURE(2DMipmappedHeight)}},
    [TP_SHAPE_3D] = {.plain = {TEXTURE(3DWidth), TEXTURE(3DHeight), TEXTURE(3DDepth)},
                     .writable = {SURFACE(3DWidth), SURFACE(3DHeight), SURFACE(3DDepth)}},
    [TP_SHAPE_1D_LAYERED] = {.plain = {TEXTURE(1DLayeredWidth), 0, 0, TEXTURE(1DLayeredLayers)},
                             .writable = {SURFACE(1DLayeredWidth), 0, 0, SURFACE(1DLayeredLayers)}},
    [TP_SHAPE_2D_LAYERED] = {.plain = {TEXTURE(2DLayeredWidth), TEXTURE(2DLayeredHeight), 0,
                                       TEXTURE(2DLayeredLayers)},
                             .writable = {SURFACE(2DLayeredWidth), SURFACE(2DLayeredHeight), 0,
                                          SURFACE(2DLayeredLayers)}},
    [TP_SHAPE_CUBEMAP] = {.plain = {TEXTURE(CubemapWidth)}, .writable = {SURFACE(CubemapWidth)}},
    [TP_SHAPE_CUBEMAP_LAYERED] = {.plain = {TEXTURE(CubemapLayeredWidth), 0, 0,
                                            TEXTURE(CubemapLayeredLayers)},
                                  .writable = {SURFACE(CubemapLayeredWidth), 0, 0,
                                               SURFACE(CubemapLayeredLayers)}},
    [TP_SHAPE_PITCHED_2D] = {.plain = {TEXTURE(2DLinearWidth), TEXTURE(2DLinearHeight)}},
};
static const Bounds gather_bounds = {TEXTURE(2DGatherWidth), TEXTURE(2DGatherHeight)};
static const Bounds deep_bounds = {TEXTURE(3DWidthAlt), TEXTURE(3DHeightAlt), TEXTURE(3DDepthAlt)};

static tp_status lower_to_attribute(int device, int attribute, size_t *limit) {
    int value = 0;
    TRY(tp_cuda(cudaDeviceGetAttribute(&value, (enum cudaDeviceAttr)attribute, device),
                "read the device's limits"));
    if ((size_t)value < *limit) *limit = (size_t)value;
    return TP_OK;
}

static tp_status lower_to_bounds(int device, const Bounds attributes, tp_limits *limits) {
    size_t *sizes[] = {&limits->width, &limits->height, &limits->depth, &limits->layers};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (attributes[i]) TRY(lower_to_attribute(device, attributes[i], sizes[i]));
    return TP_OK;
}

static bool fits(const tp_texture_desc *desc, const tp_limits *limits) {
    return desc->width <= limits->width && desc->height <= limits->height && desc->depth <= limits->depth;
}

tp_status tp_gpu_limits(int device, const tp_texture_desc *desc, tp_limits *limits) {
    const Shape *shape = tp_find_shape(desc->shape);
    *limits = (tp_limits){INT32_MAX,
                          shape->axes > 1 ? INT32_MAX : 1,
                          shape->axes > 2 ? INT32_MAX : 1,
                          shape->layered ? INT32_MAX : 1,
                          INT32_MAX,
                          INT32_MAX,
                          INT32_MAX};
    TRY(lower_to_attribute(device, TEXTURE(2DLinearPitch), &limits->pitch_bytes));
    TRY(lower_to_attribute(device, cudaDevAttrTexturePitchAlignment, &limits->pitch_alignment_bytes));
    TRY(lower_to_attribute(device, cudaDevAttrTextureAlignment, &limits->data_alignment_bytes));

    tp_limits deep = *limits;
    TRY(lower_to_bounds(device, bounds[desc->shape].plain, limits));
    if (desc->shape == TP_SHAPE_3D && !fits(desc, limits)) {
        TRY(lower_to_bounds(device, deep_bounds, &deep));
        if (fits(desc, &deep)) *limits = deep;
    }
    if (desc->levels > 1 || (desc->levels == 0 && desc->build_mipmaps))
        TRY(lower_to_bounds(device, bounds[desc->shape].mipmapped, limits));
    if (desc->writable) TRY(lower_to_bounds(device, bounds[desc->shape].writable, limits));
    if (desc->gather) TRY(lower_to_bounds(device, gather_bounds, limits));

    if (shape->cubemap) limits->height = limits->width;
    if (shape->cubemap && shape->layered) limits->layers /= CUBE_FACES; /* the attribute counts faces */
    if (desc->shape != TP_SHAPE_BUFFER) return TP_OK;
    struct cudaChannelFormatDesc channels;
    tp_channel_desc(desc->format, false, &channels);
    return tp_cuda(cudaDeviceGetTexture1DLinearMaxWidth(&limits->width, &channels, device),
                   "read the device's limits");
}
