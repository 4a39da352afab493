/* libtexprobe: creates, fills and samples CUDA textures. Needs no CUDA header and no nvcc.
 *
 * Zero a description before setting its fields: a zero field means the usual thing. Sizes are in texels
 * unless the name ends in _bytes. Any thread may call any function, and a texture may be shared between
 * threads until one of them destroys it. A texture belongs to the CUDA context that it was made in: each call
 * runs there, and leaves the thread's current context as it was. No call ends a stream capture.
 *
 * Structs grow only at the end. The inline functions pass the size that the program was built with to the
 * exported _sized functions, which are also the ones to call from another language. */
#ifndef TEXPROBE_RUNTIME_H
#define TEXPROBE_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define TP_API __attribute__((visibility("default")))
#else
#define TP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

typedef enum tp_status {
    TP_OK = 0,
    TP_ERROR_INVALID = 1,       /* an argument breaks a rule that holds on every GPU */
    TP_ERROR_LIMIT = 2,         /* too large for this device */
    TP_ERROR_NO_DEVICE = 3,     /* no GPU, no driver, or a driver that is too old */
    TP_ERROR_OUT_OF_MEMORY = 4, /* on the device or the host */
    TP_ERROR_CUDA = 5           /* any other failure of a CUDA call */
} tp_status;

/* Why this thread's latest failed call failed, or "". Valid until the thread's next failure. */
TP_API const char *tp_last_error(void);

/* For libraries built on this one. Copies up to 1023 bytes of `message`; NULL clears it. */
TP_API void tp_set_last_error(const char *message);

/* TP_OK if the current device can be used. */
TP_API tp_status tp_device_check(void);

/* The number of the GPU whose memory holds `pointer`, or -1 for host memory. */
TP_API tp_status tp_pointer_device(const void *pointer, int *device);

/* Describing a texture */

typedef struct tp_texture tp_texture;
typedef struct CUstream_st *tp_stream; /* cudaStream_t, CUstream */
struct CUctx_st;                       /* *CUcontext */
struct cudaArray;                      /* *cudaArray_t */
struct cudaMipmappedArray;             /* *cudaMipmappedArray_t */

typedef enum tp_shape {
    TP_SHAPE_2D = 0,
    TP_SHAPE_1D = 1,
    TP_SHAPE_3D = 2,
    TP_SHAPE_1D_LAYERED = 3,
    TP_SHAPE_2D_LAYERED = 4,
    TP_SHAPE_CUBEMAP = 5,
    TP_SHAPE_CUBEMAP_LAYERED = 6,
    TP_SHAPE_BUFFER = 7,    /* over the caller's device_data, read by index */
    TP_SHAPE_PITCHED_2D = 8 /* over the caller's device_data */
} tp_shape;

typedef enum tp_format {
    TP_FORMAT_F32 = 0,
    TP_FORMAT_F32X2 = 1,
    TP_FORMAT_F32X4 = 2,
    TP_FORMAT_F16 = 3,
    TP_FORMAT_F16X2 = 4,
    TP_FORMAT_F16X4 = 5,
    TP_FORMAT_U8 = 6,
    TP_FORMAT_U8X2 = 7,
    TP_FORMAT_U8X4 = 8,
    TP_FORMAT_S8 = 9,
    TP_FORMAT_S8X2 = 10,
    TP_FORMAT_S8X4 = 11,
    TP_FORMAT_U16 = 12,
    TP_FORMAT_U16X2 = 13,
    TP_FORMAT_U16X4 = 14,
    TP_FORMAT_S16 = 15,
    TP_FORMAT_S16X2 = 16,
    TP_FORMAT_S16X4 = 17,
    TP_FORMAT_U32 = 18,
    TP_FORMAT_U32X2 = 19,
    TP_FORMAT_U32X4 = 20,
    TP_FORMAT_S32 = 21,
    TP_FORMAT_S32X2 = 22,
    TP_FORMAT_S32X4 = 23,
    /* Integers that are always read as floats, from 0 or -1 to 1 */
    TP_FORMAT_UNORM8 = 24,
    TP_FORMAT_UNORM8X2 = 25,
    TP_FORMAT_UNORM8X4 = 26,
    TP_FORMAT_SNORM8 = 27,
    TP_FORMAT_SNORM8X2 = 28,
    TP_FORMAT_SNORM8X4 = 29,
    TP_FORMAT_UNORM16 = 30,
    TP_FORMAT_UNORM16X2 = 31,
    TP_FORMAT_UNORM16X4 = 32,
    TP_FORMAT_SNORM16 = 33,
    TP_FORMAT_SNORM16X2 = 34,
    TP_FORMAT_SNORM16X4 = 35,
    TP_FORMAT_UNORM10X3_2 = 36, /* in 32 bits, with red in the lowest */
    /* Compressed, in blocks of 4 x 4 texels */
    TP_FORMAT_BC1 = 37,
    TP_FORMAT_BC2 = 38,
    TP_FORMAT_BC3 = 39,
    TP_FORMAT_BC4 = 40,
    TP_FORMAT_BC4_SIGNED = 41,
    TP_FORMAT_BC5 = 42,
    TP_FORMAT_BC5_SIGNED = 43,
    TP_FORMAT_BC6H = 44,
    TP_FORMAT_BC6H_SIGNED = 45,
    TP_FORMAT_BC7 = 46
} tp_format;

/* What a format's channels stand for. */
typedef enum tp_kind {
    TP_KIND_FLOAT = 0,
    TP_KIND_UNSIGNED = 1,
    TP_KIND_SIGNED = 2,
    TP_KIND_UNORM = 3, /* 0 to 1 */
    TP_KIND_SNORM = 4  /* -1 to 1 */
} tp_kind;

typedef struct tp_format_info {
    const char *name; /* "TP_FORMAT_F32X4"; static */
    tp_kind kind;
    bool has_srgb;                    /* a texture of this format may set srgb */
    size_t channels;                  /* that a fetch returns: 1, 2 or 4 */
    size_t channel_bits;              /* 8, 16 or 32; 0 where channels are packed or compressed */
    size_t block_width, block_height; /* in texels; 1 unless the format is compressed */
    size_t block_bytes;
} tp_format_info;

/* The formats are numbered from 0 up to this, with no gap. */
TP_API size_t tp_format_count(void);

TP_API tp_status tp_format_describe_sized(tp_format format, tp_format_info *info, size_t info_bytes);
static inline tp_status tp_format_describe(tp_format format, tp_format_info *info) {
    return tp_format_describe_sized(format, info, sizeof *info);
}

/* block_bytes, which is the size of a texel unless the format is compressed, and channels. 0 for a value that
 * is no format. */
TP_API size_t tp_format_bytes(tp_format format);
TP_API size_t tp_format_channels(tp_format format);

typedef enum tp_filter { TP_FILTER_POINT = 0, TP_FILTER_LINEAR = 1 } tp_filter;

typedef enum tp_address {
    TP_ADDRESS_CLAMP = 0,
    TP_ADDRESS_WRAP = 1,
    TP_ADDRESS_MIRROR = 2,
    TP_ADDRESS_BORDER = 3
} tp_address;

typedef struct tp_texture_desc {
    /* The texels */
    tp_shape shape;
    tp_format format;
    size_t width, height, depth;
    size_t layers; /* a layer of a cubemap is six faces */
    size_t levels; /* 0 is one level, or all of them with build_mipmaps */

    /* How they are read */
    tp_filter filter;
    tp_filter mipmap_filter; /* between two levels */
    tp_address address[3];
    bool normalized_coords; /* coordinates run from 0 to 1 */
    bool normalized_values; /* 8- and 16-bit integers read as floats */
    bool srgb;              /* 8-bit colours are decoded to linear light before filtering */
    bool seamless;          /* a cubemap filters across the edges of its faces */
    double border_color[4]; /* what TP_ADDRESS_BORDER reads outside the texture */
    unsigned max_anisotropy;
    float lod_bias, min_lod;
    float max_lod; /* 0 is the last level */

    /* What else they are for */
    bool writable;      /* has a surface */
    bool gather;        /* can be read with tex2Dgather */
    bool build_mipmaps; /* compute the other levels from data */

    /* Where they come from */
    const void *data; /* level 0, in host or device memory; copied. Without it the texels are undefined */
    const void *device_data; /* the memory that a buffer or pitched texture reads in place; not owned */
    size_t pitch_bytes;      /* from row to row (of blocks) of data or device_data; 0 is packed */
    tp_stream stream;        /* data is read after this stream's earlier work */

    /* Where they live, and what is checked */
    bool on_cpu;     /* read by the software texture unit. All pointers are then to host memory */
    bool read_only;  /* uploads and building mipmaps are refused, through its views too */
    bool strict;     /* for a view or a wrap: shape and format must match the texels even where they are 0 */
    bool has_device; /* use `device`, and not the current device */
    int32_t device;  /* in the current context if that is on this GPU, and else in its primary one */
} tp_texture_desc;

/* Applies every rule that needs no GPU. */
TP_API tp_status tp_texture_check_sized(const tp_texture_desc *desc, size_t desc_bytes);
static inline tp_status tp_texture_check(const tp_texture_desc *desc) {
    return tp_texture_check_sized(desc, sizeof *desc);
}

typedef struct tp_limits {
    size_t width, height, depth, layers; /* 1 where the shape has no such axis */
    size_t pitch_bytes;                  /* of a pitched texture */
    size_t pitch_alignment_bytes, data_alignment_bytes;
} tp_limits;

/* What the device allows for the shape, format, levels and flags of `desc`. Sizes may be left out. */
TP_API tp_status tp_texture_limits_sized(const tp_texture_desc *desc, size_t desc_bytes, tp_limits *limits,
                                         size_t limits_bytes);
static inline tp_status tp_texture_limits(const tp_texture_desc *desc, tp_limits *limits) {
    return tp_texture_limits_sized(desc, sizeof *desc, limits, sizeof *limits);
}

/* Creating and destroying. The caller owns `*texture`, which is NULL after a failure. */

/* In the current context. On return `data` has been copied and any stream may read the texture. */
TP_API tp_status tp_texture_create_sized(const tp_texture_desc *desc, size_t desc_bytes,
                                         tp_texture **texture);
static inline tp_status tp_texture_create(const tp_texture_desc *desc, tp_texture **texture) {
    return tp_texture_create_sized(desc, sizeof *desc, texture);
}

/* The same without the wait: the copy of `data` is queued on `desc->stream`, which may be in a capture. Only
 * work that is ordered after that stream may use the texture, and `data` must stay valid until it has run. */
TP_API tp_status tp_texture_create_async_sized(const tp_texture_desc *desc, size_t desc_bytes,
                                               tp_texture **texture);
static inline tp_status tp_texture_create_async(const tp_texture_desc *desc, tp_texture **texture) {
    return tp_texture_create_async_sized(desc, sizeof *desc, texture);
}

/* Another way to read the texels of `source`, with no copy. They live until the last of the two is destroyed.
 * `desc` says how to read; its shape, format and sizes are either zero or those of `source`. */
TP_API tp_status tp_texture_view_sized(const tp_texture *source, const tp_texture_desc *desc,
                                       size_t desc_bytes, tp_texture **texture);
static inline tp_status tp_texture_view(const tp_texture *source, const tp_texture_desc *desc,
                                        tp_texture **texture) {
    return tp_texture_view_sized(source, desc, sizeof *desc, texture);
}

/* A texture over the caller's array, which is of the current context and must outlive it. `desc` is as for a
 * view. */
TP_API tp_status tp_texture_wrap_sized(struct cudaArray *array, const tp_texture_desc *desc,
                                       size_t desc_bytes, tp_texture **texture);
static inline tp_status tp_texture_wrap(struct cudaArray *array, const tp_texture_desc *desc,
                                        tp_texture **texture) {
    return tp_texture_wrap_sized(array, desc, sizeof *desc, texture);
}

TP_API tp_status tp_texture_wrap_mipmapped_sized(struct cudaMipmappedArray *array,
                                                 const tp_texture_desc *desc, size_t desc_bytes,
                                                 tp_texture **texture);
static inline tp_status tp_texture_wrap_mipmapped(struct cudaMipmappedArray *array,
                                                  const tp_texture_desc *desc, tp_texture **texture) {
    return tp_texture_wrap_mipmapped_sized(array, desc, sizeof *desc, texture);
}

/* Waits for the device's queued work, as cudaFree does, and frees. NULL is allowed, in all three. A graph
 * that captured one of this library's calls keeps that call's texture alive for as long as it needs it. */
TP_API void tp_texture_destroy(tp_texture *texture);

/* Returns at once, within tp_set_keep_limit. The texture goes after the work now queued on `stream`, which
 * must come after its creation and every use of it. The texture is given up whatever the status. CUDA cannot
 * free an array without stalling the device, so its array is kept for the next texture of that size; see
 * tp_trim. */
TP_API tp_status tp_texture_destroy_async(tp_texture *texture, tp_stream stream);

/* The same where the streams that use it are not known, as in a finalizer: it goes after all the work now
 * queued in its context, at the next call that waits for the device anyway. That call then runs
 * `done(argument)`, unless it is NULL, which is the time to free device_data. */
TP_API void tp_texture_destroy_later(tp_texture *texture, void (*done)(void *argument), void *argument);

/* Frees what destroyed textures still hold in the current context, for which it may wait for the device. */
TP_API tp_status tp_trim(void);

/* How much destroyed textures may hold in each context. The destroy that passes this does what tp_trim does,
 * and so waits. 0 is a sixteenth of the device's memory, which is the default. */
TP_API void tp_set_keep_limit(size_t bytes);

/* Looking inside. What these return belongs to the texture, and is 0 or NULL where it has no such thing. */

TP_API unsigned long long tp_texture_handle(const tp_texture *texture);  /* a cudaTextureObject_t */
TP_API unsigned long long tp_texture_surface(const tp_texture *texture); /* a cudaSurfaceObject_t */
TP_API unsigned long long tp_texture_level_surface(const tp_texture *texture, size_t level);
TP_API struct cudaArray *tp_texture_array(const tp_texture *texture);
TP_API struct cudaArray *tp_texture_level_array(const tp_texture *texture, size_t level);
TP_API struct cudaMipmappedArray *tp_texture_mipmapped_array(const tp_texture *texture);
TP_API size_t tp_texture_level_bytes(const tp_texture *texture, size_t level); /* with packed rows */
TP_API int tp_texture_device(const tp_texture *texture);                       /* -1 for NULL or on_cpu */
TP_API struct CUctx_st *tp_texture_context(const tp_texture *texture);

/* The texture's description, with every size at least 1 and without what only creating uses: data, stream,
 * build_mipmaps, strict and the device. */
TP_API tp_status tp_texture_describe_sized(const tp_texture *texture, tp_texture_desc *desc,
                                           size_t desc_bytes);
static inline tp_status tp_texture_describe(const tp_texture *texture, tp_texture_desc *desc) {
    return tp_texture_describe_sized(texture, desc, sizeof *desc);
}

/* Copying texels. `data` is host or device memory, and a NULL region is all of level 0. With a stream the
 * copy is queued; with NULL it has finished on return. */

/* A slice is a plane of a 3D texture, a layer, or a face of a cubemap (6 * layer + face). Compressed data is
 * rows of blocks; its region still counts texels, and starts and ends at a block's edge or the level's. */
typedef struct tp_region {
    size_t level;
    size_t x, y, slice;
    size_t width, height, slices; /* 0 is up to the edge */
    size_t pitch_bytes;           /* from row to row of data; 0 is packed */
    size_t slice_pitch_bytes;     /* from slice to slice of data, a whole number of rows; 0 is packed */
} tp_region;

TP_API tp_status tp_texture_upload_sized(tp_texture *texture, const tp_region *region, size_t region_bytes,
                                         const void *data, tp_stream stream);
static inline tp_status tp_texture_upload(tp_texture *texture, const tp_region *region, const void *data,
                                          tp_stream stream) {
    return tp_texture_upload_sized(texture, region, sizeof *region, data, stream);
}

TP_API tp_status tp_texture_download_sized(const tp_texture *texture, const tp_region *region,
                                           size_t region_bytes, void *data, tp_stream stream);
static inline tp_status tp_texture_download(const tp_texture *texture, const tp_region *region, void *data,
                                            tp_stream stream) {
    return tp_texture_download_sized(texture, region, sizeof *region, data, stream);
}

/* Computes each level from the one before with a box filter, in linear light if the texture is srgb. The
 * stream is as for a copy. */
TP_API tp_status tp_texture_build_mipmaps(tp_texture *texture, tp_stream stream);

/* Sampling. All pointers are to device memory, `out` overlaps no input, and the work is queued on `stream`. A
 * result has 4 bytes for each channel: a float, or an int32_t or uint32_t for a format of integers without
 * normalized_values. */

/* Any but the default reads level 0 and blends the texels itself, whatever the texture's filter. Integers
 * then give floats, except from nearest. <texprobe/warp.h> has the gradients and the B-spline's prefilter. */
typedef enum tp_interpolation {
    TP_INTERPOLATION_DEFAULT = 0, /* a texture's own filter; linear for an array */
    TP_INTERPOLATION_NEAREST = 1,
    TP_INTERPOLATION_LINEAR = 2,  /* with float32 weights, as are the cubics */
    TP_INTERPOLATION_BSPLINE = 3, /* passes through the texels only after tp_spline_filter */
    TP_INTERPOLATION_CATMULL_ROM = 4,
    TP_INTERPOLATION_BICUBIC = 5 /* torch's and OpenCV's: Keys' cubic with a = -0.75 */
} tp_interpolation;

typedef struct tp_sample_desc {
    size_t count;
    const float *coords;    /* x, or x y, or x y z for each point; a direction for a cubemap */
    const int32_t *indices; /* in place of coords, for a buffer */
    const int32_t *layers;  /* the layer of each point, or NULL for `layer` */
    const float *lods;      /* the level of detail of each point, or NULL for `lod` */
    int32_t layer;
    float lod;
    void *out;
    tp_stream stream;
    size_t row_points; /* a hint for speed: the points form rows this long. 0 is the texture's width */
    tp_interpolation interpolation;
    uint32_t reserved; /* leave it 0 */
} tp_sample_desc;

TP_API tp_status tp_sample_sized(const tp_texture *texture, const tp_sample_desc *desc, size_t desc_bytes);
static inline tp_status tp_sample(const tp_texture *texture, const tp_sample_desc *desc) {
    return tp_sample_sized(texture, desc, sizeof *desc);
}

/* Output texel (x, y, z) is the 2D or 3D texture at matrix * (x + 0.5, y + 0.5, z + 0.5) + offset, counted in
 * texels of level 0 with or without normalized_coords. */
typedef struct tp_resample_desc {
    size_t width, height, depth; /* of the output; 0 is the texture's */
    float matrix[3][3];          /* by rows; 2D uses the upper left 2 x 2. All zeros is the identity */
    float offset[3];
    void *out;
    size_t pitch_bytes; /* from row to row of out; 0 is packed */
    tp_stream stream;
    float lod;
    int32_t layer; /* of a 2D layered texture */
    tp_interpolation interpolation;
    uint32_t reserved; /* leave it 0 */
} tp_resample_desc;

TP_API tp_status tp_resample_sized(const tp_texture *texture, const tp_resample_desc *desc,
                                   size_t desc_bytes);
static inline tp_status tp_resample(const tp_texture *texture, const tp_resample_desc *desc) {
    return tp_resample_sized(texture, desc, sizeof *desc);
}

#ifdef __cplusplus
}
#endif

#endif
