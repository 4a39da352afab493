#include "util/place.h"

#include "util/file.h"
#include "util/limits.h"

#include <string.h>

static const char *find_line(const char *text, unsigned line) {
    for (; text && line > 1; line--) {
        text = strchr(text, '\n');
        if (text) text++;
    }
    return text;
}

void error_point_at(Error *error, Place place) {
    if (!place.file) return;
    error_set(error, "%s:%u:%u: %s", place.file, place.line, place.column, error->message);
    Arena arena = {0};
    Text source;
    Error unread;
    if (file_read(&arena, place.file, LIMIT_SOURCE_BYTES, &source, &unread)) {
        const char *line = find_line(text_string(&source), place.line);
        size_t size = line ? strcspn(line, "\r\n") : 0;
        if (line && place.column >= 1 && place.column <= size && size < 400) {
            Text indent = {.arena = &arena};
            for (const char *at = skip_bom(line); at < line + place.column - 1; at++)
                if ((*at & 0xc0) != 0x80) text_add(&indent, "%c", *at == '\t' ? '\t' : ' ');
            error_set(error, "%s\n%s\n%s^", error->message, skip_bom(copy_bytes(&arena, line, size)),
                      text_string(&indent));
        }
    }
    arena_free(&arena);
}
