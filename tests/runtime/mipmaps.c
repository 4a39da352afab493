/* Levels built on the GPU against an area average on the CPU. */
#include "model.h"

/* The share of the smaller level's texel `small` that the larger level's texel `large` covers. */
static double overlap(size_t large, size_t large_size, size_t small, size_t small_size) {
    double scale = (double)small_size / (double)large_size;
    return fmax(0, fmin((double)(large + 1) * scale, (double)small + 1) -
                       fmax((double)large * scale, (double)small));
}

static double area_average(const Model *model, const Level *large, const Level *small, size_t texel,
                           size_t channel) {
    const size_t *from = large->size, *to = small->size;
    /* A signed normalized format has two codes for -1. */
    double sum = 0, lowest = model->format.kind == TP_KIND_SNORM
                                 ? 1 - ldexp(1, (int)model->format.channel_bits - 1)
                                 : -INFINITY;
    for (size_t z = 0; z < from[2]; z++) {
        double plane = overlap(z, from[2], texel / to[0] / to[1], to[2]);
        for (size_t y = 0; y < from[1] && plane > 0; y++) {
            double row = plane * overlap(y, from[1], texel / to[0] % to[1], to[1]);
            for (size_t x = 0; x < from[0] && row > 0; x++)
                sum +=
                    row * overlap(x, from[0], texel % to[0], to[0]) *
                    fmax(lowest, stored_value(model, large->data, (z * from[1] + y) * from[0] + x, channel));
        }
    }
    return sum;
}

static void levels_are_area_averages(int variant) {
    tp_format format = (tp_format)(variant % FORMATS);
    if (format_info(format).block_width > 1 || !can_be_made(TP_SHAPE_2D, format)) return;
    Model model = make_model((tp_texture_desc){.shape = (tp_shape)(variant / FORMATS),
                                               .format = format,
                                               .levels = MODEL_LEVELS,
                                               .normalized_coords = true});
    double float_tolerance = model.format.channel_bits == 32 ? 1e-6 : 1.0 / 4000;
    OK(tp_texture_build_mipmaps(model.texture, NULL));
    for (size_t index = 1; index < MODEL_LEVELS; index++) {
        const Level *level = &model.levels[index];
        OK(tp_texture_download(model.texture, &(tp_region){.level = index}, level->data, NULL));
        for (size_t texel = 0; texel < level->texels; texel++)
            for (size_t channel = 0; channel < model.channels; channel++)
                NEAR(stored_value(&model, level->data, texel, channel),
                     area_average(&model, level - 1, level, texel, channel),
                     model.format.kind == TP_KIND_FLOAT ? float_tolerance : 0.53);
    }
}

static void srgb_is_averaged_as_light(int srgb) {
    uint8_t got[4];
    tp_texture *texture =
        make_texture((tp_texture_desc){.format = TP_FORMAT_U8X4,
                                       .width = 2,
                                       .height = 1,
                                       .normalized_coords = true,
                                       .normalized_values = true,
                                       .srgb = srgb,
                                       .build_mipmaps = true,
                                       .data = (uint8_t[]){0, 254, 77, 0, 254, 254, 77, 254}});
    OK(tp_texture_download(texture, &(tp_region){.level = 1}, got, NULL));
    NEAR(got[0], srgb ? 187 : 127, 0);
    EXPECT(got[1] == 254 && got[2] == 77 && got[3] == 127);
}

static void the_second_of_two_channels_is_alpha(int variant) {
    (void)variant;
    uint8_t got[2];
    tp_texture *texture = make_texture((tp_texture_desc){.shape = TP_SHAPE_1D,
                                                         .format = TP_FORMAT_U8X2,
                                                         .width = 2,
                                                         .normalized_coords = true,
                                                         .normalized_values = true,
                                                         .srgb = true,
                                                         .build_mipmaps = true,
                                                         .data = (uint8_t[]){0, 0, 254, 254}});
    OK(tp_texture_download(texture, &(tp_region){.level = 1}, got, NULL));
    EXPECT(got[0] == 187 && got[1] == 127);
}

/* Level 1 has more texels than one grid has threads. */
static void the_last_level_is_the_mean(int variant) {
    (void)variant;
    size_t width = 8195, height = on_cpu ? 51 : 2051, count = width * height * 4;
    float *texels = host_memory(count * sizeof *texels), got[4];
    double sums[4] = {0};
    for (size_t i = 0; i < count; i++)
        sums[i % 4] += texels[i] = (float)(i % 4 + 1) * (float)i / (float)count;
    tp_texture *texture = make_texture((tp_texture_desc){.format = TP_FORMAT_F32X4,
                                                         .width = width,
                                                         .height = height,
                                                         .normalized_coords = true,
                                                         .build_mipmaps = true,
                                                         .data = texels});
    EXPECT(tp_texture_level_bytes(texture, 13) == sizeof got && !tp_texture_level_array(texture, 14));
    OK(tp_texture_download(texture, &(tp_region){.level = 13}, got, NULL));
    for (int channel = 0; channel < 4; channel++)
        NEAR(got[channel], sums[channel] / (double)(width * height), 1e-5);
}

static void halves_keep_their_special_values(int variant) {
    (void)variant;
    /* Pairs: subnormals that tie, the largest half, an infinity, a NaN, and a mean that carries into the
     * exponent. */
    static const uint16_t halves[] = {1,      2, 0x7bff, 0x7bff, 0xfc00, 0,
                                      0x7e00, 0, 0x3bff, 0x3c00, 0x83ff, 0x8400};
    uint16_t got[6];
    tp_texture *texture = make_texture((tp_texture_desc){.shape = TP_SHAPE_1D,
                                                         .format = TP_FORMAT_F16,
                                                         .width = COUNT(halves),
                                                         .normalized_coords = true,
                                                         .build_mipmaps = true,
                                                         .data = halves});
    OK(tp_texture_download(texture, &(tp_region){.level = 1}, got, NULL));
    EXPECT(got[0] == 2 && got[1] == 0x7bff && got[2] == 0xfc00 && (got[3] & 0x7fff) > 0x7c00);
    EXPECT(got[4] == 0x3c00 && got[5] == 0x8400);
}

void test_mipmaps(void) {
    RUN(levels_are_area_averages, ARRAY_SHAPES * FORMATS);
    RUN(halves_keep_their_special_values, 1);
    RUN(srgb_is_averaged_as_light, 2);
    RUN(the_second_of_two_channels_is_alpha, 1);
    RUN(the_last_level_is_the_mean, 1);
}
