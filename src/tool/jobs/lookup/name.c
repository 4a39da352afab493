#include "jobs/lookup/name.h"

#include "catalog/json.h"
#include "jobs/doctor/removals.h"
#include "jobs/lookup/advice.h"
#include "jobs/lookup/device.h"
#include "jobs/lookup/lookup.h"
#include "jobs/lookup/lower.h"
#include "ptx/instruction.h"
#include "util/progress.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define UPPER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

typedef struct {
    Arena *arena;
    const Settings *settings;
    const char *text;
    Query query; /* its name is NULL if the text has none */
    DeviceLibrary library;
} Question;

/* Whether any word starts as the names of the texture calls do. This only decides whom to ask first. */
static bool sounds_like_texture(Arena *arena, const char *text) {
    Strings parts = query_parts(arena, text);
    FOR_EACH(part, parts) {
        if (!strncasecmp(*part, "tex", 3) || !strncasecmp(*part, "surf", 4) || starts_with(*part, "tp_") ||
            ptx_operation(format(arena, "%s.", *part)))
            return true;
    }
    return false;
}

static LookupStatus ask_catalog(const Question *question, Answer *answer, Error *error) {
    return look_up_in_catalog(question->arena, NULL, question->settings, question->text, answer, error);
}

/* `error` has the catalog's refusal, which stands unless the toolkit has a nearer name. */
static bool refuse_call(Question *question, Error *error) {
    const char *name = question->query.name;
    if (!name || !is_identifier(name) || explain_removed_name(question->arena, name)) return false;
    Strings nearest =
        nearest_names(question->arena, name, device_function_names(question->arena, &question->library));
    if (!nearest.count) return false;
    return fail(error, "there is no %.100s. Did you mean %s?", name, join(question->arena, nearest, " or "));
}

static bool answer_users(Question *question, Answer *answer, Error *error) {
    Lowerings users;
    if (!find_device_users(question->arena, &question->library, &question->query, &users, error))
        return false;
    answer->kind = ANSWER_INSTRUCTIONS;
    answer->device_calls = users;
    return true;
}

static bool answer_call(Question *question, Answer *answer, Error *error) {
    bool is_texture = sounds_like_texture(question->arena, question->text);
    LookupStatus status = is_texture ? ask_catalog(question, answer, error) : LOOKUP_UNKNOWN_NAME;
    if (status != LOOKUP_UNKNOWN_NAME) return status == LOOKUP_FOUND;

    Error trouble;
    bool is_open = device_library_open(question->arena, question->settings, &question->library, &trouble);
    status = is_open
                 ? look_up_device_call(question->arena, &question->library, question->text, answer, &trouble)
                 : LOOKUP_UNKNOWN_NAME;
    if (status != LOOKUP_UNKNOWN_NAME) return status == LOOKUP_FOUND || fail(error, "%s", trouble.message);
    if (is_open && question->query.name && starts_with(question->query.name, "__nv_")) {
        if (!answer_users(question, answer, error)) return false;
        if (answer->device_calls.count) return true;
    }

    if (!is_texture) status = ask_catalog(question, answer, error);
    if (status != LOOKUP_UNKNOWN_NAME) return status == LOOKUP_FOUND;
    if (!is_open)
        return fail(error, "%s\nThe other device functions were not searched: %s", error->message,
                    trouble.message);
    return refuse_call(question, error);
}

/* The catalog has all there is to say about texture instructions. For any other, the calls that come to it
 * are added where there is a toolkit to ask. */
static bool answer_instruction(Question *question, Answer *answer, Error *error) {
    const char *name = question->query.name, *nvvm = "llvm.nvvm.";
    LookupStatus status = ask_catalog(question, answer, error);
    if (ptx_operation(starts_with(name, nvvm) ? name + strlen(nvvm) : name)) return status == LOOKUP_FOUND;
    /* One that is misspelt, or that the GPU lacks, is in no call. */
    if (question->query.kind == QUERY_INTRINSIC && status != LOOKUP_FOUND && !llvm_has_overloaded(name))
        return false;
    if (status != LOOKUP_FOUND) *answer = (Answer){0};
    Error trouble;
    if (!device_library_open(question->arena, question->settings, &question->library, &trouble) ||
        !answer_users(question, answer, &trouble)) {
        if (status != LOOKUP_FOUND)
            return fail(error, "%s\nThe device functions were not searched: %s", error->message,
                        trouble.message);
        progress_note("the CUDA calls that come to it were not searched: %s", trouble.message);
    }
    return status == LOOKUP_FOUND || answer->device_calls.count;
}

bool inspect_name(Arena *arena, const char *catalog_path, const Settings *settings, const char *text,
                  Answer *answer, Error *error) {
    *answer = (Answer){0};
    if (catalog_path)
        return look_up_in_catalog(arena, catalog_path, settings, text, answer, error) == LOOKUP_FOUND;
    Question question = {arena, settings, .text = text};
    Error unparsed; /* whoever knows the name says what is wrong with the rest */
    (void)query_parse(arena, text, &question.query, &unparsed);
    /* threadIdx.x has the shape of an opcode, and nobody writes one of those in mixed case. */
    bool is_field = question.query.kind == QUERY_OPCODE && islower((unsigned char)*text) &&
                    strcspn(text, UPPER_CASE) < strcspn(text, ".");
    return (question.query.kind == QUERY_CALL || is_field ? answer_call : answer_instruction)(&question,
                                                                                              answer, error);
}

bool list_names(Arena *arena, const char *catalog_path, const Settings *settings, const char *pattern,
                bool all, Listing *listing, Error *error) {
    Catalog catalog;
    if (!catalog_read(arena, catalog_path, &catalog, error)) return false;
    *listing = (Listing){.wrappers = list_wrappers(arena, &catalog, pattern)};
    if (!all && (catalog_path || !pattern)) return true;
    /* To look inside the functions is to compile them all, so it is done only for what is plainly no name. */
    bool looks_inside = all || (strchr(pattern, '.') && !listing->wrappers.count);
    DeviceLibrary library;
    if (device_library_open(arena, settings, &library, error) &&
        list_device_functions(arena, &library, pattern, looks_inside, &listing->functions, error))
        return true;
    if (all || settings->cuda_path || settings->clang_path) return false;
    progress_note("only the wrappers were searched: %s", error->message);
    return true;
}
