/* Small textures whose answers can be worked out by hand: one for each way of reading. */
#include "model.h"

#include <float.h>

static const float *fetch(const tp_texture *texture, size_t axes, size_t count, const float *coords) {
    return sample_on_host(texture, axes, (tp_sample_desc){.count = count, .coords = coords});
}

static void centres_are_at_halves(int variant) {
    (void)variant;
    tp_texture *texture = make_texture((tp_texture_desc){
        .shape = TP_SHAPE_1D, .width = 2, .filter = TP_FILTER_LINEAR, .data = (float[]){10, 20}});
    const float *got = fetch(texture, 1, 3, (float[]){0.5F, 0.75F, 1});
    NEAR(got[0], 10, 0);
    NEAR(got[1], 12.5, 0);
    NEAR(got[2], 15, 0);
}

static void bytes_interpolate_as_floats(int variant) {
    (void)variant;
    tp_texture *texture = make_texture((tp_texture_desc){.shape = TP_SHAPE_1D,
                                                         .format = TP_FORMAT_U8,
                                                         .width = 2,
                                                         .filter = TP_FILTER_LINEAR,
                                                         .normalized_values = true,
                                                         .data = (uint8_t[]){31, 253}});
    const float *got = fetch(texture, 1, 1, (float[]){1});
    NEAR(*got, 142.0 / 255, 1.0 / 512);
}

static void every_half_survives_a_round_trip(int variant) {
    (void)variant;
    static uint16_t halves[1 << 16], back[1 << 16]; /* NaNs and denormals among them */
    for (size_t i = 0; i < COUNT(halves); i++) halves[i] = (uint16_t)i;
    tp_texture *texture = make_texture(
        (tp_texture_desc){.format = TP_FORMAT_F16X4, .width = 128, .height = 128, .data = halves});
    OK(tp_texture_download(texture, NULL, back, NULL));
    EXPECT(memcmp(halves, back, sizeof back) == 0);
}

static const tp_texture_desc borders[] = {
    {.format = TP_FORMAT_F32X4, .border_color = {1.5, -2, 1e30F, 0.25}},
    {.format = TP_FORMAT_F16X2, .border_color = {0.5, -100}},
    {.format = TP_FORMAT_U8X4, .border_color = {1, 200, 0, 255}},
    {.format = TP_FORMAT_S8X2, .border_color = {-128, 127}},
    {.format = TP_FORMAT_S16X2, .border_color = {-300, 7}},
    {.format = TP_FORMAT_U32X2, .border_color = {UINT32_MAX, 16777217}},
    {.format = TP_FORMAT_S32, .border_color = {INT32_MIN + 1}},
    {.format = TP_FORMAT_U8X4, .normalized_values = true, .border_color = {0.2, 0.4, 0, 1}},
    {.format = TP_FORMAT_S16, .normalized_values = true, .border_color = {-1}},
    {.format = TP_FORMAT_UNORM8X2, .border_color = {0.2, 1}},
    {.format = TP_FORMAT_SNORM16, .border_color = {-1}},
    {.format = TP_FORMAT_UNORM10X3_2, .border_color = {1, 0, 341.0 / 1023, 2.0 / 3}},
    {.format = TP_FORMAT_BC7, .border_color = {0.2, 0.4, 0, 1}},
    {.format = TP_FORMAT_BC6H_SIGNED, .border_color = {-2, 0.5, 100, 1}},
};

static void the_border_has_its_colour(int variant) {
    tp_texture_desc desc = borders[variant];
    if (!can_be_made(desc.shape, desc.format)) return;
    desc.address[1] = TP_ADDRESS_BORDER;
    Model model = make_model(desc);
    const void *got = fetch(model.texture, 2, 2, (float[]){0.5F, -3, -3, 0.5F});
    for (size_t channel = 0; channel < model.channels; channel++) {
        NEAR(result_value(&model, got, 0, channel), desc.border_color[channel], 1e-6);
        NEAR(result_value(&model, got, 1, channel), fetched_value(&model, 0, 0, channel), 1e-6);
    }
}

static void srgb_decodes_all_but_alpha(int variant) {
    if (!format_info((tp_format)variant).has_srgb || !can_be_made(TP_SHAPE_2D, (tp_format)variant)) return;
    Model model =
        make_model((tp_texture_desc){.format = (tp_format)variant, .normalized_values = true, .srgb = true});
    const float *got = fetch(model.texture, 2, 1, (float[]){2.5F, 0.5F});
    for (size_t channel = 0; channel < model.channels; channel++) {
        double code = fetched_value(&model, 0, 2, channel);
        NEAR(got[channel], channel > 0 && channel + 1 == model.channels ? code : srgb_to_linear(code), 0.004);
    }
}

static void seamless_blends_two_faces(int seamless) {
    float faces[6][4][4];
    for (int i = 0; i < 6 * 16; i++) faces[i / 16][i / 4 % 4][i % 4] = (float)(i >> 4);
    tp_texture *texture = make_texture((tp_texture_desc){.shape = TP_SHAPE_CUBEMAP,
                                                         .width = 4,
                                                         .filter = TP_FILTER_LINEAR,
                                                         .seamless = seamless,
                                                         .data = faces});
    const float *got = fetch(texture, 3, 1, (float[]){1, 0, 0.999F}); /* on +x (0), at its edge with +z (4) */
    NEAR(*got, seamless ? 2 : 0, 0.05);
}

static const struct {
    tp_texture_desc desc;
    float lod, level;
} details[] = {
    {{.mipmap_filter = TP_FILTER_POINT}, 1.25F, 1},
    {{.mipmap_filter = TP_FILTER_POINT}, 1.75F, 2},
    {{.mipmap_filter = TP_FILTER_POINT}, 9, 4},
    {{.mipmap_filter = TP_FILTER_LINEAR}, 1.0625F, 1.0625F},
    {{.mipmap_filter = TP_FILTER_LINEAR, .filter = TP_FILTER_LINEAR}, 2.5F, 2.5F},
    {{.mipmap_filter = TP_FILTER_LINEAR, .min_lod = 1.5F}, 0, 1.5F},
    {{.mipmap_filter = TP_FILTER_LINEAR, .max_lod = 2.25F}, 4, 2.25F},
    {{.mipmap_filter = TP_FILTER_LINEAR, .max_lod = FLT_MIN}, 3, 0},
    {{.mipmap_filter = TP_FILTER_LINEAR, .lod_bias = 0.5F}, 1, 1.5F},
};

static void the_level_of_detail_picks_levels(int variant) {
    tp_texture_desc desc = details[variant].desc;
    desc.width = desc.height = 16;
    desc.levels = 5;
    desc.normalized_coords = true;
    tp_texture *texture = make_texture(desc);
    float texels[16 * 16];
    for (size_t level = 0; level < desc.levels; level++) {
        for (size_t i = 0; i < COUNT(texels); i++) texels[i] = (float)level;
        OK(tp_texture_upload(texture, &(tp_region){.level = level}, texels, NULL));
    }
    const float *got = sample_on_host(
        texture, 2,
        (tp_sample_desc){.count = 1, .coords = (float[]){0.3F, 0.6F}, .lod = details[variant].lod});
    NEAR(*got, details[variant].level, 1.0 / 256);
}

void test_values(void) {
    RUN(centres_are_at_halves, 1);
    RUN(bytes_interpolate_as_floats, 1);
    RUN(every_half_survives_a_round_trip, 1);
    RUN(the_border_has_its_colour, COUNT(borders));
    RUN(srgb_decodes_all_but_alpha, FORMATS);
    RUN(seamless_blends_two_faces, 2);
    RUN(the_level_of_detail_picks_levels, COUNT(details));
}
