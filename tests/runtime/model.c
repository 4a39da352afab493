#include "model.h"

static void fill_level(const Model *model, Level *level, uint64_t *seed) {
    level->texels = level->size[0] * level->size[1] * level->size[2];
    level->bytes = level->texels * model->texel_bytes;
    level->data = host_memory(level->bytes);
    size_t bytes = model->texel_bytes / model->channels;
    for (size_t at = 0; at < level->bytes; at += bytes) {
        uint32_t bits = (uint32_t)random_bits(seed);
        /* Floats from 1/4 to 1 in size, of either sign. */
        if (model->is_float && bytes == 2) bits = (bits & 0x8000) | (0x3400 + (bits & 0x7ff));
        if (model->is_float && bytes == 4) bits = (bits & 0x80000000) | (0x3e800000 + (bits & 0xffffff));
        memcpy(level->data + at, &bits, bytes);
    }
}

Model make_model(tp_texture_desc desc) {
    tp_shape shape = desc.shape;
    bool one_row = shape == TP_SHAPE_1D || shape == TP_SHAPE_1D_LAYERED || shape == TP_SHAPE_BUFFER;
    Model model = {
        .channels = tp_format_channels(desc.format),
        .texel_bytes = tp_format_bytes(desc.format),
        .cubemap = shape == TP_SHAPE_CUBEMAP || shape == TP_SHAPE_CUBEMAP_LAYERED,
        .layered =
            shape == TP_SHAPE_1D_LAYERED || shape == TP_SHAPE_2D_LAYERED || shape == TP_SHAPE_CUBEMAP_LAYERED,
        .is_float = desc.format < TP_FORMAT_U8,
        .is_signed = desc.format / 3 % 2, /* the integer formats take turns, in threes */
    };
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

    uint64_t seed = (uint64_t)shape * FORMATS + desc.format;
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

static double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

double stored_value(const Model *model, const void *data, size_t texel, size_t channel) {
    size_t at = texel * model->channels + channel;
    switch (model->desc.format / 3 * 3) {
    case TP_FORMAT_F32: return ((const float *)data)[at];
    case TP_FORMAT_F16: return half_value(((const uint16_t *)data)[at]);
    case TP_FORMAT_U8: return ((const uint8_t *)data)[at];
    case TP_FORMAT_S8: return ((const int8_t *)data)[at];
    case TP_FORMAT_U16: return ((const uint16_t *)data)[at];
    case TP_FORMAT_S16: return ((const int16_t *)data)[at];
    case TP_FORMAT_U32: return ((const uint32_t *)data)[at];
    default: return ((const int32_t *)data)[at];
    }
}

double fetched_value(const Model *model, size_t level, size_t texel, size_t channel) {
    double value = stored_value(model, model->levels[level].data, texel, channel);
    if (!model->desc.normalized_values) return value;
    int bits = (int)(8 * model->texel_bytes / model->channels) - model->is_signed;
    return fmax(value / (ldexp(1, bits) - 1), -1);
}

double result_value(const Model *model, const void *results, size_t point, size_t channel) {
    size_t at = point * model->channels + channel;
    if (model->is_float || model->desc.normalized_values) return ((const float *)results)[at];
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
