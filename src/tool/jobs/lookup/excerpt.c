/* catalog_write puts each entry on a line of its own, so entries can be left out before the JSON is parsed.
 * In a catalog that is laid out in any other way no line is taken for an entry, and all of it is parsed. */
#include "jobs/lookup/excerpt.h"

#include "catalog/json.h"
#include "util/file.h"
#include "util/limits.h"

#include <string.h>

/* The value of a key whose text, up to the opening quote, is `key`. */
static const char *value_after(Arena *arena, const char *line, const char *key) {
    const char *at = strstr(line, key);
    return at ? copy_bytes(arena, at + strlen(key), strcspn(at + strlen(key), "\"")) : "";
}

static bool is_instruction(const char *line) {
    return starts_with(line, "{\"id\":\"");
}

static bool is_wrapper(const char *line) {
    return starts_with(line, "{\"name\":\"tp_");
}

bool catalog_excerpt(Arena *arena, const char *word, Catalog *catalog) {
    const char *path;
    Text whole;
    Error unread;
    if (!data_path(arena, CATALOG_FILE, &path, &unread) ||
        !file_read(arena, path, LIMIT_CATALOG_BYTES, &whole, &unread))
        return false;
    Strings lines = {0};
    for (char *rest = whole.bytes; rest;) list_add(arena, &lines, strsep(&rest, "\n"));

    const char *quoted = format(arena, "\"%s\"", word), *wanted = quoted;
    Text wrappers = {.arena = arena}, kept = {.arena = arena};
    FOR_EACH(line, lines) {
        if (is_instruction(*line) && strstr(*line, quoted))
            wanted = format(arena, "\"%s", value_after(arena, *line, "\"opcode\":\""));
        if (is_wrapper(*line) && strstr(*line, wanted)) text_add(&wrappers, "%s", *line);
    }
    if (!wrappers.size) return false;
    FOR_EACH(line, lines) {
        if (is_wrapper(*line) && !strstr(*line, wanted)) continue;
        if (is_instruction(*line) &&
            !strstr(wrappers.bytes, format(arena, "\"%s\"", value_after(arena, *line, "\"id\":\""))))
            continue;
        if (**line == ']' && kept.size && kept.bytes[kept.size - 1] == ',') kept.size--;
        text_add(&kept, "%s", *line);
    }
    return catalog_parse(arena, path, kept.bytes, kept.size, catalog, &unread);
}
