#include "../support/random.h"
#include "jobs.h"
#include "rules.h"
#include "support/suite.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>

/* The rules look at a pointer's value and never follow it. */
static _Alignas(512) const char memory[8];

#define SQUARE .width = 256, .height = 256
#define BUFFER .shape = TP_SHAPE_BUFFER, .width = 1000, .device_data = memory
#define PITCHED .shape = TP_SHAPE_PITCHED_2D, .width = 1001, .height = 7, .device_data = memory
#define MIPMAPPED SQUARE, .levels = 9, .normalized_coords = true

/* NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange) */
static const struct {
    tp_texture_desc desc;
    const char *words[3];
} refused[] = {
    {{PITCHED, .pitch_bytes = 4004}, {"pitch_bytes is 4004", "multiple of 32", "Use 4032"}},
    {{PITCHED}, {"pitch_bytes is 0", "4004", "Use 4032"}},
    {{PITCHED, .pitch_bytes = 1024}, {"pitch_bytes is 1024", "4004 bytes", "not texels"}},
    {{PITCHED, .pitch_bytes = (size_t)-32}, {"pitch_bytes is", "negative"}},
    {{PITCHED, .pitch_bytes = 4032, .levels = 2}, {"levels is 2", "no mipmaps", "TP_SHAPE_2D"}},
    {{PITCHED, .pitch_bytes = 4032, .writable = true}, {"writable", "no surface"}},
    {{.shape = TP_SHAPE_BUFFER, .width = 128, .device_data = memory + 4},
     {"device_data is 0x", "pointer must be aligned to 512", "4 past"}},
    {{.shape = TP_SHAPE_BUFFER, .width = 128}, {"device_data is NULL", "TP_SHAPE_1D"}},
    {{BUFFER, .data = memory}, {"data is set", "tp_texture_upload"}},
    {{BUFFER, .filter = TP_FILTER_LINEAR}, {"filter", "only read by index", "TP_SHAPE_1D"}},
    {{BUFFER, .normalized_coords = true}, {"normalized_coords", "by index"}},
    {{BUFFER, .address = {TP_ADDRESS_BORDER}}, {"address[0] is TP_ADDRESS_BORDER", "ignores"}},
    {{SQUARE, .device_data = memory}, {"device_data is set", "as data"}},
    {{SQUARE, .address = {TP_ADDRESS_WRAP}},
     {"address[0] is TP_ADDRESS_WRAP", "silently clamp", "Set normalized_coords"}},
    {{SQUARE, .address[1] = TP_ADDRESS_MIRROR}, {"address[1] is TP_ADDRESS_MIRROR", "silently clamp"}},
    {{SQUARE, .format = TP_FORMAT_U8, .filter = TP_FILTER_LINEAR}, {"TP_FORMAT_U8", "Set normalized_values"}},
    {{SQUARE, .format = TP_FORMAT_S32, .filter = TP_FILTER_LINEAR}, {"TP_FORMAT_S32", "TP_FILTER_POINT"}},
    {{MIPMAPPED, .format = TP_FORMAT_S16, .mipmap_filter = TP_FILTER_LINEAR},
     {"mipmap_filter is", "normalized_values"}},
    {{SQUARE, .normalized_values = true}, {"TP_FORMAT_F32", "about values", "normalized_coords"}},
    {{SQUARE, .format = TP_FORMAT_F16, .normalized_values = true}, {"TP_FORMAT_F16", "about values"}},
    {{SQUARE, .format = TP_FORMAT_U32X2, .normalized_values = true}, {"TP_FORMAT_U32X2", "about values"}},
    {{SQUARE, .srgb = true}, {"srgb", "TP_FORMAT_U8X4"}},
    {{SQUARE, .format = TP_FORMAT_U8X4, .srgb = true}, {"srgb", "Set normalized_values"}},
    {{SQUARE, .format = TP_FORMAT_U8, .border_color = {256}}, {"border_color[0] is 256", "0 to 255"}},
    {{SQUARE, .format = TP_FORMAT_S16X2, .border_color = {0, 0.5}},
     {"border_color[1] is 0.5", "whole number"}},
    {{SQUARE, .format = TP_FORMAT_S32, .border_color = {NAN}}, {"border_color[0] is nan"}},
    {{SQUARE, .format = TP_FORMAT_U8, .normalized_values = true, .border_color = {255}},
     {"is 255", "0 to 1"}},
    {{.shape = TP_SHAPE_CUBEMAP, .width = 64, .height = 32}, {"width is 64", "height is 32", "square"}},
    {{.shape = TP_SHAPE_CUBEMAP, SQUARE, .depth = 6}, {"depth is 6", "faces are implied"}},
    {{.shape = TP_SHAPE_2D_LAYERED, SQUARE, .depth = 8}, {"depth is 8", "layers is 0", "Set layers to 8"}},
    {{.shape = TP_SHAPE_1D_LAYERED, .width = 8}, {"layers is 0"}},
    {{.shape = TP_SHAPE_3D, SQUARE, .layers = 8}, {"layers is 8", "with depth"}},
    {{.shape = TP_SHAPE_3D, SQUARE}, {"depth is 0"}},
    {{.shape = TP_SHAPE_1D, SQUARE}, {"height is 256", "TP_SHAPE_1D"}},
    {{.width = 4}, {"height is 0"}},
    {{.height = 4}, {"width is 0"}},
    {{.width = 4, .height = (size_t)-1}, {"height is 18446744073709551615", "negative"}},
    {{.shape = TP_SHAPE_3D, .width = 1 << 30, .height = 1 << 30, .depth = 4}, {"depth 4", "more bytes"}},
    {{SQUARE, .levels = 12}, {"levels is 12", "at most 9"}},
    {{SQUARE, .levels = 10, .normalized_coords = true}, {"levels is 10", "at most 9"}},
    {{.shape = TP_SHAPE_1D_LAYERED, .width = 4, .layers = 64, .levels = 4}, {"levels is 4", "at most 3"}},
    {{SQUARE, .levels = 2}, {"levels is 2", "Set normalized_coords"}},
    {{MIPMAPPED, .build_mipmaps = true}, {"data is NULL", "tp_texture_build_mipmaps"}},
    {{MIPMAPPED, .lod_bias = INFINITY}, {"lod_bias is inf"}},
    {{MIPMAPPED, .min_lod = 8.5F}, {"min_lod is 8.5", "0 to 8"}},
    {{MIPMAPPED, .min_lod = 3, .max_lod = 2}, {"max_lod is 2", "min_lod is 3"}},
    {{MIPMAPPED, .max_anisotropy = 17}, {"max_anisotropy is 17", "16"}},
    {{SQUARE, .seamless = true}, {"seamless", "TP_SHAPE_CUBEMAP"}},
    {{.shape = TP_SHAPE_CUBEMAP, SQUARE, .seamless = true, .address[1] = TP_ADDRESS_BORDER},
     {"address[1] is TP_ADDRESS_BORDER", "ignores", "seamless"}},
    {{.shape = TP_SHAPE_3D, SQUARE, .depth = 2, .gather = true}, {"gather", "only for TP_SHAPE_2D"}},
    {{SQUARE, .format = TP_FORMAT_BC4, .srgb = true}, {"srgb", "TP_FORMAT_BC4", "BC7"}},
    {{SQUARE, .format = TP_FORMAT_SNORM8, .border_color = {2}}, {"border_color[0] is 2", "-1 to 1"}},
    {{.shape = TP_SHAPE_1D_LAYERED, .format = TP_FORMAT_BC1, .width = 8, .layers = 2},
     {"TP_FORMAT_BC1", "Use TP_SHAPE_2D_LAYERED"}},
    {{PITCHED, .format = TP_FORMAT_BC1}, {"only in arrays", "Use TP_SHAPE_2D."}},
    {{SQUARE, .format = TP_FORMAT_BC7, .writable = true}, {"writable", "no surface"}},
    {{MIPMAPPED, .format = TP_FORMAT_BC7, .data = memory, .build_mipmaps = true}, {"encoder", "upload"}},
    {{SQUARE, .format = TP_FORMAT_BC1, .data = memory, .pitch_bytes = 256}, {"takes 512 bytes"}},
    {{SQUARE, .writable = true, .read_only = true}, {"writable", "read_only"}},
    {{SQUARE, .device = 1}, {"device is 1 without has_device"}},
    {{SQUARE, .has_device = true, .device = -1}, {"device is -1", "on_cpu"}},
    {{SQUARE, .shape = (tp_shape)9}, {"shape is 9"}},
    {{SQUARE, .format = (tp_format)FORMAT_COUNT},
     {"which is no format", "three channels to four", "TP_FORMAT_S32X2"}},
    {{SQUARE, .format = (tp_format)-1}, {"format is -1"}},
    {{SQUARE, .filter = (tp_filter)2}, {": filter is 2"}},
    {{SQUARE, .mipmap_filter = (tp_filter)2}, {"mipmap_filter is 2"}},
    {{SQUARE, .address[2] = (tp_address)4}, {"address[2] is 4"}},
};
/* NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange) */

static const tp_texture_desc accepted[] = {
    {SQUARE},
    {SQUARE, .depth = 1, .layers = 1, .levels = 1, .writable = true, .gather = true},
    {SQUARE, .data = memory, .pitch_bytes = 1028},
    {SQUARE, .data = memory, .build_mipmaps = true, .normalized_coords = true, .min_lod = 8},
    {SQUARE, .format = TP_FORMAT_U8X4, .filter = TP_FILTER_LINEAR, .normalized_values = true, .srgb = true},
    {SQUARE, .format = TP_FORMAT_F16, .filter = TP_FILTER_LINEAR, .border_color = {NAN}},
    {SQUARE, .format = TP_FORMAT_S32X2, .address = {TP_ADDRESS_BORDER},
     .border_color = {INT32_MIN, INT32_MAX}},
    {MIPMAPPED, .address = {TP_ADDRESS_WRAP, TP_ADDRESS_MIRROR}, .max_anisotropy = 16, .max_lod = INFINITY},
    {BUFFER},
    {BUFFER, .format = TP_FORMAT_UNORM8X4, .srgb = true},
    {SQUARE, .format = TP_FORMAT_SNORM16, .filter = TP_FILTER_LINEAR, .normalized_values = true},
    {.format = TP_FORMAT_BC7, .width = 5, .height = 3, .filter = TP_FILTER_LINEAR, .srgb = true},
    {PITCHED, .pitch_bytes = 4032, .filter = TP_FILTER_LINEAR},
    {.shape = TP_SHAPE_3D, .width = 2, .height = 2, .depth = 256, .levels = 9, .normalized_coords = true},
    {.shape = TP_SHAPE_2D_LAYERED, .format = TP_FORMAT_F32X4, SQUARE, .layers = 16},
    {.shape = TP_SHAPE_CUBEMAP_LAYERED, .width = 64, .layers = 1, .levels = 7, .seamless = true},
    {.shape = TP_SHAPE_CUBEMAP, .width = 64, .address = {TP_ADDRESS_WRAP, TP_ADDRESS_MIRROR}},
};

START_TEST(a_mistake_is_refused_by_name) {
    ck_assert_int_eq(tp_texture_check(&refused[_i].desc), TP_ERROR_INVALID);
    assert_contains(tp_last_error(), "tp_texture_check: ");
    for (int word = 0; word < 3 && refused[_i].words[word]; word++)
        assert_contains(tp_last_error(), refused[_i].words[word]);

    tp_texture *texture = (tp_texture *)memory;
    ck_assert_int_eq(tp_texture_create(&refused[_i].desc, &texture), TP_ERROR_INVALID);
    ck_assert_ptr_null(texture);
    assert_contains(tp_last_error(), "tp_texture_create: ");
}
END_TEST

START_TEST(a_good_description_is_accepted) {
    ck_assert_msg(tp_texture_check(&accepted[_i]) == TP_OK, "%s", tp_last_error());
}
END_TEST

START_TEST(a_device_adds_its_own_limits) {
    const tp_limits device = {1024, 256, 1, 2048, 8192, 64, 1024};
    tp_texture_desc desc = {.shape = TP_SHAPE_2D_LAYERED, SQUARE, .layers = 2048, .writable = true};
    ck_assert_int_eq(tp_check_rules(&desc, &device), TP_OK);
    desc.layers++;
    ck_assert_int_eq(tp_check_rules(&desc, &device), TP_ERROR_LIMIT);
    assert_contains(tp_last_error(),
                    "layers is 2049, and this device allows at most 2048 for TP_SHAPE_2D_LAYERED, writable");
    ck_assert_int_eq(tp_check_rules(&(tp_texture_desc){PITCHED, .pitch_bytes = 4064}, &device),
                     TP_ERROR_INVALID);
    assert_contains(tp_last_error(), "multiple of 64. Use 4096");
    ck_assert_int_eq(tp_check_rules(&(tp_texture_desc){PITCHED, .pitch_bytes = 8256}, &device),
                     TP_ERROR_LIMIT);
    assert_contains(tp_last_error(), "at most 8192");
}
END_TEST

/* Mostly small, and otherwise next to a power of two, where products wrap round. */
static size_t random_size(uint64_t *seed) {
    if (random_below(seed, 2)) return random_below(seed, 2);
    return ((size_t)1 << random_below(seed, random_below(seed, 8) ? 32 : 64)) + random_below(seed, 3) - 1;
}

START_TEST(an_accepted_description_never_overflows_a_size) {
    uint64_t seed = 1;
    size_t huge = 0, too_large = 0;
    for (int round = 0; round < 300000; round++) {
        tp_texture_desc desc = {.normalized_coords = random_below(&seed, 4)};
        desc.shape = (tp_shape)random_below(&seed, SHAPE_COUNT);
        desc.format = (tp_format)random_below(&seed, FORMAT_COUNT);
        size_t *sizes[] = {&desc.width, &desc.height, &desc.depth, &desc.layers};
        for (int i = 0; i < 4; i++) *sizes[i] = random_size(&seed);
        if (random_below(&seed, 4) == 0) desc.pitch_bytes = random_size(&seed);
        if (random_below(&seed, 2)) desc.levels = random_below(&seed, 40);
        if (desc.shape >= TP_SHAPE_BUFFER) desc.device_data = memory;
        if (tp_texture_check(&desc) != TP_OK) {
            too_large += strstr(tp_last_error(), "more bytes") != NULL;
            continue;
        }
        /* The same sums in arithmetic that cannot wrap. */
        bool cubemap = desc.shape == TP_SHAPE_CUBEMAP || desc.shape == TP_SHAPE_CUBEMAP_LAYERED;
        size_t side = strstr(tp_find_format(desc.format)->name, "_BC") ? 4 : 1;
        long double total = 0;
        for (size_t level = 0; level < or_default(desc.levels, 1); level++) {
            size_t columns = (or_default(desc.width >> level, 1) - 1) / side + 1,
                   rows = (or_default((cubemap ? desc.width : desc.height) >> level, 1) - 1) / side + 1;
            long double row = (long double)columns * tp_format_bytes(desc.format);
            total += (level == 0 && desc.pitch_bytes ? desc.pitch_bytes : row) * (cubemap ? 6 : 1) * rows *
                     or_default(desc.depth >> level, 1) * or_default(desc.layers, 1);
        }
        if (total > PTRDIFF_MAX || desc.levels > MAX_LEVELS)
            ck_abort_msg("round %d was accepted with %Lg bytes", round, total);
        huge += total > 0x1p56;
    }
    ck_assert_msg(huge > 20 && too_large > 20, "only %zu and %zu cases came near the edge", huge, too_large);
}
END_TEST

START_TEST(formats_have_their_sizes) {
    ck_assert_uint_eq(tp_format_bytes(TP_FORMAT_F16X4), 8);
    ck_assert_uint_eq(tp_format_bytes(TP_FORMAT_S8), 1);
    ck_assert_uint_eq(tp_format_channels(TP_FORMAT_U32X2), 2);
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange) */
    ck_assert_uint_eq(tp_format_bytes((tp_format)FORMAT_COUNT), 0);
}
END_TEST

/* A name says all of it: the kind, the bits of a channel, and X with the number of channels. */
START_TEST(a_plain_formats_row_agrees_with_its_name) {
    static const char *const kinds[] = {[TP_KIND_FLOAT] = "F",
                                        [TP_KIND_UNSIGNED] = "U",
                                        [TP_KIND_SIGNED] = "S",
                                        [TP_KIND_UNORM] = "UNORM",
                                        [TP_KIND_SNORM] = "SNORM"};
    tp_format_info info;
    char name[64];
    ck_assert_int_eq(tp_format_describe((tp_format)_i, &info), TP_OK);
    if (!info.channel_bits) return;
    int length = snprintf(name, sizeof name, "TP_FORMAT_%s%zu", kinds[info.kind], info.channel_bits);
    if (info.channels > 1) snprintf(name + length, sizeof name - (size_t)length, "X%zu", info.channels);
    ck_assert_str_eq(info.name, name);
    ck_assert(info.block_width == 1 && info.block_height == 1 &&
              8 * info.block_bytes == info.channels * info.channel_bits);
}
END_TEST

static const struct {
    tp_region region;
    const char *refusal;
    size_t x_bytes, row, row_bytes, rows;
} block_regions[] = {
    {{0}, NULL, 0, 0, 48, 4},
    {{.x = 20, .y = 4, .height = 8}, NULL, 40, 1, 8, 2},
    {{.level = 3}, NULL, 0, 0, 8, 1},
    {{.x = 2}, .refusal = "region.x is 2, and TP_FORMAT_BC1 is copied in blocks of 4 texels. Start at 0."},
    {{.y = 4, .height = 6}, .refusal = "region.height is 6"},
};

START_TEST(a_compressed_region_is_whole_blocks) {
    tp_texture_desc desc = {.format = TP_FORMAT_BC1, .width = 22, .height = 13, .levels = 4};
    CopyJob job;
    tp_fill_sizes(&desc);
    tp_status status = tp_plan_copy(&desc, block_regions[_i].region, NULL, true, &job);
    ck_assert_int_eq(status, block_regions[_i].refusal ? TP_ERROR_INVALID : TP_OK);
    if (status != TP_OK) {
        assert_contains(tp_last_error(), block_regions[_i].refusal);
        return;
    }
    ck_assert(job.x_bytes == block_regions[_i].x_bytes && job.row == block_regions[_i].row);
    ck_assert(job.row_bytes == block_regions[_i].row_bytes && job.rows == block_regions[_i].rows);
}
END_TEST

START_TEST(older_and_newer_programs_are_understood) {
    /* To an older program, whatever follows its shorter struct is not ours to read. */
    tp_texture_desc older = {SQUARE, .device_data = memory};
    ck_assert_int_eq(tp_texture_check_sized(&older, offsetof(tp_texture_desc, device_data)), TP_OK);

    struct {
        tp_texture_desc known;
        size_t added;
    } newer = {{SQUARE}, 0};
    ck_assert_int_eq(tp_texture_check_sized(&newer.known, sizeof newer), TP_OK);
    newer.added = 1;
    ck_assert_int_eq(tp_texture_check_sized(&newer.known, sizeof newer), TP_ERROR_INVALID);
    assert_contains(tp_last_error(), "Update the library");
    ck_assert_int_eq(tp_texture_check_sized(&older, 0), TP_ERROR_INVALID);
    assert_contains(tp_last_error(), "desc_bytes is 0");
}
END_TEST

START_TEST(null_is_refused_or_harmless) {
    tp_texture *texture;
    tp_texture_desc desc = {SQUARE};
    const tp_status statuses[] = {
        tp_texture_check(NULL),
        tp_texture_create(NULL, &texture),
        tp_texture_create(&desc, NULL),
        tp_texture_view(NULL, &desc, &texture),
        tp_texture_wrap(NULL, &desc, &texture),
        tp_texture_wrap_mipmapped(NULL, &desc, &texture),
        tp_texture_describe(NULL, &desc),
        tp_texture_upload(NULL, NULL, memory, NULL),
        tp_texture_download(NULL, NULL, &desc, NULL),
        tp_texture_build_mipmaps(NULL, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        ck_assert_int_eq(statuses[i], TP_ERROR_INVALID);
    tp_texture_destroy(NULL);
    tp_texture_destroy_later(NULL, NULL, NULL);
    ck_assert_int_eq(tp_texture_destroy_async(NULL, NULL), TP_OK);
    ck_assert(!tp_texture_handle(NULL) && !tp_texture_surface(NULL) && !tp_texture_array(NULL));
    ck_assert_int_eq(tp_texture_device(NULL), -1);
}
END_TEST

static void *fail_in_thread(void *started_clean) {
    *(bool *)started_clean = !*tp_last_error();
    tp_texture_check(NULL);
    return NULL;
}

START_TEST(each_thread_has_its_own_message) {
    tp_set_last_error("100% mine");
    pthread_t thread;
    bool started_clean = false;
    ck_assert_int_eq(pthread_create(&thread, NULL, fail_in_thread, &started_clean), 0);
    pthread_join(thread, NULL);
    ck_assert(started_clean);
    tp_set_last_error(tp_last_error() + 5);
    ck_assert_str_eq(tp_last_error(), "mine");
    tp_set_last_error(NULL);
    ck_assert_str_eq(tp_last_error(), "");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_mistake_is_refused_by_name, 0, sizeof refused / sizeof *refused);
    tcase_add_loop_test(tests, a_good_description_is_accepted, 0, sizeof accepted / sizeof *accepted);
    tcase_add_test(tests, a_device_adds_its_own_limits);
    tcase_add_test(tests, an_accepted_description_never_overflows_a_size);
    tcase_add_test(tests, formats_have_their_sizes);
    tcase_add_loop_test(tests, a_plain_formats_row_agrees_with_its_name, 0, (int)tp_format_count());
    tcase_add_loop_test(tests, a_compressed_region_is_whole_blocks, 0,
                        sizeof block_regions / sizeof *block_regions);
    tcase_add_test(tests, older_and_newer_programs_are_understood);
    tcase_add_test(tests, null_is_refused_or_harmless);
    tcase_add_test(tests, each_thread_has_its_own_message);
}
