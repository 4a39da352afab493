#include "emit/usage.h"

#include "catalog/role.h"
#include "emit/binding.h"
#include "emit/c_syntax.h"
#include "ptx/template.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    const Wrapper *wrapper;
    UsageStyle style;
    Strings lines;
    Strings names; /* of the arguments that `text` describes, which are in no line yet */
    const char *text;
} Usage;

static const char *quoted(const Usage *usage, const char *name) {
    return usage->style == USAGE_MARKDOWN ? format(usage->arena, "`%s`", name) : name;
}

static bool is_operation(Purpose purpose, const char *name) {
    return equal(ptx_operation(purpose.source->opcode)->name, name);
}

static bool has_modifier(Purpose purpose, const char *modifier) {
    return ptx_has_modifier(purpose.source->opcode, modifier);
}

static bool is_on_surface(Purpose purpose) {
    return ptx_operation(purpose.source->opcode)->on_surface;
}

static const char *coordinate_text(Unit unit) {
    switch (unit) {
    case UNIT_BYTES: return "in bytes, so a texel's column times its size";
    case UNIT_TEXELS: return "in texels, from 0";
    case UNIT_POSITION:
        return "in texels, with centres at i + 0.5, or from 0 to 1 if coordinates are normalized";
    case UNIT_DIRECTION: return "a direction from the cube's centre, of any length";
    default: return "a coordinate";
    }
}

static const char *value_text(Purpose purpose) {
    if (is_operation(purpose, "sured")) return "what is combined with the texel, atomically";
    return has_modifier(purpose, "p") ? "the texel, which is converted to the surface's format"
                                      : "the texel's bits, which are stored as they are";
}

/* NULL if it has no role. */
static const char *argument_text(Purpose purpose) {
    switch (purpose.role) {
    case ROLE_RESULT: return "receives a result of the instruction";
    case ROLE_RESIDENT: return "receives whether the texels are in memory";
    case ROLE_HANDLE: return is_on_surface(purpose) ? "a surface object" : "a texture object";
    case ROLE_SAMPLER: return "a sampler";
    case ROLE_COORDINATE: return coordinate_text(purpose.unit);
    case ROLE_LAYER:
        return is_on_surface(purpose) && has_modifier(purpose, "a2d")
                   ? "from 0; in a cubemap, 6 * layer + face"
                   : "the layer, from 0";
    case ROLE_SAMPLE: return "the sample, from 0";
    case ROLE_LEVEL: return "the mipmap level; 0 is the largest";
    case ROLE_GRADIENT_X: return "how the coordinates change over a pixel's width, in their own unit";
    case ROLE_GRADIENT_Y: return "how the coordinates change over a pixel's height, in their own unit";
    case ROLE_OFFSET: return "added to the point, in texels from -8 to 7";
    case ROLE_COMPARE: return "the depth to compare with";
    case ROLE_VALUE: return value_text(purpose);
    default: return NULL;
    }
}

static const char *case_name(const Usage *usage, const Parameter *selector, int64_t value) {
    const char *name =
        usage->style == USAGE_NUMBERS ? NULL : parameter_enumerator(usage->catalog, selector, value);
    if (!name) return format(usage->arena, "%" PRId64, value);
    name = c_enumerator(usage->arena, name);
    bool keeps_prefix = usage->style == USAGE_C || !is_identifier(name + strlen("TP_"));
    return quoted(usage, keeps_prefix ? name : name + strlen("TP_"));
}

static const char *boundary_effect(const char *opcode) {
    if (ptx_has_modifier(opcode, "trap")) return "traps";
    if (ptx_has_modifier(opcode, "clamp")) return "takes the nearest texel";
    return ptx_operation(opcode)->has_result ? "reads 0" : "does nothing";
}

static const char *channel_name(const char *opcode) {
    return ptx_has_modifier(opcode, "r")   ? "x"
           : ptx_has_modifier(opcode, "g") ? "y"
           : ptx_has_modifier(opcode, "b") ? "z"
                                           : "w";
}

static const char *case_effect(const Usage *usage, Role role, size_t index) {
    Arena *arena = usage->arena;
    const Wrapper *wrapper = usage->wrapper;
    Strings opcodes = {0};
    FOR_EACH(step, wrapper->steps) {
        const char *opcode = step->instructions.items[index]->opcode;
        if (role == ROLE_BOUNDARY_MODE) return boundary_effect(opcode);
        if (role == ROLE_CHANNEL) return format(arena, "for %s", channel_name(opcode));
        if (*opcode) list_add(arena, &opcodes, quoted(usage, opcode));
    }
    return format(arena, "runs %s", opcodes.count ? join(arena, opcodes, " then ") : "nothing");
}

static const char *selector_text(const Usage *usage, const Parameter *selector, Role role) {
    Arena *arena = usage->arena;
    const Wrapper *wrapper = usage->wrapper;
    Strings cases = {0};
    for (size_t i = 0; i < wrapper->cases.count; i++) {
        bool is_any_other =
            role == ROLE_SELECTOR && !wrapper->has_no_default && i && i + 1 == wrapper->cases.count;
        const char *name = is_any_other ? "any other" : case_name(usage, selector, wrapper->cases.items[i]);
        list_add(arena, &cases, format(arena, "%s %s", name, case_effect(usage, role, i)));
    }
    const char *opening = role == ROLE_BOUNDARY_MODE ? "out of range, "
                          : role == ROLE_CHANNEL     ? "the channel, "
                                                     : "";
    return format(arena, "%s%s", opening, join(arena, cases, ", "));
}

/* Neighbours with the same text share a line. With no name, ends the line in hand. */
static void describe(Usage *usage, const char *name, const char *text) {
    if (usage->names.count && !equal(text, usage->text)) {
        const char *names = join(usage->arena, usage->names, ", ");
        list_add(usage->arena, &usage->lines, format(usage->arena, "%s: %s", names, usage->text));
        usage->names = (Strings){0};
    }
    usage->text = text;
    if (text) list_add(usage->arena, &usage->names, quoted(usage, name));
}

static void describe_parameter(Usage *usage, const Parameter *parameter, const ParameterPurpose *purpose) {
    Purpose whole = purpose->whole;
    if (whole.role >= ROLE_BOUNDARY_MODE) {
        describe(usage, parameter->name, selector_text(usage, parameter, whole.role));
    } else if (whole.role != ROLE_NONE && (whole.role != ROLE_COORDINATE || whole.unit != UNIT_NONE)) {
        describe(usage, parameter->name, argument_text(whole));
    } else {
        for (unsigned i = 0; i < type_field_count(parameter->type); i++)
            describe(usage, type_field_of(usage->arena, parameter->type, parameter->name, i),
                     argument_text(purpose->fields[i]));
    }
}

static const char *gather_text(Arena *arena, const Purpose *results, size_t count) {
    static const char *const corners[] = {"(i, j+1)", "(i+1, j+1)", "(i+1, j)", "(i, j)"};
    Strings texels = {0};
    for (size_t i = 0; i < count; i++) list_add(arena, &texels, corners[results[i].place]);
    return format(arena, "one channel of %s, of the four texels that a linear fetch blends",
                  join(arena, texels, ", "));
}

static const char *texel_text(Arena *arena, const Purpose *results, size_t count) {
    bool is_packed = has_modifier(*results, "f16x2");
    Strings channels = {0};
    for (size_t i = 0; i < count; i++) {
        size_t width = is_packed ? 2 : 1, first = results[i].place * width % 4;
        list_add(arena, &channels, copy_bytes(arena, &"xyzw"[first], width));
    }
    const char *form = is_packed                       ? ", as the bits of two halves in each"
                       : has_modifier(*results, "f16") ? ", as the bits of halves"
                                                       : "";
    return format(arena, "the texel's %s%s", join(arena, channels, ", "), form);
}

/* Of results that one instruction gives. */
static const char *results_text(Arena *arena, const Purpose *results, size_t count) {
    if (results->unit == UNIT_TEXELS)
        return has_modifier(*results, "width") ? "the size in texels"
                                               : "the size in texels, or the layers if it has no such axis";
    if (ptx_operation(results->source->opcode)->is_query) return "the answer to the query";
    if (is_operation(*results, "tld4")) return gather_text(arena, results, count);
    if (is_on_surface(*results)) return "the texel's bits, as they are stored";
    return texel_text(arena, results, count);
}

static bool is_returned(const Usage *usage, const Parameter *parameter) {
    bool returns_pointers = usage->style == USAGE_BINDING || usage->style == USAGE_MARKDOWN;
    return returns_pointers && binding_returns(usage->wrapper, parameter);
}

static void describe_results(Usage *usage, WrapperPurposes purposes) {
    static const char resident[] = "whether the texels are in memory";
    Arena *arena = usage->arena;
    const Purpose *results = purposes.results;
    size_t count = usage->wrapper->results.count, known = 0;
    bool ends_resident = count && results[count - 1].role == ROLE_RESIDENT;
    count -= ends_resident;
    while (known < count && results[known].role == ROLE_RESULT && results[known].source == results->source)
        known++;
    Strings parts = {0};
    if (count) list_add(arena, &parts, known == count ? results_text(arena, results, count) : "the result");
    if (ends_resident) list_add(arena, &parts, resident);
    FOR_EACH(parameter, usage->wrapper->parameters) {
        if (!is_returned(usage, parameter)) continue;
        Role role = purposes.parameters[parameter - usage->wrapper->parameters.items].whole.role;
        list_add(arena, &parts, role == ROLE_RESIDENT ? resident : quoted(usage, parameter->name));
    }
    if (parts.count > (count && known < count))
        list_add(arena, &usage->lines, format(arena, "Returns %s", join(arena, parts, "; then ")));
}

const char *usage_needs(Arena *arena, const Wrapper *wrapper) {
    Strings needs = {0};
    int version = wrapper_ptx_version(wrapper);
    if (wrapper->only_on.count)
        list_add(arena, &needs, join(arena, wrapper->only_on, " or "));
    else if (wrapper->min_arch)
        list_add(arena, &needs, format(arena, "sm_%d", wrapper->min_arch));
    if (version > USUAL_PTX_VERSION)
        list_add(arena, &needs, format(arena, "PTX %d.%d", version / 10, version % 10));
    return needs.count ? format(arena, "Needs %s", join(arena, needs, ", and ")) : NULL;
}

Strings usage_lines(Arena *arena, const Catalog *catalog, const Wrapper *wrapper, UsageStyle style) {
    Usage usage = {.arena = arena, .catalog = catalog, .wrapper = wrapper, .style = style};
    WrapperPurposes purposes = wrapper_purposes(arena, wrapper);
    for (size_t i = 0; i < wrapper->parameters.count; i++)
        if (!is_returned(&usage, &wrapper->parameters.items[i]))
            describe_parameter(&usage, &wrapper->parameters.items[i], &purposes.parameters[i]);
    describe(&usage, NULL, NULL);
    describe_results(&usage, purposes);
    const char *needs = usage_needs(arena, wrapper);
    if (needs) list_add(arena, &usage.lines, needs);
    /* An opcode is a user's text. */
    FOR_EACH(line, usage.lines) {
        if (wrapper->origin == ORIGIN_USER)
            *line = replace_all(arena, replace_all(arena, c_comment(arena, *line), "\"", "'"), "$", " ");
    }
    return usage.lines;
}

const char *usage_text(Arena *arena, const Catalog *catalog, const Wrapper *wrapper, UsageStyle style,
                       const char *before) {
    Text text = {.arena = arena};
    Arena scratch = {0};
    Strings lines = usage_lines(&scratch, catalog, wrapper, style);
    FOR_EACH(line, lines) text_add(&text, "%s%s", before, *line);
    arena_free(&scratch);
    return text_string(&text);
}
