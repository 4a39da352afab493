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

/* That of CUDA 12.0 crashes after it has answered. */
bool ptxas_version(Arena *arena, const char *path, int *version, Error *error) {
    static const char mark[] = "current version is '";
    Job job = {.input = {.arena = arena}, .may_crash = true};
    text_add(&job.input, ".version 99.9\n");
    strings_add(arena, &job.argv, path, JOB_INPUT_PATH, "-o", "/dev/null", NULL);
    if (!run_jobs(arena, &job, 1, 1, NULL, error)) return false;
    const char *said = strstr(text_string(&job.errors), mark);
    if (!said)
        return fail(error, "%s does not say which PTX it reads. `texprobe doctor` checks the toolchain.",
                    path);
    char *end;
    long major = strtol(said + strlen(mark), &end, 10);
    *version = (int)(major * 10 + strtol(end + (*end == '.'), NULL, 10));
    return true;
}
