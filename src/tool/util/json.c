#include "util/json.h"

static const char *escaped(Arena *arena, const char *text) {
    Text ascii = {.arena = arena};
    for (const char *at = text; *at; at++)
        text_add(&ascii, *at & 0x80 ? "\\x%02x" : "%c", (unsigned char)*at);
    return text_string(&ascii);
}

const char *as_utf8(Arena *arena, const char *text) {
    json_t *checked = json_string(text);
    bool is_valid = checked;
    json_decref(checked);
    return is_valid ? text : escaped(arena, text);
}

json_t *text_to_json(const char *text) {
    Arena scratch = {0};
    json_t *string = text ? json_string_nocheck(as_utf8(&scratch, text)) : json_null();
    arena_free(&scratch);
    return string;
}

json_t *strings_to_json(Strings strings) {
    json_t *array = json_array();
    FOR_EACH(string, strings) json_array_append_new(array, text_to_json(*string));
    return array;
}
