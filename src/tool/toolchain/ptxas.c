#include "toolchain/ptxas.h"

#include <stdlib.h>
#include <string.h>

/* A message is "ptxas FILE, line 7; error   : WORDS". */
PtxasErrors ptxas_errors(Arena *arena, const Job *job) {
    PtxasErrors errors = {0};
    Strings messages =
        split(arena, format(arena, "%s%s", text_string(&job->errors), text_string(&job->output)), "\n");
    FOR_EACH(message, messages) {
        const char *place = strstr(*message, ", line ");
        if (!place) continue;
        char *kind;
        size_t line = strtoul(place + strlen(", line "), &kind, 10);
        const char *words = strstr(kind, ": ");
        if (line && words && !starts_with(kind, "; warning"))
            list_add(arena, &errors, (PtxasError){line, words + strlen(": "), starts_with(kind, "; fatal")});
    }
    return errors;
}
