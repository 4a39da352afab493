/* Text from outside, which may hold any bytes, as JSON. The caller owns each reference. */
#ifndef TEXPROBE_UTIL_JSON_H
#define TEXPROBE_UTIL_JSON_H

#include "util/text.h"

#include <jansson.h>

/* The text itself if it is UTF-8; else a copy with its bytes past ASCII written as "\xe9". */
const char *as_utf8(Arena *arena, const char *text);
/* The same, and null for NULL. */
json_t *text_to_json(const char *text);
json_t *strings_to_json(Strings strings);

#endif
