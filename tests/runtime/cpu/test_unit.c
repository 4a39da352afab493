/* What a recording of the GPU cannot show: that the manual's rules are the unit's, and that tp_sample's
 * vector code and threads change nothing. */
#include "support/random.h"
#include "support/suite.h"

#include <texprobe/host.h>
#include <texprobe/runtime.h>

#include <math.h>
#include <pthread.h>

#define COUNT(items) ((int)(sizeof(items) / sizeof *(items)))

static tp_texture *texture;

static void destroy(void) {
    tp_texture_destroy(texture);
    texture = NULL;
}

static tp_handle create(tp_texture_desc desc) {
    destroy();
    desc.on_cpu = true;
    ck_assert_msg(tp_texture_create(&desc, &texture) == TP_OK, "%s", tp_last_error());
    return tp_texture_handle(texture);
}

static tp_handle linear_pair(tp_format format, const void *texels) {
    return create((tp_texture_desc){
        .shape = TP_SHAPE_1D, .format = format, .width = 2, .filter = TP_FILTER_LINEAR, .data = texels});
}

START_TEST(a_position_has_256_steps_and_halves_go_up) {
    tp_handle ramp = linear_pair(TP_FORMAT_F32, (float[]){0, 256});
    ck_assert(tp_tex1D_float(ramp, 0.5F + 1.0F / 512) == 1);
    ck_assert(tp_tex1D_float(ramp, nextafterf(0.5F + 1.0F / 512, 0)) == 0);
    ck_assert(tp_tex1D_float(ramp, NAN) == 0);
    ck_assert(tp_tex1D_float(ramp, INFINITY) == 256);
}

START_TEST(a_third_of_three_texels_lies_in_the_first) {
    tp_handle thirds = create((tp_texture_desc){
        .shape = TP_SHAPE_1D, .width = 3, .normalized_coords = true, .data = (float[]){1, 2, 3}});
    ck_assert(1.0F / 3 > 1.0 / 3);
    ck_assert(tp_tex1D_float(thirds, 1.0F / 3) == 1);
}

/* 21 bits of this coordinate would end just short of plane 1699. */
START_TEST(a_deep_volume_keeps_one_more_bit) {
    static float planes[2387];
    for (int i = 0; i < COUNT(planes); i++) planes[i] = (float)i;
    tp_handle volume = create((tp_texture_desc){.shape = TP_SHAPE_3D,
                                                .width = 1,
                                                .height = 1,
                                                .depth = 2387,
                                                .normalized_coords = true,
                                                .data = planes});
    ck_assert(tp_tex3D_float(volume, 0, 0, 0.711772203F) == 1699);
}

/* 21 bits of this coordinate end just short of the last column, and 22 reach it. */
START_TEST(a_volume_deeper_than_2300_keeps_one_more_bit) {
    static const float rows[3 * 2301] = {1, 2, 3};
    tp_handle volume = create((tp_texture_desc){.shape = TP_SHAPE_3D,
                                                .width = 3,
                                                .height = 1,
                                                .depth = 2300 + (size_t)_i,
                                                .normalized_coords = true,
                                                .data = rows});
    ck_assert(tp_tex3D_float(volume, 0.666666806F, 0, 0) == (_i ? 3 : 2));
}

START_TEST(a_texture_with_levels_answers_for_2048_layers) {
    tp_texture_desc desc = {
        .width = 2, .height = 2, .normalized_coords = true, .data = (float[]){1, 2, 3, 4, 5}};
    ck_assert(tp_tex2DLayeredfetch_float(create(desc), 1, 0, 1) == 0);
    desc.levels = 2;
    tp_handle image = create(desc);
    ck_assert(tp_tex2DLayeredfetch_float(image, 1, 0, 2047) == 2);
    ck_assert(tp_tex2DLayeredfetch_float(image, 1, 0, 2048) == 0);
}

START_TEST(a_result_has_the_precision_of_the_texels) {
    ck_assert(tp_tex1D_float(linear_pair(TP_FORMAT_UNORM16, (uint16_t[]){1000, 1001}), 1) == 1001.0F / 65535);
    ck_assert(tp_tex1D_float(linear_pair(TP_FORMAT_F16, (uint16_t[]){0x3C00, 0x3C01}), 1) == 1 + 0x1p-10F);
}

START_TEST(the_filter_flushes_subnormals_and_skips_texels_with_no_share) {
    tp_handle pair = linear_pair(TP_FORMAT_F32, (float[]){0x1p-130F, NAN});
    ck_assert_uint_eq(tp_tex1D_uint(pair, 0.5F), 0);
    ck_assert_uint_eq(tp_tex1D_uint(pair, 0.51F), 0x7FFFFFFF);
    ck_assert(tp_tex2Dfetch_float(pair, 0, 0) == 0x1p-130F);
}

START_TEST(a_sum_is_rounded_as_a_subnormal_before_it_is_flushed) {
    tp_handle pair = linear_pair(TP_FORMAT_F32, (float[]){0x1.fffffep-126F, 0});
    ck_assert(tp_tex1D_float(pair, 1) == 0x1p-126F);
    ck_assert_uint_eq(tp_tex1D_uint(pair, 1.01F), 0);
}

/* The row below the border is the image's, 32 rows back from where infinity is held. */
START_TEST(an_offset_leads_back_from_a_wild_coordinate) {
    static float row[9134] = {7, 8};
    tp_handle strip = create((tp_texture_desc){.width = COUNT(row),
                                               .height = 1,
                                               .address = {TP_ADDRESS_CLAMP, TP_ADDRESS_BORDER},
                                               .normalized_coords = true,
                                               .data = row});
    float4 quad = tp_tex2DGatherOffset_float4(strip, 1.0F / 9134, INFINITY, 0, -32, 0);
    ck_assert(quad.x == 7 && quad.y == 8 && quad.z == 0 && quad.w == 0);
}

#ifdef __SSE__
/* As in a program that was linked with -ffast-math. */
START_TEST(a_processor_that_flushes_subnormals_changes_nothing) {
    enum { FLUSH_RESULTS_AND_INPUTS = 0x8040 };
    tp_handle cube = create((tp_texture_desc){
        .shape = TP_SHAPE_CUBEMAP, .width = 1, .height = 1, .data = (float[]){0, 1, 2, 3, 4, 5}});
    unsigned saved = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(saved | FLUSH_RESULTS_AND_INPUTS);
    float face = tp_texCubemap_float(cube, -0x1p-130F, 0, 0);
    __builtin_ia32_ldmxcsr(saved);
    ck_assert(face == 1);
}
#endif

/* Half of all bytes are 0, so that zeros of both signs, subnormals and whole quads of them are common. */
static void fill_sparsely(uint64_t *seed, unsigned char *bytes, size_t count) {
    static const unsigned char usual[] = {0, 0, 0, 0, 0x80, 0x3C, 0x3F, 0xBF};
    for (size_t i = 0; i < count; i++)
        bytes[i] = random_below(seed, 4) ? usual[random_below(seed, sizeof usual)]
                                         : (unsigned char)random_bits(seed);
}

static uint4 fetch(tp_handle handle, tp_shape shape, const float *at, int layer) {
    if (shape == TP_SHAPE_1D_LAYERED) return tp_tex1DLayered_uint4(handle, at[0], layer);
    return shape == TP_SHAPE_3D ? tp_tex3D_uint4(handle, at[0], at[1], at[2])
                                : tp_tex2DLayered_uint4(handle, at[0], at[1], layer);
}

START_TEST(tp_sample_has_the_bits_of_the_wrappers) {
    enum { POINTS = 3001, SIDE = 7 };
    static const tp_shape shapes[] = {TP_SHAPE_1D_LAYERED, TP_SHAPE_2D_LAYERED, TP_SHAPE_3D};
    static const tp_format formats[] = {TP_FORMAT_F32,      TP_FORMAT_F32X4,  TP_FORMAT_F16X2,
                                        TP_FORMAT_UNORM8X4, TP_FORMAT_SNORM8, TP_FORMAT_UNORM16,
                                        TP_FORMAT_SNORM16X2};
    static unsigned char texels[SIDE * SIDE * SIDE * 16];
    static float coords[POINTS * 3];
    static int32_t layers[POINTS];
    static uint32_t out[POINTS * 4];
    uint64_t seed = (uint64_t)_i;
    size_t axes = (size_t)_i % 3 + 1;
    tp_address address = (tp_address)(_i / 3 % 4);
    tp_texture_desc desc = {.shape = shapes[axes - 1],
                            .width = SIDE,
                            .height = axes > 1 ? SIDE : 0,
                            .depth = axes > 2 ? SIDE : 0,
                            .layers = axes < 3 ? SIDE : 0,
                            .filter = TP_FILTER_LINEAR,
                            .address = {address, address, address},
                            .normalized_coords = address != TP_ADDRESS_CLAMP,
                            .border_color = {0.25, 1},
                            .data = texels};
    for (int format = 0; format < COUNT(formats); format++) {
        desc.format = formats[format];
        fill_sparsely(&seed, texels, sizeof texels);
        tp_handle handle = create(desc);
        for (int i = 0; i < COUNT(coords); i++)
            coords[i] = random_between(&seed, -0.2F, 1.2F) * (desc.normalized_coords ? 1 : (float)SIDE);
        for (int i = 0; i < POINTS; i++) layers[i] = (int32_t)random_below(&seed, SIDE + 2) - 1;
        tp_sample_desc points = {
            .count = POINTS, .coords = coords, .layers = axes < 3 ? layers : NULL, .out = out};
        ck_assert_int_eq(tp_sample(texture, &points), TP_OK);
        size_t channels = tp_format_channels(desc.format), different = 0;
        for (size_t i = 0; i < POINTS; i++) {
            uint4 expected = fetch(handle, desc.shape, &coords[i * axes], layers[i]);
            different += memcmp(&expected, &out[i * channels], channels * sizeof *out) != 0;
        }
        ck_assert_msg(!different, "%zu points differ in format %d", different, desc.format);
    }
}

enum { THREADS = 4, ADDITIONS = 300000 };

static void *add_ones(void *unused) {
    for (int i = 0; i < ADDITIONS; i++) {
        tp_surf1DAdd_uint(1, tp_texture_surface(texture), 0, TP_BOUNDARY_TRAP);
        tp_surf1DAdd_ulonglong(1ULL << 31, tp_texture_surface(texture), 8, TP_BOUNDARY_TRAP);
    }
    return unused;
}

START_TEST(reductions_are_atomic) {
    create((tp_texture_desc){.shape = TP_SHAPE_1D,
                             .format = TP_FORMAT_U32X2,
                             .width = 2,
                             .writable = true,
                             .data = (uint64_t[2]){0}});
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) ck_assert_int_eq(pthread_create(&threads[i], NULL, add_ones, NULL), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    ulonglong2 sums = tp_surf1Dread_ulonglong2(tp_texture_surface(texture), 0, TP_BOUNDARY_TRAP);
    ck_assert_uint_eq(sums.x, (uint64_t)THREADS * ADDITIONS);
    ck_assert_uint_eq(sums.y, (uint64_t)THREADS * ADDITIONS << 31);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, destroy);
    tcase_add_test(tests, a_position_has_256_steps_and_halves_go_up);
    tcase_add_test(tests, a_third_of_three_texels_lies_in_the_first);
    tcase_add_test(tests, a_deep_volume_keeps_one_more_bit);
    tcase_add_loop_test(tests, a_volume_deeper_than_2300_keeps_one_more_bit, 0, 2);
    tcase_add_test(tests, a_texture_with_levels_answers_for_2048_layers);
    tcase_add_test(tests, a_result_has_the_precision_of_the_texels);
    tcase_add_test(tests, the_filter_flushes_subnormals_and_skips_texels_with_no_share);
    tcase_add_test(tests, a_sum_is_rounded_as_a_subnormal_before_it_is_flushed);
    tcase_add_test(tests, an_offset_leads_back_from_a_wild_coordinate);
#ifdef __SSE__
    tcase_add_test(tests, a_processor_that_flushes_subnormals_changes_nothing);
#endif
    tcase_add_loop_test(tests, tp_sample_has_the_bits_of_the_wrappers, 0, 12);
    tcase_add_test(tests, reductions_are_atomic);
}
