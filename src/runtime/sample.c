/* Checks the arguments of tp_sample and tp_resample, and hands them to the texture's back end. */
#include "backend.h"
#include "filter/textures.h"
#include "sized.h"

#include <math.h>

/* A grid has at most 65535 blocks in y and z. */
enum { CHANNEL_BYTES = 4, MAX_OUTPUT_SIDE = 1 << 19, MAX_OUTPUT_DEPTH = 65535 };

static size_t result_bytes(const tp_texture_desc *desc) {
    return CHANNEL_BYTES * tp_format_channels(desc->format);
}

static size_t coordinate_count(const tp_texture_desc *desc) {
    const Shape *shape = tp_find_shape(desc->shape);
    return shape->cubemap ? 3 : (size_t)shape->axes;
}

static tp_status check_array(const tp_texture *texture, const char *field, const void *pointer,
                             size_t alignment) {
    if (!pointer)
        return INVALID("%s is NULL. Pass %s memory.", field, texture->desc.on_cpu ? "host" : "device");
    if ((uintptr_t)pointer % alignment)
        return INVALID(
            "%s is %p, and must be aligned to %zu bytes, the size of its elements. Start at a whole element.",
            field, pointer, alignment);
    return TP_OK;
}

/* Rows of memory. One row needs no pitch. */
typedef struct Rows {
    const void *start;
    size_t row_bytes, count, pitch_bytes;
} Rows;

static uintptr_t end_of(Rows rows) {
    return (uintptr_t)rows.start + (rows.count - 1) * rows.pitch_bytes + rows.row_bytes;
}

/* The left and right parts of one image interleave without touching. */
static bool lies_between_rows(Rows out, Rows input) {
    if (input.count == 1 || (out.count > 1 && out.pitch_bytes != input.pitch_bytes)) return false;
    size_t pitch = input.pitch_bytes;
    size_t column = ((uintptr_t)out.start % pitch + pitch - (uintptr_t)input.start % pitch) % pitch;
    return column >= input.row_bytes && column + out.row_bytes <= pitch;
}

/* Points are sampled in no set order, so one result could replace what another still has to read. */
static tp_status check_apart(Rows out, const char *field, Rows input) {
    if ((uintptr_t)out.start >= end_of(input) || (uintptr_t)input.start >= end_of(out)) return TP_OK;
    if (lies_between_rows(out, input)) return TP_OK;
    return INVALID(
        "out overlaps %s, which is still read while results are written. Give out memory of its own.", field);
}

static tp_status check_out(const tp_texture *texture, Rows out) {
    const tp_texture_desc *desc = &texture->desc;
    TRY(check_array(texture, "out", out.start, desc->on_cpu ? CHANNEL_BYTES : result_bytes(desc)));
    if (!desc->device_data) return TP_OK;
    Rows texels = {desc->device_data, desc->width * tp_format_bytes(desc->format), desc->height,
                   desc->pitch_bytes};
    return check_apart(out, "the texture's device_data", texels);
}

static tp_status check_input(const tp_texture *texture, const char *field, const void *pointer, size_t count,
                             Rows out) {
    TRY(check_array(texture, field, pointer, sizeof(float)));
    return check_apart(out, field, (Rows){pointer, count * sizeof(float), 1, 0});
}

static tp_status check_arrays(const tp_texture *texture, const tp_sample_desc *points) {
    const tp_texture_desc *desc = &texture->desc;
    Rows out = {points->out, points->count * result_bytes(desc), 1, 0};
    TRY(check_out(texture, out));
    TRY(desc->shape == TP_SHAPE_BUFFER
            ? check_input(texture, "indices", points->indices, points->count, out)
            : check_input(texture, "coords", points->coords, points->count * coordinate_count(desc), out));
    if (points->layers) TRY(check_input(texture, "layers", points->layers, points->count, out));
    return points->lods ? check_input(texture, "lods", points->lods, points->count, out) : TP_OK;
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

static tp_status check_reserved(uint32_t reserved) {
    return reserved
               ? INVALID(
                     "reserved is %u, which this libtexprobe gives no meaning. Zero the description first.",
                     reserved)
               : TP_OK;
}

static tp_status check_points(const tp_texture *texture, const tp_sample_desc *points) {
    const tp_texture_desc *desc = &texture->desc;
    const Shape *shape = tp_find_shape(desc->shape);
    bool indexed = desc->shape == TP_SHAPE_BUFFER;
    if (indexed ? points->coords != NULL : points->indices != NULL)
        return INVALID("%s is set, and %s is read %s. Pass %s instead.", indexed ? "coords" : "indices",
                       shape->name, indexed ? "by index" : "at float coordinates",
                       indexed ? "indices" : "coords");
    if (points->layers && !shape->layered)
        return INVALID("layers is set, and %s has no layers. Leave it NULL.", shape->name);
    if (points->lods && desc->levels == 1)
        return INVALID(
            "lods is set, and the texture has one level. Leave it NULL, or create the texture with levels.");
    TRY(check_reserved(points->reserved));
    TRY(check_layer_and_lod(desc, points->layer, points->lod));
    if (points->count > MAX_SAMPLE_COUNT)
        return INVALID(
            "count is %zu, which no device has the memory for. Look for a negative or uninitialized value.",
            points->count);
    return points->count ? check_arrays(texture, points) : TP_OK;
}

static tp_status sample(const tp_texture *texture, const tp_sample_desc *theirs, size_t desc_bytes) {
    tp_sample_desc points;
    TRY(check_texture(texture));
    TRY(tp_read_sized("desc", &points, sizeof points, theirs, desc_bytes));
    TRY(check_points(texture, &points));
    if (points.interpolation) return tp_filter_points(texture, &points, NULL);
    return points.count ? backend_for(&texture->desc)->sample(texture, &points) : TP_OK;
}

tp_status tp_sample_sized(const tp_texture *texture, const tp_sample_desc *desc, size_t desc_bytes) {
    return tp_report("tp_sample", sample(texture, desc, desc_bytes));
}

static tp_status sample_backward(const tp_texture *texture, const tp_sample_desc *theirs, size_t desc_bytes,
                                 const tp_gradients *their_gradients, size_t gradients_bytes) {
    tp_sample_desc points;
    tp_gradients gradients;
    TRY(check_texture(texture));
    TRY(tp_read_sized("desc", &points, sizeof points, theirs, desc_bytes));
    TRY(tp_read_sized("gradients", &gradients, sizeof gradients, their_gradients, gradients_bytes));
    TRY(check_points(texture, &points));
    if (!points.interpolation)
        return INVALID("interpolation is 0, and the texture's own filter moves in steps, which have no "
                       "gradient. Use TP_INTERPOLATION_LINEAR in both passes.");
    return tp_filter_points(texture, &points, &gradients);
}

tp_status tp_sample_backward_sized(const tp_texture *texture, const tp_sample_desc *desc, size_t desc_bytes,
                                   const tp_gradients *gradients, size_t gradients_bytes) {
    return tp_report("tp_sample_backward",
                     sample_backward(texture, desc, desc_bytes, gradients, gradients_bytes));
}

static bool means_identity(const tp_resample_desc *grid, int axes) {
    for (int row = 0; row < axes; row++)
        for (int column = 0; column < axes; column++)
            if (grid->matrix[row][column] != 0) return false;
    return true;
}

/* Folds the half texel and normalized_coords into the transform. */
static tp_status fill_transform(const tp_texture_desc *desc, const tp_resample_desc *grid,
                                float transform[3][4]) {
    int axes = tp_find_shape(desc->shape)->axes;
    bool identity = means_identity(grid, axes);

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

static tp_status filter_grid(const tp_texture *texture, tp_resample_desc grid, const ResampleJob *job) {
    grid.width = job->width, grid.height = job->height, grid.depth = job->depth;
    grid.pitch_bytes = job->pitch_bytes;
    if (means_identity(&grid, tp_find_shape(texture->desc.shape)->axes))
        grid.matrix[0][0] = grid.matrix[1][1] = grid.matrix[2][2] = 1;
    return tp_filter_grid(texture, &grid);
}

static tp_status queue_resample(const tp_texture *texture, const tp_resample_desc *grid) {
    const tp_texture_desc *desc = &texture->desc;
    const Shape *shape = tp_find_shape(desc->shape);
    if (shape->axes < 2 || shape->cubemap)
        return INVALID("the texture's shape is %s, and only 2D and 3D textures are resampled. Use tp_sample.",
                       shape->name);
    if (shape->axes == 2 && grid->depth > 1)
        return INVALID("depth is %zu, and %s gives one plane. Set it to 0.", grid->depth, shape->name);
    TRY(check_reserved(grid->reserved));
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
    TRY(check_out(texture, (Rows){job.out, row_bytes, (size_t)job.height * job.depth, job.pitch_bytes}));
    if (grid->interpolation) return filter_grid(texture, *grid, &job);
    return backend_for(desc)->resample(texture, &job, grid->stream);
}

static tp_status resample(const tp_texture *texture, const tp_resample_desc *theirs, size_t desc_bytes) {
    tp_resample_desc grid;
    TRY(check_texture(texture));
    TRY(tp_read_sized("desc", &grid, sizeof grid, theirs, desc_bytes));
    return queue_resample(texture, &grid);
}

tp_status tp_resample_sized(const tp_texture *texture, const tp_resample_desc *desc, size_t desc_bytes) {
    return tp_report("tp_resample", resample(texture, desc, desc_bytes));
}
