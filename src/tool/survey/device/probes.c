#include "survey/device/probes.h"

bool has_sequence(const DeviceFunction *function) {
    FOR_EACH(parameter, function->parameters) {
        Layout layout = parameter->type.layout;
        if (layout.is_address || (layout.kind != ELEMENT_FLOAT && layout.kind != ELEMENT_BFLOAT)) return true;
    }
    return !function->parameters.count;
}

const char *probe_includes(Arena *arena, DeviceFunctions functions) {
    Strings headers = {0};
    Text lines = {.arena = arena};
    FOR_EACH(function, functions) {
        const char *header = (*function)->header;
        if (!header || strings_contain(headers, header)) continue;
        list_add(arena, &headers, header);
        text_add(&lines, "#include <%s>\n", header);
    }
    return text_string(&lines);
}

static const char *sequence_body(Arena *arena, const DeviceFunction *function, const char *call) {
    if (equal(function->result.canonical, "void"))
        return format(arena, "char before = *watched; %s; %s; *watched += before + 1; %s;", call, call, call);
    return format(
        arena,
        "char before = *watched; auto first = %s, second = %s; *watched += before + 1; auto third = %s; "
        "auto *out = (decltype(first) *)results; out[0] = first; out[1] = second; out[2] = third;",
        call, call, call);
}

/* The name has no leading "::", since the headers make some of these functions macros. */
static const char *call_text(Arena *arena, const DeviceFunction *function, const char *arguments) {
    switch (function->form) {
    case FORM_VARIABLE: return function->name;
    case FORM_CONVERSION: return format(arena, "%s.%s()", arguments, function->name);
    default: return format(arena, "%s(%s)", function->name, arguments);
    }
}

const char *probe_text(Arena *arena, const DeviceFunction *function, ProbeKind kind, const char *symbol) {
    Strings parameters = {0}, arguments = {0};
    FOR_EACH(at, function->parameters) {
        /* A parameter's own name might hide the function, or a variable of the sequence. */
        const char *name = kind == PROBE_CALL && !equal(at->name, function->name)
                               ? at->name
                               : format(arena, "a%zu", arguments.count);
        list_add(arena, &arguments, name);
        list_add(arena, &parameters, format(arena, "%s %s", at->type.canonical, name));
    }
    const char *call = call_text(arena, function, join(arena, arguments, ", "));
    if (kind == PROBE_SEQUENCE) strings_add(arena, &parameters, "void *results", "char *watched", NULL);
    return format(
        arena, "extern \"C\" __device__ %s %s(%s) { %s }",
        kind == PROBE_CALL ? function->result.canonical : "void", symbol, join(arena, parameters, ", "),
        kind == PROBE_CALL ? format(arena, "return %s;", call) : sequence_body(arena, function, call));
}
