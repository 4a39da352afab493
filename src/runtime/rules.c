/* The table of rules. A row is the mistake, then the message: the field, its value and the way out. The first
 * row that matches is reported, so a row may rely on those above it. */
#include "rules.h"

#include "error.h"
#include "layout.h"

#include <math.h>

#define RULE(mistake, ...)                                                                                   \
    if (mistake) return INVALID(__VA_ARGS__)
#define LIMIT(mistake, ...)                                                                                  \
    if (mistake) return FAIL(TP_ERROR_LIMIT, __VA_ARGS__)

enum { MAX_ANISOTROPY = 16 };

/* Fetches take sizes and layers as 32-bit integers. The alignments are those of every GPU that CUDA 12
 * supports. */
static tp_limits general_limits(const tp_texture_desc *desc, const tp_format_info *format) {
    tp_limits limits = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX, 32, 512};
    if (desc->on_cpu) limits.pitch_alignment_bytes = limits.data_alignment_bytes = cpu_alignment(format);
    return limits;
}

typedef struct Range {
    double low, high;
} Range;

/* The values that a fetch can return. */
static Range fetched_range(const tp_texture_desc *desc, const tp_format_info *format) {
    if (format->kind == TP_KIND_FLOAT) return (Range){-INFINITY, INFINITY};
    if (tp_fetched_kind(desc) == TP_KIND_FLOAT) return (Range){is_signed(format) ? -1 : 0, 1};
    double count = (double)(1ULL << format->channel_bits);
    return is_signed(format) ? (Range){-count / 2, count / 2 - 1} : (Range){0, count - 1};
}

/* With every level, or SIZE_MAX. Each level is at most half of the one before. */
static size_t storage_bound(const tp_texture_desc *filled, size_t row_bytes) {
    Extent extent = tp_level_extent(filled, 0);
    size_t rows = rows_for(tp_find_format(filled->format), extent.height);
    return tp_volume(tp_volume(row_bytes, rows, extent.slices), filled->levels > 1 ? 2 : 1, 1);
}

static size_t round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/* clang-format off */
tp_status tp_check_enums(const tp_texture_desc *desc) {
    RULE(!tp_find_shape(desc->shape),
         "shape is %d, which is no shape. Use a TP_SHAPE_ constant.", (int)desc->shape);
    RULE(!tp_find_format(desc->format),
         "format is %d, which is no format. Use a TP_FORMAT_ constant. Pad three channels to four, and store a "
         "double as TP_FORMAT_S32X2.", (int)desc->format);
    RULE((unsigned)desc->filter > TP_FILTER_LINEAR,
         "filter is %d, which is no filter. Use TP_FILTER_POINT or TP_FILTER_LINEAR.", (int)desc->filter);
    RULE((unsigned)desc->mipmap_filter > TP_FILTER_LINEAR,
         "mipmap_filter is %d, which is no filter. Use TP_FILTER_POINT or TP_FILTER_LINEAR.",
         (int)desc->mipmap_filter);
    for (int axis = 0; axis < 3; axis++)
        RULE((unsigned)desc->address[axis] > TP_ADDRESS_BORDER,
             "address[%d] is %d, which is no address mode. Use a TP_ADDRESS_ constant.",
             axis, (int)desc->address[axis]);
    RULE(desc->has_device && desc->on_cpu,
         "has_device and on_cpu are both set, and a texture lives in one place. Clear one of them.");
    RULE(desc->has_device && desc->device < 0,
         "device is %d, and GPUs are numbered from 0. For the CPU, set on_cpu in place of has_device.", desc->device);
    RULE(!desc->has_device && desc->device,
         "device is %d without has_device, where it would be ignored. Set has_device.", desc->device);
    return TP_OK;
}

tp_status tp_check_reducible(const tp_texture_desc *desc) {
    const tp_format_info *format = tp_find_format(desc->format);
    RULE(is_compressed(format),
         "format is %s, and building its mipmaps would take an encoder. Compress each level yourself, and upload it.",
         format->name);
    return TP_OK;
}

tp_status tp_check_rules(const tp_texture_desc *desc, const tp_limits *device) {
    TRY(tp_check_enums(desc));
    const Shape *shape = tp_find_shape(desc->shape);
    const tp_format_info *format = tp_find_format(desc->format);
    const tp_limits anywhere = general_limits(desc, format), *limits = device ? device : &anywhere;
    tp_texture_desc filled = *desc;
    tp_fill_sizes(&filled);

    /* Sizes */
    RULE(desc->width == 0,
         "width is 0. Set it to the number of texels in a row.");
    RULE(shape->layered && desc->layers == 0 && desc->depth > 1,
         "depth is %zu and layers is 0, but %s counts its slices in layers. Set layers to %zu and depth to 0.",
         desc->depth, shape->name, desc->depth);
    RULE(shape->layered && desc->layers == 0,
         "layers is 0, and %s needs at least 1. Set it to the number of layers.", shape->name);
    RULE(!shape->layered && desc->layers > 1,
         "layers is %zu, and %s has no layers. Use a _LAYERED shape, or TP_SHAPE_3D with depth.",
         desc->layers, shape->name);
    RULE(shape->axes < 2 && desc->height > 1,
         "height is %zu, and %s has no height. Set it to 0, or use a 2D shape.", desc->height, shape->name);
    RULE(shape->axes >= 2 && !shape->cubemap && desc->height == 0,
         "height is 0, and %s needs at least 1. Set it to the number of rows.", shape->name);
    RULE(shape->cubemap && filled.height != desc->width,
         "width is %zu and height is %zu, but the faces of a cubemap are square. Make them equal.",
         desc->width, desc->height);
    RULE(shape->axes < 3 && desc->depth > 1,
         "depth is %zu, and %s has no depth%s. Set it to 0, or use TP_SHAPE_3D.",
         desc->depth, shape->name, shape->cubemap ? " (its six faces are implied)" : "");
    RULE(shape->axes == 3 && desc->depth == 0,
         "depth is 0, and %s needs at least 1. Set it to the number of planes.", shape->name);

    const struct { const char *field; size_t value, limit; } sizes[] = {
        {"width", filled.width, limits->width}, {"height", filled.height, limits->height},
        {"depth", filled.depth, limits->depth}, {"layers", filled.layers, limits->layers},
    };
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        RULE(sizes[i].value > INT32_MAX,
             "%s is %zu, which no GPU allows. Look for a negative or uninitialized value.",
             sizes[i].field, sizes[i].value);
        LIMIT(sizes[i].value > sizes[i].limit,
              "%s is %zu, and this device allows at most %zu for %s%s%s%s. Split the data over several textures, "
              "or pass it through one in batches.", sizes[i].field, sizes[i].value, sizes[i].limit, shape->name,
              filled.levels > 1 ? ", with levels" : "", desc->gather ? ", with gather" : "",
              desc->writable ? ", writable" : "");
    }

    /* Blocks */
    RULE(is_compressed(format) && (shape->axes < 2 || shape->in_place),
         "format is %s and shape is %s, but CUDA keeps blocks of 4 x 4 texels only in arrays that have a height. Use "
         "TP_SHAPE_2D%s.", format->name, shape->name, shape->layered ? "_LAYERED" : "");
    RULE(is_compressed(format) && desc->writable,
         "writable is set and format is %s, but compressed texels have no surface. Clear it, and upload whole "
         "blocks.", format->name);
    if (desc->build_mipmaps) TRY(tp_check_reducible(desc));

    /* Levels */
    RULE(shape->in_place && (desc->levels > 1 || desc->build_mipmaps),
         "levels is %zu%s, and %s has no mipmaps. Use TP_SHAPE_%dD.",
         desc->levels, desc->build_mipmaps ? " with build_mipmaps" : "", shape->name, shape->axes);
    RULE(desc->levels > tp_possible_levels(desc),
         "levels is %zu, and %zu x %zu x %zu texels have at most %zu. Use that many, or fewer.",
         desc->levels, filled.width, filled.height, filled.depth, tp_possible_levels(desc));
    RULE(filled.levels > 1 && !tp_has_normalized_coords(desc),
         "levels is %zu without normalized_coords, and CUDA reads mipmaps only at coordinates from 0 to 1. "
         "Set normalized_coords.", filled.levels);
    RULE(desc->build_mipmaps && !desc->data,
         "build_mipmaps is set and data is NULL. Pass data, or set levels and call tp_texture_build_mipmaps "
         "once level 0 is filled.");
    RULE(!isfinite(desc->lod_bias),
         "lod_bias is %g. Use a finite number of levels.", desc->lod_bias);
    RULE(!(desc->min_lod >= 0 && desc->min_lod <= (float)(filled.levels - 1)),
         "min_lod is %g, and the levels are 0 to %zu. Use a value in that range.", desc->min_lod, filled.levels - 1);
    RULE(desc->max_lod != 0 && !(desc->max_lod >= desc->min_lod),
         "max_lod is %g and min_lod is %g. Make max_lod the larger, or 0 for the last level.",
         desc->max_lod, desc->min_lod);
    RULE(desc->max_anisotropy > MAX_ANISOTROPY,
         "max_anisotropy is %u, and CUDA would silently use %d. Use that, or less.",
         desc->max_anisotropy, MAX_ANISOTROPY);

    /* Coordinates */
    bool buffer = desc->shape == TP_SHAPE_BUFFER;
    RULE(buffer && desc->filter == TP_FILTER_LINEAR,
         "filter is TP_FILTER_LINEAR, and a buffer is only read by index. Use TP_SHAPE_1D to interpolate.");
    RULE(buffer && desc->normalized_coords,
         "normalized_coords is set, and a buffer is only read by index. Clear it, or use TP_SHAPE_1D.");
    static const char *const modes[] = {"CLAMP", "WRAP", "MIRROR", "BORDER"};
    for (int axis = 0; axis < 3; axis++) {
        tp_address mode = desc->address[axis];
        RULE(buffer && mode != TP_ADDRESS_CLAMP,
             "address[%d] is TP_ADDRESS_%s, and CUDA ignores the address mode of a buffer. Leave it 0, or use "
             "TP_SHAPE_1D.", axis, modes[mode]);
        RULE(shape->cubemap && desc->seamless && mode != TP_ADDRESS_CLAMP,
             "address[%d] is TP_ADDRESS_%s, and CUDA ignores the address mode of a seamless cubemap. Leave it 0, or "
             "clear seamless.", axis, modes[mode]);
        RULE((mode == TP_ADDRESS_WRAP || mode == TP_ADDRESS_MIRROR) && !tp_has_normalized_coords(desc),
             "address[%d] is TP_ADDRESS_%s without normalized_coords, where CUDA would silently clamp. Set "
             "normalized_coords, and divide coordinates by the size.", axis, modes[mode]);
    }
    RULE(desc->seamless && !shape->cubemap,
         "seamless is set, and %s has no faces. Clear it, or use TP_SHAPE_CUBEMAP.", shape->name);

    /* Values */
    bool integers = tp_fetched_kind(desc) != TP_KIND_FLOAT;
    bool interpolates = desc->filter == TP_FILTER_LINEAR || desc->mipmap_filter == TP_FILTER_LINEAR;
    const char *filter = desc->filter == TP_FILTER_LINEAR ? "filter" : "mipmap_filter";
    RULE(desc->normalized_values && (format->kind == TP_KIND_FLOAT || format->channel_bits == 32),
         "normalized_values is set and format is %s. It is about values: it reads 8- and 16-bit integers as floats. "
         "Clear it; for coordinates from 0 to 1, set normalized_coords.", format->name);
    RULE(interpolates && integers && format->channel_bits < 32,
         "%s is TP_FILTER_LINEAR and format is %s, but only floats are interpolated. Set normalized_values to "
         "read the integers as floats.", filter, format->name);
    RULE(interpolates && integers,
         "%s is TP_FILTER_LINEAR and format is %s, but 32-bit integers are never interpolated. Use "
         "TP_FILTER_POINT, or convert the data to floats.", filter, format->name);
    RULE(desc->srgb && !format->has_srgb,
         "srgb is set and format is %s, but only unsigned 8-bit channels, and BC1, BC2, BC3 and BC7, are "
         "decoded. Use TP_FORMAT_U8X4, or clear it.", format->name);
    RULE(desc->srgb && integers,
         "srgb is set without normalized_values, and decoded colours are floats. Set normalized_values.");
    Range range = fetched_range(desc, format);
    for (size_t channel = 0; channel < format->channels; channel++) {
        double value = desc->border_color[channel];
        RULE(format->kind != TP_KIND_FLOAT &&
                 (!(value >= range.low && value <= range.high) || (integers && value != (double)(int64_t)value)),
             "border_color[%zu] is %.10g, which a fetch from this %s cannot return. Use %s from %.0f to %.0f.",
             channel, value, format->name, integers ? "a whole number" : "a value", range.low, range.high);
    }

    /* Uses */
    RULE(desc->writable && desc->read_only,
         "writable is set, and the texture is read_only. Clear one of them.");
    RULE(desc->writable && shape->in_place,
         "writable is set, and %s has no surface. Write to device_data itself, or use TP_SHAPE_%dD.",
         shape->name, shape->axes);
    RULE(desc->gather && desc->shape != TP_SHAPE_2D,
         "gather is set and shape is %s, but CUDA takes the flag only for TP_SHAPE_2D. Clear it: the gather "
         "wrappers for layered textures and cubemaps need no flag.", shape->name);

    /* Memory */
    bool pitched = desc->shape == TP_SHAPE_PITCHED_2D;
    size_t row_bytes = row_bytes_for(format, desc->width);
    size_t pitch_bytes = or_default(desc->pitch_bytes, row_bytes);
    size_t misalignment = (uintptr_t)desc->device_data % limits->data_alignment_bytes;
    RULE(desc->pitch_bytes > INT32_MAX,
         "pitch_bytes is %zu, which no GPU allows. Look for a negative or uninitialized value.", desc->pitch_bytes);
    RULE(pitch_bytes < row_bytes,
         "pitch_bytes is %zu, and a row of %zu %s texels takes %zu bytes. Give the pitch in bytes, not texels.",
         pitch_bytes, desc->width, format->name, row_bytes);
    RULE(pitched && pitch_bytes % limits->pitch_alignment_bytes,
         "pitch_bytes is %s%zu, and the %s needs a multiple of %zu. Use %zu%s.",
         desc->pitch_bytes ? "" : "0, which for packed rows means ", pitch_bytes, desc->on_cpu ? "CPU" : "GPU",
         limits->pitch_alignment_bytes, round_up(pitch_bytes, limits->pitch_alignment_bytes),
         desc->on_cpu ? "" : ", or cudaMallocPitch");
    LIMIT(pitched && pitch_bytes > limits->pitch_bytes,
          "pitch_bytes is %zu, and the GPU allows at most %zu. Use shorter rows, or TP_SHAPE_2D.",
          pitch_bytes, limits->pitch_bytes);
    RULE(storage_bound(&filled, pitch_bytes) == SIZE_MAX,
         "width %zu, height %zu, depth %zu and layers %zu take more bytes than a size can hold. Use smaller sizes.",
         desc->width, desc->height, desc->depth, desc->layers);
    RULE(shape->in_place && !desc->device_data,
         "device_data is NULL, and %s reads device memory in place. Set it, or use TP_SHAPE_%dD to copy from data.",
         shape->name, shape->axes);
    RULE(shape->in_place && desc->data,
         "data is set, and %s reads device_data in place. Leave data NULL, and fill the memory with "
         "tp_texture_upload.", shape->name);
    RULE(!shape->in_place && desc->device_data,
         "device_data is set, and %s keeps its own copy. Pass the pointer as data, which may be device memory, or "
         "use TP_SHAPE_BUFFER or TP_SHAPE_PITCHED_2D.", shape->name);
    RULE(misalignment,
         "device_data is %p, and the pointer must be aligned to %zu bytes; it is %zu past that. Pass the start of "
         "the allocation, and add the offset when you fetch.",
         desc->device_data, limits->data_alignment_bytes, misalignment);
    return TP_OK;
}
/* clang-format on */
