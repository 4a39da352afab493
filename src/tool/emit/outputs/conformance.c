/* kernels/conformance.cuh: a kernel for each function, which makes any one of its calls, and a table of their
 * signatures. Nothing here says what a call should return: tests/conformance works that out from the names,
 * so that a wrong operand in the catalog cannot hide itself. */
#include "emit/c_syntax.h"
#include "emit/emit.h"

typedef struct {
    Arena *arena;
    const Wrapper *first;
    size_t count;     /* of wrappers, which differ in their element type */
    const char *stem; /* "tex2D_sparse" */
} Group;

static bool takes_element(const Group *group, size_t parameter) {
    return !type_equal(group->first->parameters.items[parameter].type,
                       group->first[group->count - 1].parameters.items[parameter].type);
}

static int group_ptx_version(const Group *group) {
    int version = USUAL_PTX_VERSION;
    for (const Wrapper *wrapper = group->first; wrapper < group->first + group->count; wrapper++)
        if (wrapper_ptx_version(wrapper) > version) version = wrapper_ptx_version(wrapper);
    return version;
}

/* `selection` stands for the selector, unless it is NULL. */
static const char *arguments(const Group *group, const char *element, const char *selection) {
    Strings list = {0};
    for (size_t i = 0; i < group->first->parameters.count; i++) {
        const char *argument = group->first->parameters.items[i].name;
        if (takes_element(group, i)) argument = format(group->arena, "argument<%s>(call, %zu)", element, i);
        list_add(group->arena, &list, selection && (int)i == group->first->selector ? selection : argument);
    }
    return join(group->arena, list, ", ");
}

/* The body of the macro that is expanded for each element type. */
static void add_calls(Text *text, const Group *group, const char *run) {
    Arena *arena = group->arena;
    const Wrapper *first = group->first;
    const char *wrapper = format(arena, "tp_%s%s", group->stem, first->element.scalar ? "_##suffix" : "");
    for (size_t i = 0; i < wrapper_case_count(first); i++) {
        const char *value =
            first->cases.count ? format(arena, "%lld", (long long)first->cases.items[i]) : NULL;
        text_add(text, " \\\n    %s(number, ROUTE_CONSTANT, %zu, %s(%s))", run, i, wrapper,
                 arguments(group, "T", value));
        if (first->origin != ORIGIN_TOOLKIT) continue;
        if (value && first->parameters.items[first->selector].enumeration)
            value = format(arena, "%s(%s)", first->parameters.items[first->selector].enumeration, value);
        text_add(text, " \\\n    %s(number, ROUTE_BUILTIN, %zu, ::%s%s(%s))", run, i, first->function,
                 first->element.scalar ? "<T>" : "", arguments(group, "T", value));
    }
    if (first->cases.count)
        text_add(text, " \\\n    %s(number, ROUTE_VARIABLE, 0, %s(%s))", run, wrapper,
                 arguments(group, "T", NULL));
}

static void add_kernel(Text *text, const Group *group, size_t list) {
    Arena *arena = group->arena;
    const Wrapper *last = &group->first[group->count - 1];
    text_add(text, "\n__global__ void run_%s(Call *calls, int variant) {\n", group->stem);
    text_add(text, "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= %d && PTX_VERSION >= %d\n",
             last->min_arch * 10, group_ptx_version(group));
    text_add(text, "    Call &call = calls[threadIdx.x];\n");
    for (size_t i = 0; i < last->parameters.count; i++) {
        const Parameter *parameter = &last->parameters.items[i];
        if (takes_element(group, i)) continue;
        /* References: with the loads ahead of the switch, ptxas before 13.2 crashes on a kernel for sm_75. */
        text_add(text,
                 parameter->type.is_pointer ? "    auto *%s = &argument<%s>(call, %zu);\n"
                                            : "    auto &%s = argument<%s>(call, %zu);\n",
                 parameter->name, type_c_name(arena, type_pointee(parameter->type)), i);
    }
    const char *run = type_is_void(last->result) ? "RUN" : "KEEP";
    text_add(text, "#define CALLS(number, T, suffix)");
    add_calls(text, group, run);
    const char *element = last->element.scalar ? type_c_name(arena, last->element) : NULL;
    text_add(text, "\n    switch (variant) {\n        ELEMENTS_%zu(CALLS)\n", list);
    text_add(text, "        %s(%zu, ROUTE_TEMPLATE, 0, tp::%s%s(%s))\n", run, group->count - 1,
             last->function, element ? format(arena, "<%s>", element) : "", arguments(group, element, NULL));
    text_add(text, "    }\n#undef CALLS\n#else\n    (void)calls, (void)variant;\n#endif\n}\n");
}

/* Returns the number of the macro that lists the group's element types, and defines it if it is new. */
static size_t add_elements(Text *text, const Group *group, Strings *lists) {
    Text list = {.arena = group->arena};
    for (size_t i = 0; i < group->count; i++) {
        Type element = group->first[i].element;
        text_add(&list, "%sX(%zu, %s, %s)", i % 4 ? " " : " \\\n    ", i,
                 element.scalar ? type_c_name(group->arena, element) : "",
                 element.scalar ? type_name(group->arena, element) : "");
    }
    for (size_t i = 0; i < lists->count; i++)
        if (equal(lists->items[i], list.bytes)) return i;
    size_t number = lists->count;
    list_add(group->arena, lists, text_string(&list));
    text_add(text, "\n#define ELEMENTS_%zu(X)%s\n", number, list.bytes);
    text_add(text, "static const char *const elements_%zu[] = {ELEMENTS_%zu(ELEMENT_NAME) nullptr};\n",
             number, number);
    return number;
}

static void add_row(Text *table, const Group *group, size_t list) {
    const Wrapper *first = group->first;
    text_add(table, "    {\"%s\", (const void *)run_%s, elements_%zu, %s, %s, %d, %d,\n     {",
             first->function, group->stem, list, first->is_sparse ? "true" : "false",
             first->origin == ORIGIN_TOOLKIT ? "true" : "false", first->min_arch, group_ptx_version(group));
    for (size_t i = 0; i < first->parameters.count; i++)
        text_add(table, "%s{\"%s\", \"%s\"}", i ? ", " : "",
                 takes_element(group, i) ? "T" : type_name(group->arena, first->parameters.items[i].type),
                 first->parameters.items[i].name);
    text_add(table, "},\n     %zu, {", first->cases.count);
    for (size_t i = 0; i < first->cases.count; i++)
        text_add(table, "%s%lld", i ? ", " : "", (long long)first->cases.items[i]);
    text_add(table, "}},\n");
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Arena *arena = outputs->arena;
    Text *text = output_open(outputs, "kernels/conformance.cuh"), table = {.arena = arena};
    text_add(text,
             "// The cases of the conformance program. tests/conformance/kernels.cu defines the macros.\n");
    Strings lists = {0};
    for (size_t next = 0; next < catalog->wrappers.count;) {
        const Wrapper *first = &catalog->wrappers.items[next];
        Group group = {arena, first, catalog_group_size(catalog, first),
                       format(arena, "%s%s", first->function, first->is_sparse ? "_sparse" : "")};
        next += group.count;
        if (first->origin == ORIGIN_USER) continue;
        size_t list = add_elements(text, &group, &lists);
        add_kernel(text, &group, list);
        add_row(&table, &group, list);
    }
    text_add(text, "\nconst Function functions[] = {\n%s    {},\n};\n", text_string(&table));
    return true;
}

const Output output_conformance = {.name = "conformance", .needs = &output_c, .emit = emit};
