#include "util/json.h"

json_t *text_to_json(const char *text) {
    json_t *string = text ? json_string(text) : json_null();
    if (string) return string;
    Arena scratch = {0};
    Text ascii = {.arena = &scratch};
    for (const char *at = text; at && *at; at++)
        text_add(&ascii, *at & 0x80 ? "\\x%02x" : "%c", (unsigned char)*at);
    string = json_string(text_string(&ascii));
    arena_free(&scratch);
    return string;
}

json_t *strings_to_json(Strings strings) {
    json_t *array = json_array();
    FOR_EACH(string, strings) json_array_append_new(array, text_to_json(*string));
    return array;
}
