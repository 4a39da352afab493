/* The half of the conformance program that needs no GPU: that it can tell right from wrong. */
#include "judge.h"
#include "support/suite.h"

#include <surface_types.h>

static Arena arena;
static Trial trial;
static Outcome wrapper, builtin;
static const char *reason;

static const Function layered = {
    "tex2DLayered", .parameters = {{"texture", "texture"}, {"float", "x"}, {"float", "y"}, {"int", "layer"}}};
static const Function sparse = {
    "tex2D", .is_sparse = true,
    .parameters = {{"texture", "texture"}, {"float", "x"}, {"float", "y"}, {"bool*", "isResident"}}};

static void free_arena(void) {
    arena_free(&arena);
}

static void start(const Function *function, const char *element, size_t setup, int selector) {
    trial = (Trial){&arena, .function = function};
    ck_assert_pstr_eq(meaning_read(&arena, function, element, &trial.meaning), NULL);
    Setups setups = meaning_setups(&arena, &trial.meaning);
    ck_assert_uint_lt(setup, setups.count);
    if (function->is_sparse) image_set_tile(&setups.items[setup].image, (int[]){64, 64, 1});
    trial_set_up(&trial, &setups.items[setup]);
    points_draw(&trial.meaning, &trial.setup, selector, trial.points);
}

/* What a GPU would leave behind that changed each point with `fault`, if there is one. */
static void simulate(Outcome *outcome, void (*fault)(Point *)) {
    outcome->texels = trial_first_texels(&trial);
    for (int i = 0; i < POINTS; i++) {
        Point point = trial.points[i];
        Call *call = &outcome->calls[i];
        ck_assert_pstr_eq(point_pack(trial.function, &point, 1, call), NULL);
        if (fault) fault(&point);
        call->result_bytes = outcome->texels ? 0 : (unsigned)format_bytes(trial.meaning.value);
        if (outcome->texels) {
            formula_store(&trial.meaning, &trial.setup.image, &point, outcome->texels);
            continue;
        }
        Expected expected = formula_result(&trial.meaning, &trial.setup, &point);
        for (int k = 0; k < trial.meaning.value.channels; k++)
            channel_write(trial.meaning.value, call->result.bytes, k, expected.channels[k]);
        if (trial.function->is_sparse) call->arguments[3].bytes[0] = expected.is_resident;
    }
}

static void swap_axes(Point *point) {
    double x = point->at[0];
    point->at[0] = point->at[1];
    point->at[1] = x;
}

static void lose_layer(Point *point) {
    point->layer = 0;
}

static void lose_level(Point *point) {
    point->level = 0;
}

static void lose_offset(Point *point) {
    point->offset[2] = 0;
}

static void lose_selector(Point *point) {
    point->selector = 0;
}

static void repeat_gradient(Point *point) {
    point->gradients[1][2] = point->gradients[0][1];
}

static const struct {
    const char *function, *element;
    int selector;
    void (*fault)(Point *);
} faults[] = {
    {"tex2D", "char", 0, swap_axes},
    {"tex1DLayered", "uchar", 0, lose_layer},
    {"texCubemapLodHalf", "uint2", 0, lose_level},
    {"tex2DfetchLod", "float", 0, lose_level},
    {"tex3DGradOffset", "float4", 0, lose_offset},
    {"tex3DGrad", "short", 0, repeat_gradient},
    {"texCubemapLayeredGrad", "char", 0, repeat_gradient},
    {"texCubemapGather", "int4", 2, lose_selector},
    {"texDepthLod", "", 0, lose_level},
    {"surf1Dread", "uchar", cudaBoundaryModeClamp, lose_selector},
    {"surfCubemapwrite", "longlong2", cudaBoundaryModeTrap, lose_layer},
    {"surf3DMin", "longlong", cudaBoundaryModeClamp, lose_selector},
    {"surf2DwriteFormatted", "float2", cudaBoundaryModeZero, swap_axes},
};

START_TEST(the_points_expose_a_wrong_operand) {
    Function function = {.name = faults[_i].function};
    start(&function, faults[_i].element, 0, faults[_i].selector);
    simulate(&wrapper, NULL);
    simulate(&builtin, faults[_i].fault);
    ck_assert_int_eq(judge(&trial, &wrapper, &wrapper, true, &reason), VERDICT_PASSED);
    ck_assert_int_eq(judge(&trial, &wrapper, &builtin, true, &reason), VERDICT_BUILTIN_WRONG);
    ck_assert_int_eq(judge(&trial, &builtin, &wrapper, true, &reason), VERDICT_FAILED);
    ck_assert_int_eq(judge(&trial, &builtin, &builtin, true, &reason), VERDICT_FAILED);
    assert_contains(reason, "and the formula");
    ck_assert_int_eq(judge(&trial, &wrapper, &builtin, false, &reason), VERDICT_FAILED);
}

START_TEST(one_bit_that_the_formula_cannot_settle_fails) {
    start(&layered, "float4", 1, 0);
    ck_assert(trial.setup.is_linear);
    simulate(&wrapper, NULL);
    simulate(&builtin, NULL);
    builtin.calls[POINTS - 1].result.bytes[12] ^= 1;
    ck_assert_int_eq(judge(&trial, &wrapper, &builtin, true, &reason), VERDICT_FAILED);
    assert_contains(reason, "does not say which is right");
}

START_TEST(a_call_that_was_not_made_fails) {
    start(&layered, "int", 0, 0);
    simulate(&wrapper, NULL);
    point_pack(&layered, &trial.points[5], 1, &wrapper.calls[5]);
    ck_assert_int_eq(judge(&trial, &wrapper, NULL, true, &reason), VERDICT_FAILED);
    assert_contains(reason, "is not called");
}

START_TEST(sparse_points_meet_both_kinds_of_tile) {
    start(&sparse, "float", 0, 0);
    for (unsigned char answer = 0; answer < 2; answer++) {
        simulate(&wrapper, NULL);
        ck_assert_int_eq(judge(&trial, &wrapper, NULL, true, &reason), VERDICT_PASSED);
        for (int i = 0; i < POINTS; i++) wrapper.calls[i].arguments[3].bytes[0] = answer;
        ck_assert_int_eq(judge(&trial, &wrapper, NULL, true, &reason), VERDICT_FAILED);
        assert_contains(reason, answer ? "tile is unmapped" : "tile is resident");
    }
}

static const struct {
    const char *function, *element, *problem;
} strangers[] = {
    {"tex2DCompare", "float", "\"Compare\""},  {"load2D", "float", "neither tex nor surf"},
    {"texLod", "float", "which shape"},        {"surf2D", "int", "what it does"},
    {"tex2Dwrite", "int", "what it does"},     {"tex2D", "", "no element type"},
    {"tex2D", "double", "of the type double"}, {"surf2Dread", "longlong4", "of the type longlong4"},
};

START_TEST(an_unknown_name_is_refused) {
    Function function = {.name = strangers[_i].function};
    const char *problem = meaning_read(&arena, &function, strangers[_i].element, &trial.meaning);
    ck_assert_ptr_nonnull(problem);
    assert_contains(problem, strangers[_i].problem);
}

START_TEST(an_unknown_parameter_is_refused) {
    Function function = {"tex1D", .parameters = {{"float", "x"}, {"float", "bias"}}};
    ck_assert_str_eq(point_pack(&function, &trial.points[0], 1, &wrapper.calls[0]), "bias");
    function.parameters[0].type = "double";
    ck_assert_str_eq(point_pack(&function, &trial.points[0], 1, &wrapper.calls[0]), "x");
}

START_TEST(no_two_16_bit_channels_are_equal) {
    Image image = image_describe(&shapes[_i], (Format){CHANNEL_UNSIGNED, 16, 4}, STORAGE_MIPMAPPED, false);
    bool *seen = arena_new(&arena, bool, 1 << 16), repeats = false;
    uint16_t *channels = arena_alloc(&arena, image_level_bytes(&image, 0), 1);
    for (int level = 0; level < image.levels; level++) {
        int size[3] = {image_size(&image, level, 0), image_size(&image, level, 1),
                       image_size(&image, level, 2)};
        image_fill(&image, (Texel){.level = level}, size, (unsigned char *)channels);
        for (size_t i = 0; i < image_level_bytes(&image, level) / 2; i++) {
            repeats |= seen[channels[i]];
            seen[channels[i]] = true;
        }
    }
    ck_assert(!repeats);
}

START_TEST(a_linear_fetch_has_its_centres_at_halves) {
    start(&layered, "float", 1, 0);
    double left = image_value(&trial.setup.image, (Texel){0, {3, 2, 1}}, 0);
    double right = image_value(&trial.setup.image, (Texel){0, {4, 2, 1}}, 0);
    Point point = {.at = {3.75, 2.5}, .layer = 1};
    ck_assert_double_eq(formula_result(&trial.meaning, &trial.setup, &point).channels[0],
                        0.75 * left + 0.25 * right);
}

START_TEST(halves_have_their_standard_bits) {
    static const struct {
        double value;
        uint16_t bits;
    } known[] = {{1, 0x3C00}, {-2, 0xC000}, {0.333251953125, 0x3555}, {0x1p-24, 1}, {65504, 0x7BFF}, {0, 0}};
    Format half = {CHANNEL_FLOAT, 16, 1};
    for (size_t i = 0; i < COUNT(known); i++) {
        uint16_t bits;
        channel_write(half, &bits, 0, known[i].value);
        ck_assert_uint_eq(bits, known[i].bits);
        ck_assert_double_eq(channel_read(half, &bits, 0), known[i].value);
    }
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_loop_test(tests, the_points_expose_a_wrong_operand, 0, COUNT(faults));
    tcase_add_test(tests, one_bit_that_the_formula_cannot_settle_fails);
    tcase_add_test(tests, a_call_that_was_not_made_fails);
    tcase_add_test(tests, sparse_points_meet_both_kinds_of_tile);
    tcase_add_loop_test(tests, an_unknown_name_is_refused, 0, COUNT(strangers));
    tcase_add_test(tests, an_unknown_parameter_is_refused);
    tcase_add_loop_test(tests, no_two_16_bit_channels_are_equal, 0, SHAPE_COUNT);
    tcase_add_test(tests, a_linear_fetch_has_its_centres_at_halves);
    tcase_add_test(tests, halves_have_their_standard_bits);
}
