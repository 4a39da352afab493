#include "jobs/lookup/device_overload.h"

#include "util/name_set.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The overloads with the smallest sum win. The order is that of C++, which would rather promote than convert.
 */
enum {
    PENALTY_DEFAULT = 1, /* so that a form without that parameter wins */
    PENALTY_OTHER_RESULT = 1,
    PENALTY_PROMOTION = 2,
    PENALTY_CONVERSION = 4,
    PENALTY_IMPOSSIBLE = 10000
};

/* A type in a spelling that all its usual ones come to: "half2" for "const __half2 &". */
typedef struct {
    const char *name; /* NULL if it is not known */
    bool is_pointer;
} Spelling;

static Spelling spelling_of(Arena *arena, const char *text) {
    const char *plain = join(arena, split(arena, text, "*&"), " ");
    const char *const noise[] = {"nvcuda::", "wmma::", "__restrict__", "__nv_", "nv_", "__", ", void>"};
    for (size_t i = 0; i < COUNT(noise); i++)
        plain = replace_all(arena, plain, noise[i], *noise[i] == ',' ? ">" : "");
    const char *name = spell_type(arena, plain);
    return (Spelling){name && strchr(name, '<') ? replace_all(arena, name, " ", "") : name,
                      strchr(text, '*')};
}

static bool is_integer(const char *name) {
    static const char *const names[] = {"bool", "char", "schar", "uchar", "short",    "ushort",
                                        "int",  "uint", "long",  "ulong", "longlong", "ulonglong"};
    return strings_contain((Strings){(const char **)names, .count = COUNT(names)}, name);
}

static bool is_number(const char *name) {
    return is_integer(name) || equal(name, "float") || equal(name, "double");
}

/* NULL if the text is no literal. */
static const char *type_of_literal(const char *text) {
    if (equal(text, "true") || equal(text, "false")) return "bool";
    text += strspn(text, "-+~");
    if (!isdigit((unsigned char)text[*text == '.'])) return NULL;
    char *suffix;
    unsigned long long value = strtoull(text, &suffix, 0);
    if (*suffix && strchr(".eE", *suffix)) return strchr("fF", text[strlen(text) - 1]) ? "float" : "double";
    if (suffix[strspn(suffix, "uUlL")]) return NULL;
    bool is_unsigned = strpbrk(suffix, "uU") || (*text == '0' && value > INT32_MAX && value <= UINT32_MAX);
    if (strcasestr(suffix, "ll")) return is_unsigned ? "ulonglong" : "longlong";
    if (strpbrk(suffix, "lL") || value > UINT32_MAX) return is_unsigned ? "ulong" : "long";
    return is_unsigned ? "uint" : "int";
}

static Spelling known_spelling(Arena *arena, const NameSet *types, const char *text) {
    Spelling spelling = spelling_of(arena, text);
    bool is_known = spelling.name && (is_number(spelling.name) || strchr(spelling.name, '<') ||
                                      name_set_find(types, spelling.name));
    return is_known ? spelling : (Spelling){0};
}

static Spelling type_of_argument(Arena *arena, const NameSet *types, const char *text) {
    if (type_of_literal(text)) return (Spelling){.name = type_of_literal(text)};
    if (*text == '&') return (Spelling){.is_pointer = true};
    /* "(float)x", "static_cast<float>(x)", "make_float2(x, y)" or "float(x)" */
    const char *cast = strstr(text, "_cast<"), *start = cast ? strchr(cast, '<') + 1 : text + (*text == '(');
    if (starts_with(start, "make_")) start += strlen("make_");
    const char *type = copy_bytes(arena, start, strcspn(start, cast ? ">" : "(){"));
    Spelling spelling = known_spelling(arena, types, type);
    size_t size = strlen(type); /* without the name, if it is a declaration */
    while (size && (isalnum((unsigned char)type[size - 1]) || type[size - 1] == '_')) size--;
    return spelling.name ? spelling : known_spelling(arena, types, copy_bytes(arena, type, size));
}

static bool has_type(Arena *arena, const DeviceType *type, const char *name) {
    return equal(spelling_of(arena, type->canonical).name, name) ||
           equal(spelling_of(arena, type->written).name, name);
}

static int argument_penalty(Arena *arena, Spelling argument, const DeviceType *type) {
    Spelling parameter = spelling_of(arena, type->canonical);
    if (!argument.name) return argument.is_pointer && !parameter.is_pointer ? PENALTY_IMPOSSIBLE : 0;
    if (argument.is_pointer != parameter.is_pointer) return PENALTY_IMPOSSIBLE;
    if (has_type(arena, type, argument.name)) return 0;
    if (parameter.is_pointer) return equal(parameter.name, "void") ? PENALTY_CONVERSION : PENALTY_IMPOSSIBLE;
    if (!is_number(argument.name) || (!is_number(parameter.name) && type->layout.kind != ELEMENT_ENUM))
        return PENALTY_IMPOSSIBLE;
    bool is_narrow =
        equal(argument.name, "bool") || ends_with(argument.name, "char") || ends_with(argument.name, "short");
    bool is_promoted = is_narrow ? equal(parameter.name, "int")
                                 : equal(argument.name, "float") && equal(parameter.name, "double");
    return is_promoted ? PENALTY_PROMOTION : PENALTY_CONVERSION;
}

typedef LIST(Spelling) Spellings;

/* These functions are no templates, but "__ldg<float4>" plainly asks for the overload with that type. */
static int overload_penalty(Arena *arena, const DeviceFunction *function, const Query *query,
                            Spellings arguments) {
    const char *wanted = query->type ? spelling_of(arena, query->type).name : NULL;
    bool has_wanted = !wanted || has_type(arena, &function->result, wanted);
    int sum = query->implied_type &&
                      !has_type(arena, &function->result, spelling_of(arena, query->implied_type).name)
                  ? PENALTY_OTHER_RESULT
                  : 0;
    if (wanted && !has_wanted) sum += PENALTY_OTHER_RESULT;
    for (size_t i = 0; i < function->parameters.count; i++) {
        const DeviceParameter *parameter = &function->parameters.items[i];
        has_wanted = has_wanted || has_type(arena, &parameter->type, wanted);
        if (i < arguments.count)
            sum += argument_penalty(arena, arguments.items[i], &parameter->type);
        else if (arguments.count && !parameter->has_default)
            return PENALTY_IMPOSSIBLE;
        else if (arguments.count)
            sum += PENALTY_DEFAULT;
    }
    return has_wanted && arguments.count <= function->parameters.count ? sum : PENALTY_IMPOSSIBLE;
}

/* What tells the type `half` from a variable `mask` is that some function takes it. */
static NameSet parameter_types(Arena *arena, const Declarations *declarations) {
    NameSet seen = {0}, types = {0};
    FOR_EACH(function, declarations->functions) {
        FOR_EACH(parameter, function->parameters) {
            if (function->left_out || !name_set_add(arena, &seen, parameter->type.written)) continue;
            const char *name = spelling_of(arena, parameter->type.written).name;
            if (name) name_set_add(arena, &types, name);
        }
    }
    return types;
}

/* The commas of "fragment<matrix_a, 16, 16, 16, half>" have cut it into pieces. */
static Spellings argument_types(Arena *arena, const NameSet *types, Strings arguments) {
    Spellings spellings = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *text = arguments.items[i];
        bool is_open = strchr(text, '<') && !strchr(text, '>') && !strstr(text, "<<") && !strstr(text, " <");
        while (is_open && !strchr(text, '>') && i + 1 < arguments.count)
            text = format(arena, "%s, %s", text, arguments.items[++i]);
        list_add(arena, &spellings,
                 !is_open && strchr(text, '<') && !strstr(text, "_cast<")
                     ? (Spelling){0}
                     : type_of_argument(arena, types, text));
    }
    return spellings;
}

DeviceFunctions best_overloads(Arena *arena, const Declarations *declarations, DeviceFunctions overloads,
                               const Query *query) {
    NameSet types = query->arguments.count ? parameter_types(arena, declarations) : (NameSet){0};
    Spellings arguments = argument_types(arena, &types, query->arguments);
    DeviceFunctions best = {0};
    int least = PENALTY_IMPOSSIBLE - 1;
    FOR_EACH(function, overloads) {
        int penalty = overload_penalty(arena, *function, query, arguments);
        if (penalty < least) best = (DeviceFunctions){0}, least = penalty;
        if (penalty == least) list_add(arena, &best, *function);
    }
    return best;
}
