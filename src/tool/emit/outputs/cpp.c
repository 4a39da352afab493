/* device.hpp: the wrappers of one function as a template over the element type, with the toolkit's
 * signatures. The template picks its wrapper from a list. A specialization for each would double what the
 * header costs to include. */
#include "emit/c_syntax.h"
#include "emit/emit.h"
#include "emit/generic.h"
#include "emit/usage.h"
#include "ptx/instruction.h"

static const char opening[] =
    "// tp::tex2D<float4>(texture, x, y) and the rest: the wrappers of device.h, with the toolkit's "
    "signatures.\n"
    "#ifndef TEXPROBE_DEVICE_HPP\n"
    "#define TEXPROBE_DEVICE_HPP\n\n"
    "#include \"device.h\"\n\n";

/* The file of cpp/, which is the same for every catalog. */
static const char elements[] = {
#include "elements.hpp.inc"
};

static const char call_macro[] =
    "\nnamespace tp {\n\n"
    "// Defines a call by the wrapper that stands where T stands in `types`.\n"
    "#if TP_HOST_PASS\n"
    "#define TP_CALL(types, call, ...) { for (;;) {} } // never run\n"
    "#else\n"
    "#define TP_CALL(types, call, ...) \\\n"
    "    { constexpr auto tp_wrapper = detail::nth<detail::types<T>::at>(__VA_ARGS__); return call; }\n"
    "#endif\n"
    "#define TP_AS(types) detail::types<T>::as\n";

typedef struct {
    const Wrapper *first;
    size_t count;
    const bool *is_element; /* see generic_positions */
} Group;

static bool is_template(Group group) {
    bool fits = group.is_element;
    for (const Wrapper *at = group.first; at < group.first + group.count; at++)
        fits &= at->min_arch == group.first->min_arch && !at->only_on.count;
    return fits;
}

static bool has_element(Arena *arena, Group group, const char *name) {
    for (const Wrapper *at = group.first; at < group.first + group.count; at++)
        if (equal(type_name(arena, at->element), name)) return true;
    return false;
}

/* How the instruction would hold a half, as elements.hpp names it. What a user's function or a reduction does
 * with its type is no conversion, so those get none. */
static const char *halves_of(Arena *arena, Group group) {
    const char *opcode = wrapper_instruction(group.first)->opcode;
    const PtxOperation *operation = ptx_operation(opcode);
    if (group.first->origin == ORIGIN_USER || !operation || equal(operation->name, "sured")) return NULL;
    if (ptx_has_modifier(opcode, "f16") || ptx_has_modifier(opcode, "f16x2"))
        return has_element(arena, group, "ushort4") ? "halves_as_four_bits" : NULL;
    if (operation->on_surface && ptx_has_modifier(opcode, "b"))
        return has_element(arena, group, "ushort2") ? "halves_as_bits" : NULL;
    return has_element(arena, group, "float2") ? "halves_as_floats" : NULL;
}

/* "short, short1/2/4, float" */
static const char *abbreviated_types(Arena *arena, Group group) {
    Text text = {.arena = arena};
    for (const Wrapper *at = group.first; at < group.first + group.count; at++) {
        if (at > group.first && at[-1].element.lanes && at[-1].element.scalar == at->element.scalar)
            text_add(&text, "/%u", at->element.lanes);
        else
            text_add(&text, "%s%s", at > group.first ? ", " : "", type_c_name(arena, at->element));
    }
    return text_string(&text);
}

/* Returns the name of the list of the group's element types, and defines the list if it is new. */
static const char *type_list(Text *text, Group group, const char *halves, Strings *lists) {
    Arena *arena = text->arena;
    Text list = {.arena = arena};
    text_add(&list, "%s", halves ? halves : "no_halves");
    for (size_t i = 0; i < group.count; i++)
        text_add(&list, ",%s%s", i % 10 ? " " : "\n    ", type_c_name(arena, group.first[i].element));
    size_t number = 0;
    while (number < lists->count && !equal(lists->items[number], list.bytes)) number++;
    const char *name = format(arena, "types_%zu", number);
    if (number < lists->count) return name;
    list_add(arena, lists, text_string(&list));
    text_add(text,
             "\nnamespace detail {\ntemplate <class T> struct %s : element<T, %s> {\n"
             "    static_assert(%s::found >= 0,\n"
             "        \"this call has no such element type. Use one of: %s%s\");\n};\n}\n",
             name, list.bytes, name, abbreviated_types(arena, group), halves ? ", __half, __half2" : "");
    return name;
}

/* The call of tp_wrapper, with what has the element type converted for it. */
static const char *wrapper_call_text(Arena *arena, Group group, const char *types) {
    Strings arguments = {0};
    for (size_t i = 0; i < group.first->parameters.count; i++) {
        const char *name = group.first->parameters.items[i].name;
        list_add(arena, &arguments,
                 group.is_element[i + 1] ? format(arena, "TP_AS(%s)::to(%s)", types, name) : name);
    }
    const char *call = format(arena, "tp_wrapper(%s)", join(arena, arguments, ", "));
    return group.is_element[0] ? format(arena, "TP_AS(%s)::from(%s)", types, call) : call;
}

static const char *template_parameters(Arena *arena, const Catalog *catalog, Group group) {
    Strings parameters = {0};
    const Parameter *first = group.first->parameters.items, *end = first + group.first->parameters.count;
    const Parameter *defaults = end;
    while (defaults > first && defaults[-1].has_default) defaults--;
    for (const Parameter *at = first; at < end; at++) {
        bool is_element = group.is_element[at - first + 1];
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

static void add_comment(Text *text, const Catalog *catalog, const Wrapper *wrapper) {
    Strings lines = usage_lines(text->arena, catalog, wrapper, USAGE_C);
    FOR_EACH(line, lines) text_add(text, "// %s\n", *line);
}

static void add_template(Text *text, const Catalog *catalog, Group group, Strings *lists) {
    Arena *arena = text->arena;
    Text code = {.arena = arena};
    const Wrapper *wrapper = group.first;
    const char *result = group.is_element[0] ? "T" : type_c_name(arena, wrapper->result);
    const char *parameters = template_parameters(arena, catalog, group),
               *arguments = c_arguments(arena, wrapper);
    const char *types = type_list(text, group, halves_of(arena, group), lists);
    add_comment(&code, catalog, generic_widest(wrapper, group.count));
    text_add(&code, "template <class T> TP_INLINE %s(%s)\nTP_CALL(%s, %s",
             c_declaration(arena, result, wrapper->function), parameters, types,
             wrapper_call_text(arena, group, types));
    for (size_t i = 0; i < group.count; i++)
        text_add(&code, ",%s%s", i % 3 ? " " : "\n    ", wrapper[i].name);
    text_add(&code, ")\n");
    if (wrapper->has_pointer_form)
        text_add(&code,
                 "// The same, stored through `result`.\ntemplate <class T> TP_INLINE void %s(T *result, %s) "
                 "{\n    *result = tp::%s<T>(%s);\n}\n",
                 wrapper->function, parameters, wrapper->function, arguments);
    add_guarded(text, wrapper, code.bytes);
}

static void add_alias(Text *text, const Catalog *catalog, const Wrapper *wrapper) {
    Text code = {.arena = text->arena};
    Wrapper alias = *wrapper;
    alias.name += sizeof "tp_" - 1;
    add_comment(&code, catalog, wrapper);
    text_add(&code, "TP_INLINE %s {\n    return %s(%s);\n}\n", c_signature(text->arena, &alias),
             wrapper->name, c_arguments(text->arena, wrapper));
    add_guarded(text, wrapper, code.bytes);
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Text *text = output_open(outputs, "include/texprobe/device.hpp");
    text_add(text, "%s%s%s", opening, elements, call_macro);
    Strings lists = {0};
    for (size_t next = 0; next < catalog->wrappers.count;) {
        const Wrapper *first = &catalog->wrappers.items[next];
        size_t count = catalog_group_size(catalog, first);
        Group group = {first, count, generic_positions(outputs->arena, first, count)};
        if (is_template(group))
            add_template(text, catalog, group, &lists);
        else
            for (size_t i = 0; i < group.count; i++) add_alias(text, catalog, &first[i]);
        next += group.count;
    }
    text_add(text, "\n#undef TP_CALL\n#undef TP_AS\n\n} // namespace tp\n\n#endif\n");
    return true;
}

const Output output_cpp = {.name = "cpp", .needs = &output_c, .emit = emit};
