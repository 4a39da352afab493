/* Exact and differentiable sampling of plain arrays: what grid_sample and map_coordinates do. Part of
 * libtexprobe, with the conventions of runtime.h.
 *
 * There is no texture to create. The arrays are read where they lie, with any strides and alignment: through
 * the texture unit where it can reach them and is the faster way, and by plain loads otherwise. All
 * arithmetic on values is float32. A call queues its work on `stream`, on the GPU that holds the arrays,
 * never waits for it, and can be captured in a graph. With `on_cpu` the arrays are host memory, and it
 * returns when done. */
#ifndef TEXPROBE_WARP_H
#define TEXPROBE_WARP_H

#include <texprobe/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tp_type {
    TP_TYPE_F32 = 0,
    TP_TYPE_F16 = 1,
    TP_TYPE_BF16 = 2,
    TP_TYPE_F64 = 3,
    TP_TYPE_U8 = 4,
    TP_TYPE_S8 = 5,
    TP_TYPE_U16 = 6,
    TP_TYPE_S16 = 7,
    TP_TYPE_U32 = 8,
    TP_TYPE_S32 = 9,
    TP_TYPE_U64 = 10,
    TP_TYPE_S64 = 11
} tp_type;

/* Element (x, y, z, channel, item of the batch) is the sum of each index times its stride, in elements, from
 * `data`. With no strides it is packed in that order, but for coordinates, whose channel is the axis and
 * comes first. */
typedef struct tp_array {
    void *data;
    tp_type type;
    bool has_strides; /* needed only if they are all zero, so that one element stands for all */
    ptrdiff_t stride[5];
} tp_array;

/* What lies before and after the texels a b c. The first four are the values of tp_address. */
typedef enum tp_edge {
    TP_EDGE_CLAMP = 0,          /* a a | a b c | c c */
    TP_EDGE_WRAP = 1,           /* b c | a b c | a b */
    TP_EDGE_MIRROR = 2,         /* b a | a b c | c b */
    TP_EDGE_BORDER = 3,         /* `fill`, blended with the texels beside it */
    TP_EDGE_MIRROR_CENTERS = 4, /* c b | a b c | b a */
    TP_EDGE_WRAP_CENTERS = 5,   /* repeats with the centre of c laid on that of a */
    TP_EDGE_CUT = 6             /* `fill`, unblended, for any point past the centre of a or c */
} tp_edge;

/* Where the centre of texel i of n lies. */
typedef enum tp_units {
    TP_UNITS_TEXELS = 0,        /* i + 0.5 */
    TP_UNITS_INDICES = 1,       /* i */
    TP_UNITS_NORMALIZED = 2,    /* (i + 0.5) / n */
    TP_UNITS_SIGNED = 3,        /* 2 (i + 0.5) / n - 1 */
    TP_UNITS_SIGNED_CENTERS = 4 /* 2 i / (n - 1) - 1 */
} tp_units;

/* Whose answer is given where there are several: half way between two texels, at a kink in the derivative,
 * and for a coordinate that is not finite. */
typedef enum tp_convention {
    TP_CONVENTION_TEXTURE = 0,
    TP_CONVENTION_SCIPY = 1,
    TP_CONVENTION_TORCH = 2
} tp_convention;

typedef struct tp_warp_desc {
    tp_array image;              /* of any type */
    tp_array coords;             /* of a floating type; without data, `matrix` gives them */
    tp_array out;                /* integers are rounded and saturated; TP_TYPE_F64 only from nearest */
    size_t size[3], out_size[3]; /* along x, y and z. Zeros at the end leave out those axes */
    size_t channels, batch;      /* 0 is 1 */
    size_t margin; /* texels on each side of `image` that come before texel 0 and after the last */
    double fill;
    tp_stream stream;
    tp_interpolation interpolation;
    tp_edge edge;
    tp_units units;
    tp_convention convention;
    bool on_cpu;
    double matrix[3][4]; /* by rows: from the indices (x, y, z, 1) in `out` to a point */
} tp_warp_desc;

/* Fills `out` with `image` at the points. */
TP_API tp_status tp_warp_sized(const tp_warp_desc *desc, size_t desc_bytes);
static inline tp_status tp_warp(const tp_warp_desc *desc) {
    return tp_warp_sized(desc, sizeof *desc);
}

/* Where a backward pass puts the gradients. One without data is not computed. */
typedef struct tp_gradients {
    tp_array by_texel;  /* float32, with the image's sizes; added to, so zero it first */
    tp_array by_coords; /* of a floating type, with the sizes of the coordinates; overwritten */

    /* On a GPU, `by_texel` is summed in an order that varies from run to run. With this device memory the sum
     * is the same each time. It takes a pass over the points for each scratch_bytes / 8 - 1 texels. */
    void *scratch;
    size_t scratch_bytes;
} tp_gradients;

/* `desc` is that of the forward call, but its `out` is read: the gradient by the result. */
TP_API tp_status tp_warp_backward_sized(const tp_warp_desc *desc, size_t desc_bytes,
                                        const tp_gradients *gradients, size_t gradients_bytes);
static inline tp_status tp_warp_backward(const tp_warp_desc *desc, const tp_gradients *gradients) {
    return tp_warp_backward_sized(desc, sizeof *desc, gradients, sizeof *gradients);
}

/* The same for tp_sample with an interpolation. `by_coords` is packed floats, as the coordinates are.
 * `by_texel` is by the values that a fetch returns: its z counts planes or layers, and by default it is
 * packed as texels are. */
TP_API tp_status tp_sample_backward_sized(const tp_texture *texture, const tp_sample_desc *desc,
                                          size_t desc_bytes, const tp_gradients *gradients,
                                          size_t gradients_bytes);
static inline tp_status tp_sample_backward(const tp_texture *texture, const tp_sample_desc *desc,
                                           const tp_gradients *gradients) {
    return tp_sample_backward_sized(texture, desc, sizeof *desc, gradients, sizeof *gradients);
}

typedef struct tp_spline_desc {
    tp_array image; /* of any type */
    tp_array out;   /* float32, 2 * margin longer than the image along each axis */
    size_t size[3]; /* of the image, as in tp_warp_desc */
    size_t channels, batch;

    /* TP_EDGE_CLAMP and TP_EDGE_BORDER have no exact spline of finite size. Extend the image by this many
     * texels first, and sample with the same margin: 12 reaches float32's rounding. */
    size_t margin;
    double fill;
    tp_edge edge;
    bool on_cpu;
    tp_stream stream;
} tp_spline_desc;

/* The coefficients for which TP_INTERPOLATION_BSPLINE passes through the texels of `image`. */
TP_API tp_status tp_spline_filter_sized(const tp_spline_desc *desc, size_t desc_bytes);
static inline tp_status tp_spline_filter(const tp_spline_desc *desc) {
    return tp_spline_filter_sized(desc, sizeof *desc);
}

#ifdef __cplusplus
}
#endif

#endif
