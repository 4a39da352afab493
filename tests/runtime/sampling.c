/* tp_sample and tp_resample against the model, for every shape and format. */
#include "model.h"

/* The filter keeps 8 bits of each weight, and the model's texels are less than 2 apart. */
#define FILTER_TOLERANCE (4 * 2.0 / 256)

/* The inverse of the programming guide's table of cubemap faces. */
static void point_at_face(size_t face, float s, float t, float direction[3]) {
    const float directions[6][3] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                                    {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
    memcpy(direction, directions[face], sizeof directions[face]);
}

/* The GPU widens a signed compressed channel to 16 bits before it divides. */
static double rounding_of(const Model *model) {
    if (model->format.kind == TP_KIND_FLOAT || !model->reads_floats) return 0;
    return model->compressed ? 4e-5 : 1e-6;
}

static void expect_every_texel(const Model *model, size_t index) {
    const Level *level = &model->levels[index];
    float *coords = host_memory(level->texels * model->axes * sizeof *coords),
          *lods = host_memory(level->texels * sizeof *lods);
    int32_t *layers = host_memory(level->texels * sizeof *layers),
            *indices = host_memory(level->texels * sizeof *indices);
    for (size_t texel = 0; texel < level->texels; texel++) {
        size_t row = texel / level->size[0], slice = row / level->size[1];
        const size_t place[] = {texel % level->size[0], row % level->size[1], slice};
        float at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = ((float)place[axis] + 0.5F) /
                       (model->desc.normalized_coords || model->cubemap ? (float)level->size[axis] : 1);
        if (model->cubemap) point_at_face(slice % 6, 2 * at[0] - 1, 2 * at[1] - 1, at);
        memcpy(coords + texel * model->axes, at, model->axes * sizeof *at);
        layers[texel] = (int32_t)(model->cubemap ? slice / 6 : slice);
        indices[texel] = (int32_t)texel;
        lods[texel] = (float)index;
    }
    bool buffer = model->desc.shape == TP_SHAPE_BUFFER;
    const void *got = sample_on_host(model->texture, model->axes,
                                     (tp_sample_desc){.count = level->texels,
                                                      .coords = buffer ? NULL : coords,
                                                      .indices = buffer ? indices : NULL,
                                                      .layers = model->layered ? layers : NULL,
                                                      .lods = model->desc.levels > 1 ? lods : NULL});
    for (size_t texel = 0; texel < level->texels; texel++)
        for (size_t channel = 0; channel < model->channels; channel++)
            NEAR(result_value(model, got, texel, channel), fetched_value(model, index, texel, channel),
                 rounding_of(model));
}

static void every_texel_is_found(int variant) {
    tp_texture_desc desc = {.shape = (tp_shape)(variant / FORMATS), .format = (tp_format)(variant % FORMATS)};
    if (!can_be_made(desc.shape, desc.format)) return;
    Model model = make_model(desc);
    expect_every_texel(&model, 0);
    if (model.reads_floats || model.format.channel_bits == 32) return;
    desc.normalized_values = true;
    model = make_model(desc);
    expect_every_texel(&model, 0);
}

static void every_level_is_found(int variant) {
    tp_texture_desc desc = {.shape = (tp_shape)(variant / FORMATS),
                            .format = (tp_format)(variant % FORMATS),
                            .levels = MODEL_LEVELS};
    if (!can_be_made(desc.shape, desc.format)) return;
    desc.normalized_coords = desc.shape != TP_SHAPE_CUBEMAP;
    Model model = make_model(desc);
    for (size_t level = 0; level < MODEL_LEVELS; level++) expect_every_texel(&model, level);
}

static const tp_shape filtered_shapes[] = {TP_SHAPE_1D,         TP_SHAPE_2D,         TP_SHAPE_3D,
                                           TP_SHAPE_1D_LAYERED, TP_SHAPE_2D_LAYERED, TP_SHAPE_PITCHED_2D};

static const tp_format filtered_formats[] = {TP_FORMAT_F32,        TP_FORMAT_F32X2,     TP_FORMAT_F32X4,
                                             TP_FORMAT_F16,        TP_FORMAT_F16X2,     TP_FORMAT_F16X4,
                                             TP_FORMAT_UNORM8X4,   TP_FORMAT_SNORM16X2, TP_FORMAT_UNORM10X3_2,
                                             TP_FORMAT_BC5_SIGNED, TP_FORMAT_BC7};

static void linear_points_follow_the_formula(int variant) {
    tp_texture_desc desc = {.shape = filtered_shapes[variant / 5 % (int)COUNT(filtered_shapes)],
                            .format = filtered_formats[variant / 5 / (int)COUNT(filtered_shapes)],
                            .filter = TP_FILTER_LINEAR,
                            .address = {TP_ADDRESS_BORDER},
                            .normalized_coords = variant % 5 < 4,
                            .border_color = {0.5, 0.25, 1, 0}};
    if (!can_be_made(desc.shape, desc.format)) return;
    for (int axis = 0; axis < 3 && desc.normalized_coords; axis++)
        desc.address[axis] = (tp_address)((variant + axis) % 4);
    Model model = make_model(desc);

    size_t count = 5003, layer = model.layered ? 2 : 0;
    uint64_t seed = 7;
    float *coords = host_memory(count * model.axes * sizeof *coords);
    for (size_t i = 0; i < count * model.axes; i++)
        coords[i] = random_between(&seed, -1.2F, 2.2F) *
                    (desc.normalized_coords ? 1 : (float)model.levels[0].size[i % model.axes]);
    const void *got =
        sample_on_host(model.texture, model.axes,
                       (tp_sample_desc){.count = count, .coords = coords, .layer = (int32_t)layer});
    for (size_t point = 0; point < count; point++) {
        double at[3] = {0};
        for (size_t axis = 0; axis < model.axes && axis < 3; axis++)
            at[axis] = coords[point * model.axes + axis] *
                       (desc.normalized_coords ? (double)model.levels[0].size[axis] : 1);
        for (size_t channel = 0; channel < model.channels; channel++)
            NEAR(result_value(&model, got, point, channel), filtered_value(&model, 0, at, layer, channel),
                 FILTER_TOLERANCE);
    }
}

/* A slice of a larger tensor is aligned only to its elements. */
static void arrays_may_start_anywhere(int skipped) {
    Model model = make_model((tp_texture_desc){0});
    size_t count = 4099;
    float *coords = host_memory(2 * (count + 4) * sizeof *coords);
    for (size_t i = 0; i < 2 * count; i++) coords[(size_t)skipped + i] = (float)(i % 2 ? 0 : i / 2 % 22);
    float *on_device = to_device(coords, 2 * (count + 4) * sizeof *coords),
          *out = device_memory((count + 4) * sizeof *out);
    OK(tp_sample(model.texture,
                 &(tp_sample_desc){.count = count, .coords = on_device + skipped, .out = out + 3 - skipped}));
    const float *got = to_host(out + 3 - skipped, count * sizeof *got);
    for (size_t point = 0; point < count; point++)
        NEAR(got[point], fetched_value(&model, 0, point % 22, 0), 0);
}

static const struct {
    size_t count, row_points;
} tilings[] = {{1, 0},        {1025, 0},         {40000, 0},           {40000, 256},
               {40000, 1001}, {40000, SIZE_MAX}, {65536 * 1024 + 5, 1}};

/* The last has more tiles than a grid has rows. */
static void every_point_is_sampled_however_they_are_tiled(int variant) {
    Model model = make_model((tp_texture_desc){.width = 333, .height = 2});
    size_t count = tilings[variant].count;
    float *coords = host_memory(2 * count * sizeof *coords);
    for (size_t point = 0; point < count; point++)
        memcpy(coords + 2 * point, (float[]){(float)(point % 331), 0}, 2 * sizeof *coords);
    const float *got = sample_on_host(
        model.texture, 2,
        (tp_sample_desc){.count = count, .coords = coords, .row_points = tilings[variant].row_points});
    const float *texels = (const float *)model.levels[0].data;
    for (size_t point = 0; point < count; point++) NEAR(got[point], texels[point % 331], 0);
}

static const tp_shape resampled_shapes[] = {TP_SHAPE_2D, TP_SHAPE_3D, TP_SHAPE_2D_LAYERED,
                                            TP_SHAPE_PITCHED_2D};

static void resampling_nothing_copies(int variant) {
    if (!can_be_made(resampled_shapes[variant / FORMATS], (tp_format)(variant % FORMATS))) return;
    Model model = make_model((tp_texture_desc){.shape = resampled_shapes[variant / FORMATS],
                                               .format = (tp_format)(variant % FORMATS),
                                               .normalized_coords = variant % 2});
    size_t count = model.levels[0].texels / (model.layered ? model.desc.layers : 1),
           bytes = count * model.channels * 4;
    void *out = device_memory(bytes);
    OK(tp_resample(model.texture, &(tp_resample_desc){.out = out}));
    const void *got = to_host(out, bytes);
    for (size_t i = 0; i < count * model.channels; i++)
        NEAR(result_value(&model, got, i / model.channels, i % model.channels),
             fetched_value(&model, 0, i / model.channels, i % model.channels), rounding_of(&model));
}

static void resampling_follows_the_matrix(int variant) {
    tp_shape shape = resampled_shapes[variant / 3];
    size_t level = variant % 3 == 2 && shape != TP_SHAPE_PITCHED_2D;
    Model model = make_model((tp_texture_desc){.shape = shape,
                                               .format = filtered_formats[variant % 3],
                                               .levels = level + 1,
                                               .filter = TP_FILTER_LINEAR,
                                               .normalized_coords = variant % 3});
    size_t pitch = 80, width = 77, height = 45, depth = shape == TP_SHAPE_3D ? 11 : 1;
    size_t texel_bytes = model.channels * 4, bytes = pitch * height * depth * texel_bytes;
    tp_resample_desc grid = {.width = width,
                             .height = height,
                             .depth = depth,
                             .matrix = {{0.3F, -0.1F, 0.2F}, {0.07F, 0.25F, -0.15F}, {0.02F, -0.04F, 0.6F}},
                             .offset = {1.5F, -2, 0.7F},
                             .out = device_memory(bytes),
                             .pitch_bytes = pitch * texel_bytes,
                             .lod = (float)level,
                             .layer = model.layered};
    OK(tp_resample(model.texture, &grid));
    const unsigned char *got = to_host(grid.out, bytes);
    for (size_t i = 0; i < pitch * height * depth; i++) {
        const size_t place[] = {i % pitch, i / pitch % height, i / pitch / height};
        if (place[0] >= width) {
            EXPECT(got[i * texel_bytes] == POISON);
            continue;
        }
        double at[3] = {0};
        for (size_t row = 0; row < model.axes && row < 3; row++) {
            at[row] = grid.offset[row];
            for (size_t column = 0; column < model.axes && column < 3; column++)
                at[row] += grid.matrix[row][column] * ((double)place[column] + 0.5);
            at[row] *= (double)model.levels[level].size[row] / (double)model.levels[0].size[row];
        }
        for (size_t channel = 0; channel < model.channels; channel++)
            NEAR(result_value(&model, got, i, channel),
                 filtered_value(&model, level, at, (size_t)grid.layer, channel), FILTER_TOLERANCE);
    }
}

static void bad_arguments_are_refused(int variant) {
    (void)variant;
    tp_texture *image = make_model((tp_texture_desc){.format = TP_FORMAT_F32X4}).texture;
    tp_texture *buffer = make_model((tp_texture_desc){.shape = TP_SHAPE_BUFFER}).texture;
    float *memory = device_memory(1 << 16), host[2] = {0};
#define SAMPLE(texture, ...) tp_sample(texture, &(tp_sample_desc){__VA_ARGS__})
#define RESAMPLE(texture, ...) tp_resample(texture, &(tp_resample_desc){__VA_ARGS__})
    OK(SAMPLE(image, .count = 0));
    REFUSED(SAMPLE(NULL, .count = 0), "texture is NULL");
    REFUSED(SAMPLE(image, .count = 1, .out = memory), "coords is NULL");
    if (!on_cpu) {
        REFUSED(SAMPLE(image, .count = 1, .coords = host, .out = memory), "not device memory");
        REFUSED(SAMPLE(image, .count = 1, .coords = memory, .out = memory + 1), "aligned to 16");
    }
    REFUSED(SAMPLE(image, .count = SIZE_MAX, .coords = memory, .out = memory), "count is");
    REFUSED(SAMPLE(image, .lods = memory), "one level");
    REFUSED(SAMPLE(image, .lod = 1), "one level");
    REFUSED(SAMPLE(image, .layer = 1), "layer is 1");
    REFUSED(SAMPLE(image, .layers = (int32_t *)memory), "no layers");
    REFUSED(SAMPLE(buffer, .coords = memory), "Pass indices");
    REFUSED(RESAMPLE(buffer, .out = memory), "only 2D and 3D");
    REFUSED(RESAMPLE(image, .depth = 2, .out = memory), "depth is 2");
    REFUSED(RESAMPLE(image, .width = 1 << 21, .out = memory), "in tiles");
    REFUSED(RESAMPLE(image, .pitch_bytes = 22, .out = memory), "pitch_bytes is 22");
    REFUSED(RESAMPLE(image, .matrix = {{1, NAN}}, .out = memory), "matrix[0][1] is nan");
    REFUSED(RESAMPLE(image, .out = NULL), "out is NULL");
}

static void results_may_not_replace_what_is_still_read(int variant) {
    (void)variant;
    tp_texture *stack = make_model((tp_texture_desc){.shape = TP_SHAPE_2D_LAYERED}).texture;
    float *memory = to_device((float[64]){0}, 64 * sizeof(float));
    REFUSED(SAMPLE(stack, .count = 8, .coords = memory, .out = memory + 15), "out overlaps coords");
    REFUSED(SAMPLE(stack, .count = 8, .coords = memory + 7, .out = memory), "out overlaps coords");
    REFUSED(SAMPLE(stack, .count = 8, .coords = memory, .layers = (int32_t *)memory + 32, .out = memory + 32),
            "out overlaps layers");
    OK(SAMPLE(stack, .count = 8, .coords = memory + 8, .out = memory));
    OK(SAMPLE(stack, .count = 8, .coords = memory, .out = memory + 16));

    Model image = make_model((tp_texture_desc){.shape = TP_SHAPE_PITCHED_2D});
    float *texels = (float *)image.desc.device_data;
    REFUSED(RESAMPLE(image.texture, .out = texels + 21, .pitch_bytes = 512),
            "overlaps the texture's device_data");
    REFUSED(RESAMPLE(image.texture, .out = texels + 22), "overlaps the texture's device_data");
    OK(RESAMPLE(image.texture, .out = texels + 22,
                .pitch_bytes = 512)); /* beside the texels, in the same rows */
}

void test_sampling(void) {
    RUN(every_texel_is_found, SHAPES * FORMATS);
    RUN(every_level_is_found, ARRAY_SHAPES * FORMATS);
    RUN(linear_points_follow_the_formula, COUNT(filtered_formats) * COUNT(filtered_shapes) * 5);
    RUN(arrays_may_start_anywhere, 4);
    RUN(every_point_is_sampled_however_they_are_tiled, COUNT(tilings) - on_cpu); /* it has no grid to fill */
    RUN(resampling_nothing_copies, COUNT(resampled_shapes) * tp_format_count());
    RUN(resampling_follows_the_matrix, COUNT(resampled_shapes) * 3);
    RUN(bad_arguments_are_refused, 1);
    RUN(results_may_not_replace_what_is_still_read, 1);
}
