/* What the checks hand to the code that samples, on either processor. Jobs have been checked, and their
 * arrays have all five strides.
 *
 * Inside this folder a point is a position in indices, with the centre of texel i at i. Its "cell" is the
 * texel at or before it, and its "taps" are the 1, 2 or 4 texels along each axis that the filter reads.
 *
 * point.h takes one point, and knows every edge, type and convention. It is all of the CPU's way. A GPU has
 * three faster ones, which leave to it the few points that they cannot take, and plan.c chooses among them:
 *
 *     dense.cuh      large float32 warps, at the speed of the memory
 *     features.cuh   floating arrays with few points, or many channels
 *     tile.cuh       any other type, a matrix in place of coordinates, and textures */
#ifndef TEXPROBE_RUNTIME_FILTER_JOB_H
#define TEXPROBE_RUNTIME_FILTER_JOB_H

#include <texprobe/warp.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { X, Y, Z, CHANNEL, ITEM, INDICES }; /* the order of a tp_array's strides */

/* A pitched texture has at most SLAB_ROWS rows, so more are read through several, the "slabs". One starts
 * every SLAB_STEP rows. They overlap by half, so that one of them holds all that a warp reads. */
enum { SLAB_ROWS = 65000, SLAB_STEP = 32768, MAX_SLABS = 40 };

enum { DENSE_WIDTH = 32 };

/* How a kernel gets at the texels. */
typedef enum Reader {
    READ_NONE, /* only one by one: every point goes to point.h */
    READ_LOADS,
    READ_SLABS,
    READ_GATHERS, /* from a 2D texture */
    READ_LAYERS,
    READ_FETCHES /* texel by texel, from a texture that has no gather */
} Reader;

/* Which kernels take a job that has a reader. */
typedef enum Way { WAY_TILES, WAY_DENSE, WAY_FEATURES } Way;

typedef struct Axis {
    int size;
    tp_edge edge;
    double scale, shift;            /* from a coordinate to a position */
    float scale_float, shift_float; /* the same, and exact unless the reader is READ_NONE */
    int first_inner;                /* the cells whose taps all lie inside */
    unsigned inner_count;
    unsigned unfilled_reach; /* cells further than this from cell -2 give the fill value */
    float texel_size;        /* in the texture's coordinates */

    /* Up to one length outside, index i stands for texel fold_step * i + fold_before, or + fold_after. */
    int fold_step, fold_before, fold_after;
} Axis;

/* A tp_array as the kernels walk it: in bytes, and along the axes with 32 bits, which make a product one
 * instruction. */
typedef struct Walk {
    char *data;
    long long channel, item;
    unsigned x, y, z;
    unsigned next; /* from a thread's point to its next */
    tp_type type;
    int packed; /* the float32 coordinates of a point lie side by side: an aligned pair, or three and then the
                   next point */
} Walk;

/* Divides a number below 2^31 with one product: see `quotient`. */
typedef struct Divisor {
    unsigned magic, shift;
} Divisor;

typedef struct WarpJob {
    int axes, taps;
    int cubic; /* a tp_cubic */
    tp_convention convention;
    Axis axis[3];
    int extent[INDICES]; /* of the output */
    tp_array image, coords, out, by_texel, by_coords;
    double matrix[3][4];
    float fill[4];                   /* by channel, modulo 4 */
    unsigned long long fill_bits[4]; /* the same in the output's type */
    unsigned long long undefined_bits;

    /* A texture stands in for `image` when that has no data. Its type is then what a fetch returns. */
    tp_shape shape;
    int layer, layer_count;
    tp_array layers;

    Reader reader;
    Way way;
    struct {
        Walk image, coords, out, by_texel, by_coords;
    } walk;
    int rows[INDICES]; /* the image's strides, counted in rows of the slabs */
    int slab_count;
    unsigned long long handles[MAX_SLABS];

    unsigned planes;     /* how many blocks cover an item along z */
    int origin[INDICES]; /* the first point of a launch, for outputs that one grid cannot cover */

    Divisor by_extent[3]; /* for features.cuh, which numbers all the points in one row */
    unsigned point_count;
    int group_channels; /* how many channels one of its threads takes */

    /* The reproducible sum: see exact_sum.cuh. */
    unsigned long long *sums;
    long long first_sum, sum_count;
} WarpJob;

typedef struct SplineJob {
    tp_array image, out;
    int axes, margin;
    int size[3];         /* of the image */
    int extent[INDICES]; /* of the output */
    tp_edge padding;     /* what the margin holds */
    tp_edge edge;        /* what lies beyond it: a wrap or a mirror */
    float fill;
} SplineJob;

/* For a job that has its output's type. */
void tp_plan_fill(WarpJob *job, const double fill[4]);

void tp_cpu_warp(const WarpJob *job, bool backward);
void tp_cpu_spline(const SplineJob *job);

#ifdef __cplusplus
}
#endif

#endif
