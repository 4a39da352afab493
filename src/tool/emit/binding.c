#include "emit/binding.h"

#include "emit/c_syntax.h"
#include "util/name_set.h"

#include <string.h>

const char *binding_name(Arena *arena, const char *name, const char *reserved) {
    size_t size = strlen(name);
    while (size && name[size - 1] == '_') size--;
    /* Julia cannot read a name that is all underscores, and Python keeps those like __all__ for itself. */
    if (!size) return format(arena, "%sunnamed", name);
    bool is_special = starts_with(name, "__") && ends_with(name, "__");
    const char *word = format(arena, " %.*s ", (int)size, name);
    return is_special || strstr(reserved, word) ? format(arena, "%s_", name) : name;
}

const char *binding_string(Arena *arena, const char *string) {
    /* C's escapes, without the one that breaks up a trigraph. */
    Text literal = {.arena = arena}, text = {.arena = arena};
    text_add_literal(&literal, string);
    for (const char *at = literal.bytes; *at; at++) {
        if (*at == '\\') {
            at++;
            if (*at != '?') text_add(&text, "\\");
        }
        text_add_bytes(&text, at, 1);
    }
    return text.bytes;
}

bool binding_returns(const Wrapper *wrapper, const Parameter *parameter) {
    return wrapper_only_writes(wrapper, parameter);
}

bool binding_has_default(const Wrapper *wrapper, const Parameter *parameter) {
    for (const Parameter *at = parameter; at < wrapper->parameters.items + wrapper->parameters.count; at++)
        if (!at->has_default && !binding_returns(wrapper, at)) return false;
    return true;
}

Enumeration binding_constants(Arena *arena, const Catalog *catalog, const char *reserved) {
    NameSet taken = {0};
    FOR_EACH(wrapper, catalog->wrappers) {
        if (wrapper->origin != ORIGIN_USER) continue;
        name_set_add(arena, &taken, binding_name(arena, wrapper->function, reserved));
    }
    Enumeration constants = {0};
    FOR_EACH(enumeration, catalog->enumerations) {
        FOR_EACH(at, enumeration->values) {
            const char *name = c_enumerator(arena, at->name);
            if (is_identifier(name + strlen("TP_")))
                name = binding_name(arena, name + strlen("TP_"), reserved);
            if (name_set_add(arena, &taken, name))
                list_add(arena, &constants.values, (Enumerator){name, at->value});
        }
    }
    return constants;
}
