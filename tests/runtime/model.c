#include "model.h"

#include "blocks.h"

tp_format_info format_info(tp_format format) {
    tp_format_info info;
    OK(tp_format_describe(format, &info));
    return info;
}

bool can_be_made(tp_shape shape, tp_format format) {
    if (format == TP_FORMAT_UNORM10X3_2) return on_cpu || CUDART_VERSION >= 12080;
    if (format_info(format).block_width == 1) return true;
    return !on_cpu && shape < TP_SHAPE_BUFFER && shape != TP_SHAPE_1D && shape != TP_SHAPE_1D_LAYERED;
}

static void fill_channels(const Model *model, const Level *level, uint64_t *seed) {
    size_t bytes = model->format.channel_bits ? model->format.channel_bits / 8 : model->format.block_bytes;
    bool is_float = model->format.kind == TP_KIND_FLOAT;
    for (size_t at = 0; at < level->bytes; at += bytes) {
        uint32_t bits = (uint32_t)random_bits(seed);
        /* Floats from 1/4 to 1 in size, of either sign. */
        if (is_float && bytes == 2) bits = (bits & 0x8000) | (0x3400 + (bits & 0x7ff));
        if (is_float && bytes == 4) bits = (bits & 0x80000000) | (0x3e800000 + (bits & 0xffffff));
        memcpy(level->data + at, &bits, bytes);
    }
}

static void fill_level(const Model *model, Level *level, uint64_t *seed) {
    level->texels = level->size[0] * level->size[1] * level->size[2];
    level->columns = (level->size[0] - 1) / model->format.block_width + 1;
    level->rows = (level->size[1] - 1) / model->format.block_height + 1;
    size_t blocks = level->columns * level->rows * level->size[2];
    level->bytes = blocks * model->format.block_bytes;
    level->data = host_memory(level->bytes);
    if (!model->compressed) {
        fill_channels(model, level, seed);
        return;
    }
    level->colours = host_memory(blocks * sizeof *level->colours);
    for (size_t block = 0; block < blocks; block++)
        make_block(model->desc.format, seed, level->data + block * model->format.block_bytes,
                   level->colours[block]);
}

Model make_model(tp_texture_desc desc) {
    tp_shape shape = desc.shape;
    bool one_row = shape == TP_SHAPE_1D || shape == TP_SHAPE_1D_LAYERED || shape == TP_SHAPE_BUFFER;
    Model model = {
        .channels = tp_format_channels(desc.format),
        .format = format_info(desc.format),
        .cubemap = shape == TP_SHAPE_CUBEMAP || shape == TP_SHAPE_CUBEMAP_LAYERED,
        .layered =
            shape == TP_SHAPE_1D_LAYERED || shape == TP_SHAPE_2D_LAYERED || shape == TP_SHAPE_CUBEMAP_LAYERED,
    };
    model.compressed = model.format.block_width > 1;
    model.is_signed = model.format.kind == TP_KIND_SIGNED || model.format.kind == TP_KIND_SNORM;
    model.reads_floats = desc.normalized_values ||
                         (model.format.kind != TP_KIND_SIGNED && model.format.kind != TP_KIND_UNSIGNED);
    model.axes = model.cubemap || shape == TP_SHAPE_3D ? 3 : 2 - one_row;
    if (!desc.width) {
        desc.width = 22;
        if (!one_row) desc.height = model.cubemap ? desc.width : 13;
    }
    if (shape == TP_SHAPE_3D && !desc.depth) desc.depth = 7;
    if (model.layered) desc.layers = 3;
    if (shape == TP_SHAPE_PITCHED_2D) desc.pitch_bytes = 512;
    if (shape >= TP_SHAPE_BUFFER) desc.device_data = device_memory(512 * (desc.height + 1));
    if (!desc.levels) desc.levels = 1;
    model.desc = desc;
    model.texture = make_texture(desc);

    uint64_t seed = shape * tp_format_count() + desc.format;
    const size_t sizes[] = {desc.width, desc.height, desc.depth};
    for (size_t index = 0; index < desc.levels; index++) {
        Level *level = &model.levels[index];
        for (int axis = 0; axis < 3; axis++)
            level->size[axis] = sizes[axis] >> index ? sizes[axis] >> index : 1;
        level->size[2] *= (model.layered ? desc.layers : 1) * (model.cubemap ? 6 : 1);
        fill_level(&model, level, &seed);
        EXPECT(tp_texture_level_bytes(model.texture, index) == level->bytes);
        OK(tp_texture_upload(model.texture, &(tp_region){.level = index}, level->data, NULL));
    }
    return model;
}

double stored_value(const Model *model, const void *data, size_t texel, size_t channel) {
    size_t at = texel * model->channels + channel, bits = model->format.channel_bits;
    if (model->desc.format == TP_FORMAT_UNORM10X3_2)
        return ((const uint32_t *)data)[texel] >> 10 * channel & 1023;
    if (model->format.kind == TP_KIND_FLOAT)
        return bits == 32 ? ((const float *)data)[at] : half_value(((const uint16_t *)data)[at]);
    uint32_t code = 0;
    memcpy(&code, (const char *)data + at * bits / 8, bits / 8);
    return model->is_signed && code >> (bits - 1) ? code - ldexp(1, (int)bits) : code;
}

static double compressed_value(const Model *model, const Level *level, size_t texel, size_t channel) {
    size_t x = texel % level->size[0], y = texel / level->size[0] % level->size[1],
           slice = texel / level->size[0] / level->size[1];
    size_t row = slice * level->rows + y / model->format.block_height;
    return level->colours[row * level->columns + x / model->format.block_width][channel];
}

double fetched_value(const Model *model, size_t level, size_t texel, size_t channel) {
    if (model->compressed) return compressed_value(model, &model->levels[level], texel, channel);
    double value = stored_value(model, model->levels[level].data, texel, channel);
    if (model->format.kind == TP_KIND_FLOAT || !model->reads_floats) return value;
    if (model->desc.format == TP_FORMAT_UNORM10X3_2) return value / (channel < 3 ? 1023 : 3);
    return fmax(value / (ldexp(1, (int)model->format.channel_bits - model->is_signed) - 1), -1);
}

double result_value(const Model *model, const void *results, size_t point, size_t channel) {
    size_t at = point * model->channels + channel;
    if (model->reads_floats) return ((const float *)results)[at];
    if (model->is_signed) return ((const int32_t *)results)[at];
    return ((const uint32_t *)results)[at];
}

/* -1 for the border. */
static long address(long index, long size, tp_address mode) {
    if (index >= 0 && index < size) return index;
    long folded = (index % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case TP_ADDRESS_WRAP: return folded % size;
    case TP_ADDRESS_MIRROR: return folded < size ? folded : 2 * size - 1 - folded;
    case TP_ADDRESS_BORDER: return -1;
    default: return index < 0 ? 0 : size - 1;
    }
}

double filtered_value(const Model *model, size_t level, const double at[3], size_t layer, size_t channel) {
    const size_t *size = model->levels[level].size;
    bool linear = model->desc.filter == TP_FILTER_LINEAR;
    double sum = 0;
    for (unsigned corner = 0; corner < (linear ? 1U << model->axes : 1); corner++) {
        long index[3] = {0, 0, (long)layer};
        double weight = 1;
        for (size_t axis = 0; axis < model->axes && axis < 3; axis++) {
            double position = linear ? at[axis] - 0.5 : at[axis], low = floor(position);
            bool high = corner >> axis & 1;
            if (linear) weight *= high ? position - low : 1 - (position - low);
            index[axis] = address((long)low + high, (long)size[axis], model->desc.address[axis]);
        }
        size_t texel = ((size_t)index[2] * size[1] + (size_t)index[1]) * size[0] + (size_t)index[0];
        bool border = index[0] < 0 || index[1] < 0 || index[2] < 0;
        sum += weight *
               (border ? model->desc.border_color[channel] : fetched_value(model, level, texel, channel));
    }
    return sum;
}

double srgb_to_linear(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}
