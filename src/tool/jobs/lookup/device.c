#include "jobs/lookup/device.h"

#include "jobs/doctor/removals.h"
#include "jobs/lookup/device_overload.h"

#include <ctype.h>
#include <string.h>

/* With those that are left out. */
static DeviceFunctions named(Arena *arena, const DeviceLibrary *library, const char *name) {
    DeviceFunctions found = {0};
    FOR_EACH(function, library->declarations.functions) {
        if (equal(unqualified_name(function->name), name)) list_add(arena, &found, function);
    }
    return found;
}

/* An operator's name is no identifier, so the call is parsed under another. */
static bool parse_device_call(Arena *arena, const char *text, Query *query, Error *error) {
    size_t size = strcspn(text, "(");
    if (!starts_with(text, "operator") || is_identifier(copy_bytes(arena, text, size)))
        return query_parse(arena, text, query, error);
    bool is_parsed = query_parse(arena, format(arena, "operator%s", text + size), query, error);
    Strings words =
        split(arena, copy_bytes(arena, text + strlen("operator"), size - strlen("operator")), " ");
    bool is_named = words.count && (isalpha((unsigned char)*words.items[0]) || *words.items[0] == '_');
    query->name = format(arena, "operator%s%s", is_named ? " " : "", join(arena, words, is_named ? " " : ""));
    return is_parsed;
}

/* The call that the text starts with, or else the first in it that the toolkit declares. */
static LookupStatus find_call(Arena *arena, const DeviceLibrary *library, const char *text, Query *query,
                              Error *error) {
    bool is_parsed = parse_device_call(arena, text, query, error);
    if (query->kind == QUERY_OPCODE) *query = (Query){.name = text}; /* a field, with its capitals */
    if (query->name && named(arena, library, query->name).count)
        return is_parsed ? LOOKUP_FOUND : LOOKUP_FAILED;
    Strings parts = query_parts(arena, text);
    FOR_EACH(part, parts) {
        if (!strchr(*part, '(') || !query_parse(arena, *part, query, error) || query->kind != QUERY_CALL)
            continue;
        DeviceFunctions overloads = named(arena, library, query->name);
        /* A constructor, as in half(x), is an argument's type rather than the call that is meant. */
        if (overloads.count && !overloads.items[0]->left_out && overloads.items[0]->form == FORM_FUNCTION &&
            !starts_with(query->name, "make_"))
            return LOOKUP_FOUND;
    }
    return LOOKUP_UNKNOWN_NAME;
}

static LookupStatus refuse_arguments(Arena *arena, DeviceFunctions overloads, const Query *query,
                                     Error *error) {
    enum { MOST_SHOWN = 20 };
    Text signatures = {.arena = arena};
    for (size_t i = 0; i < overloads.count && i < MOST_SHOWN; i++)
        text_add(&signatures, "\n  %s", device_signature(arena, overloads.items[i]));
    error_set(error, "there is no overload %.300s. Leave the arguments out, or write them as in:%s%s",
              query_print(arena, query), text_string(&signatures),
              overloads.count > MOST_SHOWN ? "\n  ..." : "");
    return LOOKUP_FAILED;
}

static LookupStatus refuse_uncompiled(Arena *arena, const Lowering *lowering, Error *error) {
    const char *removed = explain_removed_name(arena, lowering->function->name);
    error_set(error, "neither compiler can compile %s for %s. nvcc says: %s\n%s",
              device_call(arena, lowering->function), lowering->arch, lowering->by[COMPILER_NVCC].failure,
              removed ? removed : "Inspect a .cu file that calls it as your program does.");
    return LOOKUP_FAILED;
}

/* The overloads, and then each again without the parameters that have defaults. A call that leaves those out
 * has their values as constant operands. */
static DeviceFunctions with_short_forms(Arena *arena, DeviceFunctions overloads) {
    DeviceFunctions all = {0};
    FOR_EACH(function, overloads) list_add(arena, &all, *function);
    FOR_EACH(function, overloads) {
        DeviceFunction *shorter = arena_new(arena, DeviceFunction, 1);
        *shorter = **function;
        while (shorter->parameters.count &&
               shorter->parameters.items[shorter->parameters.count - 1].has_default)
            shorter->parameters.count--;
        if (shorter->parameters.count < (*function)->parameters.count) list_add(arena, &all, shorter);
    }
    return all;
}

/* More overloads cost a compiler little, and the cache then serves each of them. More headers cost it much.
 */
static DeviceFunctions sharing_headers(Arena *arena, DeviceFunctions functions, DeviceFunctions wanted) {
    Strings headers = {0};
    FOR_EACH(function, wanted) list_add(arena, &headers, (*function)->header);
    DeviceFunctions found = {0};
    FOR_EACH(function, functions) {
        if (strings_contain(headers, (*function)->header)) list_add(arena, &found, *function);
    }
    return found;
}

static LookupStatus answer_overloads(Arena *arena, DeviceLibrary *library, DeviceFunctions overloads,
                                     const Query *query, Answer *answer, Error *error) {
    DeviceFunctions forms = with_short_forms(arena, overloads);
    DeviceFunctions best =
        best_overloads(arena, &library->declarations, query->arguments.count ? forms : overloads, query);
    if (!best.count) return refuse_arguments(arena, overloads, query, error);
    *answer = (Answer){.kind = best.count == 1 ? ANSWER_DEVICE_CALL : ANSWER_DEVICE_FUNCTION};
    if (!lower_with_min_arch(arena, library, sharing_headers(arena, forms, best), best, &answer->device_calls,
                             error))
        return LOOKUP_FAILED;
    FOR_EACH(lowering, answer->device_calls) {
        if (has_answer(lowering)) return LOOKUP_FOUND;
    }
    return refuse_uncompiled(arena, answer->device_calls.items, error);
}

LookupStatus look_up_device_call(Arena *arena, DeviceLibrary *library, const char *text, Answer *answer,
                                 Error *error) {
    Query query;
    LookupStatus status = find_call(arena, library, text, &query, error);
    if (status != LOOKUP_FOUND) return status;
    DeviceFunctions declared = named(arena, library, query.name), overloads = {0};
    if (!declared.count) return LOOKUP_UNKNOWN_NAME;
    FOR_EACH(function, declared) {
        if (!(*function)->left_out) list_add(arena, &overloads, *function);
    }
    if (overloads.count) return answer_overloads(arena, library, overloads, &query, answer, error);
    error_set(error, "%s cannot be shown by itself, because %s. Inspect a .cu file that calls it.",
              declared.items[0]->name, declared.items[0]->left_out);
    return LOOKUP_FAILED;
}

/* The opcodes of both compilers, and the names of clang's operations. */
static Strings contents_of(Arena *arena, const Lowering *lowering) {
    Strings names = {0};
    for (Compiler compiler = 0; compiler < COMPILER_COUNT; compiler++) {
        Strings opcodes = compiled_opcodes(arena, &lowering->by[compiler]);
        FOR_EACH(opcode, opcodes) list_add(arena, &names, *opcode);
    }
    FOR_EACH(operation, lowering->operations) list_add(arena, &names, operation->name);
    return names;
}

/* Asking ptxas takes a moment, and spares a mistyped file's name the compiling of every function. */
static bool is_instruction(Arena *arena, const Toolchain *toolchain, const char *opcode, bool *exists,
                           Error *error) {
    Job job = {.input = {.arena = arena}};
    strings_add(arena, &job.argv, toolchain->toolkit.ptxas, "-arch", toolchain->arch, "-o", "/dev/null",
                JOB_INPUT_PATH, NULL);
    text_add(&job.input, ".version 7.0\n.target sm_50\n.entry k() { %s; }\n", opcode);
    if (!nvcc_check(arena, &toolchain->toolkit, error) || !run_jobs(arena, &job, 1, 1, NULL, error))
        return false;
    *exists = !strstr(text_string(&job.errors), "any known instruction") &&
              !strstr(text_string(&job.errors), "Unknown modifier");
    return true;
}

bool find_device_users(Arena *arena, DeviceLibrary *library, const Query *query, Lowerings *users,
                       Error *error) {
    *users = (Lowerings){0};
    bool is_opcode = query->kind == QUERY_OPCODE, exists = true;
    if (is_opcode && !is_instruction(arena, &library->toolchain, query->name, &exists, error)) return false;
    Lowerings all = {0};
    if (exists && !lower_functions(arena, library, device_functions_matching(arena, library, NULL),
                                   is_opcode ? LOWER_PLAIN : LOWER_CLANG_ONLY, &all, error))
        return false;
    FOR_EACH(lowering, all) {
        Strings names = contents_of(arena, lowering);
        bool is_user = false;
        FOR_EACH(name, names) is_user |= has_stem(*name, query->name, '.');
        if (is_user) list_add(arena, users, *lowering);
    }
    return true;
}

bool list_device_functions(Arena *arena, DeviceLibrary *library, const char *pattern, bool looks_inside,
                           Lowerings *found, Error *error) {
    *found = (Lowerings){0};
    Lowerings all;
    DeviceFunctions functions = device_functions_matching(arena, library, looks_inside ? NULL : pattern);
    if (!functions.count) return true;
    if (!lower_functions(arena, library, functions, LOWER_PLAIN, &all, error)) return false;
    FOR_EACH(lowering, all) {
        bool matches = device_function_matches(lowering->function, pattern);
        Strings names = matches ? (Strings){0} : contents_of(arena, lowering);
        FOR_EACH(name, names) matches |= matches_pattern(pattern, *name);
        if (matches && has_answer(lowering)) list_add(arena, found, *lowering);
    }
    return true;
}
