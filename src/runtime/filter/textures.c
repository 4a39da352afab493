#include "textures.h"

#include "../gpu/work.h"
#include "gather_check.h"
#include "plan.h"

/* The most that CUDA allows an array with the gather flag. */
enum { MAX_GATHER_SIDE = 32768 };

static tp_status check_filterable(const tp_texture_desc *desc, bool has_lod) {
    const Shape *shape = tp_find_shape(desc->shape);
    if (shape->cubemap || desc->shape == TP_SHAPE_BUFFER)
        return INVALID("interpolation is set, and %s is only read through its own filter. Leave it 0.",
                       shape->name);
    if (has_lod)
        return INVALID("interpolation is set together with a level of detail, and reads level 0 only. Leave "
                       "out one of them.");
    return TP_OK;
}

static tp_type fetched_type(const tp_texture_desc *desc) {
    tp_kind kind = tp_fetched_kind(desc);
    return kind == TP_KIND_UNSIGNED ? TP_TYPE_U32 : kind == TP_KIND_SIGNED ? TP_TYPE_S32 : TP_TYPE_F32;
}

/* All but the points and the results. */
static tp_status plan_texture(Warp *warp, const tp_texture *texture, tp_interpolation interpolation,
                              tp_units units, int layer) {
    const tp_texture_desc *desc = &texture->desc;
    const Shape *shape = tp_find_shape(desc->shape);
    int channels = (int)tp_format_channels(desc->format);
    *warp = (Warp){
        .image_extent = {(int)desc->width, (int)desc->height, (int)(desc->depth * desc->layers), channels, 1},
        .job = {.axes = shape->axes,
                .extent = {1, 1, 1, channels, 1},
                .image.type = fetched_type(desc),
                .shape = desc->shape,
                .layer = layer,
                .layer_count = (int)desc->layers,
                .handles = {texture->handle}}};
    WarpJob *job = &warp->job;
    TRY(tp_plan_filter(job, interpolation));
    job->out.type = job->taps == 1 ? job->image.type : TP_TYPE_F32;
    for (int axis = 0; axis < job->axes && axis < 3; axis++) {
        tp_plan_axis(job, axis, warp->image_extent[axis], 0, (tp_edge)desc->address[axis], units);
        if (tp_has_normalized_coords(desc)) job->axis[axis].texel_size = 1 / (float)warp->image_extent[axis];
    }
    tp_plan_fill(job, desc->border_color);
    return TP_OK;
}

static Reader reader_for(const tp_texture *texture) {
    const tp_texture_desc *desc = &texture->desc;
    if (desc->shape == TP_SHAPE_3D) return tp_format_channels(desc->format) == 1 ? READ_FETCHES : READ_NONE;
    if (desc->shape == TP_SHAPE_2D_LAYERED) return READ_LAYERS;
    bool small = desc->shape == TP_SHAPE_PITCHED_2D ||
                 (desc->width <= MAX_GATHER_SIDE && desc->height <= MAX_GATHER_SIDE);
    return desc->gather || (small && tp_gather_works(desc->shape, texture->context.device)) ? READ_GATHERS
                                                                                            : READ_NONE;
}

static tp_status queue(Warp *warp, const tp_texture *texture, const tp_gradients *gradients,
                       tp_stream stream) {
    TRY(tp_check_arrays_on(&warp->arrays, texture->context.device, stream));
    warp->job.reader = tp_can_tile(&warp->job, gradients != NULL) ? reader_for(texture) : READ_NONE;
    return tp_queue_job(warp, gradients, stream);
}

static tp_status run(Warp *warp, const tp_texture *texture, const tp_gradients *gradients, tp_stream stream) {
    Work work;
    if (texture->desc.on_cpu) {
        tp_cpu_warp(&warp->job, gradients != NULL);
        return TP_OK;
    }
    TRY(tp_gpu_begin_work(texture, (Queue){.stream = stream}, &work));
    return tp_gpu_end_work(&work, queue(warp, texture, gradients, work.stream));
}

/* A list with `channels` elements for each point, from point number `first` on, as rows of the job's
 * width. */
static tp_status add_list(Warp *warp, const char *name, tp_array *array, const void *list, size_t first,
                          int channels, Access access) {
    const int extent[] = {warp->job.extent[X], warp->job.extent[Y], 1, channels, 1};
    *array = (tp_array){.data = (float *)list + first * (size_t)channels, .type = array->type};
    tp_fill_strides(array, extent, true);
    return tp_add_array(&warp->arrays, name, array, extent, access);
}

static tp_status plan_backward(Warp *warp, const tp_gradients *gradients, size_t first) {
    WarpJob *job = &warp->job;
    const tp_array *by_coords = &gradients->by_coords;
    for (int i = 0; i < INDICES; i++)
        if (by_coords->stride[i] || by_coords->type != TP_TYPE_F32)
            return INVALID("by_coords has a type or strides, and must be packed floats, as coords is. Set "
                           "only its data.");
    job->out.type = TP_TYPE_F32;
    job->by_texel = gradients->by_texel;
    tp_fill_strides(&job->by_texel, warp->image_extent, true);
    if (by_coords->data) {
        job->by_coords = job->coords;
        job->by_coords.data = (float *)by_coords->data + first * (size_t)job->axes;
    }
    return tp_plan_gradients(warp, gradients);
}

/* `rows` rows of `width` points each. */
static tp_status filter_rows(const tp_texture *texture, const tp_sample_desc *points,
                             const tp_gradients *gradients, size_t first, size_t width, size_t rows) {
    Warp warp;
    WarpJob *job = &warp.job;
    tp_units units = tp_has_normalized_coords(&texture->desc) ? TP_UNITS_NORMALIZED : TP_UNITS_TEXELS;
    TRY(plan_texture(&warp, texture, points->interpolation, units, points->layer));
    job->extent[X] = (int)width, job->extent[Y] = (int)rows;
    TRY(add_list(&warp, "coords", &job->coords, points->coords, first, job->axes, READ_ONLY));
    if (points->layers) TRY(add_list(&warp, "layers", &job->layers, points->layers, first, 1, READ_ONLY));
    TRY(add_list(&warp, "out", &job->out, points->out, first, job->extent[CHANNEL],
                 gradients ? READ_ONLY : WRITTEN));
    if (gradients) TRY(plan_backward(&warp, gradients, first));
    return run(&warp, texture, gradients, points->stream);
}

static size_t at_most(size_t value, size_t most) {
    return value < most ? value : most;
}

tp_status tp_filter_points(const tp_texture *texture, const tp_sample_desc *points,
                           const tp_gradients *gradients) {
    const tp_texture_desc *desc = &texture->desc;
    TRY(check_filterable(desc, points->lods || points->lod != 0));
    size_t row = or_default(points->row_points, desc->width);
    if (points->count < 16 * row) row = points->count; /* too few rows for a tile: one launch serves better */
    for (size_t first = 0; first < points->count;) {
        size_t left = points->count - first, width = at_most(at_most(row, left), MAX_SIZE),
               rows = at_most(left / width, MAX_SIZE);
        TRY(filter_rows(texture, points, gradients, first, width, rows));
        first += width * rows;
    }
    return TP_OK;
}

tp_status tp_filter_grid(const tp_texture *texture, const tp_resample_desc *grid) {
    Warp warp;
    WarpJob *job = &warp.job;
    TRY(check_filterable(&texture->desc, grid->lod != 0));
    TRY(plan_texture(&warp, texture, grid->interpolation, TP_UNITS_TEXELS, grid->layer));
    job->extent[X] = (int)grid->width, job->extent[Y] = (int)grid->height, job->extent[Z] = (int)grid->depth;
    job->coords.type = TP_TYPE_F64;
    for (int row = 0; row < job->axes; row++) {
        job->matrix[row][3] = grid->offset[row];
        for (int column = 0; column < job->axes; column++) {
            job->matrix[row][column] = grid->matrix[row][column];
            job->matrix[row][3] += job->matrix[row][column] / 2;
        }
    }
    ptrdiff_t pitch = (ptrdiff_t)(grid->pitch_bytes / sizeof(float));
    job->out =
        (tp_array){grid->out, job->out.type, true, {job->extent[CHANNEL], pitch, pitch * job->extent[Y], 1}};
    TRY(tp_add_array(&warp.arrays, "out", &job->out, job->extent, WRITTEN));
    return run(&warp, texture, NULL, grid->stream);
}
