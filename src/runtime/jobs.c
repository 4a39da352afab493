#include "jobs.h"

#include "error.h"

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

/* A block is copied whole. The last one of a level may reach past the level's edge. */
static tp_status check_blocks(const char *start_field, size_t start, const char *count_field, size_t count,
                              size_t size, size_t block, const char *format) {
    if (start % block)
        return INVALID("region.%s is %zu, and %s is copied in blocks of %zu texels. Start at %zu.",
                       start_field, start, format, block, start / block * block);
    if (count % block && start + count < size)
        return INVALID(
            "region.%s is %zu, and %s is copied in blocks of %zu texels. Use a multiple of that, or "
            "go up to the edge.",
            count_field, count, format, block);
    return TP_OK;
}

static tp_status fill_box(const tp_texture_desc *desc, const tp_format_info *format, tp_region *region) {
    if (region->level >= desc->levels)
        return INVALID(
            "region.level is %zu, and the levels are 0 to %zu. Create the texture with more levels.",
            region->level, desc->levels - 1);
    Extent extent = tp_level_extent(desc, region->level);
    TRY(fill_span("x", region->x, "width", &region->width, extent.width, region->level));
    TRY(fill_span("y", region->y, "height", &region->height, extent.height, region->level));
    TRY(fill_span("slice", region->slice, "slices", &region->slices, extent.slices, region->level));
    TRY(check_blocks("x", region->x, "width", region->width, extent.width, format->block_width,
                     format->name));
    return check_blocks("y", region->y, "height", region->height, extent.height, format->block_height,
                        format->name);
}

static tp_status fill_pitches(const tp_region *region, CopyJob *job) {
    if (region->pitch_bytes && (region->pitch_bytes < job->row_bytes || region->pitch_bytes > INT32_MAX))
        return INVALID(
            "region.pitch_bytes is %zu, and must be from a row's %zu bytes to 2 GiB. Give it in bytes, "
            "or 0 for packed rows.",
            region->pitch_bytes, job->row_bytes);
    job->pitch_bytes = or_default(region->pitch_bytes, job->row_bytes);

    size_t slice_bytes = job->pitch_bytes * job->rows;
    job->slice_pitch_bytes = or_default(region->slice_pitch_bytes, slice_bytes);
    if (job->slice_pitch_bytes < slice_bytes || job->slice_pitch_bytes % job->pitch_bytes ||
        job->slice_pitch_bytes / job->pitch_bytes > INT32_MAX ||
        tp_volume(job->slice_pitch_bytes, job->slices, 1) == SIZE_MAX)
        return INVALID(
            "region.slice_pitch_bytes is %zu, and must be a whole number of %zu-byte rows, from %zu to "
            "2^31 of them. Use 0 for packed slices, or copy one slice at a time.",
            job->slice_pitch_bytes, job->pitch_bytes, job->rows);
    return TP_OK;
}

tp_status tp_plan_copy(const tp_texture_desc *filled, tp_region region, void *data, bool upload,
                       CopyJob *job) {
    const tp_format_info *format = tp_find_format(filled->format);
    TRY(fill_box(filled, format, &region));
    *job = (CopyJob){.upload = upload,
                     .level = region.level,
                     .x_bytes = row_bytes_for(format, region.x),
                     .row = rows_for(format, region.y),
                     .slice = region.slice,
                     .row_bytes = row_bytes_for(format, region.width),
                     .rows = rows_for(format, region.height),
                     .slices = region.slices,
                     .data = data};
    return fill_pitches(&region, job);
}

/* The power 2.4 is a square times its fifth root, which Newton's method finds: programs link us without libm.
 */
static double srgb_light(double value) {
    if (value <= 0.04045) return value / 12.92;
    double base = (value + 0.055) / 1.055, square = base * base, root = 1;
    for (int step = 0; step < 12; step++) root = (4 * root + square / (root * root * root * root)) / 5;
    return square * root;
}

static Encoding encoding_of(const tp_format_info *format) {
    if (format->kind == TP_KIND_FLOAT) return format->channel_bits == 16 ? HALVES : FLOATS;
    return is_signed(format) ? SIGNED_CODES : UNSIGNED_CODES;
}

void tp_plan_reduce(const tp_texture_desc *filled, ReduceJob *job) {
    const tp_format_info *format = tp_find_format(filled->format);
    *job = (ReduceJob){.encoding = encoding_of(format),
                       .channels = (unsigned)format->channels,
                       .bits = filled->format == TP_FORMAT_UNORM10X3_2 ? 10 : (unsigned)format->channel_bits,
                       .snorm = format->kind == TP_KIND_SNORM,
                       .srgb = filled->srgb};
    for (int step = 0; job->srgb && step < SRGB_STEPS; step++)
        job->light[step] = (float)srgb_light((double)step / (SRGB_STEPS - 1));
}

void tp_aim_reduce(const tp_texture_desc *filled, size_t level, const void *from, void *to, ReduceJob *job) {
    job->from = from;
    job->to = to;
    job->from_extent = tp_level_extent(filled, level - 1);
    job->to_extent = tp_level_extent(filled, level);
}
