/* tp_warp, tp_warp_backward and tp_spline_filter: checks their arguments, and runs them on the arrays'
 * processor. */
#include "../sized.h"
#include "kernels.h"
#include "plan.h"
#include "slabs.h"

static tp_status check_enum(const char *field, const char *prefix, int value, int last) {
    return value >= 0 && value <= last ? TP_OK : INVALID("%s is %d. Use a %s value.", field, value, prefix);
}

static tp_status plan_sizes(Warp *warp, const tp_warp_desc *desc) {
    WarpJob *job = &warp->job;
    int *image = warp->image_extent, out_axes;
    TRY(tp_read_sizes("size", desc->size, image, &job->axes));
    TRY(tp_read_sizes("out_size", desc->out_size, job->extent, &out_axes));
    TRY(tp_read_count("channels", desc->channels, &image[CHANNEL]));
    TRY(tp_read_count("batch", desc->batch, &image[ITEM]));
    job->extent[CHANNEL] = image[CHANNEL];
    job->extent[ITEM] = image[ITEM];
    for (int axis = 0; axis < job->axes; axis++) {
        if (desc->margin > (desc->size[axis] - 1) / 2)
            return INVALID(
                "margin is %zu, which leaves nothing of size[%d], %zu. The size includes both margins.",
                desc->margin, axis, desc->size[axis]);
        tp_plan_axis(job, axis, image[axis], (int)desc->margin, desc->edge, desc->units);
    }
    return TP_OK;
}

static tp_status plan_points(Warp *warp, const tp_warp_desc *desc) {
    WarpJob *job = &warp->job;
    const int extent[] = {job->extent[X], job->extent[Y], job->extent[Z], job->axes, job->extent[ITEM]};
    tp_fill_strides(&job->by_coords, extent, true);
    if (!desc->coords.data) {
        job->coords.type = TP_TYPE_F64; /* which is what the matrix gives */
        for (int row = 0; row < job->axes; row++)
            for (int column = 0; column < 4; column++) job->matrix[row][column] = desc->matrix[row][column];
        return TP_OK;
    }
    job->coords = desc->coords;
    tp_fill_strides(&job->coords, extent, true);
    TRY(tp_add_array(&warp->arrays, "coords", &job->coords, extent, READ_ONLY));
    return IS_FLOATING(job->coords.type) ? TP_OK
                                         : INVALID("coords.type is an integer type. Use a floating one.");
}

/* `gradients` is NULL for the forward pass. */
static tp_status plan(Warp *warp, const tp_warp_desc *desc, const tp_gradients *gradients) {
    *warp = (Warp){.job = {.convention = desc->convention, .image = desc->image, .out = desc->out}};
    WarpJob *job = &warp->job;
    if (gradients) job->by_texel = gradients->by_texel, job->by_coords = gradients->by_coords;
    TRY(check_enum("edge", "TP_EDGE_", (int)desc->edge, TP_EDGE_CUT));
    TRY(check_enum("units", "TP_UNITS_", (int)desc->units, TP_UNITS_SIGNED_CENTERS));
    TRY(check_enum("convention", "TP_CONVENTION_", (int)desc->convention, TP_CONVENTION_TORCH));
    TRY(tp_plan_filter(job, desc->interpolation));
    TRY(plan_sizes(warp, desc));
    tp_fill_strides(&job->image, warp->image_extent, false);
    tp_fill_strides(&job->by_texel, warp->image_extent, false);
    tp_fill_strides(&job->out, job->extent, false);
    TRY(tp_add_array(&warp->arrays, "image", &job->image, warp->image_extent, READ_ONLY));
    TRY(plan_points(warp, desc));
    TRY(tp_add_array(&warp->arrays, "out", &job->out, job->extent, gradients ? READ_ONLY : WRITTEN));
    if (job->out.type == TP_TYPE_F64 && job->taps > 1)
        return INVALID("out.type is TP_TYPE_F64, and texels are blended in float32: float64 precision is not "
                       "supported. Use TP_TYPE_F32.");
    tp_plan_fill(job, (const double[]){desc->fill, desc->fill, desc->fill, desc->fill});
    return gradients ? tp_plan_gradients(warp, gradients) : TP_OK;
}

static tp_status queue_warp(Warp *warp, const tp_gradients *gradients, int device, tp_stream stream) {
    WarpJob *job = &warp->job;
    Slabs slabs = {0};
    tp_plan_way(warp, gradients != NULL);
    if (job->reader == READ_LOADS && job->way != WAY_FEATURES && job->taps > 1 &&
        (!gradients || job->by_coords.data))
        tp_slabs_open(&slabs, job, warp->image_extent, device, stream);
    tp_status status = tp_queue_job(warp, gradients, stream);
    tp_slabs_close(&slabs, stream);
    return status;
}

static tp_status run_warp(const tp_warp_desc *theirs, size_t desc_bytes, const tp_gradients *gradients) {
    tp_warp_desc desc;
    Warp warp;
    TRY(tp_read_sized("desc", &desc, sizeof desc, theirs, desc_bytes));
    TRY(plan(&warp, &desc, gradients));
    if (desc.on_cpu) {
        tp_cpu_warp(&warp.job, gradients != NULL);
        return TP_OK;
    }
    Context context;
    Visit visit;
    TRY(tp_enter_arrays(&warp.arrays, desc.stream, &context, &visit));
    return tp_gpu_leave(&visit, queue_warp(&warp, gradients, context.device, desc.stream));
}

tp_status tp_warp_sized(const tp_warp_desc *desc, size_t desc_bytes) {
    return tp_report("tp_warp", run_warp(desc, desc_bytes, NULL));
}

tp_status tp_warp_backward_sized(const tp_warp_desc *desc, size_t desc_bytes, const tp_gradients *gradients,
                                 size_t gradients_bytes) {
    tp_gradients ours;
    tp_status status = tp_read_sized("gradients", &ours, sizeof ours, gradients, gradients_bytes);
    return tp_report("tp_warp_backward", status == TP_OK ? run_warp(desc, desc_bytes, &ours) : status);
}

/* A spline that is exact at the centres needs the edge only for the taps beside them, where a clamp is a
 * mirror. The edges that continue no texels get the mirror that their taps use, or that SciPy gives them. */
static tp_edge spline_edge(tp_edge edge) {
    if (edge == TP_EDGE_WRAP) return edge;
    return edge == TP_EDGE_CLAMP || edge == TP_EDGE_MIRROR ? TP_EDGE_MIRROR : TP_EDGE_MIRROR_CENTERS;
}

static tp_status plan_spline(SplineJob *job, Arrays *arrays, const tp_spline_desc *desc) {
    enum { MAX_MARGIN = 1024 };
    *job = (SplineJob){.image = desc->image,
                       .out = desc->out,
                       .padding = desc->edge,
                       .edge = spline_edge(desc->edge),
                       .fill = (float)desc->fill};
    int image[INDICES];
    TRY(check_enum("edge", "TP_EDGE_", (int)desc->edge, TP_EDGE_CUT));
    TRY(tp_read_sizes("size", desc->size, image, &job->axes));
    TRY(tp_read_count("channels", desc->channels, &image[CHANNEL]));
    TRY(tp_read_count("batch", desc->batch, &image[ITEM]));
    if (desc->margin > MAX_MARGIN ||
        (desc->margin && desc->edge != TP_EDGE_CLAMP && desc->edge != TP_EDGE_BORDER))
        return INVALID(
            "margin is %zu. Use up to %d with TP_EDGE_CLAMP or TP_EDGE_BORDER, and 0 with other edges.",
            desc->margin, MAX_MARGIN);
    job->margin = (int)desc->margin;
    for (int i = 0; i < INDICES; i++) job->extent[i] = image[i] + (i < job->axes ? 2 * job->margin : 0);
    for (int axis = X; axis <= Z; axis++) job->size[axis] = image[axis];
    tp_fill_strides(&job->image, image, false);
    tp_fill_strides(&job->out, job->extent, false);
    if (job->out.type != TP_TYPE_F32)
        return INVALID("out.type is not TP_TYPE_F32, in which the coefficients are computed. Use that.");
    TRY(tp_add_array(arrays, "image", &job->image, image, READ_ONLY));
    return tp_add_array(arrays, "out", &job->out, job->extent, WRITTEN);
}

static tp_status run_spline(const tp_spline_desc *theirs, size_t desc_bytes) {
    tp_spline_desc desc;
    SplineJob job;
    Arrays arrays = {0};
    TRY(tp_read_sized("desc", &desc, sizeof desc, theirs, desc_bytes));
    TRY(plan_spline(&job, &arrays, &desc));
    if (desc.on_cpu) {
        tp_cpu_spline(&job);
        return TP_OK;
    }
    Context context;
    Visit visit;
    TRY(tp_enter_arrays(&arrays, desc.stream, &context, &visit));
    return tp_gpu_leave(&visit, tp_cuda(tp_launch_spline(&job, desc.stream), "launch the spline's kernels"));
}

tp_status tp_spline_filter_sized(const tp_spline_desc *desc, size_t desc_bytes) {
    return tp_report("tp_spline_filter", run_spline(desc, desc_bytes));
}
