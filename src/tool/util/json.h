/* Text from outside, which may hold any bytes, as JSON. The caller owns each reference. */
#ifndef TEXPROBE_UTIL_JSON_H
#define TEXPROBE_UTIL_JSON_H

#include "util/text.h"

#include <jansson.h>

/* Null for NULL. Text that is not UTF-8 has its bytes past ASCII written as "\xe9". */
json_t *text_to_json(const char *text);
json_t *strings_to_json(Strings strings);

#endif
