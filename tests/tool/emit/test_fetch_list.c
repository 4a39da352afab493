#include "catalog/json.h"
#include "emit/emit.h"
#include "support/suite.h"

static Arena arena;

/* The list for the checked-in catalog, after `change` has been applied to one of its wrappers. */
static const char *list_after(const char *name, void (*change)(Wrapper *wrapper)) {
    Catalog catalog;
    Outputs outputs = {.arena = &arena};
    Error error = {0};
    ck_assert(catalog_read(&arena, SOURCE_DIR "/generated/catalog.json", &catalog, &error));
    change((Wrapper *)catalog_wrapper(&catalog, name));
    ck_assert(output_fetches.emit(&catalog, &outputs, &error));
    return text_string(outputs.files.items[0].text);
}

/* What a toolkit would give whose call took the layer first, under another name. */
static void rename_and_reorder(Wrapper *wrapper) {
    wrapper->name = "tp_renamed";
    Parameter *parameters = wrapper->parameters.items, first = parameters[1];
    parameters[1] = parameters[3];
    parameters[3] = first;
    FOR_EACH(input, wrapper->steps.items[0].inputs)
    if (input->index % 2) input->index = 4 - input->index;
}

START_TEST(arguments_follow_the_operands) {
    const char *text = list_after("tp_tex2DLayered_float4", rename_and_reorder);
    ck_assert(strstr(text, "FETCH(tp_renamed, float4, float, 4, \"a2d\", float, 2, false, true, false, "
                           "(handle, layer, coordinates[1], coordinates[0]))"));
    ck_assert(!strstr(text, "tp_tex2DLayered_float4"));
}
END_TEST

static void read_x_twice(Wrapper *wrapper) {
    Value *inputs = wrapper->steps.items[0].inputs.items;
    inputs[2] = inputs[1];
}

START_TEST(only_plain_fetches_are_listed) {
    const char *text = list_after("tp_tex2D_float", read_x_twice);
    ck_assert(strstr(text, "(tp_tex2D_float2,") &&
              strstr(text, "(tp_tex1Dfetch_int, int, int, 1, \"1d\", int, 1,"));
    const char *const absent[] = {"tp_tex2D_float,", "Grad", "gather", "sparse", "surf", "char", "float1"};
    for (size_t i = 0; i < COUNT(absent); i++)
        ck_assert_msg(!strstr(text, absent[i]), "%s is listed", absent[i]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, arguments_follow_the_operands);
    tcase_add_test(tests, only_plain_fetches_are_listed);
}
