/* legacy_overloads.h: for each of the toolkit's texture and surface functions, the overloads that take a
 * reference in place of the object. texprobe/legacy/fetch.h includes it, and defines the helpers it uses. */
#include "emit/c_syntax.h"
#include "emit/emit.h"
#include "ptx/instruction.h"

#include <string.h>

/* An instruction's geometry, and how cudaTextureType and cudaSurfaceType end for it. */
static const struct {
    const char *modifier, *type;
} geometries[] = {
    {"1d", "1D"},
    {"2d", "2D"},
    {"3d", "3D"},
    {"a1d", "1DLayered"},
    {"a2d", "2DLayered"},
    {"cube", "Cubemap"},
    {"acube", "CubemapLayered"},
};

/* A function of the toolkit that had a counterpart for references. */
typedef struct {
    const Wrapper *wrapper; /* for any of its element types */
    size_t handle;          /* the index of that parameter */
    const char *type;       /* "2DLayered" */
    bool on_surface, gathers;
} Function;

static bool recognize(const Wrapper *wrapper, Function *function) {
    if (wrapper->origin != ORIGIN_TOOLKIT || wrapper->is_sparse || !wrapper->element.scalar ||
        !wrapper->steps.count)
        return false;
    const char *opcode = wrapper_instruction(wrapper)->opcode;
    const PtxOperation *operation = ptx_operation(opcode);
    if (!operation) return false;
    *function = (Function){wrapper, 0, NULL, operation->on_surface, equal(operation->name, "tld4")};
    for (size_t i = 0; i < COUNT(geometries); i++) {
        const char *type = geometries[i].type;
        /* To the hardware a cubemap surface is a layered one, so only its tag tells the two apart. */
        bool named = function->on_surface && starts_with(type, "Cubemap") && wrapper->tag &&
                     strstr(wrapper->tag, type);
        if (named || ptx_has_modifier(opcode, geometries[i].modifier)) function->type = type;
    }
    while (function->handle < wrapper->parameters.count &&
           wrapper->parameters.items[function->handle].type.scalar->kind != SCALAR_HANDLE)
        function->handle++;
    return function->type && function->handle < wrapper->parameters.count;
}

static void add_trait(Text *text, const char *trait, Type element, const char *mode, Type result) {
    text_add(text, "template <> struct tp_legacy_%s<%s%s> { typedef %s type; };\n", trait,
             type_c_name(text->arena, element), mode, type_c_name(text->arena, result));
}

/* Integers of 8 and 16 bits can also be read as floats. */
static void add_read_traits(Text *text, const char *trait, Type element, Type result) {
    add_trait(text, trait, element, ", cudaReadModeElementType", result);
    Type floats;
    if (machines[element.scalar->machine].bits > 16 || !type_parse("float", &floats)) return;
    floats.lanes = result.lanes;
    add_trait(text, trait, element, ", cudaReadModeNormalizedFloat", floats);
}

/* Four of the element's channel type. No vector is named after signed char: char's stands for it. */
static Type gathered_type(Type element) {
    if (equal(element.scalar->name, "schar")) type_parse("char", &element);
    element.lanes = 4;
    return element;
}

static void add_traits(Text *text, const Function *function, Type element, Strings *done) {
    const char *trait = function->on_surface ? "stored" : function->gathers ? "gathered" : "fetched";
    const char *key = format(text->arena, "%s %s", trait, type_name(text->arena, element));
    if (strings_contain(*done, key)) return;
    list_add(text->arena, done, key);
    if (function->on_surface) {
        add_trait(text, trait, element, "", element);
    } else if (!function->gathers) {
        add_read_traits(text, trait, element, element);
    } else {
        add_read_traits(text, trait, element, gathered_type(element));
        /* CUDA 11 declared a gather, and nothing else, for vectors of three. */
        if (element.lanes == 4)
            add_read_traits(text, trait, (Type){.scalar = element.scalar, .lanes = 3}, element);
    }
}

/* What a surface write stores is its one parameter before the handle. */
static bool is_stored(const Function *function, size_t index) {
    return function->on_surface && index < function->handle && type_is_void(function->wrapper->result);
}

/* `sized` adds the size in bytes, which stands before the boundary mode. */
static const char *parameters_of(Arena *arena, const Catalog *catalog, const Function *function, bool sized) {
    const Wrapper *wrapper = function->wrapper;
    Strings parameters = {0};
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        const Parameter *parameter = &wrapper->parameters.items[i];
        const char *type = is_stored(function, i)   ? "T"
                           : parameter->enumeration ? parameter->enumeration
                                                    : type_c_name(arena, parameter->type);
        const char *declaration = c_declaration(arena, type, parameter->name);
        if (i == function->handle)
            declaration =
                function->on_surface
                    ? format(arena, "surface<void, cudaSurfaceType%s> reference", function->type)
                    : format(arena, "texture<T, cudaTextureType%s, read_mode> reference", function->type);
        if (parameter->has_default)
            declaration = format(arena, "%s = %s", declaration,
                                 parameter_argument(arena, catalog, parameter, parameter->default_value));
        if (sized && i + 1 == wrapper->parameters.count) list_add(arena, &parameters, "int size");
        list_add(arena, &parameters, declaration);
    }
    return join(arena, parameters, ", ");
}

/* The call on the object. `convert` is applied to a value that is stored. */
static const char *arguments_of(Arena *arena, const Function *function, const char *convert) {
    Strings arguments = {0};
    for (size_t i = 0; i < function->wrapper->parameters.count; i++) {
        const char *argument = function->wrapper->parameters.items[i].name;
        if (i == function->handle) argument = "tp_legacy_handle(reference)";
        if (is_stored(function, i)) argument = format(arena, "%s(%s)", convert, argument);
        list_add(arena, &arguments, argument);
    }
    return join(arena, arguments, ", ");
}

static void add_fetch(Text *text, const Catalog *catalog, const Function *function) {
    const char *name = function->wrapper->function;
    const char *result = format(text->arena, "typename tp_legacy_%s<T, read_mode>::type",
                                function->gathers ? "gathered" : "fetched");
    text_add(text, "\ntemplate <class T, cudaTextureReadMode read_mode>\nTP_LEGACY_DEVICE %s\n", result);
    text_add(text, "%s(%s) {\n", name, parameters_of(text->arena, catalog, function, false));
    text_add(text, "    return %s<%s>(%s);\n}\n", name, result, arguments_of(text->arena, function, ""));
}

static void add_surface_overload(Text *text, const char *result, const Function *function, const char *first,
                                 const char *parameters, const char *body) {
    text_add(text, "\ntemplate <class T>\nTP_LEGACY_DEVICE %s %s(%s%s) {\n    %s\n}\n", result,
             function->wrapper->function, first, parameters, body);
}

static void add_surface(Text *text, const Catalog *catalog, const Function *function) {
    Arena *arena = text->arena;
    const char *name = function->wrapper->function, *stored = "typename tp_legacy_stored<T>::type";
    const char *plain = parameters_of(arena, catalog, function, false);
    const char *sized = parameters_of(arena, catalog, function, true);
    if (type_is_void(function->wrapper->result)) {
        const char *typed = arguments_of(arena, function, format(arena, "tp_legacy_cast<%s>", stored));
        const char *bits = arguments_of(arena, function, "tp_legacy_take<Bits>");
        add_surface_overload(text, "void", function, "", plain, format(arena, "%s(%s);", name, typed));
        add_surface_overload(text, "void", function, "", sized,
                             format(arena, "TP_LEGACY_WITH_BITS(size, %s(%s))", name, bits));
        return;
    }
    const char *arguments = arguments_of(arena, function, "");
    const char *read = format(arena, "tp_legacy_cast<T>(%s<%s>(%s))", name, stored, arguments);
    add_surface_overload(text, "T", function, "", plain, format(arena, "return %s;", read));
    add_surface_overload(text, "void", function, "T *result, ", plain, format(arena, "*result = %s;", read));
    add_surface_overload(
        text, "void", function, "T *result, ", sized,
        format(arena, "TP_LEGACY_WITH_BITS(size, tp_legacy_put(result, %s<Bits>(%s)))", name, arguments));
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Text *text = output_open(outputs, "include/texprobe/legacy_overloads.h");
    Text overloads = {.arena = text->arena};
    Strings traits = {0};
    text_add(
        text,
        "// The calls on texture and surface references. Include texprobe/legacy.h, which this is part of.\n"
        "#ifdef TP_LEGACY_WITH_BITS\n\n");
    for (size_t next = 0; next < catalog->wrappers.count;) {
        const Wrapper *first = &catalog->wrappers.items[next];
        size_t count = catalog_group_size(catalog, first);
        next += count;
        Function function;
        if (!recognize(first, &function)) continue;
        for (size_t i = 0; i < count; i++) add_traits(text, &function, first[i].element, &traits);
        (function.on_surface ? add_surface : add_fetch)(&overloads, catalog, &function);
    }
    text_add(text, "%s\n#endif\n", text_string(&overloads));
    return true;
}

const Output output_legacy = {.name = "legacy", .needs = &output_c, .emit = emit};
