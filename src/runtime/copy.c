#include "copy.h"

#include "gpu.h"
#include "sized.h"
#include "texture.h"

static tp_status fill_span(const char *start_field, size_t start, const char *count_field, size_t *count,
                           size_t size, size_t level) {
    if (start >= size)
        return INVALID("region.%s is %zu, and at level %zu it runs from 0 to %zu. Start inside the texture.",
                       start_field, start, level, size - 1);
    if (*count > size - start)
        return INVALID(
            "region.%s is %zu, and level %zu has only %zu from %s %zu on. Use that, or 0 for the rest.",
            count_field, *count, level, size - start, start_field, start);
    *count = or_default(*count, size - start);
    return TP_OK;
}

/* Checks `region`, and replaces each zero with what it means. */
static tp_status fill_region(const tp_texture_desc *desc, tp_region *region) {
    if (region->level >= desc->levels)
        return INVALID(
            "region.level is %zu, and the levels are 0 to %zu. Create the texture with more levels.",
            region->level, desc->levels - 1);
    Extent extent = tp_level_extent(desc, region->level);
    TRY(fill_span("x", region->x, "width", &region->width, extent.width, region->level));
    TRY(fill_span("y", region->y, "height", &region->height, extent.height, region->level));
    TRY(fill_span("slice", region->slice, "slices", &region->slices, extent.slices, region->level));

    size_t row_bytes = region->width * tp_format_bytes(desc->format);
    if (region->pitch_bytes && (region->pitch_bytes < row_bytes || region->pitch_bytes > INT32_MAX))
        return INVALID(
            "region.pitch_bytes is %zu, and must be from a row's %zu bytes to 2 GiB. Give it in bytes, "
            "or 0 for packed rows.",
            region->pitch_bytes, row_bytes);
    region->pitch_bytes = or_default(region->pitch_bytes, row_bytes);

    size_t slice_bytes = region->pitch_bytes * region->height;
    region->slice_pitch_bytes = or_default(region->slice_pitch_bytes, slice_bytes);
    if (region->slice_pitch_bytes < slice_bytes || region->slice_pitch_bytes % region->pitch_bytes ||
        region->slice_pitch_bytes / region->pitch_bytes > INT32_MAX ||
        tp_volume(region->slice_pitch_bytes, region->slices, 1) == SIZE_MAX)
        return INVALID(
            "region.slice_pitch_bytes is %zu, and must be a whole number of %zu-byte rows, from %zu to "
            "2^31 of them. Use 0 for packed slices, or copy one slice at a time.",
            region->slice_pitch_bytes, region->pitch_bytes, region->height);
    return TP_OK;
}

static cudaError_t copy_in_place(const tp_texture_desc *desc, const tp_region *region, void *data,
                                 bool upload, tp_stream stream) {
    size_t texel_bytes = tp_format_bytes(desc->format), row_bytes = region->width * texel_bytes;
    void *texels = (char *)desc->device_data + region->y * desc->pitch_bytes + region->x * texel_bytes;
    void *to = upload ? texels : data, *from = upload ? data : texels;
    /* A buffer may be longer than the longest row that a 2D copy takes. */
    if (desc->shape == TP_SHAPE_BUFFER)
        return cudaMemcpyAsync(to, from, row_bytes, cudaMemcpyDefault, stream);
    return cudaMemcpy2DAsync(to, upload ? desc->pitch_bytes : region->pitch_bytes, from,
                             upload ? region->pitch_bytes : desc->pitch_bytes, row_bytes, region->height,
                             cudaMemcpyDefault, stream);
}

static cudaError_t copy_array(cudaArray_t array, const tp_region *region, void *data, bool upload,
                              tp_stream stream) {
    struct cudaPitchedPtr memory = {data, region->pitch_bytes, region->width,
                                    region->slice_pitch_bytes / region->pitch_bytes};
    struct cudaPos corner = {region->x, region->y, region->slice};
    struct cudaMemcpy3DParms copy =
        upload ? (struct cudaMemcpy3DParms){.srcPtr = memory, .dstArray = array, .dstPos = corner}
               : (struct cudaMemcpy3DParms){.dstPtr = memory, .srcArray = array, .srcPos = corner};
    copy.extent = (struct cudaExtent){region->width, region->height, region->slices};
    copy.kind = cudaMemcpyDefault;
    return cudaMemcpy3DAsync(&copy, stream);
}

tp_status tp_copy_region(const tp_texture *texture, const tp_region *region, void *data, Direction direction,
                         tp_stream stream) {
    tp_region filled = *region;
    TRY(fill_region(&texture->desc, &filled));
    /* Between device memory and an array whose slices are single rows, CUDA may step by the row pitch and
     * ignore the slice pitch. With one row to a slice the two can be made the same. */
    if (tp_level_extent(&texture->desc, filled.level).height == 1 && filled.slices > 1)
        filled.pitch_bytes = filled.slice_pitch_bytes;
    cudaArray_t array = texture->storage->arrays[filled.level];
    bool upload = direction == COPY_TO_TEXTURE;
    return tp_cuda(array ? copy_array(array, &filled, data, upload, stream)
                         : copy_in_place(&texture->desc, &filled, data, upload, stream),
                   "copy the texels");
}

static tp_status copy(const tp_texture *texture, const tp_region *theirs, size_t region_bytes, void *data,
                      Direction direction, tp_stream stream) {
    tp_region region = {0};
    int previous;
    TRY(check_texture(texture));
    if (theirs) TRY(tp_read_sized("region", &region, sizeof region, theirs, region_bytes));
    if (!data) return INVALID("data is NULL. Pass host or device memory that holds the region.");
    TRY(tp_enter_device(texture->storage->device, &previous));
    tp_status status = tp_copy_region(texture, &region, data, direction, stream);
    if (status == TP_OK && !stream) status = tp_cuda(cudaStreamSynchronize(NULL), "finish the copy");
    return tp_leave_device(texture->storage->device, previous, status);
}

tp_status tp_texture_upload_sized(tp_texture *texture, const tp_region *region, size_t region_bytes,
                                  const void *data, tp_stream stream) {
    return tp_report("tp_texture_upload",
                     copy(texture, region, region_bytes, (void *)data, COPY_TO_TEXTURE, stream));
}

tp_status tp_texture_download_sized(const tp_texture *texture, const tp_region *region, size_t region_bytes,
                                    void *data, tp_stream stream) {
    return tp_report("tp_texture_download",
                     copy(texture, region, region_bytes, data, COPY_FROM_TEXTURE, stream));
}
