/* Two GPUs, running out of memory and the limit on what is kept, against mock_cuda.h. Check gives each test a
 * process of its own, and so a fresh mock. */
#include "mock_cuda.h"
#include "support/suite.h"

#include <texprobe/runtime.h>

#define OK(call) ck_assert_msg((call) == TP_OK, "%s", tp_last_error())
#define REFUSED(call, words)                                                                                 \
    do {                                                                                                     \
        ck_assert_int_eq(call, TP_ERROR_INVALID);                                                            \
        assert_contains(tp_last_error(), words);                                                             \
    } while (0)

static MockDevice *const first = &mock_devices[0], *const second = &mock_devices[1];

static tp_texture *create(tp_texture_desc desc) {
    tp_texture *texture;
    desc.width = desc.width ? desc.width : 4;
    desc.height = 4;
    OK(tp_texture_create_async(&desc, &texture));
    return texture;
}

static tp_texture *on_second(void) {
    return create((tp_texture_desc){.has_device = true, .device = 1, .writable = true});
}

static tp_status sample(const tp_texture *texture, MockDevice *coords, MockDevice *out, cudaStream_t stream) {
    return tp_sample(texture, &(tp_sample_desc){.count = 1,
                                                .coords = (float *)coords->memory,
                                                .out = out->memory + 64,
                                                .stream = stream});
}

START_TEST(every_call_runs_on_the_textures_device) {
    mock_set_device(1);
    tp_texture *view, *texture = create((tp_texture_desc){0});
    mock_set_device(0);
    OK(tp_texture_view(texture, &(tp_texture_desc){0}, &view));
    OK(tp_texture_upload(view, NULL, (float[16]){0}, NULL));
    OK(sample(view, second, second, NULL));
    OK(tp_resample(view, &(tp_resample_desc){.out = second->memory}));
    ck_assert(tp_texture_device(view) == 1 && second->launches == 2 && second->engine_copies == 1);
    tp_texture_destroy(texture);
    tp_texture_destroy(view);
    ck_assert(!second->arrays && !second->objects && mock_current_device() == 0);
    ck_assert_msg(!first->event_waits && !second->event_waits,
                  "the default streams of two GPUs were tied together");
}
END_TEST

START_TEST(a_texture_follows_its_data_and_starts_no_other_device) {
    int device;
    OK(tp_pointer_device(second->memory, &device));
    tp_texture *texture =
        create((tp_texture_desc){.has_device = true, .device = device, .data = second->memory});
    ck_assert(tp_texture_device(texture) == 1 && second->arrays == 1);
    tp_texture_destroy(texture);
    ck_assert(!first->started && mock_current_device() == NO_DEVICE);
}
END_TEST

START_TEST(limits_are_those_of_the_named_device) {
    tp_limits limits;
    tp_texture *texture;
    OK(tp_texture_limits(&(tp_texture_desc){.has_device = true, .device = 1}, &limits));
    ck_assert_uint_eq(limits.width, 2048);
    ck_assert_int_eq(tp_texture_create(&(tp_texture_desc){.width = 2048, .height = 1}, &texture),
                     TP_ERROR_LIMIT);
    REFUSED(tp_texture_limits(&(tp_texture_desc){.has_device = true, .device = 2}, &limits),
            "the GPUs are 0 to 1");
}
END_TEST

START_TEST(kernels_are_kept_from_another_devices_memory) {
    tp_texture *made, *texture = on_second();
    REFUSED(sample(texture, first, second, NULL), "coords is on device 0, and the texture is on device 1");
    REFUSED(sample(texture, second, first, NULL), "out is on device 0");
    REFUSED(tp_texture_create(
                &(tp_texture_desc){
                    .shape = TP_SHAPE_PITCHED_2D, .width = 8, .height = 1, .device_data = second->memory},
                &made),
            "device_data is on device 1");
    OK(tp_texture_upload(texture, NULL, first->memory, NULL));
    ck_assert(second->engine_copies == 1 && second->kernel_copies == 0);
    OK(tp_texture_upload(texture, NULL, second->memory, NULL));
    ck_assert(second->engine_copies == 1 && second->kernel_copies == 1);
    tp_texture_destroy(texture);
}
END_TEST

START_TEST(another_devices_stream_is_tied_in_before_and_after) {
    tp_texture *texture = on_second();
    OK(sample(texture, second, second, mock_stream(0)));
    ck_assert(second->launches == 1 && second->event_waits == 1 && first->event_waits == 1 &&
              !first->objects);
    tp_texture_destroy(texture);
}
END_TEST

START_TEST(a_kept_array_stays_with_its_device) {
    OK(tp_texture_destroy_async(on_second(), NULL));
    tp_texture_destroy(create((tp_texture_desc){.writable = true}));
    OK(tp_trim());
    ck_assert(!first->arrays && second->arrays == 1);
    mock_set_device(1);
    OK(tp_trim());
    ck_assert(!second->arrays && !second->objects);
}
END_TEST

static const struct {
    tp_texture_desc desc;
    bool fits;
} successors[] = {
    {{.format = TP_FORMAT_BC1, .filter = TP_FILTER_LINEAR}, true},
    {{.format = TP_FORMAT_BC1, .srgb = true}, false},
    {{.format = TP_FORMAT_BC1, .width = 5}, false},
    {{.format = TP_FORMAT_BC1, .gather = true}, false},
    {{.format = TP_FORMAT_BC1, .shape = TP_SHAPE_CUBEMAP}, false},
    {{.format = TP_FORMAT_BC4}, false},
};

START_TEST(an_array_is_reused_only_where_it_fits) {
    OK(tp_texture_destroy_async(create((tp_texture_desc){.format = TP_FORMAT_BC1}), NULL));
    tp_texture *next = create(successors[_i].desc);
    ck_assert_int_eq(first->arrays, successors[_i].fits ? 1 : 2);
    tp_texture_destroy(next);
}
END_TEST

START_TEST(an_array_that_is_in_use_goes_only_to_its_own_stream) {
    first->busy = true;
    OK(tp_texture_destroy_async(create((tp_texture_desc){0}), mock_stream(0)));
    tp_texture_destroy_later(create((tp_texture_desc){0}), NULL, NULL);
    ck_assert(first->arrays == 2 && !first->event_waits);
    tp_texture *next = create((tp_texture_desc){.stream = mock_stream(0)});
    ck_assert(first->arrays == 2 && first->event_waits == 1 && !first->stalls);
    tp_texture_destroy(next);
    ck_assert(!first->arrays && !first->objects && first->stalls == 1);
}
END_TEST

START_TEST(views_go_without_a_stall_once_their_stream_has_passed) {
    tp_texture *view, *texture = create((tp_texture_desc){0});
    for (int round = 0; round < 100; round++) {
        OK(tp_texture_view(texture, &(tp_texture_desc){0}, &view));
        OK(tp_texture_destroy_async(view, NULL));
        ck_assert_int_eq(first->objects, 1);
    }
    tp_texture_destroy(texture);
}
END_TEST

/* A sixteenth of the mock's memory is 8 MiB, and each texture counts as 1. */
START_TEST(what_is_kept_is_limited) {
    if (_i) tp_set_keep_limit(SIZE_MAX);
    for (int kept = 1; kept <= 9; kept++) {
        first->busy = true;
        tp_texture_destroy_later(create((tp_texture_desc){0}), NULL, NULL);
        ck_assert_int_eq(first->arrays, kept < 9 || _i ? kept : 0);
    }
    ck_assert_int_eq(first->stalls, !_i);
    OK(tp_trim());
}
END_TEST

START_TEST(what_is_kept_makes_way_before_memory_runs_out) {
    tp_texture *more;
    first->most_arrays = 1;
    OK(tp_texture_destroy_async(create((tp_texture_desc){0}), NULL));
    tp_texture *texture = create((tp_texture_desc){.width = 5});
    ck_assert_int_eq(tp_texture_create(&(tp_texture_desc){.width = 1, .height = 1}, &more),
                     TP_ERROR_OUT_OF_MEMORY);
    assert_contains(tp_last_error(), "the device is out of memory");
    tp_texture_destroy(texture);
    ck_assert(!first->arrays && !first->objects);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_call_runs_on_the_textures_device);
    tcase_add_test(tests, a_texture_follows_its_data_and_starts_no_other_device);
    tcase_add_test(tests, limits_are_those_of_the_named_device);
    tcase_add_test(tests, kernels_are_kept_from_another_devices_memory);
    tcase_add_test(tests, another_devices_stream_is_tied_in_before_and_after);
    tcase_add_test(tests, a_kept_array_stays_with_its_device);
    tcase_add_loop_test(tests, an_array_is_reused_only_where_it_fits, 0,
                        sizeof successors / sizeof *successors);
    tcase_add_test(tests, an_array_that_is_in_use_goes_only_to_its_own_stream);
    tcase_add_test(tests, views_go_without_a_stall_once_their_stream_has_passed);
    tcase_add_loop_test(tests, what_is_kept_is_limited, 0, 2);
    tcase_add_test(tests, what_is_kept_makes_way_before_memory_runs_out);
}
