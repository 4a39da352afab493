#include "survey/device/blame.h"

#include "ptx/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Gives `reason` to the function whose probe `text` names. Returns whether that is news. */
static bool blame(Strings failures, const char *text, const char *reason) {
    const char *name = strstr(text, PROBE_PREFIX);
    if (!name || !isdigit((unsigned char)name[strlen(PROBE_PREFIX)])) return false;
    size_t index = strtoul(name + strlen(PROBE_PREFIX), NULL, 10);
    if (index >= failures.count || failures.items[index]) return false;
    failures.items[index] = reason;
    return true;
}

/* The words after "error:", "error #20011-D:" or "error   :"; NULL if the line is no error. */
static const char *error_words(const char *line) {
    for (const char *at = strstr(line, "error"); at; at = strstr(at + 1, "error")) {
        const char *colon = at + strlen("error") + strspn(at + strlen("error"), " #0123456789-D");
        if (*colon == ':') return colon + 1 + strspn(colon + 1, " ");
    }
    return NULL;
}

/* An error inside a header is followed by notes that lead back to the probe. */
bool blame_compile_errors(Arena *arena, Strings failures, const char *errors) {
    Strings lines = split(arena, errors, "\n");
    const char *reason = NULL;
    bool is_blamed = false;
    FOR_EACH(line, lines) {
        if (error_words(*line)) reason = error_words(*line);
        if (reason && !starts_with(*line, "In file included")) is_blamed |= blame(failures, *line, reason);
    }
    return is_blamed;
}

static size_t offset_of_line(const char *text, unsigned long line) {
    const char *at = text;
    for (; line > 1 && strchr(at, '\n'); line--) at = strchr(at, '\n') + 1;
    return (size_t)(at - text);
}

bool blame_ptxas_errors(Arena *arena, Strings failures, const char *ptx, const char *errors) {
    PtxModule module = ptx_read_module(arena, ptx);
    Strings lines = split(arena, errors, "\n");
    bool is_blamed = false;
    FOR_EACH(line, lines) {
        const char *number = strstr(*line, ", line "), *words = error_words(*line);
        if (!number || !words) continue;
        size_t offset = offset_of_line(ptx, strtoul(number + strlen(", line "), NULL, 10));
        FOR_EACH(function, module.functions) {
            if (function->start <= offset && offset < function->end)
                is_blamed |= blame(failures, function->name, format(arena, "ptxas: %s", words));
        }
    }
    return is_blamed;
}
