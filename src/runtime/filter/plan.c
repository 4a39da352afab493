#include "plan.h"

#include "../gpu/driver.h"
#include "kernels.h"

/* Up to here, the sums of half sizes in tile.cuh are exact in a float. */
enum { MAX_TILED_SIZE = 1 << 21 };

/* In bytes, this still fits a Walk. */
enum { MAX_TILED_STRIDE = 1 << 29 };

tp_status tp_plan_filter(WarpJob *job, tp_interpolation interpolation) {
    if ((unsigned)interpolation > TP_INTERPOLATION_BICUBIC)
        return INVALID("interpolation is %d. Use a TP_INTERPOLATION_ value.", (int)interpolation);
    job->taps = interpolation >= TP_INTERPOLATION_BSPLINE   ? 4
                : interpolation == TP_INTERPOLATION_NEAREST ? 1
                                                            : 2;
    job->cubic = (int)interpolation - TP_INTERPOLATION_BSPLINE; /* tp_cubic has them in the same order */
    return TP_OK;
}

/* A tap that is folded to -1 reads the fill value, and one below that leaves its point to point.h. */
static void plan_fold(Axis *axis) {
    if (axis->size > MAX_TILED_SIZE) return;
    int size = axis->size;
    const int folds[][3] = {[TP_EDGE_CLAMP] = {0, 0, size - 1},
                            [TP_EDGE_WRAP] = {1, size, -size},
                            [TP_EDGE_MIRROR] = {-1, -1, 2 * size - 1},
                            [TP_EDGE_BORDER] = {0, -1, -1},
                            [TP_EDGE_MIRROR_CENTERS] = {-1, 0, 2 * size - 2},
                            [TP_EDGE_WRAP_CENTERS] = {0, -2, -2},
                            [TP_EDGE_CUT] = {-1, 0, 2 * size - 2}};
    const int *fold = folds[axis->edge];
    axis->fold_step = fold[0], axis->fold_before = fold[1], axis->fold_after = fold[2];
}

void tp_plan_axis(WarpJob *job, int index, int size, int margin, tp_edge edge, tp_units units) {
    double length = size - 2 * margin, middle = (length - 1) / 2;
    const double scales[] = {1, 1, length, length / 2, middle}, shifts[] = {-0.5, 0, -0.5, middle, middle};
    /* torch has a rule of its own for the derivative at the centre of texel 0. */
    bool kinked = job->convention == TP_CONVENTION_TORCH && edge != TP_EDGE_BORDER && edge != TP_EDGE_WRAP;
    int first = job->taps != 2 || kinked, count = size - (job->taps + 1) / 2 - first;
    job->axis[index] = (Axis){
        .size = size,
        .edge = edge,
        .scale = scales[units],
        .shift = shifts[units] + margin,
        .scale_float = (float)scales[units],
        .shift_float = (float)(shifts[units] + margin),
        .first_inner = first,
        .inner_count = count > 0 ? (unsigned)count : 0,
        .unfilled_reach = edge == TP_EDGE_BORDER || edge == TP_EDGE_CUT ? (unsigned)size + 2 : UINT32_MAX,
        .texel_size = 1};
    plan_fold(&job->axis[index]);
}

static bool has_short_strides(const tp_array *array) {
    for (int axis = X; axis <= Z; axis++)
        if (array->stride[axis] < 0 || array->stride[axis] >= MAX_TILED_STRIDE) return false;
    return true;
}

static bool has_tiled_types(const WarpJob *job, bool backward) {
    if (job->taps == 1) return !backward && job->image.data && job->image.type == job->out.type;
    if (TYPE_BYTES(job->image.type) > 4 || (job->by_coords.data && job->by_coords.type == TP_TYPE_F64))
        return false;
    return job->out.type < TP_TYPE_F64 || (!backward && TYPE_BYTES(job->out.type) <= 2);
}

bool tp_can_tile(const WarpJob *job, bool backward) {
    if (job->axes == 1 || job->layers.data || !has_tiled_types(job, backward)) return false;
    for (int axis = 0; axis < job->axes; axis++)
        if (!job->axis[axis].inner_count || job->axis[axis].size > MAX_TILED_SIZE) return false;
    const tp_array *along_rows[] = {&job->coords, &job->out, &job->by_coords};
    for (int i = 0; i < 3; i++)
        if (along_rows[i]->stride[X] >= MAX_TILED_STRIDE / 256)
            return false; /* a block's width of them is a step too */
    return has_short_strides(&job->image) && has_short_strides(&job->coords) &&
           has_short_strides(&job->out) && has_short_strides(&job->by_texel) &&
           has_short_strides(&job->by_coords);
}

/* Whether a 32-bit offset reaches across any channel of each array, and no type comes after `last`. */
static bool is_compact(const Warp *warp, tp_type last) {
    const WarpJob *job = &warp->job;
    const tp_array *arrays[] = {&job->image, &job->by_texel, &job->coords, &job->by_coords, &job->out};
    for (int i = 0; i < 5; i++) {
        const int *extent = i < 2 ? warp->image_extent : job->extent;
        if (arrays[i]->type > last || !has_short_strides(arrays[i]) ||
            tp_array_span(arrays[i], (const int[]){extent[X], extent[Y], extent[Z], 1, 1}) > INT32_MAX / 2)
            return false;
    }
    for (int axis = 0; axis < job->axes; axis++)
        if (job->axis[axis].size > MAX_TILED_SIZE) return false;
    return job->axes > 1 && job->taps > 1 && !(job->axes == 3 && job->taps == 4);
}

/* Tiles need many points in each item. A tile also takes its channels one after the other, so it takes many
 * tiles to fill a GPU, and more when each waits for a sum by texel. */
static bool suits_features(const WarpJob *job) {
    double in_item = (double)job->extent[X] * job->extent[Y] * job->extent[Z];
    double points = in_item * job->extent[ITEM];
    if (points > INT32_MAX) return false;
    if (in_item < 512 || points <= 1 << 17) return true;
    if (job->by_texel.data && job->taps == 2) return job->extent[CHANNEL] >= 8 || points <= 1 << 20;
    return job->extent[CHANNEL] >= 16 && points < 1 << 19;
}

/* Its tiles have one shape, so the output must fill most of them, and one grid must cover it. */
static bool suits_dense(const WarpJob *job, bool backward) {
    const int *tile = (const int[][3]){{DENSE_WIDTH, 32, 1}, {DENSE_WIDTH, 8, 4}}[job->axes == 3];
    double filled = 1, tiles[3];
    for (int axis = X; axis <= Z; axis++) {
        int count = (job->extent[axis] + tile[axis] - 1) / tile[axis];
        tiles[axis] = count;
        filled *= job->extent[axis] / (tiles[axis] * tile[axis]);
    }
    return filled > 0.6 && 4 * tiles[Y] < 65535 && 4 * tiles[Z] * job->extent[ITEM] < 65535 &&
           job->image.stride[X] == 1 && job->extent[job->axes == 3 ? CHANNEL : Z] == 1 &&
           !(backward && job->taps == 4);
}

void tp_plan_way(Warp *warp, bool backward) {
    WarpJob *job = &warp->job;
    job->reader = tp_can_tile(job, backward) ? READ_LOADS : READ_NONE;
    if (is_compact(warp, TP_TYPE_BF16) && suits_features(job))
        job->way = WAY_FEATURES, job->reader = READ_LOADS;
    else if (job->reader == READ_LOADS && is_compact(warp, TP_TYPE_F32) && suits_dense(job, backward))
        job->way = WAY_DENSE;
}

static tp_status plan_by_texel(const WarpJob *job, Arrays *arrays, const tp_gradients *gradients,
                               const int extent[INDICES]) {
    if (job->by_texel.type != TP_TYPE_F32)
        return INVALID(
            "by_texel.type is not TP_TYPE_F32, the only type that is summed. Convert the sum afterwards.");
    TRY(tp_add_array(arrays, "by_texel", &job->by_texel, extent, WRITTEN));
    if (!gradients->scratch) return TP_OK;
    for (int i = 0; i < INDICES; i++)
        if (job->by_texel.stride[i] < 0)
            return INVALID(
                "by_texel.stride[%d] is negative, which scratch does not allow. Use a packed array.", i);
    if (gradients->scratch_bytes < 16)
        return INVALID("scratch_bytes is %zu, and must be at least 16. The size of by_texel and 16 more "
                       "takes two passes.",
                       gradients->scratch_bytes);
    tp_array scratch = {
        gradients->scratch, TP_TYPE_U64, true, {(ptrdiff_t)(gradients->scratch_bytes / 8) - 1}};
    return tp_add_array(arrays, "scratch", &scratch, (const int[]){2, 1, 1, 1, 1}, WRITTEN);
}

tp_status tp_plan_gradients(Warp *warp, const tp_gradients *gradients) {
    WarpJob *job = &warp->job;
    Arrays *arrays = &warp->arrays;
    if (!job->by_texel.data && !job->by_coords.data)
        return INVALID("neither by_texel nor by_coords has data. Pass the one that you need.");
    if (job->by_texel.data) TRY(plan_by_texel(job, arrays, gradients, warp->image_extent));
    if (!job->by_coords.data) return TP_OK;
    if (!IS_FLOATING(job->by_coords.type))
        return INVALID("by_coords.type is an integer type. Use a floating one.");
    const int *extent = job->extent;
    return tp_add_array(arrays, "by_coords", &job->by_coords,
                        (const int[]){extent[X], extent[Y], extent[Z], job->axes, extent[ITEM]}, WRITTEN);
}

tp_status tp_queue_job(Warp *warp, const tp_gradients *gradients, tp_stream stream) {
    WarpJob *job = &warp->job;
    if (gradients && gradients->scratch && job->by_texel.data) {
        WarpJob summing = *job;
        summing.by_coords.data = job->by_texel.data = NULL;
        long long elements = tp_array_span(&summing.by_texel, warp->image_extent);
        TRY(tp_cuda(
            tp_launch_exact_sum(&summing, elements, gradients->scratch, gradients->scratch_bytes, stream),
            "launch the summing kernels"));
        if (!job->by_coords.data) return TP_OK;
    }
    return tp_cuda(tp_launch_warp(job, gradients != NULL, stream), "launch the sampling kernel");
}
