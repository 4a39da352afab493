/* Checks the arguments of tp_sample and tp_resample, and turns them into jobs for the kernels. */
#include "gpu.h"
#include "kernels.h"
#include "sized.h"
#include "texture.h"

#include <math.h>

/* A grid has at most 65535 blocks in y and z. */
enum { CHANNEL_BYTES = 4, MAX_OUTPUT_SIDE = 1 << 19, MAX_OUTPUT_DEPTH = 65535 };

static FetchKey fetch_key(const tp_texture_desc *desc) {
    return (FetchKey){tp_find_shape(desc->shape)->geometry, desc->shape == TP_SHAPE_BUFFER, desc->levels > 1,
                      tp_fetched_kind(desc), tp_find_format(desc->format)->channels};
}

static size_t result_bytes(const tp_texture_desc *desc) {
    return CHANNEL_BYTES * tp_format_channels(desc->format);
}

/* A bad pointer in a kernel would end the whole context, so it is refused here. */
static tp_status check_array(const tp_texture *texture, const char *field, const void *pointer,
                             size_t alignment) {
    if (!pointer) return INVALID("%s is NULL. Pass device memory.", field);
    if ((uintptr_t)pointer % alignment)
        return INVALID(
            "%s is %p, and must be aligned to %zu bytes, the size of its elements. Start at a whole element.",
            field, pointer, alignment);
    return tp_check_device_pointer(texture->storage->device, field, pointer);
}

static tp_status check_layer_and_lod(const tp_texture_desc *desc, int32_t layer, float lod) {
    if (layer < 0 || (size_t)layer >= desc->layers)
        return INVALID("layer is %d, and the layers of this %s are 0 to %zu. Use one of those.", layer,
                       tp_find_shape(desc->shape)->name, desc->layers - 1);
    if (lod != 0 && desc->levels == 1)
        return INVALID(
            "lod is %g, and the texture has one level. Leave it 0, or create the texture with levels.", lod);
    return TP_OK;
}

static tp_status queue_sample(const tp_texture *texture, const tp_sample_desc *points) {
    const tp_texture_desc *desc = &texture->desc;
    const Shape *shape = tp_find_shape(desc->shape);
    FetchKey key = fetch_key(desc);
    if (key.indexed ? points->coords != NULL : points->indices != NULL)
        return INVALID("%s is set, and %s is read %s. Pass %s instead.", key.indexed ? "coords" : "indices",
                       shape->name, key.indexed ? "by index" : "at float coordinates",
                       key.indexed ? "indices" : "coords");
    if (points->layers && !shape->layered)
        return INVALID("layers is set, and %s has no layers. Leave it NULL.", shape->name);
    if (points->lods && !key.has_lod)
        return INVALID(
            "lods is set, and the texture has one level. Leave it NULL, or create the texture with levels.");
    TRY(check_layer_and_lod(desc, points->layer, points->lod));
    if (points->count > MAX_SAMPLE_COUNT)
        return INVALID(
            "count is %zu, which no device has the memory for. Look for a negative or uninitialized value.",
            points->count);
    if (points->count == 0) return TP_OK;

    SampleJob job = {.texture = texture->handle,
                     .count = points->count,
                     .row_points = or_default(points->row_points, shape->axes > 1 ? desc->width : 0),
                     .coords = key.indexed ? (const void *)points->indices : points->coords,
                     .layers = points->layers,
                     .lods = points->lods,
                     .layer = points->layer,
                     .lod = points->lod,
                     .out = points->out};
    TRY(check_array(texture, key.indexed ? "indices" : "coords", job.coords, sizeof(float)));
    if (job.layers) TRY(check_array(texture, "layers", job.layers, sizeof *job.layers));
    if (job.lods) TRY(check_array(texture, "lods", job.lods, sizeof *job.lods));
    TRY(check_array(texture, "out", job.out, result_bytes(desc)));
    return tp_cuda(tp_launch_sample(&key, &job, points->stream), "launch the sampling kernel");
}

static tp_status sample(const tp_texture *texture, const tp_sample_desc *theirs, size_t desc_bytes) {
    tp_sample_desc points;
    int previous;
    TRY(check_texture(texture));
    TRY(tp_read_sized("desc", &points, sizeof points, theirs, desc_bytes));
    TRY(tp_enter_device(texture->storage->device, &previous));
    return tp_leave_device(texture->storage->device, previous, queue_sample(texture, &points));
}

tp_status tp_sample_sized(const tp_texture *texture, const tp_sample_desc *desc, size_t desc_bytes) {
    return tp_report("tp_sample", sample(texture, desc, desc_bytes));
}

/* Folds the half texel and normalized_coords into the transform. */
static tp_status fill_transform(const tp_texture_desc *desc, const tp_resample_desc *grid,
                                float transform[3][4]) {
    int axes = tp_find_shape(desc->shape)->axes;
    bool identity = true;
    for (int row = 0; row < axes; row++)
        for (int column = 0; column < axes; column++) identity = identity && grid->matrix[row][column] == 0;

    const size_t sizes[] = {desc->width, desc->height, desc->depth};
    for (int row = 0; row < axes && row < 3; row++) {
        double unit = desc->normalized_coords ? (double)sizes[row] : 1, offset = grid->offset[row];
        if (!isfinite(offset)) return INVALID("offset[%d] is %g. Use a finite number.", row, offset);
        for (int column = 0; column < axes; column++) {
            double factor = identity ? (double)(row == column) : grid->matrix[row][column];
            if (!isfinite(factor))
                return INVALID("matrix[%d][%d] is %g. Use a finite number.", row, column, factor);
            transform[row][column] = (float)(factor / unit);
            offset += factor / 2;
        }
        transform[row][3] = (float)(offset / unit);
    }
    return TP_OK;
}

static tp_status output_size(const char *field, size_t given, size_t of_texture, size_t most,
                             unsigned *size) {
    if (or_default(given, of_texture) > most)
        return INVALID("%s is %zu, and can be at most %zu. Resample in tiles, moving offset for each.", field,
                       or_default(given, of_texture), most);
    *size = (unsigned)or_default(given, of_texture);
    return TP_OK;
}

static tp_status queue_resample(const tp_texture *texture, const tp_resample_desc *grid) {
    const tp_texture_desc *desc = &texture->desc;
    const Shape *shape = tp_find_shape(desc->shape);
    if (shape->axes < 2 || shape->cubemap)
        return INVALID("the texture's shape is %s, and only 2D and 3D textures are resampled. Use tp_sample.",
                       shape->name);
    if (shape->axes == 2 && grid->depth > 1)
        return INVALID("depth is %zu, and %s gives one plane. Set it to 0.", grid->depth, shape->name);
    TRY(check_layer_and_lod(desc, grid->layer, grid->lod));

    ResampleJob job = {.texture = texture->handle, .layer = grid->layer, .lod = grid->lod, .out = grid->out};
    TRY(output_size("width", grid->width, desc->width, MAX_OUTPUT_SIDE, &job.width));
    TRY(output_size("height", grid->height, desc->height, MAX_OUTPUT_SIDE, &job.height));
    TRY(output_size("depth", grid->depth, desc->depth, MAX_OUTPUT_DEPTH, &job.depth));
    size_t row_bytes = job.width * result_bytes(desc);
    job.pitch_bytes = or_default(grid->pitch_bytes, row_bytes);
    if (job.pitch_bytes < row_bytes || job.pitch_bytes > INT32_MAX || job.pitch_bytes % result_bytes(desc))
        return INVALID("pitch_bytes is %zu, and must be a multiple of %zu from a row's %zu bytes to 2 GiB. "
                       "Use 0 for packed rows.",
                       job.pitch_bytes, result_bytes(desc), row_bytes);
    TRY(fill_transform(desc, grid, job.transform));
    TRY(check_array(texture, "out", job.out, result_bytes(desc)));
    FetchKey key = fetch_key(desc);
    return tp_cuda(tp_launch_resample(&key, &job, grid->stream), "launch the resampling kernel");
}

static tp_status resample(const tp_texture *texture, const tp_resample_desc *theirs, size_t desc_bytes) {
    tp_resample_desc grid;
    int previous;
    TRY(check_texture(texture));
    TRY(tp_read_sized("desc", &grid, sizeof grid, theirs, desc_bytes));
    TRY(tp_enter_device(texture->storage->device, &previous));
    return tp_leave_device(texture->storage->device, previous, queue_resample(texture, &grid));
}

tp_status tp_resample_sized(const tp_texture *texture, const tp_resample_desc *desc, size_t desc_bytes) {
    return tp_report("tp_resample", resample(texture, desc, desc_bytes));
}
