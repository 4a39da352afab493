/* device.hpp: the wrappers of one function as a template over the element type, with the toolkit's
 * signatures. The template picks its wrapper from a list. A specialization for each would double what the
 * header costs to include. */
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
    "template <class T, class... List> struct position {\n"
    "    static_assert(sizeof(T) == 0, \"this call has no such element type\");\n"
    "    static const int value = 0;\n"
    "};\n"
    "template <class T, class... Rest> struct position<T, T, Rest...> { static const int value = 0; };\n"
    "template <class T, class First, class... Rest> struct position<T, First, Rest...> {\n"
    "    static const int value = 1 + position<T, Rest...>::value;\n"
    "};\n\n"
    "template <int at, class First, class... Rest> struct pick {\n"
    "    typedef typename pick<at - 1, Rest...>::type type;\n"
    "    static TP_DEVICE constexpr type from(First, Rest... rest) { return pick<at - 1, "
    "Rest...>::from(rest...); }\n"
    "};\n"
    "template <class First, class... Rest> struct pick<0, First, Rest...> {\n"
    "    typedef First type;\n"
    "    static TP_DEVICE constexpr type from(First first, Rest...) { return first; }\n"
    "};\n"
    "template <int at, class... List> TP_DEVICE constexpr typename pick<at, List...>::type nth(List... list) "
    "{\n"
    "    return pick<at, List...>::from(list...);\n"
    "}\n\n"
    "} // namespace detail\n\n"
    "// Defines a call as the wrapper that stands where T stands in `types`.\n"
    "#if TP_HOST_PASS\n"
    "#define TP_CALL(types, arguments, ...) { for (;;) {} } // never run\n"
    "#else\n"
    "#define TP_CALL(types, arguments, ...) \\\n"
    "    { constexpr auto tp_wrapper = detail::nth<detail::types<T>::value>(__VA_ARGS__); return tp_wrapper "
    "arguments; }\n"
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
        fits &= at->parameters.count == group.first->parameters.count &&
                at->min_arch == group.first->min_arch && !at->only_on.count;
    for (size_t i = 0; fits && i <= group.first->parameters.count; i++)
        fits = is_fixed_at(group, i) || is_element_at(group, i);
    return fits;
}

/* Returns the number of the list of the group's element types, and defines the list if it is new. */
static size_t type_list(Text *text, Group group, Strings *lists) {
    Text list = {.arena = text->arena};
    for (size_t i = 0; i < group.count; i++)
        text_add(&list, ",%s%s", i % 10 ? " " : "\n    ", type_c_name(text->arena, group.first[i].element));
    size_t number = 0;
    while (number < lists->count && !equal(lists->items[number], list.bytes)) number++;
    if (number == lists->count) {
        list_add(text->arena, lists, text_string(&list));
        text_add(text, "\nnamespace detail {\ntemplate <class T> using types_%zu = position<T%s>;\n}\n",
                 number, list.bytes);
    }
    return number;
}

static const char *template_parameters(Arena *arena, const Catalog *catalog, Group group) {
    Strings parameters = {0};
    const Parameter *first = group.first->parameters.items, *end = first + group.first->parameters.count;
    const Parameter *defaults = end;
    while (defaults > first && defaults[-1].has_default) defaults--;
    for (const Parameter *at = first; at < end; at++) {
        /* With one element type, only a parameter that the result does not already carry can be the T. */
        bool is_element =
            is_element_at(group, (size_t)(at - first) + 1) && (group.count > 1 || !is_element_at(group, 0));
        const char *declaration =
            c_declaration(arena, is_element ? "T" : type_c_name(arena, at->type), at->name);
        if (at >= defaults)
            declaration =
                format(arena, "%s = %s", declaration, c_argument(arena, catalog, at, at->default_value));
        list_add(arena, &parameters, declaration);
    }
    return join(arena, parameters, ", ");
}

static void add_guarded(Text *text, const Wrapper *wrapper, const char *code) {
    const char *condition = c_arch_condition(text->arena, wrapper);
    if (condition)
        text_add(text, "\n#if %s\n%s#endif\n", condition, code);
    else
        text_add(text, "\n%s", code);
}

static void add_template(Text *text, const Catalog *catalog, Group group, size_t types) {
    Arena *arena = text->arena;
    Text code = {.arena = arena};
    const Wrapper *wrapper = group.first;
    const char *result = is_element_at(group, 0) ? "T" : type_c_name(arena, wrapper->result);
    const char *parameters = template_parameters(arena, catalog, group),
               *arguments = c_arguments(arena, wrapper);
    text_add(&code, "template <class T> TP_INLINE %s(%s)\nTP_CALL(types_%zu, (%s)",
             c_declaration(arena, result, wrapper->function), parameters, types, arguments);
    for (size_t i = 0; i < group.count; i++)
        text_add(&code, ",%s%s", i % 3 ? " " : "\n    ", wrapper[i].name);
    text_add(&code, ")\n");
    if (wrapper->has_pointer_form)
        text_add(&code,
                 "template <class T> TP_INLINE void %s(T *result, %s) {\n    *result = tp::%s<T>(%s);\n}\n",
                 wrapper->function, parameters, wrapper->function, arguments);
    add_guarded(text, wrapper, code.bytes);
}

static void add_alias(Text *text, const Wrapper *wrapper) {
    Wrapper alias = *wrapper;
    alias.name += sizeof "tp_" - 1;
    add_guarded(text, wrapper,
                format(text->arena, "TP_INLINE %s {\n    return %s(%s);\n}\n",
                       c_signature(text->arena, &alias), wrapper->name, c_arguments(text->arena, wrapper)));
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Text *text = output_open(outputs, "include/texprobe/device.hpp");
    text_add(text, "%s", opening);
    Strings lists = {0};
    for (size_t next = 0; next < catalog->wrappers.count;) {
        const Wrapper *first = &catalog->wrappers.items[next];
        Group group = {first, catalog_group_size(catalog, first)};
        if (is_template(group))
            add_template(text, catalog, group, type_list(text, group, &lists));
        else
            for (size_t i = 0; i < group.count; i++) add_alias(text, &first[i]);
        next += group.count;
    }
    text_add(text, "\n#undef TP_CALL\n\n} // namespace tp\n\n#endif\n");
    return true;
}

const Output output_cpp = {.name = "cpp", .needs = &output_c, .emit = emit};
