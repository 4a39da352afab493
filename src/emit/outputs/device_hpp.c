/* device.hpp: the wrappers of one function as a template over the element type, with the toolkit's
 * signatures. The template picks its wrapper with a chain of ifs. Specializations would each be a declaration
 * that every including file pays for. */
#include "emit/c_syntax.h"
#include "emit/emit.h"

static const char opening[] =
    "// tp::tex2D<float4>(texture, x, y) and the rest: the wrappers of device.h, with the toolkit's "
    "signatures.\n"
    "#ifndef TEXPROBE_DEVICE_HPP\n"
    "#define TEXPROBE_DEVICE_HPP\n\n"
    "#include \"device.h\"\n\n"
    "namespace tp {\n"
    "namespace detail {\n\n"
    "template <class A, class B> struct same { static const bool value = false; };\n"
    "template <class A> struct same<A, A> { static const bool value = true; };\n\n"
    "// The branches for other element types must compile too, and are never run.\n"
    "template <class To, class From> struct convert {\n"
    "    static TP_DEVICE To from(From) { return To(); }\n"
    "};\n"
    "template <class T> struct convert<T, T> {\n"
    "    TP_INLINE T from(T value) { return value; }\n"
    "};\n"
    "template <class To, class From> TP_INLINE To as(From value) { return convert<To, From>::from(value); "
    "}\n\n"
    "} // namespace detail\n\n"
    "#ifdef __cpp_if_constexpr\n"
    "#define TP_IF(Element) if constexpr (detail::same<T, Element>::value)\n"
    "#else\n"
    "#define TP_IF(Element) if (detail::same<T, Element>::value)\n"
    "#endif\n"
    "#define TP_IS(Element, ...) detail::same<T, Element>::value ||\n"
    "#if TP_HOST_PASS\n"
    "#define TP_PICK(types, ...) static_assert(types(TP_IS, ) false, \"the call has no such element "
    "type\");\n"
    "#else\n"
    "#define TP_PICK(types, ...) \\\n"
    "    static_assert(types(TP_IS, ) false, \"the call has no such element type\"); \\\n"
    "    types(TP_CASE, __VA_ARGS__)\n"
    "#endif\n";

typedef struct {
    const Wrapper *first;
    size_t count;
} Group;

/* Position 0 is the result. */
static Type type_at(const Wrapper *wrapper, size_t position) {
    return position ? wrapper->parameters.items[position - 1].type : wrapper->result;
}

static bool is_element_at(Group group, size_t position) {
    for (const Wrapper *at = group.first; at < group.first + group.count; at++)
        if (!type_equal(type_at(at, position), at->element)) return false;
    return true;
}

static bool is_fixed_at(Group group, size_t position) {
    for (const Wrapper *at = group.first; at < group.first + group.count; at++)
        if (!type_equal(type_at(at, position), type_at(group.first, position))) return false;
    return true;
}

/* Whether the signatures differ only where they have the element type. */
static bool is_template(Group group) {
    bool fits = group.first->element.scalar;
    for (const Wrapper *at = group.first; at < group.first + group.count; at++)
        fits &=
            at->parameters.count == group.first->parameters.count && at->min_arch == group.first->min_arch;
    for (size_t i = 0; fits && i <= group.first->parameters.count; i++)
        fits = is_fixed_at(group, i) || is_element_at(group, i);
    return fits;
}

/* Returns the name of a macro that lists the group's element types, and defines it if it is new. */
static const char *type_list(Text *text, Group group, Strings *lists) {
    Text list = {.arena = text->arena};
    for (size_t i = 0; i < group.count; i++)
        text_add(&list, "%sX(%s, %s, __VA_ARGS__)", i % 3 ? " " : " \\\n    ",
                 type_c_name(text->arena, group.first[i].element),
                 type_name(text->arena, group.first[i].element));
    size_t number = 0;
    while (number < lists->count && !equal(lists->items[number], list.bytes)) number++;
    if (number == lists->count) {
        list_add(text->arena, lists, text_string(&list));
        text_add(text, "\n#define TP_TYPES_%zu(X, ...)%s\n", number, list.bytes);
    }
    return format(text->arena, "TP_TYPES_%zu", number);
}

static void add_template(Text *text, const Catalog *catalog, Group group, Strings *lists) {
    Arena *arena = text->arena;
    const Wrapper *wrapper = group.first;
    const char *types = type_list(text, group, lists);
    Strings parameters = {0}, arguments = {0};
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        const Parameter *parameter = &wrapper->parameters.items[i];
        /* With one element type, only a parameter that the result does not already carry can be the T. */
        bool is_element = is_element_at(group, i + 1) && (group.count > 1 || !is_element_at(group, 0));
        const char *declaration =
            c_declaration(arena, is_element ? "T" : type_c_name(arena, parameter->type), parameter->name);
        bool has_default = true;
        for (size_t k = i; k < wrapper->parameters.count; k++)
            has_default &= wrapper->parameters.items[k].has_default;
        if (has_default)
            declaration = format(arena, "%s = %s", declaration,
                                 c_argument(arena, catalog, parameter, parameter->default_value));
        list_add(arena, &parameters, declaration);
        list_add(arena, &arguments,
                 is_element ? format(arena, "detail::as<Element>(%s)", parameter->name) : parameter->name);
    }
    const char *result = is_element_at(group, 0) ? "T" : type_c_name(arena, wrapper->result);
    const char *call = format(arena, "tp_%s%s_##suffix(%s)", wrapper->function,
                              wrapper->is_sparse ? "_sparse" : "", join(arena, arguments, ", "));
    bool is_void = type_is_void(wrapper->result);

    text_add(text, "\n");
    if (wrapper->min_arch)
        text_add(text, "#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= %d0\n", wrapper->min_arch);
    text_add(text, "#define TP_CASE(Element, suffix, ...) TP_IF(Element) %s;\n",
             is_void ? call : format(arena, "result = detail::as<%s>(%s)", result, call));
    text_add(text, "template <class T> TP_INLINE %s(%s) {\n", c_declaration(arena, result, wrapper->function),
             join(arena, parameters, ", "));
    if (is_void)
        text_add(text, "    TP_PICK(%s, )\n", types);
    else
        text_add(text, "    %s = {};\n    TP_PICK(%s, )\n    return result;\n",
                 c_declaration(arena, result, "result"), types);
    text_add(text, "}\n#undef TP_CASE\n");
    if (wrapper->has_pointer_form)
        text_add(
            text, "template <class T> TP_INLINE void %s(T *result, %s) {\n    *result = tp::%s<T>(%s);\n}\n",
            wrapper->function, join(arena, parameters, ", "), wrapper->function, c_arguments(arena, wrapper));
    if (wrapper->min_arch) text_add(text, "#endif\n");
}

static void add_alias(Text *text, const Wrapper *wrapper) {
    text_add(text, "\n");
    if (wrapper->min_arch)
        text_add(text, "#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= %d0\n", wrapper->min_arch);
    Wrapper alias = *wrapper;
    alias.name += sizeof "tp_" - 1;
    text_add(text, "TP_INLINE %s {\n    return %s(%s);\n}\n", c_signature(text->arena, &alias), wrapper->name,
             c_arguments(text->arena, wrapper));
    if (wrapper->min_arch) text_add(text, "#endif\n");
}

bool emit_device_hpp(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Text *text = output_open(outputs, "include/texprobe/device.hpp");
    text_add(text, "%s", opening);
    Strings lists = {0};
    for (size_t next = 0; next < catalog->wrappers.count;) {
        Group group = {&catalog->wrappers.items[next],
                       catalog_group_size(catalog, &catalog->wrappers.items[next])};
        if (is_template(group))
            add_template(text, catalog, group, &lists);
        else
            for (size_t i = 0; i < group.count; i++) add_alias(text, &group.first[i]);
        next += group.count;
    }
    text_add(text, "\n#undef TP_IF\n#undef TP_IS\n#undef TP_PICK\n");
    for (size_t i = 0; i < lists.count; i++) text_add(text, "#undef TP_TYPES_%zu\n", i);
    text_add(text, "\n} // namespace tp\n\n#endif\n");
    return true;
}
