#include "plan.h"

#include "../gpu/driver.h"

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
